//! Copies the metadata that the result refers to. Equal nodes become one, and so do types with one identifier.

use std::hash::BuildHasher;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use pointee_ir::debug::flags::DIFlagFwdDecl;
use pointee_ir::{
    Attachment, BStr, Body, Field, Global, Md, MdData, Metadata, Module, ModuleFlag, NamedMetadata, Node, NodeKind,
    SecondaryMap, Value, Word,
};
use rayon::prelude::*;

use super::{Importer, Origin, Unit};

/// Copies what the globals, the bodies and the named metadata refer to. Returns each unit's module flags.
pub(super) fn copy(
    module: &mut Module,
    units: &[Unit],
    origins: &[Origin],
    bodies: &mut [Vec<(Global, Box<Body>)>],
    importers: &mut [Importer<'_>],
) -> Vec<Vec<Md>> {
    let identified: Vec<_> = units.par_iter().map(|unit| identified_types(&unit.module.metadata)).collect();
    let mut pool = Pool::default();
    let mut shared = shared_types(&identified, &mut pool.arena);
    let (mut flags, mut named) = (Vec::new(), Vec::<NamedMetadata>::new());
    for (index, (unit, importer)) in units.iter().zip(importers).enumerate() {
        let from = &unit.module;
        let mut copier = Copier::new(&from.metadata, module, &mut pool, importer, std::mem::take(&mut shared[index]));
        for (_, body) in &mut bodies[index] {
            body.map_metadata(|md| copier.copy(md));
        }
        let mut attached = Vec::new();
        for (global, data) in from.globals().filter(|(_, data)| !data.attachments.is_empty()) {
            let origin = &origins[index];
            // The attachments of the first declaration stand while there is no definition.
            let declared =
                origin.symbols[global].filter(|&new| data.is_declaration() && copier.to[new].is_declaration());
            if let Some(new) = origin.definitions[global].or(declared) {
                let copy = |old: &Attachment| Attachment {
                    kind: copier.importer.attachment_kind(copier.to, old.kind),
                    node: copier.copy(old.node),
                };
                attached.push((new, data.attachments.iter().map(copy).collect::<Vec<_>>()));
            }
        }
        flags.push(from.named_nodes(ModuleFlag::LIST).iter().map(|&flag| copier.copy(flag)).collect());
        for list in from.named_metadata.iter().filter(|list| list.name != ModuleFlag::LIST) {
            let nodes = list.nodes.iter().map(|&node| copier.copy(node));
            match named.iter_mut().find(|known| known.name == list.name) {
                Some(known) => known.nodes.extend(nodes),
                None => named.push(NamedMetadata { name: list.name.clone(), nodes: nodes.collect() }),
            }
        }
        copier.finish();
        for (global, attachments) in attached {
            if module[global].attachments.is_empty() {
                module[global].attachments = attachments;
            }
        }
    }
    for list in &mut named {
        let mut seen = foldhash::HashSet::default();
        list.nodes.retain(|&node| seen.insert(node));
    }
    (module.metadata, module.named_metadata) = (pool.arena, named);
    flags
}

/// Replaces some nodes of another module with their copies in this one.
pub(crate) fn import_nodes<'n>(
    module: &mut Module,
    from: &Metadata,
    importer: &mut Importer<'_>,
    nodes: impl Iterator<Item = &'n mut Md>,
) {
    let mut pool = Pool { arena: std::mem::take(&mut module.metadata), ..Pool::default() };
    let mut copier = Copier::new(from, module, &mut pool, importer, SharedTypes::default());
    for node in nodes {
        *node = copier.copy(*node);
    }
    copier.finish();
    module.metadata = pool.arena;
}

/// The types that other units can name. One inside a function belongs to its unit's copy of that function.
fn identified_types(metadata: &Metadata) -> Vec<(&BStr, Node<'_>)> {
    let is_local = |ty: Node<'_>| {
        let mut scopes = std::iter::successors(Some(ty), |node| node.node(Field::Scope)).take(metadata.id_bound());
        scopes.any(|scope| {
            matches!(scope.kind, NodeKind::Subprogram | NodeKind::LexicalBlock | NodeKind::LexicalBlockFile)
        })
    };
    let types = metadata.ids().filter_map(|md| metadata.node(md)).filter(|node| node.kind == NodeKind::CompositeType);
    types.map(|ty| (ty.text(Field::Identifier), ty)).filter(|&(name, ty)| !name.is_empty() && !is_local(ty)).collect()
}

#[derive(Clone, Default)]
struct SharedTypes {
    /// The one copy of each.
    copies: SecondaryMap<Md, Option<Md>>,
    /// Those that this unit supplies.
    chosen: Vec<Md>,
}

