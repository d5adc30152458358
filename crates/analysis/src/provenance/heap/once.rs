//! Two proofs that an allocation runs at most once, after which its block may be kept for as long as the program likes.

use foldhash::HashSet;
use pointee_ir::{Inst, Op};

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
    let (mut pending, mut asked, mut stretches) = (vec![renewal.allocation], HashSet::default(), Vec::new());
    while let Some(site) = pending.pop() {
        let guard = guard(renewal, site);
        match guard {
            None if program.is_open(site.function) => return false,
            None if asked.insert(site.function) => pending.extend(program.callers(site.function)),
            _ => {}
        }
        stretches.push((guard, site));
    }
    // The allocation must not run between the test and itself.
    stretches.into_iter().all(|(guard, site)| {
        renewal.look_back(site.function, vec![renewal.before(site)], |inst| Some(inst) == guard).is_ok()
    })
}

/// The nearest load of the home that must have given null for control to reach an instruction.
fn guard(renewal: &Renewal<'_>, Site { function, inst }: Site) -> Option<Inst> {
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
