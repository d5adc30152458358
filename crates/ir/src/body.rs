//! The body of a function. It owns all that is local to the function, so bodies are handled in parallel.

use std::ops::{Index, IndexMut};

use bstr::BStr;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

use crate::instruction::Span;
use crate::{
    Attachment, AttachmentKind, Call, CallId, CallSite, Flags, InstData, Location, Md, Op, Type, Value, ValueKind,
};

id! {
    /// An instruction of one function.
    #[derive(PartialOrd, Ord)]
    pub struct Inst;
}

id! {
    /// A basic block of one function.
    #[derive(PartialOrd, Ord)]
    pub struct Block;
}

id! {
    /// A parameter of one function, by position.
    #[derive(PartialOrd, Ord)]
    pub struct Param;
}

id! {
    /// A source [`Location`] of one function. Instructions may share it.
    pub struct LocationId;
}

id! {
    /// A [`Wrapped`] operand of one function. Each belongs to one instruction.
    pub struct WrappedId;
}

/// Values passed as `metadata`, constants too. That is no use of them: they need not even dominate it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wrapped {
    /// `metadata i32 %x`
    One(Value),
    /// `metadata !DIArgList(i32 %x, …)`
    List(Box<[Value]>),
}

impl Wrapped {
    pub fn values(&self) -> &[Value] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::List(values) => values,
        }
    }

    pub fn values_mut(&mut self) -> &mut [Value] {
        match self {
            Self::One(value) => std::slice::from_mut(value),
            Self::List(values) => values,
        }
    }
}

/// A function's blocks and instructions. Those that [`order`](Self::order) does not reach are garbage.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The type of each parameter, as in the function's signature.
    pub params: PrimaryMap<Param, Type>,
    /// The blocks in the order that they are written, the entry first.
    pub order: Vec<Block>,
    /// The instructions of each block, in order.
    pub blocks: PrimaryMap<Block, Vec<Inst>>,
    pub calls: PrimaryMap<CallId, CallSite>,
    pub wrapped: PrimaryMap<WrappedId, Wrapped>,
    pub locations: PrimaryMap<LocationId, Location>,
    /// The `!dbg` of each instruction.
    pub location_ids: SecondaryMap<Inst, Option<LocationId>>,
    insts: PrimaryMap<Inst, InstData>,
    operands: Vec<Value>,
    attachments: Vec<Attachment>,
    attachment_spans: SecondaryMap<Inst, Span>,
    names: Names,
}

#[derive(Clone, Debug, Default)]
struct Names {
    bytes: Vec<u8>,
    insts: SecondaryMap<Inst, Span>,
    params: SecondaryMap<Param, Span>,
    blocks: SecondaryMap<Block, Span>,
}

impl Index<Inst> for Body {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts[inst]
    }
}

impl IndexMut<Inst> for Body {
    #[inline]
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut self.insts[inst]
    }
}

/// Blocks and instructions.
impl Body {
    /// A body with no blocks.
    pub fn new(params: &[Type]) -> Self {
        Self { params: params.iter().copied().collect(), ..Self::default() }
    }

    /// Makes room for this many more instructions and operands.
    pub fn reserve(&mut self, insts: usize, operands: usize) {
        self.insts.reserve(insts);
        self.operands.reserve(operands);
    }

    /// Gives back the room that growing left, about a seventh of a large module's memory.
    pub fn shrink_to_fit(&mut self) {
        fn shrink<K: EntityRef, V: Clone>(map: &mut SecondaryMap<K, V>) {
            if map.capacity() > map.values().len() {
                *map = map.clone();
            }
        }
        self.insts.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.calls.shrink_to_fit();
        self.wrapped.shrink_to_fit();
        self.locations.shrink_to_fit();
        self.attachments.shrink_to_fit();
        self.names.bytes.shrink_to_fit();
        shrink(&mut self.location_ids);
        shrink(&mut self.attachment_spans);
        shrink(&mut self.names.insts);
    }

    /// A bound on every instruction's id, for sizing side tables. It is also the next id.
    #[inline]
    pub fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    /// A new, empty block at the end of the function.
    pub fn append_block(&mut self) -> Block {
        let block = self.blocks.push(Vec::new());
        self.order.push(block);
        block
    }

    /// A new instruction that is in no block yet.
    #[inline]
    pub fn create(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Inst {
        let operands = Span::append(&mut self.operands, operands);
        self.insts.push(InstData { op, ty, flags, operands })
    }

    /// Every instruction and debug record, in order.
    #[inline]
    pub fn insts(&self) -> impl Iterator<Item = Inst> + '_ {
        self.order.iter().flat_map(|&block| self.blocks[block].iter().copied())
    }

