//! `ptrtoint` becomes `ptrtoaddr` where only the address is wanted.

use foldhash::{HashMap, HashSet};
use pointee_analysis::provenance::{Cast, Exposure, Program};
use pointee_ir::{Body, CastOp, Edit, Flags, Global, Module, Op, Value};

use super::difference::has_ptrtoaddr;
use super::unused::remove_unused;
use crate::Outcome;

pub(super) fn run(module: &mut Module, outcome: &mut Outcome) {
    let (plans, total) = plan(module);
    let count = plans.values().map(Vec::len).sum();
    if !has_ptrtoaddr(module) {
        let version = module.dialect.version;
        outcome.notes.extend((count > 0).then(|| {
            format!(
                "{version} has no `ptrtoaddr`, so every `ptrtoint` stays, though {count} of {total} need not expose; \
                 run `convert --llvm 22` first to rewrite those"
            )
        }));
        return;
    }
    module.edit_bodies(|module, function, body| plans.get(&function).map(|casts| rewrite(module, body, casts)));
    outcome.count("rewrote `ptrtoint` as `ptrtoaddr`", count);
    outcome.count("left `ptrtoint`, for a reason that `provenance` gives", total - count);
}

/// The casts to rewrite in each function, and the number of all `ptrtoint`s.
fn plan(module: &Module) -> (HashMap<Global, Vec<Cast>>, usize) {
    let program = Program::new(module);
    let exposure = std::cell::LazyCell::new(|| Exposure::new(&program));
    let casts = || program.casts().iter().filter(|cast| cast.op == CastOp::PtrToInt);
    let mut plans = HashMap::<_, Vec<_>>::default();
    for cast in casts().filter(|cast| exposure.needs_only_address(cast)) {
        plans.entry(cast.global).or_default().push(*cast);
    }
    (plans, casts().count())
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
