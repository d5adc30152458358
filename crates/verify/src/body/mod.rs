//! A function's body: its blocks, its phis, and that each value is there before it is used.

mod bundles;
mod call;
mod convergence;
mod exceptions;
mod instruction;
mod tail_call;

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;
use pointee_ir::{
    AttachmentKind, AttrKind, AttrList, Block, Body, Cfg, Dominators, Feature, Function, Global, Inst, Op, Signature,
    Type, Use, Uses, Value, ValueKind,
};

pub(crate) use call::{Callee, bundle};

use crate::attributes::Bearer;
use crate::checker::Checker;
use crate::debug::FunctionDebugInfo;
use crate::fault::{Check, Fault, Locate, rule};
use crate::rule::Rule;

/// Where an instruction stands: its block, and its number in the whole function.
#[derive(Clone, Copy)]
struct Position {
    block: Block,
    number: u32,
}

/// What one thread keeps from body to body.
#[derive(Default)]
pub(crate) struct Scratch {
    positions: Vec<Option<Position>>,
    /// The types of the current instruction's operands.
    given: Vec<Type>,
    predecessors: Vec<Block>,
    incoming: Vec<(Block, Value)>,
    /// The lists that fit a signature, and whether they put demands on the arguments.
    valid_lists: HashMap<(AttrList, Type, Bearer), bool>,
}

pub(crate) struct BodyChecker<'a> {
    checker: &'a Checker<'a>,
    pub global: Global,
    pub function: &'a Function,
    pub signature: &'a Signature,
    pub body: &'a Body,
    positions: &'a [Option<Position>],
    cfg: OnceCell<Cfg>,
    dominators: OnceCell<Dominators>,
    uses: OnceCell<Uses>,
    /// For a block that ends in an `invoke`, whether all other edges into its normal target lead back there.
    only_entries: RefCell<HashMap<Block, bool>>,
}

impl<'a> std::ops::Deref for BodyChecker<'a> {
    type Target = Checker<'a>;

    #[inline]
    fn deref(&self) -> &Checker<'a> {
        self.checker
    }
}

/// The rare constructs that call for a second look at the whole function.
#[derive(Default)]
struct Seen {
    exception_type: Option<Type>,
    debug_info: bool,
    funclets: bool,
    convergence_tokens: bool,
}

impl<'a> BodyChecker<'a> {
    /// Checks a body, and returns the first flaw in its debug info.
    pub fn check(
        checker: &Checker<'_>,
        global: Global,
        body: &Body,
        scratch: &mut Scratch,
    ) -> Check<Option<Box<Fault>>> {
        let data = &checker.module[global];
        let (Some(function), Some(signature)) = (data.function(), checker.types.signature(data.content)) else {
            fail!("only a function can have a body")
        };
        let mut positions = std::mem::take(&mut scratch.positions);
        place_instructions(body, &mut positions)?;
        let (cfg, dominators, uses, only_entries) = Default::default();
        let this = BodyChecker {
            checker,
            global,
            function,
            signature,
            body,
            positions: &positions,
            cfg,
            dominators,
            uses,
            only_entries,
        };
        let seen = this.blocks(scratch)?;
        let flaw = FunctionDebugInfo::check(&this, seen.debug_info).in_global(global).err();
        scratch.positions = positions;
        Ok(flaw)
    }

    fn blocks(&self, scratch: &mut Scratch) -> Check<Seen> {
        let (body, mut seen) = (self.body, Seen::default());
        self.parameters()?;
        let mut number = 0;
        for &block in &body.order {
            let mut phis_allowed = true;
            for &inst in &body.blocks[block] {
                let op = body[inst].op;
                rule(op != Op::Phi || phis_allowed, "phis must come first in their block").at(inst)?;
                phis_allowed &= matches!(op, Op::Phi | Op::Debug(_));
                self.operands(inst, Position { block, number }, &mut scratch.given).at(inst)?;
                self.instruction(inst, scratch, &mut seen).at(inst)?;
                for &attachment in body.attachments(inst) {
                    seen.debug_info |= attachment.kind == AttachmentKind::DBG;
                    self.attachment(body, inst, attachment)
                        .or_else(|fault| self.excuse(inst, attachment.kind, fault))
                        .at(inst)?;
                }
                number += 1;
            }
            self.phis(block, scratch)?;
        }
        if seen.funclets {
            self.funclets()?;
        }
        if seen.convergence_tokens {
            self.convergence()?;
        }
        Ok(seen)
    }

    /// Reading an older module drops invalid alias tags and branch weights.
    #[cold]
    fn excuse(&self, inst: Inst, kind: AttachmentKind, fault: Box<Fault>) -> Check {
        let is_dropped = self.origin < self.rules && matches!(kind, AttachmentKind::TBAA | AttachmentKind::PROF);
        self.stale
            .lock()
            .ok()
            .filter(|_| is_dropped)
            .map(|mut stale| stale.push((self.global, inst, kind)))
            .ok_or(fault)
    }

