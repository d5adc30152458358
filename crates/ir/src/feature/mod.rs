//! What each version of LLVM can spell, and what it takes a spelling to mean.
//!
//! A word of a vocabulary, such as an opcode or an attribute, has its versions in its own row. Everything else is a
//! [`Feature`]. The readers, the writers, the verifier and the lowering all ask this one table.

mod needs;

pub use needs::{of_alignment, of_attribute, of_constant, of_global, of_instruction, of_layout_spec, of_type};

use crate::{Arch, AttrKind, Triple};

dated! {
    /// Something that only some versions of LLVM have.
    pub enum Feature {
        // Types
        ScalableVectors = "a scalable vector" since 9,
        ScalableFields = "a scalable vector in a struct" since 12,
        ScalableStructsInMemory = "a struct of scalable vectors in memory" since 17,
        ScalableElements = "a scalable vector in an array" since 18,
        X86Amx = "`x86_amx`" since 12,
        X86Mmx = "`x86_mmx`" until 19,
        OpaquePointers = "an opaque pointer" since 13,
        OpaqueByDefault = "`ptr` without an option that asks for it" since 15,
        TypedPointers = "a typed pointer" until 16,
        TargetTypes = "a target type" since 16,
        TargetTypeLanes = "a vector of a target type" since 21,
        NamedAddressSpaces = "an address space by name" since 16,
        ByteTypes = "a byte type" since 23,

        // Constants
        Poison = "`poison`" since 12,
        Splat = "`splat`" since 18,
        DsoLocalEquivalent = "`dso_local_equivalent`" since 12,
        NoCfi = "`no_cfi`" since 14,
        SignedPointers = "a `ptrauth` constant" since 19,
        DeactivationSymbols = "`ptrauth` with a deactivation symbol" since 22,
        BlockAddressSpaces = "a `blockaddress` in another address space" since 13,
        ScalableConstantGeps = "a constant GEP over a scalable type" until 16,
        InRangeIndex = "`inrange` on an index" until 18,
        InRangeOffsets = "`inrange` with byte offsets" since 19,
        FloatLiterals = "this form of float" since 23,

        // Instructions
        AddressSpaceBitCasts = "a `bitcast` between address spaces" until 3,
        LaneBitCasts = "a `bitcast` from a vector to a pointer" since 8,
        AllocaSpaces = "an `alloca` outside the stack's address space" since 13,
        NonIntegralCasts = "a cast between an integer and a non-integral pointer" since 13,
        FlagsOnVariadicCalls = "fast-math flags on a variadic call" since 10,
        EmptyPhis = "a phi without values" since 16,
        LargeAlignments = "an alignment above 2^29" since 14,
        MetadataInBundles = "metadata in an operand bundle" since 20,
        UndeclaredIntrinsics = "a call of an intrinsic that is not declared" since 18,
        InvokedTargetIntrinsics = "`invoke` of a target's intrinsic" since 21,
        CallBrOfIntrinsics = "`callbr` of an intrinsic" since 22,
        IdleConvergenceTokens = "a convergence token on a call that is not `convergent`" since 21,

        // Atomics
        BareSingleThread = "`singlethread` without `syncscope`" until 4,
        FloatUpdates = "`atomicrmw` on a float" since 9,
        AlignedUpdates = "an alignment on `atomicrmw` or `cmpxchg`" since 13,
        StrongerFailures = "a `cmpxchg` that is stronger on failure" since 13,
        PointerExchanges = "`atomicrmw xchg` of a pointer" since 15,
        FloatVectorUpdates = "`atomicrmw` on a vector of floats" since 19,
        AtomicVectors = "an atomic load or store of a vector" since 22,
        VectorUpdates = "`atomicrmw` on any vector" since 23,

        // Inline assembly
        X86FlagOutputs = "a flag output of x86 assembly" since 9,
        AArch64FlagOutputs = "a flag output of AArch64 assembly" since 17,
        IntelModifiers = "an operand modifier in Intel syntax" since 11,
        IntelLabels = "a label in Intel syntax" since 14,
        UnwindingAsm = "`asm unwind`" since 13,
        AsmElementTypes = "`elementtype` on an operand of assembly" since 14,
        ImmediateLabels = "a label as an immediate operand" since 14,
        LabelConstraints = "a label constraint" since 15,
        GotoOutputs = "an output of `asm goto`" since 11,
        GotoOutputsOnAllEdges = "an output of `asm goto` on an edge to a label" since 17,

        // Attributes
        TypedByVal = "a type on `byval`" since 9,
        BareByVal = "`byval` without a type" until 11,
        TypedStructRet = "a type on `sret`" since 12,
        BareStructRet = "`sret` without a type" until 11,
        TypedInAlloca = "a type on `inalloca`" since 13,
        BareInAlloca = "`inalloca` without a type" until 12,
        NoFreeParams = "`nofree` on a parameter" since 10,
        ParenthesizedAlign = "parentheses after `align`" since 11,
        StackAlignedParams = "`alignstack` on a parameter" since 13,
        StackAlignedResults = "`alignstack` on a result" since 21,
        UnwindTableKinds = "a kind of `uwtable`" since 15,
        MemoryFlags = "`readnone`, `readonly` or `writeonly` on a function" until 15,
        AllTargetMemory = "`target_mem` as one place" since 23,
        SizedDeadOnReturn = "a size on `dead_on_return`" since 23,
        PackedAttributes = "an attribute outside a group" until 3,
        VectorLengthConventions = "`riscv_vls_cc`" since 21,
        InterruptFramesByVal = "`byval` on an interrupt's frame" since 12,
        IntrinsicElementTypes = "`elementtype` on an access of BPF" since 13,
        ExclusiveElementTypes = "`elementtype` on an exclusive access or a statepoint" since 15,
        FramePointerKinds = "\"frame-pointer\"" since 8,
        ReservedFramePointers = "a frame pointer that is only reserved" since 19,
        UnreservedFramePointers = "a frame pointer that leaves do not reserve" since 22,
        DenormalPairs = "a denormal mode for operands" since 11,
        DynamicDenormals = "the denormal mode `dynamic`" since 17,
        ImplicitSections = "\"implicit-section-name\"" until 18,

        // Globals and the module
        AliasesWithoutTypes = "an alias without the type of its content" until 3,
        StringTables = "a string table" since 5,
        DsoLocal = "`dso_local`" since 6,
        Summaries = "a summary" since 7,
        CodeSpaces = "a function in another address space" since 8,
        StructorsWithoutData = "a constructor without a data field" until 8,
        Partitions = "a partition" since 9,
        PrivateComdatKeys = "a private key of a comdat" since 10,
        WeakImports = "`extern_weak dllimport`" since 12,
        NoDuplicates = "`noduplicates`" until 12,
        NoDeduplicate = "`nodeduplicate`" since 13,
        DependentLibraries = "`deplibs`" until 12,
        TypedResolvers = "a resolver that returns the ifunc's own type" since 14,
        SanitizerMarks = "a sanitizer mark on a variable" since 15,
        AvailableAliases = "an `available_externally` alias" since 16,
        IFuncSpaces = "an `ifunc` or resolver in another address space" since 17,
        IFuncAttachments = "an attachment on an ifunc" since 22,
        PreferredAlignments = "`prefalign`" since 23,
        AsmTargets = "a target for module assembly" since 23,
        LinkerOptionsFlag = "the module flag \"Linker Options\"" until 4,
        BlockUseOrders = "`uselistorder_bb`" until 22,
        EmptyAttachedCalls = "a \"clang.arc.attachedcall\" bundle without its function" until 13,

        // Data layouts
        FunctionPointerAlignments = "`F` in the data layout" since 9,
        XcoffMangling = "`m:a` in the data layout" since 11,
        GlobalSpaces = "`G` in the data layout" since 12,
        GoffMangling = "`m:l` in the data layout" since 14,
        OddPointerWidths = "a pointer that is no whole number of bytes" since 14,
        LooseI128OnX86 = "x86 with `i128` aligned to 8 bytes" until 17,
        LooseI128 = "PowerPC, MIPS, SPARC or WebAssembly with `i128` aligned to 8 bytes" until 19,
        AlignedVectorsOnSystemZ = "SystemZ with vectors aligned to their size, unless the processor has them" until 15,
        LooseI256 = "NVPTX with `i256` aligned to 16 bytes" until 21,
        UnstablePointers = "`pu` in the data layout" since 22,
        ExternalPointerState = "`pe` in the data layout" since 22,
        NamedPointerSpecs = "a name for an address space in the data layout" since 22,

        // Numbering in text
        NumberedLabels = "a number as a label" since 9,
        NumberedParams = "a number on a parameter" since 10,
        LocalNumberGaps = "a gap in the numbers of values" since 18,
        GlobalNumberGaps = "a gap in the numbers of globals" since 19,

        // Metadata
        ScalarAccessTags = "a TBAA type as an access tag" until 3,
        VectorizerHints = "a loop hint named `llvm.vectorizer`" until 3,
        DereferenceableCasts = "`!dereferenceable` on `inttoptr`" since 10,
        InvokeWeights = "branch weights on `invoke`" since 11,
        VectorRanges = "`!range` on a vector" since 16,
        AnnotationLists = "a list in `!annotation`" since 17,
        ExpectedWeights = "branch weights that name their origin" since 19,
        UnknownProfiles = "an unknown `!prof`" since 21,
        NamedUnknownProfiles = "an unknown `!prof` that names its pass" since 22,
        AssignmentsOnAnyCall = "`!DIAssignID` on any call" since 22,

        // Debug info
        UniquedDefinitions = "a definition in debug info that is not `distinct`" until 3,
        LegacyDebugInfo = "debug info with the links of LLVM 3 and 4" until 4,
        VariablesField = "`variables:`" until 6,
        GnuPubnames = "`gnuPubnames:`" until 7,
        SubprogramFlags = "`spFlags`" since 8,
        ClassesWithoutFiles = "a class or union without a file" since 12,
        FloatClassesOfStructs = "`nofpclass` on a struct" since 20,
        MainInSubprogramFlags = "`DISPFlagMainSubprogram`" since 9,
        DebugInfoOnDeclarations = "`!dbg` on a declaration" since 9,
        RvalueReferenceSpaces = "an address space on an rvalue reference" since 9,
        DebugBaseAddress = "`debugBaseAddress:`" until 10,
        ModuleSysroots = "a sysroot on a module" until 10,
        WideEnumerators = "an enumerator wider than 64 bits" since 11,
        SubrangeBounds = "a subrange with computed bounds, or without a count" since 11,
        UntypedGlobals = "a global variable without a type" since 11,
        ArgumentLists = "`!DIArgList`" since 13,
        ComputedCounts = "an expression as a subrange's count" since 13,
        NamelessGlobals = "a global variable without a name" since 15,
        RetainedImports = "an import among a subprogram's nodes" since 17,
        EntryValuesInIr = "`DW_OP_LLVM_entry_value` before code generation" since 17,
        LoopPartsWithLocations = "a part of a loop's hints that outlives its locations" since 17,
        MixedSources = "a source for only some files" since 18,
        DebugRecords = "a debug record" since 19,
        DebugIntrinsics = "a call of `llvm.dbg.*`" until 18,
        UnsizedSubranges = "a subrange without a count or an upper bound" since 19,
        ComputedSizes = "a size or offset that is no number" since 21,
        SourceAtoms = "the atom of a location" since 21,
        RetainedTypes = "a type among a subprogram's nodes" since 22,

        // Meanings
        EndlessLoops = "a function that may run forever without effects" since 12,
        HintsAcrossTailCalls = "a `musttail` call whose hints differ from its caller's" since 11,
        ProtectionDefaults = "branch protection that a module flag gives to each function" since 12 until 18,
        NvvmAttributes = "a kernel's properties as attributes" since 22,
        PoisonFromBrokenAttributes = "poison, not undefined behaviour, from an argument that breaks its `nonnull`" since 12,
        PoisonFromBrokenPromises = "poison, not undefined behaviour, from a load that breaks its `!range`" since 16,
    }
}

