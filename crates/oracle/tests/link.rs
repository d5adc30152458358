//! `pointee link` against `llvm-link`, and archives against the linkers that read them.

use std::collections::BTreeSet;
use std::path::Path;

use pointee_oracle::{Checked, Llvm, Scratch, check_all, pointee, require, run};

/// A module's lines in no order, with `?` for each private name and without the numbers of metadata.
fn outline(module: &Path) -> Checked<BTreeSet<String>> {
    // LLVM makes a merged list distinct only so that it can append to it.
    let text = Llvm::get(22).text(module)?.replace("distinct !{", "!{");
    let is_private = |line: &&str| line.starts_with('@') && (line.contains("= internal") || line.contains("= private"));
    let private: Vec<_> = text.lines().filter(is_private).filter_map(|line| line.split(' ').next()).collect();
    let word = |word: &str| match word.trim_end_matches([',', '}']) {
        name if private.contains(&name) => "?".to_owned(),
        name if name.trim_start_matches("!{").strip_prefix('!').is_some_and(|it| it.parse::<u32>().is_ok()) => {
            "!".into()
        }
        _ => word.replace("= private", "= internal"),
    };
    let lines = text.lines().filter(|line| !line.starts_with([';', 's']));
    Ok(lines
        .map(|line| line.split(' ').map(word).collect::<Vec<_>>().join(" ").replace("= private", "= internal"))
        .collect())
}

#[test]
fn pairs_link_as_under_llvm() {
    let pairs = include_str!("../programs/link/pairs.ll").split("\n; == ").skip(1);
    let pairs: Vec<_> = pairs.map(|pair| pair.split_once('\n').unwrap()).collect();
    check_all(
        &pairs,
        |(name, _)| name.to_string(),
        |(_, modules), scratch| {
            let (first, second) = modules.split_once("; --\n").unwrap();
            let llvm = Llvm::get(22);
            let [first, second] = [("first", first), ("second", second)].map(|(name, text)| {
                let bitcode = scratch.path(format!("{name}.bc"));
                run!(llvm.tool("llvm-as"), scratch.write("unit.ll", text), "-o", &bitcode).unwrap();
                bitcode
            });
            let (ours, theirs) = (scratch.path("ours.bc"), scratch.path("theirs.bc"));
            match (
                run!(pointee!(), "link", &first, &second, "-o", &ours),
                run!(llvm.tool("llvm-link"), &first, &second, "-o", &theirs),
            ) {
                (Ok(_), Ok(_)) => {
                    let (ours, theirs) = (outline(&ours)?, outline(&theirs)?);
                    require!(
                        ours == theirs,
                        "these lines differ: {:#?}",
                        ours.symmetric_difference(&theirs).collect::<Vec<_>>()
                    );
                }
                (Err(error), Err(_)) => {
                    let message = error.lines().skip(1).collect::<String>();
                    require!(
                        message.contains("first.bc") && message.contains("second.bc"),
                        "a file is not named: {error}"
                    );
                }
                (ours, theirs) => return Err(format!("pointee says {ours:?}, and LLVM {theirs:?}")),
            }
            Ok(())
        },
    );
}

const SOURCES: [(&str, &str); 4] = [
    (
        "main",
        "struct point { int x, y; }; int twice(struct point *); int main(void) { struct point p = {1, 2}; return twice(&p) - 6; }",
    ),
    ("twice", "struct point { int x, y; }; int sum(struct point *); int twice(struct point *p) { return 2 * sum(p); }"),
    (
        "sum",
        "struct point { int x, y; }; struct size { int w, h; } one; int sum(struct point *p) { return p->x + p->y + one.w; }",
    ),
    ("spare", "int spare(void) { return 0; } int main(void) { return 1; }"),
];

/// `main.o`, and an archive of the others, of which clang 14 compiles `sum.o`.
fn build(scratch: &Scratch) -> Checked {
    for (name, source) in SOURCES {
        let clang = if name == "sum" { "clang-14" } else { "clang-22" };
        let source = scratch.write(&format!("{name}.c"), source);
        run!(clang, "-g", "-c", "-emit-llvm", &source, "-o", source.with_extension("o"))?;
    }
    let [archive, members @ ..] = ["lib.a", "sum.o", "twice.o", "spare.o"].map(|name| scratch.path(name));
    run(std::process::Command::new("llvm-ar-22").arg("rcs").arg(archive).args(members)).map(drop)
}

#[test]
fn an_archive_gives_the_members_that_are_needed() -> Checked {
    let scratch = Scratch::default();
    build(&scratch)?;
    let [main, archive, linked] = ["main.o", "lib.a", "linked.bc"].map(|name| scratch.path(name));
    run!(pointee!(), "link", &archive, &main, "-o", &linked)?;
    Llvm::get(22).verify(&linked)?;
    Llvm::get(22).execute(&linked, false)?;
    let text = Llvm::get(22).text(&linked)?;
    require!(!text.contains("@spare"), "a member that nothing needs came in");
    let structs: Vec<_> = text.lines().filter(|line| line.starts_with('%')).collect();
    require!(
        structs.len() == 2 && text.contains("%struct.size = "),
        "structs merged otherwise than by name: {structs:?}"
    );
    let whole = run!(pointee!(), "link", "--whole-archive", &archive, &main).unwrap_err();
    require!(whole.contains("lib.a(spare.o) and in"), "{whole}");
    Ok(())
}

#[test]
fn an_archive_is_retyped_into_one_that_linkers_take() -> Checked {
    let scratch = Scratch::default();
    build(&scratch)?;
    let [main, archive, typed, program] = ["main.o", "lib.a", "typed", "program"].map(|name| scratch.path(name));
    run!(pointee!(), "retype", &main, &archive, "--emit", "bc", "-o", &typed)?;
    let index = run!("llvm-nm-14", "--print-armap", typed.join("lib.a"))?;
    require!(index.contains("twice in twice.o"), "the index lacks a symbol:\n{index}");
    run!("clang-14", "-flto", "-fuse-ld=lld-22", typed.join("main.bc"), typed.join("lib.a"), "-o", &program)?;
    run(&mut std::process::Command::new(program)).map(drop)
}

#[test]
fn a_type_with_an_identifier_is_stored_once() -> Checked {
    let scratch = Scratch::default();
    let mut units = Vec::new();
    for name in ["first", "second"] {
        let source =
            scratch.write(&format!("{name}.cpp"), format!("struct S {{ int x; }}; int {name}(S s) {{ return s.x; }}"));
        units.push(source.with_extension("bc"));
        run!("clang-22", "-g", "-c", "-emit-llvm", &source, "-o", source.with_extension("bc"))?;
    }
    let text = run!(pointee!(), "link", &units[0], &units[1])?;
    require!(text.matches("identifier: \"_ZTS1S\"").count() == 1, "{text}");
    Llvm::get(22).verify(&scratch.write("linked.ll", text))
}
