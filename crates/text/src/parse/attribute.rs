//! Attributes and calling conventions.

use std::ops::RangeInclusive;

use num_bigint::Sign;
use pointee_ir::attribute::{
    AttrListData, Captured, Captures, DenormalEnv, Denormals, MemoryEffects, MemoryPlace, ModRef, Shape,
};
use pointee_ir::{
    AttrKind, AttrList, AttrSet, AttrValue, Attribute, Convention, Feature, Value, Vocabulary, convention,
};
use smallvec::SmallVec;

use super::lexer::{Kind, Token};
use super::literal::signed_bits;
use super::parser::Parser;
use super::{Result, fail};
use crate::words;

/// `riscv_vls_cc(N)` for each of these powers of two is a convention of its own, counting from the first.
const RISCV_VLS: (RangeInclusive<u32>, u16) = (5..=16, 112);

/// Where attributes are listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    /// On a parameter, an argument or a result.
    Value,
    /// On a function, a call or a variable, which may name groups.
    Function,
    Group,
}

impl Parser<'_, '_> {
    /// Any number of attributes.
    #[inline]
    pub fn attributes(&mut self, site: Site) -> Result<AttrSet> {
        match self.token.kind {
            Kind::Word | Kind::String => self.attribute_set(site),
            Kind::Group if site == Site::Function => self.attribute_set(site),
            _ => Ok(AttrSet::EMPTY),
        }
    }

    fn attribute_set(&mut self, site: Site) -> Result<AttrSet> {
        let first = self.token;
        let (mut listed, mut groups) = (SmallVec::<Attribute, 4>::new(), SmallVec::<AttrSet, 2>::new());
        loop {
            match self.token.kind {
                // LLVM passes over a group that is not defined.
                Kind::Group if site == Site::Function => groups.extend(self.scope.groups.numbered(self.take().number)),
                Kind::String => {
                    let key = self.string()?;
                    let value = if self.eat(Kind::Equals) { self.string()? } else { Default::default() };
                    listed.push(Attribute::String { key, value });
                }
                Kind::Word if let Some(kind) = AttrKind::from_keyword(self.word()) => {
                    listed.push(Attribute::Known(kind, self.attribute(kind, site)?));
                }
                _ => break,
            }
        }
        if listed.is_empty() && groups.len() < 2 {
            return Ok(groups.pop().unwrap_or_default());
        }
        let (attrs, text) = (&self.module.attrs, &self.source[self.since(first)]);
        let all = listed.into_iter().chain(groups.iter().flat_map(|&group| attrs[group].iter().cloned()));
        Ok(*self.caches.sets.entry(text).or_insert_with(|| attrs.set(all)))
    }

    /// The list of the function's, the result's and then each parameter's set.
    pub fn attribute_list(&mut self, sets: SmallVec<AttrSet, 8>) -> AttrList {
        if sets.iter().all(|&set| set == AttrSet::EMPTY) {
            return AttrList::EMPTY;
        }
        let attrs = &self.module.attrs;
        let intern = |sets: &SmallVec<_, 8>| {
            attrs.list(AttrListData { function: sets[0], result: sets[1], params: sets[2..].to_vec() })
        };
        *self.caches.lists.entry(sets).or_insert_with_key(intern)
    }

    /// `attributes #N = { … }`
    pub fn group_definition(&mut self) -> Result<(Token, AttrSet)> {
        self.advance();
        if !self.at(Kind::Group) {
            return self.unexpected("the number of a group, as in `#0`");
        }
        let number = self.take();
        self.expect(Kind::Equals)?;
        self.expect(Kind::Brace)?;
        let set = self.attributes(Site::Group)?;
        if set == AttrSet::EMPTY || !self.eat(Kind::CloseBrace) {
            return self.unexpected("an attribute");
        }
        Ok((number, set))
    }

