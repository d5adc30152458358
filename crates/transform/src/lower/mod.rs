//! Rewrites what an older LLVM lacks in terms of what it has.
//!
//! Whether a version has a construct comes from the tables of `pointee_ir`, and what it gets wrong from [`Defect`].
//! This module adds what to do about each.

mod abi;
mod constants;
mod data_layout;
mod defect;
mod expand;
mod fate;
mod finish;
mod machine;
mod quirks;
mod survey;
mod tables;
#[cfg(test)]
mod tests;

use std::fmt::Display;

use pointee_ir::{Align, DataLayout, Feature, Intrinsic, Module, Triple, Version, Versions};

use self::defect::Defect;
pub use self::quirks::{MathName, Quirks};
use crate::{Outcome, Refusal, rewrite};

type Emitter<'a, 'm> = rewrite::Emitter<'a, 'm, Lowering>;
type Site<'a, 'm> = rewrite::Site<'a, 'm, Lowering>;
type Rewriter<'a> = rewrite::Rewriter<'a, Lowering>;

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
    triple: Triple,
    repairs: abi::Repairs,
    /// Whether alias scopes lose the declarations that confine them to one iteration of a loop.
    loses_scopes: bool,
}

impl Lowering {
    /// Plans to lower a module for a version, or for a consumer that reads that version.
    pub fn new(module: &Module, target: Version, quirks: &Quirks) -> Self {
        let scopes = Intrinsic::ExperimentalNoaliasScopeDecl;
        let mut lowering = Self {
            source: module.dialect.version,
            target,
            quirks: *quirks,
            triple: module.triple.clone(),
            repairs: abi::Repairs::NONE,
            loses_scopes: (target.predates(scopes.versions()) || quirks.lacks_hint(module, scopes))
                && module.globals().any(|(_, global)| global.intrinsic() == Some(scopes)),
        };
        lowering.repairs = abi::Repairs::new(module, &lowering);
        lowering
    }

    /// Replaces the instructions, intrinsics, constants and types that the target lacks, or refuses them.
    ///
    /// Attributes, flags and debug info stay, since they are evidence of pointee types.
    pub fn expand(&self, module: &mut Module, outcome: &mut Outcome) -> Result<(), Refusal> {
        let unstated_layout = data_layout::complete(module, self);
        constants::replace_byte_types(module, self);
        machine::restate(module, self, outcome);
        fate::lower_flags(module, self, outcome);
        survey::survey(module, self, outcome);
        let found = expand::expand(module, self, outcome);
        abi::repair(module, self, found, outcome);
        data_layout::lower(module, self, outcome);
        if unstated_layout {
            module.set_data_layout(DataLayout::default());
        }
        outcome.check()
    }

    /// Restates or drops the hints and debug info that the target lacks.
    pub fn finish(&self, module: &mut Module, outcome: &mut Outcome) {
        finish::finish(module, self, outcome);
        module.dialect.version = self.target;
    }

    /// Whether a construct came after the target.
    #[inline]
    fn predates(&self, construct: impl Into<Versions>) -> bool {
        self.target.predates(construct)
    }

    /// Whether the module may rely on something that came after the target.
    #[inline]
    fn loses(&self, feature: impl Into<Versions>) -> bool {
        let versions = feature.into();
        self.target.predates(versions) && !self.source.predates(versions)
    }

    /// Whether the target has a defect on the module's machine.
    #[inline]
    fn suffers(&self, defect: Defect) -> bool {
        defect.versions(self.triple.arch).is_some_and(|versions| self.target.has(versions))
    }

    /// As [`suffers`](Self::suffers), but not if the module's own version has it too, and so has shaped the module.
    #[inline]
    fn regresses(&self, defect: Defect) -> bool {
        defect
            .versions(self.triple.arch)
            .is_some_and(|versions| self.target.has(versions) && self.source.lacks(versions))
    }

    /// The greatest alignment that the target can state.
    fn max_align(&self) -> Align {
        if self.predates(Feature::LargeAlignments) { Align::MAX_BEFORE_LLVM_14 } else { Align::covering(u64::MAX) }
    }

    /// Why a construct that came after the target is refused.
    fn needs(&self, construct: impl Display, versions: impl Into<Versions>) -> String {
        format!("{construct} needs {}, and has no equivalent in {}", versions.into().first, self.target)
    }

    /// Why a feature is refused, if the target lacks it.
    #[inline]
    fn feature_fault(&self, feature: Option<Feature>) -> Option<String> {
        feature.filter(|&feature| self.predates(feature)).map(|feature| self.needs(feature, feature))
    }
}
