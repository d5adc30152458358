//! The module: globals, their bodies, and the pools that they share.

use std::ops::{Index, IndexMut};

use bstr::{BStr, BString};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::attribute::AttrListData;
use crate::interner::Interner;
use crate::layout::LayoutCache;
use crate::{
    AttachmentKind, AttrKind, AttrList, AttrSet, Attributes, Body, Call, Comdat, ComdatData, Constants, DataLayout,
    Dialect, Function, Global, GlobalData, GlobalKind, Inst, Intrinsic, Md, Metadata, SyncScope, Triple, Type, Types,
    Value, ValueKind, typing,
};

/// `!name = !{…}`
#[derive(Clone, Debug)]
pub struct NamedMetadata {
    pub name: BString,
    pub nodes: Vec<Md>,
}

/// What a part of the module's assembly is for, from LLVM 23. Strings that are absent are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AsmTarget {
    /// Where the part starts in `Module::asm`. It ends where the next one starts.
    pub start: usize,
    pub features: BString,
    pub cpu: BString,
}

/// One unit of LLVM IR. Index it by [`Global`].
#[derive(Clone)]
pub struct Module {
    pub dialect: Dialect,
    /// Whether the file named the release that wrote it. Otherwise the version is only the likeliest.
    pub states_version: bool,
    pub source_filename: BString,
    pub triple: Triple,
    /// Module-level assembly, each line ended by a newline.
    pub asm: BString,
    /// Assembly before the first of these has no target of its own.
    pub asm_targets: Vec<AsmTarget>,
    pub types: Types,
    pub constants: Constants,
    pub attrs: Attributes,
    pub metadata: Metadata,
    /// The named structs, in the order that they are written. It holds all that are used, and no name twice.
    pub structs: Vec<Type>,
    pub comdats: PrimaryMap<Comdat, ComdatData>,
    /// The globals in the order that they are written. One that is not listed has been removed.
    pub order: Vec<Global>,
    pub named_metadata: Vec<NamedMetadata>,
    globals: PrimaryMap<Global, GlobalData>,
    bodies: SecondaryMap<Global, Option<Box<Body>>>,
    data_layout: DataLayout,
    pub(crate) layouts: LayoutCache,
    attachment_kinds: Interner<BString>,
    sync_scopes: Interner<BString>,
}

impl Index<Global> for Module {
    type Output = GlobalData;

    #[inline]
    fn index(&self, global: Global) -> &GlobalData {
        &self.globals[global]
    }
}

impl IndexMut<Global> for Module {
    #[inline]
    fn index_mut(&mut self, global: Global) -> &mut GlobalData {
        &mut self.globals[global]
    }
}

impl Module {
    /// An empty module.
    pub fn new(dialect: Dialect) -> Self {
        let module = Self {
            dialect,
            states_version: false,
            source_filename: BString::default(),
            triple: Triple::default(),
            asm: BString::default(),
            asm_targets: Vec::new(),
            types: Types::default(),
            constants: Constants::default(),
            attrs: Attributes::default(),
            metadata: Metadata::default(),
            structs: Vec::new(),
            comdats: PrimaryMap::new(),
            order: Vec::new(),
            named_metadata: Vec::new(),
            globals: PrimaryMap::new(),
            bodies: SecondaryMap::new(),
            data_layout: DataLayout::default(),
            layouts: LayoutCache::default(),
            attachment_kinds: Interner::default(),
            sync_scopes: Interner::default(),
        };
        for (name, _) in AttachmentKind::KNOWN {
            module.attachment_kind(name.as_bytes());
        }
        for name in ["", "singlethread"] {
            module.sync_scope(name.as_bytes());
        }
        module
    }

    #[inline]
    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    pub fn set_data_layout(&mut self, data_layout: DataLayout) {
        self.data_layout = data_layout;
        self.layouts = LayoutCache::default();
    }

    /// A pointer in the module's dialect: the pointee is dropped if that is opaque.
    #[inline]
    pub fn pointer_to(&self, pointee: Type, space: u32) -> Type {
        if self.dialect.is_typed() {
            self.types.typed_pointer(pointee, space)
        } else {
            self.types.opaque_pointer(space)
        }
    }

