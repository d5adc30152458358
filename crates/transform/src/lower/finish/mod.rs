//! The second stage: hints and debug info, which are restated or dropped and never refused.

mod attachments;
mod attributes;
mod expressions;
mod freeze;
mod nodes;
mod processors;
mod records;

use pointee_ir::debug::{Field, NodeKind};
use pointee_ir::{
    AttrKind, AttrList, BStr, Builder, ComdatSelection, ConstKind, Flags, Inst, Linkage, Module, Op, Vocabulary,
};

use self::records::Records;
use super::Lowering;
use super::emit::Site;
use super::report::Tally;

pub(super) fn finish(module: &mut Module, lowering: &Lowering) -> Tally {
    let mut tally = Tally::default();
    let lost = nodes::lower(module, lowering, &mut tally);
    let records = Records::new(module, lowering, &lost);
    let lists = attributes::lower(module, lowering, &mut tally);
    globals(module, lowering, &lists, &mut tally);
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

fn globals(module: &mut Module, lowering: &Lowering, lists: &[AttrList], tally: &mut Tally) {
    if lowering.target < 23 && !std::mem::take(&mut module.asm_targets).is_empty() {
        tally.dropped("target of module asm");
    }
    // Old ELF back ends know only `any`. Without a comdat, the linker keeps every copy too.
    let lacks_groups = lowering.target < 13 && !lowering.platform.windows;
    let comdats = std::mem::take(&mut module.comdats);
    let keys: foldhash::HashSet<&BStr> =
        comdats.values().filter(|_| lowering.target < 10).map(|comdat| comdat.name.as_ref()).collect();
    for (_, data) in module.globals_mut() {
        if data
            .comdat
            .take_if(|comdat| lacks_groups && comdats[*comdat].selection == ComdatSelection::NoDeduplicate)
            .is_some()
        {
            tally.dropped("comdat nodeduplicate");
        }
        if data.linkage == Linkage::Private && keys.contains(data.name()) {
            data.linkage = Linkage::Internal;
            tally.lowered("private key of a comdat");
        }
        if lowering.target < 9 && !std::mem::take(&mut data.partition).is_empty() {
            tally.dropped("partition");
        }
        if let Some(function) = data.function_mut() {
            function.attrs = lists[function.attrs.index()];
            if function.preferred_align.take_if(|_| lowering.target < 23).is_some() {
                tally.dropped("prefalign");
            }
        } else if let Some(variable) = data.variable_mut() {
            if variable.code_model.take_if(|model| lowering.predates(model.versions())).is_some() {
                tally.dropped("code_model");
            }
            for sanitizer in
                pointee_ir::Sanitizer::ALL.iter().filter(|sanitizer| lowering.predates(sanitizer.versions()))
            {
                if variable.sanitizers & sanitizer.code() as u8 != 0 {
                    variable.sanitizers -= sanitizer.code() as u8;
                    tally.dropped(sanitizer.keyword());
                }
            }
        }
    }
    module.comdats = comdats;
}
