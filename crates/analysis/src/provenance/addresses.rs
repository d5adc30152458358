//! What is known of the addresses in one function, and of the integers computed from them.

use pointee_ir::typing::{GepOffset, gep_offsets};
use pointee_ir::{
    Align, AttachmentKind, AttrKind, AttrSet, BinaryOp, CastOp, ConstKind, Global, Inst, IntPredicate, Intrinsic, Op,
    Type, Value, ValueKind,
};
use smallvec::SmallVec;

use super::callee::attributes;
use super::known_bits::{KnownBits, low_mask};
use super::program::{Program, Site};

/// Rounds over a function before its loops are given up on.
const MAX_ROUNDS: usize = 6;
/// GEPs with variable indices that a [`Distance`] spans, on each side.
const MAX_VARIABLE_STEPS: usize = 8;

/// The known bits of a function's pointers, at address width, and of its integers.
pub struct Addresses<'p> {
    program: &'p Program<'p>,
    function: Global,
    /// By instruction. One that is unreachable, or not reached yet, has none.
    facts: Vec<Option<Fact>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Fact {
    bits: KnownBits,
    relative: Option<Relative>,
    from_address: bool,
}

/// The lowest `valid` bits of a value are those of a pointer's address plus a constant.
#[derive(Clone, Copy, PartialEq)]
struct Relative {
    anchor: Value,
    offset: u128,
    valid: u32,
}

/// The bytes from one address to another, modulo the index width.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Distance {
    pub constant: u128,
    /// GEP indices, each to be brought to the index width by its sign and multiplied by its number.
    pub terms: Vec<(Value, u128)>,
}

impl Distance {
    fn add_term(&mut self, index: Value, factor: u128) {
        match self.terms.iter_mut().find(|(other, _)| *other == index) {
            Some((_, sum)) => *sum = sum.wrapping_add(factor),
            None => self.terms.push((index, factor)),
        }
    }
}

impl Fact {
    fn plain(bits: KnownBits) -> Self {
        Self { bits, relative: None, from_address: false }
    }

    /// The same pointer or integer, a constant further on.
    fn moved(self, offset: u128) -> Option<Relative> {
        self.relative.map(|relative| Relative { offset: relative.offset.wrapping_add(offset), ..relative })
    }

    /// The bits of `self - other` that follow from their having one anchor.
    fn minus(self, other: Self) -> Option<KnownBits> {
        let (left, right) = self.relative.zip(other.relative).filter(|(left, right)| left.anchor == right.anchor)?;
        Some(
            KnownBits::constant(self.bits.width, left.offset.wrapping_sub(right.offset))
                .low(left.valid.min(right.valid)),
        )
    }
}

impl<'p> Addresses<'p> {
    pub fn new(program: &'p Program<'p>, function: Global) -> Self {
        let mut addresses = Self { program, function, facts: vec![None; program.body(function).inst_bound()] };
        // A phi starts from the values that reach it first, and gives up bits until its loop confirms the rest.
        let mut phis = Vec::new();
        for _ in 0..MAX_ROUNDS {
            addresses.run_round(&mut phis, true);
            if phis.drain(..).all(|phi| Some(addresses.merged(phi, true)) == addresses.facts[phi.index()]) {
                return addresses;
            }
        }
        addresses.facts.fill(None);
        addresses.run_round(&mut phis, false);
        addresses
    }

    /// The known bits of an integer, or of a pointer's address.
    pub fn known(&self, value: Value) -> KnownBits {
        self.fact(value).bits
    }

    /// Whether masking an integer or an address changes nothing.
    pub fn survives(&self, value: Value, mask: Value) -> bool {
        let bits = self.known(value);
        bits.zero | self.known(mask).zero_resize(bits.width).one == low_mask(bits.width)
    }

    /// Whether an integer is computed from an address.
    pub fn is_from_address(&self, value: Value) -> bool {
        value.as_inst().and_then(|inst| self.facts[inst.index()]).is_some_and(|fact| fact.from_address)
    }

