//! Blocks of constants. A constant may use later ones of its block.

use pointee_bitstream::{Block, BlockInfo};
use pointee_ir::limits::{MAX_CONSTANT_PARTS, MAX_NESTING};
use pointee_ir::typing::{self, TypeError};
use pointee_ir::{
    AsmDialect, BinaryOp, ConstKind, Expr, Feature, FloatKind, Global, InRange, InlineAsm, IntPredicate, Module, Op,
    Type, TypeKind, Value, Vocabulary,
};

use super::record::{Operands, each_record, text, unknown, word};
use super::values::{Values, pending};
use super::{Context, Findings};
use crate::codes::constant as code;
use crate::encoding::{decode_flags, decode_signed};
use crate::error::Result;
use crate::read::dialect::note_operation;

/// Reads a block of constants into the numbering.
pub fn read(
    block: Block<'_>,
    info: &BlockInfo,
    context: Context<'_>,
    values: &mut Values<'_>,
    findings: &mut Findings,
) -> Result {
    let first = values.next_id();
    let mut reader = ConstantReader { context, module: context.module, values, findings, ty: Type::I32 };
    let mut waiting = Vec::new();
    each_record(block, info, |record| {
        let mut operands = Operands(record.operands);
        if record.code == code::SET_TYPE {
            reader.ty = context.ty(operands.next()?)?;
            let has_constants = ![Type::VOID, Type::LABEL, Type::METADATA].contains(&reader.ty);
            ensure!(has_constants && context.module.types.signature(reader.ty).is_none(), "this type has no constants");
            return Ok(());
        }
        let id = reader.values.next_id();
        let value = match reader.scalar(record.code, operands)? {
            Some(value) => value,
            None => {
                let mut kind = reader.compound(record.code, operands)?;
                if !reader.substitute(&mut kind)? {
                    waiting.resize(id - first, None);
                    waiting.push(Some(kind));
                    pending(id as u64)?
                } else {
                    reader.intern(reader.ty, kind)?
                }
            }
        };
        reader.values.push(value, reader.ty);
        Ok(())
    })?;
    reader.resolve(first, waiting).map_err(|error| error.at(block.range().start))
}

/// A range of byte offsets.
pub fn offset_range(bits: u64, operands: &mut Operands<'_>) -> Result<(i64, i64)> {
    if bits <= 64 {
        return Ok((operands.signed()?, operands.signed()?));
    }
    let lengths = operands.next()?;
    let mut offset = |length| match operands.take(length)? {
        [] => Ok(0),
        [low, high @ ..] if high.iter().all(|&word| decode_signed(word) == decode_signed(*low) >> 63) => {
            Ok(decode_signed(*low))
        }
        _ => bail!("an offset has more than 64 bits"),
    };
    Ok((offset(lengths & 0xffff_ffff)?, offset(lengths >> 32)?))
}

/// The operation that a code stands for on operands of a type.
#[inline]
pub fn binary_op(module: &Module, code: u64, ty: Type) -> Result<Op> {
    let op: BinaryOp = word(code, "binary operation")?;
    if module.types.float_kind(module.types.scalar(ty)).is_none() {
        return Ok(Op::Binary(op));
    }
    op.on_floats().map(Op::Binary).ok_or_else(|| unknown("floating-point operation", code))
}

/// The comparison that a predicate belongs to.
#[inline]
pub fn comparison(predicate: u64) -> Result<Op> {
    IntPredicate::from_code(predicate).map_or_else(|| word(predicate, "predicate").map(Op::FCmp), |p| Ok(Op::ICmp(p)))
}

struct ConstantReader<'a, 'v> {
    context: Context<'a>,
    module: &'a Module,
    values: &'a mut Values<'v>,
    findings: &'a mut Findings,
    /// The type of the constants being read.
    ty: Type,
}

