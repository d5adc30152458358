//! Replacing some constants everywhere.

use pointee_ir::{Body, Const, ConstData, Module, Value};

/// What replaces each constant, by id. Nearly every module has something to replace, so this avoids the hashing
/// of `Module::substitute`.
pub(crate) struct ConstantMap(Vec<Option<Value>>);

impl ConstantMap {
    /// `replace` sees each constant with its operands already replaced.
    pub fn new(module: &Module, mut replace: impl FnMut(&ConstData) -> Option<Value>) -> Self {
        let mut map = Self(Vec::with_capacity(module.constants.id_bound()));
        // A constant's operands are older than it.
        for constant in (0..module.constants.id_bound()).map(Const::at) {
            let old = &module.constants[constant];
            map.0.push(if old.kind.operands().iter().any(|&operand| map.get(operand) != operand) {
                let mut new = old.clone();
                new.kind.operands_mut().iter_mut().for_each(|operand| *operand = map.get(*operand));
                Some(replace(&new).unwrap_or_else(|| module.constants.intern(new.ty, new.kind)))
            } else {
                replace(old)
            });
        }
        while map.0.pop_if(|replacement| replacement.is_none()).is_some() {}
        map
    }

    #[inline]
    pub fn get(&self, value: Value) -> Value {
        value.as_const().and_then(|constant| *self.0.get(constant.index())?).unwrap_or(value)
    }

    pub fn apply_to_body(&self, body: &mut Body) {
        if !self.0.is_empty() {
            body.values_mut().for_each(|value| *value = self.get(*value));
        }
    }

    pub fn apply_outside_bodies(&self, module: &mut Module) {
        if !self.0.is_empty() {
            for (_, global) in module.globals_mut() {
                global.operands_mut().for_each(|value| *value = self.get(*value));
            }
            module.metadata.values_mut().for_each(|value| *value = self.get(*value));
        }
    }
}
