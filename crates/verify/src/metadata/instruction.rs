//! What is attached to an instruction.

use pointee_ir::{
    Align, Attachment, AttachmentKind as Kind, Body, CastOp, ConstKind, Feature, Inst, Node, NodeKind, Op, Type, Word,
};

use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;

impl<'a> Checker<'a> {
    #[inline]
    pub fn attachment(&self, body: &Body, inst: Inst, attachment: Attachment) -> Check {
        let node = need!(self.module.metadata.node(attachment.node), "only a node can be attached");
        let op = body[inst].op;
        match attachment.kind {
            Kind::TBAA => {
                let accesses = matches!(
                    op,
                    Op::Load(_) | Op::Store(_) | Op::Call(_) | Op::VaArg | Op::AtomicRmw(..) | Op::CmpXchg { .. }
                );
                ensure!(accesses, "`{}` cannot have `!tbaa`", op.keyword());
                self.access_tag(node)
            }
            Kind::ALIAS_SCOPE | Kind::NOALIAS => self.scope_list(node),
            Kind::LOOP | Kind::DBG => Ok(()),
            _ if self.rules.has(Rule::LocationsOnlyInLoops)
                && node.kind == NodeKind::Tuple
                && node.element_nodes().any(|part| part.kind == NodeKind::Location) =>
            {
                fail!("among attachments, only `!llvm.loop` can list a location")
            }
            Kind::PROF => self.profile(body, inst, node),
            kind if Kind::KNOWN.get(kind.index()).is_some_and(|(_, versions)| versions.contains(self.rules)) => {
                let name = self.module.attachment_name(kind);
                ensure!(self.may_bear(body, inst, kind), "this `{}` cannot have `!{name}`", op.keyword());
                match self.lacking_content(kind, node, body[inst].ty)? {
                    Some(expected) => fail!("`!{name}` must hold {expected}"),
                    None => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    fn may_bear(&self, body: &Body, inst: Inst, kind: Kind) -> bool {
        let (op, ty) = (body[inst].op, body[inst].ty);
        let (is_load, is_call) = (matches!(op, Op::Load(_)), op.call_id().is_some());
        let (is_pointer, is_from_int) = (self.types.is_pointer(ty), op == Op::Cast(CastOp::IntToPtr));
        let accesses = op.access().is_some();
        match kind {
            Kind::FPMATH => self.is_floating(ty),
            Kind::RANGE => is_load || matches!(op, Op::Call(_) | Op::Invoke(_)),
            Kind::NONNULL | Kind::ALIGN => is_pointer && is_load,
            Kind::DEREFERENCEABLE | Kind::DEREFERENCEABLE_OR_NULL => {
                is_pointer && (is_load || is_from_int && self.rules.has(Feature::DereferenceableCasts))
            }
            Kind::NOFREE => is_pointer && is_from_int,
            Kind::INVARIANT_GROUP => {
                is_load || matches!(op, Op::Store(_)) || self.rules.lacks(Rule::InvariantGroupOnAccesses)
            }
            Kind::NOALIAS_ADDRSPACE => accesses && !matches!(op, Op::Fence(_)) || matches!(op, Op::Call(_)),
            Kind::MMRA => accesses || is_call,
            Kind::MEMPROF | Kind::CALLSITE | Kind::CALLEE_TYPE | Kind::ALLOC_TOKEN => is_call,
            Kind::CAPTURES => {
                matches!(op, Op::Store(_)) && self.types.is_pointer(self.module.type_of(body, body.operands(inst)[0]))
            }
            _ => true,
        }
    }

    /// What a node of some kind should hold, if it does not.
    fn lacking_content(&self, kind: Kind, node: Node<'a>, ty: Type) -> Check<Option<&'static str>> {
        let words = self.elements(node);
        let only = if let &[only] = words { self.value(only) } else { None };
        let bytes =
            only.filter(|&only| self.is_literal(only, Type::I64)).and_then(|only| self.module.as_unsigned(only));
        let is_text = |&word: &Word| self.text(word).is_some();
        let each = |fits: &dyn Fn(&'a [Word]) -> bool| words.iter().all(|&word| self.list(word).is_some_and(fits));
        let (fits, expected) = match kind {
            Kind::RANGE => {
                let lane = if self.rules.has(Feature::VectorRanges) { self.types.scalar(ty) } else { ty };
                return self.ranges(node, lane, false).map(|()| None);
            }
            Kind::NOALIAS_ADDRSPACE => return self.ranges(node, Type::I32, false).map(|()| None),
            Kind::FPMATH => {
                let accuracy =
                    only.and_then(|only| self.module.constants.get(only)).filter(|only| only.ty == Type::FLOAT);
                let is_positive = |bits: u64| (1..f32::INFINITY.to_bits().into()).contains(&bits);
                (
                    accuracy.is_some_and(|only| matches!(only.kind, ConstKind::Float([bits, _]) if is_positive(bits))),
                    "one positive `float`",
                )
            }
            Kind::NONNULL | Kind::NOFREE => (words.is_empty() || self.rules.lacks(Rule::EmptyNonNull), "nothing"),
            Kind::DEREFERENCEABLE | Kind::DEREFERENCEABLE_OR_NULL => (bytes.is_some(), "one `i64`"),
            Kind::ALIGN => (bytes.and_then(Align::from_bytes).is_some(), "one `i64` that is a valid alignment"),
            Kind::ACCESS_GROUP if self.rules.has(Rule::AccessGroups) => {
                let is_group = |group: Node<'_>| group.distinct && group.words().is_empty();
                (words.iter().all(|&word| self.node(word).is_some_and(is_group)), "distinct, empty nodes")
            }
            Kind::ANNOTATION => {
                let is_texts = |word| {
                    self.rules.has(Feature::AnnotationLists)
                        && self.list(word).is_some_and(|list| list.iter().all(is_text))
                };
                (!words.is_empty() && words.iter().all(|word| is_text(word) || is_texts(*word)), "strings")
            }
            Kind::MMRA => {
                let is_tag = |tag: &[Word]| tag.len() == 2 && tag.iter().all(is_text);
                (node.kind == NodeKind::Tuple && (is_tag(words) || each(&is_tag)), "a pair of strings, or such pairs")
            }
            Kind::CALLSITE => (self.is_call_stack(words), "integers"),
            Kind::MEMPROF => {
                (!words.is_empty() && each(&|block| self.is_memory_profile(block)), "call stacks with their labels")
            }
            Kind::CALLEE_TYPE => {
                let is_general = |name| self.text(name).is_some_and(|name| name.ends_with(b".generalized"));
                (
                    each(&|ty| matches!(*ty, [at, name] if self.unsigned(at) == Some(0) && is_general(name))),
                    "generalized types",
                )
            }
            Kind::CAPTURES => {
                let is_part =
                    |part: &[u8]| matches!(part, b"address" | b"address_is_null" | b"provenance" | b"read_provenance");
                (
                    !words.is_empty() && words.iter().all(|&word| self.text(word).is_some_and(|part| is_part(part))),
                    "the captured parts",
                )
            }
            Kind::ALLOC_TOKEN => (
                matches!(*words, [name, flag] if is_text(&name) && self.integer(flag).is_some()),
                "a string and an integer",
            ),
            _ => (true, ""),
        };
        Ok((!fits).then_some(expected))
    }

    fn is_call_stack(&self, frames: &[Word]) -> bool {
        !frames.is_empty() && frames.iter().all(|&frame| self.integer(frame).is_some())
    }

    fn is_memory_profile(&self, block: &[Word]) -> bool {
        let &[stack, label, ref sizes @ ..] = block else { return false };
        let is_size = |&pair: &Word| self.list(pair).is_some_and(|pair| pair.len() == 2 && self.is_call_stack(pair));
        self.list(stack).is_some_and(|stack| self.is_call_stack(stack))
            && self.text(label).is_some()
            && (self.rules.lacks(Rule::MemoryProfileSizes) || sizes.iter().all(is_size))
    }

    fn profile(&self, body: &Body, inst: Inst, node: Node<'a>) -> Check {
        if self.rules.lacks(Rule::Profiles) {
            return Ok(());
        }
        let (op, words) = (body[inst].op, self.elements(node));
        let label = need!(words.first().and_then(|&label| self.text(label)), "`!prof` must start with a label");
        let targets = || body.operands(inst).iter().filter(|operand| operand.as_block().is_some()).count();
        let outcomes = match op {
            Op::Br | Op::Switch | Op::IndirectBr => targets()..=targets(),
            Op::CallBr(_) if self.rules.has(Rule::CallBrWeights) => targets()..=targets(),
            Op::Call(_) => 1..=1,
            Op::Invoke(_) => 1..=2,
            Op::Select => 2..=2,
            _ => 0..=0,
        };
        match (&**label, &words[1..]) {
            (b"unknown", _) if self.rules.has(Feature::UnknownProfiles) => {
                forbid!(outcomes.contains(&0), "`{}` has no outcomes to weigh", op.keyword());
                self.unknown_profile(node)?;
            }
            (_, []) => fail!("`!prof` needs more than a label"),
            (b"branch_weights", [first, rest @ ..]) => {
                let weights = if self.rules.has(Feature::ExpectedWeights) && self.text(*first).is_some() {
                    rest
                } else {
                    &words[1..]
                };
                let fits = outcomes.contains(&weights.len());
                ensure!(fits, "this `{}` cannot have {} branch weights", op.keyword(), weights.len());
                ensure!(
                    weights.iter().all(|&weight| self.integer(weight).is_some()),
                    "branch weights must be integers"
                );
            }
            _ if self.rules.lacks(Rule::ValueProfiles) => {}
            (b"VP", [sort, _, _, _, ..]) if words.len() % 2 == 1 => match self.unsigned(*sort) {
                Some(0 | 1) => ensure!(op.call_id().is_some(), "a profile of call targets or sizes belongs on a call"),
                sort => ensure!(sort == Some(2), "the value profile is of no known sort"),
            },
            _ => fail!("`!prof` must hold branch weights, or a value profile with a total and pairs"),
        }
        Ok(())
    }
}
