//! Brings the types of the debug info into the table.

use bstr::{BStr, BString};
use foldhash::HashMap;
use pointee_ir::debug::dwarf::*;
use pointee_ir::debug::flags::*;
use pointee_ir::{Field, FloatKind, Md, Node, NodeKind, Type, TypeKind};

use super::{abi, deeper, scalars};
use crate::pointee::evidence::{Evidence, STATED};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Answer, Keyword, Member, Origin, RecordId, Term};

pub fn has_flag(node: Node, flag: u64) -> bool {
    node.number(Field::Flags) & flag != 0
}

/// A type without its typedefs and qualifiers. `None` is `void`.
pub fn underlying(ty: Option<Node>) -> Option<Node> {
    let is_alias = |node: &Node| {
        const ALIASES: [u64; 7] = [
            DW_TAG_typedef,
            DW_TAG_const_type,
            DW_TAG_volatile_type,
            DW_TAG_restrict_type,
            DW_TAG_atomic_type,
            DW_TAG_immutable_type,
            DW_TAG_template_alias,
        ];
        node.kind == NodeKind::DerivedType && ALIASES.contains(&node.number(Field::Tag))
    };
    let chain = std::iter::successors(ty, |node| node.node(Field::BaseType));
    chain.take(super::DEEPEST as usize).find(|node| !is_alias(node))
}

/// The result and then the parameters of a subroutine type. `None` is `void`, or `...` after the first.
pub fn signature<'m>(module: &'m pointee_ir::Module, ty: Node<'m>) -> impl Iterator<Item = Option<Node<'m>>> {
    let words = ty.node(Field::Types).map_or(&[][..], Node::words);
    words.iter().map(|word| module.metadata.node(word.reference()?))
}

/// Converts types, each once.
#[derive(Default)]
pub struct Importer<'m> {
    pub terms: HashMap<Md, Option<Term>>,
    /// The typedef that names each composite without a name, which is then its name in the IR too.
    typedefs: HashMap<Md, Node<'m>>,
    /// Each unit of a linked C program describes a struct again.
    by_name: HashMap<BString, RecordId>,
    /// Records whose members are still to be read. They refer to each other without limit.
    unread: Vec<(RecordId, Node<'m>)>,
}

impl<'m> Importer<'m> {
    pub fn new(typedefs: &[Node<'m>]) -> Self {
        let unnamed = |typedef: &Node<'m>| {
            let base = typedef.node(Field::BaseType)?;
            (base.kind == NodeKind::CompositeType && base.text(Field::Name).is_empty()).then_some((base.id, *typedef))
        };
        Self { typedefs: typedefs.iter().rev().filter_map(unnamed).collect(), ..Self::default() }
    }

    /// The term of a type, with the members of all that it mentions.
    pub fn import(&mut self, solver: &mut Solver<'m>, ty: Option<Node<'m>>) -> Option<Term> {
        let term = self.term(solver, ty, 0);
        while let Some((record, node)) = self.unread.pop() {
            self.read_members(solver, record, node);
        }
        term
    }

    fn term(&mut self, solver: &mut Solver<'m>, ty: Option<Node<'m>>, depth: u32) -> Option<Term> {
        let Some(ty) = ty else { return Some(Term::Void) };
        if let Some(&term) = self.terms.get(&ty.id) {
            return term;
        }
        let depth = deeper(depth)?;
        let term = match underlying(Some(ty)) {
            Some(node) if node.id == ty.id => self.convert(solver, node, depth),
            node => self.term(solver, node, depth),
        };
        self.terms.insert(ty.id, term);
        term
    }

