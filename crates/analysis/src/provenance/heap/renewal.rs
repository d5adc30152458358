//! Where an allocation may run again, and whether an earlier block is still wanted there.
//!
//! Threads need no rule of their own. Without a data race, another thread's allocation is ordered against this
//! one's accesses by a call out of sight or an atomic operation, which is also where a callback could run it.

use foldhash::HashSet;
use pointee_ir::{Block, Global, Inst, Op, Value};

use super::holders::Holders;
use super::{Hindrance, Verdict};
use crate::provenance::callee::{Target, Traits};
use crate::provenance::cells::Cell;
use crate::provenance::library::Routine;
use crate::provenance::program::{Program, Site};
use crate::provenance::role::Role;
use crate::provenance::scan::each_part;

/// What the call graph says whatever the allocation.
pub(super) struct Calls {
    /// The functions that only the start of the program runs from outside: `main` and constructors.
    pub startup: HashSet<Global>,
    /// The functions that call `setjmp` or its kin.
    pub resumable: HashSet<Global>,
    /// The functions that let other code run: code out of sight, or another thread.
    yielding: HashSet<Global>,
    /// The functions that code out of sight can get to run.
    exposed: HashSet<Global>,
}

impl Calls {
    pub fn new(program: &Program<'_>) -> Self {
        let module = program.module;
        let mut startup: HashSet<_> =
            module.find("main").filter(|&main| program.mentions(main) == 0).into_iter().collect();
        for list in module.find("llvm.global_ctors").into_iter().flat_map(|list| module[list].operands()) {
            let only_here = |&global: &Global| module[global].linkage.is_local() && program.mentions(global) == 1;
            each_part(module, list, &mut |part| startup.extend(part.as_global().filter(only_here)));
        }
        let (mut resumable, mut yielding) = (HashSet::default(), Vec::new());
        let mut callees = vec![Vec::new(); module.global_bound()];
        for (function, body) in module.bodies() {
            let sites = || body.insts().map(|inst| Site { function, inst });
            resumable.extend(sites().any(|site| returns_twice(program, site)).then_some(function));
            yielding.extend(sites().any(|site| yields_itself(program, site)).then_some(function));
            program.callers(function).iter().for_each(|call| callees[call.function.index()].push(function));
        }
        let entries = module.bodies().map(|(function, _)| function);
        let entries = entries.filter(|function| program.is_open(*function) && !startup.contains(function));
        let exposed = closure(entries, |function| callees[function.index()].iter().copied());
        Self { yielding: with_callers(program, yielding), exposed, startup, resumable }
    }

    fn yields(&self, program: &Program<'_>, site: Site) -> bool {
        runs_one_of(program, site, &self.yielding) || yields_itself(program, site)
    }
}

fn closure<I: Iterator<Item = Global>>(
    start: impl IntoIterator<Item = Global>,
    neighbours: impl Fn(Global) -> I,
) -> HashSet<Global> {
    let (mut reached, mut pending) = (HashSet::default(), Vec::from_iter(start));
    while let Some(function) = pending.pop() {
        if reached.insert(function) {
            pending.extend(neighbours(function));
        }
    }
    reached
}

fn with_callers(program: &Program<'_>, functions: impl IntoIterator<Item = Global>) -> HashSet<Global> {
    closure(functions, |function| program.callers(function).iter().map(|call| call.function))
}

fn runs_one_of(program: &Program<'_>, site: Site, functions: &HashSet<Global>) -> bool {
    matches!(program.target(site), Some(Target::Body(callee)) if functions.contains(&callee))
}

fn call_traits(program: &Program<'_>, site: Site) -> Traits {
    let call = program.body(site.function).call(site.inst);
    call.map_or(Traits::empty(), |call| program.callees.promises(program.module, call).function())
}

fn returns_twice(program: &Program<'_>, site: Site) -> bool {
    program.target(site) == Some(Target::Library(Routine::Setjmp))
        || call_traits(program, site).contains(Traits::RETURNS_TWICE)
}

