//! What a function asks of the back end: its processor, its convention and its hardening.

mod conventions;
mod function_hashes;
mod nvptx;
mod probes;
mod processors;
mod stack_arguments;

use pointee_ir::Module;

use super::Lowering;
use crate::{Action, Outcome, branch_protection};

/// Says each request as the target wants it said, or refuses it. What is left is for the tables of `fate`.
pub(super) fn restate(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    let protected = branch_protection::restate(module, lowering.source, lowering.target);
    outcome.count(Action::Restated.phrase("the branch protection of a function"), protected);
    nvptx::annotate(module, lowering, outcome);
    stack_arguments::drop_idle_alignments(module, lowering, outcome);
    conventions::lower(module, lowering, outcome);
    processors::translate(module, lowering, outcome);
    function_hashes::restate(module, lowering, outcome);
    probes::lower(module, lowering, outcome);
}
