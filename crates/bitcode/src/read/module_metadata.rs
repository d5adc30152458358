//! The module's own metadata blocks, which also name nodes, attach them to globals and list the kinds of attachment.

use foldhash::HashMap;
use pointee_bitstream::Record;
use pointee_ir::{Attachment, BString, Md, Metadata, NamedMetadata, Wrapped};

use super::metadata::MetadataReader;
use super::record::{Operands, each_record, text, undefined};
use super::{Context, Deferred, ModuleReader, Tables};
use crate::codes::metadata as code;
use crate::error::Result;

/// How the module's metadata is numbered.
#[derive(Default)]
pub struct ModuleMetadata {
    pub count: u64,
    /// The entries that can only be passed to a call.
    pub passed: Vec<(Md, Wrapped)>,
}

impl ModuleMetadata {
    pub(super) fn read(reader: &mut ModuleReader<'_>) -> Result<Self> {
        let (none, mut outside) = (Self::default(), Outside::default());
        let context = Context { module: &reader.module, tables: &reader.tables };
        let mut metadata = MetadataReader::new(context, &none);
        for Deferred { block, info } in &reader.unread.metadata {
            each_record(*block, info, |record| match outside.record(record)? {
                true => Ok(()),
                false => metadata.record(record, &mut reader.values, &mut reader.findings),
            })?;
        }
        let (count, passed) = (metadata.arena.id_bound() as u64, metadata.passed.clone());
        // No value follows, so this fails if any was used early.
        reader.values.resolve(std::iter::empty())?;
        metadata.finish().map_err(|error| error.within("the metadata"))?;
        reader.module.metadata = metadata.arena;
        outside.apply(reader, count).map_err(|error| error.within("the metadata"))?;
        Ok(Self { count, passed })
    }
}

/// The records of the module's blocks that define no entry.
#[derive(Default)]
struct Outside {
    kinds: Vec<(u64, BString)>,
    name: BString,
    named: Vec<(BString, Vec<u64>)>,
    attachments: Vec<Vec<u64>>,
}

impl Outside {
    /// Keeps a record if it is one of these.
    #[inline]
    fn record(&mut self, record: Record<'_>) -> Result<bool> {
        let mut operands = Operands(record.operands);
        match record.code {
            code::KIND => self.kinds.push((operands.next()?, text(operands.0))),
            code::NAME => self.name = text(operands.0),
            code::NAMED => self.named.push((std::mem::take(&mut self.name), operands.0.to_vec())),
            code::GLOBAL_ATTACHMENT => self.attachments.push(operands.0.to_vec()),
            code::INDEX | code::INDEX_OFFSET => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn apply(self, reader: &mut ModuleReader<'_>, count: u64) -> Result {
        let ModuleReader { module, tables, values, .. } = reader;
        for (id, name) in self.kinds {
            let earlier = tables.attachment_kinds.insert(id, module.attachment_kind(&name));
            ensure!(earlier.is_none(), "attachment kind {id} is defined twice");
        }
        let node = |metadata: &Metadata, id: u64| {
            let md = Md::at(id.min(count) as usize);
            if id < count && metadata.node(md).is_some() { Ok(md) } else { Err(undefined("node", id)) }
        };
        let mut positions = HashMap::default();
        for (name, ids) in self.named {
            ensure!(!name.is_empty(), "named metadata has no name");
            let position = *positions.entry(name.clone()).or_insert_with(|| {
                module.named_metadata.push(NamedMetadata { name, nodes: Vec::new() });
                module.named_metadata.len() - 1
            });
            for id in ids {
                module.named_metadata[position].nodes.push(node(&module.metadata, id)?);
            }
        }
        for record in &self.attachments {
            let mut operands = Operands(record);
            let Some(global) = values.defined(operands.next()?)?.value.as_global() else { continue };
            while let Some(kind) = operands.optional() {
                let attachment = tables.attachment(kind, node(&module.metadata, operands.next()?)?)?;
                module[global].attachments.push(attachment);
            }
        }
        Ok(())
    }
}

impl Tables {
    #[inline]
    pub(super) fn attachment(&self, kind: u64, node: Md) -> Result<Attachment> {
        let kind = *self.attachment_kinds.get(&kind).ok_or_else(|| undefined("attachment kind", kind))?;
        Ok(Attachment { kind, node })
    }
}
