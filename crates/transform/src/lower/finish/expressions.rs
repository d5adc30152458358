//! `DIExpression`s. One operation that the target rejects would cost the module all its debug info.

use foldhash::HashSet;
use pointee_ir::debug::admitted::operation_since;
use pointee_ir::debug::dwarf::{self, *};
use pointee_ir::{Feature, Md, Node};
use smallvec::SmallVec;

use crate::lower::Lowering;

/// The expressions that have been cut down to their fragment, and so no longer give a value.
#[derive(Default)]
pub(super) struct Lost(pub HashSet<Md>);

impl Lost {
    #[inline]
    pub fn has(&self, expression: Md) -> bool {
        !self.0.is_empty() && self.0.contains(&expression)
    }
}

pub(super) type Numbers = SmallVec<u64, 8>;

/// What replaces an expression, if anything must, and whether that loses its value.
#[allow(non_upper_case_globals, reason = "spelled as in the text format")]
pub(super) fn lower(lowering: &Lowering, expression: Node<'_>) -> Option<(Numbers, bool)> {
    let old: Numbers = expression.numbers().collect();
    let (mut new, mut fragment, mut is_lost) = (Numbers::new(), &[][..], false);
    let mut rest = &old[..];
    while let Some(&code) = rest.first() {
        let is_first = rest.len() == old.len();
        // Before LLVM 17, only machine code can have entry values.
        let lacks = operation_since(code).is_some_and(|since| lowering.target < since)
            || (code == DW_OP_LLVM_entry_value && lowering.predates(Feature::EntryValuesInIr));
        let operation = rest.split_off(..(1 + dwarf::argument_count(code)).min(rest.len()))?;
        match *operation {
            [DW_OP_LLVM_fragment, ..] => fragment = operation,
            // A list of one value becomes that value, which is on the stack from the start.
            [DW_OP_LLVM_arg, 0] if lacks && is_first => {}
            [DW_OP_consts, number] if lacks => new.extend([DW_OP_constu, number]),
            [DW_OP_neg] if lacks => new.extend([DW_OP_not, DW_OP_plus_uconst, 1]),
            [DW_OP_LLVM_convert, bits @ 1..=64, DW_ATE_unsigned] if lacks => {
                new.extend([DW_OP_constu, u64::MAX >> (64 - bits), DW_OP_and]);
            }
            [DW_OP_LLVM_convert, bits @ 1..=64, DW_ATE_signed] if lacks => {
                new.extend([DW_OP_constu, 64 - bits, DW_OP_shl, DW_OP_constu, 64 - bits, DW_OP_shra]);
            }
            _ if lacks => is_lost = true,
            _ => new.extend_from_slice_copy(operation),
        }
    }
    if is_lost {
        new.clear();
    }
    new.extend_from_slice_copy(fragment);
    (new != old).then_some((new, is_lost))
}
