//! What the translator reads from the triple, the module's metadata and the names of functions.

use bstr::ByteSlice;
use pointee_ir::{Arch, Global, GlobalData, Module, Triple, Type};

use crate::containing::Containing;
use crate::{Action, Outcome, upgrade};

pub(super) fn adapt(module: &mut Module, outcome: &mut Outcome) {
    if module.triple.arch == Arch::SpirV {
        let is_wide = module.triple.arch_name().starts_with(b"spirv64");
        module.triple = Triple::parse(if is_wide { "spir64-unknown-unknown" } else { "spir-unknown-unknown" });
        outcome.count(Action::Restated.phrase("a SPIR-V triple as a SPIR one"), 1);
    }
    // Without a version, the translator takes builtins for functions of another module.
    if module.named_nodes("opencl.ocl.version").is_empty() {
        let version = [2, 0].map(|number| module.metadata.add_value(module.int(Type::I32, number)));
        let version = module.metadata.add_tuple(version);
        module.named_nodes_mut("opencl.ocl.version").push(version);
        outcome.count(Action::Added.keyword("!opencl.ocl.version"), 1);
    }
}

/// The translator knows the function of a block by how its name ends, which is no longer so once LLVM has numbered it.
pub(super) fn name_blocks(module: &mut Module, outcome: &mut Outcome) {
    const ENDING: &[u8] = b"_block_invoke";
    let rename = |(global, data): (Global, &GlobalData)| {
        let (stem, number) = data.name().rsplit_once_str(ENDING).filter(|_| data.linkage.is_local())?;
        number.strip_prefix(b".")?.iter().all(u8::is_ascii_digit).then(|| (global, [stem, number, ENDING].concat()))
    };
    let mut renamed: Vec<_> = module.globals().filter_map(rename).collect();
    let symbols = if renamed.is_empty() { Default::default() } else { module.symbols() };
    renamed.retain(|(_, name)| !symbols.contains_key(name.as_bstr()));
    outcome.count(Action::Restated.phrase("the name of a block's function"), renamed.len());
    renamed.into_iter().for_each(|(global, name)| module[global].set_name(name));
}

/// The translator writes invalid SPIR-V for that of structs.
pub(super) fn drop_debug_info(module: &mut Module, outcome: &mut Outcome) {
    if !module.named_nodes("llvm.dbg.cu").is_empty() {
        upgrade::strip_debug_info(module);
        outcome.count(Action::Dropped.phrase("the debug info"), 1);
    }
}

/// Without `cl_khr_fp16`, which clang no longer lists, SPIR-V lets no instruction yield a `half` or a pointer to one.
pub(super) fn declare_half(module: &mut Module, outcome: &mut Outcome) {
    let halves = Containing::new(module, |ty| ty == Type::HALF);
    if module.bodies().any(|(_, body)| body.insts().any(|inst| halves.has(body[inst].ty))) {
        let extension = module.metadata.add_string("cl_khr_fp16");
        let extensions = module.metadata.add_tuple([extension]);
        module.named_nodes_mut("opencl.used.extensions").push(extensions);
        outcome.count(Action::Added.keyword("cl_khr_fp16"), 1);
    }
}
