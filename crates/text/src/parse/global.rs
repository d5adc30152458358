//! Variables, aliases, ifuncs, comdats and the headers of functions.

use bstr::ByteSlice;
use pointee_ir::{
    Align, Attachment, AttrKind, AttrSet, CodeModel, Comdat, ComdatData, ComdatSelection, Feature, Function,
    GlobalData, GlobalKind, Linkage, Sanitizer, Signature, ThreadLocal, Type, TypeKind, Value, Variable, Vocabulary,
};
use smallvec::SmallVec;

use super::attribute::Site;
use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::scope::Name;
use super::{Result, fail};
use crate::words;

/// Where a function's body is, and what it needs from the header.
pub struct Definition {
    pub start: u32,
    /// The name of each parameter that states one.
    pub params: Vec<Option<Token>>,
}

impl Parser<'_, '_> {
    /// A global, up to its body if it has one.
    pub fn global_definition(&mut self) -> Result<(GlobalData, Option<Definition>)> {
        let blank = GlobalKind::Variable(Variable::default());
        let mut data = GlobalData::new("", Type::VOID, Type::VOID, blank);
        if self.at(Kind::Word) {
            let definition = self.function(&mut data)?;
            return Ok((data, definition));
        }
        let name = self.take();
        data.set_name(self.name(name).text());
        self.expect(Kind::Equals)?;
        let states_linkage = self.linkage(&mut data)?;
        if self.eat_word("thread_local") {
            let model = |p: &mut Self| p.keyword("`localdynamic`, `initialexec` or `localexec`");
            data.thread_local =
                Some(if self.at(Kind::Paren) { self.parenthesized(model)? } else { ThreadLocal::GeneralDynamic });
        }
        data.unnamed_addr = self.eat_keyword()?;
        match self.word() {
            b"alias" | b"ifunc" => self.indirect(&mut data)?,
            _ => self.variable(&mut data, states_linkage)?,
        }
        Ok((data, None))
    }

    /// The words from linkage to DLL storage. Returns whether a linkage was among them.
    fn linkage(&mut self, data: &mut GlobalData) -> Result<bool> {
        let linkage = self.eat_keyword()?;
        data.linkage = linkage.unwrap_or_default();
        data.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        data.visibility = self.eat_keyword()?.unwrap_or_default();
        data.dll_storage = self.eat_keyword()?;
        Ok(linkage.is_some())
    }