    fn attribute(&mut self, kind: AttrKind, site: Site) -> Result<AttrValue> {
        let keyword = self.take();
        // Later versions still read the attributes that they have replaced.
        self.require(keyword, kind.versions().onwards())?;
        self.harvest.evidence.dating.note(kind.versions());
        if site != Site::Value && matches!(kind, AttrKind::ReadNone | AttrKind::ReadOnly | AttrKind::WriteOnly) {
            self.harvest.evidence.dating.note(Feature::MemoryFlags);
        }
        Ok(match kind.shape() {
            Shape::Flag if kind == AttrKind::DeadOnReturn && self.at(Kind::Paren) => {
                self.require_feature(keyword, Feature::SizedDeadOnReturn)?;
                AttrValue::Int(self.parenthesized(|p| p.unsigned(u64::MAX - 1))?)
            }
            Shape::Flag => AttrValue::None,
            Shape::Int => AttrValue::Int(self.attribute_number(kind, site)?),
            Shape::Type => match Feature::of_stated_type(kind) {
                Some(spellings) if !self.at(Kind::Paren) => {
                    self.require_feature(keyword, spellings.bare)?;
                    AttrValue::None
                }
                Some(spellings) => {
                    self.require_feature(keyword, spellings.stated)?;
                    AttrValue::Type(self.parenthesized(Self::ty)?)
                }
                None => AttrValue::Type(self.parenthesized(Self::ty)?),
            },
            Shape::Range => self.parenthesized(Self::range)?,
            Shape::RangeList => self.parenthesized(|p| {
                let mut ranges = vec![p.offset_pair()?];
                while p.eat(Kind::Comma) {
                    ranges.push(p.offset_pair()?);
                }
                Ok(AttrValue::RangeList(ranges.into()))
            })?,
        })
    }

    fn range(&mut self) -> Result<AttrValue> {
        let first = self.token;
        let ty = self.ty()?;
        let Some(bits) = self.module.types.int_bits(ty) else { return fail(first, "expected an integer type") };
        let bound = |p: &mut Self| -> Result<Value> {
            let (token, number) = (p.token, p.big_integer()?);
            let needed = if number.sign() == Sign::Minus { signed_bits(&number) } else { number.bits() };
            if needed > bits.into() {
                fail(token, "this bound does not fit the type")
            } else {
                Ok(p.int_constant(ty, &number))
            }
        };
        let start = bound(self)?;
        self.expect(Kind::Comma)?;
        Ok(AttrValue::Range(start, bound(self)?))
    }

    fn attribute_number(&mut self, kind: AttrKind, site: Site) -> Result<u64> {
        let alignment = |p: &mut Self| p.align().map(|align| align.bytes());
        match kind {
            AttrKind::Align | AttrKind::AlignStack if site == Site::Group => {
                self.expect(Kind::Equals).and_then(|()| alignment(self))
            }
            AttrKind::Align if !self.at(Kind::Paren) => alignment(self),
            AttrKind::UwTable if !self.at(Kind::Paren) => Ok(words::DEFAULT_UNWIND_TABLE),
            _ => self.parenthesized(|p| match kind {
                AttrKind::Align => p
                    .permit(p.token, Feature::ParenthesizedAlign, "parentheses after `align`")
                    .and_then(|()| alignment(p)),
                AttrKind::AlignStack => alignment(p),
                AttrKind::UwTable => {
                    p.require_feature(p.token, Feature::UnwindTableKinds)?;
                    p.one_of(words::UNWIND_TABLES)
                }
                AttrKind::AllocSize | AttrKind::VScaleRange => {
                    let high = p.unsigned32()?;
                    let default = if kind == AttrKind::AllocSize { u32::MAX } else { high };
                    let low = if p.eat(Kind::Comma) { p.unsigned32()? } else { default };
                    Ok(u64::from(high) << 32 | u64::from(low))
                }
                AttrKind::AllocKind => p.alloc_kind(),
                AttrKind::NoFpClass => p.float_classes(),
                AttrKind::Memory => p.memory_effects(),
                AttrKind::Captures => p.captures(),
                AttrKind::DenormalFpEnv => p.denormal_env(),
                _ => p.unsigned(u64::MAX),
            }),
        }
    }

    fn one_of(&mut self, table: &[(&str, u64)]) -> Result<u64> {
        let Some(number) = lookup(table, self.word()) else { return self.unexpected(&choices(table)) };
        self.advance();
        Ok(number)
    }

    fn alloc_kind(&mut self) -> Result<u64> {
        let token = self.token;
        let kinds = self.string()?;
        let bits =
            kinds.split(|&byte| byte == b',').try_fold(0, |bits, kind| Some(bits | lookup(words::ALLOC_KINDS, kind)?));
        bits.map_or_else(|| fail(token, format!("expected a list of {}", choices(words::ALLOC_KINDS))), Ok)
    }

    fn float_classes(&mut self) -> Result<u64> {
        if self.at_integer() {
            return self.bounded(1, words::ALL_FLOAT_CLASSES.into()).map(|mask| mask as u64);
        }
        let mut mask = self.one_of(words::FLOAT_CLASSES)?;
        while !self.at(Kind::CloseParen) {
            mask |= self.one_of(words::FLOAT_CLASSES)?;
        }
        Ok(mask)
    }

