//! What targets have added to their data layouts. A back end rejects a module whose layout is not its own.

use pointee_ir::Arch::{self, *};
use pointee_ir::{DataLayout, Os, Triple, Version};

use super::Upgrade;
use crate::padding;

/// The layout's specifications.
struct Specs(Vec<String>);

/// The version that made a change, the machines that it is for, and the change.
type Change = (u8, &'static [Arch], fn(&mut Specs, &Triple));

const ANY_X86: &[Arch] = &[X86, X86_64];
const AMD_GPU: &[Arch] = &[AmdGcn, R600];

const CHANGES: &[Change] = &[
    (10, ANY_X86, |specs, _| specs.add_mixed_pointers()),
    (12, AMD_GPU, |specs, _| specs.append("G", "G1")),
    (14, ANY_X86, |specs, triple| {
        if triple.is_msvc() && triple.arch == X86 {
            specs.replace("f80:32", "f80:128");
        }
    }),
    (16, &[RiscV64], |specs, _| specs.replace("n64", "n32:64")),
    (16, &[SystemZ], |specs, _| specs.insert(specs.position("a:8:16").unwrap_or(specs.0.len()), "v128:64")),
    (17, &[AmdGcn], |specs, _| {
        specs.append("ni", "ni:7:8");
        specs.replace("ni:7", "ni:7:8");
        specs.append("p7", "p7:160:256:256:32");
        specs.append("p8", "p8:128:128");
    }),
    (18, &[AmdGcn], |specs, _| {
        specs.replace("ni:7:8", "ni:7:8:9");
        specs.append("p9", "p9:192:256:256:32");
    }),
    (18, ANY_X86, |specs, triple| {
        let end = specs.0.iter().skip(1).take_while(|spec| spec.starts_with(['m', 'p', 'i'])).count() + 1;
        let is_in_order = specs.0[0] == "e" && !specs.0[end..].iter().any(|spec| spec.starts_with(['m', 'p', 'i']));
        if is_in_order && !triple.has_part("elfiamcu") {
            specs.insert(end, "i128:128");
        }
    }),
    (19, &[AArch64], |specs, _| specs.append("Fn32", "Fn32")),
    (19, &[LoongArch64], |specs, _| specs.replace("n64", "n32:64")),
    (19, &[Spir, SpirV], |specs, triple| {
        // Logical SPIR-V, which names no width, has no space of globals.
        if triple.arch == Spir || [b"spirv32", b"spirv64"].iter().any(|name| triple.arch_name().starts_with(*name)) {
            specs.append("G", "G1");
        }
    }),
    (20, &[AArch64], |specs, _| specs.add_mixed_pointers()),
    (20, &[Sparc, Sparc64, Mips64, PowerPc64, Wasm32, Wasm64], |specs, _| {
        if let Some(index) = specs.position("i64:64").filter(|_| specs.position("m:m").is_none()) {
            specs.insert(index + 1, "i128:128");
        }
    }),
    (21, &[AmdGcn], |specs, _| specs.replace("p8:128:128", "p8:128:128:128:48")),
    (22, AMD_GPU, |specs, _| specs.insert(0, "m:e")),
    (22, &[PowerPc, PowerPc64], |specs, triple| {
        if triple.os == Os::Aix {
            specs.insert(specs.position("S128").unwrap_or(specs.0.len()), "f64:32:64");
        }
    }),
];

impl Specs {
    fn position(&self, wanted: &str) -> Option<usize> {
        self.0.iter().position(|spec| spec == wanted)
    }

    fn insert(&mut self, index: usize, spec: &str) {
        if self.position(spec).is_none() {
            self.0.insert(index, spec.into());
        }
    }

    /// Adds a specification unless one starts alike.
    fn append(&mut self, start: &str, spec: &str) {
        if !self.0.iter().any(|spec| spec.starts_with(start)) {
            self.0.push(spec.into());
        }
    }

    fn replace(&mut self, old: &str, new: &str) {
        self.position(old).into_iter().for_each(|index| self.0[index] = new.into());
    }

    /// The spaces of Microsoft's `__ptr32` and `__ptr64` follow the mangling and the default pointer.
    fn add_mixed_pointers(&mut self) {
        let index = 2 + usize::from(self.position("p:32:32") == Some(2));
        if index < self.0.len() && self.0[1].starts_with("m:") {
            ["p272:64:64", "p271:32:32", "p270:32:32"].into_iter().for_each(|spec| self.insert(index, spec));
        }
    }
}

pub(super) fn extend(upgrade: &mut Upgrade<'_>) -> usize {
    let old = upgrade.module.data_layout().text().to_string();
    if !upgrade.rises() || old.is_empty() {
        return 0;
    }
    let triple = &upgrade.module.triple;
    let mut specs = Specs(old.split('-').map(String::from).collect());
    for &(since, machines, change) in CHANGES {
        if upgrade.target.version >= Version(since) && machines.contains(&triple.arch) {
            change(&mut specs, triple);
        }
    }
    let new = specs.0.join("-");
    if new == old {
        return 0;
    }
    let layout = DataLayout::parse(new.as_bytes()).expect("each change keeps the layout well formed");
    padding::keep_offsets(upgrade.module, layout, upgrade.outcome);
    1
}
