//! Instructions, and the operands that constant expressions spell alike.

use pointee_ir::{
    Access, Attachment, AttachmentKind, BinaryOp, CallId, CastOp, DebugRecord, Flags, FloatPredicate, Inst,
    IntPredicate, Location, Md, Op, Opcode, Ordering, RmwOp, SyncScope, Type, TypeKind, Value, typing,
};
use smallvec::SmallVec;

use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::rules::{since, until};
use super::{Result, fail};

/// The first version in which `cmpxchg` and `atomicrmw` have an alignment.
const ALIGNED_ATOMICS: u8 = 13;

/// The operands so far, with the types that the text gives them.
#[derive(Default)]
pub struct Operands {
    pub values: SmallVec<[Value; 8]>,
    pub types: SmallVec<[Type; 8]>,
    /// Whether they are those of a constant expression.
    constant: bool,
    /// The first index of a constant GEP that has `inrange` before it.
    pub marked_in_range: Option<(Token, u32)>,
}

impl Operands {
    pub fn constants() -> Self {
        Self { constant: true, ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, value: Value, ty: Type) {
        self.values.push(value);
        self.types.push(ty);
    }
}

impl Parser<'_, '_> {
    /// An opcode with the words that modify it, if one comes next. What follows it is left blank in the result.
    pub fn operation(&mut self) -> Result<Option<(Op, Flags)>> {
        let Some(opcode) = self.eat_keyword::<Opcode>()? else {
            let op = match self.eat_keyword::<BinaryOp>()? {
                Some(op) => Some(Op::Binary(op)),
                None => self.eat_keyword::<CastOp>()?.map(Op::Cast),
            };
            return op.map(|op| Ok((op, self.flags(op)?))).transpose();
        };
        let mut op = blank(opcode);
        if let Op::Load(access) | Op::Store(access) = &mut op {
            access.ordering = self.eat_word("atomic").then_some(Ordering::SeqCst);
        }
        let flags = if op == Op::LandingPad { Flags::empty() } else { self.flags(op)? };
        match &mut op {
            Op::ICmp(predicate) => *predicate = self.keyword("a condition, such as `eq`")?,
            Op::FCmp(predicate) => *predicate = self.keyword("a condition, such as `oeq`")?,
            Op::AtomicRmw(op, _) => *op = self.keyword("an operation, such as `add` or `xchg`")?,
            _ => {}
        }
        Ok(Some((op, flags)))
    }

    #[inline]
    fn flags(&mut self, op: Op) -> Result<Flags> {
        let mut flags = Flags::empty();
        while self.at(Kind::Word) {
            let word = self.word();
            let named = |&(allowed, versions): &(Flags, _)| {
                let spelled = |flag: &Flags| Flags::KEYWORDS[flag.bits().ilog2() as usize].1.as_bytes() == word;
                let mut singles = bits(allowed);
                let flag = if allowed == Flags::FAST && word == b"fast" { allowed } else { singles.find(spelled)? };
                Some((flag, versions))
            };
            let Some((flag, versions)) = op.flag_versions().iter().find_map(named) else { break };
            self.require(self.token, versions)?;
            self.advance();
            flags |= flag;
        }
        Ok(if flags.contains(Flags::INBOUNDS) { flags - Flags::NUSW } else { flags })
    }