    /// `left - right`, for stable pointers that GEPs derive from one base.
    pub fn distance(&self, left: Value, right: Value) -> Option<Distance> {
        let (ours, theirs) = (self.ancestors(left), self.ancestors(right));
        let meets = |(anchor, ahead): &(Value, Distance)| {
            theirs.iter().find(|(other, _)| other == anchor).map(|(_, behind)| (ahead.clone(), behind))
        };
        let (mut distance, behind) = ours.iter().find_map(meets)?;
        let mask = low_mask(self.known(left).width);
        distance.constant = distance.constant.wrapping_sub(behind.constant) & mask;
        behind.terms.iter().for_each(|&(index, stride)| distance.add_term(index, stride.wrapping_neg()));
        distance.terms.iter_mut().for_each(|(_, factor)| *factor &= mask);
        distance.terms.retain(|&(_, factor)| factor != 0);
        Some(distance)
    }

    /// The anchors that a pointer descends from, the nearest first, with its distance from each.
    fn ancestors(&self, mut pointer: Value) -> Vec<(Value, Distance)> {
        let (mut ancestors, mut distance) = (Vec::new(), Distance::default());
        while let Some(Relative { anchor, offset, .. }) = self.fact(pointer).relative {
            distance.constant = distance.constant.wrapping_add(offset);
            ancestors.push((anchor, distance.clone()));
            let Some((Op::Gep { source }, [base, indices @ ..])) = self.program.operation(self.function, anchor) else {
                break;
            };
            let steps: Option<SmallVec<_, 4>> = gep_offsets(self.program.module, source, indices).collect();
            let Some(steps) = steps.filter(|_| ancestors.len() <= MAX_VARIABLE_STEPS) else { break };
            let width = self.known(anchor).width;
            for step in steps {
                match (step, self.step_bits(step, width).value()) {
                    (_, Some(bytes)) => distance.constant = distance.constant.wrapping_add(bytes),
                    (GepOffset::Scaled { index, stride, .. }, None) => distance.add_term(index, stride.into()),
                    (GepOffset::Field { .. }, None) => return ancestors,
                }
            }
            pointer = *base;
        }
        ancestors
    }

    fn run_round(&mut self, phis: &mut Vec<Inst>, hopeful: bool) {
        let body = self.program.body(self.function);
        for &inst in self.program.shape(self.function).order.iter().flat_map(|&block| &body.blocks[block]) {
            let data = &body[inst];
            self.facts[inst.index()] = Some(match data.op {
                _ if data.ty == Type::VOID => continue,
                Op::Phi => {
                    phis.push(inst);
                    self.merged(inst, hopeful)
                }
                op => self.evaluate(inst.into(), op, data.ty, body.operands(inst)),
            });
        }
    }

    /// What holds for a phi. If `hopeful`, the values that are not reached yet are taken to agree.
    fn merged(&self, phi: Inst, hopeful: bool) -> Fact {
        let body = self.program.body(self.function);
        let reached = |value: &Value| !hopeful || value.as_inst().is_none_or(|inst| self.facts[inst.index()].is_some());
        let mut merged = self.opaque(phi.into(), body[phi].ty);
        let mut common: Option<KnownBits> = None;
        for fact in body.incoming(phi).map(|(value, _)| value).filter(reached).map(|value| self.fact(value)) {
            common = Some(common.map_or(fact.bits, |common| common.either(fact.bits)));
            merged.from_address |= fact.from_address;
        }
        merged.bits = common.unwrap_or(merged.bits);
        if let Some(old) = self.facts[phi.index()] {
            // A counter would give up one bit a round, so all those above a lost one go with it.
            let lost = old.bits.known() & !old.bits.either(merged.bits).known();
            merged.bits = if lost == 0 { old.bits } else { old.bits.low(lost.trailing_zeros()) };
            merged.from_address |= old.from_address;
        }
        merged
    }

    fn fact(&self, value: Value) -> Fact {
        let module = self.program.module;
        let ty = || self.program.type_of(self.function, value);
        match value.kind() {
            ValueKind::Inst(inst) => self.facts[inst.index()].unwrap_or_else(|| self.opaque(value, ty())),
            ValueKind::Param(param) => {
                let attrs = module.attrs[attributes(module, self.function)].param(param.index());
                self.aligned(value, ty(), self.stated_align(attrs))
            }
            ValueKind::Global(global) => self.aligned(value, ty(), self.global_align(global)),
            _ => match module.constants.get(value).map(|constant| (&constant.kind, constant.ty)) {
                Some((ConstKind::Expr(expr), ty)) => self.evaluate(value, expr.op, ty, &expr.operands),
                Some((ConstKind::Null, ty)) => {
                    let fact = self.opaque(value, ty);
                    Fact { bits: KnownBits::constant(fact.bits.width, 0), ..fact }
                }
                _ => KnownBits::of_constant(module, value).map_or_else(|| self.opaque(value, ty()), Fact::plain),
            },
        }
    }

