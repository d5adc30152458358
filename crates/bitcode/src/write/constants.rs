//! The block of constants.

use foldhash::{HashMap, HashSet};
use pointee_bitstream::Writer;
use pointee_ir::{
    AsmDialect, Block, Body, ConstData, ConstKind, Expr, Feature, FloatKind, Global, InRange, InlineAsm, Module, Op,
    SecondaryMap, Type, TypeKind, Value, Vocabulary,
};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::numbering::Numbering;
use crate::Error;
use crate::codes::constant as code;
use crate::encoding::{Encoding, encode_flags, encode_signed};
use crate::error::Result;

pub fn write(numbering: &Numbering<'_>, writer: &mut Writer<'_>) -> Result {
    let module = numbering.module;
    let mut encoder = Encoder { numbering, module, record: Vec::new(), block_numbers: HashMap::default() };
    let mut current_type = None;
    for &constant in numbering.constants.order().iter().chain(numbering.near_constants.order()) {
        let ty = module.constants[constant].ty;
        if current_type.replace(ty) != Some(ty) {
            writer.record(code::SET_TYPE, &[numbering.types.number(ty)]);
        }
        encoder.record.clear();
        let code = encoder.constant(constant.into(), &module.constants[constant])?;
        writer.record(code, &encoder.record);
    }
    Ok(())
}

/// The words of an integer, each with its sign in the lowest bit.
pub fn signed_words(module: &Module, value: Value) -> SmallVec<u64, 2> {
    match module.constants.get(value).map(|constant| (&module.types[constant.ty], &constant.kind)) {
        Some((_, ConstKind::WideInt(words))) => words.iter().map(|&word| encode_signed(word as i64)).collect(),
        Some((&(TypeKind::Int(bits) | TypeKind::Byte(bits)), &ConstKind::Int(word))) => {
            SmallVec::from([encode_signed((word << (64 - bits)) as i64 >> (64 - bits))])
        }
        _ => SmallVec::from([0]),
    }
}

/// For each function, the others whose bodies hold the address of one of its blocks. A linker that loads
/// functions on demand must load those with it.
pub fn block_address_users(numbering: &Numbering<'_>) -> HashMap<Global, Vec<Global>> {
    let module = numbering.module;
    let mut users: HashMap<_, Vec<_>> = HashMap::default();
    let is_address = |&constant: &_| matches!(module.constants[constant].kind, ConstKind::BlockAddress { .. });
    if module.dialect.version.lacks(Encoding::BlockAddressUsers) || !numbering.constants.order().iter().any(is_address)
    {
        return users;
    }
    let addressed = |(user, body): (Global, &Body)| (user, addressed_functions(module, body));
    for (user, functions) in module.par_bodies().map(addressed).collect::<Vec<_>>() {
        for function in functions.into_iter().filter(|&function| function != user) {
            users.entry(function).or_default().push(user);
        }
    }
    users
}

/// The functions whose blocks a body holds the address of.
fn addressed_functions(module: &Module, body: &Body) -> HashSet<Global> {
    let mut pending: Vec<_> = body.insts().flat_map(|inst| body.operands(inst)).filter_map(|v| v.as_const()).collect();
    let (mut seen, mut functions) = (HashSet::default(), HashSet::default());
    while let Some(constant) = pending.pop() {
        match &module.constants[constant].kind {
            &ConstKind::BlockAddress { function, .. } => _ = functions.insert(function),
            kind if kind.operands().is_empty() || !seen.insert(constant) => {}
            kind => pending.extend(kind.operands().iter().filter_map(|operand| operand.as_const())),
        }
    }
    functions
}

struct Encoder<'a> {
    numbering: &'a Numbering<'a>,
    module: &'a Module,
    record: Vec<u64>,
    block_numbers: HashMap<Global, SecondaryMap<Block, u64>>,
}