/// Whether an instruction, without the bodies that it calls, may synchronise, call back, throw or jump away.
fn yields_itself(program: &Program<'_>, site: Site) -> bool {
    match program.target(site) {
        None => program.op(site).access().is_some_and(|access| access.ordering.is_some()),
        Some(Target::Body(_)) => false,
        Some(Target::Library(Routine::Allocator(allocator))) => allocator.runs_handler,
        Some(Target::Library(routine)) => routine == Routine::Setjmp,
        Some(Target::Unknown)
            if program.callee(site).is_some_and(|callee| !program.module[callee].is_declaration()) =>
        {
            true
        }
        Some(Target::Unknown) => {
            let traits = call_traits(program, site);
            let keeps_to_itself = traits.contains(Traits::NO_CALLBACK | Traits::NO_SYNC)
                || traits.contains(Traits::NO_READ | Traits::NO_WRITE);
            !keeps_to_itself || !traits.contains(Traits::NO_UNWIND) || traits.contains(Traits::NO_RETURN)
        }
    }
}

/// One allocation that may run more than once.
pub(super) struct Renewal<'a> {
    pub program: &'a Program<'a>,
    pub allocation: Site,
    pub home: Cell,
    calls: &'a Calls,
    /// The functions that may run it.
    renewers: HashSet<Global>,
}

impl<'a> Renewal<'a> {
    pub fn new(program: &'a Program<'a>, calls: &'a Calls, allocation: Site, home: Cell) -> Self {
        Self { program, allocation, home, calls, renewers: with_callers(program, [allocation.function]) }
    }

    /// Whether threads may meet at the home with no other synchronisation, and so at any instruction.
    pub fn home_is_atomic(&self) -> bool {
        let mut accesses = self.program.cells.stores(self.home).iter().chain(self.program.cells.loads(self.home));
        accesses.any(|&site| yields_itself(self.program, site))
    }

    /// Whether the allocation may run during an instruction, or between its first return and a second.
    fn renews(&self, site: Site) -> bool {
        let is_exposed = |site: Site| self.calls.exposed.contains(&site.function);
        site == self.allocation
            || runs_one_of(self.program, site, &self.renewers)
            || returns_twice(self.program, site)
            || (is_exposed(site) || is_exposed(self.allocation)) && self.calls.yields(self.program, site)
    }

    pub fn is_new_block(&self, function: Global, value: Value) -> bool {
        function == self.allocation.function && self.program.original(function, value) == self.allocation.inst.into()
    }

    /// For a block that ends by testing a pointer: that pointer, and where control goes if it is null and if not.
    pub fn null_branch(&self, function: Global, block: Block) -> Option<(Value, Block, Block)> {
        let body = self.program.body(function);
        let branch = body.terminator(block).filter(|&inst| body[inst].op == Op::Br)?;
        let &[condition, then, otherwise] = body.operands(branch) else { return None };
        let (pointer, if_null) = self.program.null_test(Site { function, inst: condition.as_inst()? })?;
        let (null, not_null) = if if_null { (then, otherwise) } else { (otherwise, then) };
        Some((pointer, null.as_block()?, not_null.as_block()?))
    }

