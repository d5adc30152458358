//! Walking the entries of a block.

use std::collections::BTreeMap;

use crate::{Abbreviation, Bits, Encoding, Error, ErrorKind, Rest, SET_BLOCK_ID, TOP_LEVEL_WIDTH, builtin};

/// Literals take no bits, so without a bound a short stream could stand for any amount of work.
const MAX_OPERANDS_PER_BIT: usize = 4;

/// A block that has not been read.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// What kind of block it is.
    pub id: u32,
    width: u32,
    content: Bits<'a>,
    end: usize,
}

impl<'a> Block<'a> {
    /// The block that starts at a byte of a stream, outside any other.
    pub fn top_level(stream: &'a [u8], offset: usize) -> Result<Self, Error> {
        let mut bits = Bits::at(stream, offset * 8);
        let block = match bits.fixed(TOP_LEVEL_WIDTH) {
            builtin::ENTER_BLOCK => Self::skip(&mut bits, stream.len() * 8),
            _ if bits.overran() => Err(ErrorKind::Truncated),
            _ => Err(ErrorKind::BadBlockHeader),
        };
        block.map_err(|kind| Error { offset, kind })
    }

    /// Reads a block's header and moves past its content, which must end by `limit`.
    fn skip(bits: &mut Bits<'a>, limit: usize) -> Result<Self, ErrorKind> {
        let (id, width) = (bits.vbr(8)?, bits.vbr(4)?);
        bits.align();
        let length = bits.fixed(32) as usize * 32;
        let content = *bits;
        bits.skip(length);
        match (u32::try_from(id), width) {
            _ if bits.position() > limit => Err(ErrorKind::Truncated),
            (Ok(id), 1..=32) => Ok(Self { id, width: width as u32, content, end: bits.position() }),
            _ => Err(ErrorKind::BadBlockHeader),
        }
    }

    /// The bytes of the stream that the content takes.
    pub fn range(&self) -> std::ops::Range<usize> {
        self.content.position() / 8..self.end / 8
    }

    /// Starts reading the content.
    pub fn enter(self, info: &'a BlockInfo) -> Reader<'a> {
        Reader {
            bits: self.content,
            end: self.end,
            width: self.width,
            inherited: info.of(self.id),
            defined: Vec::new(),
            operands: Vec::with_capacity(64),
            allowance: (self.end - self.content.position()).saturating_mul(MAX_OPERANDS_PER_BIT),
        }
    }
}

/// The abbreviations that each kind of block starts with.
#[derive(Clone, Debug, Default)]
pub struct BlockInfo(pub(crate) BTreeMap<u32, Vec<Abbreviation>>);

impl BlockInfo {
    /// The id of the block that holds them.
    pub const ID: u32 = 0;

    /// No abbreviations for any block.
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Adds an abbreviation for a kind of block. A writer takes the first that fits a record.
    pub fn define(&mut self, block: u32, code: u32, operands: &[Encoding], rest: Rest) {
        let abbreviation = Abbreviation { code: Encoding::Literal(code.into()), operands: operands.to_vec(), rest };
        self.0.entry(block).or_default().push(abbreviation);
    }

    pub(crate) fn of(&self, block: u32) -> &[Abbreviation] {
        self.0.get(&block).map_or(&[], Vec::as_slice)
    }

    /// Reads that block.
    pub fn read(block: Block<'_>) -> Result<Self, Error> {
        let (mut info, none, mut target) = (Self::default(), Self::default(), None);
        let mut reader = block.enter(&none);
        loop {
            let offset = reader.position() / 8;
            let (ended, next_target) = match reader.next_entry()? {
                Some(Entry::Record(Record { code: SET_BLOCK_ID, operands, .. })) => {
                    (false, operands.first().and_then(|&id| u32::try_from(id).ok()))
                }
                entry => (entry.is_none(), target),
            };
            if !reader.defined.is_empty() {
                let target = target.ok_or(Error { offset, kind: ErrorKind::AbbreviationWithoutBlock })?;
                info.0.entry(target).or_default().append(&mut reader.defined);
            }
            if ended {
                return Ok(info);
            }
            target = next_target;
        }
    }
}

/// A code with its operands.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// What the record means within its block.
    pub code: u32,
    /// Its numbers.
    pub operands: &'a [u64],
    /// Its bytes, if its abbreviation has a blob.
    pub blob: &'a [u8],
    /// The byte of the stream in which it starts.
    pub offset: usize,
}

