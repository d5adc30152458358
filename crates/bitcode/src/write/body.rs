//! One function's block: its instructions with their locations and debug records, names and attachments.

use pointee_bitstream::{BlockInfo, Writer};
use pointee_ir::{
    Block, Body, DebugRecord, Global, Inst, Location, Op, Type, Value, ValueKind, Vocabulary, Wrapped, WrappedId,
};

use super::debug::{NodeWriter, location_extras};
use super::metadata::attachments;
use super::numbering::Numbering;
use super::tables::Sparse;
use crate::Error;
use crate::codes::{self, block, body as code};
use crate::error::Result;

/// Metadata that a function's own block defines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Local {
    Value(Value),
    List(WrappedId),
    Location(Location),
}

/// Writes a run of bodies, and keeps its buffers from one to the next.
pub struct BodyWriter<'a> {
    numbering: &'a Numbering<'a>,
    nodes: NodeWriter<'a>,
    /// The instructions, which follow the metadata that writing them finds.
    code: Writer<'a>,
    locals: Sparse<Local>,
    inst_numbers: Vec<u32>,
    block_numbers: Vec<u32>,
    record: Vec<u64>,
}

impl<'a> BodyWriter<'a> {
    pub fn new(numbering: &'a Numbering<'a>, info: &'a BlockInfo) -> Self {
        let (nodes, code) = (NodeWriter::new(numbering), Writer::part_of(block::FUNCTION, info));
        let (locals, inst_numbers, block_numbers, record) = Default::default();
        Self { numbering, nodes, code, locals, inst_numbers, block_numbers, record }
    }

    /// Writes the content of a function's block.
    pub fn write(&mut self, function: Global, body: &Body, writer: &mut Writer<'_>) -> Result {
        let first_inst = self.numbering.value_count() + body.params.len();
        self.inst_numbers.resize(body.inst_bound(), 0);
        let with_results = body.insts().filter(|&inst| body[inst].ty != Type::VOID);
        with_results.zip(first_inst as u32..).for_each(|(inst, number)| self.inst_numbers[inst.index()] = number);
        self.block_numbers.resize(body.blocks.len(), 0);
        body.order.iter().zip(0..).for_each(|(block, number)| self.block_numbers[block.index()] = number);
        self.locals.clear();

        let mut encoder = Encoder {
            numbering: self.numbering,
            body,
            inst_numbers: &self.inst_numbers,
            block_numbers: &self.block_numbers,
            locals: &mut self.locals,
            record: &mut self.record,
            next: first_inst as u64,
            fault: None,
        };
        encoder.instructions(&mut self.code);
        writer.record(code::BLOCK_COUNT, &[body.order.len() as u64]);
        encoder.local_metadata(&mut self.nodes, writer);
        writer.append(&mut self.code);
        if let Some(users) = self.numbering.block_address_users.get(&function) {
            let users: Vec<_> = users.iter().map(|&user| self.numbering.value(user.into())).collect();
            writer.record(code::BLOCK_ADDRESS_USERS, &users);
        }
        encoder.names(writer);
        encoder.attachments(function, writer);
        encoder.fault.map_or(Ok(()), |fault| Err(Error::unwritable(fault)))
    }
}

/// Fills the records of one body.
pub struct Encoder<'a> {
    pub numbering: &'a Numbering<'a>,
    pub body: &'a Body,
    pub record: &'a mut Vec<u64>,
    /// The number of the next instruction that has a result.
    pub next: u64,
    inst_numbers: &'a [u32],
    block_numbers: &'a [u32],
    locals: &'a mut Sparse<Local>,
    /// What could not be encoded. The records are filled regardless, which keeps errors out of the hot path.
    fault: Option<&'static str>,
}

/// Numbers.
impl Encoder<'_> {
    #[inline]
    pub fn number(&mut self, value: Value) -> u64 {
        match value.kind() {
            ValueKind::Inst(inst) => self.inst_numbers[inst.index()].into(),
            ValueKind::Param(param) => (self.numbering.value_count() + param.index()) as u64,
            ValueKind::Const(_) | ValueKind::Global(_) => self.numbering.operand(value),
            _ => {
                self.fault = Some("a label or metadata is used as a value");
                0
            }
        }
    }

    #[inline]
    pub fn block_number(&self, block: Block) -> u64 {
        self.block_numbers[block.index()].into()
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> u64 {
        self.numbering.types.number(self.numbering.module.type_of(self.body, value))
    }

    fn local(&mut self, local: Local) -> u64 {
        self.numbering.metadata.count() as u64 + u64::from(self.locals.add(local))
    }

    /// The number of an operand among the metadata, if it is of that type.
    #[inline]
    pub fn metadata_number(&mut self, operand: Value) -> Option<u64> {
        match operand.kind() {
            ValueKind::Metadata(md) => Some(self.numbering.metadata.number(md)),
            ValueKind::Wrapped(id) => Some(match &self.body.wrapped[id] {
                &Wrapped::One(value) => self.local(Local::Value(value)),
                Wrapped::List(values) => {
                    values.iter().for_each(|&value| _ = self.local(Local::Value(value)));
                    self.local(Local::List(id))
                }
            }),
            _ => None,
        }
    }

    /// Writes the record that has been filled, and starts the next.
    #[inline]
    pub fn emit(&mut self, code: u32, writer: &mut Writer<'_>) {
        writer.record(code, self.record);
        self.record.clear();
    }
}

