//! Constants.

use std::ops::Range;

use pointee_ir::limits::MAX_CONSTANT_PARTS;
use pointee_ir::{Block, ConstKind, Expr, Feature, Flags, Global, InRange, Module, Op, Type, TypeKind, Value};

use super::instruction::Operands;
use super::lexer::{Kind, Token};
use super::outline::Sort;
use super::parser::Parser;
use super::scope::quote;
use super::{Result, fail};
use crate::{spell_type, words};

/// A mention of a global, with the type that the text gives it.
pub struct GlobalUse {
    token: Token,
    global: Global,
    stated: Type,
    /// Whether this is the type of one of its blocks, which shares only the address space.
    of_block: bool,
}

impl GlobalUse {
    #[inline]
    pub fn check(&self, module: &Module, source: &[u8]) -> Result<()> {
        let mut actual = module[self.global].ty;
        if self.of_block {
            actual = module.pointer_to(Type::I8, module.types.address_space(actual).unwrap_or(0));
        }
        if actual == self.stated { Ok(()) } else { mismatch(module, source, self.token.into(), actual, self.stated) }
    }
}

#[cold]
pub fn mismatch<T>(module: &Module, source: &[u8], span: Range<usize>, actual: Type, wanted: Type) -> Result<T> {
    let [actual, wanted] = [actual, wanted].map(|ty| quote(spell_type(module, ty).as_bytes()));
    let what = quote(&source[span.clone()]);
    fail(span, format!("expected a value of type {wanted}, but {what} has type {actual}"))
}

impl Parser<'_, '_> {
    pub fn typed_constant(&mut self) -> Result<(Value, Type)> {
        let ty = self.ty()?;
        Ok((self.constant(ty)?, ty))
    }

    #[inline]
    pub fn constant(&mut self, ty: Type) -> Result<Value> {
        let token = self.token;
        let number = match (token.kind, self.word()) {
            (Kind::Global | Kind::GlobalNumber, _) => return self.global_of_type(ty, false).map(Value::from),
            (Kind::Unsigned | Kind::Negative, _) => token.number,
            // These differ in their first letter.
            (Kind::Word, word @ (b"null" | b"true" | b"false" | b"poison" | b"undef")) => word[0].into(),
            _ => return self.nested(|p| p.new_constant(ty)),
        };
        if let Some(&value) = self.caches.constants.get(&(ty, number, token.kind)) {
            self.advance();
            return Ok(value);
        }
        let value = self.new_constant(ty)?;
        self.caches.constants.insert((ty, number, token.kind), value);
        Ok(value)
    }

    fn new_constant(&mut self, ty: Type) -> Result<Value> {
        let (first, module) = (self.token, self.module);
        let kind = match (first.kind, &module.types[ty]) {
            (_, TypeKind::Function(_) | TypeKind::Label) => return self.no_value_of(ty),
            (Kind::Local | Kind::LocalNumber, _) => {
                return fail(first, "expected a constant, found a value that is local to a function");
            }
            (Kind::Unsigned, TypeKind::Int(_) | TypeKind::Byte(_)) => {
                return Ok(module.int_from_words(ty, &[self.take().number], false));
            }
            (Kind::Negative | Kind::BigInt, TypeKind::Int(_) | TypeKind::Byte(_)) => return self.integer(ty),
            (Kind::Float, &TypeKind::Float(kind)) => return Ok(module.float_from_bits(ty, self.float(kind)?)),
            (Kind::Brace | Kind::Angle, TypeKind::Struct(_) | TypeKind::Named(_)) => self.struct_value(ty)?,
            (Kind::Bracket, &TypeKind::Array { element, length }) => {
                self.sequence(element, length, Kind::CloseBracket)?
            }
            (Kind::Angle, &TypeKind::Vector { element, lanes, scalable: false }) => {
                self.sequence(element, lanes.into(), Kind::CloseAngle)?
            }
            (Kind::Word, _) => return self.word_constant(ty),
            _ => return self.no_value_of(ty),
        };
        self.intern(first, ty, kind)
    }

    fn no_value_of<T>(&self, ty: Type) -> Result<T> {
        self.unexpected(&format!("a value of type {}", self.spell(ty)))
    }

    fn intern(&self, first: Token, ty: Type, kind: ConstKind) -> Result<Value> {
        let value = self.module.constants.intern(ty, kind);
        if self.module.constants.extent(value).parts > MAX_CONSTANT_PARTS {
            return fail(first, format!("this constant has more than {MAX_CONSTANT_PARTS} parts"));
        }
        Ok(value)
    }

