//! The second stage: hints and debug info, which are restated or dropped and never refused.

mod attachments;
mod attributes;
mod expressions;
mod freeze;
mod globals;
mod nodes;
mod processors;
mod records;

use pointee_ir::debug::{Field, NodeKind};
use pointee_ir::{AttrKind, Builder, ConstKind, Flags, Inst, Module, Op};

use self::records::Records;
use super::Lowering;
use super::emit::Site;
use super::report::Tally;

pub(super) fn finish(module: &mut Module, lowering: &Lowering) -> Tally {
    let mut tally = Tally::default();
    let lost = nodes::lower(module, lowering, &mut tally);
    let records = Records::new(module, lowering, &lost);
    let lists = attributes::lower(module, lowering, &mut tally);
    globals::lower(module, lowering, &lists, &mut tally);
    processors::enable_quad_floats(module, lowering);
    attachments::lower_outside_bodies(module, lowering, &lost, &mut tally);

    let [has_atoms, has_implicit] =
        [Field::AtomGroup, Field::IsImplicitCode].map(|field| lowering.has_field(NodeKind::Location, field));
    let results = module.edit_bodies(|module, function, body| {
        for location in body.locations.values_mut().filter(|_| !has_atoms) {
            (location.atom_group, location.atom_rank, location.implicit) = (0, 0, location.implicit && has_implicit);
        }
        body.calls.values_mut().for_each(|call| call.attrs = lists[call.attrs.index()]);
        let (mut site, mut progress) = (Site::new(lowering, function), records::Progress::default());
        body.rewrite(module, |builder, inst| {
            let tally = &mut site.report.tally;
            drop_flags(lowering, builder, inst, tally);
            attachments::lower(lowering, builder, inst, tally);
            if lowering.target == 13 {
                drop_element_types(builder, inst);
            }
            match builder.body[inst].op {
                Op::Freeze => freeze::lower(&mut site, builder, inst),
                _ => records.lower(&mut progress, builder, inst, tally),
            }
        });
        (site.report.tally, progress)
    });
    records.remove_unused(module, results.iter().map(|(_, progress)| progress));
    results.into_iter().for_each(|(part, _)| tally.merge(part));
    tally
}

#[inline]
fn drop_flags(lowering: &Lowering, builder: &mut Builder<'_>, inst: Inst, tally: &mut Tally) {
    let (types, data) = (&builder.module.types, &mut builder.body[inst]);
    if data.flags.is_empty() {
        return;
    }
    let mut lost = data.flags - data.op.flags_in(lowering.target);
    // The result may be a soft float by now, or an aggregate, which old versions give no such flags.
    if matches!(data.op, Op::Select | Op::Phi | Op::Call(_)) && types.float_kind(types.scalar(data.ty)).is_none() {
        lost = data.flags;
    }
    if !lost.is_empty() {
        data.flags -= lost;
        Flags::KEYWORDS
            .iter()
            .filter(|(flag, _)| lost.contains(*flag))
            .for_each(|&(_, keyword)| tally.dropped(keyword));
    }
}

/// LLVM 13 has `elementtype`, but not for inline assembly.
fn drop_element_types(builder: &mut Builder<'_>, inst: Inst) {
    let module = builder.module;
    let callee = builder.body.call(inst).and_then(|call| module.constants.get(call.callee));
    let is_asm = callee.is_some_and(|callee| matches!(callee.kind, ConstKind::InlineAsm(_)));
    if let Some(id) = builder.body[inst].op.call_id().filter(|_| is_asm) {
        let attrs = &mut builder.body.calls[id].attrs;
        *attrs = module.attrs.map_sets(*attrs, |_, set| module.attrs.without(set, AttrKind::ElementType));
    }
}
