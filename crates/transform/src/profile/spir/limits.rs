//! What SPIR-V for OpenCL cannot say.

use pointee_ir::{Body, FloatKind, GlobalData, GlobalKind, Inst, Module, Op, Type, TypeKind};

use super::handles::opencl_name;
use super::lanes::is_foreign;
use crate::Outcome;
use crate::profile::check::Rules;

pub(super) fn check(module: &mut Module, outcome: &mut Outcome) {
    outcome.refuse_all(Rules { ty, global, inst }.check(module));
}

pub(super) fn ty(module: &Module, ty: Type) -> Option<&'static str> {
    match module.types[ty] {
        TypeKind::Int(1 | 8 | 16 | 32 | 64)
        | TypeKind::Float(FloatKind::Half | FloatKind::Float | FloatKind::Double) => None,
        TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::X86Mmx | TypeKind::X86Amx => Some("SPIR-V lacks it"),
        _ if is_foreign(module, ty) => Some("a vector of SPIR-V has 2, 3, 4, 8 or 16 numbers"),
        TypeKind::Array { length: 0, .. } => Some("an array of SPIR-V has at least one element"),
        TypeKind::Pointer { pointee: Some(pointee), .. } if module.types.signature(pointee).is_some() => {
            Some("SPIR-V has no pointers to functions")
        }
        TypeKind::Target(ref target) if opencl_name(target).is_none() => Some("OpenCL has no such type"),
        _ => None,
    }
}

fn global(_: &Module, data: &GlobalData) -> Option<&'static str> {
    matches!(data.kind, GlobalKind::IFunc { .. }).then_some("an `ifunc`: SPIR-V lacks it")
}

fn inst(module: &Module, body: &Body, inst: Inst) -> Option<&'static str> {
    match body[inst].op {
        Op::Call(_) => {
            let callee = body.operands(inst)[0].as_global().and_then(|callee| module[callee].function());
            callee.is_none().then_some("a call of a pointer or of assembly, or with another signature: SPIR-V lacks it")
        }
        Op::Alloca { .. } if module.as_unsigned(body.operands(inst)[0]) != Some(1) => {
            Some("an `alloca` with a count: SPIR-V lacks it")
        }
        Op::IndirectBr | Op::CallBr(_) | Op::VaArg => Some("`indirectbr`, `callbr` or `va_arg`: SPIR-V lacks them"),
        op if op.is_pad() || op == Op::Resume => Some("exception handling: SPIR-V lacks it"),
        _ => None,
    }
}
