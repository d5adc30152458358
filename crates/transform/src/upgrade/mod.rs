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

use pointee_ir::{Dialect, Module, Version};
use pointee_verify::Fault;

pub use strip::{strip_debug_info, strip_debug_info_as};

use crate::{Obstacle, Outcome, Refusal};

/// An upgrade under way.
struct Upgrade<'a> {
    module: &'a mut Module,
    /// The version that wrote the module.
    origin: Version,
    target: Dialect,
    obstacles: Vec<Obstacle>,
}

/// The version that made a change, what to call it, and the function that makes it and says how often.
type Step = (u8, &'static str, fn(&mut Upgrade<'_>) -> usize);

/// In order: all that needs a pointee comes before pointers turn opaque.
const STEPS: &[Step] = &[
    (4, "upgraded a debug-info node of LLVM 3", debug::legacy_nodes),
    (4, "turned a scalar TBAA type into an access tag", metadata::access_tags),
    (4, "renamed a loop hint", metadata::loop_hints),
    (5, "moved the linker options out of the module flags", metadata::linker_options),
    (5, "changed how a module flag is merged", metadata::flag_behaviors),
    (5, "extended the data layout", data_layout::extend),
    (7, "dropped attributes that do not fit their type", attributes::misfits),
    (9, "moved the mark of a main subprogram", debug::main_subprograms),
    (9, "gave constructors and destructors a data field", globals::structors),
    (9, "stated the type in `byval`, `sret` or `inalloca`", attributes::pointees),
    (12, "made an interrupt frame `byval`", attributes::interrupt_frames),
    (13, "stated an `elementtype`", attributes::element_types),
    (14, "cast an ifunc's resolver", globals::resolvers),
    (14, "dropped an empty \"clang.arc.attachedcall\" bundle", calls::empty_bundles),
    (15, "turned block addresses of `callbr` into label constraints", calls::label_constraints),
    (14, "made pointers opaque", types::opaque_pointers),
    (10, "respelled attributes", attributes::spellings),
    (15, "turned a constant expression into instructions", expressions::expand),
    (17, "moved a local import into its subprogram", debug::local_imports),
    (19, "stated an implicit section", globals::implicit_sections),
    (19, "dropped `inrange` on an index", types::index_ranges),
    (20, "turned `x86_mmx` into a vector", types::mmx),
    (4, "upgraded an intrinsic", intrinsics::upgrade),
    (4, "expanded a target's intrinsic", targets::expand),
    (15, "declared a target's intrinsic as it is called", targets::signatures),
];

/// Upgrades a valid module to a dialect no older than its own. It refuses what the newer LLVM would not read.
pub fn upgrade(module: &mut Module, target: Dialect, outcome: &mut Outcome) -> Result<(), Refusal> {
    let origin = module.dialect.version;
    if origin < target.version {
        drop_invalid_metadata(module, target.version, outcome)?;
    }
    let mut upgrade = Upgrade { module, origin, target, obstacles: Vec::new() };
    for &(_, change, step) in STEPS.iter().filter(|&&(since, ..)| target.version >= since) {
        outcome.count(change, step(&mut upgrade));
    }
    Refusal::check(upgrade.obstacles)?;
    module.dialect = target;
    if debug::is_legacy(origin) {
        drop_invalid_metadata(module, target.version, outcome)?;
    }
    Ok(())
}

/// Rules get stricter. What a version finds wrong with metadata it drops, and anything else it rejects.
fn drop_invalid_metadata(module: &mut Module, version: Version, outcome: &mut Outcome) -> Result<(), Refusal> {
    let findings = pointee_verify::verify(module, Some(version)).map_err(|fault| refusal(module, fault))?;
    outcome.count("dropped invalid `!tbaa` or `!prof`", metadata::drop_stale(module, &findings.stale));
    if let Some(flaw) = findings.debug_info {
        outcome.notes.push(format!("the debug info is dropped, as {version} would drop it: {flaw}"));
        outcome.count("dropped the debug info", 1);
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
    /// Whether the module is older than a change that its target has.
    fn crosses(&self, version: u8) -> bool {
        self.origin < version && self.target.version >= version
    }

    fn rises(&self) -> bool {
        self.origin < self.target.version
    }
}
