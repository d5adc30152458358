//! Taking records apart.

use pointee_bitstream::{Block, BlockInfo, Entry, Record};
use pointee_ir::limits::MAX_ADDRESS_SPACE;
use pointee_ir::{Align, BString, Vocabulary};

use crate::Error;
use crate::codes::block;
use crate::encoding::{decode_align, decode_signed};
use crate::error::Result;

/// Visits the records of a block that has no inner blocks of interest, and says where any error arose.
#[inline]
pub fn each_record(block: Block<'_>, info: &BlockInfo, mut visit: impl FnMut(Record<'_>) -> Result) -> Result {
    let mut reader = block.enter(info);
    let mut visit_all = || -> Result {
        while let Some(entry) = reader.next_entry()? {
            if let Entry::Record(record) = entry {
                visit(record).map_err(|error| error.at(record.offset))?;
            }
        }
        Ok(())
    };
    visit_all().map_err(|error| error.within(block::name(block.id)))
}

/// The characters of a string that is stored one to an operand.
pub fn text(characters: &[u64]) -> BString {
    characters.iter().map(|&character| character as u8).collect::<Vec<_>>().into()
}

/// Fails for a name that text could not spell.
#[inline]
pub fn check_name(name: &[u8]) -> Result {
    ensure!(!name.contains(&0), "a name holds a zero byte");
    Ok(())
}

/// The word of a vocabulary that has a code.
#[inline]
pub fn word<Word: Vocabulary>(code: u64, what: &str) -> Result<Word> {
    Word::from_code(code).ok_or_else(|| unknown(what, code))
}

#[cold]
pub fn unknown(what: &str, code: impl Into<u64>) -> Error {
    invalid!("{what} {} is not known", code.into())
}

/// The entry of a table that the input numbers.
#[inline]
pub fn entry<'a, T>(table: &'a [T], id: u64, what: &str) -> Result<&'a T> {
    usize::try_from(id).ok().and_then(|index| table.get(index)).ok_or_else(|| undefined(what, id))
}

/// As [`entry`], where the input counts from one and zero stands for none.
#[inline]
pub fn optional_entry<'a, T>(table: &'a [T], id: u64, what: &str) -> Result<Option<&'a T>> {
    id.checked_sub(1).map(|id| entry(table, id, what)).transpose()
}

#[cold]
pub fn undefined(what: &str, id: u64) -> Error {
    invalid!("{what} {id} is not defined")
}

pub fn address_space(number: u64) -> Result<u32> {
    ensure!(number <= MAX_ADDRESS_SPACE.into(), "address space {number} is above {MAX_ADDRESS_SPACE}");
    Ok(number as u32)
}

/// The operands of a record that are still to be read.
#[derive(Clone, Copy)]
pub struct Operands<'a>(pub &'a [u64]);

impl<'a> Operands<'a> {
    #[inline]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// The next operand, which older producers leave out.
    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.optional().ok_or_else(too_short)
    }

    #[inline]
    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.next()? != 0)
    }

    #[inline]
    pub fn align(&mut self) -> Result<Option<Align>> {
        decode_align(self.next()?)
    }

    pub fn signed(&mut self) -> Result<i64> {
        self.next().map(decode_signed)
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u64]> {
        usize::try_from(count).ok().and_then(|count| self.0.split_off(..count)).ok_or_else(too_short)
    }

    /// A count and that many operands.
    pub fn counted(&mut self) -> Result<&'a [u64]> {
        let count = self.next()?;
        self.take(count)
    }

    /// A string that ends with a zero.
    pub fn terminated(&mut self) -> Result<BString> {
        let length = self.0.iter().position(|&character| character == 0).ok_or_else(too_short)?;
        let characters = self.take(length as u64 + 1)?;
        Ok(text(&characters[..length]))
    }

    /// Fails if any operand is left.
    #[inline]
    pub fn finish(self) -> Result {
        ensure!(self.is_empty(), "a record has too many operands");
        Ok(())
    }
}

#[cold]
pub fn too_short() -> Error {
    invalid!("a record has too few operands")
}
