//! `llvm.memmove` of a known length, for which the translator makes a variable in the middle of the function.

use pointee_ir::{Align, Body, Inst, Intrinsic, Module, Type, Value};

use crate::profile::site::{self, Site};
use crate::{Obstacle, Outcome};

/// Copies to a variable and from there.
pub(super) fn buffer(module: &mut Module, outcome: &mut Outcome) -> Vec<Obstacle> {
    let length = |module: &Module, body: &Body, inst: Inst| {
        (module.called_intrinsic(body, inst) == Some(Intrinsic::Memmove))
            .then(|| module.as_unsigned(*body.operands(inst).get(3)?))
            .flatten()
    };
    site::rewrite(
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
            site.replace("turned `llvm.memmove` into two copies", operands[0])
        },
    )
}

fn copy(site: &mut Site<'_, '_>, arguments: [Value; 4]) {
    let overloads = arguments.map(|argument| site.type_of(argument));
    let name = Intrinsic::Memcpy.forms()[0].mangled(&site.module.types, &overloads[..3]);
    site.import(name, Type::VOID, &arguments);
}
