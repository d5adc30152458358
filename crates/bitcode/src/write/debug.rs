//! The records of nodes. Each is laid out as the newest LLVM has it, and then cut or rearranged for the dialect.

use pointee_bitstream::Writer;
use pointee_ir::debug::FieldType;
use pointee_ir::debug::flags::{
    DIFlagMainSubprogram, DISPFlagDefinition, DISPFlagLocalToUnit, DISPFlagMainSubprogram, DISPFlagOptimized,
    DISPFlagPureVirtual, DISPFlagVirtual,
};
use pointee_ir::{Feature, Field, Location, Module, Node, NodeKind, Type, Value, Version, Vocabulary, Word};
use smallvec::SmallVec;

use super::constants::signed_words;
use super::metadata::MetadataOrder;
use super::numbering::Numbering;
use crate::Error;
use crate::codes::{debug as at, metadata as code};
use crate::encoding::{
    Encoding, FIXED_POINT_PLACE, POINTER_AUTHENTICATION, VERSIONED_LANGUAGE, decode_signed, encode_complemented,
    encode_signed, newest_layout, node_sizes_bit,
};
use crate::error::Result;

const SIZES: [Field; 2] = [Field::Size, Field::Offset];

/// If a node computes its size or offset, the record has both as metadata. These are the ones that are numbers.
#[inline]
pub fn size_constants(module: &Module, node: Node<'_>) -> Option<[Option<Value>; 2]> {
    node.kind.slot(Field::Size)?;
    let words = SIZES.map(|field| node.word(field));
    let computed = words.iter().any(|&word| word != Word::NULL && module.metadata.as_number(word).is_none());
    computed.then(|| words.map(|word| module.metadata.as_number(word).map(|bits| module.int(Type::I64, bits as i64))))
}

/// The operands that end a location's record, where most have none.
#[inline]
pub fn location_extras(location: &Location) -> impl Iterator<Item = u64> {
    let count = if location.atom_group != 0 || location.atom_rank != 0 { 3 } else { location.implicit.into() };
    [location.implicit.into(), location.atom_group, location.atom_rank.into()].into_iter().take(count)
}

pub struct NodeWriter<'a> {
    module: &'a Module,
    order: &'a MetadataOrder<'a>,
    version: Version,
    /// The length of each kind's record, as far as the schema knows.
    lengths: Vec<usize>,
    record: Vec<u64>,
}

impl<'a> NodeWriter<'a> {
    pub fn new(numbering: &'a Numbering<'a>) -> Self {
        let version = numbering.module.dialect.version;
        let length = |kind: &NodeKind| {
            let known = kind.fields().iter().filter(|spec| spec.versions.contains(version));
            known.filter_map(|spec| spec.position).max().map_or(1, |last| usize::from(last) + 1)
        };
        let lengths = NodeKind::ALL.iter().map(length).collect();
        Self { module: numbering.module, order: &numbering.metadata, version, lengths, record: Vec::new() }
    }

    pub fn expression(&mut self, distinct: bool, words: &[Word], writer: &mut Writer<'_>) {
        self.record.clear();
        self.record.push(newest_layout(NodeKind::Expression) << 1 | u64::from(distinct));
        self.record.extend(words.iter().filter_map(|&word| self.module.metadata.as_number(word)));
        writer.record(NodeKind::Expression.code(), &self.record);
    }

    #[inline]
    pub fn location(&mut self, distinct: bool, location: &Location, writer: &mut Writer<'_>) {
        let (scope, inlined_at) = (self.order.number(location.scope), self.order.nullable(location.inlined_at));
        self.record.clear();
        self.record.extend([distinct.into(), location.line.into(), location.column.into(), scope, inlined_at]);
        self.record.extend(location_extras(location));
        writer.record(NodeKind::Location.code(), &self.record);
    }