    /// The type of a value as `body` sees it.
    #[inline]
    pub fn type_of(&self, body: &Body, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => body[inst].ty,
            ValueKind::Param(param) => body.params[param],
            _ => self.constant_type(value),
        }
    }

    /// The type of a value that is no instruction or parameter.
    #[inline]
    pub fn constant_type(&self, value: Value) -> Type {
        match value.kind() {
            ValueKind::Global(global) => self[global].ty,
            ValueKind::Const(constant) => self.constants[constant].ty,
            ValueKind::Block(_) => Type::LABEL,
            ValueKind::Wrapped(_) | ValueKind::Metadata(_) => Type::METADATA,
            // A reader may show a body that it could not finish.
            ValueKind::Pending(_) => Type::VOID,
            ValueKind::Inst(_) | ValueKind::Param(_) => {
                panic!("{value:?} has no type outside a body")
            }
        }
    }

    /// Whether a call, or the function that it names, has an attribute.
    pub fn call_has(&self, call: Call<'_>, kind: AttrKind) -> bool {
        let has = |list: AttrList| self.attrs.has(self.attrs[list].function, kind);
        let callee =
            typing::strip_pointer_casts(self, None, call.callee).as_global().and_then(|callee| self[callee].function());
        has(call.site.attrs) || callee.is_some_and(|callee| has(callee.attrs))
    }

    /// The attributes of a function itself, or none for another global.
    pub fn function_attrs(&self, function: Global) -> AttrSet {
        self[function].function().map_or(AttrSet::EMPTY, |function| self.attrs[function.attrs].function)
    }

    /// Replaces the attributes of a function itself, and keeps those of its result and parameters.
    pub fn set_function_attrs(&mut self, function: Global, set: AttrSet) {
        let list = &self.attrs[self[function].function().expect("only a function has these").attrs];
        if list.function != set {
            self.set_function_list(function, self.attrs.list(AttrListData { function: set, ..list.clone() }));
        }
    }

    pub fn set_function_list(&mut self, function: Global, list: AttrList) {
        self[function].function_mut().expect("only a function has these").attrs = list;
    }

    /// The intrinsic that an instruction calls.
    #[inline]
    pub fn called_intrinsic(&self, body: &Body, inst: Inst) -> Option<Intrinsic> {
        body[inst].op.call_id()?;
        self[body.operands(inst).first()?.as_global()?].intrinsic()
    }
}

/// Globals.
impl Module {
    /// Adds a global after the others.
    pub fn add_global(&mut self, data: GlobalData) -> Global {
        let global = self.globals.push(data);
        self.order.push(global);
        global
    }

    /// Adds an external function, without looking whether the name is taken.
    pub fn add_function(&mut self, name: impl Into<BString>, signature: Type) -> Global {
        let ty = self.pointer_to(signature, self.data_layout.program_space);
        self.add_global(GlobalData::new(name, ty, signature, GlobalKind::Function(Function::default())))
    }

    /// A bound on every global's id, for sizing side tables. It is also the next id.
    pub fn global_bound(&self) -> usize {
        self.globals.len()
    }

    /// The globals, in order.
    pub fn globals(&self) -> impl DoubleEndedIterator<Item = (Global, &GlobalData)> + Clone {
        self.order.iter().map(|&global| (global, &self[global]))
    }

    /// Every global, removed ones too.
    pub fn globals_mut(&mut self) -> impl Iterator<Item = (Global, &mut GlobalData)> {
        self.globals.iter_mut()
    }

    /// The global with a name, by a linear search. Use [`symbols`](Self::symbols) for many.
    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<Global> {
        self.globals().find(|(_, data)| data.name() == name.as_ref()).map(|(global, _)| global)
    }

    /// The named globals by name.
    pub fn symbols(&self) -> HashMap<&BStr, Global> {
        self.globals().map(|(global, data)| (data.name(), global)).filter(|(name, _)| !name.is_empty()).collect()
    }
}

/// Bodies.
impl Module {
    #[inline]
    pub fn body(&self, function: Global) -> Option<&Body> {
        self.bodies[function].as_deref()
    }

    pub fn body_mut(&mut self, function: Global) -> Option<&mut Body> {
        self.bodies[function].as_deref_mut()
    }

    /// Defines a function, or returns a body that [`take_body`](Self::take_body) lent.
    pub fn set_body(&mut self, function: Global, body: impl Into<Box<Body>>) {
        if let Some(data) = self[function].function_mut() {
            data.defined = true;
            self.bodies[function] = Some(body.into());
        }
    }

    /// Lends a body out, so that it and the module can both be changed.
    pub fn take_body(&mut self, function: Global) -> Option<Box<Body>> {
        self.bodies[function].take()
    }

