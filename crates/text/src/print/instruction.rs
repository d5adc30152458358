//! Instructions. None is trusted to have the operands that it should.

use pointee_ir::{
    Access, Body, Call, ConstKind, Flags, Inst, InstData, Op, SyncScope, Tail, Type, TypeKind, Value, Vocabulary,
};

use super::{MISSING, Printer};

/// What starts the second line of an instruction.
const CONTINUED: &str = "\n          ";

impl Printer<'_> {
    /// An instruction with its `location`'s number, in a function that may be `variadic`.
    #[inline]
    pub(super) fn instruction(&mut self, body: &Body, inst: Inst, location: Option<usize>, variadic: bool) {
        let (data, operands) = (&body[inst], body.operands(inst));
        if let Op::Debug(record) = data.op {
            self.put("  #").put(record.keyword()).put("(").list(operands, |p, &operand| p.value(operand));
            self.put(", ").node_number(location).put(")");
            return;
        }
        if data.ty != Type::VOID {
            self.value(inst.into()).put(" = ");
        }
        match body.call(inst) {
            Some(call) => self.call(data, call, variadic),
            None => self.operation(data.op, data.flags).operands(data, operands),
        };
        if location.is_some() {
            self.put(", !dbg ").node_number(location);
        }
        self.attachments(", ", body.attachments(inst));
    }

    /// The opcode and the words that modify it.
    #[inline]
    pub(super) fn operation(&mut self, op: Op, flags: Flags) -> &mut Self {
        self.put(op.keyword());
        match op {
            Op::Load(access) | Op::Store(access) => self.put_if(access.ordering.is_some(), " atomic").flags(flags),
            Op::ICmp(predicate) => self.flags(flags).put(" ").put(predicate.keyword()),
            Op::FCmp(predicate) => self.flags(flags).put(" ").put(predicate.keyword()),
            Op::AtomicRmw(op, _) => self.flags(flags).put(" ").put(op.keyword()),
            Op::LandingPad => self,
            _ => self.flags(flags),
        }
    }

    #[inline]
    fn flags(&mut self, mut flags: Flags) -> &mut Self {
        if flags.contains(Flags::FAST) {
            flags -= Flags::FAST;
            self.put(" fast");
        }
        let mut bits = flags.bits();
        while let Some((_, keyword)) = Flags::KEYWORDS.get(bits.trailing_zeros() as usize) {
            self.put(" ").put(keyword);
            bits &= bits - 1;
        }
        self
    }

    fn operands(&mut self, &InstData { op, ty, flags, .. }: &InstData, operands: &[Value]) -> &mut Self {
        if !matches!(op, Op::Unreachable | Op::Fence(_)) {
            self.put(" ");
        }
        match (op, operands) {
            (Op::Ret, []) => self.put("void"),
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right])
                if self.type_of(left) == self.type_of(right) =>
            {
                self.typed(left).put(", ").value(right)
            }
            (Op::Load(access), _) => self.ty(ty).put(", ").typed_list(operands).access(access),
            (Op::Store(access) | Op::Fence(access) | Op::AtomicRmw(_, access), _) => {
                self.typed_list(operands).access(access)
            }
            (Op::CmpXchg { access, failure }, _) => {
                self.typed_list(operands).access(Access { align: None, ..access });
                self.put(" ").put(failure.keyword()).align(", align ", access.align)
            }
            (Op::Phi, _) => self
                .ty(ty)
                .put_if(!operands.is_empty(), " ")
                .list(operands.chunks(2), |p, pair| p.put("[ ").list(pair, |p, &operand| p.value(operand)).put(" ]")),
            (Op::Alloca { allocated, align }, &[count]) => {
                self.ty(allocated);
                if !self.module.constants.get(count).is_some_and(|c| c.ty == Type::I32 && c.kind == ConstKind::Int(1)) {
                    self.put(", ").typed(count);
                }
                self.align(", align ", align);
                match self.module.types.address_space(ty) {
                    Some(space @ 1..) => self.put(", ").address_space(space),
                    _ => self,
                }
            }
            (Op::Switch, &[value, default, ref cases @ ..]) => {
                self.typed_list(&[value, default]).put(" [");
                cases.chunks(2).for_each(|case| _ = self.put("\n    ").typed_list(case));
                self.put("\n  ]")
            }
            (Op::IndirectBr, [address, targets @ ..]) => self.typed(*address).put(", [").typed_list(targets).put("]"),
            (Op::VaArg, _) => self.typed_list(operands).put(", ").ty(ty),
            (Op::LandingPad, clauses) => {
                self.ty(ty);
                if flags.contains(Flags::CLEANUP) {
                    self.put(CONTINUED).put("cleanup");
                }
                for &clause in clauses {
                    let filters = matches!(self.module.types[self.type_of(clause)], TypeKind::Array { .. });
                    self.put(CONTINUED).put(if filters { "filter " } else { "catch " }).typed(clause);
                }
                self
            }
            (Op::CleanupRet, [pad, unwind @ ..]) => self.put("from ").value(*pad).unwind(unwind.first()),
            (Op::CatchRet, &[pad, target]) => self.put("from ").value(pad).put(" to ").typed(target),
            (Op::CatchSwitch { unwinds_to_caller }, [parent, rest @ ..]) => {
                let mut handlers = rest;
                let unwind = if unwinds_to_caller { None } else { handlers.split_off_last() };
                self.put("within ").value(*parent).put(" [").typed_list(handlers).put("]").unwind(unwind)
            }
            (Op::CatchPad | Op::CleanupPad, [parent, arguments @ ..]) => {
                self.put("within ").value(*parent).put(" [").typed_list(arguments).put("]")
            }
            _ => self.plain_operands(op, ty, operands),
        }
    }

    /// The operands of what reads the same as an instruction and as a constant.
    #[inline]
    pub(super) fn plain_operands(&mut self, op: Op, ty: Type, operands: &[Value]) -> &mut Self {
        match op {
            Op::Gep { source } => self.ty(source).put(", ").typed_list(operands),
            Op::Cast(_) => self.typed_list(operands).put(" to ").ty(ty),
            Op::ExtractValue | Op::InsertValue => {
                let (values, indices) = operands.split_at(operands.len().min(1 + usize::from(op == Op::InsertValue)));
                self.typed_list(values).put(", ").list(indices, |p, &index| p.integer(index, false))
            }
            _ => self.typed_list(operands),
        }
    }

    fn unwind(&mut self, target: Option<&Value>) -> &mut Self {
        match target {
            Some(&target) => self.put(" unwind ").typed(target),
            None => self.put(" unwind to caller"),
        }
    }

    #[inline]
    fn access(&mut self, access: Access) -> &mut Self {
        if let Some(ordering) = access.ordering {
            if access.scope != SyncScope::SYSTEM {
                let module = self.module;
                self.put(" syncscope(").quoted(module.sync_scope_name(access.scope)).put(")");
            }
            self.put(" ").put(ordering.keyword());
        }
        self.align(", align ", access.align)
    }

    fn call(&mut self, data: &InstData, call: Call<'_>, in_variadic: bool) -> &mut Self {
        let (site, attrs) = (call.site, &self.module.attrs[call.site.attrs]);
        self.modifier(site.tail).operation(data.op, data.flags).put(" ");
        self.convention(site.convention).attributes(attrs.result);
        if !matches!(data.op, Op::CallBr(_))
            && let Some(space) = self.code_space(self.type_of(call.callee))
        {
            self.address_space(space).put(" ");
        }
        let signature = self.module.types.signature(site.signature);
        self.ty(signature.filter(|signature| !signature.variadic).map_or(site.signature, |signature| signature.result));
        self.put(" ").value(call.callee).put("(").list(call.arguments.iter().enumerate(), |p, (index, &argument)| {
            p.ty(p.type_of(argument)).put(" ").attributes(attrs.param(index)).value(argument)
        });
        self.ellipsis(in_variadic && site.tail == Some(Tail::MustTail), call.arguments.len());
        self.put(")").group_reference(attrs.function);
        if !site.bundles.is_empty() {
            self.put(" [ ");
            self.list(call.bundles(), |p, (bundle, inputs)| p.quoted(&bundle.tag).put("(").typed_list(inputs).put(")"));
            self.put(" ]");
        }
        match (data.op, call.successors) {
            (Op::Call(_), _) => self,
            (Op::Invoke(_), &[normal, unwind]) => self.put(CONTINUED).put("to ").typed(normal).unwind(Some(&unwind)),
            (Op::CallBr(_), [fallthrough, targets @ ..]) => {
                self.put(CONTINUED).put("to ").typed(*fallthrough).put(" [").typed_list(targets).put("]")
            }
            _ => self.put(" to ").put(MISSING),
        }
    }
}
