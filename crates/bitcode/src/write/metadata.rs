//! The module's metadata: which entries are written, in what order, and their block.

use pointee_bitstream::{BlockInfo, Sink, Writer};
use pointee_ir::{Attachment, BStr, Field, Md, MdData, Module, Node, NodeKind, Value, Word};
use rayon::prelude::*;

use super::debug::{NodeWriter, size_constants};
use super::numbering::Numbering;
use super::tables::Sparse;
use crate::codes::{block, metadata as code};
use crate::error::Result;

/// The nodes that make one task.
const TASK_NODES: usize = 8192;
/// The tasks that are encoded before any is appended, which bounds what is held twice.
const WAVE_TASKS: usize = 64;

/// The runs that entries are written in. LLVM reads this order fastest: a node that is not distinct follows its
/// operands, so it can be uniqued at once.
#[derive(Clone, Copy)]
enum Run {
    Strings,
    Values,
    Expressions,
    Distinct,
    Uniqued,
}

const RUNS: usize = Run::Uniqued as usize + 1;
const RUN_BITS: u32 = 3;

/// The entries that the module reaches. Equal strings, values and expressions are written once.
pub struct MetadataOrder<'a> {
    module: &'a Module,
    /// For each entry that is reached, its run and one more than its position there.
    places: Vec<u32>,
    starts: [u64; RUNS],
    strings: Sparse<&'a BStr>,
    values: Sparse<Value>,
    expressions: Sparse<&'a [Word]>,
    distinct: Vec<Md>,
    uniqued: Vec<Md>,
    /// The nodes whose operands are being visited, with those that are left.
    path: Vec<(Md, &'a [Word])>,
}

impl<'a> MetadataOrder<'a> {
    /// The entries that the module reaches without its bodies.
    pub fn outside_bodies(module: &'a Module) -> Self {
        let mut order = Self {
            module,
            places: vec![0; module.metadata.id_bound()],
            starts: [0; RUNS],
            strings: Sparse::default(),
            values: Sparse::default(),
            expressions: Sparse::default(),
            distinct: Vec::new(),
            uniqued: Vec::new(),
            path: Vec::new(),
        };
        let named = module.named_metadata.iter().flat_map(|named| named.nodes.iter().copied());
        let outside_bodies = module.globals().filter(|&(global, _)| module.body(global).is_none());
        let attached = outside_bodies.flat_map(|(_, data)| &data.attachments).map(|attachment| attachment.node);
        order.extend(named.chain(attached));
        order
    }

    /// Adds more entries, with all that they reach.
    pub fn extend(&mut self, roots: impl Iterator<Item = Md>) {
        let (metadata, mut finished_distinct) = (&self.module.metadata, self.distinct.len());
        for root in roots {
            self.visit(root);
            while let Some(node) = self.distinct.get(finished_distinct).and_then(|&md| metadata.node(md)) {
                finished_distinct += 1;
                node.words().iter().filter_map(|word| word.reference()).for_each(|operand| self.visit(operand));
            }
        }
        let lengths =
            [self.strings.order().len(), self.values().len(), self.expressions.order().len(), self.distinct.len()];
        for (run, length) in lengths.into_iter().enumerate() {
            self.starts[run + 1] = self.starts[run] + length as u64;
        }
    }

    pub fn count(&self) -> usize {
        self.starts[Run::Uniqued as usize] as usize + self.uniqued.len()
    }

    pub fn values(&self) -> &[Value] {
        self.values.order()
    }

    /// The number of an entry plus one, as most records have it.
    #[inline]
    pub fn nullable(&self, md: Option<Md>) -> u64 {
        md.map_or(0, |md| {
            let place = self.places[md.index()];
            self.starts[(place % (1 << RUN_BITS)) as usize] + u64::from(place >> RUN_BITS)
        })
    }

    #[inline]
    pub fn number(&self, md: Md) -> u64 {
        self.nullable(Some(md)).wrapping_sub(1)
    }

    /// As [`nullable`](Self::nullable), for a constant that a node needs beside its own operands.
    pub fn nullable_value(&self, value: Value) -> u64 {
        self.starts[Run::Values as usize] + self.values.number(value) + 1
    }

