//! The module flags that clang and rustc write.

use pointee_ir::Arch::*;
use pointee_ir::{BString, FlagBehavior, Md, Module, ModuleFlag, Vocabulary};

use super::Fate::*;
use super::{Row, kept, row};
use crate::lower::Lowering;
use crate::{Action, Obstacle, Outcome};

pub(in crate::lower) const FLAGS: &[Row] = &[
    // Code generation
    kept("PIC Level"),
    kept("PIE Level"),
    kept("RtLibUseGOT"),
    kept("NumRegisterParameters"),
    kept("Linker Options"),
    kept("wchar_size"),
    kept("min_enum_size"),
    row("Code Model", 18, Restate),
    row("Large Data Threshold", 18, Hint),
    row("SemanticInterposition", 11, Contract),
    row("direct-access-external-data", 17, Hint),
    row("override-stack-alignment", 13, Contract),
    row("SkipRaxSetup", 14, Hint),
    row("RegCallv4", 18, Contract),
    row("MaxTLSAlign", 17, Hint),
    row("SmallDataLimit", 11, Hint),
    row("riscv-isa", 18, Hint),
    row("float-abi", 17, Hint),
    kept("target-abi"),
    kept("wasm-feature-*"),
    row("s390x-visible-vector-ABI", 16, Hint),
    // Functions have these as attributes. The flags are for those that a pass makes.
    row("uwtable", 13, Hint),
    row("frame-pointer", 22, Hint),
    row("probe-stack", 18, Hint),
    row("stack-probe-size", 18, Hint),
    row("no-stack-arg-probe", 18, Hint),
    row("kcfi-hash", 22, Hint),
    row("cfi-normalize-integers", 19, Hint),
    // Hardening
    row("cf-protection-*", 20, Contract).on(&[RiscV32, RiscV64]),
    kept("cf-protection-*"),
    row("cf-branch-label-scheme", 20, Contract),
    row("function_return_thunk_extern", 15, Contract),
    row("indirect_branch_cs_prefix", 16, Contract),
    row("kcfi-arity", 21, Contract),
    row("kcfi", 17, Contract).on(&[RiscV32, RiscV64]),
    row("kcfi", 22, Contract).on(&[Arm]),
    row("kcfi*", 16, Contract),
    kept("Cross-DSO CFI"),
    row("CFI Canonical Jump Tables", 10, Hint),
    row("cfguard", 10, Contract),
    row("ehcontguard", 13, Contract),
    row("stack-protector-guard-symbol", 15, Contract),
    row("stack-protector-guard*", 13, Contract).on(&[X86, X86_64, AArch64]),
    row("stack-protector-guard*", 14, Contract).on(&[Arm]),
    row("stack-protector-guard*", 20, Contract),
    // Without these, a back end marks the object if every function has the attribute.
    row("branch-target-enforcement", 12, Hint),
    row("sign-return-address*", 12, Hint),
    row("branch-protection-pauth-lr", 18, Contract),
    row("guarded-control-stack", 18, Restate),
    row("aarch64-elf-pauthabi-*", 19, Contract),
    row("ptrauth-*", 20, Contract),
    row("ptrauth.abi-version", 22, Hint),
    row("tag-stack-memory-abi", 22, Hint),
    // Windows
    row("eh-asynch", 17, Contract),
    row("ms-kernel", 16, Contract),
    row("ms-hotpatch", 14, Hint),
    row("import-call-optimization", 20, Hint),
    row("winx64-eh-unwindv2", 21, Hint),
    // Apple
    kept("Objective-C *"),
    row("Swift *", 11, Hint),
    row("SDK Version", 8, Hint),
    row("darwin.target_variant.*", 14, Contract),
    row("clang.arc.retainAutoreleasedReturnValueMarker", 8, Hint),
    // Debug info
    kept("Debug Info Version"),
    kept("Dwarf Version"),
    kept("CodeView"),
    row("CodeViewGHash", 8, Hint),
    row("DWARF64", 12, Hint),
    row("debug-info-assignment-tracking", 16, Hint),
    // Optimisers, and instrumentation that has run
    kept("ThinLTO"),
    kept("EnableSplitLTOUnit"),
    row("UnifiedLTO", 17, Hint),
    row("LTOPostLink", 10, Hint),
    row("Virtual Function Elim", 11, Hint),
    kept("StrictVTablePointers*"),
    kept("CG Profile"),
    kept("ProfileSummary"),
    row("CSProfileSummary", 9, Hint),
    row("MemProfProfileFilename", 12, Hint),
    row("EnableValueProfiling", 14, Hint),
    row("nosanitize_*", 20, Hint),
    row("alloc-token-*", 22, Hint),
    row("openmp*", 12, Hint),
    // Devices
    kept("nvvm-reflect-*"),
    kept("amdgpu_code_object_version"),
    row("amdhsa_code_object_version", 18, Restate),
    kept("amdgpu_printf_kind"),
    kept("sycl-device"),
];

