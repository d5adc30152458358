//! What can go wrong, with the place where it does.

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::{fmt, io};

use bstr::ByteSlice;
use pointee_ir as ir;

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job was not done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}: {source}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The output could not be written.
    #[error("cannot write {}: {source}", path.as_deref().unwrap_or("the output".as_ref()).display())]
    Write {
        /// The file, unless the output is a stream.
        path: Option<PathBuf>,
        /// What the system said.
        source: io::Error,
    },
    /// The input is something other than LLVM IR.
    #[error("this is not LLVM IR: {what}")]
    NotIr {
        /// What it is instead.
        what: String,
        /// How to get IR.
        advice: &'static str,
    },
    /// Text that does not parse.
    #[error("{}:{}: {message}", excerpt.line(), excerpt.column())]
    Syntax {
        /// What was wrong, and what was expected.
        message: String,
        /// The line of the input.
        excerpt: Excerpt,
    },
    /// Bitcode that is damaged or too new, with the offset; or a module that bitcode cannot hold.
    #[error("{0}")]
    Bitcode(String),
    /// A module that breaks a rule of the IR.
    #[error("{message}{}", global.as_ref().map_or(String::new(), |name| format!(" (in {name})")))]
    Invalid {
        /// The rule, and how it is broken.
        message: String,
        /// The function or other global that breaks it, with its `@`.
        global: Option<String>,
        /// That global as pointee prints it, with the offending instruction marked.
        excerpt: Option<Excerpt>,
    },
    /// The input holds these modules, and none of them was picked.
    #[error("the input holds {} modules, and one must be picked", .0.len())]
    SeveralModules(Vec<String>),
    /// Some modules cannot be linked, for example since two define one symbol. The message names both.
    #[error("{0}")]
    Clash(String),
    /// The target cannot express these constructs.
    #[error("the target cannot express this module:{}", .0.iter().map(|obstacle| format!("\n  {obstacle}")).collect::<String>())]
    Refused(Vec<Obstacle>),
    /// The module has opaque pointers, and this version of LLVM needs typed ones.
    #[error("LLVM {0} needs typed pointers and the module has opaque ones, so it must go through `retype`")]
    NeedsRetyping(u8),
    /// The job takes opaque pointers, and the module has typed ones.
    #[error("the module has typed pointers already")]
    AlreadyTyped,
    /// A name or path that stands for nothing in the module, or for several things.
    #[error("{0}")]
    NotFound(String),
    /// A hint that cannot be followed.
    #[error("in line {line} of the hints: {message}")]
    Hint {
        /// Counted from 1.
        line: usize,
        /// What is wrong with it.
        message: String,
    },
    /// An argument that makes no sense, such as a version that cannot be written.
    #[error("{0}")]
    Argument(String),
    /// A fault of pointee's own: what it made does not verify.
    #[error("pointee made an invalid module, which is a bug: {0}")]
    Bug(Box<Error>),
    /// A fault of pointee's own: something that it relies on does not hold.
    #[error("pointee found one of its invariants broken, which is a bug: {0}")]
    BrokenInvariant(String),
}

/// Runs a job, and turns a panic in it into [`Error::BrokenInvariant`].
///
/// The jobs that turn a module into another do this themselves. The command, Python and C do it for every job.
pub fn catching_bugs<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Error::BrokenInvariant(text.unwrap_or("no message").into()))
    })
}

impl Error {
    /// Whether the fault is pointee's, and not the input's or the caller's.
    pub fn is_bug(&self) -> bool {
        matches!(self, Self::Bug(_) | Self::BrokenInvariant(_))
    }

    /// The lines that the error points at.
    pub fn excerpt(&self) -> Option<&Excerpt> {
        match self {
            Self::Syntax { excerpt, .. } => Some(excerpt),
            Self::Invalid { excerpt, .. } => excerpt.as_ref(),
            Self::Bug(error) => error.excerpt(),
            _ => None,
        }
    }

