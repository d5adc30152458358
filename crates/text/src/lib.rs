//! Parses and prints LLVM's textual IR without LLVM.

mod float;
mod numbering;
mod print;
mod words;

use std::ops::Range;

use pointee_ir::{Module, Version};

pub use numbering::Numbering;
pub use print::{Listing, Speller, listing, print, spell_type, spell_value};

/// Why text could not be parsed.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What was wrong, and what was expected.
    pub message: String,
    /// The offending bytes of the input.
    pub span: Range<usize>,
}

/// Parses a module by the rules of a version, or else of whichever dialect the text is in.
pub fn parse(_source: &[u8], _version: Option<Version>) -> Result<Module, Error> {
    Err(Error { message: "text is not implemented".into(), span: 0..0 })
}
