//! The numbers that the bitcode gives to all that the module uses. They follow the module's order, never an id.

use std::hash::Hash;

use foldhash::HashMap;
use pointee_ir::attribute::AttrListData;
use pointee_ir::{
    AttachmentKind, AttrList, AttrValue, Attribute, BStr, Const, ConstKind, EntityRef, Global, GlobalData, GlobalKind,
    Module, SecondaryMap, SyncScope, Type, Value, ValueKind,
};

use super::constants::block_address_users;
use super::metadata::MetadataOrder;
use super::stand_in::stand_in;
use super::survey::Survey;

/// Numbers for some of the ids of an arena.
pub struct Dense<T: EntityRef> {
    /// Each number plus one.
    numbers: SecondaryMap<T, u32>,
    order: Vec<T>,
}

impl<T: EntityRef> Default for Dense<T> {
    fn default() -> Self {
        Self { numbers: SecondaryMap::new(), order: Vec::new() }
    }
}

impl<T: EntityRef> Dense<T> {
    /// The number of an id that has been added.
    #[inline]
    pub fn number(&self, id: T) -> u64 {
        self.numbers[id].wrapping_sub(1).into()
    }

    pub fn order(&self) -> &[T] {
        &self.order
    }

    #[inline]
    fn contains(&self, id: T) -> bool {
        self.numbers[id] != 0
    }

    /// Gives an id the next number, unless it has one. Returns whether it is new.
    fn add(&mut self, id: T) -> bool {
        let new = !self.contains(id);
        if new {
            self.order.push(id);
            self.numbers[id] = self.order.len() as u32;
        }
        new
    }
}

/// Numbers for things that have no dense id.
pub struct Sparse<T> {
    numbers: HashMap<T, u32>,
    order: Vec<T>,
}

impl<T> Default for Sparse<T> {
    fn default() -> Self {
        Self { numbers: HashMap::default(), order: Vec::new() }
    }
}

impl<T: Copy + Eq + Hash> Sparse<T> {
    /// The number of an item that has been added.
    pub fn number(&self, item: T) -> u64 {
        self.numbers.get(&item).map_or(0, |&number| number.into())
    }

    pub fn order(&self) -> &[T] {
        &self.order
    }

    /// The number of an item, which is the next one if the item is new.
    #[inline]
    pub fn add(&mut self, item: T) -> u32 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.order.push(item);
            self.order.len() as u32 - 1
        })
    }

    pub fn clear(&mut self) {
        self.order.drain(..).for_each(|item| _ = self.numbers.remove(&item));
    }
}

/// Values are numbered in three runs: the globals, the constants after their operands, and last the plain
/// constants of the bodies. Operands count back from the instruction, so those are cheapest there.
pub struct Numbering<'a> {
    pub module: &'a Module,
    pub types: Dense<Type>,
    /// The empty list is number 0.
    pub attributes: Dense<AttrList>,
    pub constants: Dense<Const>,
    pub near_constants: Dense<Const>,
    pub metadata: MetadataOrder<'a>,
    pub attachment_kinds: Dense<AttachmentKind>,
    pub bundle_tags: Sparse<&'a BStr>,
    pub scopes: Sparse<SyncScope>,
    /// For a function, the others that hold the address of one of its blocks.
    pub block_address_users: HashMap<Global, Vec<Global>>,
    globals: Dense<Global>,
    /// Structs that are used and not yet numbered. They may be used before their record, and chain without limit.
    waiting_structs: Vec<Type>,
}

impl<'a> Numbering<'a> {
    pub fn of(module: &'a Module) -> Self {
        let (mut metadata, surveys) = rayon::join(|| MetadataOrder::outside_bodies(module), || Survey::all(module));
        metadata.extend(surveys.iter().flat_map(|survey| &survey.metadata.order).copied());
        let mut numbering = Self {
            module,
            types: Dense::default(),
            attributes: Dense::default(),
            constants: Dense::default(),
            near_constants: Dense::default(),
            metadata,
            attachment_kinds: Dense::default(),
            bundle_tags: Sparse::default(),
            scopes: Sparse::default(),
            block_address_users: HashMap::default(),
            globals: Dense::default(),
            waiting_structs: Vec::new(),
        };
        numbering.attributes.add(AttrList::EMPTY);
        numbering.scopes.add(SyncScope::SINGLE_THREAD);
        numbering.scopes.add(SyncScope::SYSTEM);
        module.globals().for_each(|(global, data)| numbering.add_global(global, data));
        for index in 0..numbering.metadata.values().len() {
            numbering.add_constant(numbering.metadata.values()[index]);
        }
        numbering.add_bodies(&surveys);
        while let Some(ty) = numbering.waiting_structs.pop() {
            numbering.add_struct(ty);
        }
        numbering.block_address_users = block_address_users(&numbering);
        numbering
    }

    /// The number of values outside any function.
    pub fn value_count(&self) -> usize {
        self.globals.order.len() + self.constants.order.len() + self.near_constants.order.len()
    }

