//! Objective-C's automatic reference counting as plain calls of its runtime.

use pointee_ir::{BundleTag, Edit, Intrinsic, Op, Type, Value};

use crate::lower::{Emitter, Site};

pub(super) const PREFIX: &str = "llvm.objc.";

impl Emitter<'_, '_> {
    /// `llvm.objc.sync.enter` is `objc_sync_enter`. Those that only steer the optimiser have no function.
    pub(super) fn runtime_call(&self, operation: &str, ty: Type, arguments: &[Value]) -> Value {
        if operation.starts_with("clang.") || operation.starts_with("arc.annotation.") {
            return self.nothing();
        }
        self.import(format!("objc_{}", operation.replace('.', "_")), ty, arguments)
    }
}

/// Makes the call that a `"clang.arc.attachedcall"` bundle stands for, after the one that has it.
///
/// Without the bundle the runtime may not see that the two go together. It then passes the object through the
/// autorelease pool, and still counts right.
pub(super) fn detach_call(site: &mut Site<'_, '_>) -> Edit {
    let (module, inst) = (site.module, site.inst);
    let call = site.body.call(inst).expect("only a call has bundles");
    let (mut operands, mut bundles, mut attached) = ([&[call.callee], call.arguments].concat(), Vec::new(), None);
    for (bundle, inputs) in call.bundles() {
        if bundle.known_tag() == Some(BundleTag::AttachedCall) {
            attached = inputs.first().and_then(|function| function.as_global());
        } else {
            bundles.push(bundle.clone());
            operands.extend(inputs);
        }
    }
    operands.extend(call.successors);
    let (op, ty) = (site.body[inst].op, site.body[inst].ty);
    site.body.set_operands(inst, &operands);
    let id = op.call_id().expect("it is a call");
    (site.body.calls[id].bundles, site.body.calls[id].tail) = (bundles.into(), None);
    site.outcome.lowered("clang.arc.attachedcall");
    // A call that returns nothing never returns.
    let Some(attached) = attached.filter(|_| ty != Type::VOID) else { return Edit::Keep };
    let name = module[attached].name();
    let operation =
        name.strip_prefix(PREFIX.as_bytes()).or(name.strip_prefix(b"objc_")).expect("the verifier knows it");
    let intrinsic = Intrinsic::named(&format!("objc.{}", String::from_utf8_lossy(operation))).expect("and so do we");
    let object = site.place(inst);
    let take_over = |site: &mut Site<'_, '_>| {
        let object = site.pointing_to(object, Type::I8);
        site.compose(|e| e.apply(intrinsic, &[object]));
    };
    if matches!(op, Op::Invoke(_)) {
        site.on_normal_edge(inst, take_over);
    } else {
        take_over(site);
    }
    Edit::Remove
}
