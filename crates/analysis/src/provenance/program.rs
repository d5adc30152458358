//! The index of a module that the analyses share: who calls whom, which memory is private, where the casts are.

use std::ops::Range;
use std::sync::OnceLock;

use pointee_ir::{Body, CastOp, Global, Inst, Module, Op, PointerSpec, Type, Uses, Value, ValueKind};
use rayon::prelude::*;

use super::callee::{Callees, Target};
use super::cells::{Cell, Cells};
use super::scan::Scan;
use super::shape::Shape;

/// An instruction of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub function: Global,
    pub inst: Inst,
}

/// A `ptrtoint`, `ptrtoaddr` or `inttoptr`: an instruction, or a constant expression at one of its uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cast {
    pub op: CastOp,
    /// The function or other global that has it.
    pub global: Global,
    /// The instruction that is the cast or has it in an operand. One in an initializer has none.
    pub inst: Option<Inst>,
    /// For a constant that is a whole operand of that instruction, which one.
    pub position: Option<u32>,
    pub result: Value,
    pub operand: Value,
    /// The address space of its pointer.
    pub space: u32,
    /// The width of its integer.
    pub bits: u32,
}

impl Cast {
    pub fn site(&self) -> Option<Site> {
        self.inst.map(|inst| Site { function: self.global, inst })
    }

    /// Whether it takes a pointer rather than makes one.
    pub fn is_to_integer(&self) -> bool {
        self.op != CastOp::IntToPtr
    }

    /// The layout of its pointer.
    pub fn pointer(&self, module: &Module) -> PointerSpec {
        module.data_layout().pointer(self.space)
    }
}

/// A module, indexed for the analyses of this family.
pub struct Program<'m> {
    pub module: &'m Module,
    pub(super) callees: Callees,
    pub(super) cells: Cells,
    globals: Vec<Entry>,
    casts: Vec<Cast>,
    /// The cell that each load and store accesses, by node.
    accessed: Vec<Option<Cell>>,
    no_body: Body,
}

/// What is known of one global.
#[derive(Default)]
struct Entry {
    /// The nodes of a function are its result, its parameters and its instructions, in that order.
    first_node: usize,
    first_inst_node: usize,
    /// How often it is named other than to be called, loaded or stored.
    mentions: usize,
    callers: Vec<Site>,
    returns: Vec<Inst>,
    casts: Range<usize>,
    shape: OnceLock<Box<Shape>>,
    uses: OnceLock<Box<Uses>>,
}

impl<'m> Program<'m> {
    /// Indexes a valid module.
    pub fn new(module: &'m Module) -> Self {
        let callees = Callees::new(module);
        let mut scans: Vec<_> =
            module.par_bodies().map(|(function, body)| Scan::of_body(module, &callees, function, body)).collect();
        scans.push(Scan::of_globals(module));

        let mut globals: Vec<_> = std::iter::repeat_with(Entry::default).take(module.global_bound()).collect();
        let (mut nodes, mut first_cast) = (0, 0);
        for ((function, body), scan) in module.bodies().zip(&mut scans) {
            let entry = &mut globals[function.index()];
            (entry.first_node, entry.first_inst_node) = (nodes, nodes + 1 + body.params.len());
            entry.returns = std::mem::take(&mut scan.returns);
            entry.casts = first_cast..first_cast + scan.casts.len();
            (nodes, first_cast) = (entry.first_inst_node + body.inst_bound(), entry.casts.end);
        }
        let (mut cells, mut casts, mut shared) = (Cells::default(), Vec::new(), Vec::new());
        for mut scan in scans {
            scan.mentioned.iter().for_each(|global| globals[global.index()].mentions += 1);
            scan.calls.iter().for_each(|&(callee, site)| globals[callee.index()].callers.push(site));
            cells.append(scan.cells);
            casts.append(&mut scan.casts);
            shared.append(&mut scan.global_touches);
        }
        shared.retain(|touch| touch.object.as_global().is_some_and(|global| globals[global.index()].mentions == 0));
        cells.append(Cells::new(module, shared));

        let mut accessed = vec![None; nodes];
        for (cell, site) in cells.accesses() {
            accessed[globals[site.function.index()].first_inst_node + site.inst.index()] = Some(cell);
        }
        Self { module, callees, cells, globals, casts, accessed, no_body: Body::default() }
    }

    /// Every cast between a pointer and an integer: those of each function in order, then those of initializers.
    pub fn casts(&self) -> &[Cast] {
        &self.casts
    }

    /// The casts in the body of one function, in order.
    pub fn casts_in(&self, function: Global) -> &[Cast] {
        &self.casts[self.globals[function.index()].casts.clone()]
    }

    #[inline]
    pub(super) fn body(&self, function: Global) -> &Body {
        self.module.body(function).unwrap_or(&self.no_body)
    }