    /// The number of a global or constant, as the module's own records use it.
    #[inline]
    pub fn value(&self, value: Value) -> u64 {
        match value.kind() {
            ValueKind::Const(constant) => self.globals.order.len() as u64 + self.constants.number(constant),
            _ => value.as_global().map_or(0, |global| self.globals.number(global)),
        }
    }

    /// The number of a global or constant, as a body uses it.
    #[inline]
    pub fn operand(&self, value: Value) -> u64 {
        match value.as_const().filter(|&constant| self.near_constants.contains(constant)) {
            Some(near) => {
                (self.globals.order.len() + self.constants.order.len()) as u64 + self.near_constants.number(near)
            }
            None => self.value(value),
        }
    }

    /// The number of the type of a global or constant.
    pub fn type_of(&self, value: Value) -> u64 {
        self.types.number(self.module.constant_type(value))
    }

    /// The list that stands for the attributes of a function or variable.
    pub fn attributes_of(&self, data: &GlobalData) -> AttrList {
        match &data.kind {
            GlobalKind::Function(function) => function.attrs,
            GlobalKind::Variable(variable) if variable.attrs != Default::default() => {
                self.module.attrs.list(AttrListData { function: variable.attrs, ..AttrListData::default() })
            }
            _ => AttrList::EMPTY,
        }
    }

    fn add_global(&mut self, global: Global, data: &GlobalData) {
        self.globals.add(global);
        self.add_type(data.content);
        self.add_type(data.ty);
        self.add_attributes(self.attributes_of(data));
        data.operands().for_each(|operand| self.add_constant(operand));
        if self.module.body(global).is_none() {
            data.attachments.iter().for_each(|attachment| _ = self.attachment_kinds.add(attachment.kind));
        }
    }

    fn add_bodies(&mut self, surveys: &[Survey<'a>]) {
        surveys.iter().flat_map(|survey| &survey.types.order).for_each(|&ty| self.add_type(ty));
        surveys.iter().flat_map(|survey| &survey.attributes.order).for_each(|&list| self.add_attributes(list));
        for survey in surveys {
            survey.attachment_kinds.iter().for_each(|&kind| _ = self.attachment_kinds.add(kind));
            survey.bundle_tags.order.iter().for_each(|&tag| _ = self.bundle_tags.add(tag));
            survey.scopes.order.iter().for_each(|&scope| _ = self.scopes.add(scope));
        }
        let constants = &self.module.constants;
        let mut plain = Dense::default();
        for &constant in surveys.iter().flat_map(|survey| &survey.constants.order) {
            use ConstKind::*;
            if !matches!(constants[constant].kind, Int(_) | Float(_) | Null | Undef | Poison) {
                self.add_constant(constant.into());
            } else if plain.add(constant) {
                self.add_type(constants[constant].ty);
            }
        }
        // What is used first is mostly used often, so it comes last. Sorting runs saves stating each one's type.
        for run in plain.order.chunks_mut(256).rev() {
            run.sort_by_key(|&constant| self.types.number(constants[constant].ty));
            run.iter().for_each(|&constant| _ = self.near_constants.add(constant));
        }
    }

    fn add_type(&mut self, ty: Type) {
        let types = &self.module.types;
        if self.types.contains(ty) {
        } else if types.named(ty).is_some() {
            self.waiting_structs.push(ty);
        } else {
            types[ty].parts().for_each(|part| self.add_type(part));
            self.types.add(ty);
        }
    }

    fn add_struct(&mut self, ty: Type) {
        if !self.types.contains(ty) {
            let body = self.module.types.struct_body(ty);
            body.into_iter().flat_map(|body| &body.fields).for_each(|&field| self.add_type(field));
            self.types.add(ty);
        }
    }

    fn add_attributes(&mut self, list: AttrList) {
        let attrs = &self.module.attrs;
        if self.attributes.add(list) {
            for attribute in attrs[list].sets().flat_map(|(_, set)| &attrs[set]) {
                if let Attribute::Known(_, AttrValue::Type(ty)) = attribute {
                    self.add_type(*ty);
                }
            }
        }
    }

    fn add_constant(&mut self, value: Value) {
        let Some(constant) = value.as_const().filter(|&constant| !self.constants.contains(constant)) else { return };
        let data = &self.module.constants[constant];
        if let Some(stand_in) = stand_in(self.module, data).and_then(Value::as_const) {
            self.add_constant(stand_in.into());
            self.constants.numbers[constant] = self.constants.numbers[stand_in];
            return;
        }
        self.add_type(data.ty);
        match &data.kind {
            ConstKind::Expr(expr) => { expr.op }.stated_type_mut().into_iter().for_each(|ty| self.add_type(*ty)),
            ConstKind::InlineAsm(asm) => self.add_type(asm.signature),
            _ => {}
        }
        data.kind.operands().iter().for_each(|&operand| self.add_constant(operand));
        self.constants.add(constant);
    }
}
