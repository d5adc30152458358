//! Types that the user fixes. They outrank all evidence and spread like it.

use pointee_ir::{Module, Op, Type};

use super::written;
use crate::pointee::Slot;
use crate::pointee::evidence::{Evidence, Link};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Origin, RecordId, Term};

/// The type that a slot is to have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    pub slot: Slot,
    pub ty: HintType,
}

/// The type of a pointer, not of its pointee. For an array of pointers, that of an element will do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HintType {
    /// As C or C++ writes it, such as `struct node *` or `int (*)(void *, size_t)`. `i16` and `f32` are scalars too.
    Written(String),
    /// A typed pointer in the module's pool. Its named structs are the module's own, or new ones without a body.
    Ir(Type),
}

/// Why a hint cannot be followed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct HintError {
    /// The hint's position in the list.
    pub index: usize,
    pub cause: HintFault,
}

/// What is wrong with a hint.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HintFault {
    #[error("the type does not parse: expected {0}")]
    Syntax(&'static str),
    #[error("the type is not a pointer")]
    TypeNotPointer,
    #[error("the slot does not hold a pointer")]
    SlotNotPointer,
    #[error("the module has no type named `{0}`")]
    UnknownName(String),
}

/// Hints that have been stated, as far as they can be before the bodies are read.
#[derive(Default)]
pub struct Stated {
    /// Those on instructions, by position in the list.
    pub local: Vec<(usize, Term)>,
    /// The records that a hint was the first to name.
    named: Vec<(usize, RecordId)>,
}

/// Reads the hints, and states those on globals, signatures and fields.
pub fn read(solver: &mut Solver, hints: &[Hint]) -> Result<Stated, HintError> {
    let mut stated = Stated::default();
    for (index, hint) in hints.iter().enumerate() {
        let fault = |cause| HintError { index, cause };
        let known = solver.table.record_bound();
        let term = match &hint.ty {
            HintType::Written(text) => {
                written::parse(solver, text.as_bytes(), Evidence::Hint).map_err(|it| fault(HintFault::Syntax(it)))?
            }
            &HintType::Ir(ty) => solver.table.instantiate(solver.module, ty),
        };
        let new = (known..solver.table.record_bound()).map(RecordId::at);
        stated
            .named
            .extend(new.filter(|&record| solver.table[record].origin == Origin::Name).map(|record| (index, record)));
        let term = solver.table.element(term);
        term.pointee().ok_or(fault(HintFault::TypeNotPointer))?;
        if let Slot::Inst(..) = hint.slot {
            holds_pointer(solver.module, hint.slot).then_some(()).ok_or(fault(HintFault::SlotNotPointer))?;
            stated.local.push((index, term));
            continue;
        }
        let slot = hint.slot.term(solver.module, &solver.table).map(|slot| solver.table.element(slot));
        let slot = slot.filter(|slot| slot.pointee().is_some()).ok_or(fault(HintFault::SlotNotPointer))?;
        solver.relate(term, slot, Link::Same);
    }
    Ok(stated)
}

fn holds_pointer(module: &Module, slot: Slot) -> bool {
    let Slot::Inst(function, inst) = slot else { return false };
    let body = module.body(function).filter(|body| inst.index() < body.inst_bound());
    body.is_some_and(|body| !matches!(body[inst].op, Op::Gep { .. }) && module.types.is_pointer(body[inst].ty))
}

impl Stated {
    /// Checks, once all sources have spoken, that one of them knows each name in a hint.
    pub fn check_names(&self, solver: &Solver) -> Result<(), HintError> {
        match self.named.iter().find(|&&(_, record)| !solver.table.has_namesake(record)) {
            Some(&(index, record)) => {
                Err(HintError { index, cause: HintFault::UnknownName(solver.table[record].name.to_string()) })
            }
            None => Ok(()),
        }
    }
}
