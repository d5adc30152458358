//! What particular consumers need beyond their LLVM version.
//!
//! A consumer is a folder with a [`Profile`] and its passes, and a row in [`PROFILES`].

mod check;
mod cmpxchg;
mod nvvm;
mod spir;

use pointee_ir::{GlobalData, Module, Type, Version};

use crate::containing::Containing;
use crate::lower::Quirks;
use crate::{Obstacle, Outcome, Refusal};

/// Every profile.
pub static PROFILES: &[&Profile] = &[&nvvm::NVVM, &spir::SPIR];

/// A change to a module. It notes in the outcome what it cannot express.
type Pass = fn(&mut Module, &mut Outcome);

/// A consumer of old IR.
#[derive(Debug)]
pub struct Profile {
    /// The word after `--for`.
    pub name: &'static str,
    /// The LLVM version that the consumer reads.
    pub version: Version,
    /// The architectures of the triples that it takes, or none if it takes any.
    architectures: &'static [&'static str],
    pub(crate) quirks: Quirks,
    /// The passes on the input, whose pointers may be typed or opaque.
    pub(crate) before_lowering: &'static [Pass],
    /// The passes on the instructions and types of the target version, with the pointers of the input.
    pub(crate) before_typing: &'static [Pass],
    /// The types that it rejects, which are not to be wished for.
    rejects: check::TypeRule,
    /// The signature that the consumer demands of a declared function, given the typed one that it would get.
    pub(crate) signature: fn(&Module, &GlobalData, Type) -> Type,
    /// The passes on the typed and lowered module.
    pub(crate) last: &'static [Pass],
}

/// LLVM itself, which needs nothing more.
pub(crate) const LLVM: Profile = Profile {
    name: "llvm",
    version: Version::LAST_TYPED,
    architectures: &[],
    quirks: Quirks::NONE,
    before_lowering: &[],
    before_typing: &[],
    rejects: |_, _| None,
    signature: |_, _, typed| typed,
    last: &[],
};

impl Profile {
    /// The types that are, hold or point to one that the consumer rejects.
    pub(crate) fn shunned_types(&self, module: &Module) -> Containing {
        Containing::new(module, |ty| (self.rejects)(module, ty).is_some())
    }

    pub(crate) fn check_triple(&self, module: &Module) -> Result<(), Refusal> {
        let architecture = module.triple.arch_name();
        if self.architectures.is_empty() || self.architectures.iter().any(|taken| taken.as_bytes() == architecture) {
            return Ok(());
        }
        let (triple, name, taken) = (module.triple.text(), self.name, self.architectures.join(" or "));
        Err(Refusal {
            obstacles: vec![Obstacle::in_module(format!("the triple {triple:?}: `{name}` takes only {taken}"))],
        })
    }
}

pub(crate) fn run(passes: &[Pass], module: &mut Module, outcome: &mut Outcome) {
    for pass in passes {
        pass(module, outcome);
    }
}
