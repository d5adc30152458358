//! Which types exist, and what each may be used for.

use std::fmt::Display;

use foldhash::HashSet;
use pointee_ir::{Feature, TargetType, Type, TypeKind, Vocabulary, feature};

use crate::checker::Checker;
use crate::fault::Check;
use crate::graph::find_cycle;
use crate::rule::Rule;

bitflags::bitflags! {
    /// What a target type can do.
    #[derive(Clone, Copy)]
    pub(crate) struct Abilities: u8 {
        const BE_ZERO = 1;
        const BE_GLOBAL = 2;
        const BE_LOCAL = 4;
        const BE_LANE = 8;
        /// As a token, it cannot be merged or passed.
        const BE_TOKEN = 16;
    }
}

impl Abilities {
    pub fn of(target: &TargetType) -> Self {
        match target.name.as_slice() {
            b"spirv.Image" | b"spirv.SignedImage" | b"spirv.Type" => Self::BE_GLOBAL | Self::BE_LOCAL,
            b"spirv.IntegralConstant" | b"spirv.Literal" => Self::empty(),
            b"spirv.Padding" | b"dx.Padding" | b"amdgcn.named.barrier" => Self::BE_GLOBAL,
            b"aarch64.svcount" | b"riscv.vector.tuple" => Self::BE_ZERO | Self::BE_LOCAL,
            b"llvm.test.vectorelement" => Self::BE_LOCAL | Self::BE_LANE,
            name if name.starts_with(b"spirv.") => Self::BE_ZERO | Self::BE_GLOBAL | Self::BE_LOCAL,
            name if name.starts_with(b"dx.") => Self::BE_GLOBAL | Self::BE_LOCAL | Self::BE_TOKEN,
            _ => Self::empty(),
        }
    }
}

/// Validity.
impl Checker<'_> {
    /// Judges the whole pool at once. It holds garbage too, so a type is a fault only where it is used.
    pub fn survey_types(&mut self) {
        for ty in (0..self.types.id_bound()).map(Type::at) {
            let kind = &self.types[ty];
            let invalid = kind.parts().any(|part| self.invalid_types[part.index()]) || self.own_rules(ty).is_err();
            self.invalid_types.push(invalid);
            self.has_target_types |= matches!(kind, TypeKind::Target(_));
        }
    }

    #[inline]
    pub fn ty(&self, ty: Type) -> Check {
        if self.invalid_types.get(ty.index()) == Some(&true) { self.explain_type(ty) } else { Ok(()) }
    }

    #[cold]
    fn explain_type(&self, ty: Type) -> Check {
        self.types[ty].parts().try_for_each(|part| self.ty(part))?;
        self.own_rules(ty).map_err(|mut fault| {
            fault.message = format!("{} is no valid type: {}", self.spell(ty), fault.message);
            fault
        })
    }

    fn own_rules(&self, ty: Type) -> Check {
        self.features(feature::of_type(self.types, ty))?;
        match self.types[ty] {
            TypeKind::Float(float) => self.available(float.versions(), float.keyword())?,
            TypeKind::Pointer { pointee: None, .. } => {
                forbid!(self.module.dialect.is_typed(), "the module's pointers are typed");
                self.features([Feature::OpaquePointers])?;
            }
            TypeKind::Pointer { pointee: Some(pointee), .. } => {
                ensure!(self.module.dialect.is_typed(), "the module's pointers are opaque");
                let fits = self.is_member(pointee) || self.types.signature(pointee).is_some();
                ensure!(
                    fits && (self.rules.lacks(Rule::AmxOnlyInIntrinsics) || !self.is_amx(pointee)),
                    "nothing can point to that"
                );
            }
            TypeKind::Array { element, .. } => {
                ensure!(self.is_member(element) && !self.is_amx(element), "an array cannot hold that");
            }
            TypeKind::Vector { element, lanes, .. } => {
                ensure!(lanes > 0, "a vector needs at least one lane");
                let fits = match &self.types[element] {
                    TypeKind::Int(_) | TypeKind::Byte(_) | TypeKind::Float(_) | TypeKind::Pointer { .. } => true,
                    TypeKind::Target(target) => Abilities::of(target).contains(Abilities::BE_LANE),
                    _ => false,
                };
                ensure!(fits, "a vector holds integers, floats or pointers");
            }
            TypeKind::Struct(ref body) => self.fields(&body.fields)?,
            TypeKind::Function(ref signature) => {
                let result = signature.result;
                let fits = self.is_member(result) || matches!(result, Type::VOID | Type::TOKEN);
                ensure!(fits, "a function cannot return that");
                let fits = |&ty: &Type| {
                    self.is_first_class(ty) && (self.rules.lacks(Rule::NoLabelParams) || ty != Type::LABEL)
                };
                ensure!(signature.params.iter().all(fits), "a function cannot take such a parameter");
            }
            TypeKind::Target(ref target) => self.target_type(target)?,
            _ => {}
        }
        Ok(())
    }

    fn fields(&self, fields: &[Type]) -> Check {
        ensure!(fields.iter().all(|&field| self.is_member(field)), "a struct cannot have such a field");
        Ok(())
    }

    fn target_type(&self, target: &TargetType) -> Check {
        let (types, integers) = match target.name.as_slice() {
            b"aarch64.svcount" if self.rules.has(Rule::TargetTypeParams) => (0, 0),
            b"riscv.vector.tuple" if self.rules.has(Rule::TargetTypeParams) => (1, 1),
            b"amdgcn.named.barrier" if self.rules.has(Rule::TargetTypeParams) => (0, 1),
            _ => return Ok(()),
        };
        let fits = (target.types.len(), target.integers.len()) == (types, integers);
        ensure!(fits, "it takes {types} type and {integers} integer parameters");
        Ok(())
    }

    /// The bodies of named structs, which other types spell by name alone.
    pub fn named_structs(&self) -> Check {
        for &named in &self.module.structs {
            let fields = self.members(named);
            self.ty(named)?;
            fields.iter().try_for_each(|&field| self.ty(field))?;
            ensure!(self.fields(fields).is_ok(), "{} has a field that no struct can have", self.spell(named));
        }
        let structs = self.module.structs.iter().copied().filter(|_| self.rules.has(Rule::NoRecursiveStructs));
        match find_cycle(structs, |ty| self.members(ty).iter().copied()) {
            Some(ty) => fail!("{} contains itself", self.spell(ty)),
            None => Ok(()),
        }
    }
}

