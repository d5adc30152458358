//! Metadata other than debug info.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use pointee_ir::{
    Attachment, AttachmentKind, BString, Body, Feature, FlagBehavior, Global, Inst, Md, Module, ModuleFlag, Type,
    Vocabulary, Word,
};

use super::Upgrade;

/// Keeps, replaces or drops each attachment of an instruction. Returns whether any changed.
pub(super) fn edit_attachments(body: &mut Body, inst: Inst, mut edit: impl FnMut(Attachment) -> Option<Md>) -> bool {
    let old = body.attachments(inst);
    let new: smallvec::SmallVec<_, 4> =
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

/// Replaces the attached nodes of a kind that `replace` has a successor for.
fn replace_attached(
    module: &mut Module,
    kind: AttachmentKind,
    replace: impl Fn(&mut Module, Md, &[Word]) -> Option<Md>,
) -> usize {
    let mut seen = FixedBitSet::with_capacity(module.metadata.id_bound());
    let nodes: Vec<_> = attached_nodes(module, kind).filter(|node| !seen.put(node.index())).collect();
    let successor = |old| {
        let words = module.metadata.node(old)?.words().to_vec();
        Some((old, replace(module, old, &words)?))
    };
    let new: HashMap<_, _> = nodes.into_iter().filter_map(successor).collect();
    if new.is_empty() {
        return 0;
    }
    edit_all_attachments(module, |old| new.get(&old.node).copied().filter(|_| old.kind == kind).or(Some(old.node)))
}

/// A tag used to be the accessed type itself.
pub(super) fn access_tags(upgrade: &mut Upgrade<'_>) -> usize {
    if !upgrade.rises() {
        return 0;
    }
    replace_attached(upgrade.module, AttachmentKind::TBAA, |module, tag, words| {
        module.metadata.string(words.first()?.reference()?)?;
        let (ty, mark) = match *words {
            [name, parent, mark] => (module.metadata.add_tuple([name, parent]), Some(mark)),
            _ => (tag, None),
        };
        let offset = module.metadata.add_value(module.int(Type::I64, 0));
        Some(module.metadata.add_tuple([ty, ty, offset].map(Word::from).into_iter().chain(mark)))
    })
}

/// The hints of a loop used to be named for the vectorizer.
pub(super) fn loop_hints(upgrade: &mut Upgrade<'_>) -> usize {
    if !upgrade.outgrows(Feature::VectorizerHints) {
        return 0;
    }
    replace_attached(upgrade.module, AttachmentKind::LOOP, |module, _, hints| {
        let metadata = &mut module.metadata;
        let mut rename = |hint: Word| {
            let mut words = metadata.node(hint.reference()?)?.words().to_vec();
            let name = match metadata.string(words.first()?.reference()?)?.strip_prefix(b"llvm.vectorizer.")? {
                b"unroll" => b"llvm.loop.interleave.count".to_vec(),
                rest => [b"llvm.loop.vectorize.", rest].concat(),
            };
            words[0] = metadata.add_string(name).into();
            Some(Word::from(metadata.add_tuple(words)))
        };
        let renamed: Vec<_> = hints.iter().map(|&hint| rename(hint).unwrap_or(hint)).collect();
        (renamed != hints).then(|| metadata.add_tuple(renamed))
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
    use FlagBehavior::*;
    let (module, has_min) = (&mut *upgrade.module, Min.versions().contains(upgrade.target.version));
    let (mut flags, mut changes) = (module.named_nodes(ModuleFlag::LIST).to_vec(), 0);
    for node in &mut flags {
        let Some(ModuleFlag { behavior, key, value, .. }) = module.flag_at(*node) else { continue };
        let protects = key == "branch-target-enforcement" || key.starts_with(b"sign-return-address");
        let behavior = match (&**key, behavior) {
            (b"PIC Level", Error | Max) if has_min => Min,
            (b"PIC Level" | b"PIE Level", Error) => Max,
            (_, Error) if has_min && protects => Min,
            _ => continue,
        };
        *node = module.make_flag(behavior, &BString::from(key), value);
        changes += 1;
    }
    if changes > 0 {
        *module.named_nodes_mut(ModuleFlag::LIST) = flags;
    }
    changes
}