    /// The phis that a block starts with.
    pub fn phis(&self, block: Block) -> &[Inst] {
        let insts = &self.blocks[block];
        &insts[..insts.iter().take_while(|&&inst| self[inst].op == Op::Phi).count()]
    }

    pub fn terminator(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last().copied().filter(|&inst| self[inst].op.is_terminator())
    }

    /// The targets of a block's terminator, once per edge.
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        let operands =
            self.terminator(block).map(|inst| self.call(inst).map_or(self.operands(inst), |call| call.successors));
        operands.unwrap_or_default().iter().filter_map(|operand| operand.as_block())
    }

    /// The block that holds each instruction.
    pub fn parents(&self) -> SecondaryMap<Inst, Option<Block>> {
        let mut parents = SecondaryMap::with_capacity(self.inst_bound());
        for &block in &self.order {
            self.blocks[block].iter().for_each(|&inst| parents[inst] = Some(block));
        }
        parents
    }
}

/// Operands.
impl Body {
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        &self.operands[self.insts[inst].operands.range()]
    }

    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Value] {
        &mut self.operands[self.insts[inst].operands.range()]
    }

    /// Gives an instruction other operands, of any number.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        self.insts[inst].operands.replace(&mut self.operands, operands);
    }

    /// The parts of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn call(&self, inst: Inst) -> Option<Call<'_>> {
        Call::new(&self.calls[self[inst].op.call_id()?], self.operands(inst))
    }

    /// Each value of a phi with the block that it comes from.
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Value, Block)> + '_ {
        self.operands(phi).as_chunks().0.iter().filter_map(|&[value, block]| Some((value, block.as_block()?)))
    }

    /// Passes a value as `metadata`.
    pub fn wrap(&mut self, value: Value) -> Value {
        self.wrapped.push(Wrapped::One(value)).into()
    }

    /// Every operand and wrapped value, those of garbage instructions too.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.operands.iter().chain(self.wrapped.values().flat_map(Wrapped::values))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.operands.iter_mut().chain(self.wrapped.values_mut().flat_map(Wrapped::values_mut))
    }
}

/// Names, locations and attachments.
impl Body {
    /// The name of an instruction, parameter or block. It is empty if the value is numbered.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> &BStr {
        let span = match value.into().kind() {
            ValueKind::Inst(inst) => self.names.insts[inst],
            ValueKind::Param(param) => self.names.params[param],
            ValueKind::Block(block) => self.names.blocks[block],
            _ => Span::default(),
        };
        BStr::new(&self.names.bytes[span.range()])
    }

    /// Names an instruction, parameter or block. The caller keeps names unique within the function.
    #[inline]
    pub fn set_name(&mut self, value: impl Into<Value>, name: &[u8]) {
        let span = match value.into().kind() {
            ValueKind::Inst(inst) => &mut self.names.insts[inst],
            ValueKind::Param(param) => &mut self.names.params[param],
            ValueKind::Block(block) => &mut self.names.blocks[block],
            _ => return,
        };
        *span = Span::append(&mut self.names.bytes, name);
    }

    /// Moves an instruction's name, if it has one, to another.
    pub fn move_name(&mut self, from: Inst, to: Inst) {
        if !self.name(from).is_empty() {
            self.names.insts[to] = std::mem::take(&mut self.names.insts[from]);
        }
    }

    #[inline]
    pub fn location(&self, inst: Inst) -> Option<&Location> {
        self.location_ids[inst].map(|id| &self.locations[id])
    }

    /// The attachments of an instruction, other than `!dbg`.
    #[inline]
    pub fn attachments(&self, inst: Inst) -> &[Attachment] {
        &self.attachments[self.attachment_spans[inst].range()]
    }

    #[inline]
    pub fn attachment(&self, inst: Inst, kind: AttachmentKind) -> Option<Md> {
        Attachment::find(self.attachments(inst), kind)
    }

    pub fn set_attachments(&mut self, inst: Inst, attachments: &[Attachment]) {
        self.attachment_spans[inst].replace(&mut self.attachments, attachments);
    }

    /// Every attachment, those of garbage instructions too.
    pub fn attachments_mut(&mut self) -> &mut [Attachment] {
        &mut self.attachments
    }

    /// Every reference to metadata that the body holds, those of garbage instructions too.
    pub fn map_metadata(&mut self, mut map: impl FnMut(Md) -> Md) {
        for operand in &mut self.operands {
            if let Some(node) = operand.as_metadata() {
                *operand = map(node).into();
            }
        }
        for attachment in &mut self.attachments {
            attachment.node = map(attachment.node);
        }
        for location in self.locations.values_mut() {
            location.scope = map(location.scope);
            location.inlined_at = location.inlined_at.map(&mut map);
        }
    }
}
