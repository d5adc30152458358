//! The metadata of instructions: attachments, locations and debug records.

use pointee_ir::{Attachment, AttachmentKind, DebugRecord, Flags, Inst, Location, Md, Op, Type, Value};
use smallvec::SmallVec;

use super::Result;
use super::lexer::Kind;
use super::parser::Parser;

impl Parser<'_, '_> {
    pub fn instruction_attachments(&mut self, inst: Inst) -> Result<()> {
        let mut attachments = SmallVec::<Attachment, 4>::new();
        while self.at(Kind::Comma) {
            let attachment = if self.eat_text(b", !dbg ") {
                Attachment { kind: AttachmentKind::DBG, node: self.node()? }
            } else if self.eat(Kind::Comma) && self.at(Kind::MdName) {
                self.attachment()?
            } else {
                return self.unexpected("an attachment, such as `!dbg !0`");
            };
            if attachment.kind == AttachmentKind::DBG && self.locate(inst, attachment.node) {
                continue;
            }
            // Of two with one kind, the later counts.
            let place = &mut self.caches.attachment_places[attachment.kind];
            match attachments.get_mut(*place).filter(|earlier| earlier.kind == attachment.kind) {
                Some(earlier) => *earlier = attachment,
                None => {
                    *place = attachments.len();
                    attachments.push(attachment);
                }
            }
        }
        if !attachments.is_empty() {
            self.locals.body.set_attachments(inst, &attachments);
        }
        Ok(())
    }

    /// Gives an instruction the location in a node. Returns whether that was one.
    fn locate(&mut self, inst: Inst, md: Md) -> bool {
        let locals = &mut self.locals;
        let id = match locals.last_location {
            Some((last, id)) if last == md => id,
            _ => {
                let node = self.module.metadata.node(md).or_else(|| self.harvest.metadata.node(md));
                let Some(location) = node.and_then(Location::from_node) else { return false };
                locals.body.locations.push(location)
            }
        };
        locals.last_location = Some((md, id));
        locals.body.location_ids[inst] = Some(id);
        true
    }

    /// `#dbg_value(…)` and its kin.
    pub fn debug_record(&mut self) -> Result<()> {
        self.advance();
        self.harvest.evidence.debug_record.get_or_insert(self.token);
        let record = self.keyword("a debug record, such as `dbg_value`")?;
        // Which operands may be values rather than nodes.
        let takes_value: &[bool] = match record {
            DebugRecord::Label => &[false],
            DebugRecord::Assign => &[true, false, false, false, true, false],
            _ => &[true, false, false],
        };
        let mut operands = SmallVec::<Value, 6>::new();
        self.expect(Kind::Paren)?;
        for &takes_value in takes_value {
            operands.push(if takes_value { self.metadata_operand()? } else { self.node()?.into() });
            self.expect(Kind::Comma)?;
        }
        let location = self.node()?;
        let inst = self.locals.body.create(Op::Debug(record), Type::VOID, Flags::empty(), &operands);
        self.locate(inst, location);
        self.expect(Kind::CloseParen)
    }
}
