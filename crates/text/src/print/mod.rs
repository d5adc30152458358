//! The printer. It spells whatever a module holds in the module's dialect, and removes nothing.

mod attribute;
mod constant;
mod global;
mod instruction;
mod metadata;
mod module;
mod slots;
mod speller;
mod tokens;
mod types;

use pointee_ir::{Body, Global, Module, Type, Value, Version};

pub use module::print;
pub use speller::{Listing, Speller};

use crate::Numbering;
use tokens::Cached;

/// The spelling of a type.
pub fn spell_type(module: &Module, ty: Type) -> String {
    Speller::new(module).ty(ty)
}

/// The spelling of a value as an operand, without its type. A local one needs the `function` that it is in.
///
/// This takes time in the size of the function or module if the value has no name. For many, use a [`Speller`].
pub fn spell_value(module: &Module, function: Option<Global>, value: Value) -> String {
    Speller::new(module).value(function, value)
}

/// Lists one global. This takes time in the size of the module. For many, use a [`Speller`].
pub fn listing(module: &Module, global: Global) -> Listing {
    Speller::new(module).listing(global)
}

/// What stands for something that an invalid module lacks.
const MISSING: &str = "<missing>";

/// Appends text to one buffer.
struct Printer<'a> {
    speller: &'a Speller<'a>,
    module: &'a Module,
    version: Version,
    /// The function whose values are in scope.
    locals: Option<(&'a Body, &'a Numbering)>,
    out: &'a mut Vec<u8>,
}

impl<'a> Printer<'a> {
    fn new(speller: &'a Speller<'a>, out: &'a mut Vec<u8>) -> Self {
        Self { speller, module: speller.module, version: speller.module.dialect.version, locals: None, out }
    }

    /// A printer for the inside of a function.
    fn within<'b>(&'b mut self, body: &'b Body, numbering: &'b Numbering) -> Printer<'b> {
        Printer { locals: Some((body, numbering)), ..Printer::new(self.speller, self.out) }
    }

    /// What `print` prints, kept apart for a cache.
    fn aside(&self, print: impl FnOnce(&mut Printer<'_>)) -> Cached {
        let mut out = Vec::new();
        print(&mut Printer::new(self.speller, &mut out));
        out.into()
    }
}
