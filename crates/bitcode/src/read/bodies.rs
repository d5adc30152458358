//! Reading all bodies in parallel, and merging the metadata that they define.

use pointee_bitstream::Block;
use pointee_ir::limits::MAX_ENTITIES;
use pointee_ir::{Global, Metadata};
use rayon::prelude::*;

use super::body::{BodyReader, Definition};
use super::metadata::ModuleMetadata;
use super::{Findings, ModuleReader};
use crate::codes::module::RELATIVE_OPERANDS;
use crate::error::Result;

/// The bytes of bodies that make one task. Less than two tasks' worth is read without waking a thread.
const TASK_BYTES: usize = 48 << 10;

/// What one task has read.
struct Batch {
    definitions: Vec<Definition>,
    metadata: Metadata,
    findings: Findings,
}

impl ModuleReader<'_> {
    pub(super) fn read_bodies(&mut self, metadata: &ModuleMetadata) -> Result {
        let defined =
            self.module.globals().filter(|(_, data)| data.function().is_some_and(|function| function.defined));
        let functions: Vec<Global> = defined.map(|(function, _)| function).collect();
        let (expected, found) = (functions.len(), self.unread.bodies.len());
        ensure!(expected == found, "{expected} functions are defined, but there are {found} bodies");
        let work: Vec<_> = functions.into_iter().zip(self.unread.bodies.iter().copied()).collect();
        let origin = work.first().map_or(0, |(_, block)| block.range().start);
        let task_of = |(_, block): &(Global, Block<'_>)| (block.range().start - origin) / TASK_BYTES;
        let tasks: Vec<_> = work.chunk_by(|a, b| task_of(a) == task_of(b)).collect();

        let read = |task: &&[(Global, Block<'_>)]| self.read_batch(task, metadata);
        let batches: Vec<_> = if tasks.len() > 1 {
            tasks.par_iter().with_max_len(1).map(read).collect()
        } else {
            tasks.iter().map(read).collect()
        };

        let mut moved = Vec::with_capacity(batches.len());
        for batch in batches {
            let batch = batch?;
            let total = self.module.metadata.id_bound() + batch.metadata.ids().count();
            ensure!(total < MAX_ENTITIES, "there are more than {MAX_ENTITIES} pieces of metadata");
            self.findings.merge(batch.findings);
            moved.push((self.module.metadata.merge(&batch.metadata), batch.definitions));
        }
        if moved.iter().any(|(relocation, _)| relocation.moves()) {
            moved.par_iter_mut().for_each(|(relocation, definitions)| {
                definitions.iter_mut().for_each(|definition| definition.relocate(*relocation));
            });
        }
        for definition in moved.into_iter().flat_map(|(_, definitions)| definitions) {
            definition.install(&mut self.module);
        }
        Ok(())
    }

    fn read_batch(&self, task: &[(Global, Block<'_>)], metadata: &ModuleMetadata) -> Result<Batch> {
        let mut reader = BodyReader::new(self.context(), &self.values.own, metadata, self.format >= RELATIVE_OPERANDS);
        let mut definitions = Vec::with_capacity(task.len());
        for &(function, block) in task {
            let name = self.module[function].name();
            let locate = |error: crate::Error| error.at(block.range().start).within(format_args!("function {name:?}"));
            definitions.push(reader.read(function, block).map_err(locate)?);
        }
        Ok(Batch { definitions, metadata: reader.metadata.arena, findings: reader.findings })
    }
}
