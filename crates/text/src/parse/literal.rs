//! Integer and floating-point literals.

use num_bigint::{BigInt, BigUint, Sign};
use pointee_ir::limits::MAX_INTEGER_BITS;
use pointee_ir::{Feature, FloatKind, Type, Value, Vocabulary};

use super::lexer::Kind;
use super::parser::Parser;
use super::scope::quote;
use super::{Result, fail};
use crate::float;

impl Parser<'_, '_> {
    #[inline]
    pub fn at_integer(&self) -> bool {
        matches!(self.token.kind, Kind::Unsigned | Kind::Negative | Kind::BigInt)
    }

    /// An integer from zero to `max`.
    #[inline]
    pub fn unsigned(&mut self, max: u64) -> Result<u64> {
        if self.at(Kind::Unsigned) && self.token.number <= max {
            return Ok(self.take().number);
        }
        self.bounded(0, max.into()).map(|number| number as u64)
    }

    pub fn unsigned32(&mut self) -> Result<u32> {
        self.unsigned(u32::MAX.into()).map(|number| number as u32)
    }

    pub fn signed(&mut self) -> Result<i64> {
        self.bounded(i64::MIN.into(), i64::MAX.into()).map(|number| number as i64)
    }

    /// An integer from `min` to `max`.
    pub fn bounded(&mut self, min: i128, max: i128) -> Result<i128> {
        let token = self.token;
        let number = match token.kind {
            Kind::Unsigned => Some(self.take().number.into()),
            Kind::Negative => Some(-i128::from(self.take().number)),
            _ => self.big_integer()?.try_into().ok(),
        };
        match number.filter(|number| (min..=max).contains(number)) {
            Some(number) => Ok(number),
            None => {
                fail(token, format!("expected a number from {min} to {max}, found {}", quote(token.text(self.source))))
            }
        }
    }

    pub fn big_integer(&mut self) -> Result<BigInt> {
        let hex = |digits| BigInt::parse_bytes(digits, 16);
        let number = match self.token.text(self.source) {
            _ if !self.at_integer() => None,
            text if text.len() > MAX_INTEGER_BITS as usize / 3 => return fail(self.token, "this integer is too long"),
            [b'u', b'0', b'x', digits @ ..] => hex(digits),
            // The highest bit that is set is the sign.
            [b's', b'0', b'x', digits @ ..] => hex(digits)
                .map(|number| if number.bits() == 0 { number } else { &number - (BigInt::from(1) << number.bits()) }),
            [b'-', digits @ ..] => decimal(digits).map(|number| -BigInt::from(number)),
            digits => decimal(digits).map(BigInt::from),
        };
        let Some(number) = number else { return self.unexpected("an integer") };
        self.advance();
        Ok(number)
    }

    /// An integer constant, cut to the width of its type.
    pub fn integer(&mut self, ty: Type) -> Result<Value> {
        let number = self.big_integer()?;
        Ok(self.int_constant(ty, &number))
    }

    pub fn int_constant(&self, ty: Type, number: &BigInt) -> Value {
        let negative = number.sign() == Sign::Minus;
        let mut bytes = number.to_signed_bytes_le();
        bytes.resize(bytes.len().next_multiple_of(8), if negative { u8::MAX } else { 0 });
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
        self.module.int_from_words(ty, &words, negative)
    }

    /// The encoding of a float.
    pub fn float(&mut self, kind: FloatKind) -> Result<u128> {
        let token = self.take();
        let text = std::str::from_utf8(token.text(self.source)).unwrap_or_default();
        let exact = match text.as_bytes() {
            [b'0', b'x', ..] => float::from_tagged_hex(text, kind),
            _ if text.contains('.') => text.parse().ok().and_then(|value: f64| float::narrow(value.to_bits(), kind)),
            _ => None,
        };
        match exact.ok_or_else(|| float::from_rounded(text, kind)) {
            Ok(bits) => Ok(bits),
            Err(Some(bits)) => {
                let what = "rounded literals or this form of literal";
                self.require_form(token, Feature::FloatLiterals, what).map(|()| bits)
            }
            Err(None) => fail(token, format!("{} is not a value of type `{}`", quote(text.as_bytes()), kind.keyword())),
        }
    }
}

/// The width that a number needs in two's complement.
pub fn signed_bits(number: &BigInt) -> u64 {
    1 + if number.sign() == Sign::Minus { (!number).bits() } else { number.bits() }
}

/// Halving keeps a million digits from taking quadratic time.
fn decimal(digits: &[u8]) -> Option<BigUint> {
    if digits.len() < 2000 {
        return BigUint::parse_bytes(digits, 10);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(decimal(high)? * BigUint::from(10u8).pow(low.len() as u32) + decimal(low)?)
}
