//! Random programs from csmith and random IR from llvm-stress. `POINTEE_SEEDS=500` or `=500..600` runs other seeds.

use std::ops::Range;
use std::process::Command;

use pointee_oracle::{Llvm, check_all, run};

use crate::machine::{X86_64, compare, lower};

const FORMATS: [&str; 2] = ["ll", "bc"];
const LEVELS: [&str; 5] = ["-O2", "-O0", "-O3", "-O1", "-Os"];

fn seeds() -> Vec<usize> {
    let text = std::env::var("POINTEE_SEEDS").unwrap_or("3".into());
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    let [start, end] = [start, end].map(|number| number.parse().expect("a count or a range in POINTEE_SEEDS"));
    Range { start, end }.collect()
}

#[test]
fn csmith_programs_print_the_same() {
    check_all(
        &seeds(),
        |seed| format!("seed {seed}"),
        |&seed, scratch| {
            let [source, module, program] = ["random.c", "random.bc", "program"].map(|name| scratch.path(name));
            let options: &[&str] = if seed % 2 == 0 { &["--no-packed-struct"] } else { &[] };
            // Some programs do not end. They give way to a seed from another range.
            for attempt in 0.. {
                let mut csmith = Command::new("csmith");
                csmith
                    .args(["--max-funcs", "6", "--seed", &(seed + attempt * 1_000_000).to_string(), "-o"])
                    .arg(&source);
                run(csmith.args(options).current_dir(scratch.path("")))?;
                let debug_info = if seed % 3 == 0 { "-g" } else { "-g0" };
                let mut clang = Command::new("clang-22");
                clang.args([
                    LEVELS[seed % LEVELS.len()],
                    debug_info,
                    "-w",
                    "-fPIC",
                    "-I/usr/include/csmith",
                    "-emit-llvm",
                    "-c",
                ]);
                run(clang.arg(&source).arg("-o").arg(&module))?;
                run!("cc", X86_64.compile(&module, 22)?, "-o", &program)?;
                let Ok(expected) = run!("timeout", "1", &program) else { continue };
                for version in crate::versions("7 14") {
                    compare(
                        &expected,
                        &Llvm::get(version).execute(&lower(&module, version, FORMATS[seed / 2 % 2])?, seed % 4 == 1)?,
                    )?;
                }
                break;
            }
            Ok(())
        },
    );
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
