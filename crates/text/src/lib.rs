//! Parses and prints LLVM's textual IR without LLVM.

mod float;
mod numbering;
mod parse;
mod print;
mod words;

pub use numbering::Numbering;
pub use parse::{Error, parse};
pub use print::{Listing, Speller, listing, print, spell_type, spell_value};
