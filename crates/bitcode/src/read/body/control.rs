//! Branches and exception handling.

use pointee_ir::{Flags, Op, Type, TypeKind};

use super::{BodyReader, Decoded};
use crate::error::Result;
use crate::read::record::Operands;

impl BodyReader<'_> {
    #[inline]
    pub(super) fn branch(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let targets = operands.take(if operands.len() == 1 { 1 } else { 2 })?;
        if targets.len() == 2 {
            self.value(Type::I1, operands)?;
        }
        self.blocks(targets)?;
        operands.finish()?;
        Ok(Decoded::void(Op::Br))
    }

    pub(super) fn switch(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        const CASE_RANGES: u64 = 0x4b5;
        let first = operands.next()?;
        let has_ranges = first >> 16 == CASE_RANGES;
        let ty = self.context.ty(if has_ranges { operands.next()? } else { first })?;
        self.value(ty, operands)?;
        self.blocks(operands.take(1)?)?;
        if has_ranges {
            self.case_ranges(ty, operands)?;
        }
        while let Some(case) = operands.optional() {
            self.value_by_id(case, ty)?;
            self.blocks(operands.take(1)?)?;
        }
        Ok(Decoded::void(Op::Switch))
    }

    /// The cases of LLVM 3.2 and 3.3, which had room for ranges that no front end made.
    fn case_ranges(&mut self, ty: Type, operands: &mut Operands<'_>) -> Result {
        let Some(bits) = self.module.types.int_bits(ty) else { bail!("a switch is not on an integer") };
        for _ in 0..operands.next()? {
            let mut cases = Vec::new();
            for _ in 0..operands.next()? {
                ensure!(operands.flag()?, "a case is a range of values");
                let words = if bits > 64 { operands.counted()? } else { operands.take(1)? };
                cases.push(self.context.integer(ty, words)?);
            }
            let target = self.block(operands.next()?)?;
            self.operands.extend(cases.into_iter().flat_map(|case| [case, target]));
        }
        operands.finish()
    }

    pub(super) fn indirect_branch(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        self.value(self.context.ty(operands.next()?)?, operands)?;
        self.blocks(operands.0)?;
        Ok(Decoded::void(Op::IndirectBr))
    }

    pub(super) fn landing_pad(&mut self, names_personality: bool, operands: &mut Operands<'_>) -> Result<Decoded> {
        let ty = self.context.ty(operands.next()?)?;
        if names_personality {
            self.any_value(operands)?;
            let named = self.operands.pop().filter(|value| value.is_constant());
            let agrees = named.is_some() && self.personality.is_none_or(|earlier| Some(earlier) == named);
            ensure!(agrees, "the landing pads do not name one constant as their personality");
            self.personality = named;
        }
        let flags = if operands.flag()? { Flags::CLEANUP } else { Flags::empty() };
        for _ in 0..operands.next()? {
            let (is_filter, clause) = (operands.flag()?, self.any_value(operands)?);
            let is_array = matches!(self.module.types[clause], TypeKind::Array { .. });
            ensure!(is_filter == is_array, "a clause must be an array if it is a filter, and only then");
        }
        Ok(Decoded { op: Op::LandingPad, ty, flags })
    }

    pub(super) fn leave_pad(&mut self, op: Op, operands: &mut Operands<'_>) -> Result<Decoded> {
        self.value(Type::TOKEN, operands)?;
        if op == Op::CatchRet || !operands.is_empty() {
            self.blocks(operands.take(1)?)?;
        }
        operands.finish()?;
        Ok(Decoded::void(op))
    }

    pub(super) fn catch_switch(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        self.value(Type::TOKEN, operands)?;
        self.blocks(operands.counted()?)?;
        let unwinds_to_caller = operands.is_empty();
        self.blocks(operands.take((!unwinds_to_caller).into())?)?;
        operands.finish()?;
        Ok(Decoded { op: Op::CatchSwitch { unwinds_to_caller }, ty: Type::TOKEN, flags: Flags::empty() })
    }

    pub(super) fn funclet_pad(&mut self, op: Op, operands: &mut Operands<'_>) -> Result<Decoded> {
        self.value(Type::TOKEN, operands)?;
        for _ in 0..operands.next()? {
            self.any_value(operands)?;
        }
        operands.finish()?;
        Ok(Decoded { op, ty: Type::TOKEN, flags: Flags::empty() })
    }
}
