//! Brings the types of the IR into the table.

use foldhash::HashMap;
use pointee_ir::{Module, StructBody, Type, TypeKind};

use super::{Keyword, Member, Origin, RecordId, Table, Term, Var};
use crate::pointee::evidence::Evidence;

/// The scalars whose addresses have a variable from the start.
const COMMON_SCALARS: [Type; 7] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::FLOAT, Type::DOUBLE, Type::I1];

impl Table {
    /// A table of the module's structs and globals.
    pub fn new(module: &Module) -> Self {
        let mut table = Self { pointer_size: module.size_of(Type::PTR).unwrap_or(8).max(1), ..Self::default() };
        table.fresh_stated(Term::Void, Evidence::None);
        for scalar in COMMON_SCALARS {
            table.fresh_stated(Term::Scalar(scalar), Evidence::Definition);
        }
        table.import_structs(module);
        for (global, data) in module.globals() {
            let content = table.instantiate(module, data.content);
            table.addresses[global] = Some(table.fresh_stated(content, Evidence::Definition));
        }
        table.module_vars = table.var_bound();
        table
    }

    /// The variable of any pointer that is known to point to this type, unless each needs its own.
    #[inline]
    pub fn address_of(&self, ty: Type) -> Option<Var> {
        match self.named_structs[ty] {
            Some(record) => Some(self.records[record.index()].address),
            None => COMMON_SCALARS.iter().position(|&scalar| scalar == ty).map(|index| Var::at(index + 1)),
        }
    }

    /// The record of a named struct of the module.
    #[inline]
    pub fn record_of(&self, ty: Type) -> Option<RecordId> {
        self.named_structs[ty]
    }

    /// clang makes `X.base` of a class `X` whose tail padding a derived class reuses. Both are one record.
    fn import_structs(&mut self, module: &Module) {
        let name = |ty| module.types.named(ty).map_or(&[][..], |named| &named.name);
        let fields = |ty| module.types.struct_body(ty).map_or(&[][..], |body| &body.fields);
        let is_base = |ty| {
            let digits = name(ty).iter().rev().take_while(|&&byte| byte.is_ascii_digit() || byte == b'.').count();
            name(ty)[..name(ty).len() - digits].ends_with(b".base")
        };
        let (bases, mut own): (Vec<Type>, Vec<Type>) = module.structs.iter().partition(|&&ty| is_base(ty));
        own.iter().for_each(|&ty| _ = self.declare_struct(module, ty));
        if !bases.is_empty() {
            let key = |ty| (Keyword::split(name(ty)), fields(ty).first());
            let wholes: HashMap<_, Type> = own.iter().rev().map(|&ty| (key(ty), ty)).collect();
            for base in bases {
                match wholes.get(&key(base)).filter(|&&whole| fields(whole).starts_with(fields(base))) {
                    Some(&whole) => self.named_structs[base] = self.named_structs[whole],
                    None => {
                        self.declare_struct(module, base);
                        own.push(base);
                    }
                }
            }
        }
        for ty in own {
            if let (Some(record), Some(body)) = (self.named_structs[ty], module.types.struct_body(ty)) {
                self.define_struct(module, record, ty, body);
            }
        }
    }

    fn declare_struct(&mut self, module: &Module, ty: Type) -> RecordId {
        let (keyword, name) = Keyword::split(module.types.named(ty).map_or(&[], |named| &named.name));
        let record = self.add_record(Origin::Ir, keyword, if name == b"anon" { &[] } else { name });
        self[record].ir = Some(ty);
        self.named_structs[ty] = Some(record);
        record
    }

    fn define_struct(&mut self, module: &Module, record: RecordId, ty: Type, body: &StructBody) {
        let Some(layout) = module.layout(ty) else { return };
        let fields = body.fields.iter().zip(&layout.offsets);
        let members = fields.map(|(&field, &offset)| Member::new(offset, self.instantiate(module, field))).collect();
        let record = &mut self[record];
        (record.members, record.size, record.complete) = (members, Some(layout.size), true);
    }

    /// The term of a type, with a new variable for each pointer that is spelled in it. `i8*` says no more than `ptr`.
    pub fn instantiate(&mut self, module: &Module, ty: Type) -> Term {
        match &module.types[ty] {
            TypeKind::Void => Term::Void,
            &TypeKind::Pointer { pointee, space } => {
                let to = match pointee
                    .filter(|&pointee| pointee != Type::I8)
                    .map(|pointee| self.instantiate(module, pointee))
                {
                    Some(term) => self.fresh_stated(term, Evidence::Definition),
                    None => self.fresh(),
                };
                Term::Pointer { to, space }
            }
            &TypeKind::Array { element, length } => {
                let element = self.instantiate(module, element);
                self.array(element, length)
            }
            &TypeKind::Vector { element, lanes, .. } if module.types.is_pointer(element) => {
                let element = self.instantiate(module, element);
                self.array(element, lanes.into())
            }
            TypeKind::Named(_) => Term::Record(self.record_of(ty).unwrap_or_else(|| self.declare_struct(module, ty))),
            TypeKind::Struct(body) => {
                let record = self.add_record(Origin::Literal, Keyword::None, "");
                self[record].ir = Some(ty);
                self.define_struct(module, record, ty, body);
                Term::Record(record)
            }
            TypeKind::Function(signature) => {
                let result = self.instantiate(module, signature.result);
                let params: Vec<_> = signature.params.iter().map(|&param| self.instantiate(module, param)).collect();
                self.function(result, &params, signature.variadic)
            }
            _ => Term::Scalar(ty),
        }
    }
}
