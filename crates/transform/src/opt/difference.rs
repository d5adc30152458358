//! Building the difference of two pointers.

use pointee_ir::{BinaryOp, Builder, CastOp, Module, Op, Value};

/// Appends `left - right` at the index width of their address space, as LLVM's proposed `ptrsub` would give it.
///
/// It exposes neither pointer, unless the module's LLVM is too old to have `ptrtoaddr`.
pub fn pointer_difference(builder: &mut Builder<'_>, left: Value, right: Value) -> Value {
    let cast = if has_ptrtoaddr(builder.module) { CastOp::PtrToAddr } else { CastOp::PtrToInt };
    let index = builder.module.index_type(builder.type_of(left));
    let [left, right] = [left, right].map(|pointer| builder.cast(cast, pointer, index));
    builder.binary(BinaryOp::Sub, left, right)
}

pub(super) fn has_ptrtoaddr(module: &Module) -> bool {
    Op::Cast(CastOp::PtrToAddr).versions().contains(module.dialect.version)
}
