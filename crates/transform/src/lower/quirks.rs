//! How a consumer differs from the LLVM version that it reads.

use pointee_ir::{Intrinsic, Module, Op, Signature, Type};

/// The function for a name such as `tan` and the types of its parameters, if there is one.
pub type MathName = fn(&Module, &str, &[Type]) -> Option<String>;

/// What a consumer profile asks of the lowering, beyond its version.
#[derive(Clone, Copy, Debug)]
pub struct Quirks {
    /// The intrinsics to expand although the version has them. One that has no expansion is refused.
    pub lacks_intrinsic: fn(&Module, Intrinsic, &Signature) -> bool,
    /// The same for `freeze`, `fneg`, `frem` and `atomicrmw`, given the type of the result.
    pub lacks_op: fn(&Module, Op, Type) -> bool,
    /// The `llvm.*` functions to leave alone, because the profile deals with them.
    pub keeps_name: fn(&[u8]) -> bool,
    /// Whether the profile deals with `target("…")` types.
    pub keeps_target_types: bool,
    /// The consumer's own math library, which stands in for C's.
    pub math_name: Option<MathName>,
}

impl Quirks {
    /// LLVM itself.
    pub const NONE: Self = Self {
        lacks_intrinsic: |_, _, _| false,
        lacks_op: |_, _, _| false,
        keeps_name: |_| false,
        keeps_target_types: false,
        math_name: None,
    };

    /// Whether the consumer lacks an intrinsic that is not overloaded.
    pub(super) fn lacks_hint(&self, module: &Module, intrinsic: Intrinsic) -> bool {
        (self.lacks_intrinsic)(module, intrinsic, &Signature { result: Type::VOID, params: [].into(), variadic: false })
    }
}
