//! The numbers of blocks and records. Those that stand for a word of the language are in its vocabulary.

/// What a stream of LLVM IR starts with.
pub const MAGIC: &[u8; 4] = b"BC\xc0\xde";

pub mod block {
    pub const MODULE: u32 = 8;
    pub const ATTRIBUTE_LISTS: u32 = 9;
    pub const ATTRIBUTE_GROUPS: u32 = 10;
    pub const CONSTANTS: u32 = 11;
    pub const FUNCTION: u32 = 12;
    pub const IDENTIFICATION: u32 = 13;
    pub const NAMES: u32 = 14;
    pub const METADATA: u32 = 15;
    pub const ATTACHMENTS: u32 = 16;
    pub const TYPES: u32 = 17;
    pub const BUNDLE_TAGS: u32 = 21;
    pub const ATTACHMENT_KINDS: u32 = 22;
    pub const STRING_TABLE: u32 = 23;
    pub const SYNC_SCOPES: u32 = 26;

    /// What to call a block in a message.
    pub fn name(id: u32) -> &'static str {
        match id {
            ATTRIBUTE_LISTS | ATTRIBUTE_GROUPS => "the attributes",
            CONSTANTS => "the constants",
            IDENTIFICATION => "the identification",
            NAMES => "the names",
            METADATA => "the metadata",
            ATTACHMENTS | ATTACHMENT_KINDS => "the attachments",
            TYPES => "the types",
            BUNDLE_TAGS => "the bundle tags",
            STRING_TABLE => "the string table",
            SYNC_SCOPES => "the synchronisation scopes",
            _ => "a block",
        }
    }
}

/// The only record of the blocks that list strings: bundle tags, scopes and the string table.
pub const STRING_ENTRY: u32 = 1;

pub mod identification {
    pub const PRODUCER: u32 = 1;
    pub const EPOCH: u32 = 2;
}

pub mod module {
    pub const VERSION: u32 = 1;
    pub const TRIPLE: u32 = 2;
    pub const DATA_LAYOUT: u32 = 3;
    pub const ASM: u32 = 4;
    pub const SECTION_NAME: u32 = 5;
    pub const VARIABLE: u32 = 7;
    pub const FUNCTION: u32 = 8;
    pub const ALIAS_OLD: u32 = 9;
    pub const GC_NAME: u32 = 11;
    pub const COMDAT: u32 = 12;
    pub const ALIAS: u32 = 14;
    pub const SOURCE_FILENAME: u32 = 16;
    pub const IFUNC: u32 = 18;
    pub const ASM_PROPERTY: u32 = 19;
    /// Records that hold nothing of the module: old lists of libraries, offsets, and hashes for ThinLTO.
    pub const INCIDENTAL: [u32; 6] = [6, 10, 13, 15, 17, 20];

    /// The keys of an [`ASM_PROPERTY`].
    pub const ASM_FEATURES: &[u8] = b"target_features";
    pub const ASM_CPU: &[u8] = b"target_cpu";

    /// The [`VERSION`] from which operands count back from the instruction.
    pub const RELATIVE_OPERANDS: u64 = 1;
    /// The [`VERSION`] from which the names of globals are in the string table.
    pub const STRING_TABLE: u64 = 2;
}

pub mod attribute {
    pub const LIST_OLD: u32 = 1;
    pub const LIST: u32 = 2;
    pub const GROUP: u32 = 3;

    /// The position that stands for the function. The result is 0, and the parameters follow.
    pub const FUNCTION_POSITION: u32 = u32::MAX;

    /// The number of a `dead_on_return` that states none, from LLVM 23.
    pub const ALL_BYTES: u64 = u64::MAX;

    /// How each attribute of a group is stored.
    pub mod form {
        pub const FLAG: u64 = 0;
        pub const INT: u64 = 1;
        pub const KEY: u64 = 3;
        pub const KEY_VALUE: u64 = 4;
        pub const NO_TYPE: u64 = 5;
        pub const TYPE: u64 = 6;
        pub const RANGE: u64 = 7;
        pub const RANGE_LIST: u64 = 8;
    }
}

pub mod ty {
    pub const COUNT: u32 = 1;
    pub const VOID: u32 = 2;
    pub const LABEL: u32 = 5;
    pub const OPAQUE_STRUCT: u32 = 6;
    pub const INT: u32 = 7;
    pub const TYPED_POINTER: u32 = 8;
    pub const FUNCTION_OLD: u32 = 9;
    pub const ARRAY: u32 = 11;
    pub const VECTOR: u32 = 12;
    pub const METADATA: u32 = 16;
    pub const X86_MMX: u32 = 17;
    pub const LITERAL_STRUCT: u32 = 18;
    pub const NAME: u32 = 19;
    pub const NAMED_STRUCT: u32 = 20;
    pub const FUNCTION: u32 = 21;
    pub const TOKEN: u32 = 22;
    pub const X86_AMX: u32 = 24;
    pub const OPAQUE_POINTER: u32 = 25;
    pub const TARGET: u32 = 26;
    pub const BYTE: u32 = 27;
}

pub mod name {
    pub const VALUE: u32 = 1;
    pub const BLOCK: u32 = 2;
    pub const FUNCTION: u32 = 3;
}

