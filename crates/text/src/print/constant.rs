//! Operands and constants.

use std::io::Write;

use bstr::{BStr, ByteSlice};
use num_bigint::{BigInt, BigUint};
use pointee_ir::limits::MAX_EXPANDED_LANES;
use pointee_ir::{
    AsmDialect, ConstData, ConstKind, Expr, Feature, FloatKind, InRange, InlineAsm, Op, Type, TypeKind, Value,
    ValueKind, Wrapped,
};

use super::{MISSING, Printer};
use crate::{float, words};

impl Printer<'_> {
    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        match self.locals {
            Some((body, _)) => self.module.type_of(body, value),
            None => self.module.constant_type(value),
        }
    }

    /// A value after its type.
    pub(super) fn typed(&mut self, value: Value) -> &mut Self {
        self.ty(self.type_of(value)).put(" ").value(value)
    }

    pub(super) fn typed_list(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |p, &value| p.typed(value))
    }

    pub(super) fn value(&mut self, value: Value) -> &mut Self {
        match (value.kind(), self.locals) {
            (ValueKind::Inst(_) | ValueKind::Param(_) | ValueKind::Block(_), Some((body, numbering))) => {
                self.put("%").name_or_number(numbering.get(value), || body.name(value))
            }
            (ValueKind::Const(constant), _) => self.constant(&self.module.constants[constant]),
            (ValueKind::Global(global), _) => {
                let name = self.module[global].name();
                let number = if name.is_empty() { self.speller.global_number(global) } else { None };
                self.put("@").name_or_number(number, || name)
            }
            (ValueKind::Metadata(md), _) => self.metadata(md),
            (ValueKind::Wrapped(id), Some((body, _))) => match &body.wrapped[id] {
                Wrapped::One(value) => self.typed(*value),
                Wrapped::List(values) => self.put("!DIArgList(").typed_list(values).put(")"),
            },
            _ => self.put(MISSING),
        }
    }

    #[inline]
    pub(super) fn name_or_number<'n>(&mut self, number: Option<u32>, name: impl FnOnce() -> &'n BStr) -> &mut Self {
        match number.ok_or_else(name) {
            Ok(number) => self.number(number),
            Err(name) if name.is_empty() => self.put(MISSING),
            Err(name) => self.name(name),
        }
    }

    fn constant(&mut self, &ConstData { ty, ref kind }: &ConstData) -> &mut Self {
        let types = &self.module.types;
        match kind {
            &ConstKind::Int(bits) => self.scalar(ty, [bits, 0]),
            ConstKind::WideInt(words) => self.wide_int(ty, words, true),
            &ConstKind::Float(bits) => self.scalar(ty, bits),
            ConstKind::Null => self.put(match types[ty] {
                TypeKind::Pointer { .. } => "null",
                TypeKind::Token => "none",
                _ => "zeroinitializer",
            }),
            ConstKind::Undef => self.put("undef"),
            ConstKind::Poison => self.put("poison"),
            ConstKind::Aggregate(members) => match types.struct_body(ty) {
                Some(body) => self.braced(body.packed, members, Self::typed),
                None => self.sequence(ty, members.iter().copied(), Self::typed),
            },
            ConstKind::Data(bytes) => self.data(ty, bytes),
            &ConstKind::Splat(lane) => self.splat(ty, lane),
            ConstKind::Expr(expr) => self.expression(ty, expr),
            &ConstKind::BlockAddress { function, block } => {
                self.put("blockaddress(").value(function.into()).put(", ");
                match self.speller.locals(function) {
                    Some((body, numbering)) => _ = self.within(body, numbering).value(block.into()),
                    None => _ = self.put(MISSING),
                }
                self.put(")")
            }
            &ConstKind::DsoLocalEquivalent(global) => self.put("dso_local_equivalent ").value(global.into()),
            &ConstKind::NoCfi(global) => self.put("no_cfi ").value(global.into()),
            ConstKind::PtrAuth(operands) => {
                let stated = operands.iter().rposition(|&operand| !self.module.is_zero(operand)).unwrap_or(0).max(1);
                self.put("ptrauth (").typed_list(operands.get(..=stated).unwrap_or(operands)).put(")")
            }
            ConstKind::InlineAsm(asm) => self.inline_asm(asm),
        }
    }

    /// A float, or an integer of at most 64 bits.
    #[inline]
    fn scalar(&mut self, ty: Type, [low, high]: [u64; 2]) -> &mut Self {
        match self.module.types[ty] {
            TypeKind::Int(1) => self.put(if low == 0 { "false" } else { "true" }),
            TypeKind::Int(bits @ 1..=64) | TypeKind::Byte(bits @ 1..=64) => {
                self.number((low << (64 - bits)) as i64 >> (64 - bits))
            }
            TypeKind::Float(FloatKind::Half) => self.put("0xH").hex(low, 4),
            TypeKind::Float(FloatKind::BFloat) => self.put("0xR").hex(low, 4),
            TypeKind::Float(FloatKind::Float) => self.double(float::widen(low as u32)),
            TypeKind::Float(FloatKind::Double) => self.double(low),
            TypeKind::Float(FloatKind::X86Fp80) => self.put("0xK").hex(high, 4).hex(low, 16),
            TypeKind::Float(FloatKind::Fp128) => self.put("0xL").hex(low, 16).hex(high, 16),
            TypeKind::Float(FloatKind::PpcFp128) => self.put("0xM").hex(low, 16).hex(high, 16),
            _ => self.number(low),
        }
    }

    /// Six decimal digits if they are exact, else the bits.
    fn double(&mut self, bits: u64) -> &mut Self {
        let value = f64::from_bits(bits);
        let mut buffer = [0; 16];
        let unused = Some(&mut buffer[..]).and_then(|mut rest| write!(rest, "{value:.5e}").ok().map(|()| rest.len()));
        let decimal = buffer[..buffer.len() - unused.unwrap_or(0)].to_str().ok();
        match decimal.filter(|text| text.parse() == Ok(value)).and_then(|text| text.split_once('e')) {
            Some((digits, exponent)) => {
                let (sign, exponent) = exponent.strip_prefix('-').map_or(("0e+", exponent), |rest| ("0e-", rest));
                self.put(digits).put(sign).put_if(exponent.len() < 2, "0").put(exponent)
            }
            None => self.put("0x").hex(bits, 16),
        }
    }

    /// An integer of any width, from words with the least significant first.
    pub(super) fn wide_int(&mut self, ty: Type, words: &[u64], signed: bool) -> &mut Self {
        let halves = words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
        let mut number = BigInt::from(BigUint::new(halves.collect()));
        if let TypeKind::Int(bits) | TypeKind::Byte(bits) = self.module.types[ty]
            && signed
            && number.bits() == u64::from(bits)
        {
            number -= BigInt::from(1) << bits;
        }
        self.put(number.to_str_radix(10))
    }

    /// The members of an array or a vector.
    fn sequence<T>(
        &mut self,
        ty: Type,
        members: impl Iterator<Item = T>,
        print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let (open, close) = if self.module.types.lanes(ty).is_some() { ("<", ">") } else { ("[", "]") };
        self.put(open).list(members, print).put(close)
    }

    fn data(&mut self, ty: Type, bytes: &[u8]) -> &mut Self {
        let types = &self.module.types;
        let (Some(element), Some(count)) = (types.member(ty, 0), types.member_count(ty)) else {
            return self.put(MISSING);
        };
        if words::is_string(types, ty) {
            return self.put("c").quoted(bytes);
        }
        let size = (bytes.len() as u64).checked_div(count).unwrap_or(1).max(1) as usize;
        let elements = bytes.chunks_exact(size).map(|bytes| bytes.iter().rfold(0, |bits, &b| bits << 8 | u64::from(b)));
        self.sequence(ty, elements, |p, bits| p.ty(element).put(" ").scalar(element, [bits, 0]))
    }

    fn splat(&mut self, ty: Type, lane: Value) -> &mut Self {
        match self.module.types.lanes(ty).filter(|_| self.version.lacks(Feature::Splat)) {
            _ if self.module.is_zero(lane) => self.put("zeroinitializer"),
            Some((lanes, false)) if lanes <= MAX_EXPANDED_LANES => self.sequence(ty, 0..lanes, |p, _| p.typed(lane)),
            Some((lanes, scalable)) => {
                let filler = if self.version.lacks(Feature::Poison) { " undef, " } else { " poison, " };
                self.put("shufflevector (").ty(ty).put(" insertelement (").ty(ty).put(filler).typed(lane);
                self.put(", i32 0), ").ty(ty).put(filler).put("<").put_if(scalable, "vscale x ");
                self.number(lanes).put(" x i32> zeroinitializer)")
            }
            None => self.put("splat (").typed(lane).put(")"),
        }
    }

    fn expression(&mut self, ty: Type, expr: &Expr) -> &mut Self {
        self.operation(expr.op, expr.flags);
        if let Some(InRange::Offsets { start, end }) = expr.in_range {
            self.put(" inrange(").number(start).put(", ").number(end).put(")");
        }
        self.put(" (");
        if let Some(InRange::Index(marked)) = expr.in_range
            && let Op::Gep { source } = expr.op
        {
            self.ty(source).put(", ").list(expr.operands.iter().enumerate(), |p, (position, &operand)| {
                p.put_if(position == marked as usize + 1, "inrange ").typed(operand)
            })
        } else {
            self.plain_operands(expr.op, ty, &expr.operands)
        }
        .put(")")
    }

    fn inline_asm(&mut self, asm: &InlineAsm) -> &mut Self {
        self.put("asm ").put_if(asm.side_effects, "sideeffect ").put_if(asm.align_stack, "alignstack ");
        self.put_if(asm.dialect == AsmDialect::Intel, "inteldialect ").put_if(asm.unwinds, "unwind ");
        self.quoted(&asm.text).put(", ").quoted(&asm.constraints)
    }
}
