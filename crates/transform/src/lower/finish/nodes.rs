//! Metadata nodes, fields and names that the target lacks.

use pointee_ir::debug::admitted::tag_since;
use pointee_ir::debug::dwarf::*;
use pointee_ir::debug::flags::*;
use pointee_ir::debug::{Field, FieldSpec, FieldType, NodeKind};
use pointee_ir::vocabulary::Names;
use pointee_ir::{ConstKind, Feature, Md, Module, Node, Type, Value, Vocabulary, Word};
use rayon::prelude::*;

use super::expressions::{self, Lost, Numbers};
use crate::Outcome;
use crate::lower::Lowering;
use crate::lower::defect::Defect;

/// Newer tags with the old one that stands in.
const STAND_INS: &[(u64, u64)] = &[
    (DW_TAG_string_type, DW_TAG_base_type),
    (DW_TAG_set_type, DW_TAG_typedef),
    (DW_TAG_immutable_type, DW_TAG_const_type),
    (DW_TAG_namelist, DW_TAG_structure_type),
    (DW_TAG_variable, DW_TAG_member),
    (DW_TAG_LLVM_ptrauth_type, DW_TAG_typedef),
    (DW_TAG_template_alias, DW_TAG_typedef),
    (DW_TAG_variant, DW_TAG_structure_type),
];

/// Languages with the nearest one that LLVM 7 names. Others are written as numbers.
const DIALECTS: &[(u64, u64)] = &[
    (DW_LANG_C17, DW_LANG_C11),
    (DW_LANG_C_plus_plus_17, DW_LANG_C_plus_plus_14),
    (DW_LANG_C_plus_plus_20, DW_LANG_C_plus_plus_14),
    (DW_LANG_HIP, DW_LANG_C_plus_plus_14),
    (DW_LANG_Fortran18, DW_LANG_Fortran08),
    (DW_LANG_Ada2005, DW_LANG_Ada95),
    (DW_LANG_Ada2012, DW_LANG_Ada95),
];

/// One change to one node.
enum Repair {
    Clear(Field),
    Number(Field, u64),
    Constant(Field, Value),
    Text(Field, &'static str),
    /// The node gets a type about which nothing is said.
    UnspecifiedType,
    /// The field gets a tuple of these.
    List(Field, Vec<Word>),
    /// The node keeps the fields that the other kind has too.
    Become(NodeKind),
    Elements(Vec<Word>),
    Expression(Numbers, bool),
}

/// Finds the repairs in parallel, since metadata is most of a module with debug info, and then makes them.
pub(super) fn lower(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) -> Lost {
    let inspector = Inspector::new(module, lowering);
    let inspect = |mut repairs: Vec<_>, node: Node<'_>| {
        inspector.inspect(node, &mut |repair| repairs.push((node.id, repair)));
        repairs
    };
    let nodes = module.metadata.par_ids().filter_map(|md| module.metadata.node(md));
    let repairs: Vec<_> = nodes.fold(Vec::new, inspect).collect();
    let mut lost = Lost::default();
    repairs.into_iter().flatten().for_each(|(md, repair)| apply(module, lowering, md, repair, &mut lost, outcome));
    lost
}

fn apply(module: &mut Module, lowering: &Lowering, md: Md, repair: Repair, lost: &mut Lost, outcome: &mut Outcome) {
    let metadata = &mut module.metadata;
    let Some(node) = metadata.node(md) else { return };
    let (kind, distinct) = (node.kind, node.distinct);
    let (field, word) = match repair {
        Repair::Clear(field) | Repair::Number(field, 0) => (field, Word::NULL),
        Repair::Number(field, number) => (field, metadata.number(number)),
        Repair::Constant(field, value) => (field, metadata.add_value(value).into()),
        Repair::Text(field, text) => (field, metadata.add_string(text).into()),
        Repair::UnspecifiedType => {
            let tag = metadata.number(DW_TAG_unspecified_type);
            (Field::Type, metadata.add_node(NodeKind::BasicType, false, &[(Field::Tag, tag)]).into())
        }
        Repair::List(field, words) => (field, metadata.add_tuple(words).into()),
        Repair::Become(new) => {
            let fields = node.fields().map(|(spec, word)| (spec.field, word));
            let fields: Vec<_> = fields.filter(|&(field, _)| new.has_field(field, lowering.target)).collect();
            metadata.define_slots(md, new, distinct, &[]);
            metadata.set_fields(md, &fields);
            return outcome.lowered(kind.keyword());
        }
        Repair::Elements(words) => {
            metadata.define_list(md, NodeKind::Tuple, distinct, &words);
            return;
        }
        Repair::Expression(numbers, is_lost) => {
            let words: Vec<_> = numbers.into_iter().map(|number| metadata.number(number)).collect();
            metadata.define_list(md, kind, distinct, &words);
            lost.0.extend(is_lost.then_some(md));
            return outcome.lowered(kind.keyword());
        }
    };
    metadata.set_fields(md, &[(field, word)]);
    if word == Word::NULL { outcome.dropped(field.keyword()) } else { outcome.lowered(field.keyword()) }
}

