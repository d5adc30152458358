//! What the tests against LLVM share. A tool that is missing fails the test that needs it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

use rayon::prelude::*;
use tempfile::TempDir;

pub use self::machine::{AARCH64, MACHINES, Machine, X86_64};

mod machine;

/// The result of a step of a case, with a message for the person who must fix it.
pub type Checked<T = ()> = Result<T, String>;

/// Runs a program with arguments of any string or path type: `run!("cc", "-c", &path)`. See [`run`].
#[macro_export]
macro_rules! run {
    ($program:expr $(, $argument:expr)* $(,)?) => {
        $crate::run(::std::process::Command::new($program)$(.arg($argument))*)
    };
}

/// The path of the `pointee` command, in a test of this package.
#[macro_export]
macro_rules! pointee {
    () => {
        env!("CARGO_BIN_EXE_pointee-under-test")
    };
}

/// Fails the case unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

fn output(command: &mut Command) -> Checked<(String, String)> {
    let done = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    let [out, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    require!(done.status.success(), "{command:?}: {}\n{errors}", done.status);
    Ok((out, errors))
}

/// What a command prints, if it succeeds.
pub fn run(command: &mut Command) -> Checked<String> {
    Ok(output(command)?.0)
}

/// As [`run`], but a warning is a failure too: LLVM only warns when it drops invalid debug info.
pub fn run_quietly(command: &mut Command) -> Checked<String> {
    let (out, errors) = output(command)?;
    require!(errors.is_empty(), "{command:?} warned:\n{errors}");
    Ok(out)
}

/// Fails with the lines that differ.
pub fn compare(expected: &str, found: &str) -> Checked {
    let differing = expected.lines().zip(found.lines()).filter(|(a, b)| a != b);
    let differing: Vec<_> = differing.map(|(expected, found)| format!("{found}, not {expected}")).collect();
    require!(!expected.is_empty() && expected == found, "the output differs:\n{}", differing.join("\n"));
    Ok(())
}

/// The folder `programs/AREA`.
pub fn programs(area: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("programs").join(area)
}

/// The folder for tools and programs that outlive a test run.
pub fn cache() -> PathBuf {
    let home = || env::home_dir().unwrap_or_default().join(".cache");
    env::var_os("XDG_CACHE_HOME").map_or_else(home, PathBuf::from)
}

/// The tools of one version of LLVM: Debian's where they are installed, else conda-forge's, fetched on first use.
pub struct Llvm {
    pub version: u8,
    prefix: PathBuf,
}

impl Llvm {
    pub fn get(version: u8) -> Self {
        static INSTALLING: Mutex<()> = Mutex::new(());
        let debian = PathBuf::from(format!("/usr/lib/llvm-{version}"));
        let prefix =
            if debian.join("bin/opt").exists() { debian } else { cache().join(format!("pointee-llvm-{version}")) };
        let _one_at_a_time = INSTALLING.lock();
        if !prefix.join("bin/opt").exists() {
            let installed =
                run!("micromamba", "create", "-qy", "-p", &prefix, "-c", "conda-forge", format!("llvmdev={version}"));
            installed.unwrap_or_else(|error| panic!("LLVM {version} is missing and cannot be installed: {error}"));
        }
        Self { version, prefix }
    }

    /// The path of `opt`, `llc`, `llvm-as` or another tool.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.prefix.join("bin").join(name)
    }

    /// Whether this LLVM takes a module without a word.
    pub fn verify(&self, module: &Path) -> Checked {
        let pass = if self.version < 13 { "-verify" } else { "-passes=verify" };
        run_quietly(Command::new(self.tool("opt")).args([pass, "-disable-output"]).arg(module)).map(drop)
    }

    /// A module as this LLVM prints it.
    pub fn text(&self, module: &Path) -> Checked<String> {
        run!(self.tool("opt"), "-S", module)
    }

    /// Compiles a module for this machine, after `opt -O2` if asked, runs it, and returns what it prints.
    pub fn execute(&self, module: &Path, optimise: bool) -> Checked<String> {
        let scratch = Scratch::default();
        let [optimised, object, program] = ["optimised.bc", "a.o", "a.out"].map(|name| scratch.path(name));
        if optimise {
            run!(self.tool("opt"), "-O2", module, "-o", &optimised)?;
        }
        // Compiling a large module at -O0 only saves time.
        let level = if optimise || fs::metadata(module).is_ok_and(|file| file.len() < 100_000) { "-O2" } else { "-O0" };
        let module = if optimise { &optimised } else { module };
        run!(self.tool("llc"), level, "-relocation-model=pic", "-filetype=obj", module, "-o", &object)?;
        run!("c++", &object, "-o", &program, "-lm", "-pthread", "-latomic")?;
        run(Command::new(&program).current_dir(scratch.path("")))
    }
}

