//! An upgraded module is the one that the newer LLVM makes of the old bitcode itself.

use std::path::Path;

use pointee_oracle::{Checked, Llvm, Program, check_all, pointee, require, run};

/// A module as LLVM prints it, without what depends on the file's name or on the order of declarations.
fn content(llvm: &Llvm, module: &Path) -> Checked<Vec<String>> {
    let text = llvm.text(module)?;
    let groups: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("attributes ")?.split_once(" = ")).collect();
    let spell_out = |word| groups.iter().find(|(number, _)| *number == word).map_or(word, |(_, attributes)| attributes);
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

#[test]
fn each_upgrade_is_llvms_own() {
    let programs = Program::all("upgrade");
    let targets = |program| Program::directive(program, "to").split(' ').map(move |target| (program, target));
    let cases: Vec<_> = programs.iter().flat_map(targets).collect();
    check_all(
        &cases,
        |(program, target)| format!("{} to {target}", program.name()),
        |(program, target), scratch| {
            let tools = |version: &str| version.parse().map(Llvm::get).map_err(|error| format!("{error}"));
            let (old, new) = (scratch.path("old.bc"), scratch.path("new.ll"));
            run!(tools(program.directive("from"))?.tool("llvm-as"), &program.path, "-o", &old)?;
            run!(pointee!(), "convert", &old, "--llvm", target, "-o", &new)?;
            let (expected, actual) = (content(&tools(target)?, &old)?, content(&tools(target)?, &new)?);
            require!(expected == actual, "expected\n{}\nbut LLVM read\n{}", expected.join("\n"), actual.join("\n"));
            Ok(())
        },
    );
}
