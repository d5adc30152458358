//! Dropping debug info.

use foldhash::HashMap;
use pointee_ir::limits::MAX_NESTING;
use pointee_ir::{AttachmentKind, Feature, Inst, Md, Metadata, Module, NodeKind, Op, Version, Word};

use super::metadata::{attached_nodes, edit_attachments};

/// Removes all debug info.
pub fn strip_debug_info(module: &mut Module) {
    strip_debug_info_as(module, module.dialect.version);
}

/// Removes all debug info, and leaves of the hints of loops what a version of LLVM would.
pub fn strip_debug_info_as(module: &mut Module, version: Version) {
    module.named_metadata.retain(|named| !named.name.starts_with(b"llvm.dbg.") && named.name != "llvm.gcov");
    for (_, data) in module.globals_mut() {
        data.attachments.retain(|attachment| attachment.kind != AttachmentKind::DBG);
    }
    let mut loops = Loops { stripped: HashMap::default(), keeps_parts: version.has(Feature::LoopPartsWithLocations) };
    for id in attached_nodes(module, AttachmentKind::LOOP).collect::<Vec<_>>() {
        loops.without_locations(&mut module.metadata, id, 0);
    }
    let dropped = [AttachmentKind::DBG, AttachmentKind::DI_ASSIGN_ID, module.attachment_kind(b"heapallocsite")];
    module.edit_bodies(|module, _, body| {
        let is_debug = |inst| {
            let calls_debug = module.called_intrinsic(body, inst).is_some_and(|callee| callee.is_debug());
            calls_debug || matches!(body[inst].op, Op::Debug(_))
        };
        let is_debug: Vec<_> = (0..body.inst_bound()).map(Inst::at).map(is_debug).collect();
        body.blocks.values_mut().for_each(|insts| insts.retain(|inst| !is_debug[inst.index()]));
        body.location_ids.clear();
        body.locations.clear();
        for inst in (0..body.inst_bound()).map(Inst::at) {
            edit_attachments(body, inst, |old| match loops.stripped.get(&old.node) {
                Some(&stripped) if old.kind == AttachmentKind::LOOP => stripped,
                _ => (!dropped.contains(&old.kind)).then_some(old.node),
            });
        }
    });
}

struct Loops {
    /// What remains of each tuple in the description of a loop.
    stripped: HashMap<Md, Option<Md>>,
    /// Before LLVM 17, a property with a location anywhere in it goes as a whole.
    keeps_parts: bool,
}

impl Loops {
    fn without_locations(&mut self, metadata: &mut Metadata, md: Md, depth: u32) -> Option<Md> {
        let node = match metadata.node(md) {
            Some(node) if node.kind != NodeKind::Tuple => return None,
            Some(node) if depth < MAX_NESTING => node,
            _ => return Some(md),
        };
        if let Some(&known) = self.stripped.get(&md) {
            return known;
        }
        // A loop's node refers to itself, and until it is done it stands for itself.
        self.stripped.insert(md, Some(md));
        let (distinct, old, itself) = (node.distinct, node.words().to_vec(), Word::from(md));
        let strip = |&word: &Word| {
            word.reference()
                .map_or(Some(word), |part| self.without_locations(metadata, part, depth + 1).map(Word::from))
        };
        let mut new: Vec<_> = old.iter().filter_map(strip).collect();
        if new == old {
            return Some(md);
        }
        let stripped = ((depth == 0 || self.keeps_parts) && new.iter().any(|&word| word != itself)).then(|| {
            let stripped = metadata.reserve();
            new.iter_mut().filter(|word| **word == itself).for_each(|word| *word = stripped.into());
            metadata.define_list(stripped, NodeKind::Tuple, distinct || old[0] == itself, &new)
        });
        self.stripped.insert(md, stripped);
        stripped
    }
}
