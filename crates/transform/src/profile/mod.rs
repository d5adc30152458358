//! What particular consumers need beyond their LLVM version.

use pointee_ir::Version;

/// A consumer of old IR.
#[derive(Debug)]
pub struct Profile {
    /// The word after `--for`.
    pub name: &'static str,
    /// The LLVM version that the consumer reads.
    pub version: Version,
}

/// Every profile.
pub static PROFILES: &[&Profile] = &[];
