//! The machines that tests compile for, and how a program for each is linked and run.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Checked, Llvm, Scratch, programs, run, run_quietly};

#[derive(Debug, PartialEq)]
pub struct Machine {
    pub name: &'static str,
    pub triple: &'static str,
    /// What clang needs beyond the triple.
    pub options: &'static [&'static str],
    runner: Runner,
    /// The first version of LLVM whose back end for it is of use.
    pub since: u8,
}

#[derive(Debug, PartialEq)]
enum Runner {
    Native,
    /// `qemu-NAME`, with the libraries of Debian's cross compiler.
    Emulator(&'static str),
    Node,
    /// It goes only as far as an object file.
    None,
}

const fn machine(name: &'static str, triple: &'static str, runner: Runner) -> Machine {
    Machine { name, triple, options: &[], runner, since: 7 }
}

pub static X86_64: Machine = machine("x86_64", "x86_64-linux-gnu", Runner::Native);
pub static AARCH64: Machine = machine("aarch64", "aarch64-linux-gnu", Runner::Emulator("aarch64"));

pub static MACHINES: &[&Machine] = &[
    &X86_64,
    &AARCH64,
    &Machine { options: &["-march=pentium4"], ..machine("i686", "i686-linux-gnu", Runner::Emulator("i386")) },
    &Machine { options: &["-march=armv7-a"], ..machine("armv7", "arm-linux-gnueabihf", Runner::Emulator("arm")) },
    &Machine { since: 10, ..machine("riscv64", "riscv64-linux-gnu", Runner::Emulator("riscv64")) },
    &machine("ppc64le", "powerpc64le-linux-gnu", Runner::Emulator("ppc64le")),
    &machine("s390x", "s390x-linux-gnu", Runner::Emulator("s390x")),
    &Machine { options: &["-fno-exceptions"], since: 9, ..machine("wasm32", "wasm32-wasi", Runner::Node) },
    &machine("windows-x64", "x86_64-pc-windows-msvc", Runner::None),
    &machine("windows-x86", "i686-pc-windows-msvc", Runner::None),
    &machine("mingw-x64", "x86_64-w64-windows-gnu", Runner::None),
    &machine("macos-x64", "x86_64-apple-macosx11", Runner::None),
    &machine("macos-arm64", "arm64-apple-macosx11", Runner::None),
    &Machine { options: &["-mcpu=cortex-m4"], ..machine("cortex-m4", "thumbv7em-none-eabihf", Runner::None) },
    &Machine { options: &["-mcpu=cortex-m0"], ..machine("cortex-m0", "thumbv6m-none-eabi", Runner::None) },
];

impl Machine {
    pub fn runs(&self) -> bool {
        self.runner != Runner::None
    }

    /// clang 22 for this machine.
    pub fn clang(&self) -> Command {
        let mut clang = Command::new("clang-22");
        clang.arg(format!("--target={}", self.triple)).args(self.options).arg("-w");
        clang
    }

    /// Assembles text that names no target, as a module for this one.
    pub fn assemble(&self, text: &Path) -> Checked<PathBuf> {
        let module = text.with_extension("bc");
        run(self
            .clang()
            .args(["-emit-llvm", "-Xclang", "-disable-llvm-passes", "-c"])
            .arg(text)
            .arg("-o")
            .arg(&module))?;
        Ok(module)
    }

    /// `llc` of a version, with nothing said that the module could say.
    pub fn llc(&self, version: u8, level: &str) -> Command {
        let mut llc = Command::new(Llvm::get(version).tool("llc"));
        llc.arg(level);
        if matches!(self.runner, Runner::Native | Runner::Emulator(_)) {
            llc.arg("-relocation-model=pic");
        }
        llc.args(self.abi_options());
        llc
    }

    /// No version, not even 22, takes RISC-V's ABI from the module.
    pub fn abi_options(&self) -> &[&str] {
        if self.name == "riscv64" { &["-mattr=+m,+a,+f,+d,+c", "-target-abi=lp64d"] } else { &[] }
    }

    /// Compiles a module as it is. A warning is a failure.
    pub fn compile(&self, module: &Path, version: u8, level: &str) -> Checked<PathBuf> {
        let object = module.with_extension(format!("{version}.o"));
        run_quietly(self.llc(version, level).args(["-filetype=obj", "-o"]).args([&object, module]))?;
        Ok(object)
    }

    /// Compiles a C file of `programs/lowering` with clang 22.
    pub fn compile_c(&self, name: &str, scratch: &Scratch) -> Checked<PathBuf> {
        let object = scratch.path(name).with_extension("o");
        run(self.clang().args(["-O2", "-c"]).arg(programs("lowering").join(name)).arg("-o").arg(&object))?;
        Ok(object)
    }

    /// Links objects with clang's options, runs the program and returns what it prints.
    pub fn execute(&self, objects: &[&Path], options: &[&str], scratch: &Scratch) -> Checked<String> {
        let program = scratch.path("program");
        let libraries: &[_] = match self.runner {
            Runner::Node => &["-lc++", "-lc++abi", "-Wl,-z,stack-size=1048576"],
            _ => &["-fuse-ld=lld", "-lstdc++", "-lm", "-latomic", "-pthread", "-Wl,--as-needed"],
        };
        run(self.clang().args(objects).args(options).args(libraries).arg("-o").arg(&program))?;
        let mut command = Command::new("timeout");
        command.arg("20");
        match self.runner {
            Runner::Native => &mut command,
            Runner::Emulator(name) => {
                let libraries = format!("/usr/{}", self.triple);
                command.args([
                    &format!("qemu-{name}"),
                    "-L",
                    &libraries,
                    "-E",
                    &format!("LD_LIBRARY_PATH={libraries}/lib"),
                ])
            }
            Runner::Node => command.args(["node", "--no-warnings"]).arg(programs("matrix").join("run.mjs")),
            Runner::None => return Err(format!("nothing here runs programs for {}", self.name)),
        };
        run(command.arg(&program).current_dir(scratch.path("")))
    }
}
