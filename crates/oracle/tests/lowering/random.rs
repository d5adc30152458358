//! Random IR from llvm-stress. `POINTEE_SEEDS=500` or `=500..600` runs other seeds.

use std::ops::Range;

use pointee_oracle::{Llvm, X86_64, check_all, run};

use crate::lower;

const FORMATS: [&str; 2] = ["ll", "bc"];
const LEVELS: [&str; 5] = ["-O2", "-O0", "-O3", "-O1", "-Os"];

fn seeds() -> Vec<usize> {
    let text = std::env::var("POINTEE_SEEDS").unwrap_or("3".into());
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    let [start, end] = [start, end].map(|number| number.parse().expect("a count or a range in POINTEE_SEEDS"));
    Range { start, end }.collect()
}

#[test]
fn random_ir_stays_valid() {
    check_all(
        &seeds(),
        |seed| format!("seed {seed}"),
        |&seed, scratch| {
            let (llvm, text) = (Llvm::get(22), scratch.path("random.ll"));
            run!(llvm.tool("llvm-stress"), format!("-seed={seed}"), "-size=300", "-o", &text)?;
            let module = X86_64.assemble(&text)?;
            run!(llvm.tool("opt"), LEVELS[seed % LEVELS.len()], &module, "-o", scratch.path("optimised.bc"))?;
            let modules = [module, scratch.path("optimised.bc")];
            crate::versions("7 14").into_iter().try_for_each(|version| {
                modules.iter().try_for_each(|module| lower(module, version, FORMATS[seed % 2]).map(drop))
            })
        },
    );
}
