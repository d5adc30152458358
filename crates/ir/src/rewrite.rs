//! Rewriting a body in one pass, whatever the number of instructions added, replaced or removed.

use cranelift_entity::SecondaryMap;

use crate::{Block, Body, Builder, Inst, Module, Value};

/// What becomes of an instruction that [`Body::rewrite`] visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// It stays, after whatever was built.
    Keep,
    /// It is dropped, or the visitor has [placed](Builder::place) it itself.
    Remove,
    /// It is dropped, and its uses and name go to this value. Uses are updated when the pass ends.
    Replace(Value),
}

impl Body {
    /// Visits each instruction in order, with a builder that stands just before it and has its location.
    ///
    /// The visitor may end the current block and [enter](Builder::enter) new ones; phis are kept right. It sees
    /// blocks that are not yet visited as they were, and the current one only up to where it stands.
    pub fn rewrite(&mut self, module: &Module, mut visit: impl FnMut(&mut Builder<'_>, Inst) -> Edit) {
        let first_new = self.inst_bound();
        let mut replacements = SecondaryMap::<Inst, Option<Value>>::new();
        let mut splits = Vec::new();
        let mut pending = Vec::new();
        for block in std::mem::take(&mut self.order) {
            pending.append(&mut self.blocks[block]);
            let mut builder = Builder::new(module, self, block);
            builder.enter(block);
            for inst in pending.drain(..) {
                builder.location = builder.body.location_ids[inst];
                match visit(&mut builder, inst) {
                    Edit::Keep => _ = builder.place(inst),
                    Edit::Remove => {}
                    Edit::Replace(value) => {
                        replacements[inst] = Some(value);
                        if let Some(new) = value.as_inst().filter(|new| new.index() >= first_new) {
                            builder.body.move_name(inst, new);
                        }
                    }
                }
            }
            if builder.block != block {
                splits.push((block, builder.block));
            }
        }
        self.redirect_phis(&splits, first_new);
        self.replace_uses(&replacements);
    }

    /// Makes the old phis name the block in which each of their predecessors now ends.
    fn redirect_phis(&mut self, splits: &[(Block, Block)], first_new: usize) {
        if splits.is_empty() {
            return;
        }
        let ends: SecondaryMap<Block, Option<Block>> = splits.iter().map(|&(start, end)| (start, Some(end))).collect();
        let phis: Vec<_> = self.order.iter().flat_map(|&block| self.phis(block)).copied().collect();
        for phi in phis.into_iter().filter(|phi| phi.index() < first_new) {
            for operand in self.operands_mut(phi).iter_mut().skip(1).step_by(2) {
                if let Some(end) = operand.as_block().and_then(|block| ends[block]) {
                    *operand = end.into();
                }
            }
        }
    }

    /// Replaces every use of some instructions, following chains of replacements.
    pub fn replace_uses(&mut self, replacements: &SecondaryMap<Inst, Option<Value>>) {
        if replacements.is_empty() {
            return;
        }
        let mut resolved = replacements.clone();
        let mut chain = Vec::new();
        for start in replacements.keys() {
            // Taking each link out ends the walk even on a cycle, which unreachable code can have.
            let mut end = Value::from(start);
            while let Some((inst, next)) = end.as_inst().and_then(|inst| Some((inst, resolved.get_mut(inst)?.take()?)))
            {
                chain.push(inst);
                end = next;
            }
            chain.drain(..).for_each(|inst| resolved[inst] = Some(end));
        }
        for value in self.values_mut() {
            if let Some(replacement) = value.as_inst().and_then(|inst| resolved[inst]) {
                *value = replacement;
            }
        }
    }
}
