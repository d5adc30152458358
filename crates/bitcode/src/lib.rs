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

pub use container::{Unit, is_binary, units};
pub use error::{Error, ErrorKind};

/// The module as bitcode of its own dialect.
pub fn write(_module: &pointee_ir::Module) -> Result<Vec<u8>, Error> {
    bail!("bitcode cannot be written yet")
}
