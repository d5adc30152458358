//! Types.

use pointee_ir::{StructBody, Type, TypeKind, Vocabulary};

use super::{MISSING, Printer};

impl Printer<'_> {
    /// A type, from the cache.
    pub(super) fn ty(&mut self, ty: Type) -> &mut Self {
        match self.speller.types.get(ty.index(), || self.aside(|aside| _ = aside.spell_type(ty))) {
            Some(text) => self.put_cached(text),
            None => self.spell_type(ty),
        }
    }

    pub(super) fn spell_type(&mut self, ty: Type) -> &mut Self {
        match &self.module.types[ty] {
            TypeKind::Void => self.put("void"),
            TypeKind::Label => self.put("label"),
            TypeKind::Metadata => self.put("metadata"),
            TypeKind::Token => self.put("token"),
            TypeKind::X86Mmx => self.put("x86_mmx"),
            TypeKind::X86Amx => self.put("x86_amx"),
            &TypeKind::Int(bits) => self.put("i").number(bits),
            &TypeKind::Byte(bits) => self.put("b").number(bits),
            TypeKind::Float(kind) => self.put(kind.keyword()),
            &TypeKind::Pointer { pointee, space } => {
                match pointee {
                    Some(pointee) => self.spell_type(pointee),
                    None => self.put("ptr"),
                };
                if space != 0 {
                    self.put(" ").address_space(space);
                }
                self.put_if(pointee.is_some(), "*")
            }
            &TypeKind::Array { element, length } => {
                self.put("[").number(length).put(" x ").spell_type(element).put("]")
            }
            &TypeKind::Vector { element, lanes, scalable } => {
                self.put("<").put_if(scalable, "vscale x ").number(lanes).put(" x ").spell_type(element).put(">")
            }
            TypeKind::Struct(body) => self.struct_body(body),
            TypeKind::Named(named) if !named.name.is_empty() => self.put("%").name(&named.name),
            TypeKind::Named(_) => match self.speller.struct_number(ty) {
                Some(number) => self.put("%").number(number),
                None => self.put(MISSING),
            },
            TypeKind::Function(signature) => {
                self.spell_type(signature.result).put(" (").list(&signature.params, |p, &ty| p.spell_type(ty));
                self.ellipsis(signature.variadic, signature.params.len()).put(")")
            }
            TypeKind::Target(target) => {
                self.put("target(").quoted(&target.name);
                target.types.iter().for_each(|&ty| _ = self.put(", ").spell_type(ty));
                target.integers.iter().for_each(|&number| _ = self.put(", ").number(number));
                self.put(")")
            }
        }
    }

    /// The `...` after `count` parameters.
    pub(super) fn ellipsis(&mut self, variadic: bool, count: usize) -> &mut Self {
        self.put_if(variadic && count > 0, ", ").put_if(variadic, "...")
    }

    pub(super) fn struct_body(&mut self, body: &StructBody) -> &mut Self {
        self.braced(body.packed, &body.fields, Self::spell_type)
    }

    /// The members of a struct's type or value.
    pub(super) fn braced<T: Copy>(
        &mut self,
        packed: bool,
        members: &[T],
        print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let padded = !members.is_empty();
        self.put_if(packed, "<").put("{").put_if(padded, " ").list(members.iter().copied(), print);
        self.put_if(padded, " ").put("}").put_if(packed, ">")
    }
}
