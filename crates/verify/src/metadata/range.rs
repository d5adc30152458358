//! Lists of integer ranges, as in `!range`.

use pointee_ir::{ConstKind, Node, Type, Word};

use crate::checker::Checker;
use crate::fault::Check;

/// A half-open range that may wrap. Its bounds fill the high bits, so that wrapping and sign work at any width.
#[derive(Clone, Copy)]
struct Range {
    start: u128,
    end: u128,
}

impl Range {
    /// Whether a number is in the range or just after it.
    fn reaches(self, number: u128) -> bool {
        self.start == self.end || number.wrapping_sub(self.start) <= self.end.wrapping_sub(self.start)
    }

    fn is_apart_from(self, other: Self) -> bool {
        !self.reaches(other.start) && !other.reaches(self.start)
    }
}

impl<'a> Checker<'a> {
    /// Checks pairs of bounds of a type. Only an absolute symbol `may_be_full`.
    pub(super) fn ranges(&self, node: Node<'a>, ty: Type, may_be_full: bool) -> Check {
        let (pairs, []) = self.elements(node).as_chunks::<2>() else { fail!("the last range has no end") };
        forbid!(pairs.is_empty(), "there must be at least one range");
        let (mut first, mut previous) = (None::<Range>, None::<Range>);
        for &[start, end] in pairs {
            let (Some(start), Some(end)) = (self.bound(start, ty)?, self.bound(end, ty)?) else { continue };
            let range = Range { start, end };
            let is_full = may_be_full && start.leading_ones() >= self.types.int_bits(ty).unwrap_or(0);
            ensure!(start != end || is_full, "a range cannot be empty or full");
            if let Some(previous) = previous.replace(range) {
                ensure!(start as i128 > previous.start as i128, "ranges must ascend");
                ensure!(range.is_apart_from(previous), "ranges cannot touch or overlap");
            }
            first.get_or_insert(range);
        }
        let wraps_onto_first = first.zip(previous).is_some_and(|(first, last)| !first.is_apart_from(last));
        forbid!(pairs.len() > 2 && wraps_onto_first, "the last range touches or overlaps the first");
        Ok(())
    }

    /// A bound in the high bits, unless it is wider than 128.
    fn bound(&self, word: Word, ty: Type) -> Check<Option<u128>> {
        let value = need!(self.integer(word), "the bounds of a range must be integers");
        self.expect_type("the bound of a range", self.module.constant_type(value), ty)?;
        let bits = match self.kind_of(value) {
            Some(&ConstKind::Int(bits)) => bits.into(),
            Some(ConstKind::WideInt(words)) if words.len() == 2 => u128::from(words[1]) << 64 | u128::from(words[0]),
            _ => return Ok(None),
        };
        Ok(self.types.int_bits(ty).map(|width| bits << (128 - width)))
    }
}
