//! `alignstack` on an argument, which clang puts on every struct of floats for AArch64.

use pointee_ir::{Arch, AttrKind, Feature, Module, Os, Type, TypeKind};

use crate::attribute_lists::edit_lists;
use crate::lower::Lowering;
use crate::{Action, Outcome};

/// The floating-point registers that take arguments.
const REGISTERS: u64 = 8;
/// The least alignment of an argument on the stack, except on Apple's systems.
const SLOT: u64 = 8;

/// Drops the attribute where the argument is in registers, or is aligned so on the stack without it.
pub(super) fn drop_idle_alignments(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    if lowering.triple.arch != Arch::AArch64
        || !lowering.predates(Feature::StackAlignedParams)
        || !module.attrs.all().any(|attribute| attribute.kind() == Some(AttrKind::AlignStack))
    {
        return;
    }
    let least = if lowering.triple.os == Os::Darwin { 1 } else { SLOT };
    let changed = edit_lists(module, |module, bearer| {
        let mut list = module.attrs[bearer.list].clone();
        let mut taken = 0u64;
        for (set, &ty) in list.params.iter_mut().zip(bearer.arguments) {
            taken = taken.saturating_add(float_registers(module, ty));
            let natural = module.layout(ty).map_or(least, |layout| layout.align.bytes().max(least));
            let is_in_registers = float_registers(module, ty) > 0 && taken <= REGISTERS;
            if is_in_registers || module.attrs.int(*set, AttrKind::AlignStack) == Some(natural) {
                *set = module.attrs.without(*set, AttrKind::AlignStack);
            }
        }
        module.attrs.list(list)
    });
    outcome.count(Action::Dropped.keyword("alignstack"), changed);
}

/// At most how many floating-point registers a value takes.
fn float_registers(module: &Module, ty: Type) -> u64 {
    match module.types[ty] {
        TypeKind::Int(_) | TypeKind::Pointer { .. } => 0,
        TypeKind::Float(_) => 1,
        TypeKind::Vector { .. } => module.size_of(ty).map_or(u64::MAX, |size| size.div_ceil(16)),
        TypeKind::Array { element, length } => float_registers(module, element).saturating_mul(length),
        _ => u64::MAX,
    }
}