/// Decoding records.
impl ConstantReader<'_, '_> {
    /// The constant, if it is a number or zero.
    fn scalar(&mut self, code: u32, mut operands: Operands<'_>) -> Result<Option<Value>> {
        let (module, ty) = (self.module, self.ty);
        let scalar = &module.types[module.types.scalar(ty)];
        if let TypeKind::Int(bits) | TypeKind::Byte(bits) = *scalar {
            self.context.spend(bits as usize / 8)?;
        }
        Ok(Some(match (code, scalar) {
            (code::NULL, _) => module.zero(ty),
            (code::INT, TypeKind::Int(_)) | (code::BYTE, TypeKind::Byte(_)) => module.int(ty, operands.signed()?),
            (code::WIDE_INT, TypeKind::Int(_)) | (code::WIDE_BYTE, TypeKind::Byte(_)) => {
                self.context.integer(ty, operands.0)?
            }
            (code::FLOAT, &TypeKind::Float(kind)) => {
                let first = u128::from(operands.next()?);
                let bits = match kind {
                    FloatKind::X86Fp80 => first << 16 | u128::from(operands.next()? & 0xffff),
                    _ => first | u128::from(operands.or_zero()) << 64,
                };
                module.float_from_bits(ty, bits & u128::MAX >> (128 - kind.bits()))
            }
            (code::INT | code::WIDE_INT | code::BYTE | code::WIDE_BYTE | code::FLOAT, _) => {
                bail!("a number does not fit its type")
            }
            _ => return Ok(None),
        }))
    }

    /// Any other constant, with each operand pending.
    fn compound(&mut self, code: u32, mut operands: Operands<'_>) -> Result<ConstKind> {
        let all = |ids: &[u64]| ids.iter().map(|&id| pending(id)).collect::<Result<Box<[Value]>>>();
        let dating = &mut self.findings.dating;
        Ok(match code {
            code::UNDEF => ConstKind::Undef,
            code::POISON => {
                dating.note(Feature::Poison);
                ConstKind::Poison
            }
            code::AGGREGATE => ConstKind::Aggregate(all(operands.0)?),
            code::STRING | code::C_STRING | code::DATA => self.data(operands.0, code == code::C_STRING)?,
            code::PTR_AUTH | code::PTR_AUTH_DEACTIVATED => {
                dating.note(Feature::SignedPointers);
                ConstKind::PtrAuth(all(operands.take(if code == code::PTR_AUTH { 4 } else { 5 })?)?)
            }
            code::BLOCK_ADDRESS => {
                let (function, block) = (self.global(&mut operands)?, operands.next()?);
                let block = pointee_ir::Block::at(block.min(u32::MAX.into()) as usize);
                self.findings.block_addresses.push((function, block));
                ConstKind::BlockAddress { function, block }
            }
            code::DSO_LOCAL_EQUIVALENT => {
                dating.note(Feature::DsoLocalEquivalent);
                ConstKind::DsoLocalEquivalent(self.global(&mut operands)?)
            }
            code::NO_CFI => {
                dating.note(Feature::NoCfi);
                ConstKind::NoCfi(self.global(&mut operands)?)
            }
            code::ASM_WITHOUT_DIALECT | code::ASM_WITHOUT_UNWIND | code::ASM_WITHOUT_TYPE | code::ASM => {
                ConstKind::InlineAsm(Box::new(self.assembly(code, operands)?))
            }
            _ => ConstKind::Expr(Box::new(self.expression(code, operands)?)),
        })
    }

    /// A global after its type.
    fn global(&self, operands: &mut Operands<'_>) -> Result<Global> {
        let (_, id) = (operands.next()?, operands.next()?);
        self.values.defined(id)?.value.as_global().ok_or_else(|| invalid!("value {id} is not a global"))
    }