    #[allow(non_upper_case_globals, reason = "DWARF's names")]
    fn convert(&mut self, solver: &mut Solver<'m>, node: Node<'m>, depth: u32) -> Option<Term> {
        let (module, base) = (solver.module, node.node(Field::BaseType));
        if node.kind == NodeKind::SubroutineType {
            return self.function(solver, node, depth);
        }
        match node.number(Field::Tag) {
            DW_TAG_pointer_type if node.text(Field::Name) == "__vtbl_ptr_type" => {
                let method = solver.table.function(Term::Scalar(Type::I32), &[], true);
                Some(solver.table.pointer_to(Some(method), Evidence::DebugInfo))
            }
            DW_TAG_pointer_type | DW_TAG_reference_type | DW_TAG_rvalue_reference_type => {
                let is_unit =
                    underlying(base).is_some_and(|it| it.kind == NodeKind::BasicType && it.number(Field::Size) == 0);
                let (pointee, var) = (self.term(solver, base.filter(|_| !is_unit), depth), solver.table.fresh());
                if let Some(term) = pointee {
                    let source = base.map(|base| base.id);
                    solver.table.set_answer(var, Answer { source, ..Answer::new(term, Evidence::DebugInfo, STATED) });
                }
                solver.table.share(var);
                Some(Term::pointer(var))
            }
            DW_TAG_unspecified_type => Some(solver.table.pointer_to(Some(Term::Void), Evidence::DebugInfo)),
            DW_TAG_base_type if node.number(Field::Size) == 0 => Some(solver.table.array(Term::BYTE, 0)),
            DW_TAG_base_type | DW_TAG_enumeration_type => scalar(solver, node).map(Term::Scalar),
            DW_TAG_array_type => {
                let element = self.term(solver, base, depth).filter(|&element| element != Term::Void)?;
                let count = |range: Node| module.as_signed(range.value(Field::Count)?)?.try_into().ok();
                let counts: Vec<u64> =
                    node.list(Field::Elements).take(8).map(|range| count(range).unwrap_or(0)).collect();
                if has_flag(node, DIFlagVector) {
                    return scalars::vector(module, element, u32::try_from(*counts.first()?).ok()?);
                }
                Some(counts.iter().rfold(element, |element, &count| solver.table.array(element, count)))
            }
            DW_TAG_structure_type => Some(self.record(solver, node, Keyword::Struct)),
            DW_TAG_class_type => Some(self.record(solver, node, Keyword::Class)),
            DW_TAG_union_type => Some(self.record(solver, node, Keyword::Union)),
            _ => None,
        }
    }

    fn function(&mut self, solver: &mut Solver<'m>, node: Node<'m>, depth: u32) -> Option<Term> {
        let mut types: Vec<_> = signature(solver.module, node).collect();
        let variadic = types.len() > 1 && types.pop_if(|last| last.is_none()).is_some();
        let part = |ty| match underlying(ty) {
            Some(node) if node.number(Field::Encoding) == DW_ATE_boolean => Some(Term::Scalar(Type::I1)),
            _ => self.term(solver, ty, depth),
        };
        let parts: Option<Vec<_>> = types.into_iter().map(part).collect();
        abi::function_type(&mut solver.table, &parts?, variadic)
    }

    fn record(&mut self, solver: &mut Solver<'m>, node: Node<'m>, keyword: Keyword) -> Term {
        let name = self.qualified_name(node);
        let is_declaration = has_flag(node, DIFlagFwdDecl);
        let size = Some(node.number(Field::Size) / 8).filter(|&size| size > 0 || !is_declaration);
        let is_local =
            node.node(Field::Scope).is_some_and(|scope| !is_named_scope(scope) && scope.kind != NodeKind::File);
        let table = &mut solver.table;
        let described = self
            .by_name
            .get(&name)
            .copied()
            .filter(|&known| !is_local && table[known].size.zip(size).is_none_or(|(ours, theirs)| ours == theirs));
        let record = described.unwrap_or_else(|| {
            let is_rust = solver.languages.rust
                && !node.text(Field::Identifier).is_empty()
                && !node.text(Field::Identifier).starts_with(b"_Z");
            let record =
                table.add_record(Origin::DebugInfo, if is_rust { Keyword::None } else { keyword }, name.clone());
            table[record].is_union = keyword == Keyword::Union;
            if !name.is_empty() && !is_local {
                self.by_name.insert(name, record);
            }
            record
        });
        table[record].size = table[record].size.or(size);
        if !is_declaration && !std::mem::replace(&mut table[record].complete, true) {
            self.unread.push((record, node));
        }
        Term::Record(record)
    }

    /// The name with its namespaces and classes, or nothing for an anonymous type.
    fn qualified_name(&self, node: Node<'m>) -> BString {
        let named = |node: Node<'m>| self.typedefs.get(&node.id).copied().unwrap_or(node);
        let scopes =
            std::iter::successors(Some(named(node)), |node| node.node(Field::Scope).filter(|&it| is_named_scope(it)));
        let mut path: Vec<&BStr> = (scopes.take(super::DEEPEST as usize))
            .map(|scope| match named(scope).text(Field::Name) {
                name if name.is_empty() && scope.kind == NodeKind::Namespace => "(anonymous namespace)".into(),
                name => name,
            })
            .collect();
        path.reverse();
        if path.last().is_some_and(|own| own.is_empty()) { BString::default() } else { bstr::join("::", path).into() }
    }