    /// The defined functions, in order.
    pub fn bodies(&self) -> impl Iterator<Item = (Global, &Body)> {
        self.order.iter().filter_map(|&function| Some((function, self.body(function)?)))
    }

    /// The defined functions, in order and in parallel.
    pub fn par_bodies(&self) -> impl IndexedParallelIterator<Item = (Global, &Body)> {
        let bodies: Vec<_> = self.bodies().collect();
        let (fewest, most) = task_lengths(bodies.iter().map(|&(_, body)| body));
        bodies.into_par_iter().with_min_len(fewest).with_max_len(most)
    }

    /// Changes every body in parallel, and returns the results in order. Meanwhile the module has no bodies.
    pub fn edit_bodies<R: Send>(&mut self, edit: impl Fn(&Module, Global, &mut Body) -> R + Sync) -> Vec<R> {
        self.edit_bodies_with(|| (), |(), module, function, body| edit(module, function, body))
    }

    /// As [`edit_bodies`](Self::edit_bodies), with scratch space or a cache that a run of bodies shares.
    pub fn edit_bodies_with<Scratch, R: Send>(
        &mut self,
        scratch: impl Fn() -> Scratch + Sync,
        edit: impl Fn(&mut Scratch, &Module, Global, &mut Body) -> R + Sync,
    ) -> Vec<R> {
        let mut lent: Vec<_> =
            self.order.iter().filter_map(|&function| Some((function, self.bodies[function].take()?))).collect();
        let (fewest, most) = task_lengths(lent.iter().map(|(_, body)| &**body));
        let results = (lent.par_iter_mut().with_min_len(fewest).with_max_len(most))
            .map_init(&scratch, |scratch, (function, body)| {
                let result = edit(scratch, self, *function, body);
                body.shrink_to_fit();
                result
            })
            .collect();
        for (function, body) in lent {
            self.bodies[function] = Some(body);
        }
        results
    }
}

/// How many bodies a task takes at least and at most.
///
/// A small module is one task, since waking a thread would cost more. A large one is many, since bodies differ so
/// much in size that a few long tasks would leave threads idle.
fn task_lengths<'a>(bodies: impl ExactSizeIterator<Item = &'a Body>) -> (usize, usize) {
    const WORTH_A_THREAD: usize = 2000;
    const FEWEST_TASKS: usize = 32;
    let (count, insts) = (bodies.len(), bodies.map(Body::inst_bound).sum::<usize>());
    let tasks = (insts / WORTH_A_THREAD).min(FEWEST_TASKS);
    if tasks == 0 { (usize::MAX, usize::MAX) } else { (1, count.div_ceil(tasks)) }
}

/// Names with ids of their own.
impl Module {
    pub fn attachment_kind(&self, name: &[u8]) -> AttachmentKind {
        AttachmentKind::at(self.attachment_kinds.intern(name.into(), |_| ()))
    }

    #[inline]
    pub fn attachment_name(&self, kind: AttachmentKind) -> &BStr {
        self.attachment_kinds.key(kind.index()).as_ref()
    }

    /// The scope with a name, unless there are too many.
    pub fn sync_scope(&self, name: &[u8]) -> Option<SyncScope> {
        self.sync_scopes.intern(name.into(), |_| ()).try_into().ok().map(SyncScope)
    }

    pub fn sync_scope_name(&self, scope: SyncScope) -> &BStr {
        self.sync_scopes.key(scope.0.into()).as_ref()
    }

    /// The nodes of `!name`, or none.
    pub fn named_nodes(&self, name: &str) -> &[Md] {
        self.named_metadata.iter().find(|named| named.name == name).map_or(&[], |named| &named.nodes)
    }

    /// The nodes of `!name`, which is added if it is missing.
    pub fn named_nodes_mut(&mut self, name: &str) -> &mut Vec<Md> {
        let index = self.named_metadata.iter().position(|named| named.name == name).unwrap_or_else(|| {
            self.named_metadata.push(NamedMetadata { name: name.into(), nodes: Vec::new() });
            self.named_metadata.len() - 1
        });
        &mut self.named_metadata[index].nodes
    }

    /// The integer constant that a piece of metadata holds, as in `!{i32 7}`.
    pub fn metadata_int(&self, md: Md) -> Option<u64> {
        self.as_unsigned(self.metadata.value(md)?)
    }
}
