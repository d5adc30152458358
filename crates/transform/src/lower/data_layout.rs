//! The parts of a data layout that the target does not parse or does not obey.

use bstr::{BString, ByteSlice};
use pointee_ir::{Arch, DataLayout, Feature, Module, feature};

use super::Lowering;
use crate::{Action, Outcome};
use crate::{Obstacle, padding};

/// Adds what LLVM assumes of x86-64 where text does not state it. Returns whether there was no layout at all.
pub(super) fn complete(module: &mut Module, lowering: &Lowering) -> bool {
    let text = module.data_layout().text();
    if lowering.triple.arch != Arch::X86_64 || !ignores(lowering, b"i128:128") || module.data_layout().states("i128") {
        return false;
    }
    let is_unstated = text.is_empty();
    let stated: &[u8] = if is_unstated { b"i64:64-f80:128" } else { text };
    if let Ok(layout) = DataLayout::parse(&[stated, b"-i128:128"].concat()) {
        module.set_data_layout(layout);
    }
    is_unstated
}

pub(super) fn lower(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    let mut specs = Vec::<BString>::new();
    let mut realigns = false;
    for spec in module.data_layout().text().split_str("-") {
        match feature::of_layout_spec(spec).filter(|&feature| lowering.predates(feature)) {
            None if ignores(lowering, spec) => realigns = true,
            None => specs.push(spec.into()),
            // Only new globals and the optimiser ask for these.
            Some(feature @ (Feature::FunctionPointerAlignments | Feature::GlobalSpaces)) => {
                outcome.count(Action::Dropped.phrase(feature.to_string()), 1);
            }
            Some(feature @ (Feature::UnstablePointers | Feature::NamedPointerSpecs)) => {
                specs.push(plain_pointer(spec));
                outcome.count(Action::Restated.phrase(feature.to_string()), 1);
            }
            Some(feature) => {
                let construct = format_args!("the data layout `{}`", spec.as_bstr());
                outcome.refuse(Obstacle::in_module(lowering.needs(construct, feature)));
            }
        }
    }
    let text = bstr::join("-", specs);
    if text != module.data_layout().text().as_bytes()
        && let Ok(layout) = DataLayout::parse(&text)
    {
        if realigns { padding::keep_offsets(module, layout, outcome) } else { module.set_data_layout(layout) }
    }
}

/// `pu1(heap):64:64` as `p1:64:64-ni:1`.
fn plain_pointer(spec: &[u8]) -> BString {
    let (head, sizes) = spec[1..].split_once_str(":").expect("a pointer's specification has sizes");
    let space = head.split_once_str("(").map_or(head, |(space, _name)| space);
    match space.strip_prefix(b"u") {
        Some(space) => [b"p", space, b":", sizes, b"-ni:", space].concat().into(),
        None => [b"p", space, b":", sizes].concat().into(),
    }
}

/// Tools put their back end's layout in place of the module's, and the target's may lack a specification.
fn ignores(lowering: &Lowering, spec: &[u8]) -> bool {
    Feature::of_layout_without(spec, &lowering.triple)
        .is_some_and(|loose| lowering.target.has(loose) && lowering.source.lacks(loose))
}
