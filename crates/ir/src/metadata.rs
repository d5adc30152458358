//! Metadata: strings, constants and nodes in one arena.
//!
//! A node is a kind, a mask of the fields that are present, and one [`Word`] for each of them. Nodes are not
//! uniqued: LLVM does that when it reads them, so two equal nodes that are not `distinct` mean the same.

use bstr::BStr;
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::debug::{Field, FieldSpec, NodeKind};
use crate::{Value, ValueKind};

id! {
    /// A string, constant or node of the module's metadata.
    #[derive(PartialOrd, Ord)]
    pub struct Md;
}

/// A node's operand: null, a reference, or a number. One above 31 bits refers to an [`MdData::Number`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word(u32);

impl Word {
    pub const NULL: Self = Self(0);

    /// A number that is known to be small. [`Metadata::number`] takes any.
    #[inline]
    pub const fn small(number: u16) -> Self {
        Self((number as u32) << 1 | 1)
    }

    /// What the word refers to, which may be a large number.
    #[inline]
    pub fn reference(self) -> Option<Md> {
        (self.0 & 1 == 0 && self.0 != 0).then(|| Md::at((self.0 as usize >> 1) - 1))
    }
}

impl From<Md> for Word {
    #[inline]
    fn from(md: Md) -> Self {
        Self((md.index() as u32 + 1) << 1)
    }
}

impl From<Option<Md>> for Word {
    #[inline]
    fn from(md: Option<Md>) -> Self {
        md.map_or(Self::NULL, Self::from)
    }
}

/// What an [`Md`] is.
#[derive(Clone, Copy)]
pub enum MdData<'a> {
    /// Reserved and not defined yet.
    Pending,
    String(&'a BStr),
    /// A global or a constant.
    Value(Value),
    /// The content of a [`Word`] that cannot hold it.
    Number(u64),
    Node(Node<'a>),
}

#[derive(Clone, Copy, Debug)]
enum Entry {
    Pending,
    String {
        start: u32,
        len: u32,
    },
    Value(Value),
    Number([u32; 2]),
    /// `shape` is the number of words in a list, and the mask of present fields in any other node.
    Node {
        kind: NodeKind,
        distinct: bool,
        start: u32,
        shape: u32,
    },
}

const _: () = assert!(size_of::<Entry>() == 12);

/// The arena of metadata.
///
/// A thread that adds metadata works in a [`fork`](Self::fork), and the forks are [merged](Self::merge) in order.
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    /// The first id. Those below it belong to the arena that this one was forked from.
    base: usize,
    entries: Vec<Entry>,
    words: Vec<Word>,
    bytes: Vec<u8>,
}

/// Reading.
impl Metadata {
    /// A bound on every id, for sizing side tables. It is also the next id.
    #[inline]
    pub fn id_bound(&self) -> usize {
        self.base + self.entries.len()
    }

    /// Every id, those that nothing refers to as well.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Md> + use<> {
        (self.base..self.id_bound()).map(Md::at)
    }

    /// Every id in order, and in parallel if there are enough to be worth waking a thread.
    pub fn par_ids(&self) -> impl IndexedParallelIterator<Item = Md> + use<> {
        (self.base..self.id_bound()).into_par_iter().with_min_len(1 << 13).map(Md::at)
    }

    /// What an id stands for. A fork sees the ids of its parent as pending.
    #[inline]
    pub fn get(&self, md: Md) -> MdData<'_> {
        match self.entries.get(md.index().wrapping_sub(self.base)).copied().unwrap_or(Entry::Pending) {
            Entry::Pending => MdData::Pending,
            Entry::String { start, len } => MdData::String(BStr::new(&self.bytes[start as usize..][..len as usize])),
            Entry::Value(value) => MdData::Value(value),
            Entry::Number([low, high]) => MdData::Number(u64::from(high) << 32 | u64::from(low)),
            Entry::Node { kind, distinct, start, shape } => {
                MdData::Node(Node { id: md, kind, distinct, start, shape, arena: self })
            }
        }
    }

    #[inline]
    pub fn node(&self, md: Md) -> Option<Node<'_>> {
        match self.get(md) {
            MdData::Node(node) => Some(node),
            _ => None,
        }
    }

    #[inline]
    pub fn string(&self, md: Md) -> Option<&BStr> {
        match self.get(md) {
            MdData::String(string) => Some(string),
            _ => None,
        }
    }

    #[inline]
    pub fn value(&self, md: Md) -> Option<Value> {
        match self.get(md) {
            MdData::Value(value) => Some(value),
            _ => None,
        }
    }

    /// The number in a word. A signed one is in two's complement.
    #[inline]
    pub fn as_number(&self, word: Word) -> Option<u64> {
        if word.0 & 1 == 1 {
            return Some((word.0 >> 1).into());
        }
        match self.get(word.reference()?) {
            MdData::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The node that an operand of type `metadata` passes.
    pub fn operand_node(&self, operand: Value) -> Option<Node<'_>> {
        match operand.kind() {
            ValueKind::Metadata(md) => self.node(md),
            _ => None,
        }
    }
}