    fn data(&self, elements: &[u64], terminated: bool) -> Result<ConstKind> {
        let types = &self.module.types;
        let (TypeKind::Array { element, .. } | TypeKind::Vector { element, .. }) = types[self.ty] else {
            bail!("packed data is neither an array nor a vector")
        };
        let size = match types[element] {
            TypeKind::Int(bits @ (8 | 16 | 32 | 64)) | TypeKind::Byte(bits @ (8 | 16 | 32 | 64)) => bits as usize / 8,
            TypeKind::Float(kind) if kind.bits() <= 64 => kind.bits() as usize / 8,
            _ => bail!("packed data has elements that cannot be packed"),
        };
        let count = elements.len() + usize::from(terminated);
        ensure!(types.member_count(self.ty) == Some(count as u64), "packed data does not have its type's length");
        let mut bytes = vec![0; count * size];
        if size == 1 {
            bytes.iter_mut().zip(elements).for_each(|(byte, &element)| *byte = element as u8);
        } else {
            for (bytes, element) in bytes.chunks_exact_mut(size).zip(elements) {
                bytes.copy_from_slice(&element.to_le_bytes()[..size]);
            }
        }
        Ok(ConstKind::Data(bytes.into()))
    }

    fn assembly(&mut self, code: u32, mut operands: Operands<'_>) -> Result<InlineAsm> {
        let signature =
            if code == code::ASM { self.context.ty(operands.next()?)? } else { self.context.pointee(self.ty)? };
        self.context.signature(signature)?;
        let bits = operands.next()?;
        let [side_effects, align_stack, intel, unwinds] = [0, 1, 2, 3].map(|bit| bits >> bit & 1 == 1);
        if unwinds {
            self.findings.dating.note(Feature::UnwindingAsm);
        }
        let dialect = if intel { AsmDialect::Intel } else { AsmDialect::Att };
        let (text, constraints) = (text(operands.counted()?), text(operands.counted()?));
        Ok(InlineAsm { signature, text, constraints, side_effects, align_stack, dialect, unwinds })
    }

    fn expression(&mut self, code: u32, mut operands: Operands<'_>) -> Result<Expr> {
        let (op, ids, flags): (_, &[u64], _) = match (code, operands.0) {
            (code::UNARY, &[0, value, ..]) => (Op::FNeg, &[value], 0),
            (code::BINARY, &[op, left, right, ref flags @ ..]) => {
                (binary_op(self.module, op, self.ty)?, &[left, right], Operands(flags).or_zero())
            }
            (code::CAST, &[op, _, value, ..]) => (Op::Cast(word(op, "cast")?), &[value], 0),
            (code::SELECT, _) => (Op::Select, operands.take(3)?, 0),
            (code::EXTRACT_ELEMENT, &[_, vector, .., index]) => (Op::ExtractElement, &[vector, index], 0),
            (code::INSERT_ELEMENT, &[vector, element, .., index]) => (Op::InsertElement, &[vector, element, index], 0),
            (code::SHUFFLE, &[left, right, mask, ..]) | (code::RESIZING_SHUFFLE, &[_, left, right, mask, ..]) => {
                (Op::ShuffleVector, &[left, right, mask], 0)
            }
            (code::COMPARE, &[_, left, right, predicate, ..]) => (comparison(predicate)?, &[left, right], 0),
            (code::GEP | code::GEP_PLAIN | code::GEP_INBOUNDS | code::GEP_IN_RANGE | code::GEP_IN_RANGE_INDEX, _) => {
                return self.gep(code, operands);
            }
            _ => bail!("constant record {code} with {} operands is not known", operands.len()),
        };
        let operands = ids.iter().map(|&id| pending(id)).collect::<Result<_>>()?;
        Ok(Expr { op, flags: decode_flags(op, flags), operands, in_range: None })
    }