    /// A value of which only the type is known. A stable pointer is its own anchor.
    fn opaque(&self, value: Value, ty: Type) -> Fact {
        let (module, types) = (self.program.module, &self.program.module.types);
        let Some(space) = types.address_space(ty) else {
            return Fact::plain(KnownBits::unknown(types.int_bits(types.scalar(ty)).unwrap_or(0)));
        };
        let pointer = module.data_layout().pointer(space);
        let relative = Relative { anchor: value, offset: 0, valid: pointer.index_bits };
        let relative = (!pointer.unstable && pointer.index_bits <= 128).then_some(relative);
        Fact { relative, ..Fact::plain(KnownBits::unknown(pointer.index_bits)) }
    }

    fn aligned(&self, value: Value, ty: Type, align: Option<Align>) -> Fact {
        let fact = self.opaque(value, ty);
        Fact { bits: align.map_or(fact.bits, |align| KnownBits::aligned(fact.bits.width, align)), ..fact }
    }

    fn stated_align(&self, attrs: AttrSet) -> Option<Align> {
        Align::from_bytes(self.program.module.attrs.int(attrs, AttrKind::Align)?)
    }

    /// A function's address may hold mode bits, and another module's variable need not have its type's alignment.
    fn global_align(&self, global: Global) -> Option<Align> {
        let module = self.program.module;
        let data = Some(&module[global]).filter(|data| data.variable().is_some())?;
        let is_ours = !data.is_declaration() && !data.linkage.is_interposable();
        data.align.or_else(|| module.layout(data.content).filter(|_| is_ours).map(|layout| layout.align))
    }

    /// What holds for the result of an instruction or constant expression other than a phi.
    fn evaluate(&self, value: Value, op: Op, ty: Type, operands: &[Value]) -> Fact {
        let opaque = self.opaque(value, ty);
        let width = opaque.bits.width;
        match (op, operands) {
            _ if width == 0 => opaque,
            (Op::Gep { source }, [base, indices @ ..]) => {
                let sum = |total: KnownBits, step| Some(total.binary(BinaryOp::Add, self.step_bits(step?, width)));
                let mut steps = gep_offsets(self.program.module, source, indices);
                let Some(offset) = steps.try_fold(KnownBits::constant(width, 0), sum) else { return opaque };
                let base = self.fact(*base);
                let relative = offset.value().and_then(|offset| base.moved(offset)).or(opaque.relative);
                Fact { bits: base.bits.binary(BinaryOp::Add, offset), relative, ..opaque }
            }
            (Op::Cast(op), &[operand]) => self.cast(op, operand, opaque),
            (Op::Binary(op), &[left, right]) => binary(op, self.fact(left), self.fact(right)),
            (Op::ICmp(predicate), &[left, right]) => {
                let (left, right) = (self.fact(left), self.fact(right));
                let apart = left.minus(right).filter(|_| matches!(predicate, IntPredicate::Eq | IntPredicate::Ne));
                let by_offsets = apart.and_then(|apart| apart.compare(predicate, KnownBits::constant(apart.width, 0)));
                let outcome = by_offsets.or_else(|| left.bits.compare(predicate, right.bits));
                let bits = outcome.map_or(opaque.bits, |holds| KnownBits::constant(1, holds.into()));
                Fact { from_address: left.from_address || right.from_address, ..Fact::plain(bits) }
            }
            (Op::Select, &[_, then, otherwise]) => {
                let (then, otherwise) = (self.fact(then), self.fact(otherwise));
                let from_address = then.from_address || otherwise.from_address;
                Fact { bits: then.bits.either(otherwise.bits), from_address, ..opaque }
            }
            _ => value.as_inst().map_or(opaque, |inst| self.produced(inst, ty)),
        }
    }

