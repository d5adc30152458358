//! Compiling and running for this machine and for an emulated one.

use std::path::{Path, PathBuf};
use std::process::Command;

use pointee_oracle::{Checked, Llvm, Scratch, pointee, require, run, run_quietly};

pub struct Machine {
    pub arch: &'static str,
    linker: &'static [&'static str],
    runner: &'static str,
}

pub const X86_64: Machine = Machine { arch: "x86_64", linker: &["c++"], runner: "env" };
pub const AARCH64: Machine =
    Machine { arch: "aarch64", linker: &["aarch64-linux-gnu-g++", "-static"], runner: "qemu-aarch64" };

impl Machine {
    pub fn triple(&self) -> String {
        format!("{}-unknown-linux-gnu", self.arch)
    }

    /// Assembles text that names no target, as a module for this one.
    pub fn assemble(&self, text: &Path) -> Checked<PathBuf> {
        let module = text.with_extension("bc");
        run!(Llvm::get(22).tool("opt"), format!("-mtriple={}", self.triple()), text, "-o", &module)?;
        Ok(module)
    }

    /// Compiles a module with one version of LLVM, lowering it first if that is an old one.
    pub fn compile(&self, module: &Path, version: u8) -> Checked<PathBuf> {
        self.compile_as_it_is(&if version < 22 { lower(module, version, "ll")? } else { module.into() }, version)
    }

    pub fn compile_as_it_is(&self, module: &Path, version: u8) -> Checked<PathBuf> {
        let object = module.with_extension("o");
        let mut llc = Command::new(Llvm::get(version).tool("llc"));
        run_quietly(llc.args(["-O1", "-relocation-model=pic", "-filetype=obj", "-o"]).args([&object, module]))?;
        Ok(object)
    }

    /// Compiles a C file of `programs/lowering` with clang 22.
    pub fn compile_c(&self, name: &str, scratch: &Scratch) -> Checked<PathBuf> {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/lowering").join(name);
        let object = scratch.path(name).with_extension("o");
        run!("clang-22", "-target", self.triple(), "-O2", "-fPIC", "-c", source, "-o", &object)?;
        Ok(object)
    }

    /// Links objects, runs the program and returns what it prints.
    pub fn execute(&self, objects: &[&Path], scratch: &Scratch) -> Checked<String> {
        let (runtime, program) = (self.compile_c("runtime.c", scratch)?, scratch.path("program"));
        run(Command::new(self.linker[0])
            .args(&self.linker[1..])
            .args(objects)
            .arg(runtime)
            .args(["-lm", "-latomic", "-o"])
            .arg(&program))?;
        run!(self.runner, program)
    }
}

/// Retypes or converts a module, and has that version of LLVM verify the result.
pub fn lower(module: &Path, version: u8, format: &str) -> Checked<PathBuf> {
    let output = module.with_extension(format!("{version}.{format}"));
    let command = if version <= 14 { "retype" } else { "convert" };
    run!(pointee!(), command, module, "--llvm", version.to_string(), "-o", &output)?;
    Llvm::get(version).verify(&output)?;
    Ok(output)
}

/// Fails with the lines that differ.
pub fn compare(expected: &str, found: &str) -> Checked {
    let differing: Vec<_> = expected.lines().zip(found.lines()).filter(|(a, b)| a != b).map(|(_, line)| line).collect();
    require!(!expected.is_empty() && expected == found, "the output differs:\n{}", differing.join("\n"));
    Ok(())
}
