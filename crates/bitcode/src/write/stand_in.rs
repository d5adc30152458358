//! Constants that bitcode has no record for, and the equal ones that are written instead.

use crate::encoding::Encoding;
use pointee_ir::limits::MAX_EXPANDED_LANES;
use pointee_ir::{CastOp, ConstData, ConstKind, Feature, Flags, Module, Op, Type, TypeKind, Value};

/// The most lanes of a splat that are listed. A longer one is a shuffle, which LLVM folds.
const LISTED_LANES: u32 = 256;

/// What to write for a constant, if not the constant itself.
pub fn stand_in(module: &Module, &ConstData { ty, ref kind }: &ConstData) -> Option<Value> {
    match kind {
        &ConstKind::Splat(lane) => splat(module, ty, lane),
        // This is what LLVM takes `[]` for.
        ConstKind::Aggregate(members) if members.is_empty() && matches!(module.types[ty], TypeKind::Array { .. }) => {
            Some(module.constants.intern(ty, blank(module.dialect.version.has(Encoding::PoisonEmptyArrays))))
        }
        ConstKind::Expr(expr) => match (expr.op, &*expr.operands) {
            (Op::ExtractValue, [aggregate, path @ ..]) => {
                let member = path.iter().try_fold(*aggregate, |outer, &index| member(module, outer, index))?;
                let as_constant = || module.expr(Op::Cast(CastOp::BitCast), ty, Flags::empty(), &[member]);
                Some(member.as_global().map_or(member, |_| as_constant()))
            }
            (Op::InsertValue, [aggregate, new, path @ ..]) => with_member(module, *aggregate, *new, path),
            _ => None,
        },
        _ => None,
    }
}

fn blank(is_poison: bool) -> ConstKind {
    if is_poison { ConstKind::Poison } else { ConstKind::Undef }
}

fn splat(module: &Module, ty: Type, lane: Value) -> Option<Value> {
    let kind = module.constants.get(lane).map(|lane| &lane.kind);
    let is_number = matches!(kind, Some(ConstKind::Int(_) | ConstKind::WideInt(_) | ConstKind::Float(_)));
    if is_number && module.dialect.version.has(Encoding::SplatNumbers) {
        return None;
    }
    if let (lanes @ ..=LISTED_LANES, false) = module.types.lanes(ty)? {
        return Some(module.constants.intern(ty, ConstKind::Aggregate(vec![lane; lanes as usize].into())));
    }
    let blank = module.constants.intern(ty, blank(module.dialect.version.has(Feature::Poison)));
    let first = module.expr(Op::InsertElement, ty, Flags::empty(), &[blank, lane, module.int(Type::I64, 0)]);
    let mask = module.zero(module.types.with_scalar(ty, Type::I32));
    Some(module.expr(Op::ShuffleVector, ty, Flags::empty(), &[first, blank, mask]))
}

/// A constant, folded if it is itself an `extractvalue` or `insertvalue`.
fn folded(module: &Module, value: Value) -> Value {
    module.constants.get(value).and_then(|data| stand_in(module, data)).unwrap_or(value)
}

fn member(module: &Module, aggregate: Value, index: Value) -> Option<Value> {
    module.member(folded(module, aggregate), module.as_unsigned(index)?)
}

fn with_member(module: &Module, aggregate: Value, new: Value, path: &[Value]) -> Option<Value> {
    let Some((&index, path)) = path.split_first() else { return Some(new) };
    let (ty, aggregate) = (module.constant_type(aggregate), folded(module, aggregate));
    let count = module.types.member_count(ty).filter(|&count| count <= MAX_EXPANDED_LANES.into())?;
    let mut members: Box<[_]> = (0..count).map(|index| module.member(aggregate, index)).collect::<Option<_>>()?;
    let slot = members.get_mut(module.as_unsigned(index)? as usize)?;
    *slot = with_member(module, *slot, new, path)?;
    Some(module.constants.intern(ty, ConstKind::Aggregate(members)))
}
