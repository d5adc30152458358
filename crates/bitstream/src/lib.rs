//! The container format of LLVM bitcode: blocks, abbreviations and records. It knows nothing of IR.
//!
//! A [`Reader`] walks one block. It hands out each inner [`Block`] unread, so a caller may skip it, keep it
//! for later or give it to another thread. A [`Writer`] picks each record's abbreviation itself.

mod abbreviation;
mod bits;
mod error;
mod reader;
mod sink;
mod writer;

pub use abbreviation::{Abbreviation, Encoding, Rest};
pub use bits::Bits;
pub use error::{Error, ErrorKind};
pub use reader::{Block, BlockInfo, Entry, Reader, Record};
pub use sink::Sink;
pub use writer::Writer;

/// The abbreviation ids that every block has.
mod builtin {
    pub const END_BLOCK: u64 = 0;
    pub const ENTER_BLOCK: u64 = 1;
    pub const DEFINE_ABBREVIATION: u64 = 2;
    pub const UNABBREVIATED: u64 = 3;
    pub const COUNT: u64 = 4;
}

/// The width of abbreviation ids outside any block.
const TOP_LEVEL_WIDTH: u32 = 2;

/// The record of a [`BlockInfo`] that says which block the next abbreviations are for.
const SET_BLOCK_ID: u32 = 1;