    fn word_constant(&mut self, ty: Type) -> Result<Value> {
        let (first, module, word) = (self.token, self.module, self.word());
        let (fits, feature) = match word {
            b"true" | b"false" => (ty == Type::I1, None),
            b"null" | b"blockaddress" => (module.types.is_pointer(ty), None),
            b"none" => (ty == Type::TOKEN, None),
            b"undef" | b"zeroinitializer" => (ty != Type::METADATA, None),
            b"poison" => (ty != Type::METADATA, Some(Feature::Poison)),
            b"c" => (words::is_string(&module.types, ty), None),
            b"splat" => (module.types.lanes(ty).is_some(), Some(Feature::Splat)),
            b"dso_local_equivalent" => (true, Some(Feature::DsoLocalEquivalent)),
            b"no_cfi" => (true, Some(Feature::NoCfi)),
            b"ptrauth" => (true, Some(Feature::SignedPointers)),
            _ => {
                let Some((value, actual)) = self.expression()? else { return self.no_value_of(ty) };
                return self.of_type(first, actual, ty).map(|()| value);
            }
        };
        if !fits {
            return self.no_value_of(ty);
        }
        if let Some(feature) = feature {
            self.require(first, feature)?;
        }
        self.advance();
        let kind = match word {
            b"true" => ConstKind::Int(1),
            b"undef" => ConstKind::Undef,
            b"poison" => ConstKind::Poison,
            b"c" => {
                let bytes = Vec::from(self.string()?);
                self.count_members(first, bytes.len() as u64, module.types.member_count(ty))?;
                if bytes.is_empty() { ConstKind::Null } else { ConstKind::Data(bytes.into()) }
            }
            b"splat" => ConstKind::Splat(self.parenthesized(|p| p.member(module.types.scalar(ty)))?),
            b"blockaddress" => self.parenthesized(|p| p.block_address(ty))?,
            b"dso_local_equivalent" => ConstKind::DsoLocalEquivalent(self.global_of_type(ty, false)?),
            b"no_cfi" => ConstKind::NoCfi(self.global_of_type(ty, false)?),
            b"ptrauth" => self.parenthesized(|p| p.signed_pointer(ty))?,
            _ => return Ok(module.zero(ty)),
        };
        self.intern(first, ty, kind)
    }

    /// Fails unless what starts at `first` has the type that is wanted.
    #[inline]
    pub fn of_type(&self, first: Token, actual: Type, wanted: Type) -> Result<()> {
        if actual == wanted { Ok(()) } else { mismatch(self.module, self.source, self.since(first), actual, wanted) }
    }

    pub fn global(&mut self) -> Result<Global> {
        if !matches!(self.token.kind, Kind::Global | Kind::GlobalNumber) {
            return self.unexpected("the name of a global");
        }
        let token = self.take();
        self.scope.globals.get(&self.name(token)).map_or_else(|| self.undefined(token), Ok)
    }

    fn global_of_type(&mut self, stated: Type, of_block: bool) -> Result<Global> {
        let token = self.token;
        let global = self.global()?;
        let mention = GlobalUse { token, global, stated, of_block };
        if global.index() < self.module.global_bound() {
            mention.check(self.module, self.source)?;
        } else {
            self.harvest.unchecked.push(mention);
        }
        Ok(global)
    }

    /// The type before a member of an aggregate.
    fn member_type(&mut self, wanted: Type) -> Result<()> {
        let first = self.token;
        if self.ty()? == wanted {
            return Ok(());
        }
        fail(self.since(first), format!("expected a member of type {}", self.spell(wanted)))
    }

    fn member(&mut self, ty: Type) -> Result<Value> {
        self.member_type(ty)?;
        self.constant(ty)
    }

    fn count_members(&self, first: Token, count: u64, wanted: Option<u64>) -> Result<()> {
        match wanted {
            Some(wanted) if wanted != count => fail(first, format!("expected {wanted} members, found {count}")),
            _ => Ok(()),
        }
    }

    fn struct_value(&mut self, ty: Type) -> Result<ConstKind> {
        let first = self.token;
        let body = self.module.types.struct_body(ty);
        let fields = body.map_or(&[][..], |body| &body.fields);
        if body.is_some_and(|body| body.packed) != self.at(Kind::Angle) {
            return self.no_value_of(ty);
        }
        let mut members = Vec::new();
        self.braced(|p| {
            let member = match fields.get(members.len()) {
                Some(&field) => p.member(field)?,
                None => p.typed_constant()?.0,
            };
            members.push(member);
            Ok(())
        })?;
        self.count_members(first, members.len() as u64, Some(fields.len() as u64))?;
        Ok(if members.is_empty() { ConstKind::Null } else { ConstKind::Aggregate(members.into()) })
    }

