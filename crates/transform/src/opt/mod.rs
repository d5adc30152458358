//! Passes that simplify how a module uses pointers. Each takes typed or opaque IR and keeps its dialect.

mod difference;
mod fold_addresses;
mod heap_to_global;
mod ptrtoaddr;
mod unused;

use pointee_analysis::provenance::Program;
use pointee_ir::Module;

pub use difference::pointer_difference;

use crate::Outcome;

/// What the passes can be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The largest block, in bytes, that `heap-to-global` makes static.
    pub max_static_bytes: u64,
}

impl Options {
    pub const DEFAULT: Self = Self { max_static_bytes: 1 << 16 };
}

/// A pass, which counts in the outcome what it changes and what it leaves.
#[derive(Debug)]
pub struct Pass {
    /// The word after `--pass`.
    pub name: &'static str,
    pub description: &'static str,
    plan: fn(&Program<'_>, &Options, &mut Outcome) -> Option<Commit>,
}

/// What a pass has decided to do to the module that it looked at.
type Commit = Box<dyn FnOnce(&mut Module)>;

/// Every pass, in the order in which each helps the next.
pub static PASSES: &[Pass] = &[
    Pass {
        name: "heap-to-global",
        description: "Make a static object of a fixed-size allocation whose only home is one internal global",
        plan: heap_to_global::plan,
    },
    Pass {
        name: "fold-addresses",
        description: "Fold known address bits, and differences of pointers with one base",
        plan: |program, _, outcome| fold_addresses::plan(program, outcome),
    },
    Pass {
        name: "ptrtoaddr",
        description: "Rewrite each ptrtoint that need not expose provenance",
        plan: |program, _, outcome| ptrtoaddr::plan(program, outcome),
    },
];

/// Runs passes in order. They share one index of the module until one of them changes it.
pub fn run(module: &mut Module, passes: &[&Pass], options: &Options, outcome: &mut Outcome) {
    let mut passes = passes.iter();
    while passes.len() > 0 {
        let program = Program::new(module);
        if let Some(commit) = passes.find_map(|pass| (pass.plan)(&program, options, outcome)) {
            commit(module);
        }
    }
}
