//! `half` and `bfloat` where the target cannot compute with them: through `float`, rounding each result.

use pointee_ir::{CastOp, FloatKind, FloatPredicate, Intrinsic, Type, Value};

use super::rows::Request;
use crate::lower::Emitter;

impl Emitter<'_, '_> {
    /// A soft float as a `float`, and any other value as it is.
    pub(super) fn widen(&self, value: Value) -> Value {
        let (types, ty) = (&self.module.types, self.ty(value));
        let single = types.with_scalar(ty, Type::FLOAT);
        if !self.pass.is_soft(self.module, ty) {
            value
        } else if types.scalar(ty) == Type::HALF {
            self.per_lane(single, &[value], |ty, lane| self.import("__extendhfsf2", ty, lane))
        } else {
            self.reinterpret(self.shl(self.resize(self.float_bits(value), 32, false), 16), single)
        }
    }

    /// Rounds a wider float to a soft one.
    pub(super) fn round_to(&self, ty: Type, value: Value) -> Value {
        let types = &self.module.types;
        if types.scalar(ty) == Type::HALF {
            let name = match types.float_kind(types.scalar(self.ty(value))) {
                Some(FloatKind::Float) => "__truncsfhf2",
                Some(FloatKind::Double) => "__truncdfhf2",
                Some(FloatKind::X86Fp80) => "__truncxfhf2",
                _ => "__trunctfhf2",
            };
            return self.per_lane(ty, &[value], |ty, lane| self.import(name, ty, lane));
        }
        let bits = self.round_to_odd_single(value);
        let nearest = self.add(bits, self.add(self.and(self.lshr(bits, 16), 1), 0x7fff));
        let rounded = self.select(self.fcmp(FloatPredicate::Uno, value, value), self.or(bits, 1 << 22), nearest);
        self.reinterpret(self.resize(self.lshr(rounded, 16), 16, false), ty)
    }

    /// The bits of a `float` whose last one records any loss, so that a second rounding is as good as one.
    pub(super) fn round_to_odd_single(&self, value: Value) -> Value {
        let ty = self.ty(value);
        let single = self.cast(CastOp::FpTrunc, value, self.module.types.with_scalar(ty, Type::FLOAT));
        let bits = self.float_bits(single);
        if single == value {
            return bits;
        }
        let back = self.cast(CastOp::FpExt, single, ty);
        let [back_size, size] = [back, value].map(|value| self.apply(Intrinsic::Fabs, &[value]));
        let toward_zero = self.sub(bits, self.resize(self.fcmp(FloatPredicate::Ogt, back_size, size), 32, false));
        self.or(toward_zero, self.resize(self.fcmp(FloatPredicate::One, back, value), 32, false))
    }

    /// An intrinsic on 16-bit floats, computed in a wider type.
    pub(super) fn promoted(&self, request: Request<'_>) -> Value {
        let types = &self.module.types;
        // `float` would round these a first time.
        let wider =
            if matches!(request.intrinsic, Intrinsic::Fma | Intrinsic::Ldexp) { Type::DOUBLE } else { Type::FLOAT };
        let promote = |ty| if self.is_narrow(ty) { types.with_scalar(ty, wider) } else { ty };
        let arguments: Vec<_> = request
            .arguments
            .iter()
            .map(|&value| self.convert(CastOp::FpExt, value, promote(self.ty(value))))
            .collect();
        let Some(body) = types.struct_body(request.ty) else {
            let result = self.intrinsic(request.intrinsic, promote(request.ty), &arguments);
            return self.convert(CastOp::FpTrunc, result, request.ty);
        };
        let ty = types.tuple(body.fields.iter().map(|&field| promote(field)).collect::<Vec<_>>());
        let results = self.intrinsic(request.intrinsic, ty, &arguments);
        let fields = body.fields.iter().zip(0..);
        self.assemble(
            request.ty,
            fields.map(|(&ty, index)| self.convert(CastOp::FpTrunc, self.member(results, index), ty)),
        )
    }

    pub(super) fn is_narrow(&self, ty: Type) -> bool {
        self.module.types.float_kind(self.module.types.scalar(ty)).is_some_and(|kind| kind.bits() == 16)
    }
}
