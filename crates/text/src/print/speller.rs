//! The numbering and the spellings that all printing of one module shares.

use std::ops::Range;
use std::sync::OnceLock;

use bstr::ByteVec;
use foldhash::HashMap;
use pointee_ir::{Body, Global, Inst, Module, Type, Value};

use super::Printer;
use super::slots::Slots;
use super::tokens::Cached;
use crate::Numbering;

/// Spells parts of one module. It numbers and caches only what it is asked for, and threads can share it.
pub struct Speller<'a> {
    pub(super) module: &'a Module,
    pub(super) types: Cache<Cached>,
    pub(super) attribute_sets: Cache<Cached>,
    locals: Cache<Box<Numbering>>,
    globals: OnceLock<Numbering>,
    structs: OnceLock<HashMap<Type, usize>>,
    slots: OnceLock<Slots>,
}

/// A global as text, for messages. It works on modules that do not verify.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The text of the global, with its body if it has one.
    pub text: String,
    /// Where each instruction is in the text.
    pub insts: Vec<(Inst, Range<usize>)>,
}

impl<'a> Speller<'a> {
    /// This costs nothing until something is spelled.
    pub fn new(module: &'a Module) -> Self {
        Self {
            module,
            types: Cache::new(module.types.id_bound()),
            attribute_sets: Cache::new(module.attrs.id_bounds().0),
            locals: Cache::new(module.global_bound()),
            globals: OnceLock::new(),
            structs: OnceLock::new(),
            slots: OnceLock::new(),
        }
    }

    /// The spelling of a type.
    pub fn ty(&self, ty: Type) -> String {
        self.spell(|printer| _ = printer.spell_type(ty))
    }

    /// The spelling of a value as an operand, without its type. A local one needs the `function` that it is in.
    pub fn value(&self, function: Option<Global>, value: Value) -> String {
        let locals = function.filter(|_| !value.is_constant()).and_then(|function| self.locals(function));
        self.spell(|printer| match locals {
            Some((body, numbering)) => _ = printer.within(body, numbering).value(value),
            None => _ = printer.value(value),
        })
    }

    /// Lists one global.
    pub fn listing(&self, global: Global) -> Listing {
        let mut insts = Vec::new();
        let text = self.spell(|printer| printer.global(global, |inst, range| insts.push((inst, range))));
        Listing { text, insts }
    }

    fn spell(&self, print: impl FnOnce(&mut Printer<'_>)) -> String {
        let mut out = Vec::new();
        print(&mut Printer::new(self, &mut out));
        out.into_string_lossy()
    }

    pub(super) fn locals(&self, function: Global) -> Option<(&'a Body, &Numbering)> {
        let body = self.module.body(function)?;
        Some((body, self.locals.get(function.index(), || Box::new(Numbering::of_body(body)))?))
    }

    pub(super) fn global_number(&self, global: Global) -> Option<u32> {
        self.globals.get_or_init(|| Numbering::of_globals(self.module)).get(global)
    }

    pub(super) fn struct_number(&self, ty: Type) -> Option<usize> {
        let is_unnamed = |&ty: &Type| self.module.types.named(ty).is_some_and(|named| named.name.is_empty());
        let number = || self.module.structs.iter().copied().filter(is_unnamed).zip(0..).collect();
        self.structs.get_or_init(number).get(&ty).copied()
    }

    #[inline]
    pub(super) fn slots(&self) -> &Slots {
        match self.slots.get() {
            Some(slots) => slots,
            None => {
                // Outside the lock: a thread that waits for parallel work may steal a task that comes back here.
                let slots = Slots::new(self.module);
                self.slots.get_or_init(|| slots)
            }
        }
    }
}

/// A value per id, each made when it is first wanted.
pub(super) struct Cache<T> {
    bound: usize,
    cells: OnceLock<Box<[OnceLock<T>]>>,
}

impl<T> Cache<T> {
    fn new(bound: usize) -> Self {
        Self { bound, cells: OnceLock::new() }
    }

    /// The value for an id, unless that is younger than the cache.
    #[inline]
    pub fn get(&self, index: usize, make: impl FnOnce() -> T) -> Option<&T> {
        let cells = self.cells.get_or_init(|| (0..self.bound).map(|_| OnceLock::new()).collect());
        Some(cells.get(index)?.get_or_init(make))
    }
}