/// Uses.
impl Checker<'_> {
    /// The types that a struct or an array holds by value.
    fn members(&self, ty: Type) -> &[Type] {
        match &self.types[ty] {
            TypeKind::Array { element, .. } => std::slice::from_ref(element),
            _ => self.types.struct_body(ty).map_or(&[], |body| &body.fields),
        }
    }

    /// Whether memory can hold the type, if it has a size.
    pub fn is_member(&self, ty: Type) -> bool {
        self.is_first_class(ty) && !matches!(ty, Type::LABEL | Type::METADATA | Type::TOKEN)
    }

    /// Whether a value can have the type.
    #[inline]
    pub fn is_first_class(&self, ty: Type) -> bool {
        ty != Type::VOID && self.types.signature(ty).is_none()
    }

    pub fn is_amx(&self, ty: Type) -> bool {
        matches!(self.types[ty], TypeKind::X86Amx)
    }

    #[inline]
    pub fn is_token_like(&self, ty: Type) -> bool {
        let has_ability = || match &self.types[ty] {
            TypeKind::Target(target) => Abilities::of(target).contains(Abilities::BE_TOKEN),
            _ => false,
        };
        ty == Type::TOKEN || self.has_target_types && self.rules.has(Rule::TokenLikeTypes) && has_ability()
    }

    #[inline]
    pub fn is_integral(&self, ty: Type) -> bool {
        matches!(self.types[self.types.scalar(ty)], TypeKind::Int(_))
    }

    #[inline]
    pub fn is_floating(&self, ty: Type) -> bool {
        matches!(self.types[self.types.scalar(ty)], TypeKind::Float(_))
    }

    /// The width of an integer, byte or float, or of each lane of a vector of them.
    #[inline]
    pub fn lane_bits(&self, ty: Type) -> Option<u32> {
        match self.types[self.types.scalar(ty)] {
            TypeKind::Int(bits) | TypeKind::Byte(bits) => Some(bits),
            TypeKind::Float(float) => Some(float.bits()),
            _ => None,
        }
    }

    /// Fails unless the type that `user` needs a size for has one.
    #[inline]
    pub fn sized(&self, ty: Type, user: impl Display) -> Check {
        let has_size = self.module.layout(ty).is_some_and(|layout| !layout.scalable || self.scales_evenly(ty));
        ensure!(has_size, "{user} needs a type with a size, which {} lacks", self.spell(ty));
        Ok(())
    }

    /// From LLVM 17, a struct of scalable vectors has a size if they are all alike.
    fn scales_evenly(&self, mut ty: Type) -> bool {
        while let TypeKind::Array { element, .. } = self.types[ty] {
            ty = element;
        }
        let is_even =
            |fields: &[Type]| fields.iter().all(|&field| field == fields[0] && self.types.lanes(field).is_some());
        self.types
            .struct_body(ty)
            .is_none_or(|body| self.rules.has(Feature::ScalableStructsInMemory) && is_even(&body.fields))
    }

    pub fn is_scalable(&self, ty: Type) -> bool {
        self.module.layout(ty).is_some_and(|layout| layout.scalable)
    }

    /// Whether every target type that a type holds by value has an ability.
    #[inline]
    pub fn is_able_to(&self, ability: Abilities, ty: Type) -> bool {
        if !self.has_target_types {
            return true;
        }
        let (mut pending, mut seen) = (vec![ty], HashSet::default());
        while let Some(ty) = pending.pop() {
            if matches!(&self.types[ty], TypeKind::Target(target) if !Abilities::of(target).contains(ability)) {
                return false;
            }
            pending.extend(self.members(ty).iter().filter(|&&member| seen.insert(member)));
        }
        true
    }

    /// Fails unless `what` is a pointer, and a typed one points to `pointee`.
    #[inline]
    pub fn points_to(&self, what: impl Display, pointer: Type, pointee: Type) -> Check {
        match self.types[pointer] {
            TypeKind::Pointer { pointee: found, .. } if found.is_none_or(|found| found == pointee) => Ok(()),
            _ => fail!("{what} is {}, but must be a pointer to {}", self.spell(pointer), self.spell(pointee)),
        }
    }
}
