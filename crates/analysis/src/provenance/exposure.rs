//! What becomes of the integer that a cast takes from a pointer, and so whether the cast must expose provenance.

use foldhash::HashSet;
use pointee_ir::{Block, Body, CastOp, Global, Op, Value};

use super::callee::Target;
use super::difference::Bases;
use super::program::{Cast, Program, Site};
use super::role::Role;
use super::solver::Solver;

bitflags::bitflags! {
    /// What may become of an integer. A cast whose integer has no fate need not expose its pointer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Fate: u8 {
        /// A pointer is computed from it.
        const POINTER = 1 << 0;
        /// A test of it decides which integer becomes a pointer, or whether one does.
        const STEERS = 1 << 1;
        /// It is stored in memory that is not private.
        const STORED = 1 << 2;
        /// It is handed to code out of sight.
        const PASSED = 1 << 3;
        /// It is returned to callers out of sight.
        const RETURNED = 1 << 4;
        /// It is part of a larger constant or of an initializer.
        const EMBEDDED = 1 << 5;
        /// A pointer is made from a `ptrtoaddr`, and may rely on this cast for its provenance.
        const RELIED_ON = 1 << 6;
    }
}

impl Fate {
    fn at(bits: &[u8], node: usize) -> Self {
        Self::from_bits_retain(bits[node])
    }

    /// The fate of what is tested to get a value with this fate: the outcome of a test is free to leave sight.
    fn of_test(self) -> Self {
        if self.intersects(Self::POINTER | Self::STEERS) { Self::STEERS } else { Self::empty() }
    }
}

/// The fate of every integer in a module.
pub struct Exposure<'p> {
    program: &'p Program<'p>,
    bits: Vec<u8>,
    /// Whether some `ptrtoaddr` becomes a pointer, which only another cast's exposure can make valid.
    borrows_exposure: bool,
}

impl<'p> Exposure<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let mut steering = HashSet::default();
        let mut visit = |solver: &mut Solver<'_>, body: &Body, site| spread(program, solver, &mut steering, body, site);
        let mut solver = Solver::new(program);
        solver.solve(&mut visit);
        for (function, value) in compared_with_future_pointers(program, &solver.bits) {
            solver.raise(function, value, Fate::STEERS.bits());
        }
        solver.settle(visit);

        let mut exposure = Self { program, bits: solver.bits, borrows_exposure: false };
        let mut addresses = program.casts().iter().filter(|cast| cast.op == CastOp::PtrToAddr);
        exposure.borrows_exposure = addresses.any(|cast| exposure.fate(cast).contains(Fate::POINTER));
        exposure
    }

    /// What may become of the result of a `ptrtoint` or `ptrtoaddr`.
    pub fn fate(&self, cast: &Cast) -> Fate {
        let program = self.program;
        let Some(site) = cast.site() else { return Fate::EMBEDDED };
        let own = match cast.position {
            Some(position) => fate_of_use(program, &self.bits, program.body(site.function), site, position as usize),
            None if cast.result.is_constant() => Fate::EMBEDDED,
            None => self.fate_of_result(site),
        };
        if own.is_empty() && self.borrows_exposure { Fate::RELIED_ON } else { own }
    }

    pub(super) fn fate_of_result(&self, site: Site) -> Fate {
        Fate::at(&self.bits, self.program.inst_node(site))
    }

    /// Whether a `ptrtoint` can become a `ptrtoaddr`: its integer has no fate, its bits above the address are
    /// unused, and its pointer is stable.
    pub fn needs_only_address(&self, cast: &Cast) -> bool {
        cast.op == CastOp::PtrToInt
            && !cast.pointer(self.program.module).unstable
            && self.fate(cast).is_empty()
            && !self.program.uses_high_bits(cast)
    }
}

