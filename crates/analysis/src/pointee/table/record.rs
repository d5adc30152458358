//! Structs, classes and unions, and how the descriptions that several sources give of one become one record.

use bstr::{BStr, BString, ByteSlice};
use pointee_ir::{Md, Module, Type, id};

use super::{Table, Term, Var};
use crate::pointee::evidence::Evidence;

id! {
    /// A [`Record`].
    #[derive(PartialOrd, Ord)]
    pub struct RecordId;
}

id! {
    /// A qualified name without template arguments: all that the sources agree on.
    pub struct Stem;
}

/// Who describes a record. The earlier knows its layout better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Ir,
    /// A literal struct of the IR, for one object or one use.
    Literal,
    DebugInfo,
    Tbaa,
    /// A symbol, hint or prototype, which give a name alone.
    Name,
    Shape,
}

/// The word that introduces a record in the source, and that clang puts before its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Keyword {
    Struct,
    Class,
    Union,
    /// Rust's types, and others whose name is complete as it is.
    None,
}

impl Keyword {
    pub fn word(self) -> &'static str {
        match self {
            Self::Struct => "struct",
            Self::Class => "class",
            Self::Union => "union",
            Self::None => "",
        }
    }

    /// The keyword and the source's name in a name such as `class.ns::Name.base.12`.
    pub fn split(name: &[u8]) -> (Self, &[u8]) {
        let prefixed = [Self::Struct, Self::Class, Self::Union]
            .into_iter()
            .find_map(|keyword| Some((keyword, name.strip_prefix(keyword.word().as_bytes())?.strip_prefix(b".")?)));
        let (keyword, mut name) = prefixed.unwrap_or((Self::None, name));
        while let Some((rest, suffix)) = name.rsplit_once_str(".")
            && (suffix == b"base" || suffix.iter().all(u8::is_ascii_digit))
        {
            name = rest;
        }
        (keyword, name)
    }
}

/// Something at an offset in a record.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub offset: u64,
    pub term: Term,
    /// Its node in the debug info.
    pub source: Option<Md>,
    /// Whether only an access shows it.
    pub learned: bool,
}

impl Member {
    pub fn new(offset: u64, term: Term) -> Self {
        Self { offset, term, source: None, learned: false }
    }
}

/// A struct, class or union.
#[derive(Clone, Debug)]
pub struct Record {
    pub origin: Origin,
    pub keyword: Keyword,
    /// The qualified name, with the template arguments that are known. Empty if it has none.
    pub name: BString,
    pub size: Option<u64>,
    /// What is stored, by offset. For a struct of the IR, its fields.
    pub members: Vec<Member>,
    /// What shares bytes with the members: a union's alternatives, an enum's variants and empty bases.
    pub overlays: Vec<Member>,
    /// Whether its bytes hold different types at different times.
    pub is_union: bool,
    /// Whether the members are all there are. Otherwise accesses fill the gaps.
    pub complete: bool,
    /// The opaque struct of the module that it is.
    pub ir: Option<Type>,
    /// The variable of any pointer that is known to point to one.
    pub address: Var,
    /// Whether TBAA tags the accesses to its fields with its name. It does not if there is a flexible array.
    pub has_tags: bool,
    /// Where its last member starts, if a source lists them all.
    pub last_start: Option<u64>,
    /// Whether it stands for every struct of its layout, as a small one without a name does in TBAA.
    pub is_structural: bool,
    /// For a literal struct, the named one that it spells with its padding or with another member of a union.
    pub guise: Option<RecordId>,
    stem: Option<Stem>,
    first_origin: Origin,
    /// A bit for each origin that it was merged from.
    origins: u8,
    merged_into: Option<RecordId>,
}

impl Record {
    /// The last member that starts at or before an offset.
    #[inline]
    pub fn member_at(&self, offset: u64) -> Option<&Member> {
        if offset == 0 && self.members.get(1).is_none_or(|second| second.offset > 0) {
            return self.members.first().filter(|first| first.offset == 0);
        }
        self.members[..self.members.partition_point(|member| member.offset <= offset)].last()
    }

    /// Whether it is a literal struct of the IR, which no programmer declared.
    pub fn is_literal(&self) -> bool {
        self.origin == Origin::Literal
    }

    /// Whether the source gives it no name, so that no pointer can be declared to it.
    pub fn is_anonymous(&self) -> bool {
        self.name.is_empty()
            && self.origin <= Origin::DebugInfo
            && matches!(self.keyword, Keyword::Struct | Keyword::Union)
    }

    /// The name as clang gives it to a struct of the IR: only the classes around it keep their arguments.
    pub fn ir_name(&self) -> BString {
        let name = match self.keyword {
            _ if self.name.is_empty() && matches!(self.origin, Origin::Tbaa | Origin::Shape) => return "shape".into(),
            Keyword::None => return self.name.clone(),
            _ if self.name.is_empty() => b"anon",
            _ => without_own_arguments(&self.name),
        };
        [self.keyword.word().as_bytes(), b".", name].concat().into()
    }
}

