//! Turns terms into typed-pointer types in the module's pool, as far as the answers reach.

use foldhash::{HashMap, HashSet};
use pointee_ir::{BString, Module, SecondaryMap, Signature, StructBody, Type, TypeKind};

use super::sources::deeper;
use super::table::{Member, RecordId, Table, Term, Var};

/// A pointee with more levels of pointers or more parts than these comes from a cycle, and is cut short.
const DEEPEST_POINTER: u32 = 6;
const MOST_PARTS: u32 = 256;

/// The typed types that stand for the table's terms.
#[derive(Default)]
pub struct Typed {
    /// The twin of each named struct of the module.
    twins: SecondaryMap<Type, Option<Type>>,
    pointees: SecondaryMap<Var, Option<Type>>,
    records: SecondaryMap<RecordId, Option<Type>>,
    /// Each named struct with its record, twins first.
    pub structs: Vec<Type>,
    pub record_of: HashMap<Type, RecordId>,
    /// The struct of the module that each twin stands for.
    pub originals: HashMap<Type, Type>,
}

impl Typed {
    /// Makes the twins, and the pointees of these variables.
    pub fn new(module: &Module, table: &Table, vars: impl Iterator<Item = Var>) -> Self {
        let mut maker = Maker {
            module,
            table,
            typed: Self::default(),
            names: HashMap::default(),
            undefined: Vec::new(),
            is_spir: module.triple.arch.is_spir(),
            entered: HashSet::default(),
        };
        maker.make_twins();
        vars.for_each(|var| _ = maker.pointee(var, 0));
        while let Some(record) = maker.undefined.pop() {
            maker.define(record, 0);
        }
        maker.typed
    }

    #[inline]
    pub fn pointee(&self, var: Var) -> Type {
        self.pointees[var].unwrap_or(Type::I8)
    }

    pub fn record(&self, table: &Table, record: RecordId) -> Option<Type> {
        self.records[table.canonical(record)]
    }

    /// An opaque type with twins for its named structs and `i8*` for its pointers.
    pub fn twin(&self, module: &Module, ty: Type) -> Type {
        match &module.types[ty] {
            TypeKind::Named(_) => self.twins[ty].unwrap_or(ty),
            &TypeKind::Pointer { pointee: None, space } => module.types.typed_pointer(Type::I8, space),
            kind if kind.parts().next().is_none() => ty,
            kind => module.types.intern(kind.map_parts(|part| self.twin(module, part))),
        }
    }

    /// An opaque type with the pointees that the term made from it has.
    pub fn dress(&self, module: &Module, table: &Table, ty: Type, term: Term) -> Type {
        dress(module, table, ty, term, &mut |ty, var| match var {
            Some(var) => self.pointee(var),
            None => self.twin(module, ty),
        })
    }
}

/// Walks a type beside its term. `leaf` gives the pointee of a variable, and the twin of any other part.
fn dress(
    module: &Module,
    table: &Table,
    ty: Type,
    term: Term,
    leaf: &mut dyn FnMut(Type, Option<Var>) -> Type,
) -> Type {
    let kind = &module.types[ty];
    let terms: &mut dyn Iterator<Item = Term> = match (kind, term) {
        (&TypeKind::Pointer { space, .. }, Term::Pointer { to, .. }) => {
            return module.types.typed_pointer(leaf(ty, Some(to)), space);
        }
        (TypeKind::Array { .. } | TypeKind::Vector { .. }, Term::Array { element, .. }) => {
            &mut [table[element]].into_iter()
        }
        (TypeKind::Struct(_), Term::Record(record)) => &mut table[record].members.iter().map(|member| member.term),
        (TypeKind::Function(_), _) => &mut table.signature(term).iter().copied(),
        _ => return leaf(ty, None),
    };
    module.types.intern(kind.map_parts(|part| dress(module, table, part, terms.next().unwrap_or(Term::Void), leaf)))
}

struct Maker<'a> {
    module: &'a Module,
    table: &'a Table,
    typed: Typed,
    /// The names that are taken, each with the last suffix that was tried on it.
    names: HashMap<BString, u32>,
    undefined: Vec<RecordId>,
    /// SPIR-V has neither empty arrays nor pointers to functions.
    is_spir: bool,
    entered: HashSet<RecordId>,
}