    fn parameters(&self) -> Check {
        let (attrs, params) = (&self.module.attrs, &self.body.params);
        ensure!(params.values().eq(&self.signature.params), "the body's parameters differ from the signature's");
        let list = &attrs[self.function.attrs];
        let is_naked = self.rules.has(Rule::NoArgumentsInNakedFunctions) && attrs.has(list.function, AttrKind::Naked);
        for param in params.keys() {
            forbid!(is_naked && !self.uses_of(param).is_empty(), "a `naked` function cannot use its parameters");
            if self.callees[self.global.index()].has_demands
                && attrs.has(list.param(param.index()), AttrKind::SwiftError)
            {
                self.swift_error(param.into())?;
            }
        }
        Ok(())
    }

    /// Checks that each operand exists at this point, and notes its type.
    #[inline]
    fn operands(&self, inst: Inst, here: Position, given: &mut Vec<Type>) -> Check {
        let (body, op) = (self.body, self.body[inst].op);
        let operands = body.operands(inst);
        given.clear();
        for (index, &operand) in operands.iter().enumerate() {
            given.push(match operand.kind() {
                ValueKind::Inst(source) => {
                    let there = need!(self.positions[source.index()], "an operand is in no block of this function");
                    let is_just_before = there.block == here.block && there.number < here.number;
                    if op == Op::Phi {
                        let edge = need!(
                            operands.get(index + 1).and_then(|edge| edge.as_block()),
                            "a phi's value needs a block"
                        );
                        self.dominates(source, there.block, edge, Some(here.block))?;
                    } else if !is_just_before {
                        forbid!(
                            there.block == here.block && self.is_reachable(here.block),
                            "an operand is used before it is defined"
                        );
                        self.dominates(source, there.block, here.block, None)?;
                    }
                    forbid!(body[source].ty == Type::VOID, "an operand has no value");
                    body[source].ty
                }
                ValueKind::Param(param) => {
                    *need!(body.params.get(param), "an operand is no parameter of this function")
                }
                ValueKind::Block(block) => {
                    ensure!(self.is_placed(block), "a target is no block of this function");
                    Type::LABEL
                }
                // A call decides what its callee and the inputs of its bundles may be.
                ValueKind::Global(_) | ValueKind::Const(_) if op.call_id().is_some() => {
                    self.module.constant_type(operand)
                }
                ValueKind::Global(_) | ValueKind::Const(_) => {
                    self.constant(operand).map(|()| self.module.constant_type(operand))?
                }
                ValueKind::Wrapped(wrapped) => self.wrapped(&body.wrapped[wrapped]).map(|()| Type::METADATA)?,
                ValueKind::Metadata(_) => Type::METADATA,
                ValueKind::Pending(_) => fail!("an operand is never defined"),
            });
        }
        Ok(())
    }

    fn wrapped(&self, wrapped: &pointee_ir::Wrapped) -> Check {
        self.features(matches!(wrapped, pointee_ir::Wrapped::List(_)).then_some(Feature::ArgumentLists))?;
        wrapped.values().iter().try_for_each(|&value| match value.kind() {
            ValueKind::Inst(inst) if self.positions[inst.index()].is_none() => {
                fail!("metadata holds a removed instruction")
            }
            ValueKind::Const(_) => self.constant(value),
            ValueKind::Wrapped(_) | ValueKind::Metadata(_) | ValueKind::Pending(_) => {
                fail!("metadata cannot wrap that")
            }
            _ => Ok(()),
        })
    }

    /// Fails unless `source` has its value in `user`, or with `onward`, on the edge from `user` to there.
    #[inline]
    fn dominates(&self, source: Inst, home: Block, user: Block, onward: Option<Block>) -> Check {
        let gives_on_edge = match self.body[source].op {
            Op::Invoke(_) => true,
            Op::CallBr(_) => self.rules.lacks(Feature::GotoOutputsOnAllEdges),
            _ => false,
        };
        let holds = match gives_on_edge.then(|| self.body.successors(home).next()).flatten() {
            Some(normal) => (user, onward) == (home, Some(normal)) || self.edge_dominates(home, normal, user),
            None => home == user || Some(&home) == self.body.order.first() || self.dominators().dominates(home, user),
        };
        ensure!(holds, "an operand is not defined on every path to here");
        Ok(())
    }

    fn edge_dominates(&self, from: Block, to: Block, block: Block) -> bool {
        let dominators = self.dominators();
        let is_entry = |&&other: &&Block| other == from || !dominators.dominates(to, other);
        let find_out = || self.cfg().predecessors(to).iter().filter(is_entry).nth(1).is_none();
        let is_only_entry = || *self.only_entries.borrow_mut().entry(from).or_insert_with(find_out);
        !dominators.is_reachable(block) || dominators.dominates(to, block) && is_only_entry()
    }

