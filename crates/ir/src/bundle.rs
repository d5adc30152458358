//! The tags of operand bundles that LLVM gives a meaning. Any other tag is valid, and means nothing to it.

vocabulary! {
    /// The tag of an operand bundle. The code is its fixed id in bitcode.
    pub enum BundleTag {
        Deopt = "deopt" 0,
        Funclet = "funclet" 1,
        GcTransition = "gc-transition" 2,
        CfGuardTarget = "cfguardtarget" 3 since 10,
        Preallocated = "preallocated" 4 since 11,
        GcLive = "gc-live" 5 since 11,
        AttachedCall = "clang.arc.attachedcall" 6 since 14,
        PtrAuth = "ptrauth" 7 since 15,
        Kcfi = "kcfi" 8 since 16,
        ConvergenceControl = "convergencectrl" 9 since 17,
        DeactivationSymbol = "deactivation-symbol" 11 since 22,
    }
}
