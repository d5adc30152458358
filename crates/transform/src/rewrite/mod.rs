//! The frame of every pass that replaces instructions: upgrades, lowerings and profiles alike.

mod emit;
pub(crate) mod imports;

use std::ops::{Deref, DerefMut};

use pointee_ir::{BString, Block, Body, Builder, Edit, Global, Inst, Module, Type, Value};
use smallvec::SmallVec;

pub(crate) use self::emit::{Emitter, Operand};
use self::imports::Imports;
use crate::{Action, Change, Obstacle, Outcome};

/// One body under a pass, with what the pass has done to it. `P` is what the pass has decided beforehand.
pub(crate) struct Rewriter<'a, P = ()> {
    pub module: &'a Module,
    pub pass: &'a P,
    pub function: Global,
    pub outcome: Outcome,
    pub imports: Imports,
    edges: Vec<Edge>,
}

/// The normal edge of an `invoke`, which now passes through new blocks.
struct Edge {
    invoke: Inst,
    to: Block,
    /// The last of the new blocks.
    end: Block,
}

/// Runs `edit` on every body in parallel. Then it gathers their outcomes, and declares what they have come to call.
pub(crate) fn bodies<P: Sync, R: Send>(
    module: &mut Module,
    pass: &P,
    outcome: &mut Outcome,
    edit: impl Fn(&mut Rewriter<'_, P>, &mut Body) -> R + Sync,
) -> Vec<R> {
    let edited = module.edit_bodies(|module, function, body| {
        let mut rewriter = Rewriter {
            module,
            pass,
            function,
            outcome: Outcome::default(),
            imports: Imports::default(),
            edges: Vec::new(),
        };
        let result = edit(&mut rewriter, body);
        (function, rewriter.outcome, rewriter.imports, result)
    });
    let (mut calls, mut results) = (Vec::new(), Vec::with_capacity(edited.len()));
    for (function, own, imports, result) in edited {
        outcome.merge(own);
        calls.push((function, imports));
        results.push(result);
    }
    imports::declare(module, calls, outcome);
    results
}

/// Edits the instructions that `selects` picks. Bodies without any are only read.
pub(crate) fn selected(
    module: &mut Module,
    outcome: &mut Outcome,
    selects: impl Fn(&Module, &Body, Inst) -> bool + Sync,
    edit: impl Fn(&mut Site<'_, '_>) -> Edit + Sync,
) {
    bodies(module, &(), outcome, |rewriter, body| {
        if body.insts().any(|inst| selects(rewriter.module, body, inst)) {
            rewriter
                .visit(body, |site| if selects(site.module, site.body, site.inst) { edit(site) } else { Edit::Keep });
        }
    });
}

/// Edits the instructions whose result or operands have a type that is to go.
///
/// Until the pass ends, an operand that `edit` has replaced still has its old type.
pub(crate) fn touching(
    module: &mut Module,
    outcome: &mut Outcome,
    goes: impl Fn(&Module, Type) -> bool + Sync,
    edit: impl Fn(&mut Site<'_, '_>) -> Edit + Sync,
) {
    let going: Vec<_> = module.types.all().map(|ty| goes(module, ty)).collect();
    let goes = |ty: Type| going.get(ty.index()) == Some(&true);
    let touches = |module: &Module, body: &Body, inst| {
        goes(body[inst].ty) || body.operands(inst).iter().any(|&operand| goes(module.type_of(body, operand)))
    };
    selected(module, outcome, touches, edit);
}

impl<'a, P> Rewriter<'a, P> {
    /// Visits each instruction in order, as [`Body::rewrite`] does.
    #[inline]
    pub fn visit(&mut self, body: &mut Body, mut edit: impl FnMut(&mut Site<'_, '_, P>) -> Edit) {
        body.rewrite(self.module, |builder, inst| edit(&mut self.at(builder, inst)));
        if self.edges.is_empty() {
            return;
        }
        let parents = body.parents();
        for Edge { invoke, to, end } in self.edges.drain(..) {
            let from = Value::from(parents[invoke].expect("the `invoke` was placed"));
            for phi in body.phis(to).to_vec() {
                for operand in body.operands_mut(phi).iter_mut().filter(|operand| **operand == from) {
                    *operand = end.into();
                }
            }
        }
    }

    /// The site at which a builder stands. Obstacles are blamed on `inst`.
    #[inline]
    pub fn at<'s, 'm>(&'s mut self, builder: &'s mut Builder<'m>, inst: Inst) -> Site<'s, 'm, P> {
        let Self { pass, function, ref mut outcome, ref mut imports, ref mut edges, .. } = *self;
        Site { builder, pass, function, inst, outcome, imports, edges }
    }
}

/// A builder that stands before the instruction to replace.
pub(crate) struct Site<'a, 'm, P = ()> {
    builder: &'a mut Builder<'m>,
    pub pass: &'a P,
    pub function: Global,
    pub inst: Inst,
    pub outcome: &'a mut Outcome,
    pub imports: &'a mut Imports,
    edges: &'a mut Vec<Edge>,
}

impl<'m, P> Site<'_, 'm, P> {
    pub fn operands(&self) -> SmallVec<Value, 8> {
        self.body.operands(self.inst).into()
    }

    /// Both at once, for an edit in place.
    pub fn body_and_outcome(&mut self) -> (&mut Body, &mut Outcome) {
        (self.builder.body, self.outcome)
    }

    /// Counts a change, and gives the instruction's uses to a value.
    pub fn replace(&mut self, change: Change, value: Value) -> Edit {
        self.outcome.count(change, 1);
        if self.body[self.inst].ty == Type::VOID { Edit::Remove } else { Edit::Replace(value) }
    }

    /// Replaces the instruction by the same with another type and other operands.
    pub fn restate(&mut self, ty: Type, operands: &[Value]) -> Edit {
        let data = self.body[self.inst];
        let value = self.push(data.op, ty, data.flags, operands);
        self.replace(Action::Restated.phrase("an instruction with types that the consumer has"), value)
    }

    /// Builds instructions as a formula.
    pub fn compose<R>(&mut self, build: impl FnOnce(&Emitter<'_, 'm, P>) -> R) -> R {
        let emitter = Emitter::new(self.builder, self.imports, self.pass, self.function, self.inst);
        let result = build(&emitter);
        if let Some(fault) = emitter.into_fault() {
            self.refuse(fault);
        }
        result
    }

    /// Replaces the instruction by a formula of its operands. It counts as dropped if nothing takes its place.
    pub fn expand(
        &mut self,
        keyword: &'static str,
        build: impl FnOnce(&Emitter<'_, 'm, P>, &[Value]) -> Value,
    ) -> Edit {
        let (operands, bound) = (self.operands(), self.body.inst_bound());
        let value = self.compose(|emitter| build(emitter, &operands));
        let is_gone = self.body[self.inst].ty == Type::VOID && self.body.inst_bound() == bound;
        self.replace(if is_gone { Action::Dropped } else { Action::Lowered }.keyword(keyword), value)
    }

    /// Builds in a new block on the normal edge of an `invoke` that has just been placed.
    pub fn on_normal_edge<R>(&mut self, invoke: Inst, build: impl FnOnce(&mut Self) -> R) -> R {
        let (from, between) = (self.block, self.new_block());
        let [.., normal, _unwind] = self.body.operands_mut(invoke) else { panic!("an `invoke` has two successors") };
        let to = std::mem::replace(normal, between.into()).as_block().expect("a successor is a block");
        self.enter(between);
        let result = build(self);
        self.jump(to);
        self.edges.push(Edge { invoke, to, end: self.block });
        self.block = from;
        result
    }

    pub fn refuse(&mut self, construct: impl Into<String>) -> Edit {
        let obstacle = Obstacle::at(self.module, self.function, Some((self.body, self.inst)), construct);
        self.outcome.refuse(obstacle);
        Edit::Keep
    }

    /// Calls a function that the module need not declare yet.
    pub fn import(&mut self, name: impl Into<BString>, result: Type, arguments: &[Value]) -> Value {
        self.imports.call(self.builder, name.into(), result, arguments)
    }
}

impl<'m, P> Deref for Site<'_, 'm, P> {
    type Target = Builder<'m>;

    #[inline]
    fn deref(&self) -> &Builder<'m> {
        self.builder
    }
}

impl<'m, P> DerefMut for Site<'_, 'm, P> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Builder<'m> {
        self.builder
    }
}
