//! Instructions that compute a value from others.

use pointee_ir::{CastOp, Feature, Flags, Module, Op, Type, typing};

use super::{BodyReader, Decoded};
use crate::encoding::{decode_flags, decode_signed};
use crate::error::Result;
use crate::read::constants::{binary_op, comparison};
use crate::read::record::{Operands, unknown, word};

/// How an operand's type follows from the first operand's, unless the record gives it.
type Implied = Option<fn(&Module, Type) -> Type>;

impl Decoded {
    /// An instruction whose flags, if it has any, are the record's next operand.
    #[inline]
    fn with_flags(op: Op, ty: Type, operands: &mut Operands<'_>) -> Self {
        Self { op, ty, flags: decode_flags(op, operands.or_zero()) }
    }
}

impl BodyReader<'_> {
    /// An instruction that has only operands, from which its type follows.
    #[inline]
    pub(super) fn derived(&mut self, op: Op, implied: &[Implied], operands: &mut Operands<'_>) -> Result<Decoded> {
        let mut types = [Type::VOID; 3];
        for (position, implied) in implied.iter().enumerate() {
            types[position] = match implied.map(|implied| implied(self.module, types[0])) {
                Some(ty) => self.value(ty, operands).map(|()| ty)?,
                None => self.any_value(operands)?,
            };
        }
        operands.finish()?;
        let ty = typing::result_type(self.module, op, &self.operands, |position| types[position])?;
        Ok(Decoded { op, ty, flags: Flags::empty() })
    }

    pub(super) fn negate(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let ty = self.any_value(operands)?;
        match operands.next()? {
            0 => Ok(Decoded::with_flags(Op::FNeg, ty, operands)),
            other => Err(unknown("unary operation", other)),
        }
    }

    #[inline]
    pub(super) fn binary(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let ty = self.any_value(operands)?;
        self.value(ty, operands)?;
        Ok(Decoded::with_flags(binary_op(self.module, operands.next()?, ty)?, ty, operands))
    }

    #[inline]
    pub(super) fn cast(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let from = self.any_value(operands)?;
        let (ty, mut op) = (self.context.ty(operands.next()?)?, word(operands.next()?, "cast")?);
        let types = &self.module.types;
        // Before there was `addrspacecast`, this kept the bits.
        if op == CastOp::BitCast
            && self.module.dialect.version.has(Feature::AddressSpaceBitCasts)
            && types.address_space(from).zip(types.address_space(ty)).is_some_and(|(from, to)| from != to)
        {
            let ty = types.with_scalar(from, Type::I64);
            self.append_implied(Decoded { op: Op::Cast(CastOp::PtrToInt), ty, flags: Flags::empty() });
            op = CastOp::IntToPtr;
        }
        Ok(Decoded::with_flags(Op::Cast(op), ty, operands))
    }

    #[inline]
    pub(super) fn compare(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let ty = self.any_value(operands)?;
        self.value(ty, operands)?;
        let op = comparison(operands.next()?)?;
        Ok(Decoded::with_flags(op, self.module.types.with_scalar(ty, Type::I1), operands))
    }

    pub(super) fn select(&mut self, any_condition: bool, operands: &mut Operands<'_>) -> Result<Decoded> {
        let ty = self.any_value(operands)?;
        self.value(ty, operands)?;
        if any_condition {
            self.any_value(operands)?;
        } else {
            self.value(Type::I1, operands)?;
        }
        self.operands.rotate_right(1);
        Ok(Decoded::with_flags(Op::Select, ty, operands))
    }

    pub(super) fn member_access(&mut self, inserts: bool, operands: &mut Operands<'_>) -> Result<Decoded> {
        let aggregate = self.any_value(operands)?;
        if inserts {
            self.any_value(operands)?;
        }
        let first_index = self.operands.len();
        for &index in operands.0 {
            ensure!(index <= u32::MAX.into(), "index {index} has more than 32 bits");
            self.operands.push(self.module.int(Type::I32, index as i64));
        }
        let member = typing::member_type(self.module, aggregate, &self.operands[first_index..])?;
        let (op, ty) = if inserts { (Op::InsertValue, aggregate) } else { (Op::ExtractValue, member) };
        Ok(Decoded { op, ty, flags: Flags::empty() })
    }

    pub(super) fn variadic_argument(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        self.value(self.context.ty(operands.next()?)?, operands)?;
        Ok(Decoded { op: Op::VaArg, ty: self.context.ty(operands.next()?)?, flags: Flags::empty() })
    }

    #[inline]
    pub(super) fn phi(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let ty = self.context.ty(operands.next()?)?;
        let (incoming, flags) = operands.0.as_chunks();
        for &[value, block] in incoming {
            let distance = if self.relative { decode_signed(value) as u64 } else { value };
            self.value_by_id(self.value_id(distance), ty)?;
            self.blocks(&[block])?;
        }
        Ok(Decoded::with_flags(Op::Phi, ty, &mut Operands(flags)))
    }
}
