//! Views of functions and values.

use std::fmt;

use pointee_analysis::library::named_function;
use pointee_analysis::mangling::demangled;
use pointee_analysis::pointee::Slot;
use pointee_ir::{self as ir, Body, Global, Inst, Param, ValueKind};

use super::describe::Describer;
use super::locals::{GlobalUsers, is_debug_info};
use super::{Allocation, Analysis, Answer, Entry, FieldPath, FunctionFacts, IndirectCall, Struct};
use crate::SourceLine;

impl Analysis<'_> {
    /// Every function, declared or defined, in the module's order.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.ir.order.iter().filter_map(|&global| Value::global(self, global).as_function())
    }

    /// Every global variable, in the module's order.
    pub fn globals(&self) -> impl Iterator<Item = Value<'_>> {
        let variables = self.ir.globals().filter(|(_, data)| data.variable().is_some());
        variables.map(|(global, _)| Value::global(self, global))
    }

    /// The global variables that hold pointers, as the JSON lists them.
    pub fn global_facts(&self) -> Vec<Entry<Answer>> {
        Describer::new(self).globals()
    }

    /// Every struct that an answer can mention.
    pub fn structs(&self) -> impl Iterator<Item = Struct> {
        let mut describer = Describer::new(self);
        self.pointees.structs().iter().filter_map(move |&ty| describer.layout(ty))
    }
}

/// A function of an [`Analysis`].
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub(super) analysis: &'a Analysis<'a>,
    pub(super) global: Global,
}

impl<'a> Function<'a> {
    /// Its name in IR, such as `@_ZN3geo4areaEv`.
    pub fn id(self) -> String {
        self.as_value().id()
    }

    /// Its name in the source, such as `geo::area`.
    pub fn name(self) -> String {
        demangled(self.analysis.ir[self.global].name())
    }

    /// Whether it has a body.
    pub fn is_defined(self) -> bool {
        self.body().is_some()
    }

    /// Where it is declared, if the module has debug info.
    pub fn line(self) -> Option<SourceLine> {
        self.as_value().line()
    }

    /// The type of its result, if that is a pointer.
    pub fn result(self) -> Option<Answer> {
        Describer::new(self.analysis).slot(Slot::Result(self.global))
    }

    /// Its parameters, which for a declaration have no names and no users.
    pub fn parameters(self) -> impl Iterator<Item = Value<'a>> {
        let ir = self.analysis.ir;
        let count = ir.types.signature(ir[self.global].content).map_or(0, |signature| signature.params.len());
        (0..count).map(move |index| self.local(Param::at(index)))
    }

    /// Its instructions in order, without those that only carry debug info.
    pub fn instructions(self) -> impl Iterator<Item = Value<'a>> {
        let real = move |body: &'a Body| body.insts().filter(move |&inst| !is_debug_info(self.analysis.ir, body, inst));
        self.body().into_iter().flat_map(real).map(move |inst| self.local(inst))
    }

    /// All that is known about it, as the JSON lists it.
    pub fn facts(self) -> FunctionFacts {
        Describer::new(self.analysis).function(self)
    }

    /// Its address.
    pub fn as_value(self) -> Value<'a> {
        Value::global(self.analysis, self.global)
    }

    fn body(self) -> Option<&'a Body> {
        self.analysis.ir.body(self.global)
    }

    pub(super) fn local(self, value: impl Into<ir::Value>) -> Value<'a> {
        let value = value.into();
        Value { analysis: self.analysis, function: (!value.is_constant()).then_some(self.global), value }
    }
}

/// An instruction, parameter, block, global or constant of an [`Analysis`].
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) analysis: &'a Analysis<'a>,
    /// The function of a local value.
    pub(super) function: Option<Global>,
    pub(super) value: ir::Value,
}

/// The IR.
impl<'a> Value<'a> {
    pub(super) fn global(analysis: &'a Analysis<'a>, global: Global) -> Self {
        Self { analysis, function: None, value: global.into() }
    }

    /// As the module's text spells it, such as `%5`, `@head` or `null`. Empty if it is an instruction without a
    /// result, or a parameter of a declaration.
    pub fn id(self) -> String {
        let is_nameless = self.instruction().is_some_and(|(body, inst)| body[inst].ty == ir::Type::VOID)
            || self.function().is_some_and(|function| !function.is_defined());
        if is_nameless { String::new() } else { self.analysis.speller.value(self.function, self.value) }
    }

    /// The name of the source's variable or function, from its symbol or from the debug info.
    pub fn name(self) -> Option<String> {
        let ir = self.analysis.ir;
        match self.value.as_global() {
            Some(global) => Some(demangled(ir[global].name())).filter(|name| !name.is_empty()),
            None => self.analysis.locals(self.function?).variables.name(ir, self.value),
        }
    }

    /// Where an instruction or global is in the source, if the module has debug info.
    pub fn line(self) -> Option<SourceLine> {
        let ir = self.analysis.ir;
        let line = match self.instruction() {
            Some((body, inst)) => ir.source_line(body, inst),
            None => ir.declaration_line(self.value.as_global()?),
        };
        line.map(SourceLine::new)
    }

