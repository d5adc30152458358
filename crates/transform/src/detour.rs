//! Putting new blocks on the edges of a body.

use foldhash::{HashMap, HashSet};
use pointee_ir::{Block, Body, Builder, Inst, Module, Value};

/// The blocks that are to lie on edges, by the two ends of each. Repeated edges share one.
#[derive(Default)]
pub(crate) struct Detours(HashMap<(Block, Block), Block>);

impl Detours {
    /// Appends a block that holds `insts` and goes on to `to`.
    pub fn add(&mut self, module: &Module, body: &mut Body, from: Block, to: Block, insts: &[Inst]) {
        let location = body.terminator(from).and_then(|terminator| body.location_ids[terminator]);
        let block = body.append_block();
        body.blocks[block].extend(insts);
        Builder { module, body, block, location }.jump(to);
        self.0.insert((from, to), block);
    }

    /// Leads the edges through their blocks. The order of the work does not show in the result.
    pub fn finish(self, body: &mut Body) {
        let (sources, targets): (HashSet<Block>, HashSet<Block>) = self.0.keys().copied().unzip();
        for from in sources {
            let Some(terminator) = body.terminator(from) else { continue };
            for operand in body.operands_mut(terminator) {
                *operand =
                    operand.as_block().and_then(|to| self.0.get(&(from, to))).map_or(*operand, |&block| block.into());
            }
        }
        for to in targets {
            for phi in body.phis(to).to_vec() {
                let mut named = HashSet::default();
                let entries = body.incoming(phi).filter_map(|(value, from)| match self.0.get(&(from, to)) {
                    Some(&detour) => named.insert(detour).then_some([value, detour.into()]),
                    None => Some([value, from.into()]),
                });
                let operands: Vec<Value> = entries.flatten().collect();
                body.set_operands(phi, &operands);
            }
        }
    }
}
