//! The entries of metadata, the module's and each function's.
//!
//! Entries go into the arena in the order of their numbers, so a reference needs no table, even a forward one.
//! What a node needs beyond its own entry is therefore added only after the last numbered entry.

use pointee_bitstream::{Bits, Record};
use pointee_ir::limits::MAX_ENTITIES;
use pointee_ir::{Feature, Field, Md, MdData, Metadata, Node, NodeKind, Type, Value, Word, Wrapped};

use super::module_metadata::ModuleMetadata;
use super::record::{Operands, text, undefined, word};
use super::values::Values;
use super::{Context, Findings};
use crate::codes::metadata as code;
use crate::error::Result;

/// The content of a field that takes an entry of its own, or that depends on a later entry.
pub enum Late {
    Number(u64),
    Constant(Value),
    /// A size, which is a number if this turns out to be a constant.
    Size(Md),
    Tuple(Box<[Word]>),
    EmptyExpression,
}

/// An element of a node of LLVM 3.5 and before, where a constant has no entry.
#[derive(Clone, Copy)]
enum OldElement {
    Word(Word),
    Value(Value),
}

/// What an operand of type `metadata` passes.
pub enum Passed {
    /// A node or a string.
    Entry(Md),
    Values(Wrapped),
}

pub struct MetadataReader<'a> {
    pub(super) context: Context<'a>,
    outer: &'a ModuleMetadata,
    pub arena: Metadata,
    /// The id of the first entry that the module does not number.
    first: usize,
    /// One more than the highest id that a node refers to.
    referred: usize,
    /// Entries that can only be passed to a call, in order. They stay pending until the end.
    pub passed: Vec<(Md, Wrapped)>,
    pub late: Vec<(Md, Field, Late)>,
    pub late_expressions: Vec<(Md, bool, Box<[u64]>)>,
    late_tuples: Vec<(Md, Vec<OldElement>)>,
    pub words: Vec<Word>,
}

/// Looking entries up.
impl<'a> MetadataReader<'a> {
    /// A reader whose entries follow those of the module so far.
    pub(super) fn new(context: Context<'a>, outer: &'a ModuleMetadata) -> Self {
        let arena = context.module.metadata.fork();
        let (passed, late, late_expressions, late_tuples, words) = Default::default();
        Self {
            context,
            outer,
            first: arena.id_bound(),
            arena,
            referred: 0,
            passed,
            late,
            late_expressions,
            late_tuples,
            words,
        }
    }

    /// The id of the entry with a number, and whether the entry is this reader's own.
    #[inline]
    fn locate(&self, id: u64) -> (Md, bool) {
        match id.checked_sub(self.outer.count) {
            None => (Md::at(id as usize), false),
            Some(own) => (Md::at(self.first + own.min(MAX_ENTITIES as u64) as usize), true),
        }
    }

    /// The id of the entry with a number, which may be defined later.
    #[inline]
    pub fn reference(&mut self, id: u64) -> Md {
        let (md, _) = self.locate(id);
        self.referred = self.referred.max(md.index() + 1);
        md
    }

    /// As [`reference`](Self::reference), where zero is null and the numbers start from one.
    #[inline]
    pub fn nullable(&mut self, id: u64) -> Option<Md> {
        id.checked_sub(1).map(|id| self.reference(id))
    }

    #[inline]
    fn get(&self, md: Md) -> MdData<'_> {
        if (md.index() as u64) < self.outer.count { self.context.module.metadata.get(md) } else { self.arena.get(md) }
    }

    /// The entry with a number, which must be a node.
    #[inline]
    pub fn node(&self, id: u64) -> Result<Node<'_>> {
        match self.get(self.locate(id).0) {
            MdData::Node(node) => Ok(node),
            _ => Err(undefined("node", id)),
        }
    }

    /// The entry with a number, as an operand.
    #[inline]
    pub fn operand(&self, id: u64) -> Result<Passed> {
        let (md, is_own) = self.locate(id);
        let passed = if is_own { &self.passed } else { &self.outer.passed };
        if let Ok(index) = passed.binary_search_by_key(&md, |&(md, _)| md) {
            self.context.spend(size_of_val(passed[index].1.values()))?;
            return Ok(Passed::Values(passed[index].1.clone()));
        }
        match self.get(md) {
            MdData::Value(value) => Ok(Passed::Values(Wrapped::One(value))),
            MdData::Node(_) | MdData::String(_) => Ok(Passed::Entry(md)),
            MdData::Pending | MdData::Number(_) => Err(undefined("metadata", id)),
        }
    }
}

