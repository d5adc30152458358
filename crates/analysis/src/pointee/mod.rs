//! Recovers what each opaque pointer points to.

use foldhash::HashMap;
use pointee_ir::{Global, Module, Op, StructBody, Type, TypeKind, Value, typing};

/// The recovered types of an opaque module, as typed-pointer types in its own pool.
///
/// Each answer has the same shape and layout as the opaque type that it stands for.
pub struct Pointees {
    twins: HashMap<Type, Type>,
    structs: Vec<Type>,
}

/// Recovers the pointee types of a valid opaque module.
pub fn recover(module: &Module) -> Pointees {
    let types = &module.types;
    let declare = |&ty: &Type| Some(types.declare_struct(types.named(ty)?.name.clone()));
    let structs: Vec<_> = module.structs.iter().filter_map(declare).collect();
    let pointees = Pointees { twins: module.structs.iter().copied().zip(structs.iter().copied()).collect(), structs };
    for &ty in &module.structs {
        if let Some(body) = types.struct_body(ty) {
            let fields = body.fields.iter().map(|&field| pointees.twin(module, field)).collect();
            types.define_struct(pointees.twins[&ty], StructBody { fields, packed: body.packed });
        }
    }
    pointees
}

impl Pointees {
    /// The typed twin of an opaque type when no value says more: a named struct has its recovered fields, and
    /// any other pointer is `i8*`.
    pub fn twin(&self, module: &Module, ty: Type) -> Type {
        match &module.types[ty] {
            TypeKind::Named(_) => self.twins.get(&ty).copied().unwrap_or(ty),
            &TypeKind::Pointer { space, .. } => module.types.typed_pointer(Type::I8, space),
            kind if kind.parts().next().is_none() => ty,
            kind => module.types.intern(kind.map_parts(|part| self.twin(module, part))),
        }
    }

    /// The typed content of a variable, alias or ifunc, or the typed signature of a function.
    pub fn content(&self, module: &Module, global: Global) -> Type {
        self.twin(module, module[global].content)
    }

    /// The typed type of a parameter or instruction of a function. For an `alloca` it points to the typed
    /// twin of what is allocated.
    pub fn value(&self, module: &Module, function: Global, value: Value) -> Type {
        let Some(body) = module.body(function) else { return Type::VOID };
        let ty = module.type_of(body, value);
        let reached = value.as_inst().and_then(|inst| match body[inst].op {
            Op::Alloca { allocated, .. } => Some(allocated),
            Op::Gep { source } => body
                .operands(inst)
                .iter()
                .skip(2)
                .try_fold(source, |ty, &index| typing::gep_step(module, ty, index).ok()),
            _ => None,
        });
        match (reached, module.types.address_space(ty)) {
            (Some(pointee), Some(space)) => {
                module.types.with_scalar(ty, module.types.typed_pointer(self.twin(module, pointee), space))
            }
            _ => self.twin(module, ty),
        }
    }

    /// Every named struct that an answer can mention, in a fixed order and with no name twice.
    pub fn structs(&self) -> &[Type] {
        &self.structs
    }
}
