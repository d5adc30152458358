//! The records of comdats, variables, functions, aliases and ifuncs.

use pointee_ir::{
    Arch, BString, Comdat, ComdatData, ComdatSelection, Convention, DllStorage, Feature, Function, Global, GlobalData,
    GlobalKind, Linkage, Os, Value, Variable, Vocabulary,
};

use super::ModuleReader;
use super::record::{Operands, address_space, optional_entry, text, undefined, word};
use super::values::pending;
use crate::codes::{call, module as code};
use crate::encoding::decode_align;
use crate::error::Result;

/// The codes of linkages that no longer have a number of their own.
mod old_linkage {
    pub const WEAK: u64 = 1;
    pub const LINK_ONCE: u64 = 4;
    pub const DLL_IMPORT: u64 = 5;
    pub const DLL_EXPORT: u64 = 6;
    pub const WEAK_ODR: u64 = 10;
    pub const LINK_ONCE_ODR: u64 = 11;
    pub const LINKER_PRIVATE: u64 = 13;
    pub const LINKER_PRIVATE_WEAK: u64 = 14;
    pub const AUTO_HIDE: u64 = 15;
}

/// A word for which zero stands for none.
fn optional_word<Word: Vocabulary>(code: u64, what: &str) -> Result<Option<Word>> {
    (code != 0).then(|| word(code, what)).transpose()
}

/// A constant that is numbered from one.
fn optional_constant(id: u64) -> Result<Option<Value>> {
    id.checked_sub(1).map(pending).transpose()
}

fn set_linkage(data: &mut GlobalData, code: u64) -> Result {
    use old_linkage::*;
    (data.linkage, data.dll_storage) = match code {
        WEAK => (Linkage::Weak, None),
        WEAK_ODR => (Linkage::WeakOdr, None),
        LINK_ONCE => (Linkage::LinkOnce, None),
        LINK_ONCE_ODR => (Linkage::LinkOnceOdr, None),
        LINKER_PRIVATE | LINKER_PRIVATE_WEAK => (Linkage::Private, None),
        AUTO_HIDE => (Linkage::External, None),
        DLL_IMPORT => (Linkage::External, Some(DllStorage::Import)),
        DLL_EXPORT => (Linkage::External, Some(DllStorage::Export)),
        _ => (word(code, "linkage")?, None),
    };
    Ok(())
}

/// Old producers stated a visibility and a DLL storage class for local symbols too, to no effect.
fn set_visibility(data: &mut GlobalData, code: u64) -> Result {
    if !data.linkage.is_local() {
        data.visibility = word(code, "visibility")?;
    }
    Ok(())
}

fn set_dll_storage(data: &mut GlobalData, code: Option<u64>) -> Result {
    if let Some(code) = code.filter(|_| !data.linkage.is_local()) {
        data.dll_storage = optional_word(code, "DLL storage class")?;
    }
    Ok(())
}

