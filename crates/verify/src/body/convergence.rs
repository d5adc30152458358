//! Convergence tokens.

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::{AttrKind, Call, Inst};

use super::{BodyChecker, bundle};
use crate::fault::{Check, Locate};
use crate::rule::Rule;

pub(super) fn makes_token(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, ExperimentalConvergenceEntry | ExperimentalConvergenceAnchor | ExperimentalConvergenceLoop)
}

impl BodyChecker<'_> {
    /// Checks a function that has convergence tokens.
    pub(super) fn convergence(&self) -> Check {
        for &block in self.body.order.iter().filter(|_| self.rules.has(Rule::Convergence)) {
            let mut is_first = true;
            for (inst, call) in self.body.blocks[block].iter().filter_map(|&inst| Some((inst, self.body.call(inst)?))) {
                let is_convergent = self.convergent_call(inst, call, is_first).at(inst)?;
                is_first &= !is_convergent;
            }
        }
        Ok(())
    }

    /// Checks a call, and returns whether it is convergent.
    fn convergent_call(&self, inst: Inst, call: Call<'_>, is_first: bool) -> Check<bool> {
        let (attrs, has_token) = (&self.module.attrs, bundle(call, "convergencectrl").is_some());
        let Some(maker) = self.maker(inst.into()).filter(|&maker| makes_token(maker)) else {
            let is_convergent = self.module.call_has(call, AttrKind::Convergent);
            forbid!(is_convergent && !has_token, "where convergence has tokens, every convergent call needs one");
            return Ok(is_convergent);
        };
        ensure!(
            has_token == (maker == ExperimentalConvergenceLoop),
            "the heart of a loop takes a token, and no other source"
        );
        ensure!(
            is_first || maker == ExperimentalConvergenceAnchor,
            "this must be the first convergent call of its block"
        );
        if maker == ExperimentalConvergenceEntry {
            ensure!(self.block_of(inst) == self.body.order.first().copied(), "this belongs in the entry block");
            ensure!(
                attrs.has(attrs[self.function.attrs].function, AttrKind::Convergent),
                "this needs a `convergent` function"
            );
        }
        Ok(true)
    }
}
