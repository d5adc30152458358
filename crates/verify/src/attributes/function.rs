//! The attributes of a function or a call as a whole.

use pointee_ir::AttrKind::{self, *};
use pointee_ir::attribute::{AttrListData, MemoryEffects, MemoryPlace, ModRef, Places};
use pointee_ir::{AttrSet, Feature, Signature};

use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;

const EXCLUSIVE: &[(AttrKind, AttrKind)] = &[
    (NoInline, AlwaysInline),
    (OptimizeNone, OptimizeForSize),
    (OptimizeNone, MinSize),
    (OptimizeNone, OptimizeForDebugging),
    (OptimizeForDebugging, OptimizeForSize),
    (OptimizeForDebugging, MinSize),
    (SanitizeRealtime, SanitizeRealtimeBlocking),
];

/// From LLVM 16 these are read as one `memory`, which has the effects that all of them allow.
const EXCLUSIVE_EFFECTS: &[(AttrKind, AttrKind)] = &[
    (ReadNone, ReadOnly),
    (ReadNone, WriteOnly),
    (ReadOnly, WriteOnly),
    (ReadNone, InaccessibleMemOnly),
    (ReadNone, InaccessibleMemOrArgMemOnly),
];

/// The bits of `allockind`.
pub(super) mod allocation {
    pub const FREE: u64 = 0b100;
    pub const FAMILY: u64 = 0b111;
    pub const UNINITIALIZED: u64 = 0b1000;
    pub const ZEROED: u64 = 0b1_0000;
}

/// The two 32-bit numbers that `allocsize` and `vscale_range` pack into one.
fn halves(packed: u64) -> (u32, u32) {
    ((packed >> 32) as u32, packed as u32)
}

impl Checker<'_> {
    pub(super) fn function_attributes(&self, list: &AttrListData, signature: &Signature) -> Check {
        let (attrs, set) = (&self.module.attrs, list.function);
        const VALID: u8 = 0;
        const IGNORES_SIGNATURE: u8 = 1;
        self.valid_function_sets.once(set.index(), VALID, || self.function_set(set))?;
        if let Some(effects) = attrs.int(set, Memory)
            && matches!(MemoryEffects(effects).at(MemoryPlace::Argument), ModRef::None | ModRef::Read)
        {
            let is_written = list.params.iter().any(|&param| attrs.has(param, Writable));
            forbid!(is_written, "a `writable` parameter needs a function that may write to its arguments");
        }
        if !self.valid_function_sets.has(set.index(), IGNORES_SIGNATURE) {
            let allocation_size = attrs.int(set, AllocSize);
            allocation_size.map_or(Ok(()), |packed| self.allocation_size(halves(packed), signature))?;
            if !self.signature_strings(set, signature)? && allocation_size.is_none() {
                self.valid_function_sets.set(set.index(), IGNORES_SIGNATURE);
            }
        }
        Ok(())
    }

    fn function_set(&self, set: AttrSet) -> Check {
        let attrs = &self.module.attrs;
        self.placement(Places::FUNCTION, set)?;
        self.exclusive(set, EXCLUSIVE)?;
        self.exclusive(set, if self.rules.has(Feature::MemoryFlags) { EXCLUSIVE_EFFECTS } else { &[] })?;
        forbid!(attrs.has(set, OptimizeNone) && !attrs.has(set, NoInline), "`optnone` needs `noinline`");
        if let Some(kind) = attrs.int(set, AllocKind) {
            use allocation::*;
            ensure!((kind & FAMILY).is_power_of_two(), "`allockind` needs exactly one of alloc, realloc and free");
            forbid!(kind & FREE != 0 && kind != FREE, "`allockind` cannot describe the memory of a free");
            forbid!(kind & UNINITIALIZED != 0 && kind & ZEROED != 0, "`allockind` is both zeroed and uninitialized");
        }
        if let Some((least, most)) = attrs.int(set, VScaleRange).map(halves) {
            forbid!(least == 0 && self.rules.has(Rule::PositiveVScale), "`vscale_range` must start above 0");
            forbid!(most != 0 && most < least, "`vscale_range({least}, {most})` ends before it starts");
            let are_powers = least.is_power_of_two() && (most == 0 || most.is_power_of_two());
            ensure!(
                are_powers || self.rules.lacks(Rule::VScalePowers),
                "the bounds of `vscale_range` must be powers of two"
            );
        }
        self.function_strings(set)
    }

    fn allocation_size(&self, (size, count): (u32, u32), signature: &Signature) -> Check {
        forbid!(size == count, "`allocsize` names parameter {size} twice");
        for index in [Some(size), (count != u32::MAX).then_some(count)].into_iter().flatten() {
            let bits = signature.params.get(index as usize).and_then(|&ty| self.types.int_bits(ty));
            ensure!(bits.is_some(), "`allocsize` names parameter {index}, which is no integer or does not exist");
        }
        Ok(())
    }

    /// The least value of `vscale` in a function with these attributes.
    pub fn least_vscale(&self, set: AttrSet) -> u64 {
        self.module.attrs.int(set, VScaleRange).map_or(1, |packed| halves(packed).0.into())
    }
}