    /// An array or a vector. Plain numbers are packed as they come, without a constant for each.
    fn sequence(&mut self, element: Type, count: u64, close: Kind) -> Result<ConstKind> {
        let (first, module) = (self.take(), self.module);
        let float = module.types.float_kind(element);
        let bits = float.map(|kind| kind.bits()).or(module.types.int_bits(element));
        let size = bits.filter(|bits| matches!(bits, 8 | 16 | 32 | 64)).map(|bits| bits as usize / 8);
        let (mut packed, mut members, mut found) = (Vec::new(), Vec::new(), 0);
        self.list(close, |p| {
            found += 1;
            p.member_type(element)?;
            if let Some(size) = size.filter(|_| members.is_empty()) {
                let bits = match (p.token.kind, float) {
                    (Kind::Unsigned, None) => Some(p.take().number),
                    (Kind::Negative, None) => Some(p.take().number.wrapping_neg()),
                    (Kind::Float, Some(kind)) => Some(p.float(kind)? as u64),
                    _ => None,
                };
                if let Some(bits) = bits {
                    packed.extend_from_slice(&bits.to_le_bytes()[..size]);
                    return Ok(());
                }
                members.extend(packed.chunks(size).map(|bytes| unpack(module, element, bytes)));
            }
            p.constant(element).map(|member| members.push(member))
        })?;
        self.count_members(first, found, Some(count))?;
        let all_packed = members.is_empty() && found > 0;
        Ok(if all_packed { ConstKind::Data(packed.into()) } else { ConstKind::Aggregate(members.into()) })
    }

    fn signed_pointer(&mut self, ty: Type) -> Result<ConstKind> {
        let mut operands = vec![self.member(ty)?];
        while operands.len() < 2 || operands.len() < 5 && self.at(Kind::Comma) {
            self.expect(Kind::Comma)?;
            if operands.len() == 4 {
                self.require_feature(self.token, Feature::DeactivationSymbols)?;
            }
            operands.push(self.typed_constant()?.0);
        }
        let defaults = [Type::I64, Type::PTR].map(|ty| self.module.zero(ty));
        operands.extend(defaults.get(operands.len() - 2..).unwrap_or_default());
        Ok(ConstKind::PtrAuth(operands.into()))
    }

    fn block_address(&mut self, ty: Type) -> Result<ConstKind> {
        let name = self.token;
        let function = self.global_of_type(ty, true)?;
        self.expect(Kind::Comma)?;
        let block =
            if self.surveys { self.local_name().map(|_| Block::at(0))? } else { self.block_of(name, function)? };
        Ok(ConstKind::BlockAddress { function, block })
    }

    pub fn local_name(&mut self) -> Result<Token> {
        if matches!(self.token.kind, Kind::Local | Kind::LocalNumber) {
            Ok(self.take())
        } else {
            self.unexpected("a label")
        }
    }

    /// The block of any function that the next token names.
    ///
    /// Its body may come later or be with another thread, so it is parsed once more just for its labels.
    pub fn block_of(&mut self, name: Token, function: Global) -> Result<Block> {
        let Some(labels) = self.scope.labels.get(function.index()) else { return self.undefined(name) };
        let labels = labels.get_or_init(|| {
            let mut surveyor = Parser::new(self.module, self.scope);
            surveyor.surveys = true;
            surveyor.seek(self.scope.outline[Sort::Global][function.index()].start);
            surveyor.labels(name, function)
        });
        let label = self.local_name()?;
        let block = labels.as_ref().map_err(Clone::clone)?.get(&self.name(label));
        block.map_or_else(|| fail(label, "the function has no block with this label"), Ok)
    }

    /// A constant expression with its type, if one comes next.
    pub fn expression(&mut self) -> Result<Option<(Value, Type)>> {
        let first = self.token;
        let Some((mut op, flags)) = self.operation()? else { return Ok(None) };
        let Some(versions) = op.constant_versions() else {
            return fail(first, "this instruction cannot be a constant");
        };
        self.require_form(first, versions, "this operation as a constant")?;
        if !matches!(op, Op::Gep { .. } | Op::Binary(_)) && !flags.is_empty() || flags.intersects(Flags::FAST) {
            return fail(first, "this operation takes no flags as a constant");
        }
        let mut in_range = None;
        if matches!(op, Op::Gep { .. }) && self.eat_feature("inrange", Feature::InRangeOffsets)? {
            let (start, end) = self.offset_pair()?;
            in_range = Some(InRange::Offsets { start, end });
        }
        let mut operands = Operands::constants();
        self.expect(Kind::Paren)?;
        let stated = self.shared_operands(&mut op, &mut operands)?;
        if let Some((token, index)) = operands.marked_in_range {
            self.require_feature(token, Feature::InRangeIndex)?;
            in_range = Some(InRange::Index(index));
        }
        self.expect(Kind::CloseParen)?;
        let ty = stated.map_or_else(|| self.result_type(first, op, &operands), Ok)?;
        let expr = Expr { op, flags, operands: operands.values.as_slice().into(), in_range };
        Ok(Some((self.intern(first, ty, ConstKind::Expr(Box::new(expr)))?, ty)))
    }

    /// `(start, end)`
    pub fn offset_pair(&mut self) -> Result<(i64, i64)> {
        let offset = |p: &mut Self| p.bounded(i64::MIN.into(), u64::MAX.into()).map(|offset| offset as i64);
        self.parenthesized(|p| Ok((offset(p)?, p.expect(Kind::Comma).and_then(|()| offset(p))?)))
    }
}

fn unpack(module: &Module, ty: Type, bytes: &[u8]) -> Value {
    let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    match module.types.float_kind(ty) {
        Some(_) => module.float_from_bits(ty, bits.into()),
        None => module.int(ty, bits as i64),
    }
}
