//! Reading a module: its own records in order, then its metadata, then its bodies in parallel.

mod attributes;
mod bodies;
mod body;
mod budget;
mod constants;
mod debug;
mod dialect;
mod globals;
mod metadata;
mod module_metadata;
mod old_debug;
mod record;
mod types;
mod values;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use pointee_bitstream::{Block, BlockInfo, Entry, Record};
use pointee_ir::limits::MAX_ENTITIES;
use pointee_ir::{
    AsmTarget, AttachmentKind, AttrList, BStr, BString, ComdatData, DataLayout, Dating, Dialect, Feature, Global,
    Module, Signature, SyncScope, Triple, Type, TypeKind, Value, Version,
};
use smallvec::SmallVec;

use self::budget::Budget;
use self::dialect::Producer;
use self::module_metadata::ModuleMetadata;
pub use self::record::each_record;
use self::record::{Operands, check_name, entry, optional_entry, text, unknown};
use self::values::Values;
use crate::codes::{self, block, module as code};
use crate::encoding::decode_signed;
use crate::error::Result;
use crate::{Error, Unit};

pub fn read(unit: &Unit<'_>) -> Result<Module> {
    let producer = unit.identification.map(Producer::read).transpose()?.unwrap_or_default();
    let claimed = producer.version();
    let mut reader = ModuleReader {
        module: Module::new(Dialect::of(claimed.unwrap_or(Version::OLDEST))),
        strings: unit.string_table()?,
        info: Arc::default(),
        tables: Tables { budget: Budget::for_input(unit.size()), ..Tables::default() },
        values: Values::default(),
        findings: Findings::default(),
        format: 0,
        sections: Vec::new(),
        collectors: Vec::new(),
        implied_comdats: Vec::new(),
        asm_target: AsmTarget::default(),
        unread: Unread::default(),
        skipped: None,
    };
    reader.read(unit.module).map_err(|error| producer.explain(error))?;
    // What a vendor adds to a known version is passed over, but what a newer version adds may matter.
    if let Some(skipped) = reader.skipped.filter(|_| claimed > Some(Version::NEWEST)) {
        return Err(producer.explain(Error::invalid(skipped)));
    }
    let mut module = reader.module;
    let likely = producer.likely_version(module.dialect.pointers);
    module.dialect.version = reader.findings.dating.version_near(likely);
    module.states_version = producer.is_release(module.dialect.version);
    Ok(module)
}

/// What the module numbers, other than values and metadata, and what copies of it may cost.
#[derive(Default)]
struct Tables {
    types: Vec<Type>,
    attributes: Vec<AttrList>,
    bundle_tags: Vec<BString>,
    scopes: Vec<SyncScope>,
    attachment_kinds: HashMap<u64, AttachmentKind>,
    budget: Budget,
}

/// What every part of the reader may look at.
#[derive(Clone, Copy)]
struct Context<'a> {
    module: &'a Module,
    tables: &'a Tables,
}

impl<'a> Context<'a> {
    #[inline]
    fn ty(self, id: u64) -> Result<Type> {
        entry(&self.tables.types, id, "type").copied()
    }

    #[inline]
    fn attributes(self, id: u64) -> Result<AttrList> {
        Ok(optional_entry(&self.tables.attributes, id, "attribute list")?.copied().unwrap_or_default())
    }

    #[inline]
    fn spend(self, bytes: usize) -> Result {
        self.tables.budget.spend(bytes)
    }

    /// An integer of any width, from words that each have their sign in the lowest bit.
    fn integer(self, ty: Type, words: &[u64]) -> Result<Value> {
        let (TypeKind::Int(bits) | TypeKind::Byte(bits)) = self.module.types[self.module.types.scalar(ty)] else {
            bail!("an integer does not have an integer's type")
        };
        self.spend(bits as usize / 8)?;
        let words: SmallVec<u64, 4> = words.iter().map(|&word| decode_signed(word) as u64).collect();
        Ok(self.module.int_from_words(ty, &words, false))
    }

    /// The type that an old record leaves to its pointer.
    fn pointee(self, pointer: Type) -> Result<Type> {
        self.module.types.pointee(pointer).ok_or_else(|| invalid!("a typed pointer is needed, and this is none"))
    }