    pub(crate) fn invalid(module: &ir::Module, fault: pointee_verify::Fault) -> Self {
        let excerpt = fault.global.map(|global| {
            let listing = pointee_text::listing(module, global);
            let marked = listing.insts.iter().find(|(inst, _)| Some(*inst) == fault.inst);
            Excerpt::new(listing.text.as_bytes(), marked.map_or(0..0, |(_, span)| span.clone()), 2)
        });
        let global = fault.global.map(|global| format!("@{}", module[global].name()));
        Self::Invalid { message: fault.message, global, excerpt }
    }
}

impl From<pointee_transform::Refusal> for Error {
    fn from(refusal: pointee_transform::Refusal) -> Self {
        let public = |obstacle: pointee_transform::Obstacle| Obstacle {
            construct: obstacle.construct,
            global: obstacle.global.map(|name| format!("@{name}")),
            line: obstacle.line.map(SourceLine::new),
        };
        Self::Refused(refusal.obstacles.into_iter().map(public).collect())
    }
}

impl From<pointee_transform::link::Clash> for Error {
    fn from(clash: pointee_transform::link::Clash) -> Self {
        Self::Clash(clash.to_string())
    }
}

/// A few lines of IR with a part marked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// Whole lines.
    pub text: String,
    /// The number of the first, counted from 1.
    pub first_line: usize,
    /// The marked bytes of `text`.
    pub span: Range<usize>,
}

impl Excerpt {
    /// The line on which `span` starts, with `context` lines on either side.
    pub(crate) fn new(source: &[u8], span: Range<usize>, context: usize) -> Self {
        let (before, after) = source.split_at(span.start.min(source.len()));
        let line_starts = before.rfind_iter("\n").map(|newline| newline + 1);
        let (skipped, before) = before.split_at(line_starts.chain([0]).take(context + 1).last().unwrap_or(0));
        let line_ends: Vec<_> = after.find_iter("\n").chain([after.len()]).take(context + 1).collect();
        let (marked, after) = after[..line_ends[line_ends.len() - 1]].split_at(span.len().min(line_ends[0]));
        let [before, marked, after] = [before, marked, after].map(ByteSlice::to_str_lossy);
        Self {
            first_line: skipped.find_iter("\n").count() + 1,
            span: before.len()..before.len() + marked.len(),
            text: [before, marked, after].concat(),
        }
    }

    /// The line of the mark, counted from 1.
    pub fn line(&self) -> usize {
        self.first_line + self.text[..self.span.start].matches('\n').count()
    }

    /// The character at which the mark starts in its line, counted from 1.
    pub fn column(&self) -> usize {
        self.text[..self.span.start].chars().rev().take_while(|&c| c != '\n').count() + 1
    }
}

/// A construct that a target cannot express.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obstacle {
    /// The construct by name, and why it cannot be expressed.
    pub construct: String,
    /// The function or other global that has it, with its `@`.
    pub global: Option<String>,
    /// Where it is in the source, if the module has debug info.
    pub line: Option<SourceLine>,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.iter().try_for_each(|line| write!(f, "{line}: "))?;
        self.global.iter().try_for_each(|global| write!(f, "in {global}: "))?;
        f.write_str(&self.construct)
    }
}

/// A place in the program's source, from its debug info.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file, as the compiler was given it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, or 0 if it is not known.
    pub column: u16,
}

impl SourceLine {
    pub(crate) fn new(place: ir::debug::SourceLine) -> Self {
        Self { file: place.file.to_string(), line: place.line, column: place.column }
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if self.column == 0 { Ok(()) } else { write!(f, ":{}", self.column) }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_on_any_thread_becomes_a_bug() {
        let error = super::catching_bugs(|| Ok(rayon::join(|| (), || assert_eq!(1 + 1, 3, "arithmetic")))).unwrap_err();
        assert!(error.is_bug() && error.to_string().contains("arithmetic"), "{error}");
    }
}
