//! Types. The pool holds typed and opaque pointers alike, though a module uses only one sort.

use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::sync::OnceLock;

use bstr::BString;

use crate::interner::Interner;
use crate::limits::Extent;

id! {
    /// A type. Equal types have equal ids.
    pub struct Type;
}

vocabulary! {
    /// A floating-point format.
    pub enum FloatKind {
        Half = "half" 10,
        BFloat = "bfloat" 23 since 11,
        Float = "float" 3,
        Double = "double" 4,
        X86Fp80 = "x86_fp80" 13,
        Fp128 = "fp128" 14,
        PpcFp128 = "ppc_fp128" 15,
    }
}

impl FloatKind {
    /// The width of the encoding.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Label,
    Metadata,
    Token,
    X86Mmx,
    X86Amx,
    Int(u32),
    /// `b8` and its kin, from LLVM 23.
    Byte(u32),
    Float(FloatKind),
    /// `ptr` has no pointee.
    Pointer {
        pointee: Option<Type>,
        space: u32,
    },
    Array {
        element: Type,
        length: u64,
    },
    Vector {
        element: Type,
        lanes: u32,
        scalable: bool,
    },
    /// A literal struct, equal to any other with the same body.
    Struct(StructBody),
    Named(Box<NamedStruct>),
    Function(Signature),
    Target(Box<TargetType>),
}

/// The fields of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructBody {
    pub fields: Box<[Type]>,
    pub packed: bool,
}

/// A struct with an identity of its own. Its body is set once; to change it, make another with the same name.
#[derive(Clone, Debug)]
pub struct NamedStruct {
    /// Empty for a numbered struct.
    pub name: BString,
    body: OnceLock<StructBody>,
}

impl NamedStruct {
    /// The body, unless the struct is opaque.
    pub fn body(&self) -> Option<&StructBody> {
        self.body.get()
    }
}

impl PartialEq for NamedStruct {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for NamedStruct {}

impl Hash for NamedStruct {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub params: Box<[Type]>,
    pub variadic: bool,
}

/// `target("name", types…, integers…)`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: BString,
    pub types: Box<[Type]>,
    pub integers: Box<[u32]>,
}

impl TypeKind {
    /// The types that this one is spelled with. A named struct is spelled by its name alone.
    pub fn parts(&self) -> impl Iterator<Item = Type> + '_ {
        let (first, rest): (_, &[Type]) = match self {
            Self::Pointer { pointee, .. } => (*pointee, &[]),
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(*element), &[]),
            Self::Struct(body) => (None, &body.fields),
            Self::Function(signature) => (Some(signature.result), &signature.params),
            Self::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    /// The same kind with each of its [`parts`](Self::parts) replaced.
    pub fn map_parts(&self, mut map: impl FnMut(Type) -> Type) -> Self {
        let mut kind = self.clone();
        let (first, rest): (_, &mut [Type]) = match &mut kind {
            Self::Pointer { pointee, .. } => (pointee.as_mut(), &mut []),
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(element), &mut []),
            Self::Struct(body) => (None, &mut body.fields),
            Self::Function(signature) => (Some(&mut signature.result), &mut signature.params),
            Self::Target(target) => (None, &mut target.types),
            _ => (None, &mut []),
        };
        first.into_iter().chain(rest).for_each(|part| *part = map(*part));
        kind
    }
}

macro_rules! common_types {
    ($($index:literal $name:ident = $kind:expr,)*) => {
        impl Type {
            $(#[doc = concat!("`", stringify!($kind), "`, the same id in every pool.")]
            pub const $name: Self = Self::at($index);)*
        }

        fn common_types() -> impl IntoIterator<Item = TypeKind> {
            use TypeKind::*;
            [$($kind),*]
        }
    };
}

common_types! {
    0 I1 = Int(1),
    1 I8 = Int(8),
    2 I16 = Int(16),
    3 I32 = Int(32),
    4 I64 = Int(64),
    5 I128 = Int(128),
    6 VOID = Void,
    7 LABEL = Label,
    8 METADATA = Metadata,
    9 TOKEN = Token,
    10 HALF = Float(FloatKind::Half),
    11 FLOAT = Float(FloatKind::Float),
    12 DOUBLE = Float(FloatKind::Double),
    13 PTR = Pointer { pointee: None, space: 0 },
    14 I8_PTR = Pointer { pointee: Some(Type::I8), space: 0 },
}

#[derive(Clone)]
struct Facts {
    extent: Extent,
    /// The pointer to this type in address space 0, which retyping asks for at almost every instruction.
    pointer: OnceLock<Type>,
}

/// The pool of types. Index it to see what a type is.
#[derive(Clone)]
pub struct Types(Interner<TypeKind, Facts>);

impl Default for Types {
    fn default() -> Self {
        let types = Self(Interner::default());
        for kind in common_types() {
            types.intern(kind);
        }
        types
    }
}

impl Index<Type> for Types {
    type Output = TypeKind;

    #[inline]
    fn index(&self, ty: Type) -> &TypeKind {
        self.0.key(ty.index())
    }
}

/// Making types.
impl Types {
    /// The id of a type. Named structs come from [`declare_struct`](Self::declare_struct) instead.
    pub fn intern(&self, kind: TypeKind) -> Type {
        Type::at(self.0.intern(kind, |kind| Facts {
            extent: kind.parts().fold(Extent::LEAF, |extent, part| extent.including(self.extent(part))),
            pointer: OnceLock::new(),
        }))
    }

