//! The numbers that the bitcode gives to all that the module uses. They follow the module's order, never an id.

use foldhash::HashMap;
use pointee_ir::attribute::AttrListData;
use pointee_ir::{
    AttachmentKind, AttrList, AttrValue, Attribute, BStr, Const, ConstKind, Global, GlobalData, GlobalKind, Module,
    SyncScope, Value, ValueKind,
};

use super::constants::block_address_users;
use super::metadata::MetadataOrder;
use super::stand_in::stand_in;
use super::survey::Survey;
use super::tables::{Dense, Sparse};
use super::types::TypeOrder;

/// Values are numbered in three runs: the globals, the constants after their operands, and last the plain
/// constants of the bodies. Operands count back from the instruction, so those are cheapest there.
pub struct Numbering<'a> {
    pub module: &'a Module,
    pub types: TypeOrder<'a>,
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
}

impl<'a> Numbering<'a> {
    pub fn of(module: &'a Module) -> Self {
        let (mut metadata, surveys) = rayon::join(|| MetadataOrder::outside_bodies(module), || Survey::all(module));
        metadata.extend(surveys.iter().flat_map(|survey| &survey.metadata.order).copied());
        let mut numbering = Self {
            module,
            types: TypeOrder::new(&module.types),
            attributes: Dense::default(),
            constants: Dense::default(),
            near_constants: Dense::default(),
            metadata,
            attachment_kinds: Dense::default(),
            bundle_tags: Sparse::default(),
            scopes: Sparse::default(),
            block_address_users: HashMap::default(),
            globals: Dense::default(),
        };
        numbering.attributes.add(AttrList::EMPTY);
        numbering.scopes.add(SyncScope::SINGLE_THREAD);
        numbering.scopes.add(SyncScope::SYSTEM);
        module.globals().for_each(|(global, data)| numbering.add_global(global, data));
        for index in 0..numbering.metadata.values().len() {
            numbering.add_constant(numbering.metadata.values()[index]);
        }
        numbering.add_bodies(&surveys);
        numbering.types.add_pointees();
        numbering.block_address_users = block_address_users(&numbering);
        numbering
    }

    /// The number of values outside any function.
    pub fn value_count(&self) -> usize {
        self.globals.order().len() + self.constants.order().len() + self.near_constants.order().len()
    }

    /// The number of a global or constant, as the module's own records use it.
    #[inline]
    pub fn value(&self, value: Value) -> u64 {
        match value.kind() {
            ValueKind::Const(constant) => self.globals.order().len() as u64 + self.constants.number(constant),
            _ => value.as_global().map_or(0, |global| self.globals.number(global)),
        }
    }

    /// The number of a global or constant, as a body uses it.
    #[inline]
    pub fn operand(&self, value: Value) -> u64 {
        match value.as_const().filter(|&constant| self.near_constants.contains(constant)) {
            Some(near) => {
                (self.globals.order().len() + self.constants.order().len()) as u64 + self.near_constants.number(near)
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
        self.types.add(data.content);
        self.types.add(data.ty);
        self.add_attributes(self.attributes_of(data));
        data.operands().for_each(|operand| self.add_constant(operand));
        if self.module.body(global).is_none() {
            data.attachments.iter().for_each(|attachment| _ = self.attachment_kinds.add(attachment.kind));
        }
    }

    fn add_bodies(&mut self, surveys: &[Survey<'a>]) {
        surveys.iter().flat_map(|survey| &survey.types.order).for_each(|&ty| self.types.add(ty));
        surveys.iter().flat_map(|survey| &survey.attributes.order).for_each(|&list| self.add_attributes(list));
        for survey in surveys {
            survey.attachment_kinds.iter().for_each(|&kind| _ = self.attachment_kinds.add(kind));
            survey.bundle_tags.order().iter().for_each(|&tag| _ = self.bundle_tags.add(tag));
            survey.scopes.order().iter().for_each(|&scope| _ = self.scopes.add(scope));
        }
        let constants = &self.module.constants;
        let mut plain = Dense::default();
        for &constant in surveys.iter().flat_map(|survey| &survey.constants.order) {
            use ConstKind::*;
            if !matches!(constants[constant].kind, Int(_) | Float(_) | Null | Undef | Poison) {
                self.add_constant(constant.into());
            } else if plain.add(constant) {
                self.types.add(constants[constant].ty);
            }
        }
        // What is used first is mostly used often, so it comes last. Sorting runs saves stating each one's type.
        for run in plain.order().to_vec().chunks_mut(256).rev() {
            run.sort_by_key(|&constant| self.types.number(constants[constant].ty));
            run.iter().for_each(|&constant| _ = self.near_constants.add(constant));
        }
    }

    fn add_attributes(&mut self, list: AttrList) {
        let attrs = &self.module.attrs;
        if self.attributes.add(list) {
            for attribute in attrs[list].sets().flat_map(|(_, set)| &attrs[set]) {
                if let Attribute::Known(_, AttrValue::Type(ty)) = attribute {
                    self.types.add(*ty);
                }
            }
        }
    }

    fn add_constant(&mut self, value: Value) {
        let Some(constant) = value.as_const().filter(|&constant| !self.constants.contains(constant)) else { return };
        let data = &self.module.constants[constant];
        if let Some(stand_in) = stand_in(self.module, data).and_then(Value::as_const) {
            self.add_constant(stand_in.into());
            return self.constants.alias(constant, stand_in);
        }
        self.types.add(data.ty);
        match &data.kind {
            ConstKind::Expr(expr) => { expr.op }.stated_type_mut().into_iter().for_each(|ty| self.types.add(*ty)),
            ConstKind::InlineAsm(asm) => self.types.add(asm.signature),
            _ => {}
        }
        data.kind.operands().iter().for_each(|&operand| self.add_constant(operand));
        self.constants.add(constant);
    }
}