    fn memory_effects(&mut self) -> Result<u64> {
        const ACCESS: &str = "`none`, `read`, `write` or `readwrite`";
        let (mut effects, mut has_place) = (MemoryEffects::everywhere(ModRef::None), false);
        loop {
            let token = self.token;
            effects = match self.eat_field_name() {
                Some(name) if *name == *b"target_mem" => {
                    self.require(token, Feature::AllTargetMemory)?;
                    has_place = true;
                    let access = self.keyword(ACCESS)?;
                    effects.with(MemoryPlace::Target0, access).with(MemoryPlace::Target1, access)
                }
                Some(name) => {
                    let place = MemoryPlace::from_keyword(&name).filter(|_| !name.is_empty());
                    let Some(place) = place else { return fail(token, "expected a part of memory, such as `argmem`") };
                    self.require(token, place.versions())?;
                    has_place = true;
                    effects.with(place, self.keyword(ACCESS)?)
                }
                None if has_place => return self.unexpected("a part of memory, since the default access comes first"),
                None => MemoryEffects::everywhere(self.keyword(ACCESS)?),
            };
            if !self.eat(Kind::Comma) {
                return Ok(effects.0);
            }
        }
    }

    fn captures(&mut self) -> Result<u64> {
        // What has been listed for everything else, and then for the result.
        let mut lists = SmallVec::<Option<Captured>, 2>::from(&[None]);
        loop {
            let token = self.token;
            match self.eat_field_name() {
                Some(name) if *name == *b"ret" && lists.len() == 1 => lists.push(None),
                Some(_) => return fail(token, "the only place that `captures` can name is `ret`, once"),
                None => {}
            }
            let token = self.token;
            let none = (self.word() == b"none").then(Captured::empty);
            let Some(component) = none.or(Captured::from_keyword(self.word())) else {
                return self.unexpected("`none`, `address`, `address_is_null`, `provenance` or `read_provenance`");
            };
            self.advance();
            let last = lists.len() - 1;
            if lists[last].is_some_and(|before| before.is_empty() || component.is_empty()) {
                return fail(token, "`none` must stand alone");
            }
            *lists[last].get_or_insert_default() |= component;
            if !self.eat(Kind::Comma) {
                let (other, returned) = (lists[0].unwrap_or_default(), lists[last].unwrap_or_default());
                return Ok(Captures { returned, other }.to_int());
            }
        }
    }

    fn denormal_env(&mut self) -> Result<u64> {
        let states_default = self.at(Kind::Word) && self.word() != b"float";
        let default = if states_default { self.denormals()? } else { [Denormals::Ieee; 2] };
        let mut float = default;
        if !states_default || self.eat(Kind::Comma) {
            let token = self.token;
            if self.eat_field_name().is_none_or(|name| *name != *b"float") {
                return fail(token, "expected `float:`");
            }
            float = self.denormals()?;
        }
        Ok(DenormalEnv { default, float }.to_int())
    }

    fn denormals(&mut self) -> Result<[Denormals; 2]> {
        const MODE: &str = "`ieee`, `preservesign`, `positivezero` or `dynamic`";
        let results = self.keyword(MODE)?;
        Ok([results, if self.eat(Kind::Bar) { self.keyword(MODE)? } else { results }])
    }

    #[inline]
    pub fn convention(&mut self) -> Result<Convention> {
        const HIGHEST: u64 = 1023;
        let token = self.token;
        let number = match self.word() {
            [] | b"void" | b"ptr" | b"noundef" => 0,
            [b'c', b'c'] | [b'c', b'c', b'0'..=b'9', ..] => {
                self.seek(token.start + 2);
                self.unsigned(HIGHEST)?
            }
            b"riscv_vls_cc" => self.riscv_vector_convention()?,
            _ => self.eat_named(convention::KEYWORDS)?.unwrap_or(0),
        };
        Ok(Convention(number as u16))
    }

    fn riscv_vector_convention(&mut self) -> Result<u64> {
        let (keyword, (powers, first)) = (self.take(), RISCV_VLS);
        self.require(keyword, Feature::VectorLengthConventions)?;
        let length = if self.at(Kind::Paren) { self.parenthesized(Self::unsigned32)? } else { 128 };
        if !length.is_power_of_two() || !powers.contains(&length.ilog2()) {
            return fail(self.since(keyword), "expected a vector length that is a power of two from 32 to 65536");
        }
        Ok(u64::from(first) + u64::from(length.ilog2() - powers.start()))
    }
}

fn lookup(table: &[(&str, u64)], word: &[u8]) -> Option<u64> {
    table.iter().find(|(name, _)| name.as_bytes() == word).map(|&(_, number)| number)
}

fn choices(table: &[(&str, u64)]) -> String {
    table.iter().map(|(name, _)| format!("`{name}`")).collect::<Vec<_>>().join(" or ")
}
