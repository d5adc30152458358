//! The rules that an instruction shares with the constant expression of the same name.

use pointee_ir::{CastOp, ConstKind, Flags, Op, Type, TypeKind, Value, Vocabulary, typing};

use crate::checker::Checker;
use crate::fault::Check;

impl Checker<'_> {
    /// Checks an operation without effects, whose operands have the types `given` and whose result is `ty`.
    #[inline]
    pub fn operation(&self, op: Op, ty: Type, operands: &[Value], given: &[Type]) -> Check {
        let types = self.types;
        match (op, given) {
            (Op::Cast(cast), &[from]) => return self.cast(cast, from, ty),
            (Op::Gep { source }, &[base, ..]) => self.gep(source, base, given.len() > 1)?,
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                self.expect_type("the second operand", right, left)?;
                let fits = match op {
                    Op::ICmp(_) => self.is_integral(left) || types.address_space(left).is_some(),
                    Op::Binary(binary) if !binary.is_float() => self.is_integral(left),
                    _ => self.is_floating(left),
                };
                ensure!(fits, "`{}` cannot work on {}", op.keyword(), self.spell(left));
            }
            (Op::FNeg, &[value]) => ensure!(self.is_floating(value), "`fneg` cannot work on {}", self.spell(value)),
            (Op::Freeze, [_]) | (Op::ExtractValue, [_, _, ..]) => {}
            (Op::Select, &[condition, then, otherwise]) => {
                self.expect_type("the second choice", otherwise, then)?;
                forbid!(self.is_token_like(then), "`select` cannot choose between tokens");
                if condition != Type::I1 {
                    self.expect_type("the condition", condition, types.with_scalar(then, Type::I1))?;
                }
            }
            (Op::ExtractElement, &[_, index]) => self.lane_index(index)?,
            (Op::InsertElement, &[vector, lane, index]) => {
                ensure!(types.lanes(vector).is_some(), "{} is no vector to insert into", self.spell(vector));
                self.expect_type("the new lane", lane, types.scalar(vector))?;
                self.lane_index(index)?;
            }
            (Op::ShuffleVector, &[left, right, mask]) => {
                self.expect_type("the second operand", right, left)?;
                self.shuffle_mask(left, operands[2], mask)?;
            }
            (Op::InsertValue, &[aggregate, member, _, ..]) => {
                match typing::member_type(self.module, aggregate, &operands[2..]) {
                    Ok(expected) => self.expect_type("the new member", member, expected)?,
                    Err(error) => fail!("`insertvalue` into {}: {error}", self.spell(aggregate)),
                }
            }
            _ => fail!("`{}` cannot have {} operands", op.keyword(), operands.len()),
        }
        self.result(op, ty, operands, given)
    }

    /// Fails unless the result's type is the one that follows from the operands.
    #[inline]
    pub fn result(&self, op: Op, ty: Type, operands: &[Value], given: &[Type]) -> Check {
        match typing::result_type(self.module, op, operands, |index| given[index]) {
            Ok(expected) => self.expect_type("the result", ty, expected),
            Err(error) => fail!("invalid `{}`: {error}", op.keyword()),
        }
    }

    #[inline]
    pub fn flags(&self, op: Op, flags: Flags) -> Check {
        if !flags.is_empty()
            && let unknown = flags - op.flags_in(self.rules)
            && !unknown.is_empty()
        {
            let keyword = Flags::KEYWORDS.iter().find(|(flag, _)| unknown.contains(*flag)).map_or("", |row| row.1);
            fail!("`{}` cannot be `{keyword}` in {}", op.keyword(), self.rules);
        }
        Ok(())
    }

    #[inline]
    fn gep(&self, source: Type, base: Type, has_indices: bool) -> Check {
        self.ty(source)?;
        if self.module.dialect.is_typed() {
            self.points_to("the base", self.types.scalar(base), source)?;
        }
        if has_indices && self.module.size_of(source).is_none() {
            self.sized(source, "`getelementptr`")?;
            let is_struct = self.types.struct_body(source).is_some();
            forbid!(is_struct, "`getelementptr` cannot index {}, whose fields scale", self.spell(source));
        }
        Ok(())
    }

    fn lane_index(&self, index: Type) -> Check {
        ensure!(self.types.int_bits(index).is_some(), "a lane's index must be an integer, not {}", self.spell(index));
        Ok(())
    }

    fn shuffle_mask(&self, vector: Type, mask: Value, mask_type: Type) -> Check {
        let module = self.module;
        let (lanes, scalable) = need!(self.types.lanes(vector), "{} is no vector to shuffle", self.spell(vector));
        let (picks, mask_scales) = need!(self.types.lanes(mask_type), "the mask must be a vector");
        ensure!(self.types.scalar(mask_type) == Type::I32, "the mask's lanes must be `i32`");
        ensure!(mask_scales == scalable, "the mask must be scalable exactly if the vectors are");
        if module.is_undefined(mask) || module.is_zero(mask) {
            return Ok(());
        }
        forbid!(scalable, "the mask for scalable vectors must be all zero or undefined");
        let in_range = |pick: u64| pick < 2 * u64::from(lanes);
        let is_pick = |&pick: &Value| module.is_undefined(pick) || module.as_unsigned(pick).is_some_and(in_range);
        let fits = match module.constants.get(mask).map(|constant| &constant.kind) {
            Some(kind @ (ConstKind::Aggregate(_) | ConstKind::Splat(_))) => kind.operands().iter().all(is_pick),
            Some(ConstKind::Data(bytes)) => {
                bytes.as_chunks().0.iter().all(|&pick| in_range(u32::from_le_bytes(pick).into()))
            }
            _ => false,
        };
        ensure!(fits, "each of the mask's {picks} lanes must be undefined or a literal below {}", 2 * u64::from(lanes));
        Ok(())
    }

    pub fn cast(&self, cast: CastOp, from: Type, to: Type) -> Check {
        ensure!(
            self.can_cast(cast, from, to),
            "`{}` cannot turn {} into {}",
            cast.keyword(),
            self.spell(from),
            self.spell(to)
        );
        if cast == CastOp::PtrToAddr {
            self.expect_type("the address", to, self.module.index_type(from))?;
        }
        Ok(())
    }

    fn can_cast(&self, cast: CastOp, from: Type, to: Type) -> bool {
        use {CastOp::*, TypeKind::*};
        let types = self.types;
        let (from_lanes, to_lanes) = (types.lanes(from), types.lanes(to));
        let converts = match (cast, &types[types.scalar(from)], &types[types.scalar(to)]) {
            (BitCast, Pointer { space: old, .. }, Pointer { space: new, .. }) => {
                return old == new && from_lanes.unwrap_or((1, false)) == to_lanes.unwrap_or((1, false));
            }
            (BitCast, Byte(_), Pointer { .. }) | (BitCast, Pointer { .. }, Byte(_)) => {
                return self.module.layout(from).map(|from| from.bits) == self.module.layout(to).map(|to| to.bits);
            }
            (BitCast, Target(_), Target(_)) => true,
            (BitCast, ..) => return self.width(from).is_some() && self.width(from) == self.width(to),
            (Trunc, Int(old), Int(new)) => old > new,
            (ZExt | SExt, Int(old), Int(new)) => old < new,
            (FpTrunc, Float(old), Float(new)) => old.bits() > new.bits(),
            (FpExt, Float(old), Float(new)) => old.bits() < new.bits(),
            (UiToFp | SiToFp, Int(_), Float(_)) | (FpToUi | FpToSi, Float(_), Int(_)) => true,
            (PtrToInt | PtrToAddr, Pointer { .. }, Int(_)) | (IntToPtr, Int(_), Pointer { .. }) => true,
            (AddrSpaceCast, Pointer { space: old, .. }, Pointer { space: new, .. }) => old != new,
            _ => false,
        };
        converts && from_lanes == to_lanes
    }

    /// The bits of a type whose size does not depend on the data layout, and whether they scale.
    pub fn width(&self, ty: Type) -> Option<(u64, bool)> {
        let (lanes, scalable) = self.types.lanes(ty).unwrap_or((1, false));
        let bits = match self.types[ty] {
            TypeKind::X86Mmx => 64,
            TypeKind::X86Amx => 8192,
            _ => self.lane_bits(ty)?,
        };
        Some((u64::from(bits) * u64::from(lanes), scalable))
    }
}
