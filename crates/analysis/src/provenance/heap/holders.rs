//! Every value that may point into an allocation's block. Finding them all proves that the block does not escape.

use foldhash::HashSet;
use pointee_ir::attribute::Captured;
use pointee_ir::{CastOp, Global, Op, Type, Value};

use super::{Hindrance, Judge, Verdict};
use crate::provenance::callee::Traits;
use crate::provenance::cells::Cell;
use crate::provenance::exposure::Fate;
use crate::provenance::program::{Program, Site};
use crate::provenance::role::Role;

#[derive(Default)]
pub(super) struct Holders {
    /// The parameters and instructions, the allocation first.
    pub values: Vec<(Global, Value)>,
    /// A use that learns more of the block's address than whether it is null.
    pub address_seen: Option<Site>,
    pub stated_type: Option<Type>,
    /// The loads and stores of the block, and the calls that are lent it.
    pub accesses: Vec<Site>,
}

impl Holders {
    pub fn find(judge: &Judge<'_>, allocation: Site, home: Cell) -> Verdict<Self> {
        let program = judge.program;
        let mut holders = Self { values: vec![(allocation.function, allocation.inst.into())], ..Self::default() };
        let mut known: HashSet<_> = holders.values.iter().copied().collect();
        // A cell or a function's result has the same heirs whichever use fills it.
        let (mut cells, mut results) = (HashSet::default(), HashSet::default());
        let mut comparisons = Vec::new();
        let mut next = 0;
        while let Some(&(function, value)) = holders.values.get(next) {
            next += 1;
            holders.note_type(program, function, value);
            for (site, position) in program.uses(function, value) {
                let role = program.role(site, position);
                let flows_on = holders.check_use(judge, home, site, role).map_err(|hindrance| (hindrance, site))?;
                if matches!(role, Role::Access { .. } | Role::Released(_)) {
                    holders.accesses.push(site);
                }
                let is_new = match role {
                    Role::Stored(cell) => cells.insert(cell),
                    Role::Returned => results.insert(function),
                    _ => true,
                };
                if flows_on && is_new {
                    holders.values.extend(program.heirs(site, role).filter(|&heir| known.insert(heir)));
                } else if role == Role::Tested && program.null_test(site).is_none() {
                    comparisons.push(site);
                }
            }
        }
        let with_stranger =
            |site: &Site| program.operands(*site).iter().any(|&side| !known.contains(&(site.function, side)));
        holders.address_seen = holders.address_seen.or(comparisons.into_iter().find(with_stranger));
        Ok(holders)
    }

    /// Whether a use hands the block on to its heirs.
    fn check_use(&mut self, judge: &Judge<'_>, home: Cell, site: Site, role: Role) -> Result<bool, Hindrance> {
        let program = judge.program;
        match role {
            Role::Inert | Role::Access { volatile: false } | Role::Tested => return Ok(false),
            Role::Copied | Role::Derived | Role::Passed(..) => return Ok(true),
            Role::Stored(cell) if cell == home || program.cells[cell].is_local_variable() => return Ok(true),
            Role::Stored(_) => return Err(Hindrance::SecondHome),
            Role::Returned => {
                // A `noalias` result is a promise that each call gives another object.
                let result = program.callees.declared(program.module, site.function).result();
                let leaves = program.is_open(site.function) || result.contains(Traits::NO_ALIAS);
                return if leaves { Err(Hindrance::Escapes) } else { Ok(true) };
            }
            Role::ToPointer => return Err(Hindrance::Escapes),
            Role::ToInteger(op) => {
                let harmful = if op == CastOp::PtrToAddr { Fate::POINTER } else { Fate::all() };
                if judge.exposure().fate_of_result(site).intersects(harmful) {
                    return Err(Hindrance::Escapes);
                }
            }
            Role::Access { volatile: true } => {}
            Role::Released(licence) => {
                if licence.captures.other.intersects(Captured::PROVENANCE) && !frees(program, site) {
                    return Err(if program.op(site).access().is_some() {
                        Hindrance::SecondHome
                    } else {
                        Hindrance::Escapes
                    });
                } else if licence.may_free || frees(program, site) {
                    return Err(Hindrance::Freed);
                }
                let returns_pointer = program.module.types.is_pointer(program.type_of(site.function, site.inst.into()));
                let returned = licence.captures.returned;
                if returned.intersects(Captured::PROVENANCE) && !returns_pointer {
                    return Err(Hindrance::Escapes);
                }
                let told = if returned.intersects(Captured::PROVENANCE) { Captured::empty() } else { returned };
                if (licence.captures.other | told).contains(Captured::ADDRESS) {
                    self.address_seen.get_or_insert(site);
                }
                return Ok(returned.intersects(Captured::PROVENANCE));
            }
        }
        self.address_seen.get_or_insert(site);
        Ok(false)
    }

    /// The search goes outwards from the allocation, so the first type other than bytes is the whole block's.
    fn note_type(&mut self, program: &Program<'_>, function: Global, value: Value) {
        let is_interior = |value| matches!(program.operation(function, value), Some((Op::Gep { .. }, _)));
        if self.stated_type.is_none() && !is_interior(program.original(function, value)) {
            self.stated_type =
                program.module.types.pointee(program.type_of(function, value)).filter(|&ty| ty != Type::I8);
        }
    }
}

/// Whether a call is to a function that exists to free its argument.
fn frees(program: &Program<'_>, site: Site) -> bool {
    program.callee(site).is_some_and(|callee| {
        matches!(
            &**program.module[callee].name(),
            b"free" | b"realloc" | [b'_', b'Z', b'd', b'l' | b'a', b'P', b'v', ..]
        )
    })
}
