//! The ways in which a record names a value or a block. Each adds it to the instruction's operands.

use pointee_ir::{Block, Type, Value};

use super::BodyReader;
use crate::error::Result;
use crate::read::metadata::Passed;
use crate::read::record::{Operands, undefined};

impl BodyReader<'_> {
    /// The number of the value that an operand names. Forward references wrap around in 32 bits.
    #[inline]
    pub(super) fn value_id(&self, operand: u64) -> u64 {
        if self.relative { (self.values.next_id() as u32).wrapping_sub(operand as u32).into() } else { operand }
    }

    /// A value, followed by its type if it is not defined yet.
    #[inline]
    pub(super) fn any_value(&mut self, operands: &mut Operands<'_>) -> Result<Type> {
        let id = self.value_id(operands.next()?);
        if let Some(found) = self.values.get(id) {
            self.operands.push(found.value);
            return Ok(found.ty);
        }
        let ty = self.context.ty(operands.next()?)?;
        self.value_by_id(id, ty)?;
        Ok(ty)
    }

    /// A value whose type is known.
    #[inline]
    pub(super) fn value(&mut self, ty: Type, operands: &mut Operands<'_>) -> Result {
        self.value_by_id(self.value_id(operands.next()?), ty)
    }

    #[inline]
    pub(super) fn value_by_id(&mut self, id: u64, ty: Type) -> Result {
        let value = if ty == Type::METADATA { self.metadata_operand(id)? } else { self.values.of_type(id, ty)? };
        self.operands.push(value);
        Ok(())
    }

    pub(super) fn metadata_operand(&mut self, id: u64) -> Result<Value> {
        Ok(match self.metadata.operand(id)? {
            Passed::Entry(md) => md.into(),
            Passed::Values(values) => self.body.wrapped.push(values).into(),
        })
    }

    #[inline]
    pub(super) fn block(&self, id: u64) -> Result<Value> {
        if id < self.block_count { Ok(Block::at(id as usize).into()) } else { Err(undefined("block", id)) }
    }

    #[inline]
    pub(super) fn blocks(&mut self, ids: &[u64]) -> Result {
        for &id in ids {
            self.operands.push(self.block(id)?);
        }
        Ok(())
    }
}
