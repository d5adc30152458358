//! A builder whose calls nest, so that an expansion reads as a formula.

use std::cell::{OnceCell, RefCell};

use pointee_ir::limits::MAX_EXPANDED_LANES;
use pointee_ir::{
    Access, Align, BString, BinaryOp, Builder, CastOp, ConstKind, Flags, Global, Inst, IntPredicate, Module, Op, Type,
    Value,
};

use super::imports::Imports;

/// A value, or a number that takes the type of the other operand.
pub(crate) trait Operand: Copy {
    fn value<P>(self, emitter: &Emitter<'_, '_, P>, like: Value) -> Value;
}

impl Operand for Value {
    fn value<P>(self, _: &Emitter<'_, '_, P>, _: Value) -> Value {
        self
    }
}

impl Operand for i64 {
    fn value<P>(self, emitter: &Emitter<'_, '_, P>, like: Value) -> Value {
        emitter.module.int(emitter.ty(like), self)
    }
}

/// Appends instructions for a pass `P`. After a [refusal](Self::refuse) what it builds is well typed, but nonsense.
pub(crate) struct Emitter<'a, 'm, P = ()> {
    pub module: &'m Module,
    pub pass: &'a P,
    pub function: Global,
    /// The flags of the instruction that is replaced.
    pub fast_math: Flags,
    builder: RefCell<&'a mut Builder<'m>>,
    imports: RefCell<&'a mut Imports>,
    fault: OnceCell<String>,
}

impl<'a, 'm, P> Emitter<'a, 'm, P> {
    pub(super) fn new(
        builder: &'a mut Builder<'m>,
        imports: &'a mut Imports,
        pass: &'a P,
        function: Global,
        replaced: Inst,
    ) -> Self {
        Self {
            module: builder.module,
            pass,
            function,
            fast_math: builder.body[replaced].flags & Flags::FAST,
            builder: RefCell::new(builder),
            imports: RefCell::new(imports),
            fault: OnceCell::new(),
        }
    }

    pub(super) fn into_fault(self) -> Option<String> {
        self.fault.into_inner()
    }
}

macro_rules! integer_operations {
    ($($method:ident = $op:ident,)*) => {
        $(pub fn $method(&self, left: Value, right: impl Operand) -> Value {
            self.binary(BinaryOp::$op, left, right.value(self, left))
        })*
    };
}

/// Single instructions.
impl<'m, P> Emitter<'_, 'm, P> {
    integer_operations! {
        add = Add, sub = Sub, mul = Mul, and = And, or = Or, xor = Xor, shl = Shl, lshr = LShr, ashr = AShr,
    }

    /// Uses the builder itself. `build` must not call the emitter.
    pub fn build<R>(&self, build: impl FnOnce(&mut Builder<'m>) -> R) -> R {
        build(&mut self.builder.borrow_mut())
    }

    /// Gives up, and returns a stand-in for the result.
    pub fn refuse(&self, ty: Type, fault: impl Into<String>) -> Value {
        self.fault.get_or_init(|| fault.into());
        self.module.undef(ty)
    }

    /// The result of an expansion that has none.
    pub fn nothing(&self) -> Value {
        self.module.undef(Type::I1)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.builder.borrow().type_of(value)
    }

    /// The width of an integer type, or of each lane.
    pub fn width(&self, ty: Type) -> u32 {
        self.module.types.int_bits(self.module.types.scalar(ty)).unwrap_or(1)
    }

    /// The integer type of a width, with as many lanes as `shape`.
    pub fn int_type(&self, shape: Type, bits: u32) -> Type {
        self.module.types.with_scalar(shape, self.module.types.int(bits))
    }

    pub fn binary(&self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.build(|builder| builder.binary(op, left, right))
    }

    pub fn neg(&self, value: Value) -> Value {
        self.sub(0.value(self, value), value)
    }

    pub fn icmp(&self, predicate: IntPredicate, left: Value, right: impl Operand) -> Value {
        let right = right.value(self, left);
        self.build(|builder| builder.icmp(predicate, left, right))
    }

    pub fn select(&self, condition: Value, then: impl Operand, otherwise: Value) -> Value {
        let then = then.value(self, otherwise);
        self.build(|builder| builder.select(condition, then, otherwise))
    }

    pub fn cast(&self, op: CastOp, value: Value, ty: Type) -> Value {
        self.build(|builder| builder.cast(op, value, ty))
    }

    /// The same bits as another type.
    pub fn reinterpret(&self, value: Value, ty: Type) -> Value {
        self.build(|builder| builder.reinterpret(value, ty))
    }

    /// An integer, or each lane, cut or extended to a width.
    pub fn resize(&self, value: Value, bits: u32, signed: bool) -> Value {
        let ty = self.int_type(self.ty(value), bits);
        self.build(|builder| builder.resize(value, ty, if signed { CastOp::SExt } else { CastOp::ZExt }))
    }

    /// Calls a function by name.
    pub fn import(&self, name: impl Into<BString>, result: Type, arguments: &[Value]) -> Value {
        self.build(|builder| self.imports.borrow_mut().call(builder, name.into(), result, arguments))
    }
}

/// Accesses that the optimiser must leave as they are.
impl<P> Emitter<'_, '_, P> {
    pub fn load_volatile(&self, ty: Type, address: Value, align: Align) -> Value {
        self.build(|builder| {
            let address = builder.pointing_to(address, ty);
            builder.push(Op::Load(Access::aligned(align)), ty, Flags::VOLATILE, &[address])
        })
    }