    pub fn int(&self, bits: u32) -> Type {
        match bits {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern(TypeKind::Int(bits)),
        }
    }

    /// `ptr addrspace(space)`
    pub fn opaque_pointer(&self, space: u32) -> Type {
        if space == 0 { Type::PTR } else { self.intern(TypeKind::Pointer { pointee: None, space }) }
    }

    /// `pointee addrspace(space)*`
    pub fn typed_pointer(&self, pointee: Type, space: u32) -> Type {
        let intern = || self.intern(TypeKind::Pointer { pointee: Some(pointee), space });
        if space == 0 { *self.0.facts(pointee.index()).pointer.get_or_init(intern) } else { intern() }
    }

    pub fn array(&self, element: Type, length: u64) -> Type {
        self.intern(TypeKind::Array { element, length })
    }

    /// A vector of fixed length.
    pub fn vector(&self, element: Type, lanes: u32) -> Type {
        self.intern(TypeKind::Vector { element, lanes, scalable: false })
    }

    /// A literal struct that is not packed.
    pub fn tuple(&self, fields: impl Into<Box<[Type]>>) -> Type {
        self.intern(TypeKind::Struct(StructBody { fields: fields.into(), packed: false }))
    }

    /// The type of a function that is not variadic.
    pub fn function(&self, result: Type, params: impl Into<Box<[Type]>>) -> Type {
        self.intern(TypeKind::Function(Signature { result, params: params.into(), variadic: false }))
    }

    /// `scalar`, or a vector of it with as many lanes as `shape` if that is a vector.
    pub fn with_scalar(&self, shape: Type, scalar: Type) -> Type {
        match self[shape] {
            TypeKind::Vector { lanes, scalable, .. } => {
                self.intern(TypeKind::Vector { element: scalar, lanes, scalable })
            }
            _ => scalar,
        }
    }

    /// A new named struct, opaque until defined. A module that uses it lists it in `Module::structs`.
    pub fn declare_struct(&self, name: impl Into<BString>) -> Type {
        let kind = TypeKind::Named(Box::new(NamedStruct { name: name.into(), body: OnceLock::new() }));
        Type::at(self.0.push_distinct(kind, Facts { extent: Extent::LEAF, pointer: OnceLock::new() }))
    }

    /// Gives a named struct its body. Returns whether it was a named struct without one.
    pub fn define_struct(&self, ty: Type, body: StructBody) -> bool {
        self.named(ty).is_some_and(|named| named.body.set(body).is_ok())
    }
}

/// Asking about types.
impl Types {
    /// A bound on every id so far, for sizing side tables.
    pub fn id_bound(&self) -> usize {
        self.0.len()
    }

    /// Every type so far, garbage too. Each comes after the parts of its spelling, but not after a named struct's fields.
    pub fn all(&self) -> impl ExactSizeIterator<Item = Type> + Clone + use<> {
        (0..self.id_bound()).map(Type::at)
    }

    /// The size of the type's spelling, which readers hold against the limits.
    pub fn extent(&self, ty: Type) -> Extent {
        self.0.facts(ty.index()).extent
    }

    /// The element of a vector, else the type itself.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        match self[ty] {
            TypeKind::Vector { element, .. } => element,
            _ => ty,
        }
    }

    /// The lanes of a vector, and whether they scale.
    #[inline]
    pub fn lanes(&self, ty: Type) -> Option<(u32, bool)> {
        match self[ty] {
            TypeKind::Vector { lanes, scalable, .. } => Some((lanes, scalable)),
            _ => None,
        }
    }

    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        match self[ty] {
            TypeKind::Int(bits) => Some(bits),
            _ => None,
        }
    }

    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        match self[ty] {
            TypeKind::Float(kind) => Some(kind),
            _ => None,
        }
    }

    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Pointer { .. })
    }

    /// The address space of a pointer or of a vector of pointers.
    #[inline]
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        match self[self.scalar(ty)] {
            TypeKind::Pointer { space, .. } => Some(space),
            _ => None,
        }
    }

    /// The pointee of a typed pointer or of a vector of them.
    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match self[self.scalar(ty)] {
            TypeKind::Pointer { pointee, .. } => pointee,
            _ => None,
        }
    }

    #[inline]
    pub fn named(&self, ty: Type) -> Option<&NamedStruct> {
        match &self[ty] {
            TypeKind::Named(named) => Some(named),
            _ => None,
        }
    }

    /// The body of a literal struct, or of a named one that is not opaque.
    #[inline]
    pub fn struct_body(&self, ty: Type) -> Option<&StructBody> {
        match &self[ty] {
            TypeKind::Struct(body) => Some(body),
            TypeKind::Named(named) => named.body(),
            _ => None,
        }
    }

    #[inline]
    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        match &self[ty] {
            TypeKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// Whether the type is a struct or an array.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Struct(_) | TypeKind::Named(_) | TypeKind::Array { .. })
    }

    /// The number of fields, elements or fixed lanes.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self[ty] {
            TypeKind::Array { length, .. } => Some(length),
            TypeKind::Vector { lanes, scalable: false, .. } => Some(lanes.into()),
            _ => self.struct_body(ty).map(|body| body.fields.len() as u64),
        }
    }

    /// A field of a struct, or the element of an array or vector whatever the index.
    #[inline]
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match self[ty] {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element),
            _ => self.struct_body(ty)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }
}
