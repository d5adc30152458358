//! Words, numbers, strings and names.

use pointee_ir::{Align, Vocabulary};

use super::Printer;
use crate::words::NAME_BYTES;

const HEX_DIGITS: &[u8; 16] = b"0123456789ABCDEF";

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

    #[inline]
    pub(super) fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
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
