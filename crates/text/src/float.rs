//! Floating-point literals. Text spells a `float` as the `double` of the same value.

const FLOAT_FRACTION: u32 = f32::MANTISSA_DIGITS - 1;
const EXTRA_FRACTION: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;

/// The `double` that stands for a `float`. A NaN keeps its payload and stays signalling, as no cast promises.
pub fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    let fraction = u64::from(bits & ((1 << FLOAT_FRACTION) - 1));
    u64::from(bits >> 31) << 63 | f64::INFINITY.to_bits() | fraction << EXTRA_FRACTION
}
