//! Pointers among constants, and the initialisers of globals.

use pointee_ir::{CastOp, ConstKind, GlobalKind, Module, Op, Type, Value, typing};

use super::Place;
use crate::pointee::evidence::{Evidence, Link};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Table, Term, Var};

/// Where a constant pointer points.
pub fn place(module: &Module, table: &Table, value: Value) -> Place {
    let nowhere = Table::NOWHERE.into();
    let Some(constant) = module.constants.get(value) else {
        return value.as_global().map_or(nowhere, |global| table.address(global).into());
    };
    match &constant.kind {
        ConstKind::Expr(expr) => match (expr.op, &*expr.operands) {
            (Op::Gep { source }, [base, indices @ ..]) => typing::constant_gep_offset(module, source, indices)
                .and_then(|offset| place(module, table, *base).plus(offset))
                .unwrap_or(nowhere),
            (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), &[operand]) => place(module, table, operand),
            _ => nowhere,
        },
        ConstKind::DsoLocalEquivalent(global) | ConstKind::NoCfi(global) => table.address(*global).into(),
        _ => nowhere,
    }
}

/// The variable for a pointer to the start of a defined object. All strings share one, as do all of a struct.
pub fn shared_address(table: &Table, var: Var) -> Var {
    match table.definition(var).map(|term| table.element(term)) {
        Some(Term::BYTE) => table.address_of(Type::I8).unwrap_or(var),
        _ => var,
    }
}

/// Lets each pointer in an initialiser flow into the field or element that holds it.
pub fn read_initializers(solver: &mut Solver) {
    let module = solver.module;
    for (global, data) in module.globals().filter(|(_, data)| !data.is_reserved()) {
        solver.enter(global);
        let content = solver.table.content(global);
        match &data.kind {
            // A vtable holds functions of every type, and is read on its own terms.
            GlobalKind::Variable(_) if data.name().starts_with(b"_ZT") || data.name().starts_with(b"??_") => {}
            GlobalKind::Variable(variable) => {
                variable.initializer.into_iter().for_each(|value| initialize(solver, content, value));
            }
            GlobalKind::Alias { aliasee } => {
                let aliased = aliasee.as_global().map(|aliasee| solver.table.content(aliasee));
                aliased.into_iter().for_each(|aliased| solver.relate(aliased, content, Link::Same));
            }
            GlobalKind::Function(_) | GlobalKind::IFunc { .. } => {}
        }
    }
}

fn initialize(solver: &mut Solver, term: Term, value: Value) {
    let module = solver.module;
    if term.pointee().is_some() {
        let place = place(module, &solver.table, value);
        let from = match solver.table.term(place.var).filter(|_| place.offset != 0) {
            Some(object) => match solver.table.outermost(module, object, place.offset.into()) {
                Some(found) => solver.table.stated(found.term, Evidence::Definition),
                None => return,
            },
            None => place.var,
        };
        return solver.relate(Term::pointer(shared_address(&solver.table, from)), term, Link::Store);
    }
    let Some(ConstKind::Aggregate(members)) = module.constants.get(value).map(|constant| &constant.kind) else {
        return;
    };
    for (index, &member) in members.iter().enumerate() {
        let term = match term {
            Term::Array { element, .. } => Some(solver.table[element]),
            Term::Record(record) => solver.table[record].members.get(index).map(|member| member.term),
            _ => None,
        };
        term.into_iter().for_each(|term| initialize(solver, term, member));
    }
}
