//! What lies at an offset in a type.

use pointee_ir::{Module, TypeKind};

use super::{Member, RecordId, Table, Term, Var};

/// How many members one search may enter. Unions branch, and debug info can nest a struct in itself.
const SEARCH_BUDGET: u32 = 64;

/// Whether a type has another at an offset.
#[derive(Clone, Copy, Debug)]
pub enum Fit {
    Found(Found),
    /// Nothing is known to be at this offset of this record.
    Gap(RecordId, u64),
    /// Something else is there, but in a union or a buffer of bytes.
    Tolerated,
    Conflict,
}

/// A member that is what was looked for.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    pub term: Term,
    /// Whether it is the outer type itself.
    pub whole: bool,
    /// Whether it lies in a neighbour of the outer object, as if that were one of an array.
    pub strayed: bool,
    /// Whether other types may be there at other times.
    pub shared: bool,
    /// Whether only an access shows it.
    pub learned: bool,
}

impl Table {
    /// Whether two terms are the same but for what their pointers point to.
    #[inline]
    pub fn alike(&self, a: Term, b: Term) -> bool {
        match (a, b) {
            (Term::Record(a), Term::Record(b)) => self.same_record(a, b),
            (Term::Pointer { .. }, Term::Pointer { .. }) => true,
            (Term::Function { arity: a, .. }, Term::Function { arity: b, .. }) => a == b,
            (Term::Array { element: a, length: ours }, Term::Array { element: b, length: theirs }) => {
                (ours == theirs || ours == 0 || theirs == 0) && self.alike(self[a], self[b])
            }
            _ => a == b,
        }
    }

    /// Whether a neighbour's type casts doubt on a variable's own, or has the name that it lacks.
    pub fn differ(&self, own: Term, other: Term) -> bool {
        own.record().is_some_and(|record| self[record].is_structural) || !self.alike(own, other)
    }

    /// Looks for `inner` at an offset from the start of an `outer`.
    #[inline]
    pub fn fit(&self, module: &Module, outer: Term, offset: i64, inner: Term) -> Fit {
        self.search(module, outer, offset, &|term| self.alike(term, inner))
    }

    /// The outermost member that starts at an offset.
    pub fn outermost(&self, module: &Module, outer: Term, offset: i64) -> Option<Found> {
        self.search(module, outer, offset, &|_| true).found()
    }

    /// The variable of the pointer that is certainly stored at an offset.
    #[inline]
    pub fn cell(&self, module: &Module, outer: Term, offset: i64) -> Option<Var> {
        let found = self.search(module, outer, offset, &|term| term.pointee().is_some()).found()?;
        found.term.pointee().filter(|_| !found.shared && !found.strayed)
    }

    #[inline]
    fn search(&self, module: &Module, outer: Term, offset: i64, wanted: &impl Fn(Term) -> bool) -> Fit {
        let mut path = Found { term: outer, whole: true, strayed: false, shared: false, learned: false };
        let mut within = offset as u64;
        if offset != 0 {
            let size = self.size(module, outer).and_then(|size| i64::try_from(size).ok()).filter(|&size| size > 0);
            match size {
                Some(size) if offset < 0 || offset >= size && !self.is_open_ended(outer) => {
                    (within, path.strayed) = (offset.rem_euclid(size) as u64, true);
                }
                None if offset < 0 => return Fit::Tolerated,
                _ => {}
            }
        }
        self.descend(module, path, within, wanted, &mut { SEARCH_BUDGET })
    }

    /// Whether a type ends in a flexible array, or in the array of one element that older code has for it.
    pub fn is_open_ended(&self, term: Term) -> bool {
        let last = term.record().and_then(|record| self[record].members.last()).map_or(term, |member| member.term);
        matches!(last, Term::Array { length: 0 | 1, .. })
    }

    fn descend(
        &self,
        module: &Module,
        path: Found,
        offset: u64,
        wanted: &impl Fn(Term) -> bool,
        budget: &mut u32,
    ) -> Fit {
        if offset == 0 && wanted(path.term) {
            return Fit::Found(path);
        }
        let Some(rest) = budget.checked_sub(1) else { return Fit::Tolerated };
        *budget = rest;
        let inside = |term| Found { term, whole: false, ..path };
        let element = match path.term {
            Term::Record(record) => {
                return self.descend_record(module, record, inside(path.term), offset, wanted, budget);
            }
            Term::Array { element, .. } => self[element],
            Term::Scalar(ty) if let TypeKind::Vector { element, .. } = module.types[ty] => Term::Scalar(element),
            _ => return Fit::Conflict,
        };
        let offset = self.size(module, element).and_then(|size| offset.checked_rem(size)).unwrap_or(offset);
        match self.descend(module, inside(element), offset, wanted, budget) {
            Fit::Conflict if element == Term::BYTE => Fit::Tolerated,
            fit => fit,
        }
    }

    fn descend_record(
        &self,
        module: &Module,
        id: RecordId,
        path: Found,
        offset: u64,
        wanted: &impl Fn(Term) -> bool,
        budget: &mut u32,
    ) -> Fit {
        let record = &self[id];
        let mut enter = |member: &Member, shared: bool| {
            let within = offset.checked_sub(member.offset)?;
            let size = self.size(module, member.term).filter(|_| within > 0 && !self.is_open_ended(member.term));
            let path = Found { term: member.term, shared, learned: path.learned || member.learned, ..path };
            size.is_none_or(|size| within < size).then(|| self.descend(module, path, within, wanted, budget))
        };
        let shared = path.shared || record.is_union;
        let member = record.member_at(offset);
        let stored = member.and_then(|member| enter(member, shared));
        if let Some(found @ Fit::Found(_)) = stored {
            return found;
        }
        let mut overlays = record.overlays.iter().take(SEARCH_BUDGET as usize);
        if let Some(found) = overlays.find_map(|overlay| enter(overlay, shared)?.found()) {
            return Fit::Found(found);
        }
        let guessed = member.is_some_and(|member| member.learned) && record.origin != super::Origin::Shape;
        match stored {
            None if record.complete => Fit::Tolerated,
            None => Fit::Gap(id, offset),
            Some(Fit::Conflict) if record.is_union || guessed => Fit::Tolerated,
            Some(fit) => fit,
        }
    }

    /// Whether one address can be of both types: one is, may be or starts like the other.
    pub fn are_related(&self, module: &Module, a: Term, b: Term) -> bool {
        [(a, b), (b, a)].into_iter().any(|(outer, inner)| {
            !matches!(self.fit(module, outer, 0, inner), Fit::Conflict) || self.is_header(module, inner, outer)
        })
    }

    /// Whether `whole` starts with the fields of `header`, which is how C spells inheritance.
    pub fn is_header(&self, module: &Module, header: Term, whole: Term) -> bool {
        let (Term::Record(header), Term::Record(_)) = (header, whole) else { return false };
        let header = &self[header];
        let fits = |member: &Member| {
            self.fit(module, whole, member.offset as i64, member.term).found().is_some_and(|found| {
                let pointees = [found.term, member.term].map(|term| self.term(term.pointee()?));
                !found.strayed && !matches!(pointees, [Some(a), Some(b)] if !self.alike(a, b))
            })
        };
        !header.is_union
            && (1..=SEARCH_BUDGET as usize).contains(&header.members.len())
            && header.members.iter().all(fits)
    }
}

impl Fit {
    #[inline]
    pub fn found(self) -> Option<Found> {
        match self {
            Self::Found(found) => Some(found),
            _ => None,
        }
    }
}
