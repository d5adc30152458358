//! Debug records, and the calls of `llvm.dbg.*` that stand for them before LLVM 19.

use pointee_ir::{
    CallSite, DebugRecord, Edit, Feature, Global, Intrinsic, Module, Op, Tail, Type, Value, Vocabulary, Wrapped,
};
use smallvec::SmallVec;

use super::expressions::Lost;
use crate::lower::defect::Defect;
use crate::lower::{Lowering, Site};
use crate::rewrite::imports;

pub(super) struct Records<'a> {
    lowering: &'a Lowering,
    lost: &'a Lost,
    /// The intrinsic for each sort of record, if the target has no records but has that intrinsic.
    callees: Vec<Option<Global>>,
}

/// What is known of a body so far.
#[derive(Default)]
pub(super) struct Progress {
    /// A bit for each sort of record that is called.
    called: u8,
    /// Whether nothing but the `ret` may follow.
    is_sealed: bool,
}

impl<'a> Records<'a> {
    pub fn new(module: &mut Module, lowering: &'a Lowering, lost: &'a Lost) -> Self {
        let declaration = |record: &DebugRecord| {
            let form = record.intrinsic()?.form(lowering.target).filter(|_| lowering.predates(record.versions()))?;
            Some((form.name.into(), form.signature(module, &[])?))
        };
        let wanted: Vec<_> = DebugRecord::ALL.iter().map(declaration).collect();
        let mut found =
            imports::find_or_declare(module, wanted.iter().flatten().map(|(name, ty)| (name, *ty))).into_iter();
        Self {
            lowering,
            lost,
            callees: wanted.iter().map(|wanted| wanted.as_ref().and_then(|_| found.next())).collect(),
        }
    }

    #[inline]
    pub fn lower(&self, site: &mut Site<'_, '_>, progress: &mut Progress) -> Edit {
        let inst = site.inst;
        let op = site.body[inst].op;
        let record = match op {
            Op::Debug(record) => record,
            Op::Call(id) => {
                let intrinsic = site.module.called_intrinsic(site.body, inst);
                progress.is_sealed |= site.body.calls[id].tail == Some(Tail::MustTail)
                    || intrinsic == Some(Intrinsic::ExperimentalDeoptimize);
                let Some(record) = intrinsic.and_then(Intrinsic::debug_record) else { return Edit::Keep };
                record
            }
            _ => {
                progress.is_sealed &= op != Op::Ret;
                if op.is_pad() && self.lowering.predates(Feature::DebugRecords) {
                    let phis = site.body.phis(site.block).len();
                    let block = site.block;
                    site.body.blocks[block].truncate(phis);
                }
                return Edit::Keep;
            }
        };
        self.lower_record(site, progress, record)
    }

    fn lower_record(&self, site: &mut Site<'_, '_>, progress: &mut Progress, old: DebugRecord) -> Edit {
        let (lowering, module, inst) = (self.lowering, site.module, site.inst);
        let (body, outcome) = site.body_and_outcome();
        if old == DebugRecord::Label && lowering.regresses(Defect::NoDebugLabels) {
            outcome.dropped("debug label");
            return Edit::Remove;
        }
        let was_call = body[inst].op.call_id().is_some();
        let mut arguments = SmallVec::<Value, 8>::from(&body.operands(inst)[usize::from(was_call)..]);
        let new = match old.intrinsic().map_or(old.versions(), Intrinsic::versions) {
            versions if lowering.predates(versions) => DebugRecord::Value,
            _ => old,
        };
        if new != old {
            arguments.truncate(3);
        }
        // An assignment has a second value and expression, for its address.
        for (value, expression) in [(0, 2), (4, 5)] {
            if let (Some(value), Some(expression)) = (arguments.get(value), arguments.get(expression))
                && let Some(wrapped) = value.as_wrapped()
            {
                let (values, is_list) =
                    (body.wrapped[wrapped].values(), matches!(body.wrapped[wrapped], Wrapped::List(_)));
                let unlists = is_list && lowering.predates(Feature::ArgumentLists);
                if expression.as_metadata().is_some_and(|md| self.lost.has(md)) || (unlists && values.len() != 1) {
                    let ty = values.first().map_or(Type::I1, |&value| module.type_of(body, value));
                    body.wrapped[wrapped] = Wrapped::One(module.undef(ty));
                    outcome.dropped("value of a debug variable");
                } else if unlists {
                    body.wrapped[wrapped] = Wrapped::One(values[0]);
                }
            }
        }
        let Some(callee) = self.callees[new as usize] else {
            if new != old {
                body[inst].op = Op::Debug(new);
                body.set_operands(inst, &arguments);
                outcome.lowered(old.keyword());
            }
            return Edit::Keep;
        };
        if progress.is_sealed {
            outcome.dropped(old.keyword());
            return Edit::Remove;
        }
        progress.called |= 1 << new as u8;
        if !was_call || new != old {
            body[inst].op = Op::Call(body.calls.push(CallSite::new(module[callee].content, arguments.len())));
            arguments.insert(0, callee.into());
            body.set_operands(inst, &arguments);
            outcome.lowered(old.keyword());
        }
        Edit::Keep
    }

    /// Removes the declarations of `llvm.dbg.*` that nothing calls any more.
    pub fn remove_unused<'p>(&self, module: &mut Module, bodies: impl Iterator<Item = &'p Progress>) {
        let called = bodies.fold(0, |called, progress| called | progress.called);
        let mut order = std::mem::take(&mut module.order);
        order.retain(|&global| {
            let record = module[global].intrinsic().and_then(Intrinsic::debug_record);
            record.is_none_or(|record| !self.lowering.predates(record.versions()) || called >> record as u8 & 1 == 1)
        });
        module.order = order;
    }
}
