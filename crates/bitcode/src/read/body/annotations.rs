//! What a body says about its instructions: locations, debug records, attachments and names.

use foldhash::HashSet;
use pointee_bitstream::{Block, BlockInfo, Record};
use pointee_ir::{
    Attachment, AttachmentKind, DebugRecord, Feature, Inst, Location, LocationId, Op, Type, Value, Wrapped,
};
use smallvec::SmallVec;

use super::{BodyReader, Decoded};
use crate::codes;
use crate::error::Result;
use crate::read::metadata::Passed;
use crate::read::record::{Operands, check_name, each_record, entry};

impl BodyReader<'_> {
    #[inline]
    fn last_instruction(&self) -> Result<Inst> {
        self.numbered.last().copied().ok_or_else(|| invalid!("debug info comes before any instruction"))
    }

    #[inline]
    pub(super) fn locate(&mut self, operands: &mut Operands<'_>) -> Result {
        // A column that does not fit is not known.
        let (line, column) = (operands.next()? as u32, u16::try_from(operands.next()?).unwrap_or(0));
        let (scope, inlined_at) = (self.metadata.nullable(operands.next()?), self.metadata.nullable(operands.next()?));
        let (implicit, atom_group, atom_rank) = (operands.or_zero() != 0, operands.or_zero(), operands.or_zero() as u8);
        if atom_group != 0 {
            self.findings.dating.note(Feature::SourceAtoms);
        }
        let location = scope.map(|scope| Location { scope, inlined_at, line, column, implicit, atom_rank, atom_group });
        self.location = location.map(|location| self.body.locations.push(location));
        self.locate_again()
    }

    #[inline]
    pub(super) fn locate_again(&mut self) -> Result {
        let inst = self.last_instruction()?;
        self.body.location_ids[inst] = self.location;
        Ok(())
    }

    /// The location that a node of the metadata holds.
    fn location_node(&mut self, id: u64) -> Result<LocationId> {
        let location = Location::from_node(self.metadata.node(id)?);
        let location = location.ok_or_else(|| invalid!("node {id} is not a location"))?;
        Ok(match self.body.locations.last() {
            Some((id, last)) if *last == location => id,
            _ => self.body.locations.push(location),
        })
    }

    /// A debug record. It follows the instruction that it stands before.
    pub(super) fn debug_record(&mut self, kind: DebugRecord, direct: bool, operands: &mut Operands<'_>) -> Result {
        self.last_instruction()?;
        let location = self.location_node(operands.next()?)?;
        let described = operands.take(if kind == DebugRecord::Label { 1 } else { 2 })?;
        if direct {
            let value = self.values.defined(self.value_id(operands.next()?))?.value;
            self.operands.push(self.body.wrap(value));
        } else if kind != DebugRecord::Label {
            self.value_by_id(operands.next()?, Type::METADATA)?;
        }
        described.iter().try_for_each(|&id| self.value_by_id(id, Type::METADATA))?;
        if kind == DebugRecord::Assign {
            for id in [operands.next()?, operands.next()?, operands.next()?] {
                self.value_by_id(id, Type::METADATA)?;
            }
            // The address follows its expression in the record.
            self.operands.swap(4, 5);
        }
        let end = self.sequence.len();
        let record = self.append(Decoded::void(Op::Debug(kind)));
        self.body.location_ids[record] = Some(location);
        self.sequence.swap(end - 1, end);
        if let Some(block_end) = self.block_ends.last_mut().filter(|block_end| **block_end == end) {
            *block_end += 1;
        }
        Ok(())
    }

    /// The attachments of an instruction, or of the function if the record names none.
    pub(super) fn attach(&mut self, record: Record<'_>) -> Result {
        if record.code != codes::metadata::ATTACHMENT {
            return Ok(());
        }
        let (inst, pairs) = record.operands.as_rchunks();
        let inst = inst.first().map(|&id| entry(&self.numbered, id, "instruction").copied()).transpose()?;
        let mut attachments: SmallVec<Attachment, 8> = SmallVec::new();
        for &[kind, id] in pairs {
            let node = match self.metadata.node(id).map(|node| node.id) {
                Ok(node) => node,
                // LLVM 3.5 could attach a local value, and nothing since can.
                Err(_) if matches!(self.metadata.operand(id)?, Passed::Values(Wrapped::One(v)) if !v.is_constant()) => {
                    continue;
                }
                Err(error) => return Err(error),
            };
            match (self.context.tables.attachment(kind, node)?, inst) {
                (Attachment { kind: AttachmentKind::DBG, .. }, Some(inst)) => {
                    self.body.location_ids[inst] = Some(self.location_node(id)?);
                }
                (attachment, _) => attachments.push(attachment),
            }
        }
        match inst {
            Some(inst) => {
                self.context.spend(size_of_val(self.body.attachments(inst)))?;
                attachments.insert_from_slice_copy(0, self.body.attachments(inst));
                self.body.set_attachments(inst, &attachments);
            }
            None => self.attachments.extend(attachments),
        }
        Ok(())
    }

    pub(super) fn names(&mut self, block: Block<'_>, info: &BlockInfo) -> Result {
        let (mut named, mut name) = (Vec::<Value>::new(), Vec::new());
        each_record(block, info, |record| {
            let mut operands = Operands(record.operands);
            let value = match record.code {
                codes::name::VALUE => self.values.defined(operands.next()?)?.value,
                codes::name::BLOCK => {
                    let id = operands.next()?;
                    // The count is only a claim until the blocks have been read.
                    entry(&self.block_ends, id, "block")?;
                    self.block(id)?
                }
                _ => return Ok(()),
            };
            name.clear();
            name.extend(operands.0.iter().map(|&character| character as u8));
            check_name(&name)?;
            self.body.set_name(value, &name);
            named.push(value);
            Ok(())
        })?;
        let mut seen = HashSet::with_capacity_and_hasher(named.len(), Default::default());
        for name in named.into_iter().map(|value| self.body.name(value)) {
            ensure!(name.is_empty() || seen.insert(name), "two values are named {name:?}");
        }
        Ok(())
    }
}
