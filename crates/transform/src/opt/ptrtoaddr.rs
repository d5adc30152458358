//! `ptrtoint` becomes `ptrtoaddr` where only the address is wanted.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use pointee_analysis::provenance::{Cast, Exposure, Program};
use pointee_ir::{Body, CastOp, Edit, Flags, Module, Op, Value};

use super::Commit;
use super::difference::has_ptrtoaddr;
use super::unused::remove_unused;
use crate::{Action, Outcome};

pub(super) fn plan(program: &Program<'_>, outcome: &mut Outcome) -> Option<Commit> {
    let mut casts: Vec<_> = program.casts().iter().copied().filter(|cast| cast.op == CastOp::PtrToInt).collect();
    let (total, exposure) = (casts.len(), LazyCell::new(|| Exposure::new(program)));
    casts.retain(|cast| exposure.needs_only_address(cast));
    let (count, version) = (casts.len(), program.module.dialect.version);
    if count > 0 && !has_ptrtoaddr(program.module) {
        outcome.notes.push(format!(
            "{version} has no `ptrtoaddr`, so every `ptrtoint` stays, though {count} of {total} need not expose; \
             run `convert --llvm 22` first to rewrite those"
        ));
        return None;
    }
    outcome.count(Action::Restated.phrase("`ptrtoint` as `ptrtoaddr`"), count);
    outcome.count(Action::Left.phrase("`ptrtoint`, for a reason that `provenance` gives"), total - count);
    let apply = move |module: &mut Module| {
        let groups: HashMap<_, _> =
            casts.chunk_by(|a, b| a.global == b.global).map(|group| (group[0].global, group)).collect();
        module.edit_bodies(|module, function, body| groups.get(&function).map(|casts| rewrite(module, body, casts)));
    };
    (count > 0).then(|| Box::new(apply) as Commit)
}

fn rewrite(module: &Module, body: &mut Body, casts: &[Cast]) {
    let mut resized = HashSet::default();
    for cast in casts {
        let Some(inst) = cast.inst else { continue };
        let ty = module.type_of(body, cast.result);
        let index = module.index_type(module.type_of(body, cast.operand));
        if let Some(position) = cast.position {
            let address = module.expr(Op::Cast(CastOp::PtrToAddr), index, Flags::empty(), &[cast.operand]);
            let narrowed = || module.expr(Op::Cast(CastOp::Trunc), ty, Flags::empty(), &[address]);
            body.operands_mut(inst)[position as usize] = if ty == index { address } else { narrowed() };
        } else if ty == index {
            body[inst].op = Op::Cast(CastOp::PtrToAddr);
        } else {
            resized.insert(inst);
        }
    }
    if resized.is_empty() {
        return;
    }
    // The address behind each cast of another width, for a `trunc` that only undoes the widening.
    let (mut addresses, mut suspects) = (HashMap::<Value, Value>::default(), Vec::new());
    body.rewrite(module, |builder, inst| {
        let (data, source) = (builder.body[inst], builder.body.operands(inst).first().copied());
        match (source, source.and_then(|source| addresses.get(&source).copied())) {
            (Some(pointer), _) if resized.contains(&inst) => {
                let address = builder.cast(CastOp::PtrToAddr, pointer, module.index_type(builder.type_of(pointer)));
                let integer = builder.resize(address, data.ty, CastOp::ZExt);
                addresses.insert(inst.into(), address);
                suspects.push(integer);
                Edit::Replace(integer)
            }
            (_, Some(address)) if data.op == Op::Cast(CastOp::Trunc) && builder.type_of(address) == data.ty => {
                Edit::Replace(address)
            }
            _ => Edit::Keep,
        }
    });
    remove_unused(module, body, suspects);
}
