//! Instructions that allocate, address or access memory.

use pointee_ir::{Access, Feature, Flags, Op, Ordering, SyncScope, Type, typing};

use super::{BodyReader, Decoded};
use crate::codes::{alloca, body as code};
use crate::encoding::{decode_align, decode_flags};
use crate::error::Result;
use crate::read::record::{Operands, address_space, entry, word};

/// The flag if the record's next operand says so.
#[inline]
fn flag_if(flag: Flags, operands: &mut Operands<'_>) -> Result<Flags> {
    Ok(if operands.flag()? { flag } else { Flags::empty() })
}

impl BodyReader<'_> {
    pub(super) fn alloca(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let (stated, count_type) = (self.context.ty(operands.next()?)?, self.context.ty(operands.next()?)?);
        self.value_by_id(operands.next()?, count_type)?;
        let bits = operands.next()?;
        let allocated = if bits & alloca::STATES_TYPE == 0 { self.context.pointee(stated)? } else { stated };
        let align = decode_align(bits & 0x1f | (bits >> 8 & 7) << 5)?;
        let space = operands.optional().map_or(Ok(self.module.data_layout().alloca_space), address_space)?;
        let mut flags = Flags::empty();
        flags.set(Flags::INALLOCA, bits & alloca::INALLOCA != 0);
        flags.set(Flags::SWIFTERROR, bits & alloca::SWIFTERROR != 0);
        Ok(Decoded { op: Op::Alloca { allocated, align }, ty: self.module.pointer_to(allocated, space), flags })
    }

    #[inline]
    pub(super) fn gep(&mut self, source: Option<Type>, flags: u64, operands: &mut Operands<'_>) -> Result<Decoded> {
        let base = self.any_value(operands)?;
        let source = source.map_or_else(|| self.context.pointee(base), Ok)?;
        self.operand_types.clear();
        while !operands.is_empty() {
            let ty = self.any_value(operands)?;
            self.operand_types.push(ty);
        }
        let indices = self.operand_types.iter().copied().zip(self.operands[1..].iter().copied());
        let op = Op::Gep { source };
        Ok(Decoded { op, ty: typing::gep_type(self.module, source, base, indices)?, flags: decode_flags(op, flags) })
    }

    #[inline]
    pub(super) fn load(&mut self, atomic: bool, operands: &mut Operands<'_>) -> Result<Decoded> {
        let pointer = self.any_value(operands)?;
        let states_type = operands.len() > if atomic { 4 } else { 2 };
        let ty = if states_type { self.context.ty(operands.next()?)? } else { self.context.pointee(pointer)? };
        let (access, flags) = self.access(atomic, operands)?;
        Ok(Decoded { op: Op::Load(access), ty, flags })
    }

    #[inline]
    pub(super) fn store(&mut self, code: u32, operands: &mut Operands<'_>) -> Result<Decoded> {
        self.address_and_value(!matches!(code, code::STORE_OLD | code::ATOMIC_STORE_OLD), operands)?;
        self.operands.swap(0, 1);
        let (access, flags) = self.access(matches!(code, code::ATOMIC_STORE | code::ATOMIC_STORE_OLD), operands)?;
        Ok(Decoded { op: Op::Store(access), ty: Type::VOID, flags })
    }

    pub(super) fn fence(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        Ok(Decoded::void(Op::Fence(self.synchronisation(operands)?)))
    }

    pub(super) fn read_modify_write(&mut self, any_value: bool, operands: &mut Operands<'_>) -> Result<Decoded> {
        let ty = self.address_and_value(any_value, operands)?;
        let (bits, mut flags) = (operands.next()?, flag_if(Flags::VOLATILE, operands)?);
        flags.set(Flags::ELEMENTWISE, bits & code::ELEMENTWISE != 0);
        let op = word(bits & !code::ELEMENTWISE, "atomic operation")?;
        let access = self.synchronisation(operands)?;
        Ok(Decoded { op: Op::AtomicRmw(op, self.with_alignment(access, operands)?), ty, flags })
    }

    pub(super) fn compare_exchange(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let ty = self.address_and_value(true, operands)?;
        self.exchange(ty, operands)
    }

    pub(super) fn old_compare_exchange(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let ty = self.address_and_value(false, operands)?;
        let can_be_weak = operands.len() > 5;
        let exchange = self.exchange(ty, operands)?;
        if can_be_weak {
            return Ok(exchange);
        }
        // Until it could be weak, it gave only the value that it found.
        self.append_implied(exchange);
        self.operands.push(self.module.int(Type::I32, 0));
        Ok(Decoded { op: Op::ExtractValue, ty, flags: Flags::empty() })
    }

    /// A `cmpxchg` from its new value on.
    fn exchange(&mut self, ty: Type, operands: &mut Operands<'_>) -> Result<Decoded> {
        self.value(ty, operands)?;
        let mut flags = flag_if(Flags::VOLATILE, operands)?;
        let access = self.synchronisation(operands)?;
        let failure = match (operands.optional(), access.ordering) {
            (Some(failure), _) => word(failure, "ordering")?,
            (None, Some(Ordering::SeqCst)) => Ordering::SeqCst,
            (None, Some(Ordering::Acquire | Ordering::AcqRel)) => Ordering::Acquire,
            (None, _) => Ordering::Monotonic,
        };
        flags.set(Flags::WEAK, operands.or_zero() != 0);
        let op = Op::CmpXchg { access: self.with_alignment(access, operands)?, failure };
        Ok(Decoded { op, ty: self.module.types.tuple([ty, Type::I1]), flags })
    }

    /// An address and a value, whose type old records leave to the address.
    #[inline]
    fn address_and_value(&mut self, any_value: bool, operands: &mut Operands<'_>) -> Result<Type> {
        let pointer = self.any_value(operands)?;
        if any_value {
            return self.any_value(operands);
        }
        let ty = self.context.pointee(pointer)?;
        self.value(ty, operands)?;
        Ok(ty)
    }

    /// The end of a load or store.
    #[inline]
    fn access(&self, atomic: bool, operands: &mut Operands<'_>) -> Result<(Access, Flags)> {
        let (align, flags) = (operands.align()?, flag_if(Flags::VOLATILE, operands)?);
        let access = if atomic { self.synchronisation(operands)? } else { Access::default() };
        operands.finish()?;
        Ok((Access { align, ..access }, flags))
    }

    fn synchronisation(&self, operands: &mut Operands<'_>) -> Result<Access> {
        let ordering = Some(word(operands.next()?, "ordering")?);
        let scope = match operands.next()? {
            0 => SyncScope::SINGLE_THREAD,
            1 => SyncScope::SYSTEM,
            id => *entry(&self.context.tables.scopes, id, "scope")?,
        };
        Ok(Access { align: None, ordering, scope })
    }

    /// The alignment that ends an atomic update since LLVM 13.
    fn with_alignment(&mut self, access: Access, operands: &mut Operands<'_>) -> Result<Access> {
        let align = decode_align(operands.or_zero())?;
        operands.finish()?;
        if align.is_some() {
            self.findings.dating.note(Feature::AlignedUpdates);
        }
        Ok(Access { align, ..access })
    }
}