    pub fn instruction(&mut self) -> Result<Inst> {
        let first = self.token;
        let tail = self.eat_keyword()?;
        if tail.is_some() && self.word() != b"call" {
            return self.unexpected("`call`");
        }
        let Some((mut op, mut flags)) = self.operation()? else { return self.unexpected("an instruction") };
        let mut operands = Operands::default();
        let stated = match op {
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => Some(self.call(&mut op, tail, &mut operands)?),
            Op::Load(_) | Op::Store(_) | Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) => {
                self.memory_access(&mut op, &mut operands)?
            }
            Op::Alloca { .. } => Some(self.alloca(&mut op, &mut operands)?),
            Op::Phi => Some(self.phi(&mut operands)?),
            Op::LandingPad => Some(self.landing_pad(&mut flags, &mut operands)?),
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {
                let ty = self.operand(&mut operands)?;
                self.expect(Kind::Comma)?;
                operands.push(self.value(ty)?, ty);
                None
            }
            Op::VaArg => {
                self.operand(&mut operands)?;
                self.expect(Kind::Comma)?;
                Some(self.ty()?)
            }
            _ if op.is_terminator() || op.is_pad() => self.control(&mut op, &mut operands).map(|()| None)?,
            _ => self.shared_operands(&mut op, &mut operands)?,
        };
        let ty = stated.map_or_else(|| self.result_type(first, op, &operands), Ok)?;
        let inst = self.locals.body.create(op, ty, flags, &operands.values);
        if self.at(Kind::Comma) {
            self.instruction_attachments(inst)?;
        }
        Ok(inst)
    }

    #[inline]
    pub fn result_type(&self, first: Token, op: Op, operands: &Operands) -> Result<Type> {
        let ty = typing::result_type(self.module, op, &operands.values, |index| operands.types[index]);
        ty.or_else(|error| fail(self.since(first), error.to_string()))
    }

    /// A type and a value. Returns the type.
    #[inline]
    pub fn operand(&mut self, operands: &mut Operands) -> Result<Type> {
        let ty = self.ty()?;
        operands.push(if operands.constant { self.constant(ty)? } else { self.value(ty)? }, ty);
        Ok(ty)
    }

    fn operands(&mut self, count: usize, operands: &mut Operands) -> Result<()> {
        for position in 0..count {
            if position > 0 {
                self.expect(Kind::Comma)?;
            }
            self.operand(operands)?;
        }
        Ok(())
    }

    /// Passes a comma, unless the attachments come after it.
    #[inline]
    fn eat_inner_comma(&mut self) -> bool {
        if !self.at(Kind::Comma) {
            return false;
        }
        let (comma, previous_end) = (self.token, self.previous_end);
        if !self.source[comma.end as usize..].starts_with(b" !") {
            self.advance();
            if !self.at(Kind::MdName) {
                return true;
            }
        }
        (self.token, self.previous_end) = (comma, previous_end);
        false
    }

    /// The operands of what may be a constant expression too. Returns the result's type if the text states it.
    pub fn shared_operands(&mut self, op: &mut Op, operands: &mut Operands) -> Result<Option<Type>> {
        match op {
            Op::Gep { source } => {
                *source = self.pointee_and_address(operands)?;
                while self.eat_inner_comma() {
                    let token = self.token;
                    if operands.constant && self.eat_word("inrange") {
                        operands.marked_in_range.get_or_insert((token, operands.values.len() as u32 - 1));
                    }
                    self.operand(operands)?;
                }
            }
            Op::Cast(_) => {
                self.operand(operands)?;
                self.expect_word("to")?;
                return self.ty().map(Some);
            }
            Op::ExtractValue | Op::InsertValue => {
                self.operands(if *op == Op::ExtractValue { 1 } else { 2 }, operands)?;
                self.expect(Kind::Comma)?;
                loop {
                    operands.push(self.module.int(Type::I32, self.unsigned32()?.into()), Type::I32);
                    if !self.eat_inner_comma() {
                        break;
                    }
                }
            }
            Op::FNeg | Op::Freeze => self.operands(1, operands)?,
            Op::Select | Op::InsertElement | Op::ShuffleVector => self.operands(3, operands)?,
            _ => self.operands(2, operands)?,
        }
        Ok(None)
    }

    /// `T, ptr %address`, of which LLVM 3 may leave out the first part. Returns `T`.
    #[inline]
    fn pointee_and_address(&mut self, operands: &mut Operands) -> Result<Type> {
        let ty = self.ty()?;
        if !self.at(Kind::Comma)
            && let Some(pointee) = self.module.types.pointee(ty)
        {
            self.require_form(self.token, until(3), "this form, without a type and a comma before the address")?;
            operands.push(if operands.constant { self.constant(ty)? } else { self.value(ty)? }, ty);
            return Ok(pointee);
        }
        self.expect(Kind::Comma)?;
        self.operand(operands).map(|_| ty)
    }

