//! The second stage: hints and debug info, which are restated or dropped and never refused.

mod attachments;
mod attributes;
mod expressions;
mod freeze;
mod globals;
mod guards;
mod nodes;
mod records;

use pointee_ir::debug::{Field, NodeKind};
use pointee_ir::{AttrKind, ConstKind, Feature, Flags, Module, Op};

use self::records::Records;
use super::Lowering;
use crate::Outcome;
use crate::lower::Site;
use crate::rewrite;

pub(super) fn finish(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    guards::add(module, lowering, outcome);
    let lost = nodes::lower(module, lowering, outcome);
    let records = Records::new(module, lowering, &lost);
    let lists = attributes::lower(module, lowering, outcome);
    globals::lower(module, lowering, &lists, outcome);
    attachments::lower_outside_bodies(module, lowering, &lost, outcome);

    let [has_atoms, has_implicit] =
        [Field::AtomGroup, Field::IsImplicitCode].map(|field| NodeKind::Location.has_field(field, lowering.target));
    let progress = rewrite::bodies(module, lowering, outcome, |rewriter, body| {
        if !has_atoms {
            for location in body.locations.values_mut() {
                (location.atom_group, location.atom_rank) = (0, 0);
                location.implicit &= has_implicit;
            }
        }
        for call in body.calls.values_mut() {
            call.attrs = lists[call.attrs.index()];
        }
        let mut progress = records::Progress::default();
        rewriter.visit(body, |site| {
            drop_flags(site);
            attachments::lower(site);
            if lowering.predates(Feature::AsmElementTypes) {
                drop_element_types(site);
            }
            match site.body[site.inst].op {
                Op::Freeze => freeze::lower(site),
                _ => records.lower(site, &mut progress),
            }
        });
        progress
    });
    records.remove_unused(module, progress.iter());
}

#[inline]
fn drop_flags(site: &mut Site<'_, '_>) {
    let (types, inst, target) = (&site.module.types, site.inst, site.pass.target);
    let data = site.body[inst];
    if data.flags.is_empty() {
        return;
    }
    let mut lost = data.flags - data.op.flags_in(target);
    // The result may be a soft float by now, or an aggregate, which old versions give no such flags.
    if matches!(data.op, Op::Select | Op::Phi | Op::Call(_)) && types.float_kind(types.scalar(data.ty)).is_none() {
        lost = data.flags;
    }
    // Old parsers look for the float where a variadic call states its whole signature.
    if let Op::Call(id) = data.op
        && site.pass.predates(Feature::FlagsOnVariadicCalls)
        && types.signature(site.body.calls[id].signature).is_some_and(|signature| signature.variadic)
    {
        lost = data.flags;
    }
    if lost.is_empty() {
        return;
    }
    site.body[inst].flags -= lost;
    for &(flag, keyword) in Flags::KEYWORDS {
        if lost.contains(flag) {
            site.outcome.dropped(keyword);
        }
    }
}

/// LLVM 13 has `elementtype`, but not for inline assembly.
#[inline]
fn drop_element_types(site: &mut Site<'_, '_>) {
    let (module, inst) = (site.module, site.inst);
    let Some(id) = site.body[inst].op.call_id() else { return };
    let callee = site.body.call(inst).and_then(|call| module.constants.get(call.callee));
    if callee.is_some_and(|callee| matches!(callee.kind, ConstKind::InlineAsm(_))) {
        let attrs = &mut site.body.calls[id].attrs;
        *attrs = module.attrs.map_sets(*attrs, |_, set| module.attrs.without(set, AttrKind::ElementType));
    }
}
