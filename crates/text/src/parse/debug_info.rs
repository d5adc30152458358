//! The fields of debug-info nodes, read by their schema.

use bstr::ByteSlice;
use num_bigint::{BigInt, Sign};
use pointee_ir::debug::dwarf::{self, DW_OP_consts};
use pointee_ir::debug::flags::{DIFlagMainSubprogram, DISPFlagDefinition, DISPFlagMainSubprogram};
use pointee_ir::debug::{FieldSpec, FieldType};
use pointee_ir::limits::MAX_INTEGER_BITS;
use pointee_ir::vocabulary::Names;
use pointee_ir::{Feature, Field, Md, NodeKind, Type, Vocabulary, Word};

use super::lexer::{Kind, Token};
use super::literal::signed_bits;
use super::parser::Parser;
use super::scope::quote;
use super::{Result, fail};
use crate::words;

/// The fields of one node so far.
struct Fields {
    kind: NodeKind,
    slots: [Word; NodeKind::MAX_FIELDS],
    /// A bit for each slot that the text has stated.
    stated: u32,
    /// What a subprogram's old fields say, and which of those bits they have stated.
    old_flags: (u64, u64),
    /// The integers of any width.
    wide: Vec<(Field, Token, BigInt)>,
}

impl Fields {
    fn states(&self, field: Field) -> bool {
        self.kind.slot(field).is_some_and(|slot| self.stated >> slot & 1 == 1)
    }

    fn word(&self, field: Field) -> Word {
        self.kind.slot(field).map_or(Word::NULL, |slot| self.slots[slot])
    }

    fn set(&mut self, field: Field, word: Word) {
        self.kind.slot(field).into_iter().for_each(|slot| self.slots[slot] = word);
    }
}

impl Parser<'_, '_> {
    /// The parentheses after `keyword`, as the definition of `md`.
    pub fn debug_node(&mut self, keyword: Token, kind: NodeKind, distinct: bool, md: Md) -> Result<()> {
        let (specs, slots) = (kind.fields(), [Word::NULL; NodeKind::MAX_FIELDS]);
        let mut fields = Fields { kind, slots, stated: 0, old_flags: (DISPFlagDefinition, 0), wide: Vec::new() };
        let mut next = 0;
        self.expect(Kind::Paren)?;
        self.list(Kind::CloseParen, |p| {
            if !p.at(Kind::Label) {
                return p.unexpected("the name of a field");
            }
            let label = p.take();
            let name = &*label.content(p.source);
            // Printers keep the schema's order, so the search starts after the last field.
            let found = (next..specs.len()).chain(0..next).find(|&slot| specs[slot].field.keyword().as_bytes() == name);
            let slot = match found {
                Some(slot) => p.require(label, specs[slot].versions).map(|()| slot)?,
                None => match p.old_field(label, name, &mut fields)? {
                    Some(slot) => slot,
                    None => return Ok(()),
                },
            };
            if fields.stated >> slot & 1 == 1 {
                return stated_twice(label);
            }
            fields.slots[slot] = p.field(&specs[slot], &mut fields)?;
            fields.stated |= 1 << slot;
            next = slot + 1;
            Ok(())
        })?;
        for (slot, spec) in specs.iter().enumerate().filter(|&(slot, _)| fields.stated >> slot & 1 == 0) {
            if spec.required {
                return lacks(keyword, kind, spec.field);
            }
            if spec.default != 0 {
                fields.slots[slot] = self.number_word(spec.default);
            }
        }
        self.finish_node(keyword, distinct, &mut fields)?;
        self.harvest.metadata.define_slots(md, kind, distinct, &fields.slots[..specs.len()]);
        Ok(())
    }

