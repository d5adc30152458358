//! libnvvm has only relaxed read-modify-write operations. It drops orderings without a word, so barriers carry them.

use pointee_ir::attribute::AttrListData;
use pointee_ir::intrinsic::mangle;
use pointee_ir::{
    Access, AttrKind, AttrValue, Attribute, BinaryOp, Edit, Flags, Module, Op, Ordering, RmwOp, SyncScope, Type, Value,
};

use super::ptx;
use crate::rewrite::{self, Site};
use crate::{Action, Outcome};

pub(super) fn restate(module: &mut Module, outcome: &mut Outcome) {
    let is_atomic = |op: Op| op.access().is_some_and(|access| access.ordering.is_some());
    rewrite::selected(module, outcome, |_, body, inst| is_atomic(body[inst].op), restate_one)
}

fn restate_one(site: &mut Site<'_, '_>) -> Edit {
    let (inst, op) = (site.inst, site.body[site.inst].op);
    let Some(Access { ordering: Some(ordering), scope, align }) = op.access() else { return Edit::Keep };
    let orderings = [ordering, if let Op::CmpXchg { failure, .. } = op { failure } else { ordering }];
    let has = |wanted: &[Ordering]| orderings.iter().any(|ordering| wanted.contains(ordering));
    let releases = has(&[Ordering::Release, Ordering::AcqRel, Ordering::SeqCst]);
    let acquires = has(&[Ordering::Acquire, Ordering::AcqRel, Ordering::SeqCst]) && !matches!(op, Op::Store(_));
    if releases || matches!(op, Op::Fence(_)) {
        barrier(site, scope);
    }
    let relaxed = Access { align, ordering: Some(Ordering::Monotonic), scope: SyncScope::SYSTEM };
    let edit = match op {
        Op::Fence(_) => return Edit::Remove,
        Op::Load(_) | Op::Store(_) => {
            let ty = if let Op::Load(_) = op { site.body[inst].ty } else { site.type_of(site.operands()[0]) };
            let size = site.module.size_of(ty).unwrap_or(0);
            if size > 8 || align.is_some_and(|align| align.bytes() < size) {
                return site.refuse("an atomic load or store that is misaligned or above 64 bits: libnvvm splits it");
            }
            site.outcome.count(Action::Lowered.phrase("an atomic load or store to a `volatile` one"), 1);
            let data = &mut site.body[inst];
            data.op.access_mut().into_iter().for_each(|access| *access = Access { align, ..Access::default() });
            data.flags |= Flags::VOLATILE;
            None
        }
        Op::AtomicRmw(rmw, _) => {
            site.body[inst].op = Op::AtomicRmw(rmw, relaxed);
            as_intrinsic(site, rmw)
                .map(|old| site.replace(Action::Lowered.phrase("`atomicrmw` to an NVVM intrinsic"), old))
        }
        _ => {
            site.body[inst].op = Op::CmpXchg { access: relaxed, failure: Ordering::Monotonic };
            None
        }
    };
    if edit.is_none() {
        site.place(inst);
    }
    if acquires {
        barrier(site, scope);
    }
    edit.unwrap_or(Edit::Remove)
}

fn barrier(site: &mut Site<'_, '_>, scope: SyncScope) {
    site.outcome.count(Action::Added.phrase("a memory barrier for an ordering"), 1);
    let level = match &**site.module.sync_scope_name(scope) {
        b"singlethread" => return ptx::stop_reordering(site),
        b"block" => "cta",
        b"cluster" | b"device" => "gl",
        _ => "sys",
    };
    site.import(format!("llvm.nvvm.membar.{level}"), Type::VOID, &[]);
}

/// The operations that the device has and LLVM 7's instruction lacks.
fn as_intrinsic(site: &mut Site<'_, '_>, rmw: RmwOp) -> Option<Value> {
    let (module, operands) = (site.module, site.operands());
    let (mut value, ty) = (operands[1], site.type_of(operands[1]));
    let operation = match (rmw, ty) {
        (RmwOp::FAdd | RmwOp::FSub, Type::FLOAT) => "add.f32",
        (RmwOp::FAdd | RmwOp::FSub, Type::DOUBLE) => "add.f64",
        (RmwOp::UIncWrap, Type::I32) => "inc.32",
        (RmwOp::UDecWrap, Type::I32) => "dec.32",
        _ => return None,
    };
    if rmw == RmwOp::FSub {
        let negative_zero = module.float_from_bits(ty, 1 << (module.types.float_kind(ty)?.bits() - 1));
        value = site.binary(BinaryOp::FSub, negative_zero, value);
    }
    let address = site.pointing_to(operands[0], ty);
    let mut name = format!("llvm.nvvm.atomic.load.{operation}.").into_bytes();
    mangle(&module.types, site.type_of(address), &mut name);
    let call = site.import(name, ty, &[address, value]);
    // The analysis learns from this what the instruction would have told it. LLVM 7 loses the attribute later.
    let pointee = module.attrs.set([Attribute::Known(AttrKind::ElementType, AttrValue::Type(ty))]);
    let id = site.body[call.as_inst()?].op.call_id()?;
    site.body.calls[id].attrs = module.attrs.list(AttrListData { params: vec![pointee], ..AttrListData::default() });
    Some(call)
}
