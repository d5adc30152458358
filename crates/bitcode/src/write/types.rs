//! The type table.

use pointee_bitstream::Writer;
use pointee_ir::{StructBody, TypeKind, Vocabulary};

use super::numbering::Numbering;
use crate::codes::{block, ty as code};

pub fn write(numbering: &Numbering<'_>, writer: &mut Writer<'_>) {
    writer.block(block::TYPES, |writer| {
        writer.record(code::COUNT, &[numbering.types.order().len() as u64]);
        let mut record = Vec::new();
        for &ty in numbering.types.order() {
            let kind = &numbering.module.types[ty];
            let name = match kind {
                TypeKind::Named(named) => Some(&named.name),
                TypeKind::Target(target) => Some(&target.name),
                _ => None,
            };
            name.filter(|name| !name.is_empty()).inspect(|name| writer.text_record(code::NAME, &[], name));
            record.clear();
            let code = encode(numbering, kind, &mut record);
            writer.record(code, &record);
        }
    });
}

fn encode(numbering: &Numbering<'_>, kind: &TypeKind, record: &mut Vec<u64>) -> u32 {
    let parts = kind.parts().map(|part| numbering.types.number(part));
    let mut structure = |code, body: &StructBody| {
        record.push(body.packed.into());
        record.extend(body.fields.iter().map(|&field| numbering.types.number(field)));
        code
    };
    // The code, and the operands before and after the parts.
    let (code, before, after): (_, Option<u64>, &[u32]) = match kind {
        TypeKind::Void => (code::VOID, None, &[]),
        TypeKind::Label => (code::LABEL, None, &[]),
        TypeKind::Metadata => (code::METADATA, None, &[]),
        TypeKind::Token => (code::TOKEN, None, &[]),
        TypeKind::X86Mmx => (code::X86_MMX, None, &[]),
        TypeKind::X86Amx => (code::X86_AMX, None, &[]),
        TypeKind::Float(kind) => (kind.code(), None, &[]),
        TypeKind::Int(bits) => (code::INT, None, &[*bits]),
        TypeKind::Byte(bits) => (code::BYTE, None, &[*bits]),
        TypeKind::Pointer { pointee: None, space } => (code::OPAQUE_POINTER, None, &[*space]),
        TypeKind::Pointer { space, .. } => (code::TYPED_POINTER, None, &[*space]),
        TypeKind::Array { length, .. } => (code::ARRAY, Some(*length), &[]),
        TypeKind::Vector { lanes, scalable, .. } => {
            (code::VECTOR, Some((*lanes).into()), if *scalable { &[1] } else { &[] })
        }
        TypeKind::Function(signature) => (code::FUNCTION, Some(signature.variadic.into()), &[]),
        TypeKind::Target(target) => (code::TARGET, Some(target.types.len() as u64), &target.integers),
        TypeKind::Struct(body) => return structure(code::LITERAL_STRUCT, body),
        TypeKind::Named(named) => match named.body() {
            Some(body) => return structure(code::NAMED_STRUCT, body),
            None => (code::OPAQUE_STRUCT, Some(0), &[]),
        },
    };
    record.extend(before.into_iter().chain(parts).chain(after.iter().map(|&number| u64::from(number))));
    code
}
