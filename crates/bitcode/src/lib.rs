//! Reads and writes LLVM bitcode without LLVM.
//!
//! [`units`] finds the modules in a file of any supported kind, and [`Unit::read`] reads one. What is read is
//! safe to index, but only the verifier can tell whether it is well formed.

#[macro_use]
mod error;

mod codes;
mod container;
mod encoding;
mod read;
mod write;

pub use container::{Member, Unit, is_archive, is_binary, members, units};
pub use error::{Error, ErrorKind};
pub use write::write;
