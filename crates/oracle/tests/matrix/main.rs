//! Programs over machines, options and versions: each must behave as under LLVM 22, or be refused.
//!
//! The tests run a seeded sample. `POINTEE_MATRIX=full` runs everything, and any other value the cells whose names
//! have each of its words, as in `POINTEE_MATRIX="s390x floats.c llvm-14"`.

mod conventions;
mod csmith;
mod flags;
mod trial;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use pointee_oracle::{Checked, MACHINES, Machine, Scratch, X86_64, programs};
use rayon::prelude::*;

use crate::flags::Flags;
use crate::trial::{Trial, Verdict};

const VERSIONS: std::ops::RangeInclusive<u8> = 7..=21;
/// From this version on, at most one cell in fifty may be refused.
const RECENT: u8 = 14;

/// One module, and the versions to try it under.
struct Group<S> {
    source: S,
    name: String,
    machine: &'static Machine,
    flags: &'static Flags,
    versions: Vec<u8>,
}

impl<S> Group<S> {
    fn cell(&self, version: u8) -> String {
        format!("{} {} [{}] llvm-{version}", self.name, self.machine.name, self.flags.options)
    }
}

/// Whether to run a cell. By default one in `sample` is, and always the same.
fn is_chosen(cell: &str, sample: u64) -> bool {
    match env::var("POINTEE_MATRIX") {
        Ok(words) => words == "full" || words.split(' ').all(|word| cell.split([' ', '[', ']']).any(|own| own == word)),
        Err(_) => {
            let mut hasher = DefaultHasher::new();
            cell.hash(&mut hasher);
            hasher.finish().is_multiple_of(sample)
        }
    }
}

/// Runs the chosen cells, prints the counts, and panics if any failed or too many were refused.
fn judge<S: Sync>(
    mut groups: Vec<Group<S>>,
    sample: u64,
    build: impl for<'a> Fn(&'a Group<S>, &'a Scratch) -> Checked<Trial<'a>> + Sync,
) {
    for group in &mut groups {
        let is_wanted = |&version: &u8| version >= group.machine.since && is_chosen(&group.cell(version), sample);
        group.versions = group.versions.iter().copied().filter(is_wanted).collect();
    }
    groups.retain(|group| !group.versions.is_empty());
    let run = |group: &Group<S>| {
        let scratch = Scratch::default();
        let trial = build(group, &scratch).map_err(|cause| format!("before lowering: {cause}"));
        let under = |&version: &u8| {
            let verdict = trial.as_ref().map_err(String::clone).and_then(|trial| trial.under(version));
            if let Err(cause) = &verdict {
                // `println!` in a thread of the pool would be captured for whichever test started the pool.
                writeln!(io::stdout().lock(), "FAILED {}: {cause}", group.cell(version)).unwrap();
            }
            (version, verdict)
        };
        group.versions.iter().map(under).collect::<Vec<_>>()
    };
    let verdicts: Vec<_> = groups.par_iter().with_max_len(1).flat_map_iter(run).collect();

    let (mut failed, mut recent, mut recent_refused, mut refusals) = (0, 0, 0, BTreeMap::<_, usize>::new());
    for (version, verdict) in &verdicts {
        recent += usize::from(*version >= RECENT);
        match verdict {
            Ok(Verdict::Same) => {}
            Ok(Verdict::Refused(obstacle)) => {
                recent_refused += usize::from(*version >= RECENT);
                *refusals.entry(obstacle).or_default() += 1;
            }
            Err(_) => failed += 1,
        }
    }
    for (obstacle, count) in &refusals {
        println!("{count:6} refused: {obstacle}");
    }
    let (cells, refused) = (verdicts.len(), refusals.values().sum::<usize>());
    println!(
        "{cells} cells, {failed} failed, {refused} refused; from LLVM {RECENT} on, {recent_refused} of {recent} refused"
    );
    assert_eq!(failed, 0, "see the lines that start with FAILED");
    // A sample or a selection is too small to hold to a share, but must not be refused whole.
    let is_full = env::var("POINTEE_MATRIX").is_ok_and(|words| words == "full");
    assert!(
        recent_refused * if is_full { 50 } else { 10 } <= recent + if is_full { 0 } else { 10 },
        "too many refusals"
    );
    assert!(cells > 0 || env::var("POINTEE_MATRIX").is_ok(), "there are no cells");
}

