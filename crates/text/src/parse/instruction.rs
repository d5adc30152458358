//! Instructions, and the operands that constant expressions spell alike.

use pointee_ir::{
    Access, BinaryOp, CallId, CastOp, Feature, Flags, FloatPredicate, Inst, IntPredicate, Op, Opcode, Ordering, RmwOp,
    Type, TypeKind, Value, typing,
};
use smallvec::SmallVec;

use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::{Result, TOO_OLD, fail};

/// The operands so far, with the types that the text gives them.
#[derive(Default)]
pub struct Operands {
    pub values: SmallVec<Value, 8>,
    pub types: SmallVec<Type, 8>,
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

    pub fn operands(&mut self, count: usize, operands: &mut Operands) -> Result<()> {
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
    pub fn eat_inner_comma(&mut self) -> bool {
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

    /// `T, ptr %address`. Returns `T`.
    #[inline]
    pub fn pointee_and_address(&mut self, operands: &mut Operands) -> Result<Type> {
        let ty = self.ty()?;
        // `load i32* %p` left the type to the pointer.
        if !self.at(Kind::Comma) && self.module.types.pointee(ty).is_some() {
            return fail(self.token, TOO_OLD);
        }
        self.expect(Kind::Comma)?;
        self.operand(operands).map(|_| ty)
    }

    fn phi(&mut self, operands: &mut Operands) -> Result<Type> {
        let ty = self.ty()?;
        if !self.at(Kind::Bracket) {
            return self.require_feature(self.token, Feature::EmptyPhis).map(|()| ty);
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
}

/// Each flag of a set.
fn bits(flags: Flags) -> impl Iterator<Item = Flags> {
    let mut rest = flags.bits();
    std::iter::from_fn(move || {
        let lowest = rest.isolate_lowest_one();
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
