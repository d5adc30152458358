//! Attributes that have gained a type, moved or been respelled.

use crate::attribute_lists::edit_lists;
use pointee_ir::AttrKind::{self, *};
use pointee_ir::attribute::{AttrListData, MemoryEffects, MemoryPlace, ModRef, Places, Shape};
use pointee_ir::{
    AttrSet, AttrValue, Attribute, Call, ConstKind, Feature, Module, Type, Version, Vocabulary, convention, typing,
};
use smallvec::SmallVec;

use super::Upgrade;

/// Replaces each attribute of a parameter or result that `is_old`, given its type, with any that `new` gives.
fn edit_values(
    module: &mut Module,
    is_old: impl Fn(&Module, &Attribute, Type) -> bool + Sync,
    new: impl Fn(&Module, AttrKind, Type) -> Option<Attribute> + Sync,
) -> usize {
    edit_lists(module, |module, bearer| {
        let (attrs, old) = (&module.attrs, &module.attrs[bearer.list]);
        let has_old = |(&set, &ty): (&AttrSet, &Type)| attrs[set].iter().any(|attribute| is_old(module, attribute, ty));
        let edit = |(&set, &ty): (&AttrSet, &Type)| {
            attrs.set(attrs[set].iter().filter_map(|attribute| match attribute.kind() {
                Some(kind) if is_old(module, attribute, ty) => new(module, kind, ty),
                _ => Some(attribute.clone()),
            }))
        };
        let (result, params) = ((&old.result, &bearer.result), || old.params.iter().zip(bearer.arguments));
        if !has_old(result) && !params().any(has_old) {
            return bearer.list;
        }
        attrs.list(AttrListData { function: old.function, result: edit(result), params: params().map(edit).collect() })
    })
}

/// Whether any set in the pool has such an attribute.
fn is_pooled(module: &Module, wanted: impl Fn(&Attribute) -> bool) -> bool {
    module.attrs.all().any(wanted)
}

fn with_type(kind: AttrKind, ty: Type) -> Attribute {
    Attribute::Known(kind, AttrValue::Type(ty))
}

/// Gives a pointer parameter an attribute that states its pointee.
fn state_pointee(module: &Module, list: &mut AttrListData, kind: AttrKind, index: usize, arguments: &[Type]) {
    if let Some(pointee) = arguments.get(index).and_then(|&ty| module.types.pointee(ty)) {
        *list.param_mut(index) = module.attrs.with(list.param(index), with_type(kind, pointee));
    }
}

pub(super) fn misfits(upgrade: &mut Upgrade<'_>) -> usize {
    let misfits = |module: &Module, attribute: &Attribute, ty| !typing::attribute_fits(module, attribute, ty);
    // The typed versions let some be written that they drop on reading.
    if upgrade.rises() || upgrade.target.is_typed() { edit_values(upgrade.module, misfits, |_, _, _| None) } else { 0 }
}

pub(super) fn pointees(upgrade: &mut Upgrade<'_>) -> usize {
    let is_bare = |attribute: &Attribute| match attribute {
        Attribute::Known(kind, AttrValue::None) => kind.shape() == Shape::Type,
        _ => false,
    };
    if !is_pooled(upgrade.module, is_bare) {
        return 0;
    }
    edit_values(
        upgrade.module,
        |_, attribute, _| is_bare(attribute),
        |module, kind, ty| Some(with_type(kind, module.types.pointee(ty)?)),
    )
}

pub(super) fn interrupt_frames(upgrade: &mut Upgrade<'_>) -> usize {
    let (module, mut changes) = (&mut *upgrade.module, 0);
    for global in module.order.clone() {
        let data = &module[global];
        if let Some(function) =
            data.function().filter(|function| u64::from(function.convention.0) == convention::x86_intrcc)
            && let Some(signature) = module.types.signature(data.content)
            && !module.attrs.has(module.attrs[function.attrs].param(0), ByVal)
        {
            if signature.params.first().is_some_and(|&frame| module.types.pointee(frame).is_none()) {
                let construct = "an `x86_intrcc` function whose first parameter does not point to its frame";
                upgrade.outcome.refuse(crate::Obstacle::at(module, global, None, construct));
            }
            let mut list = module.attrs[function.attrs].clone();
            state_pointee(module, &mut list, ByVal, 0, &signature.params);
            let list = module.attrs.list(list);
            module[global].function_mut().into_iter().for_each(|function| function.attrs = list);
            changes += 1;
        }
    }
    changes
}

