//! The parser takes what each LLVM takes, and each LLVM reads what the printer writes as the same module.

use std::path::Path;

use pointee::Reader;
use pointee_oracle::{Checked, Llvm, Scratch, check_all, require};

const VERSIONS: std::ops::RangeInclusive<u8> = 7..=22;

/// LLVM's own spelling of a module, without what names the file.
fn canonical(llvm: &Llvm, module: &Path) -> Checked<String> {
    let text = llvm.text(module)?;
    let is_content = |line: &&str| !line.starts_with(';') && !line.starts_with("source_filename");
    Ok(text.lines().filter(is_content).collect::<Vec<_>>().join("\n"))
}

/// Reads a module by the rules of a version and prints it, with no lowering between.
fn reprint(version: u8, input: &Path) -> Checked<String> {
    let read = || Reader::default().with_rules_of(version)?.read(&Reader::load(input)?);
    read().map(|module| module.to_text()).map_err(|error| error.to_string())
}

fn reads_back(llvm: &Llvm, input: &Path, scratch: &Scratch) -> Checked {
    let output = scratch.write("output.ll", reprint(llvm.version, input)?);
    let (expected, actual) = (canonical(llvm, input)?, canonical(llvm, &output)?);
    require!(expected == actual, "expected\n{expected}\nbut LLVM read\n{actual}");
    Ok(())
}

#[test]
fn each_spelling_is_read_by_the_versions_that_have_it() {
    let mut cases = Vec::new();
    for line in include_str!("../programs/text/spellings.txt").lines().filter(|line| line.starts_with(char::is_numeric))
    {
        let [first, last, text] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let [first, last] = [first, last].map(|version| version.parse::<u8>().unwrap());
        let edges = VERSIONS.filter(|version| [first - 1, first, last, last + 1].contains(version));
        cases.extend(edges.map(|version| (version, (first..=last).contains(&version), text)));
    }
    let name = |(version, _, text): &(u8, bool, &str)| format!("LLVM {version}: {text}");
    check_all(&cases, name, |&(version, valid, text), scratch| {
        let (llvm, input) = (Llvm::get(version), scratch.write("input.ll", text));
        if valid {
            return reads_back(&llvm, &input, scratch);
        }
        require!(llvm.text(&input).is_err(), "LLVM reads it");
        require!(reprint(version, &input).is_err(), "pointee reads it");
        Ok(())
    });
}

#[test]
fn the_whole_grammar_reads_back() {
    let cases = [("typed.ll", 8), ("opaque.ll", 21), ("opaque.ll", 22)];
    check_all(
        &cases,
        |(name, version)| format!("{name} in LLVM {version}"),
        |&(name, version), scratch| {
            let input = Path::new(env!("CARGO_MANIFEST_DIR")).join("../text/tests/text/modules").join(name);
            reads_back(&Llvm::get(version), &input, scratch)
        },
    );
}