    fn gep(&mut self, code: u32, mut operands: Operands<'_>) -> Result<Expr> {
        let has_flags = !matches!(code, code::GEP_PLAIN | code::GEP_INBOUNDS);
        let stated = (has_flags || operands.len() % 2 == 1).then(|| self.context.ty(operands.next()?)).transpose()?;
        let mut flags = if has_flags { operands.next()? } else { (code == code::GEP_INBOUNDS).into() };
        let in_range = match code {
            code::GEP_IN_RANGE_INDEX => {
                self.findings.dating.note(Feature::InRangeIndex);
                let index = (flags >> 1) as u32;
                flags &= 1;
                Some(InRange::Index(index))
            }
            code::GEP_IN_RANGE => {
                self.findings.dating.note(Feature::InRangeOffsets);
                let (start, end) = offset_range(operands.next()?, &mut operands)?;
                Some(InRange::Offsets { start, end })
            }
            _ => None,
        };
        let (pairs @ &[[base_type, _], ..], []) = operands.0.as_chunks() else {
            bail!("a getelementptr lacks an operand")
        };
        let source = stated.map_or_else(|| self.context.pointee(self.context.ty(base_type)?), Ok)?;
        let op = Op::Gep { source };
        let operands = pairs.iter().map(|&[_, id]| pending(id)).collect::<Result<_>>()?;
        Ok(Expr { op, flags: decode_flags(op, flags), operands, in_range })
    }
}

/// Putting constants together.
impl ConstantReader<'_, '_> {
    /// Replaces the pending operands that are ready, and returns whether all are.
    fn substitute(&self, kind: &mut ConstKind) -> Result<bool> {
        for operand in kind.operands_mut() {
            let Some(id) = operand.as_pending() else { continue };
            match self.values.get(id.index() as u64).filter(|found| found.value.as_pending().is_none()) {
                Some(found) if found.value.is_constant() => *operand = found.value,
                Some(_) => bail!("a constant uses value {}, which is not one", id.index()),
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Makes the constants that waited for later ones, operands first and without recursion.
    fn resolve(&mut self, first: usize, mut waiting: Vec<Option<ConstKind>>) -> Result {
        // Each entry is a constant's number, its kind, and how many of its operands have been visited.
        let mut stack = Vec::new();
        for index in 0..waiting.len() {
            stack.extend(waiting[index].take().map(|kind| (first + index, kind, 0)));
            while let Some((id, mut kind, visited)) = stack.pop() {
                if let Some(operand) = kind.operands().get(visited) {
                    let operand = operand.as_pending().map(|operand| operand.index());
                    stack.push((id, kind, visited + 1));
                    let waits = |id: usize| Some((id, waiting.get_mut(id.checked_sub(first)?)?.take()?, 0));
                    stack.extend(operand.and_then(waits));
                } else {
                    ensure!(self.substitute(&mut kind)?, "constant {id} uses itself or an undefined value");
                    let value = self.intern(self.values.defined(id as u64)?.ty, kind)?;
                    self.values.set(id, value);
                }
            }
        }
        Ok(())
    }

    fn intern(&mut self, ty: Type, mut kind: ConstKind) -> Result<Value> {
        let module = self.module;
        match &mut kind {
            ConstKind::Aggregate(members) => {
                let fits = |(index, &member)| module.types.member(ty, index) == Some(module.constant_type(member));
                let complete = module.types.member_count(ty) == Some(members.len() as u64);
                ensure!(complete && (0..).zip(&*members).all(fits), "an aggregate's members do not fit its type");
            }
            ConstKind::Expr(expr) => {
                let type_at = |index: usize| module.constant_type(expr.operands[index]);
                match typing::result_type(module, expr.op, &expr.operands, type_at) {
                    Err(TypeError::Stated) => {}
                    result => {
                        ensure!(result? == ty, "a constant `{}` does not have its stated type", expr.op.keyword())
                    }
                }
                note_operation(&mut self.findings.dating, expr.op, expr.flags);
                if let Some(versions) = expr.op.constant_versions() {
                    self.findings.dating.note(versions);
                }
            }
            ConstKind::PtrAuth(operands) if operands.get(4).is_some_and(|&symbol| module.is_zero(symbol)) => {
                *operands = operands[..4].into();
            }
            _ => {}
        }
        let value = module.constants.intern(ty, kind);
        let extent = module.constants.extent(value);
        ensure!(extent.depth <= MAX_NESTING, "a constant nests deeper than {MAX_NESTING}");
        ensure!(extent.parts <= MAX_CONSTANT_PARTS, "a constant has more than {MAX_CONSTANT_PARTS} parts");
        Ok(value)
    }
}
