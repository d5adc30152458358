//! How a consumer differs from the LLVM version that it reads.

use pointee_ir::{Intrinsic, Module, Op, Type};

/// What a consumer profile asks of the lowering, beyond its version.
#[derive(Clone, Copy, Debug)]
pub struct Quirks {
    /// The intrinsics to expand although the version has them. One that has no expansion is refused.
    pub lacks_intrinsic: fn(Intrinsic) -> bool,
    /// The same for `freeze`, `fneg` and `atomicrmw`, given the type of the result.
    pub lacks_op: fn(&Module, Op, Type) -> bool,
    /// The `llvm.*` functions to leave alone, because the profile deals with them.
    pub keeps_name: fn(&[u8]) -> bool,
    /// Whether the profile deals with `target("…")` types.
    pub keeps_target_types: bool,
    /// What precedes the names of the C math functions, on a target that has no C library.
    pub math_prefix: Option<&'static str>,
}

impl Quirks {
    /// LLVM itself.
    pub const NONE: Self = Self {
        lacks_intrinsic: |_| false,
        lacks_op: |_, _, _| false,
        keeps_name: |_| false,
        keeps_target_types: false,
        math_prefix: None,
    };
}