/// The parts of the block.
impl Encoder<'_> {
    fn instructions(&mut self, writer: &mut Writer<'_>) {
        let body = self.body;
        let mut last_location = None;
        for insts in body.order.iter().map(|&block| &body.blocks[block]) {
            // Debug records are written after the instruction that they stand before.
            for run in insts.split_inclusive(|&inst| !matches!(body[inst].op, Op::Debug(_))) {
                let Some((&inst, records)) = run.split_last() else { continue };
                let code = self.instruction(inst, writer);
                self.emit(code, writer);
                self.next += u64::from(body[inst].ty != Type::VOID);
                match body.location(inst) {
                    None => {}
                    Some(location) if last_location.replace(location) == Some(location) => {
                        self.emit(code::SAME_LOCATION, writer);
                    }
                    Some(location) => self.location(location, writer),
                }
                records.iter().for_each(|&record| self.debug_record(record, writer));
            }
        }
    }

    #[inline]
    fn location(&mut self, location: &Location, writer: &mut Writer<'_>) {
        let [scope, inlined_at] =
            [Some(location.scope), location.inlined_at].map(|md| self.numbering.metadata.nullable(md));
        self.record.extend([location.line.into(), location.column.into(), scope, inlined_at]);
        self.record.extend(location_extras(location));
        self.emit(code::LOCATION, writer);
    }

    fn debug_record(&mut self, inst: Inst, writer: &mut Writer<'_>) {
        let body = self.body;
        let (Op::Debug(kind), Some(&location), operands) = (body[inst].op, body.location(inst), body.operands(inst))
        else {
            self.fault = Some("a debug record has no location");
            return;
        };
        let location = self.local(Local::Location(location));
        self.record.push(location);
        let direct = match operands.first().and_then(|value| value.as_wrapped()).map(|id| &body.wrapped[id]) {
            Some(&Wrapped::One(value)) if kind == DebugRecord::Value => self.next.checked_sub(self.number(value)),
            _ => None,
        };
        let direct = direct.filter(|&distance| distance > 0);
        let order: &[usize] = match kind {
            DebugRecord::Label => &[0],
            DebugRecord::Assign => &[1, 2, 0, 3, 5, 4],
            _ if direct.is_some() => &[1, 2],
            _ => &[1, 2, 0],
        };
        for &position in order {
            match operands.get(position).and_then(|&operand| self.metadata_number(operand)) {
                Some(number) => self.record.push(number),
                None => self.fault = Some("a debug record lacks an operand"),
            }
        }
        self.record.extend(direct);
        self.emit(if direct.is_some() { code::DEBUG_VALUE_DIRECT } else { kind.code() }, writer);
    }

    fn local_metadata(&mut self, nodes: &mut NodeWriter<'_>, writer: &mut Writer<'_>) {
        if self.locals.order().is_empty() {
            return;
        }
        writer.block(block::METADATA, |writer| {
            for index in 0..self.locals.order().len() {
                match self.locals.order()[index] {
                    Local::Location(location) => nodes.location(false, &location, writer),
                    Local::Value(value) => {
                        writer.record(codes::metadata::VALUE, &[self.type_of(value), self.number(value)])
                    }
                    Local::List(id) => {
                        for &value in self.body.wrapped[id].values() {
                            let number = self.local(Local::Value(value));
                            self.record.push(number);
                        }
                        self.emit(codes::metadata::ARGUMENT_LIST, writer);
                    }
                }
            }
        });
    }

    fn names(&mut self, writer: &mut Writer<'_>) {
        let body = self.body;
        let values = body.params.keys().map(Value::from).chain(body.order.iter().map(|&block| block.into()));
        let values = values.chain(body.insts().filter(|&inst| body[inst].ty != Type::VOID).map(Value::from));
        let mut named = values.map(|value| (value, body.name(value))).filter(|(_, name)| !name.is_empty()).peekable();
        if named.peek().is_none() {
            return;
        }
        writer.block(block::NAMES, |writer| {
            for (value, name) in named {
                let (code, number) = match value.as_block() {
                    Some(block) => (codes::name::BLOCK, self.block_number(block)),
                    None => (codes::name::VALUE, self.number(value)),
                };
                self.record.push(number);
                self.record.extend(name.iter().map(|&byte| u64::from(byte)));
                self.emit(code, writer);
            }
        });
    }

    fn attachments(&mut self, function: Global, writer: &mut Writer<'_>) {
        let (body, numbering) = (self.body, self.numbering);
        let insts = body.insts().filter(|&inst| !matches!(body[inst].op, Op::Debug(_)));
        let of_insts = insts.zip(0..).map(|(inst, number)| (Some(number), body.attachments(inst)));
        let all = [(None, &numbering.module[function].attachments[..])].into_iter().chain(of_insts);
        let mut all = all.filter(|(_, attached)| !attached.is_empty()).peekable();
        if all.peek().is_none() {
            return;
        }
        writer.block(block::ATTACHMENTS, |writer| {
            for (number, attached) in all {
                self.record.extend(number.into_iter().chain(attachments(numbering, attached)));
                self.emit(codes::metadata::ATTACHMENT, writer);
            }
        });
    }
}
