//! The frame of a pass that replaces a few instructions.

use std::ops::{Deref, DerefMut};

use pointee_ir::{BString, Body, Builder, CastOp, Edit, Global, Inst, Module, Type, Value};
use smallvec::SmallVec;

use crate::lower::imports::{self, Imports};
use crate::{Obstacle, Outcome};

/// What a pass has done to one body.
#[derive(Default)]
struct Log {
    imports: Imports,
    changes: Vec<&'static str>,
    obstacles: Vec<Obstacle>,
}

/// A builder that stands before the instruction to replace.
pub(super) struct Site<'a, 'm> {
    builder: &'a mut Builder<'m>,
    log: &'a mut Log,
    pub function: Global,
    pub inst: Inst,
}

/// Edits the instructions that `selects` picks. Bodies without any are only read.
pub(super) fn rewrite(
    module: &mut Module,
    outcome: &mut Outcome,
    selects: impl Fn(&Module, &Body, Inst) -> bool + Sync,
    edit: impl Fn(&mut Site<'_, '_>) -> Edit + Sync,
) -> Vec<Obstacle> {
    let logs = module.edit_bodies(|module, function, body| {
        let mut log = Log::default();
        if body.insts().any(|inst| selects(module, body, inst)) {
            body.rewrite(module, |builder, inst| {
                let selected = selects(module, builder.body, inst);
                if selected { edit(&mut Site { builder, log: &mut log, function, inst }) } else { Edit::Keep }
            });
        }
        (function, log)
    });
    let (mut calls, mut obstacles) = (Vec::new(), Vec::new());
    for (function, log) in logs {
        log.changes.chunk_by(|a, b| a == b).for_each(|run| outcome.count(run[0], run.len()));
        obstacles.extend(log.obstacles);
        calls.push((function, log.imports));
    }
    imports::declare(module, calls);
    obstacles
}

/// Edits the instructions whose result or operands have a type that is to go.
///
/// Until the pass ends, an operand that `edit` has replaced still has its old type.
pub(super) fn rewrite_touching(
    module: &mut Module,
    outcome: &mut Outcome,
    goes: impl Fn(&Module, Type) -> bool + Sync,
    edit: impl Fn(&mut Site<'_, '_>) -> Edit + Sync,
) -> Vec<Obstacle> {
    let going: Vec<_> = (0..module.types.id_bound()).map(|index| goes(module, Type::at(index))).collect();
    let goes = |ty: Type| going.get(ty.index()) == Some(&true);
    let touches = |module: &Module, body: &Body, inst| {
        goes(body[inst].ty) || body.operands(inst).iter().any(|&operand| goes(module.type_of(body, operand)))
    };
    rewrite(module, outcome, touches, edit)
}

impl Site<'_, '_> {
    /// Replaces the instruction by the same with another type and other operands.
    pub fn restate(&mut self, ty: Type, operands: &[Value]) -> Edit {
        let data = self.body[self.inst];
        let value = self.push(data.op, ty, data.flags, operands);
        self.replace("gave an instruction types that the consumer has", value)
    }

    pub fn operands(&self) -> SmallVec<[Value; 4]> {
        self.body.operands(self.inst).into()
    }

    /// Counts a change for the log.
    pub fn count(&mut self, change: &'static str) {
        self.log.changes.push(change);
    }

    /// Counts a change, and gives the instruction's uses to a value.
    pub fn replace(&mut self, change: &'static str, value: Value) -> Edit {
        self.count(change);
        if self.body[self.inst].ty == Type::VOID { Edit::Remove } else { Edit::Replace(value) }
    }

    pub fn refuse(&mut self, construct: impl Into<String>) -> Edit {
        let obstacle = Obstacle::at(self.module, self.function, Some((self.body, self.inst)), construct);
        self.log.obstacles.push(obstacle);
        Edit::Keep
    }

    /// Calls a function that the module need not declare yet.
    pub fn import(&mut self, name: impl Into<BString>, result: Type, arguments: &[Value]) -> Value {
        let params: Vec<_> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let signature = self.module.types.function(result, params);
        self.log.imports.call(self.builder, name.into(), signature, arguments)
    }

    /// The bits of an integer, float, vector or pointer as another of those.
    pub fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        let types = &self.module.types;
        let op = match (types.is_pointer(self.type_of(value)), types.is_pointer(ty)) {
            (true, false) => CastOp::PtrToInt,
            (false, true) => CastOp::IntToPtr,
            _ => CastOp::BitCast,
        };
        self.cast(op, value, ty)
    }

    /// A struct of these members.
    pub fn assemble(&mut self, ty: Type, members: &[Value]) -> Value {
        let empty = self.module.undef(ty);
        members.iter().zip(0..).fold(empty, |whole, (&member, index)| self.insert_value(whole, member, index))
    }
}

impl<'m> Deref for Site<'_, 'm> {
    type Target = Builder<'m>;

    fn deref(&self) -> &Builder<'m> {
        self.builder
    }
}

impl<'m> DerefMut for Site<'_, 'm> {
    fn deref_mut(&mut self) -> &mut Builder<'m> {
        self.builder
    }
}
