//! Describes the answers to people and to other analyses.

mod allocation;
mod call;
mod explain;
mod field;
mod layout;
mod spell;

use pointee_ir::{Global, Inst, Module, Op, Type, Value};

pub use self::allocation::{Allocation, Count};
pub use self::call::IndirectCall;
pub use self::explain::{Explanation, Rival, Step};
pub use self::field::FieldPath;
pub use self::layout::{FieldLayout, StructLayout};
use super::Pointees;
use super::evidence::{Confidence, Evidence, NAMED, STATED};
use super::facts::{Place, Spot};
use super::table::{Table, Term, Var};

/// Something that holds a pointer, or an array of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// A function's parameter, by its position in the IR.
    Param(Global, u32),
    Result(Global),
    /// The content of a global variable.
    Global(Global),
    /// A field of one of the module's named structs, or of one of the typed [`structs`](Pointees::structs).
    Field(Type, u32),
    /// An instruction's result, or for an `alloca` of pointers the local variable.
    Inst(Global, Inst),
}

impl Slot {
    /// The slot's term, unless it is an instruction.
    pub(super) fn term(self, module: &Module, table: &Table) -> Option<Term> {
        let part = |function, index: usize| table.signature(table.content(function)).get(index).copied();
        match self {
            Self::Param(function, index) => part(function, index as usize + 1),
            Self::Result(function) => part(function, 0),
            Self::Global(global) => Some(table.content(global)),
            Self::Field(ty, index) => {
                module.types.struct_body(ty)?.fields.get(index as usize)?;
                table[table.record_of(ty)?].members.get(index as usize).map(|member| member.term)
            }
            Self::Inst(..) => None,
        }
    }
}

/// The answer for a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recovered {
    /// The slot's typed type: a pointer, or an array of them.
    pub ty: Type,
    pub evidence: Evidence,
    pub confidence: Confidence,
    /// Slots with equal keys have the same [spelling](Pointees::spell), which callers may cache by it.
    pub spelling_key: (Type, Option<pointee_ir::Md>, bool),
}

/// A slot, resolved.
#[derive(Clone, Copy)]
struct Target {
    ty: Type,
    /// The variable that the answer comes from.
    var: Var,
    /// Whether the slot points to what the variable does, rather than into it.
    is_direct: bool,
}

impl Pointees {
    /// The answer for a slot, unless it holds no pointer.
    pub fn slot(&self, module: &Module, slot: Slot) -> Option<Recovered> {
        let Target { ty, var, is_direct } = self.target(module, slot)?;
        let answer = self.table.answer(var);
        let source = answer.and_then(|answer| answer.source).filter(|_| is_direct);
        Some(Recovered {
            ty,
            evidence: answer.map_or(Evidence::None, |answer| answer.evidence),
            confidence: self.confidence(var),
            spelling_key: (ty, source, is_direct && self.ends_in_void(var)),
        })
    }

    fn target(&self, module: &Module, slot: Slot) -> Option<Target> {
        let table = &self.table;
        let signature = |function: Global| module.types.signature(module[function].content);
        let (opaque, term) = match slot {
            Slot::Param(function, index) => {
                (*signature(function)?.params.get(index as usize)?, slot.term(module, table)?)
            }
            Slot::Result(function) => (signature(function)?.result, slot.term(module, table)?),
            Slot::Global(global) => (module[global].content, slot.term(module, table)?),
            Slot::Field(ty, index) if let Some(&record) = self.typed.record_of.get(&ty) => {
                let offset = *module.layout(ty)?.offsets.get(index as usize)?;
                let member = table[record].member_at(offset);
                let var = table.element(member.filter(|member| member.offset == offset)?.term).pointee()?;
                return Some(Target { ty: module.types.member(ty, index.into())?, var, is_direct: true });
            }
            Slot::Field(ty, index) => (module.types.member(ty, index.into())?, slot.term(module, table)?),
            Slot::Inst(function, inst) => {
                let (body, spot) = (module.body(function)?, self.spot(module, function, inst.into()));
                let Place { var, offset } = spot.place?;
                match (body[inst].op, table.term(var)) {
                    (Op::Alloca { allocated, .. }, Some(term))
                        if table.innermost_var(term).is_some() && table.definition(var).is_some() =>
                    {
                        (allocated, term)
                    }
                    (op, _) => {
                        let is_direct = offset == 0 && !matches!(op, Op::Gep { .. });
                        return Some(Target { ty: self.value(module, function, inst.into()), var, is_direct });
                    }
                }
            }
        };
        let var = table.innermost_var(term)?;
        Some(Target { ty: self.typed.dress(module, table, opaque, term), var, is_direct: true })
    }

    /// What is known about a value of a function.
    fn spot(&self, module: &Module, function: Global, value: Value) -> Spot {
        match (&self.functions[function], module.body(function)) {
            _ if value.is_constant() => {
                Spot { place: Some(super::facts::constant::place(module, &self.table, value)), ..Spot::default() }
            }
            (Some(function), Some(body)) => self.sheets[function.sheet].1.spot(body, value),
            _ => Spot::default(),
        }
    }

    pub(super) fn confidence(&self, var: Var) -> Confidence {
        /// The levels of a use in the slot itself or two steps away, and of anything but a guess.
        const NEAR: u8 = NAMED + 5;
        const FAR: u8 = 20;
        match self.table.answer(var) {
            Some(answer) if answer.evidence == Evidence::None => Confidence::Low,
            Some(answer) if answer.level == STATED => Confidence::Stated,
            Some(answer) if answer.level <= NEAR && !self.graph.is_contested(var) => Confidence::High,
            Some(answer) if answer.level <= FAR => Confidence::Medium,
            _ => Confidence::Low,
        }
    }

    /// The slots of a function that hold a pointer: its result, its parameters and its instructions, in order.
    pub fn slots<'a>(&self, module: &'a Module, function: Global) -> impl Iterator<Item = Slot> + 'a {
        let is_pointer = |ty| module.types.is_pointer(ty);
        let signature = module.types.signature(module[function].content);
        let result = signature.filter(|signature| is_pointer(signature.result)).map(|_| Slot::Result(function));
        let params = signature.into_iter().flat_map(|signature| signature.params.iter().enumerate());
        let params =
            params.filter(move |&(_, &ty)| is_pointer(ty)).map(move |(index, _)| Slot::Param(function, index as u32));
        let insts = module
            .body(function)
            .into_iter()
            .flat_map(move |body| body.insts().filter(move |&inst| is_pointer(body[inst].ty)));
        result.into_iter().chain(params).chain(insts.map(move |inst| Slot::Inst(function, inst)))
    }
}
