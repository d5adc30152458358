//! Floating-point operations in terms of comparisons and of bits. Each works on vectors too.

use pointee_ir::FloatPredicate::{self, *};
use pointee_ir::{BinaryOp, CastOp, FloatKind, IntPredicate, Intrinsic, Module, Op, Type, Value};

use crate::lower::Emitter;
use crate::lower::Lowering;
use crate::lower::defect::Defect;

/// How a float is encoded: a sign, an exponent, and then the significand.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub bits: u32,
    /// The bits below the binary point.
    pub fraction: u32,
    /// Where the exponent starts. `x86_fp80` stores the leading bit of its significand below it.
    pub exponent_at: u32,
}

impl Format {
    fn of(kind: FloatKind) -> Option<Self> {
        let (fraction, exponent_at) = match kind {
            FloatKind::Half => (10, 10),
            FloatKind::BFloat => (7, 7),
            FloatKind::Float => (23, 23),
            FloatKind::Double => (52, 52),
            FloatKind::X86Fp80 => (63, 64),
            FloatKind::Fp128 => (112, 112),
            FloatKind::PpcFp128 => return None,
        };
        Some(Self { bits: kind.bits(), fraction, exponent_at })
    }

    pub fn sign(self) -> u128 {
        1 << (self.bits - 1)
    }

    /// The exponent field of 1.0.
    pub fn bias(self) -> u32 {
        (1 << (self.bits - self.exponent_at - 2)) - 1
    }

    /// The leading bit of the significand, if it is stored.
    pub fn stored_one(self) -> u128 {
        (1 << self.exponent_at) - (1 << self.fraction)
    }

    /// The encoding of a power of two, or of infinity if it is too large.
    fn power_of_two(self, exponent: u32) -> u128 {
        u128::from(self.bias() + exponent.min(self.bias() + 1)) << self.exponent_at | self.stored_one()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Extreme {
    Least,
    Greatest,
}

impl Lowering {
    #[inline]
    pub(super) fn expands_binary(&self, module: &Module, op: BinaryOp, ty: Type) -> bool {
        match op {
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem => {
                let is_vector = module.types.lanes(ty).is_some();
                self.is_too_wide(module, ty)
                    && self.suffers(if is_vector { Defect::NoWideVectorDivision } else { Defect::NoWideDivision })
            }
            BinaryOp::Mul => self.is_too_wide(module, ty) && self.regresses(Defect::CallsMulti3),
            BinaryOp::FRem if self.misnames_library(module, ty) || self.lacks_op(module, Op::Binary(op), ty) => true,
            _ => op.is_float() && self.is_soft(module, ty),
        }
    }

    /// Even the versions that convert wide integers round some of them wrongly.
    #[inline]
    pub(super) fn expands_cast(&self, module: &Module, op: CastOp, from: Type, to: Type) -> bool {
        use CastOp::*;
        matches!(op, FpToUi | FpToSi | UiToFp | SiToFp | FpTrunc | FpExt)
            && [from, to].into_iter().any(|ty| self.is_soft(module, ty) || self.is_too_wide(module, ty))
            || (op == FpTrunc && self.cannot_narrow(module, from, to))
    }

    /// Whether this is a conversion from `fp128` to `half` that the back end of AArch64 stops at.
    fn cannot_narrow(&self, module: &Module, from: Type, to: Type) -> bool {
        let kinds = [from, to].map(|ty| module.types.float_kind(module.types.scalar(ty)));
        self.suffers(Defect::NoQuadToHalf) && kinds == [Some(FloatKind::Fp128), Some(FloatKind::Half)]
    }
}

/// The instructions that the target may not have for every type.
impl Emitter<'_, '_> {
    pub(super) fn arithmetic(&self, op: BinaryOp, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        if !self.pass.expands_binary(self.module, op, ty) {
            self.binary(op, a, b)
        } else if op == BinaryOp::Mul {
            self.long_multiplication(a, b)
        } else if !op.is_float() {
            self.per_lane(ty, &[a, b], |_, lanes| self.long_division(op, lanes[0], lanes[1]))
        } else if self.pass.is_soft(self.module, ty) {
            // `float` has more than twice the precision, so rounding twice does no harm.
            self.round_to(ty, self.arithmetic(op, self.widen(a), self.widen(b)))
        } else if self.is_narrow(ty) {
            let [a, b] =
                [a, b].map(|value| self.cast(CastOp::FpExt, value, self.module.types.with_scalar(ty, Type::FLOAT)));
            self.cast(CastOp::FpTrunc, self.arithmetic(op, a, b), ty)
        } else {
            self.per_lane(ty, &[a, b], |ty, lanes| self.math_function("fmod", ty, lanes))
        }
    }

    pub(super) fn fcmp(&self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|value| self.widen(value));
        self.build(|builder| builder.fcmp(predicate, a, b))
    }

    /// A cast from or to a float.
    pub(super) fn convert(&self, op: CastOp, value: Value, ty: Type) -> Value {
        let (module, lowering, from) = (self.module, self.pass, self.ty(value));
        let signed = matches!(op, CastOp::FpToSi | CastOp::SiToFp);
        if from == ty {
            value
        } else if lowering.is_soft(module, from) {
            self.convert(op, self.widen(value), ty)
        } else if lowering.is_soft(module, ty) {
            let single = module.types.with_scalar(ty, Type::FLOAT);
            self.round_to(ty, if op == CastOp::FpTrunc { value } else { self.convert(op, value, single) })
        } else if lowering.cannot_narrow(module, from, ty) {
            let single = self.reinterpret(self.round_to_odd_single(value), module.types.with_scalar(ty, Type::FLOAT));
            self.cast(op, single, ty)
        } else if lowering.is_too_wide(module, from) {
            self.per_lane(ty, &[value], |ty, lane| self.wide_to_float(ty, signed, lane[0]))
        } else if lowering.is_too_wide(module, ty) {
            self.per_lane(ty, &[value], |ty, lane| self.float_to_wide(ty, lane[0]))
        } else {
            self.cast(op, value, ty)
        }
    }

    pub(super) fn fneg(&self, value: Value) -> Value {
        let ty = self.ty(value);
        if self.pass.is_soft(self.module, ty) {
            let bits = self.float_bits(value);
            self.reinterpret(self.xor(bits, self.bit_pattern(bits, self.format(ty).sign())), ty)
        } else if self.pass.lacks_op(self.module, Op::FNeg, ty) {
            let kind = self.module.types.float_kind(self.module.types.scalar(ty));
            let zero = self.module.float_from_bits(ty, kind.and_then(Format::of).map_or(1 << 63, Format::sign));
            self.build(|builder| builder.emit(Op::Binary(BinaryOp::FSub), self.fast_math, &[zero, value]))
        } else {
            self.build(|builder| builder.emit(Op::FNeg, self.fast_math, &[value]))
        }
    }
}

/// Encodings.
impl Emitter<'_, '_> {
    pub(super) fn format(&self, ty: Type) -> Format {
        let types = &self.module.types;
        types.float_kind(types.scalar(ty)).and_then(Format::of).unwrap_or_else(|| {
            self.refuse(ty, "the operation must be done on the bits of a float, which `ppc_fp128` rules out");
            Format { bits: 128, fraction: 112, exponent_at: 112 }
        })
    }

