//! The pass that replaces the instructions and intrinsics that the target lacks or gets wrong.

mod asm;
mod atomic;
mod callees;
mod float;
mod integer;
mod library;
mod memory;
mod narrow;
mod progress;
mod rows;
mod vector;
mod wide;
mod x86;

use pointee_ir::{AttrKind, Body, Builder, Call, CastOp, ConstKind, Edit, Global, Inst, Module, Op, Version};

use self::callees::Callees;
use super::constants::{self, ConstantMap};
use super::emit::{Site, gather};
use super::report::Report;
use super::{Lowering, abi};
use crate::Obstacle;

/// Expands every body. Returns which of the types that need a repair the module has.
pub(super) fn expand(module: &mut Module, lowering: &Lowering, report: &mut Report) -> abi::Found {
    let constants =
        ConstantMap::new(module, |constant| constants::lower(module, lowering, constant, &mut report.tally));
    constants.apply_outside_bodies(module);
    let callees = Callees::plan(module, lowering);
    let watch = abi::Watch::new(module, lowering);
    let results = module.edit_bodies(|module, function, body| {
        let mut site = Site::new(lowering, function);
        let mut found = abi::Found::empty();
        let mut must_stay = progress::may_be_deleted(module, lowering, function, body);
        constants.apply_to_body(body);
        body.rewrite(module, |builder, inst| {
            found |= watch.get(builder.body[inst].ty);
            if must_stay && !matches!(builder.body[inst].op, Op::Alloca { .. }) {
                must_stay = false;
                progress::mark(&mut site, builder, inst);
            }
            instruction(&mut site, &callees, builder, inst)
        });
        site.report.obstacles.extend(funclet_obstacle(module, function, body, &site));
        (site, found)
    });
    let found = results.iter().fold(watch.outside_bodies(module), |all, &(_, found)| all | found);
    gather(module, results.into_iter().map(|(site, _)| site), report);
    found
}

#[inline]
fn instruction(site: &mut Site<'_>, callees: &Callees, builder: &mut Builder<'_>, inst: Inst) -> Edit {
    let (module, lowering) = (builder.module, site.lowering);
    let (op, ty) = (builder.body[inst].op, builder.body[inst].ty);
    let operand_type = || builder.type_of(builder.body.operands(inst)[0]);
    match op {
        Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => call(site, callees, builder, inst),
        Op::Load(access) | Op::Store(access) if access.ordering.is_none() => {
            if let Some(access) = builder.body[inst].op.access_mut() {
                access.align = access.align.min(Some(lowering.max_align()));
            }
            Edit::Keep
        }
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => atomic::lower(site, builder, inst),
        Op::Alloca { allocated, align } => {
            // The target's layout may align the type less.
            let align =
                align.or_else(|| module.layout(allocated).map(|layout| layout.align).filter(|align| align.bytes() > 8));
            builder.body[inst].op = Op::Alloca { allocated, align };
            let elsewhere =
                lowering.target < 13 && module.types.address_space(ty) != Some(module.data_layout().alloca_space);
            let fault = elsewhere.then(|| lowering.needs("an `alloca` outside the stack's address space", Version(13)));
            if let Some(fault) = fault.or_else(|| lowering.align_fault(align)) {
                site.refuse(builder, inst, fault);
            }
            Edit::Keep
        }
        Op::Phi if builder.body.operands(inst).is_empty() => {
            site.replace(builder, inst, "phi without entries", |_, _| module.undef(ty))
        }
        Op::FNeg if lowering.lacks_op(module, op, ty) || lowering.is_soft(module, ty) => {
            site.replace(builder, inst, op.keyword(), |e, operands| e.fneg(operands[0]))
        }
        Op::Binary(binary) if lowering.expands_binary(module, binary, ty) => {
            site.replace(builder, inst, op.keyword(), |e, operands| e.arithmetic(binary, operands[0], operands[1]))
        }
        Op::FCmp(predicate) if lowering.is_soft(module, operand_type()) => {
            site.replace(builder, inst, op.keyword(), |e, operands| e.fcmp(predicate, operands[0], operands[1]))
        }
        Op::Cast(cast @ (CastOp::PtrToAddr | CastOp::PtrToInt | CastOp::IntToPtr)) => {
            let pointer = if cast == CastOp::IntToPtr { ty } else { operand_type() };
            let space = module.types.address_space(pointer).unwrap_or(0);
            if lowering.target < 13 && module.data_layout().pointer(space).unstable {
                let construct = format_args!("`{}` on a non-integral pointer", op.keyword());
                site.refuse(builder, inst, lowering.needs(construct, Version(13)));
            }
            // `ptrtoint` cuts the pointer to the width of its address.
            if lowering.predates(op.versions()) {
                builder.body[inst].op = Op::Cast(CastOp::PtrToInt);
                site.report.tally.lowered(op.keyword());
            }
            Edit::Keep
        }
        Op::Cast(CastOp::BitCast)
            if lowering.target < 8 && module.types.is_pointer(ty) && module.types.lanes(operand_type()).is_some() =>
        {
            site.replace(builder, inst, op.keyword(), |e, operands| e.reinterpret(e.member(operands[0], 0), ty))
        }
        Op::Cast(cast) if lowering.expands_cast(module, cast, operand_type(), ty) => {
            site.replace(builder, inst, op.keyword(), |e, operands| e.convert(cast, operands[0], ty))
        }
        _ => Edit::Keep,
    }
}

