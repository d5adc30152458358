//! Loads, stores and bitcasts of what SPIR-V has no bits for: vectors of `i1`, and integers of odd widths.

use pointee_ir::{Access, BinaryOp, Body, CastOp, Edit, Flags, Inst, Module, Op, Type, Value};

use super::lanes::{MAX_LANES, is_foreign};
use super::widths::is_odd;
use crate::rewrite::{self, Site};
use crate::{Action, Outcome};

/// Turns a `bitcast` into shifts where either side is a type that SPIR-V cannot cast.
pub(super) fn recast(module: &mut Module, outcome: &mut Outcome) {
    let group = |module: &Module, body: &Body, inst: Inst| {
        (body[inst].op == Op::Cast(CastOp::BitCast)).then_some(())?;
        let sides = [module.type_of(body, body.operands(inst)[0]), body[inst].ty];
        let resists = |ty| is_odd(module, ty) || is_foreign(module, ty) || module.types.scalar(ty) == Type::I1;
        let is_short = |ty| module.types.lanes(ty).is_none_or(|(lanes, scalable)| lanes <= MAX_LANES && !scalable);
        (sides.into_iter().any(resists) && sides.into_iter().all(is_short)).then(|| group_bits(module, sides))?
    };
    rewrite::selected(
        module,
        outcome,
        |module, body, inst| group(module, body, inst).is_some(),
        |site| {
            let (value, ty) = (site.operands()[0], site.body[site.inst].ty);
            let Some(group) = group(site.module, site.body, site.inst) else { return Edit::Keep };
            let value = bitcast(site, value, ty, group);
            site.replace(Action::Lowered.phrase("a `bitcast` to shifts"), value)
        },
    )
}

/// Loads and stores an integer of an odd width byte by byte.
pub(super) fn access_bytes(module: &mut Module, outcome: &mut Outcome) {
    let selects = |module: &Module, body: &Body, inst: Inst| match body[inst].op {
        Op::Load(access) => access.ordering.is_none() && is_odd(module, body[inst].ty),
        Op::Store(access) => access.ordering.is_none() && is_odd(module, module.type_of(body, body.operands(inst)[0])),
        _ => false,
    };
    rewrite::selected(module, outcome, selects, |site| {
        let (op, ty, operands) = (site.body[site.inst].op, site.body[site.inst].ty, site.operands());
        let value = match op {
            Op::Store(access) => store(site, access, operands[0], operands[1]),
            _ => load(site, op.access().unwrap_or_default(), ty, operands[0]),
        };
        site.replace(Action::Lowered.phrase("an access of an odd width to bytes"), value)
    })
}

/// The address and the access of each byte of an integer, the least significant first.
fn bytes(site: &mut Site<'_, '_>, access: Access, ty: Type, address: Value) -> Vec<(Value, Access)> {
    let count = site.module.types.int_bits(ty).unwrap_or(0).div_ceil(8);
    let byte = |offset: u32| {
        let index = site.module.int(Type::I32, offset.into());
        let access = Access { align: access.align.map(|align| align.at_offset(offset.into())), ..access };
        (site.gep(Type::I8, Flags::INBOUNDS, address, &[index]), access)
    };
    (0..count).map(byte).collect()
}

fn load(site: &mut Site<'_, '_>, access: Access, ty: Type, address: Value) -> Value {
    let flags = site.body[site.inst].flags;
    let places = bytes(site, access, ty, address);
    let pieces: Vec<_> =
        places.into_iter().map(|(address, access)| site.push(Op::Load(access), Type::I8, flags, &[address])).collect();
    join(site, &pieces, 8, ty)
}

fn store(site: &mut Site<'_, '_>, access: Access, value: Value, address: Value) -> Value {
    let (flags, ty) = (site.body[site.inst].flags, site.type_of(value));
    for ((address, access), index) in bytes(site, access, ty, address).into_iter().zip(0..) {
        let byte = piece(site, value, index, 8);
        site.emit(Op::Store(access), flags, &[byte, address]);
    }
    value
}

/// The bits of one lane, or of a scalar.
fn lane_bits(module: &Module, ty: Type) -> u32 {
    module.layout(module.types.scalar(ty)).map_or(0, |layout| layout.bits as u32)
}

/// The fewest bits that are whole lanes of both types, if two words hold them.
fn group_bits(module: &Module, types: [Type; 2]) -> Option<u32> {
    let [from, to] = types.map(|ty| lane_bits(module, ty));
    (1..=128).find(|bits: &u32| bits.is_multiple_of(from) && bits.is_multiple_of(to))
}

fn bitcast(site: &mut Site<'_, '_>, value: Value, ty: Type, group: u32) -> Value {
    let (module, types, from) = (site.module, &site.module.types, site.type_of(value));
    let [from_bits, to_bits] = [from, ty].map(|ty| lane_bits(module, ty));
    let mut pieces = match types.lanes(from) {
        Some((lanes, _)) => (0..lanes).map(|lane| site.extract_lane(value, lane)).collect(),
        None => vec![value],
    };
    pieces.iter_mut().for_each(|piece| *piece = site.reinterpret(*piece, types.int(from_bits)));
    let (mut result, mut filled) = (module.undef(ty), 0);
    for pieces in pieces.chunks((group / from_bits) as usize) {
        let number = join(site, pieces, from_bits, types.int(group));
        for index in 0..group / to_bits {
            let lane = piece(site, number, index, to_bits);
            let lane = site.reinterpret(lane, types.scalar(ty));
            result = if types.lanes(ty).is_some() { site.insert_lane(result, lane, filled) } else { lane };
            filled += 1;
        }
    }
    result
}

fn join(site: &mut Site<'_, '_>, pieces: &[Value], bits: u32, ty: Type) -> Value {
    pieces.iter().zip(0..).fold(site.module.zero(ty), |whole, (&piece, index)| {
        let piece = site.resize(piece, ty, CastOp::ZExt);
        let shift = site.int_like(piece, (index * bits).into());
        let piece = site.binary(BinaryOp::Shl, piece, shift);
        site.binary(BinaryOp::Or, whole, piece)
    })
}

fn piece(site: &mut Site<'_, '_>, whole: Value, index: u32, bits: u32) -> Value {
    let (shift, ty) = (site.int_like(whole, (index * bits).into()), site.module.types.int(bits));
    let shifted = site.binary(BinaryOp::LShr, whole, shift);
    site.resize(shifted, ty, CastOp::ZExt)
}
