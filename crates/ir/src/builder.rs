//! Appending instructions to a block.

use smallvec::SmallVec;

use crate::{
    Access, Align, BinaryOp, Block, Body, CallSite, CastOp, ConstKind, Flags, FloatPredicate, Global, Inst,
    IntPredicate, LocationId, Module, Op, Type, Value, typing,
};

/// Appends instructions to the end of a block.
///
/// In a typed module it casts addresses and arguments as needed, so a pass is written once for both dialects.
/// An ill-typed instruction is a bug in the pass, and panics.
pub struct Builder<'a> {
    pub module: &'a Module,
    pub body: &'a mut Body,
    pub block: Block,
    /// The `!dbg` of new instructions.
    pub location: Option<LocationId>,
}

impl<'a> Builder<'a> {
    pub fn new(module: &'a Module, body: &'a mut Body, block: Block) -> Self {
        Self { module, body, block, location: None }
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.body, value)
    }

    /// A new, empty block. It takes its place in the function when it is [entered](Self::enter).
    pub fn new_block(&mut self) -> Block {
        self.body.blocks.push(Vec::new())
    }

    /// Puts a new block after the others and continues there.
    pub fn enter(&mut self, block: Block) {
        self.body.order.push(block);
        self.block = block;
    }

    /// Appends an instruction that is in no block.
    #[inline]
    pub fn place(&mut self, inst: Inst) -> Value {
        self.body.blocks[self.block].push(inst);
        inst.into()
    }

    /// Appends any instruction.
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let inst = self.body.create(op, ty, flags, operands);
        if self.location.is_some() {
            self.body.location_ids[inst] = self.location;
        }
        self.place(inst)
    }

    /// Appends an instruction whose type follows from its operands.
    pub fn emit(&mut self, op: Op, flags: Flags, operands: &[Value]) -> Value {
        let ty = typing::result_type(self.module, op, operands, |index| self.type_of(operands[index]));
        self.push(
            op,
            ty.unwrap_or_else(|error| panic!("a pass built an ill-typed `{}`: {error}", op.keyword())),
            flags,
            operands,
        )
    }

    /// An integer constant with the type of `value`.
    pub fn int_like(&self, value: Value, number: i64) -> Value {
        self.module.int(self.type_of(value), number)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), Flags::empty(), &[left, right])
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.emit(Op::ICmp(predicate), Flags::empty(), &[left, right])
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.emit(Op::FCmp(predicate), Flags::empty(), &[left, right])
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.emit(Op::Select, Flags::empty(), &[condition, then, otherwise])
    }

    /// A cast, or the value itself if it has the type already.
    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.push(Op::Cast(op), ty, Flags::empty(), &[value]) }
    }

    /// A `bitcast`, as a constant expression where the value is a constant.
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if value.is_constant() {
            self.module.constant_bitcast(value, ty)
        } else {
            self.cast(CastOp::BitCast, value, ty)
        }
    }

    /// The same bits as another type, which may be a pointer where the value is an integer, or the reverse.
    pub fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        self.cast(CastOp::reinterpreting(&self.module.types, self.type_of(value), ty), value, ty)
    }

    /// Cuts or extends an integer, or each lane of a vector, to the width of `ty`.
    pub fn resize(&mut self, value: Value, ty: Type, extension: CastOp) -> Value {
        let types = &self.module.types;
        let narrows = types.int_bits(types.scalar(ty)) < types.int_bits(types.scalar(self.type_of(value)));
        self.cast(if narrows { CastOp::Trunc } else { extension }, value, ty)
    }

    /// The address as a pointer to `pointee`.
    pub fn pointing_to(&mut self, address: Value, pointee: Type) -> Value {
        let (types, ty) = (&self.module.types, self.type_of(address));
        let pointer = self.module.pointer_to(pointee, types.address_space(ty).unwrap_or(0));
        self.bitcast(address, types.with_scalar(ty, pointer))
    }

    pub fn load(&mut self, ty: Type, address: Value, access: Access) -> Value {
        let address = self.pointing_to(address, ty);
        self.push(Op::Load(access), ty, Flags::empty(), &[address])
    }

    pub fn store(&mut self, value: Value, address: Value, access: Access) -> Value {
        let address = self.pointing_to(address, self.type_of(value));
        self.push(Op::Store(access), Type::VOID, Flags::empty(), &[value, address])
    }

    pub fn gep(&mut self, source: Type, flags: Flags, base: Value, indices: &[Value]) -> Value {
        let mut operands = SmallVec::<Value, 8>::from(indices);
        operands.insert(0, self.pointing_to(base, source));
        self.emit(Op::Gep { source }, flags, &operands)
    }

    /// An `alloca` at the start of the function, where it takes a fixed place in the frame.
    pub fn stack_slot(&mut self, allocated: Type, align: Align) -> Value {
        let ty = self.module.pointer_to(allocated, self.module.data_layout().alloca_space);
        let op = Op::Alloca { allocated, align: Some(align) };
        let inst = self.body.create(op, ty, Flags::empty(), &[self.module.int(Type::I32, 1)]);
        let entry = self.body.order.first().copied().unwrap_or(self.block);
        self.body.blocks[entry].insert(0, inst);
        inst.into()
    }

    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Value {
        self.emit(Op::ExtractValue, Flags::empty(), &[aggregate, self.index(index)])
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Value {
        self.emit(Op::InsertValue, Flags::empty(), &[aggregate, member, self.index(index)])
    }

    pub fn extract_lane(&mut self, vector: Value, lane: u32) -> Value {
        self.emit(Op::ExtractElement, Flags::empty(), &[vector, self.index(lane)])
    }

    pub fn insert_lane(&mut self, vector: Value, element: Value, lane: u32) -> Value {
        self.emit(Op::InsertElement, Flags::empty(), &[vector, element, self.index(lane)])
    }

    /// Sets a field, element or lane.
    pub fn insert_member(&mut self, whole: Value, member: Value, index: u32) -> Value {
        if self.module.types.lanes(self.type_of(whole)).is_some() {
            self.insert_lane(whole, member, index)
        } else {
            self.insert_value(whole, member, index)
        }
    }

    /// A vector or an aggregate from its members.
    pub fn assemble(&mut self, ty: Type, members: &[Value]) -> Value {
        let mut whole = self.module.undef(ty);
        for (&member, index) in members.iter().zip(0..) {
            whole = self.insert_member(whole, member, index);
        }
        whole
    }

    fn index(&self, index: u32) -> Value {
        self.module.int(Type::I32, index.into())
    }

    /// Calls a function with its own signature and convention.
    pub fn call(&mut self, function: Global, arguments: &[Value]) -> Value {
        let data = &self.module[function];
        let convention = data.function().map(|function| function.convention).unwrap_or_default();
        self.call_with(
            CallSite { convention, ..CallSite::new(data.content, arguments.len()) },
            function.into(),
            arguments,
        )
    }

    /// Calls anything. Pointer arguments are cast to the types of the parameters.
    pub fn call_with(&mut self, site: CallSite, callee: Value, arguments: &[Value]) -> Value {
        let types = &self.module.types;
        let signature = types.signature(site.signature).expect("a call has a function type");
        let mut operands = SmallVec::<Value, 8>::from(&[callee]);
        for (index, &argument) in arguments.iter().enumerate() {
            let pointer = signature.params.get(index).filter(|&&ty| types.pointee(ty).is_some());
            operands.push(pointer.map_or(argument, |&ty| self.bitcast(argument, ty)));
        }
        let op = Op::Call(self.body.calls.push(site));
        self.push(op, signature.result, Flags::empty(), &operands)
    }

    pub fn jump(&mut self, target: Block) {
        self.emit(Op::Br, Flags::empty(), &[target.into()]);
    }

    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.emit(Op::Br, Flags::empty(), &[condition, then.into(), otherwise.into()]);
    }

    pub fn ret(&mut self, value: Option<Value>) {
        self.emit(Op::Ret, Flags::empty(), value.as_slice());
    }

    /// A phi. [`add_incoming`](Self::add_incoming) gives it the values that come later.
    pub fn phi(&mut self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let operands: Vec<_> = incoming.iter().flat_map(|&(value, block)| [value, block.into()]).collect();
        self.push(Op::Phi, ty, Flags::empty(), &operands)
    }

    pub fn add_incoming(&mut self, phi: Value, value: Value, block: Block) {
        let phi = phi.as_inst().expect("a phi is an instruction");
        let operands = [self.body.operands(phi), &[value, block.into()]].concat();
        self.body.set_operands(phi, &operands);
    }
}

impl Module {
    /// A constant as another type of the same size. Casts of casts, of zero and of `undef` fold away.
    pub fn constant_bitcast(&self, value: Value, ty: Type) -> Value {
        match self.constants.get(value).map(|constant| &constant.kind) {
            _ if self.constant_type(value) == ty => value,
            Some(ConstKind::Null) => self.zero(ty),
            Some(kind @ (ConstKind::Undef | ConstKind::Poison)) => self.constants.intern(ty, kind.clone()),
            Some(ConstKind::Expr(expr)) if expr.op == Op::Cast(CastOp::BitCast) => {
                self.constant_bitcast(expr.operands[0], ty)
            }
            _ => self.expr(Op::Cast(CastOp::BitCast), ty, Flags::empty(), &[value]),
        }
    }
}