/// Adding and changing. Each `define_*` fills a [reserved](Self::reserve) id, or replaces what was there.
impl Metadata {
    #[inline]
    fn push(&mut self, entry: Entry) -> Md {
        self.entries.push(entry);
        Md::at(self.id_bound() - 1)
    }

    #[inline]
    fn define(&mut self, md: Md, entry: Entry) -> Md {
        self.entries[md.index() - self.base] = entry;
        md
    }

    /// A new id to be defined later.
    #[inline]
    pub fn reserve(&mut self) -> Md {
        self.push(Entry::Pending)
    }

    /// The word for any number.
    #[inline]
    pub fn number(&mut self, number: u64) -> Word {
        if number < 1 << 31 {
            Word((number as u32) << 1 | 1)
        } else {
            self.push(Entry::Number([number as u32, (number >> 32) as u32])).into()
        }
    }

    #[inline]
    pub fn define_string(&mut self, md: Md, string: &[u8]) -> Md {
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(string);
        self.define(md, Entry::String { start, len: string.len() as u32 })
    }

    #[inline]
    pub fn define_value(&mut self, md: Md, value: Value) -> Md {
        self.define(md, Entry::Value(value))
    }

    /// Defines a tuple or a `DIExpression`.
    #[inline]
    pub fn define_list(&mut self, md: Md, kind: NodeKind, distinct: bool, words: &[Word]) -> Md {
        let start = self.words.len() as u32;
        self.words.extend_from_slice(words);
        self.define(md, Entry::Node { kind, distinct, start, shape: words.len() as u32 })
    }

    /// Defines a debug-info node from a word for each field of its schema, null where one is absent.
    #[inline]
    pub fn define_slots(&mut self, md: Md, kind: NodeKind, distinct: bool, slots: &[Word]) -> Md {
        let start = self.words.len() as u32;
        let mut shape = 0;
        for (slot, &word) in slots.iter().enumerate().filter(|&(_, &word)| word != Word::NULL) {
            shape |= 1 << slot;
            self.words.push(word);
        }
        self.define(md, Entry::Node { kind, distinct, start, shape })
    }

    /// Defines a node with the kind and the fields of one in any arena, and other words for those fields.
    #[inline]
    pub fn define_like(&mut self, md: Md, model: Node<'_>, words: &[Word]) -> Md {
        assert_eq!(words.len(), model.words().len());
        let start = self.words.len() as u32;
        self.words.extend_from_slice(words);
        self.define(md, Entry::Node { kind: model.kind, distinct: model.distinct, start, shape: model.shape })
    }

    pub fn add_string(&mut self, string: impl AsRef<[u8]>) -> Md {
        let md = self.reserve();
        self.define_string(md, string.as_ref())
    }

    pub fn add_value(&mut self, value: Value) -> Md {
        self.push(Entry::Value(value))
    }

    /// `!{…}`
    pub fn add_tuple(&mut self, elements: impl IntoIterator<Item = impl Into<Word>>) -> Md {
        let words: SmallVec<Word, 8> = elements.into_iter().map(Into::into).collect();
        let md = self.reserve();
        self.define_list(md, NodeKind::Tuple, false, &words)
    }

    /// `!DIExpression(…)`
    pub fn add_expression(&mut self, numbers: &[u64]) -> Md {
        let words: SmallVec<Word, 8> = numbers.iter().map(|&number| self.number(number)).collect();
        let md = self.reserve();
        self.define_list(md, NodeKind::Expression, false, &words)
    }

    /// A debug-info node with these fields. One that the kind lacks is left out.
    pub fn add_node(&mut self, kind: NodeKind, distinct: bool, fields: &[(Field, Word)]) -> Md {
        let md = self.reserve();
        self.define_slots(md, kind, distinct, &[]);
        self.set_fields(md, fields);
        md
    }

    /// Changes fields of a debug-info node in place. A null word removes its field.
    pub fn set_fields(&mut self, md: Md, fields: &[(Field, Word)]) {
        let Some(node) = self.node(md).filter(|node| !node.kind.is_list()) else { return };
        let (kind, distinct, mut slots) = (node.kind, node.distinct, node.slots());
        for &(field, word) in fields {
            if let Some(slot) = kind.slot(field) {
                slots[slot] = word;
            }
        }
        self.define_slots(md, kind, distinct, &slots);
    }

