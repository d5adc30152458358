//! The numbering of values: the module's, then one function's.

use pointee_ir::limits::MAX_ENTITIES;
use pointee_ir::{Type, Value};

use super::record::undefined;
use crate::error::Result;

/// A value with its type.
#[derive(Clone, Copy)]
pub struct Typed {
    pub value: Value,
    pub ty: Type,
}

/// The values that have been defined, and the uses of those that have not.
#[derive(Default)]
pub struct Values<'a> {
    outer: &'a [Typed],
    pub own: Vec<Typed>,
    /// Each use before its definition, with the type that it expects.
    early_uses: Vec<(usize, Type)>,
}

impl<'a> Values<'a> {
    /// A numbering that continues after another.
    pub fn after(outer: &'a [Typed]) -> Self {
        Self { outer, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.own.clear();
        self.early_uses.clear();
    }

    /// The number of the next value.
    #[inline]
    pub fn next_id(&self) -> usize {
        self.outer.len() + self.own.len()
    }

    #[inline]
    pub fn push(&mut self, value: Value, ty: Type) {
        self.own.push(Typed { value, ty });
    }

    #[inline]
    pub fn get(&self, id: u64) -> Option<Typed> {
        let id = usize::try_from(id).ok()?;
        self.outer.get(id).or_else(|| self.own.get(id - self.outer.len())).copied()
    }

    pub fn set(&mut self, id: usize, value: Value) {
        self.own[id - self.outer.len()].value = value;
    }

    #[inline]
    pub fn defined(&self, id: u64) -> Result<Typed> {
        self.get(id).ok_or_else(|| undefined("value", id))
    }

    /// A value that must have a type. It is pending if it is not defined yet.
    #[inline]
    pub fn of_type(&mut self, id: u64, ty: Type) -> Result<Value> {
        match self.get(id) {
            Some(found) => same_type(id, found, ty),
            None => {
                let value = pending(id)?;
                self.early_uses.push((id as usize, ty));
                Ok(value)
            }
        }
    }

    /// Replaces the pending ones among `uses`, once all are defined.
    pub fn resolve<'v>(&self, uses: impl Iterator<Item = &'v mut Value>) -> Result {
        if self.early_uses.is_empty() {
            return Ok(());
        }
        for &(id, ty) in &self.early_uses {
            same_type(id as u64, self.defined(id as u64)?, ty)?;
        }
        for value in uses {
            if let Some(pending) = value.as_pending() {
                *value = self.defined(pending.index() as u64)?.value;
            }
        }
        Ok(())
    }
}

/// The stand-in for the value with a number.
#[inline]
pub fn pending(id: u64) -> Result<Value> {
    if id < MAX_ENTITIES as u64 { Ok(Value::pending(id as usize)) } else { Err(undefined("value", id)) }
}

#[inline]
fn same_type(id: u64, found: Typed, expected: Type) -> Result<Value> {
    ensure!(found.ty == expected, "value {id} is used with a type that it does not have");
    Ok(found.value)
}
