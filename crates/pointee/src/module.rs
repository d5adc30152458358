//! A verified module, and the jobs that turn it into another.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use pointee_ir::{self as ir, Dialect, Pointers, Version};
use pointee_transform::{Outcome, Refusal, lower, retype, upgrade};

use crate::target::version_in;
use crate::types::Hints;
use crate::{Change, Error, Reader, Result, Target, catching_bugs};

/// A module of LLVM IR that has passed the verifier.
#[derive(Clone)]
pub struct Module {
    pub(crate) ir: Box<ir::Module>,
    pub(crate) log: Log,
    pub(crate) file: Option<String>,
    /// The member of an archive that held it.
    pub(crate) member: Option<String>,
}

/// What has happened to a module since its bytes were read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Log {
    /// What was wrong with the input, and was dropped as LLVM would drop it.
    pub warnings: Vec<String>,
    /// What the user must know or do, such as an option to give the consumer.
    pub notes: Vec<String>,
    /// How often each construct was lowered, upgraded or dropped.
    pub changes: BTreeMap<Change, usize>,
}

impl Log {
    pub(crate) fn record(&mut self, outcome: Outcome) {
        for (change, count) in outcome.changes() {
            *self.changes.entry(change.clone()).or_default() += count;
        }
        self.notes.extend(outcome.notes);
    }
}

impl Module {
    /// Reads and verifies text or bitcode. A [`Reader`] has more options.
    pub fn read(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Reader::default().read(bytes.as_ref())
    }

    /// Reads and verifies a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Reader::default().open(path)
    }

    pub(crate) fn new(ir: ir::Module, log: Log) -> Self {
        Self { ir: Box::new(ir), log, file: None, member: None }
    }

    /// What messages call the module: `main.o` or `libz.a(adler32.o)`, or without a file its `source_filename`.
    pub fn name(&self) -> String {
        match (&self.file, &self.member) {
            (Some(file), Some(member)) => format!("{file}({member})"),
            (Some(name), None) | (None, Some(name)) => name.clone(),
            (None, None) => format!("{:?}", self.ir.source_filename),
        }
    }

    /// The file that it was read from, unless it was read from bytes or linked.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The major version of LLVM whose dialect the module is in, and will be written in.
    pub fn llvm(&self) -> u8 {
        self.ir.dialect.version.0
    }

    /// Whether pointers are spelled `i32*` rather than `ptr`.
    pub fn is_typed(&self) -> bool {
        self.ir.dialect.is_typed()
    }

    /// What was dropped, lowered or noted so far.
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// Recovers the pointee types and rewrites the module for an LLVM that needs them.
    ///
    /// The result behaves the same. What the target cannot express gives [`Error::Refused`].
    pub fn retype(self, target: Target) -> Result<Self> {
        self.retype_with(target, &Hints::default())
    }

    /// As [`retype`](Self::retype), with the types of some pointers fixed. Typed input takes no hints.
    pub fn retype_with(self, target: Target, hints: &Hints) -> Result<Self> {
        let hints = hints.checked_for(&self)?;
        if self.is_typed() && !hints.is_empty() {
            return Err(Error::AlreadyTyped);
        }
        self.transform(|ir, outcome| retype::retype(ir, target.version, target.profile, &hints, outcome))
    }

    /// Rewrites the module for another version of LLVM, from 7 up, without inferring anything.
    ///
    /// Typed pointers become opaque from LLVM 15 on. The other way needs [`retype`](Self::retype).
    pub fn convert(self, llvm: u8) -> Result<Self> {
        let target = Dialect::of(version_in(Version::OLDEST_WRITTEN..=Version::NEWEST, llvm, "`convert` writes")?);
        let own = self.ir.dialect;
        if target.is_typed() && own.pointers == Pointers::Opaque {
            return Err(Error::NeedsRetyping(llvm));
        }
        self.transform(|ir, outcome| {
            upgrade::upgrade(ir, Dialect { version: target.version.max(own.version), ..target }, outcome)?;
            if target.version < own.version { lower::lower(ir, target.version, outcome) } else { Ok(()) }
        })
    }

    /// Runs a transformation, logs what it did and verifies the result.
    pub(crate) fn transform(
        mut self,
        run: impl FnOnce(&mut ir::Module, &mut Outcome) -> Result<(), Refusal>,
    ) -> Result<Self> {
        let mut outcome = Outcome::default();
        catching_bugs(|| {
            run(&mut self.ir, &mut outcome)?;
            self.verify_own_work()
        })?;
        self.log.record(outcome);
        Ok(self)
    }

    pub(crate) fn verify_own_work(&self) -> Result<()> {
        let verdict = pointee_verify::verify(&self.ir, self.ir.dialect.version);
        let fault = verdict.map_or_else(Some, |findings| findings.debug_info);
        fault.map_or(Ok(()), |fault| Err(Error::Bug(Box::new(Error::invalid(&self.ir, fault)))))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Module");
        summary.field("source", &self.ir.source_filename).field("dialect", &self.ir.dialect).finish_non_exhaustive()
    }
}
