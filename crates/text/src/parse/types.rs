//! Types and their definitions.

use pointee_ir::limits::{MAX_INTEGER_BITS, MAX_NESTING, MAX_TYPE_PARTS};
use pointee_ir::{Feature, Signature, StructBody, TargetType, Type, TypeKind};

use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::scope::quote;
use super::{Result, fail};

impl Parser<'_, '_> {
    /// Any type but `void`.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let first = self.token;
        match self.type_or_void()? {
            Type::VOID => fail(first, "only the result of a function can be `void`"),
            ty => Ok(ty),
        }
    }

    pub fn type_or_void(&mut self) -> Result<Type> {
        let first = self.token;
        let ty = match (first.kind, first.number) {
            (Kind::IntType, bits @ (1 | 8 | 16 | 32 | 64)) => {
                self.advance();
                self.module.types.int(bits as u32)
            }
            _ if self.eat_word("ptr") => {
                self.permit(first, Feature::OpaqueByDefault, "")?;
                let space = self.address_space()?.unwrap_or(0);
                if self.at(Kind::Star) {
                    return fail(self.token, "`ptr` is a pointer already, and takes no `*`");
                }
                self.module.types.opaque_pointer(space)
            }
            _ => self.other_type()?,
        };
        if matches!(self.token.kind, Kind::Star | Kind::Paren) || self.word() == b"addrspace" {
            self.suffixes(first, ty)
        } else {
            Ok(ty)
        }
    }

    /// The pointers and parameter lists after a type.
    fn suffixes(&mut self, first: Token, mut ty: Type) -> Result<Type> {
        loop {
            let space = self.address_space()?;
            ty = if space.is_some() || self.at(Kind::Star) {
                if matches!(ty, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN) {
                    return fail(self.token, format!("nothing can point to {}", self.spell(ty)));
                }
                self.expect(Kind::Star)?;
                self.module.pointer_to(ty, space.unwrap_or(0))
            } else if self.at(Kind::Paren) {
                self.nested(|p| p.signature(ty))?
            } else {
                return Ok(ty);
            };
            self.within_limits(first, ty)?;
        }
    }

    fn within_limits(&self, first: Token, ty: Type) -> Result<Type> {
        let extent = self.module.types.extent(ty);
        if extent.depth > MAX_NESTING || extent.parts > MAX_TYPE_PARTS {
            let limits = format!("{MAX_NESTING} levels or {MAX_TYPE_PARTS} parts");
            return fail(first, format!("this type has more than {limits}"));
        }
        Ok(ty)
    }

    fn other_type(&mut self) -> Result<Type> {
        let first = self.token;
        let kind = match (first.kind, self.word()) {
            (Kind::Local | Kind::LocalNumber, _) => return self.named_type(),
            (Kind::Word, b"void") => return self.simple(Type::VOID),
            (Kind::Word, b"label") => return self.simple(Type::LABEL),
            (Kind::Word, b"metadata") => return self.simple(Type::METADATA),
            (Kind::Word, b"token") => return self.simple(Type::TOKEN),
            (Kind::Word, b"float") => return self.simple(Type::FLOAT),
            (Kind::Word, b"double") => return self.simple(Type::DOUBLE),
            (Kind::Word, b"x86_mmx") => {
                self.require(first, Feature::X86Mmx).and_then(|()| self.simple(TypeKind::X86Mmx))?
            }
            (Kind::Word, b"x86_amx") => {
                self.require(first, Feature::X86Amx).and_then(|()| self.simple(TypeKind::X86Amx))?
            }
            (Kind::Word, b"target") => self.nested(Self::target_type)?,
            (Kind::IntType, _) => TypeKind::Int(self.width(first.number)?),
            (Kind::Word, [b'b', digits @ ..]) if let Some(bits) = decimal(digits) => {
                self.require(first, Feature::ByteTypes)?;
                TypeKind::Byte(self.width(bits)?)
            }
            _ if self.at_struct() => TypeKind::Struct(self.nested(Self::struct_body)?),
            (Kind::Bracket, _) => self.nested(Self::array_type)?,
            (Kind::Angle, _) => self.nested(Self::vector_type)?,
            _ => TypeKind::Float(self.keyword("a type")?),
        };
        self.within_limits(first, self.module.types.intern(kind))
    }

    fn simple<T>(&mut self, ty: T) -> Result<T> {
        self.advance();
        Ok(ty)
    }

    fn width(&mut self, bits: u64) -> Result<u32> {
        match u32::try_from(bits) {
            Ok(bits @ 1..=MAX_INTEGER_BITS) => self.simple(bits),
            _ => fail(self.token, format!("the width of an integer must be from 1 to {MAX_INTEGER_BITS}")),
        }
    }

    fn named_type(&mut self) -> Result<Type> {
        let token = self.take();
        let Some(slot) = self.scope.types.get(&self.name(token)) else {
            return fail(token, format!("expected a type, but none is called {}", quote(token.text(self.source))));
        };
        let ty = self.scope.type_slots[slot].get().copied();
        ty.map_or_else(|| fail(token, "only a struct can be used before its definition"), Ok)
    }

    /// Whether the braces of a struct's type or value come next.
    pub fn at_struct(&mut self) -> bool {
        self.at(Kind::Brace) || self.at(Kind::Angle) && self.peek().kind == Kind::Brace
    }

    /// The members of a struct's type or value. Returns whether it is packed.
    pub fn braced(&mut self, member: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let packed = self.eat(Kind::Angle);
        self.expect(Kind::Brace)?;
        self.list(Kind::CloseBrace, member)?;
        if packed {
            self.expect(Kind::CloseAngle)?;
        }
        Ok(packed)
    }

    fn struct_body(&mut self) -> Result<StructBody> {
        let mut fields = Vec::new();
        let packed = self.braced(|p| p.ty().map(|field| fields.push(field)))?;
        Ok(StructBody { fields: fields.into(), packed })
    }

    /// `N x T` and the closing bracket.
    fn elements(&mut self, max: u64, close: Kind) -> Result<(u64, Type)> {
        let count = self.unsigned(max)?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(close)?;
        Ok((count, element))
    }

    fn array_type(&mut self) -> Result<TypeKind> {
        self.advance();
        let (length, element) = self.elements(u64::MAX, Kind::CloseBracket)?;
        Ok(TypeKind::Array { element, length })
    }

    fn vector_type(&mut self) -> Result<TypeKind> {
        self.advance();
        let scalable = self.eat_feature("vscale", Feature::ScalableVectors)?;
        if scalable {
            self.expect_word("x")?;
        }
        let count = self.token;
        match self.elements(u32::MAX.into(), Kind::CloseAngle)? {
            (0, _) => fail(count, "a vector needs at least one lane"),
            (lanes, element) => Ok(TypeKind::Vector { element, lanes: lanes as u32, scalable }),
        }
    }

    fn target_type(&mut self) -> Result<TypeKind> {
        self.eat_feature("target", Feature::TargetTypes)?;
        self.parenthesized(|p| {
            let (name, mut types, mut integers) = (p.string()?, Vec::new(), Vec::new());
            while p.eat(Kind::Comma) {
                if p.at_integer() || !integers.is_empty() {
                    integers.push(p.unsigned32()?);
                } else {
                    types.push(p.type_or_void()?);
                }
            }
            Ok(TypeKind::Target(Box::new(TargetType { name, types: types.into(), integers: integers.into() })))
        })
    }

    fn signature(&mut self, result: Type) -> Result<Type> {
        let mut params = Vec::new();
        let variadic = self.parameters(|p| {
            params.push(p.ty()?);
            p.eat(Kind::LocalNumber);
            Ok(())
        })?;
        Ok(self.module.types.intern(TypeKind::Function(Signature { result, params: params.into(), variadic })))
    }

    /// A list in parentheses that may end in `...`. Returns whether it does.
    #[inline]
    pub fn parameters(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let mut variadic = false;
        self.expect(Kind::Paren)?;
        self.list(Kind::CloseParen, |p| {
            variadic = p.eat(Kind::Ellipsis);
            if variadic && !p.at(Kind::CloseParen) {
                return p.unexpected("`)`");
            }
            if variadic { Ok(()) } else { item(p) }
        })?;
        Ok(variadic)
    }

    /// `%name = type`. Returns the name, and whether a struct follows.
    pub fn type_head(&mut self) -> Result<(Token, bool)> {
        let name = self.take();
        self.expect(Kind::Equals)?;
        self.expect_word("type")?;
        Ok((name, self.word() == b"opaque" || self.at_struct()))
    }

    /// Defines the type in a slot of the scope, which holds it already if it is a struct.
    pub fn type_definition(&mut self, slot: usize) -> Result<()> {
        self.type_head()?;
        let slot = &self.scope.type_slots[slot];
        match slot.get() {
            Some(_) if self.eat_word("opaque") => {}
            Some(&ty) => _ = self.module.types.define_struct(ty, self.struct_body()?),
            None => _ = slot.set(self.ty()?),
        }
        Ok(())
    }

    /// A type for a message.
    #[cold]
    pub fn spell(&self, ty: Type) -> String {
        quote(crate::spell_type(self.module, ty).as_bytes())
    }
}

fn decimal(digits: &[u8]) -> Option<u64> {
    std::str::from_utf8(digits).ok()?.parse().ok()
}