    fn memory_access(&mut self, op: &mut Op, operands: &mut Operands) -> Result<Option<Type>> {
        const ORDERING: &str = "an ordering, such as `seq_cst`";
        let (mut loaded, is_plain) = (None, matches!(op, Op::Load(_) | Op::Store(_)));
        match op {
            Op::Load(_) => loaded = Some(self.pointee_and_address(operands)?),
            Op::Fence(_) => {}
            Op::CmpXchg { .. } => self.operands(3, operands)?,
            _ => self.operands(2, operands)?,
        }
        let mut access = Access::default();
        if !is_plain || op.access().is_some_and(|access| access.ordering.is_some()) {
            access.scope = self.sync_scope()?;
            access.ordering = Some(self.keyword(ORDERING)?);
        }
        if let Op::CmpXchg { failure, .. } = op {
            *failure = self.keyword(ORDERING)?;
        }
        while !matches!(op, Op::Fence(_)) && self.eat_inner_comma() {
            if !is_plain {
                self.require_form(self.token, since(ALIGNED_ATOMICS), "an alignment on this instruction")?;
            }
            if !self.eat_word("align") {
                return self.unexpected("`align` or an attachment");
            }
            access.align = Some(self.align()?);
        }
        op.access_mut().into_iter().for_each(|slot| *slot = access);
        Ok(loaded)
    }

    fn sync_scope(&mut self) -> Result<SyncScope> {
        let token = self.token;
        if self.eat_word("singlethread") {
            return self.require(token, until(4)).map(|()| SyncScope::SINGLE_THREAD);
        }
        if !self.eat_word("syncscope") {
            return Ok(SyncScope::SYSTEM);
        }
        let scope = self.module.sync_scope(&self.parenthesized(Self::string)?);
        scope.map_or_else(|| fail(token, "the module has too many synchronisation scopes"), Ok)
    }

    fn alloca(&mut self, op: &mut Op, operands: &mut Operands) -> Result<Type> {
        let (allocated, mut align, mut space) = (self.ty()?, None, None);
        while space.is_none() && self.eat_inner_comma() {
            if align.is_none() && self.eat_word("align") {
                align = Some(self.align()?);
            } else if self.word() == b"addrspace" {
                space = self.address_space()?;
            } else if align.is_none() && operands.values.is_empty() {
                self.operand(operands)?;
            } else {
                return self.unexpected("`addrspace` or an attachment");
            }
        }
        if operands.values.is_empty() {
            operands.push(self.module.int(Type::I32, 1), Type::I32);
        }
        *op = Op::Alloca { allocated, align };
        Ok(self.module.pointer_to(allocated, space.unwrap_or(0)))
    }

    fn phi(&mut self, operands: &mut Operands) -> Result<Type> {
        let ty = self.ty()?;
        if !self.at(Kind::Bracket) {
            return self.require_form(self.token, since(16), "phis without values").map(|()| ty);
        }
        loop {
            self.expect(Kind::Bracket)?;
            operands.push(self.value(ty)?, ty);
            self.expect(Kind::Comma)?;
            operands.push(self.value(Type::LABEL)?, Type::LABEL);
            self.expect(Kind::CloseBracket)?;
            if !self.eat_inner_comma() {
                return Ok(ty);
            }
        }
    }

    fn landing_pad(&mut self, flags: &mut Flags, operands: &mut Operands) -> Result<Type> {
        let ty = self.ty()?;
        flags.set(Flags::CLEANUP, self.eat_word("cleanup"));
        while let word @ (b"catch" | b"filter") = self.word() {
            let keyword = self.take();
            let (clause, clause_type) = self.typed_constant()?;
            if matches!(self.module.types[clause_type], TypeKind::Array { .. }) != (word == b"filter") {
                return fail(self.since(keyword), "a `filter` takes an array, and a `catch` anything else");
            }
            operands.push(clause, clause_type);
        }
        Ok(ty)
    }

