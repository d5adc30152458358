//! The IR's types for C's scalars on the module's target.

use pointee_ir::{Arch, FloatKind, Module, Os, Type, TypeKind};

use crate::pointee::table::Term;

/// The term for the name of a scalar of C, C++ or OpenCL, as it lies in memory.
pub fn named(module: &Module, name: &[u8]) -> Option<Term> {
    let types = &module.types;
    let is_windows = || module.triple.os == Os::Windows;
    let size_type = || types.int(module.data_layout().pointer(0).bits);
    let float = |kind| types.intern(TypeKind::Float(kind));
    let name = name.strip_prefix(b"unsigned ").or_else(|| name.strip_prefix(b"signed ")).unwrap_or(name);
    Some(Term::Scalar(match name {
        b"void" => return Some(Term::Void),
        b"char" | b"uchar" | b"bool" | b"_Bool" | b"char8_t" | b"int8_t" | b"uint8_t" => Type::I8,
        b"short" | b"short int" | b"ushort" | b"char16_t" | b"int16_t" | b"uint16_t" => Type::I16,
        b"int" | b"unsigned" | b"signed" | b"uint" | b"char32_t" | b"int32_t" | b"uint32_t" => Type::I32,
        b"long long" | b"long long int" | b"__int64" | b"ulong" | b"int64_t" | b"uint64_t" => Type::I64,
        b"__int128" => Type::I128,
        b"long" | b"long int" if is_windows() => Type::I32,
        b"long" | b"long int" if module.triple.arch.is_spir() => Type::I64,
        b"long" | b"long int" | b"size_t" | b"ssize_t" | b"ptrdiff_t" | b"intptr_t" | b"uintptr_t" => size_type(),
        b"wchar_t" if is_windows() => Type::I16,
        b"wchar_t" => Type::I32,
        b"half" | b"_Float16" | b"__fp16" => Type::HALF,
        b"__bf16" => float(FloatKind::BFloat),
        b"float" => Type::FLOAT,
        b"double" => Type::DOUBLE,
        b"__float128" => float(FloatKind::Fp128),
        b"long double" => float(long_double(module)?),
        _ => return None,
    }))
}

/// The format of `long double`, on the targets where the triple settles it.
pub fn long_double(module: &Module) -> Option<FloatKind> {
    let triple = &module.triple;
    match triple.arch {
        _ if triple.is_msvc() => Some(FloatKind::Double),
        Arch::X86 | Arch::X86_64 => Some(FloatKind::X86Fp80),
        Arch::AArch64 | Arch::RiscV32 | Arch::RiscV64 | Arch::SystemZ if triple.os != Os::Darwin => {
            Some(FloatKind::Fp128)
        }
        _ => None,
    }
}

/// A vector of a scalar.
pub fn vector(module: &Module, element: Term, lanes: u32) -> Option<Term> {
    let Term::Scalar(element) = element else { return None };
    let is_lane = matches!(module.types[element], TypeKind::Int(_) | TypeKind::Float(_));
    (is_lane && lanes > 0).then(|| Term::Scalar(module.types.vector(element, lanes)))
}