    /// Every global and constant that the arena holds.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.entries.iter_mut().filter_map(|entry| match entry {
            Entry::Value(value) => Some(value),
            _ => None,
        })
    }

    /// An empty arena whose ids continue after this one's.
    pub fn fork(&self) -> Self {
        Self { base: self.id_bound(), ..Self::default() }
    }

    /// Appends a fork. Whatever else holds its ids must be passed through the result.
    pub fn merge(&mut self, fork: &Self) -> Relocation {
        self.merge_definitions(fork, 0..0)
    }

    /// As [`merge`](Self::merge), but the fork's first entries define the `reserved` ids, by which alone they go.
    pub fn merge_definitions(&mut self, fork: &Self, reserved: std::ops::Range<usize>) -> Relocation {
        let shift = self.id_bound().wrapping_sub(fork.base + reserved.len());
        let relocation = Relocation { base: fork.base, shift };
        let (words, bytes) = (self.words.len() as u32, self.bytes.len() as u32);
        let mut entries = fork.entries.iter().map(|&entry| match entry {
            Entry::String { start, len } => Entry::String { start: start + bytes, len },
            Entry::Node { kind, distinct, start, shape } => Entry::Node { kind, distinct, start: start + words, shape },
            entry => entry,
        });
        self.entries[reserved].iter_mut().zip(&mut entries).for_each(|(slot, entry)| *slot = entry);
        self.entries.extend(entries);
        self.words
            .extend(fork.words.iter().map(|&word| word.reference().map_or(word, |md| relocation.apply(md).into())));
        self.bytes.extend_from_slice(&fork.bytes);
        relocation
    }
}

/// Where the ids of a fork went when it was merged.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    base: usize,
    shift: usize,
}

impl Relocation {
    #[inline]
    pub fn apply(self, md: Md) -> Md {
        if md.index() < self.base { md } else { Md::at(md.index().wrapping_add(self.shift)) }
    }

    /// Whether any id changed.
    pub fn moves(self) -> bool {
        self.shift != 0
    }
}

/// A view of a tuple or a debug-info node. A field that is absent is zero, false, empty or null.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub id: Md,
    pub kind: NodeKind,
    pub distinct: bool,
    start: u32,
    shape: u32,
    arena: &'a Metadata,
}

/// Lists.
impl<'a> Node<'a> {
    /// The words of a list, or of the fields that are present.
    #[inline]
    pub fn words(self) -> &'a [Word] {
        let len = if self.kind.is_list() { self.shape } else { self.shape.count_ones() };
        &self.arena.words[self.start as usize..][..len as usize]
    }

    /// An element of a tuple, unless it is null or missing.
    #[inline]
    pub fn element(self, index: usize) -> Option<Md> {
        self.words().get(index)?.reference()
    }

    /// The elements of a tuple that are nodes.
    pub fn element_nodes(self) -> impl Iterator<Item = Node<'a>> {
        self.words().iter().filter_map(move |word| self.arena.node(word.reference()?))
    }

    /// The numbers of a `DIExpression`.
    pub fn numbers(self) -> impl Iterator<Item = u64> + 'a {
        self.words().iter().filter_map(move |&word| self.arena.as_number(word))
    }
}

/// Fields.
impl<'a> Node<'a> {
    /// Whether two nodes have one kind and the same fields present, whatever is in them.
    #[inline]
    pub fn has_fields_of(self, other: Node<'_>) -> bool {
        (self.kind, self.shape) == (other.kind, other.shape)
    }

    /// A word for each field of the schema, null where one is absent.
    pub fn slots(self) -> [Word; NodeKind::MAX_FIELDS] {
        let mut slots = [Word::NULL; NodeKind::MAX_FIELDS];
        self.present().for_each(|(slot, word)| slots[slot] = word);
        slots
    }

    /// The fields that are present, in the schema's order.
    #[inline]
    pub fn fields(self) -> impl Iterator<Item = (&'static FieldSpec, Word)> + 'a {
        self.present().map(move |(slot, word)| (&self.kind.fields()[slot], word))
    }

    #[inline]
    fn present(self) -> impl Iterator<Item = (usize, Word)> + 'a {
        let mut mask = self.shape;
        let words = if self.kind.is_list() { &[] } else { self.words() };
        words.iter().map(move |&word| {
            let slot = mask.trailing_zeros();
            mask &= mask - 1;
            (slot as usize, word)
        })
    }

    /// The word of a field, null if it is absent.
    #[inline]
    pub fn word(self, field: Field) -> Word {
        match self.kind.slot(field) {
            Some(slot) if self.shape >> slot & 1 == 1 => {
                self.arena.words[(self.start + (self.shape & ((1 << slot) - 1)).count_ones()) as usize]
            }
            _ => Word::NULL,
        }
    }

    /// What a field refers to.
    #[inline]
    pub fn reference(self, field: Field) -> Option<Md> {
        self.word(field).reference()
    }

    /// The node that a field refers to.
    #[inline]
    pub fn node(self, field: Field) -> Option<Node<'a>> {
        self.arena.node(self.reference(field)?)
    }

    /// The nodes in the tuple that a field refers to.
    pub fn list(self, field: Field) -> impl Iterator<Item = Node<'a>> {
        self.node(field).filter(|list| list.kind == NodeKind::Tuple).into_iter().flat_map(Node::element_nodes)
    }

    #[inline]
    pub fn text(self, field: Field) -> &'a BStr {
        self.reference(field).and_then(|md| self.arena.string(md)).unwrap_or_default()
    }

    #[inline]
    pub fn number(self, field: Field) -> u64 {
        self.arena.as_number(self.word(field)).unwrap_or(0)
    }

    /// The constant that a field refers to.
    pub fn value(self, field: Field) -> Option<Value> {
        self.arena.value(self.reference(field)?)
    }
}