    #[inline]
    fn signature(self, ty: Type) -> Result<&'a Signature> {
        self.module.types.signature(ty).ok_or_else(|| invalid!("a function's type is needed, and this is none"))
    }
}

/// What is learnt along the way, and settled when all is read.
#[derive(Default)]
struct Findings {
    dating: Dating,
    block_addresses: Vec<(Global, pointee_ir::Block)>,
    /// Whether `dbg.declare` of a parameter spells out a dereference, as it did before LLVM 5.
    explicit_dereference: bool,
}

impl Findings {
    fn merge(&mut self, mut other: Self) {
        self.dating.merge(other.dating);
        self.block_addresses.append(&mut other.block_addresses);
        self.explicit_dereference |= other.explicit_dereference;
    }
}

/// Blocks that wait for what producers put after them.
#[derive(Default)]
struct Unread<'a> {
    attributes: Vec<Deferred<'a>>,
    metadata: Vec<Deferred<'a>>,
    bodies: Vec<Deferred<'a>>,
}

/// A block with the abbreviations that were in force where it stands. Zig defines more after the metadata.
struct Deferred<'a> {
    block: Block<'a>,
    info: Arc<BlockInfo>,
}

struct ModuleReader<'a> {
    module: Module,
    strings: Vec<u8>,
    info: Arc<BlockInfo>,
    tables: Tables,
    values: Values<'a>,
    findings: Findings,
    /// The module's version record.
    format: u64,
    sections: Vec<BString>,
    collectors: Vec<BString>,
    implied_comdats: Vec<Global>,
    /// The target of the next assembly.
    asm_target: AsmTarget,
    unread: Unread<'a>,
    /// Something that is not known, and that LLVM would pass over too.
    skipped: Option<String>,
}

