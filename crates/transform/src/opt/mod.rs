//! Passes that simplify how a module uses pointers. Each takes typed or opaque IR and keeps its dialect.

mod difference;
mod fold_addresses;
mod heap_to_global;
mod ptrtoaddr;
mod unused;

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
    pub run: fn(&mut Module, &Options, &mut Outcome),
}

/// Every pass, in the order in which each helps the next.
pub static PASSES: &[Pass] = &[
    Pass {
        name: "heap-to-global",
        description: "Make a static object of a fixed-size allocation whose only home is one internal global",
        run: heap_to_global::run,
    },
    Pass {
        name: "fold-addresses",
        description: "Fold known address bits, and differences of pointers with one base",
        run: |module, _, outcome| fold_addresses::run(module, outcome),
    },
    Pass {
        name: "ptrtoaddr",
        description: "Rewrite each ptrtoint that need not expose provenance",
        run: |module, _, outcome| ptrtoaddr::run(module, outcome),
    },
];
