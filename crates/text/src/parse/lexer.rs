//! Tokens. Lexing never fails: a bad token is one that no rule of the grammar accepts.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memmem, memrchr};

use crate::words::NAME_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    End,
    /// A byte that starts no token.
    Stray,
    /// A string or comment that the input ends in.
    Unclosed,
    Word,
    /// `i32`, with the width as its number.
    IntType,
    /// `name:` or `"name":`
    Label,
    LabelNumber,
    Local,
    LocalNumber,
    Global,
    GlobalNumber,
    /// `$name`
    Comdat,
    /// `!name`
    MdName,
    MdNumber,
    /// `#0`
    Group,
    /// `^0`
    Summary,
    String,
    /// A decimal that fits 64 bits.
    Unsigned,
    /// The same with a minus sign. Its number is the magnitude.
    Negative,
    /// Any other integer.
    BigInt,
    Float,
    Ellipsis,
    Bang,
    Hash,
    Colon,
    Comma,
    Equals,
    Star,
    Bar,
    Paren,
    CloseParen,
    Bracket,
    CloseBracket,
    Brace,
    CloseBrace,
    Angle,
    CloseAngle,
}

const PUNCTUATION: [(u8, Kind); 15] = [
    (b'!', Kind::Bang),
    (b'#', Kind::Hash),
    (b':', Kind::Colon),
    (b',', Kind::Comma),
    (b'=', Kind::Equals),
    (b'*', Kind::Star),
    (b'|', Kind::Bar),
    (b'(', Kind::Paren),
    (b')', Kind::CloseParen),
    (b'[', Kind::Bracket),
    (b']', Kind::CloseBracket),
    (b'{', Kind::Brace),
    (b'}', Kind::CloseBrace),
    (b'<', Kind::Angle),
    (b'>', Kind::CloseAngle),
];

/// The token that each byte is by itself.
static SINGLES: [Kind; 256] = {
    let (mut table, mut row) = ([Kind::Stray; 256], 0);
    while row < PUNCTUATION.len() {
        table[PUNCTUATION[row].0 as usize] = PUNCTUATION[row].1;
        row += 1;
    }
    table
};

static WORD_BYTES: [bool; 256] = {
    let mut table = NAME_BYTES;
    (table[b'-' as usize], table[b'$' as usize], table[b'.' as usize]) = (false, false, false);
    table
};

impl Kind {
    /// The spelling of punctuation.
    pub fn symbol(self) -> Option<char> {
        PUNCTUATION.iter().find(|(_, kind)| *kind == self).map(|&(byte, _)| byte.into())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    /// The number in the token, if it has one. That of a name saturates.
    pub number: u64,
}

impl From<Token> for Range<usize> {
    #[inline]
    fn from(token: Token) -> Self {
        token.start as usize..token.end as usize
    }
}

impl Token {
    #[inline]
    pub fn text(self, source: &[u8]) -> &[u8] {
        &source[Range::from(self)]
    }

    /// What a string, name or label says, without its sigil, quotes and escapes.
    #[inline]
    pub fn content(self, source: &[u8]) -> Cow<'_, [u8]> {
        let text = self.text(source);
        let name = match self.kind {
            Kind::String => text,
            Kind::Label => &text[..text.len() - 1],
            Kind::MdName => return unescape(&text[1..]),
            _ => &text[1..],
        };
        match name {
            [b'"', inside @ .., b'"'] => unescape(inside),
            _ => name.into(),
        }
    }
}

fn unescape(mut text: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'\\', text).is_none() {
        return text.into();
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, rest) = match text {
            [] => return bytes.into(),
            [b'\\', b'\\', rest @ ..] => (b'\\', rest),
            [b'\\', high, low, rest @ ..] if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                ((high << 4 | low) as u8, rest)
            }
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        text = rest;
    }
}

