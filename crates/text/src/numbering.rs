//! The numbers that LLVM gives to whatever has no name.

use pointee_ir::{Block, Body, Global, GlobalKind, Inst, Module, Param, SecondaryMap, Type, Value, ValueKind};

/// The `N` of each `@N` in a module, or of each `%N` in a function.
#[derive(Clone, Debug, Default)]
pub struct Numbering {
    globals: SecondaryMap<Global, Option<Number>>,
    params: SecondaryMap<Param, Option<Number>>,
    blocks: SecondaryMap<Block, Option<Number>>,
    insts: SecondaryMap<Inst, Option<Number>>,
}

pointee_ir::id! {
    struct Number;
}

impl Numbering {
    /// Numbers the unnamed globals.
    pub fn of_globals(module: &Module) -> Self {
        let unnamed = in_written_order(module).into_iter().filter(|&global| module[global].name().is_empty());
        let globals = unnamed.enumerate().map(|(number, global)| (global, Some(Number::at(number)))).collect();
        Self { globals, ..Self::default() }
    }

    /// Numbers the unnamed parameters, blocks and results of a function.
    pub fn of_body(body: &Body) -> Self {
        let mut numbering = Self::default();
        numbering.blocks.resize(body.blocks.len());
        numbering.insts.resize(body.inst_bound());
        let mut numbers = (0..).map(Number::at);
        for param in body.params.keys().filter(|&param| body.name(param).is_empty()) {
            numbering.params[param] = numbers.next();
        }
        for &block in &body.order {
            if body.name(block).is_empty() {
                numbering.blocks[block] = numbers.next();
            }
            for &inst in &body.blocks[block] {
                if body[inst].ty != Type::VOID && body.name(inst).is_empty() {
                    numbering.insts[inst] = numbers.next();
                }
            }
        }
        numbering
    }

    /// The number of a value, unless it has a name, has no result or was not numbered here.
    #[inline]
    pub fn get(&self, value: impl Into<Value>) -> Option<u32> {
        let number = match value.into().kind() {
            ValueKind::Inst(inst) => self.insts[inst],
            ValueKind::Param(param) => self.params[param],
            ValueKind::Block(block) => self.blocks[block],
            ValueKind::Global(global) => self.globals[global],
            _ => None,
        };
        number.map(|number| number.index() as u32)
    }
}

/// The globals as text lists them: variables, aliases, ifuncs, then functions.
pub(crate) fn in_written_order(module: &Module) -> Vec<Global> {
    let mut globals = module.order.clone();
    globals.sort_by_key(|&global| match module[global].kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias { .. } => 1,
        GlobalKind::IFunc { .. } => 2,
        GlobalKind::Function(_) => 3,
    });
    globals
}
