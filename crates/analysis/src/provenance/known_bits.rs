//! Which bits of an integer or address are sure to be zero or one.

use std::fmt;

use pointee_ir::{Align, BinaryOp, ConstKind, IntPredicate, Module, Value};

/// The known bits of an integer, or of every lane of a vector. Beyond 128 bits, bit 127 stands for all from there up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownBits {
    pub width: u32,
    /// The bits that are zero.
    pub zero: u128,
    /// The bits that are one.
    pub one: u128,
}

/// The lowest `bits` bits.
pub(super) fn low_mask(bits: u32) -> u128 {
    !u128::MAX.unbounded_shl(bits)
}

/// Making and reading.
impl KnownBits {
    pub fn unknown(width: u32) -> Self {
        Self { width, zero: 0, one: 0 }
    }

    /// A number, cut to a width or extended by bit 127.
    pub fn constant(width: u32, value: u128) -> Self {
        Self::new(width, !value, value)
    }

    pub(super) fn aligned(width: u32, align: Align) -> Self {
        Self::new(width, low_mask(align.log2()), 0)
    }

    /// An integer constant, or a vector with one in every lane.
    pub fn of_constant(module: &Module, value: Value) -> Option<Self> {
        let lane = module.constants.get(module.uniform_lane(value)?)?;
        let width = module.types.int_bits(lane.ty)?;
        match &lane.kind {
            ConstKind::Int(bits) => Some(Self::constant(width, (*bits).into())),
            ConstKind::WideInt(words) => {
                let low = u128::from(words[1]) << 64 | u128::from(words[0]);
                let fits =
                    module.int_from_words(lane.ty, &words[..2], low >> 127 == 1) == module.uniform_lane(value)?;
                Some(Self::constant(width, low).low(if fits { width } else { 127 }))
            }
            _ => None,
        }
    }

    fn new(width: u32, zero: u128, one: u128) -> Self {
        Self { width, zero: zero & low_mask(width), one: one & low_mask(width) }
    }

    /// The bits that are known either way.
    pub fn known(self) -> u128 {
        self.zero | self.one
    }

    /// The number, if every bit is known.
    pub fn value(self) -> Option<u128> {
        (self.width > 0 && self.known() == low_mask(self.width)).then_some(self.one)
    }

    /// The number with its sign, if every bit is known.
    pub fn signed_value(self) -> Option<i128> {
        self.sign_resize(128).value().map(|value| value as i128)
    }

    /// Whether every bit from this one up is zero.
    pub(super) fn is_zero_from(self, bit: u32) -> bool {
        self.zero | low_mask(bit.min(127)) == low_mask(self.width) | low_mask(bit.min(127))
    }

    /// How many of the lowest bits are all known.
    pub(super) fn low_run(self) -> u32 {
        self.known().trailing_ones()
    }

    /// Forgets all but the lowest bits.
    pub(super) fn low(self, bits: u32) -> Self {
        let mask = low_mask(if bits < self.width { bits.min(127) } else { bits });
        Self { zero: self.zero & mask, one: self.one & mask, ..self }
    }

    /// What holds whichever of two values it is.
    pub(super) fn either(self, other: Self) -> Self {
        Self { zero: self.zero & other.zero, one: self.one & other.one, ..self }
    }

    /// What two facts about one value say together. If they clash the value is poison, and the first stands.
    pub(super) fn with(self, other: Self) -> Self {
        Self::new(self.width, self.zero | other.zero & !self.one, self.one | other.one & !self.zero)
    }
}

/// Operations.
impl KnownBits {
    /// Truncates, or extends with bits that are not known.
    pub(super) fn resize(self, width: u32) -> Self {
        let kept = if width > self.width { self.width.min(127) } else { width };
        Self::new(width, self.zero & low_mask(kept), self.one & low_mask(kept))
    }

    /// Truncates, or extends with zeros.
    pub(super) fn zero_resize(self, width: u32) -> Self {
        match self.width {
            ..128 => self.resize(width).with(Self::new(width, !low_mask(self.width), 0)),
            _ if width > self.width => Self { width, one: self.one & low_mask(127), ..self },
            _ => self.resize(width),
        }
    }

    /// Truncates, or extends by the sign.
    pub(super) fn sign_resize(self, width: u32) -> Self {
        let unused = 128 - self.width.clamp(1, 128);
        let extend = |bits: u128| ((bits << unused) as i128 >> unused) as u128;
        Self::new(width, extend(self.zero), extend(self.one))
    }

