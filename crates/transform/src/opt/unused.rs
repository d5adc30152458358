//! Removing what a pass has left without a use.

use pointee_ir::{Body, Edit, Inst, Intrinsic, Module, Op, Value};

/// Removes those of some values that nothing uses and that have no effect, and then likewise their operands.
pub(super) fn remove_unused(module: &Module, body: &mut Body, mut suspects: Vec<Value>) {
    // An instruction that is in no block, or is found to be dead, has no count.
    let mut uses = vec![None; body.inst_bound()];
    body.insts().for_each(|inst| uses[inst.index()] = Some(0u32));
    let operands = |inst| body.operands(inst).iter().filter_map(|operand| operand.as_inst());
    for used in body.insts().flat_map(operands) {
        uses[used.index()] = uses[used.index()].map(|count| count + 1);
    }
    while let Some(suspect) = suspects.pop() {
        if let Some(dead) =
            suspect.as_inst().filter(|&inst| uses[inst.index()] == Some(0) && is_pure(module, body, inst))
        {
            uses[dead.index()] = None;
            for used in operands(dead) {
                uses[used.index()] = uses[used.index()].map(|count| count - 1);
                suspects.push(used.into());
            }
        }
    }
    // Debug records may still name a value, and then say that it is gone.
    body.rewrite(module, |builder, inst| match uses[inst.index()] {
        Some(_) => Edit::Keep,
        None => Edit::Replace(module.undef(builder.body[inst].ty)),
    });
}

fn is_pure(module: &Module, body: &Body, inst: Inst) -> bool {
    match body[inst].op {
        Op::Cast(_) | Op::Binary(_) | Op::ICmp(_) | Op::Select | Op::Phi | Op::Gep { .. } => true,
        Op::Call(_) => module.called_intrinsic(body, inst) == Some(Intrinsic::Ptrmask),
        _ => false,
    }
}
