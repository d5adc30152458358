//! What follows when two types turn out to describe the same memory.

use smallvec::SmallVec;

use super::{ClueId, Solver};
use crate::pointee::evidence::{Link, Sign};
use crate::pointee::table::{Answer, Fit, Member, Origin, RecordId, Term, Var};

/// Work that is put off to keep the stack flat.
pub(super) enum Pending {
    Relate(Term, Term, Link),
    /// The variable is the same slot as one whose answer is stated.
    Copy(Var, Answer, ClueId),
}

impl Solver<'_> {
    /// Links the pointers of two [alike](crate::pointee::table::Table::alike) terms, and merges their records.
    pub fn relate(&mut self, from: Term, to: Term, link: Link) {
        if from != to && !matches!(from, Term::Scalar(_) | Term::Void) {
            self.pending.push(Pending::Relate(from, to, link));
            self.drain_pending();
        }
    }

    pub(super) fn drain_pending(&mut self) {
        if std::mem::replace(&mut self.draining, true) {
            return;
        }
        while let Some(work) = self.pending.pop() {
            match work {
                Pending::Relate(from, to, link) => self.relate_parts(from, to, link),
                Pending::Copy(var, answer, reason) => match self.table.term(var) {
                    Some(earlier) => self.relate(answer.term, earlier, Link::Same),
                    None => self.decide(var, answer, Some(reason)),
                },
            }
        }
        self.draining = false;
    }

    fn relate_parts(&mut self, from: Term, to: Term, link: Link) {
        match (from, to) {
            (Term::Pointer { to: from, .. }, Term::Pointer { to, .. })
                if from != to && self.derived.insert((from, to)) =>
            {
                self.link(from, to, link);
            }
            (Term::Array { element: from, .. }, Term::Array { element: to, .. }) => {
                self.relate(self.table[from], self.table[to], link);
            }
            (Term::Function { arity, .. }, Term::Function { .. }) if self.table.alike(from, to) => {
                for index in 0..=arity as usize {
                    let (ours, theirs) = (self.table.signature(from)[index], self.table.signature(to)[index]);
                    // Arguments go against the way that the function pointer goes.
                    if index == 0 {
                        self.relate(ours, theirs, link)
                    } else {
                        self.relate(theirs, ours, if link == Link::Nested { Link::Signature } else { link })
                    }
                }
            }
            (Term::Record(a), Term::Record(b)) if self.table.same_record(a, b) => self.merge(a, b, link),
            _ => {}
        }
    }

    fn merge(&mut self, a: RecordId, b: RecordId, link: Link) {
        if self.table.canonical(a) == self.table.canonical(b) {
            return;
        }
        if let Some((part, whole)) =
            [(a, b), (b, a)].into_iter().find(|&(it, _)| self.table[it].is_literal() || self.table[it].is_structural)
        {
            if self.met.insert((part, whole)) {
                let link = if self.table[part].is_structural { Link::Loose } else { link };
                self.overlay(Term::Record(whole), &self.table[part].members.clone(), link);
            }
            return;
        }
        let (kept, members) = self.table.merge(a, b);
        let (learned, stated): (Vec<_>, Vec<_>) = members.into_iter().partition(|member| member.learned);
        self.overlay(Term::Record(kept), &stated, Link::Same);
        self.overlay(Term::Record(kept), &learned, Link::Nested);
    }

    /// Gives a record the layout that a source has for it, or ties that to the better one that it has.
    pub fn add_layout(
        &mut self,
        record: RecordId,
        origin: Origin,
        size: Option<u64>,
        members: Vec<Member>,
        overlays: Vec<Member>,
    ) {
        let known = &mut self.table[record];
        if known.complete || !known.members.is_empty() {
            return self.overlay(Term::Record(record), &members, Link::Same);
        }
        (known.origin, known.size) = (known.origin.min(origin), known.size.or(size));
        (known.members, known.overlays) = (members, overlays);
    }

    fn overlay(&mut self, onto: Term, members: &[Member], link: Link) {
        for member in members {
            self.describe(member.term, onto, member.offset as i64, link);
        }
    }

    /// Relates `term` to what an object has at an offset, part by part if that is spelled differently.
    pub fn describe(&mut self, term: Term, object: Term, offset: i64, link: Link) {
        /// Nested structs can have exponentially many parts. Those beyond this many, besides the outermost, are left.
        const MOST_PARTS: usize = 512;
        /// The pointers of an array this short may have been learned one by one.
        const SHORT: u32 = 16;
        let mut parts: SmallVec<(Term, i64), 8> = SmallVec::from([(term, offset)]);
        let mut budget = MOST_PARTS + term.record().map_or(0, |record| self.table[record].members.len());
        while let Some((term, offset)) = parts.pop() {
            if matches!(self.table.element(term), Term::Scalar(_)) {
                continue;
            }
            let before = parts.len();
            match (self.table.fit(self.module, object, offset, term), term) {
                (Fit::Found(found), _) if !found.strayed => self.relate(term, found.term, link),
                (Fit::Gap(record, offset), _) if term.record().is_none_or(|it| !self.table[it].is_literal()) => {
                    self.table.learn(self.module, record, offset, term, false);
                }
                (_, Term::Array { element, length }) => {
                    let element = self.table[element];
                    let stride = self.table.size(self.module, element).unwrap_or(0) as i64;
                    let count = if element.pointee().is_some() { length.clamp(1, SHORT) } else { 1 };
                    let offsets = (0..i64::from(count)).map(|index| offset.wrapping_add(index.wrapping_mul(stride)));
                    parts.extend(offsets.take(budget).map(|offset| (element, offset)));
                }
                (_, Term::Record(record)) => {
                    let members = self.table[record].members.iter().take(budget);
                    parts.extend(members.map(|member| (member.term, offset.wrapping_add(member.offset as i64))));
                }
                _ => {}
            }
            budget -= parts.len() - before;
        }
    }

    /// A pointer to `source` becomes a pointer to `sink`: the same type, or its first member.
    pub(super) fn meet(&mut self, source: Term, sink: Term, link: Link) {
        if source == sink || matches!(sink, Term::Scalar(_) | Term::Void) {
            return;
        }
        let nested = match link {
            Link::Same | Link::Loose => link,
            Link::Memcpy => Link::Loose,
            _ => Link::Nested,
        };
        if let Some(found) = self.table.fit(self.module, source, 0, sink).found() {
            self.relate(found.term, sink, if found.shared { Link::Loose } else { nested });
        } else if let (Term::Record(source), Term::Record(sink)) = (self.table.element(source), sink) {
            self.reinterpret(source, sink);
        }
    }

    /// Links the fields that two records share, where an object of one is used as the other.
    fn reinterpret(&mut self, object: RecordId, view: RecordId) {
        if !self.met.insert((object, view)) {
            return;
        }
        let table = &self.table;
        let is_header = |header: RecordId, whole| {
            table[header].members.len() > 1 && table.is_header(self.module, Term::Record(header), Term::Record(whole))
        };
        if table[object].is_literal() && table[view].size.is_some_and(|size| Some(size) <= table[object].size) {
            self.spell_out(object, view);
        } else if let Some((header, whole)) =
            [(object, view), (view, object)].into_iter().find(|&(it, whole)| is_header(it, whole))
        {
            self.overlay(Term::Record(whole), &table[header].members.clone(), Link::Nested);
        }
    }

    /// Lets the pointers in a global's literal struct flow into the fields of the struct that it is used as.
    pub fn spell_out(&mut self, literal: RecordId, named: RecordId) {
        self.describe(Term::Record(literal), Term::Record(named), 0, Link::Store);
    }

    /// Ties a use to the member that it reaches, now that the object's type is known.
    pub(super) fn apply_use(&mut self, var: Var, offset: i32, term: Term, sign: Sign, written: bool) {
        let Some(object) = self.table.term(var) else { return };
        let repeated = matches!(sign, Sign::Elements | Sign::Records | Sign::Bytes);
        let is_plain = matches!(term, Term::Scalar(_));
        if term == Term::BYTE && sign == Sign::Blind
            || is_plain && object.record().is_none_or(|record| self.table[record].complete)
        {
            return;
        }
        let (member, loose) = match self.table.fit(self.module, object, offset.into(), term) {
            Fit::Found(found) if found.learned && repeated && sign != Sign::Bytes => {
                self.widen_to_array(object, offset, found.term);
                (found.term, found.shared)
            }
            Fit::Found(found) => (found.term, found.shared),
            Fit::Gap(record, offset) if term.record().is_none_or(|inner| !self.table.same_record(inner, record)) => {
                let member = self.copy(term);
                if !self.table.learn(self.module, record, offset, member, repeated && sign != Sign::Bytes) {
                    return;
                }
                (member, false)
            }
            _ => {
                if let (Term::Record(object), Term::Record(view), 0) =
                    (self.table.element(object), self.table.element(term), offset)
                {
                    self.reinterpret(object, view);
                }
                return;
            }
        };
        match term {
            _ if loose => self.relate(member, term, Link::Loose),
            Term::Pointer { to, .. } if sign == Sign::ScalarTag && self.table.is_stated(to) => {
                self.relate(term, member, Link::Load);
            }
            Term::Pointer { .. } if written => self.relate(term, member, Link::Store),
            Term::Pointer { .. } => self.relate(member, term, Link::Load),
            Term::Function { .. } => self.relate(member, term, Link::Argument),
            _ => self.relate(member, term, Link::Nested),
        }
    }

    /// Makes an array of a member that an access showed, once an index shows that there are more.
    fn widen_to_array(&mut self, object: Term, offset: i32, element: Term) {
        let (Some(record), Ok(offset)) = (object.record(), u64::try_from(offset)) else { return };
        if self.table[record].member_at(offset).is_some_and(|member| member.offset == offset && member.term == element)
        {
            self.table.learn(self.module, record, offset, element, true);
        }
    }

    /// A term like this one whose pointers are new variables, so that its users do not speak for each other.
    pub(super) fn copy(&mut self, term: Term) -> Term {
        match term {
            Term::Pointer { space, .. } => Term::Pointer { to: self.table.fresh(), space },
            Term::Function { variadic, .. } => {
                let mut parts = self.table.signature(term).to_vec();
                parts.iter_mut().for_each(|part| *part = self.copy(*part));
                self.table.function(parts[0], &parts[1..], variadic)
            }
            _ => term,
        }
    }
}
