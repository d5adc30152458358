//! Replacing types and constants everywhere in a module.

use foldhash::HashMap;

use crate::{
    AttrList, AttrSet, AttrValue, Attribute, Body, Const, ConstData, ConstKind, Global, GlobalKind, Module, StructBody,
    Type, TypeKind, Value, ValueKind,
};

/// A change to types and constants that [`Module::substitute`] applies from the leaves up.
pub trait Substitution: Sync {
    /// What replaces a type, if anything does. Otherwise its parts are visited, and a named struct whose
    /// fields change gives way to a new one of the same name.
    fn replace_type(&self, _module: &Module, _ty: Type) -> Option<Type> {
        None
    }

    /// What replaces a global. Globals have their new types by then.
    fn replace_global(&self, _module: &Module, global: Global) -> Value {
        global.into()
    }

    /// What replaces the constant `old`. `new` is the same with its types and operands replaced.
    fn replace_constant(&self, module: &Module, _old: &ConstData, new: ConstData) -> Value {
        module.constants.intern(new.ty, new.kind)
    }
}

impl Module {
    /// Applies a substitution to every global, attribute, body and piece of metadata.
    pub fn substitute(&mut self, substitution: &impl Substitution) {
        let types = self.substitute_types(substitution);
        self.structs =
            (self.structs.iter().map(|ty| types[ty.index()])).filter(|&ty| self.types.named(ty).is_some()).collect();
        let mut listed = foldhash::HashSet::default();
        self.structs.retain(|&ty| listed.insert(ty));
        for (_, global) in self.globals_mut() {
            (global.ty, global.content) = (types[global.ty.index()], types[global.content.index()]);
        }

        let new_mapper =
            || Mapper { substitution, types: &types, constants: HashMap::default(), lists: HashMap::default() };
        let mut mapper = new_mapper();
        for global in self.order.clone() {
            let mut data = self[global].clone();
            data.operands_mut().for_each(|operand| *operand = mapper.value(self, *operand));
            match &mut data.kind {
                GlobalKind::Function(function) => function.attrs = mapper.list(self, function.attrs),
                GlobalKind::Variable(variable) => variable.attrs = mapper.set(self, variable.attrs),
                GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {}
            }
            self[global] = data;
        }
        let mut metadata = std::mem::take(&mut self.metadata);
        metadata.values_mut().for_each(|value| *value = mapper.value(self, *value));
        self.metadata = metadata;
        self.edit_bodies_with(new_mapper, |mapper, module, _, body| mapper.body(module, body));
    }

    /// The replacement of every type in the pool, by id.
    fn substitute_types(&self, substitution: &impl Substitution) -> Vec<Type> {
        let types = &self.types;
        let all = || (0..types.id_bound()).map(Type::at);
        let replaced: Vec<_> = all().map(|ty| substitution.replace_type(self, ty)).collect();
        let old = || all().take(replaced.len());

        // Named structs can be cyclic, so first find all that change, by walking from parts to their users.
        let mut users = vec![Vec::new(); replaced.len()];
        for ty in old().filter(|ty| replaced[ty.index()].is_none()) {
            let fields = types.named(ty).and_then(|named| named.body()).into_iter().flat_map(|body| &body.fields);
            types[ty].parts().chain(fields.copied()).for_each(|part| users[part.index()].push(ty));
        }
        let mut changes = vec![false; replaced.len()];
        let mut pending: Vec<_> = old().filter(|&ty| replaced[ty.index()].is_some_and(|new| new != ty)).collect();
        while let Some(ty) = pending.pop() {
            if !std::mem::replace(&mut changes[ty.index()], true) {
                pending.append(&mut users[ty.index()]);
            }
        }

        // A type's parts are older than it, so one pass in the order of ids sees them first.
        let mut map: Vec<Type> = Vec::with_capacity(replaced.len());
        for ty in old() {
            map.push(match (&types[ty], replaced[ty.index()]) {
                (_, Some(new)) => new,
                _ if !changes[ty.index()] => ty,
                (TypeKind::Named(named), _) => types.declare_struct(named.name.clone()),
                (kind, _) => types.intern(kind.map_parts(|part| map[part.index()])),
            });
        }
        for ty in old().filter(|ty| changes[ty.index()] && replaced[ty.index()].is_none()) {
            if let Some(body) = types.named(ty).and_then(|named| named.body()) {
                let fields = body.fields.iter().map(|field| map[field.index()]).collect();
                types.define_struct(map[ty.index()], StructBody { fields, packed: body.packed });
            }
        }
        map
    }
}

/// One thread's view of a substitution, with what it has replaced so far.
struct Mapper<'a, S> {
    substitution: &'a S,
    types: &'a [Type],
    constants: HashMap<Const, Value>,
    lists: HashMap<AttrList, AttrList>,
}

impl<S: Substitution> Mapper<'_, S> {
    fn ty(&self, ty: &mut Type) {
        *ty = self.types[ty.index()];
    }

    fn value(&mut self, module: &Module, value: Value) -> Value {
        match value.kind() {
            ValueKind::Global(global) => self.substitution.replace_global(module, global),
            ValueKind::Const(constant) => self.constants.get(&constant).copied().unwrap_or_else(|| {
                let new = self.constant(module, &module.constants[constant]);
                self.constants.insert(constant, new);
                new
            }),
            _ => value,
        }
    }

    fn constant(&mut self, module: &Module, old: &ConstData) -> Value {
        let mut new = old.clone();
        self.ty(&mut new.ty);
        new.kind.operands_mut().iter_mut().for_each(|operand| *operand = self.value(module, *operand));
        match &mut new.kind {
            ConstKind::Expr(expr) => expr.op.stated_type_mut().into_iter().for_each(|ty| self.ty(ty)),
            ConstKind::InlineAsm(asm) => self.ty(&mut asm.signature),
            ConstKind::BlockAddress { function: global, .. }
            | ConstKind::DsoLocalEquivalent(global)
            | ConstKind::NoCfi(global) => {
                *global = self.substitution.replace_global(module, *global).as_global().unwrap_or(*global);
            }
            _ => {}
        }
        self.substitution.replace_constant(module, old, new)
    }

    fn set(&self, module: &Module, set: AttrSet) -> AttrSet {
        if module.attrs.pointee(set).is_none() {
            return set;
        }
        module.attrs.set(module.attrs[set].iter().cloned().map(|mut attribute| {
            if let Attribute::Known(_, AttrValue::Type(ty)) = &mut attribute {
                self.ty(ty);
            }
            attribute
        }))
    }

    fn list(&mut self, module: &Module, list: AttrList) -> AttrList {
        self.lists.get(&list).copied().unwrap_or_else(|| {
            let new = module.attrs.map_sets(list, |_, set| self.set(module, set));
            self.lists.insert(list, new);
            new
        })
    }

    fn body(&mut self, module: &Module, body: &mut Body) {
        body.params.values_mut().for_each(|ty| self.ty(ty));
        for inst in (0..body.inst_bound()).map(crate::Inst::at) {
            let data = &mut body[inst];
            self.ty(&mut data.ty);
            data.op.stated_type_mut().into_iter().for_each(|ty| self.ty(ty));
        }
        for site in body.calls.values_mut() {
            self.ty(&mut site.signature);
            site.attrs = self.list(module, site.attrs);
        }
        body.values_mut().for_each(|value| *value = self.value(module, *value));
    }
}
