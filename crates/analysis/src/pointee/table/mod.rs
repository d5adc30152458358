//! The layout table: one cyclic graph of the types that the IR, debug info, TBAA and symbols describe.
//!
//! Every pointer in it holds a [`Var`], whose answer says what it points to.

mod fit;
mod import;
mod record;

use std::ops::{Index, IndexMut};

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use pointee_ir::{Global, Md, Module, SecondaryMap, Type, id};

pub(super) use fit::Fit;
pub(super) use record::{Keyword, Member, Origin, Record, RecordId};

use super::evidence::{Evidence, Level, STATED};

id! {
    /// What one pointer, or all the pointers in one slot, point to.
    #[derive(PartialOrd, Ord)]
    pub struct Var;
}

id! {
    /// A term that is part of another.
    pub struct Part;
}

/// A type whose pointees may still be unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// As a pointee: anything, and so a barrier to inference.
    Void,
    /// A type of the IR without structure for us: an integer, a float or a vector.
    Scalar(Type),
    Pointer {
        to: Var,
        space: u32,
    },
    Array {
        element: Part,
        length: u32,
    },
    Record(RecordId),
    /// The result, with the parameters in the parts after it.
    Function {
        result: Part,
        arity: u32,
        variadic: bool,
    },
}

impl Term {
    pub const BYTE: Self = Self::Scalar(Type::I8);

    pub fn pointer(to: Var) -> Self {
        Self::Pointer { to, space: 0 }
    }

    pub fn pointee(self) -> Option<Var> {
        match self {
            Self::Pointer { to, .. } => Some(to),
            _ => None,
        }
    }

    pub fn record(self) -> Option<RecordId> {
        match self {
            Self::Record(record) => Some(record),
            _ => None,
        }
    }
}

/// The type that a variable was given.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    pub term: Term,
    pub evidence: Evidence,
    pub level: Level,
    /// The type as the debug info has it, with its typedefs, qualifiers and signs.
    pub source: Option<Md>,
}

impl Answer {
    pub fn new(term: Term, evidence: Evidence, level: Level) -> Self {
        Self { term, evidence, level, source: None }
    }
}

/// All that is known about types.
#[derive(Default)]
pub struct Table {
    answers: Vec<Option<Answer>>,
    parts: Vec<Term>,
    records: Vec<Record>,
    stems: HashMap<Box<[u8]>, record::Stem>,
    /// The records of each stem, in the order that they were made.
    namesakes: Vec<Vec<RecordId>>,
    named_structs: SecondaryMap<Type, Option<RecordId>>,
    /// One variable for each stated pointee, since nothing can tell two apart.
    stated: HashMap<(Term, Evidence), Var>,
    addresses: SecondaryMap<Global, Option<Var>>,
    /// The variables that stand for a type wherever it is written, rather than for one slot.
    shared: FixedBitSet,
    /// The number of variables that the module's own structs and globals have.
    module_vars: usize,
    pointer_size: u64,
}

impl Table {
    /// Points to nothing in particular: `null`, `undef` and `poison`.
    pub const NOWHERE: Var = Var::at(0);

    /// The number of variables, which is also the next id.
    pub fn var_bound(&self) -> usize {
        self.answers.len()
    }

    pub fn fresh(&mut self) -> Var {
        self.answers.push(None);
        Var::at(self.answers.len() - 1)
    }

    /// Adds variables that were numbered elsewhere.
    pub fn add_vars(&mut self, count: usize) {
        self.answers.resize(self.answers.len() + count, None);
    }

    /// The answer so far. A variable that the table has not met has none.
    #[inline]
    pub fn answer(&self, var: Var) -> Option<Answer> {
        *self.answers.get(var.index())?
    }

    #[inline]
    pub fn term(&self, var: Var) -> Option<Term> {
        self.answer(var).map(|answer| answer.term)
    }

    /// What a variable points to, if that is an object or a member that the IR defines.
    #[inline]
    pub fn definition(&self, var: Var) -> Option<Term> {
        self.answer(var)
            .filter(|answer| answer.evidence == Evidence::Definition && answer.level == STATED)
            .map(|it| it.term)
    }

    pub fn module_vars(&self) -> usize {
        self.module_vars
    }

    /// Notes that a variable stands for a type wherever that is written, so that nothing flows through it.
    pub fn share(&mut self, var: Var) {
        self.shared.grow_and_insert(var.index());
    }

    pub fn is_shared(&self, var: Var) -> bool {
        self.shared.contains(var.index())
    }

    pub fn is_stated(&self, var: Var) -> bool {
        self.answer(var).is_some_and(|answer| answer.level == STATED)
    }

    pub fn set_answer(&mut self, var: Var, answer: Answer) {
        self.answers[var.index()] = Some(Answer { term: self.normal(answer.term), ..answer });
    }

