//! File tests. The first line of each `cases/AREA/NAME.ll` is `; pointee ARGUMENTS`, and `NAME.out` holds what
//! that prints for the file, whose name follows the first word. `BLESS=1` rewrites those.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut trials = Vec::new();
    for area in entries(&root)? {
        for case in entries(&area)?.into_iter().filter(|path| path.extension().is_some_and(|ending| ending == "ll")) {
            let name = case.strip_prefix(&root).unwrap_or(&case).with_extension("");
            trials.push(Trial::test(name.display().to_string(), move || run(&case)));
        }
    }
    assert!(!trials.is_empty(), "there are no cases in {}", root.display());
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn run(case: &Path) -> Result<(), Failed> {
    let source = String::from_utf8_lossy(&fs::read(case)?).into_owned();
    let line = source.lines().next().and_then(|line| line.strip_prefix("; pointee "));
    let mut words = line.ok_or("the first line must be `; pointee ARGUMENTS`")?.split_whitespace();
    let output = Command::new(env!("CARGO_BIN_EXE_pointee"))
        .current_dir(case.parent().ok_or("no folder")?)
        .env("NO_COLOR", "1")
        .args(words.next())
        .args(case.file_name())
        .args(words)
        .output()?;
    let mut actual = String::from_utf8([output.stdout, output.stderr].concat())?;
    match output.status.code() {
        Some(0) => {}
        Some(code @ (1 | 2)) => actual += &format!("exit status {code}\n"),
        _ => return Err(format!("{}\n{actual}", output.status).into()),
    }
    let blessed = case.with_extension("out");
    if env::var_os("BLESS").is_some() {
        fs::write(&blessed, &actual)?;
    }
    let expected = fs::read_to_string(&blessed).map_err(|error| format!("{}: {error}", blessed.display()))?;
    let same = expected.lines().zip(actual.lines()).take_while(|(expected, actual)| expected == actual).count();
    match (expected.lines().nth(same), actual.lines().nth(same)) {
        (None, None) => Ok(()),
        (expected, actual) => {
            let [expected, actual] = [expected, actual].map(|line| line.unwrap_or("(the end)"));
            Err(format!("line {} differs\nexpected: {expected}\n  actual: {actual}", same + 1).into())
        }
    }
}
