//! Recovered signatures against those that clang 14 writes for the same source, on several ABIs.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use pointee_oracle::{Checked, Scratch, check_all, pointee, require, run};

const TARGETS: [&str; 4] = ["x86_64-linux-gnu", "aarch64-linux-gnu", "i686-linux-gnu", "x86_64-pc-windows-msvc"];
const BUILDS: [&[&str]; 4] = [&["-O0"], &["-O0", "-g"], &["-O1", "-fno-inline"], &["-O1", "-fno-inline", "-g"]];

/// The pointer types in each definition's signature, but for `i8*`, without what clang's versions name differently.
fn signatures(module: &str) -> BTreeMap<String, Vec<String>> {
    let signature = |line: &str| {
        let name = line.split_once('@')?.1.split_once('(')?.0.to_owned();
        let types = line.split([' ', '(', ')', ',']).filter(|word| word.ends_with('*') && *word != "i8*");
        let plain = |ty: &str| {
            let ty = ty.replace(['"', '%'], "").replace("struct.", "").replace("class.", "");
            ty.split_once('.')
                .map_or(ty.clone(), |(name, suffix)| name.to_owned() + suffix.trim_start_matches(char::is_numeric))
        };
        Some((name, types.map(plain).collect()))
    };
    module.lines().filter(|line| line.starts_with("define ")).filter_map(signature).collect()
}

fn check(&(source, target, build): &(&str, &str, &[&str]), scratch: &Scratch) -> Checked {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/recovery").join(source);
    let compile = |clang: &str, flags: &[&str]| {
        let common = ["-S", "-emit-llvm", "-fno-exceptions", "-fstrict-aliasing", "-o", "-", "-target", target];
        run(Command::new(clang).args(common).args(flags).arg(&source))
    };
    let truth = signatures(&compile("clang-14", &["-O0"])?);
    let input = scratch.write("input.ll", compile("clang-22", build)?);
    let ours = signatures(&run(Command::new(pointee!()).arg("retype").arg(input))?);
    let shared: Vec<_> = ours.iter().filter_map(|(name, ours)| Some((name, ours, truth.get(name)?))).collect();
    require!(shared.len() >= 4, "only {} functions are in both modules", shared.len());
    // Where clang 14 has `i8*`, any answer will do.
    let has_all = |ours: &[String], truth: &[String]| {
        let mut ours = ours.iter();
        truth.iter().all(|ty| ours.any(|our| our == ty))
    };
    let differing: Vec<_> = shared.iter().filter(|(_, ours, truth)| !has_all(ours, truth)).collect();
    require!(differing.is_empty(), "ours, then clang 14's: {differing:?}");
    Ok(())
}

#[test]
fn signatures_are_those_of_clang_14() {
    let cases = ["tree.c", "classes.cpp"]
        .into_iter()
        .flat_map(|source| TARGETS.map(|target| BUILDS.map(|build| (source, target, build))));
    check_all(&cases.flatten().collect::<Vec<_>>(), |case| format!("{case:?}"), check);
}
