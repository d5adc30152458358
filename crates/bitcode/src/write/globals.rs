//! The module's own records: its target, comdats and globals.

use pointee_bitstream::Writer;
use pointee_ir::{AsmTarget, BStr, Feature, GlobalData, GlobalKind, Module, SecondaryMap, Value, Vocabulary};
use smallvec::SmallVec;

use super::numbering::Numbering;
use super::tables::Sparse;
use crate::codes::module as code;
use crate::encoding::encode_align;

/// Writes the records, and returns the string table.
pub fn write(numbering: &Numbering<'_>, writer: &mut Writer<'_>) -> Vec<u8> {
    let module = numbering.module;
    let texts = [
        (code::TRIPLE, module.triple.text()),
        (code::DATA_LAYOUT, module.data_layout().text()),
        (code::SOURCE_FILENAME, module.source_filename.as_ref()),
    ];
    for (code, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
        writer.text_record(code, &[], text);
    }
    assembly(module, writer);
    let mut globals = GlobalWriter {
        numbering,
        writer,
        strings: Vec::new(),
        sections: Sparse::default(),
        collectors: Sparse::default(),
        comdats: SecondaryMap::new(),
        comdat_count: 0,
    };
    module.globals().for_each(|(_, data)| globals.write(data));
    globals.strings
}

/// Each part of the module's assembly, after the properties of its target.
fn assembly(module: &Module, writer: &mut Writer<'_>) {
    // Older versions have no targets, and keep only the last record.
    let targets = if module.dialect.version.has(Feature::AsmTargets) { &module.asm_targets[..] } else { &[] };
    let (untargeted, ends) = (AsmTarget::default(), targets.iter().map(|next| next.start).chain([module.asm.len()]));
    let parts = [&untargeted].into_iter().chain(targets).zip(ends);
    for (target, end) in parts.filter(|(target, end)| target.start < *end) {
        for (key, value) in [(code::ASM_FEATURES, &target.features), (code::ASM_CPU, &target.cpu)] {
            if !value.is_empty() {
                writer.text_record(code::ASM_PROPERTY, &[], &[key, &[0], value].concat());
            }
        }
        writer.text_record(code::ASM, &[], &module.asm[target.start..end]);
    }
}

/// The code of a word, or zero.
fn code_of(word: Option<impl Vocabulary>) -> u64 {
    word.map_or(0, |word| word.code().into())
}

/// Writes each section, collector and comdat just before the first global that has it.
struct GlobalWriter<'a, 'w> {
    numbering: &'a Numbering<'a>,
    writer: &'a mut Writer<'w>,
    strings: Vec<u8>,
    sections: Sparse<&'a BStr>,
    collectors: Sparse<&'a BStr>,
    comdats: SecondaryMap<pointee_ir::Comdat, u64>,
    comdat_count: u64,
}

/// The number of a name in its table, counted from one, or zero for the empty name.
fn listed<'a>(table: &mut Sparse<&'a BStr>, code: u32, name: &'a BStr, writer: &mut Writer<'_>) -> u64 {
    if name.is_empty() {
        return 0;
    }
    let count = table.order().len();
    let number = table.add(name);
    if table.order().len() > count {
        writer.text_record(code, &[], name);
    }
    u64::from(number) + 1
}

impl<'a> GlobalWriter<'a, '_> {
    /// The offset and size of a string.
    fn string(&mut self, string: &[u8]) -> [u64; 2] {
        let offset = if string.is_empty() { 0 } else { self.strings.len() };
        self.strings.extend_from_slice(string);
        [offset as u64, string.len() as u64]
    }

    fn comdat(&mut self, data: &GlobalData, own_name: [u64; 2]) -> u64 {
        let Some(id) = data.comdat else { return 0 };
        if self.comdats[id] == 0 {
            let comdat = &self.numbering.module.comdats[id];
            let [offset, size] = if comdat.name == data.name() { own_name } else { self.string(&comdat.name) };
            self.writer.record(code::COMDAT, &[offset, size, comdat.selection.code().into()]);
            self.comdat_count += 1;
            self.comdats[id] = self.comdat_count;
        }
        self.comdats[id]
    }

    fn write(&mut self, data: &'a GlobalData) {
        let (numbering, module) = (self.numbering, self.numbering.module);
        let (name, partition) = (self.string(data.name()), self.string(&data.partition));
        let comdat = self.comdat(data, name);
        let section = listed(&mut self.sections, code::SECTION_NAME, data.section.as_ref(), self.writer);
        let optional = |value: Option<Value>| value.map_or(0, |value| numbering.value(value) + 1);
        let space = module.types.address_space(data.ty).unwrap_or(0);
        let attributes = numbering.attributes.number(numbering.attributes_of(data));
        let [linkage, visibility] = [data.linkage.code(), data.visibility.code()].map(u64::from);
        let (align, dso_local) = (encode_align(data.align), data.dso_local.into());
        let (dll_storage, thread_local) = (code_of(data.dll_storage), code_of(data.thread_local));
        let unnamed_addr = code_of(data.unnamed_addr);

        let mut record: SmallVec<u64, 24> = name.into_iter().chain([numbering.types.number(data.content)]).collect();
        // A reader takes the operands after the shortest form as zero, so zeros at the end are left out.
        let (code, shortest) = match &data.kind {
            GlobalKind::Variable(variable) => {
                const STATES_TYPE: u64 = 2;
                let bits = u64::from(space) << 2 | STATES_TYPE | u64::from(variable.constant);
                record.extend([bits, optional(variable.initializer), linkage, align, section, visibility]);
                record.extend([thread_local, unnamed_addr, variable.externally_initialized.into(), dll_storage]);
                record.extend([comdat, attributes, dso_local, partition[0], partition[1]]);
                record.extend([variable.sanitizers.into(), code_of(variable.code_model)]);
                (code::VARIABLE, 8)
            }
            GlobalKind::Function(function) => {
                let collector = listed(&mut self.collectors, code::GC_NAME, function.gc.as_ref(), self.writer);
                record.extend([function.convention.0.into(), (!function.defined).into(), linkage, attributes, align]);
                record.extend([section, visibility, collector, unnamed_addr, optional(function.prologue)]);
                record.extend([dll_storage, comdat, optional(function.prefix), optional(function.personality)]);
                record.extend([
                    dso_local,
                    space.into(),
                    partition[0],
                    partition[1],
                    encode_align(function.preferred_align),
                ]);
                // But a missing address space is the program's.
                (code::FUNCTION, if module.data_layout().program_space == 0 { 10 } else { 19 })
            }
            GlobalKind::Alias { aliasee } => {
                record.extend([space.into(), numbering.value(*aliasee), linkage, visibility, dll_storage]);
                record.extend([thread_local, unnamed_addr, dso_local, partition[0], partition[1]]);
                (code::ALIAS, 6)
            }
            GlobalKind::IFunc { resolver } => {
                record.extend([space.into(), numbering.value(*resolver), linkage, visibility]);
                record.extend([dso_local, partition[0], partition[1]]);
                (code::IFUNC, 6)
            }
        };
        let length = record.iter().rposition(|&operand| operand != 0).map_or(0, |last| last + 1);
        self.writer.record(code, &record[..length.max(shortest)]);
    }
}