    /// What holds for an instruction that does not compute its result in sight.
    fn produced(&self, inst: Inst, ty: Type) -> Fact {
        let (program, site) = (self.program, Site { function: self.function, inst });
        let (module, body) = (program.module, program.body(self.function));
        let align = match (body[inst].op, module.called_intrinsic(body, inst), body.operands(inst)) {
            (Op::Alloca { allocated, align }, ..) => align.or_else(|| Some(module.layout(allocated)?.align)),
            (Op::Load(_), ..) => {
                if let Some(stored) = program.forwarded(site) {
                    return self.fact(stored);
                }
                let node = body.attachment(inst, AttachmentKind::ALIGN).and_then(|node| module.metadata.node(node));
                node.and_then(|node| Align::from_bytes(module.metadata_int(node.element(0)?)?))
            }
            (_, Some(Intrinsic::Ptrmask), &[_, pointer, mask]) if self.fact(pointer).relative.is_some() => {
                let (pointer, mask) = (self.fact(pointer), self.known(mask));
                // Before LLVM 18 a mask could have any width, and was extended with zeros.
                let mask = mask.zero_resize(pointer.bits.width);
                let cleared = !mask.one & low_mask(mask.width);
                let settled = cleared & !(pointer.bits.zero | pointer.bits.one & mask.zero) == 0;
                let moved = pointer.moved((pointer.bits.one & cleared).wrapping_neg()).filter(|_| settled);
                let relative = moved.or(self.opaque(inst.into(), ty).relative);
                return Fact { relative, ..Fact::plain(pointer.bits.binary(BinaryOp::And, mask)) };
            }
            _ => body.call(inst).and_then(|call| {
                let lists = [Some(call.site.attrs), program.callee(site).map(|callee| attributes(module, callee))];
                lists.into_iter().filter_map(|list| self.stated_align(module.attrs[list?].result)).max()
            }),
        };
        self.aligned(inst.into(), ty, align)
    }

    fn cast(&self, op: CastOp, operand: Value, opaque: Fact) -> Fact {
        let module = self.program.module;
        let (source, width) = (self.fact(operand), opaque.bits.width);
        let space = module.types.address_space(self.program.type_of(self.function, operand));
        let relative = source.relative.map(|relative| Relative { valid: relative.valid.min(width), ..relative });
        match (op, space.map(|space| module.data_layout().pointer(space))) {
            (CastOp::PtrToInt | CastOp::PtrToAddr, Some(pointer)) => {
                // Only its alignment holds for every representation of an unstable pointer.
                let address =
                    if pointer.unstable { source.bits.low(source.bits.zero.trailing_ones()) } else { source.bits };
                Fact { bits: address.resize(pointer.bits).zero_resize(width), relative, from_address: true }
            }
            (CastOp::BitCast, Some(_)) => source,
            // An unstable pointer has no anchor, and need not keep the bits that it was made from.
            (CastOp::IntToPtr, _) if opaque.relative.is_some() => {
                Fact { bits: source.bits.zero_resize(width), ..opaque }
            }
            (CastOp::Trunc | CastOp::ZExt, _) => Fact { bits: source.bits.zero_resize(width), relative, ..source },
            (CastOp::SExt, _) => Fact { bits: source.bits.sign_resize(width), relative, ..source },
            _ => opaque,
        }
    }

    /// The bytes that one index of a GEP adds.
    fn step_bits(&self, step: GepOffset, width: u32) -> KnownBits {
        match step {
            GepOffset::Field { offset, .. } => KnownBits::constant(width, offset.into()),
            GepOffset::Scaled { index, stride, .. } => {
                self.known(index).sign_resize(width).binary(BinaryOp::Mul, KnownBits::constant(width, stride.into()))
            }
        }
    }
}

fn binary(op: BinaryOp, left: Fact, right: Fact) -> Fact {
    let bits = left.bits.binary(op, right.bits);
    let from_address = left.from_address || right.from_address;
    let (bits, relative) = match (op, left.bits.value(), right.bits.value()) {
        (BinaryOp::Add, _, Some(offset)) => (bits, left.moved(offset)),
        (BinaryOp::Add, Some(offset), _) => (bits, right.moved(offset)),
        (BinaryOp::Sub, _, Some(offset)) => (bits, left.moved(offset.wrapping_neg())),
        (BinaryOp::Sub, ..) => (left.minus(right).map_or(bits, |apart| apart.with(bits)), None),
        _ => (bits, None),
    };
    Fact { bits, relative, from_address }
}
