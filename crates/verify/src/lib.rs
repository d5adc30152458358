//! Checks that LLVM IR is well formed, without LLVM.
//!
//! Readers reject only what the IR cannot hold, so the rules of LLVM's parser and bitcode reader are here as well
//! as those of its verifier. A rule that LLVM has not always had is a row of `Rule`.

#[macro_use]
mod fault;

mod attributes;
mod body;
mod checker;
mod constants;
mod debug;
mod graph;
mod intrinsics;
mod metadata;
mod module;
mod operation;
mod rule;
mod types;

use pointee_ir::{AttachmentKind, Global, Inst, Module, Pointers, Version};

use checker::Checker;
pub use fault::Fault;

/// What there is to know about a module that is valid.
#[derive(Debug)]
pub struct Findings {
    /// The version whose rules it meets. A newer one than its own excuses what its bitcode reader repairs.
    pub rules: Version,
    /// Why the debug info is invalid or outdated, and must be dropped.
    pub debug_info: Option<Fault>,
    /// Invalid attachments that a newer version drops as it reads the module.
    pub stale: Vec<(Global, Inst, AttachmentKind)>,
}

/// Checks a module by the rules of a version. What that version would upgrade as it reads the module is valid.
///
/// The fault is the first in the module's order, whatever the number of threads.
pub fn verify(module: &Module, rules: Version) -> Result<Findings, Fault> {
    Checker::new(module, rules).run().map_err(|fault| *fault)
}

/// Checks a module by the rules of its own version, or else by those of another that its dialect may stand for.
///
/// A module that states its version is never taken for an older one.
pub fn verify_as_written(module: &Module) -> Result<Findings, Fault> {
    let own = module.dialect.version;
    verify(module, own).or_else(|fault| {
        let kin = match module.dialect.pointers {
            Pointers::Typed => Version::OLDEST_WRITTEN.0..=Version::LAST_TYPED.0,
            Pointers::Opaque => Version::LAST_TYPED.0..=Version::CURRENT.0,
        };
        // Typed text is also what a current LLVM reads as opaque.
        let reader = module.dialect.is_typed().then_some(Version::CURRENT);
        let others = kin.rev().map(Version).chain(reader);
        let mut candidates = others.filter(|&other| other > own || other < own && !module.states_version);
        candidates.find_map(|other| verify(module, other).ok()).ok_or(fault)
    })
}
