//! Finding what a consumer is known to reject, so that it is refused by name.

use pointee_ir::{Body, GlobalData, Inst, Module, Type};
use rayon::prelude::*;

use crate::Obstacle;
use crate::containing::Containing;

/// Why a consumer rejects a type, whatever its parts are.
pub(crate) type TypeRule = fn(&Module, Type) -> Option<&'static str>;

/// A consumer's objections. Each names the construct and says why it cannot be taken.
pub(super) struct Rules {
    pub ty: TypeRule,
    pub global: fn(&Module, &GlobalData) -> Option<&'static str>,
    pub inst: fn(&Module, &Body, Inst) -> Option<&'static str>,
}

impl Rules {
    pub fn check(&self, module: &Module) -> Vec<Obstacle> {
        let rejected = Containing::new(module, |ty| (self.ty)(module, ty).is_some());
        let type_fault = |ty: Type| {
            let culprit = rejected.culprit(module, ty, |part| (self.ty)(module, part).is_some())?;
            Some(format!("the type `{}`: {}", pointee_text::spell_type(module, culprit), (self.ty)(module, culprit)?))
        };
        let in_globals = module.globals().filter_map(|(global, data)| {
            let fault = (self.global)(module, data).map(String::from).or_else(|| type_fault(data.content))?;
            Some(Obstacle::at(module, global, None, fault))
        });
        let in_bodies = module.par_bodies().flat_map_iter(|(function, body)| {
            body.insts().filter_map(move |inst| {
                let constants = body.operands(inst).iter().filter_map(|&operand| module.constants.get(operand));
                let fault = ((self.inst)(module, body, inst).map(String::from))
                    .or_else(|| type_fault(body[inst].ty))
                    .or_else(|| constants.into_iter().find_map(|constant| type_fault(constant.ty)))?;
                Some(Obstacle::at(module, function, Some((body, inst)), fault))
            })
        });
        in_globals.chain(in_bodies.collect::<Vec<_>>()).collect()
    }
}
