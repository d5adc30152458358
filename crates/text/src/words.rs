//! What the parser and the printer must agree on, where bitcode has no say.

use pointee_ir::debug::flags::{DISPFlagDefinition, DISPFlagLocalToUnit, DISPFlagOptimized};
use pointee_ir::vocabulary::Names;
use pointee_ir::{Feature, Field, Type, TypeKind, Types, Version};

/// What versions before LLVM 13 say for `nodeduplicate`.
pub const NO_DUPLICATES: &str = "noduplicates";

/// Fields of debug info with their old name, and the feature that it is.
pub const RENAMED_FIELDS: [(Field, &str, Feature); 2] = [
    (Field::RetainedNodes, "variables", Feature::VariablesField),
    (Field::RangesBaseAddress, "debugBaseAddress", Feature::DebugBaseAddress),
];

/// The bits of `spFlags:` that were fields of their own.
pub const SUBPROGRAM_BOOLS: [(&str, u64); 3] =
    [("isLocal", DISPFlagLocalToUnit), ("isDefinition", DISPFlagDefinition), ("isOptimized", DISPFlagOptimized)];
/// The bits of `spFlags:` that were `virtuality:`.
pub const VIRTUALITY_MASK: u64 = 3;

/// The words inside `uwtable(…)`.
pub const UNWIND_TABLES: &[(&str, u64)] = &[("sync", 1), ("async", DEFAULT_UNWIND_TABLE)];
/// What a bare `uwtable` means.
pub const DEFAULT_UNWIND_TABLE: u64 = 2;

/// The words inside `allockind("…")`.
pub const ALLOC_KINDS: &[(&str, u64)] =
    &[("alloc", 1), ("realloc", 2), ("free", 4), ("uninitialized", 8), ("zeroed", 16), ("aligned", 32)];

pub const ALL_FLOAT_CLASSES: u64 = 0x3ff;
/// The words inside `nofpclass(…)`, each group before its members.
pub const FLOAT_CLASSES: &[(&str, u64)] = &[
    ("all", ALL_FLOAT_CLASSES),
    ("nan", 0x3),
    ("snan", 0x1),
    ("qnan", 0x2),
    ("inf", 0x204),
    ("ninf", 0x4),
    ("pinf", 0x200),
    ("zero", 0x60),
    ("nzero", 0x20),
    ("pzero", 0x40),
    ("sub", 0x90),
    ("nsub", 0x10),
    ("psub", 0x80),
    ("norm", 0x108),
    ("nnorm", 0x8),
    ("pnorm", 0x100),
];

/// The bytes that a name can have without quotes.
pub static NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

/// Whether a type's values can be spelled `c"…"`.
pub fn is_string(types: &Types, ty: Type) -> bool {
    matches!(types[ty], TypeKind::Array { element, .. } if element == Type::I8 || types[element] == TypeKind::Byte(8))
}

/// What a version calls a number.
#[inline]
pub fn spelling(names: Names, value: u64, version: Version) -> Option<&'static str> {
    names.0.iter().find(|row| row.value == value && row.versions.contains(version)).map(|row| row.keyword)
}
