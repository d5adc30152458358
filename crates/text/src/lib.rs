//! Parses and prints LLVM's textual IR without LLVM.

use std::io;
use std::ops::Range;

use pointee_ir::{Global, Inst, Module, Type, Version};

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

/// Prints a module in its own dialect.
pub fn print(_module: &Module, _out: &mut (dyn io::Write + Send)) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The spelling of a type.
pub fn spell_type(_module: &Module, ty: Type) -> String {
    format!("{ty:?}")
}

/// A global as text, for messages. It works on modules that do not verify.
pub struct Listing {
    /// The text of the global, with its body if it has one.
    pub text: String,
    /// Where each instruction is in the text.
    pub insts: Vec<(Inst, Range<usize>)>,
}

/// Lists one global.
pub fn listing(_module: &Module, _global: Global) -> Listing {
    Listing { text: String::new(), insts: Vec::new() }
}
