//! SPIR as `llvm-spirv-14` takes it: typed LLVM 14, within what SPIR-V can say.

mod bits;
mod blocks;
mod builtins;
mod double_words;
mod forms;
mod handles;
mod header;
mod intrinsics;
mod lanes;
mod limits;
mod widths;

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::{Module, Op, RmwOp, Signature, Type, Version};

use super::{Profile, cmpxchg};
use crate::lower::Quirks;

pub(super) static SPIR: Profile = Profile {
    name: "spir",
    version: Version(14),
    architectures: &["spir64", "spir", "spirv64", "spirv32"],
    quirks: Quirks {
        lacks_intrinsic,
        lacks_op,
        keeps_target_types: true,
        math_name: Some(builtins::math_name),
        ..Quirks::NONE
    },
    before_lowering: &[header::adapt],
    before_typing: &[
        cmpxchg::widen,
        intrinsics::buffer_moves,
        intrinsics::reverse_by_swaps,
        bits::recast,
        lanes::scalarise,
        bits::access_bytes,
        widths::widen,
        double_words::split,
    ],
    rejects: limits::ty,
    signature: builtins::signature,
    last: &[
        header::drop_debug_info,
        header::name_blocks,
        header::declare_half,
        handles::replace,
        forms::restate,
        blocks::arrange,
        limits::check,
    ],
};

/// Of the others, the translator refuses some, drops some, and gets the overflow of a product wrong.
fn lacks_intrinsic(module: &Module, intrinsic: Intrinsic, signature: &Signature) -> bool {
    match intrinsic {
        Abs | Smin | Smax | Umin | Umax | Ctpop | Ctlz | Cttz | Bswap | Bitreverse | Fshl | Fshr => {
            !matches!(module.types.int_bits(module.types.scalar(signature.result)), Some(8 | 16 | 32 | 64))
        }
        Sqrt | Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven | Fabs | Copysign | Minnum | Maxnum => false,
        Sin | Cos | Exp | Exp2 | Log | Log2 | Log10 | Pow | Powi | Fma | Fmuladd => false,
        LifetimeStart | LifetimeEnd => {
            signature.params.last().and_then(|&ty| module.types.address_space(ty)) != Some(0)
        }
        Memcpy | Memmove | Memset | Trap | DbgValue | DbgDeclare | DbgLabel => false,
        _ => true,
    }
}

fn lacks_op(module: &Module, op: Op, ty: Type) -> bool {
    let Op::AtomicRmw(rmw, _) = op else { return false };
    matches!(rmw, RmwOp::Nand | RmwOp::FAdd | RmwOp::FSub) || module.size_of(ty) < Some(4)
}
