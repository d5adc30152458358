//! One module under its own LLVM and under older versions.

use std::path::{Path, PathBuf};
use std::process::Command;

use pointee_oracle::{Checked, Llvm, Machine, Scratch, X86_64, compare, pointee, require, run, run_quietly};

use crate::flags::Flags;

/// A module that a front end has made, and what it prints under that front end's LLVM.
pub struct Trial<'a> {
    machine: &'a Machine,
    flags: &'a Flags,
    module: PathBuf,
    /// What else the linker needs.
    link_options: Vec<String>,
    expected: Option<String>,
    scratch: &'a Scratch,
}

/// How a trial that did not fail ended.
pub enum Verdict {
    Same,
    /// With the first obstacle.
    Refused(String),
}

impl<'a> Trial<'a> {
    pub fn new(
        machine: &'a Machine,
        flags: &'a Flags,
        module: PathBuf,
        more: Vec<String>,
        scratch: &'a Scratch,
    ) -> Checked<Self> {
        let link_options = flags.for_linking().into_iter().map(String::from).chain(more).collect();
        let mut trial = Self { machine, flags, module, link_options, expected: None, scratch };
        trial.expected = trial.output(&trial.module, 22, false)?;
        Ok(trial)
    }

    /// Compiles Rust to a module, and to the program that it must behave as: rustc has an LLVM of its own.
    pub fn of_rust(flags: &'a Flags, source: &Path, scratch: &'a Scratch) -> Checked<Self> {
        let (module, program) = (scratch.path("input.bc"), scratch.path("reference"));
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "-Ccodegen-units=1", "-Csave-temps", "--print=link-args"]).args(flags.words());
        rustc.arg(format!("--emit=llvm-bc={},link={}", module.display(), program.display()));
        let linking = run(rustc.arg(source).current_dir(scratch.path("")))?;

        // The standard library, unless the module holds it.
        let is_needed = |word: &&str| word.ends_with(".rlib") || word.ends_with(".rcgu.o") && !word.contains("-cgu.");
        let libraries = linking.split('"').filter(is_needed);
        let link_options = libraries.map(|path| scratch.path(path).display().to_string()).collect();
        let expected = flags.run_here().then(|| run(&mut Command::new(program))).transpose()?;
        Ok(Self { machine: &X86_64, flags, module, link_options, expected, scratch })
    }

    /// Lowers the module, and holds it against the original as it is and after the old `opt -O2`.
    pub fn under(&self, version: u8) -> Checked<Verdict> {
        let lowered = self.scratch.path(if version.is_multiple_of(2) { "lowered.ll" } else { "lowered.bc" });
        if let refusal @ Verdict::Refused(_) = lower(&self.module, version, &lowered)? {
            return Ok(refusal);
        }
        for optimise in [false, true] {
            let compared = self.output(&lowered, version, optimise).and_then(|found| match (&self.expected, found) {
                (Some(expected), Some(found)) => compare(expected, &found),
                _ => Ok(()),
            });
            compared.map_err(|cause| format!("{}{cause}", if optimise { "after opt -O2: " } else { "" }))?;
        }
        Ok(Verdict::Same)
    }

    /// What a module prints, if its machine can be run.
    fn output(&self, module: &Path, version: u8, optimise: bool) -> Checked<Option<String>> {
        let (mut module, optimised) = (module, self.scratch.path("optimised.bc"));
        if optimise || self.flags.are_unfinished() {
            let level = if optimise { "-O2" } else { "-O1" };
            let mut opt = Command::new(Llvm::get(version).tool("opt"));
            run_quietly(opt.arg(level).args(self.machine.abi_options()).arg(module).arg("-o").arg(&optimised))?;
            module = &optimised;
        }
        let object = self.machine.compile(module, version, if optimise { "-O2" } else { self.flags.level() })?;
        if !self.machine.runs() || !self.flags.run_here() {
            return Ok(None);
        }
        let options: Vec<_> = self.link_options.iter().map(String::as_str).collect();
        self.machine.execute(&[&object], &options, self.scratch).map(Some)
    }
}

/// Retypes or converts a module, and has that version of LLVM verify the result.
pub fn lower(module: &Path, version: u8, lowered: &Path) -> Checked<Verdict> {
    let mut command = Command::new(pointee!());
    command.args([if version <= 14 { "retype" } else { "convert" }, "-v", "--llvm", &version.to_string()]);
    let done = command.arg(module).arg("-o").arg(lowered).output().map_err(|error| error.to_string())?;
    let log = String::from_utf8_lossy(&done.stderr);
    if let Some((_, obstacles)) = log.split_once("cannot express this module:") {
        let first = obstacles.lines().nth(1).unwrap_or_default();
        return Ok(Verdict::Refused(first.rsplit(": ").next().unwrap_or(first).trim().into()));
    }
    require!(done.status.success(), "pointee: {}\n{log}", done.status);
    let unread = log.lines().find(|line| line.contains("which no rule covers"));
    require!(unread.is_none(), "the tables lack a row: {}", unread.unwrap_or_default().trim());
    Llvm::get(version).verify(lowered)?;
    Ok(Verdict::Same)
}

/// Compiles C, C++ or Objective-C to a module.
pub fn clang(machine: &Machine, flags: &Flags, source: &Path, more: &[&str], scratch: &Scratch) -> Checked<PathBuf> {
    let module = scratch.path("input.bc");
    let mut clang = machine.clang();
    run(clang.args(flags.words()).args(more).args(["-emit-llvm", "-c"]).arg(source).arg("-o").arg(&module))?;
    Ok(module)
}
