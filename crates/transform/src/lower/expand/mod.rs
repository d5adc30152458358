//! The pass that replaces the instructions and intrinsics that the target lacks or gets wrong.

mod asm;
mod atomic;
mod callees;
mod coroutines;
mod float;
mod integer;
mod library;
mod memory;
mod narrow;
mod objc;
mod progress;
mod rows;
mod sense;
mod strict;
mod vector;
mod wide;
mod x86;

use pointee_ir::{AttrKind, Body, Bundle, BundleTag, Call, CastOp, ConstKind, Edit, Feature, Module, Op, feature};

use self::callees::Callees;
use super::Rewriter;
use super::constants;
use super::{Lowering, abi};
use crate::Obstacle;
use crate::Outcome;
use crate::constant_map::ConstantMap;
use crate::lower::Site;
use crate::lower::defect::Defect;
use crate::rewrite;

/// Expands every body. Returns which of the types that need a repair the module has.
pub(super) fn expand(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) -> abi::Found {
    let constants = ConstantMap::new(module, |constant| constants::lower(module, lowering, constant, outcome));
    constants.apply_outside_bodies(module);
    let callees = Callees::plan(module, lowering);
    let watch = abi::Watch::new(module, lowering);
    let found = rewrite::bodies(module, lowering, outcome, |rewriter, body| {
        let mut found = abi::Found::empty();
        let mut must_stay = progress::may_be_deleted(rewriter.module, lowering, rewriter.function, body);
        constants.apply_to_body(body);
        rewriter.visit(body, |site| {
            found |= watch.get(site.body[site.inst].ty);
            if must_stay && !matches!(site.body[site.inst].op, Op::Alloca { .. }) {
                must_stay = false;
                progress::mark(site);
            }
            instruction(site, &callees)
        });
        refuse_calls_in_funclets(rewriter, body);
        found
    });
    found.into_iter().collect::<abi::Found>() | watch.outside_bodies(module)
}

#[inline]
fn instruction(site: &mut Site<'_, '_>, callees: &Callees) -> Edit {
    let (module, lowering, inst) = (site.module, site.pass, site.inst);
    let (op, ty) = (site.body[inst].op, site.body[inst].ty);
    match feature::of_instruction(module, site.body, inst) {
        Some(Feature::LaneBitCasts) if lowering.predates(Feature::LaneBitCasts) => {
            return site.expand(op.keyword(), |e, operands| e.reinterpret(e.member(operands[0], 0), ty));
        }
        feature if let Some(fault) = lowering.feature_fault(feature) => return site.refuse(fault),
        _ => {}
    }
    let operand_type = || site.type_of(site.body.operands(inst)[0]);
    match op {
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => call(site, callees),
        Op::Load(access) | Op::Store(access) if access.ordering.is_none() => {
            if let Some(access) = site.body[inst].op.access_mut() {
                access.align = access.align.min(Some(lowering.max_align()));
            }
            Edit::Keep
        }
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => atomic::lower(site),
        Op::Alloca { allocated, align: None } => {
            // The target's layout may align the type less.
            let align = module.layout(allocated).map(|layout| layout.align).filter(|align| align.bytes() > 8);
            site.body[inst].op = Op::Alloca { allocated, align };
            Edit::Keep
        }
        Op::Phi if site.body.operands(inst).is_empty() => site.expand("phi without entries", |_, _| module.undef(ty)),
        Op::FNeg if lowering.lacks_op(module, op, ty) || lowering.is_soft(module, ty) => {
            site.expand(op.keyword(), |e, operands| e.fneg(operands[0]))
        }
        Op::Binary(binary) if lowering.expands_binary(module, binary, ty) => {
            site.expand(op.keyword(), |e, operands| e.arithmetic(binary, operands[0], operands[1]))
        }
        Op::FCmp(predicate) if lowering.is_soft(module, operand_type()) => {
            site.expand(op.keyword(), |e, operands| e.fcmp(predicate, operands[0], operands[1]))
        }
        // `ptrtoint` cuts the pointer to the width of its address.
        Op::Cast(CastOp::PtrToAddr) if lowering.predates(op.versions()) => {
            site.body[inst].op = Op::Cast(CastOp::PtrToInt);
            site.outcome.lowered(op.keyword());
            Edit::Keep
        }
        Op::Cast(cast) if lowering.expands_cast(module, cast, operand_type(), ty) => {
            site.expand(op.keyword(), |e, operands| e.convert(cast, operands[0], ty))
        }
        _ => Edit::Keep,
    }
}

fn call(site: &mut Site<'_, '_>, callees: &Callees) -> Edit {
    let (module, lowering) = (site.module, site.pass);
    let call = site.body.call(site.inst).expect("the instruction is a call");
    let callee = call.callee;
    let is_attached = |bundle: &Bundle| bundle.known_tag() == Some(BundleTag::AttachedCall);
    let detaches = call.site.bundles.iter().any(is_attached) && lowering.suffers(Defect::NoArcMarks);
    let mut other_bundles = call.site.bundles.iter().filter(|bundle| !is_attached(bundle));
    let fault = (lowering.convention_fault(module, call.site.convention, call.site.signature))
        .or_else(|| other_bundles.find_map(|bundle| lowering.bundle_fault(bundle)))
        .or_else(|| idle_token_fault(module, lowering, call));
    if let Some(fault) = fault {
        site.refuse(fault);
    }
    match module.constants.get(callee).map(|constant| &constant.kind) {
        Some(ConstKind::InlineAsm(asm)) => asm::lower(site, asm),
        _ if matches!(site.body[site.inst].op, Op::CallBr(_))
            && let Some(fault) = lowering.feature_fault(Some(Feature::CallBrOfIntrinsics)) =>
        {
            site.refuse(fault)
        }
        _ if detaches => objc::detach_call(site),
        _ => callee.as_global().map_or(Edit::Keep, |callee| callees.lower(site, callee)),
    }
}

fn idle_token_fault(module: &Module, lowering: &Lowering, call: Call<'_>) -> Option<String> {
    let has_token = call.site.bundles.iter().any(|bundle| bundle.known_tag() == Some(BundleTag::ConvergenceControl));
    if !has_token || !lowering.loses(Feature::IdleConvergenceTokens) {
        return None;
    }
    let is_intrinsic = call.callee.as_global().is_some_and(|callee| module[callee].is_reserved());
    let is_idle = !is_intrinsic && !module.call_has(call, AttrKind::Convergent);
    lowering.feature_fault(is_idle.then_some(Feature::IdleConvergenceTokens))
}

/// In a Windows exception handler, a call that does not name the handler counts as unreachable.
fn refuse_calls_in_funclets(rewriter: &mut Rewriter<'_>, body: &Body) {
    let Some(call) = rewriter.imports.library_calls().next() else { return };
    if body.insts().any(|inst| matches!(body[inst].op, Op::CatchPad | Op::CleanupPad)) {
        let fault = "an operation must become a library call, in a function with `catchpad` or `cleanuppad`";
        rewriter.outcome.refuse(Obstacle::at(rewriter.module, rewriter.function, Some((body, call)), fault));
    }
}

impl Lowering {
    pub(super) fn lacks_op(&self, module: &Module, op: Op, ty: pointee_ir::Type) -> bool {
        self.predates(op.versions()) || (self.quirks.lacks_op)(module, op, ty)
    }
}
