//! An upgraded module is the one that the newer LLVM makes of the old bitcode itself.

use std::collections::HashMap;
use std::path::Path;

use pointee_oracle::{Checked, Llvm, check_all, pointee, require, run};

/// A module as LLVM prints it, without what depends on the file's name or on the order of declarations.
fn content(llvm: &Llvm, module: &Path) -> Checked<Vec<String>> {
    let text = llvm.text(module)?;
    let groups: HashMap<&str, &str> =
        text.lines().filter_map(|line| line.strip_prefix("attributes ")?.split_once(" = ")).collect();
    let spell_out = |word| groups.get(word).copied().unwrap_or(word);
    let is_content = |line: &&str| {
        !line.is_empty() && ![";", "source_filename", "attributes"].iter().any(|start| line.starts_with(start))
    };
    let mut lines: Vec<_> = text
        .lines()
        .filter(is_content)
        .map(|line| line.split(' ').map(spell_out).collect::<Vec<_>>().join(" "))
        .collect();
    lines.sort_by_key(|line| line.starts_with("declare").then(|| line.clone()));
    Ok(lines)
}

/// The version that assembles a module, the module, and the versions that it is upgraded to. LLVM 15 is no
/// oracle here, since it keeps the pointers of old bitcode typed.
const MODULES: [(u8, &str, &[u8]); 2] = [
    (7, include_str!("../programs/upgrade/from7.ll"), &[9, 12, 14, 17, 22]),
    (14, include_str!("../programs/upgrade/from14.ll"), &[16, 17, 18, 19, 20, 21, 22]),
];

#[test]
fn each_upgrade_is_llvms_own() {
    let cases: Vec<_> =
        MODULES.iter().flat_map(|&(from, text, targets)| targets.iter().map(move |&to| (from, to, text))).collect();
    check_all(
        &cases,
        |(from, to, _)| format!("LLVM {from} to {to}"),
        |&(from, to, text), scratch| {
            let (old, new) = (scratch.path("old.bc"), scratch.path("new.ll"));
            run!(Llvm::get(from).tool("llvm-as"), scratch.write("old.ll", text), "-o", &old)?;
            run!(pointee!(), "convert", &old, "--llvm", to.to_string(), "-o", &new)?;
            let (expected, actual) = (content(&Llvm::get(to), &old)?, content(&Llvm::get(to), &new)?);
            let difference = expected.iter().zip(&actual).find(|(expected, actual)| expected != actual);
            require!(expected == actual, "LLVM's line and ours differ: {difference:#?}");
            Ok(())
        },
    );
}
