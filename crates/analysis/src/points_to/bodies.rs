//! Instructions as constraints.

use fixedbitset::FixedBitSet;
use pointee_ir::{
    BinaryOp, Body, CastOp, Global, Inst, Intrinsic, Module, Op, RmwOp, Type, TypeKind, Value, ValueKind,
};

use super::Object;
use super::calls::{Argument, Site};
use super::graph::{Location, Node, Rule};
use super::offsets::Offsets;
use super::solver::{Frame, Solver};
use super::values::{base_of, gep_offsets, private_variables};

struct Reader<'a, 'm> {
    solver: &'a mut Solver<'m>,
    module: &'m Module,
    function: Global,
    body: &'m Body,
    frame: Frame,
    private: FixedBitSet,
    /// The GEPs and casts that have a node of their own, and no constraint yet.
    unread: Vec<Inst>,
}

impl<'m> Solver<'m> {
    pub fn read_body(&mut self, function: Global, body: &'m Body) {
        let (module, mut frame) = (self.module, self.frames[function].clone().expect("it has a body"));
        frame.insts = vec![None; body.inst_bound()].into();
        let mut reader = Reader {
            solver: self,
            module,
            function,
            body,
            frame,
            private: private_variables(module, body),
            unread: Vec::new(),
        };
        for inst in body.insts() {
            reader.instruction(inst);
        }
        self.frames[function] = Some(reader.frame);
    }
}

/// Operands.
impl Reader<'_, '_> {
    /// Whether a value of a type has room for an address.
    #[inline]
    fn carries(&self, ty: Type) -> bool {
        match self.module.types[ty] {
            TypeKind::Pointer { .. } => true,
            TypeKind::Int(bits) => u64::from(bits) >= 8 * self.solver.word,
            _ => self.module.size_of(ty).is_some_and(|size| size >= self.solver.word),
        }
    }

    fn own(&mut self, inst: Inst) -> Node {
        *self.frame.insts[inst.index()].get_or_insert_with(|| self.solver.graph.node())
    }

    fn private_variable(&self, address: Value) -> Option<Inst> {
        address.as_inst().filter(|inst| self.private.contains(inst.index()))
    }

    /// A pointer as a node and what is added to that. Most GEPs so need no node.
    #[inline]
    fn address(&mut self, value: Value) -> (Node, Offsets) {
        let (base, offsets) = base_of(self.module, self.body, value);
        let node = match base.kind() {
            ValueKind::Inst(inst) if !self.carries(self.body[inst].ty) => Node::EMPTY,
            ValueKind::Inst(inst) => match (self.body[inst].op, self.body.operands(inst)) {
                (Op::Load(_), &[address]) if let Some(variable) = self.private_variable(address) => {
                    let node = self.own(variable);
                    *self.frame.insts[inst.index()].insert(node)
                }
                // `base_of` has given up on a long chain.
                (Op::Gep { .. } | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), _)
                    if self.frame.insts[inst.index()].is_none() =>
                {
                    let own = self.own(inst);
                    self.unread.push(inst);
                    own
                }
                _ => self.own(inst),
            },
            ValueKind::Param(param) if self.carries(self.body.params[param]) => self.frame.param(param.index()),
            ValueKind::Global(_) | ValueKind::Const(_) => self.solver.constant(base),
            _ => Node::EMPTY,
        };
        (node, offsets)
    }

    fn value(&mut self, value: Value) -> Node {
        let (node, offsets) = self.address(value);
        self.solver.moved(node, offsets)
    }

    fn flow(&mut self, value: Value, by: Offsets, to: Node) {
        let (from, offsets) = self.address(value);
        match offsets.plus(by) {
            Offsets::ZERO => self.solver.graph.copy(from, to),
            by => self.solver.graph.add(from, Rule::Move { by, to }),
        }
    }

    /// Each word of a value of a type.
    fn words(&self, ty: Type) -> Offsets {
        match self.module.layout(ty) {
            Some(layout) if layout.scalable => Offsets::ANY,
            Some(layout) if layout.size > self.solver.word => {
                Offsets::elements(self.solver.word, Some(layout.size.div_ceil(self.solver.word)))
            }
            _ => Offsets::ZERO,
        }
    }

    fn load(&mut self, address: Value, part: Offsets, to: Node) {
        let (pointer, offsets) = self.address(address);
        self.solver.graph.add(pointer, Rule::Load { at: offsets.plus(part), to });
    }

    fn store(&mut self, from: Node, address: Value, part: Offsets) {
        if from != Node::EMPTY {
            let (pointer, offsets) = self.address(address);
            self.solver.graph.add(pointer, Rule::Store { at: offsets.plus(part), from });
        }
    }
}

