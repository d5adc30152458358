//! Atomic operations that the target lacks, or restricts.

use bstr::ByteSlice;
use pointee_ir::IntPredicate::*;
use pointee_ir::{
    Access, Align, BinaryOp, Edit, Feature, Flags, Global, Intrinsic, Module, Op, Ordering, RmwOp, Type, TypeKind,
    Value, Vocabulary,
};

use crate::lower::Lowering;
use crate::lower::defect::Defect;
use crate::lower::{Emitter, Site};

pub(super) fn lower(site: &mut Site<'_, '_>) -> Edit {
    let (module, lowering) = (site.module, site.pass);
    let (mut op, flags, operands) =
        (site.body[site.inst].op, site.body[site.inst].flags, site.body.operands(site.inst));
    let ty = match op {
        Op::Load(_) => site.body[site.inst].ty,
        Op::Store(_) => site.type_of(operands[0]),
        _ => site.type_of(operands[1]),
    };
    let Some(layout) = module.layout(if flags.contains(Flags::ELEMENTWISE) { module.types.scalar(ty) } else { ty })
    else {
        return Edit::Keep;
    };
    let natural = Align::covering(layout.store_size());
    let states_align = lowering.target.has(Feature::AlignedUpdates) || matches!(op, Op::Load(_) | Op::Store(_));
    let Some(access) = op.access_mut() else { return Edit::Keep };
    if !states_align && access.align.take().is_some_and(|align| align < natural) {
        site.refuse(lowering.needs("an atomic operation that is not aligned to its size", Feature::AlignedUpdates));
    }
    access.align = access.align.min(Some(lowering.max_align()));
    if let Op::CmpXchg { access, failure } = &mut op
        && lowering.predates(Feature::StrongerFailures)
    {
        access.ordering = access.ordering.map(|success| at_least(success, *failure));
    }
    let inst = site.inst;
    site.body[inst].op = op;

    let needs_library = lowering.needs_libatomic(module, site.function, ty);
    let is_float = module.types.float_kind(ty).is_some();
    let as_integer = needs_library
        || is_float && lowering.regresses(Defect::NoAtomicFloats)
        || (module.types.lanes(ty).is_some() && lowering.predates(Feature::AtomicVectors));
    match op {
        Op::Load(_) if as_integer => site.expand("load atomic", |e, operands| {
            e.as_type(e.access(op, flags, e.integer_for(ty), operands[0], &[]), ty)
        }),
        Op::Store(_) if as_integer => site.expand("store atomic", |e, operands| {
            e.access(op, flags, e.integer_for(ty), operands[1], &[e.as_integer(operands[0])])
        }),
        Op::CmpXchg { .. } if needs_library => {
            site.expand("cmpxchg", |e, operands| e.access(op, flags, ty, operands[0], &operands[1..]))
        }
        Op::AtomicRmw(rmw, access)
            if flags.contains(Flags::ELEMENTWISE) && lowering.predates(Feature::VectorUpdates) =>
        {
            site.expand("elementwise", |e, operands| {
                let (element, flags) = (module.types.scalar(ty), flags - Flags::ELEMENTWISE);
                let size = module.size_of(element).unwrap_or(1);
                e.assemble(
                    ty,
                    e.lanes(operands[1]).zip(0..).map(|(value, lane)| {
                        let address = e.element_address(element, operands[0], module.int(Type::I32, lane));
                        let align = access.align.map(|align| align.at_offset(lane as u64 * size));
                        e.read_modify_write(rmw, Access { align, ..access }, flags, address, value)
                    }),
                )
            })
        }
        Op::AtomicRmw(rmw, access) if !lowering.has_rmw(module, site.function, rmw, ty) => {
            site.expand(rmw.keyword(), |e, operands| e.read_modify_write(rmw, access, flags, operands[0], operands[1]))
        }
        _ => Edit::Keep,
    }
}

impl Lowering {
    /// Without `cmpxchg16b`, old back ends call `__sync_*_16`, which no library has.
    fn needs_libatomic(&self, module: &Module, function: Global, ty: Type) -> bool {
        let features =
            || module.attrs.string(module.attrs[module[function].function()?.attrs].function, "target-features");
        self.regresses(Defect::CallsSync16)
            && module.layout(ty).is_some_and(|layout| layout.bits == 128)
            && !features().is_some_and(|features| features.contains_str("+cx16"))
    }