/// Keeps, restates, drops or refuses each flag.
pub(in crate::lower) fn lower_flags(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    let flags: Vec<_> = module.flags().map(|flag| (flag.node, BString::from(flag.key))).collect();
    if flags.is_empty() {
        return;
    }
    let mut kept = Vec::new();
    for (node, key) in flags {
        let number = module.flag_at(node).and_then(|flag| module.metadata_int(flag.value));
        let ruling = lowering.ruling_by(FLAGS, key.as_ref(), number == Some(0));
        match ruling.map(|ruling| (ruling.fate, ruling.versions)) {
            None => {
                outcome.count(Action::Left.phrase(format!("the module flag {key:?}, which no rule covers")), 1);
                kept.push(with_old_behavior(module, lowering, node));
            }
            Some((Keep, _)) => kept.push(with_old_behavior(module, lowering, node)),
            Some((Restate, _)) => kept.extend(restate(module, lowering, node, outcome)),
            // A flag that another one requires is not ours to drop.
            Some((Hint, _)) if is_required(module, &key) => kept.push(with_old_behavior(module, lowering, node)),
            Some((Hint, _)) => outcome.count(Action::Dropped.phrase(format!("the module flag {key:?}")), 1),
            Some((Definition | Contract, versions)) => {
                outcome.refuse(Obstacle::in_module(lowering.needs(format_args!("the module flag {key:?}"), versions)));
            }
        }
    }
    *module.named_nodes_mut(ModuleFlag::LIST) = kept;
}

fn is_required(module: &Module, key: &[u8]) -> bool {
    let requirements = module.flags().filter(|flag| flag.behavior == FlagBehavior::Require);
    let mut keys =
        requirements.filter_map(|flag| module.metadata.string(module.metadata.node(flag.value)?.element(0)?));
    keys.any(|required| required == key)
}

/// Before there was `Min`, front ends merged these flags so, and the linker wants all modules to agree on how.
fn with_old_behavior(module: &mut Module, lowering: &Lowering, node: Md) -> Md {
    let flag = module.flag_at(node).expect("the node is a flag");
    if flag.behavior != FlagBehavior::Min || !lowering.predates(FlagBehavior::Min.versions()) {
        return node;
    }
    let behavior = match &**flag.key {
        b"cf-protection-branch" | b"cf-protection-return" => FlagBehavior::Override,
        key if key == b"branch-target-enforcement" || key.starts_with(b"sign-return-address") => FlagBehavior::Error,
        _ => FlagBehavior::Max,
    };
    let (key, value) = (BString::from(flag.key), flag.value);
    module.make_flag(behavior, &key, value)
}

/// What stands for a flag whose fate is `Restate`.
fn restate(module: &mut Module, lowering: &Lowering, node: Md, outcome: &mut Outcome) -> Option<Md> {
    let flag = module.flag_at(node).expect("the node is a flag");
    let (behavior, value, target) = (flag.behavior, flag.value, lowering.target);
    match (&**flag.key, module.metadata_int(value)?) {
        // Linkers have long obeyed it, but `llc` did not.
        (b"Code Model", number) => {
            let name =
                ["tiny", "small", "kernel", "medium", "large"].get(number as usize).filter(|&&name| name != "small");
            outcome
                .notes
                .extend(name.map(|name| format!("the `llc` of {target} needs `-code-model={name}` for this module")));
            Some(node)
        }
        (b"guarded-control-stack", 0) => None,
        (b"guarded-control-stack", _) => {
            outcome
                .notes
                .push(format!("{target} cannot mark the object as fit for a guarded control stack, which it is"));
            None
        }
        // Version 5 moved the implicit arguments.
        (_, version) => {
            let uses_layout = module.find("llvm.amdgcn.implicitarg.ptr").is_some();
            if uses_layout && version >= 500 && lowering.suffers(crate::lower::defect::Defect::OldImplicitArguments) {
                let fault = format!(
                    "{target} does not lay out implicit arguments as code object version {} does",
                    version / 100
                );
                outcome.refuse(Obstacle::in_module(fault));
            }
            let value = module.metadata.add_value(module.int(pointee_ir::Type::I32, version.min(500) as i64));
            Some(module.make_flag(behavior, b"amdgpu_code_object_version", value))
        }
    }
}