    /// Places an entry and all that it reaches short of the operands of distinct nodes.
    #[inline]
    fn visit(&mut self, root: Md) {
        self.reach(root);
        while let Some((md, words)) = self.path.last_mut() {
            let mut operands = std::iter::from_fn(|| words.split_off_first()).filter_map(|word| word.reference());
            match operands.find(|operand| self.places[operand.index()] == 0) {
                Some(operand) => self.reach(operand),
                None => {
                    let md = *md;
                    self.path.pop();
                    self.place(md, Run::Uniqued, self.uniqued.len() as u32);
                    self.uniqued.push(md);
                }
            }
        }
    }

    #[inline]
    fn place(&mut self, md: Md, run: Run, position: u32) {
        self.places[md.index()] = (position + 1) << RUN_BITS | run as u32;
    }

    fn reach(&mut self, md: Md) {
        if self.places[md.index()] != 0 {
            return;
        }
        let (run, position) = match self.module.metadata.get(md) {
            MdData::String(string) => (Run::Strings, self.strings.add(string)),
            MdData::Value(value) => (Run::Values, self.values.add(value)),
            MdData::Node(node) => self.reach_node(node),
            MdData::Number(_) | MdData::Pending => return self.place(md, Run::Strings, 0),
        };
        self.place(md, run, position);
    }

    fn reach_node(&mut self, node: Node<'a>) -> (Run, u32) {
        size_constants(self.module, node).into_iter().flatten().flatten().for_each(|size| _ = self.values.add(size));
        match node.kind {
            _ if node.distinct => {
                self.distinct.push(node.id);
                return (Run::Distinct, self.distinct.len() as u32 - 1);
            }
            NodeKind::Expression => return (Run::Expressions, self.expressions.add(node.words())),
            // Its value is written in place.
            NodeKind::Enumerator => {
                self.path.push((node.id, &[]));
                node.reference(Field::Name).inspect(|&name| self.reach(name));
            }
            _ => self.path.push((node.id, node.words())),
        }
        // This marks the node, which gets its real place after its operands.
        (Run::Uniqued, 0)
    }
}

/// Writes the content of the module's block.
pub fn write(numbering: &Numbering<'_>, info: &BlockInfo, writer: &mut Writer<'_>) -> Result {
    let (module, order) = (numbering.module, &numbering.metadata);
    write_strings(order.strings.order(), writer);
    for &value in order.values() {
        writer.record(code::VALUE, &[numbering.type_of(value), numbering.value(value)]);
    }
    let mut nodes = NodeWriter::new(numbering);
    order.expressions.order().iter().for_each(|words| nodes.expression(false, words, writer));

    let encode = |task: &&[Md]| {
        let (mut nodes, mut part) = (NodeWriter::new(numbering), Writer::part_of(block::METADATA, info));
        task.iter().filter_map(|&md| module.metadata.node(md)).try_for_each(|node| nodes.write(node, &mut part))?;
        Ok(part)
    };
    let tasks: Vec<_> = order.distinct.chunks(TASK_NODES).chain(order.uniqued.chunks(TASK_NODES)).collect();
    for wave in tasks.chunks(WAVE_TASKS) {
        let parts: Vec<Result<_>> = wave.par_iter().with_min_len(2).map(encode).collect();
        for part in parts {
            writer.append(&mut part?);
        }
    }

    for named in &module.named_metadata {
        writer.text_record(code::NAME, &[], &named.name);
        writer.record(code::NAMED, &named.nodes.iter().map(|&node| order.number(node)).collect::<Vec<_>>());
    }
    for (global, data) in module.globals() {
        if !data.attachments.is_empty() && module.body(global).is_none() {
            let record = [numbering.value(global.into())].into_iter().chain(attachments(numbering, &data.attachments));
            writer.record(code::GLOBAL_ATTACHMENT, &record.collect::<Vec<_>>());
        }
    }
    Ok(())
}

/// The kind and the node of each attachment.
#[inline]
pub fn attachments<'a>(numbering: &'a Numbering<'_>, attachments: &'a [Attachment]) -> impl Iterator<Item = u64> + 'a {
    (attachments.iter()).flat_map(|&Attachment { kind, node }| {
        [numbering.attachment_kinds.number(kind), numbering.metadata.number(node)]
    })
}

fn write_strings(strings: &[&BStr], writer: &mut Writer<'_>) {
    if strings.is_empty() {
        return;
    }
    let mut lengths = Sink::default();
    strings.iter().for_each(|string| lengths.vbr6(string.len() as u64));
    let lengths = &lengths.align()[..];
    let pieces = [lengths].into_iter().chain(strings.iter().map(|string| &string[..]).map(AsRef::as_ref));
    writer.blob_record(code::STRINGS, &[strings.len() as u64, lengths.len() as u64], pieces);
}
