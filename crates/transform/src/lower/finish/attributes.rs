//! Attributes. An old spelling must never promise more than the new one did.

use bstr::{BString, ByteSlice};
use pointee_ir::attribute::{Captures, DenormalEnv, MemoryEffects, MemoryPlace, ModRef, Places};
use pointee_ir::{AttrKind, AttrList, AttrSet, AttrValue, Attribute, Feature, Module, Vocabulary};

use super::processors;
use crate::Outcome;
use crate::lower::Lowering;
use crate::lower::defect::Defect;

/// What becomes of each attribute list, by id. Changes are counted once for each distinct set.
pub(super) fn lower(module: &Module, lowering: &Lowering, outcome: &mut Outcome) -> Vec<AttrList> {
    let (set_bound, list_bound) = module.attrs.id_bounds();
    let mut sets = vec![[None; 2]; set_bound];
    let mut lower_list = |list: AttrList| {
        let mut lower_set = |place, set: AttrSet| {
            let on_function = place == Places::FUNCTION;
            *sets[set.index()][usize::from(on_function)]
                .get_or_insert_with(|| lower_set(module, lowering, set, on_function, outcome))
        };
        let is_same = module.attrs[list].sets().all(|(place, set)| lower_set(place, set) == set);
        if is_same { list } else { module.attrs.map_sets(list, lower_set) }
    };
    (0..list_bound).map(|index| lower_list(AttrList::at(index))).collect()
}

fn lower_set(module: &Module, lowering: &Lowering, set: AttrSet, on_function: bool, outcome: &mut Outcome) -> AttrSet {
    use AttrKind::*;
    let target = lowering.target;
    let mut new = Vec::new();
    for attribute in &module.attrs[set] {
        let (kind, value) = match attribute {
            Attribute::Known(kind, value) => (*kind, value),
            Attribute::String { key, value } => {
                new.extend(lower_string(lowering, key, value, outcome));
                continue;
            }
        };
        let (count, lacks) = (new.len(), lowering.predates(kind.versions()));
        match (kind, value) {
            (Memory, &AttrValue::Int(bits)) if lacks => {
                new.extend(memory_flags(MemoryEffects(bits)).map(Attribute::flag))
            }
            (Memory, &AttrValue::Int(bits)) => {
                new.push(Attribute::Known(kind, AttrValue::Int(merge_places(lowering, MemoryEffects(bits)).0)));
            }
            // Anything but `captures(none)` captures.
            (AttrKind::Captures, &AttrValue::Int(bits)) if NoCapture.versions().contains(target) => {
                new.extend((self::Captures::from_int(bits) == Default::default()).then(|| Attribute::flag(NoCapture)));
            }
            (NullPointerIsValid, _) if lacks => new.push(Attribute::string("null-pointer-is-valid", "true")),
            (UwTable, _) if target.predates(Feature::UnwindTableKinds) => {
                new.push(Attribute::Known(kind, AttrValue::Int(2)))
            }
            (Align, &AttrValue::Int(bytes)) => {
                new.push(Attribute::Known(kind, AttrValue::Int(bytes.min(lowering.max_align().bytes()))));
            }
            (DeadOnReturn, AttrValue::Int(_)) if target.predates(Feature::SizedDeadOnReturn) => {}
            (DenormalFpEnv, &AttrValue::Int(bits)) if lacks => {
                let strings = denormal_strings(DenormalEnv::from_int(bits));
                new.extend(
                    strings.filter_map(|(key, value)| lower_string(lowering, &key.into(), &value.into(), outcome)),
                );
            }
            (NoFree, _) if !on_function && target.predates(Feature::NoFreeParams) => {}
            _ if lacks => {}
            _ => new.push(attribute.clone()),
        }
        match &new[count..] {
            [] => outcome.dropped(kind.keyword()),
            [same] if same == attribute => {}
            _ => outcome.lowered(kind.keyword()),
        }
    }
    if on_function {
        // Before LLVM 16, a call that writes nothing may be deleted, and before 12 also taken to return.
        let returns = [WillReturn, MustProgress].into_iter().any(|kind| module.attrs.has(set, kind));
        if !returns && lowering.source.has(Feature::EndlessLoops) && lowering.suffers(Defect::DeletesReadOnlyCalls) {
            new.retain(|attribute| match attribute.kind() {
                Some(ReadNone | ReadOnly) => false,
                Some(ArgMemOnly) => target.has(Feature::EndlessLoops),
                _ => true,
            });
        }
        processors::lower(lowering, &mut new, outcome);
    }
    module.attrs.set(new)
}

