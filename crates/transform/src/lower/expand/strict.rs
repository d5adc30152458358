//! Constrained floating point, for back ends that take it for the ordinary kind and so merge and move it.
//!
//! Operands come out of volatile memory and the result goes into it. That keeps each operation in its place among the
//! calls that change the rounding mode or test the flags.

use pointee_ir::FloatPredicate::{self, Olt, Une, Uno};
use pointee_ir::{BinaryOp, CastOp, Intrinsic, Type, Value, Vocabulary};

use super::rows::Request;
use crate::lower::Emitter;

pub(super) const PREFIX: &str = "llvm.experimental.constrained.";

impl Emitter<'_, '_> {
    /// `operation` is what follows [`PREFIX`] in the intrinsic's name.
    pub(super) fn strictly(&self, operation: &str, request: Request<'_>) -> Option<Value> {
        let Request { ty, arguments, .. } = request;
        let values = arguments.iter().take_while(|argument| argument.as_metadata().is_none());
        let operands: Vec<_> = values.map(|&operand| self.through_memory(operand)).collect();
        let result = match (operation, &operands[..]) {
            ("fcmp" | "fcmps", &[a, b]) => {
                let predicate =
                    FloatPredicate::from_keyword(self.module.metadata.string(arguments[2].as_metadata()?)?)?;
                self.strict_comparison(predicate, operation == "fcmps", a, b)
            }
            ("fptoui", &[value]) => self.exact_to_unsigned(ty, value),
            ("uitofp", &[value]) => self.exact_from_unsigned(ty, value),
            // `trunc` is no cast here: it rounds toward zero.
            ("fpext" | "fptosi" | "fptrunc" | "sitofp", &[value]) => {
                self.convert(CastOp::from_keyword(operation.as_bytes())?, value, ty)
            }
            (_, &[a, b]) if let Some(op) = BinaryOp::from_keyword(operation.as_bytes()) => self.arithmetic(op, a, b),
            _ => self.intrinsic(Intrinsic::named(operation)?, ty, &operands),
        };
        Some(self.through_memory(result))
    }

    /// Some machines raise "invalid" for a quiet NaN in `a < b` and some do not, so no NaN is left to compare.
    fn strict_comparison(&self, predicate: FloatPredicate, signals: bool, a: Value, b: Value) -> Value {
        // Only tests for equality are quiet everywhere.
        let [a_is_nan, b_is_nan] = [a, b].map(|value| self.fcmp(Une, value, self.through_memory(value)));
        let (ty, unordered) = (self.ty(a), self.or(a_is_nan, b_is_nan));
        let zero = self.module.zero(ty);
        if signals {
            let infinity = self.power_of_two(ty, u32::MAX);
            let operand = self.through_memory(self.select(unordered, infinity, zero));
            self.through_memory(self.arithmetic(BinaryOp::FSub, operand, operand));
        }
        let [a, b] = [a, b].map(|value| self.through_memory(self.select(unordered, zero, value)));
        let if_unordered = predicate.code() & Uno.code() != 0;
        self.select(unordered, i64::from(if_unordered), self.fcmp(predicate, a, b))
    }

    /// Back ends convert both `x` and `x - 2^63` and pick one, which raises flags that the right one does not.
    fn exact_to_unsigned(&self, ty: Type, value: Value) -> Value {
        let (from, bits) = (self.ty(value), self.width(ty));
        if !matches!(bits, 32 | 64) || self.is_narrow(from) {
            return self.convert(CastOp::FpToUi, value, ty);
        }
        let half_range = self.power_of_two(from, bits - 1);
        let is_low = self.fcmp(Olt, value, half_range);
        let excess = self.through_memory(self.select(is_low, self.module.zero(from), half_range));
        let signed = self.convert(CastOp::FpToSi, self.arithmetic(BinaryOp::FSub, value, excess), ty);
        self.xor(signed, self.select(is_low, 0, self.module.int(ty, 1 << (bits - 1))))
    }

    /// Back ends subtract a large constant, which gives -0 for 0 when rounding down.
    fn exact_from_unsigned(&self, ty: Type, value: Value) -> Value {
        let is_precise =
            self.module.types.float_kind(self.module.types.scalar(ty)).is_some_and(|kind| kind.bits() > 64);
        match self.width(self.ty(value)) {
            ..64 => self.convert(CastOp::SiToFp, self.through_memory(self.resize(value, 64, false)), ty),
            64 if !is_precise => {
                // Half the number, with its last bit kept for the rounding, and then twice that.
                let is_high = self.is_negative(value);
                let half = self.or(self.lshr(value, 1), self.and(value, 1));
                let converted =
                    self.convert(CastOp::SiToFp, self.through_memory(self.select(is_high, half, value)), ty);
                let again = self.through_memory(self.select(is_high, converted, self.module.zero(ty)));
                self.arithmetic(BinaryOp::FAdd, converted, again)
            }
            _ => self.apply(Intrinsic::Fabs, &[self.convert(CastOp::UiToFp, value, ty)]),
        }
    }
}
