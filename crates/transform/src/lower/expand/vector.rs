//! Intrinsics that move or combine the lanes of vectors of fixed length.

use pointee_ir::Intrinsic::{self, *};
use pointee_ir::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Op, Type, Value, Vocabulary};

use super::rows::Request;
use crate::lower::Emitter;

/// Whether an intrinsic is one of those expanded here, other than a reduction.
pub(super) fn moves_lanes(intrinsic: Intrinsic) -> bool {
    let name = intrinsic.name();
    (name.starts_with("llvm.vector.") && !name.starts_with("llvm.vector.reduce."))
        || (name.starts_with("llvm.vp.") && intrinsic != VpCttzElts)
        || matches!(intrinsic, Stepvector | GetActiveLaneMask | ExperimentalCttzElts | ExperimentalVectorMatch)
        || matches!(intrinsic, ExperimentalVectorCompress | ExperimentalVectorExtractLastActive)
}

impl Emitter<'_, '_> {
    pub(super) fn expand_vector(&self, request: Request<'_>) -> Option<Value> {
        let Request { intrinsic, ty, arguments } = request;
        let (module, name) = (self.module, intrinsic.name());
        let count = |vector| self.member_count(self.ty(vector));
        // Offsets are within the vectors, or else the result is poison.
        let offset = |value| module.as_signed(value).map(|offset| offset as i32);
        Some(match (intrinsic, arguments) {
            (_, [start @ .., vector]) if let Some(operation) = name.strip_prefix("llvm.vector.reduce.") => {
                self.reduce(operation, start.iter().copied().chain(self.lanes(*vector)))?
            }
            (_, &[vector]) if name.starts_with("llvm.vector.deinterleave") => {
                let ways = module.types.member_count(ty)? as u32;
                let part = |first| self.shuffle(vector, vector, (first..count(vector)).step_by(ways as usize));
                self.assemble(ty, (0..ways).map(part))
            }
            _ if name.starts_with("llvm.vector.interleave") => {
                let row = |lane| arguments.iter().map(move |&vector| self.member(vector, lane));
                self.assemble(ty, (0..count(arguments[0])).flat_map(row))
            }
            _ if let Some(operation) = name.strip_prefix("llvm.vp.") => self.predicated(operation, request)?,
            (Stepvector, _) => self.lane_numbers(ty),
            (VectorReverse, &[vector]) => self.shuffle(vector, vector, (0..count(vector)).rev()),
            (VectorExtract, &[vector, at]) => self.window(ty, [vector, vector], offset(at)?),
            (VectorSpliceLeft, &[a, b, by]) => self.window(ty, [a, b], offset(by)?),
            (VectorSpliceRight, &[a, b, by]) => self.window(ty, [a, b], (count(a) as i32).wrapping_sub(offset(by)?)),
            (VectorSplice, &[a, b, at]) => self.window(ty, [a, b], offset(at)?.rem_euclid(count(a) as i32)),
            (VectorInsert, &[vector, part, at]) => {
                let lanes = (offset(at)? as u32..count(vector)).zip(self.lanes(part));
                lanes.fold(vector, |vector, (lane, value)| {
                    self.build(|builder| builder.insert_lane(vector, value, lane))
                })
            }
            (VectorPartialReduceAdd | VectorPartialReduceFadd, &[sums, vector]) => {
                let op = if intrinsic == VectorPartialReduceAdd { BinaryOp::Add } else { BinaryOp::FAdd };
                let starts = (0..count(vector)).step_by(count(sums) as usize);
                starts.fold(sums, |sums, start| {
                    self.arithmetic(op, sums, self.window(ty, [vector, vector], start as i32))
                })
            }
            (GetActiveLaneMask, &[base, end]) => self.lanes_below(ty, self.apply(UsubSat, &[end, base])),
            (ExperimentalCttzElts, &[vector, _]) => {
                let lanes: Vec<_> = self.lanes(vector).zip(0..count(vector)).collect();
                lanes.into_iter().rfold(module.int(ty, count(vector).into()), |later, (value, lane)| {
                    self.select(self.icmp(IntPredicate::Ne, value, 0), i64::from(lane), later)
                })
            }
            (ExperimentalVectorExtractLastActive, &[vector, mask, rest]) => self
                .lanes(mask)
                .zip(self.lanes(vector))
                .fold(rest, |last, (is_on, value)| self.select(is_on, value, last)),
            (ExperimentalVectorMatch, &[vector, needles, mask]) => {
                let matches = |needle| self.icmp(IntPredicate::Eq, vector, self.broadcast(ty, needle));
                self.and(mask, self.lanes(needles).map(matches).reduce(|a, b| self.or(a, b))?)
            }
            (ExperimentalVectorCompress, &[vector, mask, rest]) => {
                let put = |[packed, next]: [Value; 2], (is_on, value)| {
                    let with =
                        self.build(|builder| builder.emit(Op::InsertElement, Flags::empty(), &[packed, value, next]));
                    [self.select(is_on, with, packed), self.add(next, self.resize(is_on, 32, false))]
                };
                self.lanes(mask).zip(self.lanes(vector)).fold([rest, module.zero(Type::I32)], put)[0]
            }
            _ => return None,
        })
    }

