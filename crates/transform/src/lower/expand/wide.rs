//! Products, division and float conversions of integers that are too wide for the runtime library.

use pointee_ir::IntPredicate::*;
use pointee_ir::{BinaryOp, CastOp, Intrinsic, Module, Type, Value};

use crate::lower::Emitter;
use crate::lower::Lowering;
use crate::rewrite::Operand;

impl Lowering {
    /// The widest integer that the runtime library divides and converts.
    pub(super) fn widest_division(&self, module: &Module) -> u32 {
        if module.data_layout().pointer(0).bits < 64 || self.triple.arch.is_gpu() { 64 } else { 128 }
    }

    #[inline]
    pub(super) fn is_too_wide(&self, module: &Module, ty: Type) -> bool {
        module.types.int_bits(module.types.scalar(ty)) > Some(self.widest_division(module))
    }
}

impl Emitter<'_, '_> {
    /// Adds up the products of the 32-bit digits of two numbers.
    pub(super) fn long_multiplication(&self, a: Value, b: Value) -> Value {
        const MOST_DIGITS: u32 = 32;
        let (ty, bits) = (self.ty(a), self.width(self.ty(a)));
        let count = bits.div_ceil(32);
        if count > MOST_DIGITS {
            return self.refuse(
                ty,
                format!("{} would multiply `i{bits}` with a routine that does not exist", self.pass.target),
            );
        }
        let [a, b] = [a, b].map(|value| {
            let digit = |place| self.resize(self.resize(self.lshr(value, i64::from(32 * place)), 32, false), 64, false);
            (0..count).map(digit).collect::<Vec<_>>()
        });
        let mut sum = self.module.zero(ty);
        for (i, &left) in a.iter().enumerate() {
            for (j, &right) in b[..a.len() - i].iter().enumerate() {
                sum = self.add(sum, self.shl(self.resize(self.mul(left, right), bits, false), 32 * (i + j) as i64));
            }
        }
        sum
    }

    pub(super) fn long_division(&self, op: BinaryOp, dividend: Value, divisor: Value) -> Value {
        let magnitudes = || self.shift_and_subtract(self.magnitude(dividend), self.magnitude(divisor));
        match op {
            BinaryOp::UDiv => self.shift_and_subtract(dividend, divisor)[0],
            BinaryOp::URem => self.shift_and_subtract(dividend, divisor)[1],
            BinaryOp::SDiv => self.negate_if(self.is_negative(self.xor(dividend, divisor)), magnitudes()[0]),
            _ => self.negate_if(self.is_negative(dividend), magnitudes()[1]),
        }
    }

    /// The quotient and the remainder. The bits of the quotient take the place of the dividend's.
    fn shift_and_subtract(&self, dividend: Value, divisor: Value) -> [Value; 2] {
        let bits = self.width(self.ty(dividend));
        let start = [dividend, 0.value(self, dividend), self.module.int(Type::I32, bits.into())];
        let [quotient, remainder, _] = self.repeat(start, |[quotient, remainder, steps]| {
            // The remainder is no more than the bits that were shifted in, so this loses none.
            let partial = self.or(self.shl(remainder, 1), self.lshr(quotient, i64::from(bits - 1)));
            let fits = self.icmp(Uge, partial, divisor);
            let quotient = self.or(self.shl(quotient, 1), self.resize(fits, bits, false));
            let remainder = self.select(fits, self.sub(partial, divisor), partial);
            let steps = self.sub(steps, 1);
            (self.icmp(Ne, steps, 0), [quotient, remainder, steps])
        });
        [quotient, remainder]
    }

    /// Shifts the significand into place. A result that does not fit is poison, so one way serves both signs.
    pub(super) fn float_to_wide(&self, ty: Type, value: Value) -> Value {
        let (format, bits) = (self.format(self.ty(value)), self.float_bits(value));
        let width = self.width(ty).max(format.bits);
        let one = 1 << format.fraction;
        let significand = self.or(self.and(bits, self.bit_pattern(bits, one - 1)), self.bit_pattern(bits, one));
        let field = self.lshr(self.and(bits, self.bit_pattern(bits, format.sign() - 1)), i64::from(format.exponent_at));
        let [significand, field] = [significand, field].map(|value| self.resize(value, width, false));
        let shift = self.sub(field, i64::from(format.bias() + format.fraction));
        let within = |amount| self.pick(Ult, amount, i64::from(width - 1));
        let right = self.lshr(significand, within(self.neg(shift)));
        let magnitude = self.select(self.is_negative(shift), right, self.shl(significand, within(shift)));
        self.resize(self.negate_if(self.is_negative(bits), magnitude), self.width(ty), false)
    }

    /// Converts the leading bits, with the last one set if any below it is, and scales the result.
    pub(super) fn wide_to_float(&self, ty: Type, signed: bool, value: Value) -> Value {
        let (format, bits) = (self.format(ty), self.width(self.ty(value)));
        let kept = self.pass.widest_division(self.module);
        if format.fraction + 3 > kept {
            return self
                .refuse(ty, format!("`i{bits}` cannot be converted to so precise a float in {}", self.pass.target));
        }
        let magnitude = if signed { self.magnitude(value) } else { value };
        let zeros = self.apply(Intrinsic::Ctlz, &[magnitude, self.module.int(Type::I1, 0)]);
        let shift = self.pick(Sgt, self.sub(i64::from(bits - kept).value(self, zeros), zeros), 0);
        let leading = self.lshr(magnitude, shift);
        let inexact = self.icmp(Ne, self.shl(leading, shift), magnitude);
        let leading = self.or(self.resize(leading, kept, false), self.resize(inexact, kept, false));

        let exponent = self.resize(self.pick(Ult, shift, i64::from(format.bias())), format.bits, false);
        let field = self.shl(self.add(exponent, i64::from(format.bias())), i64::from(format.exponent_at));
        let scale = self.reinterpret(self.or(field, self.bit_pattern(field, format.stored_one())), ty);
        let result = self.binary(BinaryOp::FMul, self.cast(CastOp::UiToFp, leading, ty), scale);
        if signed { self.select(self.is_negative(value), self.fneg(result), result) } else { result }
    }
}
