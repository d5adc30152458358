//! One run of the verifier: the rules in force, and what all threads have found valid so far.

use std::fmt::Display;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use pointee_ir::{AttachmentKind, Feature, Global, Inst, Module, Type, Types, Version, Versions};
use rayon::prelude::*;

use crate::Findings;
use crate::body::{BodyChecker, Callee, Scratch};
use crate::debug::DebugInfo;
use crate::fault::{Check, Locate};

pub(crate) struct Checker<'a> {
    pub module: &'a Module,
    pub types: &'a Types,
    /// The version whose verdict is wanted.
    pub rules: Version,
    /// The version that wrote the module, if that is older. `rules` upgrades what has changed since.
    pub origin: Version,
    pub debug: DebugInfo,
    /// By type: whether it, or a part of its spelling, is invalid.
    pub invalid_types: Vec<bool>,
    pub has_target_types: bool,
    /// By global.
    pub callees: Vec<Callee>,
    pub valid_constants: Memo,
    pub valid_function_sets: Memo,
    /// By node, with a bit for each use that it is valid for.
    pub valid_nodes: Memo,
    pub stale: Mutex<Vec<(Global, Inst, AttachmentKind)>>,
}

/// Eight bits for each id. Only success is recorded, so the fault that is found does not depend on timing.
pub(crate) struct Memo(Vec<AtomicU8>);

impl Memo {
    fn new(ids: usize) -> Self {
        Self(std::iter::repeat_with(AtomicU8::default).take(ids).collect())
    }

    #[inline]
    pub fn has(&self, id: usize, bit: u8) -> bool {
        self.0.get(id).is_some_and(|bits| bits.load(Relaxed) & 1 << bit != 0)
    }

    /// Threads that race may lose a bit, which only costs a second check.
    #[inline]
    pub fn set(&self, id: usize, bit: u8) {
        if let Some(bits) = self.0.get(id) {
            bits.store(bits.load(Relaxed) | 1 << bit, Relaxed);
        }
    }

    /// Runs a check unless it has passed before.
    #[inline]
    pub fn once(&self, id: usize, bit: u8, check: impl FnOnce() -> Check) -> Check {
        if !self.has(id, bit) {
            check()?;
            self.set(id, bit);
        }
        Ok(())
    }
}

impl<'a> Checker<'a> {
    pub fn new(module: &'a Module, rules: Version) -> Self {
        let mut checker = Self {
            module,
            types: &module.types,
            rules,
            origin: rules.min(module.dialect.version),
            debug: DebugInfo::of(module),
            invalid_types: Vec::new(),
            has_target_types: false,
            callees: Vec::new(),
            valid_constants: Memo::new(module.constants.id_bound()),
            valid_function_sets: Memo::new(module.attrs.id_bounds().0),
            valid_nodes: Memo::new(module.metadata.id_bound()),
            stale: Mutex::default(),
        };
        checker.survey_types();
        checker.survey_globals();
        checker
    }

    pub fn run(self) -> Check<Findings> {
        self.module_level()?;
        let verdicts: Vec<_> = (self.module.par_bodies())
            .map_init(Scratch::default, |scratch, (function, body)| {
                self.global(function)?;
                BodyChecker::check(&self, function, body, scratch).in_global(function)
            })
            .collect();
        let mut flaw = None;
        for verdict in verdicts {
            flaw = flaw.or(verdict?);
        }
        let debug_info = self.metadata_nodes(flaw)?.map(|flaw| *flaw);
        let mut stale = self.stale.into_inner().unwrap_or_default();
        stale.sort_by_key(|&(function, inst, _)| (function, inst));
        Ok(Findings { rules: self.rules, debug_info, stale })
    }

    /// Fails for a construct that is newer than the rules. One that they have dropped, they upgrade.
    #[inline]
    pub fn available(&self, versions: Versions, construct: impl Display) -> Check {
        forbid!(self.rules.predates(versions), "{construct} needs {}, but this is {}", versions.first, self.rules);
        Ok(())
    }

    /// Fails for the first of some features that is newer than the rules.
    #[inline]
    pub fn features(&self, features: impl IntoIterator<Item = Feature>) -> Check {
        features.into_iter().try_for_each(|feature| self.available(feature.into(), feature))
    }

    pub fn spell(&self, ty: Type) -> String {
        format!("`{}`", pointee_text::spell_type(self.module, ty))
    }

    /// Fails unless `what` has the expected type.
    #[inline]
    pub fn expect_type(&self, what: impl Display, found: Type, expected: Type) -> Check {
        ensure!(found == expected, "{what} is {}, but must be {}", self.spell(found), self.spell(expected));
        Ok(())
    }
}
