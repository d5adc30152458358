//! The type table.

use foldhash::HashSet;
use pointee_bitstream::Writer;
use pointee_ir::{StructBody, Type, TypeKind, Types, Vocabulary};
use smallvec::SmallVec;

use super::numbering::Numbering;
use super::tables::Dense;
use crate::codes::{block, ty as code};

/// The types in use, each after its parts. Only a struct behind a pointer may come later, which breaks cycles.
pub struct TypeOrder<'a> {
    types: &'a Types,
    numbers: Dense<Type>,
    /// Structs that a pointer points to, and that may have no number yet.
    pointees: Vec<Type>,
    entered: HashSet<Type>,
}

impl<'a> TypeOrder<'a> {
    pub fn new(types: &'a Types) -> Self {
        Self { types, numbers: Dense::default(), pointees: Vec::new(), entered: HashSet::default() }
    }

    #[inline]
    pub fn number(&self, ty: Type) -> u64 {
        self.numbers.number(ty)
    }

    pub fn order(&self) -> &[Type] {
        self.numbers.order()
    }

    /// Adds a type and what it holds, without recursion, since named structs chain without limit.
    pub fn add(&mut self, root: Type) {
        let mut stack: SmallVec<_, 16> = SmallVec::from([(root, false)]);
        while let Some((ty, has_parts)) = stack.pop() {
            if has_parts || self.numbers.contains(ty) {
                self.numbers.add(ty);
            } else if self.types.is_pointer(ty) {
                self.add_pointer_part(ty);
            } else if self.entered.insert(ty) {
                let fields =
                    self.types.named(ty).and_then(|named| named.body()).into_iter().flat_map(|body| &body.fields);
                stack.push((ty, true));
                stack.extend(self.types[ty].parts().chain(fields.copied()).map(|part| (part, false)));
            } else if self.types.named(ty).is_none() {
                // A struct holds itself, so it is used before its record here too.
                self.add_pointer_part(ty);
            }
        }
    }

    fn add_pointer_part(&mut self, ty: Type) {
        match &self.types[ty] {
            _ if self.numbers.contains(ty) => {}
            TypeKind::Named(_) => self.pointees.push(ty),
            kind => {
                kind.parts().for_each(|part| self.add_pointer_part(part));
                self.numbers.add(ty);
            }
        }
    }

    /// Adds the structs that were put off. This comes last.
    pub fn add_pointees(&mut self) {
        while let Some(ty) = self.pointees.pop() {
            self.add(ty);
        }
    }
}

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
