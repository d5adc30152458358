//! Two proofs that an allocation runs at most once, after which its block may be kept for as long as the program likes.

use foldhash::HashSet;
use pointee_ir::Op;

use super::renewal::{Calls, Renewal};
use crate::provenance::program::{Program, Site};

/// Whether one chain of calls, none of them in a loop, leads to an instruction from the start of the program.
pub(super) fn is_reached_once(program: &Program<'_>, calls: &Calls, mut site: Site) -> bool {
    let mut chain = HashSet::default();
    while chain.insert(site.function) {
        let function = site.function;
        if program.shape(function).repeats(site.inst) || calls.resumable.contains(&function) {
            break;
        }
        match (program.callers(function), program.is_open(function)) {
            ([], open) => return !open || calls.startup.contains(&function),
            (&[caller], false) => site = caller,
            _ => break,
        }
    }
    false
}

/// Whether the allocation runs only while its home is null, which it never is again. The handover must be checked.
pub(super) fn is_guarded(renewal: &Renewal<'_>) -> bool {
    let program = renewal.program;
    let stores_block = |&store: &Site| renewal.is_new_block(store.function, program.operands(store)[0]);
    if renewal.home_is_atomic() || !program.cells.stores(renewal.home).iter().all(stores_block) {
        return false;
    }
    // A function without the test leaves it to all its callers.
    let (mut pending, mut asked) = (vec![renewal.allocation], HashSet::default());
    while let Some(site) = pending.pop() {
        let (function, guard) = (site.function, guard(renewal, site));
        let undisturbed = renewal.look_back(function, vec![renewal.before(site)], |inst| Some(inst) == guard).is_ok();
        if !undisturbed || guard.is_none() && program.is_open(function) {
            return false;
        }
        if guard.is_none() && asked.insert(function) {
            pending.extend(program.callers(function));
        }
    }
    true
}

/// The nearest load of the home that must have given null for control to reach an instruction.
fn guard(renewal: &Renewal<'_>, Site { function, inst }: Site) -> Option<pointee_ir::Inst> {
    let (program, shape) = (renewal.program, renewal.program.shape(function));
    let mut dominators = std::iter::successors(Some(shape.block(inst)), |&block| shape.dominators.immediate(block));
    dominators.find_map(|block| {
        let &[test] = shape.cfg.predecessors(block) else { return None };
        let (pointer, if_null, _) = renewal.null_branch(function, test)?;
        let load = Site { function, inst: program.original(function, pointer).as_inst()? };
        let reads_home = matches!(program.op(load), Op::Load(_)) && program.cell(load) == Some(renewal.home);
        (reads_home && if_null == block).then_some(load.inst)
    })
}
