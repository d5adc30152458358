//! Metadata other than the fields of debug info.

use pointee_ir::debug::dwarf;
use pointee_ir::{
    Attachment, AttachmentKind, Feature, Md, Metadata, NamedMetadata, NodeKind, Type, Value, Vocabulary, Word, Wrapped,
};
use smallvec::SmallVec;

use super::lexer::Kind;
use super::parser::Parser;
use super::{Result, TOO_OLD, fail};

const ARGUMENT_LIST: &[u8] = b"!DIArgList";

impl Parser<'_, '_> {
    /// `!N = …`, as the definition of `md`.
    pub fn node_definition(&mut self, md: Md) -> Result<()> {
        self.advance();
        self.expect(Kind::Equals)?;
        let distinct = self.eat_word("distinct");
        self.node_body(md, distinct)
    }

    /// `!name = !{…}`
    pub fn named_metadata(&mut self) -> Result<NamedMetadata> {
        let (name, mut nodes) = (self.take().content(self.source).into_owned().into(), Vec::new());
        [Kind::Equals, Kind::Bang, Kind::Brace].into_iter().try_for_each(|kind| self.expect(kind))?;
        self.list(Kind::CloseBrace, |p| {
            if !p.at(Kind::MdNumber) && p.node_kind() != Some(NodeKind::Expression) {
                return p.unexpected("the number of a node, as in `!0`");
            }
            p.node().map(|node| nodes.push(node))
        })?;
        Ok(NamedMetadata { name, nodes })
    }

    /// `!kind !node`
    #[inline]
    pub fn attachment(&mut self) -> Result<Attachment> {
        let name = self.take();
        let kind = match name.text(self.source) {
            b"!tbaa" => AttachmentKind::TBAA,
            _ => self.module.attachment_kind(&name.content(self.source)),
        };
        Ok(Attachment { kind, node: self.node()? })
    }

    /// A node, by number or in place.
    #[inline]
    pub fn node(&mut self) -> Result<Md> {
        if self.at(Kind::MdNumber) {
            let token = self.take();
            return self.scope.nodes.numbered(token.number).map_or_else(|| self.undefined(token), Ok);
        }
        self.nested(Self::node_in_place)
    }

    fn node_in_place(&mut self) -> Result<Md> {
        let first = self.token;
        if self.node_kind() != Some(NodeKind::Expression) {
            let md = self.harvest.metadata.reserve();
            return self.node_body(md, false).map(|()| md);
        }
        self.advance();
        let numbers = self.dwarf_expression()?;
        let (text, metadata) = (&self.source[self.since(first)], &mut self.harvest.metadata);
        Ok(*self.caches.spelled.entry(text).or_insert_with(|| metadata.add_expression(&numbers)))
    }

    fn node_kind(&self) -> Option<NodeKind> {
        self.at(Kind::MdName).then(|| NodeKind::from_keyword(&self.token.text(self.source)[1..])).flatten()
    }

    fn node_body(&mut self, md: Md, distinct: bool) -> Result<()> {
        let keyword = self.token;
        let (kind, words) = match self.node_kind() {
            None if self.eat(Kind::Bang) => (NodeKind::Tuple, self.elements_in_braces()?),
            None if keyword.text(self.source) == ARGUMENT_LIST => {
                return fail(keyword, "a `!DIArgList` can only be an operand in a function");
            }
            None if self.word() == b"metadata" => return fail(keyword, TOO_OLD),
            None => return self.unexpected("a node, such as `!{}` or `!DILocation(…)`"),
            Some(kind) => {
                self.require(keyword, kind.versions())?;
                self.advance();
                if kind != NodeKind::Expression {
                    return self.debug_node(keyword, kind, distinct, md);
                }
                (
                    kind,
                    self.dwarf_expression()?.into_iter().map(|number| self.harvest.metadata.number(number)).collect(),
                )
            }
        };
        self.harvest.metadata.define_list(md, kind, distinct, &words);
        Ok(())
    }

