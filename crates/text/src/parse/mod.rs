//! The parser. It builds the IR directly, and checks only what the IR could not show the verifier.
//!
//! An [`Outline`] first finds each top-level entity, so that every name has its id before anything is parsed.
//! The [`reader`] then parses the entities a sort at a time, the numerous sorts in parallel.

mod attribute;
mod body;
mod call;
mod constant;
mod control;
mod debug_info;
mod directive;
mod global;
mod instruction;
mod lexer;
mod literal;
mod location;
mod memory;
mod metadata;
mod outline;
mod parser;
mod properties;
mod reader;
mod rules;
mod scope;
mod types;

use std::ops::Range;

use pointee_ir::limits::MAX_INPUT_BYTES;
use pointee_ir::{Module, Pointers, Version};

use outline::{Outline, Trust};

/// Why text could not be parsed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What was wrong, and what was expected.
    pub message: String,
    /// The offending bytes of the input.
    pub span: Range<usize>,
}

const TOO_OLD: &str =
    "this is the syntax from before LLVM 3.7, which is not read; assemble it with that version's `llvm-as` instead";

/// The error is boxed to keep the result of every small step in registers.
type Result<T> = std::result::Result<T, Box<Error>>;

#[cold]
fn fail<T>(span: impl Into<Range<usize>>, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Error { message: message.into(), span: span.into() }))
}

/// Parses a module by the rules of a version, or else of whichever dialect the text is in.
///
/// The module's dialect is that version. Without one it is 14 for typed pointers and 22 for opaque ones, moved as
/// far as the text's older or newer spellings require.
pub fn parse(source: &[u8], version: Option<Version>) -> std::result::Result<Module, Error> {
    if source.len() > MAX_INPUT_BYTES {
        return Err(Error { message: format!("the input is over the limit of {MAX_INPUT_BYTES} bytes"), span: 0..0 });
    }
    let opaque = version.map_or_else(|| lexer::has_token(source, "ptr"), |version| version > Version::LAST_TYPED);
    let may_be_opaque = || version.is_none() && !lexer::has_token(source, "*");
    let read = |trust| -> Result<Module> {
        let outline = Outline::new(source, trust)?;
        if !opaque {
            match reader::read(&outline, version, Pointers::Typed) {
                // Beside a construct that no typed version has, `i8*` is just an old way to say `ptr`.
                Ok(module) if module.dialect.version > Version::LAST_TYPED => {}
                // Text that spells no pointer type may be meant for either sort.
                Err(_) if may_be_opaque() => {}
                Ok(module) if has_layout_of_llvm_18(&module) && may_be_opaque() => {}
                typed => return typed,
            }
        }
        reader::read(&outline, version, Pointers::Opaque)
    };
    read(Trust::Lines).or_else(|_| read(Trust::Tokens)).map_err(|error| *error)
}

/// Since LLVM 18, x86 aligns `i128` to 16 bytes, and passes it otherwise than a typed version would.
fn has_layout_of_llvm_18(module: &Module) -> bool {
    module.triple.arch.is_x86() && module.data_layout().states("i128:128")
}
