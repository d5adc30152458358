//! Looking through the instructions that only rename or move a pointer.

use fixedbitset::FixedBitSet;
use pointee_ir::typing::{self, GepOffset};
use pointee_ir::{BinaryOp, Body, CastOp, ConstKind, Global, GlobalKind, Inst, Module, Op, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::offsets::Offsets;

/// What a GEP adds. An index into an array of stated length stays within it, but `char tail[1]` states none.
pub(super) fn gep_offsets(module: &Module, source: Type, indices: &[Value]) -> Offsets {
    let (mut total, mut outer) = (Offsets::ZERO, None);
    for step in typing::gep_offsets(module, source, indices) {
        let (offsets, reached) = match step {
            None => return Offsets::ANY,
            Some(GepOffset::Field { parent, field, offset }) => {
                (Offsets::exactly(offset as i64), module.types.member(parent, field.into()))
            }
            Some(GepOffset::Scaled { element, index, stride }) => {
                let length = outer.and_then(|array| module.types.member_count(array)).filter(|&length| length > 1);
                let offsets = match module.as_signed(index) {
                    Some(index) => Offsets::exactly(index.saturating_mul(stride as i64)),
                    None => Offsets::elements(stride, length),
                };
                (offsets, Some(element))
            }
        };
        (total, outer) = (total.plus(offsets), reached);
    }
    total
}

/// The value that another is made from by casts between pointers and by GEPs, and what those add.
#[inline]
pub(super) fn base_of(module: &Module, body: &Body, mut value: Value) -> (Value, Offsets) {
    // Unreachable code may have a cycle.
    const LONGEST_CHAIN: usize = 16;
    let mut offsets = Offsets::ZERO;
    for _ in 0..LONGEST_CHAIN {
        let Some(inst) = value.as_inst() else { break };
        value = match (body[inst].op, body.operands(inst)) {
            (Op::Gep { source }, &[base, ref indices @ ..]) if !module.is_zero(base) => {
                offsets = offsets.plus(gep_offsets(module, source, indices));
                base
            }
            (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), &[base]) => base,
            _ => break,
        };
    }
    (value, offsets)
}

/// The `alloca`s that are only loaded and stored whole, as unoptimised code does with every variable. By instruction.
pub(super) fn private_variables(module: &Module, body: &Body) -> FixedBitSet {
    let mut private = FixedBitSet::with_capacity(body.inst_bound());
    let is_scalar = |ty| matches!(module.types[ty], TypeKind::Int(_) | TypeKind::Pointer { .. } | TypeKind::Float(_));
    for &inst in &body.blocks[body.order[0]] {
        private.set(inst.index(), matches!(body[inst].op, Op::Alloca { allocated, .. } if is_scalar(allocated)));
    }
    if private.is_clear() {
        return private;
    }
    let holds = |variable: Inst, ty| matches!(body[variable].op, Op::Alloca { allocated, .. } if allocated == ty);
    for inst in body.insts() {
        for (position, operand) in body.operands(inst).iter().enumerate() {
            let Some(variable) = operand.as_inst().filter(|variable| private.contains(variable.index())) else {
                continue;
            };
            let is_whole = match body[inst].op {
                Op::Load(_) => holds(variable, body[inst].ty),
                Op::Store(_) => position == 1 && holds(variable, module.type_of(body, body.operands(inst)[0])),
                _ => module.called_intrinsic(body, inst).is_some_and(|it| it.name().starts_with("llvm.lifetime.")),
            };
            private.set(variable.index(), is_whole);
        }
    }
    private
}

/// Where a constant may point. `None` stands for whatever an ifunc resolves to.
pub(super) fn constant_addresses(module: &Module, mut constant: Value) -> SmallVec<Option<(Global, Offsets)>, 1> {
    while let Some(global) = constant.as_global() {
        constant = match module[global].kind {
            GlobalKind::Alias { aliasee } => aliasee,
            GlobalKind::IFunc { .. } => return SmallVec::from([None]),
            _ => return SmallVec::from([Some((global, Offsets::ZERO))]),
        };
    }
    let (operands, by) = match module.constants.get(constant).map(|data| &data.kind) {
        None => return SmallVec::new(),
        Some(&ConstKind::DsoLocalEquivalent(global) | &ConstKind::NoCfi(global)) => {
            return constant_addresses(module, global.into());
        }
        Some(ConstKind::Expr(expr)) => match expr.op {
            Op::Gep { source } => (&expr.operands[..1], gep_offsets(module, source, &expr.operands[1..])),
            Op::Cast(_) => (&expr.operands[..], Offsets::ZERO),
            // An entry of a relative table is its target less the table.
            Op::Binary(BinaryOp::Sub) => (&expr.operands[..1], Offsets::ANY),
            _ => (&expr.operands[..], Offsets::ANY),
        },
        Some(kind) => (kind.operands(), Offsets::ZERO),
    };
    let addresses = operands.iter().flat_map(|&operand| constant_addresses(module, operand));
    addresses.map(|address| address.map(|(global, offsets)| (global, offsets.plus(by)))).collect()
}
