//! Carries types, constants and attributes from one module's pools into another's, each when it is first wanted.

use pointee_ir::attribute::AttrListData;
use pointee_ir::{
    Attachment, AttachmentKind, AttrList, AttrSet, AttrValue, Attribute, Body, Const, ConstKind, Global, Inst, Module,
    SecondaryMap, StructBody, SyncScope, Type, TypeKind, Value, ValueKind,
};

#[derive(Clone)]
pub(crate) struct Importer<'a> {
    from: &'a Module,
    /// What stands for each global, and the global at the bottom of that.
    pub globals: SecondaryMap<Global, Option<(Value, Global)>>,
    /// What named structs become. One that is not here gets a twin with its name.
    structs: SecondaryMap<Type, Option<Type>>,
    /// The named structs that were met, in order.
    reached: Vec<Type>,
    types: SecondaryMap<Type, Option<Type>>,
    constants: SecondaryMap<Const, Option<Value>>,
    sets: SecondaryMap<AttrSet, Option<AttrSet>>,
    lists: SecondaryMap<AttrList, Option<AttrList>>,
}

impl<'a> Importer<'a> {
    pub fn new(from: &'a Module, structs: SecondaryMap<Type, Option<Type>>) -> Self {
        Self {
            from,
            globals: SecondaryMap::new(),
            structs,
            reached: Vec::new(),
            types: SecondaryMap::new(),
            constants: SecondaryMap::new(),
            sets: SecondaryMap::new(),
            lists: SecondaryMap::new(),
        }
    }

    /// A named struct has no body until [`finish`](Self::finish).
    #[inline]
    pub fn ty(&mut self, to: &Module, ty: Type) -> Type {
        self.types[ty].unwrap_or_else(|| self.new_type(to, ty))
    }

    fn new_type(&mut self, to: &Module, ty: Type) -> Type {
        let new = match &self.from.types[ty] {
            TypeKind::Named(named) => {
                self.reached.push(ty);
                *self.structs[ty].get_or_insert_with(|| to.types.declare_struct(named.name.clone()))
            }
            kind => to.types.intern(kind.map_parts(|part| self.ty(to, part))),
        };
        self.types[ty] = Some(new);
        new
    }

    /// Gives the structs that were met their bodies, and returns them.
    pub fn finish(&mut self, to: &Module) -> Vec<Type> {
        let mut defined = Vec::new();
        while let Some(&ty) = self.reached.get(defined.len()) {
            let new = self.ty(to, ty);
            if let Some(body) = self.from.types.struct_body(ty) {
                let fields = body.fields.iter().map(|&field| self.ty(to, field)).collect();
                to.types.define_struct(new, StructBody { fields, packed: body.packed });
            }
            defined.push(new);
        }
        defined
    }

    pub fn into_structs(self) -> SecondaryMap<Type, Option<Type>> {
        self.structs
    }

    #[inline]
    pub fn value(&mut self, to: &Module, value: Value) -> Value {
        match value.kind() {
            ValueKind::Global(global) => self.globals[global].expect("what is mentioned is kept").0,
            ValueKind::Const(constant) => self.constants[constant].unwrap_or_else(|| self.new_constant(to, constant)),
            _ => value,
        }
    }

    /// As [`value`](Self::value), with something else for one global.
    pub fn value_with(&mut self, to: &Module, value: Value, global: Global, stand_in: (Value, Global)) -> Value {
        let (usual, constants) = (self.globals[global].replace(stand_in), std::mem::take(&mut self.constants));
        let new = self.value(to, value);
        (self.globals[global], self.constants) = (usual, constants);
        new
    }

    fn new_constant(&mut self, to: &Module, constant: Const) -> Value {
        let old = &self.from.constants[constant];
        let (ty, mut kind) = (self.ty(to, old.ty), old.kind.clone());
        for operand in kind.operands_mut() {
            *operand = self.value(to, *operand);
        }
        match &mut kind {
            ConstKind::Expr(expr) => expr.op.stated_type_mut().into_iter().for_each(|ty| *ty = self.ty(to, *ty)),
            ConstKind::InlineAsm(asm) => asm.signature = self.ty(to, asm.signature),
            ConstKind::BlockAddress { function: global, .. }
            | ConstKind::DsoLocalEquivalent(global)
            | ConstKind::NoCfi(global) => *global = self.globals[*global].expect("what is mentioned is kept").1,
            _ => {}
        }
        let new = to.constants.intern(ty, kind);
        self.constants[constant] = Some(new);
        new
    }

    pub fn set(&mut self, to: &Module, set: AttrSet) -> AttrSet {
        if let Some(known) = self.sets[set] {
            return known;
        }
        let mut attributes = self.from.attrs[set].to_vec();
        for attribute in &mut attributes {
            match attribute {
                Attribute::Known(_, AttrValue::Type(ty)) => *ty = self.ty(to, *ty),
                Attribute::Known(_, AttrValue::Range(start, end)) => {
                    (*start, *end) = (self.value(to, *start), self.value(to, *end));
                }
                _ => {}
            }
        }
        *self.sets[set].insert(to.attrs.set(attributes))
    }

    pub fn list(&mut self, to: &Module, list: AttrList) -> AttrList {
        if let Some(known) = self.lists[list] {
            return known;
        }
        let old = &self.from.attrs[list];
        let (function, result) = (self.set(to, old.function), self.set(to, old.result));
        let params = old.params.iter().map(|&set| self.set(to, set)).collect();
        *self.lists[list].insert(to.attrs.list(AttrListData { function, result, params }))
    }

    pub fn attachment_kind(&self, to: &Module, kind: AttachmentKind) -> AttachmentKind {
        if kind.index() < AttachmentKind::KNOWN.len() {
            kind
        } else {
            to.attachment_kind(self.from.attachment_name(kind))
        }
    }

    /// Makes a body one of `to`, all but its references to metadata.
    pub fn body(&mut self, to: &Module, body: &mut Body) {
        for ty in body.params.values_mut() {
            *ty = self.ty(to, *ty);
        }
        for inst in (0..body.inst_bound()).map(Inst::at) {
            let data = &mut body[inst];
            data.ty = self.ty(to, data.ty);
            if let Some(ty) = data.op.stated_type_mut() {
                *ty = self.ty(to, *ty);
            }
            if let Some(access) = data.op.access_mut().filter(|access| access.scope != SyncScope::SYSTEM) {
                access.scope = to.sync_scope(self.from.sync_scope_name(access.scope)).expect("scopes are few");
            }
        }
        for site in body.calls.values_mut() {
            (site.signature, site.attrs) = (self.ty(to, site.signature), self.list(to, site.attrs));
        }
        for value in body.values_mut() {
            *value = self.value(to, *value);
        }
        for Attachment { kind, .. } in body.attachments_mut() {
            *kind = self.attachment_kind(to, *kind);
        }
    }
}
