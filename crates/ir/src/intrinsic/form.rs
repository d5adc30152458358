//! Signature patterns: matching a function type against one, and building a function type from one.

use bstr::BString;
use smallvec::SmallVec;

use super::mangle;
use crate::{Module, Signature, Type, TypeKind, Types, Versions};

/// The types that an intrinsic is overloaded on, results first. Its name ends with them.
pub type Overloads = SmallVec<Type, 4>;

/// What a parameter or result may be. Each `Any…` slot takes the next place among the [`Overloads`], and each
/// `…Imm…` parameter must be a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    I1,
    I8,
    I16,
    I32,
    I64,
    F64,
    Imm1,
    Imm8,
    Imm32,
    Imm64,
    ImmF64,
    Token,
    Md,
    /// `i8*`
    Ptr,
    /// `i8**`
    PtrPtr,
    /// `{}*`
    Descriptor,
    /// A pointer to the element of the first overload.
    PtrToLane,
    Any,
    /// An integer or a vector of them.
    AnyInt,
    AnyImm,
    /// A float or a vector of them.
    AnyFloat,
    AnyVector,
    /// A pointer to anything, in any address space.
    AnyPtr,
    /// As `AnyPtr`, but LLVM's own passes take it for an `i8*`.
    AnyBytes,
    /// A pointer to the first overload, in any address space.
    AnyPtrToT0,
    /// As `PtrToLane`, in any address space.
    AnyPtrToLane,
    /// An `AnyPtrToLane` for each lane of the first overload.
    AnyPtrs,
    /// The first overload.
    T0,
    /// The second overload.
    T1,
    /// The element of the first overload.
    Lane,
    /// An `i1` for each lane of the first overload.
    Mask0,
    /// An `i1` for each lane of the second overload.
    Mask1,
    /// The first overload with its length divided by this.
    Part(u8),
    /// Variable arguments.
    Rest,
}

use Slot::*;

impl Slot {
    /// Whether the slot is one of the overloads.
    pub fn is_overload(self) -> bool {
        matches!(self, Any | AnyInt | AnyImm | AnyFloat | AnyVector)
            || matches!(self, AnyPtr | AnyBytes | AnyPtrToT0 | AnyPtrToLane | AnyPtrs)
    }

    /// Whether the argument must be an integer or floating-point literal.
    pub fn is_immediate(self) -> bool {
        matches!(self, Imm1 | Imm8 | Imm32 | Imm64 | ImmF64 | AnyImm)
    }

    /// What the slot points to in typed IR, if it is a pointer and has no choice.
    fn pointee(self, types: &Types, overloads: &[Type]) -> Option<Type> {
        match self {
            Ptr | AnyBytes => Some(Type::I8),
            PtrPtr => Some(Type::I8_PTR),
            Descriptor => Some(types.tuple([])),
            AnyPtrToT0 => overloads.first().copied(),
            PtrToLane | AnyPtrToLane | AnyPtrs => Some(types.scalar(*overloads.first()?)),
            _ => None,
        }
    }

