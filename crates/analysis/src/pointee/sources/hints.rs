//! Types that the user fixes. They outrank all evidence and spread like it.

use bstr::ByteSlice;
use pointee_ir::{Global, Op, Type};

use super::{merge_namesakes, written};
use crate::pointee::Slot;
use crate::pointee::evidence::Evidence;
use crate::pointee::facts::Sheet;
use crate::pointee::solve::Solver;
use crate::pointee::table::{Fit, Keyword, Origin, RecordId, Table, Term, Var};

/// The type that a slot is to have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// A field may also be one of a struct that an earlier recovery rebuilt.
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

/// Gives each hint's slot its type in place of what the sources said, before anything is inferred from that.
/// Returns the terms of the hints, for those on instructions.
pub fn apply(solver: &mut Solver, hints: &[Hint]) -> Result<Vec<Term>, HintError> {
    let read = |(index, hint)| read(solver, hint).map_err(|cause| HintError { index, cause });
    let terms: Vec<_> = hints.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    merge_namesakes(solver);
    for (index, (hint, &term)) in
        hints.iter().zip(&terms).enumerate().filter(|(_, (hint, _))| !matches!(hint.slot, Slot::Inst(..)))
    {
        let slot = hint.slot.term(solver.module, &solver.table).or_else(|| rebuilt_field(solver, hint.slot));
        fix(solver, index, slot.and_then(|slot| solver.table.innermost_var(slot)), term)?;
    }
    Ok(terms)
}

/// Gives the instructions and locals that hints name their types, once the bodies have been read.
pub fn apply_in_bodies(
    solver: &mut Solver,
    hints: &[Hint],
    terms: &[Term],
    sheets: &[(Global, Sheet)],
) -> Result<(), HintError> {
    for (index, (hint, &term)) in hints.iter().zip(terms).enumerate() {
        let Slot::Inst(function, inst) = hint.slot else { continue };
        let body = solver.module.body(function).filter(|body| inst.index() < body.inst_bound());
        let var = body.zip(sheets.iter().find(|&&(it, _)| it == function)).and_then(|(body, (_, sheet))| {
            match body[inst].op {
                Op::Alloca { .. } => sheet.cell_of(inst),
                Op::Gep { .. } => None,
                _ => sheet.spot(body, inst.into()).place.map(|place| place.var),
            }
        });
        fix(solver, index, var.filter(|&var| solver.table.definition(var).is_none()), term)?;
    }
    Ok(())
}

fn read(solver: &mut Solver, hint: &Hint) -> Result<Term, HintFault> {
    let known = solver.table.record_bound();
    let term = match &hint.ty {
        HintType::Written(text) => {
            written::parse(solver, text.as_bytes(), Evidence::Hint).map_err(HintFault::Syntax)?
        }
        &HintType::Ir(ty) => solver.table.instantiate(solver.module, ty),
    };
    let table = &solver.table;
    let mut new = (known..table.record_bound()).map(RecordId::at);
    match new.find(|&record| table[record].origin == Origin::Name && !table.has_namesake(record)) {
        Some(record) => Err(HintFault::UnknownName(table[record].name.to_string())),
        None => Some(table.element(term)).filter(|term| term.pointee().is_some()).ok_or(HintFault::TypeNotPointer),
    }
}

fn fix(solver: &mut Solver, index: usize, slot: Option<Var>, pointer: Term) -> Result<(), HintError> {
    let slot =
        slot.filter(|&slot| slot != Table::NOWHERE).ok_or(HintError { index, cause: HintFault::SlotNotPointer })?;
    let pointee = pointer.pointee().and_then(|var| solver.table.term(var));
    solver.table.retract(slot);
    solver.state(slot, pointee.unwrap_or(Term::BYTE), Evidence::Hint);
    Ok(())
}

/// The field of this run's struct that has the name and offset of a field of a struct that an earlier run made.
fn rebuilt_field(solver: &mut Solver, slot: Slot) -> Option<Term> {
    let (module, Slot::Field(ty, index)) = (solver.module, slot) else { return None };
    let offset = *module.layout(ty)?.offsets.get(index as usize)?;
    let (keyword, name) = Keyword::split(&module.types.named(ty)?.name);
    let record = solver.table.sole_record(keyword, name.as_bstr())?;
    let pointer = Term::pointer(solver.table.fresh());
    match solver.table.fit(module, Term::Record(record), offset as i64, pointer) {
        Fit::Gap(record, offset) => solver.table.learn(module, record, offset, pointer, false).then_some(pointer),
        fit => fit.found().map(|found| found.term),
    }
}
