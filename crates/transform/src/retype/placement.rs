//! Where new instructions go. They are collected by place while a body is typed, and spliced in at the end.

use foldhash::HashMap;
use pointee_ir::{Block, Body, Cfg, Edit, Inst, Module, Op};
use smallvec::SmallVec;

use crate::detour::Detours;

/// A place in a body.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// At the start of the function, after its allocas.
    Entry,
    Before(Inst),
    /// After an instruction and any phis, pads and allocas that follow it.
    After(Inst),
    /// On the way from a terminator to one of its successors.
    Edge(Inst, Block),
}

/// The instructions that wait for their place in a body.
#[derive(Default)]
pub(super) struct Additions {
    waiting: HashMap<Place, SmallVec<Inst, 4>>,
    /// The instructions that some place names, which spares the others a look-up.
    marked: Vec<bool>,
    on_edges: bool,
}

impl Additions {
    pub fn add(&mut self, place: Place, inst: Inst) {
        self.waiting.entry(place).or_default().push(inst);
        match place {
            Place::Before(anchor) | Place::After(anchor) => {
                self.marked.resize(self.marked.len().max(anchor.index() + 1), false);
                self.marked[anchor.index()] = true;
            }
            Place::Edge(..) => self.on_edges = true,
            Place::Entry => {}
        }
    }

    fn take(&mut self, place: Place) -> SmallVec<Inst, 4> {
        self.waiting.remove(&place).unwrap_or_default()
    }

    pub fn splice(mut self, module: &Module, body: &mut Body) {
        if self.waiting.is_empty() {
            return;
        }
        if self.on_edges {
            self.settle_edges(module, body);
        }
        let mut due = self.take(Place::Entry).into_vec();
        body.rewrite(module, |builder, inst| {
            let op = builder.body[inst].op;
            let stays_ahead = matches!(op, Op::Phi | Op::Alloca { .. }) || op.is_pad() && !op.is_terminator();
            let marked = self.marked.get(inst.index()) == Some(&true);
            if marked {
                due.extend(self.take(Place::Before(inst)));
            }
            if !stays_ahead && !due.is_empty() {
                builder.body.blocks[builder.block].append(&mut due);
            }
            if marked {
                due.extend(self.take(Place::After(inst)));
            }
            Edit::Keep
        });
    }

    /// Moves what waits on an edge to the start of its target, or to a new block if the target has other ways in.
    fn settle_edges(&mut self, module: &Module, body: &mut Body) {
        let cfg = Cfg::new(body);
        let mut detours = Detours::default();
        for from in std::mem::take(&mut body.order) {
            body.order.push(from);
            let Some(terminator) = body.terminator(from) else { continue };
            for &to in cfg.successors(from) {
                let Some(insts) = self.waiting.remove(&Place::Edge(terminator, to)) else { continue };
                if cfg.predecessors(to).len() == 1 && body.phis(to).is_empty() {
                    insts.into_iter().for_each(|inst| self.add(Place::Before(body.blocks[to][0]), inst));
                    continue;
                }
                detours.add(module, body, from, to, &insts);
            }
        }
        detours.finish(body);
    }
}
