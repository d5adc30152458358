//! Debug-info records. The schema says where most fields are; the packed ones are decoded here.

use pointee_ir::debug::flags::{DIFlagMainSubprogram, DISPFlagDefinition, DISPFlagMainSubprogram};
use pointee_ir::debug::{FieldSpec, FieldType};
use pointee_ir::{Field, Md, NodeKind, Type, Value, Vocabulary, Word};
use smallvec::SmallVec;

use super::Findings;
use super::metadata::{Late, MetadataReader};
use super::old_debug::{self, Modernised};
use super::record::{Operands, too_short};
use super::types::integer_width;
use crate::codes::debug as at;
use crate::encoding::{
    Encoding, FIXED_POINT_PLACE, POINTER_AUTHENTICATION, VERSIONED_LANGUAGE, decode_complemented, node_sizes_bit,
};
use crate::error::Result;

impl MetadataReader<'_> {
    pub(super) fn debug_node(&mut self, md: Md, kind: NodeKind, record: &[u64], findings: &mut Findings) -> Result {
        let &header = record.first().ok_or_else(too_short)?;
        let distinct = header & 1 == 1;
        if kind == NodeKind::Expression {
            return self.expression(md, header, &record[1..], findings);
        }
        ensure!(record.len() >= shortest(kind), "a {} has too few fields", kind.keyword());
        findings.dating.note(kind.versions());
        let modernised = old_debug::modernise(kind, record)?;
        let record = modernised.as_ref().map_or(record, |old| &old.record);
        let sizes_are_nodes = header & node_sizes_bit(kind) != 0;
        let slots = [Word::NULL; NodeKind::MAX_FIELDS];
        let mut node = NodeReader { metadata: self, findings, md, kind, sizes_are_nodes, slots };
        for (slot, spec) in kind.fields().iter().enumerate() {
            if let Some(&number) = spec.position.and_then(|position| record.get(usize::from(position))) {
                node.decode(slot, spec, number)?;
            }
        }
        node.packed_fields(record)?;
        if let Some(Modernised { fields, bounds, .. }) = modernised.as_deref() {
            fields.iter().try_for_each(|&(field, number)| node.set(field, number))?;
            for &(field, bound) in bounds {
                node.set_late(field, Late::Constant(node.metadata.context.module.int(Type::I64, bound)));
            }
        }
        // Units and definitions are distinct, though LLVM 3 did not mark them.
        let distinct = distinct
            || kind == NodeKind::CompileUnit
            || kind == NodeKind::Subprogram && record[at::SUBPROGRAM_OWN_FLAGS] & DISPFlagDefinition != 0;
        let slots = node.slots;
        self.arena.define_slots(md, kind, distinct, &slots[..kind.fields().len()]);
        Ok(())
    }

    fn expression(&mut self, md: Md, header: u64, numbers: &[u64], findings: &mut Findings) -> Result {
        let (distinct, version) = (header & 1 == 1, header >> 1);
        findings.explicit_dereference |= version < 2;
        let numbers = old_debug::modernise_expression(version, numbers)?;
        if numbers.iter().any(|&number| number > LARGEST_INLINE) {
            self.late_expressions.push((md, distinct, numbers.into()));
            self.arena.define_list(md, NodeKind::Expression, distinct, &[]);
        } else {
            let words: SmallVec<Word, 16> = numbers.iter().map(|&number| self.arena.number(number)).collect();
            self.arena.define_list(md, NodeKind::Expression, distinct, &words);
        }
        Ok(())
    }
}

/// The largest number that a word holds without an entry of its own.
const LARGEST_INLINE: u64 = (1 << 31) - 1;

/// The length of a kind's record in the oldest version that has it.
fn shortest(kind: NodeKind) -> usize {
    use NodeKind::*;
    match kind {
        Subprogram => 18,
        CompositeType => 16,
        CompileUnit => 14,
        SubrangeType => 13,
        DerivedType => 12,
        GlobalVariable | FixedPointType => 11,
        LocalVariable | StringType | ObjCProperty => 8,
        BasicType | ImportedEntity | CommonBlock => 6,
        Location | LexicalBlock | Module | Macro | MacroFile | TemplateValueParameter | Label | GenericSubrange => 5,
        LexicalBlockFile | Generic => 4,
        AssignId => 1,
        _ => 3,
    }
}

struct NodeReader<'r, 'a> {
    metadata: &'r mut MetadataReader<'a>,
    findings: &'r mut Findings,
    md: Md,
    kind: NodeKind,
    sizes_are_nodes: bool,
    slots: [Word; NodeKind::MAX_FIELDS],
}

impl NodeReader<'_, '_> {
    #[inline]
    fn decode(&mut self, slot: usize, spec: &FieldSpec, number: u64) -> Result {
        if number == 0 {
            return Ok(());
        }
        self.slots[slot] = match spec.ty {
            FieldType::Node | FieldType::Text | FieldType::Bound => self.metadata.reference(number - 1).into(),
            FieldType::Size if self.sizes_are_nodes => {
                let size = self.metadata.reference(number - 1);
                match self.metadata.constant_size(size) {
                    Some(0) => return Ok(()),
                    Some(bits) => self.number(spec.field, bits),
                    None => {
                        self.set_late(spec.field, Late::Size(size));
                        size.into()
                    }
                }
            }
            FieldType::Bool => Word::small(1),
            FieldType::Signed => self.number(spec.field, number as i32 as u64),
            // LLVM's own fields are that narrow, and it cuts what does not fit.
            FieldType::Unsigned(largest) => self.number(spec.field, number & largest),
            _ => self.number(spec.field, number),
        };
        self.findings.dating.note(spec.versions);
        Ok(())
    }

