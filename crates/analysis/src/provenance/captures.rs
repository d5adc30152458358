//! What each function may capture of the pointers that it is given, in the terms of `captures(…)`.

use pointee_ir::attribute::{Captured, Captures};
use pointee_ir::{Body, CastOp, Global, Op, Param};

use super::program::{Program, Site};
use super::role::Role;
use super::solver::Solver;

/// What is captured of each parameter in a module.
pub struct CaptureMap<'p> {
    program: &'p Program<'p>,
    bits: Vec<u8>,
}

impl<'p> CaptureMap<'p> {
    /// Finds the least captures that all bodies agree with, so recursion alone captures nothing.
    pub fn new(program: &'p Program<'p>) -> Self {
        let mut solver = Solver::new(program);
        solver.solve(|solver, body, site| {
            let result = solver.bits[program.inst_node(site)];
            if let (Op::Load(_), Some(cell)) = (body[site.inst].op, program.cell(site)) {
                solver.raise_cell(cell, result);
            }
            for (position, &operand) in body.operands(site.inst).iter().enumerate() {
                if program.node(site.function, operand).is_some() {
                    let captures = captured_by(program, &solver.bits, body, site, position);
                    solver.raise(site.function, operand, captures.to_int() as u8);
                }
            }
        });
        Self { program, bits: solver.bits }
    }

    /// What a call of a function may capture of one argument. If the body is missing or may be replaced,
    /// only its attributes limit that.
    pub fn of(&self, function: Global, param: Param) -> Captures {
        let program = self.program;
        let promised = program.callees.declared(program.module, function).licence(param.index()).captures;
        let found = match program.has_final_body(function) {
            true => both(unpack(self.bits[program.param_node(function, param.index())]), promised),
            false => promised,
        };
        // The caller can find whatever is captured elsewhere, so LLVM counts it as returned too.
        Captures { returned: found.returned | found.other, ..found }
    }
}

/// What one use captures of its operand.
#[inline]
fn captured_by(program: &Program<'_>, bits: &[u8], body: &Body, site: Site, position: usize) -> Captures {
    let result = unpack(bits[program.inst_node(site)]);
    let outright = |other| Captures { other, ..Captures::default() };
    match program.role_in(body, site, position) {
        Role::Inert | Role::Access { volatile: false } => Captures::default(),
        Role::Copied => result,
        Role::Derived => at_an_offset(result),
        Role::Tested if program.null_test(site).is_some() => outright(Captured::ADDRESS_IS_NULL),
        Role::Tested | Role::ToInteger(CastOp::PtrToAddr) => outright(Captured::ADDRESS),
        Role::Stored(cell) if program.cells[cell].is_local_variable() => unpack(bits[program.cell_node(cell)]),
        Role::Stored(cell) if program.cells[cell].global.is_none() => {
            at_an_offset(unpack(bits[program.cell_node(cell)]))
        }
        Role::Access { volatile: true } | Role::ToInteger(_) | Role::ToPointer | Role::Stored(_) => {
            outright(Captured::all())
        }
        Role::Returned => Captures { returned: Captured::all(), ..Captures::default() },
        Role::Released(licence) => through_call(licence.captures, result),
        Role::Passed(callee, param) => {
            let found = unpack(bits[program.param_node(callee, param.index())]);
            let promised = |call| program.callees.promises(program.module, call).licence(param.index()).captures;
            through_call(body.call(site.inst).map_or(found, |call| both(found, promised(call))), result)
        }
    }
}

/// Whether a pointer some way from another is null tells more of the other's address than whether that is null.
fn at_an_offset(captures: Captures) -> Captures {
    let widen = |part: Captured| if part.contains(Captured::ADDRESS_IS_NULL) { part | Captured::ADDRESS } else { part };
    Captures { returned: widen(captures.returned), other: widen(captures.other) }
}

/// What the caller captures, given what the callee does and what becomes of its result.
fn through_call(callee: Captures, result: Captures) -> Captures {
    let result = at_an_offset(result);
    Captures { returned: callee.returned & result.returned, other: callee.other | callee.returned & result.other }
}

fn both(a: Captures, b: Captures) -> Captures {
    Captures { returned: a.returned & b.returned, other: a.other & b.other }
}

fn unpack(bits: u8) -> Captures {
    Captures::from_int(bits.into())
}
