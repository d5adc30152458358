//! Instructions that allocate and access memory.

use pointee_ir::{Access, Feature, Op, SyncScope, Type};

use super::instruction::Operands;
use super::parser::Parser;
use super::{Result, fail};

impl Parser<'_, '_> {
    /// Returns the type that a `load` states.
    pub fn memory_access(&mut self, op: &mut Op, operands: &mut Operands) -> Result<Option<Type>> {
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
        if is_plain && self.eat_text(b", align ") {
            access.align = Some(self.align()?);
        }
        while !matches!(op, Op::Fence(_)) && self.eat_inner_comma() {
            if !is_plain {
                self.require_feature(self.token, Feature::AlignedUpdates)?;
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
            return self.require(token, Feature::BareSingleThread).map(|()| SyncScope::SINGLE_THREAD);
        }
        if !self.eat_word("syncscope") {
            return Ok(SyncScope::SYSTEM);
        }
        let scope = self.module.sync_scope(&self.parenthesized(Self::string)?);
        scope.map_or_else(|| fail(token, "the module has too many synchronisation scopes"), Ok)
    }

    /// Returns the type of the result.
    pub fn alloca(&mut self, op: &mut Op, operands: &mut Operands) -> Result<Type> {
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
}