    /// The lanes of `ty` from two vectors laid end to end.
    fn window(&self, ty: Type, [a, b]: [Value; 2], start: i32) -> Value {
        let total = 2 * self.member_count(self.ty(a));
        self.shuffle(a, b, (0..self.member_count(ty)).map(|lane| lane.wrapping_add_signed(start) % total))
    }

    /// A scalar in as many lanes as `shape` has.
    fn broadcast(&self, shape: Type, value: Value) -> Value {
        let one = self.assemble(self.module.types.vector(self.ty(value), 1), [value]);
        self.shuffle(one, one, (0..self.member_count(shape)).map(|_| 0))
    }

    fn lane_numbers(&self, ty: Type) -> Value {
        self.int_vector(self.module.types.scalar(ty), 0..self.member_count(ty))
    }

    /// A mask of the lanes whose number is below `end`.
    fn lanes_below(&self, shape: Type, end: Value) -> Value {
        let ends = self.broadcast(shape, self.resize(end, self.width(self.ty(end)).max(32), false));
        self.icmp(IntPredicate::Ult, self.lane_numbers(self.ty(ends)), ends)
    }

    /// Combines two values by the instruction or intrinsic that a reduction is named after.
    fn combine(&self, operation: &str, a: Value, b: Value) -> Option<Value> {
        let intrinsic = match operation {
            "fmin" => Minnum,
            "fmax" => Maxnum,
            "fminimum" => Minimum,
            "fmaximum" => Maximum,
            _ if let Some(op) = BinaryOp::from_keyword(operation.as_bytes()) => return Some(self.arithmetic(op, a, b)),
            _ => Intrinsic::named(operation)?,
        };
        Some(self.apply(intrinsic, &[a, b]))
    }

    /// Combines values in order, as a float reduction must.
    fn reduce(&self, operation: &str, mut values: impl Iterator<Item = Value>) -> Option<Value> {
        let first = values.next()?;
        values.try_fold(first, |total, value| self.combine(operation, total, value))
    }

    /// An `llvm.vp.*` intrinsic. Lanes that are off are poison, so most need no mask.
    fn predicated(&self, operation: &str, request: Request<'_>) -> Option<Value> {
        let Request { intrinsic, ty, arguments } = request;
        let unaligned = self.module.int(Type::I32, 1);
        // Past the length the mask may be poison, which `and` would let through.
        let within =
            |mask, length| self.select(self.lanes_below(self.ty(mask), length), mask, self.module.zero(self.ty(mask)));
        let &[ref operands @ .., mask, length] = arguments else { return None };
        Some(match (intrinsic, operands) {
            (VpSelect, &[condition, then]) => self.select(condition, then, mask),
            (VpMerge, &[condition, then]) => self.select(within(condition, length), then, mask),
            (VpSdiv | VpUdiv | VpSrem | VpUrem, &[a, b]) => {
                self.combine(operation, a, self.select(within(mask, length), b, self.module.int(ty, 1)))?
            }
            (_, &[start, vector]) if let Some(operation) = operation.strip_prefix("reduce.") => {
                self.lanes(within(mask, length)).zip(self.lanes(vector)).try_fold(start, |total, (is_on, value)| {
                    Some(self.select(is_on, self.combine(operation, total, value)?, total))
                })?
            }
            (VpLoad | VpGather, &[address]) => {
                let masked = if intrinsic == VpLoad { MaskedLoad } else { MaskedGather };
                self.intrinsic(masked, ty, &[address, unaligned, within(mask, length), self.module.undef(ty)])
            }
            (VpStore | VpScatter, &[vector, address]) => {
                let masked = if intrinsic == VpStore { MaskedStore } else { MaskedScatter };
                self.intrinsic(masked, ty, &[vector, address, unaligned, within(mask, length)])
            }
            (VpIcmp | VpFcmp, &[a, b, predicate]) => {
                let keyword = self.module.metadata.string(predicate.as_metadata()?)?;
                match intrinsic {
                    VpIcmp => self.icmp(IntPredicate::from_keyword(keyword)?, a, b),
                    _ => self.fcmp(FloatPredicate::from_keyword(keyword)?, a, b),
                }
            }
            (VpFneg, &[value]) => self.fneg(value),
            (VpRoundtozero, _) => self.apply(Trunc, operands),
            (_, &[value]) if let Some(op) = CastOp::from_keyword(operation.as_bytes()) => {
                let is_float = self.pass.expands_cast(self.module, op, self.ty(value), ty);
                if is_float { self.convert(op, value, ty) } else { self.cast(op, value, ty) }
            }
            (_, &[a, b]) if let Some(op) = BinaryOp::from_keyword(operation.as_bytes()) => self.arithmetic(op, a, b),
            _ => self.intrinsic(Intrinsic::named(operation)?, ty, operands),
        })
    }
}
