//! Picks a variable's type: each use and each decided neighbour proposes one, and backs those that it fits.
//!
//! A pointer may lose its outer type on the way without a trace in the IR, as when it becomes a pointer to a base
//! class. So the types that flow in contain the declared type, which in turn contains the types that it is used at.

use pointee_ir::Module;
use smallvec::SmallVec;

use super::{Clue, ClueId, Graph};
use crate::pointee::evidence::{Evidence, FARTHEST, HEARSAY, Level, Link, NAMED, STATED, Sign};
use crate::pointee::table::{Answer, Fit, Table, Term, Var};

/// The levels that a type loses from a pointer into an object to the pointer to its start.
pub(super) const OUTWARD: Level = 6;
/// A step that loses no more levels than this never takes a type past that level.
const FIRM_HOP: Level = 3;
const FIRM_LEVEL: Level = 18;
/// More candidates than this are not weighed: the pointer is generic.
const MOST_CANDIDATES: usize = 12;
/// A scalar this many of its size from the start is a field rather than an element, if nothing else shows an array.
const FARTHEST_ELEMENT: i32 = 16;

/// The level at which a neighbour's answer arrives.
pub(super) fn arrival(answer: Answer, hop: Level) -> Level {
    // `char *` is the other way to say `void *`.
    let generic = if answer.term == Term::BYTE { 4 } else { 0 };
    let level = answer.level.max(NAMED);
    // However long a chain of assignments is, it is as good as its start. Each doubtful step weakens it.
    let limit = if hop <= FIRM_HOP { level.max(FIRM_LEVEL) } else { FARTHEST };
    (level + hop + generic).min(limit)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Use(Sign),
    Source,
    Sink,
    /// A pointer into the object has this type.
    Part,
}

/// What one clue says about a variable's type.
#[derive(Clone, Copy, Debug)]
pub struct Ballot {
    pub clue: ClueId,
    pub answer: Answer,
    pub offset: i32,
    pub(super) role: Role,
    pub(super) weight: u32,
    /// Whether the term's pointers belong to one object or one use, and must not be shared.
    pub(super) borrowed: bool,
    /// How the pointer goes to the neighbour, or comes from it.
    link: Option<Link>,
}

impl Ballot {
    pub fn is_use(&self) -> bool {
        matches!(self.role, Role::Use(_))
    }

    /// Whether it is good evidence for the type at the very start of the object.
    pub fn is_firm(&self) -> bool {
        self.offset == 0 && self.answer.term != Term::BYTE && self.weight >= 5
    }
}

/// A type with its best ballot, and the percentage of the weight that backs it.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub ballot: Ballot,
    pub support: u32,
}

/// All that a vote looks at.
#[derive(Clone, Copy)]
pub struct Voter<'a> {
    pub module: &'a Module,
    pub table: &'a Table,
    pub graph: &'a Graph,
}