/// Whether a keyword or a piece of punctuation occurs outside comments, strings and names.
pub fn has_token(source: &[u8], word: &str) -> bool {
    let (lexer, mut reached) = (Lexer(source), 0);
    memmem::find_iter(source, word).any(|start| {
        let joins = |index: usize| [start, index].iter().all(|&index| NAME_BYTES[usize::from(lexer.byte(index))]);
        if start < reached || joins(start.wrapping_sub(1)) || joins(start + word.len()) {
            return false;
        }
        reached += memrchr(b'\n', &source[reached..start]).unwrap_or(0);
        loop {
            let token = lexer.token(reached);
            reached = token.end as usize;
            if reached > start {
                return token.text(source) == word.as_bytes();
            }
        }
    })
}

#[derive(Clone, Copy)]
pub struct Lexer<'a>(pub &'a [u8]);

impl Lexer<'_> {
    #[inline(always)]
    fn byte(self, index: usize) -> u8 {
        self.0.get(index).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn skip(self, mut index: usize, wanted: impl Fn(u8) -> bool) -> usize {
        while index < self.0.len() && wanted(self.0[index]) {
            index += 1;
        }
        index
    }

    #[inline(always)]
    fn skip_name(self, index: usize) -> usize {
        self.skip(index, |byte| NAME_BYTES[usize::from(byte)])
    }

    /// The end of some digits, and their value if there are at most 19.
    #[inline(always)]
    fn digits(self, start: usize) -> (usize, u64) {
        let (mut end, mut number) = (start, 0u64);
        while let digit @ 0..=9 = self.byte(end).wrapping_sub(b'0') {
            number = number.wrapping_mul(10).wrapping_add(digit.into());
            end += 1;
        }
        (end, if end - start > 19 { u64::MAX } else { number })
    }

    /// The first token at or after `start`.
    #[inline(always)]
    pub fn token(self, mut start: usize) -> Token {
        loop {
            let Some(&first) = self.0.get(start) else {
                return Token { kind: Kind::End, start: self.0.len() as u32, end: self.0.len() as u32, number: 0 };
            };
            let next = start + 1;
            let (kind, end, number) = match first {
                b' ' | b'\n' | b'\t' | b'\r' | 0 => {
                    start = self.skip(next, |byte| byte == b' ');
                    continue;
                }
                b';' => {
                    start = memchr2(b'\n', b'\r', &self.0[start..]).map_or(self.0.len(), |length| start + length);
                    continue;
                }
                b'/' if self.byte(next) == b'*' => match self.block_comment(start) {
                    Some(end) => {
                        start = end;
                        continue;
                    }
                    None => (Kind::Unclosed, start + 2, 0),
                },
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(start),
                b'0'..=b'9' => self.number(start, start, Kind::Unsigned),
                b'%' => self.name(next, Kind::Local, Kind::LocalNumber),
                b'@' => self.name(next, Kind::Global, Kind::GlobalNumber),
                b'!' => self.metadata(next),
                b'"' | b'-' | b'+' | b'$' | b'.' | b'#' | b'^' => self.rare(start),
                _ => (SINGLES[usize::from(first)], next, 0),
            };
            return Token { kind, start: start as u32, end: end as u32, number };
        }
    }

    #[cold]
    fn block_comment(self, start: usize) -> Option<usize> {
        memmem::find(&self.0[start + 2..], b"*/").map(|length| start + length + 4)
    }

    fn rare(self, start: usize) -> (Kind, usize, u64) {
        let next = start + 1;
        let numbered = |kind| {
            let (end, number) = self.digits(next);
            (kind, end, number)
        };
        match (self.byte(start), self.byte(next)) {
            (b'"', _) => match self.quoted(start, Kind::String) {
                (Kind::String, end, _) if self.byte(end) == b':' => (Kind::Label, end + 1, 0),
                string => string,
            },
            (b'-', b'0'..=b'9') => self.number(start, next, Kind::Negative),
            (b'#', b'0'..=b'9') => numbered(Kind::Group),
            (b'^', b'0'..=b'9') => numbered(Kind::Summary),
            (b'#', _) => (Kind::Hash, next, 0),
            _ if let Some(label) = self.label(start) => label,
            (b'$', _) => self.name(next, Kind::Comdat, Kind::Stray),
            (b'.', b'.') if self.byte(next + 1) == b'.' => (Kind::Ellipsis, start + 3, 0),
            (b'+' | b'-', b'0'..=b'9' | b'i' | b'n' | b'q' | b's') => self.float(next),
            _ => (Kind::Stray, next, 0),
        }
    }

    /// The label that the name going on at `index` is, if a colon follows it.
    fn label(self, index: usize) -> Option<(Kind, usize, u64)> {
        let end = self.skip_name(index);
        (self.byte(end) == b':').then_some((Kind::Label, end + 1, 0))
    }

    fn quoted(self, quote: usize, kind: Kind) -> (Kind, usize, u64) {
        memchr(b'"', &self.0[quote + 1..])
            .map_or((Kind::Unclosed, quote + 1, 0), |length| (kind, quote + length + 2, 0))
    }

    #[inline(always)]
    fn name(self, start: usize, named: Kind, numbered: Kind) -> (Kind, usize, u64) {
        match self.byte(start) {
            b'0'..=b'9' => {
                let (end, number) = self.digits(start);
                (numbered, end, number)
            }
            b'"' => self.quoted(start, named),
            first if NAME_BYTES[usize::from(first)] => (named, self.skip_name(start), 0),
            _ => (Kind::Stray, start, 0),
        }
    }

    #[inline(always)]
    fn metadata(self, start: usize) -> (Kind, usize, u64) {
        let digits = self.skip(start, |byte| byte == b' ');
        if self.byte(digits).is_ascii_digit() {
            let (end, number) = self.digits(digits);
            return (Kind::MdNumber, end, number);
        }
        let end = self.skip(start, |byte| NAME_BYTES[usize::from(byte)] || byte == b'\\');
        (if end == start { Kind::Bang } else { Kind::MdName }, end, 0)
    }

    #[inline(always)]
    fn word(self, start: usize) -> (Kind, usize, u64) {
        let end = self.skip(start + 1, |byte| WORD_BYTES[usize::from(byte)]);
        match (&self.0[start..end], self.byte(end)) {
            (_, b':') => (Kind::Label, end + 1, 0),
            (_, b'.' | b'-' | b'$') if let Some(label) = self.label(end) => label,
            ([b'i', b'0'..=b'9', ..], _) => {
                let (end, bits) = self.digits(start + 1);
                (Kind::IntType, end, bits)
            }
            ([b's' | b'u', b'0', b'x', ..], _) => (Kind::BigInt, end, 0),
            ([b'f', b'0', b'x', ..], _) => (Kind::Float, end, 0),
            _ => (Kind::Word, end, 0),
        }
    }

    #[inline(always)]
    fn number(self, start: usize, digits: usize, kind: Kind) -> (Kind, usize, u64) {
        let (end, number) = self.digits(digits);
        let after = self.byte(end);
        if after == b':' || NAME_BYTES[usize::from(after)] || end - digits > 19 {
            return self.odd_number(start, digits..end, kind, number);
        }
        (kind, end, number)
    }

    fn odd_number(self, start: usize, digits: Range<usize>, kind: Kind, number: u64) -> (Kind, usize, u64) {
        let end = digits.end;
        match (&self.0[digits.clone()], self.byte(end)) {
            (_, b':') if start == digits.start => (Kind::LabelNumber, end + 1, number),
            _ if let Some(label) = self.label(end) => label,
            (_, b'.') => self.float(digits.start),
            (b"0", b'x') if self.byte(end + 1).is_ascii_alphanumeric() => self.float(digits.start),
            (digits, _) => match std::str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()) {
                Some(number) => (kind, end, number),
                None => (Kind::BigInt, end, 0),
            },
        }
    }

    /// Whatever may be a float. What it means is decided once its type is known.
    fn float(self, start: usize) -> (Kind, usize, u64) {
        let is_part = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'.';
        let mut end = self.skip(start, is_part);
        match (&self.0[start..end], self.byte(end)) {
            ([.., b'e' | b'E' | b'p' | b'P'], b'+' | b'-') => end = self.digits(end + 1).0,
            (b"nan" | b"snan", b'(') => {
                end = self.skip(end + 1, is_part);
                end += usize::from(self.byte(end) == b')');
            }
            _ => {}
        }
        (Kind::Float, end, 0)
    }
}
