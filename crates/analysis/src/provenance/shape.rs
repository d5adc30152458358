//! The control flow of one function, worked out when an analysis first asks for it.

use pointee_ir::{Block, Body, Cfg, Dominators, Inst};

pub(super) struct Shape {
    pub cfg: Cfg,
    pub dominators: Dominators,
    /// The reachable blocks in reverse postorder.
    pub order: Vec<Block>,
    /// The block of each instruction, and its position there.
    positions: Vec<(Block, u32)>,
    in_cycle: Vec<bool>,
}

impl Shape {
    pub fn new(body: &Body) -> Self {
        let cfg = Cfg::new(body);
        let order = cfg.reverse_postorder();
        let dominators = Dominators::new(&cfg);
        let mut positions = vec![(Block::at(0), 0); body.inst_bound()];
        for &block in &body.order {
            body.blocks[block].iter().zip(0..).for_each(|(inst, position)| positions[inst.index()] = (block, position));
        }

        // Kosaraju: in this order, the unclaimed blocks that reach a block are its strongly connected component.
        let (mut in_cycle, mut claimed) = (vec![false; body.blocks.len()], vec![false; body.blocks.len()]);
        let mut pending = Vec::new();
        for &head in &order {
            if !claimed[head.index()] {
                pending.extend(cfg.predecessors(head));
            }
            while let Some(block) = pending.pop() {
                if dominators.is_reachable(block) && !std::mem::replace(&mut claimed[block.index()], true) {
                    in_cycle[block.index()] = true;
                    pending.extend(cfg.predecessors(block));
                }
            }
            claimed[head.index()] = true;
        }
        Self { cfg, dominators, order, positions, in_cycle }
    }

    pub fn block(&self, inst: Inst) -> Block {
        self.positions[inst.index()].0
    }

    pub fn position(&self, inst: Inst) -> usize {
        self.positions[inst.index()].1 as usize
    }

    /// Whether an instruction can run twice in one call.
    pub fn repeats(&self, inst: Inst) -> bool {
        self.in_cycle[self.block(inst).index()]
    }

    /// Whether every path to `later` passes `earlier`, and there is such a path.
    pub fn precedes(&self, earlier: Inst, later: Inst) -> bool {
        let (above, below) = (self.block(earlier), self.block(later));
        self.dominators.is_reachable(below)
            && self.dominators.dominates(above, below)
            && (above != below || self.position(earlier) < self.position(later))
    }
}