    pub fn write(&mut self, node: Node<'_>, writer: &mut Writer<'_>) -> Result {
        self.record.clear();
        match node.kind {
            NodeKind::Tuple => {
                self.elements(node);
                writer.record(if node.distinct { code::DISTINCT_TUPLE } else { code::TUPLE }, &self.record);
            }
            NodeKind::Expression => self.expression(node.distinct, node.words(), writer),
            NodeKind::Location => {
                let location = Location::from_node(node).ok_or_else(|| Error::unwritable("a location has no scope"))?;
                self.location(node.distinct, &location, writer);
            }
            kind => {
                self.placed_fields(node)?;
                self.packed_fields(node);
                self.rearrange(node);
                writer.record(kind.code(), &self.record);
            }
        }
        Ok(())
    }

    fn elements(&mut self, tuple: Node<'_>) {
        self.record.extend(tuple.words().iter().map(|word| self.order.nullable(word.reference())));
    }

    /// The fields whose positions the schema gives.
    fn placed_fields(&mut self, node: Node<'_>) -> Result {
        self.record.resize(self.lengths[node.kind as usize], 0);
        self.record[0] = newest_layout(node.kind) << 1 | u64::from(node.distinct);
        let sizes = size_constants(self.module, node);
        for (spec, word) in node.fields() {
            if !spec.versions.contains(self.version) {
                // In LLVM 7 this is `gnuPubnames`.
                if spec.field == Field::NameTableKind && word == Word::small(1) {
                    self.record.push(1);
                    continue;
                }
                let (kind, field) = (node.kind.keyword(), spec.field.keyword());
                return Err(Error::unwritable(format_args!("a {kind} of {} has no `{field}`", self.version)));
            }
            let Some(position) = spec.position else { continue };
            let reference = || self.order.nullable(word.reference());
            self.record[usize::from(position)] = match (spec.ty, sizes) {
                (FieldType::Node | FieldType::Text | FieldType::Bound, _) => reference(),
                (FieldType::Size, Some(sizes)) => {
                    let constant = sizes[usize::from(spec.field == Field::Offset)];
                    constant.map_or_else(reference, |constant| self.order.nullable_value(constant))
                }
                _ => self.module.metadata.as_number(word).unwrap_or(0),
            };
        }
        if sizes.is_some() {
            self.record[0] |= node_sizes_bit(node.kind);
        }
        Ok(())
    }

    fn set(&mut self, position: usize, number: u64) {
        self.record.resize(self.record.len().max(position + 1), 0);
        self.record[position] = number;
    }

    /// The other fields.
    fn packed_fields(&mut self, node: Node<'_>) {
        let module = self.module;
        let present = |field| module.metadata.as_number(node.word(field));
        let has = |field| node.kind.has_field(field, module.dialect.version);
        match node.kind {
            NodeKind::Namespace => self.record[0] |= node.number(Field::ExportSymbols) << 1,
            NodeKind::DerivedType => {
                self.set(at::DERIVED_ADDRESS_SPACE, present(Field::DwarfAddressSpace).map_or(0, |space| space + 1));
                if has(Field::PtrAuthKey) {
                    let parts = POINTER_AUTHENTICATION.iter().map(|&(field, shift, _)| node.number(field) << shift);
                    self.set(at::DERIVED_AUTHENTICATION, parts.sum());
                }
            }
            NodeKind::CompositeType if has(Field::EnumKind) => {
                self.set(at::COMPOSITE_ENUM_KIND, present(Field::EnumKind).unwrap_or(u32::MAX.into()));
            }
            NodeKind::Enumerator => {
                let (width, words) = self.big_int(node.value(Field::Value));
                self.record[0] |= node.number(Field::IsUnsigned) << 1;
                self.record.extend([width, self.order.nullable(node.reference(Field::Name))]);
                self.record.extend(words);
            }
            NodeKind::Label if has(Field::CoroSuspendIdx) => {
                self.record[0] |= node.number(Field::IsArtificial) << 1;
                self.set(at::LABEL_SUSPEND_INDEX, present(Field::CoroSuspendIdx).unwrap_or(u64::MAX));
            }
            NodeKind::CompileUnit => {
                let name = present(Field::SourceLanguageName).map(|name| name | VERSIONED_LANGUAGE);
                self.set(at::UNIT_LANGUAGE, name.unwrap_or(node.number(Field::Language)));
            }
            NodeKind::FixedPointType => {
                for field in [Field::Numerator, Field::Denominator] {
                    let (width, words) = self.big_int(node.value(field));
                    self.record.push(width | (words.len() as u64) << 32);
                    self.record.extend(words);
                }
                if has(Field::File) {
                    let operand = |field| present(field).unwrap_or_else(|| self.order.nullable(node.reference(field)));
                    self.record.extend(FIXED_POINT_PLACE.map(operand));
                }
            }
            NodeKind::Generic => node.node(Field::Operands).into_iter().for_each(|operands| self.elements(operands)),
            _ => {}
        }
    }

