//! `cmpxchg` for devices that compare only integers of 32 bits or more.

use pointee_ir::BinaryOp::{And, Shl, Sub, Xor};
use pointee_ir::{Access, Align, BinaryOp, CastOp, Flags, IntPredicate, Module, Op, Type, Value};

use crate::rewrite::{self, Site};
use crate::{Action, Outcome};

pub(super) fn widen(module: &mut Module, outcome: &mut Outcome) {
    let is_narrow = |ty| ty == Type::I8 || ty == Type::I16;
    let selects = |module: &Module, body: &pointee_ir::Body, inst| {
        matches!(body[inst].op, Op::CmpXchg { .. }) && {
            let ty = module.type_of(body, body.operands(inst)[1]);
            is_narrow(ty) || module.types.is_pointer(ty)
        }
    };
    rewrite::selected(module, outcome, selects, |site| {
        let operands = site.operands();
        let (ty, operands) = (site.type_of(operands[1]), [operands[0], operands[1], operands[2]]);
        let members = if is_narrow(ty) { within_word(site, ty, operands) } else { as_integer(site, ty, operands) };
        let pair = site.body[site.inst].ty;
        let pair = site.assemble(pair, &members);
        site.replace(Action::Lowered.phrase("`cmpxchg` of a pointer or a narrow integer"), pair)
    })
}

/// The old value, and whether it was replaced.
fn exchange(site: &mut Site<'_, '_>, op: Op, operands: [Value; 3]) -> [Value; 2] {
    let flags = site.body[site.inst].flags;
    let pair = site.emit(op, flags, &operands);
    [0, 1].map(|index| site.extract_value(pair, index))
}

fn as_integer(site: &mut Site<'_, '_>, pointer: Type, [address, expected, new]: [Value; 3]) -> [Value; 2] {
    let (module, op) = (site.module, site.body[site.inst].op);
    let bits = module.types.int(module.data_layout().pointer(module.types.address_space(pointer).unwrap_or(0)).bits);
    let operands = [site.pointing_to(address, bits), site.reinterpret(expected, bits), site.reinterpret(new, bits)];
    let [old, replaced] = exchange(site, op, operands);
    [site.reinterpret(old, pointer), replaced]
}

/// Exchanges the aligned word around the value, again whenever only its neighbours were not as expected.
fn within_word(site: &mut Site<'_, '_>, ty: Type, [address, expected, new]: [Value; 3]) -> [Value; 2] {
    let (module, mut op, word_align) = (site.module, site.body[site.inst].op, Align::covering(4));
    op.access_mut().into_iter().for_each(|access| access.align = access.align.and(Some(word_align)));
    let index_type = module.index_type(site.type_of(address));
    let number = site.cast(CastOp::PtrToInt, address, index_type);
    let excess = site.binary(And, number, module.int(index_type, 3));
    let back = site.binary(Sub, module.int(index_type, 0), excess);
    let start = site.gep(Type::I8, Flags::empty(), address, &[back]);
    let word = site.pointing_to(start, Type::I32);
    let excess = site.resize(excess, Type::I32, CastOp::ZExt);
    let shift = site.binary(Shl, excess, module.int(Type::I32, 3));
    let [mask, expected, new] = [module.int(ty, -1), expected, new].map(|value| {
        let value = site.cast(CastOp::ZExt, value, Type::I32);
        site.binary(Shl, value, shift)
    });
    let outside = site.binary(Xor, mask, module.int(Type::I32, -1));
    let guess = site.load(Type::I32, word, Access::aligned(word_align));
    let guess = site.binary(And, guess, outside);

    let (flags, mut last_attempt) = (site.body[site.inst].flags, None);
    site.compose(|e| {
        e.repeat([guess], |[neighbours]| {
            let operands = [word, e.or(neighbours, expected), e.or(neighbours, new)];
            let pair = e.build(|builder| builder.emit(op, flags, &operands));
            let [old, _] = *last_attempt.insert([0, 1].map(|index| e.member(pair, index)));
            let found = e.and(old, outside);
            (e.icmp(IntPredicate::Ne, found, neighbours), [found])
        })
    });
    let [old, replaced] = last_attempt.expect("the loop has a body");
    let old = site.binary(BinaryOp::LShr, old, shift);
    [site.cast(CastOp::Trunc, old, ty), replaced]
}
