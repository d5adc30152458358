//! The options that programs are built with.

/// Options for a compiler, and the machines that have them.
pub struct Flags {
    pub options: &'static str,
    /// Names separated by spaces, or nothing for all.
    machines: &'static str,
}

const fn all(options: &'static str) -> Flags {
    on("", options)
}

const fn on(machines: &'static str, options: &'static str) -> Flags {
    Flags { options, machines }
}

const LINUX: &str = "x86_64 aarch64 i686 armv7 riscv64 ppc64le s390x";
const X86: &str = "x86_64 i686";

/// Every program is built with the first two, and one program in turn with each of the others.
pub const CLANG: &[Flags] = &[
    all("-O0"),
    all("-O2"),
    all("-O1"),
    all("-O3"),
    all("-Os"),
    all("-Oz"),
    all("-Og -g"),
    all("-O0 -g"),
    all("-O2 -g"),
    all("-O2 -flto"),
    all("-O2 -flto=thin"),
    all("-O2 -Xclang -disable-llvm-passes"),
    all("-O2 -fno-strict-aliasing -fno-math-errno"),
    on("x86_64 aarch64 i686 armv7 riscv64 ppc64le s390x windows-x64 cortex-m4 cortex-m0", "-O2 -ffreestanding"),
    all("-O2 -ffast-math"),
    on("x86_64 aarch64 i686 armv7 riscv64 ppc64le s390x windows-x64 macos-arm64", "-O2 -ffp-model=strict"),
    // Processors
    on("x86_64 windows-x64 macos-x64", "-O3 -march=x86-64-v2"),
    on("x86_64 windows-x64", "-O3 -march=x86-64-v3"),
    on("x86_64", "-O3 -march=x86-64-v4"),
    on("i686", "-O2 -march=i686"),
    on("aarch64", "-O3 -march=armv8.5-a"),
    on("aarch64", "-O3 -march=armv8.2-a+sve"),
    on("armv7", "-O3 -mthumb -mcpu=cortex-a15"),
    on("armv7", "-O2 -mfpu=vfpv3-d16"),
    on("riscv64", "-O3 -march=rv64gc_zba_zbb"),
    on("ppc64le", "-O3 -mcpu=pwr9"),
    on("s390x", "-O3 -march=z13"),
    on("wasm32", "-O3 -msimd128"),
    on("wasm32", "-O2 -mcpu=mvp"),
    // Hardening
    on(LINUX, "-O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2"),
    on("x86_64 aarch64 i686 riscv64 ppc64le s390x", "-O2 -fstack-clash-protection"),
    all("-O2 -ftrivial-auto-var-init=zero -fno-omit-frame-pointer"),
    on(X86, "-O2 -fcf-protection=full"),
    on(X86, "-O2 -mretpoline"),
    on("x86_64", "-O2 -mspeculative-load-hardening"),
    on("x86_64 aarch64", "-O2 -fzero-call-used-regs=used-gpr"),
    on("x86_64 aarch64 armv7", "-O2 -mharden-sls=all"),
    on("aarch64", "-O2 -mbranch-protection=standard"),
    on("x86_64 aarch64", "-O2 -fpatchable-function-entry=4"),
    on("x86_64", "-O2 -fsanitize=safe-stack"),
    on("windows-x64 windows-x86", "-O2 -Xclang -cfguard"),
    // Sanitizers
    all("-O2 -fsanitize=signed-integer-overflow,shift-exponent,bounds,null -fsanitize-trap=all"),
    on("x86_64", "-O1 -g -fsanitize=undefined"),
    on("x86_64", "-O1 -g -fsanitize=address"),
    on("x86_64", "-O1 -fsanitize=thread"),
    on("x86_64", "-O2 -fprofile-instr-generate -fcoverage-mapping"),
];

pub const RUSTC: &[Flags] = &[
    on("x86_64", "-Copt-level=0"),
    on("x86_64", "-O"),
    on("x86_64", "-Copt-level=1 -g"),
    on("x86_64", "-Copt-level=z -Cpanic=abort"),
    on("x86_64", "-O -g -Coverflow-checks=on -Cforce-frame-pointers=yes"),
    on("x86_64", "-O -Clto=fat -Cpanic=abort"),
    on("x86_64", "-O -Cno-prepopulate-passes"),
    on("x86_64", "-O -Ctarget-cpu=x86-64-v3"),
    on("x86_64", "-O -Ctarget-cpu=x86-64-v4"),
];

impl Flags {
    pub fn are_for(&self, machine: &str) -> bool {
        self.machines.is_empty() || self.machines.split(' ').any(|name| name == machine)
    }

    pub fn words(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.options.split(' ')
    }

    /// The options that make clang link a runtime library.
    pub fn for_linking(&self) -> Vec<&'static str> {
        self.words().filter(|word| word.starts_with("-fsanitize") || word.starts_with("-fprofile")).collect()
    }

    /// No emulator has AVX-512, so on a processor without it such code goes as far as an object file.
    pub fn run_here(&self) -> bool {
        !self.options.contains("x86-64-v4") || is_x86_feature_detected!("avx512vl")
    }

    /// The level for `llc`.
    pub fn level(&self) -> &'static str {
        if self.options.starts_with("-O0") || self.options == "-Copt-level=0" { "-O0" } else { "-O2" }
    }

    /// Whether the front end leaves passes to the linker, which must run before `llc` can.
    pub fn are_unfinished(&self) -> bool {
        ["-flto", "-disable-llvm-passes", "-Cno-prepopulate-passes"].iter().any(|word| self.options.contains(word))
    }
}
