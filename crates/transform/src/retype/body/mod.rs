//! Typing one body in place.
//!
//! A value takes the type that its operands give it, and the analysis decides where they leave a choice. A user
//! that needs another type gets a [view](BodyTyper::view) of the value.

mod call;
mod instruction;
mod view;

use foldhash::HashMap;
use pointee_ir::{Block, Body, Global, Inst, Module, Op, Type, Value};

use super::Plan;
use super::constant::ConstantTyper;
use super::intrinsic::Variant;
use super::placement::{Additions, Place};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Opaque,
    /// It waits for an operand to be typed.
    Waiting,
    Typed,
}

struct BodyTyper<'a, 'plan> {
    module: &'a Module,
    plan: &'plan Plan,
    constants: &'a mut ConstantTyper<'plan>,
    function: Global,
    body: &'a mut Body,
    /// The typed result of the function.
    result: Type,
    progress: Vec<Progress>,
    /// Just before the use that is being typed.
    here: Place,
    views: HashMap<(Value, Type, Place), Value>,
    additions: Additions,
    /// The phis whose operands are still to be given their type.
    open_phis: Vec<(Inst, Block)>,
    /// The phis before a `catchswitch`, where no other instruction may stand, with their first operands.
    stranded_phis: HashMap<Inst, (Block, Vec<Value>)>,
    /// The multiplications that a GEP has absorbed.
    absorbed: Vec<Inst>,
    variants: Vec<Variant>,
}

/// Types a body, and returns the calls that need another declaration of their intrinsic.
pub(super) fn retype<'plan>(
    module: &Module,
    plan: &'plan Plan,
    constants: &mut ConstantTyper<'plan>,
    function: Global,
    body: &mut Body,
) -> Vec<Variant> {
    let Some(signature) = module.types.signature(module[function].content) else { return Vec::new() };
    body.params.values_mut().zip(&signature.params).for_each(|(param, &typed)| *param = typed);
    for value in body.wrapped.values_mut().flat_map(|wrapped| wrapped.values_mut()) {
        *value = constants.natural(module, *value);
    }
    let mut typer = BodyTyper {
        module,
        plan,
        constants,
        function,
        result: signature.result,
        progress: vec![Progress::Opaque; body.inst_bound()],
        body,
        here: Place::Entry,
        views: HashMap::default(),
        additions: Additions::default(),
        open_phis: Vec::new(),
        stranded_phis: HashMap::default(),
        absorbed: Vec::new(),
        variants: Vec::new(),
    };
    typer.type_all();
    let BodyTyper { additions, absorbed, variants, .. } = typer;
    additions.splice(module, body);
    remove_if_unused(body, &absorbed);
    variants
}

impl BodyTyper<'_, '_> {
    fn type_all(&mut self) {
        for &block in &self.body.order {
            let phis = self.body.phis(block).iter().map(|&phi| (phi, block));
            if self.body.terminator(block).is_some_and(|last| matches!(self.body[last].op, Op::CatchSwitch { .. })) {
                self.stranded_phis
                    .extend(phis.clone().map(|(phi, _)| (phi, (block, self.body.operands(phi).to_vec()))));
            }
            self.open_phis.extend(phis);
        }
        let mut waiting = Vec::new();
        for position in 0..self.body.order.len() {
            let block = self.body.order[position];
            for index in 0..self.body.blocks[block].len() {
                self.type_after_operands(self.body.blocks[block][index], &mut waiting);
            }
        }
        let mut next = 0;
        while let Some(&(phi, block)) = self.open_phis.get(next) {
            self.close_phi(phi, block);
            next += 1;
        }
    }

    /// Types an instruction, and first any operand whose block is written later than its user's.
    fn type_after_operands(&mut self, root: Inst, waiting: &mut Vec<(Inst, usize)>) {
        if self.progress[root.index()] == Progress::Opaque {
            waiting.push((root, 0));
        }
        'waiting: while let Some((inst, start)) = waiting.pop() {
            self.progress[inst.index()] = Progress::Waiting;
            let is_phi = self.body[inst].op == Op::Phi;
            for index in start..self.body.operands(inst).len() {
                let mut operand = self.body.operands(inst)[index];
                if let Some(definition) = operand.as_inst() {
                    match self.progress[definition.index()] {
                        Progress::Opaque if !is_phi => {
                            waiting.extend([(inst, index + 1), (definition, 0)]);
                            continue 'waiting;
                        }
                        // Only unreachable code can use its own result without a phi.
                        Progress::Waiting if !is_phi => operand = self.module.undef(self.body[definition].ty),
                        _ => continue,
                    }
                }
                self.body.operands_mut(inst)[index] = self.constants.natural(self.module, operand);
            }
            self.here = Place::Before(inst);
            self.body[inst].ty = self.type_instruction(inst);
            self.progress[inst.index()] = Progress::Typed;
        }
    }

    fn close_phi(&mut self, phi: Inst, block: Block) {
        let ty = self.body[phi].ty;
        for index in (0..self.body.operands(phi).len()).step_by(2) {
            let [value, from] = [0, 1].map(|half| self.body.operands(phi)[index + half]);
            if self.type_of(value) != ty
                && let Some(terminator) = from.as_block().and_then(|from| self.body.terminator(from))
            {
                let own_result = value == terminator.into();
                self.here = if own_result { Place::Edge(terminator, block) } else { Place::Before(terminator) };
                self.demand(phi, index, ty);
            }
        }
    }

    #[inline]
    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.body, value)
    }

    #[inline]
    fn operand_type(&self, inst: Inst, index: usize) -> Type {
        self.type_of(self.body.operands(inst)[index])
    }

    /// The type that the analysis wishes for an instruction that is not typed yet.
    fn wish(&self, inst: Inst) -> Type {
        let (twins, opaque) = (&self.plan.twins, self.body[inst].ty);
        if twins.of(opaque) == opaque {
            return opaque;
        }
        twins.grant(self.module, self.plan.wishes.value(self.function, inst.into()), opaque)
    }

    /// What a typed pointer points to, and what the analysis wishes it pointed to.
    fn pointees(&self, pointer: Value) -> [Type; 2] {
        let types = &self.module.types;
        let actual = types.pointee(self.type_of(pointer)).unwrap_or(Type::I8);
        let wish = (!pointer.is_constant()).then(|| self.plan.wishes.value(self.function, pointer));
        [
            actual,
            wish.filter(|&wish| self.plan.twins.allows(wish)).and_then(|wish| types.pointee(wish)).unwrap_or(actual),
        ]
    }

    /// Gives an operand a type of its own shape.
    #[inline]
    fn demand(&mut self, inst: Inst, index: usize, ty: Type) {
        let operand = self.body.operands(inst)[index];
        if self.type_of(operand) != ty {
            self.body.operands_mut(inst)[index] = self.view(operand, ty);
        }
    }
}

fn remove_if_unused(body: &mut Body, candidates: &[Inst]) {
    if candidates.is_empty() {
        return;
    }
    let mut unused = vec![false; body.inst_bound()];
    candidates.iter().for_each(|inst| unused[inst.index()] = true);
    let wrapped = body.wrapped.values().flat_map(|wrapped| wrapped.values());
    for used in body.insts().flat_map(|inst| body.operands(inst)).chain(wrapped).filter_map(|value| value.as_inst()) {
        unused[used.index()] = false;
    }
    body.blocks.values_mut().for_each(|insts| insts.retain(|inst| !unused[inst.index()]));
}