impl Encoder<'_> {
    fn values(&mut self, values: &[Value]) {
        self.record.extend(values.iter().map(|&value| self.numbering.value(value)));
    }

    fn typed_values(&mut self, values: &[Value]) {
        self.record
            .extend(values.iter().flat_map(|&value| [self.numbering.type_of(value), self.numbering.value(value)]));
    }

    /// Fills the record, and returns its code.
    fn constant(&mut self, value: Value, &ConstData { ty, ref kind }: &ConstData) -> Result<u32> {
        Ok(match kind {
            ConstKind::Undef => code::UNDEF,
            ConstKind::Poison => code::POISON,
            ConstKind::Null | ConstKind::Int(0) => code::NULL,
            ConstKind::Aggregate(_) | ConstKind::Data(_) if self.module.types.member_count(ty) == Some(0) => code::NULL,
            ConstKind::Int(_) | ConstKind::WideInt(_) => {
                self.record.extend(signed_words(self.module, value));
                let is_byte = matches!(self.module.types[ty], TypeKind::Byte(_));
                let (narrow, wide) = if is_byte { (code::BYTE, code::WIDE_BYTE) } else { (code::INT, code::WIDE_INT) };
                if self.record.len() == 1 { narrow } else { wide }
            }
            &ConstKind::Float([low, high]) => {
                match self.module.types.float_kind(ty) {
                    Some(FloatKind::X86Fp80) => self.record.extend([high << 48 | low >> 16, low & 0xffff]),
                    Some(FloatKind::Fp128 | FloatKind::PpcFp128) => self.record.extend([low, high]),
                    _ => self.record.push(low),
                }
                code::FLOAT
            }
            // A number with the type of a vector.
            &ConstKind::Splat(lane) => {
                self.module.constants.get(lane).map_or(Ok(code::UNDEF), |d| self.constant(lane, d))?
            }
            ConstKind::Aggregate(members) => {
                self.values(members);
                code::AGGREGATE
            }
            ConstKind::Data(bytes) => self.data(ty, bytes),
            ConstKind::Expr(expr) => self.expression(ty, expr)?,
            &ConstKind::BlockAddress { function, block } => {
                self.typed_values(&[function.into()]);
                let order = self.module.body(function).map_or(&[][..], |body| &body.order);
                let number_all = || order.iter().copied().zip(0..).collect();
                self.record.push(self.block_numbers.entry(function).or_insert_with(number_all)[block]);
                code::BLOCK_ADDRESS
            }
            &ConstKind::DsoLocalEquivalent(global) => {
                self.typed_values(&[global.into()]);
                code::DSO_LOCAL_EQUIVALENT
            }
            &ConstKind::NoCfi(global) => {
                self.typed_values(&[global.into()]);
                code::NO_CFI
            }
            ConstKind::PtrAuth(operands) => {
                self.values(operands);
                if operands.len() == 4 { code::PTR_AUTH } else { code::PTR_AUTH_DEACTIVATED }
            }
            ConstKind::InlineAsm(asm) => self.assembly(asm),
        })
    }

    fn data(&mut self, ty: Type, bytes: &[u8]) -> u32 {
        if let TypeKind::Array { element: Type::I8, .. } = self.module.types[ty] {
            let text = bytes.strip_suffix(&[0]).filter(|text| !text.is_empty());
            self.record.extend(text.unwrap_or(bytes).iter().map(|&byte| u64::from(byte)));
            return if text.is_some() { code::C_STRING } else { code::STRING };
        }
        let size = bytes.len() / self.module.types.member_count(ty).unwrap_or(1) as usize;
        let number = |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
        self.record.extend(bytes.chunks(size.max(1)).map(number));
        code::DATA
    }

    fn assembly(&mut self, asm: &InlineAsm) -> u32 {
        let code = match self.module.dialect.version {
            version if version.lacks(Feature::UnwindingAsm) => code::ASM_WITHOUT_UNWIND,
            version if version.lacks(Feature::AsmElementTypes) => code::ASM_WITHOUT_TYPE,
            _ => code::ASM,
        };
        self.record.extend((code == code::ASM).then(|| self.numbering.types.number(asm.signature)));
        let flags = [asm.side_effects, asm.align_stack, asm.dialect == AsmDialect::Intel, asm.unwinds];
        self.record.push(flags.iter().rfold(0, |bits, &flag| bits << 1 | u64::from(flag)));
        for text in [&asm.text, &asm.constraints] {
            self.record.push(text.len() as u64);
            self.record.extend(text.iter().map(|&byte| u64::from(byte)));
        }
        code
    }

    fn expression(&mut self, ty: Type, expr: &Expr) -> Result<u32> {
        let flags = encode_flags(expr.op, expr.flags);
        // The code, the operand before the values, which of them follow their type, and the operand after them.
        let (code, before, typed, after): (_, _, &[usize], _) = match expr.op {
            Op::Gep { source } => return Ok(self.gep(source, flags, expr)),
            Op::FNeg => (code::UNARY, Some(0), &[], None),
            Op::Binary(op) => (code::BINARY, Some(op.code()), &[], (flags != 0).then_some(flags)),
            Op::Cast(op) => (code::CAST, Some(op.code()), &[0], None),
            Op::ICmp(predicate) => (code::COMPARE, None, &[0], Some(predicate.code().into())),
            Op::FCmp(predicate) => (code::COMPARE, None, &[0], Some(predicate.code().into())),
            Op::Select => (code::SELECT, None, &[], None),
            Op::ExtractElement => (code::EXTRACT_ELEMENT, None, &[0, 1], None),
            Op::InsertElement => (code::INSERT_ELEMENT, None, &[2], None),
            Op::ShuffleVector if self.module.constant_type(expr.operands[0]) == ty => (code::SHUFFLE, None, &[], None),
            Op::ShuffleVector => (code::RESIZING_SHUFFLE, None, &[0], None),
            op => return Err(Error::unwritable(format_args!("it has no record for a constant `{}`", op.keyword()))),
        };
        self.record.extend(before.map(u64::from));
        for (position, &operand) in expr.operands.iter().enumerate() {
            if typed.contains(&position) { self.typed_values(&[operand]) } else { self.values(&[operand]) }
        }
        self.record.extend(after);
        Ok(code)
    }

    fn gep(&mut self, source: Type, flags: u64, expr: &Expr) -> u32 {
        self.record.push(self.numbering.types.number(source));
        let code = match expr.in_range {
            Some(InRange::Index(index)) => {
                self.record.push(u64::from(index) << 1 | flags & 1);
                code::GEP_IN_RANGE_INDEX
            }
            Some(InRange::Offsets { start, end }) => {
                let space = self.module.types.address_space(self.module.constant_type(expr.operands[0]));
                let bits = self.module.data_layout().pointer(space.unwrap_or(0)).index_bits;
                let ends = [start, end].map(|offset| self.module.int(self.module.types.int(bits), offset));
                self.record.push(flags);
                encode_range(self.module, ends, &mut self.record);
                code::GEP_IN_RANGE
            }
            None if self.module.dialect.version.has(Encoding::GepFlags) => {
                self.record.push(flags);
                code::GEP
            }
            None if flags == 0 => code::GEP_PLAIN,
            None => code::GEP_INBOUNDS,
        };
        self.typed_values(&expr.operands);
        code
    }
}

/// The width and the ends of a range of integers.
pub fn encode_range(module: &Module, ends: [Value; 2], record: &mut Vec<u64>) {
    let bits = module.types.int_bits(module.constant_type(ends[0])).unwrap_or(0);
    let [start, end] = ends.map(|end| signed_words(module, end));
    record.push(bits.into());
    if bits > 64 {
        record.push(start.len() as u64 | (end.len() as u64) << 32);
    }
    record.extend(start.into_iter().chain(end));
}