impl ModuleReader<'_> {
    pub(super) fn comdat(&mut self, mut operands: Operands<'_>) -> Result {
        let stated = self.name(&mut operands)?;
        let selection = word(operands.next()?, "comdat selection")?;
        let name = if self.format >= code::STRING_TABLE { stated } else { text(operands.counted()?) };
        self.module.comdats.push(ComdatData { name, selection });
        Ok(())
    }

    pub(super) fn global(&mut self, code: u32, mut operands: Operands<'_>) -> Result {
        let name = self.name(&mut operands)?;
        let data = match code {
            code::VARIABLE => self.variable(name, &mut operands)?,
            code::FUNCTION => self.function(name, &mut operands)?,
            _ => self.alias(code, name, &mut operands)?,
        };
        if operands.0.iter().any(|&operand| operand != 0) {
            self.skipped = Some(format!("{:?} has a property that is not known", data.name()));
        }
        if data.dso_local && !data.linkage.is_local() {
            self.findings.dating.note(Feature::DsoLocal);
        }
        let ty = data.ty;
        self.values.push(self.module.add_global(data).into(), ty);
        Ok(())
    }

    fn variable(&mut self, name: BString, operands: &mut Operands<'_>) -> Result<GlobalData> {
        let context = self.context();
        let (stated, bits) = (context.ty(operands.next()?)?, operands.next()?);
        let (ty, content) = match bits & 2 {
            0 => (stated, context.pointee(stated)?),
            _ => (self.module.pointer_to(stated, address_space(bits >> 2)?), stated),
        };
        let initializer = optional_constant(operands.next()?)?;
        let mut variable = Variable { initializer, constant: bits & 1 == 1, ..Variable::default() };
        let mut data = GlobalData::new(name, ty, content, GlobalKind::Variable(Variable::default()));
        let linkage = operands.next()?;
        set_linkage(&mut data, linkage)?;
        self.placement(&mut data, operands)?;
        data.thread_local = optional_word(operands.or_zero(), "thread-local model")?;
        data.unnamed_addr = optional_word(operands.or_zero(), "unnamed_addr")?;
        variable.externally_initialized = operands.or_zero() != 0;
        set_dll_storage(&mut data, operands.optional())?;
        data.comdat = self.comdat_of(operands.optional(), linkage)?;
        variable.attrs = self.module.attrs[self.context().attributes(operands.or_zero())?].function;
        data.dso_local = operands.or_zero() != 0;
        data.partition = self.partition(operands)?;
        variable.sanitizers = operands.or_zero() as u8 & 0xf;
        variable.code_model = optional_word(operands.or_zero(), "code model")?;
        if variable.sanitizers != 0 {
            self.findings.dating.note(Feature::SanitizerMarks);
        }
        if let Some(model) = variable.code_model {
            self.findings.dating.note(model.versions());
        }
        data.kind = GlobalKind::Variable(variable);
        Ok(data)
    }

    fn function(&mut self, name: BString, operands: &mut Operands<'_>) -> Result<GlobalData> {
        let context = self.context();
        let stated = context.ty(operands.next()?)?;
        let signature = self.module.types.pointee(stated).unwrap_or(stated);
        context.signature(signature)?;
        let convention = operands.next()?;
        ensure!(convention <= call::CONVENTION, "calling convention {convention} cannot exist");
        let (defined, linkage) = (!operands.flag()?, operands.next()?);
        let attrs = context.attributes(operands.next()?)?;
        let mut function =
            Function { defined, convention: Convention(convention as u16), attrs, ..Function::default() };
        let mut data = GlobalData::new(name, signature, signature, GlobalKind::Function(Function::default()));
        set_linkage(&mut data, linkage)?;
        self.placement(&mut data, operands)?;
        function.gc = self.listed(&self.collectors, operands.or_zero(), "collector")?;
        data.unnamed_addr = optional_word(operands.or_zero(), "unnamed_addr")?;
        function.prologue = optional_constant(operands.or_zero())?;
        set_dll_storage(&mut data, operands.optional())?;
        data.comdat = self.comdat_of(operands.optional(), linkage)?;
        function.prefix = optional_constant(operands.or_zero())?;
        function.personality = optional_constant(operands.or_zero())?;
        data.dso_local = operands.or_zero() != 0;
        let space = operands.optional().map_or(Ok(self.module.data_layout().program_space), address_space)?;
        data.ty = self.module.pointer_to(signature, space);
        data.partition = self.partition(operands)?;
        function.preferred_align = decode_align(operands.or_zero())?;
        if function.preferred_align.is_some() {
            self.findings.dating.note(Feature::PreferredAlignments);
        }
        data.kind = GlobalKind::Function(function);
        Ok(data)
    }

    fn alias(&mut self, code: u32, name: BString, operands: &mut Operands<'_>) -> Result<GlobalData> {
        let stated = self.context().ty(operands.next()?)?;
        let (ty, content) = match code {
            code::ALIAS_OLD => (stated, self.context().pointee(stated)?),
            _ => (self.module.pointer_to(stated, address_space(operands.next()?)?), stated),
        };
        let target = pending(operands.next()?)?;
        let kind = match code {
            code::IFUNC => GlobalKind::IFunc { resolver: target },
            _ => GlobalKind::Alias { aliasee: target },
        };
        let mut data = GlobalData::new(name, ty, content, kind);
        set_linkage(&mut data, operands.next()?)?;
        set_visibility(&mut data, operands.or_zero())?;
        if code != code::IFUNC {
            set_dll_storage(&mut data, operands.optional())?;
            data.thread_local = optional_word(operands.or_zero(), "thread-local model")?;
            data.unnamed_addr = optional_word(operands.or_zero(), "unnamed_addr")?;
        }
        data.dso_local = operands.or_zero() != 0;
        data.partition = self.partition(operands)?;
        Ok(data)
    }

    /// The alignment, section and visibility.
    fn placement(&self, data: &mut GlobalData, operands: &mut Operands<'_>) -> Result {
        data.align = operands.align()?;
        data.section = self.listed(&self.sections, operands.next()?, "section")?;
        set_visibility(data, operands.or_zero())
    }

    fn name(&self, operands: &mut Operands<'_>) -> Result<BString> {
        if self.format < code::STRING_TABLE {
            return Ok(BString::default());
        }
        self.string(operands.next()?, operands.next()?)
    }

    fn partition(&mut self, operands: &mut Operands<'_>) -> Result<BString> {
        let (offset, size) = (operands.or_zero(), operands.or_zero());
        if size == 0 || self.format < code::STRING_TABLE {
            return Ok(BString::default());
        }
        self.findings.dating.note(Feature::Partitions);
        self.string(offset, size)
    }

    fn string(&self, offset: u64, size: u64) -> Result<BString> {
        let string = self.strings.get(offset as usize..).and_then(|rest| rest.get(..size as usize));
        self.tables.budget.copy(string.ok_or_else(|| invalid!("a name lies outside the string table"))?)
    }

    fn listed(&self, table: &[BString], id: u64, what: &str) -> Result<BString> {
        self.tables.budget.copy(optional_entry(table, id, what)?.map_or(&[], |name| name))
    }

    fn comdat_of(&mut self, id: Option<u64>, linkage: u64) -> Result<Option<Comdat>> {
        use old_linkage::*;
        match id {
            None if matches!(linkage, WEAK | WEAK_ODR | LINK_ONCE | LINK_ONCE_ODR) => {
                self.implied_comdats.push(Global::at(self.module.global_bound()));
                Ok(None)
            }
            None | Some(0) => Ok(None),
            Some(id) if id <= self.module.comdats.len() as u64 => Ok(Some(Comdat::at(id as usize - 1))),
            Some(id) => Err(undefined("comdat", id)),
        }
    }

    /// Before there were comdats, a weak symbol had one of its own wherever the object format allows that.
    pub(super) fn add_implied_comdats(&mut self) {
        let triple = &self.module.triple;
        if matches!(triple.os, Os::Darwin | Os::Aix) || triple.has_part("macho") || triple.arch == Arch::Dxil {
            return;
        }
        for &global in &self.implied_comdats {
            let name = self.module[global].name().to_owned();
            if !name.is_empty() {
                let comdat = self.module.comdats.push(ComdatData { name, selection: ComdatSelection::Any });
                self.module[global].comdat = Some(comdat);
            }
        }
    }
}