    #[allow(non_upper_case_globals, reason = "DWARF's names")]
    fn read_members(&mut self, solver: &mut Solver<'m>, record: RecordId, node: Node<'m>) {
        let module = solver.module;
        let variants = node.list(Field::Elements).find(|element| element.number(Field::Tag) == DW_TAG_variant_part);
        let discriminant = variants.and_then(|variants| variants.node(Field::Discriminator));
        let is_stored = |element: &Node| match element.number(Field::Tag) {
            DW_TAG_member => !has_flag(*element, DIFlagStaticMember | DIFlagBitField),
            tag => tag == DW_TAG_inheritance && !has_flag(*element, DIFlagVirtual),
        };
        let mut listed: Vec<(Member, Node)> = (discriminant
            .into_iter()
            .chain(variants.unwrap_or(node).list(Field::Elements)))
        .filter(is_stored)
        .filter_map(|element| {
            let term = self.term(solver, element.node(Field::BaseType), 0).filter(|&term| term != Term::Void)?;
            let member = Member::new(element.number(Field::Offset) / 8, solver.table.unshared(term));
            Some((Member { source: Some(element.id), ..member }, element))
        })
        .collect();
        let table = &mut solver.table;
        let size = |member: &Member| table.size(module, member.term).unwrap_or(0);
        let is_union = table[record].is_union || variants.is_some();
        let (mut members, mut overlays) = (Vec::<Member>::new(), Vec::new());
        if is_union {
            // clang stores a union as the first of its most aligned members that is as large as any of them.
            let weight = |(member, node): &(Member, Node)| (alignment(node.node(Field::BaseType), 0), size(member));
            let stored = if variants.is_some() {
                discriminant.and(listed.first())
            } else {
                listed.iter().rev().max_by_key(|it| weight(it))
            };
            members.extend(stored.map(|&(member, _)| member));
            overlays.extend(
                listed
                    .iter()
                    .map(|&(member, _)| member)
                    .filter(|it| members.first().is_none_or(|stored| stored.source != it.source)),
            );
        } else {
            listed.sort_by_key(|(member, _)| member.offset);
            for (index, &(member, element)) in listed.iter().enumerate() {
                let is_empty = size(&member) <= 1
                    && (element.number(Field::Tag) == DW_TAG_inheritance
                        || solver.languages.rust && size(&member) == 0);
                let is_hidden = listed
                    .get(index + 1)
                    .is_some_and(|(next, _)| next.offset == member.offset && size(next) >= size(&member));
                let is_taken = members.last().is_some_and(|last| last.offset == member.offset);
                if is_empty || is_hidden || is_taken { &mut overlays } else { &mut members }.push(member);
            }
        }
        let record = &mut table[record];
        (record.members, record.overlays, record.is_union) = (members, overlays, is_union);
    }
}

fn is_named_scope(scope: Node) -> bool {
    matches!(scope.kind, NodeKind::Namespace | NodeKind::CompositeType)
}

fn scalar(solver: &Solver, node: Node) -> Option<Type> {
    let types = &solver.module.types;
    let bits = u32::try_from(node.number(Field::Size)).ok().filter(|bits| (1..=128).contains(bits))?;
    let float = match bits {
        _ if node.number(Field::Encoding) == DW_ATE_complex_float => return None,
        _ if node.number(Field::Encoding) != DW_ATE_float => return Some(types.int(bits)),
        16 if node.text(Field::Name) == "__bf16" => FloatKind::BFloat,
        16 => FloatKind::Half,
        32 => FloatKind::Float,
        64 => FloatKind::Double,
        _ if node.text(Field::Name) == "long double" => scalars::long_double(solver.module)?,
        _ => FloatKind::Fp128,
    };
    Some(types.intern(TypeKind::Float(float)))
}

/// The size in bits of the largest scalar near the surface of a type, which debug info has in place of an alignment.
fn alignment(ty: Option<Node>, depth: u32) -> u64 {
    const LEVELS: u32 = 3;
    const MEMBERS: usize = 16;
    let Some(node) = underlying(ty).filter(|_| depth <= LEVELS) else { return 0 };
    if node.kind != NodeKind::CompositeType || node.number(Field::Tag) == DW_TAG_enumeration_type {
        return node.number(Field::Size);
    }
    let members = node.list(Field::Elements).filter(|it| it.kind == NodeKind::DerivedType).take(MEMBERS);
    members.chain([node]).map(|part| alignment(part.node(Field::BaseType), depth + 1)).max().unwrap_or(0)
}