    pub fn elements_in_braces(&mut self) -> Result<SmallVec<Word, 8>> {
        let mut words = SmallVec::new();
        self.expect(Kind::Brace)?;
        self.list(Kind::CloseBrace, |p| p.metadata_or_null().map(|word| words.push(word)))?;
        Ok(words)
    }

    fn dwarf_expression(&mut self) -> Result<SmallVec<u64, 8>> {
        let mut numbers = SmallVec::new();
        self.expect(Kind::Paren)?;
        self.list(Kind::CloseParen, |p| {
            let names = if p.word().starts_with(b"DW_ATE") { dwarf::ENCODINGS } else { dwarf::OPERATIONS };
            numbers.push(match p.eat_named(names)? {
                Some(number) => number,
                None if p.at_integer() => p.unsigned(u64::MAX)?,
                None => return p.unexpected("a DWARF operation or a number"),
            });
            Ok(())
        })?;
        Ok(numbers)
    }

    #[inline]
    pub fn metadata_or_null(&mut self) -> Result<Word> {
        if self.eat_word("null") { Ok(Word::NULL) } else { self.metadata().map(Word::from) }
    }

    /// A node, a string or a constant.
    #[inline]
    fn metadata(&mut self) -> Result<Md> {
        let kind = self.token.kind;
        match kind {
            Kind::Bang if self.peek().kind == Kind::String => {
                self.advance();
                Ok(self.metadata_string())
            }
            Kind::Bang | Kind::MdName | Kind::MdNumber => self.node(),
            _ => {
                let ty = self.wrapped_type()?;
                self.constant(ty).map(|value| self.metadata_value(value))
            }
        }
    }

    /// The string that comes next.
    pub fn metadata_string(&mut self) -> Md {
        let (token, source) = (self.take(), self.source);
        let metadata = &mut self.harvest.metadata;
        *self.caches.spelled.entry(token.text(source)).or_insert_with(|| metadata.add_string(token.content(source)))
    }

    pub fn metadata_value(&mut self, value: Value) -> Md {
        *self.caches.values.entry(value).or_insert_with(|| self.harvest.metadata.add_value(value))
    }

    fn wrapped_type(&mut self) -> Result<Type> {
        let first = self.token;
        match self.ty()? {
            Type::METADATA => fail(first, "inside metadata, a node or string has no type before it"),
            ty => Ok(ty),
        }
    }

    fn wrapped_value(&mut self) -> Result<Value> {
        let ty = self.wrapped_type()?;
        self.value(ty)
    }

    /// An operand of type `metadata`.
    pub fn metadata_operand(&mut self) -> Result<Value> {
        let wrapped = match self.token.kind {
            Kind::MdName if self.token.text(self.source) == ARGUMENT_LIST => {
                self.require(self.token, Feature::ArgumentLists)?;
                self.advance();
                self.expect(Kind::Paren)?;
                let mut values = Vec::new();
                self.list(Kind::CloseParen, |p| p.wrapped_value().map(|value| values.push(value)))?;
                Wrapped::List(values.into())
            }
            Kind::Bang | Kind::MdName | Kind::MdNumber => return self.metadata().map(Value::from),
            _ => Wrapped::One(self.wrapped_value()?),
        };
        Ok(self.locals.body.wrapped.push(wrapped).into())
    }
}

/// LLVM 3 says `DW_OP_bit_piece` for what the IR calls a fragment.
pub fn rename_bit_pieces(metadata: &mut Metadata) {
    let [old, new] = [dwarf::DW_OP_bit_piece, dwarf::DW_OP_LLVM_fragment].map(|number| metadata.number(number));
    for md in metadata.ids() {
        let Some(node) = metadata.node(md).filter(|node| node.kind == NodeKind::Expression) else { continue };
        if let [start @ .., operation, offset, size] = node.words()
            && *operation == old
        {
            metadata.define_list(md, node.kind, node.distinct, &[start, &[new, *offset, *size]].concat());
        }
    }
}