    #[inline]
    fn number(&mut self, field: Field, number: u64) -> Word {
        if number <= LARGEST_INLINE {
            return self.metadata.arena.number(number);
        }
        self.set_late(field, Late::Number(number));
        Word::NULL
    }

    fn set_late(&mut self, field: Field, late: Late) {
        self.metadata.late.push((self.md, field, late));
    }

    /// Sets a field as if the schema had found the number. Zero removes it.
    fn set(&mut self, field: Field, number: u64) -> Result {
        let Some(slot) = self.kind.slot(field) else { return Ok(()) };
        self.slots[slot] = Word::NULL;
        self.decode(slot, &self.kind.fields()[slot], number)
    }

    /// Sets a field in which zero differs from absence.
    fn set_present(&mut self, field: Field, number: u64) {
        if let Some(slot) = self.kind.slot(field) {
            self.slots[slot] = self.number(field, number);
            self.findings.dating.note(self.kind.fields()[slot].versions);
        }
    }

    fn packed_fields(&mut self, record: &[u64]) -> Result {
        let operand = |position: usize| record.get(position).copied();
        let second_bit = record[0] & 2;
        match self.kind {
            NodeKind::Location => self.set(Field::Scope, record[at::LOCATION_SCOPE].saturating_add(1))?,
            NodeKind::DerivedType => {
                if let Some(space @ 1..) = operand(at::DERIVED_ADDRESS_SPACE) {
                    self.set_present(Field::DwarfAddressSpace, space - 1);
                }
                if let Some(packed @ 1..) = operand(at::DERIVED_AUTHENTICATION) {
                    for (field, shift, width) in POINTER_AUTHENTICATION {
                        self.set(field, packed >> shift & ((1 << width) - 1))?;
                    }
                }
            }
            NodeKind::CompositeType => {
                if let Some(kind) = operand(at::COMPOSITE_ENUM_KIND).filter(|&kind| kind != u32::MAX.into()) {
                    self.set_present(Field::EnumKind, kind);
                }
            }
            NodeKind::Enumerator => {
                let module = self.metadata.context.module;
                let value = match record[0] & 4 {
                    0 => module.int(Type::I64, decode_complemented(record[1])),
                    _ => self.big_int(record[1], &record[3..])?,
                };
                self.set_late(Field::Value, Late::Constant(value));
                self.set(Field::Name, record[2])?;
                self.set(Field::IsUnsigned, second_bit)?;
            }
            NodeKind::File if operand(3) == Some(0) || operand(4) == Some(0) => {
                self.set(Field::ChecksumKind, 0)?;
                self.set(Field::Checksum, 0)?;
            }
            NodeKind::Subprogram if record[at::SUBPROGRAM_FLAGS] & DIFlagMainSubprogram != 0 => {
                self.set(Field::Flags, record[at::SUBPROGRAM_FLAGS] & !DIFlagMainSubprogram)?;
                self.set(Field::SpFlags, record[at::SUBPROGRAM_OWN_FLAGS] | DISPFlagMainSubprogram)?;
            }
            NodeKind::ObjCProperty if self.metadata.context.module.dialect.version.has(Encoding::SwappedAccessors) => {
                self.set(Field::Getter, record[4])?;
                self.set(Field::Setter, record[5])?;
            }
            NodeKind::Namespace => self.set(Field::ExportSymbols, second_bit)?,
            NodeKind::Label => {
                self.set(Field::IsArtificial, second_bit)?;
                if let Some(index) = operand(at::LABEL_SUSPEND_INDEX).filter(|&index| index != u64::MAX) {
                    self.set_present(Field::CoroSuspendIdx, index);
                }
            }
            NodeKind::CompileUnit => {
                if record[at::UNIT_LANGUAGE] & VERSIONED_LANGUAGE == 0 {
                    self.set(Field::Language, record[at::UNIT_LANGUAGE])?;
                } else {
                    self.set(Field::SourceLanguageName, record[at::UNIT_LANGUAGE] & !VERSIONED_LANGUAGE)?;
                }
                // True unless stated, so this is no dating of a version.
                if let (None, Some(slot)) = (operand(16), self.kind.slot(Field::SplitDebugInlining)) {
                    self.slots[slot] = Word::small(1);
                }
            }
            NodeKind::GlobalVariableExpression if record[2] == 0 => self.set_late(Field::Expr, Late::EmptyExpression),
            NodeKind::FixedPointType => {
                let mut operands = Operands(&record[9..]);
                for field in [Field::Numerator, Field::Denominator] {
                    let shape = operands.next()?;
                    let value = self.big_int(shape & 0xffff_ffff, operands.take(shape >> 32)?)?;
                    if !self.metadata.context.module.is_zero(value) {
                        self.set_late(field, Late::Constant(value));
                    }
                }
                FIXED_POINT_PLACE.into_iter().try_for_each(|field| self.set(field, operands.or_zero()))?;
            }
            NodeKind::Generic if record.len() > 4 => {
                self.metadata.fill_words(&record[4..]);
                self.set_late(Field::Operands, Late::Tuple(self.metadata.words[..].into()));
            }
            _ => {}
        }
        Ok(())
    }

    fn big_int(&self, bits: u64, words: &[u64]) -> Result<Value> {
        let context = self.metadata.context;
        context.integer(context.module.types.int(integer_width(bits)?), words)
    }
}