    /// Stores to an address of any alignment.
    pub fn store_volatile(&self, value: Value, address: Value) {
        self.store_volatile_aligned(value, address, Align::ONE);
    }

    fn store_volatile_aligned(&self, value: Value, address: Value, align: Align) {
        self.build(|builder| {
            let address = builder.pointing_to(address, builder.type_of(value));
            builder.emit(Op::Store(Access::aligned(align)), Flags::VOLATILE, &[value, address]);
        });
    }

    /// The same value, of which the optimiser knows nothing, and which it cannot compute later or use earlier.
    pub fn through_memory(&self, value: Value) -> Value {
        let ty = self.ty(value);
        // Old back ends disagree on how a vector of bits lies in memory.
        if self.module.types.scalar(ty) == Type::I1 {
            return self.resize(self.through_memory(self.resize(value, 8, false)), 1, false);
        }
        let align = self.module.layout(ty).map_or(Align::ONE, |layout| layout.align);
        let slot = self.build(|builder| builder.stack_slot(ty, align));
        self.store_volatile_aligned(value, slot, align);
        self.load_volatile(ty, slot, align)
    }
}

/// Vectors and aggregates.
impl<P> Emitter<'_, '_, P> {
    /// The lanes or members of a value that is to be taken apart.
    pub fn member_count(&self, ty: Type) -> u32 {
        match self.module.types.member_count(ty) {
            Some(count) if count <= MAX_EXPANDED_LANES.into() => count as u32,
            _ => {
                let spelling = pointee_text::spell_type(self.module, ty);
                self.refuse(ty, format!("the operation must be done member by member, which `{spelling}` rules out"));
                1
            }
        }
    }

    /// A field, element or lane.
    pub fn member(&self, whole: Value, index: u32) -> Value {
        let is_vector = self.module.types.lanes(self.ty(whole)).is_some();
        self.module.member(whole, index.into()).unwrap_or_else(|| {
            self.build(
                |builder| {
                    if is_vector { builder.extract_lane(whole, index) } else { builder.extract_value(whole, index) }
                },
            )
        })
    }

    pub fn lanes(&self, vector: Value) -> impl Iterator<Item = Value> {
        (0..self.member_count(self.ty(vector))).map(move |lane| self.member(vector, lane))
    }

    /// A vector or an aggregate from its members.
    pub fn assemble(&self, ty: Type, members: impl IntoIterator<Item = Value>) -> Value {
        let mut whole = self.module.undef(ty);
        for (member, index) in members.into_iter().zip(0..) {
            whole = self.build(|builder| builder.insert_member(whole, member, index));
        }
        whole
    }

    /// Applies a scalar operation to scalars, or to each lane of the operands that are vectors.
    pub fn per_lane(&self, ty: Type, operands: &[Value], scalar: impl Fn(Type, &[Value]) -> Value) -> Value {
        let types = &self.module.types;
        if types.lanes(ty).is_none() {
            return scalar(ty, operands);
        }
        self.assemble(
            ty,
            (0..self.member_count(ty)).map(|lane| {
                let pick = |&operand| {
                    if types.lanes(self.ty(operand)).is_some() { self.member(operand, lane) } else { operand }
                };
                scalar(types.scalar(ty), &operands.iter().map(pick).collect::<Vec<_>>())
            }),
        )
    }

    /// A constant vector of integers.
    pub fn int_vector(&self, element: Type, numbers: impl IntoIterator<Item = u32>) -> Value {
        let lanes: Box<[_]> = numbers.into_iter().map(|number| self.module.int(element, number.into())).collect();
        self.module.constants.intern(self.module.types.vector(element, lanes.len() as u32), ConstKind::Aggregate(lanes))
    }

    pub fn shuffle(&self, left: Value, right: Value, lanes: impl IntoIterator<Item = u32>) -> Value {
        let mask = self.int_vector(Type::I32, lanes);
        self.build(|builder| builder.emit(Op::ShuffleVector, Flags::empty(), &[left, right, mask]))
    }
}

/// Control flow.
impl<P> Emitter<'_, '_, P> {
    /// A loop that runs at least once. `step` returns whether to go on, and the next state.
    pub fn repeat<const N: usize>(
        &self,
        start: [Value; N],
        step: impl FnOnce([Value; N]) -> (Value, [Value; N]),
    ) -> [Value; N] {
        let (head, phis) = self.build(|builder| {
            let (before, head) = (builder.block, builder.new_block());
            builder.jump(head);
            builder.enter(head);
            (head, start.map(|value| builder.phi(builder.type_of(value), &[(value, before)])))
        });
        let (again, next) = step(phis);
        self.build(|builder| {
            let after = builder.new_block();
            phis.into_iter().zip(next).for_each(|(phi, value)| builder.add_incoming(phi, value, builder.block));
            builder.branch(again, head, after);
            builder.enter(after);
        });
        next
    }

    /// What `then` gives if the condition holds, else `otherwise`.
    pub fn when<const N: usize>(
        &self,
        condition: Value,
        otherwise: [Value; N],
        then: impl FnOnce() -> [Value; N],
    ) -> [Value; N] {
        let (before, after) = self.build(|builder| {
            let (before, inside, after) = (builder.block, builder.new_block(), builder.new_block());
            builder.branch(condition, inside, after);
            builder.enter(inside);
            (before, after)
        });
        let values = then();
        self.build(|builder| {
            let inside = builder.block;
            builder.jump(after);
            builder.enter(after);
            std::array::from_fn(|index| {
                builder.phi(builder.type_of(values[index]), &[(otherwise[index], before), (values[index], inside)])
            })
        })
    }
}
