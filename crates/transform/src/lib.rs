//! Module to module: linking, upgrading, lowering by version, retyping, consumer profiles and the `opt` passes.
//!
//! Every transformation takes a valid module. After a refusal the module is in no defined state.

mod annotate;
mod attribute_lists;
mod branch_protection;
mod change;
mod constant_map;
mod containing;
mod detour;
pub mod link;
pub mod lower;
pub mod opt;
mod outcome;
mod padding;
pub mod profile;
mod program;
pub mod retype;
mod rewrite;
pub mod upgrade;

pub use annotate::{annotate, annotate_unit};
pub use change::{Action, Change};
pub use outcome::{Obstacle, Outcome, Refusal};
pub use program::Whole;