struct Inspector<'a> {
    module: &'a Module,
    lowering: &'a Lowering,
    /// For each kind of node, the fields that may need a repair, each with the flags that it may not have.
    watched: Vec<Vec<(&'static FieldSpec, u64)>>,
}

impl<'a> Inspector<'a> {
    fn new(module: &'a Module, lowering: &'a Lowering) -> Self {
        let newer_flags = |names: Names| {
            // The writers spell these two as the target does.
            let respelled = |keyword| ["DIFlagEnumClass", "DISPFlagMainSubprogram"].contains(&keyword);
            let newer = names.0.iter().filter(|row| lowering.loses(row.versions) && !respelled(row.keyword));
            newer.fold(0, |mask, row| mask | row.value)
        };
        let watch = |spec: &'static FieldSpec| match spec.ty {
            _ if lowering.predates(spec.versions) => Some((spec, 0)),
            FieldType::Flags(names) => Some((spec, newer_flags(names))).filter(|&(_, mask)| mask != 0),
            FieldType::Named(..) | FieldType::Size => Some((spec, 0)),
            _ => None,
        };
        let watched = NodeKind::ALL.iter().map(|kind| kind.fields().iter().filter_map(watch).collect()).collect();
        Self { module, lowering, watched }
    }

    fn inspect(&self, node: Node<'_>, repair: &mut impl FnMut(Repair)) {
        if self.lowering.predates(node.kind.versions()) {
            self.replace_kind(node, repair);
        }
        for &(spec, mask) in &self.watched[node.kind as usize] {
            if node.word(spec.field) != Word::NULL {
                self.inspect_field(node, spec, mask).into_iter().for_each(&mut *repair);
            }
        }
        self.inspect_kind(node, repair);
        let tag = node.number(Field::Tag);
        let becomes_union = tag == DW_TAG_variant_part && self.lowering.suffers(Defect::LosesDiscriminators);
        if self.lowering.predates(Feature::ClassesWithoutFiles)
            && node.kind == NodeKind::CompositeType
            && (tag == DW_TAG_class_type || tag == DW_TAG_union_type || becomes_union)
            && node.node(Field::File).is_none_or(|file| file.text(Field::Filename).is_empty())
        {
            repair(Repair::Number(Field::Tag, DW_TAG_structure_type));
        }
    }

    fn inspect_field(&self, node: Node<'_>, spec: &FieldSpec, mask: u64) -> Option<Repair> {
        let (lowering, field, number) = (self.lowering, spec.field, node.number(spec.field));
        let lacks_name = |names: Names| names.by_value(number).is_some_and(|row| lowering.predates(row.versions));
        let new = match (field, spec.ty) {
            _ if lowering.predates(spec.versions) => 0,
            (_, FieldType::Flags(_)) if number & mask != 0 => number & !mask,
            (_, FieldType::Size)
                if lowering.predates(Feature::ComputedSizes)
                    && self.module.metadata.as_number(node.word(field)).is_none() =>
            {
                0
            }
            (Field::Tag, _) if lowering.target < tag_since(node.kind, number)? => {
                STAND_INS.iter().find(|row| row.0 == number)?.1
            }
            (Field::Language, FieldType::Named(names, _)) if lacks_name(names) => {
                DIALECTS.iter().find(|row| row.0 == number)?.1
            }
            (Field::EmissionKind, FieldType::Named(names, _)) if lacks_name(names) => LineTablesOnly,
            (Field::NameTableKind | Field::ChecksumKind, FieldType::Named(names, _)) if lacks_name(names) => 0,
            _ => return None,
        };
        Some(Repair::Number(field, new))
    }

    fn replace_kind(&self, node: Node<'_>, repair: &mut impl FnMut(Repair)) {
        match node.kind {
            NodeKind::AssignId => repair(Repair::Elements(Vec::new())),
            NodeKind::CommonBlock => repair(Repair::Become(NodeKind::Namespace)),
            NodeKind::GenericSubrange => {
                repair(Repair::Become(NodeKind::Subrange));
                [Field::LowerBound, Field::UpperBound, Field::Stride]
                    .map(Repair::Clear)
                    .into_iter()
                    .for_each(&mut *repair);
                repair(Repair::Constant(Field::Count, self.module.int(Type::I64, -1)));
            }
            NodeKind::SubrangeType => {
                repair(Repair::Become(NodeKind::DerivedType));
                repair(Repair::Number(Field::Tag, DW_TAG_typedef));
            }
            _ => {
                repair(Repair::Become(NodeKind::BasicType));
                repair(Repair::Number(Field::Tag, DW_TAG_base_type));
            }
        }
    }

    fn inspect_kind(&self, node: Node<'_>, repair: &mut impl FnMut(Repair)) {
        let (module, target) = (self.module, self.lowering.target);
        let loses_variants = self.lowering.suffers(Defect::LosesDiscriminators);
        let has_tag = |tag| node.number(Field::Tag) == tag;
        let is_variant_part = |node: Node<'_>| loses_variants && node.number(Field::Tag) == DW_TAG_variant_part;
        match node.kind {
            NodeKind::Tuple if target.predates(Feature::ExpectedWeights) => {
                let text = |index| node.element(index).and_then(|md| module.metadata.string(md));
                if text(0).is_some_and(|name| name == "branch_weights") && text(1).is_some() {
                    repair(Repair::Elements([&node.words()[..1], &node.words()[2..]].concat()));
                }
            }
            NodeKind::Expression if !node.words().is_empty() => {
                if let Some((new, is_lost)) = expressions::lower(self.lowering, node) {
                    repair(Repair::Expression(new, is_lost));
                }
            }
            NodeKind::Subprogram if target.predates(Feature::RetainedTypes) => {
                self.filter(node, Field::RetainedNodes, repair, |retained| match retained.kind {
                    NodeKind::LocalVariable | NodeKind::Label => true,
                    kind => kind == NodeKind::ImportedEntity && target.has(Feature::RetainedImports),
                })
            }
            NodeKind::DerivedType
                if loses_variants
                    && node.reference(Field::ExtraData).is_some()
                    && node.node(Field::Scope).is_some_and(is_variant_part) =>
            {
                repair(Repair::Clear(Field::ExtraData))
            }
            NodeKind::DerivedType
                if target.predates(Feature::RvalueReferenceSpaces)
                    && has_tag(DW_TAG_rvalue_reference_type)
                    && node.word(Field::DwarfAddressSpace) != Word::NULL =>
            {
                repair(Repair::Clear(Field::DwarfAddressSpace))
            }
            NodeKind::CompositeType if is_variant_part(node) => {
                repair(Repair::Clear(Field::Discriminator));
                repair(Repair::Number(Field::Tag, DW_TAG_union_type));
            }
            NodeKind::CompositeType
                if target.predates(Feature::WideEnumerators) && has_tag(DW_TAG_enumeration_type) =>
            {
                self.filter(node, Field::Elements, repair, |element| {
                    element.kind != NodeKind::Enumerator || self.enumerator_value(element).is_some()
                })
            }
            NodeKind::CompositeType
                if target.predates(NodeKind::SubrangeType.versions()) && has_tag(DW_TAG_array_type) =>
            {
                self.filter(node, Field::Elements, repair, |element| element.kind != NodeKind::SubrangeType);
            }
            NodeKind::Enumerator
                if target.predates(Feature::WideEnumerators)
                    && node.value(Field::Value).is_some_and(|value| module.as_signed(value).is_none()) =>
            {
                repair(Repair::Constant(Field::Value, module.int(Type::I64, self.enumerator_value(node).unwrap_or(0))));
            }
            NodeKind::Subrange => self.inspect_subrange(node, repair),
            NodeKind::GenericSubrange
                if target.predates(Feature::UnsizedSubranges)
                    && node.reference(Field::Count).or(node.reference(Field::UpperBound)).is_none() =>
            {
                self.replace_kind(node, repair);
            }
            NodeKind::GlobalVariable => {
                if target.predates(Feature::NamelessGlobals) && node.text(Field::Name).is_empty() {
                    repair(Repair::Text(Field::Name, ".str"));
                }
                if target.predates(Feature::UntypedGlobals) && node.reference(Field::Type).is_none() {
                    repair(Repair::UnspecifiedType);
                }
            }
            NodeKind::File => {
                if CHECKSUM_KINDS
                    .by_value(node.number(Field::ChecksumKind))
                    .is_some_and(|row| self.lowering.predates(row.versions))
                {
                    repair(Repair::Clear(Field::Checksum));
                }
                // Old versions want the source of every file or of none.
                if self.lowering.loses(Feature::MixedSources) && node.word(Field::Source) != Word::NULL {
                    repair(Repair::Clear(Field::Source));
                }
            }
            NodeKind::CompileUnit if !node.kind.has_field(Field::SourceLanguageName, self.lowering.target) => {
                if let Some(name) = LANGUAGE_NAMES.by_value(node.number(Field::SourceLanguageName)) {
                    repair(Repair::Number(Field::Language, language_named(name.keyword)));
                }
            }
            _ => {}
        }
    }

    /// Keeps some of the nodes in a field's tuple.
    fn filter(&self, node: Node<'_>, field: Field, repair: &mut impl FnMut(Repair), keeps: impl Fn(Node<'_>) -> bool) {
        if !node.list(field).all(&keeps) {
            repair(Repair::List(
                field,
                node.list(field).filter(|&element| keeps(element)).map(|element| element.id.into()).collect(),
            ));
        }
    }

    /// The value of an enumerator, if it fits 64 bits.
    fn enumerator_value(&self, node: Node<'_>) -> Option<i64> {
        let value = node.value(Field::Value)?;
        let ConstKind::WideInt(words) = &self.module.constants.get(value)?.kind else {
            return self.module.as_signed(value);
        };
        let low = words[0] as i64;
        let is_negative = low < 0 && node.number(Field::IsUnsigned) == 0;
        (self.module.int_from_words(self.module.constant_type(value), &words[..1], is_negative) == value).then_some(low)
    }

    /// Old subranges have a count, which is a constant or a variable, and a constant lower bound.
    fn inspect_subrange(&self, node: Node<'_>, repair: &mut impl FnMut(Repair)) {
        let (module, target) = (self.module, self.lowering.target);
        let constant = |field| module.as_signed(node.value(field)?);
        let is_computed = |field| {
            let bound = node.node(field).filter(|bound| bound.kind == NodeKind::Expression);
            bound.is_some_and(|bound| {
                (field == Field::Count && target.predates(Feature::ComputedCounts))
                    || expressions::lower(self.lowering, bound).is_some_and(|(_, is_lost)| is_lost)
            })
        };
        let has = |field| {
            node.reference(field).is_some() && node.kind.has_field(field, self.lowering.target) && !is_computed(field)
        };
        for field in [Field::Count, Field::LowerBound, Field::UpperBound, Field::Stride] {
            if is_computed(field)
                || (field == Field::LowerBound
                    && target.predates(Feature::SubrangeBounds)
                    && node.node(field).is_some())
            {
                repair(Repair::Clear(field));
            }
        }
        if target.predates(Feature::UnsizedSubranges) && !has(Field::Count) && !has(Field::UpperBound) {
            let bounds = constant(Field::LowerBound).zip(constant(Field::UpperBound));
            let count = bounds.map_or(-1, |(lower, upper)| upper.saturating_sub(lower).saturating_add(1).max(0));
            repair(Repair::Constant(Field::Count, module.int(Type::I64, count)));
        }
    }
}

/// The `DW_LANG_*` for a `DW_LNAME_*`: the one of that name, or else the first of its editions.
fn language_named(keyword: &str) -> u64 {
    let name = keyword.trim_start_matches("DW_LNAME_");
    let rows = || LANGUAGES.0.iter().filter(|row| row.keyword.trim_start_matches("DW_LANG_").starts_with(name));
    rows().min_by_key(|row| row.keyword.len()).map_or(DW_LANG_C, |row| row.value)
}
