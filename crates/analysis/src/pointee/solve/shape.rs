//! Types for the pointers that no name reaches, from the offsets and sizes of their accesses.

use pointee_ir::Type;
use smallvec::SmallVec;

use super::{Clue, ClueId, Solver};
use crate::pointee::evidence::{Evidence, GUESS, STATED, Sign};
use crate::pointee::table::{Answer, Fit, Keyword, Member, Origin, Record, RecordId, Term, Var};

/// How many of the structs that pointers most often have are tried.
const MOST_TRIED: usize = 48;
/// How many accesses of a pointer are compared with a struct.
const MOST_COMPARED: usize = 16;
/// The percentage of the pointers to structs that fit that the commonest must have.
const LIKELY: u32 = 80;

impl Solver<'_> {
    /// Gives each such pointer a known struct that its accesses single out, or else a new one.
    pub(super) fn settle_shapes(&mut self) {
        let common = self.common_records();
        // One shape at a time spreads, so that its neighbours share it.
        for var in (0..self.table.var_bound()).map(Var::at) {
            if self.table.answer(var).is_none() {
                self.settle_shape(var, &common);
                self.drain();
            }
        }
    }

    /// clang tags each access to a scalar. A parameter that has only untagged ones points to a struct that is copied.
    pub(super) fn settle_copied(&mut self) {
        let module = self.module;
        for (function, _) in module.bodies() {
            for index in 1..self.table.signature(self.table.content(function)).len() {
                if let Some(var) = self.table.signature(self.table.content(function))[index].pointee()
                    && let Some(clue) = self.graph.reason(var)
                    && let Clue::Holds { term: Term::Scalar(ty), sign: Sign::Blind, .. } = self.graph.clue(clue).0
                    && ty != Type::I8
                    && self.table.term(var) == Some(Term::Scalar(ty))
                {
                    let shape = self.table.add_record(Origin::Shape, Keyword::None, "");
                    self.decide(var, Answer::new(Term::Record(shape), Evidence::Shape, GUESS), Some(clue));
                }
            }
        }
    }

    /// A mangled name does not tell an enum from a class. One with no layout that is only ever read whole, as one
    /// integer, is an enum.
    pub(super) fn settle_enums(&mut self) {
        for var in (0..self.table.var_bound()).map(Var::at).filter(|_| self.languages.cplusplus) {
            if let Some(answer @ Answer { term: Term::Record(record), .. }) = self.table.answer(var)
                && let Record { origin: Origin::Name, members, name, .. } = &self.table[record]
                && let [Member { offset: 0, term, .. }] = members[..]
                && let term @ Term::Scalar(Type::I32) = self.table.element(term)
                && !name.ends_with(b">")
            {
                self.table.set_answer(var, Answer { term, ..answer });
            }
        }
    }

    /// The structs that parameters most often point to where nothing states it, with their counts.
    fn common_records(&self) -> Vec<(u32, RecordId)> {
        let table = &self.table;
        let mut counts = vec![0; table.record_bound()];
        for answer in (0..table.module_vars()).filter_map(|index| table.answer(Var::at(index))) {
            if let Some(record) = answer.term.record().filter(|_| answer.level != STATED) {
                counts[table.canonical(record).index()] += 1;
            }
        }
        let used = counts.into_iter().enumerate().filter(|&(_, count)| count > 0);
        let mut common: Vec<_> = used.map(|(index, count)| (count, RecordId::at(index))).collect();
        common.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        common.truncate(MOST_TRIED);
        common
    }

    fn settle_shape(&mut self, var: Var, common: &[(u32, RecordId)]) {
        let as_access = |(id, clue)| match clue {
            Clue::Holds { term: Term::BYTE, sign: Sign::Blind, .. } => None,
            Clue::Holds { offset, term, .. } => Some((id, offset, term)),
            _ => None,
        };
        let accesses: SmallVec<(ClueId, i32, Term), 8> = self.graph.clues(var).filter_map(as_access).collect();
        let Some(&(clue, ..)) = accesses.iter().find(|&&(_, offset, _)| offset > 0) else { return };
        let answer = if accesses.iter().all(|&(.., term)| term == Term::BYTE) {
            Answer::new(Term::BYTE, Evidence::Access, GUESS)
        } else {
            let known = self.likely_record(&accesses[..accesses.len().min(MOST_COMPARED)], common);
            let record = known.unwrap_or_else(|| self.table.add_record(Origin::Shape, Keyword::None, ""));
            Answer::new(Term::Record(record), Evidence::Shape, GUESS)
        };
        self.decide(var, answer, Some(clue));
    }

    /// The one struct that has what the accesses find, or by far the commonest of those that do.
    fn likely_record(&self, accesses: &[(ClueId, i32, Term)], common: &[(u32, RecordId)]) -> Option<RecordId> {
        let has = |record, &(_, offset, term): &(ClueId, i32, Term)| matches!(self.table.fit(self.module, Term::Record(record), offset.into(), term), Fit::Found(found) if !found.strayed);
        let mut fitting = common.iter().filter(|&&(_, record)| accesses.iter().all(|access| has(record, access)));
        let &(count, record) = fitting.next()?;
        // The struct may be one that has no name here. The more accesses agree, the less likely that is.
        let unnamed = 64 >> (2 * accesses.len()).min(7);
        let others: u32 = fitting.map(|&(count, _)| count).sum();
        (count * 100 >= (count + others + unnamed) * LIKELY).then_some(record)
    }
}
