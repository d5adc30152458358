//! What old back ends and optimisers get wrong, or do otherwise than new ones, although they read the IR.
//!
//! What a version cannot read at all is a [`pointee_ir::Feature`].

use pointee_ir::Arch::{self, *};
use pointee_ir::Versions;

/// Defines [`Defect`] from rows of `Variant [on Arch | …] [since N] until N`. A row without machines is for all.
macro_rules! defects {
    ($($(#[$meta:meta])* $variant:ident $(on $($arch:ident)|+)? $(: since $since:literal)? => $until:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Defect {
            $($(#[$meta])* $variant,)*
        }

        impl Defect {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The versions that have the defect on a machine, if any does.
            #[inline]
            pub fn versions(self, arch: Arch) -> Option<Versions> {
                match (self, arch) {
                    $((Self::$variant, defects!(@machines $($($arch)|+)?)) => {
                        Some(Versions::ALL$(.since($since))?.until($until))
                    })*
                    _ => None,
                }
            }
        }
    };
    (@machines) => { _ };
    (@machines $($arch:ident)|+) => { $($arch)|+ };
}

// Each row ends with the last version that has the defect.
defects! {
    // Calling conventions and layouts

    /// `half` travels in general registers, and is computed by routines that libgcc lacks.
    HalfInGeneralRegisters on X86 | X86_64 => 14,
    /// `bfloat` stops the back end, or is rounded toward zero.
    NoBFloatOnX86 on X86_64 => 17,
    /// `bfloat` can be moved, but not computed with.
    NoBFloatOnAArch64 on AArch64 => 18,
    /// An `i128` argument is split between the last register and the stack, and aligned there to 8 bytes. From 18 on
    /// it is whole, but the register that it leaves over goes to no later argument.
    SplitsI128 on X86_64 => 19,
    /// `i128` and `fp128` arguments are aligned to 4 bytes on the stack, also in calls of the runtime library.
    UnalignedWideArguments on X86 => 20,
    /// `half` is computed in `float` without rounding each result.
    ImpreciseHalfOnArm on Arm => 18,
    /// The routines for `half` have other names, or take it in other registers.
    OtherHalfOnRiscV on RiscV64 => 15,
    NoHalf on SystemZ => 20,
    /// The lanes of a vector of floats travel in floating-point registers, not packed in general ones.
    ScattersFloatVectors on RiscV32 | RiscV64 => 12,
    QuadInRegistersOnWindows on X86_64 => 20,
    QuadInGeneralRegisters on PowerPc64 => 12,
    /// `fp128` travels in vector registers only if MMX is on.
    QuadNeedsMmx on X86_64 => 9,
    /// The address spaces of `__ptr32` and `__ptr64` are taken for ordinary ones.
    NoMixedPointers on X86 | X86_64 => 9,

    /// `preserve_most` and `preserve_all` also restore the register that holds the result.
    RestoresResults on X86_64 => 16,
    /// The convention is taken for C's, or stops the back end.
    NoPreserveMost on RiscV32 | RiscV64 | LoongArch32 | LoongArch64 => 21,
    NoPreserveAll on AArch64 | Arm => 16,
    /// With the feature `multivalue`, a wide result comes back in several values and not through memory.
    MultivalueChangesAbi on Wasm32 | Wasm64 => 18,
    /// Vectors of 512 bits are split unless the feature `evex512` is on.
    NeedsEvex512 on X86 | X86_64: since 18 => 21,
    /// An FPU is a revision such as `vfp4`, with the limits `d16` and `fp-only-sp`.
    FpuHasLimits on Arm => 8,
    /// A kernel's implicit arguments lie as in version 4 of the code object.
    OldImplicitArguments on AmdGcn => 14,

    /// The back end lacks computed jumps, stops at `fp128`, and at atomics unless they are switched on.
    EarlyWasm on Wasm32 | Wasm64 => 8,
    /// Exceptions do not unwind, and position-independent code gets wrong relocations.
    EarlyRiscV on RiscV32 | RiscV64 => 9,
    /// Vector instructions have the opcodes of a draft, which no engine runs.
    DraftSimd on Wasm32 | Wasm64 => 12,

    // Hardening

    /// `"probe-stack"="inline-asm"` calls a function of that name, or is ignored.
    NoProbes on X86 | X86_64 | PowerPc | PowerPc64 | SystemZ => 10,
    NoProbesOnAArch64 on AArch64 => 17,
    NoProbesOnRiscV on RiscV32 | RiscV64 => 19,
    /// The shadow call stack is in `x18`, which is now `gp`.
    ShadowStackInX18 on RiscV32 | RiscV64 => 16,
    /// `sanitize_memtag` on a variable is not read, or changes nothing.
    NoTaggedGlobals => 16,
    /// `!func_sanitize` is passed over, or its hash is taken for an address.
    NoFunctionHashes => 16,
    /// A prologue with probes may be put between a comparison and its branch.
    ProbesClobberFlags on X86 | X86_64: since 11 => 15,

    // Libraries

    /// `fp128` goes to the functions for `long double`, which is another type.
    MisnamesQuadLibrary on X86 | X86_64 => 19,
    /// 128-bit atomics without `cmpxchg16b` call `__sync_*_16`, which no library has.
    CallsSync16 on X86_64 => 18,
    /// A signed product wider than a pointer calls `__mulo?i4`, which libgcc lacks.
    CallsMuloOnX86 on X86 | X86_64 => 13,
    /// A product of more than 64 bits calls `__multi3`, which no library for 32 bits has.
    CallsMulti3 on Arm | Mips | PowerPc | RiscV32 | Sparc | X86 => 13,
    /// As `CallsMuloOnX86`, on the machines where it took longer.
    CallsMulo => 19,

    // Instructions

    /// Division above the width of the runtime library stops the back end.
    NoWideDivision => 15,
    NoWideVectorDivision => 18,
    /// Conversions between floats and such integers stop the back end, or round wrongly.
    MisconvertsWideIntegers => 22,
    NoWideUnsignedOverflow => 8,
    NoQuadToHalf on AArch64 => 11,
    NoFloatExchange => 12,
    /// An atomic load or store of a float stops the back end.
    NoAtomicFloats on PowerPc | PowerPc64 | SystemZ => 21,
    /// In position-independent code, a function with `optnone` refers to a label that is never written.
    LosesLabels on Arm => 7,
    /// The back end takes `freeze` for a copy, and so may see two values.
    IgnoresFreeze => 11,
    /// `dso_local_equivalent` and `no_cfi` do not parse or compile everywhere.
    NoFunctionWrappers => 15,
    /// A label of `asm goto` is told by its block, so two with one block are confused.
    ConfusesLabels => 14,

    // Intrinsics

    /// The back end leaves the intrinsic to a pass that may not run, or has no code for it.
    NoGenericExpansion => 21,
    /// `llvm.fshl.i24` takes the amount modulo 32.
    WrongOddFunnelShifts => 21,
    NoMinimum => 18,
    NoVectorRounding => 19,
    NoSaturatingConversions => 13,
    NoExpandingAccesses => 8,
    /// A `fast` sum ignores its start value, and `<3 x i32>` loses a lane.
    WrongReductions => 11,
    WrongBitReductions => 16,
    /// `llvm.powi.f128` passes its exponent as two words, and `lround` or `copysign` stops the back end.
    MiscallsQuadLibrary on Wasm32 | Wasm64 => 10,
    /// `llvm.copysign` of an `fp128` and a narrower sign stops the back end.
    NoMixedCopysign on SystemZ => 16,
    /// `llvm.minnum.ppcf128` calls `fminl` with its first operand alone.
    UnaryPairMinimum on PowerPc | PowerPc64: since 10 => 11,
    /// `llvm.fake.use` leaves its operand on the stack.
    NoFakeUses on Wasm32 | Wasm64: since 20 => 21,
    /// Variables whose lifetimes are apart share a slot, and a load from one may then pass a store to the other.
    MergesLiveSlots on Wasm32 | Wasm64 => 11,
    /// The marks for the optimiser of reference counts stop the back end, unless a pass of clang's has removed them.
    NoArcMarks => 19,
    /// The scopes of asynchronous exceptions are read, but make no tables.
    NoAsynchronousScopes => 16,
    /// Coroutines are split by another protocol.
    OldCoroutines => 14,

    /// Constrained operations become ordinary ones, which are merged and moved across a change of rounding mode.
    LooseFloats on X86 | X86_64 | SystemZ | PowerPc | PowerPc64 | RiscV32 | RiscV64 | AArch64 => 13,
    LooseFloatsOnAArch64 on AArch64 => 14,
    LooseFloatsOnArm on Arm => 21,

    // Optimisers

    /// GlobalOpt gives each field of a struct on the heap a block of its own.
    SplitsHeapStructs => 12,
    /// The scopes that inlining makes of `noalias` parameters are taken to hold across the iterations of a loop.
    MisusesInlinedScopes => 11,
    /// `readnone` or `readonly` is inferred beside `argmemonly` or `writeonly`, which the verifier then rejects.
    InfersClashingEffects => 9,
    /// A result takes the place of a `returned` argument, whatever their types.
    MisusesReturned on Wasm32 | Wasm64 => 14,

    /// A call that writes nothing is deleted, even if it may not return.
    DeletesReadOnlyCalls => 15,

    // Objects

    /// ELF has only the comdat `any`.
    OnlyAnyComdats => 12,
    /// A debug label before a debug value stops the back end.
    NoDebugLabels => 7,
    /// Bitcode loses the discriminator of a variant part, and the back end then stops.
    LosesDiscriminators => 7,
}
