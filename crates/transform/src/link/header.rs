//! The triple, the data layout and the assembly of the result.

use pointee_ir::{AsmTarget, Module};

use super::{Clash, Purpose, Unit};

/// Whether code from two modules can run in one process. A vendor or a release of the system makes no difference,
/// and a module that states no target goes with any.
pub fn is_same_target(a: &Module, b: &Module) -> bool {
    let is_unstated = !states_target(a) || !states_target(b);
    is_unstated || (a.triple.arch, a.triple.os, a.triple.is_msvc()) == (b.triple.arch, b.triple.os, b.triple.is_msvc())
}

/// NVIDIA's libdevice is for every device, whatever its triple and layout say.
fn is_device_library(module: &Module) -> bool {
    matches!(&**module.triple.text(), b"nvptx64-nvidia-gpulibs" | b"nvptx-unknown-unknown")
}

fn states_target(module: &Module) -> bool {
    !module.triple.text().is_empty() && !is_device_library(module)
}

/// A module with nothing in it but those.
pub(super) fn merge(units: &[Unit], purpose: Purpose) -> Result<Module, Clash> {
    let first = &units[0].module;
    let mut module = Module::new(first.dialect);
    (module.states_version, module.source_filename) = (first.states_version, first.source_filename.clone());

    module.triple = first.triple.clone();
    module.set_data_layout(first.data_layout().clone());

    let mut with_triple = units.iter().filter(|unit| states_target(&unit.module));
    if let Some(model) = with_triple.next() {
        module.triple = model.module.triple.clone();
        if let Some(other) = with_triple.find(|unit| !is_same_target(&module, &unit.module)) {
            let (a, b) = (&model.module.triple, &other.module.triple);
            return Err(Clash(format!("{} is for `{a}`, but {} is for `{b}`", model.name, other.name)));
        }
    }
    let mut with_layout =
        units.iter().filter(|unit| !unit.module.data_layout().text().is_empty() && !is_device_library(&unit.module));
    if let Some(model) = with_layout.next() {
        module.set_data_layout(model.module.data_layout().clone());
        let other = with_layout.find(|unit| !unit.module.data_layout().lays_out_as(module.data_layout()));
        if let Some(other) = other.filter(|_| purpose == Purpose::Program) {
            let (a, b) = (model.module.data_layout().text(), other.module.data_layout().text());
            return Err(Clash(format!("{} has the data layout {a:?}, but {} has {b:?}", model.name, other.name)));
        }
    }
    for unit in units.iter().filter(|unit| !unit.module.asm.is_empty()) {
        append_asm(&mut module, &unit.module);
    }
    Ok(module)
}

fn append_asm(module: &mut Module, unit: &Module) {
    let start = module.asm.len();
    // Assembly without a target of its own must not fall under the one before it.
    if !module.asm_targets.is_empty() && unit.asm_targets.first().is_none_or(|target| target.start > 0) {
        module.asm_targets.push(AsmTarget { start, ..AsmTarget::default() });
    }
    let moved = unit.asm_targets.iter().map(|target| AsmTarget { start: start + target.start, ..target.clone() });
    module.asm_targets.extend(moved);
    module.asm.extend_from_slice(&unit.asm);
}