    /// Each phi needs one value for each edge into its block.
    fn phis(&self, block: Block, scratch: &mut Scratch) -> Check {
        let Scratch { predecessors, incoming, .. } = scratch;
        for (index, &phi) in self.body.phis(block).iter().enumerate() {
            if index == 0 {
                predecessors.clear();
                predecessors.extend(self.cfg().predecessors(block));
                predecessors.sort_unstable();
            }
            incoming.clear();
            incoming.extend(self.body.incoming(phi).map(|(value, block)| (block, value)));
            incoming.sort_unstable_by_key(|&(block, _)| block);
            let check = || {
                let (edges, values) = (predecessors.len(), incoming.len());
                ensure!(edges == values, "the phi has {values} values, but its block has {edges} incoming edges");
                ensure!(
                    incoming.iter().map(|(block, _)| block).eq(&*predecessors),
                    "the phi's blocks are not the predecessors"
                );
                let agree =
                    incoming.array_windows().all(|[one, next]| one.0 != next.0 || self.same_value(one.1, next.1));
                ensure!(agree, "the phi has two values for one predecessor");
                Ok(())
            };
            check().at(phi)?;
        }
        Ok(())
    }

    /// LLVM folds constants as it reads them, so two spellings may be one value.
    fn same_value(&self, one: Value, other: Value) -> bool {
        let folds = |value| matches!(self.kind_of(value), Some(kind) if !kind.operands().is_empty());
        one == other || one.is_constant() && other.is_constant() && (folds(one) || folds(other))
    }
}

/// Looking around.
impl<'a> BodyChecker<'a> {
    pub fn cfg(&self) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::new(self.body))
    }

    fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(self.cfg()))
    }

    fn is_reachable(&self, block: Block) -> bool {
        self.dominators().is_reachable(block)
    }

    #[inline]
    fn is_placed(&self, block: Block) -> bool {
        self.body
            .blocks
            .get(block)
            .and_then(|insts| insts.first())
            .is_some_and(|&inst| self.block_of(inst) == Some(block))
    }

    pub fn uses_of(&self, value: impl Into<Value>) -> &[Use] {
        self.uses.get_or_init(|| Uses::new(self.body)).of(value)
    }

    #[inline]
    pub fn block_of(&self, inst: Inst) -> Option<Block> {
        self.positions[inst.index()].map(|position| position.block)
    }

    /// The instructions after one in its block, without debug records.
    pub fn following(&self, inst: Inst) -> impl Iterator<Item = Inst> + use<'a> {
        let (module, body, positions) = (self.checker.module, self.body, self.positions);
        let has_records = self.rules.has(Feature::DebugRecords);
        let is_debug = move |inst| {
            let becomes_record =
                has_records && module.called_intrinsic(body, inst).is_some_and(|callee| callee.is_debug());
            becomes_record || matches!(body[inst].op, Op::Debug(_))
        };
        let rest = positions[inst.index()].and_then(|here| {
            let insts = &body.blocks[here.block];
            insts.get((here.number - positions[insts[0].index()]?.number) as usize + 1..)
        });
        rest.unwrap_or_default().iter().copied().filter(move |&next| !is_debug(next))
    }

    /// The first instruction of a block that is no phi or debug record.
    pub fn leader(&self, block: Block) -> Option<Inst> {
        self.body.blocks[block].iter().copied().find(|&inst| !matches!(self.body[inst].op, Op::Phi | Op::Debug(_)))
    }

    /// The block that all edges into a block come from.
    pub fn only_predecessor(&self, block: Block) -> Option<Block> {
        let (&first, rest) = self.cfg().predecessors(block).split_first()?;
        rest.iter().all(|&other| other == first).then_some(first)
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.body, value)
    }

    #[inline]
    pub fn op_of(&self, value: Value) -> Option<Op> {
        value.as_inst().map(|inst| self.body[inst].op)
    }
}

fn place_instructions(body: &Body, positions: &mut Vec<Option<Position>>) -> Check {
    positions.clear();
    positions.resize(body.inst_bound(), None);
    forbid!(body.order.is_empty(), "a body needs at least one block");
    let mut number = 0;
    for &block in &body.order {
        let last = *need!(body.blocks[block].last(), "a block is empty");
        for &inst in &body.blocks[block] {
            let is_new = positions[inst.index()].replace(Position { block, number }).is_none();
            rule(is_new, "an instruction stands twice").at(inst)?;
            rule(body[inst].op.is_terminator() == (inst == last), "a block must end with its one terminator")
                .at(inst)?;
            number += 1;
        }
    }
    Ok(())
}
