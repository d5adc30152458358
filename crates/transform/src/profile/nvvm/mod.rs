//! NVIDIA's libnvvm 12.9, which reads a subset of LLVM 7.

mod atomics;
mod float;
mod header;
mod intrinsics;
mod limits;
mod matrix;
mod ptx;
mod symbols;
mod table;

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::{BinaryOp, Module, Op, RmwOp, Signature, Type, Version};

use super::{Profile, cmpxchg};
use crate::lower::Quirks;

pub(super) static NVVM: Profile = Profile {
    name: "nvvm",
    version: Version(7),
    architectures: &["nvptx64"],
    quirks: Quirks {
        lacks_intrinsic,
        lacks_op,
        keeps_name: |name| name.starts_with(intrinsics::PREFIX.as_bytes()),
        math_name: Some(libdevice_name),
        ..Quirks::NONE
    },
    before_lowering: &[header::adapt, intrinsics::restate, atomics::restate, float::restate],
    before_typing: &[cmpxchg::widen],
    rejects: limits::ty,
    last: &[symbols::adapt, limits::check],
    ..super::LLVM
};

/// libnvvm's verifier refuses many of LLVM 7's intrinsics, and some it takes only for some types.
fn lacks_intrinsic(module: &Module, intrinsic: Intrinsic, signature: &Signature) -> bool {
    let first = signature.params.first().copied().unwrap_or(Type::VOID);
    let is_native = |ty| [Type::I16, Type::I32, Type::I64].contains(&ty);
    let lane = module.types.scalar(first);
    match intrinsic {
        Ctpop | Ctlz | Cttz | Bitreverse | Fshl | Fshr => !is_native(lane) && lane != Type::I8,
        Bswap | SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow | SmulWithOverflow
        | UmulWithOverflow => !is_native(first),
        Sqrt | Floor | Ceil | Minnum | Maxnum | Fma | Fmuladd | ConvertFromFp16 | ConvertToFp16 => false,
        Memcpy | Memmove | Memset | LifetimeStart | LifetimeEnd | InvariantStart | InvariantEnd => false,
        MaskedLoad | MaskedStore | MaskedGather | MaskedScatter | LaunderInvariantGroup | LoadRelative => false,
        VaStart | VaEnd | VaCopy | Trap | Debugtrap | Assume | Sideeffect | Donothing => false,
        DbgValue | DbgDeclare | DbgLabel => false,
        _ => true,
    }
}

fn lacks_op(_: &Module, op: Op, ty: Type) -> bool {
    match op {
        Op::AtomicRmw(RmwOp::Nand, _) => true,
        Op::AtomicRmw(rmw, _) => ty == Type::I8 || ty == Type::I16 || ty == Type::I128 && rmw != RmwOp::Xchg,
        // It divides, rounds and multiplies, which is not exact.
        Op::Binary(BinaryOp::FRem) => true,
        _ => false,
    }
}

fn libdevice_name(_: &Module, name: &str, params: &[Type]) -> Option<String> {
    match *params.first()? {
        Type::FLOAT => Some(format!("__nv_{name}f")),
        Type::DOUBLE => Some(format!("__nv_{name}")),
        _ => None,
    }
}