    fn variable(&mut self, data: &mut GlobalData, states_linkage: bool) -> Result<()> {
        let space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let constant = self.eat_word("constant");
        if !constant && !self.eat_word("global") {
            return self.unexpected("`global`, `constant`, `alias` or `ifunc`");
        }
        data.content = self.ty()?;
        data.ty = self.module.pointer_to(data.content, space);
        let mut variable = Variable { constant, externally_initialized, ..Variable::default() };
        if !states_linkage || !matches!(data.linkage, Linkage::External | Linkage::ExternWeak) {
            variable.initializer = Some(self.constant(data.content)?);
        }
        while self.eat(Kind::Comma) {
            if self.eat_word("align") {
                data.align = Some(self.align()?);
            } else if self.at(Kind::MdName) {
                data.attachments.push(self.attachment()?);
            } else if self.eat_word("code_model") {
                let (token, model) = (self.token, CodeModel::from_keyword(&self.string()?));
                let Some(model) = model else { return fail(token, "expected a code model, such as \"small\"") };
                self.require(token, model.versions())?;
                variable.code_model = Some(model);
            } else if let Some(sanitizer) = self.eat_keyword::<Sanitizer>()? {
                variable.sanitizers |= sanitizer.code() as u8;
            } else if !(self.section(data)? || self.partition(data)? || self.comdat(data)?) {
                return self.unexpected("a property of a variable, such as `align` or `section`");
            }
        }
        variable.attrs = self.attributes(Site::Function)?;
        data.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    fn indirect(&mut self, data: &mut GlobalData) -> Result<()> {
        let is_alias = self.take().text(self.source) == b"alias";
        let first = self.token;
        data.content = self.ty()?;
        let (target, ty) = match self.module.types.pointee(data.content) {
            Some(pointee) if !self.at(Kind::Comma) => {
                self.require_feature(first, Feature::AliasesWithoutTypes)?;
                let ty = std::mem::replace(&mut data.content, pointee);
                (self.constant(ty)?, ty)
            }
            _ => {
                self.expect(Kind::Comma)?;
                self.expression()?.map_or_else(|| self.typed_constant(), Ok)?
            }
        };
        data.ty = self.module.pointer_to(data.content, self.module.types.address_space(ty).unwrap_or(0));
        data.kind =
            if is_alias { GlobalKind::Alias { aliasee: target } } else { GlobalKind::IFunc { resolver: target } };
        while self.eat(Kind::Comma) {
            if !is_alias && self.at(Kind::MdName) {
                self.require_feature(self.token, Feature::IFuncAttachments)?;
                data.attachments.push(self.attachment()?);
            } else if !self.partition(data)? {
                return self.unexpected("`partition`");
            }
        }
        Ok(())
    }

    fn section(&mut self, data: &mut GlobalData) -> Result<bool> {
        let stated = self.eat_word("section");
        if stated {
            data.section = self.string()?;
        }
        Ok(stated)
    }

    fn partition(&mut self, data: &mut GlobalData) -> Result<bool> {
        let stated = self.eat_feature("partition", Feature::Partitions)?;
        if stated {
            data.partition = self.string()?;
        }
        Ok(stated)
    }

    fn comdat(&mut self, data: &mut GlobalData) -> Result<bool> {
        let keyword = self.token;
        if !self.eat_word("comdat") {
            return Ok(false);
        }
        data.comdat = Some(if self.at(Kind::Paren) {
            self.parenthesized(Self::comdat_name)?
        } else {
            let own = self.scope.comdats.get(&Name::Text(data.name().as_bytes().into()));
            own.map_or_else(|| fail(keyword, "no comdat has the name of this global"), Ok)?
        });
        Ok(true)
    }

    fn comdat_name(&mut self) -> Result<Comdat> {
        if !self.at(Kind::Comdat) {
            return self.unexpected("the name of a comdat");
        }
        let token = self.take();
        self.scope.comdats.get(&self.name(token)).map_or_else(|| self.undefined(token), Ok)
    }

    /// `$name = comdat any`
    pub fn comdat_definition(&mut self) -> Result<(Token, ComdatData)> {
        let name = self.take();
        self.expect(Kind::Equals)?;
        self.expect_word("comdat")?;
        let token = self.token;
        let selection = if self.eat_word(words::NO_DUPLICATES) {
            self.require(token, Feature::NoDuplicates)?;
            ComdatSelection::NoDeduplicate
        } else {
            let selection = self.keyword("a way to select a comdat, such as `any`")?;
            if selection == ComdatSelection::NoDeduplicate {
                self.require(token, Feature::NoDeduplicate)?;
            }
            selection
        };
        Ok((name, ComdatData { name: self.name(name).text().into(), selection }))
    }

    fn global_attachments(&mut self, attachments: &mut Vec<Attachment>) -> Result<()> {
        while self.at(Kind::MdName) {
            attachments.push(self.attachment()?);
        }
        Ok(())
    }

    fn function(&mut self, data: &mut GlobalData) -> Result<Option<Definition>> {
        let defined = self.take().text(self.source) == b"define";
        if !defined {
            self.global_attachments(&mut data.attachments)?;
        }
        self.linkage(data)?;
        let mut function = Function { defined, convention: self.convention()?, ..Function::default() };
        let mut sets: SmallVec<_, 8> = SmallVec::from([AttrSet::EMPTY, self.attributes(Site::Value)?]);
        let result = self.type_or_void()?;
        if !matches!(self.token.kind, Kind::Global | Kind::GlobalNumber) {
            return self.unexpected("the name of the function");
        }
        let name = self.take();
        data.set_name(self.name(name).text());

        let (mut types, mut params) = (Vec::new(), Vec::new());
        let variadic = self.parameters(|p| {
            types.push(p.ty()?);
            sets.push(p.attributes(Site::Value)?);
            params.push(matches!(p.token.kind, Kind::Local | Kind::LocalNumber).then(|| p.take()));
            Ok(())
        })?;
        data.content =
            self.module.types.intern(TypeKind::Function(Signature { result, params: types.into(), variadic }));
        data.unnamed_addr = self.eat_keyword()?;
        data.ty = self.module.pointer_to(data.content, self.code_space()?);

        // A function's alignment may be written among its attributes.
        sets[0] = self.attributes(Site::Function)?;
        if let Some(bytes) = self.module.attrs.int(sets[0], AttrKind::Align) {
            data.align = Align::from_bytes(bytes);
            sets[0] = self.module.attrs.without(sets[0], AttrKind::Align);
        }
        function.attrs = self.attribute_list(sets);
        self.section(data)?;
        self.partition(data)?;
        self.comdat(data)?;
        if self.eat_word("align") {
            data.align = data.align.or(Some(self.align()?));
        }
        if self.eat_feature("prefalign", Feature::PreferredAlignments)? {
            function.preferred_align = Some(self.parenthesized(Self::align)?);
        }
        if self.eat_word("gc") {
            function.gc = self.string()?;
        }
        function.prefix = self.function_operand("prefix")?;
        function.prologue = self.function_operand("prologue")?;
        function.personality = self.function_operand("personality")?;
        data.kind = GlobalKind::Function(function);
        if !defined {
            return self.declared_params(&params).map(|()| None);
        }
        self.global_attachments(&mut data.attachments)?;
        if !self.at(Kind::Brace) {
            return self.unexpected("`{` and the body of the function");
        }
        Ok(Some(Definition { start: self.token.start, params }))
    }

    fn function_operand(&mut self, keyword: &str) -> Result<Option<Value>> {
        self.eat_word(keyword).then(|| Ok(self.typed_constant()?.0)).transpose()
    }

    /// The address space of a function or a callee.
    #[inline]
    pub fn code_space(&mut self) -> Result<u32> {
        let token = self.token;
        match self.address_space()? {
            Some(space) => self.require_feature(token, Feature::CodeSpaces).map(|()| space),
            None if self.rules_lack(Feature::CodeSpaces) => Ok(0),
            None => Ok(self.module.data_layout().program_space),
        }
    }
}