/// For each identifier the first definition counts, or else the first declaration.
fn shared_types(identified: &[Vec<(&BStr, Node<'_>)>], arena: &mut Metadata) -> Vec<SharedTypes> {
    let is_declaration = |ty: Node<'_>| ty.number(Field::Flags) & DIFlagFwdDecl != 0;
    let mut shared = vec![SharedTypes::default(); identified.len()];
    let (mut places, mut suppliers) = (HashMap::default(), Vec::<(usize, Node<'_>, Md)>::new());
    for (unit, types) in identified.iter().enumerate() {
        for &(identifier, ty) in types {
            let place = *places.entry((identifier, ty.number(Field::Tag))).or_insert_with(|| {
                suppliers.push((unit, ty, arena.reserve()));
                suppliers.len() - 1
            });
            let (_, supplier, copy) = suppliers[place];
            if is_declaration(supplier) && !is_declaration(ty) {
                suppliers[place] = (unit, ty, copy);
            }
            shared[unit].copies[ty.id] = Some(copy);
        }
    }
    for (unit, ty, _) in suppliers {
        shared[unit].chosen.push(ty.id);
    }
    shared
}

/// The result's metadata, with an index of what is not `distinct`.
#[derive(Default)]
struct Pool {
    arena: Metadata,
    /// Strings and nodes, each with its hash.
    index: HashTable<(u64, Md)>,
    values: HashMap<Value, Md>,
    numbers: HashMap<u64, Word>,
    hasher: RandomState,
}

impl Pool {
    fn intern(&mut self, hash: u64, is_same: impl Fn(MdData<'_>) -> bool, add: impl FnOnce(&mut Metadata) -> Md) -> Md {
        let is_same = |&(other, md): &(u64, Md)| other == hash && is_same(self.arena.get(md));
        match self.index.find(hash, is_same) {
            Some(&(_, md)) => md,
            None => self.index.insert_unique(hash, (hash, add(&mut self.arena)), |&(hash, _)| hash).get().1,
        }
    }

    fn string(&mut self, text: &BStr) -> Md {
        let is_same = |data: MdData<'_>| matches!(data, MdData::String(other) if other == text);
        self.intern(self.hasher.hash_one(text), is_same, |arena| arena.add_string(text))
    }

    /// A node like `model`, with other words.
    fn node(&mut self, model: Node<'_>, words: &[Word]) -> Md {
        let is_same = |data: MdData<'_>| matches!(data, MdData::Node(other) if other.has_fields_of(model) && other.words() == words);
        self.intern(self.hasher.hash_one((model.kind, words)), is_same, |arena| {
            let md = arena.reserve();
            arena.define_like(md, model, words)
        })
    }
}

struct Copier<'a, 'm> {
    from: &'a Metadata,
    to: &'a Module,
    pool: &'a mut Pool,
    importer: &'a mut Importer<'m>,
    copies: SecondaryMap<Md, Option<Md>>,
    /// Nodes whose copies have an id, and no content yet.
    reserved: Vec<Md>,
    /// Nodes that wait for their operands, each with whether those have been asked for.
    stack: Vec<(Node<'a>, bool)>,
    /// Those that have been on the stack so.
    is_open: FixedBitSet,
    words: Vec<Word>,
}

impl<'a, 'm> Copier<'a, 'm> {
    fn new(
        from: &'a Metadata,
        to: &'a Module,
        pool: &'a mut Pool,
        importer: &'a mut Importer<'m>,
        shared: SharedTypes,
    ) -> Self {
        let SharedTypes { copies, chosen: reserved } = shared;
        let is_open = FixedBitSet::with_capacity(from.id_bound());
        Self { from, to, pool, importer, copies, reserved, stack: Vec::new(), is_open, words: Vec::new() }
    }

    #[inline]
    fn copy(&mut self, md: Md) -> Md {
        self.copies[md].unwrap_or_else(|| self.copy_new(md))
    }

    /// Operands come first, so that equal nodes have equal words. Chains have no limit, hence a stack.
    fn copy_new(&mut self, root: Md) -> Md {
        self.visit(root);
        while let Some((node, has_asked)) = self.stack.pop() {
            if self.copies[node.id].is_some() {
                continue;
            }
            if has_asked {
                self.gather_words(node);
                self.copies[node.id] = Some(self.pool.node(node, &self.words));
            } else if !self.is_open.put(node.id.index()) {
                self.stack.push((node, true));
                for operand in node.words().iter().filter_map(|word| word.reference()) {
                    self.visit(operand);
                }
            } else {
                // It is reached from its own operands.
                self.reserve(node.id);
            }
        }
        self.copies[root].expect("it was just copied")
    }

    #[inline]
    fn visit(&mut self, md: Md) {
        if self.copies[md].is_some() {
            return;
        }
        let pool = &mut *self.pool;
        self.copies[md] = match self.from.get(md) {
            MdData::Node(node) if node.distinct => return self.reserve(md),
            MdData::Node(node) => return self.stack.push((node, false)),
            MdData::String(text) => Some(pool.string(text)),
            MdData::Value(value) => {
                let value = self.importer.value(self.to, value);
                Some(*pool.values.entry(value).or_insert_with(|| pool.arena.add_value(value)))
            }
            MdData::Number(number) => {
                pool.numbers.entry(number).or_insert_with(|| pool.arena.number(number)).reference()
            }
            MdData::Pending => unreachable!("a finished module has nothing pending"),
        };
    }

    fn reserve(&mut self, md: Md) {
        self.copies[md] = Some(self.pool.arena.reserve());
        self.reserved.push(md);
    }

    fn gather_words(&mut self, node: Node<'_>) {
        let copy =
            |&word: &Word| word.reference().map_or(word, |md| self.copies[md].expect("operands come first").into());
        self.words.clear();
        self.words.extend(node.words().iter().map(copy));
    }

    fn finish(mut self) {
        while let Some(md) = self.reserved.pop() {
            let node = self.from.node(md).expect("only nodes are reserved");
            for operand in node.words().iter().filter_map(|word| word.reference()) {
                self.copy(operand);
            }
            self.gather_words(node);
            self.pool.arena.define_like(self.copies[md].expect("it is reserved"), node, &self.words);
        }
    }
}
