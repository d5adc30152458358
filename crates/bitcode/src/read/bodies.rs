//! Reading all bodies in parallel, and merging the metadata that they define.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use pointee_ir::limits::MAX_ENTITIES;
use pointee_ir::{Global, Metadata, Relocation};
use rayon::prelude::*;

use super::body::{BodyReader, Definition};
use super::module_metadata::ModuleMetadata;
use super::{Deferred, Findings, ModuleReader};
use crate::Error;
use crate::codes::module::RELATIVE_OPERANDS;
use crate::error::Result;

/// The bytes of bodies that make one task. What a task makes of them stays in the cache until it is merged.
const TASK_BYTES: usize = 48 << 10;

type Task<'a> = &'a [(Global, &'a Deferred<'a>)];

/// What one task has read.
struct Batch {
    definitions: Vec<Definition>,
    metadata: Metadata,
    findings: Findings,
}

/// Merges batches in the order of their tasks, each as soon as those before it are done.
#[derive(Default)]
struct Merger {
    metadata: Metadata,
    findings: Findings,
    /// The first in the stream.
    error: Option<Error>,
    next: usize,
    early: BTreeMap<usize, Result<Batch>>,
}

impl Merger {
    /// Takes a batch, and returns the definitions of all that this lets it merge.
    fn submit(&mut self, task: usize, batch: Result<Batch>) -> Vec<(Relocation, Vec<Definition>)> {
        self.early.insert(task, batch);
        let mut merged = Vec::new();
        while let Some(batch) = self.early.remove(&self.next) {
            self.next += 1;
            match batch.and_then(|batch| self.merge(batch)) {
                Ok(definitions) => merged.push(definitions),
                Err(error) => _ = self.error.get_or_insert(error),
            }
        }
        merged
    }

    fn merge(&mut self, batch: Batch) -> Result<(Relocation, Vec<Definition>)> {
        let total = self.metadata.id_bound() + batch.metadata.ids().count();
        ensure!(total < MAX_ENTITIES, "there are more than {MAX_ENTITIES} pieces of metadata");
        self.findings.merge(batch.findings);
        Ok((self.metadata.merge(&batch.metadata), batch.definitions))
    }
}

impl ModuleReader<'_> {
    pub(super) fn read_bodies(&mut self, metadata: &ModuleMetadata) -> Result {
        let defined = self.module.globals().filter(|(_, data)| data.function().is_some_and(|f| f.defined));
        let functions: Vec<Global> = defined.map(|(function, _)| function).collect();
        let (expected, found) = (functions.len(), self.unread.bodies.len());
        ensure!(expected == found, "{expected} functions are defined, but there are {found} bodies");
        let work: Vec<_> = functions.into_iter().zip(&self.unread.bodies).collect();
        let origin = work.first().map_or(0, |(_, first)| first.block.range().start);
        let task_of = |(_, body): &(Global, &Deferred<'_>)| (body.block.range().start - origin) / TASK_BYTES;
        let tasks = work.chunk_by(|a, b| task_of(a) == task_of(b)).enumerate();

        // Tasks look at the module's own metadata while theirs is merged, so that goes into a copy.
        let merger = Mutex::new(Merger { metadata: self.module.metadata.clone(), ..Merger::default() });
        let run = |(number, task)| {
            let batch = self.read_batch(task, metadata);
            let merged = merger.lock().unwrap_or_else(PoisonError::into_inner).submit(number, batch);
            let relocate = |(relocation, definitions): (Relocation, Vec<Definition>)| {
                definitions.into_iter().map(move |definition| definition.relocated(relocation))
            };
            merged.into_iter().flat_map(relocate)
        };
        let definitions: Vec<_> = match work.last().map(task_of) {
            None | Some(0) => tasks.flat_map(run).collect(),
            _ => tasks.par_bridge().flat_map_iter(run).collect(),
        };

        let merger = merger.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.module.metadata = merger.metadata;
        self.findings.merge(merger.findings);
        definitions.into_iter().for_each(|definition| definition.install(&mut self.module));
        merger.error.map_or(Ok(()), Err)
    }

    fn read_batch(&self, task: Task<'_>, metadata: &ModuleMetadata) -> Result<Batch> {
        let mut reader = BodyReader::new(self.context(), &self.values.own, metadata, self.format >= RELATIVE_OPERANDS);
        let mut definitions = Vec::with_capacity(task.len());
        for &(function, Deferred { block, info }) in task {
            let name = self.module[function].name();
            let locate = |error: Error| error.at(block.range().start).within(format_args!("function {name:?}"));
            definitions.push(reader.read(function, *block, info).map_err(locate)?);
        }
        Ok(Batch { definitions, metadata: reader.metadata.arena, findings: reader.findings })
    }
}
