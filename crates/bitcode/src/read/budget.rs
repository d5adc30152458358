//! A bound on what a few bits can stand for.

use std::sync::atomic::{AtomicUsize, Ordering};

use pointee_ir::BString;
use pointee_ir::limits::{EXPANSION_ALLOWANCE, MAX_EXPANSION};

use crate::error::Result;

/// The bytes left for what records do not spell out: shared names, wide integers, lists of parameters.
#[derive(Default)]
pub struct Budget(AtomicUsize);

impl Budget {
    pub fn for_input(bytes: usize) -> Self {
        Self(bytes.saturating_mul(MAX_EXPANSION).saturating_add(EXPANSION_ALLOWANCE).into())
    }

    pub fn spend(&self, bytes: usize) -> Result {
        // Small amounts cannot add up to much more than the input, and threads would fight over the counter.
        let take = |left: usize| left.checked_sub(bytes);
        let affordable =
            bytes <= MAX_EXPANSION || self.0.try_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok();
        ensure!(affordable, "the module expands to more than {MAX_EXPANSION} times its size");
        Ok(())
    }

    pub fn copy(&self, string: &[u8]) -> Result<BString> {
        self.spend(string.len())?;
        Ok(string.into())
    }
}
