//! The passes of [`Module::opt`], which simplify how a module uses pointers.
//!
//! ```
//! use pointee::Module;
//! use pointee::opt::{Options, Pass};
//!
//! let source = "define i1 @even(ptr %p) {\n %a = ptrtoint ptr %p to i64\n %low = and i64 %a, 1\n \
//!               %even = icmp eq i64 %low, 0\n ret i1 %even\n}";
//! let module = Module::read(source)?.opt(&[Pass::named("ptrtoaddr")?], Options::default())?;
//! assert!(module.to_text().contains("ptrtoaddr ptr %p"));
//! # Ok::<(), pointee::Error>(())
//! ```

use pointee_transform::opt::{self, PASSES};

use crate::{Error, Module, Result};

/// One pass.
#[derive(Clone, Copy, Debug)]
pub struct Pass(&'static opt::Pass);

impl Pass {
    /// Every pass, in the order in which each helps the next.
    pub fn all() -> impl Iterator<Item = Self> {
        PASSES.iter().map(Self)
    }

    /// The pass with a name.
    pub fn named(name: &str) -> Result<Self> {
        Self::all().find(|pass| pass.name() == name).ok_or_else(|| {
            let known = Self::all().map(Self::name).collect::<Vec<_>>().join(", ");
            Error::Argument(format!("there is no pass {name:?}; there are: {known}"))
        })
    }

    /// The word after `--pass`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// What it does, in one line.
    pub fn description(self) -> &'static str {
        self.0.description
    }
}

/// What the passes can be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options(opt::Options);

impl Default for Options {
    fn default() -> Self {
        Self(opt::Options::DEFAULT)
    }
}

impl Options {
    /// The largest block, in bytes, that `heap-to-global` makes static.
    pub fn max_static_bytes(self) -> u64 {
        self.0.max_static_bytes
    }

    /// The same options with another [`max_static_bytes`](Self::max_static_bytes).
    pub fn with_max_static_bytes(mut self, bytes: u64) -> Self {
        self.0.max_static_bytes = bytes;
        self
    }
}

impl Module {
    /// Runs passes in order. The module keeps its dialect, and its [`log`](Self::log) says what changed and why a
    /// candidate was left.
    pub fn opt(self, passes: &[Pass], options: Options) -> Result<Self> {
        self.transform(|ir, outcome| {
            opt::run(ir, &passes.iter().map(|pass| pass.0).collect::<Vec<_>>(), &options.0, outcome);
            Ok(())
        })
    }
}