/// Adding entries.
impl MetadataReader<'_> {
    pub(super) fn record(&mut self, record: Record<'_>, values: &mut Values<'_>, findings: &mut Findings) -> Result {
        let mut operands = Operands(record.operands);
        if record.code == code::STRINGS {
            return self.strings(operands, record.blob);
        }
        let md = self.arena.reserve();
        match record.code {
            code::STRING_OLD => _ = self.arena.define_string(md, &text(operands.0)),
            code::TUPLE | code::DISTINCT_TUPLE => {
                self.fill_words(operands.0);
                self.arena.define_list(md, NodeKind::Tuple, record.code == code::DISTINCT_TUPLE, &self.words);
            }
            code::VALUE => {
                let ty = self.context.ty(operands.next()?)?;
                self.define_value(md, values.of_type(operands.next()?, ty)?);
            }
            code::ARGUMENT_LIST => {
                findings.dating.note(Feature::ArgumentLists);
                let argument = |&id: &u64| match self.operand(id)? {
                    Passed::Values(Wrapped::One(value)) => Ok(value),
                    _ => bail!("metadata {id} is in a list of arguments, but is not a value"),
                };
                let arguments = operands.0.iter().map(argument).collect::<Result<_>>()?;
                self.passed.push((md, Wrapped::List(arguments)));
            }
            code::TUPLE_OLD | code::LOCAL_OLD => self.old_tuple(md, record, values)?,
            other => self.debug_node(md, word(other.into(), "metadata record")?, operands.0, findings)?,
        }
        Ok(())
    }

    pub fn fill_words(&mut self, ids: &[u64]) {
        let mut words = std::mem::take(&mut self.words);
        words.clear();
        words.extend(ids.iter().map(|&id| Word::from(self.nullable(id))));
        self.words = words;
    }

    fn define_value(&mut self, md: Md, value: Value) {
        if value.is_constant() {
            self.arena.define_value(md, value);
        } else {
            self.passed.push((md, Wrapped::One(value)));
        }
    }

    fn strings(&mut self, mut operands: Operands<'_>, blob: &[u8]) -> Result {
        let cut_short = || invalid!("the strings are cut short");
        let (count, offset) = (operands.next()?, operands.next()?);
        let (lengths, mut characters) = blob.split_at_checked(offset as usize).ok_or_else(cut_short)?;
        let mut lengths = Bits::new(lengths);
        for _ in 0..count {
            let length = lengths.vbr6().ok().filter(|_| !lengths.overran());
            let string = length.and_then(|length| characters.split_off(..length as usize)).ok_or_else(cut_short)?;
            let md = self.arena.reserve();
            self.arena.define_string(md, string);
        }
        Ok(())
    }

    /// A node of LLVM 3.5 and before, whose elements are values with their types.
    fn old_tuple(&mut self, md: Md, record: Record<'_>, values: &mut Values<'_>) -> Result {
        let (pairs, []) = record.operands.as_chunks() else { bail!("an element of a node has no value") };
        let mut elements = Vec::new();
        for &[ty, id] in pairs {
            elements.push(match self.context.ty(ty)? {
                Type::VOID => OldElement::Word(Word::NULL),
                Type::METADATA => OldElement::Word(self.reference(id).into()),
                ty => OldElement::Value(values.of_type(id, ty)?),
            });
        }
        match (record.code, &elements[..]) {
            (code::LOCAL_OLD, &[OldElement::Value(value)]) => self.passed.push((md, Wrapped::One(value))),
            // Nothing since can hold a local value among other elements.
            (code::LOCAL_OLD, _) => _ = self.arena.define_list(md, NodeKind::Tuple, false, &[]),
            _ => {
                let is_local = |element: &_| matches!(element, OldElement::Value(value) if !value.is_constant());
                ensure!(!elements.iter().any(is_local), "a node holds a value that is no constant");
                self.arena.define_list(md, NodeKind::Tuple, false, &[]);
                self.late_tuples.push((md, elements));
            }
        }
        Ok(())
    }

    /// Ends the numbering of the module or of a function. That of the next function may follow.
    pub fn finish(&mut self) -> Result {
        let bound = self.arena.id_bound();
        ensure!(bound < MAX_ENTITIES, "there are more than {MAX_ENTITIES} pieces of metadata");
        ensure!(self.referred <= bound, "a node refers to metadata that is not defined");
        for (md, distinct, numbers) in std::mem::take(&mut self.late_expressions) {
            let words: Vec<_> = numbers.iter().map(|&number| self.arena.number(number)).collect();
            self.arena.define_list(md, NodeKind::Expression, distinct, &words);
        }
        for (md, elements) in std::mem::take(&mut self.late_tuples) {
            let word = |element| match element {
                OldElement::Word(word) => word,
                OldElement::Value(value) => self.arena.add_value(value).into(),
            };
            let words: Vec<_> = elements.into_iter().map(word).collect();
            self.arena.define_list(md, NodeKind::Tuple, false, &words);
        }
        for (md, field, late) in std::mem::take(&mut self.late) {
            let word = match late {
                Late::Number(number) => self.arena.number(number),
                Late::Constant(value) => self.arena.add_value(value).into(),
                Late::Size(size) => match self.constant_size(size) {
                    Some(0) => Word::NULL,
                    Some(bits) => self.arena.number(bits),
                    None => size.into(),
                },
                Late::Tuple(words) => self.arena.add_tuple(words).into(),
                Late::EmptyExpression => self.arena.add_expression(&[]).into(),
            };
            self.arena.set_fields(md, &[(field, word)]);
        }
        if self.passed.first().is_some_and(|(md, _)| md.index() < self.referred) {
            let nodes = (self.first..self.arena.id_bound()).filter_map(|index| self.arena.node(Md::at(index)));
            let mut references = nodes.flat_map(|node| node.words()).filter_map(|word| word.reference());
            let is_passed = |md| self.passed.binary_search_by_key(&md, |&(md, _)| md).is_ok();
            ensure!(!references.any(is_passed), "a node holds a value that is no constant");
        }
        for (md, _) in self.passed.drain(..) {
            self.arena.define_string(md, &[]);
        }
        (self.first, self.referred) = (self.arena.id_bound(), 0);
        Ok(())
    }

    /// The number of bits that a size stands for, if it is a constant.
    #[inline]
    pub fn constant_size(&self, size: Md) -> Option<u64> {
        let MdData::Value(value) = self.get(size) else { return None };
        self.context.module.as_unsigned(value)
    }
}
