//! The field behind an address, as the source would write it.

use pointee_ir::debug::flags::DIFlagBitField;
use pointee_ir::typing::{self, GepOffset};
use pointee_ir::{Body, Field, Global, Inst, Module, Op, Type, TypeKind, Value};

use super::layout::{member_starting_at, name};
use crate::memory::Access;
use crate::pointee::Pointees;
use crate::pointee::sources::DEEPEST;
use crate::pointee::table::{Member, Record, Term};

/// The member of a struct that an address selects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldPath {
    /// The typed struct that the address is in.
    pub object: Type,
    /// The bytes from the struct that the base points to. It is negative in `container_of`.
    pub offset: i64,
    /// The indices that a GEP over `object` takes after its first. One that varies is 0.
    pub indices: Vec<u64>,
    /// The same as the source writes it, such as `inner.items[2].next` or `stats[?]`. A field without a name is its
    /// index, and bit-fields that share the bytes are joined as `a|b`. It is empty for the whole struct.
    pub path: String,
}

/// What is looked for at an offset.
struct Wanted {
    /// Its typed type, or else any that the size covers.
    ty: Option<Type>,
    size: Option<u64>,
    /// The sizes of the elements that the address steps over by a variable.
    strides: Vec<u64>,
}

impl Pointees {
    /// The field that a GEP selects. An access through it tells the members of a union apart.
    pub fn gep_field(&self, module: &Module, function: Global, gep: Inst, access: Option<Access>) -> Option<FieldPath> {
        match access {
            Some(access) => self.accessed_field(module, function, access),
            None => {
                let pointee = module.types.pointee(self.value(module, function, gep.into()))?;
                self.field_at(module, function, gep.into(), Some(pointee), None)
            }
        }
    }

    /// The field that an access reaches.
    pub fn accessed_field(&self, module: &Module, function: Global, access: Access) -> Option<FieldPath> {
        self.field_at(module, function, access.address, access.ty.map(|ty| self.twin(module, ty)), access.size)
    }

    fn field_at(
        &self,
        module: &Module,
        function: Global,
        address: Value,
        ty: Option<Type>,
        size: Option<u64>,
    ) -> Option<FieldPath> {
        let Indexing { base, bytes, strides } = Indexing::of(module, module.body(function)?, address);
        let mut wanted = Wanted { ty, size, strides };
        if let Some(found) = self.indexed_member(module, function, base, bytes, &wanted) {
            return Some(found);
        }
        let spot = self.spot(module, function, address);
        let (place, record_of) = (spot.place?, |var| self.table.element(self.table.term(var)?).record());
        // Before the start of its base, an address is that of the struct around it.
        let outer = if place.offset < 0 { spot.own.and_then(record_of) } else { None };
        let outer = outer.filter(|&outer| Some(outer) != record_of(place.var));
        let object = self.typed.record(&self.table, outer.or_else(|| record_of(place.var))?)?;
        let mut found = FieldPath { object, offset: place.offset.into(), indices: Vec::new(), path: String::new() };
        let object_size = module.size_of(object).and_then(|size| i64::try_from(size).ok())?;
        let is_inside = place.offset >= 0 && self.table.is_open_ended(Term::Record(record_of(place.var)?));
        let mut offset = if is_inside { found.offset } else { found.offset.checked_rem_euclid(object_size)? };
        if outer.is_some() {
            (offset, wanted.ty) = (-found.offset, Some(self.typed.pointee(place.var)));
        }
        self.descend(module, &mut found, offset as u64, &wanted);
        (!found.indices.is_empty() || !found.path.is_empty() || ty.is_none() && offset == 0).then_some(found)
    }

    /// The field in an array that is a member of the base's struct.
    ///
    /// The optimiser makes `&t->stats[i].misses` into `t + 16 * i + 32`, where `t + 16 * i` is no element.
    fn indexed_member(
        &self,
        module: &Module,
        function: Global,
        base: Value,
        bytes: i64,
        wanted: &Wanted,
    ) -> Option<FieldPath> {
        if wanted.strides.is_empty() {
            return None;
        }
        let place = self.spot(module, function, base).place?.plus(bytes)?;
        let object = self.typed.record(&self.table, self.table.element(self.table.term(place.var)?).record()?)?;
        let offset = u64::try_from(place.offset).ok().filter(|&offset| Some(offset) < module.size_of(object))?;
        let mut found = FieldPath { object, offset: place.offset.into(), indices: Vec::new(), path: String::new() };
        self.descend(module, &mut found, offset, wanted)?;
        (found.path.matches("[?]").count() == wanted.strides.len()).then_some(found)
    }