/// Instructions.
impl Reader<'_, '_> {
    fn instruction(&mut self, inst: Inst) {
        let (module, body) = (self.module, self.body);
        let (op, ty, operands) = (body[inst].op, body[inst].ty, body.operands(inst));
        match (op, operands) {
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), _) => self.call(inst),
            (Op::Store(_), &[value, address]) => self.store_value(value, address),
            (Op::Ret, &[value]) => self.flow(value, Offsets::ZERO, self.frame.result()),
            (Op::Resume | Op::CatchPad, _) => {
                for &operand in operands {
                    self.flow(operand, Offsets::ZERO, Node::UNSEEN);
                }
            }
            _ if !self.carries(ty) => {}
            (Op::Alloca { .. }, _) if self.private.contains(inst.index()) => {}
            (Op::Alloca { allocated, .. }, &[count]) => {
                let size = module.layout(allocated).filter(|layout| !layout.scalable).zip(module.as_unsigned(count));
                let (size, own) = (size.and_then(|(layout, count)| layout.size.checked_mul(count)), self.own(inst));
                self.solver.allocate(Object::Stack(self.function, inst), size, own);
            }
            (Op::Load(_), &[address]) if self.private_variable(address).is_some() => _ = self.address(inst.into()),
            (Op::Load(_), &[address]) => {
                let own = self.own(inst);
                self.load(address, self.words(ty), own);
            }
            (Op::AtomicRmw(..) | Op::CmpXchg { .. }, &[address, .., value]) => {
                let (own, part, new) = (self.own(inst), self.words(module.type_of(body, value)), self.value(value));
                self.load(address, part, own);
                self.store(new, address, part);
                if !matches!(op, Op::AtomicRmw(RmwOp::Xchg, _) | Op::CmpXchg { .. }) {
                    for operand in [own, new] {
                        let computed = self.solver.moved(operand, Offsets::ANY);
                        self.store(computed, address, part);
                    }
                }
            }
            (Op::VaArg, &[list]) => {
                let (area, own) = (self.solver.graph.node(), self.own(inst));
                self.load(list, Offsets::ANY, area);
                self.solver.graph.add(area, Rule::Load { at: Offsets::ANY, to: own });
            }
            (Op::LandingPad, _) => {
                let own = self.own(inst);
                self.solver.graph.insert(own, Location::UNKNOWN);
            }
            // `base_of` looks through these, but for a GEP from null, which makes a pointer of its index.
            (Op::Gep { .. }, &[base, ref indices @ ..]) if module.is_zero(base) => {
                self.compute(inst, indices, Offsets::ANY)
            }
            (Op::Gep { .. } | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), _) => {}
            (Op::Cast(CastOp::IntToPtr), &[number]) if self.is_made_of_parts(number, 0) => {
                let own = self.own(inst);
                self.solver.graph.insert(own, Location::UNKNOWN);
                self.compute(inst, operands, Offsets::ZERO);
            }
            (Op::Binary(binary), &[left, right]) => self.arithmetic(inst, binary, left, right),
            (
                Op::FNeg
                | Op::Cast(
                    CastOp::FpExt | CastOp::FpTrunc | CastOp::FpToSi | CastOp::FpToUi | CastOp::SiToFp | CastOp::UiToFp,
                ),
                _,
            ) => {}
            (Op::Select, [_, choices @ ..]) => self.compute(inst, choices, Offsets::ZERO),
            _ => self.compute(inst, operands, Offsets::ZERO),
        }
        while let Some(link) = self.unread.pop() {
            let (own, operands) = (self.own(link), body.operands(link));
            let by = if let Op::Gep { source } = body[link].op {
                gep_offsets(module, source, &operands[1..])
            } else {
                Offsets::ZERO
            };
            self.flow(operands[0], by, own);
        }
    }

    fn compute(&mut self, inst: Inst, operands: &[Value], by: Offsets) {
        let own = self.own(inst);
        for &operand in operands {
            self.flow(operand, by, own);
        }
    }

    fn arithmetic(&mut self, inst: Inst, op: BinaryOp, left: Value, right: Value) {
        let is_address = |value: Value| {
            value
                .as_inst()
                .is_some_and(|cast| matches!(self.body[cast].op, Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr)))
        };
        match (op, self.module.as_signed(right)) {
            _ if op.is_float() => {}
            (BinaryOp::Add, Some(number)) => self.compute(inst, &[left], Offsets::exactly(number)),
            // The distance between two pointers, and a remainder, are no addresses.
            (BinaryOp::Sub, _) if is_address(left) && is_address(right) => {}
            (BinaryOp::URem | BinaryOp::SRem, _) | (BinaryOp::And, Some(0..=0xffff)) => {}
            (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr | BinaryOp::UDiv | BinaryOp::SDiv, _) => {
                self.compute(inst, &[left], Offsets::ANY)
            }
            _ => self.compute(inst, &[left, right], Offsets::ANY),
        }
    }

    /// Whether a number is put together from narrower ones, in which no address is followed.
    fn is_made_of_parts(&self, number: Value, depth: u32) -> bool {
        match number.as_inst().filter(|_| depth < 4).map(|inst| (self.body[inst].op, self.body.operands(inst))) {
            Some((Op::Binary(BinaryOp::Or), &[left, right])) => {
                [left, right].iter().all(|&part| self.is_made_of_parts(part, depth + 1))
            }
            Some((Op::Binary(BinaryOp::Shl), &[part, _])) => self.is_made_of_parts(part, depth + 1),
            Some((Op::Cast(CastOp::ZExt), _)) => depth > 0,
            _ => false,
        }
    }

    fn store_value(&mut self, value: Value, address: Value) {
        let ty = self.module.type_of(self.body, value);
        if let Some(variable) = self.private_variable(address) {
            if self.carries(ty) {
                let own = self.own(variable);
                self.flow(value, Offsets::ZERO, own);
            }
        } else if self.carries(ty) {
            let from = self.value(value);
            self.store(from, address, self.words(ty));
        } else if ty == Type::I8 {
            self.copy_byte(value, address);
        }
    }

    /// `*to++ = *from++` on bytes may move a whole address, as a home-made `memcpy` or `swap` does.
    fn copy_byte(&mut self, byte: Value, address: Value) {
        let body = self.body;
        let source_of = |value: Value| {
            value.as_inst().filter(|&load| matches!(body[load].op, Op::Load(_))).map(|load| body.operands(load)[0])
        };
        let Some(source) = source_of(byte) else { return };
        let sources: Vec<_> = match self.private_variable(source) {
            Some(_) => {
                let stores = body
                    .insts()
                    .filter(|&inst| matches!(body[inst].op, Op::Store(_)) && body.operands(inst)[1] == source);
                stores
                    .filter_map(|store| source_of(body.operands(store)[0]))
                    .filter(|&it| self.private_variable(it).is_none())
                    .collect()
            }
            None => vec![source],
        };
        let carrier = self.solver.graph.node();
        for source in sources {
            self.load(source, Offsets::ZERO, carrier);
        }
        self.store(carrier, address, Offsets::ZERO);
    }

    fn call(&mut self, inst: Inst) {
        let (module, body) = (self.module, self.body);
        let call = body.call(inst).expect("it is a call");
        if let Some(intrinsic) = module.called_intrinsic(body, inst)
            && self.intrinsic(inst, intrinsic, call.arguments)
        {
            return;
        }
        let mut argument = |&value: &Value| Argument { node: self.value(value), number: module.as_unsigned(value) };
        let arguments = call.arguments.iter().map(&mut argument).collect();
        let result = if self.carries(body[inst].ty) { self.own(inst) } else { Node::EMPTY };
        let callee = if crate::library::named_function(module, call.callee).is_some() {
            None
        } else {
            Some(self.value(call.callee))
        };
        self.solver.add_site(Site::new(self.function, inst, arguments, result, callee));
    }

    /// Returns whether it knows the intrinsic.
    fn intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic, arguments: &[Value]) -> bool {
        use Intrinsic::*;
        let (module, ty) = (self.module, self.body[inst].ty);
        match (intrinsic, arguments) {
            (
                Memcpy | MemcpyInline | Memmove | MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic,
                &[to, from, size, ..],
            ) => {
                let (to, from) = (self.address(to), self.address(from));
                self.solver.copy_memory(to, from, module.as_unsigned(size));
            }
            (VaCopy, &[to, from]) => {
                let (to, from) = (self.address(to), self.address(from));
                self.solver.copy_memory(to, from, None);
            }
            // The list points into an object that holds all the variable arguments.
            (VaStart, &[list]) => {
                let (area, from) = (self.solver.graph.node(), self.frame.variable_arguments());
                self.solver.allocate(Object::Stack(self.function, inst), None, area);
                self.solver.graph.add(area, Rule::Store { at: Offsets::ANY, from });
                self.store(area, list, Offsets::elements(self.solver.word, Some(4)));
            }
            (LoadRelative | TypeCheckedLoad | TypeCheckedLoadRelative, &[table, ..])
            | (MaskedLoad | MaskedGather | MaskedExpandload, &[table, ..]) => {
                let own = self.own(inst);
                self.load(table, Offsets::ANY, own);
                self.compute(inst, &arguments[1..], Offsets::ZERO);
            }
            (MaskedStore | MaskedScatter | MaskedCompressstore, &[value, address, ..]) => {
                let from = self.value(value);
                self.store(from, address, Offsets::ANY);
            }
            (
                ThreadlocalAddress | LaunderInvariantGroup | StripInvariantGroup | SsaCopy | Expect | PtrAnnotation,
                &[value, ..],
            ) => {
                self.compute(inst, &[value], Offsets::ZERO);
            }
            (Ptrmask, &[pointer, _]) => self.compute(inst, &[pointer], Offsets::ANY),
            (
                Memset | MemsetInline | VaEnd | LifetimeStart | LifetimeEnd | InvariantStart | InvariantEnd | Assume
                | Prefetch,
                _,
            )
            | (
                Objectsize | IsConstant | FakeUse | Stacksave | Stackrestore | VarAnnotation | TypeTest
                | PublicTypeTest,
                _,
            ) => {}
            _ if arguments.iter().any(|&it| module.types.address_space(module.type_of(self.body, it)).is_some()) => {
                return false;
            }
            _ if module.types.is_pointer(ty) => return false,
            _ if self.carries(ty) && !pointee_ir::typing::holds_floats(&module.types, ty) => {
                self.compute(inst, arguments, Offsets::ANY)
            }
            _ => {}
        }
        true
    }
}
