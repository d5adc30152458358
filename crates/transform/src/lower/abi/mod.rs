//! Repairs of what old back ends pass or compute otherwise than new ones.

mod passing;

use pointee_ir::{
    Arch, Const, ConstData, ConstKind, FloatKind, Module, Os, Substitution, Type, TypeKind, Value, Vocabulary,
};

use super::Lowering;
use crate::Outcome;
use crate::containing::Containing;
use crate::lower::defect::Defect;

/// What a type needs on a machine.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Repair {
    Needless,
    Known,
    /// The target is known to differ, or no test shows that it does not.
    Unknown,
}

pub(super) struct Repairs {
    /// A repaired float becomes an `i16`, and is called soft.
    half: Repair,
    bfloat: Repair,
    quad: Repair,
    /// Whether soft floats travel in floating-point registers.
    carried: bool,
    /// How `i128` is passed.
    wide: Repair,
}

impl Repairs {
    pub const NONE: Self = {
        use Repair::Needless;
        Self { half: Needless, bfloat: Needless, quad: Needless, carried: false, wide: Needless }
    };

    pub fn new(module: &Module, lowering: &Lowering) -> Self {
        use {Arch::*, Defect::*, Repair::*};
        let (arch, os) = (lowering.triple.arch, lowering.triple.os);
        let untested = if lowering.target < lowering.source { Unknown } else { Needless };
        let is_unbound = arch == Unstated || arch.is_gpu();
        let if_any = |defects: &[Defect], repair| {
            if defects.iter().any(|&it| lowering.regresses(it)) { repair } else { Needless }
        };
        let half = match arch {
            _ if is_unbound => Needless,
            // Apple's routines take the bits in a general register.
            X86_64 if os != Os::Darwin => if_any(&[HalfInGeneralRegisters], Known),
            X86 | X86_64 | AArch64 | Arm | RiscV64 | SystemZ => {
                if_any(&[HalfInGeneralRegisters, ImpreciseHalfOnArm, OtherHalfOnRiscV, NoHalf], Unknown)
            }
            _ => untested,
        };
        let lacks_bfloat = lowering.predates(FloatKind::BFloat.versions());
        let known_if = |is_needed| if is_needed { Known } else { Needless };
        let bfloat = match arch {
            _ if is_unbound => known_if(lacks_bfloat),
            // Signatures can only change while pointers are opaque.
            _ if module.dialect.is_typed() && lacks_bfloat => Unknown,
            _ if module.dialect.is_typed() => Needless,
            X86_64 => known_if(lowering.suffers(NoBFloatOnX86)),
            AArch64 if os != Os::Darwin => known_if(lowering.suffers(NoBFloatOnAArch64)),
            AArch64 => if_any(&[NoBFloatOnAArch64], Unknown),
            _ => untested,
        };
        let quad = match arch {
            X86_64 if os == Os::Windows => if_any(&[QuadInRegistersOnWindows], Unknown),
            _ => if_any(&[UnalignedWideArguments, QuadInGeneralRegisters], Unknown),
        };
        let wide = match arch {
            _ if is_unbound => Needless,
            X86_64 if os == Os::Windows => Needless,
            X86 | X86_64 => if_any(&[SplitsI128, UnalignedWideArguments], Known),
            AArch64 | Arm | PowerPc64 | RiscV64 | SystemZ | Wasm32 => Needless,
            _ => untested,
        };
        Self { half, bfloat, quad, carried: !is_unbound, wide }
    }

    fn of(&self, kind: FloatKind) -> Repair {
        match kind {
            FloatKind::Half => self.half,
            FloatKind::BFloat => self.bfloat,
            FloatKind::Fp128 => self.quad,
            _ => Repair::Needless,
        }
    }

    pub fn refuses(&self, kind: FloatKind) -> bool {
        self.of(kind) == Repair::Unknown
    }
}

impl Lowering {
    /// Whether a type is a soft float or a vector of them.
    #[inline]
    pub(super) fn is_soft(&self, module: &Module, ty: Type) -> bool {
        module.types.float_kind(module.types.scalar(ty)).is_some_and(|kind| self.repairs.of(kind) == Repair::Known)
    }
}

bitflags::bitflags! {
    /// The types that need a repair. Most modules have none, and are spared the passes.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Found: u8 {
        const SOFT = 1;
        /// A type that the target passes in other places, such as `i128`.
        const MISPLACED = 2;
    }
}

/// What is found in each type.
pub(super) struct Watch(Vec<Found>);

impl Watch {
    pub fn new(module: &Module, lowering: &Lowering) -> Self {
        let soft = Containing::new(module, |ty| lowering.is_soft(module, ty));
        let misplaced = Containing::new(module, |ty| match module.types[ty] {
            TypeKind::Vector { element, .. } => {
                module.types.float_kind(element).is_some() && lowering.regresses(Defect::ScattersFloatVectors)
            }
            _ => ty == Type::I128 && lowering.repairs.wide != Repair::Needless,
        });
        let mut found = vec![Found::empty(); module.types.id_bound()];
        soft.types().for_each(|ty| found[ty.index()] |= Found::SOFT);
        misplaced.types().for_each(|ty| found[ty.index()] |= Found::MISPLACED);
        Self(found)
    }

    #[inline]
    pub fn get(&self, ty: Type) -> Found {
        self.0.get(ty.index()).copied().unwrap_or_default()
    }

    /// What the module has, other than as the result of an instruction.
    pub fn outside_bodies(&self, module: &Module) -> Found {
        let types = (0..self.0.len()).map(Type::at).filter(|&ty| ty != Type::HALF && ty != Type::I128);
        let constants = (0..module.constants.id_bound()).map(|index| module.constants[Const::at(index)].ty);
        types.chain(constants).chain(module.globals().map(|(_, data)| data.content)).map(|ty| self.get(ty)).collect()
    }
}

/// Runs once no instruction computes with a soft float.
pub(super) fn repair(module: &mut Module, lowering: &Lowering, found: Found, outcome: &mut Outcome) {
    if !found.is_empty() {
        passing::repair(module, lowering, outcome);
    }
    if found.contains(Found::SOFT) {
        module.substitute(&AsIntegers(lowering));
    }
}

struct AsIntegers<'a>(&'a Lowering);

impl Substitution for AsIntegers<'_> {
    fn replace_type(&self, module: &Module, ty: Type) -> Option<Type> {
        (matches!(module.types[ty], TypeKind::Float(_)) && self.0.is_soft(module, ty)).then_some(Type::I16)
    }

    fn replace_constant(&self, module: &Module, _: &ConstData, new: ConstData) -> Value {
        match new.kind {
            ConstKind::Float([bits, _]) if new.ty == Type::I16 => module.int(new.ty, bits as i64),
            kind => module.constants.intern(new.ty, kind),
        }
    }
}
