//! The order in which entities are parsed, and how the work of threads is put together.

use std::ops::Range;
use std::sync::OnceLock;

use bstr::{BString, ByteVec};
use foldhash::HashMap;
use pointee_ir::limits::MAX_ENTITIES;
use pointee_ir::{
    Body, Dialect, Feature, Global, GlobalData, Intrinsic, Md, Module, Pointers, Relocation, Type, Version,
};
use rayon::prelude::*;

use super::call::Undeclared;
use super::global::Definition;
use super::lexer::{Kind, Lexer};
use super::metadata::rename_bit_pieces;
use super::outline::{Entity, Outline, Sort};
use super::parser::{Harvest, Parser};
use super::properties::Properties;
use super::rules::Evidence;
use super::scope::{Name, Scope, checked_name, quote};
use super::{Result, fail};

/// How much text a thread takes at a time. Being fixed, it gives the same module on any number of threads.
const CHUNK_BYTES: usize = 1 << 18;
/// A guess at the length of a function's header, which is parsed apart from its body.
const HEADER_BYTES: usize = 200;

struct Reader<'a> {
    module: Module,
    scope: Scope<'a>,
    evidence: Evidence,
}

/// What one thread made of a run of entities.
struct Chunk<T> {
    entities: Range<usize>,
    items: Vec<T>,
    harvest: Harvest,
}

pub fn read(outline: &Outline<'_>, rules: Option<Version>, pointers: Pointers) -> Result<Module> {
    let version = rules.unwrap_or(if pointers == Pointers::Typed { Version::LAST_TYPED } else { Version::CURRENT });
    let module = Module::new(Dialect { version, pointers });
    let mut reader = Reader { module, scope: Scope::new(outline, rules), evidence: Evidence::default() };
    reader.properties()?;
    reader.types()?;
    reader.comdats_and_groups()?;
    reader.name_globals_and_nodes()?;
    let definitions = reader.globals()?;
    reader.nodes()?;
    reader.named_metadata()?;
    reader.bodies(&definitions)?;
    let settled = outline[Sort::Global].last().map_or(0, |entity| entity.end);
    reader.serially(|parser| {
        parser.use_list_orders(&outline[Sort::UseListOrder], settled)?;
        parser.summaries(&outline[Sort::Summary])
    })?;
    let has_linker_flag = pointers == Pointers::Typed && reader.module.flag("Linker Options").is_some();
    if has_linker_flag && reader.module.named_nodes("llvm.linker.options").is_empty() {
        reader.evidence.dating.note(Feature::LinkerOptionsFlag);
    }
    // A front end writes its own version's layout, and has placed every field by it.
    let layout = reader.module.data_layout();
    if !layout.text().is_empty()
        && !layout.states("i128:128")
        && let Some(feature) = Feature::of_layout_without(b"i128:128", &reader.module.triple)
    {
        reader.evidence.dating.note(feature);
    }
    reader.module.dialect.version = rules.unwrap_or(reader.evidence.version(version)?);
    if reader.module.dialect.version == Version::OLDEST {
        rename_bit_pieces(&mut reader.module.metadata);
    }
    Ok(reader.module)
}