/// A folder that is removed when the case ends.
pub struct Scratch(TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }
}

impl Scratch {
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), content).expect("a writable temporary folder");
        self.path(name)
    }
}

/// A source file under `programs/`. Its `// name: …` or `; name: …` lines say how to build and judge it.
pub struct Program {
    pub path: PathBuf,
    source: String,
}

impl Program {
    /// The files of `programs/AREA` that have a `build:` line.
    pub fn all(area: &str) -> Vec<Self> {
        let folder = programs(area);
        let read = |path: PathBuf| Some(Self { source: fs::read_to_string(&path).ok()?, path });
        let entries = fs::read_dir(&folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        let mut programs: Vec<_> = entries.flatten().filter_map(|entry| read(entry.path())).collect();
        programs.retain(|program| !program.directive("build").is_empty());
        programs.sort_by(|a, b| a.path.cmp(&b.path));
        programs
    }

    pub fn name(&self) -> String {
        self.path.file_name().map(OsStr::to_string_lossy).unwrap_or_default().into()
    }

    /// The text of a directive, or nothing.
    pub fn directive(&self, name: &str) -> &str {
        let comments = self.source.lines().filter_map(|line| line.strip_prefix("// ").or(line.strip_prefix("; ")));
        comments.filter_map(|comment| comment.strip_prefix(name)?.strip_prefix(": ")).next().unwrap_or_default()
    }

    /// Runs the `build:` line, which makes `$OUT` from `$IN`, and returns the module.
    pub fn build(&self, scratch: &Scratch) -> Checked<PathBuf> {
        let module = scratch.path("input.bc");
        let mut shell = Command::new("sh");
        run(shell
            .args(["-c", self.directive("build")])
            .current_dir(scratch.path(""))
            .env("IN", &self.path)
            .env("OUT", &module))?;
        Ok(module)
    }

    /// Whether a text has each `|`-separated string of the `expect:` line, and none of the `absent:` line.
    pub fn judge(&self, text: &str) -> Checked {
        let strings = |name| self.directive(name).split('|').filter(|string| !string.is_empty());
        for wanted in strings("expect") {
            require!(text.contains(wanted), "`{wanted}` is missing");
        }
        for unwanted in strings("absent") {
            require!(!text.contains(unwanted), "`{unwanted}` is there");
        }
        Ok(())
    }
}

/// Checks each case in parallel with a scratch folder of its own, and panics with all that fail, or if there are none.
pub fn check_all<T: Sync>(
    cases: &[T],
    name: impl Fn(&T) -> String + Sync,
    check: impl Fn(&T, &Scratch) -> Checked + Sync,
) {
    let failure = |case| check(case, &Scratch::default()).err().map(|cause| format!("{}: {cause}", name(case)));
    let failures: Vec<_> = cases.par_iter().filter_map(failure).collect();
    assert!(!cases.is_empty(), "there are no cases");
    assert!(failures.is_empty(), "{} of {} failed:\n{}", failures.len(), cases.len(), failures.join("\n"));
}

/// The Rust in the docs compiles.
#[cfg(doctest)]
#[allow(rustdoc::invalid_codeblock_attributes, reason = "`title` is for the test of the other examples")]
#[doc = include_str!("../../../docs/libraries.md")]
struct Libraries;
