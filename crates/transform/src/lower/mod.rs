//! Rewrites what an older LLVM lacks in terms of what it has.
//!
//! Whether a version has a construct comes from the tables of `pointee_ir`. This module adds what to do when it
//! has not, and what old back ends get wrong.

mod abi;
mod constants;
mod containing;
mod data_layout;
mod emit;
mod expand;
mod finish;
pub(crate) mod imports;
mod platform;
mod quirks;
mod report;
mod survey;
mod tables;

use pointee_ir::{DataLayout, Intrinsic, Module, Version, Versions};

use platform::Platform;
pub use quirks::{MathName, Quirks};

use crate::{Outcome, Refusal};

/// Lowers a typed or opaque module to a version no newer than its own. Its pointers stay as they are.
pub fn lower(module: &mut Module, target: Version, outcome: &mut Outcome) -> Result<(), Refusal> {
    if target < module.dialect.version {
        let lowering = Lowering::new(module, target, &Quirks::NONE);
        lowering.expand(module, outcome)?;
        lowering.finish(module, outcome);
    }
    Ok(())
}

/// A lowering in two stages, between which pointee types can be recovered.
pub struct Lowering {
    source: Version,
    target: Version,
    quirks: Quirks,
    platform: Platform,
    repairs: abi::Repairs,
    /// Whether alias scopes lose the declarations that confine them to one iteration of a loop.
    loses_scopes: bool,
}

impl Lowering {
    /// Plans to lower a module for a version, or for a consumer that reads that version.
    pub fn new(module: &Module, target: Version, quirks: &Quirks) -> Self {
        let platform = Platform::of(&module.triple);
        let scopes = Intrinsic::ExperimentalNoaliasScopeDecl;
        Self {
            source: module.dialect.version,
            target,
            quirks: *quirks,
            platform,
            repairs: abi::Repairs::new(module, platform, target),
            loses_scopes: (target < scopes.versions().first || quirks.lacks_hint(module, scopes))
                && module.globals().any(|(_, global)| global.intrinsic() == Some(scopes)),
        }
    }

    /// Replaces the instructions, intrinsics, constants and types that the target lacks, or refuses them.
    ///
    /// Attributes, flags and debug info stay, since they are evidence of pointee types.
    pub fn expand(&self, module: &mut Module, outcome: &mut Outcome) -> Result<(), Refusal> {
        let mut report = report::Report::default();
        let unstated_layout = data_layout::complete(module, self);
        constants::replace_byte_types(module, self);
        survey::survey(module, self, &mut report);
        let found = expand::expand(module, self, &mut report);
        abi::repair(module, self, found, &mut report);
        data_layout::lower(module, self, &mut report);
        if unstated_layout {
            module.set_data_layout(DataLayout::default());
        }
        report.conclude(outcome)
    }

    /// Restates or drops the hints and debug info that the target lacks.
    pub fn finish(&self, module: &mut Module, outcome: &mut Outcome) {
        finish::finish(module, self).publish(outcome);
        module.dialect.version = self.target;
    }

    /// Whether a construct came after the target.
    fn predates(&self, versions: Versions) -> bool {
        self.target < versions.first
    }

    /// Whether the module relies on something that LLVM has done since `version`, and the target does not.
    fn crosses(&self, version: u8) -> bool {
        self.target < version && self.source >= version
    }

    /// Why a construct that came with `version` is refused.
    fn needs(&self, construct: impl std::fmt::Display, version: Version) -> String {
        format!("{construct} needs {version}, and has no equivalent in {}", self.target)
    }
}
