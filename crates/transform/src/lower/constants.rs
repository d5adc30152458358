//! Constants that the target lacks.

use pointee_ir::{
    CastOp, ConstData, ConstKind, Feature, Flags, InRange, Module, Op, Substitution, Type, TypeKind, Value,
};

use super::Lowering;
use crate::Outcome;
use crate::lower::defect::Defect;

/// What replaces a constant that the target lacks.
pub(super) fn lower(
    module: &Module,
    lowering: &Lowering,
    constant: &ConstData,
    outcome: &mut Outcome,
) -> Option<Value> {
    let (ty, target) = (constant.ty, lowering.target);
    let (construct, replacement) = match &constant.kind {
        ConstKind::Poison if lowering.predates(Feature::Poison) => ("poison", module.undef(ty)),
        &ConstKind::DsoLocalEquivalent(global) if lowering.suffers(Defect::NoFunctionWrappers) => {
            ("dso_local_equivalent", global.into())
        }
        &ConstKind::NoCfi(global) if lowering.suffers(Defect::NoFunctionWrappers) => ("no_cfi", global.into()),
        &ConstKind::Splat(lane)
            if lowering.predates(Feature::Splat) && matches!(module.types.lanes(ty), Some((_, true))) =>
        {
            let (undef, flags) = (module.undef(ty), Flags::empty());
            let first = module.expr(Op::InsertElement, ty, flags, &[undef, lane, module.zero(Type::I32)]);
            let mask = module.zero(module.types.with_scalar(ty, Type::I32));
            ("splat", module.expr(Op::ShuffleVector, ty, flags, &[first, undef, mask]))
        }
        ConstKind::Expr(old) => {
            let op = if old.op == Op::Cast(CastOp::PtrToAddr) && lowering.predates(old.op.versions()) {
                Op::Cast(CastOp::PtrToInt)
            } else {
                old.op
            };
            let flags = old.flags & op.flags_in(target);
            let in_range =
                old.in_range.filter(|range| matches!(range, InRange::Index(_)) || target.has(Feature::InRangeOffsets));
            if (op, flags, in_range) == (old.op, old.flags, old.in_range) {
                return None;
            }
            let new = pointee_ir::Expr { op, flags, in_range, operands: old.operands.clone() };
            (old.op.keyword(), module.constants.intern(ty, ConstKind::Expr(Box::new(new))))
        }
        _ => return None,
    };
    outcome.lowered(construct);
    Some(replacement)
}

/// Turns `b8` and its kin into integers.
pub(super) fn replace_byte_types(module: &mut Module, lowering: &Lowering) {
    struct Integers;

    impl Substitution for Integers {
        fn replace_type(&self, module: &Module, ty: Type) -> Option<Type> {
            let TypeKind::Byte(bits) = module.types[ty] else { return None };
            Some(module.types.int(bits))
        }

        fn replace_constant(&self, module: &Module, _: &ConstData, mut new: ConstData) -> Value {
            if let ConstKind::Expr(expr) = &mut new.kind
                && expr.op == Op::Cast(CastOp::BitCast)
            {
                expr.op =
                    Op::Cast(CastOp::reinterpreting(&module.types, module.constant_type(expr.operands[0]), new.ty));
            }
            module.constants.intern(new.ty, new.kind)
        }
    }

    let is_byte = |index| matches!(module.types[Type::at(index)], TypeKind::Byte(_));
    if lowering.predates(Feature::ByteTypes) && (0..module.types.id_bound()).any(is_byte) {
        module.substitute(&Integers);
        module.edit_bodies(|module, _, body| {
            for inst in body.insts().collect::<Vec<_>>() {
                if body[inst].op == Op::Cast(CastOp::BitCast) {
                    let from = module.type_of(body, body.operands(inst)[0]);
                    body[inst].op = Op::Cast(CastOp::reinterpreting(&module.types, from, body[inst].ty));
                }
            }
        });
    }
}