    /// Its type in the module, such as `i32` or `ptr`.
    pub fn ir_type(self) -> String {
        let ir = self.analysis.ir;
        let ty = match (self.function, self.value.kind()) {
            (Some(function), ValueKind::Param(param)) => {
                ir.types.signature(ir[function].content).map(|it| it.params[param.index()])
            }
            _ => self.instruction().map(|(body, inst)| body[inst].ty),
        };
        self.analysis.speller.ty(ty.unwrap_or_else(|| ir.constant_type(self.value)))
    }

    /// The keyword of an instruction or constant expression, such as `load`.
    pub fn opcode(self) -> Option<&'static str> {
        match self.analysis.ir.constants.get(self.value).map(|constant| &constant.kind) {
            Some(ir::ConstKind::Expr(expr)) => Some(expr.op.keyword()),
            _ => self.instruction().map(|(body, inst)| body[inst].op.keyword()),
        }
    }

    /// The operands of an instruction or constant, or a global's initialiser, in the order of its text.
    pub fn operands(self) -> Vec<Self> {
        let ir = self.analysis.ir;
        let operands = match (self.value.kind(), self.instruction()) {
            (ValueKind::Const(constant), _) => ir.constants[constant].kind.operands().to_vec(),
            (ValueKind::Global(global), _) => ir[global].operands().collect(),
            (_, instruction) => instruction.map(|(body, inst)| body.operands(inst).to_vec()).unwrap_or_default(),
        };
        let view = |value: ir::Value| Self { value, function: self.function.filter(|_| !value.is_constant()), ..self };
        operands.into_iter().map(view).collect()
    }

    /// The instructions that use an instruction, parameter or global, each once and in order.
    pub fn users(self) -> Vec<Self> {
        let analysis = self.analysis;
        let mut users = match (self.value.as_global(), self.function) {
            (Some(global), _) => {
                analysis.global_users.get_or_init(|| GlobalUsers::new(analysis.ir)).of(global).to_vec()
            }
            (_, Some(function)) => {
                let uses = analysis.locals(function).uses.iter().flat_map(|uses| uses.of(self.value));
                uses.map(|used| (function, used.user)).collect()
            }
            _ => Vec::new(),
        };
        users.dedup();
        users.into_iter().map(|(global, inst)| Function { analysis, global }.local(inst)).collect()
    }

    /// The function that an instruction, parameter or block is in.
    pub fn function(self) -> Option<Function<'a>> {
        self.function.map(|global| Function { analysis: self.analysis, global })
    }

    /// The function whose address this is.
    pub fn as_function(self) -> Option<Function<'a>> {
        let global = self.value.as_global().filter(|&global| self.analysis.ir[global].function().is_some())?;
        Some(Function { analysis: self.analysis, global })
    }

    /// The functions of this module that an instruction may call: one for a direct call.
    pub fn callees(self) -> Vec<Function<'a>> {
        let Some((function, (body, inst))) = self.function.zip(self.instruction()) else { return Vec::new() };
        let globals = match self.analysis.calls().indirect.get(&(function, inst)) {
            Some(call) => call.targets.to_vec(),
            None => {
                body.call(inst).and_then(|call| named_function(self.analysis.ir, call.callee)).into_iter().collect()
            }
        };
        globals.into_iter().map(|global| Function { analysis: self.analysis, global }).collect()
    }

    fn instruction(self) -> Option<(&'a Body, Inst)> {
        self.analysis.ir.body(self.function?).zip(self.value.as_inst())
    }
}

/// What was recovered.
impl Value<'_> {
    /// The type of a parameter, instruction or global, if it is a pointer.
    pub fn answer(self) -> Option<Answer> {
        Describer::new(self.analysis).value(self.function, self.value)
    }

    /// For an `alloca` or a global variable that holds a pointer or an array of them, the type of what it holds.
    pub fn held(self) -> Option<Answer> {
        let slot = match self.value.kind() {
            ValueKind::Global(global) => self.analysis.ir[global].variable().map(|_| Slot::Global(global)),
            _ => self.analysis.local_slot(self.function?, self.value.as_inst()?),
        };
        Describer::new(self.analysis).slot(slot?)
    }

    /// The struct that a parameter, instruction or global points to.
    pub fn layout(self) -> Option<Struct> {
        let ty = self.analysis.typed(self.function, self.value)?;
        Describer::new(self.analysis).layout(self.analysis.ir.types.pointee(ty)?)
    }

    /// The field that a GEP selects, or that a load or store reaches.
    pub fn field(self) -> Option<FieldPath> {
        let (body, inst) = self.instruction()?;
        let users = self.users().into_iter().filter_map(|user| user.value.as_inst());
        let through = super::describe::accesses_by_address(self.analysis.ir, body, users).remove(&self.value);
        Describer::new(self.analysis).field_path(self.function?, inst, through)
    }

    /// What a call allocates on the heap.
    pub fn allocation(self) -> Option<Allocation> {
        Describer::new(self.analysis).allocation(self.function?, self.value.as_inst()?)
    }

    /// What a call through a pointer may reach.
    pub fn indirect_call(self) -> Option<IndirectCall> {
        Describer::new(self.analysis).indirect_call(self.function?, self.value.as_inst()?)
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.analysis.ir, other.analysis.ir)
            && (self.function, self.value) == (other.function, other.value)
    }
}

impl Eq for Value<'_> {}

impl std::hash::Hash for Value<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.function, self.value).hash(state);
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.function().iter().try_for_each(|function| write!(f, "{function:?}:"))?;
        f.write_str(&self.id())
    }
}

impl fmt::Debug for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id())
    }
}