    /// The width and words of an integer of any size. Unlike a constant, it is not extended by its sign.
    fn big_int(&self, value: Option<Value>) -> (u64, SmallVec<u64, 2>) {
        let value = value.unwrap_or_else(|| self.module.int(Type::I64, 0));
        let width = self.module.types.int_bits(self.module.constant_type(value)).unwrap_or(64);
        let narrow = self.module.as_unsigned(value).map(|word| SmallVec::from([encode_signed(word as i64)]));
        (width.into(), narrow.unwrap_or_else(|| signed_words(self.module, value)))
    }

    /// Turns the newest layout into that of the dialect, where they differ by more than their length.
    fn rearrange(&mut self, node: Node<'_>) {
        let (module, record) = (self.module, &mut self.record);
        let previous_layout = 1 << 1 | u64::from(node.distinct);
        let version = self.version;
        let lacks = |field| !node.kind.has_field(field, version);
        match node.kind {
            NodeKind::File if record[5] == 0 => record.truncate(5),
            NodeKind::ObjCProperty if version.has(Encoding::SwappedAccessors) => record.swap(4, 5),
            NodeKind::StringType if lacks(Field::StringLocationExpression) => _ = record.remove(5),
            NodeKind::TemplateValueParameter if lacks(Field::Defaulted) => _ = record.remove(4),
            // These versions have `rangesBaseAddress` only in text.
            NodeKind::CompileUnit if lacks(Field::Sysroot) => record.truncate(19),
            NodeKind::Module if lacks(Field::File) => {
                record.remove(1);
                record.push(0);
            }
            NodeKind::Subrange if version.lacks(Feature::SubrangeBounds) => {
                let lower = node.value(Field::LowerBound).and_then(|bound| module.as_signed(bound));
                (record[0], record[2]) = (previous_layout, encode_complemented(lower.unwrap_or(0)));
            }
            NodeKind::Enumerator if version.lacks(Feature::WideEnumerators) => {
                let signed = node.value(Field::Value).filter(|_| node.number(Field::IsUnsigned) == 0);
                let value = signed.and_then(|value| module.as_signed(value)).unwrap_or(decode_signed(record[3]));
                *record = vec![record[0] & 3, encode_complemented(value), record[2]];
            }
            NodeKind::GlobalVariable if lacks(Field::TemplateParams) => {
                record[0] = previous_layout;
                record.swap(9, 10);
            }
            NodeKind::Subprogram if version.lacks(Feature::MainInSubprogramFlags) => {
                let own_flags = record[at::SUBPROGRAM_OWN_FLAGS];
                if own_flags & DISPFlagMainSubprogram != 0 {
                    record[at::SUBPROGRAM_OWN_FLAGS] &= !DISPFlagMainSubprogram;
                    record[at::SUBPROGRAM_FLAGS] |= DIFlagMainSubprogram;
                }
                // LLVM 7 has an operand for each flag, and the virtuality in their place.
                if version.lacks(Feature::SubprogramFlags) {
                    let is_set = |flag| u64::from(own_flags & flag != 0);
                    record[0] = previous_layout;
                    record[at::SUBPROGRAM_OWN_FLAGS] &= DISPFlagVirtual | DISPFlagPureVirtual;
                    record.insert(at::SUBPROGRAM_FLAGS + 1, is_set(DISPFlagOptimized));
                    record.splice(7..7, [DISPFlagLocalToUnit, DISPFlagDefinition].map(is_set));
                }
            }
            _ => {}
        }
    }
}
