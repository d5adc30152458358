//! Integer intrinsics as plain instructions. Each works on vectors too.

use pointee_ir::IntPredicate::{self, *};
use pointee_ir::{BinaryOp, Intrinsic, Type, Value};

use crate::lower::Emitter;
use crate::rewrite::Operand;

impl Emitter<'_, '_> {
    /// The least and the greatest integer of a width, in a type that may be wider.
    pub(super) fn limits(&self, ty: Type, bits: u32, signed: bool) -> [Value; 2] {
        let ones = bits - u32::from(signed);
        let mut words = vec![u64::MAX; ones as usize / 64];
        words.push((1 << (ones % 64)) - 1);
        let greatest = self.module.int_from_words(ty, &words, false);
        words.iter_mut().for_each(|word| *word = !*word);
        [if signed { self.module.int_from_words(ty, &words, true) } else { self.module.zero(ty) }, greatest]
    }

    /// `a` if it compares so with `b`, else `b`.
    pub(in crate::lower) fn pick(&self, predicate: IntPredicate, a: Value, b: impl Operand) -> Value {
        let b = b.value(self, a);
        self.select(self.icmp(predicate, a, b), a, b)
    }

    pub(super) fn is_negative(&self, value: Value) -> Value {
        self.icmp(Slt, value, 0)
    }

    pub(super) fn negate_if(&self, condition: Value, value: Value) -> Value {
        self.select(condition, self.neg(value), value)
    }

    pub(super) fn magnitude(&self, value: Value) -> Value {
        self.negate_if(self.is_negative(value), value)
    }

    pub(super) fn three_way(&self, ty: Type, predicates: [IntPredicate; 2], a: Value, b: Value) -> Value {
        let [above, below] = predicates.map(|predicate| self.resize(self.icmp(predicate, a, b), self.width(ty), false));
        self.sub(above, below)
    }

    /// The wrapped result of `add`, `sub`, `mul` or `shl`, and whether it overflowed.
    pub(super) fn checked(&self, op: BinaryOp, signed: bool, a: Value, b: Value) -> [Value; 2] {
        if op == BinaryOp::Mul {
            let bits = self.width(self.ty(a));
            let exact = self.arithmetic(op, self.resize(a, 2 * bits, signed), self.resize(b, 2 * bits, signed));
            let result = self.resize(exact, bits, signed);
            return [result, self.icmp(Ne, self.resize(result, 2 * bits, signed), exact)];
        }
        let result = self.binary(op, a, b);
        let overflows = match (op, signed) {
            (BinaryOp::Add, false) => self.icmp(Ult, result, a),
            (BinaryOp::Sub, false) => self.icmp(Ult, a, b),
            (BinaryOp::Add, true) => self.is_negative(self.and(self.xor(result, a), self.xor(result, b))),
            (BinaryOp::Sub, true) => self.is_negative(self.and(self.xor(result, a), self.xor(a, b))),
            (_, false) => self.icmp(Ne, self.lshr(result, b), a),
            (_, true) => self.icmp(Ne, self.ashr(result, b), a),
        };
        [result, overflows]
    }

    pub(super) fn saturating(&self, op: BinaryOp, signed: bool, a: Value, b: Value) -> Value {
        let [result, overflows] = self.checked(op, signed, a, b);
        let [least, greatest] = self.limits(self.ty(a), self.width(self.ty(a)), signed);
        let limit = match op {
            _ if signed => self.select(self.is_negative(a), least, greatest),
            BinaryOp::Sub => least,
            _ => greatest,
        };
        self.select(overflows, limit, result)
    }

