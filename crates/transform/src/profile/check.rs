//! Finding what a consumer is known to reject, so that it is refused by name.

use pointee_ir::{Body, GlobalData, Inst, Module, Type, TypeKind};
use rayon::prelude::*;

use crate::Obstacle;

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
        let culprits = culprits(module, self.ty);
        let type_fault = |ty: Type| {
            let culprit = culprits[ty.index()]?;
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

/// For each type by id, a rejected one that it is, holds or points to.
pub(crate) fn culprits(module: &Module, rule: TypeRule) -> Vec<Option<Type>> {
    let types = &module.types;
    let all = (0..types.id_bound()).map(Type::at);
    let mut culprits: Vec<_> = all.clone().map(|ty| rule(module, ty).and(Some(ty))).collect();
    let mut pending: Vec<_> = culprits.iter().flatten().copied().collect();
    if pending.is_empty() {
        return culprits;
    }
    // Ids depend on timing, so spellings decide which of several culprits is named.
    pending.sort_by_cached_key(|&ty| pointee_text::spell_type(module, ty));
    let mut users = vec![Vec::new(); culprits.len()];
    for ty in all {
        let fields = matches!(types[ty], TypeKind::Named(_)).then(|| types.struct_body(ty)).flatten();
        let parts = types[ty].parts().chain(fields.into_iter().flat_map(|body| body.fields.iter().copied()));
        parts.for_each(|part| users[part.index()].push(ty));
    }
    while let Some(ty) = pending.pop() {
        for &user in &users[ty.index()] {
            if culprits[user.index()].is_none() {
                culprits[user.index()] = culprits[ty.index()];
                pending.push(user);
            }
        }
    }
    culprits
}