fn call(site: &mut Site<'_>, callees: &Callees, builder: &mut Builder<'_>, inst: Inst) -> Edit {
    let Some(call) = builder.body.call(inst) else { return Edit::Keep };
    let (lowering, callee) = (site.lowering, call.callee);
    let fault = (lowering.convention_fault(call.site.convention))
        .or_else(|| call.bundles().find_map(|(bundle, inputs)| lowering.bundle_fault(&bundle.tag, inputs)))
        .or_else(|| idle_token_fault(builder.module, lowering, call));
    if let Some(fault) = fault {
        site.refuse(builder, inst, fault);
    }
    match builder.module.constants.get(callee).map(|constant| &constant.kind) {
        Some(ConstKind::InlineAsm(asm)) => asm::lower(site, builder, inst, asm),
        _ if matches!(builder.body[inst].op, Op::CallBr(_)) && lowering.target < 22 => {
            site.refuse(builder, inst, lowering.needs("`callbr` of an intrinsic", Version(22)));
            Edit::Keep
        }
        _ => callee.as_global().map_or(Edit::Keep, |callee| callees.lower(site, builder, inst, callee)),
    }
}

/// Before LLVM 21, only a convergent call may have a convergence token.
fn idle_token_fault(module: &Module, lowering: &Lowering, call: Call<'_>) -> Option<String> {
    call.bundles().find(|(bundle, _)| bundle.tag == "convergencectrl" && lowering.crosses(21))?;
    let callee = call.callee.as_global().map(|callee| &module[callee]);
    let mut lists = [call.site.attrs].into_iter().chain(callee.and_then(|callee| Some(callee.function()?.attrs)));
    let is_convergent = callee.is_some_and(|callee| callee.is_reserved())
        || lists.any(|list| module.attrs.has(module.attrs[list].function, AttrKind::Convergent));
    (!is_convergent).then(|| lowering.needs("a convergence token on a call that is not `convergent`", Version(21)))
}

/// In a Windows exception handler, a call that does not name the handler counts as unreachable.
fn funclet_obstacle(module: &Module, function: Global, body: &Body, site: &Site<'_>) -> Option<Obstacle> {
    let call = site.imports.library_calls().next()?;
    let fault = "an operation must become a library call, in a function with `catchpad` or `cleanuppad`";
    (body.insts().any(|inst| matches!(body[inst].op, Op::CatchPad | Op::CleanupPad)))
        .then(|| Obstacle::at(module, function, Some((body, call)), fault))
}

impl Lowering {
    pub(super) fn lacks_op(&self, module: &Module, op: Op, ty: pointee_ir::Type) -> bool {
        self.predates(op.versions()) || (self.quirks.lacks_op)(module, op, ty)
    }
}
