//! Brings an old module up to a newer dialect, as LLVM does when it reads one.
//!
//! Each step looks for its own old construct, since producers mix the spellings of several versions, and finds out
//! from a pool or from the list of globals that there is nothing to do.

mod attributes;
mod calls;
mod data_layout;
mod debug;
mod expressions;
mod globals;
mod intrinsics;
mod metadata;
mod names;
mod strip;
mod targets;
mod types;

use pointee_ir::{Dialect, Feature, Module, Version};
use pointee_verify::Fault;

pub use strip::{strip_debug_info, strip_debug_info_as};

use crate::{Action, Obstacle, Outcome, Refusal, branch_protection};

/// An upgrade under way.
struct Upgrade<'a> {
    module: &'a mut Module,
    /// The version that wrote the module.
    origin: Version,
    target: Dialect,
    outcome: &'a mut Outcome,
}

/// One change that LLVM has made to the IR.
struct Step {
    /// The version that made it.
    since: Version,
    /// What it changes, for the log.
    construct: &'static str,
    /// Makes the change, and says how often.
    run: fn(&mut Upgrade<'_>) -> usize,
}

const fn step(since: u8, construct: &'static str, run: fn(&mut Upgrade<'_>) -> usize) -> Step {
    Step { since: Version(since), construct, run }
}

/// In order: all that needs a pointee comes before pointers turn opaque.
const STEPS: &[Step] = &[
    step(4, "a debug-info node of LLVM 3", debug::legacy_nodes),
    step(4, "a scalar TBAA type to an access tag", metadata::access_tags),
    step(4, "the name of a loop hint", metadata::loop_hints),
    step(5, "the linker options in the module flags", metadata::linker_options),
    step(5, "how a module flag is merged", metadata::flag_behaviors),
    step(7, "attributes that do not fit their type", attributes::misfits),
    step(9, "the mark of a main subprogram", debug::main_subprograms),
    step(9, "constructors or destructors without a data field", globals::structors),
    step(9, "`byval`, `sret` or `inalloca` without a type", attributes::pointees),
    step(12, "an interrupt frame to `byval`", attributes::interrupt_frames),
    step(13, "a pointee to an `elementtype`", attributes::element_types),
    step(14, "the type of an ifunc's resolver", globals::resolvers),
    step(14, "an empty \"clang.arc.attachedcall\" bundle", calls::empty_bundles),
    step(15, "block addresses of `callbr` to label constraints", calls::label_constraints),
    step(14, "typed pointers to opaque ones", types::opaque_pointers),
    step(10, "the spelling of attributes", attributes::spellings),
    step(15, "a constant expression to instructions", expressions::expand),
    step(16, "the DLL storage of a local symbol", globals::local_storage),
    step(17, "a local import into its subprogram", debug::local_imports),
    step(12, "the branch protection of a function", |upgrade| {
        branch_protection::restate(upgrade.module, upgrade.origin, upgrade.target.version)
    }),
    step(19, "an implicit section", globals::implicit_sections),
    step(19, "a GEP with `inrange` on an index", types::index_ranges),
    step(20, "`x86_mmx` to a vector", types::mmx),
    step(5, "the data layout", data_layout::extend),
    step(4, "an intrinsic", intrinsics::upgrade),
    step(4, "a target's intrinsic to instructions", targets::expand),
    step(15, "the declaration of a target's intrinsic", targets::signatures),
];

/// Upgrades a valid module to a dialect no older than its own. It refuses what the newer LLVM would not read.
pub fn upgrade(module: &mut Module, target: Dialect, outcome: &mut Outcome) -> Result<(), Refusal> {
    let origin = module.dialect.version;
    if origin < target.version {
        drop_invalid_metadata(module, target.version, outcome)?;
    }
    let mut upgrade = Upgrade { module, origin, target, outcome };
    for step in STEPS.iter().filter(|step| target.version >= step.since) {
        let times = (step.run)(&mut upgrade);
        upgrade.outcome.count(Action::Upgraded.phrase(step.construct), times);
    }
    outcome.check()?;
    module.dialect = target;
    if origin.has(Feature::LegacyDebugInfo) {
        drop_invalid_metadata(module, target.version, outcome)?;
    }
    Ok(())
}

/// Rules get stricter. What a version finds wrong with metadata it drops, and anything else it rejects.
fn drop_invalid_metadata(module: &mut Module, version: Version, outcome: &mut Outcome) -> Result<(), Refusal> {
    let findings = pointee_verify::verify(module, version).map_err(|fault| refusal(module, fault))?;
    outcome.count(Action::Dropped.phrase("invalid `!tbaa` or `!prof`"), metadata::drop_stale(module, &findings.stale));
    if let Some(flaw) = findings.debug_info {
        outcome.notes.push(format!("the debug info is dropped, as {version} would drop it: {flaw}"));
        outcome.count(Action::Dropped.phrase("the debug info"), 1);
        strip_debug_info_as(module, version);
    }
    Ok(())
}

fn refusal(module: &Module, fault: Fault) -> Refusal {
    let obstacle = match fault.global {
        Some(global) => Obstacle::at(module, global, module.body(global).zip(fault.inst), fault.message),
        None => Obstacle::in_module(fault.message),
    };
    Refusal { obstacles: vec![obstacle] }
}

impl Upgrade<'_> {
    /// Whether the module's version lacks a feature that the target has.
    fn gains(&self, feature: Feature) -> bool {
        self.origin.lacks(feature) && self.target.version.has(feature)
    }

    /// Whether the module's version has a feature that the target no longer has.
    fn outgrows(&self, feature: Feature) -> bool {
        self.origin.has(feature) && self.target.version.lacks(feature)
    }

    fn rises(&self) -> bool {
        self.origin < self.target.version
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::STEPS;

    #[test]
    fn every_step_has_a_file_test() {
        let cases = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../cli/tests/cases/upgrade")).unwrap();
        let logs: String = cases.map(|case| fs::read_to_string(case.unwrap().path()).unwrap()).collect();
        let constructs = STEPS.iter().map(|step| step.construct);
        let untested: Vec<_> =
            constructs.filter(|construct| !logs.contains(&format!("upgraded {construct}\n"))).collect();
        assert_eq!(untested, [""; 0]);
    }
}
