//! Integers of odd widths, which the optimiser makes of narrow switches and of sums in closed form.
//!
//! Each is held in the next width that is a power of two, with zeros above its own bits.

use pointee_ir::BinaryOp::*;
use pointee_ir::CastOp::*;
use pointee_ir::{ConstKind, Flags, IntPredicate, Module, Op, Type, Value};

use crate::rewrite::{self, Site};
use crate::{Action, Outcome};

/// The width of an integer that SPIR-V lacks, up to the 128 bits that a pair of words holds.
fn odd_bits(module: &Module, ty: Type) -> Option<u32> {
    module.types.int_bits(ty).filter(|&bits| bits < 128 && !matches!(bits, 1 | 8 | 16 | 32 | 64))
}

pub(super) fn is_odd(module: &Module, ty: Type) -> bool {
    odd_bits(module, ty).is_some()
}

fn holder(module: &Module, ty: Type) -> Type {
    odd_bits(module, ty).map_or(ty, |bits| module.types.int(bits.next_power_of_two().max(8)))
}

pub(super) fn widen(module: &mut Module, outcome: &mut Outcome) {
    rewrite::touching(module, outcome, is_odd, |site| {
        let (module, data) = (site.module, site.body[site.inst]);
        let (old, ty) = (site.operands(), holder(module, data.ty));
        let signed = match data.op {
            Op::Binary(SDiv | SRem) | Op::Cast(SExt | SiToFp) | Op::Gep { .. } => old.len(),
            Op::ICmp(predicate) if predicate >= IntPredicate::Sgt => old.len(),
            Op::Binary(AShr) => 1,
            Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Phi | Op::Select | Op::Switch | Op::Freeze => 0,
            Op::ExtractElement | Op::InsertElement if ty == data.ty => 0,
            _ => return site.refuse(format!("`{}` on an integer whose width SPIR-V lacks", data.op.keyword())),
        };
        let operands: Vec<_> = old.iter().enumerate().map(|(index, &old)| held(site, old, index < signed)).collect();
        let mut value = match data.op {
            Op::Phi | Op::Switch => return site.restate(ty, &operands),
            Op::Cast(cast @ (Trunc | ZExt | SExt)) => {
                let narrows = module.types.int_bits(ty) < module.types.int_bits(holder(module, site.type_of(old[0])));
                let same = ty == holder(module, site.type_of(old[0]));
                let cast = Op::Cast(if narrows { Trunc } else { cast });
                if same { operands[0] } else { site.push(cast, ty, Flags::empty(), &operands) }
            }
            op => site.push(op, ty, Flags::empty(), &operands),
        };
        let stays_clean =
            matches!(data.op, Op::Binary(And | Or | Xor | LShr | UDiv | URem) | Op::Cast(ZExt) | Op::Select);
        if let Some(bits) = odd_bits(module, data.ty).filter(|_| !stays_clean) {
            let ones = (1u128 << bits) - 1;
            let mask = module.int_from_words(ty, &[ones as u64, (ones >> 64) as u64], false);
            value = site.push(Op::Binary(And), ty, Flags::empty(), &[value, mask]);
        }
        site.replace(Action::Lowered.phrase("an integer of an odd width to a wider one"), value)
    })
}

/// An operand in its holder, with copies of its sign above its bits if `signed`.
fn held(site: &mut Site<'_, '_>, operand: Value, signed: bool) -> Value {
    let (module, old) = (site.module, site.type_of(operand));
    let Some(bits) = odd_bits(module, old) else { return operand };
    let ty = holder(module, old);
    let value = match module.constants.get(operand).map(|constant| &constant.kind) {
        Some(ConstKind::Int(word)) => module.int_from_words(ty, &[*word], false),
        Some(ConstKind::WideInt(words)) => module.int_from_words(ty, words, false),
        Some(ConstKind::Undef | ConstKind::Poison) => module.zero(ty),
        Some(_) => module.expr(Op::Cast(ZExt), ty, Flags::empty(), &[operand]),
        None => operand,
    };
    let spare = module.int(ty, (bits.next_power_of_two().max(8) - bits).into());
    let shifts: &[_] = if signed { &[Shl, AShr] } else { &[] };
    shifts.iter().fold(value, |value, &shift| site.push(Op::Binary(shift), ty, Flags::empty(), &[value, spare]))
}
