//! How small things are packed into numbers, in both directions.

use pointee_ir::{Align, BinaryOp, CastOp, Field, Flags, NodeKind, Op};

use crate::error::Result;

/// A signed number has its sign in the lowest bit. Negative zero stands for the minimum.
#[inline]
pub fn decode_signed(number: u64) -> i64 {
    match (number >> 1) as i64 {
        magnitude if number & 1 == 0 => magnitude,
        0 => i64::MIN,
        magnitude => -magnitude,
    }
}

#[inline]
pub fn encode_signed(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}

/// Old enumerators and subranges have the complement of a negative number instead.
pub fn decode_complemented(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

pub fn encode_complemented(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

/// An alignment is its logarithm plus one, and zero if it is not stated.
#[inline]
pub fn decode_align(number: u64) -> Result<Option<Align>> {
    let Some(log2) = number.checked_sub(1) else { return Ok(None) };
    Align::from_log2(log2).map(Some).ok_or_else(|| invalid!("an alignment of 2^{log2} is too large"))
}

#[inline]
pub fn encode_align(align: Option<Align>) -> u64 {
    align.map_or(0, |align| u64::from(align.log2()) + 1)
}

/// The flag that each bit of an operation's flags operand stands for.
#[inline]
fn flag_bits(op: Op) -> &'static [Flags] {
    use BinaryOp::*;
    const NNEG_AND_FAST_MATH: &[Flags] = &[
        Flags::NNEG,
        Flags::FAST,
        Flags::NNAN,
        Flags::NINF,
        Flags::NSZ,
        Flags::ARCP,
        Flags::CONTRACT,
        Flags::AFN,
        Flags::REASSOC,
    ];
    match op {
        Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => &[Flags::NUW, Flags::NSW],
        Op::Binary(UDiv | SDiv | LShr | AShr) => &[Flags::EXACT],
        Op::Binary(Or) => &[Flags::DISJOINT],
        Op::Cast(CastOp::ZExt) => &[Flags::NNEG],
        Op::Cast(CastOp::UiToFp) => NNEG_AND_FAST_MATH,
        Op::ICmp(_) => &[Flags::SAMESIGN],
        Op::Gep { .. } => &[Flags::INBOUNDS, Flags::NUSW, Flags::NUW],
        _ if op.flag_versions().iter().any(|&(flags, _)| flags == Flags::FAST) => &NNEG_AND_FAST_MATH[1..],
        _ => &[],
    }
}

#[inline]
pub fn decode_flags(op: Op, number: u64) -> Flags {
    if number == 0 {
        return Flags::empty();
    }
    let set = flag_bits(op).iter().enumerate().filter(|(bit, _)| number >> bit & 1 == 1);
    let flags: Flags = set.map(|(_, &flag)| flag).collect();
    if flags.contains(Flags::INBOUNDS) { flags - Flags::NUSW } else { flags }
}

#[inline]
pub fn encode_flags(op: Op, flags: Flags) -> u64 {
    if flags.is_empty() {
        return 0;
    }
    // The bit for all fast-math flags at once is only read.
    let set = flag_bits(op).iter().enumerate().filter(|&(_, &flag)| flag != Flags::FAST && flags.contains(flag));
    set.map(|(bit, _)| 1 << bit).sum()
}

pointee_ir::dated! {
    /// A way to encode something that only some versions have, whatever their text says.
    pub enum Encoding {
        BlockAddressUsers = "a function lists the others that use its block addresses" since 15,
        GepFlags = "a constant GEP has its flags as an operand" since 19,
        SplatNumbers = "a number of vector type is a splat" since 19,
        PoisonEmptyArrays = "`[]` is poison rather than undefined" since 20,
        ErrnoInMemory = "`memory` has the layout with `errnomem`" since 21,
        TargetInMemory = "`memory` has the layout with the target's places" since 23,
        SwappedAccessors = "a property's setter and getter are in each other's place" until 21,
    }
}

/// The fields that share the last operand of a derived type, each with its shift and width.
pub const POINTER_AUTHENTICATION: [(Field, u32, u32); 5] = [
    (Field::PtrAuthKey, 0, 4),
    (Field::PtrAuthIsAddressDiscriminated, 4, 1),
    (Field::PtrAuthExtraDiscriminator, 5, 16),
    (Field::PtrAuthIsaPointer, 21, 1),
    (Field::PtrAuthAuthenticatesNullValues, 22, 1),
];

/// The fields that follow the numbers of a fixed-point type since LLVM 23.
pub const FIXED_POINT_PLACE: [Field; 3] = [Field::File, Field::Line, Field::Scope];

/// The bit of a unit's language which says that it is a `sourceLanguageName`.
pub const VERSIONED_LANGUAGE: u64 = 1 << 63;

/// Where the version of a `memory` attribute's layout starts.
pub const MEMORY_VERSION_SHIFT: u32 = 56;

/// The number above the `distinct` bit of a record's first operand that tells the newest layout from older ones.
pub fn newest_layout(kind: NodeKind) -> u64 {
    match kind {
        NodeKind::LocalVariable | NodeKind::SubroutineType | NodeKind::CompositeType => 1,
        NodeKind::Subrange | NodeKind::GlobalVariable | NodeKind::Enumerator => 2,
        NodeKind::Subprogram | NodeKind::Expression => 3,
        _ => 0,
    }
}

/// The bit of a debug-info record's first operand which says that its sizes are metadata, not numbers.
pub fn node_sizes_bit(kind: NodeKind) -> u64 {
    if kind == NodeKind::CompositeType { 4 } else { 2 }
}
