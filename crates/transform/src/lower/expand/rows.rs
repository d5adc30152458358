//! Which intrinsics the target can be trusted with, and the expansion of each that it cannot.

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::intrinsic::{Form, Slot};
use pointee_ir::{BinaryOp, FloatKind, IntPredicate, Module, Signature, Type, Value};

use super::float::Extreme;
use super::{library, objc, sense, strict, vector};
use crate::lower::Emitter;
use crate::lower::Lowering;
use crate::lower::defect::Defect::{self, *};

/// A call of an intrinsic.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub intrinsic: Intrinsic,
    /// The type of the result.
    pub ty: Type,
    pub arguments: &'a [Value],
}

impl Lowering {
    /// What old back ends get wrong about an intrinsic with this signature. The first row that fits decides.
    fn defect_of(&self, module: &Module, intrinsic: Intrinsic, signature: &Signature) -> Option<Defect> {
        let (types, name, arch) = (&module.types, intrinsic.name(), self.triple.arch);
        let first = signature.params.first().copied().unwrap_or(Type::VOID);
        let (lane, is_vector) = (types.scalar(first), types.lanes(first).is_some());
        let width = |ty| types.int_bits(types.scalar(ty)).unwrap_or(0);
        let is_scalable = |&ty: &Type| matches!(types.lanes(ty), Some((_, true)));
        let is_fixed = !signature.params.iter().chain([&signature.result]).any(is_scalable);
        let is_narrow = types.float_kind(lane).is_some_and(|kind| kind.bits() == 16) && is_fixed && !arch.is_gpu();
        let is_common = lane == Type::FLOAT || lane == Type::DOUBLE;
        let is_quad = types.float_kind(lane) == Some(FloatKind::Fp128);
        let is_library = library::name(intrinsic).is_some();
        Some(match intrinsic {
            FptosiSat | FptouiSat if width(signature.result) > self.widest_division(module) => MisconvertsWideIntegers,
            Minimum | Maximum | VectorReduceFminimum | VectorReduceFmaximum if !is_common => NoGenericExpansion,
            Fshl | Fshr if !width(first).is_power_of_two() => WrongOddFunnelShifts,
            Canonicalize if !arch.is_gpu() || arch.is_nvptx() => NoGenericExpansion,
            Copysign if is_narrow && is_vector => NoGenericExpansion,
            Copysign if is_quad && self.suffers(NoMixedCopysign) => NoMixedCopysign,
            Minnum if types.float_kind(lane) == Some(FloatKind::PpcFp128) => UnaryPairMinimum,
            Powi | Lround | Llround | Lrint | Llrint | Copysign if is_quad && self.suffers(MiscallsQuadLibrary) => {
                MiscallsQuadLibrary
            }
            FakeUse => NoFakeUses,
            LifetimeStart | LifetimeEnd => MergesLiveSlots,
            ObjcClangArcNoopUse => NoArcMarks,
            ExperimentalConstrainedPowi if self.triple.is_msvc() => NoGenericExpansion,
            ExpectWithProbability | Minimumnum | Maximumnum | SsaCopy => NoGenericExpansion,
            _ if name.starts_with(strict::PREFIX) => {
                let mut defects = [LooseFloats, LooseFloatsOnAArch64, LooseFloatsOnArm].into_iter();
                defects.find(|&defect| self.regresses(defect))?
            }
            _ if name.contains(".fix") || is_narrow && is_library => NoGenericExpansion,
            _ if is_fixed && vector::moves_lanes(intrinsic) => NoGenericExpansion,
            _ if is_library && self.misnames_library(module, first) => MisnamesQuadLibrary,
            Frexp | Lround | Llround | Lrint | Llrint if is_vector && is_fixed => NoVectorRounding,
            Minimum | Maximum | VectorReduceFminimum | VectorReduceFmaximum => NoMinimum,
            SmulWithOverflow if width(first) > module.data_layout().pointer(0).bits => {
                if arch.is_x86() {
                    CallsMuloOnX86
                } else {
                    CallsMulo
                }
            }
            _ if name.starts_with("llvm.vector.reduce.") && lane == Type::I1 && is_fixed => WrongBitReductions,
            _ if name.starts_with("llvm.vector.reduce.") => WrongReductions,
            SehScopeBegin | SehScopeEnd | SehTryBegin | SehTryEnd if self.regresses(NoAsynchronousScopes) => {
                NoAsynchronousScopes
            }
            _ if name.starts_with("llvm.coro.") && self.source > self.target => OldCoroutines,
            FptosiSat | FptouiSat => NoSaturatingConversions,
            UmulWithOverflow if width(first) > self.widest_division(module) => NoWideUnsignedOverflow,
            MaskedExpandload | MaskedCompressstore => NoExpandingAccesses,
            _ => return None,
        })
    }

