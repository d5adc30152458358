//! The properties of globals that the target lacks.

use foldhash::HashSet;
use pointee_ir::{AttrList, BStr, ComdatSelection, Feature, Linkage, Module, Sanitizer, Vocabulary};

use crate::Outcome;
use crate::lower::Lowering;
use crate::lower::defect::Defect;

/// `lists` says what becomes of each attribute list.
pub(super) fn lower(module: &mut Module, lowering: &Lowering, lists: &[AttrList], outcome: &mut Outcome) {
    if lowering.predates(Feature::AsmTargets) && !std::mem::take(&mut module.asm_targets).is_empty() {
        outcome.dropped("target of module asm");
    }
    comdats(module, lowering, outcome);
    for (_, data) in module.globals_mut() {
        if lowering.predates(Feature::Partitions) && !std::mem::take(&mut data.partition).is_empty() {
            outcome.dropped("partition");
        }
        if let Some(function) = data.function_mut() {
            function.attrs = lists[function.attrs.index()];
            if function.preferred_align.take_if(|_| lowering.predates(Feature::PreferredAlignments)).is_some() {
                outcome.dropped("prefalign");
            }
        } else if let Some(variable) = data.variable_mut() {
            if variable.code_model.take_if(|model| lowering.predates(model.versions())).is_some() {
                outcome.dropped("code_model");
            }
            for sanitizer in Sanitizer::ALL.iter().filter(|sanitizer| lowering.predates(sanitizer.versions())) {
                if variable.sanitizers & sanitizer.code() as u8 != 0 {
                    variable.sanitizers -= sanitizer.code() as u8;
                    outcome.dropped(sanitizer.keyword());
                }
            }
        }
    }
}

fn comdats(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    if !lowering.suffers(Defect::OnlyAnyComdats) || lowering.triple.is_coff() {
        return;
    }
    let comdats = std::mem::take(&mut module.comdats);
    let keys: HashSet<&BStr> = comdats.values().map(|comdat| comdat.name.as_ref()).collect();
    for (_, data) in module.globals_mut() {
        // Old ELF back ends know only `any`. Without a comdat, the linker keeps every copy too.
        if data.comdat.take_if(|comdat| comdats[*comdat].selection == ComdatSelection::NoDeduplicate).is_some() {
            outcome.dropped("comdat nodeduplicate");
        }
        if lowering.predates(Feature::PrivateComdatKeys)
            && data.linkage == Linkage::Private
            && keys.contains(data.name())
        {
            data.linkage = Linkage::Internal;
            outcome.lowered("private key of a comdat");
        }
    }
    module.comdats = comdats;
}
