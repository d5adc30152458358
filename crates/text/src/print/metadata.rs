//! Metadata, with debug info spelled from its schema.

use pointee_ir::debug::dwarf::{self, DW_ATE_signed_fixed, DW_OP_LLVM_convert};
use pointee_ir::debug::flags::{self, DIFlagMainSubprogram, DISPFlagMainSubprogram};
use pointee_ir::debug::{FieldSpec, FieldType};
use pointee_ir::vocabulary::Names;
use pointee_ir::{ConstKind, Feature, Field, Global, Location, Md, MdData, Node, NodeKind, Value, Vocabulary, Word};
use smallvec::SmallVec;

use super::{MISSING, Printer};
use crate::words;

impl Printer<'_> {
    /// A mention of metadata.
    pub(super) fn metadata(&mut self, md: Md) -> &mut Self {
        if let Some(number) = self.speller.slots().node(md) {
            return self.put("!").number(number);
        }
        match self.module.metadata.get(md) {
            MdData::String(text) => self.put("!").quoted(text),
            MdData::Value(value) => self.typed(value),
            MdData::Node(node) if node.kind == NodeKind::Expression => self.dwarf_expression(node),
            MdData::Node(_) | MdData::Number(_) | MdData::Pending => self.node_number(None),
        }
    }

    #[inline]
    pub(super) fn node_number(&mut self, number: Option<usize>) -> &mut Self {
        match number {
            Some(number) => self.put("!").number(number),
            None => self.put("!").put(MISSING),
        }
    }

    fn word(&mut self, word: Word) -> &mut Self {
        match word.reference() {
            Some(md) => self.metadata(md),
            None => self.put("null"),
        }
    }

    fn elements(&mut self, words: &[Word]) -> &mut Self {
        self.put("{").list(words, |p, &word| p.word(word)).put("}")
    }

    pub(super) fn node_definition(&mut self, md: Md) {
        let Some(node) = self.module.metadata.node(md) else { return };
        self.metadata(md).put(" = ").put_if(node.distinct, "distinct ").put("!");
        if node.kind == NodeKind::Tuple {
            self.elements(node.words()).put("\n");
        } else {
            self.put(node.kind.keyword()).put("(").fields(node).put(")\n");
        }
    }

    pub(super) fn location_definitions(&mut self, function: Global) {
        let (Some(body), locations) = (self.module.body(function), &self.speller.slots().locations[function]) else {
            return;
        };
        for (&id, number) in locations.distinct.iter().zip(locations.first..) {
            self.put("!").number(number).put(" = ").location(&body.locations[id]);
        }
    }

    fn location(&mut self, location: &Location) {
        self.put("!DILocation(line: ").number(location.line);
        if location.column != 0 {
            self.put(", column: ").number(location.column);
        }
        self.put(", scope: ").metadata(location.scope);
        if let Some(inlined_at) = location.inlined_at {
            self.put(", inlinedAt: ").metadata(inlined_at);
        }
        self.put_if(location.implicit, ", isImplicitCode: true");
        for (field, number) in [(Field::AtomGroup, location.atom_group), (Field::AtomRank, location.atom_rank.into())] {
            if number != 0 {
                self.label(field.keyword()).number(number);
            }
        }
        self.put(")\n");
    }

    /// The name of a field, after a comma unless it is the first.
    #[inline]
    fn label(&mut self, name: &str) -> &mut Self {
        self.put_if(self.out.last() != Some(&b'('), ", ").put(name).put(": ")
    }

    fn fields(&mut self, node: Node<'_>) -> &mut Self {
        for (spec, word) in node.kind.fields().iter().zip(node.slots()) {
            match spec.field {
                Field::Flags | Field::SpFlags if node.kind == NodeKind::Subprogram => self.subprogram_flags(node, spec),
                _ if word == Word::NULL && !self.states_absent(node, spec) => {}
                _ => self.field(node, spec, word),
            }
        }
        self
    }

    /// Whether a field is stated even when it is zero.
    #[inline]
    fn states_absent(&self, node: Node<'_>, spec: &FieldSpec) -> bool {
        let wanted = match (node.kind, spec.field) {
            (NodeKind::CompileUnit, Field::Language) => node.word(Field::SourceLanguageName) == Word::NULL,
            (NodeKind::File, Field::Checksum) => node.word(Field::ChecksumKind) != Word::NULL,
            (NodeKind::CompileUnit, Field::IsOptimized | Field::RuntimeVersion | Field::EmissionKind) => true,
            (NodeKind::Location, Field::Line) | (NodeKind::GlobalVariable, Field::IsLocal) => true,
            _ => spec.required || spec.default != 0,
        };
        wanted && spec.versions.contains(self.version)
    }

    fn field(&mut self, node: Node<'_>, spec: &FieldSpec, word: Word) {
        let metadata = &self.module.metadata;
        let number = metadata.as_number(word);
        if spec.default != 0 && number == Some(spec.default) && spec.field != Field::IsDefinition {
            return;
        }
        let may_be_integer = matches!(spec.ty, FieldType::Size | FieldType::Bound | FieldType::BigInt);
        let integer = if may_be_integer { self.integer_in(word) } else { None };
        match words::RENAMED_FIELDS
            .iter()
            .find(|&&(field, _, old_name)| field == spec.field && self.version.has(old_name))
        {
            Some((_, old, _)) => self.label(old),
            None => self.label(spec.field.keyword()),
        };
        match (spec.ty, number.unwrap_or(0), integer) {
            (FieldType::Text, ..) => {
                self.quoted(word.reference().and_then(|md| metadata.string(md)).unwrap_or_default())
            }
            (FieldType::Bool, number, _) => self.boolean(number != 0),
            (FieldType::Unsigned(_), number, _) => self.number(number),
            (FieldType::Signed, number, _) => self.number(number as i32),
            (FieldType::Named(names, _), number, _) => self.named(names, number),
            (FieldType::Flags(names), bits, _) => self.named_flags(names, bits),
            (FieldType::Operands, ..) => self.elements(node.node(spec.field).map_or(&[], Node::words)),
            (FieldType::Size, _, Some(value)) => self.integer(value, false),
            (FieldType::Bound, _, Some(value)) => self.integer(value, true),
            (FieldType::BigInt, _, Some(value)) => self.integer(value, is_signed(node)),
            (FieldType::Size, size, None) if number.is_some() => self.number(size),
            (FieldType::BigInt, number, None) => self.number(number),
            (FieldType::Node | FieldType::Size | FieldType::Bound, ..) => self.word(word),
        };
    }

    /// The integer constant that a word refers to.
    fn integer_in(&self, word: Word) -> Option<Value> {
        let value = self.module.metadata.value(word.reference()?)?;
        matches!(self.module.constants.get(value)?.kind, ConstKind::Int(_) | ConstKind::WideInt(_)).then_some(value)
    }

    fn boolean(&mut self, value: bool) -> &mut Self {
        self.put(if value { "true" } else { "false" })
    }

    /// An integer constant as a bare number, even if it is an `i1`.
    pub(super) fn integer(&mut self, value: Value, signed: bool) -> &mut Self {
        match (self.module.constants.get(value).map(|c| (c.ty, &c.kind)), self.module.as_signed(value)) {
            (_, Some(number)) if signed => self.number(number),
            (Some((_, &ConstKind::Int(number))), _) => self.number(number),
            (Some((ty, ConstKind::WideInt(words))), _) => self.wide_int(ty, words, signed),
            _ => self.value(value),
        }
    }

    fn named(&mut self, names: Names, number: u64) -> &mut Self {
        match words::spelling(names, number, self.version) {
            Some(keyword) => self.put(keyword),
            None => self.number(number),
        }
    }

    /// `A | B`. Bits without a name in this version are a number at the end.
    fn named_flags(&mut self, names: Names, bits: u64) -> &mut Self {
        // From the end, so that a number of two bits is found before its halves.
        let (mut rest, mut found) = (bits, SmallVec::<_, 8>::new());
        for row in names.0.iter().rev() {
            if row.value != 0 && rest & row.value == row.value && row.versions.contains(self.version) {
                rest &= !row.value;
                found.push(row.keyword);
            }
        }
        for (index, keyword) in found.iter().rev().enumerate() {
            self.put_if(index > 0, " | ").put(keyword);
        }
        if rest != 0 || bits == 0 { self.put_if(rest != bits, " | ").number(rest) } else { self }
    }

    /// `flags:` or `spFlags:`, between which versions divide the bits differently.
    fn subprogram_flags(&mut self, node: Node<'_>, spec: &FieldSpec) {
        let (mut general, mut own) = (node.number(Field::Flags), node.number(Field::SpFlags));
        if own & DISPFlagMainSubprogram != 0
            && words::spelling(flags::SUBPROGRAM_FLAGS, DISPFlagMainSubprogram, self.version).is_none()
        {
            (general, own) = (general | DIFlagMainSubprogram, own & !DISPFlagMainSubprogram);
        }
        if spec.field == Field::Flags {
            if general != 0 {
                self.label(spec.field.keyword()).named_flags(flags::FLAGS, general);
            }
        } else if self.version.has(Feature::SubprogramFlags) {
            self.label(spec.field.keyword()).named_flags(flags::SUBPROGRAM_FLAGS, own);
        } else {
            for (name, bit) in words::SUBPROGRAM_BOOLS {
                self.label(name).boolean(own & bit != 0);
            }
            if own & words::VIRTUALITY_MASK != 0 {
                self.label("virtuality").named(dwarf::VIRTUALITIES, own & words::VIRTUALITY_MASK);
            }
        }
    }

    fn dwarf_expression(&mut self, node: Node<'_>) -> &mut Self {
        let (mut operation, mut arguments_left) = (0, 0);
        self.put("!DIExpression(").list(node.numbers(), |p, number| {
            if arguments_left == 0 {
                (operation, arguments_left) = (number, dwarf::argument_count(number));
                return p.named(dwarf::OPERATIONS, number);
            }
            arguments_left -= 1;
            if operation == DW_OP_LLVM_convert && arguments_left == 0 {
                p.named(dwarf::ENCODINGS, number)
            } else {
                p.number(number)
            }
        });
        self.put(")")
    }
}

/// Whether the wide integers of a node have a sign.
fn is_signed(node: Node<'_>) -> bool {
    match node.kind {
        NodeKind::FixedPointType => node.number(Field::Encoding) == DW_ATE_signed_fixed,
        _ => node.number(Field::IsUnsigned) == 0,
    }
}
