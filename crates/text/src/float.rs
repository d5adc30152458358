//! Floating-point literals. Before LLVM 23, text spells a narrow float as the `double` of the same value.

use pointee_ir::FloatKind;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

/// Enough for every digit of any format. Rounding takes quadratic time.
const LONGEST_LITERAL: usize = 20_000;

/// The bits of a `double`'s fraction that the format `F` lacks.
const fn extra_fraction<F: Float>() -> usize {
    Double::PRECISION - F::PRECISION
}

/// The `double` that stands for a `float`. A NaN keeps its payload and stays signalling, as no cast promises.
pub fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    let fraction = u64::from(bits & ((1 << (Single::PRECISION - 1)) - 1));
    u64::from(bits >> 31) << 63 | f64::INFINITY.to_bits() | fraction << extra_fraction::<Single>()
}

/// The bits of a `double`'s value in a format no wider, if that holds it exactly.
pub fn narrow(bits: u64, kind: FloatKind) -> Option<u128> {
    match kind {
        FloatKind::Double => Some(bits.into()),
        FloatKind::Float => narrow_to::<Single>(bits),
        FloatKind::Half => narrow_to::<Half>(bits),
        FloatKind::BFloat => narrow_to::<BFloat>(bits),
        FloatKind::X86Fp80 | FloatKind::Fp128 | FloatKind::PpcFp128 => None,
    }
}

fn narrow_to<F: Float>(bits: u64) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    let value = Double::from_bits(bits.into());
    if value.is_nan() {
        let fraction = bits & ((1 << (Double::PRECISION - 1)) - 1);
        let infinity = if value.is_negative() { -F::INFINITY } else { F::INFINITY };
        let exact = fraction.trailing_zeros() as usize >= extra_fraction::<F>();
        return exact.then(|| infinity.to_bits() | u128::from(fraction >> extra_fraction::<F>()));
    }
    let mut inexact = false;
    let narrowed: F = value.convert(&mut inexact).value;
    (!inexact).then(|| narrowed.to_bits())
}

/// The bits of `0x…`, `0xH…` and their kin, if the literal can have the format.
pub fn from_tagged_hex(literal: &str, kind: FloatKind) -> Option<u128> {
    let digits = literal.strip_prefix("0x")?;
    let word = |digits: &str| if digits.is_empty() { Some(0) } else { u64::from_str_radix(digits, 16).ok() };
    let words = |digits: &str, split: usize| {
        let (first, second) = digits.split_at_checked(split)?;
        Some((u128::from(word(first)?), u128::from(word(second)?)))
    };
    match (digits.split_at_checked(1)?, kind) {
        (("H", digits), FloatKind::Half) | (("R", digits), FloatKind::BFloat) => {
            u16::from_str_radix(digits, 16).ok().map(u128::from)
        }
        (("K", digits), FloatKind::X86Fp80) => words(digits, digits.len().min(4)).map(|(high, low)| high << 64 | low),
        (("L", digits), FloatKind::Fp128) | (("M", digits), FloatKind::PpcFp128) => {
            words(digits, if digits.len() < 16 { 0 } else { 16 }).map(|(low, high)| high << 64 | low)
        }
        _ => narrow(word(digits)?, kind),
    }
}

/// The bits of a literal as LLVM 23 reads it: rounded to the format, unless that overflows or leaves nothing.
pub fn from_rounded(literal: &str, kind: FloatKind) -> Option<u128> {
    match kind {
        FloatKind::Half => rounded::<Half>(literal),
        FloatKind::BFloat => rounded::<BFloat>(literal),
        FloatKind::Float => rounded::<Single>(literal),
        FloatKind::Double => rounded::<Double>(literal),
        FloatKind::X86Fp80 => rounded::<X87DoubleExtended>(literal),
        FloatKind::Fp128 => rounded::<Quad>(literal),
        FloatKind::PpcFp128 => rounded::<DoubleDouble>(literal),
    }
}

fn rounded<F: Float>(literal: &str) -> Option<u128> {
    if let Some(digits) = literal.strip_prefix("f0x") {
        return u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() * 4 == F::BITS);
    }
    let magnitude = literal.trim_start_matches(['+', '-']);
    let payload = |digits: &str| u128::from_str_radix(digits.strip_suffix(')')?, 16).ok();
    let value = match magnitude.split_once("(0x") {
        Some(("nan", digits)) => F::qnan(Some(payload(digits)?)),
        Some(("snan", digits)) => F::snan(Some(payload(digits)?)),
        _ if magnitude == "qnan" => F::qnan(None),
        _ if magnitude == "inf" => F::INFINITY,
        _ if !magnitude.contains('.') || magnitude.len() > LONGEST_LITERAL => return None,
        _ => {
            let parsed = F::from_str_r(magnitude, Round::NearestTiesToEven).ok()?;
            let lost = parsed.status.contains(Status::UNDERFLOW) && parsed.value.is_zero();
            (!lost && !parsed.status.contains(Status::OVERFLOW)).then_some(parsed.value)?
        }
    };
    Some(if literal.starts_with('-') { -value } else { value }.to_bits())
}
