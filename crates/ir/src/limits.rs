//! Every limit on input. `docs/limits.md` lists the same values.

/// Bytes in one input. Offsets into it, and ids of what it holds, then fit their fields.
pub const MAX_INPUT_BYTES: usize = (1 << 32) - 1;
/// Entries in one arena: instructions of a function, constants, globals, metadata.
pub const MAX_ENTITIES: usize = 1 << 28;
/// Nesting of types, constants and inline metadata. Code may recurse this deep.
pub const MAX_NESTING: u32 = 256;
/// Parts of one type when it is spelled out. Named structs count as one.
pub const MAX_TYPE_PARTS: u32 = 1 << 20;
/// Parts of one constant when it is spelled out. Packed data counts as one.
pub const MAX_CONSTANT_PARTS: u32 = 1 << 27;
/// Bits in an integer type: LLVM's own limit.
pub const MAX_INTEGER_BITS: u32 = 1 << 23;
/// The highest address space: LLVM's own limit.
pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;
/// Lanes of a vector that is spelled out or handled lane by lane.
pub const MAX_EXPANDED_LANES: u32 = 1 << 16;
/// Bytes that each byte of bitcode may stand for in shared names, wide integers and lists of parameters.
pub const MAX_EXPANSION: usize = 64;
/// Bytes that any bitcode may stand for in those, whatever its size.
pub const EXPANSION_ALLOWANCE: usize = 1 << 28;
/// Bytes of a demangled name, which back references can make exponential in its symbol. A longer one is cut.
pub const MAX_NAME_BYTES: usize = 1 << 10;

/// How large a type or constant is when spelled out, which sharing can make exponential in its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Levels of nesting.
    pub depth: u32,
    /// Parts, counting shared ones each time.
    pub parts: u32,
}

impl Extent {
    /// Something with no parts of its own.
    pub const LEAF: Self = Self { depth: 1, parts: 1 };

    /// The extent after adding a part.
    pub fn including(self, part: Self) -> Self {
        Self { depth: self.depth.max(part.depth.saturating_add(1)), parts: self.parts.saturating_add(part.parts) }
    }
}
