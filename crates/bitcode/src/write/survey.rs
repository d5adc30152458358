//! What the bodies use, in the order of first use. That order does not depend on how they are shared among threads.

use fixedbitset::FixedBitSet;
use pointee_ir::{
    Attachment, AttachmentKind, AttrList, BStr, Body, Const, EntityRef, Global, Md, Module, SyncScope, Type, Value,
    ValueKind,
};
use rayon::prelude::*;

use super::tables::Sparse;

/// A set of ids that remembers their order.
pub struct FirstUses<T> {
    seen: FixedBitSet,
    pub order: Vec<T>,
}

impl<T: EntityRef> FirstUses<T> {
    fn below(bound: usize) -> Self {
        Self { seen: FixedBitSet::with_capacity(bound), order: Vec::new() }
    }

    #[inline]
    fn note(&mut self, id: T) {
        if !self.seen.put(id.index()) {
            self.order.push(id);
        }
    }
}

/// What a run of bodies uses.
pub struct Survey<'a> {
    pub types: FirstUses<Type>,
    pub constants: FirstUses<Const>,
    pub attributes: FirstUses<AttrList>,
    pub metadata: FirstUses<Md>,
    pub attachment_kinds: Vec<AttachmentKind>,
    pub bundle_tags: Sparse<&'a BStr>,
    pub scopes: Sparse<SyncScope>,
    seen_kinds: FixedBitSet,
}

impl<'a> Survey<'a> {
    /// Surveys of all the bodies, in order.
    pub fn all(module: &'a Module) -> Vec<Self> {
        let visit = |mut survey: Self, (function, body)| {
            survey.function(module, function, body);
            survey
        };
        module.par_bodies().fold(|| Self::new(module), visit).collect()
    }

    fn new(module: &Module) -> Self {
        Self {
            types: FirstUses::below(module.types.id_bound()),
            constants: FirstUses::below(module.constants.id_bound()),
            attributes: FirstUses::below(module.attrs.id_bounds().1),
            metadata: FirstUses::below(module.metadata.id_bound()),
            attachment_kinds: Vec::new(),
            bundle_tags: Sparse::default(),
            scopes: Sparse::default(),
            seen_kinds: FixedBitSet::new(),
        }
    }

    fn function(&mut self, module: &Module, function: Global, body: &'a Body) {
        self.attachments(&module[function].attachments);
        let mut last_location = None;
        for inst in body.insts() {
            let mut data = body[inst];
            self.types.note(data.ty);
            if let Some(&mut stated) = data.op.stated_type_mut() {
                self.types.note(stated);
            } else if let Some(id) = data.op.call_id() {
                let site = &body.calls[id];
                self.types.note(site.signature);
                self.attributes.note(site.attrs);
                site.bundles.iter().for_each(|bundle| _ = self.bundle_tags.add(bundle.tag.as_ref()));
            } else if let Some(access) = data.op.access().filter(|access| access.ordering.is_some()) {
                self.scopes.add(access.scope);
            }
            body.operands(inst).iter().for_each(|&operand| self.operand(body, operand));
            self.attachments(body.attachments(inst));
            if let Some(id) = body.location_ids[inst].filter(|&id| last_location.replace(id) != Some(id)) {
                let location = &body.locations[id];
                self.metadata.note(location.scope);
                location.inlined_at.inspect(|&outer| self.metadata.note(outer));
            }
        }
    }

    #[inline]
    fn operand(&mut self, body: &Body, operand: Value) {
        match operand.kind() {
            ValueKind::Const(constant) => self.constants.note(constant),
            ValueKind::Metadata(md) => self.metadata.note(md),
            ValueKind::Wrapped(id) => {
                let constants = body.wrapped[id].values().iter().filter_map(|value| value.as_const());
                constants.for_each(|constant| self.constants.note(constant));
            }
            _ => {}
        }
    }

    #[inline]
    fn attachments(&mut self, attachments: &[Attachment]) {
        for &Attachment { kind, node } in attachments {
            self.metadata.note(node);
            if !self.seen_kinds.contains(kind.index()) {
                self.seen_kinds.grow_and_insert(kind.index());
                self.attachment_kinds.push(kind);
            }
        }
    }
}
