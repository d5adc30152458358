//! Captures, known address bits, pointer differences, round trips through integers, and heap blocks with one home.
//!
//! A [`Program`] indexes a valid module, typed or opaque, and says what each instruction does with each operand.
//! Every analysis is a walk over that: [`CaptureMap`] and [`Exposure`] go backwards from the uses of a value,
//! [`round_trips`] forwards from the casts, and [`homed_allocations`] forwards from an allocation.

mod addresses;
mod callee;
mod captures;
mod cells;
mod difference;
mod exposure;
mod heap;
mod high_bits;
mod known_bits;
mod library;
mod lint;
mod origins;
mod program;
mod role;
mod scan;
mod shape;
mod solver;

pub use addresses::{Addresses, Distance};
pub use captures::CaptureMap;
pub use difference::{Bases, Difference};
pub use exposure::{Exposure, Fate};
pub use heap::{Hindrance, HomedAllocation, StaticBlock, homed_allocations};
pub use known_bits::KnownBits;
pub use lint::{Finding, Problem, lint};
pub use origins::{Origins, round_trips};
pub use program::{Cast, Program, Site};
