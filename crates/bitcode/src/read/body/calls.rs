//! Calls and their bundles.

use pointee_ir::{AttrList, Bundle, CallId, CallSite, Convention, Flags, Op, Tail, Type, Vocabulary};

use super::{BodyReader, Decoded};
use crate::codes::{body as code, call};
use crate::encoding::decode_flags;
use crate::error::Result;
use crate::read::record::{Operands, entry};

impl BodyReader<'_> {
    #[inline]
    pub(super) fn call(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let (attrs, bits) = (self.context.attributes(operands.next()?)?, operands.next()?);
        let flags = if bits & call::HAS_FLAGS == 0 { 0 } else { operands.next()? };
        let (site, ty) = self.call_site(attrs, bits >> 1, bits & call::STATES_TYPE != 0, operands)?;
        // Each marker has a highest bit of its own.
        self.body.calls[site].tail = Tail::ALL.iter().copied().rfind(|tail| bits >> tail.code().ilog2() & 1 == 1);
        Ok(Decoded { op: Op::Call(site), ty, flags: decode_flags(Op::Call(site), flags) })
    }

    pub(super) fn invoke(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let (attrs, bits, targets) = (self.context.attributes(operands.next()?)?, operands.next()?, operands.take(2)?);
        let (site, ty) = self.call_site(attrs, bits, bits & call::INVOKE_STATES_TYPE != 0, operands)?;
        self.blocks(targets)?;
        Ok(Decoded { op: Op::Invoke(site), ty, flags: Flags::empty() })
    }

    pub(super) fn call_branch(&mut self, operands: &mut Operands<'_>) -> Result<Decoded> {
        let (attrs, bits) = (self.context.attributes(operands.next()?)?, operands.next()?);
        let (fallthrough, targets) = (operands.take(1)?, operands.counted()?);
        let (site, ty) = self.call_site(attrs, bits >> 1, bits & call::STATES_TYPE != 0, operands)?;
        self.blocks(fallthrough)?;
        self.blocks(targets)?;
        Ok(Decoded { op: Op::CallBr(site), ty, flags: Flags::empty() })
    }

    /// The callee and arguments, and the bundles that came before. Returns the site and its result's type.
    #[inline]
    fn call_site(
        &mut self,
        attrs: AttrList,
        convention: u64,
        states_type: bool,
        operands: &mut Operands<'_>,
    ) -> Result<(CallId, Type)> {
        let stated = states_type.then(|| self.context.ty(operands.next()?)).transpose()?;
        let callee = self.any_value(operands)?;
        let ty = stated.map_or_else(|| self.context.pointee(callee), Ok)?;
        let signature = self.context.signature(ty)?;
        for &param in &signature.params {
            if param == Type::LABEL { self.blocks(operands.take(1)?)? } else { self.value(param, operands)? }
        }
        while signature.variadic && !operands.is_empty() {
            self.any_value(operands)?;
        }
        operands.finish()?;
        let mut site = CallSite::new(ty, self.operands.len() - 1);
        (site.attrs, site.convention) = (attrs, Convention((convention & call::CONVENTION) as u16));
        if !self.bundles.is_empty() {
            site.bundles = self.bundles.drain(..).collect();
            self.operands.append(&mut self.bundle_inputs);
        }
        Ok((self.body.calls.push(site), signature.result))
    }

    pub(super) fn bundle(&mut self, operands: &mut Operands<'_>) -> Result {
        let tables = self.context.tables;
        let tag = tables.budget.copy(entry(&tables.bundle_tags, operands.next()?, "bundle tag")?)?;
        while let Some(&next) = operands.0.first() {
            if next == code::METADATA_INPUT {
                operands.next()?;
                self.value(Type::METADATA, operands)?;
            } else {
                self.any_value(operands)?;
            }
        }
        self.bundles.push(Bundle { tag, input_count: self.operands.len() as u32 });
        self.bundle_inputs.append(&mut self.operands);
        Ok(())
    }
}
