//! One debug-info node by itself.
#![allow(non_upper_case_globals, reason = "tags and flags are spelled as in the text format")]

use pointee_ir::debug::admitted::tag_since;
use pointee_ir::debug::dwarf::*;
use pointee_ir::debug::flags::*;
use pointee_ir::debug::{FieldSpec, FieldType};
use pointee_ir::{Feature, Field, Md, Node, NodeKind, Vocabulary};

use super::references::{self, Target};
use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;

pub(super) fn is_definition(subprogram: Node<'_>) -> bool {
    subprogram.number(Field::SpFlags) & DISPFlagDefinition != 0
}

impl<'a> Checker<'a> {
    /// Fails for a kind of node or a field that is newer than the rules.
    pub(super) fn node_versions(&self, node: Node<'_>) -> Check {
        let keyword = node.kind.keyword();
        self.available(node.kind.versions(), keyword)?;
        if self.rules < pointee_ir::Version::CURRENT {
            // What a field means when it is left out, it also means where it does not exist.
            let is_stated = |&(spec, _): &(&FieldSpec, _)| spec.default == 0 || node.number(spec.field) != spec.default;
            for (spec, _) in node.fields().filter(is_stated) {
                self.available(spec.versions, format_args!("`{}:` of `{keyword}`", spec.field.keyword()))?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn debug_node(&self, md: Md) -> Check {
        match self.module.metadata.node(md) {
            Some(node) if node.kind != NodeKind::Tuple && !self.has_legacy_debug_info() => {
                self.references(node).and_then(|()| self.node_rules(node)).map_err(|mut fault| {
                    fault.message = format!("in a `{}`: {}", node.kind.keyword(), fault.message);
                    fault
                })
            }
            _ => Ok(()),
        }
    }

    fn references(&self, node: Node<'a>) -> Check {
        let metadata = &self.module.metadata;
        for (spec, word) in node.fields() {
            if let FieldType::Named(_, largest) = spec.ty {
                ensure!(metadata.as_number(word) <= Some(largest), "`{}:` is out of range", spec.field.keyword());
            }
            if word.reference().is_none() {
                continue;
            }
            let fits = match references::target(node.kind, spec.field) {
                Target::Anything => true,
                Target::One(sorts) => sorts.admit(metadata, word.reference()),
                Target::List(sorts) => {
                    self.list(word).is_some_and(|list| list.iter().all(|word| sorts.admit(metadata, word.reference())))
                }
            };
            ensure!(fits, "`{}:` refers to the wrong sort of metadata", spec.field.keyword());
        }
        Ok(())
    }

    fn node_rules(&self, node: Node<'a>) -> Check {
        use NodeKind::*;
        let has = |field| node.reference(field).is_some();
        let needs = |field: Field| {
            ensure!(has(field), "`{}:` is missing", field.keyword());
            Ok(())
        };
        self.tag(node)?;
        match node.kind {
            Location | LexicalBlock | LexicalBlockFile => {
                self.code_scope(need!(node.reference(Field::Scope), "`scope:` is missing"))?;
                let lacks_line =
                    node.kind == LexicalBlock && node.number(Field::Line) == 0 && node.number(Field::Column) != 0;
                forbid!(lacks_line, "a column needs a line");
            }
            LocalVariable | Label => needs(Field::Scope)?,
            DerivedType => self.derived_type(node)?,
            CompositeType => self.composite_type(node)?,
            SubroutineType => reference_flags(node)?,
            Subprogram => self.subprogram(node)?,
            CompileUnit => self.compile_unit(node)?,
            Expression => self.expression_node(node)?,
            GlobalVariable if node.number(Field::IsDefinition) != 0 => needs(Field::Type)?,
            GlobalVariableExpression => {
                let variable = need!(node.node(Field::Var), "`var:` is missing");
                node.node(Field::Expr).map_or(Ok(()), |expression| self.fragment(variable, expression))?;
            }
            Subrange | GenericSubrange => {
                forbid!(has(Field::Count) && has(Field::UpperBound), "`count:` and `upperBound:` exclude each other");
                forbid!(
                    node.value(Field::Count)
                        .and_then(|count| self.module.as_signed(count))
                        .is_some_and(|count| count < -1),
                    "`count:` is below -1"
                );
                if node.kind == GenericSubrange {
                    needs(Field::LowerBound).and(needs(Field::Stride))?;
                }
                let needs_size = self.rules.lacks(Feature::UnsizedSubranges)
                    && !has(Field::Count)
                    && !has(Field::UpperBound)
                    && !self.describes_fortran();
                forbid!(needs_size, "`count:` or `upperBound:` is needed");
            }
            File if has(Field::Checksum) => {
                let digits = [32, 40, 64].get(node.number(Field::ChecksumKind).wrapping_sub(1) as usize);
                let checksum = node.text(Field::Checksum);
                ensure!(
                    digits.is_none_or(|&digits| digits == checksum.len() && checksum.iter().all(u8::is_ascii_hexdigit)),
                    "the checksum is malformed"
                );
            }
            FixedPointType => {
                ensure!(
                    matches!(node.number(Field::Encoding), DW_ATE_signed_fixed | DW_ATE_unsigned_fixed),
                    "the encoding is not fixed-point"
                );
                let has_ratio = [Field::Numerator, Field::Denominator]
                    .into_iter()
                    .any(|part| node.value(part).is_some_and(|part| !self.module.is_zero(part)));
                forbid!(
                    if node.number(Field::Kind) == Rational { node.number(Field::Factor) != 0 } else { has_ratio },
                    "the scale does not fit the kind"
                );
            }
            Macro => {
                ensure!(
                    matches!(node.number(Field::Type), DW_MACINFO_define | DW_MACINFO_undef),
                    "a macro is defined or undefined"
                );
                forbid!(node.text(Field::Name).is_empty(), "`name:` is missing");
            }
            MacroFile => {
                ensure!(node.number(Field::Type) == DW_MACINFO_start_file, "its type must be the start of a file")
            }
            Module => forbid!(node.text(Field::Name).is_empty(), "`name:` is missing"),
            AssignId => ensure!(node.distinct, "it must be distinct"),
            _ => {}
        }
        Ok(())
    }

    /// Fortran has arrays of assumed size.
    fn describes_fortran(&self) -> bool {
        let language = |&unit: &Md| LANGUAGES.by_value(self.module.metadata.node(unit)?.number(Field::Language));
        self.debug.units.iter().filter_map(language).any(|language| language.keyword.contains("Fortran"))
    }

    /// A scope that code can be in.
    #[inline]
    pub(super) fn code_scope(&self, scope: Md) -> Check {
        let metadata = &self.module.metadata;
        ensure!(
            references::LOCAL_SCOPE.admit(metadata, Some(scope)),
            "code must be in a subprogram or a lexical block"
        );
        let is_declaration =
            metadata.node(scope).is_some_and(|scope| scope.kind == NodeKind::Subprogram && !is_definition(scope));
        forbid!(is_declaration, "code cannot be in a subprogram that is only declared");
        Ok(())
    }

    fn tag(&self, node: Node<'_>) -> Check {
        use NodeKind::*;
        let tag = node.number(Field::Tag);
        let is_checked = matches!(node.kind, DerivedType | CompositeType | BasicType | FixedPointType | StringType)
            || matches!(node.kind, TemplateValueParameter | ImportedEntity | Generic);
        let is_stray_variable =
            node.kind == DerivedType && tag == DW_TAG_variable && node.number(Field::Flags) & DIFlagStaticMember == 0;
        ensure!(
            !is_checked || !is_stray_variable && tag_since(node.kind, tag).is_some_and(|since| self.rules >= since),
            "{} is no tag for it in {}",
            TAGS.by_value(tag).map_or("that", |row| row.keyword),
            self.rules
        );
        Ok(())
    }

    fn derived_type(&self, node: Node<'a>) -> Check {
        let tag = node.number(Field::Tag);
        if let Some(extra) = node.reference(Field::ExtraData)
            && let Some(sorts) = references::extra_data(tag)
                .filter(|_| self.rules.has(Rule::ExtraData) || tag == DW_TAG_ptr_to_member_type)
        {
            let is_single = |list: &[_]| matches!(*list, [only] if self.value(only).is_some());
            let fits = sorts.admit(&self.module.metadata, Some(extra))
                && (tag == DW_TAG_template_alias || self.list(extra.into()).is_none_or(is_single));
            ensure!(fits, "`extraData:` does not fit the tag");
        }
        if tag == DW_TAG_set_type
            && let Some(base) = node.node(Field::BaseType)
        {
            let is_integer = matches!(
                base.number(Field::Encoding),
                DW_ATE_unsigned | DW_ATE_signed | DW_ATE_unsigned_char | DW_ATE_signed_char | DW_ATE_boolean
            );
            let is_ordinal =
                is_integer || base.number(Field::Tag) == DW_TAG_enumeration_type || base.kind == NodeKind::SubrangeType;
            ensure!(is_ordinal, "a set needs an integer or enumeration type");
        }
        let points = matches!(tag, DW_TAG_pointer_type | DW_TAG_reference_type | DW_TAG_rvalue_reference_type);
        ensure!(
            points || node.word(Field::DwarfAddressSpace) == pointee_ir::Word::NULL,
            "only pointers and references have an address space"
        );
        Ok(())
    }

    fn composite_type(&self, node: Node<'a>) -> Check {
        let (tag, flags) = (node.number(Field::Tag), node.number(Field::Flags));
        let has = |field| node.reference(field).is_some();
        reference_flags(node)?;
        if matches!(tag, DW_TAG_class_type | DW_TAG_union_type) && self.rules.lacks(Feature::ClassesWithoutFiles) {
            ensure!(has_named_file(node), "a class or union needs a file with a name");
        }
        forbid!(
            self.rules.has(Rule::NoByrefStructs) && flags & DIFlagReservedBit4 != 0,
            "the flag for a block's byref struct is gone"
        );
        let elements = self.list(node.word(Field::Elements)).unwrap_or_default();
        forbid!(
            self.rules.has(Rule::NoNullElements) && elements.contains(&pointee_ir::Word::NULL),
            "an element is null"
        );
        let is_range = |range| self.node(range).is_some_and(|range| range.kind == NodeKind::Subrange);
        ensure!(
            flags & DIFlagVector == 0 || matches!(*elements, [range] if is_range(range)),
            "a vector has one subrange"
        );
        ensure!(tag == DW_TAG_variant_part || !has(Field::Discriminator), "only a variant part has a discriminator");
        if tag == DW_TAG_array_type {
            ensure!(has(Field::BaseType) || self.rules.lacks(Rule::ArrayBaseTypes), "an array needs `baseType:`");
        } else if let Some(field) = [Field::DataLocation, Field::Associated, Field::Allocated, Field::Rank]
            .into_iter()
            .find(|&field| has(field))
        {
            fail!("only an array has `{}:`", field.keyword());
        }
        Ok(())
    }

    fn subprogram(&self, node: Node<'a>) -> Check {
        reference_flags(node)?;
        ensure!(node.reference(Field::File).is_some() || node.number(Field::Line) == 0, "a line needs a file");
        let (declaration, has_unit) = (node.node(Field::Declaration), node.reference(Field::Unit).is_some());
        forbid!(declaration.is_some_and(is_definition), "`declaration:` refers to a definition");
        if is_definition(node) {
            ensure!(node.distinct && has_unit, "a definition must be distinct and have a unit");
        } else {
            forbid!(
                has_unit || declaration.is_some() && self.rules.has(Rule::NoNestedDeclarations),
                "a declaration has no unit and no declaration"
            );
            forbid!(node.number(Field::Flags) & DIFlagAllCallsDescribed != 0, "a declaration has no calls to describe");
        }
        for retained in node.list(Field::RetainedNodes) {
            forbid!(
                self.rules.lacks(Feature::RetainedImports) && retained.kind == NodeKind::ImportedEntity,
                "it cannot retain an import before LLVM 17"
            );
            let is_own = || retained.reference(Field::Scope).and_then(|scope| self.owner(scope)) == Some(node.id);
            ensure!(self.rules.lacks(Rule::OwnRetainedNodes) || is_own(), "it retains a node of another subprogram");
        }
        Ok(())
    }

    fn compile_unit(&self, node: Node<'a>) -> Check {
        ensure!(node.distinct, "it must be distinct");
        ensure!(self.debug.units.contains(&node.id), "`!llvm.dbg.cu` does not list it");
        ensure!(has_named_file(node), "it needs a file with a name");
        ensure!(
            node.list(Field::Enums).all(|ty| ty.number(Field::Tag) == DW_TAG_enumeration_type),
            "`enums:` lists another type"
        );
        forbid!(node.list(Field::RetainedTypes).any(is_definition), "`retainedTypes:` lists a function's definition");
        Ok(())
    }
}

fn has_named_file(node: Node<'_>) -> bool {
    node.node(Field::File).is_some_and(|file| !file.text(Field::Filename).is_empty())
}

fn reference_flags(node: Node<'_>) -> Check {
    let has_both = |both: u64| node.number(Field::Flags) & both == both;
    let conflict = has_both(DIFlagLValueReference | DIFlagRValueReference)
        || has_both(DIFlagTypePassByValue | DIFlagTypePassByReference);
    forbid!(conflict, "its flags contradict each other");
    Ok(())
}
