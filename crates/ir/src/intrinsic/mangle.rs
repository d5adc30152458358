//! How a type is spelled in the name of an overloaded intrinsic.

use std::io::Write;

use crate::{FloatKind, Type, TypeKind, Types};

/// Appends a type's spelling. Structs without a name all spell alike, so LLVM then numbers the whole name.
pub fn mangle(types: &Types, ty: Type, name: &mut Vec<u8>) {
    let kind = &types[ty];
    // Writing to a vector cannot fail.
    let _ = match kind {
        TypeKind::Void => write!(name, "isVoid"),
        TypeKind::Metadata => write!(name, "Metadata"),
        TypeKind::Label | TypeKind::Token => Ok(()),
        TypeKind::X86Mmx => write!(name, "x86mmx"),
        TypeKind::X86Amx => write!(name, "x86amx"),
        TypeKind::Int(bits) => write!(name, "i{bits}"),
        TypeKind::Byte(bits) => write!(name, "b{bits}"),
        TypeKind::Float(FloatKind::BFloat) => write!(name, "bf16"),
        TypeKind::Float(FloatKind::PpcFp128) => write!(name, "ppcf128"),
        TypeKind::Float(float) => write!(name, "f{}", float.bits()),
        TypeKind::Pointer { space, .. } => write!(name, "p{space}"),
        TypeKind::Array { length, .. } => write!(name, "a{length}"),
        TypeKind::Vector { lanes, scalable, .. } => write!(name, "{}v{lanes}", if *scalable { "nx" } else { "" }),
        TypeKind::Struct(_) => write!(name, "sl_"),
        TypeKind::Named(named) => name.write_all(&[b"s_", &named.name[..]].concat()),
        TypeKind::Function(_) => write!(name, "f_"),
        TypeKind::Target(target) => name.write_all(&[b"t", &target.name[..]].concat()),
    };
    for part in kind.parts() {
        if matches!(kind, TypeKind::Target(_)) {
            name.push(b'_');
        }
        mangle(types, part, name);
    }
    match kind {
        TypeKind::Struct(_) | TypeKind::Named(_) => name.push(b's'),
        TypeKind::Function(signature) => name.extend(if signature.variadic { "varargf" } else { "f" }.bytes()),
        TypeKind::Target(target) => {
            name.extend(target.integers.iter().flat_map(|integer| format!("_{integer}").into_bytes()));
            name.push(b't');
        }
        _ => {}
    }
}
