//! Errors. They are boxed, so that a `Result` in the decoding loops stays in registers.

use std::fmt;

use pointee_ir::Version;

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

/// Why bytes could not be read as bitcode, or a module written.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    offset: Option<usize>,
    place: Option<String>,
}

/// The cause of an [`Error`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ErrorKind {
    /// The input is not bitcode, nor a container that could hold some.
    #[error("this is not LLVM bitcode")]
    NotBitcode,
    /// The input is an object file, an archive or another container, but holds no bitcode.
    #[error("this {container} holds no LLVM bitcode")]
    NoBitcode {
        /// What the input is.
        container: &'static str,
    },
    /// The bitcode comes from an LLVM that is too new, and uses something that is not known here.
    #[error("this bitcode was written by {producer}, and the newest that can be read is {}: {cause}", Version::NEWEST)]
    TooNew {
        /// What the bitcode says wrote it.
        producer: String,
        /// What was not understood.
        cause: String,
    },
    /// The input is damaged or breaks a limit.
    #[error("invalid bitcode: {0}")]
    Invalid(String),
    /// The module cannot be written in its dialect.
    #[error("cannot write bitcode: {0}")]
    Unwritable(String),
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The byte at which the fault was found, counted from the start of the bitcode.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    #[cold]
    pub(crate) fn invalid(cause: impl fmt::Display) -> Self {
        ErrorKind::Invalid(cause.to_string()).into()
    }

    #[cold]
    pub(crate) fn unwritable(cause: impl fmt::Display) -> Self {
        ErrorKind::Unwritable(cause.to_string()).into()
    }

    /// Adds the offset, unless a more exact one is known.
    #[cold]
    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    /// Adds the block or function, around whatever place is known.
    #[cold]
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Self {
        self.0.place = Some(match &self.0.place {
            Some(inner) => format!("{inner} of {place}"),
            None => place.to_string(),
        });
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.kind)?;
        match (self.0.offset, &self.0.place) {
            (Some(offset), Some(place)) => write!(f, " (at byte {offset}, in {place})"),
            (Some(offset), None) => write!(f, " (at byte {offset})"),
            (None, Some(place)) => write!(f, " (in {place})"),
            (None, None) => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Details { kind, offset: None, place: None }))
    }
}

impl From<pointee_bitstream::Error> for Error {
    #[cold]
    fn from(error: pointee_bitstream::Error) -> Self {
        Self::invalid(error.kind).at(error.offset)
    }
}

impl From<pointee_ir::typing::TypeError> for Error {
    #[cold]
    fn from(error: pointee_ir::typing::TypeError) -> Self {
        Self::invalid(error)
    }
}

/// An error about invalid input.
macro_rules! invalid {
    ($($format:tt)*) => { $crate::Error::invalid(format_args!($($format)*)) };
}

/// Returns an error about invalid input.
macro_rules! bail {
    ($($format:tt)*) => { return Err(invalid!($($format)*)) };
}

/// Returns an error about invalid input unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($format:tt)*) => {
        if !$condition {
            bail!($($format)*);
        }
    };
}
