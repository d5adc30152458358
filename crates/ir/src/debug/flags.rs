//! The flags and small enumerations that only LLVM's debug info has.

names! {
    /// The `flags:` of a node. Access and inheritance are two-bit numbers among them.
    pub const FLAGS {
        DIFlagZero = 0x0,
        DIFlagPrivate = 0x1,
        DIFlagProtected = 0x2,
        DIFlagPublic = 0x3,
        DIFlagFwdDecl = 0x4,
        DIFlagAppleBlock = 0x8,
        DIFlagReservedBit4 = 0x10 since 10,
        DIFlagBlockByrefStruct = 0x10 until 9,
        DIFlagVirtual = 0x20,
        DIFlagIndirectVirtualBase = 0x24,
        DIFlagArtificial = 0x40,
        DIFlagExplicit = 0x80,
        DIFlagPrototyped = 0x100,
        DIFlagObjcClassComplete = 0x200,
        DIFlagObjectPointer = 0x400,
        DIFlagVector = 0x800,
        DIFlagStaticMember = 0x1000,
        DIFlagLValueReference = 0x2000,
        DIFlagRValueReference = 0x4000,
        DIFlagExportSymbols = 0x8000 since 10,
        DIFlagReserved = 0x8000 until 9,
        DIFlagSingleInheritance = 0x10000,
        DIFlagMultipleInheritance = 0x20000,
        DIFlagVirtualInheritance = 0x30000,
        DIFlagIntroducedVirtual = 0x40000,
        DIFlagBitField = 0x80000,
        DIFlagNoReturn = 0x100000,
        DIFlagArgumentNotModified = 0x200000 since 9 until 9,
        DIFlagMainSubprogram = 0x200000 until 8,
        DIFlagTypePassByValue = 0x400000,
        DIFlagTypePassByReference = 0x800000,
        DIFlagEnumClass = 0x1000000 since 8,
        DIFlagFixedEnum = 0x1000000 until 7,
        DIFlagThunk = 0x2000000,
        DIFlagNonTrivial = 0x4000000 since 9,
        DIFlagTrivial = 0x4000000 until 8,
        DIFlagBigEndian = 0x8000000 since 8,
        DIFlagLittleEndian = 0x10000000 since 8,
        DIFlagAllCallsDescribed = 0x20000000 since 8,
        DIFlagNameIsSimplified = 0x40000000 since 22,
    }
}

names! {
    /// The `spFlags:` of a subprogram. LLVM 7 spells the first five as fields of their own.
    pub const SUBPROGRAM_FLAGS {
        DISPFlagZero = 0x0,
        DISPFlagVirtual = 0x1,
        DISPFlagPureVirtual = 0x2,
        DISPFlagLocalToUnit = 0x4,
        DISPFlagDefinition = 0x8,
        DISPFlagOptimized = 0x10,
        DISPFlagPure = 0x20 since 9,
        DISPFlagElemental = 0x40 since 9,
        DISPFlagRecursive = 0x80 since 9,
        DISPFlagMainSubprogram = 0x100 since 9,
        DISPFlagDeleted = 0x200 since 10,
        DISPFlagObjCDirect = 0x800 since 10,
    }
}

names! {
    /// How much debug info a unit emits.
    pub const EMISSION_KINDS {
        NoDebug = 0,
        FullDebug = 1,
        LineTablesOnly = 2,
        DebugDirectivesOnly = 3 since 8,
    }
}

/// Apart, since its names are also Rust's.
pub mod name_table {
    names! {
        /// Which index of names a unit emits.
        pub const NAME_TABLE_KINDS {
            Default = 0,
            GNU = 1,
            None = 2,
            Apple = 3 since 17,
        }
    }
}

names! {
    /// How a fixed-point type is scaled.
    pub const FIXED_POINT_KINDS {
        Binary = 0,
        Decimal = 1,
        Rational = 2,
    }
}
