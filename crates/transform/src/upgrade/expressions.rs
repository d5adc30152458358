//! Constant expressions that later versions have only as instructions.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use pointee_ir::{BinaryOp, Block, Body, Builder, ConstKind, Edit, Feature, Inst, Module, Op, Value, Version};

use super::Upgrade;
use super::names::Names;
use super::types::pooled_constants;
use crate::Obstacle;

/// The constants that are, or hold, an expression that a version lacks.
struct Lost {
    constants: FixedBitSet,
    version: Version,
}

impl Lost {
    fn find(module: &Module, version: Version) -> Self {
        let mut lost = Self { constants: FixedBitSet::with_capacity(module.constants.id_bound()), version };
        // A constant's operands are older than it.
        for (id, kind) in pooled_constants(module).enumerate() {
            lost.constants
                .set(id, lost.is_itself(module, kind) || kind.operands().iter().any(|&operand| lost.has(operand)));
        }
        lost
    }

    fn is_itself(&self, module: &Module, kind: &ConstKind) -> bool {
        let ConstKind::Expr(expr) = kind else { return false };
        match expr.op {
            Op::Gep { source } => {
                self.version.lacks(Feature::ScalableConstantGeps)
                    && module.layout(source).is_some_and(|layout| layout.scalable)
            }
            op => !op.is_constant_expression_in(self.version),
        }
    }

    fn has(&self, value: Value) -> bool {
        value.as_const().is_some_and(|constant| self.constants.contains(constant.index()))
    }

    /// The operations of a constant that are lost themselves.
    fn operations(&self, module: &Module, value: Value) -> Vec<Op> {
        let (mut pending, mut seen, mut found) = (vec![value], foldhash::HashSet::default(), Vec::new());
        while let Some(kind) =
            pending.pop().and_then(|value| module.constants.get(value)).map(|constant| &constant.kind)
        {
            found.extend(if let ConstKind::Expr(expr) = kind {
                self.is_itself(module, kind).then_some(expr.op)
            } else {
                None
            });
            pending.extend(kind.operands().iter().filter(|&&operand| self.has(operand) && seen.insert(operand)));
        }
        found
    }

    fn describe(&self, module: &Module, value: Value, place: &str) -> String {
        let keyword = self.operations(module, value).first().map_or("", |op| op.keyword());
        format!("the constant expression `{keyword}` {place}, which {} does not have", self.version)
    }

    /// Computes a constant with instructions. `done` holds the parts that are computed at this point already.
    fn compute(
        &self,
        builder: &mut Builder<'_>,
        names: &mut Names,
        value: Value,
        done: &mut HashMap<Value, Value>,
    ) -> Value {
        let module = builder.module;
        let Some(constant) = module.constants.get(value).filter(|_| self.has(value)) else { return value };
        if let Some(&known) = done.get(&value) {
            return known;
        }
        let parts: Vec<_> =
            constant.kind.operands().iter().map(|&part| self.compute(builder, names, part, done)).collect();
        let result = match &constant.kind {
            ConstKind::Expr(expr) => builder.push(expr.op, constant.ty, expr.flags, &parts),
            ConstKind::Splat(_) => {
                let undefined = module.undef(constant.ty);
                let first = builder.insert_lane(undefined, parts[0], 0);
                let mask = module.zero(module.types.with_scalar(constant.ty, pointee_ir::Type::I32));
                builder.emit(Op::ShuffleVector, Default::default(), &[first, undefined, mask])
            }
            _ => {
                let insert =
                    if module.types.is_aggregate(constant.ty) { Builder::insert_value } else { Builder::insert_lane };
                parts
                    .into_iter()
                    .zip(0..)
                    .fold(module.undef(constant.ty), |whole, (part, index)| insert(builder, whole, part, index))
            }
        };
        *done.entry(value).or_insert(names.give(builder, result, "constexpr"))
    }

    /// Why an operand cannot be computed where it is needed, if so.
    fn hindrance(&self, module: &Module, body: &Body, user: Inst, index: usize) -> Option<String> {
        let operands = body.operands(user);
        let place = match body[user].op {
            Op::Phi => {
                let from = operands[index + 1].as_block()?;
                let divides = |op: &Op| {
                    matches!(op, Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem))
                };
                let may_trap_early = body.successors(from).nth(1).is_some()
                    && self.operations(module, operands[index]).iter().any(divides);
                (may_trap_early || body[body.terminator(from)?].op.is_pad()).then_some("on an edge into a phi")?
            }
            op => op.is_pad().then_some("in an exception pad")?,
        };
        Some(self.describe(module, operands[index], place))
    }

    fn expand_body(&self, module: &Module, body: &mut Body, users: &[(Inst, usize)]) {
        // What a phi needs is computed at the end of the block that it comes from.
        let mut needs = HashMap::<Inst, Vec<(Inst, usize)>>::default();
        for &(user, index) in users {
            let edge = || body.operands(user)[index + 1].as_block().and_then(|from: Block| body.terminator(from));
            needs
                .entry(if body[user].op == Op::Phi { edge().unwrap_or(user) } else { user })
                .or_default()
                .push((user, index));
        }
        let mut names = Names::of(body);
        body.rewrite(module, |builder, inst| {
            builder.location = None;
            let mut done = HashMap::default();
            for (user, index) in needs.remove(&inst).unwrap_or_default() {
                builder.body.operands_mut(user)[index] =
                    self.compute(builder, &mut names, builder.body.operands(user)[index], &mut done);
            }
            Edit::Keep
        });
    }

    /// Metadata only describes, so it can do without the value.
    fn forget(&self, module: &Module, value: &mut Value) {
        if self.has(*value) {
            *value = module.constants.intern(module.constant_type(*value), ConstKind::Poison);
        }
    }
}

pub(super) fn expand(upgrade: &mut Upgrade<'_>) -> usize {
    if !upgrade.rises() {
        return 0;
    }
    let module = &mut *upgrade.module;
    let lost = Lost::find(module, upgrade.target.version);
    if lost.constants.is_clear() {
        return 0;
    }
    for (global, data) in module.globals() {
        let stuck = data.operands().filter(|&operand| lost.has(operand));
        upgrade.outcome.refuse_all(
            stuck.map(|value| Obstacle::at(module, global, None, lost.describe(module, value, "outside a function"))),
        );
    }
    let mut metadata = std::mem::take(&mut module.metadata);
    metadata.values_mut().for_each(|value| lost.forget(module, value));
    module.metadata = metadata;
    let results = module.edit_bodies(|module, function, body| {
        body.wrapped.values_mut().flat_map(|wrapped| wrapped.values_mut()).for_each(|value| lost.forget(module, value));
        let operands =
            body.insts().flat_map(|inst| body.operands(inst).iter().enumerate().map(move |operand| (inst, operand)));
        let users: Vec<_> =
            operands.filter(|&(_, (_, &operand))| lost.has(operand)).map(|(inst, (index, _))| (inst, index)).collect();
        let obstacle = |&(user, index): &(Inst, usize)| {
            Some(Obstacle::at(module, function, Some((body, user)), lost.hindrance(module, body, user, index)?))
        };
        let obstacles: Vec<_> = users.iter().filter_map(obstacle).collect();
        if !users.is_empty() {
            lost.expand_body(module, body, &users);
        }
        (users.len(), obstacles)
    });
    let (counts, obstacles): (Vec<usize>, Vec<_>) = results.into_iter().unzip();
    upgrade.outcome.refuse_all(obstacles.into_iter().flatten());
    counts.into_iter().sum()
}
