//! Functions that may never return.
//!
//! Before LLVM 12, a call of a function that writes nothing is deleted even so. One `llvm.sideeffect` at the
//! function's start prevents that, survives inlining, and leaves its loops to the optimiser.

use pointee_ir::attribute::{MemoryEffects, ModRef};
use pointee_ir::{AttachmentKind, AttrKind, Body, Feature, Global, Intrinsic, Module, SecondaryMap, Type};

use crate::lower::Lowering;
use crate::lower::Site;

pub(super) fn may_be_deleted(module: &Module, lowering: &Lowering, function: Global, body: &Body) -> bool {
    use AttrKind::*;
    let Some(data) = module[function].function().filter(|_| lowering.loses(Feature::EndlessLoops)) else {
        return false;
    };
    let set = module.attrs[data.attrs].function;
    let has = |kind| module.attrs.has(set, kind);
    if [WillReturn, MustProgress, OptimizeNone, Naked].into_iter().any(has) {
        return false;
    }
    let access = module.attrs.int(set, Memory).map(|bits| MemoryEffects(bits).overall());
    let only_reads = has(ReadNone) || has(ReadOnly) || matches!(access, Some(ModRef::None | ModRef::Read));
    let calls_itself = |inst| body.call(inst).is_some_and(|call| call.callee == function.into());
    only_reads || may_loop_forever(module, body) || body.insts().any(calls_itself)
}

/// Every cycle has an edge that does not go forward.
fn may_loop_forever(module: &Module, body: &Body) -> bool {
    let mut passed = SecondaryMap::<_, bool>::with_capacity(body.blocks.len());
    body.order.iter().any(|&block| {
        passed[block] = true;
        let must_end = || {
            let hints = module.metadata.node(body.attachment(body.terminator(block)?, AttachmentKind::LOOP)?)?;
            let mut names = hints.element_nodes().filter_map(|hint| module.metadata.string(hint.element(0)?));
            names.find(|&name| name == "llvm.loop.mustprogress")
        };
        body.successors(block).any(|next| passed[next]) && must_end().is_none()
    })
}

pub(super) fn mark(site: &mut Site<'_, '_>) {
    if !site.pass.quirks.lacks_hint(site.module, Intrinsic::Sideeffect) {
        site.compose(|e| e.intrinsic(Intrinsic::Sideeffect, Type::VOID, &[]));
        site.outcome.lowered("function that may not return");
    }
}
