//! SPIR as `llvm-spirv-14` takes it: typed LLVM 14, within what SPIR-V can say.

mod bits;
mod blocks;
mod builtins;
mod double_words;
mod forms;
mod handles;
mod lanes;
mod limits;
mod moves;
mod widths;

use bstr::ByteSlice;
use pointee_ir::Intrinsic::{self, *};
use pointee_ir::{Global, GlobalData, Module, Op, RmwOp, Signature, Type, Version};

use super::{Profile, cmpxchg};
use crate::lower::Quirks;
use crate::{Obstacle, Outcome, upgrade};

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
    before_lowering: &[adapt_header],
    before_typing: &[
        cmpxchg::widen,
        moves::buffer,
        bits::recast,
        lanes::scalarise,
        bits::access_bytes,
        widths::widen,
        double_words::split,
    ],
    rejects: limits::ty,
    signature: builtins::signature,
    last: &[drop_debug_info, name_blocks, handles::replace, forms::restate, blocks::arrange, limits::check],
};

/// Of the others, the translator refuses some, drops some, and gets the overflow of a product wrong.
fn lacks_intrinsic(module: &Module, intrinsic: Intrinsic, signature: &Signature) -> bool {
    match intrinsic {
        Abs | Smin | Smax | Umin | Umax | Ctpop | Ctlz | Cttz | Bswap | Bitreverse | Fshl | Fshr => {
            !matches!(module.types.int_bits(module.types.scalar(signature.result)), Some(8 | 16 | 32 | 64))
        }
        Sqrt | Floor | Ceil | Trunc | Rint | Nearbyint | Round | Roundeven | Fabs | Copysign | Minnum | Maxnum => false,
        Sin | Cos | Exp | Exp2 | Log | Log2 | Log10 | Pow | Powi | Fma | Fmuladd => false,
        Memcpy | Memmove | Memset | Trap | DbgValue | DbgDeclare | DbgLabel => false,
        _ => true,
    }
}

fn lacks_op(module: &Module, op: Op, ty: Type) -> bool {
    let Op::AtomicRmw(rmw, _) = op else { return false };
    matches!(rmw, RmwOp::Nand | RmwOp::FAdd | RmwOp::FSub) || module.size_of(ty) < Some(4)
}

fn adapt_header(module: &mut Module, outcome: &mut Outcome) -> Vec<Obstacle> {
    if let Some(rest) = module.triple.strip_prefix(b"spirv") {
        module.triple =
            if rest.starts_with_str("64") { "spir64-unknown-unknown" } else { "spir-unknown-unknown" }.into();
        outcome.count("turned a SPIR-V triple into a SPIR one", 1);
    }
    // Without a version, the translator takes builtins for functions of another module.
    if module.named_nodes("opencl.ocl.version").is_empty() {
        let version = [2, 0].map(|number| module.metadata.add_value(module.int(Type::I32, number)));
        let version = module.metadata.add_tuple(version);
        module.named_nodes_mut("opencl.ocl.version").push(version);
        outcome.count("added `!opencl.ocl.version`", 1);
    }
    Vec::new()
}

/// The translator knows the function of a block by how its name ends, which is no longer so once LLVM has numbered it.
fn name_blocks(module: &mut Module, outcome: &mut Outcome) -> Vec<Obstacle> {
    const ENDING: &[u8] = b"_block_invoke";
    let rename = |(global, data): (Global, &GlobalData)| {
        let (stem, number) = data.name().rsplit_once_str(ENDING).filter(|_| data.linkage.is_local())?;
        number.strip_prefix(b".")?.iter().all(u8::is_ascii_digit).then(|| (global, [stem, number, ENDING].concat()))
    };
    let mut renamed: Vec<_> = module.globals().filter_map(rename).collect();
    let symbols = if renamed.is_empty() { Default::default() } else { module.symbols() };
    renamed.retain(|(_, name)| !symbols.contains_key(name.as_bstr()));
    outcome.count("renamed the function of a block", renamed.len());
    renamed.into_iter().for_each(|(global, name)| module[global].set_name(name));
    Vec::new()
}

/// The translator writes invalid SPIR-V for that of structs.
fn drop_debug_info(module: &mut Module, outcome: &mut Outcome) -> Vec<Obstacle> {
    if !module.named_nodes("llvm.dbg.cu").is_empty() {
        upgrade::strip_debug_info(module);
        outcome.count("dropped the debug info", 1);
    }
    Vec::new()
}
