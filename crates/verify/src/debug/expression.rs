//! `DIExpression`.
#![allow(non_upper_case_globals, reason = "operations are spelled as in the text format")]

use pointee_ir::debug::admitted::operation_since;
use pointee_ir::debug::dwarf::*;
use pointee_ir::{Field, Node, NodeKind};
use smallvec::SmallVec;

use crate::checker::Checker;
use crate::fault::Check;

type Numbers = SmallVec<u64, 8>;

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
            let is_placed = match code {
                // What follows a register is for the back end alone.
                DW_OP_reg0..=DW_OP_breg31 => return Ok(()),
                DW_OP_LLVM_fragment => next.is_none(),
                DW_OP_stack_value => matches!(next, None | Some(DW_OP_LLVM_fragment)),
                DW_OP_swap => numbers.len() > 1,
                DW_OP_LLVM_entry_value => index <= 1 && is_entry_value(node) && operation[1] == 1,
                _ => true,
            };
            let is_admitted = operation_since(code).is_some_and(|since| self.rules >= since);
            ensure!(is_admitted, "{} does not take {}", self.rules, name());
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