    pub fn retract(&mut self, var: Var) {
        self.answers[var.index()] = None;
    }

    /// A new variable that is stated to point to `term`.
    pub fn fresh_stated(&mut self, term: Term, evidence: Evidence) -> Var {
        self.answers.push(Some(Answer::new(term, evidence, STATED)));
        Var::at(self.answers.len() - 1)
    }

    /// A variable that is stated to point to `term`, shared by all who say the same.
    pub fn stated(&mut self, term: Term, evidence: Evidence) -> Var {
        if let Some(&var) = self.stated.get(&(term, evidence)) {
            return var;
        }
        let var = self.fresh_stated(term, evidence);
        self.stated.insert((term, evidence), var);
        self.share(var);
        var
    }

    /// A pointer to `pointee`, or to something yet to be inferred.
    pub fn pointer_to(&mut self, pointee: Option<Term>, evidence: Evidence) -> Term {
        Term::pointer(match pointee {
            Some(term) => self.stated(term, evidence),
            None => self.fresh(),
        })
    }

    /// The same term with a variable of its own if it is a pointer, as a field needs to keep its flows apart.
    pub fn unshared(&mut self, term: Term) -> Term {
        let Term::Pointer { to, space } = term else { return term };
        self.answers.push(self.answer(to));
        Term::Pointer { to: Var::at(self.answers.len() - 1), space }
    }

    pub fn array(&mut self, element: Term, length: u64) -> Term {
        self.parts.push(element);
        Term::Array { element: Part::at(self.parts.len() - 1), length: length.try_into().unwrap_or(u32::MAX) }
    }

    pub fn function(&mut self, result: Term, params: &[Term], variadic: bool) -> Term {
        let first = Part::at(self.parts.len());
        self.parts.push(result);
        self.parts.extend_from_slice(params);
        Term::Function { result: first, arity: params.len() as u32, variadic }
    }

    /// The result and then the parameters of a function, or nothing for another term.
    #[inline]
    pub fn signature(&self, term: Term) -> &[Term] {
        match term {
            Term::Function { result, arity, .. } => &self.parts[result.index()..][..=arity as usize],
            _ => &[],
        }
    }

    /// A term with the record that stands for its own, so that most equal types compare equal at once.
    #[inline]
    pub fn normal(&self, term: Term) -> Term {
        term.record().map_or(term, |record| Term::Record(self.canonical(record)))
    }

    /// Makes every answer so far [normal](Self::normal).
    pub fn normalize(&mut self) {
        for index in 0..self.answers.len() {
            self.answers[index].into_iter().for_each(|answer| self.set_answer(Var::at(index), answer));
        }
    }

    /// The innermost element of an array, or the term itself.
    #[inline]
    pub fn element(&self, mut term: Term) -> Term {
        while let Term::Array { element, .. } = term {
            term = self[element];
        }
        term
    }

    /// The variable of a pointer, or of the pointers in an array or a vector.
    #[inline]
    pub fn innermost_var(&self, term: Term) -> Option<Var> {
        self.element(term).pointee()
    }

    /// The variable of a global's address, whose answer is the global's content.
    #[inline]
    pub fn address(&self, global: Global) -> Var {
        self.addresses[global].unwrap_or(Self::NOWHERE)
    }

    pub fn content(&self, global: Global) -> Term {
        self.term(self.address(global)).unwrap_or(Term::Void)
    }

    pub fn pointer_size(&self) -> u64 {
        self.pointer_size
    }

    /// The bytes that a term takes, if that is known.
    #[inline]
    pub fn size(&self, module: &Module, term: Term) -> Option<u64> {
        match term {
            Term::Void | Term::Function { .. } => None,
            Term::Scalar(ty) => module.size_of(ty),
            Term::Pointer { space: 0, .. } => Some(self.pointer_size),
            Term::Pointer { space, .. } => Some(u64::from(module.data_layout().pointer(space).bits.div_ceil(8))),
            Term::Array { element, length } => self.size(module, self[element])?.checked_mul(length.into()),
            Term::Record(record) => self[record].size,
        }
    }
}

impl Index<Part> for Table {
    type Output = Term;

    #[inline]
    fn index(&self, part: Part) -> &Term {
        &self.parts[part.index()]
    }
}

/// A record that was merged into another stands for that one.
impl Index<RecordId> for Table {
    type Output = Record;

    #[inline]
    fn index(&self, record: RecordId) -> &Record {
        &self.records[self.canonical(record).index()]
    }
}

impl IndexMut<RecordId> for Table {
    fn index_mut(&mut self, record: RecordId) -> &mut Record {
        let record = self.canonical(record);
        &mut self.records[record.index()]
    }
}