    /// Multiplies or divides at twice the width. Like LLVM, it rounds down.
    pub(super) fn fixed_point(&self, intrinsic: Intrinsic, a: Value, b: Value, scale: Value) -> Value {
        use Intrinsic::*;
        let signed = matches!(intrinsic, SmulFix | SmulFixSat | SdivFix | SdivFixSat);
        let (bits, scale) = (self.width(self.ty(a)), self.module.as_signed(scale).unwrap_or(0));
        let [a, b] = [a, b].map(|value| self.resize(value, 2 * bits, signed));
        let mut exact = match intrinsic {
            SmulFix | SmulFixSat => self.ashr(self.arithmetic(BinaryOp::Mul, a, b), scale),
            UmulFix | UmulFixSat => self.lshr(self.arithmetic(BinaryOp::Mul, a, b), scale),
            UdivFix | UdivFixSat => self.arithmetic(BinaryOp::UDiv, self.shl(a, scale), b),
            _ => {
                let scaled = self.shl(a, scale);
                let quotient = self.arithmetic(BinaryOp::SDiv, scaled, b);
                let rounded_up = self.and(
                    self.icmp(Ne, self.arithmetic(BinaryOp::Mul, quotient, b), scaled),
                    self.is_negative(self.xor(a, b)),
                );
                self.sub(quotient, self.resize(rounded_up, 2 * bits, false))
            }
        };
        if matches!(intrinsic, SmulFixSat | UmulFixSat | SdivFixSat | UdivFixSat) {
            let [least, greatest] = self.limits(self.ty(exact), bits, signed);
            exact = if signed {
                self.pick(Sgt, self.pick(Slt, exact, greatest), least)
            } else {
                self.pick(Ult, exact, greatest)
            };
        }
        self.resize(exact, bits, signed)
    }

    pub(super) fn funnel_shift(&self, left: bool, high: Value, low: Value, amount: Value) -> Value {
        let bits = i64::from(self.width(self.ty(high)));
        if bits == 1 {
            return if left { high } else { low };
        }
        let amount = self.arithmetic(BinaryOp::URem, amount, bits.value(self, amount));
        // Shifting the other half in two steps keeps each amount below the width.
        let rest = self.sub((bits - 1).value(self, amount), amount);
        if left {
            self.or(self.shl(high, amount), self.lshr(self.lshr(low, 1), rest))
        } else {
            self.or(self.shl(self.shl(high, 1), rest), self.lshr(low, amount))
        }
    }

    /// Counts or reverses bits by the same intrinsic on scalars, of the next wider machine type or of two halves.
    pub(super) fn at_other_width(&self, intrinsic: Intrinsic, value: Value) -> Value {
        use Intrinsic::*;
        let (ty, bits) = (self.ty(value), self.width(self.ty(value)));
        let apply = |value, width| {
            let arguments = [value, self.module.int(Type::I1, 0)];
            self.resize(
                self.apply(intrinsic, &arguments[..1 + usize::from(matches!(intrinsic, Ctlz | Cttz))]),
                width,
                false,
            )
        };
        if self.module.types.lanes(ty).is_some() {
            self.per_lane(ty, &[value], |_, lane| apply(lane[0], bits))
        } else if bits < 64 {
            let width = (bits + 1).next_power_of_two().max(8);
            let (wide, added) = (self.resize(value, width, false), i64::from(width - bits));
            let result = match intrinsic {
                Ctpop => apply(wide, width),
                Ctlz => self.sub(apply(wide, width), added),
                Cttz => apply(self.or(wide, 1 << bits), width),
                _ => self.lshr(apply(wide, width), added),
            };
            self.resize(result, bits, false)
        } else if bits > 64 {
            let low_bits = bits.next_power_of_two() / 2;
            let low = self.resize(value, low_bits, false);
            let high = self.resize(self.lshr(value, i64::from(low_bits)), bits - low_bits, false);
            let [of_low, of_high] = [low, high].map(|half| apply(half, bits));
            match intrinsic {
                Ctpop => self.add(of_low, of_high),
                Ctlz => self.add(of_high, self.select(self.icmp(Ne, high, 0), 0, of_low)),
                Cttz => self.add(of_low, self.select(self.icmp(Ne, low, 0), 0, of_high)),
                _ => self.or(self.shl(of_low, i64::from(bits - low_bits)), of_high),
            }
        } else {
            self.refuse(ty, self.pass.intrinsic_fault(intrinsic))
        }
    }

    pub(super) fn carryless_product(&self, a: Value, b: Value) -> Value {
        let steps = self.module.int(Type::I32, self.width(self.ty(a)).into());
        if self.width(self.ty(a)) == 1 {
            return self.and(a, b);
        }
        let [product, ..] = self.repeat([0.value(self, a), a, b, steps], |[product, a, b, steps]| {
            let product = self.xor(product, self.and(a, self.neg(self.and(b, 1))));
            let steps = self.sub(steps, 1);
            (self.icmp(Ne, steps, 0), [product, self.shl(a, 1), self.lshr(b, 1), steps])
        });
        product
    }
}