    /// The type of a slot that the overloads settle. Pointers are typed if `typed`.
    fn derived(self, types: &Types, overloads: &[Type], typed: bool) -> Option<Type> {
        let first = overloads.first().copied();
        Some(match self {
            I1 | Imm1 => Type::I1,
            I8 | Imm8 => Type::I8,
            I16 => Type::I16,
            I32 | Imm32 => Type::I32,
            I64 | Imm64 => Type::I64,
            F64 | ImmF64 => Type::DOUBLE,
            Token => Type::TOKEN,
            Md => Type::METADATA,
            Ptr | PtrPtr | Descriptor | PtrToLane if typed => types.typed_pointer(self.pointee(types, overloads)?, 0),
            Ptr | PtrPtr | Descriptor | PtrToLane => Type::PTR,
            T0 => first?,
            T1 => *overloads.get(1)?,
            Lane => types.lanes(first?).and(Some(types.scalar(first?)))?,
            Mask0 => types.with_scalar(first?, Type::I1),
            Mask1 => types.with_scalar(*overloads.get(1)?, Type::I1),
            Part(parts) => match types[first?] {
                TypeKind::Vector { element, lanes, scalable } if lanes % u32::from(parts) == 0 => {
                    types.intern(TypeKind::Vector { element, lanes: lanes / u32::from(parts), scalable })
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn admits(self, types: &Types, overloads: &[Type], ty: Type) -> bool {
        let pointee = types.pointee(ty);
        let points_right = || pointee.is_none() || pointee == self.pointee(types, overloads);
        match self {
            Any => true,
            AnyInt | AnyImm => types.int_bits(types.scalar(ty)).is_some(),
            AnyFloat => types.float_kind(types.scalar(ty)).is_some(),
            AnyVector => types.lanes(ty).is_some(),
            AnyPtr | AnyBytes => types.is_pointer(ty),
            AnyPtrToT0 | AnyPtrToLane => types.is_pointer(ty) && points_right(),
            AnyPtrs => {
                let lanes = overloads.first().and_then(|&first| types.lanes(first));
                lanes.is_some() && types.lanes(ty) == lanes && types.address_space(ty).is_some() && points_right()
            }
            _ => self.derived(types, overloads, pointee.is_some()) == Some(ty),
        }
    }
}

/// The name and signature that an intrinsic has in some versions.
#[derive(Debug, PartialEq, Eq)]
pub struct Form {
    /// The name, with `llvm.` and without the overloaded types.
    pub name: &'static str,
    pub versions: Versions,
    /// None for `void`, several for a struct.
    pub results: &'static [Slot],
    pub(super) slots: &'static [Slot],
}

impl Form {
    /// The fixed parameters.
    pub fn params(&self) -> &'static [Slot] {
        self.slots.strip_suffix(&[Rest]).unwrap_or(self.slots)
    }

    pub fn is_variadic(&self) -> bool {
        self.slots.last() == Some(&Rest)
    }

    fn overload_slots(&self) -> impl Iterator<Item = Slot> {
        self.results.iter().chain(self.slots).copied().filter(|slot| slot.is_overload())
    }

    /// Whether a function's name is this one, followed by any types if it is overloaded.
    #[inline]
    pub fn goes_by(&self, name: &[u8]) -> bool {
        let boundary = name.get(self.name.len());
        boundary.is_none_or(|&byte| byte == b'.')
            && name.starts_with(self.name.as_bytes())
            && (boundary.is_none() || self.overload_slots().next().is_some())
    }

    /// The types that a function type is overloaded on, if it fits. Opaque pointers fit whatever the pointee.
    pub fn overloads(&self, types: &Types, signature: Type) -> Option<Overloads> {
        let signature = types.signature(signature)?;
        let results = match self.results.len() {
            0 if signature.result == Type::VOID => &[],
            0 | 1 => std::slice::from_ref(&signature.result),
            _ => &*types.struct_body(signature.result)?.fields,
        };
        let same_shape = results.len() == self.results.len()
            && signature.params.len() == self.params().len()
            && signature.variadic == self.is_variadic();
        let pairs = || self.results.iter().chain(self.params()).zip(results.iter().chain(&signature.params));
        let overloads: Overloads = pairs().filter(|(slot, _)| slot.is_overload()).map(|(_, &ty)| ty).collect();
        (same_shape && pairs().all(|(slot, &ty)| slot.admits(types, &overloads, ty))).then_some(overloads)
    }

    /// The function type for some overloads, with the module's sort of pointers.
    pub fn signature(&self, module: &Module, overloads: &[Type]) -> Option<Type> {
        let (types, mut unused) = (&module.types, overloads.iter().copied());
        let mut resolve = |slots: &[Slot]| -> Option<Box<[Type]>> {
            let derived = |slot: &Slot| slot.derived(types, overloads, module.dialect.is_typed());
            slots.iter().map(|slot| if slot.is_overload() { unused.next() } else { derived(slot) }).collect()
        };
        let result = match *resolve(self.results)? {
            [] => Type::VOID,
            [result] => result,
            ref fields => types.tuple(fields),
        };
        let params = resolve(self.params())?;
        Some(types.intern(TypeKind::Function(Signature { result, params, variadic: self.is_variadic() })))
    }

    /// The full name for some overloads.
    pub fn mangled(&self, types: &Types, overloads: &[Type]) -> BString {
        let mut name = BString::from(self.name);
        for &ty in overloads {
            name.push(b'.');
            mangle(types, ty, &mut name);
        }
        name
    }

    /// The full name of a declaration with this function type, if the type fits.
    pub fn name_for(&self, types: &Types, signature: Type) -> Option<BString> {
        Some(self.mangled(types, &self.overloads(types, signature)?))
    }

    /// What typed IR makes one of the form's slots point to. `None` if it is no pointer or may point to anything,
    /// though `T0` and `T1` must still equal the overloads that they repeat.
    pub fn pointee(&self, types: &Types, slot: Slot, overloads: &[Type]) -> Option<Type> {
        let origin = match slot {
            T0 => self.overload_slots().next()?,
            T1 => self.overload_slots().nth(1)?,
            _ => slot,
        };
        origin.pointee(types, overloads)
    }
}