    #[inline]
    pub(super) fn op(&self, site: Site) -> Op {
        self.body(site.function)[site.inst].op
    }

    #[inline]
    pub(super) fn operands(&self, site: Site) -> &[Value] {
        self.body(site.function).operands(site.inst)
    }

    pub(super) fn type_of(&self, function: Global, value: Value) -> Type {
        self.module.type_of(self.body(function), value)
    }

    pub(super) fn shape(&self, function: Global) -> &Shape {
        self.globals[function.index()].shape.get_or_init(|| Box::new(Shape::new(self.body(function))))
    }

    /// Each instruction that uses a value, with the position of the operand.
    pub(super) fn uses(&self, function: Global, value: Value) -> impl Iterator<Item = (Site, usize)> {
        let uses = self.globals[function.index()].uses.get_or_init(|| Box::new(Uses::new(self.body(function))));
        uses.of(value).iter().map(move |usage| (Site { function, inst: usage.user }, usage.operand as usize))
    }

    /// The calls that are sure to run a function's body.
    pub(super) fn callers(&self, function: Global) -> &[Site] {
        &self.globals[function.index()].callers
    }

    /// The instructions that return a value from a function.
    pub(super) fn returns(&self, function: Global) -> impl Iterator<Item = Site> {
        self.globals[function.index()].returns.iter().map(move |&inst| Site { function, inst })
    }

    pub(super) fn mentions(&self, global: Global) -> usize {
        self.globals[global.index()].mentions
    }

    /// Whether a function may have callers besides its [`callers`](Self::callers).
    #[inline]
    pub(super) fn is_open(&self, function: Global) -> bool {
        self.mentions(function) > 0 || !self.module[function].linkage.is_local()
    }

    /// Whether a function has a body that the linker cannot replace.
    pub(super) fn has_final_body(&self, function: Global) -> bool {
        self.callees.of(function) == Target::Body(function)
    }

    /// The private memory that a load or store accesses.
    #[inline]
    pub(super) fn cell(&self, site: Site) -> Option<Cell> {
        self.accessed[self.inst_node(site)]
    }

    /// What a load must give, because it reads a local variable that is assigned once, and earlier.
    pub(super) fn forwarded(&self, load: Site) -> Option<Value> {
        let cell = self.cell(load).filter(|&cell| self.cells[cell].is_local_variable())?;
        let &[store] = self.cells.stores(cell) else { return None };
        self.shape(load.function).precedes(store.inst, load.inst).then(|| self.operands(store)[0])
    }

    /// A value without the pointer `bitcast`s and the [forwarded](Self::forwarded) loads that merely repeat it.
    pub(super) fn original(&self, function: Global, mut value: Value) -> Value {
        // Unreachable code can repeat itself for ever.
        const MAX_COPIES: usize = 16;
        for _ in 0..MAX_COPIES {
            let Some(site) = value.as_inst().map(|inst| Site { function, inst }) else { break };
            let source = match self.op(site) {
                Op::Cast(CastOp::BitCast) if self.module.types.is_pointer(self.type_of(function, value)) => {
                    Some(self.operands(site)[0])
                }
                Op::Load(_) => self.forwarded(site),
                _ => None,
            };
            let Some(source) = source else { break };
            value = source;
        }
        value
    }

    /// The operation behind an instruction or a constant expression.
    pub(super) fn operation(&self, function: Global, value: Value) -> Option<(Op, &[Value])> {
        match value.as_inst() {
            Some(inst) => Some((self.op(Site { function, inst }), self.operands(Site { function, inst }))),
            None => super::scan::expression(self.module, value),
        }
    }
}

/// Nodes: one dense numbering of all that can hold a value, for side tables.
impl Program<'_> {
    pub(super) fn node_bound(&self) -> usize {
        self.accessed.len() + self.cells.count()
    }

    /// The node of a parameter or instruction.
    #[inline]
    pub(super) fn node(&self, function: Global, value: Value) -> Option<usize> {
        match value.kind() {
            ValueKind::Inst(inst) => Some(self.inst_node(Site { function, inst })),
            ValueKind::Param(param) => Some(self.param_node(function, param.index())),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn inst_node(&self, site: Site) -> usize {
        self.globals[site.function.index()].first_inst_node + site.inst.index()
    }

    #[inline]
    pub(super) fn param_node(&self, function: Global, position: usize) -> usize {
        self.result_node(function) + 1 + position
    }

    #[inline]
    pub(super) fn result_node(&self, function: Global) -> usize {
        self.globals[function.index()].first_node
    }

    #[inline]
    pub(super) fn cell_node(&self, cell: Cell) -> usize {
        self.accessed.len() + cell.index()
    }
}
