//! Calling conventions that the target lacks or gets wrong.
//!
//! Where only direct calls in this module reach a function, no one can tell if it gets C's convention.

use foldhash::HashSet;
use pointee_ir::{Convention, Global, Module, Op, Tail, Type, convention};
use rayon::prelude::*;

use crate::lower::Lowering;
use crate::lower::defect::Defect;
use crate::{Action, Obstacle, Outcome, rewrite};

pub(super) fn lower(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    let mut troubled = Vec::new();
    for (global, data) in module.globals() {
        let own = data.function().map(|function| function.convention);
        troubled.extend(
            own.and_then(|own| lowering.convention_fault(module, own, data.content)).map(|fault| (global, fault)),
        );
    }
    if troubled.is_empty() {
        return;
    }
    let bound = bound_to_convention(module);
    let mut freed = HashSet::default();
    for (global, fault) in troubled {
        if module[global].linkage.is_local() && !bound.contains(&global) {
            module[global].function_mut().expect("it has a convention").convention = Convention::C;
            freed.insert(global);
        } else {
            outcome.refuse(Obstacle::at(module, global, None, fault));
        }
    }
    outcome.count(Action::Lowered.phrase("the calling convention of a private function"), freed.len());
    rewrite::bodies(module, &(), outcome, |_, body| {
        for inst in body.insts().collect::<Vec<_>>() {
            let callee = body.call(inst).and_then(|call| call.callee.as_global());
            if let Some(id) = body[inst].op.call_id()
                && callee.is_some_and(|callee| freed.contains(&callee))
            {
                body.calls[id].convention = Convention::C;
            }
        }
    });
}

/// The functions whose address is taken, and those at either end of a `musttail` call.
fn bound_to_convention(module: &Module) -> HashSet<Global> {
    let in_bodies = module.par_bodies().flat_map_iter(|(function, body)| {
        body.insts().flat_map(move |inst| {
            let is_tail = matches!(body[inst].op, Op::Call(id) if body.calls[id].tail == Some(Tail::MustTail));
            let skipped = usize::from(body[inst].op.call_id().is_some() && !is_tail);
            let operands = body.operands(inst)[skipped..].iter().filter_map(|operand| operand.as_global());
            operands.chain(is_tail.then_some(function))
        })
    });
    let mut bound: HashSet<_> = in_bodies.collect::<Vec<_>>().into_iter().collect();
    for constant in module.constants.all() {
        bound.extend(constant.kind.operands().iter().filter_map(|operand| operand.as_global()));
        bound.extend(constant.kind.global());
    }
    bound.extend(module.globals().flat_map(|(_, data)| data.operands()).filter_map(|operand| operand.as_global()));
    bound
}

impl Lowering {
    /// Why the target cannot make or take a call with a convention and a function type.
    #[inline]
    pub(in crate::lower) fn convention_fault(
        &self,
        module: &Module,
        own: Convention,
        signature: Type,
    ) -> Option<String> {
        if own == Convention::C || own == Convention::FAST {
            return None;
        }
        let (number, target) = (u64::from(own.0), self.target);
        if convention::RISCV_VECTOR_LENGTHS.contains(&number) {
            return self.feature_fault(Some(pointee_ir::Feature::VectorLengthConventions));
        }
        let row = convention::KEYWORDS.by_value(number)?;
        if self.predates(row.versions) {
            return Some(self.needs(format_args!("the calling convention `{}`", row.keyword), row.versions));
        }
        let has_result = module.types.signature(signature)?.result != Type::VOID;
        let is_wrong = match number {
            convention::preserve_mostcc | convention::preserve_allcc if self.regresses(Defect::RestoresResults) => {
                has_result
            }
            convention::preserve_mostcc => self.regresses(Defect::NoPreserveMost),
            convention::preserve_allcc => self.regresses(Defect::NoPreserveAll),
            _ => false,
        };
        is_wrong.then(|| format!("{target} saves other registers than it should under `{}`", row.keyword))
    }
}