    pub(super) fn float_bits(&self, value: Value) -> Value {
        let (types, ty) = (&self.module.types, self.ty(value));
        self.reinterpret(value, self.int_type(ty, types.float_kind(types.scalar(ty)).map_or(1, FloatKind::bits)))
    }

    /// An integer constant with the type of `like`.
    pub(super) fn bit_pattern(&self, like: Value, bits: u128) -> Value {
        self.module.int_from_words(self.ty(like), &[bits as u64, (bits >> 64) as u64], false)
    }

    pub(super) fn power_of_two(&self, ty: Type, exponent: u32) -> Value {
        // The larger double of a `ppc_fp128` is its low word.
        let format = self.format(if self.is_pair(ty) { Type::DOUBLE } else { ty });
        self.module.float_from_bits(ty, format.power_of_two(exponent))
    }

    fn is_pair(&self, ty: Type) -> bool {
        self.module.types.float_kind(self.module.types.scalar(ty)) == Some(FloatKind::PpcFp128)
    }

    pub(super) fn with_sign_of(&self, value: Value, model: Value) -> Value {
        let (ty, bits) = (self.ty(value), self.float_bits(value));
        let sign = self.format(ty).sign();
        let mut result = self.and(bits, self.bit_pattern(bits, sign - 1));
        if !self.module.is_zero(model) {
            result = self.or(result, self.and(self.float_bits(model), self.bit_pattern(bits, sign)));
        }
        self.reinterpret(result, ty)
    }