    fn has_rmw(&self, module: &Module, function: Global, op: RmwOp, ty: Type) -> bool {
        let has_type = match &module.types[ty] {
            TypeKind::Pointer { .. } => self.target.has(Feature::PointerExchanges),
            TypeKind::Float(_) if op == RmwOp::Xchg => !self.suffers(Defect::NoFloatExchange),
            TypeKind::Float(_) => self.target.has(Feature::FloatUpdates),
            TypeKind::Vector { element, .. } if op != RmwOp::Xchg && module.types.float_kind(*element).is_some() => {
                self.target.has(Feature::FloatVectorUpdates)
            }
            TypeKind::Vector { .. } => self.target.has(Feature::VectorUpdates),
            _ => true,
        };
        has_type
            && !self.needs_libatomic(module, function, ty)
            && !self.is_soft(module, ty)
            && !self.lacks_op(module, Op::AtomicRmw(op, Access::default()), ty)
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
        if let Some(ordering) = op.access().and_then(|access| access.ordering)
            && self.pass.needs_libatomic(self.module, self.function, ty)
        {
            return self.call_libatomic(op, ordering, address, values);
        }
        self.build(|builder| {
            let address = [builder.pointing_to(address, ty)];
            match op {
                Op::Load(_) => builder.push(op, ty, flags, &address),
                Op::Store(_) => builder.emit(op, flags, &[values, &address].concat()),
                _ => builder.emit(op, flags, &[&address, values].concat()),
            }
        })
    }

    /// A load, store or `cmpxchg` of an `i128`.
    fn call_libatomic(&self, op: Op, ordering: Ordering, address: Value, values: &[Value]) -> Value {
        // C has `memory_order_consume` between the first two.
        let number = |ordering: Ordering| {
            self.module.int(Type::I32, if ordering > Ordering::Monotonic { i64::from(ordering.code()) - 1 } else { 0 })
        };
        match op {
            Op::CmpXchg { failure, .. } => {
                let access = Access::aligned(Align::covering(16));
                let slot = self.build(|builder| builder.stack_slot(Type::I128, Align::covering(16)));
                self.build(|builder| builder.store(values[0], slot, access));
                let arguments = [address, slot, values[1], number(at_least(ordering, failure)), number(failure)];
                let done = self.icmp(Ne, self.import("__atomic_compare_exchange_16", Type::I8, &arguments), 0);
                let old = self.build(|builder| builder.load(Type::I128, slot, access));
                self.assemble(self.module.types.tuple([Type::I128, Type::I1]), [old, done])
            }
            Op::Store(_) => self.import("__atomic_store_16", Type::VOID, &[address, values[0], number(ordering)]),
            _ => self.import("__atomic_load_16", Type::I128, &[address, number(ordering)]),
        }
    }

    /// A vector of pointers as one of integers, and any other type as it is.
    fn without_pointer_lanes(&self, ty: Type) -> Type {
        let space = self.module.types.address_space(ty);
        space.map_or(ty, |space| self.int_type(ty, self.module.data_layout().pointer(space).bits))
    }

    fn integer_for(&self, ty: Type) -> Type {
        self.module.types.int(self.module.layout(ty).map_or(8, |layout| layout.bits as u32))
    }

    fn as_integer(&self, value: Value) -> Value {
        let ty = self.ty(value);
        self.reinterpret(self.reinterpret(value, self.without_pointer_lanes(ty)), self.integer_for(ty))
    }

    fn as_type(&self, integer: Value, ty: Type) -> Value {
        self.reinterpret(self.reinterpret(integer, self.without_pointer_lanes(ty)), ty)
    }

    /// An `atomicrmw`, or a loop of `cmpxchg` on the bits, since a NaN never equals itself.
    fn read_modify_write(&self, op: RmwOp, access: Access, flags: Flags, address: Value, value: Value) -> Value {
        let (ty, bits) = (self.ty(value), self.integer_for(self.ty(value)));
        if self.pass.has_rmw(self.module, self.function, op, ty) {
            return self.access(Op::AtomicRmw(op, access), flags, ty, address, &[value]);
        } else if op == RmwOp::Xchg && ty != bits {
            return self.as_type(self.read_modify_write(op, access, flags, address, self.as_integer(value)), ty);
        }
        let align = access.align.unwrap_or(Align::covering(u64::from(self.width(bits) / 8)));
        let failure = match access.ordering {
            Some(Ordering::SeqCst) => Ordering::SeqCst,
            Some(Ordering::Acquire | Ordering::AcqRel) => Ordering::Acquire,
            _ => Ordering::Monotonic,
        };
        let guess = self.access(Op::Load(Access::aligned(align)), Flags::empty(), bits, address, &[]);
        let [old] = self.repeat([guess], |[expected]| {
            let new = self.as_integer(self.updated(op, self.as_type(expected, ty), value));
            let pair = self.access(Op::CmpXchg { access, failure }, flags, bits, address, &[expected, new]);
            (self.xor(self.member(pair, 1), 1), [self.member(pair, 0)])
        });
        self.as_type(old, ty)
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
