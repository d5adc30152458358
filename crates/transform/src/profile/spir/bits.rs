//! Loads, stores and bitcasts of what SPIR-V has no bits for: vectors of `i1`, and integers of odd widths.

use pointee_ir::{Access, BinaryOp, Body, CastOp, Flags, Inst, Module, Op, Type, Value};

use super::lanes::is_foreign;
use super::widths::is_odd;
use crate::profile::site::{self, Site};
use crate::{Obstacle, Outcome};

/// Turns a `bitcast` into shifts where either side is a type that SPIR-V cannot cast.
pub(super) fn recast(module: &mut Module, outcome: &mut Outcome) -> Vec<Obstacle> {
    let selects = |module: &Module, body: &Body, inst: Inst| {
        let resists = |ty| is_odd(module, ty) || is_foreign(module, ty) || module.types.scalar(ty) == Type::I1;
        body[inst].op == Op::Cast(CastOp::BitCast)
            && module.layout(body[inst].ty).is_some_and(|layout| !layout.scalable && layout.bits <= 128)
            && [body[inst].ty, module.type_of(body, body.operands(inst)[0])].into_iter().any(resists)
    };
    site::rewrite(module, outcome, selects, |site| {
        let (value, ty) = (site.operands()[0], site.body[site.inst].ty);
        let value = bitcast(site, value, ty);
        site.replace("turned a `bitcast` into shifts", value)
    })
}

/// Loads and stores an integer of an odd width byte by byte.
pub(super) fn access_bytes(module: &mut Module, outcome: &mut Outcome) -> Vec<Obstacle> {
    let selects = |module: &Module, body: &Body, inst: Inst| match body[inst].op {
        Op::Load(access) => access.ordering.is_none() && is_odd(module, body[inst].ty),
        Op::Store(access) => access.ordering.is_none() && is_odd(module, module.type_of(body, body.operands(inst)[0])),
        _ => false,
    };
    site::rewrite(module, outcome, selects, |site| {
        let (op, ty, operands) = (site.body[site.inst].op, site.body[site.inst].ty, site.operands());
        let value = match op {
            Op::Store(access) => store(site, access, operands[0], operands[1]),
            _ => load(site, op.access().unwrap_or_default(), ty, operands[0]),
        };
        site.replace("accessed an integer of an odd width by bytes", value)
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

fn bitcast(site: &mut Site<'_, '_>, value: Value, ty: Type) -> Value {
    let (module, from) = (site.module, site.type_of(value));
    let bits = |ty| module.layout(ty).map_or(0, |layout| layout.bits as u32);
    let (whole, lane_bits) = (module.types.int(bits(ty)), |ty| bits(module.types.scalar(ty)));
    let number = match module.types.lanes(from) {
        Some((lanes, _)) => {
            let lane = |index| {
                let lane = site.extract_lane(value, index);
                site.reinterpret(lane, module.types.int(lane_bits(from)))
            };
            let pieces: Vec<_> = (0..lanes).map(lane).collect();
            join(site, &pieces, lane_bits(from), whole)
        }
        None => site.reinterpret(value, whole),
    };
    let Some((lanes, _)) = module.types.lanes(ty) else { return site.reinterpret(number, ty) };
    (0..lanes).fold(module.undef(ty), |vector, index| {
        let lane = piece(site, number, index, lane_bits(ty));
        let lane = site.reinterpret(lane, module.types.scalar(ty));
        site.insert_lane(vector, lane, index)
    })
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
