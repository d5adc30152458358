//! Writing numbers of any width to bytes.

/// A growing run of bits, least significant first.
#[derive(Clone, Debug, Default)]
pub struct Sink {
    bytes: Vec<u8>,
    /// The bits that do not fill a word yet.
    partial: u64,
    partial_width: u32,
}

impl Sink {
    /// A number that fits `width` bits, at most 64.
    #[inline(always)]
    pub fn fixed(&mut self, value: u64, width: u32) {
        let (word, filled) = (self.partial | value << self.partial_width, self.partial_width + width);
        if filled < 64 {
            self.partial = word;
        } else {
            self.bytes.extend_from_slice(&word.to_le_bytes());
            self.partial = value >> 1 >> (63 - self.partial_width);
        }
        self.partial_width = filled % 64;
    }

    /// A number in chunks of `width` bits, whose top bit says that another follows.
    #[inline]
    pub fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    /// [`vbr`](Self::vbr) for the usual width, without a branch that depends on the number's length.
    #[inline(always)]
    pub fn vbr6(&mut self, value: u64) {
        if value >> 40 != 0 {
            return self.vbr(value, 6);
        }
        let quads = value & 0xf_ffff | value >> 20 << 24;
        let pairs = quads & 0o0000_1777_0000_1777 | quads << 2 & 0o1777_0000_1777_0000;
        let chunks = pairs & 0o0037_0037_0037_0037 | pairs << 1 & 0o3700_3700_3700_3700;
        let before_last = (chunks | 1).ilog2() / 6 * 6;
        self.fixed(chunks | 0o4040_4040_4040_4040 & ((1 << before_last) - 1), before_last + 6);
    }

    /// Pads to a multiple of 32 bits, and returns all the bytes.
    pub fn align(&mut self) -> &mut Vec<u8> {
        let length = self.partial_width.next_multiple_of(32) as usize / 8;
        self.bytes.extend_from_slice(&self.partial.to_le_bytes()[..length]);
        (self.partial, self.partial_width) = (0, 0);
        &mut self.bytes
    }

    /// Moves the bits of another sink to the end of this one.
    pub(crate) fn append(&mut self, other: &mut Self) {
        if self.partial_width == 0 {
            self.bytes.extend_from_slice(&other.bytes);
        } else {
            self.bytes.reserve(other.bytes.len() + 8);
            let (words, rest) = other.bytes.as_chunks();
            words.iter().for_each(|&word| self.fixed(u64::from_le_bytes(word), 64));
            rest.iter().for_each(|&byte| self.fixed(byte.into(), 8));
        }
        other.bytes.clear();
        self.fixed(std::mem::take(&mut other.partial), std::mem::take(&mut other.partial_width));
    }
}