    pub(super) fn binary(self, op: BinaryOp, other: Self) -> Self {
        let (Self { width, zero, one }, amount) = (self, other.value());
        let shift = amount.filter(|&shift| shift < width.min(128).into()).map(|shift| shift as u32);
        let log2 = amount.filter(|divisor| divisor.is_power_of_two() && width <= 128).map(u128::ilog2);
        let result = match (op, shift, log2) {
            (BinaryOp::And, ..) => return Self::new(width, zero | other.zero, one & other.one),
            (BinaryOp::Or, ..) => return Self::new(width, zero & other.zero, one | other.one),
            (BinaryOp::Xor, ..) => {
                return Self::new(width, zero & other.zero | one & other.one, zero & other.one | one & other.zero);
            }
            (BinaryOp::URem, _, Some(log2)) => return Self::new(width, zero | !low_mask(log2), one & low_mask(log2)),
            (BinaryOp::Add, ..) => self.add(other, false),
            (BinaryOp::Sub, ..) => self.add(Self::new(width, other.one, other.zero), true),
            (BinaryOp::Mul, ..) => self.multiply(other),
            (BinaryOp::Shl, Some(shift), _) => Self::new(width, zero << shift | low_mask(shift), one << shift),
            (BinaryOp::LShr, Some(shift), _) | (BinaryOp::UDiv, _, Some(shift)) => {
                let vacated = if width > 128 { 0 } else { !low_mask(width - shift) };
                Self::new(width, zero >> shift | vacated, one >> shift)
            }
            (BinaryOp::AShr, Some(shift), _) => {
                let wide = self.sign_resize(128);
                Self::new(width, (wide.zero as i128 >> shift) as u128, (wide.one as i128 >> shift) as u128)
            }
            _ => self.divide(op, other).map_or(Self::unknown(width), |value| Self::constant(width, value)),
        };
        if width > 128 { result.low(127) } else { result }
    }

    /// A carry is known where it is the same for the least and the greatest operands.
    fn add(self, other: Self, carry: bool) -> Self {
        let greatest = (!self.zero).wrapping_add(!other.zero).wrapping_add(carry.into());
        let least = self.one.wrapping_add(other.one).wrapping_add(carry.into());
        let never_carries = !(greatest ^ self.zero ^ other.zero);
        let always_carries = least ^ self.one ^ other.one;
        let known = self.known() & other.known() & (never_carries | always_carries);
        Self::new(self.width, !least & known, least & known)
    }

    /// The trailing zeros add up, and above them as many bits are known as both factors have.
    fn multiply(self, other: Self) -> Self {
        let zeros = |factor: Self| factor.zero.trailing_ones();
        let known = (self.low_run() + zeros(other)).min(other.low_run() + zeros(self));
        Self::constant(self.width, self.one.wrapping_mul(other.one)).low(known)
    }

    fn divide(self, op: BinaryOp, other: Self) -> Option<u128> {
        let (left, right) = self.value().zip(other.value()).filter(|_| self.width <= 128)?;
        let (signed_left, signed_right) = self.signed_value().zip(other.signed_value())?;
        match op {
            BinaryOp::UDiv => left.checked_div(right),
            BinaryOp::URem => left.checked_rem(right),
            BinaryOp::SDiv => signed_left.checked_div(signed_right).map(|value| value as u128),
            BinaryOp::SRem => signed_left.checked_rem(signed_right).map(|value| value as u128),
            _ => None,
        }
    }

    /// The outcome of a comparison, if the known bits settle it.
    pub(super) fn compare(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        use IntPredicate::*;
        // With the sign flipped, signed order is unsigned order.
        let sign = Self::constant(self.width, 1 << (self.width.clamp(1, 128) - 1));
        let flipped = |bits: Self| bits.binary(BinaryOp::Xor, sign);
        let greatest = |bits: Self| !bits.zero & low_mask(bits.width);
        match predicate {
            Eq if self.one & other.zero | self.zero & other.one != 0 => Some(false),
            Eq => self.value().zip(other.value()).map(|_| true),
            Ult if self.width > 128 && !(self.is_zero_from(127) && other.is_zero_from(127)) => None,
            Ult if greatest(self) < other.one => Some(true),
            Ult => (self.one >= greatest(other)).then_some(false),
            Slt => flipped(self).compare(Ult, flipped(other)),
            Ugt => other.compare(Ult, self),
            Sgt => other.compare(Slt, self),
            Ne => self.compare(Eq, other).map(|holds| !holds),
            Uge => self.compare(Ult, other).map(|holds| !holds),
            Ule => other.compare(Ult, self).map(|holds| !holds),
            Sge => self.compare(Slt, other).map(|holds| !holds),
            Sle => other.compare(Slt, self).map(|holds| !holds),
        }
    }
}

/// The bits from the highest known one down, with `?` for the others: `1?00`.
impl fmt::Display for KnownBits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = 128 - self.known().leading_zeros();
        let digit = |bit: u32| ['?', '0', '1'][((self.zero >> bit & 1) | (self.one >> bit & 1) << 1) as usize];
        (0..shown).rev().try_for_each(|bit| write!(f, "{}", digit(bit)))
    }
}
