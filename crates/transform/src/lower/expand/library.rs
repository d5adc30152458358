//! Math intrinsics as calls of the C library, which is what a newer back end makes of them too.

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::{Access, Align, Arch, CastOp, FloatKind, IntPredicate, Module, Os, Type, Value};

use super::rows::Request;
use crate::lower::Emitter;
use crate::lower::Lowering;
use crate::lower::defect::Defect;

/// The function on `double` that does an intrinsic's work.
pub(super) fn name(intrinsic: Intrinsic) -> Option<&'static str> {
    match intrinsic {
        Minnum => Some("fmin"),
        Maxnum => Some("fmax"),
        Lround => Some("llround"),
        Lrint => Some("llrint"),
        Acos | Asin | Atan | Atan2 | Cos | Cosh | Sin | Sinh | Tan | Tanh | Exp | Exp10 | Exp2 | Log | Log10 | Log2
        | Pow | Sqrt | Fma | Frexp | Ldexp | Modf | Ceil | Floor | Trunc | Rint | Nearbyint | Round | Roundeven
        | Llround | Llrint => intrinsic.name().strip_prefix("llvm."),
        _ => None,
    }
}

impl Lowering {
    /// Whether the target would pass this type to the functions for `long double`, which is another.
    pub(super) fn misnames_library(&self, module: &Module, ty: Type) -> bool {
        let is_quad = module.types.float_kind(module.types.scalar(ty)) == Some(FloatKind::Fp128);
        is_quad && !self.triple.has_part("android") && self.regresses(Defect::MisnamesQuadLibrary)
    }
}

impl Emitter<'_, '_> {
    pub(super) fn library_call(&self, name: &str, request: Request<'_>) -> Value {
        let Request { intrinsic, ty, arguments } = request;
        let (types, triple) = (&self.module.types, &self.pass.triple);
        if self.is_narrow(self.ty(arguments[0])) {
            return self.promoted(request);
        }
        match (intrinsic, types.struct_body(ty).map(|body| &body.fields[..])) {
            (_, Some(&[first, second])) => self.assemble(ty, self.with_output(name, arguments[0], [first, second])),
            // A device always rounds to even.
            (Roundeven, _) if triple.arch.is_gpu() => self.apply(Rint, arguments),
            (Exp10, _) if matches!(triple.os, Os::Darwin | Os::Windows) => {
                let ten = self.cast(CastOp::UiToFp, self.module.int(self.int_type(ty, 8), 10), ty);
                self.apply(Pow, &[ten, arguments[0]])
            }
            (Ldexp, _) => self.per_lane(ty, &[arguments[0], self.clamp_to_int(arguments[1])], |ty, lanes| {
                self.math_function(name, ty, lanes)
            }),
            (Lround | Llround | Lrint | Llrint, _) => self.per_lane(ty, arguments, |ty, lanes| {
                self.resize(self.math_function(name, Type::I64, lanes), self.width(ty), true)
            }),
            _ => self.per_lane(ty, arguments, |ty, lanes| self.math_function(name, ty, lanes)),
        }
    }

    /// Calls the variant of a function for the type of its first argument.
    pub(super) fn math_function(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let lowering = self.pass;
        let (triple, first) = (&lowering.triple, self.ty(arguments[0]));
        // Microsoft's library has these only for `double`, and on x86 that goes for nearly all.
        if first == Type::FLOAT
            && triple.is_msvc()
            && (triple.arch == Arch::X86 || matches!(name, "ldexp" | "frexp"))
            && name != "modf"
        {
            let widen =
                |&value| if self.ty(value) == first { self.cast(CastOp::FpExt, value, Type::DOUBLE) } else { value };
            let arguments: Vec<_> = arguments.iter().map(widen).collect();
            let wide = self.math_function(name, if result == first { Type::DOUBLE } else { result }, &arguments);
            return self.cast(CastOp::FpTrunc, wide, result);
        }
        let suffix = match self.module.types.float_kind(first) {
            Some(FloatKind::Float) => "f",
            Some(FloatKind::Double) => "",
            // Android's `long double` on x86-64 is this type.
            Some(FloatKind::Fp128) if triple.arch.is_x86() && !triple.has_part("android") => "f128",
            Some(FloatKind::Fp128) if triple.arch.is_power_pc() => "f128",
            _ => "l",
        };
        let params: Vec<_> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let function = match lowering.quirks.math_name {
            Some(math_name) => math_name(self.module, name, &params),
            None => (!lowering.triple.arch.is_gpu()).then(|| format!("{name}{suffix}")),
        };
        match function {
            Some(function) => self.import(function, result, arguments),
            None => self.refuse(
                result,
                format!("`llvm.{name}` must become a library call, and the device has no such function"),
            ),
        }
    }

    /// `frexp` or `modf`, which store their second result.
    fn with_output(&self, name: &str, value: Value, results: [Type; 2]) -> [Value; 2] {
        let types = &self.module.types;
        if types.lanes(results[0]).is_some() {
            let pairs: Vec<_> = self
                .lanes(value)
                .map(|lane| self.with_output(name, lane, results.map(|ty| types.scalar(ty))))
                .collect();
            return [0, 1].map(|index| self.assemble(results[index], pairs.iter().map(|pair| pair[index])));
        }
        let is_exponent = types.int_bits(results[1]).is_some();
        let stored = if is_exponent { types.int(self.pass.triple.int_bits()) } else { results[1] };
        let align = self.module.layout(stored).map_or(Align::ONE, |layout| layout.align);
        let slot = self.build(|builder| builder.stack_slot(stored, align));
        let first = self.math_function(name, results[0], &[value, slot]);
        let second = self.build(|builder| builder.load(stored, slot, Access::aligned(align)));
        [first, if is_exponent { self.resize(second, self.width(results[1]), true) } else { second }]
    }

    fn clamp_to_int(&self, mut value: Value) -> Value {
        let bits = self.pass.triple.int_bits();
        if self.width(self.ty(value)) > bits {
            let [least, greatest] = self.limits(self.ty(value), bits, true);
            value = self.pick(IntPredicate::Sgt, self.pick(IntPredicate::Slt, value, greatest), least);
        }
        self.resize(value, bits, true)
    }
}