    /// Checks that after the allocation the home is overwritten before anything can read the earlier block from it.
    pub fn check_handover(&self) -> Verdict<()> {
        let (program, Site { function, inst }) = (self.program, self.allocation);
        let (body, shape) = (program.body(function), program.shape(function));
        let readers = std::cell::LazyCell::new(|| {
            with_callers(program, program.cells.loads(self.home).iter().map(|load| load.function))
        });
        let mut pending = vec![(shape.block(inst), shape.position(inst) + 1)];
        let mut entered = HashSet::default();
        'paths: while let Some((block, start)) = pending.pop() {
            for site in body.blocks[block][start..].iter().map(|&inst| Site { function, inst }) {
                let (op, at_home) = (program.op(site), program.cell(site) == Some(self.home));
                if at_home && matches!(op, Op::Store(_)) {
                    continue 'paths;
                }
                let leaves = op.is_terminator() && op != Op::Unreachable && shape.cfg.successors(block).is_empty();
                let calls_reader =
                    matches!(program.target(site), Some(Target::Body(callee)) if readers.contains(&callee));
                if at_home || leaves || calls_reader || self.renews(site) || self.calls.yields(program, site) {
                    return Err((Hindrance::TwoAlive, site));
                }
            }
            // A static object is never null, and getting it never throws.
            let sure = match self.null_branch(function, block) {
                Some((pointer, _, not_null)) if self.is_new_block(function, pointer) => Some(not_null),
                _ if body.terminator(block) == Some(inst) => body.successors(block).next(),
                _ => None,
            };
            let successors = shape.cfg.successors(block).iter().filter(|&&next| sure.is_none_or(|sure| sure == next));
            pending.extend(successors.filter(|&&next| entered.insert(next)).map(|&next| (next, 0)));
        }
        Ok(())
    }

    /// Checks that no value or local variable carries a block past a point where the allocation may run.
    pub fn check_lifetimes(&self, holders: &Holders) -> Verdict<()> {
        let (program, atomic) = (self.program, self.home_is_atomic());
        // The loads of each local variable that are needed, in the order that the variables are met.
        let mut loads = Vec::new();
        for &(function, value) in &holders.values {
            let (body, mut needed) = (program.body(function), Vec::new());
            for (site, position) in program.uses(function, value) {
                let role = program.role(site, position);
                if role == Role::Inert || program.null_test(site).is_some() {
                    continue;
                }
                let publishes = role == Role::Stored(self.home);
                let used_meanwhile = matches!(role, Role::Released(_)) && self.renews(site);
                if used_meanwhile || atomic && !publishes && role != Role::Copied {
                    return Err((Hindrance::TwoAlive, site));
                }
                // A phi needs its value at the end of the block that the value comes from.
                let from = body.operands(site.inst).get(position + 1).filter(|_| body[site.inst].op == Op::Phi);
                needed.push(match from.and_then(|from| from.as_block()) {
                    Some(from) => (from, body.blocks[from].len()),
                    None => self.before(site),
                });
            }
            let site = value.as_inst().map(|inst| Site { function, inst }).filter(|_| !needed.is_empty());
            loads.extend(site.and_then(|site| Some((program.cell(site).filter(|&cell| cell != self.home)?, site))));
            self.look_back(function, needed, |inst| value == inst.into())?;
        }
        loads.sort_by_key(|&(cell, _)| cell.index());
        for variable in loads.chunk_by(|a, b| a.0 == b.0) {
            let (cell, Site { function, .. }) = variable[0];
            let is_store = |site| program.cell(site) == Some(cell) && matches!(program.op(site), Op::Store(_));
            let needed = variable.iter().map(|&(_, load)| self.before(load)).collect();
            self.look_back(function, needed, |inst| is_store(Site { function, inst }))?;
        }
        Ok(())
    }

    /// The point just before an instruction: its block, and how many instructions of that come first.
    pub fn before(&self, site: Site) -> (Block, usize) {
        let shape = self.program.shape(site.function);
        (shape.block(site.inst), shape.position(site.inst))
    }

    /// Checks that the allocation cannot run on any path to some points, from a `source` or else from the entry.
    pub fn look_back(
        &self,
        function: Global,
        mut points: Vec<(Block, usize)>,
        is_source: impl Fn(Inst) -> bool,
    ) -> Verdict<()> {
        let (body, shape) = (self.program.body(function), self.program.shape(function));
        let mut passed = HashSet::default();
        'paths: while let Some((block, end)) = points.pop() {
            for &inst in body.blocks[block][..end].iter().rev() {
                if is_source(inst) || !passed.insert(inst) {
                    continue 'paths;
                }
                if self.renews(Site { function, inst }) {
                    return Err((Hindrance::TwoAlive, Site { function, inst }));
                }
            }
            points.extend(shape.cfg.predecessors(block).iter().map(|&from| (from, body.blocks[from].len())));
        }
        Ok(())
    }
}
