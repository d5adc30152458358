//! The linter: what deserves a look in a module's casts and pointer differences.

use pointee_ir::{BinaryOp, CastOp, Global, Inst, Op, PointerSpec, Value};
use rayon::prelude::*;

use super::difference::{Bases, Difference};
use super::exposure::{Exposure, Fate};
use super::origins::{Origins, round_trips};
use super::program::{Cast, Program, Site};

/// Something that deserves a look.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The function or other global that has it.
    pub global: Global,
    /// The instruction that has it, unless it is in an initializer.
    pub inst: Option<Inst>,
    /// The instruction or constant expression that it is about.
    pub value: Value,
    pub problem: Problem,
}

/// What a [`Finding`] says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// A `ptrtoint` must stay one. With no fate, that is because it takes more than a stable address.
    Exposes {
        pointer: Value,
        fate: Fate,
    },
    /// A `ptrtoint` could be a `ptrtoaddr`.
    NeedNotExpose {
        pointer: Value,
    },
    /// An `inttoptr` may undo casts in sight.
    RoundTrip(Origins),
    /// An `inttoptr` undoes no cast in sight. Unless its integer comes from `outside`, it is a plain number.
    FromInteger {
        outside: bool,
    },
    /// Only `kept` bits of an address are kept.
    Truncated {
        pointer: Value,
        kept: u32,
        address_bits: u32,
        becomes_pointer: bool,
    },
    UnrelatedDifference(Difference),
    /// A cast carries only `kept` bits of a pointer that is more than its address, and never its external state.
    LosesBits {
        space: u32,
        kept: u32,
        pointer: PointerSpec,
    },
    /// A cast is in an address space whose pointers may change their bits.
    Unstable {
        space: u32,
    },
}

/// The findings in a module. Those of one global are together and in the order of its instructions.
pub fn lint(program: &Program<'_>) -> Vec<Finding> {
    let module = program.module;
    let exposure = Exposure::new(program);
    let mut origins = round_trips(program).into_iter().map(|(_, origins)| origins);
    let mut findings = Vec::new();
    for cast in program.casts() {
        let mut report =
            |problem| findings.push(Finding { global: cast.global, inst: cast.inst, value: cast.result, problem });
        let is_for_pointer = if cast.is_to_integer() {
            to_integer(program, &exposure, cast, &mut report);
            cast.op == CastOp::PtrToInt && !exposure.fate(cast).is_empty()
        } else {
            let origins = origins.next().unwrap_or_default();
            let outside = origins.outside;
            report(if origins.casts.is_empty() {
                Problem::FromInteger { outside }
            } else {
                Problem::RoundTrip(origins)
            });
            true
        };
        let (pointer, space) = (cast.pointer(module), cast.space);
        if is_for_pointer && (pointer.external_state || pointer.index_bits.max(cast.bits) < pointer.bits) {
            report(Problem::LosesBits { space, kept: cast.bits.min(pointer.bits), pointer });
        }
        if pointer.unstable {
            report(Problem::Unstable { space });
        }
    }
    let in_bodies = module.par_bodies().flat_map_iter(|(function, body)| {
        let candidates =
            body.insts().filter(|&inst| matches!(body[inst].op, Op::Binary(BinaryOp::Sub) | Op::Cast(CastOp::Trunc)));
        let exposure = &exposure;
        candidates.filter_map(move |inst| {
            let problem = in_arithmetic(program, exposure, Site { function, inst })?;
            Some(Finding { global: function, inst: Some(inst), value: inst.into(), problem })
        })
    });
    findings.extend(in_bodies.collect::<Vec<_>>());
    sort(program, &mut findings);
    findings
}

fn to_integer(program: &Program<'_>, exposure: &Exposure<'_>, cast: &Cast, report: &mut impl FnMut(Problem)) {
    let (pointer, fate) = (cast.operand, exposure.fate(cast));
    if exposure.needs_only_address(cast) {
        report(Problem::NeedNotExpose { pointer });
    } else if cast.op == CastOp::PtrToInt {
        report(Problem::Exposes { pointer, fate });
    }
    truncation(program, cast.global, pointer, cast.bits, fate).into_iter().for_each(report);
}

fn in_arithmetic(program: &Program<'_>, exposure: &Exposure<'_>, site: Site) -> Option<Problem> {
    if program.op(site) != Op::Cast(CastOp::Trunc) {
        let unrelated = program.difference(site).filter(|difference| difference.bases == Bases::Unrelated);
        return unrelated.map(Problem::UnrelatedDifference);
    }
    let source = program.original(site.function, program.operands(site)[0]);
    let (Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr), &[pointer]) = program.operation(site.function, source)? else {
        return None;
    };
    let types = &program.module.types;
    let kept = types.int_bits(types.scalar(program.type_of(site.function, site.inst.into())))?;
    truncation(program, site.function, pointer, kept, exposure.fate_of_result(site))
}

fn truncation(program: &Program<'_>, global: Global, pointer: Value, kept: u32, fate: Fate) -> Option<Problem> {
    let space = program.module.types.address_space(program.type_of(global, pointer))?;
    let address_bits = program.module.data_layout().pointer(space).index_bits;
    let becomes_pointer = fate.contains(Fate::POINTER);
    (kept < address_bits).then_some(Problem::Truncated { pointer, kept, address_bits, becomes_pointer })
}

fn sort(program: &Program<'_>, findings: &mut [Finding]) {
    let mut ranks = vec![0; program.module.global_bound()];
    program.module.order.iter().enumerate().for_each(|(rank, global)| ranks[global.index()] = rank);
    findings.sort_by_key(|finding| ranks[finding.global.index()]);
    for group in findings.chunk_by_mut(|a, b| a.global == b.global) {
        let body = program.body(group[0].global);
        let mut positions = vec![0; body.inst_bound()];
        body.insts().enumerate().for_each(|(position, inst)| positions[inst.index()] = position);
        group.sort_by_key(|finding| finding.inst.map(|inst| positions[inst.index()]));
    }
}