/// A file of `programs/matrix`, whose first line may say what it needs.
struct Source {
    path: PathBuf,
    needs: String,
}

impl Source {
    fn all(extensions: &[&str]) -> Vec<Self> {
        let mut paths: Vec<_> = fs::read_dir(programs("matrix")).unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| extensions.iter().any(|&extension| path.extension().is_some_and(|own| own == extension)));
        paths.sort();
        let read = |path: PathBuf| {
            let text = fs::read_to_string(&path).unwrap();
            Self {
                needs: text.lines().next().and_then(|line| line.strip_prefix("// needs: ")).unwrap_or("").into(),
                path,
            }
        };
        paths.into_iter().map(read).collect()
    }

    fn suits(&self, machine: &Machine, flags: &Flags) -> bool {
        match self.needs.as_str() {
            // A freestanding `main` is mangled in C++.
            _ if flags.options.contains("-ffreestanding") => {
                self.needs.is_empty() && self.path.extension().is_some_and(|own| own == "c")
            }
            "" => true,
            "headers" => machine.runs(),
            "rounding modes" => machine.runs() && machine.name != "wasm32" && !flags.options.contains("-ffast-math"),
            "OpenMP" => machine == &X86_64 && !flags.options.contains("-fsanitize=thread"),
            "Apple" => machine.name.starts_with("macos"),
            other => panic!("{} needs {other:?}", self.path.display()),
        }
    }

    fn group(&self, machine: &'static Machine, flags: &'static Flags, versions: Vec<u8>) -> Group<&Self> {
        Group { source: self, name: self.path.file_name().unwrap().to_string_lossy().into(), machine, flags, versions }
    }
}

#[test]
fn programs_from_clang() {
    let (sources, mut groups) = (Source::all(&["c", "cpp", "m"]), Vec::new());
    for (row, &machine) in MACHINES.iter().enumerate() {
        for (column, flags) in flags::CLANG.iter().enumerate().filter(|(_, flags)| flags.are_for(machine.name)) {
            let suited: Vec<_> = sources.iter().filter(|source| source.suits(machine, flags)).collect();
            for (place, source) in suited.iter().enumerate() {
                let is_its_turn =
                    |&version: &u8| column < 2 || (row + column + usize::from(version)) % suited.len() == place;
                groups.push(source.group(machine, flags, VERSIONS.filter(is_its_turn).collect()));
            }
        }
    }
    judge(groups, 80, |group, scratch| {
        let path = &group.source.path;
        let more: &[_] = match path.extension().unwrap().to_str().unwrap() {
            "cpp" => &["-std=c++20"],
            "m" => &["-fobjc-arc", "-fblocks"],
            _ if group.source.needs == "OpenMP" => &["-fopenmp"],
            _ => &[],
        };
        let module = trial::clang(group.machine, group.flags, path, more, scratch)?;
        let libraries = more.iter().filter(|&&option| option == "-fopenmp").map(|&option| option.into()).collect();
        Trial::new(group.machine, group.flags, module, libraries, scratch)
    });
}

#[test]
fn programs_from_rustc() {
    let sources = Source::all(&["rs"]);
    let groups = sources
        .iter()
        .flat_map(|source| flags::RUSTC.iter().map(|flags| source.group(&X86_64, flags, VERSIONS.collect())));
    judge(groups.collect(), 20, |group, scratch| Trial::of_rust(group.flags, &group.source.path, scratch));
}
