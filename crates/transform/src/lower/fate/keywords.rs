//! The attributes that have a keyword. Their versions are in `pointee_ir`, and a new one does not compile without a
//! place here.

use pointee_ir::AttrKind::{self, *};

use super::Fate;

pub(super) fn fate(kind: AttrKind) -> Fate {
    match kind {
        // Every version that can be written has these.
        Align
        | AlignStack
        | AllocSize
        | AlwaysInline
        | ArgMemOnly
        | Builtin
        | ByVal
        | Cold
        | Convergent
        | Dereferenceable
        | DereferenceableOrNull
        | InAlloca
        | InReg
        | InaccessibleMemOnly
        | InaccessibleMemOrArgMemOnly
        | InlineHint
        | JumpTable
        | MinSize
        | Naked
        | Nest
        | NoAlias
        | NoBuiltin
        | NoCapture
        | NoCfCheck
        | NoDuplicate
        | NoImplicitFloat
        | NoInline
        | NoRecurse
        | NoRedZone
        | NoReturn
        | NoUnwind
        | NonLazyBind
        | NonNull
        | OptForFuzzing
        | OptimizeForSize
        | OptimizeNone
        | ReadNone
        | ReadOnly
        | Returned
        | ReturnsTwice
        | SExt
        | SafeStack
        | SanitizeAddress
        | SanitizeHwAddress
        | SanitizeMemory
        | SanitizeThread
        | ShadowCallStack
        | Speculatable
        | StackProtect
        | StackProtectReq
        | StackProtectStrong
        | StrictFp
        | StructRet
        | SwiftError
        | SwiftSelf
        | UwTable
        | WriteOnly
        | ZExt => Fate::Keep,

        // Promises to the optimiser.
        AllocAlign
        | AllocKind
        | AllocatedPointer
        | CoroDestroyOnlyWhenComplete
        | CoroElideSafe
        | DeadOnReturn
        | DeadOnUnwind
        | ImmArg
        | Initializes
        | MustProgress
        | NoCallback
        | NoCreateUndefOrPoison
        | NoDivergenceSource
        | NoExt
        | NoFpClass
        | NoFree
        | NoSync
        | NoUndef
        | Range
        | VScaleRange
        | WillReturn
        | Writable => Fate::Hint,
        // Wishes about the code that leave its meaning alone.
        Flatten | Hot | NoMerge | NoOutline | OptimizeForDebugging => Fate::Hint,
        // These steer instrumentation, which the front end has added by the time that it writes IR.
        DisableSanitizerInstrumentation
        | NoProfile
        | NoSanitizeBounds
        | NoSanitizeCoverage
        | SanitizeAllocToken
        | SanitizeNumericalStability
        | SanitizeRealtime
        | SanitizeRealtimeBlocking
        | SanitizeType
        | SkipProfile => Fate::Hint,
        // The pointer gets the type.
        ElementType => Fate::Hint,

        Captures | DenormalFpEnv | Memory | NoIpa | NullPointerIsValid => Fate::Restate,

        FnRetThunkExtern | HybridPatchable | PresplitCoroutine | SanitizeMemTag | SpeculativeLoadHardening => {
            Fate::Definition
        }
        ByRef | Preallocated | SwiftAsync => Fate::Contract,
    }
}
