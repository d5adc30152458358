//! clang's type-based alias analysis: optimised code keeps the names and layouts of its structs there.
//!
//! A tag names the struct around an access and the offset in it. From clang 20 a pointer's tag names its pointee.

use bstr::{BStr, ByteSlice};
use foldhash::{HashMap, HashSet};
use pointee_ir::{AttachmentKind, Body, Inst, Md, Module, Node, NodeKind, Type};

use super::symbols::Symbols;
use super::{deeper, scalars};
use crate::pointee::evidence::{Evidence, Link, Sign};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Keyword, Member, Origin, RecordId, Table, Term, Var};

/// The type of `char`, of unions and of arrays in a struct, all of which may alias anything.
const ANYTHING: &[u8] = b"omnipotent char";

/// Equal nodes are one. Nameless structs of up to this many members are likely to have equals.
const LARGEST_STRUCTURAL: usize = 3;
/// No more structs of the IR than this are compared with one that has no name.
const MOST_RIVALS: usize = 32;

/// What the tag on an access says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tag {
    /// The struct around the access, and the offset in it.
    pub within: Option<(RecordId, i64)>,
    /// What an accessed pointer is declared to point to.
    pub pointee: Option<Var>,
    /// The integer or float that it names. The optimiser may load or store that as another of its size.
    pub number: Option<Type>,
    /// Whether it names the accessed type, rather than allow any.
    pub is_scalar: bool,
    /// Whether the module has tags, so that an access without a type in one is suspect.
    is_expected: bool,
}

impl Tag {
    /// How much an access of a type says about the memory.
    #[inline]
    pub fn sign(self, ty: Type) -> Sign {
        match ty {
            _ if self.is_scalar => Sign::ScalarTag,
            Type::I8 => Sign::Bytes,
            _ if self.is_expected => Sign::Blind,
            _ => Sign::Access,
        }
    }
}

/// Every tag of the module.
#[derive(Default)]
pub struct Tags(HashMap<Md, Tag>);

/// A type node, in either of the two formats.
#[derive(Clone, Copy)]
struct TypeNode<'m> {
    node: Node<'m>,
    name: &'m BStr,
    /// `-new-struct-path-tbaa` puts the parent and the size before the name, and a size after each offset.
    has_sizes: bool,
}

impl<'m> TypeNode<'m> {
    fn new(module: &'m Module, md: Md) -> Option<Self> {
        let node = module.metadata.node(md).filter(|node| node.kind == NodeKind::Tuple)?;
        let name_at = |index| module.metadata.string(node.element(index)?);
        let (name, has_sizes) = name_at(0).map(|name| (name, false)).or_else(|| Some((name_at(2)?, true)))?;
        Some(Self { node, name, has_sizes })
    }

    fn members(self, module: &'m Module) -> impl Iterator<Item = (Self, u64)> {
        let (first, step) = if self.has_sizes { (3, 3) } else { (1, 2) };
        (first..self.node.words().len()).step_by(step).filter_map(move |index| {
            Some((Self::new(module, self.node.element(index)?)?, module.metadata_int(self.node.element(index + 1)?)?))
        })
    }
}

impl Tags {
    #[inline]
    pub fn is_present(&self) -> bool {
        !self.0.is_empty()
    }

    #[inline]
    pub fn tag(&self, body: &Body, inst: Inst) -> Tag {
        if !self.is_present() {
            return Tag::default();
        }
        let tag = body.attachment(inst, AttachmentKind::TBAA).and_then(|md| self.0.get(&md));
        tag.copied().unwrap_or(Tag { is_expected: true, ..Tag::default() })
    }

