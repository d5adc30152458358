//! Signatures that LLVM's verifier lets through although they mean nothing, such as `llvm.vp.fadd` on integers.

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::{BinaryOp, Signature, Type, Types, Vocabulary};

use super::{library, strict};

pub(super) fn fault(intrinsic: Intrinsic) -> String {
    format!("`{}` is used with types that it cannot work on", intrinsic.name())
}

/// Whether an intrinsic can be expanded for a signature that fits its form.
pub(super) fn makes_sense(types: &Types, intrinsic: Intrinsic, signature: &Signature) -> bool {
    let (name, result) = (intrinsic.name(), signature.result);
    let (first, last) = match *signature.params {
        [] => (result, result),
        [first, .., last] => (first, last),
        [only] => (only, only),
    };
    let is_int = |ty| types.int_bits(types.scalar(ty)).is_some();
    let is_float = |ty| types.float_kind(types.scalar(ty)).is_some();
    let is_scalar = |ty| types.lanes(ty).is_none();
    // Whether the result, or each of several, has a lane for each of the first argument.
    let is_lane_by_lane = || match types.struct_body(result) {
        Some(body) => body.fields.iter().all(|&field| types.lanes(field) == types.lanes(first)),
        None => types.lanes(result) == types.lanes(first),
    };
    let operation = name.rsplit('.').next().expect("it has a name");
    let is_lifted = ["llvm.vp.", "llvm.vector.", strict::PREFIX].iter().any(|family| name.starts_with(family));
    match intrinsic {
        ExperimentalCttzElts => is_int(first) && is_scalar(result),
        ExperimentalVectorMatch => is_int(first) && types.scalar(first) == types.scalar(signature.params[1]),
        GetActiveLaneMask => is_scalar(first) && types.scalar(result) == Type::I1,
        Stepvector => is_int(result),
        VectorPartialReduceAdd => is_int(first) && types.scalar(first) == types.scalar(last),
        VectorPartialReduceFadd => !is_scalar(first) && !is_scalar(last) && types.scalar(first) == types.scalar(last),
        Powi => is_scalar(last),
        ExperimentalMemsetPattern | MemcpyInline | MemsetInline => is_scalar(signature.params[2]),
        Ldexp => types.lanes(first) == types.lanes(last),
        Scmp | Ucmp | FptosiSat | FptouiSat | VpLrint | VpLlrint => is_lane_by_lane(),
        _ if name.contains("vector.reduce.") && result != types.scalar(last) => false,
        _ if library::name(intrinsic).is_some() => is_lane_by_lane(),
        _ if is_lifted && let Some(op) = BinaryOp::from_keyword(operation.as_bytes()) => {
            if op.is_float() {
                is_float(first)
            } else {
                is_int(first)
            }
        }
        VpFcmp | VpFneg => is_float(first),
        VpIcmp => !is_float(first),
        _ => true,
    }
}
