//! Attributes. An old spelling must never promise more than the new one did.

use std::borrow::Cow;

use bstr::ByteSlice;
use pointee_ir::attribute::{Captures, DenormalEnv, MemoryEffects, MemoryPlace, ModRef, Places};
use pointee_ir::{AttrKind, AttrList, AttrSet, AttrValue, Attribute, Feature, Module, Vocabulary};
use smallvec::SmallVec;

use crate::Action;
use crate::Outcome;
use crate::lower::Lowering;
use crate::lower::defect::Defect;
use crate::lower::fate::Fate;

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
    let mut new = Vec::new();
    for attribute in &module.attrs[set] {
        let name = || match attribute {
            Attribute::Known(kind, _) => Cow::Borrowed(kind.keyword()),
            Attribute::String { key, .. } => Cow::Owned(key.to_string()),
        };
        let mut replacements = match lowering.ruling(attribute).map(|ruling| ruling.fate) {
            None => {
                outcome.count(Action::Left.phrase(format!("the attribute {:?}, which no rule covers", name())), 1);
                SmallVec::from([attribute.clone()])
            }
            Some(Fate::Keep | Fate::Restate) => restate(module, lowering, set, attribute),
            // The first stage has refused those that matter where they stand.
            Some(Fate::Hint | Fate::Definition | Fate::Contract) => SmallVec::new(),
        };
        replacements.retain(|new| new.kind().is_none_or(|kind| !is_misread(module, lowering, set, kind, on_function)));
        match &replacements[..] {
            [] => outcome.dropped(name()),
            [same] if same == attribute => {}
            _ => outcome.lowered(name()),
        }
        new.extend(replacements);
    }
    module.attrs.set(new)
}

type Replacements = SmallVec<Attribute, 2>;

/// An attribute of a set as the target spells it.
fn restate(module: &Module, lowering: &Lowering, set: AttrSet, attribute: &Attribute) -> Replacements {
    use AttrKind::*;
    let (kind, value) = match attribute {
        Attribute::Known(kind, value) => (*kind, value),
        Attribute::String { key, value } => return restate_string(lowering, key, value).into_iter().collect(),
    };
    let (lacks, number) = (lowering.predates(kind.versions()), |number| Attribute::Known(kind, AttrValue::Int(number)));
    match (kind, value) {
        (Memory, &AttrValue::Int(bits)) if lacks => memory_flags(MemoryEffects(bits)).map(Attribute::flag).collect(),
        (Memory, &AttrValue::Int(bits)) => SmallVec::from([number(merge_places(lowering, MemoryEffects(bits)).0)]),
        // Anything but `captures(none)` captures.
        (AttrKind::Captures, &AttrValue::Int(bits)) if lowering.target.has(NoCapture.versions()) => {
            (self::Captures::from_int(bits) == Default::default())
                .then(|| Attribute::flag(NoCapture))
                .into_iter()
                .collect()
        }
        (NullPointerIsValid, _) if lacks => SmallVec::from([Attribute::string("null-pointer-is-valid", "true")]),
        (NoIpa, _) if lacks && module.attrs.has(set, AlwaysInline) => SmallVec::new(),
        (NoIpa, _) if lacks => SmallVec::from([Attribute::flag(NoInline)]),
        (UwTable, _) if lowering.predates(Feature::UnwindTableKinds) => SmallVec::from([number(2)]),
        (Align, &AttrValue::Int(bytes)) => SmallVec::from([number(bytes.min(lowering.max_align().bytes()))]),
        (DeadOnReturn, AttrValue::Int(_)) if lowering.predates(Feature::SizedDeadOnReturn) => SmallVec::new(),
        (DenormalFpEnv, &AttrValue::Int(bits)) if lacks => {
            let strings = denormal_strings(DenormalEnv::from_int(bits));
            strings.filter_map(|(key, value)| restate_string(lowering, key.as_bytes(), value.as_bytes())).collect()
        }
        _ => {
            assert!(!lacks, "`{}` is to be restated, but nothing says how", kind.keyword());
            SmallVec::from([attribute.clone()])
        }
    }
}

/// Whether the target has an attribute, but would take more from it than the module's own version does.
fn is_misread(module: &Module, lowering: &Lowering, set: AttrSet, kind: AttrKind, on_function: bool) -> bool {
    use AttrKind::*;
    let has = |kind| module.attrs.has(set, kind);
    let may_not_return =
        on_function && !has(WillReturn) && !has(MustProgress) && lowering.source.has(Feature::EndlessLoops);
    match kind {
        ReadNone | ReadOnly => may_not_return && lowering.suffers(Defect::DeletesReadOnlyCalls),
        ArgMemOnly if may_not_return && lowering.predates(Feature::EndlessLoops) => true,
        ArgMemOnly | InaccessibleMemOnly | InaccessibleMemOrArgMemOnly | WriteOnly => {
            lowering.regresses(Defect::InfersClashingEffects)
        }
        NoFree => !on_function && lowering.predates(Feature::NoFreeParams),
        // With a pointee, `align` says where the copy lies.
        NonNull | Align => {
            !has(NoUndef) && module.attrs.pointee(set).is_none() && lowering.loses(Feature::PoisonFromBrokenAttributes)
        }
        OptimizeNone => lowering.suffers(Defect::LosesLabels),
        Returned => lowering.regresses(Defect::MisusesReturned),
        _ => false,
    }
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

fn restate_string(lowering: &Lowering, key: &[u8], value: &[u8]) -> Option<Attribute> {
    let lacks = |feature| lowering.loses(feature);
    let (key, value): (&[u8], &[u8]) = match (key, value) {
        (b"frame-pointer", b"none") if lacks(Feature::FramePointerKinds) => return None,
        (b"frame-pointer", b"all") if lacks(Feature::FramePointerKinds) => (b"no-frame-pointer-elim", b"true"),
        (b"frame-pointer", _) if lacks(Feature::FramePointerKinds) => (b"no-frame-pointer-elim-non-leaf", b""),
        (b"frame-pointer", b"reserved") if lacks(Feature::ReservedFramePointers) => (key, b"non-leaf"),
        (b"frame-pointer", b"non-leaf-no-reserve") if lacks(Feature::UnreservedFramePointers) => (key, b"non-leaf"),
        // Old versions drew no conclusions from the default mode.
        (b"denormal-fp-math" | b"denormal-fp-math-f32", _)
            if value.contains_str("dynamic") && lacks(Feature::DynamicDenormals) =>
        {
            return None;
        }
        (b"denormal-fp-math", _) if lacks(Feature::DenormalPairs) => (key, value.split_str(",").next()?),
        // Only devices have a mode of their own for `float`.
        (b"denormal-fp-math-f32", _) if lacks(Feature::DenormalPairs) => {
            let flushes = lowering.triple.arch.is_nvptx() && value.starts_with(b"preserve-sign");
            flushes.then_some((&b"nvptx-f32ftz"[..], &b"true"[..]))?
        }
        // These have become annotations.
        _ if key.starts_with(b"nvvm.") && lacks(Feature::NvvmAttributes) => return None,
        _ => (key, value),
    };
    Some(Attribute::string(key, value))
}
