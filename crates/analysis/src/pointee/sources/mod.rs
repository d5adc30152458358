//! The sources of evidence, one to a file.
//!
//! Each speaks to the solver before the bodies are read, in the order of its rank, since the first statement about
//! a slot holds. What a source needs inside bodies it keeps in [`Sources`].

mod abi;
pub mod allocators;
pub mod annotations;
pub mod debug;
pub mod debug_types;
pub mod hints;
mod library;
mod literals;
mod scalars;
mod symbols;
mod tbaa;
pub mod vtable;
mod written;

use pointee_ir::debug::dwarf::{DW_LANG_Rust, DW_TAG_typedef};
use pointee_ir::{AttachmentKind, Field, Md, Module, Node, NodeKind};
use rayon::prelude::*;

use self::annotations::Annotations;
use self::debug::DebugTypes;
use self::tbaa::Tags;
use self::vtable::Vtables;
use super::evidence::Link;
use super::solve::Solver;
use super::table::Term;
use crate::mangling::is_rust_symbol;
pub(crate) use crate::mangling::{DEEPEST, deeper};

/// The languages that a module has code of, where they differ from C.
#[derive(Clone, Copy, Debug, Default)]
pub struct Languages {
    pub cplusplus: bool,
    pub rust: bool,
}

impl Languages {
    pub fn of(module: &Module) -> Self {
        let mut languages = Self::default();
        for (_, data) in module.globals() {
            match **data.name() {
                _ if is_rust_symbol(data.name()) => languages.rust = true,
                [b'_', b'Z', ..] | [b'?', ..] => languages.cplusplus = true,
                _ => {}
            }
        }
        let mut units = module.named_nodes("llvm.dbg.cu").iter().filter_map(|&unit| module.metadata.node(unit));
        languages.rust |= units.any(|unit| unit.number(Field::Language) == DW_LANG_Rust);
        languages
    }
}

/// The metadata that the sources start from, found in one pass.
#[derive(Default)]
struct Nodes<'m> {
    /// Short tuples, which may be TBAA's or an annotation.
    tuples: Vec<Node<'m>>,
    typedefs: Vec<Node<'m>>,
    /// The types of local variables.
    types: Vec<Md>,
}

impl<'m> Nodes<'m> {
    fn of(module: &'m Module) -> Self {
        let metadata = &module.metadata;
        let has_heap_sites = module.flag("CodeView").is_some();
        let sort = |mut nodes: Self, node: Node<'m>| {
            match node.kind {
                NodeKind::LocalVariable => nodes.types.extend(node.reference(Field::Type)),
                NodeKind::DerivedType if node.number(Field::Tag) == DW_TAG_typedef => nodes.typedefs.push(node),
                NodeKind::CompositeType | NodeKind::BasicType if has_heap_sites => nodes.types.push(node.id),
                NodeKind::Tuple if (2..=5).contains(&node.words().len()) => {
                    let is_debug_list = node.element_nodes().next().is_some_and(|first| first.kind != NodeKind::Tuple);
                    nodes.tuples.extend((!is_debug_list).then_some(node));
                }
                _ => {}
            }
            nodes
        };
        let parts = metadata.par_ids().filter_map(|md| metadata.node(md)).fold(Self::default, sort);
        parts.reduce_with(Self::join).unwrap_or_default()
    }

    fn join(mut self, mut next: Self) -> Self {
        self.tuples.append(&mut next.tuples);
        self.typedefs.append(&mut next.typedefs);
        self.types.append(&mut next.types);
        self
    }
}

/// What the sources know that reading a body needs.
pub struct Sources {
    pub languages: Languages,
    pub debug: DebugTypes,
    pub tbaa: Tags,
    pub vtables: Vtables,
    annotations: Annotations,
    heap_site: AttachmentKind,
}

impl Sources {
    /// Lets every source in the module speak.
    pub fn read(solver: &mut Solver) -> Self {
        let module = solver.module;
        let nodes = Nodes::of(module);
        let mut names = symbols::Symbols::default();
        let debug = DebugTypes::read(solver, &nodes.typedefs, &nodes.types);
        annotations::read_attributes(solver);
        annotations::read_kernels(solver);
        library::read_prototypes(solver);
        names.read_symbols(solver);
        allocators::state_wrappers(solver);
        let annotations = Annotations::read(solver, &mut names, &nodes.tuples);
        let tbaa = Tags::read(solver, &mut names, &nodes.tuples);
        let vtables = Vtables::read(solver, &mut names);
        let heap_site = module.attachment_kind(b"heapallocsite");
        Self { languages: solver.languages, debug, tbaa, vtables, annotations, heap_site }
    }
}

/// Joins what the sources have said, and lets those speak that need the joined records.
pub fn conclude(solver: &mut Solver) {
    merge_namesakes(solver);
    library::read_fields(solver);
    // The library's fields name classes of their own.
    merge_namesakes(solver);
    literals::find_guises(solver);
}

/// Merges the records that several sources have under one name. Templates, which have many, merge where they meet.
fn merge_namesakes(solver: &mut Solver) {
    for (a, b) in solver.table.sole_namesakes() {
        solver.relate(Term::Record(a), Term::Record(b), Link::Same);
    }
}
