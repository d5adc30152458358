//! What can be wrong with a stream.

/// A fault in the container, and where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind} at byte {offset}")]
pub struct Error {
    /// The byte at which the faulty entry starts.
    pub offset: usize,
    /// The fault.
    pub kind: ErrorKind,
}

/// A fault in the container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ErrorKind {
    #[error("the data ends too early")]
    Truncated,
    #[error("a number has more than 64 bits")]
    NumberTooLong,
    #[error("a block has an impossible header")]
    BadBlockHeader,
    #[error("an abbreviation is not well formed")]
    BadAbbreviation,
    #[error("a record uses an abbreviation that is not defined")]
    UndefinedAbbreviation,
    #[error("a record has no usable code")]
    NoCode,
    #[error("a block has far more operands than bits")]
    TooManyOperands,
    #[error("an abbreviation does not say which block it is for")]
    AbbreviationWithoutBlock,
}
