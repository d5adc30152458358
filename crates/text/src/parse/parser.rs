//! The cursor over tokens, and what one thread gathers as it parses.

use std::borrow::Cow;
use std::ops::Range;

use bstr::BString;
use foldhash::HashMap;
use pointee_ir::limits::{MAX_ADDRESS_SPACE, MAX_NESTING};
use pointee_ir::vocabulary::Names;
use pointee_ir::{
    Align, AttachmentKind, AttrList, AttrSet, Feature, Md, Metadata, Module, SecondaryMap, Type, Value, Vocabulary,
};
use smallvec::SmallVec;

use super::body::Locals;
use super::constant::GlobalUse;
use super::lexer::{Kind, Lexer, Token};
use super::outline::Entity;
use super::rules::Evidence;
use super::scope::{Name, Scope, quote};
use super::{Result, fail};

/// Parses entities one after another. `'a` is the text's lifetime, and `'m` that of the module so far.
pub struct Parser<'a, 'm> {
    pub source: &'a [u8],
    pub module: &'m Module,
    pub scope: &'m Scope<'a>,
    /// The next token.
    pub token: Token,
    /// The end of the token before it.
    pub previous_end: u32,
    /// The function being parsed. Outside one it is empty.
    pub locals: Locals<'a>,
    pub harvest: Harvest,
    pub caches: Caches<'a>,
    /// Whether this parser only looks for a function's labels, and so must not look for another's.
    pub surveys: bool,
    depth: u32,
}

/// What a parser leaves for the reader to add to the module.
pub struct Harvest {
    pub metadata: Metadata,
    pub evidence: Evidence,
    /// Mentions of globals whose types were not known yet.
    pub unchecked: Vec<GlobalUse>,
}

/// Answers that would otherwise take a search, a lock on one of the module's pools, or more metadata.
#[derive(Default)]
pub struct Caches<'a> {
    pub constants: HashMap<(Type, u64, Kind), Value>,
    /// By their text.
    pub sets: HashMap<&'a [u8], AttrSet>,
    /// By the sets of the function, the result and the parameters.
    pub lists: HashMap<SmallVec<AttrSet, 8>, AttrList>,
    /// Strings and expressions, by their text.
    pub spelled: HashMap<&'a [u8], Md>,
    pub values: HashMap<Value, Md>,
    /// Where each kind last stood among the attachments of an instruction.
    pub attachment_places: SecondaryMap<AttachmentKind, usize>,
}

impl<'a, 'm> Parser<'a, 'm> {
    pub fn new(module: &'m Module, scope: &'m Scope<'a>) -> Self {
        Self {
            source: scope.outline.source,
            module,
            scope,
            token: Token { kind: Kind::End, start: 0, end: 0, number: 0 },
            previous_end: 0,
            locals: Locals::default(),
            harvest: Harvest { metadata: module.metadata.fork(), evidence: Evidence::default(), unchecked: Vec::new() },
            caches: Caches::default(),
            surveys: false,
            depth: 0,
        }
    }

    pub fn seek(&mut self, position: u32) {
        self.token.end = position;
        self.advance();
    }

    /// Parses an entity, which must end where the next starts.
    #[inline]
    pub fn entity<T>(&mut self, entity: Entity, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.token.start != entity.start || self.token.kind == Kind::End {
            self.seek(entity.start);
        }
        let result = parse(self)?;
        if self.token.start == entity.end {
            Ok(result)
        } else if self.token.start < entity.end {
            self.no_entity()
        } else {
            fail(Lexer(self.source).token(entity.end as usize), "the entity before this one is not finished")
        }
    }

    /// The error for what stands where an entity should start, but starts none.
    #[cold]
    pub fn no_entity<T>(&mut self) -> Result<T> {
        use Kind::{Comdat, Global, GlobalNumber, Local, LocalNumber, MdName, MdNumber};
        if matches!(self.token.kind, Global | GlobalNumber | Local | LocalNumber | MdName | MdNumber | Comdat) {
            self.advance();
            return self.unexpected("`=`");
        }
        self.unexpected("a top-level entity, such as `define` or `@name =`")
    }

    pub fn advance(&mut self) {
        self.previous_end = self.token.end;
        self.token = Lexer(self.source).token(self.token.end as usize);
    }

    /// Passes the next token, and returns it.
    #[inline]
    pub fn take(&mut self) -> Token {
        let token = self.token;
        self.advance();
        token
    }

    /// The token after the next.
    pub fn peek(&mut self) -> Token {
        let (previous_end, token) = (self.previous_end, self.take());
        self.previous_end = previous_end;
        std::mem::replace(&mut self.token, token)
    }

    /// The text from a token up to the cursor.
    #[inline]
    pub fn since(&self, first: Token) -> Range<usize> {
        first.start as usize..self.previous_end.max(first.start) as usize
    }

    #[inline]
    pub fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    /// Passes several tokens at once, if they are spelled just so. `text` ends in a space.
    #[inline(always)]
    pub fn eat_text<const N: usize>(&mut self, text: &[u8; N]) -> bool {
        let found = self.source[self.token.start as usize..].first_chunk() == Some(text);
        if found {
            self.seek(self.token.start + N as u32 - 1);
        }
        found
    }