/// Hands the fate of an instruction's result on to what it is made from.
#[inline]
fn spread(
    program: &Program<'_>,
    solver: &mut Solver<'_>,
    steering: &mut HashSet<(Global, Block)>,
    body: &Body,
    site: Site,
) {
    let (op, result) = (body[site.inst].op, solver.bits[program.inst_node(site)]);
    match op {
        _ if result == 0 => {}
        Op::Load(_) => {
            program.cell(site).into_iter().for_each(|cell| solver.raise_cell(cell, result));
            // Looking an integer up in a table is a test of it.
            if let Some((Op::Gep { .. }, [_, indices @ ..])) =
                program.operation(site.function, body.operands(site.inst)[0])
            {
                let tested = Fate::from_bits_retain(result).of_test();
                indices.iter().for_each(|&index| solver.raise(site.function, index, tested.bits()));
            }
        }
        // An offset within one object says nothing of where the object is, but the indices that made it flow on.
        Op::Binary(_) => {
            if let Some(offset) = program.difference(site).filter(|difference| difference.bases == Bases::Shared) {
                [offset.left, offset.right].into_iter().for_each(|side| solver.raise(site.function, side, result));
                return;
            }
        }
        _ => {
            if let Some(Target::Body(callee)) = program.target(site) {
                solver.raise_result(callee, result);
            }
        }
    }
    // Whether these run, or where control came from, can decide a value as well as their operands do.
    let depends_on_path = matches!(op, Op::Phi | Op::Store(_) | Op::Ret) || op.call_id().is_some();
    let mut steers = op == Op::Cast(CastOp::IntToPtr);
    for (position, &operand) in body.operands(site.inst).iter().enumerate() {
        if operand.as_block().is_none() && (depends_on_path || !operand.is_constant()) {
            let mut fate = fate_of_use(program, &solver.bits, body, site, position);
            // A pointer that is only tested is no integer on its way back to being one.
            if fate.contains(Fate::STEERS) && program.module.types.is_pointer(program.module.type_of(body, operand)) {
                fate -= Fate::STEERS;
            }
            solver.raise(site.function, operand, fate.bits());
            steers |= depends_on_path && !fate.of_test().is_empty();
        }
    }
    if steers {
        steer_towards(program, solver, steering, site);
    }
}

/// Marks the condition of every branch that can lead to an instruction.
#[cold]
fn steer_towards(program: &Program<'_>, solver: &mut Solver<'_>, steering: &mut HashSet<(Global, Block)>, site: Site) {
    let (body, shape) = (program.body(site.function), program.shape(site.function));
    let mut pending = vec![shape.block(site.inst)];
    while let Some(block) = pending.pop() {
        if !steering.insert((site.function, block)) {
            continue;
        }
        for &predecessor in shape.cfg.predecessors(block) {
            let branch = body.terminator(predecessor);
            if let Some(branch) = branch.filter(|&inst| matches!(body[inst].op, Op::Br | Op::Switch | Op::IndirectBr)) {
                solver.raise(site.function, body.operands(branch)[0], Fate::STEERS.bits());
            }
            pending.push(predecessor);
        }
    }
}

/// The fate that one use gives its operand.
#[inline]
fn fate_of_use(program: &Program<'_>, bits: &[u8], body: &Body, site: Site, position: usize) -> Fate {
    let result = Fate::at(bits, program.inst_node(site));
    let when = |condition: bool, fate: Fate| if condition { fate } else { Fate::empty() };
    match program.role_in(body, site, position) {
        Role::Inert | Role::Access { volatile: false } => Fate::empty(),
        Role::Access { volatile: true } => Fate::PASSED,
        Role::Tested => result.of_test(),
        Role::Copied | Role::Derived | Role::ToInteger(_) => result,
        Role::ToPointer => Fate::POINTER,
        Role::Stored(cell) => {
            let is_pointer =
                || program.module.types.is_pointer(program.module.type_of(body, body.operands(site.inst)[0]));
            Fate::at(bits, program.cell_node(cell)) | when(program.cells[cell].punned && !is_pointer(), Fate::POINTER)
        }
        Role::Passed(callee, param) => Fate::at(bits, program.param_node(callee, param.index())),
        Role::Returned => {
            Fate::at(bits, program.result_node(site.function)) | when(program.is_open(site.function), Fate::RETURNED)
        }
        Role::Released(licence) => {
            let way = if body[site.inst].op.access().is_some() { Fate::STORED } else { Fate::PASSED };
            when(!licence.captures.other.is_empty(), way)
                | when(!licence.captures.returned.is_empty(), result)
                | result.of_test()
        }
    }
}

/// The integers that are compared with one that becomes a pointer. Where they are equal, either stands for the other.
fn compared_with_future_pointers(program: &Program<'_>, bits: &[u8]) -> Vec<(Global, Value)> {
    let mut found = Vec::new();
    for (function, body) in program.module.bodies() {
        let becomes_pointer = |value: Value| {
            let cell = value.as_inst().and_then(|inst| program.cell(Site { function, inst }));
            let node = cell.map(|cell| program.cell_node(cell)).or_else(|| program.node(function, value));
            node.is_some_and(|node| Fate::at(bits, node).contains(Fate::POINTER))
        };
        for inst in body.insts() {
            if let (Op::ICmp(_), &[left, right]) = (body[inst].op, body.operands(inst)) {
                let sides = [(left, right), (right, left)].into_iter();
                found.extend(sides.filter(|&(_, other)| becomes_pointer(other)).map(|(side, _)| (function, side)));
            }
        }
    }
    found
}