    /// A field that the schema has under another name. Returns its slot, unless it has been read here.
    fn old_field(&mut self, label: Token, name: &[u8], fields: &mut Fields) -> Result<Option<usize>> {
        let (mask, bits) = match (fields.kind, name) {
            (kind, _)
                if let Some(&(field, _, old_name)) =
                    words::RENAMED_FIELDS.iter().find(|row| row.1.as_bytes() == name)
                    && let Some(slot) = kind.slot(field) =>
            {
                self.require(label, kind.fields()[slot].versions)?;
                self.require(label, old_name)?;
                return Ok(Some(slot));
            }
            (NodeKind::Module, b"isysroot" | b"sysroot") => {
                self.require(label, Feature::ModuleSysroots)?;
                return self.string().map(|_| None);
            }
            (NodeKind::CompileUnit, b"gnuPubnames") => {
                self.require(label, Feature::GnuPubnames)?;
                let word = self.boolean().map(|gnu| self.number_word(gnu.into()))?;
                fields.set(Field::NameTableKind, word);
                return Ok(None);
            }
            (NodeKind::Subprogram, b"virtuality") => {
                (words::VIRTUALITY_MASK, self.named(dwarf::VIRTUALITIES, dwarf::DW_VIRTUALITY_pure_virtual)?)
            }
            (NodeKind::Subprogram, _)
                if let Some(&(_, bit)) = words::SUBPROGRAM_BOOLS.iter().find(|(old, _)| old.as_bytes() == name) =>
            {
                (bit, if self.boolean()? { bit } else { 0 })
            }
            (kind, _) => return fail(label, format!("a `!{}` has no field {}", kind.keyword(), quote(name))),
        };
        let (flags, stated) = fields.old_flags;
        fields.old_flags = (flags & !mask | bits, stated | mask);
        if stated & mask == 0 { Ok(None) } else { stated_twice(label) }
    }

    #[inline]
    fn number_word(&mut self, number: u64) -> Word {
        if number == 0 { Word::NULL } else { self.harvest.metadata.number(number) }
    }

    #[inline]
    fn field(&mut self, spec: &FieldSpec, fields: &mut Fields) -> Result<Word> {
        let (token, kind) = (self.token, fields.kind);
        let number = match spec.ty {
            FieldType::Unsigned(max) => self.unsigned(max)?,
            FieldType::Size if self.at_integer() => self.unsigned(u64::MAX)?,
            FieldType::Bool => self.boolean()?.into(),
            FieldType::Signed => self.bounded(i32::MIN.into(), i32::MAX.into())? as u64,
            FieldType::Named(names, max) => self.named(names, max)?,
            FieldType::Flags(names) => {
                let mut bits = self.named(names, u32::MAX.into())?;
                while self.eat(Kind::Bar) {
                    bits |= self.named(names, u32::MAX.into())?;
                }
                if spec.field == Field::Flags && kind == NodeKind::Subprogram {
                    self.move_main_subprogram(token, &mut bits, fields);
                }
                bits
            }
            FieldType::Text if !self.at(Kind::String) => return self.unexpected("a string"),
            FieldType::Text if token.end - token.start > 2 || spec.zero_counts => {
                return Ok(self.metadata_string().into());
            }
            FieldType::Text if (kind, spec.field) == (NodeKind::GlobalVariable, Field::Name) => {
                return fail(token, "the name of a global variable cannot be empty");
            }
            FieldType::Text => return self.string().map(|_| Word::NULL),
            FieldType::BigInt => {
                fields.wide.push((spec.field, token, self.big_integer()?));
                0
            }
            FieldType::Operands => {
                let elements = self.elements_in_braces()?;
                return Ok(if elements.is_empty() {
                    Word::NULL
                } else {
                    self.harvest.metadata.add_tuple(elements).into()
                });
            }
            FieldType::Node if kind == NodeKind::GenericSubrange && self.at_integer() => {
                let numbers = [DW_OP_consts, self.signed()? as u64];
                return Ok(self.harvest.metadata.add_expression(&numbers).into());
            }
            FieldType::Bound if self.at_integer() => {
                let least = if spec.field == Field::Count { -1 } else { i64::MIN };
                let bound = self.bounded(least.into(), i64::MAX.into())?;
                return Ok(self.metadata_value(self.module.int(Type::I64, bound as i64)).into());
            }
            FieldType::Node | FieldType::Size | FieldType::Bound => return self.reference_field(spec, kind),
        };
        Ok(if spec.zero_counts { self.harvest.metadata.number(number) } else { self.number_word(number) })
    }

    #[inline]
    fn reference_field(&mut self, spec: &FieldSpec, kind: NodeKind) -> Result<Word> {
        let token = self.token;
        if spec.ty == FieldType::Size {
            self.require_feature(token, Feature::ComputedSizes)?;
        }
        let word = self.metadata_or_null()?;
        if word == Word::NULL && (!spec.nullable || (kind, spec.field) == (NodeKind::Subrange, Field::Count)) {
            return fail(token, format!("the field `{}` cannot be null", spec.field.keyword()));
        }
        Ok(word)
    }

    /// Memory has a main program's flag where the newer versions do.
    fn move_main_subprogram(&self, first: Token, bits: &mut u64, fields: &mut Fields) {
        let is_named = || self.source[self.since(first)].contains_str("MainSubprogram");
        if *bits & DIFlagMainSubprogram != 0 && is_named() {
            *bits &= !DIFlagMainSubprogram;
            fields.old_flags.0 |= DISPFlagMainSubprogram;
        }
    }

