//! The layouts of structs.

use pointee_ir::debug::dwarf::DW_TAG_inheritance;
use pointee_ir::{Field, Module, Type, TypeKind};

use crate::pointee::Evidence;
use crate::pointee::Pointees;
use crate::pointee::table::{Member, Origin, Record, Term};

/// A struct that an answer mentions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StructLayout {
    /// The typed struct.
    pub ty: Type,
    /// The module's own struct that it is the twin of, unless it was rebuilt.
    pub original: Option<Type>,
    pub spelling: String,
    /// Where the layout comes from. [`Evidence::Definition`] is the IR.
    pub evidence: Evidence,
    /// `None` if it has no body.
    pub size: Option<u64>,
    /// The fields of the typed struct, without the padding of a rebuilt one.
    pub fields: Vec<FieldLayout>,
}

/// A field of a [`StructLayout`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldLayout {
    /// The position in the typed struct.
    pub index: u32,
    pub offset: u64,
    pub name: Option<String>,
    pub ty: Type,
    pub spelling: String,
}

impl Pointees {
    /// The layout of one of the [`structs`](Self::structs).
    pub fn layout(&self, module: &Module, ty: Type) -> Option<StructLayout> {
        let record = &self.table[*self.typed.record_of.get(&ty)?];
        let evidence = match record.origin {
            Origin::Ir | Origin::Literal => Evidence::Definition,
            Origin::DebugInfo => Evidence::DebugInfo,
            Origin::Tbaa => Evidence::Tbaa,
            Origin::Name if record.members.is_empty() => Evidence::None,
            Origin::Name | Origin::Shape => Evidence::Shape,
        };
        let types = module.types.struct_body(ty).map_or(&[][..], |body| &body.fields);
        let offsets = module.layout(ty).map_or(&[][..], |layout| &layout.offsets);
        let field = |(index, (&ty, &offset)): (usize, (&Type, &u64))| {
            let member = member_starting_at(record, offset);
            let source = member.and_then(|member| module.metadata.node(member.source?));
            let spelling = match (source, member.map(|member| member.term)) {
                (Some(source), _) => self.spell_source(module, source.node(Field::BaseType)),
                (_, Some(Term::Pointer { to, .. })) => self.spell_pointer(module, to),
                (_, None)
                    if record.ir.is_none() && (ty == Type::I8 || module.types.member(ty, 0) == Some(Type::I8)) =>
                {
                    return None;
                }
                _ => self.spell_type(module, ty),
            };
            Some(FieldLayout {
                index: index as u32,
                offset,
                name: member.and_then(|member| name(module, member)),
                ty,
                spelling,
            })
        };
        Some(StructLayout {
            ty,
            original: self.original(ty),
            spelling: self.spell_type(module, ty),
            evidence,
            size: module.size_of(ty),
            fields: types.iter().zip(offsets).enumerate().filter_map(field).collect(),
        })
    }

    fn original(&self, twin: Type) -> Option<Type> {
        self.typed.originals.get(&twin).copied()
    }

    /// The opaque type of the module that a typed one stands for, unless it holds a struct that was rebuilt.
    pub fn opaque(&self, module: &Module, ty: Type) -> Option<Type> {
        match &module.types[ty] {
            TypeKind::Named(_) => self.original(ty),
            &TypeKind::Pointer { space, .. } => Some(module.types.opaque_pointer(space)),
            kind => {
                let mut parts =
                    kind.parts().map(|part| self.opaque(module, part)).collect::<Option<Vec<_>>>()?.into_iter();
                Some(module.types.intern(kind.map_parts(|part| parts.next().unwrap_or(part))))
            }
        }
    }
}

pub(super) fn member_starting_at(record: &Record, offset: u64) -> Option<&Member> {
    record.member_at(offset).filter(|member| member.offset == offset)
}

pub(super) fn name(module: &Module, member: &Member) -> Option<String> {
    let node = module.metadata.node(member.source?).filter(|node| node.number(Field::Tag) != DW_TAG_inheritance)?;
    Some(node.text(Field::Name).to_string()).filter(|name| !name.is_empty())
}
