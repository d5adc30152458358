//! What names stand for.

use std::borrow::Cow;
use std::sync::OnceLock;

use foldhash::HashMap;
use pointee_ir::{AttrSet, Block, Comdat, Global, Md, Type, Version};

use super::lexer::{Kind, Token};
use super::outline::Outline;
use super::{Result, fail};

/// What follows a sigil.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Text(Cow<'a, [u8]>),
    Number(u64),
}

impl<'a> Name<'a> {
    #[inline]
    pub fn of(token: Token, source: &'a [u8]) -> Self {
        match token.kind {
            Kind::Local | Kind::Global | Kind::Label | Kind::Comdat => Self::Text(token.content(source)),
            _ => Self::Number(token.number),
        }
    }

    /// The name as the IR has it: empty for a number.
    pub fn text(&self) -> &[u8] {
        match self {
            Self::Text(text) => text,
            Self::Number(_) => &[],
        }
    }
}

/// A map from names, which needs no hashing for numbers as long as they are dense.
#[derive(Clone)]
pub struct Table<'a, T> {
    dense: Vec<Option<T>>,
    sparse: HashMap<u64, T>,
    named: HashMap<Cow<'a, [u8]>, T>,
}

impl<T> Default for Table<'_, T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: HashMap::default(), named: HashMap::default() }
    }
}

impl<'a, T: Copy> Table<'a, T> {
    /// An empty table in which the numbers below `count` are dense.
    pub fn with_numbers(count: usize) -> Self {
        Self { dense: vec![None; count], ..Self::default() }
    }

    pub fn reserve_names(&mut self, count: usize) {
        self.named.reserve(count);
    }

    #[inline]
    pub fn get(&self, name: &Name<'_>) -> Option<T> {
        match name {
            Name::Number(number) => self.numbered(*number),
            Name::Text(text) => self.named.get(&**text).copied(),
        }
    }

    #[inline]
    pub fn numbered(&self, number: u64) -> Option<T> {
        match usize::try_from(number).ok().and_then(|index| self.dense.get(index)) {
            Some(slot) => *slot,
            None => self.sparse.get(&number).copied(),
        }
    }

    /// Returns what the name stood for before.
    #[inline]
    pub fn insert(&mut self, name: Name<'a>, value: T) -> Option<T> {
        match name {
            Name::Number(number) if number < self.dense.len() as u64 => self.dense[number as usize].replace(value),
            Name::Number(number) => self.sparse.insert(number, value),
            Name::Text(text) => self.named.insert(text, value),
        }
    }

    /// Gives a meaning to the name in a token, which must have none yet.
    pub fn define(&mut self, token: Token, source: &'a [u8], value: T) -> Result<()> {
        match self.insert(checked_name(token, source)?, value) {
            Some(_) => fail(token, format!("{} is defined twice", quote(token.text(source)))),
            None => Ok(()),
        }
    }

    /// The same names with other meanings, without those that have none.
    pub fn filter_map<U>(self, map: impl Fn(T) -> Option<U>) -> Table<'a, U> {
        Table {
            dense: self.dense.into_iter().map(|value| map(value?)).collect(),
            sparse: self.sparse.into_iter().filter_map(|(number, value)| Some((number, map(value)?))).collect(),
            named: self.named.into_iter().filter_map(|(name, value)| Some((name, map(value)?))).collect(),
        }
    }
}

/// The name that a token defines, if it may be one.
#[inline]
pub fn checked_name(token: Token, source: &[u8]) -> Result<Name<'_>> {
    match Name::of(token, source) {
        Name::Number(number) if number > u32::MAX.into() => fail(token, "this number does not fit 32 bits"),
        Name::Text(text) if token.text(source)[..2].contains(&b'"') && text.contains(&0) => {
            fail(token, "a name cannot contain a zero byte")
        }
        name => Ok(name),
    }
}

/// Some of the input, shortened and escaped for a message.
pub fn quote(text: &[u8]) -> String {
    const LONGEST: usize = 60;
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    let escape = |c: char| if matches!(c, '"' | '\'' | '\\') { String::from(c) } else { c.escape_debug().collect() };
    format!("`{}{}`", shown.chars().map(escape).collect::<String>(), if text.len() > LONGEST { "…" } else { "" })
}

/// The blocks of a function, by their labels.
pub type Labels<'a> = Result<Box<Table<'a, Block>>>;

/// The module's names. Each table is complete before anything that may use it is parsed.
pub struct Scope<'a> {
    pub outline: &'a Outline<'a>,
    /// The version whose rules apply.
    pub rules: Option<Version>,
    /// The place of each type among [`type_slots`](Self::type_slots).
    pub types: Table<'a, usize>,
    /// Structs from the start, and other types once they are defined.
    pub type_slots: Vec<OnceLock<Type>>,
    pub comdats: Table<'a, Comdat>,
    pub groups: Table<'a, AttrSet>,
    pub globals: Table<'a, Global>,
    pub nodes: Table<'a, Md>,
    /// By global, for those functions that a `blockaddress` names.
    pub labels: Vec<OnceLock<Labels<'a>>>,
}

impl<'a> Scope<'a> {
    pub fn new(outline: &'a Outline<'a>, rules: Option<Version>) -> Self {
        Self {
            outline,
            rules,
            types: Table::default(),
            type_slots: Vec::new(),
            comdats: Table::default(),
            groups: Table::default(),
            globals: Table::default(),
            nodes: Table::with_numbers(outline.node_numbers.len()),
            labels: vec![OnceLock::new(); outline.global_names.len()],
        }
    }
}
