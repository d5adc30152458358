//! Instructions that SPIR-V has in fewer forms than LLVM, and that the translator passes on as they are.

use pointee_ir::BinaryOp::*;
use pointee_ir::{Body, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Module, Op, Type, Value};

use crate::rewrite::{self, Site};
use crate::{Action, Outcome};

/// An aggregate of more bytes than this is not selected member by member.
const MAX_SELECTED_BYTES: u64 = 1024;

pub(super) fn restate(module: &mut Module, outcome: &mut Outcome) {
    rewrite::selected(module, outcome, selects, |site| {
        let (module, data, operands) = (site.module, site.body[site.inst], site.operands());
        let value = match data.op {
            Op::Select if module.size_of(data.ty) > Some(MAX_SELECTED_BYTES) => {
                return site.refuse("`select` of a large aggregate: SPIR-V lacks it");
            }
            Op::Select => select(site, operands[0], [operands[1], operands[2]]),
            Op::FCmp(predicate) => module.int(data.ty, (predicate == FloatPredicate::True).into()),
            Op::ICmp(predicate) => {
                let extension = if predicate >= IntPredicate::Sgt { CastOp::SExt } else { CastOp::ZExt };
                let bytes = module.types.with_scalar(data.ty, Type::I8);
                let [left, right] = [0, 1].map(|index| site.cast(extension, operands[index], bytes));
                site.icmp(predicate, left, right)
            }
            Op::ExtractElement | Op::InsertElement => module.undef(data.ty),
            // On one bit, any other shift is poison and any other divisor is zero.
            Op::Binary(Add | Sub) => site.binary(Xor, operands[0], operands[1]),
            Op::Binary(Mul) => site.binary(And, operands[0], operands[1]),
            Op::Binary(URem | SRem) => module.zero(data.ty),
            _ => operands[0],
        };
        site.replace(Action::Restated.phrase("an instruction in a form that SPIR-V has"), value)
    })
}

fn selects(module: &Module, body: &Body, inst: Inst) -> bool {
    let (types, ty) = (&module.types, body[inst].ty);
    let first = || module.type_of(body, body.operands(inst)[0]);
    match body[inst].op {
        Op::Select => first() == Type::I1 && types.member_count(ty).is_some(),
        Op::ExtractElement | Op::InsertElement => {
            let index = body.operands(inst).last().and_then(|&index| module.as_unsigned(index));
            index >= types.member_count(first())
        }
        Op::FCmp(predicate) => matches!(predicate, FloatPredicate::True | FloatPredicate::False),
        Op::ICmp(predicate) => predicate > IntPredicate::Ne && types.scalar(first()) == Type::I1,
        Op::Binary(op) => !matches!(op, And | Or | Xor) && types.scalar(ty) == Type::I1,
        _ => false,
    }
}

/// Selects aggregates member by member, and vectors with a condition for each lane.
fn select(site: &mut Site<'_, '_>, condition: Value, arms: [Value; 2]) -> Value {
    let (module, ty) = (site.module, site.type_of(arms[0]));
    if module.types.is_aggregate(ty) {
        let count = module.types.member_count(ty).filter(|_| module.size_of(ty) != Some(0)).unwrap_or(0);
        let member = |index| {
            let arms = arms.map(|arm| site.extract_value(arm, index));
            select(site, condition, arms)
        };
        let members: Vec<_> = (0..count as u32).map(member).collect();
        return site.assemble(ty, &members);
    }
    let conditions = module.types.with_scalar(ty, Type::I1);
    let condition = if conditions == Type::I1 {
        condition
    } else {
        let first = site.insert_lane(module.undef(conditions), condition, 0);
        let mask = module.zero(module.types.with_scalar(ty, Type::I32));
        site.emit(Op::ShuffleVector, Flags::empty(), &[first, first, mask])
    };
    site.select(condition, arms[0], arms[1])
}