/// What a block holds.
#[derive(Clone, Copy, Debug)]
pub enum Entry<'stream, 'reader> {
    /// A record.
    Record(Record<'reader>),
    /// An inner block, which the reader has moved past.
    Block(Block<'stream>),
}

/// A position within one block.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    bits: Bits<'a>,
    end: usize,
    width: u32,
    inherited: &'a [Abbreviation],
    defined: Vec<Abbreviation>,
    operands: Vec<u64>,
    /// How many more operands the block may have.
    allowance: usize,
}

impl<'a> Reader<'a> {
    /// The bit of the stream at which the next entry starts.
    #[inline]
    pub fn position(&self) -> usize {
        self.bits.position()
    }

    /// The next record or block, or `None` at the block's end.
    #[inline]
    pub fn next_entry(&mut self) -> Result<Option<Entry<'a, '_>>, Error> {
        loop {
            let offset = self.position().min(self.end) / 8;
            let fail = |kind| Error { offset, kind };
            let id = self.bits.fixed(self.width);
            if self.position() > self.end {
                return Err(fail(ErrorKind::Truncated));
            }
            match id {
                builtin::END_BLOCK => return Ok(None),
                builtin::ENTER_BLOCK => {
                    return Ok(Some(Entry::Block(Block::skip(&mut self.bits, self.end).map_err(fail)?)));
                }
                builtin::DEFINE_ABBREVIATION => {
                    self.defined.push(Abbreviation::read_definition(&mut self.bits).map_err(fail)?);
                }
                _ => {
                    let (code, blob) = self.read_record(id).map_err(fail)?;
                    return Ok(Some(Entry::Record(Record { code, operands: &self.operands, blob, offset })));
                }
            }
        }
    }

    fn read_record(&mut self, id: u64) -> Result<(u32, &'a [u8]), ErrorKind> {
        // A copy stays in registers.
        let mut bits = self.bits;
        let (operands, mut blob) = (&mut self.operands, &[][..]);
        operands.clear();
        let (code, rest) = if id == builtin::UNABBREVIATED {
            (bits.vbr6()?, Rest::Array(Encoding::Vbr(6)))
        } else {
            let index = (id - builtin::COUNT) as usize;
            let abbreviation = (self.inherited.get(index))
                .or_else(|| self.defined.get(index - self.inherited.len()))
                .ok_or(ErrorKind::UndefinedAbbreviation)?;
            let code = abbreviation.code.read(&mut bits)?;
            for encoding in &abbreviation.operands {
                operands.push(encoding.read(&mut bits)?);
            }
            (code, abbreviation.rest)
        };
        if rest != Rest::None {
            let count = bits.vbr6()?;
            if count > self.end.saturating_sub(bits.position()) as u64 {
                return Err(ErrorKind::Truncated);
            }
            if let Rest::Array(element) = rest {
                for _ in 0..count {
                    operands.push(element.read(&mut bits)?);
                }
            } else {
                bits.align();
                let start = bits.position() / 8;
                blob = bits.bytes().get(start..start + count as usize).ok_or(ErrorKind::Truncated)?;
                bits.skip(blob.len() * 8);
                bits.align();
            }
        }
        self.bits = bits;
        self.allowance = self.allowance.checked_sub(operands.len()).ok_or(ErrorKind::TooManyOperands)?;
        if bits.position() > self.end {
            return Err(ErrorKind::Truncated);
        }
        Ok((u32::try_from(code).map_err(|_| ErrorKind::NoCode)?, blob))
    }
}
