//! Intrinsics that the translator takes, and makes invalid SPIR-V of.

use pointee_ir::{Align, BinaryOp, Body, Inst, Intrinsic, Module, Type, Value};

use crate::rewrite::{self, Site};
use crate::{Action, Outcome};

/// For a `llvm.memmove` of a known length it makes a variable in the middle of the function, so this makes its own.
pub(super) fn buffer_moves(module: &mut Module, outcome: &mut Outcome) {
    let length = |module: &Module, body: &Body, inst: Inst| {
        (module.called_intrinsic(body, inst) == Some(Intrinsic::Memmove))
            .then(|| module.as_unsigned(*body.operands(inst).get(3)?))
            .flatten()
    };
    rewrite::selected(
        module,
        outcome,
        |module, body, inst| length(module, body, inst).is_some(),
        |site| {
            let (module, operands) = (site.module, site.operands());
            if let Some(length @ 1..) = length(module, site.body, site.inst) {
                let slot = site.stack_slot(module.types.array(Type::I8, length), Align::ONE);
                let slot = site.pointing_to(slot, Type::I8);
                copy(site, [slot, operands[2], operands[3], operands[4]]);
                copy(site, [operands[1], slot, operands[3], operands[4]]);
            }
            site.replace(Action::Lowered.keyword("llvm.memmove"), operands[0])
        },
    )
}

fn copy(site: &mut Site<'_, '_>, arguments: [Value; 4]) {
    let overloads = arguments.map(|argument| site.type_of(argument));
    let name = Intrinsic::Memcpy.forms()[0].mangled(&site.module.types, &overloads[..3]);
    site.import(name, Type::VOID, &arguments);
}

/// `OpBitReverse` makes the module a shader, whose control flow must be structured.
pub(super) fn reverse_by_swaps(module: &mut Module, outcome: &mut Outcome) {
    let selects =
        |module: &Module, body: &Body, inst| module.called_intrinsic(body, inst) == Some(Intrinsic::Bitreverse);
    rewrite::selected(module, outcome, selects, |site| {
        let (module, ty, value) = (site.module, site.body[site.inst].ty, site.operands()[1]);
        let bits = module.types.int_bits(module.types.scalar(ty)).unwrap_or(1);
        let reversed = (0..bits.ilog2()).map(|step| 1 << step).fold(value, |value, run: u32| {
            // Runs of ones and of zeros by turns, as in 0x5555 and 0x3333.
            let (mask, run) = (module.int(ty, (u64::MAX / ((1 << run) + 1)) as i64), module.int(ty, run.into()));
            let [lower, upper] = [site.binary(BinaryOp::And, value, mask), site.binary(BinaryOp::LShr, value, run)];
            let [raised, lowered] = [site.binary(BinaryOp::Shl, lower, run), site.binary(BinaryOp::And, upper, mask)];
            site.binary(BinaryOp::Or, raised, lowered)
        });
        site.replace(Action::Lowered.keyword("llvm.bitreverse"), reversed)
    })
}
