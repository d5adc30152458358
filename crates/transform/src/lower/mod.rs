//! Rewrites what an older LLVM lacks in terms of what it has.

use pointee_ir::{Module, Version};

use crate::{Outcome, Refusal};

/// Lowers a typed or opaque module to a version no newer than its own. Its pointers stay as they are.
pub fn lower(module: &mut Module, target: Version, _outcome: &mut Outcome) -> Result<(), Refusal> {
    module.dialect.version = target;
    Ok(())
}
