//! Attributes and metadata that name a pointee outright.

use bstr::BStr;
use foldhash::HashMap;
use pointee_ir::{Attachment, AttachmentKind, AttrKind, AttrSet, Global, Inst, Md, MdData, Node, Type};

use super::symbols::Symbols;
use super::written;
use crate::pointee::evidence::{Evidence, Link, Sign};
use crate::pointee::facts::{Place, Reader, Seen};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Term, Var};

/// The types that metadata on calls spells out.
#[derive(Default)]
pub struct Annotations {
    /// The type in each tuple that may be an `!alloc_token`, or an entry of a `!callee_type`.
    terms: HashMap<Md, Term>,
}

impl Annotations {
    /// Reads the metadata on the module's calls.
    pub fn read<'m>(solver: &mut Solver<'m>, names: &mut Symbols<'m>, tuples: &[Node<'m>]) -> Self {
        let module = solver.module;
        let mut annotations = Self::default();
        for &tuple in tuples.iter().filter(|tuple| tuple.words().len() == 2) {
            let [first, second] = [0, 1].map(|index| tuple.element(index).map(|md| module.metadata.get(md)));
            let term = match (first, second) {
                // `!{!"type", i1 holds_pointers}`
                (Some(MdData::String(name)), Some(MdData::Value(flag))) if module.constant_type(flag) == Type::I1 => {
                    written::parse(solver, name, Evidence::Metadata).ok()
                }
                // `!{i64 0, !"_ZTSFvPvE.generalized"}`
                (Some(MdData::Value(_)), Some(MdData::String(name))) => name
                    .strip_prefix(b"_ZTS")
                    .filter(|name| name.starts_with(b"F"))
                    .and_then(|name| names.mangled_type(solver, name)),
                _ => None,
            };
            annotations.terms.extend(term.map(|term| (tuple.id, term)));
        }
        annotations
    }
}

/// Reads what metadata says that a call allocates.
pub fn allocation(reader: &mut Reader, inst: Inst, result: Var) {
    let sources = reader.sources;
    for attachment in reader.body.attachments(inst) {
        let term = match attachment.kind {
            AttachmentKind::ALLOC_TOKEN => sources.annotations.terms.get(&attachment.node).copied(),
            kind if kind == sources.heap_site => sources.debug.get(attachment.node),
            _ => None,
        };
        if let Some(term) = term.filter(|&term| term != Term::Void) {
            reader.holds(result.into(), Seen::Term(term), Sign::Allocation);
        }
    }
}

/// Reads the source's type for the callee of an indirect call.
pub fn callee_type(reader: &mut Reader, inst: Inst, callee: Place) {
    let node = reader.body.attachment(inst, AttachmentKind::CALLEE_TYPE);
    let first = node.and_then(|list| reader.module.metadata.node(list)?.element(0));
    if let Some(&term) = first.and_then(|entry| reader.sources.annotations.terms.get(&entry)) {
        reader.holds(callee, Seen::Term(term), Sign::Allocation);
    }
}

/// Reads `sret`, `byval` and their kin, and the sizes in `dereferenceable`.
pub fn read_attributes(solver: &mut Solver) {
    let module = solver.module;
    for (function, data) in module.globals().filter(|(_, data)| !data.is_reserved()) {
        let Some(attrs) = data.function().map(|function| &module.attrs[function.attrs]) else { continue };
        solver.enter(function);
        let sets = [attrs.result].into_iter().chain(attrs.params.iter().copied());
        for (index, set) in sets.enumerate().filter(|&(_, set)| set != AttrSet::EMPTY) {
            let Some(var) = part(solver, function, index).and_then(Term::pointee) else { continue };
            // rustc gives only the size, as bytes.
            let is_bytes = |ty| module.types.member(ty, 0) == Some(Type::I8) && module.types.struct_body(ty).is_none();
            if let Some(ty) = module.attrs.pointee(set).filter(|&ty| !is_bytes(ty)) {
                let term = solver.table.instantiate(module, ty);
                solver.state(var, term, Evidence::Attribute);
            } else if let Some(bytes) =
                module.attrs.int(set, AttrKind::Dereferenceable).filter(|_| !solver.table.is_stated(var))
            {
                solver.note_reference(var, bytes);
            }
        }
    }
}

/// The result of a function, or for a later index a parameter.
fn part(solver: &Solver, function: Global, index: usize) -> Option<Term> {
    solver.table.signature(solver.table.content(function)).get(index).copied()
}

/// Reads the types of OpenCL kernels' parameters, which the metadata spells as the source does.
pub fn read_kernels(solver: &mut Solver) {
    let module = solver.module;
    let kind = module.attachment_kind(b"kernel_arg_base_type");
    for (function, data) in module.globals() {
        let Some(types) = Attachment::find(&data.attachments, kind).and_then(|md| module.metadata.node(md)) else {
            continue;
        };
        solver.enter(function);
        for index in 0..types.words().len() {
            let text: Option<&BStr> = types.element(index).and_then(|md| module.metadata.string(md));
            if let Some(text) = text.filter(|text| text.trim_ascii_end().ends_with(b"*"))
                && let Ok(declared) = written::parse(solver, text, Evidence::Metadata)
                && let Some(param) = part(solver, function, index + 1)
            {
                solver.relate(declared, param, Link::Same);
            }
        }
    }
}
