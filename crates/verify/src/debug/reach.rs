//! Which metadata the module refers to.

use fixedbitset::FixedBitSet;
use pointee_ir::{Attachment, AttachmentKind, Body, Md, Module, Op};

/// Where a walk starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Roots {
    All,
    /// Those that LLVM's verifier follows: all but the attachments of variables and the arguments of unknown
    /// intrinsics.
    Checked,
    /// Those of them that remain when debug info is dropped.
    Lasting,
}

pub(super) fn reachable(module: &Module, roots: Roots) -> FixedBitSet {
    let mut pending: Vec<Md> = Vec::new();
    for named in &module.named_metadata {
        let is_dropped = named.name.starts_with(b"llvm.dbg.") || named.name == "llvm.gcov";
        pending.extend(named.nodes.iter().filter(|_| roots != Roots::Lasting || !is_dropped));
    }
    for (global, data) in module.globals().filter(|(_, data)| roots == Roots::All || data.variable().is_none()) {
        pending.extend(attached(module, &data.attachments, roots));
        module.body(global).into_iter().for_each(|body| body_roots(module, body, roots, &mut pending));
    }
    let mut reached = FixedBitSet::with_capacity(module.metadata.id_bound());
    while let Some(md) = pending.pop() {
        if !reached.put(md.index()) {
            pending.extend(
                module.metadata.node(md).iter().flat_map(|node| node.words()).filter_map(|word| word.reference()),
            );
        }
    }
    reached
}

fn attached<'a>(module: &'a Module, attachments: &'a [Attachment], roots: Roots) -> impl Iterator<Item = Md> + 'a {
    let is_debug = |kind| {
        matches!(kind, AttachmentKind::DBG | AttachmentKind::LOOP | AttachmentKind::DI_ASSIGN_ID)
            || module.attachment_name(kind) == "heapallocsite"
    };
    attachments.iter().filter(move |found| roots != Roots::Lasting || !is_debug(found.kind)).map(|found| found.node)
}

fn body_roots(module: &Module, body: &Body, roots: Roots, pending: &mut Vec<Md>) {
    for inst in body.insts() {
        pending.extend(attached(module, body.attachments(inst), roots));
        let (callee, is_record) = (module.called_intrinsic(body, inst), matches!(body[inst].op, Op::Debug(_)));
        if roots != Roots::Lasting {
            pending.extend(
                body.location(inst).iter().flat_map(|location| location.inlined_at.into_iter().chain([location.scope])),
            );
        }
        let is_followed = match roots {
            Roots::All => true,
            Roots::Checked => is_record || callee.is_some(),
            Roots::Lasting => callee.is_some_and(|callee| !callee.is_debug()),
        };
        if is_followed {
            pending.extend(body.operands(inst).iter().filter_map(|operand| operand.as_metadata()));
        }
    }
}
