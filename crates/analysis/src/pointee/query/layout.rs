//! The layouts of structs, and the field behind an address.

use std::fmt::Write;

use pointee_ir::debug::dwarf::DW_TAG_inheritance;
use pointee_ir::{Field, Global, Inst, Module, Op, Type, TypeKind};

use crate::pointee::Evidence;
use crate::pointee::Pointees;
use crate::pointee::sources::DEEPEST;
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

/// The member of a struct that an address selects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldPath {
    /// The typed struct that the address is in.
    pub object: Type,
    /// The bytes from the struct that the base points to. It is negative in `container_of`.
    pub offset: i64,
    /// The indices that a GEP over `object` takes after its first.
    pub indices: Vec<u64>,
    /// The same as the source writes it, such as `inner.items[2].next`. A field without a name is its index.
    pub path: String,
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

    /// The field that a GEP selects, or that a load or store reaches.
    pub fn field_path(&self, module: &Module, function: Global, inst: Inst) -> Option<FieldPath> {
        let body = module.body(function)?;
        let (address, wanted) = match (body[inst].op, body.operands(inst)) {
            (Op::Gep { .. }, _) => (inst.into(), module.types.pointee(self.value(module, function, inst.into()))?),
            (Op::Load(_), &[address]) => (address, self.twin(module, body[inst].ty)),
            (Op::Store(_), &[value, address]) => (address, self.twin(module, module.type_of(body, value))),
            _ => return None,
        };
        let spot = self.spot(module, function, address);
        let (place, record_of) = (spot.place?, |var| self.table.element(self.table.term(var)?).record());
        // Before the start of its base, an address is that of the struct around it.
        let outer = spot
            .own
            .filter(|_| place.offset < 0)
            .and_then(record_of)
            .filter(|&outer| Some(outer) != record_of(place.var));
        let object = self.typed.record(&self.table, outer.or_else(|| record_of(place.var))?)?;
        let mut found = FieldPath { object, offset: place.offset.into(), indices: Vec::new(), path: String::new() };
        let size = module.size_of(object).and_then(|size| i64::try_from(size).ok())?;
        let is_inside = place.offset >= 0 && self.table.is_open_ended(Term::Record(record_of(place.var)?));
        let offset = if is_inside { found.offset } else { found.offset.checked_rem_euclid(size)? };
        let offset = if outer.is_some() { -found.offset } else { offset };
        let wanted = if outer.is_some() { self.typed.pointee(place.var) } else { wanted };
        self.descend(module, &mut found, offset as u64, wanted);
        (!found.indices.is_empty()).then_some(found)
    }

    fn descend(&self, module: &Module, found: &mut FieldPath, mut offset: u64, wanted: Type) -> Option<()> {
        let (types, mut ty) = (&module.types, found.object);
        for _ in 0..DEEPEST {
            if offset == 0 && pointee_ir::typing::equal_ignoring_pointees(types, ty, wanted) {
                break;
            }
            if let TypeKind::Array { element, .. } = types[ty] {
                let (index, within) =
                    module.size_of(element).and_then(|size| Some((offset.checked_div(size)?, offset % size)))?;
                found.indices.push(index);
                write!(found.path, "[{index}]").ok()?;
                (ty, offset) = (element, within);
                continue;
            }
            let layout = module.layout(ty)?;
            let index = layout.field_at(offset)?;
            let record = self.typed.record_of.get(&ty).map(|&record| &self.table[record]);
            let member = record.and_then(|record| member_starting_at(record, layout.offsets[index]));
            // Bases and anonymous members are not written.
            let name = match member.filter(|member| member.source.is_some()) {
                Some(member) => name(module, member),
                None => Some(index.to_string()),
            };
            if let Some(name) = name {
                found.path.extend((!found.path.is_empty()).then_some('.').into_iter().chain(name.chars()));
            }
            found.indices.push(index as u64);
            (ty, offset) = (types.member(ty, index as u64)?, offset - layout.offsets[index]);
        }
        Some(())
    }
}

fn member_starting_at(record: &Record, offset: u64) -> Option<&Member> {
    record.member_at(offset).filter(|member| member.offset == offset)
}

fn name(module: &Module, member: &Member) -> Option<String> {
    let node = module.metadata.node(member.source?).filter(|node| node.number(Field::Tag) != DW_TAG_inheritance)?;
    Some(node.text(Field::Name).to_string()).filter(|name| !name.is_empty())
}