/// The old attributes that cover the union of the accesses and the union of the places.
fn memory_flags(effects: MemoryEffects) -> impl Iterator<Item = AttrKind> {
    use MemoryPlace::*;
    let touches = |places: &[MemoryPlace]| places.iter().any(|&place| effects.at(place) != ModRef::None);
    let access = match effects.overall() {
        ModRef::None => Some(AttrKind::ReadNone),
        ModRef::Read => Some(AttrKind::ReadOnly),
        ModRef::Write => Some(AttrKind::WriteOnly),
        ModRef::ReadWrite => None,
    };
    let places = match (touches(&[Errno, Other]), touches(&[Argument]), touches(&[Inaccessible, Target0, Target1])) {
        (false, true, false) => Some(AttrKind::ArgMemOnly),
        (false, false, true) => Some(AttrKind::InaccessibleMemOnly),
        (false, true, true) => Some(AttrKind::InaccessibleMemOrArgMemOnly),
        _ => None,
    };
    access.into_iter().chain(places)
}

/// Adds each place that the target lacks to the one that it was split from.
fn merge_places(lowering: &Lowering, mut effects: MemoryEffects) -> MemoryEffects {
    let lacking = || MemoryPlace::ALL.iter().copied().filter(|place| lowering.predates(place.versions()));
    for place in lacking() {
        let whole = if place == MemoryPlace::Errno { MemoryPlace::Other } else { MemoryPlace::Inaccessible };
        effects = effects.with(whole, effects.at(whole) | effects.at(place));
    }
    lacking().fold(effects, |effects, place| effects.with(place, effects.at(MemoryPlace::Other)))
}

/// The string attributes that `denormal_fpenv` replaced.
fn denormal_strings(modes: DenormalEnv) -> impl Iterator<Item = (&'static str, String)> {
    let spell =
        |pair: [_; 2]| pair.map(|mode| ["ieee", "preserve-sign", "positive-zero", "dynamic"][mode as usize]).join(",");
    let float = (modes.float != modes.default).then(|| ("denormal-fp-math-f32", spell(modes.float)));
    [("denormal-fp-math", spell(modes.default))].into_iter().chain(float)
}

fn lower_string(lowering: &Lowering, key: &BString, value: &BString, outcome: &mut Outcome) -> Option<Attribute> {
    let target = lowering.target;
    let new = match (key.as_bytes(), value.as_bytes()) {
        (b"frame-pointer", b"none") if target.predates(Feature::FramePointerKinds) => None,
        (b"frame-pointer", b"all") if target.predates(Feature::FramePointerKinds) => {
            Some(Attribute::string("no-frame-pointer-elim", "true"))
        }
        (b"frame-pointer", _) if target.predates(Feature::FramePointerKinds) => {
            Some(Attribute::string("no-frame-pointer-elim-non-leaf", ""))
        }
        (b"frame-pointer", b"reserved") if target.predates(Feature::ReservedFramePointers) => {
            Some(Attribute::string("frame-pointer", "non-leaf"))
        }
        (b"frame-pointer", b"non-leaf-no-reserve") if target.predates(Feature::UnreservedFramePointers) => {
            Some(Attribute::string("frame-pointer", "non-leaf"))
        }
        // It would be taken for the name of a function.
        (b"probe-stack", b"inline-asm") if target.predates(Feature::DenormalPairs) => None,
        (b"denormal-fp-math", modes) if target.predates(Feature::DenormalPairs) && modes.contains(&b',') => {
            modes.split_str(",").next().map(|output| Attribute::string(key.clone(), output))
        }
        _ => return Some(Attribute::string(key.clone(), value.clone())),
    };
    if new.is_some() {
        outcome.lowered(key.to_string())
    } else {
        outcome.dropped(key.to_string())
    }
    new
}
