//! Gives LLVM's opaque pointers their types back.
//!
//! pointee reads LLVM IR of any age without linking LLVM, recovers what each `ptr` points to, and writes IR
//! that an old LLVM accepts and that behaves the same.
//!
//! ```
//! use pointee::{Module, Target};
//!
//! let module = Module::read("define i32 @get(ptr %p) {\n %v = load i32, ptr %p\n ret i32 %v\n}")?;
//! let typed = module.retype(Target::llvm(14)?)?.to_text();
//! assert!(typed.contains("@get(i32* %p)"));
//! # Ok::<(), pointee::Error>(())
//! ```
//!
//! Work is spread over [rayon](https://docs.rs/rayon)'s current thread pool, and the results do not depend on
//! its size.

#![warn(missing_docs)]

mod archive;
pub mod calls;
mod error;
mod input;
mod module;
pub mod opt;
mod output;
mod paths;
mod program;
pub mod provenance;
mod read;
mod target;
pub mod types;
mod write;

pub use archive::{is_archive, rebuild_archive};
pub use error::{Error, Excerpt, Obstacle, Result, SourceLine, catching_bugs};
pub use module::{Log, Module};
pub use output::replace_file;
pub use paths::{InputPath, input_paths};
pub use pointee_transform::{Action, Change};
pub use program::Program;
pub use read::Reader;
pub use target::Target;
pub use write::Format;
