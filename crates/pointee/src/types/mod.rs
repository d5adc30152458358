//! The recovered types, and the functions and values that they belong to.
//!
//! ```
//! use pointee::Module;
//!
//! let module = Module::read(
//!     "%pair = type { i32, double }
//!      define double @second(ptr %p) {
//!        %field = getelementptr %pair, ptr %p, i64 0, i32 1
//!        %v = load double, ptr %field
//!        ret double %v
//!      }",
//! )?;
//! let analysis = module.analyse();
//! let p = analysis.value("second:%p")?;
//! assert_eq!(&*p.answer().unwrap().ty, "%pair*");
//! assert_eq!(p.users()[0].field().unwrap().offset, 8);
//! # Ok::<(), pointee::Error>(())
//! ```

mod accesses;
mod describe;
mod explanation;
mod facts;
mod filter;
mod hints;
mod json;
mod listing;
mod locals;
mod objects;
pub(crate) mod path;
mod report;
mod walk;

use std::sync::OnceLock;

pub use accesses::{Access, Accesses};
pub use explanation::{Explanation, Rival, Step};
pub use facts::*;
pub use filter::Filter;
pub use hints::Hints;
pub use json::{JSON_VERSION, json_schema, write_json};
pub use listing::write_listing;
pub use objects::{Object, ObjectKind, Place, PointsTo};
use pointee_analysis::pointee::{self as recovery, Pointees};
pub use pointee_analysis::pointee::{Confidence, Evidence};
use pointee_analysis::points_to;
use pointee_ir::{self as ir, Global};
use pointee_text::Speller;
pub use walk::{Function, Value};

use self::describe::Calls;
use self::locals::{GlobalUsers, Locals};
use crate::{Error, Module, Result};

/// A module with its pointee types recovered. [`Module::analyse`] makes one.
pub struct Analysis<'m> {
    ir: &'m ir::Module,
    pointees: Pointees,
    speller: Speller<'m>,
    /// The rest is worked out when it is first wanted.
    locals: Box<[OnceLock<Box<Locals>>]>,
    global_users: OnceLock<GlobalUsers>,
    calls: OnceLock<Calls>,
    sets: OnceLock<Box<points_to::PointsTo>>,
}

impl Module {
    /// Recovers what each pointer points to.
    pub fn analyse(&self) -> Analysis<'_> {
        Analysis::new(&self.ir, recovery::recover(&self.ir))
    }

    /// As [`analyse`](Self::analyse), with the types of some pointers fixed.
    pub fn analyse_with(&self, hints: &Hints) -> Result<Analysis<'_>> {
        Ok(Analysis::new(&self.ir, hints.recover_in(&[&self.ir])?.remove(0)))
    }

    /// Attaches the recovered types to an opaque module as `!pointee` metadata, and changes nothing else.
    pub fn annotate(self, hints: &Hints) -> Result<Self> {
        if self.is_typed() {
            return Err(Error::AlreadyTyped);
        }
        let pointees = self.analyse_with(hints)?.pointees;
        self.transform(|ir, outcome| {
            pointee_transform::annotate(ir, &pointees, outcome);
            Ok(())
        })
    }
}

impl<'m> Analysis<'m> {
    /// Analyses each of some modules by itself. A hint must name something in at least one.
    ///
    /// A [`Program`](crate::Program) makes one module of the units that belong together.
    pub fn of_each(modules: &'m [Module], hints: &Hints) -> Result<Vec<Self>> {
        let modules: Vec<_> = modules.iter().map(|module| &*module.ir).collect();
        // The votes on types are serial, and so is the search for targets, which needs no types.
        let find_calls = || modules.iter().map(|module| points_to::indirect_calls(module)).collect::<Vec<_>>();
        let (recovered, calls) = rayon::join(|| hints.recover_in(&modules), find_calls);
        let analysis = |((&module, pointees), calls)| {
            let calls = OnceLock::from(Calls::new(module, &pointees, calls));
            Self { calls, ..Self::new(module, pointees) }
        };
        Ok(modules.iter().zip(recovered?).zip(calls).map(analysis).collect())
    }

    fn new(ir: &'m ir::Module, pointees: Pointees) -> Self {
        let locals = (0..ir.global_bound()).map(|_| OnceLock::new()).collect();
        Self {
            ir,
            pointees,
            speller: Speller::new(ir),
            locals,
            global_users: OnceLock::new(),
            calls: OnceLock::new(),
            sets: OnceLock::new(),
        }
    }

    fn locals(&self, function: Global) -> &Locals {
        self.locals[function.index()].get_or_init(|| Box::new(Locals::new(self.ir, function)))
    }

    fn sets(&self) -> &points_to::PointsTo {
        self.sets.get().unwrap_or_else(|| {
            let sets = Box::new(points_to::PointsTo::new(self.ir));
            self.sets.get_or_init(|| sets)
        })
    }

    fn calls(&self) -> &Calls {
        self.calls.get().unwrap_or_else(|| {
            // Outside the lock: a thread that waits for parallel work may steal a task that comes back here.
            let calls = Calls::new(self.ir, &self.pointees, points_to::indirect_calls(self.ir));
            self.calls.get_or_init(|| calls)
        })
    }
}

/// Text from a module, made safe to show on a terminal.
pub(crate) fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
