//! Whether anything depends on the bits that a `ptrtoint` takes from above the address.

use foldhash::HashMap;
use pointee_ir::{BinaryOp, CastOp, Flags, Op};

use super::known_bits::KnownBits;
use super::program::{Cast, Program, Site};
use super::role::Role;

/// How many uses are followed before the bits count as used.
const MAX_USES: usize = 256;

impl Program<'_> {
    /// Whether the program could tell if a `ptrtoint` gave zeros in place of the pointer's other bits.
    pub(super) fn uses_high_bits(&self, cast: &Cast) -> bool {
        let pointer = cast.pointer(self.module);
        // No constant expression extends an integer, so a wider constant has to keep all its bits.
        if cast.result.is_constant() {
            return cast.bits > pointer.index_bits;
        }
        if cast.bits.min(pointer.bits) <= pointer.index_bits {
            return false;
        }
        // For each value, how many of its low bits would stay the same.
        let mut intact = HashMap::default();
        let mut pending = vec![((cast.global, cast.result), pointer.index_bits)];
        let mut followed = 0;
        while let Some(((function, value), bits)) = pending.pop() {
            let types = &self.module.types;
            let width = types.int_bits(types.scalar(self.type_of(function, value)));
            if width.is_some_and(|width| width <= bits) || intact.get(&(function, value)).is_some_and(|&b| b <= bits) {
                continue;
            }
            intact.insert((function, value), bits);
            for (site, position) in self.uses(function, value) {
                let role = self.role(site, position);
                let Some(bits) = self.intact_after(site, position, role, bits) else { return true };
                let before = pending.len();
                pending.extend(self.heirs(site, role).take(MAX_USES).map(|heir| (heir, bits)));
                followed += 1 + pending.len() - before;
                if followed > MAX_USES {
                    return true;
                }
            }
        }
        false
    }

    /// How many low bits of a use's heirs are intact if `bits` of its operand are, or `None` if it sees the rest.
    fn intact_after(&self, site: Site, position: usize, role: Role, bits: u32) -> Option<u32> {
        use BinaryOp::*;
        let data = &self.body(site.function)[site.inst];
        let other = || KnownBits::of_constant(self.module, *self.operands(site).get(position ^ 1)?);
        let shift = || u32::try_from(other().filter(|_| position == 0)?.value()?).ok();
        match (role, data.op) {
            // `nuw` and its kin turn the high bits into poison.
            _ if !data.flags.difference(Flags::EXACT).is_empty() => None,
            (Role::Stored(cell), _) => self.cells[cell].exact.then_some(bits),
            (Role::Returned, _) => (!self.is_open(site.function)).then_some(bits),
            (Role::Passed(..), _) | (Role::Copied, Op::Phi | Op::Select | Op::Freeze) => Some(bits),
            (Role::Copied, Op::ExtractElement | Op::InsertElement | Op::ShuffleVector) => Some(bits),
            (_, Op::Binary(And)) if other().is_some_and(|mask| mask.is_zero_from(bits)) => Some(u32::MAX),
            (_, Op::Binary(Add | Sub | Mul | And | Or | Xor)) => Some(bits),
            (_, Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => Some(bits),
            (_, Op::Binary(Shl)) => Some(bits.saturating_add(shift()?)),
            (_, Op::Binary(LShr | AShr)) => bits.checked_sub(shift()?),
            _ => None,
        }
    }
}