/// Each byte of a name that is outside all angle brackets, with its position.
fn outside_arguments(name: &[u8]) -> impl DoubleEndedIterator<Item = (usize, u8)> {
    let mut depth = 0usize;
    let outside = name.iter().copied().enumerate().filter(|&(_, byte)| {
        let before = depth;
        depth = if byte == b'>' { depth.saturating_sub(1) } else { depth + usize::from(byte == b'<') };
        before == 0 && depth == 0
    });
    outside.collect::<Vec<_>>().into_iter()
}

fn without_own_arguments(name: &[u8]) -> &[u8] {
    outside_arguments(name).next_back().map_or(name, |(last, _)| &name[..=last])
}

impl Table {
    /// A new record with no members. One without a name is anonymous.
    pub fn add_record(&mut self, origin: Origin, keyword: Keyword, name: impl Into<BString>) -> RecordId {
        let id = RecordId::at(self.records.len());
        let name = name.into();
        let stem = (!name.is_empty()).then(|| self.intern_stem(keyword, name.as_ref()));
        if let Some(stem) = stem {
            self.namesakes[stem.index()].push(id);
        }
        let address = self.fresh_stated(Term::Record(id), Evidence::Definition);
        self.records.push(Record {
            origin,
            keyword,
            name,
            size: None,
            members: Vec::new(),
            overlays: Vec::new(),
            is_union: keyword == Keyword::Union,
            complete: false,
            ir: None,
            address,
            has_tags: false,
            last_start: None,
            is_structural: false,
            guise: None,
            stem,
            first_origin: origin,
            origins: 1 << origin as u8,
            merged_into: None,
        });
        id
    }

    fn intern_stem(&mut self, keyword: Keyword, name: &BStr) -> Stem {
        let text: Box<[u8]> = if keyword == Keyword::None || !name.contains(&b'<') {
            name.as_bytes().into()
        } else {
            outside_arguments(name).map(|(_, byte)| byte).collect()
        };
        *self.stems.entry(text).or_insert_with(|| {
            self.namesakes.push(Vec::new());
            Stem::at(self.namesakes.len() - 1)
        })
    }

    /// The record that a user, a prototype or a symbol means by a name. It merges with its layout later.
    pub fn record_named(&mut self, keyword: Keyword, name: &BStr) -> RecordId {
        let stem = self.intern_stem(Keyword::Struct, name);
        let unspaced = |name: &BStr| name.replace(" ", "");
        let wanted = unspaced(name);
        let namesakes = &self.namesakes[stem.index()];
        let is_meant = |record: &&RecordId| match &self.records[record.index()] {
            known if name.contains(&b'<') => unspaced(known.name.as_ref()) == wanted,
            known => known.first_origin == Origin::Name,
        };
        match namesakes.iter().find(is_meant) {
            Some(&record) => record,
            None => self.add_record(Origin::Name, keyword, name),
        }
    }

    /// The record with a name, template arguments aside, if there is just one.
    pub fn sole_record(&mut self, keyword: Keyword, name: &BStr) -> Option<RecordId> {
        let stem = self.intern_stem(keyword, name);
        let mut namesakes = self.namesakes[stem.index()].iter().map(|&record| self.canonical(record));
        namesakes.next().filter(|&first| namesakes.all(|other| other == first))
    }

    /// Whether a source has a record of the same name.
    pub fn has_namesake_in(&self, record: RecordId, origin: Origin) -> bool {
        let namesakes = self[record].stem.map_or(&[][..], |stem| &self.namesakes[stem.index()]);
        namesakes
            .last_chunk::<8>()
            .map_or(namesakes, |last| last)
            .iter()
            .any(|it| self.records[it.index()].origin == origin)
    }

    /// Whether another record has the same name, template arguments aside.
    pub fn has_namesake(&self, record: RecordId) -> bool {
        self.records[record.index()].stem.is_some_and(|stem| self.namesakes[stem.index()].len() > 1)
    }

    /// The records that stand for themselves, in the order that they were made.
    pub fn records(&self) -> impl Iterator<Item = (RecordId, &Record)> {
        let all = self.records.iter().enumerate().map(|(index, record)| (RecordId::at(index), record));
        all.filter(|(_, record)| record.merged_into.is_none())
    }

    pub fn record_bound(&self) -> usize {
        self.records.len()
    }

    /// The record that stands for this one. The chain is no longer than there are origins.
    #[inline]
    pub fn canonical(&self, mut record: RecordId) -> RecordId {
        while let Some(next) = self.records[record.index()].merged_into {
            record = next;
        }
        record
    }

