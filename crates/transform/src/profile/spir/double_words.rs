//! `i128`, which comes of checked products and of 64-bit sums in closed form, as `<2 x i64>` with the low word first.

use pointee_ir::BinaryOp::{self, *};
use pointee_ir::CastOp::*;
use pointee_ir::IntPredicate::{self, *};
use pointee_ir::{ConstKind, Flags, Module, Op, Type, Value};

use crate::rewrite::{self, Site};
use crate::{Action, Outcome};

type Words = [Value; 2];

pub(super) fn split(module: &mut Module, outcome: &mut Outcome) {
    rewrite::touching(
        module,
        outcome,
        |_, ty| ty == Type::I128,
        |site| {
            let (module, data, old) = (site.module, site.body[site.inst], site.operands());
            let ty = if data.ty == Type::I128 { pair_type(module) } else { data.ty };
            let operands: Vec<_> = old.iter().map(|&operand| as_pair(module, operand)).collect();
            let value = match data.op {
                Op::Phi | Op::Select | Op::Freeze | Op::Binary(And | Or | Xor) | Op::Cast(BitCast) => {
                    return site.restate(ty, &operands);
                }
                Op::Load(access) | Op::Store(access) if access.ordering.is_none() && !module.dialect.is_typed() => {
                    return site.restate(ty, &operands);
                }
                Op::Cast(Trunc) if ty == data.ty => {
                    let [low, _] = words(site, operands[0]);
                    Some(site.resize(low, ty, ZExt))
                }
                Op::ICmp(predicate) => {
                    let [left, right] = [0, 1].map(|index| words(site, operands[index]));
                    Some(compare(site, predicate, left, right))
                }
                op => compute(site, op, &old, &operands).map(|words| {
                    let empty = module.undef(ty);
                    words.into_iter().zip(0..).fold(empty, |pair, (word, lane)| site.insert_lane(pair, word, lane))
                }),
            };
            match value {
                Some(value) => site.replace(Action::Lowered.phrase("an `i128` to two words"), value),
                None => site.refuse(format!("`{}` on an integer above 64 bits: SPIR-V lacks it", data.op.keyword())),
            }
        },
    )
}

fn pair_type(module: &Module) -> Type {
    module.types.vector(Type::I64, 2)
}

fn as_pair(module: &Module, operand: Value) -> Value {
    match module.constants.get(operand).filter(|constant| constant.ty == Type::I128).map(|constant| &constant.kind) {
        Some(ConstKind::WideInt(words)) => module
            .constants
            .intern(pair_type(module), ConstKind::Data(words.iter().flat_map(|word| word.to_le_bytes()).collect())),
        Some(_) => module.constant_bitcast(operand, pair_type(module)),
        None => operand,
    }
}

fn words(site: &mut Site<'_, '_>, pair: Value) -> Words {
    let module = site.module;
    [0, 1].map(|lane| {
        let index = module.int(Type::I32, lane as i64);
        module
            .member(pair, lane)
            .unwrap_or_else(|| site.push(Op::ExtractElement, Type::I64, Flags::empty(), &[pair, index]))
    })
}

fn compute(site: &mut Site<'_, '_>, op: Op, old: &[Value], operands: &[Value]) -> Option<Words> {
    let module = site.module;
    match op {
        Op::Cast(extension @ (ZExt | SExt)) if module.types.int_bits(site.type_of(old[0]))? <= 64 => {
            let low = site.resize(old[0], Type::I64, extension);
            Some([low, if extension == SExt { by(site, AShr, low, 63) } else { module.zero(Type::I64) }])
        }
        Op::Binary(op @ (Shl | LShr | AShr)) => {
            let (amount, value) = (module.as_unsigned(old[1])?.min(127) as i64, words(site, operands[0]));
            Some(shift(site, op, value, amount))
        }
        Op::Binary(op @ (Add | Sub | Mul)) => {
            let [[a, a_high], [b, b_high]] = [0, 1].map(|index| words(site, operands[index]));
            let low = site.binary(op, a, b);
            let terms = if op == Mul {
                vec![upper_product(site, a, b), site.binary(Mul, a, b_high), site.binary(Mul, a_high, b)]
            } else {
                let carry = if op == Add { site.icmp(Ult, low, a) } else { site.icmp(Ult, a, b) };
                vec![a_high, b_high, site.cast(ZExt, carry, Type::I64)]
            };
            Some([
                low,
                terms.into_iter().reduce(|sum, term| site.binary(if op == Sub { Sub } else { Add }, sum, term))?,
            ])
        }
        _ => None,
    }
}

fn by(site: &mut Site<'_, '_>, op: BinaryOp, word: Value, number: i64) -> Value {
    let number = site.int_like(word, number);
    site.binary(op, word, number)
}

fn shift(site: &mut Site<'_, '_>, op: BinaryOp, [low, high]: Words, amount: i64) -> Words {
    // Bits leave `from` and enter `to`.
    let (from, to, onward, back) = if op == Shl { (low, high, Shl, LShr) } else { (high, low, LShr, Shl) };
    let [from, to] = match amount {
        0 => [from, to],
        1..64 => {
            let [kept, crossing] = [by(site, onward, to, amount), by(site, back, from, 64 - amount)];
            [by(site, op, from, amount), site.binary(Or, kept, crossing)]
        }
        _ => [
            if op == AShr { by(site, AShr, from, 63) } else { site.int_like(from, 0) },
            by(site, op, from, amount - 64),
        ],
    };
    if op == Shl { [from, to] } else { [to, from] }
}

/// The high word of the product of two words, from the products of their halves.
fn upper_product(site: &mut Site<'_, '_>, a: Value, b: Value) -> Value {
    let halves = |site: &mut Site<'_, '_>, word| [by(site, And, word, u32::MAX.into()), by(site, LShr, word, 32)];
    let plus_product = |site: &mut Site<'_, '_>, sum, a, b| {
        let product = site.binary(Mul, a, b);
        site.binary(Add, sum, product)
    };
    let ([a0, a1], [b0, b1]) = (halves(site, a), halves(site, b));
    let least = site.binary(Mul, a0, b0);
    let carry = by(site, LShr, least, 32);
    let first = plus_product(site, carry, a1, b0);
    let [first_low, first_high] = halves(site, first);
    let second = plus_product(site, first_low, a0, b1);
    let second_high = by(site, LShr, second, 32);
    let carries = site.binary(Add, first_high, second_high);
    plus_product(site, carries, a1, b1)
}

fn compare(site: &mut Site<'_, '_>, predicate: IntPredicate, [a, a_high]: Words, [b, b_high]: Words) -> Value {
    let unsigned = match predicate {
        Sgt => Ugt,
        Sge => Uge,
        Slt => Ult,
        Sle => Ule,
        _ => predicate,
    };
    let [tied, by_low, by_high] =
        [site.icmp(Eq, a_high, b_high), site.icmp(unsigned, a, b), site.icmp(predicate, a_high, b_high)];
    site.select(tied, by_low, by_high)
}
