//! Reading numbers of any width from bytes.

use crate::ErrorKind;

/// A cursor over bits, least significant first.
///
/// Reading past the end gives zeros, so that a caller checks [`overran`](Self::overran) once per record.
#[derive(Clone, Copy, Debug)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    /// A cursor at the first bit.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::at(bytes, 0)
    }

    pub(crate) fn at(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    /// The number of the next bit.
    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    /// Whether more was read than there is.
    #[inline]
    pub fn overran(&self) -> bool {
        self.position > self.bytes.len() * 8
    }

    pub(crate) fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    /// A number of `width` bits, at most 32.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// A number in chunks of `width` bits, whose top bit says that another follows.
    #[inline(always)]
    pub fn vbr(&mut self, width: u32) -> Result<u64, ErrorKind> {
        let more = 1 << (width - 1);
        let (mut value, mut shift) = (0, 0);
        while shift < 64 {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
            shift += width - 1;
        }
        Err(ErrorKind::NumberTooLong)
    }

    /// [`vbr`](Self::vbr) for the usual width, without a branch that depends on the number's length.
    #[inline(always)]
    pub fn vbr6(&mut self) -> Result<u64, ErrorKind> {
        let word = self.peek();
        let ends = !word & 0o4040_4040_4040_4040;
        if ends == 0 {
            return self.vbr(6);
        }
        self.position += ends.trailing_zeros() as usize + 1;
        let chunks = word & (ends ^ (ends - 1));
        let pairs = chunks & 0o0037_0037_0037_0037 | (chunks & 0o3700_3700_3700_3700) >> 1;
        let quads = pairs & 0o0000_1777_0000_1777 | (pairs & 0o1777_0000_1777_0000) >> 2;
        Ok(quads & 0xf_ffff | quads >> 24 << 20)
    }

    /// Moves to the next multiple of 32 bits.
    #[inline]
    pub(crate) fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    #[inline]
    pub(crate) fn skip(&mut self, bits: usize) {
        self.position += bits;
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.get(start..).unwrap_or_default().iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}
