//! What a module says about floating point in ways that libnvvm does not hear.

use pointee_ir::{BinaryOp, Body, Edit, Flags, Global, Inst, Intrinsic, Module, Op, Type};

use crate::rewrite::{self, Site};
use crate::{Action, Outcome};

const FLUSHES: &str = "the module flushes denormals to zero: pass `-ftz=1` to libnvvm";
const KEEPS_APART: &str = "the module forbids fusing products of vectors or halves: pass `-fma=0` to libnvvm";

pub(super) fn restate(module: &mut Module, outcome: &mut Outcome) {
    let reflects_flush = module.flag_int("nvvm-reflect-ftz").unwrap_or(0) != 0;
    if reflects_flush || module.bodies().any(|(function, _)| flushes(module, function)) {
        outcome.notes.push(FLUSHES.into());
    }
    let needs_option = |body: &Body| body.insts().any(|inst| is_strict_product(body, inst) && !is_plain(body[inst].ty));
    if module.bodies().any(|(_, body)| needs_option(body)) {
        outcome.notes.push(KEEPS_APART.into());
    }
    let selects = |module: &Module, body: &Body, inst| {
        let is_sign_operation =
            || matches!(module.called_intrinsic(body, inst), Some(Intrinsic::Fabs | Intrinsic::Copysign));
        is_plain(body[inst].ty) && (is_strict_product(body, inst) || is_sign_operation())
    };
    rewrite::selected(module, outcome, selects, restate_one)
}

fn is_plain(ty: Type) -> bool {
    ty == Type::FLOAT || ty == Type::DOUBLE
}

/// libnvvm fuses a product with a sum whatever their flags.
fn is_strict_product(body: &Body, inst: Inst) -> bool {
    body[inst].op == Op::Binary(BinaryOp::FMul) && !body[inst].flags.contains(Flags::CONTRACT)
}

fn flushes(module: &Module, function: Global) -> bool {
    let set = module.function_attrs(function);
    let mode = module.attrs.string(set, "denormal-fp-math-f32").or(module.attrs.string(set, "denormal-fp-math"));
    mode.is_some_and(|mode| mode.starts_with(b"preserve-sign"))
        || module.attrs.string(set, "nvptx-f32ftz").is_some_and(|flushes| flushes == "true")
}

fn restate_one(site: &mut Site<'_, '_>) -> Edit {
    let (module, ty, operands) = (site.module, site.body[site.inst].ty, site.operands());
    let letter = if ty == Type::FLOAT { "f" } else { "d" };
    let (change, name, arguments) = match module.called_intrinsic(site.body, site.inst) {
        Some(Intrinsic::Fabs) => {
            (Action::Lowered.keyword("llvm.fabs"), format!("llvm.nvvm.fabs.{letter}"), &operands[1..2])
        }
        Some(_) => {
            let name = super::libdevice_name(module, "copysign", &[ty]).unwrap_or_default();
            (Action::Lowered.keyword("llvm.copysign"), name, &operands[1..3])
        }
        None => {
            let mode = if ty == Type::FLOAT && flushes(module, site.function) { "rn.ftz" } else { "rn" };
            (
                Action::Repaired.phrase("an `fmul` that would be fused"),
                format!("llvm.nvvm.mul.{mode}.{letter}"),
                &operands[..],
            )
        }
    };
    let value = site.import(name, ty, arguments);
    site.replace(change, value)
}
