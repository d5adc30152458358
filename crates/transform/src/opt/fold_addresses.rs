//! Replaces what is computed from addresses by what is known of it.

use foldhash::HashMap;
use pointee_analysis::provenance::{Addresses, Distance, Program, Site};
use pointee_ir::{BinaryOp, Body, Builder, CastOp, Edit, Global, Inst, Intrinsic, Module, Op, Type, Value};
use rayon::prelude::*;

use super::Commit;
use super::unused::remove_unused;
use crate::{Action, Change, Outcome};

/// What replaces an instruction.
enum Fold {
    /// Every bit of it is known.
    Constant(u128),
    /// It masks bits that are zero already.
    Unmasked(Value),
    /// It is a difference that GEPs spell out, computed at this index type.
    Offset(Distance, Type),
}

impl Fold {
    fn change(&self) -> Change {
        match self {
            Self::Constant(_) => Action::Simplified.phrase("a value that the known address bits settle"),
            Self::Unmasked(_) => Action::Simplified.phrase("a mask of address bits that are zero"),
            Self::Offset(..) => Action::Simplified.phrase("a difference of pointers with one base"),
        }
    }
}

type Folds = HashMap<Inst, Fold>;

pub(super) fn plan(program: &Program<'_>, outcome: &mut Outcome) -> Option<Commit> {
    let plans = program.module.par_bodies().map(|(function, body)| (function, folds(program, function, body)));
    let plans: HashMap<_, _> = plans.filter(|(_, folds)| !folds.is_empty()).collect();
    if plans.is_empty() {
        return None;
    }
    plans.values().flat_map(Folds::values).for_each(|fold| outcome.count(fold.change(), 1));
    Some(Box::new(move |module| {
        module.edit_bodies(|module, function, body| plans.get(&function).map(|folds| apply(module, body, folds)));
    }))
}

fn folds(program: &Program<'_>, function: Global, body: &Body) -> Folds {
    let is_ptrmask = |inst| program.module.called_intrinsic(body, inst) == Some(Intrinsic::Ptrmask);
    if !program.casts_in(function).iter().any(|cast| cast.is_to_integer()) && !body.insts().any(is_ptrmask) {
        return Folds::default();
    }
    let addresses = Addresses::new(program, function);
    let fold = |inst: Inst| match (body[inst].op, body.operands(inst)) {
        (Op::Call(_), &[_, pointer, mask]) if is_ptrmask(inst) => {
            let same_type = program.module.type_of(body, pointer) == body[inst].ty;
            (same_type && addresses.survives(pointer, mask)).then_some(Fold::Unmasked(pointer))
        }
        _ if !addresses.is_from_address(inst.into()) => None,
        (Op::Load(_), _) => None,
        (op, operands) => offset(program, &addresses, body, Site { function, inst })
            .or_else(|| addresses.known(inst.into()).value().map(Fold::Constant))
            .or_else(|| match (op, operands) {
                (Op::Binary(BinaryOp::And), &[a, b]) => [(a, b), (b, a)]
                    .into_iter()
                    .find_map(|(value, mask)| addresses.survives(value, mask).then_some(Fold::Unmasked(value))),
                _ => None,
            }),
    };
    body.insts().filter_map(|inst| Some((inst, fold(inst)?))).collect()
}

/// A difference over one base, or a `trunc` of one, that has no bits but those of the difference at index width.
fn offset(program: &Program<'_>, addresses: &Addresses<'_>, body: &Body, site: Site) -> Option<Fold> {
    let (module, data) = (program.module, &body[site.inst]);
    let is_trunc = data.op == Op::Cast(CastOp::Trunc);
    let inst = if is_trunc { body.operands(site.inst)[0].as_inst()? } else { site.inst };
    let difference = program.difference(Site { inst, ..site })?;
    let fits = |ty| module.types.int_bits(ty).is_some_and(|bits| bits <= difference.bits);
    if !fits(data.ty) || is_trunc && fits(body[inst].ty) {
        return None;
    }
    let distance = addresses.distance(difference.left, difference.right)?;
    Some(Fold::Offset(distance, module.index_type(module.type_of(body, difference.left))))
}

fn apply(module: &Module, body: &mut Body, folds: &Folds) {
    let mut suspects = Vec::new();
    body.rewrite(module, |builder, inst| {
        let Some(fold) = folds.get(&inst) else { return Edit::Keep };
        suspects.extend_from_slice(builder.body.operands(inst));
        let ty = builder.body[inst].ty;
        let new = match fold {
            Fold::Constant(number) => int(module, ty, *number),
            Fold::Unmasked(value) => *value,
            Fold::Offset(distance, index) => build_offset(builder, distance, *index, ty),
        };
        suspects.push(new);
        Edit::Replace(new)
    });
    remove_unused(module, body, suspects);
}

fn build_offset(builder: &mut Builder<'_>, distance: &Distance, index: Type, ty: Type) -> Value {
    let module = builder.module;
    let mut sum = None;
    for &(term, factor) in &distance.terms {
        let term = builder.resize(term, index, CastOp::SExt);
        let scaled = if factor == 1 { term } else { builder.binary(BinaryOp::Mul, term, int(module, index, factor)) };
        sum = Some(sum.map_or(scaled, |sum| builder.binary(BinaryOp::Add, sum, scaled)));
    }
    let sum = match (sum, distance.constant) {
        (None, constant) => return int(module, ty, constant),
        (Some(sum), 0) => sum,
        (Some(sum), constant) => builder.binary(BinaryOp::Add, sum, int(module, index, constant)),
    };
    builder.resize(sum, ty, CastOp::SExt)
}

fn int(module: &Module, ty: Type, number: u128) -> Value {
    module.int_from_words(ty, &[number as u64, (number >> 64) as u64], number >> 127 == 1)
}