/// The arguments whose pointee a callee relies on, if a version wants it stated.
fn typed_arguments(module: &Module, call: Call<'_>, version: Version) -> SmallVec<usize, 2> {
    if let Some(ConstKind::InlineAsm(asm)) = module.constants.get(call.callee).map(|callee| &callee.kind) {
        let constraints =
            asm.parsed_constraints().filter(|_| version.has(Feature::AsmElementTypes)).unwrap_or_default();
        let passed = constraints.iter().filter(|constraint| constraint.has_argument()).enumerate();
        return passed.filter(|(_, constraint)| constraint.indirect).map(|(index, _)| index).collect();
    }
    let callee = call.callee.as_global().map(|global| &module[global]).filter(|callee| callee.is_reserved());
    let typed = callee.and_then(|callee| pointee_ir::intrinsic::element_type_argument(callee.name()));
    typed.filter(|&(_, feature)| version.has(feature)).map(|(index, _)| index).into_iter().collect()
}

pub(super) fn element_types(upgrade: &mut Upgrade<'_>) -> usize {
    // Whatever the version, this is the last chance to learn the pointee before pointers turn opaque.
    let version = if upgrade.target.is_typed() { upgrade.target.version } else { Version::NEWEST };
    if !upgrade.module.dialect.is_typed() || upgrade.module.dialect == upgrade.target {
        return 0;
    }
    edit_lists(upgrade.module, |module, bearer| {
        let indices = bearer.call.map(|call| typed_arguments(module, call, version)).unwrap_or_default();
        if indices.is_empty() {
            return bearer.list;
        }
        let mut list = module.attrs[bearer.list].clone();
        indices.into_iter().for_each(|index| state_pointee(module, &mut list, ElementType, index, bearer.arguments));
        module.attrs.list(list)
    })
}

/// The effects that an attribute from before `memory` allows.
fn allowed_effects(kind: AttrKind) -> Option<MemoryEffects> {
    let only = |places: &[MemoryPlace]| {
        places.iter().fold(MemoryEffects(0), |effects, &place| effects.with(place, ModRef::ReadWrite))
    };
    Some(match kind {
        ReadNone => only(&[]),
        ReadOnly => MemoryEffects::everywhere(ModRef::Read),
        WriteOnly => MemoryEffects::everywhere(ModRef::Write),
        ArgMemOnly => only(&[MemoryPlace::Argument]),
        InaccessibleMemOnly => only(&[MemoryPlace::Inaccessible]),
        InaccessibleMemOrArgMemOnly => only(&[MemoryPlace::Argument, MemoryPlace::Inaccessible]),
        _ => return None,
    })
}

/// What a version has in place of an attribute of a set, if it spells that otherwise.
fn respelled(
    module: &Module,
    version: Version,
    place: Places,
    set: AttrSet,
    attribute: &Attribute,
) -> Option<Option<Attribute>> {
    let attrs = &module.attrs;
    let is_true = |key| attrs.string(set, key).is_some_and(|value| value == "true");
    Some(match attribute {
        Attribute::Known(NoCapture, _) if !NoCapture.versions().contains(version) => {
            Some(Attribute::Known(Captures, AttrValue::Int(0)))
        }
        &Attribute::Known(kind, _)
            if place == Places::FUNCTION && version.lacks(Feature::MemoryFlags) && allowed_effects(kind).is_some() =>
        {
            let allowed = attrs[set].iter().filter_map(|attribute| allowed_effects(attribute.kind()?));
            Some(Attribute::Known(Memory, AttrValue::Int(allowed.fold(u64::MAX, |all, effects| all & effects.0))))
        }
        Attribute::String { key, .. } if key == "no-frame-pointer-elim" || key == "no-frame-pointer-elim-non-leaf" => {
            let outside_leaves = attrs.string(set, "no-frame-pointer-elim-non-leaf").map_or("none", |_| "non-leaf");
            Some(Attribute::string(
                "frame-pointer",
                if is_true("no-frame-pointer-elim") { "all" } else { outside_leaves },
            ))
        }
        Attribute::String { key, value }
            if key == "null-pointer-is-valid" && version.has(NullPointerIsValid.versions()) =>
        {
            (value == "true").then_some(Attribute::flag(NullPointerIsValid))
        }
        _ => return None,
    })
}

pub(super) fn spellings(upgrade: &mut Upgrade<'_>) -> usize {
    let (module, version) = (&*upgrade.module, upgrade.target.version);
    let attrs = &module.attrs;
    let is_old = |(place, set): (Places, AttrSet)| {
        attrs[set].iter().any(|old| respelled(module, version, place, set, old).is_some())
    };
    let respell = |place, set: AttrSet| {
        // What is respelled comes last, and so overrides what the set had under the new key.
        let kept = attrs[set].iter().filter(|old| respelled(module, version, place, set, old).is_none()).cloned();
        attrs.set(kept.chain(attrs[set].iter().filter_map(|old| respelled(module, version, place, set, old)?)))
    };
    let lists = attrs.all_lists();
    let new: foldhash::HashMap<_, _> = lists
        .filter(|&list| attrs[list].sets().any(is_old))
        .map(|list| (list, attrs.map_sets(list, respell)))
        .collect();
    if new.is_empty() {
        0
    } else {
        edit_lists(upgrade.module, |_, bearer| new.get(&bearer.list).copied().unwrap_or(bearer.list))
    }
}