impl Feature {
    /// The feature of a machine's layouts that lack a specification such as `i128:128`, if later ones have it.
    pub fn of_layout_without(spec: &[u8], triple: &Triple) -> Option<Self> {
        use Arch::*;
        match (spec, triple.arch) {
            (b"i128:128", X86 | X86_64) if !triple.has_part("elfiamcu") => Some(Self::LooseI128OnX86),
            (b"i128:128", PowerPc64 | Mips64 | Sparc | Sparc64 | Wasm32 | Wasm64) => Some(Self::LooseI128),
            (b"v128:64", SystemZ) => Some(Self::AlignedVectorsOnSystemZ),
            (b"i256:256", Nvptx | Nvptx64) => Some(Self::LooseI256),
            _ => None,
        }
    }

    /// The feature by which an attribute states its type, and the one by which it means the pointee.
    pub fn of_stated_type(kind: AttrKind) -> Option<StatedType> {
        let (stated, bare) = match kind {
            AttrKind::ByVal => (Self::TypedByVal, Self::BareByVal),
            AttrKind::StructRet => (Self::TypedStructRet, Self::BareStructRet),
            AttrKind::InAlloca => (Self::TypedInAlloca, Self::BareInAlloca),
            _ => return None,
        };
        Some(StatedType { stated, bare })
    }
}

/// The two spellings of an attribute such as `byval`.
#[derive(Clone, Copy)]
pub struct StatedType {
    /// `byval(%struct.s)`
    pub stated: Feature,
    /// `byval`
    pub bare: Feature,
}