pub mod metadata {
    pub const STRING_OLD: u32 = 1;
    pub const VALUE: u32 = 2;
    pub const TUPLE: u32 = 3;
    pub const NAME: u32 = 4;
    pub const DISTINCT_TUPLE: u32 = 5;
    pub const KIND: u32 = 6;
    pub const TUPLE_OLD: u32 = 8;
    pub const LOCAL_OLD: u32 = 9;
    pub const NAMED: u32 = 10;
    pub const ATTACHMENT: u32 = 11;
    pub const STRINGS: u32 = 35;
    pub const GLOBAL_ATTACHMENT: u32 = 36;
    pub const INDEX_OFFSET: u32 = 38;
    pub const INDEX: u32 = 39;
    pub const ARGUMENT_LIST: u32 = 46;
}

/// Where the operands of debug-info records are that need more than the schema to be decoded.
pub mod debug {
    pub const LOCATION_SCOPE: usize = 3;
    pub const UNIT_LANGUAGE: usize = 1;
    pub const LABEL_SUSPEND_INDEX: usize = 6;
    pub const SUBPROGRAM_OWN_FLAGS: usize = 9;
    pub const SUBPROGRAM_FLAGS: usize = 11;
    pub const DERIVED_ADDRESS_SPACE: usize = 12;
    pub const DERIVED_AUTHENTICATION: usize = 14;
    pub const COMPOSITE_ENUM_KIND: usize = 24;
}

pub mod constant {
    pub const SET_TYPE: u32 = 1;
    pub const NULL: u32 = 2;
    pub const UNDEF: u32 = 3;
    pub const INT: u32 = 4;
    pub const WIDE_INT: u32 = 5;
    pub const FLOAT: u32 = 6;
    pub const AGGREGATE: u32 = 7;
    pub const STRING: u32 = 8;
    pub const C_STRING: u32 = 9;
    pub const BINARY: u32 = 10;
    pub const CAST: u32 = 11;
    pub const GEP_PLAIN: u32 = 12;
    pub const SELECT: u32 = 13;
    pub const EXTRACT_ELEMENT: u32 = 14;
    pub const INSERT_ELEMENT: u32 = 15;
    pub const SHUFFLE: u32 = 16;
    pub const COMPARE: u32 = 17;
    pub const ASM_WITHOUT_DIALECT: u32 = 18;
    pub const RESIZING_SHUFFLE: u32 = 19;
    pub const GEP_INBOUNDS: u32 = 20;
    pub const BLOCK_ADDRESS: u32 = 21;
    pub const DATA: u32 = 22;
    pub const ASM_WITHOUT_UNWIND: u32 = 23;
    pub const GEP_IN_RANGE_INDEX: u32 = 24;
    pub const UNARY: u32 = 25;
    pub const POISON: u32 = 26;
    pub const DSO_LOCAL_EQUIVALENT: u32 = 27;
    pub const ASM_WITHOUT_TYPE: u32 = 28;
    pub const NO_CFI: u32 = 29;
    pub const ASM: u32 = 30;
    pub const GEP_IN_RANGE: u32 = 31;
    pub const GEP: u32 = 32;
    pub const PTR_AUTH: u32 = 33;
    pub const PTR_AUTH_DEACTIVATED: u32 = 34;
    pub const BYTE: u32 = 35;
    pub const WIDE_BYTE: u32 = 36;
}

/// The records of a body that `Opcode` and `DebugRecord` do not number.
pub mod body {
    pub const BLOCK_COUNT: u32 = 1;
    pub const BINARY: u32 = 2;
    pub const CAST: u32 = 3;
    pub const GEP_OLD: u32 = 4;
    pub const SELECT_OLD: u32 = 5;
    pub const COMPARE_OLD: u32 = 9;
    pub const STORE_OLD: u32 = 24;
    pub const GEP_INBOUNDS_OLD: u32 = 30;
    pub const SAME_LOCATION: u32 = 33;
    pub const LOCATION: u32 = 35;
    pub const CMPXCHG_OLD: u32 = 37;
    pub const ATOMIC_RMW_OLD: u32 = 38;
    pub const LANDING_PAD_OLD: u32 = 40;
    pub const ATOMIC_LOAD: u32 = 41;
    pub const ATOMIC_STORE_OLD: u32 = 42;
    pub const ATOMIC_STORE: u32 = 45;
    pub const BUNDLE: u32 = 55;
    pub const BLOCK_ADDRESS_USERS: u32 = 60;
    pub const DEBUG_VALUE_DIRECT: u32 = 64;

    /// The bit of an atomic update's operation which says that each lane is updated by itself.
    pub const ELEMENTWISE: u64 = 1 << 5;

    /// Stands before an input of a bundle that is metadata.
    pub const METADATA_INPUT: u64 = 0x8000_0000;
}

/// The bits beside the calling convention.
pub mod call {
    pub const INVOKE_STATES_TYPE: u64 = 1 << 13;
    pub const STATES_TYPE: u64 = 1 << 15;
    pub const HAS_FLAGS: u64 = 1 << 17;
    pub const CONVENTION: u64 = 0x3ff;
}

/// The bits between the two parts of an `alloca`'s alignment.
pub mod alloca {
    pub const INALLOCA: u64 = 1 << 5;
    pub const STATES_TYPE: u64 = 1 << 6;
    pub const SWIFTERROR: u64 = 1 << 7;
}