    /// `llvm.is.fpclass`. Each class is a range of magnitudes.
    pub(super) fn is_in_class(&self, value: Value, classes: u64) -> Value {
        const NAN: u64 = 0b11;
        let value = self.leading_part(value);
        let (format, bits) = (self.format(self.ty(value)), self.float_bits(value));
        let magnitude = self.and(bits, self.bit_pattern(bits, format.sign() - 1));
        let within = |range: std::ops::Range<u128>| {
            let offset = self.sub(magnitude, self.bit_pattern(bits, range.start));
            self.icmp(IntPredicate::Ult, offset, self.bit_pattern(bits, range.end - range.start))
        };
        let has_one = || self.icmp(IntPredicate::Ne, self.and(bits, self.bit_pattern(bits, format.stored_one())), 0);
        let (infinity, least_normal) = (format.power_of_two(u32::MAX), 1 << format.exponent_at);
        let quiet = infinity | 1 << (format.fraction - 1);
        // The bits of the negative and the positive class.
        let rows = [
            (0, 0, infinity + 1..quiet),
            (1, 1, quiet..format.sign()),
            (2, 9, infinity..infinity + 1),
            (3, 8, least_normal..infinity - format.stored_one()),
            (4, 7, 1..1 << format.fraction),
            (5, 6, 0..1),
        ];
        let tests = rows.into_iter().filter_map(|(negative, positive, range)| {
            let wanted = [negative, positive].map(|bit| classes >> bit & 1 == 1);
            let needs_one = range.start == least_normal && format.stored_one() != 0;
            let mut test = wanted.contains(&true).then(|| within(range))?;
            if needs_one {
                test = self.and(test, has_one());
            }
            Some(match wanted {
                [true, false] => self.and(test, self.is_negative(bits)),
                [false, true] => self.and(test, self.icmp(IntPredicate::Sge, bits, 0)),
                _ => test,
            })
        });
        // An `x86_fp80` whose leading bit contradicts its exponent counts as a NaN.
        let malformed = (format.stored_one() != 0 && classes & NAN == NAN)
            .then(|| self.icmp(IntPredicate::Eq, has_one(), within(0..least_normal)));
        let none = self.module.zero(self.int_type(self.ty(value), 1));
        tests.chain(malformed).reduce(|a, b| self.or(a, b)).unwrap_or(none)
    }
}

/// Intrinsics.
impl Emitter<'_, '_> {
    /// `llvm.minimum` or `llvm.maximum`: a NaN wins, and -0 is below +0.
    pub(super) fn extreme(&self, which: Extreme, a: Value, b: Value) -> Value {
        let predicate = match which {
            Extreme::Least => Olt,
            Extreme::Greatest => Ogt,
        };
        let unequal = self.select(self.fcmp(predicate, a, b), a, b);
        // Equal values differ at most in the sign of a zero.
        let is_negative = self.is_negative(self.float_bits(self.leading_part(a)));
        let equal = match which {
            Extreme::Least => self.select(is_negative, a, b),
            Extreme::Greatest => self.select(is_negative, b, a),
        };
        let ordered = self.select(self.fcmp(Oeq, a, b), equal, unequal);
        self.select(self.fcmp(Uno, a, b), self.arithmetic(BinaryOp::FAdd, a, b), ordered)
    }

    /// `llvm.minimumnum` or `llvm.maximumnum`: the same, but a NaN loses.
    pub(super) fn extreme_number(&self, which: Extreme, a: Value, b: Value) -> Value {
        let unless_nan = |value, other| self.select(self.fcmp(Uno, value, value), other, value);
        self.extreme(which, unless_nan(a, b), unless_nan(b, a))
    }

    /// `llvm.roundeven`, which few C libraries have. No step rounds, so the rounding mode does not matter.
    pub(super) fn round_to_even(&self, value: Value) -> Value {
        let ty = self.ty(value);
        let single = |number: f32| {
            let constant =
                self.module.float_from_bits(self.module.types.with_scalar(ty, Type::FLOAT), number.to_bits().into());
            self.convert(CastOp::FpExt, constant, ty)
        };
        let whole = self.apply(Intrinsic::Trunc, &[value]);
        let fraction = self.apply(Intrinsic::Fabs, &[self.arithmetic(BinaryOp::FSub, value, whole)]);
        let half = self.arithmetic(BinaryOp::FMul, whole, single(0.5));
        let is_odd = self.fcmp(One, self.apply(Intrinsic::Trunc, &[half]), half);
        let rounds_away =
            self.select(is_odd, self.fcmp(Oge, fraction, single(0.5)), self.fcmp(Ogt, fraction, single(0.5)));
        let away = self.arithmetic(BinaryOp::FAdd, whole, self.apply(Intrinsic::Copysign, &[single(1.0), value]));
        self.select(rounds_away, away, whole)
    }

    /// A `ppc_fp128` as its larger double, which has its class and its sign. Any other float as it is.
    fn leading_part(&self, value: Value) -> Value {
        let (types, ty) = (&self.module.types, self.ty(value));
        if types.float_kind(types.scalar(ty)) != Some(FloatKind::PpcFp128) {
            return value;
        }
        let shift = if self.module.data_layout().big_endian { 64 } else { 0 };
        self.reinterpret(
            self.resize(self.lshr(self.float_bits(value), shift), 64, false),
            types.with_scalar(ty, Type::DOUBLE),
        )
    }

    /// The bounds are powers of two, which a float holds exactly or else as infinity.
    pub(super) fn saturating_conversion(&self, ty: Type, signed: bool, value: Value) -> Value {
        let value = self.widen(value);
        let (from, bits) = (self.ty(value), self.width(ty));
        let [least, greatest] = self.limits(ty, bits, signed);
        let high = self.power_of_two(from, bits - u32::from(signed));
        let low = if signed { self.fneg(high) } else { self.module.zero(from) };
        let mut result = self.convert(if signed { CastOp::FpToSi } else { CastOp::FpToUi }, value, ty);
        result = self.select(self.fcmp(Oge, value, high), greatest, result);
        result = self.select(self.fcmp(Ule, value, low), least, result);
        if signed { self.select(self.fcmp(Uno, value, value), 0, result) } else { result }
    }
}
