//! The examples in the README and under `docs/` do what they show, and the published schemas are current.
//!
//! Each page gets a scratch folder that holds `examples/`. A block with `title="NAME"` is saved there. In a `console`
//! block, each `$` line must print the lines after it, where `...` stands for any lines.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use pointee_oracle::{Checked, Scratch, check_all, pointee, require, run};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[test]
fn the_examples_run() {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages: Vec<_> =
        docs.filter(|page| page.extension().is_some_and(|it| it == "md")).chain([root().join("README.md")]).collect();
    check_all(
        &pages,
        |page| page.display().to_string(),
        |page, scratch| run_page(&fs::read_to_string(page).unwrap(), scratch),
    );
}

fn run_page(page: &str, scratch: &Scratch) -> Checked {
    run!("cp", "-r", root().join("examples"), scratch.path(""))?;
    run!("ln", "-s", root().join("crates"), scratch.path(""))?;
    run!("ln", "-s", pointee!(), scratch.path("pointee"))?;
    for (fence, content) in page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if let Some((_, title)) = fence.split_once(" title=") {
            scratch.write(title.trim_matches('"'), format!("{content}\n"));
        }
        if fence == "console" {
            format!("\n{content}").split("\n$ ").skip(1).try_for_each(|example| run_example(example, scratch))?;
        }
    }
    Ok(())
}

fn run_example(example: &str, scratch: &Scratch) -> Checked {
    let lines: Vec<_> = example.lines().collect();
    let (command, expected) = lines.split_at(1 + lines.iter().take_while(|line| line.ends_with('\\')).count());
    let script = format!("PATH=$PWD:$PATH; exec 2>&1; {}", command.join("\n"));
    let output =
        Command::new("sh").args(["-c", &script]).current_dir(scratch.path("")).env("NO_COLOR", "1").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let shows_failure = expected.iter().any(|line| line.starts_with("error"));
    require!(
        output.status.success() != shows_failure
            && fits(expected, &printed.lines().map(str::trim_end).collect::<Vec<_>>()),
        "`{}` ended with {} and printed:\n{printed}",
        command[0],
        output.status
    );
    Ok(())
}

fn fits(expected: &[&str], printed: &[&str]) -> bool {
    match expected {
        [] => printed.is_empty(),
        [dots, rest @ ..] if dots.trim() == "..." => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

#[test]
fn the_schemas_are_current() {
    let provenance = format!("{:#}\n", pointee::provenance::Report::schema());
    for (name, schema) in [("types", pointee::types::json_schema()), ("provenance", provenance)] {
        let published = root().join(format!("docs/{name}.schema.json"));
        if env::var_os("BLESS").is_some() {
            fs::write(&published, &schema).unwrap();
        }
        assert!(fs::read_to_string(published).unwrap() == schema, "run this test with BLESS=1");
    }
}