impl Maker<'_> {
    fn make_twins(&mut self) {
        let (module, table) = (self.module, self.table);
        for &ty in &module.structs {
            let (Some(named), Some(record)) = (module.types.named(ty), table.record_of(ty)) else { continue };
            self.names.insert(named.name.clone(), 0);
            let twin = self.declare(named.name.clone(), record);
            self.typed.twins[ty] = Some(twin);
            self.typed.originals.insert(twin, ty);
            if table[record].ir == Some(ty) {
                self.typed.records[table.canonical(record)] = Some(twin);
            }
        }
        for &ty in &module.structs {
            let (Some(body), Some(record), Some(twin)) =
                (module.types.struct_body(ty), table.record_of(ty), self.typed.twins[ty])
            else {
                continue;
            };
            let terms = table[record].members.iter().map(|member| member.term).chain(std::iter::repeat(Term::Void));
            let fields = body.fields.iter().zip(terms).map(|(&field, term)| self.dress(field, term, 0)).collect();
            module.types.define_struct(twin, StructBody { fields, packed: body.packed });
        }
    }

    fn declare(&mut self, name: BString, record: RecordId) -> Type {
        let ty = self.module.types.declare_struct(name);
        self.typed.structs.push(ty);
        self.typed.record_of.insert(ty, record);
        ty
    }

    fn dress(&mut self, ty: Type, term: Term, depth: u32) -> Type {
        let module = self.module;
        dress(module, self.table, ty, term, &mut |ty, var| match var {
            Some(var) => self.pointee(var, depth + 1),
            None => self.typed.twin(module, ty),
        })
    }

    fn pointee(&mut self, var: Var, depth: u32) -> Type {
        if let Some(ty) = self.typed.pointees[var] {
            return ty;
        }
        let Some(term) = self.table.term(var).filter(|_| depth <= DEEPEST_POINTER) else { return Type::I8 };
        // A type that contains itself sees `i8` there.
        self.typed.pointees[var] = Some(Type::I8);
        let ty = self.ty(term, depth);
        let is_fit = match self.module.types[ty] {
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token | TypeKind::X86Amx => false,
            _ => depth == 0 && self.table.definition(var).is_some() || self.module.types.extent(ty).parts <= MOST_PARTS,
        };
        *self.typed.pointees[var].insert(if is_fit { ty } else { Type::I8 })
    }

    fn ty(&mut self, term: Term, depth: u32) -> Type {
        let (types, table) = (&self.module.types, self.table);
        match term {
            Term::Void => Type::VOID,
            Term::Scalar(ty) => self.typed.twin(self.module, ty),
            Term::Pointer { to, space } => types.typed_pointer(self.pointee(to, depth + 1), space),
            Term::Array { element, length } => {
                types.array(self.ty(table[element], depth), length.max(self.is_spir.into()).into())
            }
            Term::Function { .. } if self.is_spir => Type::I8,
            Term::Function { variadic, .. } => {
                let mut parts = table.signature(term).iter().map(|&part| self.ty(part, depth));
                let (result, params) = (parts.next().unwrap_or(Type::VOID), parts.collect());
                types.intern(TypeKind::Function(Signature { result, params, variadic }))
            }
            Term::Record(record) => match table[record].ir.filter(|_| table[record].is_literal()) {
                Some(literal) => self.dress(literal, term, depth),
                None => self.record(table.canonical(record)),
            },
        }
    }

    /// The named struct of a record, which may get its body later.
    fn record(&mut self, id: RecordId) -> Type {
        if let Some(ty) = self.typed.records[id] {
            return ty;
        }
        let record = &self.table[id];
        let wanted =
            record.ir.and_then(|ty| self.module.types.named(ty)).map_or_else(|| record.ir_name(), |it| it.name.clone());
        let mut name = wanted.clone();
        while name == "shape" || self.names.contains_key(&name) {
            let suffix = self.names.entry(wanted.clone()).or_default();
            name = [&wanted, format!(".{suffix}").as_bytes()].concat().into();
            *suffix += 1;
        }
        self.names.insert(name.clone(), 0);
        self.undefined.push(id);
        let ty = self.declare(name, id);
        *self.typed.records[id].insert(ty)
    }

    /// Gives a rebuilt struct its fields, with padding wherever nothing is known. Without any it stays opaque.
    fn define(&mut self, id: RecordId, depth: u32) {
        let (module, record) = (self.module, &self.table[id]);
        let Some((ty, depth)) = self.typed.records[id].zip(deeper(depth)) else { return };
        if record.ir.is_some() || !self.entered.insert(id) || record.members.is_empty() && !record.complete {
            return;
        }
        let mut placed = Vec::new();
        self.place(&record.members, 0, record.size.unwrap_or(u64::MAX), depth, &mut placed);
        let aligns = || placed.iter().filter_map(|&(offset, ty)| Some((offset, module.layout(ty)?.align.bytes())));
        let align = aligns().map(|(_, align)| align).max().unwrap_or(1);
        let packed =
            aligns().any(|(offset, align)| offset % align != 0) || record.size.is_some_and(|size| size % align != 0);
        let (mut fields, mut end) = (Vec::new(), 0u64);
        let mut pad = |fields: &mut Vec<Type>, to: u64, align: u64, size: u64| {
            match to.saturating_sub(end) {
                _ if end.checked_next_multiple_of(if packed { 1 } else { align }) >= Some(to) => {}
                1 => fields.push(Type::I8),
                gap => fields.push(module.types.array(Type::I8, gap)),
            }
            end = to.saturating_add(size);
        };
        for &(offset, field) in &placed {
            let Some(layout) = module.layout(field) else { continue };
            pad(&mut fields, offset, layout.align.bytes(), layout.size);
            fields.push(field);
        }
        record.size.into_iter().for_each(|size| pad(&mut fields, size, align, 0));
        module.types.define_struct(ty, StructBody { fields: fields.into(), packed });
    }

    /// Lists the members that fit before `limit`. A base whose tail padding is reused gives its own members instead.
    fn place(&mut self, members: &[Member], start: u64, limit: u64, depth: u32, placed: &mut Vec<(u64, Type)>) {
        let table = self.table;
        for (index, member) in members.iter().enumerate() {
            let offset = start.saturating_add(member.offset);
            let next = members.get(index + 1).map_or(limit, |next| start.saturating_add(next.offset).min(limit));
            let ty = self.ty(member.term, 0);
            if let Some(inner) = table.element(member.term).record() {
                self.define(table.canonical(inner), depth);
            }
            match (self.module.size_of(ty).and_then(|size| offset.checked_add(size)), member.term) {
                (Some(end), _) if end <= next => placed.push((offset, ty)),
                (Some(_), Term::Record(base)) if offset < next => {
                    deeper(depth)
                        .into_iter()
                        .for_each(|depth| self.place(&table[base].members, offset, next, depth, placed));
                }
                _ => {}
            }
        }
    }
}
