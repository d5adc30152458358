//! Atomic operations that the target lacks, or restricts.

use pointee_ir::IntPredicate::*;
use pointee_ir::{
    Access, Align, BinaryOp, Builder, Edit, Flags, Inst, Intrinsic, Op, Ordering, RmwOp, Type, Value, Version,
    Vocabulary,
};

use super::super::emit::{Emitter, Site};

pub(super) fn lower(site: &mut Site<'_>, builder: &mut Builder<'_>, inst: Inst) -> Edit {
    let (module, lowering) = (builder.module, site.lowering);
    let (mut op, flags, operands) = (builder.body[inst].op, builder.body[inst].flags, builder.body.operands(inst));
    let ty = match op {
        Op::Load(_) => builder.body[inst].ty,
        Op::Store(_) => builder.type_of(operands[0]),
        _ => builder.type_of(operands[1]),
    };
    let Some(layout) = module.layout(ty) else { return Edit::Keep };
    let (bits, natural) = (module.types.int(layout.bits as u32), Align::covering(layout.store_size()));
    let states_align = lowering.target >= 13 || matches!(op, Op::Load(_) | Op::Store(_));
    let Some(access) = op.access_mut() else { return Edit::Keep };
    if !states_align && access.align.take().is_some_and(|align| align < natural) {
        site.refuse(builder, inst, lowering.needs("an atomic operation that is not aligned to its size", Version(13)));
    }
    access.align = access.align.min(Some(lowering.max_align()));
    if let Op::CmpXchg { access, failure } = &mut op
        && lowering.target < 13
    {
        access.ordering = access.ordering.map(|success| at_least(success, *failure));
    }
    builder.body[inst].op = op;

    let is_vector = module.types.lanes(ty).is_some();
    let exchanges_since = if module.types.is_pointer(ty) {
        15
    } else if is_vector {
        23
    } else {
        9
    };
    match op {
        Op::Load(_) if is_vector && lowering.target < 22 => {
            site.replace(builder, inst, "load atomic", |e, operands| {
                e.from_integer(e.access(op, flags, bits, operands[0], &[]), ty)
            })
        }
        Op::Store(_) if is_vector && lowering.target < 22 => {
            site.replace(builder, inst, "store atomic", |e, operands| {
                e.access(op, flags, bits, operands[1], &[e.to_integer(operands[0], bits)])
            })
        }
        Op::AtomicRmw(RmwOp::Xchg, _) if ty != bits && lowering.target < exchanges_since => {
            site.replace(builder, inst, "atomicrmw xchg", |e, operands| {
                e.from_integer(e.access(op, flags, bits, operands[0], &[e.to_integer(operands[1], bits)]), ty)
            })
        }
        Op::AtomicRmw(rmw, access)
            if lowering.lacks_op(module, op, ty)
                || lowering.is_soft(module, ty)
                || (is_vector && lowering.target < 19) =>
        {
            site.replace(builder, inst, rmw.keyword(), |e, operands| {
                let plain = Op::Load(Access::aligned(access.align.unwrap_or(natural)));
                let failure = match access.ordering {
                    Some(Ordering::SeqCst) => Ordering::SeqCst,
                    Some(Ordering::Acquire | Ordering::AcqRel) => Ordering::Acquire,
                    _ => Ordering::Monotonic,
                };
                // Comparing bits, since a NaN never equals itself.
                let [old] = e.repeat([e.access(plain, Flags::empty(), bits, operands[0], &[])], |[expected]| {
                    let new = e.to_integer(e.updated(rmw, e.from_integer(expected, ty), operands[1]), bits);
                    let pair = e.access(Op::CmpXchg { access, failure }, flags, bits, operands[0], &[expected, new]);
                    (e.xor(e.member(pair, 1), 1), [e.member(pair, 0)])
                });
                e.from_integer(old, ty)
            })
        }
        _ => Edit::Keep,
    }
}

/// The ordering for success, strengthened to cover that for failure.
fn at_least(success: Ordering, failure: Ordering) -> Ordering {
    match (success, failure) {
        (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
        _ => success.max(failure),
    }
}

impl Emitter<'_, '_> {
    /// A load, store, `atomicrmw` or `cmpxchg` of a type.
    fn access(&self, op: Op, flags: Flags, ty: Type, address: Value, values: &[Value]) -> Value {
        self.build(|builder| {
            let address = [builder.pointing_to(address, ty)];
            match op {
                Op::Load(_) => builder.push(op, ty, flags, &address),
                Op::Store(_) => builder.emit(op, flags, &[values, &address].concat()),
                _ => builder.emit(op, flags, &[&address, values].concat()),
            }
        })
    }

    /// A vector of pointers as one of integers, and any other type as it is.
    fn without_pointer_lanes(&self, ty: Type) -> Type {
        let space = self.module.types.address_space(ty);
        space.map_or(ty, |space| self.int_type(ty, self.module.data_layout().pointer(space).bits))
    }

    fn to_integer(&self, value: Value, bits: Type) -> Value {
        self.reinterpret(self.reinterpret(value, self.without_pointer_lanes(self.ty(value))), bits)
    }

    fn from_integer(&self, value: Value, ty: Type) -> Value {
        self.reinterpret(self.reinterpret(value, self.without_pointer_lanes(ty)), ty)
    }

    /// What an `atomicrmw` stores.
    fn updated(&self, op: RmwOp, old: Value, value: Value) -> Value {
        let apply = |intrinsic| self.apply(intrinsic, &[old, value]);
        match op {
            RmwOp::Xchg => value,
            RmwOp::Add => self.add(old, value),
            RmwOp::Sub => self.sub(old, value),
            RmwOp::And => self.and(old, value),
            RmwOp::Nand => self.xor(self.and(old, value), -1),
            RmwOp::Or => self.or(old, value),
            RmwOp::Xor => self.xor(old, value),
            RmwOp::Max => apply(Intrinsic::Smax),
            RmwOp::Min => apply(Intrinsic::Smin),
            RmwOp::UMax => apply(Intrinsic::Umax),
            RmwOp::UMin => apply(Intrinsic::Umin),
            RmwOp::FAdd => self.arithmetic(BinaryOp::FAdd, old, value),
            RmwOp::FSub => self.arithmetic(BinaryOp::FSub, old, value),
            RmwOp::FMax => apply(Intrinsic::Maxnum),
            RmwOp::FMin => apply(Intrinsic::Minnum),
            RmwOp::FMaximum => apply(Intrinsic::Maximum),
            RmwOp::FMinimum => apply(Intrinsic::Minimum),
            RmwOp::FMaximumNum => apply(Intrinsic::Maximumnum),
            RmwOp::FMinimumNum => apply(Intrinsic::Minimumnum),
            RmwOp::UIncWrap => self.select(self.icmp(Uge, old, value), 0, self.add(old, 1)),
            RmwOp::UDecWrap => self.pick(Ult, self.sub(old, 1), value),
            RmwOp::USubCond => self.select(self.icmp(Uge, old, value), self.sub(old, value), old),
            RmwOp::USubSat => apply(Intrinsic::UsubSat),
        }
    }
}