impl Voter<'_> {
    /// What a clue says, given the answers so far.
    pub fn ballot(self, clue: ClueId, about: Clue) -> Option<Ballot> {
        let table = self.table;
        let neighbour =
            |var: Var| table.answer(var).filter(|answer| answer.term != Term::Void && self.graph.spreads(var));
        let ballot = |role, offset, from: Answer, term: Term, hop, weight: u32| {
            let answer = Answer { term, source: from.source.filter(|_| term == from.term), ..from };
            let answer = Answer { level: arrival(answer, hop), ..answer };
            let weight = if term == Term::BYTE {
                weight.div_ceil(3)
            } else {
                weight * 12 / (8 + u32::from(from.level.max(NAMED)))
            };
            Ballot {
                clue,
                answer,
                offset,
                role,
                weight: weight.max(1),
                borrowed: from.evidence == Evidence::Definition && from.level == STATED,
                link: None,
            }
        };
        let ballot = match about {
            Clue::Holds { offset, term, sign, count, .. } => {
                // A layout without a name, and bytes that may be in one, wait for a neighbour to bring it.
                let is_nameless = term.record().is_some_and(|record| table[record].name.is_empty());
                let is_far = is_nameless || offset != 0 && term == Term::BYTE;
                let answer = Answer::new(term, sign.evidence(), sign.level() + if is_far { OUTWARD } else { 0 });
                let weight = sign.weight() * (3 + count.max(1).ilog2()) / 3;
                Ballot {
                    clue,
                    answer,
                    offset,
                    role: Role::Use(sign),
                    weight,
                    borrowed: sign != Sign::Variable,
                    link: None,
                }
            }
            Clue::Flow { other, link, incoming } => {
                let from = neighbour(other)?;
                let term = if table.definition(other).is_some() { table.element(from.term) } else { from.term };
                let term = match term.record().map(|record| &table[record]) {
                    Some(literal) if literal.is_literal() && from.level == STATED => Term::Record(literal.guise?),
                    _ => term,
                };
                let role = if incoming || link == Link::Compare { Role::Source } else { Role::Sink };
                // What a function returns to one caller, or takes from one, says less about another: it may be generic.
                let is_sibling = link != Link::Same && self.graph.node(other).learned_forward == Some(!incoming);
                // What a function is stated to take, a pointer to it takes too.
                let forward = incoming
                    || link == Link::Signature && from.evidence == Evidence::MangledName && from.level == STATED;
                let weight = link.weight(forward) / (1 + u32::from(is_sibling));
                Ballot { link: Some(link), ..ballot(role, 0, from, term, link.hop(forward), weight) }
            }
            Clue::Inside { base, offset, is_tagged } => {
                let from = neighbour(base)?;
                let from = if is_tagged { Answer { evidence: Evidence::Tbaa, ..from } } else { from };
                let found = table.outermost(self.module, from.term, offset.into())?;
                let weight = if found.strayed && !found.whole || found.learned { 2 } else { 8 };
                Ballot { borrowed: true, ..ballot(Role::Source, 0, from, table.element(found.term), 1, weight) }
            }
            Clue::Around { derived, offset } => {
                let from = neighbour(derived).filter(|from| from.term != Term::BYTE)?;
                ballot(Role::Part, offset, from, from.term, OUTWARD, 3)
            }
            Clue::Size(_) => return None,
        };
        (ballot.answer.level <= HEARSAY).then_some(ballot)
    }

    /// Whether a ballot's type could be the variable's: it is at the start, or is one of an array.
    fn proposes(self, ballot: &Ballot) -> bool {
        let size = || self.table.size(self.module, ballot.answer.term).and_then(|size| i32::try_from(size).ok());
        let is_near = |size| ballot.role != Role::Use(Sign::ScalarTag) || ballot.offset / size < FARTHEST_ELEMENT;
        let in_array = || size().is_some_and(|size| ballot.offset.checked_rem(size) == Some(0) && is_near(size));
        ballot.offset == 0 || !matches!(ballot.role, Role::Use(Sign::Blind | Sign::Access)) && in_array()
    }

    /// How far a ballot backs a type, in percent.
    pub(super) fn backing(self, ballot: &Ballot, candidate: Term) -> u32 {
        let (module, table, term) = (self.module, self.table, ballot.answer.term);
        if term == candidate && ballot.offset == 0 {
            return 100;
        }
        let (outer, inner) = if ballot.role == Role::Source { (term, candidate) } else { (candidate, term) };
        let is_record = inner.record().is_some();
        // Code that knows the struct reaches its first member through it, so a bare access speaks against it.
        let is_bare = match ballot.role {
            Role::Use(Sign::ScalarTag) => candidate.record().is_none_or(|record| table[record].has_tags),
            role => role == Role::Use(Sign::Access),
        };
        match table.fit(module, outer, ballot.offset.into(), inner) {
            Fit::Found(found) if found.whole && !found.strayed => 100,
            Fit::Found(found) if found.strayed => match ballot.role {
                Role::Use(Sign::Access | Sign::Blind) if term != Term::BYTE => 30,
                _ if term == Term::BYTE => 85,
                _ if found.whole => 85,
                _ => 40,
            },
            Fit::Found(found) if found.learned || ballot.offset != 0 => 95,
            Fit::Found(_) if is_bare => 55,
            Fit::Found(_) if matches!(ballot.role, Role::Use(Sign::ScalarTag | Sign::Blind)) => 95,
            Fit::Found(found) if ballot.role == Role::Source && (found.shared || ballot.link == Some(Link::Return)) => {
                97
            }
            Fit::Found(_) if ballot.role == Role::Source => 85,
            Fit::Found(_) => 80,
            // The IR shows one member of a union, and taking the address of another leaves no trace.
            Fit::Tolerated if ballot.role == Role::Source && table.size(module, inner) <= table.size(module, outer) => {
                100
            }
            // The optimiser indexes a flexible array first, and adds its offset after.
            Fit::Gap(..) if ballot.role == Role::Use(Sign::Records) => 90,
            Fit::Gap(..) if !is_record => {
                if ballot.role == Role::Source {
                    40
                } else {
                    90
                }
            }
            Fit::Gap(..) | Fit::Tolerated => 50,
            Fit::Conflict if term == Term::BYTE => {
                if ballot.offset == 0 {
                    30
                } else {
                    70
                }
            }
            // Bytes are cast to whatever they hold.
            Fit::Conflict if candidate == Term::BYTE && ballot.role == Role::Sink => 50,
            Fit::Conflict if ballot.offset != 0 => 0,
            Fit::Conflict if table.is_header(module, candidate, term) => 60,
            // Inlining brings a header's accesses to the struct that has it.
            Fit::Conflict if table.is_header(module, term, candidate) => {
                if ballot.role == Role::Use(Sign::StructTag) {
                    75
                } else {
                    40
                }
            }
            Fit::Conflict if table.fit(module, inner, 0, outer).found().is_some() => 35,
            Fit::Conflict => 0,
        }
    }

    /// Whether a ballot is the parameter of a function pointer, and only the first member of a candidate. The
    /// function then casts it. A direct caller may as well have done that, which leaves no trace.
    fn is_passed_base(self, ballot: &Ballot, candidate: Term) -> bool {
        let is_argument = ballot.role == Role::Source && ballot.link == Some(Link::Signature);
        let base = ballot.answer.term;
        is_argument
            && base != candidate
            && base
                .record()
                .is_some_and(|record| !self.table[record].is_structural && !self.table[record].is_anonymous())
            && self
                .table
                .fit(self.module, candidate, 0, base)
                .found()
                .is_some_and(|found| !found.whole && !found.learned && !found.shared)
    }

    /// The percentage of the ballots' weight that backs a type, less what makes it an unlikely declaration.
    pub(super) fn support(self, ballots: &[Ballot], candidate: Term) -> u32 {
        let total: u64 = ballots.iter().map(|ballot| u64::from(ballot.weight)).sum();
        let backed = ballots.iter().map(|ballot| u64::from(ballot.weight * self.backing(ballot, candidate)));
        let is_unlikely = candidate.record().is_some_and(|record| {
            self.table[record].is_anonymous() || ballots.iter().any(|ballot| self.is_passed_base(ballot, candidate))
        });
        (backed.sum::<u64>() / total.max(1) / if is_unlikely { 3 } else { 1 }) as u32
    }

    /// The types that the ballots propose, best first.
    pub fn candidates(self, var: Var, ballots: &[Ballot]) -> SmallVec<Candidate, 4> {
        let mut candidates: SmallVec<Candidate, 4> = SmallVec::new();
        let rank = |ballot: &Ballot| {
            let is_nameless = ballot.answer.term.record().is_some_and(|record| self.table[record].is_structural);
            (is_nameless, ballot.offset != 0, ballot.answer.level, ballot.answer.evidence)
        };
        let (uses, flows) = (ballots.iter().filter(|it| it.is_use()), ballots.iter().filter(|it| !it.is_use()));
        for &ballot in uses.chain(flows).filter(|ballot| self.proposes(ballot)) {
            let room = candidates.len() < MOST_CANDIDATES;
            match candidates.iter_mut().find(|known| self.table.alike(known.ballot.answer.term, ballot.answer.term)) {
                Some(known) if rank(&ballot) <= rank(&known.ballot) => known.ballot = ballot,
                None if room => candidates.push(Candidate { ballot, support: 0 }),
                _ => {}
            }
        }
        for candidate in &mut candidates {
            let support = self.support(ballots, candidate.ballot.answer.term);
            candidate.support =
                if candidate.ballot.role == Role::Use(Sign::Blind) { support * 85 / 100 } else { support };
        }
        if candidates.len() > 1 {
            let sizes = self.graph.clues(var).filter_map(|(_, clue)| match clue {
                Clue::Size(bytes) => Some(u64::from(bytes)),
                _ => None,
            });
            let sizes: SmallVec<u64, 4> = sizes.take(4).collect();
            candidates.sort_by_cached_key(|candidate| {
                let size = self.table.size(self.module, candidate.ballot.answer.term);
                let bonus = size.map_or(5, |size| if sizes.contains(&size) { 15 } else { 0 });
                let bonus = if sizes.is_empty() { 0 } else { bonus };
                (std::cmp::Reverse(candidate.support + bonus), rank(&candidate.ballot))
            });
        }
        candidates
    }
}
