//! Metadata other than debug info.

use foldhash::HashMap;
use pointee_ir::{Attachment, AttachmentKind, Body, Global, Inst, Md, Module, Type, Word};

use super::Upgrade;

/// Keeps, replaces or drops each attachment of an instruction. Returns whether any changed.
pub(super) fn edit_attachments(body: &mut Body, inst: Inst, mut edit: impl FnMut(Attachment) -> Option<Md>) -> bool {
    let old = body.attachments(inst);
    let new: smallvec::SmallVec<[_; 4]> =
        old.iter().filter_map(|&old| Some(Attachment { node: edit(old)?, ..old })).collect();
    let changed = *new != *old;
    if changed {
        body.set_attachments(inst, &new);
    }
    changed
}

/// Edits the attachments of every instruction, and returns on how many any changed.
fn edit_all_attachments(module: &mut Module, edit: impl Fn(Attachment) -> Option<Md> + Sync) -> usize {
    let edit_body = |_: &Module, _, body: &mut Body| {
        (0..body.inst_bound()).filter(|&id| edit_attachments(body, Inst::at(id), &edit)).count()
    };
    module.edit_bodies(edit_body).into_iter().sum()
}

/// The nodes that are attached to instructions with a kind, in order and with repeats.
pub(super) fn attached_nodes(module: &Module, kind: AttachmentKind) -> impl Iterator<Item = Md> {
    module.bodies().flat_map(move |(_, body)| body.insts().filter_map(move |inst| body.attachment(inst, kind)))
}

/// Drops attachments that the verifier found stale. One invalid TBAA tag casts doubt on all.
pub(super) fn drop_stale(module: &mut Module, stale: &[(Global, Inst, AttachmentKind)]) -> usize {
    for &(function, inst, kind) in stale {
        module
            .body_mut(function)
            .map(|body| edit_attachments(body, inst, |old| (old.kind != kind).then_some(old.node)));
    }
    if stale.iter().any(|&(.., kind)| kind == AttachmentKind::TBAA) {
        edit_all_attachments(module, |old| (old.kind != AttachmentKind::TBAA).then_some(old.node));
    }
    stale.len()
}

/// A tag used to be the accessed type itself.
pub(super) fn access_tags(upgrade: &mut Upgrade<'_>) -> usize {
    if !upgrade.rises() {
        return 0;
    }
    let module = &mut *upgrade.module;
    let is_scalar =
        |&tag: &Md| module.metadata.node(tag).and_then(|tag| module.metadata.string(tag.element(0)?)).is_some();
    let old: Vec<_> = attached_nodes(module, AttachmentKind::TBAA).filter(is_scalar).collect();
    let (zero, metadata, mut new) = (module.int(Type::I64, 0), &mut module.metadata, HashMap::default());
    for tag in old {
        new.entry(tag).or_insert_with(|| {
            let words = metadata.node(tag).map_or(Vec::new(), |tag| tag.words().to_vec());
            let (ty, mark) = match words[..] {
                [name, parent, mark] => (metadata.add_tuple([name, parent]), Some(mark)),
                _ => (tag, None),
            };
            let offset = metadata.add_value(zero);
            metadata.add_tuple([ty, ty, offset].map(Word::from).into_iter().chain(mark))
        });
    }
    if new.is_empty() {
        return 0;
    }
    edit_all_attachments(module, |old| {
        new.get(&old.node).copied().filter(|_| old.kind == AttachmentKind::TBAA).or(Some(old.node))
    })
}

pub(super) fn linker_options(upgrade: &mut Upgrade<'_>) -> usize {
    const NAME: &str = "llvm.linker.options";
    let module = &mut *upgrade.module;
    let Some(options) = module.flag("Linker Options").filter(|_| module.named_nodes(NAME).is_empty()) else { return 0 };
    *module.named_nodes_mut(NAME) =
        module.metadata.node(options).iter().flat_map(|list| list.element_nodes()).map(|option| option.id).collect();
    1
}

/// Flags that modules once had to agree on, and that are now merged.
pub(super) fn flag_behaviors(upgrade: &mut Upgrade<'_>) -> usize {
    const ERROR: u64 = 1;
    const MAX: u64 = 7;
    const MIN: u64 = 8;
    let (module, has_min) = (&mut *upgrade.module, upgrade.target.version >= 15);
    let flags = module.named_nodes("llvm.module.flags").to_vec();
    let upgrade_flag = |(index, flag)| {
        let &[behavior, key, value] = module.metadata.node(flag)?.words() else { return None };
        let behavior = match (&**module.metadata.string(key.reference()?)?, module.metadata_int(behavior.reference()?)?)
        {
            (b"PIC Level", ERROR | MAX) if has_min => MIN,
            (b"PIC Level" | b"PIE Level", ERROR) => MAX,
            (key, ERROR)
                if has_min && (key == b"branch-target-enforcement" || key.starts_with(b"sign-return-address")) =>
            {
                MIN
            }
            _ => return None,
        };
        let behavior = module.metadata.add_value(module.int(Type::I32, behavior as i64));
        module.named_nodes_mut("llvm.module.flags")[index] = module.metadata.add_tuple([behavior.into(), key, value]);
        Some(())
    };
    flags.into_iter().enumerate().filter_map(upgrade_flag).count()
}