impl<'a> ModuleReader<'a> {
    fn context(&self) -> Context<'_> {
        Context { module: &self.module, tables: &self.tables }
    }

    fn read(&mut self, block: Block<'a>) -> Result {
        self.outline(block).map_err(|error| error.at(block.range().start))?;
        self.finish_globals().map_err(|error| error.at(block.range().start))?;
        let metadata = ModuleMetadata::read(self)?;
        self.read_bodies(&metadata)?;
        for &(function, block) in &self.findings.block_addresses {
            let exists = self.module.body(function).is_some_and(|body| body.blocks.is_valid(block));
            ensure!(exists, "a block address names a block that {:?} does not have", self.module[function].name());
        }
        if self.findings.explicit_dereference {
            old_debug::drop_parameter_dereferences(&mut self.module);
        }
        Ok(())
    }

    /// Reads the module's own records and its small blocks.
    fn outline(&mut self, block: Block<'a>) -> Result {
        static NO_INFO: BlockInfo = BlockInfo::new();
        let mut reader = block.enter(&NO_INFO);
        while let Some(entry) = reader.next_entry()? {
            match entry {
                Entry::Record(record) => self.record(record).map_err(|error| error.at(record.offset))?,
                Entry::Block(block) => self.block(block)?,
            }
        }
        self.read_attributes()
    }

    fn record(&mut self, record: Record<'_>) -> Result {
        let mut operands = Operands(record.operands);
        match record.code {
            code::VERSION => {
                self.format = operands.next()?;
                match self.format {
                    code::STRING_TABLE => self.findings.dating.note(Feature::StringTables),
                    ..code::STRING_TABLE => {}
                    format => return Err(unknown("module format", format)),
                }
            }
            code::TRIPLE => self.module.triple = Triple::parse(text(operands.0)),
            code::SOURCE_FILENAME => self.module.source_filename = text(operands.0),
            code::DATA_LAYOUT => {
                self.module.set_data_layout(DataLayout::parse(&text(operands.0)).map_err(Error::invalid)?);
            }
            code::ASM => self.assembly(&text(operands.0)),
            code::ASM_PROPERTY => {
                self.findings.dating.note(Feature::AsmTargets);
                match &operands.terminated()?[..] {
                    code::ASM_FEATURES => self.asm_target.features = text(operands.0),
                    code::ASM_CPU => self.asm_target.cpu = text(operands.0),
                    key => bail!("assembly has the property {:?}, which is not known", BStr::new(key)),
                }
            }
            code::SECTION_NAME => self.sections.push(text(operands.0)),
            code::GC_NAME => self.collectors.push(text(operands.0)),
            code::COMDAT => self.comdat(operands)?,
            code::VARIABLE | code::FUNCTION | code::ALIAS | code::ALIAS_OLD | code::IFUNC => {
                self.read_attributes()?;
                self.global(record.code, operands)?;
            }
            other if code::INCIDENTAL.contains(&other) => {}
            other => self.skipped = Some(format!("module record {other} is not known")),
        }
        Ok(())
    }

    fn assembly(&mut self, text: &[u8]) {
        let (module, target) = (&mut self.module, std::mem::take(&mut self.asm_target));
        if target != AsmTarget::default() || !module.asm_targets.is_empty() {
            module.asm_targets.push(AsmTarget { start: module.asm.len(), ..target });
        }
        module.asm.extend_from_slice(text);
        if text.last().is_some_and(|&last| last != b'\n') {
            module.asm.push(b'\n');
        }
    }

    fn block(&mut self, block: Block<'a>) -> Result {
        let Self { module, info, tables, findings, .. } = self;
        let deferred = Deferred { block, info: info.clone() };
        match block.id {
            BlockInfo::ID => *info = BlockInfo::read(block)?.into(),
            block::TYPES => {
                ensure!(tables.types.is_empty(), "there are two type tables");
                tables.types = types::read(block, info, module, &mut findings.dating)?;
            }
            block::CONSTANTS => constants::read(block, info, Context { module, tables }, &mut self.values, findings)?,
            block::BUNDLE_TAGS => each_record(block, info, |record| {
                tables.bundle_tags.push(text(record.operands));
                Ok(())
            })?,
            block::SYNC_SCOPES => each_record(block, info, |record| {
                let scope = module.sync_scope(&text(record.operands));
                tables.scopes.push(scope.ok_or_else(|| invalid!("there are too many scopes"))?);
                Ok(())
            })?,
            block::NAMES if self.format < code::STRING_TABLE => self.name_globals(block)?,
            block::ATTRIBUTE_GROUPS | block::ATTRIBUTE_LISTS => self.unread.attributes.push(deferred),
            block::METADATA | block::ATTACHMENT_KINDS => self.unread.metadata.push(deferred),
            block::FUNCTION => self.unread.bodies.push(deferred),
            _ => {}
        }
        Ok(())
    }

    /// Attributes may name types that follow them, so they are read when they are first needed.
    fn read_attributes(&mut self) -> Result {
        if !self.unread.attributes.is_empty() {
            let context = Context { module: &self.module, tables: &self.tables };
            let mut lists = attributes::read(&self.unread.attributes, context, &mut self.findings.dating)?;
            self.unread.attributes.clear();
            self.tables.attributes.append(&mut lists);
        }
        Ok(())
    }

    fn name_globals(&mut self, block: Block<'_>) -> Result {
        each_record(block, &self.info, |record| {
            if let (codes::name::VALUE, [id, name @ ..]) | (codes::name::FUNCTION, [id, _, name @ ..]) =
                (record.code, record.operands)
                && let Some(global) = self.values.defined(*id)?.value.as_global()
            {
                self.module[global].set_name(text(name));
            }
            Ok(())
        })
    }

    /// Gives the globals their constants, which follow them in the stream.
    fn finish_globals(&mut self) -> Result {
        ensure!(self.values.next_id() < MAX_ENTITIES, "there are more than {MAX_ENTITIES} globals and constants");
        for (_, data) in self.module.globals_mut() {
            for operand in data.operands_mut() {
                if let Some(id) = operand.as_pending() {
                    *operand = self.values.defined(id.index() as u64)?.value;
                }
            }
        }
        self.add_implied_comdats();
        let mut names = HashSet::with_capacity_and_hasher(self.module.global_bound(), Default::default());
        for (_, data) in self.module.globals() {
            check_name(data.name())?;
            ensure!(data.name().is_empty() || names.insert(data.name()), "two globals are named {:?}", data.name());
        }
        names.clear();
        for ComdatData { name, .. } in self.module.comdats.values() {
            check_name(name)?;
            ensure!(names.insert(name.as_ref()), "two comdats are named {name:?}");
        }
        Ok(())
    }
}
