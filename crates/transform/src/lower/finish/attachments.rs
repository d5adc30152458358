//! Metadata that the target would reject or read too much into. It carries along the kinds that it does not know.

use pointee_ir::debug::{Field, NodeKind};
use pointee_ir::{Attachment, AttachmentKind, Feature, Md, Module, Op, Vocabulary};
use smallvec::SmallVec;

use super::expressions::Lost;
use crate::Outcome;
use crate::lower::{Lowering, Site};

#[inline]
pub(super) fn lower(site: &mut Site<'_, '_>) {
    let (module, lowering, body, inst) = (site.module, site.pass, &*site.body, site.inst);
    let (op, target, attachments) = (body[inst].op, lowering.target, body.attachments(inst));
    let goes = |attachment: &Attachment| match attachment.kind {
        AttachmentKind::TBAA => false,
        AttachmentKind::DI_ASSIGN_ID => {
            let is_on_memory =
                || module.called_intrinsic(body, inst).is_some_and(|it| it.name().starts_with("llvm.mem"));
            lowering.predates(NodeKind::AssignId.versions())
                || (target.predates(Feature::AssignmentsOnAnyCall) && op.call_id().is_some() && !is_on_memory())
        }
        AttachmentKind::ALIAS_SCOPE | AttachmentKind::NOALIAS => lowering.loses_scopes,
        AttachmentKind::RANGE
            if target.predates(Feature::VectorRanges) && module.types.lanes(body[inst].ty).is_some() =>
        {
            true
        }
        // A load that breaks these gives poison now, but used to be undefined behaviour.
        AttachmentKind::RANGE | AttachmentKind::NONNULL | AttachmentKind::ALIGN => {
            matches!(op, Op::Load(_))
                && lowering.loses(Feature::PoisonFromBrokenPromises)
                && body.attachment(inst, AttachmentKind::NOUNDEF).is_none()
        }
        AttachmentKind::DEREFERENCEABLE | AttachmentKind::DEREFERENCEABLE_OR_NULL => {
            target.predates(Feature::DereferenceableCasts) && !matches!(op, Op::Load(_))
        }
        // Readers of bitcode drop weights that do not match, and parsers of text do not.
        AttachmentKind::PROF if op == Op::Br && target.predates(Feature::ExpectedWeights) => module
            .metadata
            .node(attachment.node)
            .is_some_and(|weights| weights.words().len() != body.operands(inst).len()),
        AttachmentKind::PROF => {
            (target.predates(Feature::InvokeWeights) && matches!(op, Op::Invoke(_) | Op::CallBr(_)))
                || is_unknown_profile(module, lowering, attachment.node)
        }
        AttachmentKind::ANNOTATION => {
            target.predates(Feature::AnnotationLists)
                && module.metadata.node(attachment.node).is_some_and(|node| node.element_nodes().next().is_some())
        }
        _ => false,
    };
    if attachments.iter().any(goes) {
        let (gone, kept): (SmallVec<_, 4>, SmallVec<_, 4>) = attachments.iter().copied().partition(goes);
        gone.iter().for_each(|attachment| site.outcome.dropped(AttachmentKind::KNOWN[attachment.kind.index()].0));
        site.body.set_attachments(inst, &kept);
    }
}

fn is_unknown_profile(module: &Module, lowering: &Lowering, md: Md) -> bool {
    let name = module.metadata.node(md).and_then(|node| module.metadata.string(node.element(0)?));
    lowering.predates(Feature::NamedUnknownProfiles) && name.is_some_and(|name| name == "unknown")
}

pub(super) fn lower_outside_bodies(module: &mut Module, lowering: &Lowering, lost: &Lost, outcome: &mut Outcome) {
    for global in module.order.clone() {
        let is_prototype = module[global].function().is_some_and(|function| !function.defined);
        let mut attachments = std::mem::take(&mut module[global].attachments);
        attachments.retain(|&Attachment { kind, node }| {
            let goes = match kind {
                AttachmentKind::DBG if is_prototype => lowering.predates(Feature::DebugInfoOnDeclarations),
                AttachmentKind::DBG => module
                    .metadata
                    .node(node)
                    .and_then(|node| node.reference(Field::Expr))
                    .is_some_and(|expression| lost.has(expression)),
                AttachmentKind::PROF => is_unknown_profile(module, lowering, node),
                _ => false,
            };
            if goes {
                outcome.dropped(AttachmentKind::KNOWN[kind.index()].0);
            }
            !goes
        });
        module[global].attachments = attachments;
    }
}
