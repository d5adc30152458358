//! Propagates a few bits per value backwards, from uses to definitions, across calls and private memory.

use fixedbitset::FixedBitSet;
use pointee_ir::{Body, Global, Op, Value, ValueKind};

use super::cells::Cell;
use super::program::{Program, Site};

/// The bits found so far. They only grow, so an instruction is visited a bounded number of times.
pub(super) struct Solver<'p> {
    program: &'p Program<'p>,
    /// By node.
    pub bits: Vec<u8>,
    /// The instructions that have been visited since what they depend on last changed.
    current: FixedBitSet,
    pending: Vec<Site>,
}

impl<'p> Solver<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let nodes = program.node_bound();
        Self { program, bits: vec![0; nodes], current: FixedBitSet::with_capacity(nodes), pending: Vec::new() }
    }

    /// Visits every instruction, and then [settles](Self::settle).
    pub fn solve(&mut self, mut visit: impl FnMut(&mut Self, &Body, Site)) {
        for (function, body) in self.program.module.bodies() {
            // Backwards, most instructions come after all their uses and need no second visit.
            for &inst in body.order.iter().rev().flat_map(|&block| body.blocks[block].iter().rev()) {
                if !matches!(body[inst].op, Op::Debug(_)) {
                    let site = Site { function, inst };
                    self.current.insert(self.program.inst_node(site));
                    visit(self, body, site);
                }
            }
        }
        self.settle(visit);
    }

    /// Visits again each instruction whose result, callee's parameter, cell or function's result has gained a bit.
    pub fn settle(&mut self, mut visit: impl FnMut(&mut Self, &Body, Site)) {
        let program = self.program;
        while let Some(site) = self.pending.pop() {
            self.current.insert(program.inst_node(site));
            visit(self, program.body(site.function), site);
        }
    }

    /// Adds bits to a parameter or instruction.
    #[inline]
    pub fn raise(&mut self, function: Global, value: Value, bits: u8) {
        let program = self.program;
        match value.kind() {
            ValueKind::Inst(inst) => {
                let site = Site { function, inst };
                self.raise_node(program.inst_node(site), bits, [site]);
            }
            ValueKind::Param(param) => {
                let node = program.param_node(function, param.index());
                self.raise_node(node, bits, program.callers(function).iter().copied());
            }
            _ => {}
        }
    }

    pub fn raise_cell(&mut self, cell: Cell, bits: u8) {
        let program = self.program;
        self.raise_node(program.cell_node(cell), bits, program.cells.stores(cell).iter().copied());
    }

    pub fn raise_result(&mut self, function: Global, bits: u8) {
        let program = self.program;
        self.raise_node(program.result_node(function), bits, program.returns(function));
    }

    #[inline]
    fn raise_node(&mut self, node: usize, bits: u8, dependents: impl IntoIterator<Item = Site>) {
        if bits & !self.bits[node] == 0 {
            return;
        }
        self.bits[node] |= bits;
        for site in dependents {
            let node = self.program.inst_node(site);
            if self.current.contains(node) {
                self.current.remove(node);
                self.pending.push(site);
            }
        }
    }
}