    /// Stores integers of any width, in at least 64 bits, once it is known whether they have a sign.
    fn finish_wide(&mut self, fields: &mut Fields) -> Result<()> {
        let signed = fields.word(Field::IsUnsigned) == Word::NULL;
        for (field, token, number) in std::mem::take(&mut fields.wide) {
            let negative = number.sign() == Sign::Minus;
            let bits = if signed { signed_bits(&number) } else { number.bits() }.max(64);
            if negative && !signed {
                return fail(token, "an unsigned enumerator cannot be negative");
            } else if bits > MAX_INTEGER_BITS.into() {
                return fail(token, "this integer is too long");
            }
            if bits > 64 {
                self.require_feature(token, Feature::WideEnumerators)?;
            }
            let value = self.int_constant(self.module.types.int(bits as u32), &number);
            fields.set(field, self.metadata_value(value).into());
        }
        Ok(())
    }

    fn boolean(&mut self) -> Result<bool> {
        let value = self.eat_word("true");
        if value || self.eat_word("false") { Ok(value) } else { self.unexpected("`true` or `false`") }
    }

    /// One of `names`, or a number up to `max`.
    #[inline]
    fn named(&mut self, names: Names, max: u64) -> Result<u64> {
        match self.eat_named(names)? {
            Some(number) => Ok(number),
            None if self.at_integer() => self.unsigned(max),
            None => self.unexpected(&format!("a number or a name such as `{}`", names.0[1].keyword)),
        }
    }

    /// The rules that span several fields.
    #[inline]
    fn finish_node(&mut self, keyword: Token, distinct: bool, fields: &mut Fields) -> Result<()> {
        let kind = fields.kind;
        let needs = |field| if fields.states(field) { Ok(()) } else { lacks(keyword, kind, field) };
        let must_be_distinct = match kind {
            NodeKind::AssignId => true,
            NodeKind::CompileUnit => {
                if fields.states(Field::SourceLanguageName) && fields.states(Field::Language) {
                    return fail(keyword, "a unit has either `language` or `sourceLanguageName`");
                }
                let by_name = fields.states(Field::SourceLanguageName) || fields.states(Field::SourceLanguageVersion);
                needs(if by_name { Field::SourceLanguageName } else { Field::Language })?;
                true
            }
            NodeKind::Subprogram => self.finish_subprogram(keyword, fields)?,
            NodeKind::File if fields.states(Field::ChecksumKind) || fields.states(Field::Checksum) => {
                needs(Field::ChecksumKind).and_then(|()| needs(Field::Checksum)).map(|()| false)?
            }
            _ if !fields.wide.is_empty() => self.finish_wide(fields).map(|()| false)?,
            NodeKind::GlobalVariable if !fields.states(Field::Name) => {
                self.require_feature(keyword, Feature::NamelessGlobals).map(|()| false)?
            }
            NodeKind::Subrange if !fields.states(Field::Count) => {
                self.require_feature(keyword, Feature::SubrangeBounds).map(|()| false)?
            }
            _ => false,
        };
        if distinct || !must_be_distinct {
            return Ok(());
        }
        let is_modern = kind == NodeKind::AssignId || fields.states(Field::SpFlags) || fields.states(Field::Unit);
        if is_modern || !self.module.dialect.is_typed() || self.rules_lack(Feature::UniquedDefinitions) {
            return fail(keyword, format!("this `!{}` must be `distinct`", kind.keyword()));
        }
        self.require(keyword, Feature::UniquedDefinitions)
    }

    /// Settles `spFlags`. Returns whether the subprogram is a definition.
    fn finish_subprogram(&mut self, keyword: Token, fields: &mut Fields) -> Result<bool> {
        let mut bits = fields.old_flags.0;
        if fields.states(Field::SpFlags) {
            self.require_feature(keyword, Feature::SubprogramFlags)?;
            let stated = self.harvest.metadata.as_number(fields.word(Field::SpFlags)).unwrap_or(0);
            bits = bits & DISPFlagMainSubprogram | stated;
        }
        fields.set(Field::SpFlags, self.number_word(bits));
        Ok(bits & DISPFlagDefinition != 0)
    }
}

fn stated_twice<T>(label: Token) -> Result<T> {
    fail(label, "this field is stated twice")
}

fn lacks(keyword: Token, kind: NodeKind, field: Field) -> Result<()> {
    fail(keyword, format!("this `!{}` needs the field `{}`", kind.keyword(), field.keyword()))
}
