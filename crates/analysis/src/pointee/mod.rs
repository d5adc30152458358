//! Recovers what each opaque pointer points to.

use pointee_ir::{Global, Module, Type, Value};

/// The recovered types of an opaque module, as typed-pointer types in its own pool.
///
/// Each answer has the same shape and layout as the opaque type that it stands for.
pub struct Pointees {}

/// Recovers the pointee types of a valid opaque module.
pub fn recover(_module: &Module) -> Pointees {
    Pointees {}
}

impl Pointees {
    /// The typed twin of an opaque type when no value says more: a named struct has its recovered fields, and
    /// any other pointer is `i8*`.
    pub fn twin(&self, _module: &Module, ty: Type) -> Type {
        ty
    }

    /// The typed content of a variable, alias or ifunc, or the typed signature of a function.
    pub fn content(&self, module: &Module, global: Global) -> Type {
        module[global].content
    }

    /// The typed type of a parameter or instruction of a function. For an `alloca` it points to the typed
    /// twin of what is allocated.
    pub fn value(&self, _module: &Module, _function: Global, _value: Value) -> Type {
        Type::I8_PTR
    }

    /// Every named struct that an answer can mention, in a fixed order and with no name twice.
    pub fn structs(&self) -> &[Type] {
        &[]
    }
}
