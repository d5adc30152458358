//! `DIExpression`.
#![allow(non_upper_case_globals, reason = "operations are spelled as in the text format")]

use pointee_ir::debug::dwarf::*;
use pointee_ir::{Field, Node, NodeKind};
use smallvec::SmallVec;

use crate::checker::Checker;
use crate::fault::Check;

type Numbers = SmallVec<[u64; 8]>;

/// Each operation with its arguments. The last may lack some.
fn operations(mut numbers: &[u64]) -> impl Iterator<Item = &[u64]> {
    std::iter::from_fn(move || numbers.split_off(..numbers.len().min(1 + argument_count(*numbers.first()?))))
}

/// Whether an expression speaks of a value as it was when the function was entered.
pub(super) fn is_entry_value(expression: Node<'_>) -> bool {
    let start: Numbers = expression.numbers().take(3).collect();
    matches!(*start, [DW_OP_LLVM_entry_value, ..] | [DW_OP_LLVM_arg, 0, DW_OP_LLVM_entry_value])
}

impl Checker<'_> {
    pub(super) fn expression_node(&self, node: Node<'_>) -> Check {
        let numbers: Numbers = node.numbers().collect();
        let mut rest = operations(&numbers).enumerate().peekable();
        while let Some((index, operation)) = rest.next() {
            let (code, next) = (operation[0], rest.peek().map(|(_, next)| next[0]));
            let name = || OPERATIONS.by_value(code).map_or("an operation", |row| row.keyword);
            ensure!(operation.len() > argument_count(code), "{} lacks an argument", name());
            let (is_placed, since) = match code {
                // What follows a register is for the back end alone.
                DW_OP_reg0..=DW_OP_breg31 => return Ok(()),
                DW_OP_LLVM_fragment => (next.is_none(), 3),
                DW_OP_stack_value => (matches!(next, None | Some(DW_OP_LLVM_fragment)), 3),
                DW_OP_swap => (numbers.len() > 1, 3),
                DW_OP_LLVM_entry_value => (index <= 1 && is_entry_value(node) && operation[1] == 1, 10),
                DW_OP_constu | DW_OP_plus_uconst | DW_OP_plus | DW_OP_minus | DW_OP_mul | DW_OP_div | DW_OP_mod
                | DW_OP_or | DW_OP_and | DW_OP_xor | DW_OP_shl | DW_OP_shr | DW_OP_shra | DW_OP_deref
                | DW_OP_xderef | DW_OP_lit0 | DW_OP_not | DW_OP_dup => (true, 3),
                DW_OP_deref_size => (true, 9),
                DW_OP_regx | DW_OP_bregx => (true, 10),
                DW_OP_push_object_address => (true, 11),
                DW_OP_over | DW_OP_consts => (true, 12),
                DW_OP_eq | DW_OP_ne | DW_OP_gt | DW_OP_ge | DW_OP_lt | DW_OP_le => (true, 17),
                DW_OP_rot | DW_OP_neg | DW_OP_abs => (true, 22),
                DW_OP_LLVM_convert.. => (true, OPERATIONS.by_value(code).map_or(u8::MAX, |row| row.versions.first.0)),
                _ => (true, u8::MAX),
            };
            ensure!(self.rules >= since, "{} does not take {}", self.rules, name());
            ensure!(is_placed, "{} cannot stand there", name());
        }
        Ok(())
    }

    /// A fragment must be a proper part of its variable.
    #[inline]
    pub(super) fn fragment(&self, variable: Node<'_>, expression: Node<'_>) -> Check {
        if expression.words().len() < 3 {
            return Ok(());
        }
        let numbers: Numbers = expression.numbers().collect();
        let Some(&[DW_OP_LLVM_fragment, start, size]) = operations(&numbers).last() else { return Ok(()) };
        let base = |ty: &Node<'_>| ty.reference(Field::BaseType).filter(|_| ty.kind == NodeKind::DerivedType);
        let types = std::iter::successors(variable.node(Field::Type), |ty| self.module.metadata.node(base(ty)?));
        let sizes = types.take(pointee_ir::limits::MAX_NESTING as usize).map(|ty| ty.number(Field::Size));
        let Some(whole) = sizes.into_iter().find(|&size| size != 0) else { return Ok(()) };
        ensure!(
            start.saturating_add(size) <= whole && size != whole,
            "a fragment must be a proper part of its variable"
        );
        Ok(())
    }
}