    /// The pairs of records that must be the same type, since each is the only one of its name that its source has.
    pub fn sole_namesakes(&self) -> Vec<(RecordId, RecordId)> {
        let mut pairs = Vec::new();
        for records in self.namesakes.iter().filter(|records| records.len() > 1) {
            let mut origins = 0;
            let is_first = |record: &RecordId| {
                let own = self.records[record.index()].first_origin;
                let before = origins;
                origins |= 1 << own as u8;
                origins != before
            };
            if records.iter().all(is_first) {
                pairs.extend(records[1..].iter().map(|&other| (records[0], other)));
            }
        }
        pairs
    }

    /// Whether two records are one, or could be two sources' descriptions of one.
    #[inline]
    pub fn same_record(&self, a: RecordId, b: RecordId) -> bool {
        let (a, b) = (&self[a], &self[b]);
        if std::ptr::eq(a, b) || a.ir.is_some() && a.ir == b.ir {
            return true;
        }
        let (a, b) = if a.origin <= b.origin { (a, b) } else { (b, a) };
        if a.origins & b.origins != 0 || a.is_literal() || b.is_literal() || b.origin == Origin::Shape {
            return false;
        }
        let starts_member = |member: &Member| {
            a.member_at(member.offset).filter(|at| at.offset == member.offset).is_some_and(|at| {
                match (at.term, member.term) {
                    (Term::Scalar(_), Term::Pointer { .. }) | (Term::Pointer { .. }, Term::Scalar(_)) => false,
                    (Term::Scalar(ours), Term::Scalar(theirs)) => ours == theirs,
                    _ => true,
                }
            })
        };
        match b.first_origin {
            // TBAA has no name for a struct that only a typedef names.
            Origin::Tbaa if b.stem.is_none() => {
                let mut stated = b.members.iter().filter(|member| !member.learned);
                a.size.zip(b.size).is_none_or(|(a, b)| a == b)
                    && !a.is_union
                    && !b.members.is_empty()
                    && stated.clone().count() * 2 >= a.members.len()
                    && stated.all(starts_member)
            }
            _ if a.stem != b.stem => false,
            Origin::DebugInfo => a.size.zip(b.size).is_none_or(|(ours, theirs)| ours == theirs || theirs > ours),
            _ => a.stem.is_some() || a.keyword == Keyword::Class,
        }
    }

    /// Makes one record of two that are the [same](Self::same_record). Returns the one that stays and the
    /// members of the other, which the caller relates to its own.
    pub fn merge(&mut self, a: RecordId, b: RecordId) -> (RecordId, Vec<Member>) {
        let (a, b) = (self.canonical(a), self.canonical(b));
        let knows_more = |record: &Record| (!record.complete, record.ir.is_none(), record.origin);
        let (kept, gone) = if knows_more(&self[a]) <= knows_more(&self[b]) { (a, b) } else { (b, a) };
        let Ok([into, from]) = self.records.get_disjoint_mut([kept.index(), gone.index()]) else {
            return (kept, Vec::new());
        };
        from.merged_into = Some(kept);
        into.origins |= from.origins;
        into.size = into.size.or(from.size);
        into.ir = into.ir.or(from.ir);
        into.stem = into.stem.or(from.stem);
        into.is_union |= from.is_union;
        into.has_tags |= from.has_tags;
        into.overlays.append(&mut from.overlays);
        if from.name.len() > into.name.len() {
            into.name = std::mem::take(&mut from.name);
        }
        let members = std::mem::take(&mut from.members);
        for member in members.iter().filter(|member| member.source.is_some()) {
            let index = into.members.partition_point(|ours| ours.offset <= member.offset);
            if let Some(ours) = into.members[..index].last_mut().filter(|ours| ours.offset == member.offset) {
                ours.source = member.source;
            }
        }
        (kept, members)
    }

    /// Notes what an access shows in a gap of a record. `repeated` says that it is the first of an array.
    pub fn learn(&mut self, module: &Module, record: RecordId, offset: u64, term: Term, repeated: bool) -> bool {
        let known = &self[record];
        let Some(size) = self
            .size(module, term)
            .filter(|&size| size > 0 && !known.complete && known.last_start.is_none_or(|last| offset <= last))
        else {
            return false;
        };
        let first = known.members.partition_point(|member| member.offset < offset);
        let is_element = |member: &&Member| {
            repeated && member.learned && self.alike(member.term, term) && (member.offset - offset).is_multiple_of(size)
        };
        let after = first + known.members[first..].iter().take_while(is_element).count();
        let room =
            known.members.get(after).map(|next| next.offset).or(known.size).map(|end| end.saturating_sub(offset));
        if room.is_some_and(|room| room < size) {
            return false;
        }
        let term = if repeated { self.array(term, room.map_or(0, |room| room / size)) } else { term };
        self[record].members.splice(first..after, [Member { learned: true, ..Member::new(offset, term) }]);
        true
    }
}