    /// Reads the tags among the module's tuples, and adds their structs to the table.
    pub fn read<'m>(solver: &mut Solver<'m>, names: &mut Symbols<'m>, tuples: &[Node<'m>]) -> Self {
        let module = solver.module;
        let as_tag = |tuple: &Node| {
            let offset = module.metadata_int(tuple.element(2)?)?;
            let [base, access] = [0, 1].map(|index| TypeNode::new(module, tuple.element(index)?));
            Some((tuple.id, base?, access?, offset))
        };
        let tags: Vec<_> = tuples.iter().filter_map(as_tag).collect();
        let is_clangs = |tuple: &Node| TypeNode::new(module, tuple.id).is_some_and(|it| it.name == ANYTHING);
        if tags.is_empty() || !tuples.iter().any(is_clangs) {
            return Self::default();
        }
        let accessed = tags.iter().map(|(_, _, access, _)| access.node.id).collect();
        let mut importer = Importer {
            solver,
            names,
            accessed,
            terms: HashMap::default(),
            records: HashMap::default(),
            undefined: Vec::new(),
            nameless: Vec::new(),
        };
        // Structs come first, so that a pointer's tag finds the struct that it names.
        let tags: Vec<_> = tags.into_iter().map(|tag| (tag, importer.record(tag.1, 0))).collect();
        for (record, ty) in std::mem::take(&mut importer.undefined) {
            importer.define(record, ty);
        }
        importer.find_names();
        let tags = tags.into_iter().map(|((md, _, access, offset), record)| {
            let term = importer.term(access);
            let pointee = term.and_then(Term::pointee).filter(|&var| importer.solver.table.is_stated(var));
            let within = record.zip(offset.try_into().ok());
            let number = if let Some(Term::Scalar(ty)) = term { Some(ty) } else { None };
            (md, Tag { within, pointee, number, is_scalar: term.is_some(), is_expected: true })
        });
        Self(tags.collect())
    }
}

/// Whether a node has the kind of each field of a struct of the IR. It leaves out just bytes, arrays and unions.
fn has_same_fields(table: &Table, node: RecordId, named: RecordId) -> bool {
    table[named].members.iter().all(|field| {
        match (table[node].member_at(field.offset).filter(|it| it.offset == field.offset), field.term) {
            (Some(member), Term::Record(_)) => member.term.record().is_some(),
            (Some(member), term) => table.alike(member.term, term),
            (None, Term::Record(record)) => table[record].is_union,
            (None, term) => matches!(term, Term::BYTE | Term::Array { .. }),
        }
    })
}

struct Importer<'a, 'm> {
    solver: &'a mut Solver<'m>,
    names: &'a mut Symbols<'m>,
    /// The types that something accesses. They are scalars, which a struct of one member looks exactly like.
    accessed: HashSet<Md>,
    terms: HashMap<Md, Option<Term>>,
    records: HashMap<Md, RecordId>,
    /// The structs that have no members yet, each after those that it holds.
    undefined: Vec<(RecordId, TypeNode<'m>)>,
    /// The structs that only a typedef names, with the offsets of their members.
    nameless: Vec<(RecordId, Vec<u64>)>,
}

impl<'m> Importer<'_, 'm> {
    fn is_scalar(&self, ty: TypeNode) -> bool {
        ty.name == ANYTHING
            || ty.name.contains(&b' ')
            || self.accessed.contains(&ty.node.id)
            || scalars::named(self.solver.module, ty.name).is_some()
    }

    /// Declares a struct and those in it.
    fn record(&mut self, ty: TypeNode<'m>, depth: u32) -> Option<RecordId> {
        if let Some(&record) = self.records.get(&ty.node.id) {
            return Some(record);
        }
        let depth = deeper(depth).filter(|_| !self.is_scalar(ty))?;
        let record = match ty.name.strip_prefix(b"_ZTS") {
            Some(mangled) => self.names.mangled_type(self.solver, mangled)?.record()?,
            None => self.solver.table.add_record(Origin::Tbaa, Keyword::Struct, ty.name),
        };
        self.records.insert(ty.node.id, record);
        ty.members(self.solver.module).for_each(|(member, _)| _ = self.record(member, depth));
        self.undefined.push((record, ty));
        Some(record)
    }

