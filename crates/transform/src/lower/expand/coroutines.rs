//! Coroutines that are not yet split, as ThinLTO leaves them, in the protocol of an older splitter.

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::{AttrKind, Attribute, CallSite, Edit, Op, Type, Value};

use crate::Action;
use crate::lower::Site;

/// Whether the intrinsic is one that [`lower`] replaces where the target lacks its form.
pub(super) fn has_stand_in(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, CoroEnd | CoroIsInRamp | CoroDead)
        || matches!(intrinsic, CoroAwaitSuspendVoid | CoroAwaitSuspendBool | CoroAwaitSuspendHandle)
}

pub(super) fn lower(site: &mut Site<'_, '_>, intrinsic: Intrinsic) -> Edit {
    match intrinsic {
        CoroEnd => end(site),
        CoroIsInRamp => is_in_ramp(site),
        CoroDead => site.expand(intrinsic.name(), |e, _| e.nothing()),
        _ => await_suspend(site, intrinsic),
    }
}

/// `llvm.coro.end` used to return whether it runs in a resumed part, and before that took no results.
fn end(site: &mut Site<'_, '_>) -> Edit {
    let (module, inst) = (site.module, site.inst);
    let form = CoroEnd.form(site.pass.target).expect("every version has `llvm.coro.end`");
    let call = site.body.call(inst).expect("an intrinsic is called");
    let (mut arguments, inputs) = (call.arguments.to_vec(), call.bundle_inputs.to_vec());
    let bundles = call.site.bundles.clone();
    if arguments.len() > form.params().len() && !arguments[2].is_constant() {
        return site.refuse(site.pass.intrinsic_fault(CoroEndResults));
    }
    arguments.resize(form.params().len(), module.zero(Type::TOKEN));
    let result = site.import(form.name, Type::I1, &arguments);
    // In a funclet, the call must name it.
    let new = result.as_inst().expect("a call is an instruction");
    let id = site.body[new].op.call_id().expect("it is a call");
    site.body.calls[id].bundles = bundles;
    let operands = [site.body.operands(new), &inputs].concat();
    site.body.set_operands(new, &operands);
    site.replace(Action::Restated.keyword(CoroEnd.name()), result)
}

/// Right after `llvm.coro.end`, it is the opposite of that call's old result. Elsewhere nothing tells it.
fn is_in_ramp(site: &mut Site<'_, '_>) -> Edit {
    let ended = site.body.blocks[site.block].iter().rev().copied().find(|&inst| site.body[inst].op.call_id().is_some());
    match ended.filter(|&call| site.imports.callee_of(call).is_some_and(|name| name == CoroEnd.name())) {
        Some(ended) => site.expand(CoroIsInRamp.name(), |e, _| e.xor(ended.into(), 1)),
        None => site.refuse(site.pass.needs(
            "converting the result of `get_return_object` in a coroutine that is not yet split",
            CoroIsInRamp.versions(),
        )),
    }
}

/// Calls the wrapper that the intrinsic names. It must not be inlined, or its locals would move into the frame, which
/// it may have destroyed by the time that it uses them.
fn await_suspend(site: &mut Site<'_, '_>, intrinsic: Intrinsic) -> Edit {
    let (module, inst) = (site.module, site.inst);
    let call = site.body.call(inst).expect("an intrinsic is called");
    let &[awaiter, frame, wrapper] = call.arguments else { unreachable!("the verifier has seen the signature") };
    let rest = [call.bundle_inputs, call.successors].concat();
    let result = if intrinsic == CoroAwaitSuspendHandle { Type::PTR } else { site.body[inst].ty };
    let signature = module.types.function(result, [Type::PTR; 2]);
    let mut list = module.attrs[call.site.attrs].clone();
    list.function = module.attrs.with(list.function, Attribute::flag(AttrKind::NoInline));
    list.params.truncate(2);
    let new =
        CallSite { signature, attrs: module.attrs.list(list), argument_count: 2, tail: None, ..call.site.clone() };
    let id = site.body[inst].op.call_id().expect("it is a call");
    site.body.calls[id] = new;
    site.body.set_operands(inst, &[&[wrapper, awaiter, frame], &rest[..]].concat());
    site.outcome.lowered(intrinsic.name());
    if intrinsic != CoroAwaitSuspendHandle {
        return Edit::Keep;
    }
    // The wrapper returns the coroutine to go on with. The splitter makes a tail call of resuming it.
    site.body[inst].ty = result;
    let next: Value = site.place(inst);
    let resume = |site: &mut Site<'_, '_>| _ = site.import(CoroResume.name(), Type::VOID, &[next]);
    if matches!(site.body[inst].op, Op::Invoke(_)) {
        site.on_normal_edge(inst, resume);
    } else {
        resume(site);
    }
    Edit::Remove
}
