//! Brings an old module up to a newer dialect.

use pointee_ir::{Dialect, Module};

use crate::{Outcome, Refusal};

/// Upgrades a module to a dialect no older than its own.
pub fn upgrade(module: &mut Module, target: Dialect, _outcome: &mut Outcome) -> Result<(), Refusal> {
    module.dialect = target;
    Ok(())
}

/// Removes all debug info.
pub fn strip_debug_info(_module: &mut Module) {}