impl<'a> Reader<'a> {
    fn entities(&self, sort: Sort) -> &'a [Entity] {
        &self.scope.outline[sort]
    }

    /// Runs one parser, and keeps what it gathered.
    fn serially<T>(&mut self, parse: impl FnOnce(&mut Parser<'a, '_>) -> Result<T>) -> Result<T> {
        let mut parser = Parser::new(&self.module, &self.scope);
        let result = parse(&mut parser)?;
        let harvest = parser.harvest;
        self.keep(&harvest, 0..0)?;
        Ok(result)
    }

    /// Parses every entity of a sort in order.
    fn each<T>(&mut self, sort: Sort, mut parse: impl FnMut(&mut Parser<'a, '_>) -> Result<T>) -> Result<Vec<T>> {
        let entities = self.entities(sort);
        self.serially(|parser| entities.iter().map(|&entity| parser.entity(entity, &mut parse)).collect())
    }

    /// Parses `count` things in parallel, in runs of about [`CHUNK_BYTES`] by their `size`. The error is the first.
    fn in_chunks<T: Send>(
        &self,
        count: usize,
        size: impl Fn(usize) -> usize,
        parse: impl Fn(&mut Parser<'a, '_>, Range<usize>) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<Chunk<T>>> {
        let (mut runs, mut start, mut bytes) = (Vec::new(), 0, 0);
        for index in 0..count {
            bytes += size(index);
            if bytes >= CHUNK_BYTES || index + 1 == count {
                runs.push(start..index + 1);
                (start, bytes) = (index + 1, 0);
            }
        }
        let chunk = |entities: Range<usize>| {
            let mut parser = Parser::new(&self.module, &self.scope);
            Ok(Chunk { items: parse(&mut parser, entities.clone())?, entities, harvest: parser.harvest })
        };
        if runs.len() < 2 {
            return runs.into_iter().map(chunk).collect();
        }
        runs.into_par_iter().with_max_len(1).map(chunk).collect::<Vec<_>>().into_iter().collect()
    }

    /// Adds what a parser gathered to the module. Its first metadata defines the nodes `defined`.
    fn keep(&mut self, harvest: &Harvest, defined: Range<usize>) -> Result<Relocation> {
        self.evidence.include(harvest.evidence);
        harvest.unchecked.iter().try_for_each(|mention| mention.check(&self.module, self.scope.outline.source))?;
        let relocation = self.module.metadata.merge_definitions(&harvest.metadata, defined);
        if self.module.metadata.id_bound().max(self.module.constants.id_bound()) > MAX_ENTITIES {
            return fail(0..0, format!("the module has more than {MAX_ENTITIES} constants or pieces of metadata"));
        }
        Ok(relocation)
    }

    fn properties(&mut self) -> Result<()> {
        let mut properties = Properties::default();
        self.each(Sort::Property, |parser| parser.property(&mut properties))?;
        properties.apply(&mut self.module);
        Ok(())
    }

    fn types(&mut self) -> Result<()> {
        let (entities, source) = (self.entities(Sort::Type), self.scope.outline.source);
        let head = |parser: &mut Parser<'_, '_>, entity: &Entity| {
            parser.seek(entity.start);
            parser.type_head()
        };
        let heads: Vec<_> = self.serially(|parser| entities.iter().map(|entity| head(parser, entity)).collect())?;
        for (slot, (name, is_struct)) in heads.into_iter().enumerate() {
            self.scope.types.define(name, source, slot)?;
            let ty = is_struct.then(|| self.module.types.declare_struct(Name::of(name, source).text()));
            self.module.structs.extend(ty);
            self.scope.type_slots.push(ty.map_or_else(OnceLock::new, OnceLock::from));
        }
        let mut slots = 0..;
        self.each(Sort::Type, |parser| parser.type_definition(slots.next().unwrap_or(0))).map(drop)
    }

    fn comdats_and_groups(&mut self) -> Result<()> {
        let source = self.scope.outline.source;
        for (name, data) in self.each(Sort::Comdat, |parser| parser.comdat_definition())? {
            self.scope.comdats.define(name, source, self.module.comdats.push(data))?;
        }
        for (number, set) in self.each(Sort::Group, |parser| parser.group_definition())? {
            self.scope.groups.insert(checked_name(number, source)?, set);
        }
        Ok(())
    }

    /// Gives each global and numbered node its id, in the order of their definitions.
    fn name_globals_and_nodes(&mut self) -> Result<()> {
        let (outline, mut next) = (self.scope.outline, 0);
        self.scope.globals.reserve_names(outline.global_names.len());
        for (index, &token) in outline.global_names.iter().enumerate() {
            let global = Global::at(index);
            match token.kind {
                Kind::Global if !Name::of(token, outline.source).text().is_empty() => {
                    self.scope.globals.define(token, outline.source, global)?;
                }
                Kind::Global => {
                    self.scope.globals.insert(Name::Number(next), global);
                    next += 1;
                }
                Kind::GlobalNumber => {
                    if token.number != next {
                        Parser::new(&self.module, &self.scope).skip_numbers(token, next, Feature::GlobalNumberGaps)?;
                    }
                    self.scope.globals.define(token, outline.source, global)?;
                    next = token.number + 1;
                }
                _ => {}
            }
        }
        for (&number, entity) in outline.node_numbers.iter().zip(&outline[Sort::Node]) {
            let md = self.module.metadata.reserve();
            if self.scope.nodes.insert(Name::Number(number), md).is_some() || number > u32::MAX.into() {
                // Says which of the two is wrong.
                self.scope.nodes.define(Lexer(outline.source).token(entity.start as usize), outline.source, md)?;
            }
        }
        Ok(())
    }

    fn globals(&mut self) -> Result<Vec<(Global, Definition)>> {
        let entities = self.entities(Sort::Global);
        let is_variable = |entity: Entity| self.scope.outline.source[entity.start as usize] == b'@';
        let size = |index: usize| if is_variable(entities[index]) { entities[index].size() } else { HEADER_BYTES };
        let header = |parser: &mut Parser<'a, '_>, entity: Entity| {
            parser.entity(entity, |p| {
                let global = p.global_definition()?;
                if global.1.is_some() {
                    p.seek(entity.end);
                }
                Ok(global)
            })
        };
        let mut chunks: Vec<Chunk<(GlobalData, _)>> = self.in_chunks(entities.len(), size, |parser, run| {
            entities[run].iter().map(|&entity| header(parser, entity)).collect()
        })?;
        let mut definitions = Vec::new();
        for (data, definition) in chunks.iter_mut().flat_map(|chunk| std::mem::take(&mut chunk.items)) {
            let global = self.module.add_global(data);
            definitions.extend(definition.map(|definition| (global, definition)));
        }
        for chunk in chunks {
            let relocation = self.keep(&chunk.harvest, 0..0)?;
            for global in chunk.entities.map(Global::at) {
                self.module[global].attachments.iter_mut().for_each(|it| it.node = relocation.apply(it.node));
            }
        }
        Ok(definitions)
    }

    fn nodes(&mut self) -> Result<()> {
        let entities = self.entities(Sort::Node);
        let size = |index: usize| entities[index].size();
        let chunks = self.in_chunks(entities.len(), size, |parser, run| {
            let first = parser.harvest.metadata.id_bound();
            run.clone().for_each(|_| _ = parser.harvest.metadata.reserve());
            let ids = (first..).map(Md::at);
            entities[run]
                .iter()
                .zip(ids)
                .map(|(&entity, md)| parser.entity(entity, |p| p.node_definition(md)))
                .collect()
        })?;
        chunks.into_iter().try_for_each(|chunk| self.keep(&chunk.harvest, chunk.entities).map(drop))
    }

    fn named_metadata(&mut self) -> Result<()> {
        let mut places = HashMap::default();
        for named in self.each(Sort::NamedMetadata, |parser| parser.named_metadata())? {
            let all = &mut self.module.named_metadata;
            match *places.entry(named.name.clone()).or_insert(all.len()) {
                place if place < all.len() => all[place].nodes.extend(named.nodes),
                _ => all.push(named),
            }
        }
        Ok(())
    }

    fn bodies(&mut self, definitions: &[(Global, Definition)]) -> Result<()> {
        let entity = |function: Global| self.scope.outline[Sort::Global][function.index()];
        let size = |index: usize| entity(definitions[index].0).size();
        let mut chunks = self.in_chunks(definitions.len(), size, |parser, run| {
            let body = |(function, definition): &(Global, Definition)| {
                let (signature, end) = (parser.module[*function].content, entity(*function).end);
                let locals =
                    parser.entity(Entity { start: definition.start, end }, |p| p.body(signature, definition, end))?;
                Ok((*function, Box::new(locals.body), locals.undeclared))
            };
            definitions[run].iter().map(body).collect()
        })?;
        let relocations: Vec<_> = chunks.iter().map(|chunk| self.keep(&chunk.harvest, 0..0)).collect::<Result<_>>()?;
        if relocations.iter().any(|relocation| relocation.moves()) {
            chunks.par_iter_mut().zip(relocations).for_each(|(chunk, relocation)| {
                chunk.items.iter_mut().for_each(|(_, body, _)| body.map_metadata(|md| relocation.apply(md)));
            });
        }
        let mut declared = HashMap::default();
        for (function, mut body, undeclared) in chunks.into_iter().flat_map(|chunk| chunk.items) {
            undeclared.into_iter().try_for_each(|call| self.declare(call, &mut body, &mut declared))?;
            self.module.set_body(function, body);
        }
        Ok(())
    }

    /// Declares the intrinsic that a call names, with the suffix that the call's types give it.
    fn declare(
        &mut self,
        call: Undeclared,
        body: &mut Body,
        declared: &mut HashMap<(BString, Type), Global>,
    ) -> Result<()> {
        let (types, source) = (&self.module.types, self.scope.outline.source);
        let name = match Intrinsic::from_name(&call.name).map(|intrinsic| intrinsic.form_of(types, call.signature)) {
            Some(Some((form, overloads))) => form.mangled(types, &overloads),
            Some(None) => {
                return fail(call.token, format!("{} has no form with these types", quote(call.token.text(source))));
            }
            None => call.name,
        };
        let global = *declared.entry((name, call.signature)).or_insert_with_key(|(name, signature)| {
            // LLVM ignores what it does not need of a suffix, so one more can tell overloads apart.
            let mut unique = name.clone();
            while let Some(other) = self.scope.globals.get(&Name::Text(unique.as_slice().into())) {
                if self.module[other].content == *signature && self.module[other].function().is_some() {
                    return other;
                }
                unique.push_str(format!(".{}", self.module.global_bound()));
            }
            let global = self.module.add_function(unique.clone(), *signature);
            self.scope.globals.insert(Name::Text(Vec::from(unique).into()), global);
            global
        });
        body.operands_mut(call.inst)[0] = global.into();
        Ok(())
    }
}