    fn descend(&self, module: &Module, found: &mut FieldPath, mut offset: u64, wanted: &Wanted) -> Option<()> {
        let (types, mut ty) = (&module.types, found.object);
        for _ in 0..DEEPEST {
            let is_reached = match wanted.ty {
                Some(wanted) => typing::equal_ignoring_pointees(types, ty, wanted),
                None => wanted.size.is_none_or(|size| module.size_of(ty) <= Some(size)),
            };
            if offset == 0 && is_reached {
                break;
            }
            if let TypeKind::Array { element, .. } = types[ty] {
                let size = module.size_of(element)?;
                let index = offset.checked_div(size)?;
                found.indices.push(index);
                found.path += &if wanted.strides.contains(&size) { "[?]".into() } else { format!("[{index}]") };
                (ty, offset) = (element, offset % size);
                continue;
            }
            let (layout, record) =
                (module.layout(ty)?, self.typed.record_of.get(&ty).map(|&record| &self.table[record]));
            let index = layout.field_at(offset);
            if let Some(name) = record.and_then(|it| {
                bit_fields(module, it, offset, wanted).or_else(|| alternative(module, it, offset, wanted))
            }) {
                found.indices.extend(index.map(|index| index as u64));
                append(&mut found.path, &name);
                break;
            }
            let index = index?;
            // Bases and anonymous members are not written.
            match record
                .and_then(|record| member_starting_at(record, layout.offsets[index]))
                .filter(|it| it.source.is_some())
            {
                Some(member) => name(module, member).into_iter().for_each(|name| append(&mut found.path, &name)),
                None => append(&mut found.path, &index.to_string()),
            }
            found.indices.push(index as u64);
            (ty, offset) = (types.member(ty, index as u64)?, offset - layout.offsets[index]);
        }
        Some(())
    }
}

fn append(path: &mut String, name: &str) {
    if !path.is_empty() {
        path.push('.');
    }
    *path += name;
}

/// What the GEPs that lead to an address add to their base.
struct Indexing {
    base: Value,
    /// The sum of the constant steps.
    bytes: i64,
    /// The strides of the variable indices.
    strides: Vec<u64>,
}

impl Indexing {
    fn of(module: &Module, body: &Body, address: Value) -> Self {
        let (mut base, mut bytes, mut strides) = (address, 0i64, Vec::new());
        for _ in 0..DEEPEST {
            let Some((Op::Gep { source }, &[inner, ref indices @ ..])) = typing::operation(module, Some(body), base)
            else {
                break;
            };
            for step in typing::gep_offsets(module, source, indices).flatten() {
                match step {
                    GepOffset::Field { offset, .. } => bytes = bytes.wrapping_add_unsigned(offset),
                    GepOffset::Scaled { index, stride, .. } => match module.as_signed(index) {
                        Some(index) => bytes = bytes.wrapping_add(index.wrapping_mul(stride.cast_signed())),
                        None => strides.push(stride),
                    },
                }
            }
            base = inner;
        }
        Self { base, bytes, strides }
    }
}

/// The bit-fields that an access covers, by the debug info of the struct that its other members are in.
fn bit_fields(module: &Module, record: &Record, offset: u64, wanted: &Wanted) -> Option<String> {
    if record.is_union || member_starting_at(record, offset).is_some_and(|member| member.source.is_some()) {
        return None;
    }
    let sibling = module.metadata.node(record.members.iter().find_map(|member| member.source)?)?;
    let bits = offset.saturating_mul(8)..offset.saturating_add(wanted.size?).saturating_mul(8);
    let members = sibling.node(Field::Scope)?.list(Field::Elements);
    let covered =
        members.filter(|it| it.number(Field::Flags) & DIFlagBitField != 0 && bits.contains(&it.number(Field::Offset)));
    let names: Vec<_> = covered.map(|member| member.text(Field::Name).to_string()).collect();
    (!names.is_empty()).then(|| names.join("|"))
}

/// The member of a union that has the type of an access, unless that is the one that the union is stored as.
fn alternative(module: &Module, record: &Record, offset: u64, wanted: &Wanted) -> Option<String> {
    let fits = |member: &&Member| {
        member.offset == offset
            && match member.term {
                Term::Scalar(ty) => Some(ty) == wanted.ty,
                Term::Pointer { .. } => wanted.ty.is_some_and(|ty| module.types.is_pointer(ty)),
                _ => false,
            }
    };
    if !record.is_union || !record.overlays.iter().any(|member| fits(&member)) {
        return None;
    }
    // Members of one type cannot be told apart.
    let names: Vec<_> =
        record.members.iter().chain(&record.overlays).filter(fits).filter_map(|it| name(module, it)).collect();
    (!names.is_empty()).then(|| names.join("|"))
}