    fn instruction_attachments(&mut self, inst: Inst) -> Result<()> {
        let mut attachments = SmallVec::<[Attachment; 4]>::new();
        while self.eat(Kind::Comma) {
            if !self.at(Kind::MdName) {
                return self.unexpected("an attachment, such as `!dbg !0`");
            }
            let attachment = self.attachment()?;
            if attachment.kind != AttachmentKind::DBG || !self.locate(inst, attachment.node) {
                attachments.retain(|earlier| earlier.kind != attachment.kind);
                attachments.push(attachment);
            }
        }
        if !attachments.is_empty() {
            self.locals.body.set_attachments(inst, &attachments);
        }
        Ok(())
    }

    /// Gives an instruction the location in a node. Returns whether that was one.
    fn locate(&mut self, inst: Inst, md: Md) -> bool {
        let locals = &mut self.locals;
        let id = match locals.last_location {
            Some((last, id)) if last == md => id,
            _ => {
                let node = self.module.metadata.node(md).or_else(|| self.harvest.metadata.node(md));
                let Some(location) = node.and_then(Location::from_node) else { return false };
                locals.body.locations.push(location)
            }
        };
        locals.last_location = Some((md, id));
        locals.body.location_ids[inst] = Some(id);
        true
    }

    /// `#dbg_value(…)` and its kin.
    pub fn debug_record(&mut self) -> Result<()> {
        self.advance();
        self.harvest.evidence.debug_record.get_or_insert(self.token);
        let record = self.keyword("a debug record, such as `dbg_value`")?;
        // Which operands may be values rather than nodes.
        let takes_value: &[bool] = match record {
            DebugRecord::Label => &[false],
            DebugRecord::Assign => &[true, false, false, false, true, false],
            _ => &[true, false, false],
        };
        let mut operands = SmallVec::<[Value; 6]>::new();
        self.expect(Kind::Paren)?;
        for &takes_value in takes_value {
            operands.push(if takes_value { self.metadata_operand()? } else { self.node()?.into() });
            self.expect(Kind::Comma)?;
        }
        let location = self.node()?;
        let inst = self.locals.body.create(Op::Debug(record), Type::VOID, Flags::empty(), &operands);
        self.locate(inst, location);
        self.expect(Kind::CloseParen)
    }
}

/// Each flag of a set.
fn bits(flags: Flags) -> impl Iterator<Item = Flags> {
    let mut rest = flags.bits();
    std::iter::from_fn(move || {
        let lowest = rest & rest.wrapping_neg();
        rest -= lowest;
        (lowest != 0).then(|| Flags::from_bits_retain(lowest))
    })
}

/// An operation with placeholders for all that the opcode does not say.
#[inline]
fn blank(opcode: Opcode) -> Op {
    macro_rules! blank {
        ($($plain:ident)*; $($name:ident => $op:expr,)*) => {
            match opcode { $(Opcode::$plain => Op::$plain,)* $(Opcode::$name => $op,)* }
        };
    }
    let (access, call) = (Access::default(), CallId::at(0));
    blank! {
        Ret Br Switch IndirectBr Unreachable LandingPad Resume CleanupRet CatchRet CatchPad CleanupPad FNeg Select Phi
        Freeze VaArg ExtractElement InsertElement ShuffleVector ExtractValue InsertValue;
        Call => Op::Call(call),
        Invoke => Op::Invoke(call),
        CallBr => Op::CallBr(call),
        CatchSwitch => Op::CatchSwitch { unwinds_to_caller: false },
        ICmp => Op::ICmp(IntPredicate::Eq),
        FCmp => Op::FCmp(FloatPredicate::Oeq),
        Alloca => Op::Alloca { allocated: Type::VOID, align: None },
        Gep => Op::Gep { source: Type::VOID },
        Load => Op::Load(access),
        Store => Op::Store(access),
        Fence => Op::Fence(access),
        CmpXchg => Op::CmpXchg { access, failure: Ordering::SeqCst },
        AtomicRmw => Op::AtomicRmw(RmwOp::Xchg, access),
    }
}
