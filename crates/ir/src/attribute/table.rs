//! Every attribute that has a keyword.

bitflags::bitflags! {
    /// Where an attribute may stand.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Places: u8 {
        const FUNCTION = 1;
        const PARAM = 2;
        const RESULT = 4;
    }
}

/// Which [`AttrValue`](super::AttrValue) an attribute has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// From LLVM 23, `dead_on_return` may also have a number of bytes.
    Flag,
    Int,
    /// Old modules leave the type out, and mean the pointee.
    Type,
    Range,
    RangeList,
}

macro_rules! attributes {
    ($($name:ident($shape:ident, $($place:ident)|+) = $keyword:literal $code:literal
        $(since $since:literal)? $(until $until:literal)?,)*) => {
        vocabulary! {
            /// An attribute with a keyword.
            pub enum AttrKind {
                $($name = $keyword $code $(since $since)? $(until $until)?,)*
            }
        }

        impl AttrKind {
            pub fn shape(self) -> Shape {
                match self { $(Self::$name => Shape::$shape,)* }
            }

            /// Where the newest version that has the attribute allows it.
            pub fn places(self) -> Places {
                match self { $(Self::$name => $(Places::$place)|+,)* }
            }
        }
    };
}

attributes! {
    Align(Int, PARAM | RESULT) = "align" 1,
    AlwaysInline(Flag, FUNCTION) = "alwaysinline" 2,
    ByVal(Type, PARAM) = "byval" 3,
    InlineHint(Flag, FUNCTION) = "inlinehint" 4,
    InReg(Flag, PARAM | RESULT) = "inreg" 5,
    MinSize(Flag, FUNCTION) = "minsize" 6,
    Naked(Flag, FUNCTION) = "naked" 7,
    Nest(Flag, PARAM) = "nest" 8,
    NoAlias(Flag, PARAM | RESULT) = "noalias" 9,
    NoBuiltin(Flag, FUNCTION) = "nobuiltin" 10,
    NoCapture(Flag, PARAM) = "nocapture" 11 until 20,
    NoDuplicate(Flag, FUNCTION) = "noduplicate" 12,
    NoImplicitFloat(Flag, FUNCTION) = "noimplicitfloat" 13,
    NoInline(Flag, FUNCTION) = "noinline" 14,
    NonLazyBind(Flag, FUNCTION) = "nonlazybind" 15,
    NoRedZone(Flag, FUNCTION) = "noredzone" 16,
    NoReturn(Flag, FUNCTION) = "noreturn" 17,
    NoUnwind(Flag, FUNCTION) = "nounwind" 18,
    OptimizeForSize(Flag, FUNCTION) = "optsize" 19,
    ReadNone(Flag, PARAM) = "readnone" 20,
    ReadOnly(Flag, PARAM) = "readonly" 21,
    Returned(Flag, PARAM) = "returned" 22,
    ReturnsTwice(Flag, FUNCTION) = "returns_twice" 23,
    SExt(Flag, PARAM | RESULT) = "signext" 24,
    AlignStack(Int, FUNCTION | PARAM | RESULT) = "alignstack" 25,
    StackProtect(Flag, FUNCTION) = "ssp" 26,
    StackProtectReq(Flag, FUNCTION) = "sspreq" 27,
    StackProtectStrong(Flag, FUNCTION) = "sspstrong" 28,
    StructRet(Type, PARAM) = "sret" 29,
    SanitizeAddress(Flag, FUNCTION) = "sanitize_address" 30,
    SanitizeThread(Flag, FUNCTION) = "sanitize_thread" 31,
    SanitizeMemory(Flag, FUNCTION) = "sanitize_memory" 32,
    UwTable(Int, FUNCTION) = "uwtable" 33,
    ZExt(Flag, PARAM | RESULT) = "zeroext" 34,
    Builtin(Flag, FUNCTION) = "builtin" 35,
    Cold(Flag, FUNCTION) = "cold" 36,
    OptimizeNone(Flag, FUNCTION) = "optnone" 37,
    InAlloca(Type, PARAM) = "inalloca" 38,
    NonNull(Flag, PARAM | RESULT) = "nonnull" 39,
    JumpTable(Flag, FUNCTION) = "jumptable" 40,
    Dereferenceable(Int, PARAM | RESULT) = "dereferenceable" 41,
    DereferenceableOrNull(Int, PARAM | RESULT) = "dereferenceable_or_null" 42,
    Convergent(Flag, FUNCTION) = "convergent" 43,
    SafeStack(Flag, FUNCTION) = "safestack" 44,
    ArgMemOnly(Flag, FUNCTION) = "argmemonly" 45 until 15,
    SwiftSelf(Flag, PARAM) = "swiftself" 46,
    SwiftError(Flag, PARAM) = "swifterror" 47,
    NoRecurse(Flag, FUNCTION) = "norecurse" 48,
    InaccessibleMemOnly(Flag, FUNCTION) = "inaccessiblememonly" 49 until 15,
    InaccessibleMemOrArgMemOnly(Flag, FUNCTION) = "inaccessiblemem_or_argmemonly" 50 until 15,
    AllocSize(Int, FUNCTION) = "allocsize" 51,
    WriteOnly(Flag, PARAM) = "writeonly" 52,
    Speculatable(Flag, FUNCTION) = "speculatable" 53,
    StrictFp(Flag, FUNCTION) = "strictfp" 54,
    SanitizeHwAddress(Flag, FUNCTION) = "sanitize_hwaddress" 55,
    NoCfCheck(Flag, FUNCTION) = "nocf_check" 56,
    OptForFuzzing(Flag, FUNCTION) = "optforfuzzing" 57,
    ShadowCallStack(Flag, FUNCTION) = "shadowcallstack" 58,
    SpeculativeLoadHardening(Flag, FUNCTION) = "speculative_load_hardening" 59 since 8,
    ImmArg(Flag, PARAM) = "immarg" 60 since 9,
    WillReturn(Flag, FUNCTION) = "willreturn" 61 since 9,
    NoFree(Flag, FUNCTION | PARAM) = "nofree" 62 since 9,
    NoSync(Flag, FUNCTION) = "nosync" 63 since 9,
    SanitizeMemTag(Flag, FUNCTION) = "sanitize_memtag" 64 since 9,
    Preallocated(Type, FUNCTION | PARAM) = "preallocated" 65 since 11,
    NoMerge(Flag, FUNCTION) = "nomerge" 66 since 11,
    NullPointerIsValid(Flag, FUNCTION) = "null_pointer_is_valid" 67 since 11,
    NoUndef(Flag, PARAM | RESULT) = "noundef" 68 since 11,
    ByRef(Type, PARAM) = "byref" 69 since 12,
    MustProgress(Flag, FUNCTION) = "mustprogress" 70 since 12,
    NoCallback(Flag, FUNCTION) = "nocallback" 71 since 12,
    Hot(Flag, FUNCTION) = "hot" 72 since 12,
    NoProfile(Flag, FUNCTION) = "noprofile" 73 since 12,
    VScaleRange(Int, FUNCTION) = "vscale_range" 74 since 13,
    SwiftAsync(Flag, PARAM) = "swiftasync" 75 since 13,
    NoSanitizeCoverage(Flag, FUNCTION) = "nosanitize_coverage" 76 since 13,
    ElementType(Type, PARAM) = "elementtype" 77 since 13,
    DisableSanitizerInstrumentation(Flag, FUNCTION) = "disable_sanitizer_instrumentation" 78 since 14,
    NoSanitizeBounds(Flag, FUNCTION) = "nosanitize_bounds" 79 since 15,
    AllocAlign(Flag, PARAM) = "allocalign" 80 since 15,
    AllocatedPointer(Flag, PARAM) = "allocptr" 81 since 15,
    AllocKind(Int, FUNCTION) = "allockind" 82 since 15,
    PresplitCoroutine(Flag, FUNCTION) = "presplitcoroutine" 83 since 15,
    FnRetThunkExtern(Flag, FUNCTION) = "fn_ret_thunk_extern" 84 since 15,
    SkipProfile(Flag, FUNCTION) = "skipprofile" 85 since 16,
    Memory(Int, FUNCTION) = "memory" 86 since 16,
    NoFpClass(Int, PARAM | RESULT) = "nofpclass" 87 since 17,
    OptimizeForDebugging(Flag, FUNCTION) = "optdebug" 88 since 18,
    Writable(Flag, PARAM) = "writable" 89 since 18,
    CoroDestroyOnlyWhenComplete(Flag, FUNCTION) = "coro_only_destroy_when_complete" 90 since 18,
    DeadOnUnwind(Flag, PARAM) = "dead_on_unwind" 91 since 18,
    Range(Range, PARAM | RESULT) = "range" 92 since 19,
    SanitizeNumericalStability(Flag, FUNCTION) = "sanitize_numerical_stability" 93 since 19,
    Initializes(RangeList, PARAM) = "initializes" 94 since 19,
    HybridPatchable(Flag, FUNCTION) = "hybrid_patchable" 95 since 19,
    SanitizeRealtime(Flag, FUNCTION) = "sanitize_realtime" 96 since 20,
    SanitizeRealtimeBlocking(Flag, FUNCTION) = "sanitize_realtime_blocking" 97 since 20,
    CoroElideSafe(Flag, FUNCTION) = "coro_elide_safe" 98 since 20,
    NoExt(Flag, PARAM | RESULT) = "noext" 99 since 20,
    NoDivergenceSource(Flag, FUNCTION) = "nodivergencesource" 100 since 20,
    SanitizeType(Flag, FUNCTION) = "sanitize_type" 101 since 20,
    Captures(Int, PARAM) = "captures" 102 since 20,
    DeadOnReturn(Flag, PARAM) = "dead_on_return" 103 since 21,
    SanitizeAllocToken(Flag, FUNCTION) = "sanitize_alloc_token" 104 since 22,
    NoCreateUndefOrPoison(Flag, FUNCTION) = "nocreateundeforpoison" 105 since 22,
    DenormalFpEnv(Int, FUNCTION) = "denormal_fpenv" 106 since 23,
    NoOutline(Flag, FUNCTION) = "nooutline" 107 since 23,
    Flatten(Flag, FUNCTION) = "flatten" 108 since 23,
    NoIpa(Flag, FUNCTION) = "noipa" 109 since 23,
}