    /// The form that an intrinsic has in the target, if it works there.
    pub(super) fn trusted_form(
        &self,
        module: &Module,
        intrinsic: Intrinsic,
        signature: &Signature,
    ) -> Option<&'static Form> {
        let form = intrinsic.form(self.target)?;
        let computes = form.results.iter().chain(form.params()).any(|&slot| slot == Slot::AnyFloat)
            || intrinsic.name().contains(".reduce.f");
        let is_soft = signature.params.iter().chain([&signature.result]).any(|&ty| self.is_soft(module, ty));
        let is_defective = self.defect_of(module, intrinsic, signature).is_some_and(|defect| self.suffers(defect));
        let works = !(is_defective || computes && is_soft);
        (works && !(self.quirks.lacks_intrinsic)(module, intrinsic, signature)).then_some(form)
    }

    pub(super) fn intrinsic_fault(&self, intrinsic: Intrinsic) -> String {
        let (name, versions) = (intrinsic.name(), intrinsic.versions());
        if self.predates(versions) {
            self.needs(format_args!("`{name}`"), versions)
        } else {
            format!("`{name}` does not work for this consumer as it is used here, and has no equivalent")
        }
    }
}

impl Emitter<'_, '_> {
    /// Calls an intrinsic, or expands it if need be.
    pub(in crate::lower) fn intrinsic(&self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Value {
        let types = &self.module.types;
        let signature = types.function(ty, arguments.iter().map(|&argument| self.ty(argument)).collect::<Vec<_>>());
        if intrinsic.form_of(types, signature).is_none() {
            return self.refuse(ty, sense::fault(intrinsic));
        }
        let has_literals = |form: &&Form| {
            form.params().iter().zip(arguments).all(|(slot, argument)| !slot.is_immediate() || argument.is_constant())
        };
        let form =
            types.signature(signature).and_then(|signature| self.pass.trusted_form(self.module, intrinsic, signature));
        match form.filter(has_literals).and_then(|form| form.name_for(types, signature)) {
            Some(name) => self.import(name, ty, arguments),
            None => self.expand(Request { intrinsic, ty, arguments }),
        }
    }

    /// An intrinsic whose result has the type of its first argument.
    pub(super) fn apply(&self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        self.intrinsic(intrinsic, self.ty(arguments[0]), arguments)
    }

    /// Does the work of an intrinsic without it.
    pub(super) fn expand(&self, request: Request<'_>) -> Value {
        let Request { intrinsic, ty, arguments } = request;
        let (signed, unsigned) = (true, false);
        match (intrinsic, arguments) {
            // Hints
            (Assume | ExperimentalNoaliasScopeDecl | FakeUse | Prefetch | Pseudoprobe | Sideeffect, _) => {
                self.nothing()
            }
            (Donothing | InvariantEnd | LifetimeEnd | LifetimeStart | VarAnnotation, _) => self.nothing(),
            (Annotation | ArithmeticFence | Expect | ExpectWithProbability | PtrAnnotation, &[value, ..]) => value,
            (PreserveStaticOffset | SsaCopy | ThreadlocalAddress, &[value]) => value,
            (InvariantStart, _) => self.module.undef(ty),
            (Objectsize, &[_, least, ..]) => self.module.int(ty, if self.module.is_zero(least) { -1 } else { 0 }),
            (IsConstant, _) => self.module.int(ty, 0),
            (AllowRuntimeCheck | AllowUbsanCheck | ExperimentalWidenableCondition | PublicTypeTest, _) => {
                self.module.int(ty, 1)
            }
            (Ubsantrap, _) => self.intrinsic(Trap, ty, &[]),

            // Memory
            (MemcpyInline, &[to, from, length, _]) => self.copy_bytes(to, from, length),
            (MemsetInline, &[to, byte, length, _]) => self.fill(to, byte, length, self.module.int(Type::I1, 1)),
            (ExperimentalMemsetPattern, &[address, pattern, count, volatile]) => {
                self.fill(address, pattern, count, volatile)
            }
            (Ptrmask, &[pointer, mask]) => self.mask_pointer(pointer, mask),
            (MaskedExpandload, &[address, mask, rest]) => self.expanding_load(address, mask, rest),
            (MaskedCompressstore, &[vector, address, mask]) => self.compressing_store(vector, address, mask),

            // Integers
            (Abs, &[value, _]) => self.magnitude(value),
            (Smin, &[a, b]) => self.pick(IntPredicate::Slt, a, b),
            (Smax, &[a, b]) => self.pick(IntPredicate::Sgt, a, b),
            (Umin, &[a, b]) => self.pick(IntPredicate::Ult, a, b),
            (Umax, &[a, b]) => self.pick(IntPredicate::Ugt, a, b),
            (Scmp, &[a, b]) => self.three_way(ty, [IntPredicate::Sgt, IntPredicate::Slt], a, b),
            (Ucmp, &[a, b]) => self.three_way(ty, [IntPredicate::Ugt, IntPredicate::Ult], a, b),
            (SaddSat, &[a, b]) => self.saturating(BinaryOp::Add, signed, a, b),
            (SsubSat, &[a, b]) => self.saturating(BinaryOp::Sub, signed, a, b),
            (SshlSat, &[a, b]) => self.saturating(BinaryOp::Shl, signed, a, b),
            (UaddSat, &[a, b]) => self.saturating(BinaryOp::Add, unsigned, a, b),
            (UsubSat, &[a, b]) => self.saturating(BinaryOp::Sub, unsigned, a, b),
            (UshlSat, &[a, b]) => self.saturating(BinaryOp::Shl, unsigned, a, b),
            (SaddWithOverflow, &[a, b]) => self.assemble(ty, self.checked(BinaryOp::Add, signed, a, b)),
            (SsubWithOverflow, &[a, b]) => self.assemble(ty, self.checked(BinaryOp::Sub, signed, a, b)),
            (SmulWithOverflow, &[a, b]) => self.assemble(ty, self.checked(BinaryOp::Mul, signed, a, b)),
            (UaddWithOverflow, &[a, b]) => self.assemble(ty, self.checked(BinaryOp::Add, unsigned, a, b)),
            (UsubWithOverflow, &[a, b]) => self.assemble(ty, self.checked(BinaryOp::Sub, unsigned, a, b)),
            (UmulWithOverflow, &[a, b]) => self.assemble(ty, self.checked(BinaryOp::Mul, unsigned, a, b)),
            (
                SmulFix | SmulFixSat | UmulFix | UmulFixSat | SdivFix | SdivFixSat | UdivFix | UdivFixSat,
                &[a, b, scale],
            ) => self.fixed_point(intrinsic, a, b, scale),
            (Fshl | Fshr, &[high, low, amount]) => self.funnel_shift(intrinsic == Fshl, high, low, amount),
            (Bitreverse | Bswap | Ctlz | Ctpop | Cttz, &[value, ..]) => self.at_other_width(intrinsic, value),
            (Clmul, &[a, b]) => self.carryless_product(a, b),

            // Floating point
            (Fabs, &[value]) => self.with_sign_of(value, self.module.zero(ty)),
            (Copysign, &[value, sign]) => self.with_sign_of(value, sign),
            // The optimiser would drop a product with a 1 that it can see.
            (Canonicalize, &[value]) => {
                self.arithmetic(BinaryOp::FMul, value, self.through_memory(self.power_of_two(ty, 0)))
            }
            (Roundeven, &[value]) if !self.is_narrow(ty) && !self.pass.triple.arch.is_gpu() => {
                self.round_to_even(value)
            }
            (Fmuladd, &[a, b, c]) => self.arithmetic(BinaryOp::FAdd, self.arithmetic(BinaryOp::FMul, a, b), c),
            (IsFpclass, &[value, classes]) => self.is_in_class(value, self.module.as_unsigned(classes).unwrap_or(0)),
            (Minimum, &[a, b]) => self.extreme(Extreme::Least, a, b),
            (Maximum, &[a, b]) => self.extreme(Extreme::Greatest, a, b),
            (Minimumnum, &[a, b]) => self.extreme_number(Extreme::Least, a, b),
            (Maximumnum, &[a, b]) => self.extreme_number(Extreme::Greatest, a, b),
            (FptosiSat, &[value]) => self.saturating_conversion(ty, signed, value),
            (FptouiSat, &[value]) => self.saturating_conversion(ty, unsigned, value),
            (Sincos, &[angle]) => self.assemble(ty, [Sin, Cos].map(|part| self.apply(part, &[angle]))),
            (Powi, &[base, exponent]) if self.width(self.ty(exponent)) < 32 => {
                self.apply(Powi, &[base, self.resize(exponent, 32, signed)])
            }
            (Powi, _) if self.is_narrow(ty) => self.promoted(request),
            (Powi, _) if self.pass.quirks.math_name.is_some() => self.library_call("powi", request),
            (Powi, &[base, exponent]) if self.pass.suffers(MiscallsQuadLibrary) => {
                self.per_lane(ty, &[base], |ty, lane| self.import("__powitf2", ty, &[lane[0], exponent]))
            }
            _ if let Some(operation) = intrinsic.name().strip_prefix(strict::PREFIX) => self
                .strictly(operation, request)
                .unwrap_or_else(|| self.refuse(ty, self.pass.intrinsic_fault(intrinsic))),
            _ if let Some(operation) = intrinsic.name().strip_prefix(objc::PREFIX) => {
                self.runtime_call(operation, ty, arguments)
            }
            _ if let Some(name) = library::name(intrinsic) => self.library_call(name, request),

            _ => self.expand_vector(request).unwrap_or_else(|| self.refuse(ty, self.pass.intrinsic_fault(intrinsic))),
        }
    }
}