    /// Passes a piece of punctuation.
    #[inline]
    pub fn expect(&mut self, kind: Kind) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { self.missing(&[kind]) }
    }

    #[cold]
    fn missing(&self, kinds: &[Kind]) -> Result<()> {
        let symbols: Vec<_> =
            kinds.iter().filter_map(|kind| kind.symbol()).map(|symbol| format!("`{symbol}`")).collect();
        self.unexpected(&symbols.join(" or "))
    }

    #[cold]
    pub fn unexpected<T>(&self, expected: &str) -> Result<T> {
        let found = match (self.token.kind, self.token.text(self.source)) {
            (Kind::Unclosed, b"/*") => return fail(self.token, "this comment is never closed"),
            (Kind::Unclosed, _) => return fail(self.token, "this string is never closed"),
            (Kind::End, _) => "the end of the input".into(),
            (Kind::Stray, _) => {
                let (_, length) = bstr::decode_utf8(&self.source[self.token.start as usize..]);
                quote(&self.source[self.token.start as usize..][..length])
            }
            (_, text) => quote(text),
        };
        fail(self.token, format!("expected {expected}, found {found}"))
    }

    #[cold]
    pub fn undefined<T>(&self, token: Token) -> Result<T> {
        fail(token, format!("{} is not defined", quote(token.text(self.source))))
    }

    /// Items with commas between them, after the opening bracket and through the closing one.
    #[inline]
    pub fn list(&mut self, close: Kind, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(Kind::Comma) {
                return if self.eat(close) { Ok(()) } else { self.missing(&[Kind::Comma, close]) };
            }
        }
    }

    #[inline]
    pub fn parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Kind::Paren)?;
        let result = inside(self)?;
        self.expect(Kind::CloseParen)?;
        Ok(result)
    }

    /// Parses something that may contain its own like.
    pub fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return fail(self.token, format!("this is nested more than {MAX_NESTING} levels deep"));
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }
}

/// Words, names and strings.
impl<'a> Parser<'a, '_> {
    /// The next token if it is a word, else nothing.
    #[inline]
    pub fn word(&self) -> &'a [u8] {
        if self.at(Kind::Word) { self.token.text(self.source) } else { &[] }
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word() == word.as_bytes();
        if found {
            self.advance();
        }
        found
    }

    /// Passes a word that only versions from `first` on have, if it is there.
    pub fn eat_feature(&mut self, word: &str, feature: Feature) -> Result<bool> {
        let token = self.token;
        Ok(self.eat_word(word) && self.require(token, feature).map(|()| true)?)
    }

    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.unexpected(&format!("`{word}`")) }
    }

    #[inline]
    pub fn eat_keyword<V: Vocabulary>(&mut self) -> Result<Option<V>> {
        let Some(word) = self.at(Kind::Word).then(|| V::from_keyword(self.word())).flatten() else { return Ok(None) };
        self.require(self.token, word.versions())?;
        self.advance();
        Ok(Some(word))
    }

    #[inline]
    pub fn keyword<V: Vocabulary>(&mut self, what: &str) -> Result<V> {
        self.eat_keyword()?.map_or_else(|| self.unexpected(what), Ok)
    }

    /// The number that the next word stands for, if it is one of `names`. The IR keeps no spelling.
    #[inline]
    pub fn eat_named(&mut self, names: Names) -> Result<Option<u64>> {
        let Some(row) = self.at(Kind::Word).then(|| names.by_keyword(self.word())).flatten() else { return Ok(None) };
        self.require(self.token, row.versions)?;
        self.advance();
        Ok(Some(row.value))
    }

    /// `name:`, if it is next.
    pub fn eat_field_name(&mut self) -> Option<Cow<'a, [u8]>> {
        if self.at(Kind::Label) {
            return Some(self.take().content(self.source));
        }
        let word = self.word();
        (!word.is_empty() && self.peek().kind == Kind::Colon).then(|| {
            self.advance();
            self.advance();
            word.into()
        })
    }

    #[inline]
    pub fn name(&self, token: Token) -> Name<'a> {
        Name::of(token, self.source)
    }

    pub fn string(&mut self) -> Result<BString> {
        if !self.at(Kind::String) {
            return self.unexpected("a string");
        }
        Ok(self.take().content(self.source).into_owned().into())
    }
}

/// Alignments and address spaces.
impl Parser<'_, '_> {
    #[inline]
    pub fn align(&mut self) -> Result<Align> {
        const OLD_LIMIT: u64 = 1 << 29;
        let token = self.token;
        let bytes = self.unsigned(u64::MAX)?;
        if bytes > OLD_LIMIT {
            self.require_feature(token, Feature::LargeAlignments)?;
        }
        Align::from_bytes(bytes).map_or_else(|| fail(token, "an alignment must be a power of two, at most 2^32"), Ok)
    }

    /// `addrspace(…)`, if it is next.
    #[inline]
    pub fn address_space(&mut self) -> Result<Option<u32>> {
        if self.eat_word("addrspace") { self.parenthesized(Self::space_number).map(Some) } else { Ok(None) }
    }

    fn space_number(&mut self) -> Result<u32> {
        let (token, layout) = (self.token, self.module.data_layout());
        if !self.at(Kind::String) {
            return Ok(self.unsigned(MAX_ADDRESS_SPACE.into())? as u32);
        }
        self.permit(token, Feature::NamedAddressSpaces, "named address spaces")?;
        match self.string()?.as_slice() {
            b"A" => Ok(layout.alloca_space),
            b"G" => Ok(layout.global_space),
            b"P" => Ok(layout.program_space),
            name => named_space(layout.text(), name)
                .map_or_else(|| fail(token, "expected \"A\", \"G\", \"P\" or a name from the data layout"), Ok),
        }
    }
}

/// The address space that a data layout names, as in `p1(global):64:64`.
fn named_space(layout: &[u8], name: &[u8]) -> Option<u32> {
    std::str::from_utf8(layout).ok()?.split('-').find_map(|spec| {
        let (head, rest) = spec.strip_prefix('p')?.split_once('(')?;
        let digits = head.trim_start_matches(char::is_alphabetic);
        (rest.split_once(')')?.0.as_bytes() == name).then(|| digits.parse().unwrap_or(0))
    })
}