    /// Merges each struct without a name into the only one of the IR that has its layout and no node of its own.
    fn find_names(&mut self) {
        let table = &self.solver.table;
        let mut by_offsets = HashMap::<Vec<u64>, Vec<RecordId>>::default();
        for (id, record) in table.records().filter(|_| !self.nameless.is_empty()) {
            if record.origin == Origin::Ir && !record.is_union && !table.has_namesake_in(id, Origin::Tbaa) {
                by_offsets.entry(record.members.iter().map(|member| member.offset).collect()).or_default().push(id);
            }
        }
        let twin = |(record, offsets): &(RecordId, Vec<u64>)| {
            let rivals = by_offsets.get(offsets).filter(|rivals| rivals.len() <= MOST_RIVALS)?;
            let mut twins = rivals.iter().filter(|&&named| rivals.len() == 1 || has_same_fields(table, *record, named));
            Some((*record, *twins.next().filter(|_| twins.next().is_none())?))
        };
        let twins: Vec<_> = self.nameless.iter().filter_map(twin).collect();
        for (record, named) in twins {
            self.solver.table[record].is_structural = false;
            self.solver.relate(Term::Record(record), Term::Record(named), Link::Same);
        }
    }

    fn define(&mut self, record: RecordId, ty: TypeNode<'m>) {
        let module = self.solver.module;
        let listed: Vec<_> = ty.members(module).collect();
        let (mut members, mut overlays, mut end) = (Vec::new(), Vec::new(), None);
        for (index, &(member, offset)) in listed.iter().enumerate() {
            let room = listed.get(index + 1).and_then(|&(_, next)| next.checked_sub(offset));
            let term = match self.term(member) {
                None if member.name == ANYTHING && room == Some(1) => Some(Term::BYTE),
                term => term.map(|term| self.solver.table.unshared(term)),
            };
            end = term.and_then(|term| offset.checked_add(self.solver.table.size(module, term)?));
            match term {
                // An empty base, or one of several bit-fields.
                Some(term) if room == Some(0) => overlays.extend(term.record().map(|_| Member::new(offset, term))),
                Some(term) if members.last().is_none_or(|last: &Member| last.offset < offset) => {
                    members.push(Member::new(offset, term));
                }
                _ => {}
            }
        }
        let align = members.iter().map(|member| self.alignment(member.term)).max().unwrap_or(1);
        let size = match ty.has_sizes {
            true => ty.node.element(1).and_then(|size| module.metadata_int(size)),
            false => end.and_then(|end| end.checked_next_multiple_of(align)),
        };
        let known = &mut self.solver.table[record];
        (known.has_tags, known.is_structural) = (true, known.name.is_empty() && listed.len() <= LARGEST_STRUCTURAL);
        known.last_start = listed.last().map(|&(_, offset)| offset);
        if known.name.is_empty() && listed.len() >= LARGEST_STRUCTURAL {
            self.nameless.push((record, listed.iter().map(|&(_, offset)| offset).collect()));
        }
        self.solver.add_layout(record, Origin::Tbaa, size, members, overlays);
    }

    /// The alignment that a member has on common targets.
    fn alignment(&self, term: Term) -> u64 {
        let size = self.solver.table.size(self.solver.module, term).unwrap_or(1);
        let largest = if term.record().is_some() { self.solver.table.pointer_size() } else { 16 };
        (1 << size.trailing_zeros().min(4)).min(largest)
    }

    fn term(&mut self, ty: TypeNode<'m>) -> Option<Term> {
        if let Some(&record) = self.records.get(&ty.node.id) {
            return Some(Term::Record(record));
        }
        if let Some(&term) = self.terms.get(&ty.node.id) {
            return term;
        }
        let term = match ty.name.split_once_str(" ") {
            Some((b"any", _)) => Some(self.solver.table.pointer_to(None, Evidence::Tbaa)),
            Some(([b'p', digit @ b'1'..=b'9'], pointee)) => {
                let mut term = self.named(pointee);
                for _ in b'0'..*digit {
                    term = Some(self.solver.table.pointer_to(term, Evidence::Tbaa));
                }
                term
            }
            _ => scalars::named(self.solver.module, ty.name),
        };
        self.terms.insert(ty.node.id, term);
        term
    }

    /// The pointee in a pointer's tag. C's structs are mangled there, and nowhere else.
    fn named(&mut self, name: &'m [u8]) -> Option<Term> {
        match name.strip_prefix(b"_ZTS") {
            Some(mangled) => self.names.mangled_type(self.solver, mangled),
            None if name == ANYTHING => Some(Term::BYTE),
            None => scalars::named(self.solver.module, name),
        }
    }
}
