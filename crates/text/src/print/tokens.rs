//! Words, numbers, strings and names.

use pointee_ir::{Align, Vocabulary};

use super::Printer;
use crate::words::NAME_BYTES;

const HEX_DIGITS: &[u8; 16] = b"0123456789ABCDEF";

/// Text that is printed many times.
pub(super) enum Cached {
    Short([u8; 32], u8),
    Long(Box<[u8]>),
}

impl From<Vec<u8>> for Cached {
    fn from(text: Vec<u8>) -> Self {
        let mut block = [0; _];
        match block.get_mut(..text.len()).map(|start| start.copy_from_slice(&text)) {
            Some(()) => Self::Short(block, text.len() as u8),
            None => Self::Long(text.into()),
        }
    }
}

impl Printer<'_> {
    #[inline(always)]
    pub(super) fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.out.extend_from_slice(text.as_ref());
        self
    }

    #[inline(always)]
    pub(super) fn put_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.put(text) } else { self }
    }

    /// A keyword and a space, if there is one.
    pub(super) fn modifier(&mut self, word: Option<impl Vocabulary>) -> &mut Self {
        if let Some(word) = word { self.put(word.keyword()).put(" ") } else { self }
    }

    /// The first `length` bytes of a block. Copying it whole needs no call, and no branch on the length.
    #[inline(always)]
    fn put_part<const N: usize>(&mut self, block: &[u8; N], length: usize) -> &mut Self {
        let end = self.out.len() + length;
        self.out.extend_from_slice(block);
        self.out.truncate(end);
        self
    }

    #[inline]
    pub(super) fn put_cached(&mut self, cached: &Cached) -> &mut Self {
        match cached {
            Cached::Short(block, length) => self.put_part(block, usize::from(*length)),
            Cached::Long(text) => self.put(text),
        }
    }

    #[inline]
    pub(super) fn number(&mut self, number: impl itoa::Integer + TryInto<u32>) -> &mut Self {
        match number.try_into() {
            Ok(small @ ..100_000_000) => self.small_number(small),
            _ => self.put(itoa::Buffer::new().format(number)),
        }
    }

    /// Up to eight digits, all worked out at once in the lanes of one word.
    fn small_number(&mut self, number: u32) -> &mut Self {
        let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
        let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
        let twos = hundreds | (fours - hundreds * 100) << 16;
        let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
        let digits = tens | (twos - tens * 10) << 8;
        let zeros = (digits.trailing_zeros() / 8).min(7);
        self.put_part(&((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize)
    }

    pub(super) fn hex(&mut self, number: u64, digits: u32) -> &mut Self {
        self.out.extend((0..digits).rev().map(|digit| HEX_DIGITS[(number >> (4 * digit) & 15) as usize]));
        self
    }

    /// Items with commas between them.
    #[inline]
    pub(super) fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            print(self.put_if(index > 0, ", "), item);
        }
        self
    }

    /// The names in `table` that cover `bits`, taking the earlier of two that overlap.
    pub(super) fn named_bits(&mut self, table: &[(&str, u64)], mut bits: u64, separator: &str) -> &mut Self {
        let mut first = true;
        for &(name, mask) in table {
            if bits & mask == mask {
                self.put_if(!std::mem::take(&mut first), separator).put(name);
                bits &= !mask;
            }
        }
        self
    }

    fn escaped(&mut self, mut text: &[u8], is_plain: impl Fn(u8) -> bool) -> &mut Self {
        while let Some(end) = text.iter().position(|&byte| !is_plain(byte)) {
            self.put(&text[..end]).put("\\").hex(text[end].into(), 2);
            text = &text[end + 1..];
        }
        self.put(text)
    }

    pub(super) fn quoted(&mut self, text: &[u8]) -> &mut Self {
        self.put("\"").escaped(text, |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\').put("\"")
    }

    /// `prefix` and a string, unless that is empty.
    pub(super) fn quoted_option(&mut self, prefix: &str, text: &[u8]) -> &mut Self {
        if text.is_empty() { self } else { self.put(prefix).quoted(text) }
    }

    /// The name of a value, type or comdat, after its sigil.
    #[inline]
    pub(super) fn name(&mut self, name: &[u8]) -> &mut Self {
        let starts_well = name.first().is_some_and(|first| !first.is_ascii_digit());
        // `$` needs no quotes, but LLVM gives it some.
        if starts_well && name.iter().all(|&byte| NAME_BYTES[usize::from(byte)] && byte != b'$') {
            self.put(name)
        } else {
            self.quoted(name)
        }
    }

    /// `!name`, which has escapes in place of quotes.
    pub(super) fn metadata_name(&mut self, name: &[u8]) -> &mut Self {
        let (digit, rest) = name.split_at(name.first().is_some_and(u8::is_ascii_digit).into());
        self.put("!").escaped(digit, |_| false).escaped(rest, |byte| NAME_BYTES[usize::from(byte)])
    }

    #[inline]
    pub(super) fn align(&mut self, prefix: &str, align: Option<Align>) -> &mut Self {
        if let Some(align) = align { self.put(prefix).number(align.bytes()) } else { self }
    }

    pub(super) fn address_space(&mut self, space: u32) -> &mut Self {
        self.put("addrspace(").number(space).put(")")
    }
}
