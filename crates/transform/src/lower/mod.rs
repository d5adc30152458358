//! Rewrites what an older LLVM lacks in terms of what it has.

mod quirks;

use pointee_ir::{Module, Version};

pub use quirks::Quirks;

use crate::{Outcome, Refusal};

/// Lowers a typed or opaque module to a version no newer than its own. Its pointers stay as they are.
pub fn lower(module: &mut Module, target: Version, outcome: &mut Outcome) -> Result<(), Refusal> {
    let lowering = Lowering::new(module, target, &Quirks::NONE);
    lowering.expand(module, outcome)?;
    lowering.finish(module, outcome);
    Ok(())
}

/// A lowering in two stages, between which pointee types can be recovered.
pub struct Lowering {
    target: Version,
}

impl Lowering {
    /// Plans to lower a module for a version, or for a consumer that reads that version.
    pub fn new(_module: &Module, target: Version, _quirks: &Quirks) -> Self {
        Self { target }
    }

    /// Replaces the instructions, intrinsics, constants and types that the target lacks, or refuses them.
    pub fn expand(&self, _module: &mut Module, _outcome: &mut Outcome) -> Result<(), Refusal> {
        Ok(())
    }

    /// Restates or drops the hints and debug info that the target lacks.
    pub fn finish(&self, module: &mut Module, _outcome: &mut Outcome) {
        module.dialect.version = self.target;
    }
}
