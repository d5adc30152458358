//! Facts about a module, which they never change: pointee types, allocations and provenance.

pub mod mangling;
pub mod pointee;
pub mod provenance;
