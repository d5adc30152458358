//! Variables, aliases, ifuncs and functions.

use std::ops::Range;

use pointee_ir::{
    Attachment, Body, Feature, Function, Global, GlobalData, GlobalKind, Inst, Linkage, Param, Sanitizer, ThreadLocal,
    Type, Value, Variable, Visibility, Vocabulary,
};

use super::Printer;
use crate::Numbering;

impl Printer<'_> {
    /// A global with its body. `place` learns where each instruction is in the buffer.
    pub(super) fn global(&mut self, global: Global, place: impl FnMut(Inst, Range<usize>)) {
        let data = &self.module[global];
        match &data.kind {
            GlobalKind::Variable(variable) => self.variable(global, data, variable),
            &GlobalKind::Alias { aliasee } => self.indirect(global, data, "alias ", aliasee),
            &GlobalKind::IFunc { resolver } => self.indirect(global, data, "ifunc ", resolver),
            GlobalKind::Function(function) => match self.module.body(global) {
                Some(body) => {
                    let numbering = Numbering::of_body(body);
                    let mut printer = self.within(body, &numbering);
                    printer.put("define ").header(global, data, function).attachments(" ", &data.attachments);
                    printer.body(global, body, place);
                    self
                }
                None => self.put("declare").attachments(" ", &data.attachments).put(" ").header(global, data, function),
            },
        }
        .put("\n");
    }

    /// The words from linkage to DLL storage.
    fn linkage(&mut self, data: &GlobalData) -> &mut Self {
        let visibility = Some(data.visibility).filter(|&visibility| visibility != Visibility::Default);
        let implied = data.linkage.is_local() || visibility.is_some() && data.linkage != Linkage::ExternWeak;
        let states_external = data.variable().is_some() && data.is_declaration();
        self.modifier(Some(data.linkage).filter(|&linkage| linkage != Linkage::External || states_external));
        self.put_if(data.dso_local && !implied, "dso_local ").modifier(visibility).modifier(data.dll_storage)
    }

    /// `@name = ` and the words that variables, aliases and ifuncs share.
    fn assignment(&mut self, global: Global, data: &GlobalData) -> &mut Self {
        self.value(global.into()).put(" = ").linkage(data);
        match data.thread_local {
            None => self,
            Some(ThreadLocal::GeneralDynamic) => self.put("thread_local "),
            Some(model) => self.put("thread_local(").put(model.keyword()).put(") "),
        }
        .modifier(data.unnamed_addr)
    }

    fn variable(&mut self, global: Global, data: &GlobalData, variable: &Variable) -> &mut Self {
        self.assignment(global, data);
        if let Some(space @ 1..) = self.module.types.address_space(data.ty) {
            self.address_space(space).put(" ");
        }
        self.put_if(variable.externally_initialized, "externally_initialized ");
        self.put(if variable.constant { "constant " } else { "global " }).ty(data.content);
        if let Some(initializer) = variable.initializer {
            self.put(" ").value(initializer);
        }
        self.quoted_option(", section ", &data.section).quoted_option(", partition ", &data.partition);
        self.quoted_option(", code_model ", variable.code_model.map_or("", Vocabulary::keyword).as_bytes());
        for sanitizer in
            Sanitizer::ALL.iter().filter(|sanitizer| sanitizer.code() & u32::from(variable.sanitizers) != 0)
        {
            self.put(", ").put(sanitizer.keyword());
        }
        self.comdat(", comdat", data).align(", align ", data.align).attachments(", ", &data.attachments);
        self.group_reference(variable.attrs)
    }

    fn indirect(&mut self, global: Global, data: &GlobalData, keyword: &str, target: Value) -> &mut Self {
        self.assignment(global, data).put(keyword).ty(data.content).put(", ").typed(target);
        self.quoted_option(", partition ", &data.partition).attachments(", ", &data.attachments)
    }

    fn comdat(&mut self, keyword: &str, data: &GlobalData) -> &mut Self {
        match data.comdat.map(|comdat| &self.module.comdats[comdat].name) {
            None => self,
            Some(name) if name == data.name() && !name.is_empty() => self.put(keyword),
            Some(name) => self.put(keyword).put("($").name(name).put(")"),
        }
    }

    #[inline]
    pub(super) fn attachments(&mut self, separator: &str, attachments: &[Attachment]) -> &mut Self {
        let module = self.module;
        for attachment in attachments {
            self.put(separator).metadata_name(module.attachment_name(attachment.kind)).put(" ");
            self.metadata(attachment.node);
        }
        self
    }

    /// The address space of a function or callee, wherever the default might be another.
    #[inline]
    pub(super) fn code_space(&self, pointer: Type) -> Option<u32> {
        let space = self.module.types.address_space(pointer)?;
        (space != 0 || self.module.data_layout().program_space != 0).then_some(space)
    }

    fn header(&mut self, global: Global, data: &GlobalData, function: &Function) -> &mut Self {
        let attrs = &self.module.attrs[function.attrs];
        let signature = self.module.types.signature(data.content);
        self.linkage(data).convention(function.convention).attributes(attrs.result);
        self.ty(signature.map_or(data.content, |signature| signature.result)).put(" ").value(global.into()).put("(");
        if let Some(signature) = signature {
            self.list(signature.params.iter().enumerate(), |p, (index, &ty)| {
                p.ty(ty).put(" ").attributes(attrs.param(index)).param_name(Param::at(index))
            });
            self.ellipsis(signature.variadic, signature.params.len());
        }
        self.put(")");
        if let Some(unnamed_addr) = data.unnamed_addr {
            self.put(" ").put(unnamed_addr.keyword());
        }
        if let Some(space) = self.code_space(data.ty) {
            self.put(" ").address_space(space);
        }
        self.group_reference(attrs.function);
        self.quoted_option(" section ", &data.section).quoted_option(" partition ", &data.partition);
        self.comdat(" comdat", data).align(" align ", data.align);
        self.align(" prefalign(", function.preferred_align).put_if(function.preferred_align.is_some(), ")");
        self.quoted_option(" gc ", &function.gc);
        for (keyword, value) in
            [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)]
        {
            if let Some(value) = value {
                self.put(keyword).typed(value);
            }
        }
        self
    }

    /// The name of a parameter if it is stated; else takes back the space before it.
    fn param_name(&mut self, param: Param) -> &mut Self {
        if self
            .locals
            .is_some_and(|(body, _)| self.version.has(Feature::NumberedParams) || !body.name(param).is_empty())
        {
            return self.value(param.into());
        }
        self.out.pop();
        self
    }

    fn body(&mut self, function: Global, body: &Body, mut place: impl FnMut(Inst, Range<usize>)) {
        let locations = &self.speller.slots().locations[function];
        let variadic = self.module.types.signature(self.module[function].content).is_some_and(|ty| ty.variadic);
        self.put(" {\n");
        for (position, &block) in body.order.iter().enumerate() {
            let number = self.locals.and_then(|(_, numbering)| numbering.get(block));
            if position > 0 || number.is_none() {
                self.put_if(position > 0, "\n");
                self.put_if(number.is_some() && self.version.lacks(Feature::NumberedLabels), "; <label>:");
                self.name_or_number(number, || body.name(block)).put(":\n");
            }
            for &inst in &body.blocks[block] {
                let start = self.put("  ").out.len();
                self.instruction(body, inst, body.location_ids[inst].and_then(|id| locations.number(id)), variadic);
                place(inst, start..self.out.len());
                self.put("\n");
            }
        }
        self.put("}");
    }
}
