//! Facts about a module, which they never change: pointee types, allocations, call targets, points-to sets and provenance.

pub mod library;
pub mod mangling;
pub mod memory;
pub mod pointee;
pub mod points_to;
pub mod provenance;
