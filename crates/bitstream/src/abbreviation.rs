//! Abbreviations: the layouts that a stream defines for its own records.

use crate::{Bits, ErrorKind, Sink};

/// How one number is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Not at all: it is always this.
    Literal(u64),
    /// In this many bits.
    Fixed(u32),
    /// In chunks of this many bits.
    Vbr(u32),
    /// As a letter, digit, `.` or `_` in six bits.
    Char6,
}

/// What follows the fixed part of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    /// Nothing.
    None,
    /// A count and that many numbers.
    Array(Encoding),
    /// A count and that many aligned bytes.
    Blob,
}

/// The layout of a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Abbreviation {
    /// The record's code.
    pub code: Encoding,
    /// Its first operands.
    pub operands: Vec<Encoding>,
    /// The others.
    pub rest: Rest,
}

/// The tags of an abbreviation's parts.
mod tag {
    pub const FIXED: u64 = 1;
    pub const VBR: u64 = 2;
    pub const ARRAY: u64 = 3;
    pub const CHAR6: u64 = 4;
    pub const BLOB: u64 = 5;
}

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// The place of each byte in [`CHAR6`], or more than 63.
const CHAR6_CODES: [u8; 256] = {
    let (mut codes, mut code) = ([u8::MAX; 256], 0);
    while code < CHAR6.len() {
        codes[CHAR6[code] as usize] = code as u8;
        code += 1;
    }
    codes
};

impl Encoding {
    #[inline(always)]
    pub(crate) fn read(self, bits: &mut Bits<'_>) -> Result<u64, ErrorKind> {
        match self {
            Self::Literal(value) => Ok(value),
            Self::Fixed(width) => Ok(bits.fixed(width)),
            Self::Vbr(6) => bits.vbr6(),
            Self::Vbr(width) => bits.vbr(width),
            Self::Char6 => Ok(CHAR6[bits.fixed(6) as usize].into()),
        }
    }

    #[inline(always)]
    fn fits(self, value: u64) -> bool {
        match self {
            Self::Literal(literal) => value == literal,
            Self::Fixed(width) => value >> width == 0,
            Self::Vbr(_) => true,
            Self::Char6 => value < 256 && CHAR6_CODES[value as usize] < 64,
        }
    }

    #[inline(always)]
    pub(crate) fn write(self, value: u64, sink: &mut Sink) {
        match self {
            Self::Literal(_) => {}
            Self::Fixed(width) => sink.fixed(value, width),
            Self::Vbr(6) => sink.vbr6(value),
            Self::Vbr(width) => sink.vbr(value, width),
            Self::Char6 => sink.fixed(CHAR6_CODES[usize::from(value as u8)].into(), 6),
        }
    }

    fn write_definition(self, sink: &mut Sink) {
        match self {
            Self::Literal(value) => {
                sink.fixed(1, 1);
                sink.vbr(value, 8);
            }
            Self::Fixed(width) | Self::Vbr(width) => {
                write_tag(if self == Self::Fixed(width) { tag::FIXED } else { tag::VBR }, sink);
                sink.vbr(width.into(), 5);
            }
            Self::Char6 => write_tag(tag::CHAR6, sink),
        }
    }

    /// Reads one part of a definition: an encoding, or the tag of an array or blob.
    fn read_definition(bits: &mut Bits<'_>) -> Result<Result<Self, u64>, ErrorKind> {
        if bits.fixed(1) == 1 {
            return Ok(Ok(Self::Literal(bits.vbr(8)?)));
        }
        Ok(match bits.fixed(3) {
            tag @ (tag::FIXED | tag::VBR) => Ok(match (tag, bits.vbr(5)?) {
                (_, 0) => Self::Literal(0),
                (tag::FIXED, width @ ..=32) => Self::Fixed(width as u32),
                (tag::VBR, width @ 2..=32) => Self::Vbr(width as u32),
                _ => return Err(ErrorKind::BadAbbreviation),
            }),
            tag::CHAR6 => Ok(Self::Char6),
            tag => Err(tag),
        })
    }
}

/// Writes the bit which says that a part is no literal, and what it is instead.
fn write_tag(tag: u64, sink: &mut Sink) {
    sink.fixed(tag << 1, 4);
}

impl Abbreviation {
    /// Whether a record without a blob can be written so.
    #[inline]
    pub(crate) fn fits(&self, code: u32, operands: &[u64]) -> bool {
        self.code == Encoding::Literal(code.into())
            && operands.split_at_checked(self.operands.len()).is_some_and(|(first, rest)| {
                let rest_fits = match self.rest {
                    Rest::None => rest.is_empty(),
                    Rest::Array(element) => rest.iter().all(|&value| element.fits(value)),
                    Rest::Blob => false,
                };
                rest_fits && self.operands.iter().zip(first).all(|(encoding, &value)| encoding.fits(value))
            })
    }

    pub(crate) fn write_definition(&self, sink: &mut Sink) {
        let (tag, element) = match self.rest {
            Rest::None => (None, None),
            Rest::Array(element) => (Some(tag::ARRAY), Some(element)),
            Rest::Blob => (Some(tag::BLOB), None),
        };
        sink.vbr((1 + self.operands.len() + tag.iter().len() + element.iter().len()) as u64, 5);
        [self.code].iter().chain(&self.operands).for_each(|encoding| encoding.write_definition(sink));
        tag.inspect(|&tag| write_tag(tag, sink));
        element.inspect(|element| element.write_definition(sink));
    }

    /// Reads a definition. One whose parts make no record is an error only if it is used: Zig defines such a one.
    pub(crate) fn read_definition(bits: &mut Bits<'_>) -> Result<Self, ErrorKind> {
        let count = bits.vbr(5)?;
        if count > bits.bytes().len() as u64 * 8 {
            return Err(ErrorKind::BadAbbreviation);
        }
        let parts = (0..count).map(|_| Encoding::read_definition(bits)).collect::<Result<Vec<_>, _>>()?;
        let (scalars, rest) = match &parts[..] {
            [scalars @ .., Err(tag::BLOB)] => (scalars, Rest::Blob),
            [scalars @ .., Err(tag::ARRAY), Ok(element)] if !matches!(element, Encoding::Literal(_)) => {
                (scalars, Rest::Array(*element))
            }
            scalars => (scalars, Rest::None),
        };
        Ok(match scalars.split_first().map(|(code, operands)| (*code, operands.iter().copied().collect())) {
            Some((Ok(code), Ok(operands))) => Self { code, operands, rest },
            _ => Self { code: Encoding::Literal(u64::MAX), operands: Vec::new(), rest: Rest::None },
        })
    }
}
