//! Attributes and calling conventions.

use pointee_ir::attribute::{Captured, Captures, DenormalEnv, Denormals, MemoryEffects, MemoryPlace, ModRef};
use pointee_ir::{AttrKind, AttrSet, AttrValue, Attribute, Convention, Feature, Vocabulary, convention};

use super::{MISSING, Printer};
use crate::words;

impl Printer<'_> {
    /// The attributes of a parameter or result, each followed by a space.
    #[inline]
    pub(super) fn attributes(&mut self, set: AttrSet) -> &mut Self {
        if set == AttrSet::EMPTY {
            return self;
        }
        match self.speller.attribute_sets.get(set.index(), || self.aside(|aside| _ = aside.spell_set(set, false))) {
            Some(text) => self.put_cached(text),
            None => self.spell_set(set, false),
        }
    }

    /// The inside of `attributes #N = { … }`.
    pub(super) fn attribute_group(&mut self, set: AttrSet) -> &mut Self {
        self.spell_set(set, true)
    }

    /// ` #N`, unless the set is empty.
    #[inline]
    pub(super) fn group_reference(&mut self, set: AttrSet) -> &mut Self {
        if set == AttrSet::EMPTY {
            return self;
        }
        match self.speller.slots().group(set) {
            Some(number) => self.put(" #").number(number),
            None => self.put(" #").put(MISSING),
        }
    }

    fn spell_set(&mut self, set: AttrSet, in_group: bool) -> &mut Self {
        for attribute in &self.module.attrs[set] {
            match attribute {
                Attribute::String { key, value } => self.quoted(key).quoted_option("=", value),
                Attribute::Known(kind, value) => self.put(kind.keyword()).attribute_value(*kind, value, in_group),
            }
            .put(" ");
        }
        self
    }

    fn attribute_value(&mut self, kind: AttrKind, value: &AttrValue, in_group: bool) -> &mut Self {
        match *value {
            AttrValue::None => self,
            AttrValue::Type(_)
                if Feature::of_stated_type(kind).is_some_and(|spellings| self.version.lacks(spellings.stated)) =>
            {
                self
            }
            AttrValue::Type(ty) => self.put("(").ty(ty).put(")"),
            AttrValue::Range(start, end) => {
                let ty = self.type_of(start);
                self.put("(").ty(ty).put(" ").integer(start, true).put(", ");
                self.integer(end, true).put(")")
            }
            AttrValue::RangeList(ref ranges) => {
                self.put("(").list(ranges, |p, &(start, end)| p.put("(").number(start).put(", ").number(end).put(")"));
                self.put(")")
            }
            AttrValue::Int(number) => match kind {
                AttrKind::Align | AttrKind::AlignStack if in_group => self.put("=").number(number),
                AttrKind::Align => self.put(" ").number(number),
                AttrKind::UwTable if number == words::DEFAULT_UNWIND_TABLE => self,
                AttrKind::UwTable if self.version.lacks(Feature::UnwindTableKinds) => self,
                _ => self.put("(").attribute_number(kind, number).put(")"),
            },
        }
    }

    fn attribute_number(&mut self, kind: AttrKind, number: u64) -> &mut Self {
        let (high, low) = ((number >> 32) as u32, number as u32);
        match kind {
            AttrKind::AllocSize if low == u32::MAX => self.number(high),
            AttrKind::AllocSize | AttrKind::VScaleRange => self.number(high).put(",").number(low),
            AttrKind::AllocKind => self.put("\"").named_bits(words::ALLOC_KINDS, number, ",").put("\""),
            AttrKind::UwTable => self.named_bits(words::UNWIND_TABLES, number, ""),
            AttrKind::NoFpClass => self.named_bits(words::FLOAT_CLASSES, number, " "),
            AttrKind::Memory => self.memory_effects(MemoryEffects(number)),
            AttrKind::Captures => self.captures(Captures::from_int(number)),
            AttrKind::DenormalFpEnv => self.denormal_env(DenormalEnv::from_int(number)),
            _ => self.number(number),
        }
    }

    fn memory_effects(&mut self, effects: MemoryEffects) -> &mut Self {
        let (version, default) = (self.version, effects.at(MemoryPlace::Other));
        // A place that the version lacks is part of another, which says all that there is.
        let differs = |place: &&MemoryPlace| place.versions().contains(version) && effects.at(**place) != default;
        let mut exceptions = MemoryPlace::ALL.iter().filter(differs).peekable();
        if default != ModRef::None || exceptions.peek().is_none() {
            self.put(default.keyword()).put_if(exceptions.peek().is_some(), ", ");
        }
        self.list(exceptions, |p, &place| p.put(place.keyword()).put(": ").put(effects.at(place).keyword()))
    }

    fn captures(&mut self, Captures { returned, other }: Captures) -> &mut Self {
        if returned == other {
            return self.captured(other);
        }
        if !other.is_empty() {
            self.captured(other).put(", ");
        }
        self.put("ret: ").captured(returned)
    }

    fn captured(&mut self, captured: Captured) -> &mut Self {
        self.put_if(captured.is_empty(), "none").list(captured.keywords(), Self::put)
    }

    fn denormal_env(&mut self, DenormalEnv { default, float }: DenormalEnv) -> &mut Self {
        self.denormals(default);
        if float == default { self } else { self.put(", float: ").denormals(float) }
    }

    fn denormals(&mut self, [results, operands]: [Denormals; 2]) -> &mut Self {
        self.put(results.keyword());
        if operands == results { self } else { self.put("|").put(operands.keyword()) }
    }

    /// A convention other than C's, followed by a space.
    #[inline]
    pub(super) fn convention(&mut self, Convention(number): Convention) -> &mut Self {
        if Convention(number) == Convention::C {
            return self;
        }
        match words::spelling(convention::KEYWORDS, number.into(), self.version) {
            Some(keyword) => self.put(keyword),
            None => self.put("cc ").number(number),
        }
        .put(" ")
    }
}
