//! The `target triple` string. Every string is one, since vendors' forks name machines that LLVM does not know.

use std::fmt;

use bstr::{BStr, BString, ByteSlice};

/// An instruction set, whatever its byte order and revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arch {
    /// The module names no machine, and so is tied to no calling convention.
    #[default]
    Unstated,
    AArch64,
    AmdGcn,
    Arm,
    Avr,
    Bpf,
    Dxil,
    Hexagon,
    Lanai,
    LoongArch32,
    LoongArch64,
    /// Apple's GPUs.
    Metal,
    Mips,
    Mips64,
    Msp430,
    Nvptx,
    Nvptx64,
    PowerPc,
    PowerPc64,
    R600,
    RiscV32,
    RiscV64,
    Sparc,
    Sparc64,
    Spir,
    SpirV,
    SystemZ,
    Ve,
    Wasm32,
    Wasm64,
    X86,
    X86_64,
    XCore,
    /// One for which a release of LLVM has no back end.
    Foreign,
}

/// How the names of each start. A longer start comes before its own beginning.
const ARCHITECTURES: &[(Arch, &[&str])] = &[
    (Arch::X86_64, &["x86_64", "amd64"]),
    (Arch::X86, &["i386", "i486", "i586", "i686", "i786", "x86"]),
    (Arch::AArch64, &["aarch64", "arm64"]),
    (Arch::Arm, &["arm", "thumb", "xscale"]),
    (Arch::AmdGcn, &["amdgcn", "amdgpu"]),
    (Arch::Avr, &["avr"]),
    (Arch::Bpf, &["bpf"]),
    (Arch::Dxil, &["dxil"]),
    (Arch::Hexagon, &["hexagon"]),
    (Arch::Lanai, &["lanai"]),
    (Arch::LoongArch32, &["loongarch32"]),
    (Arch::LoongArch64, &["loongarch64"]),
    (Arch::Metal, &["air"]),
    (Arch::Mips64, &["mips64", "mipsisa64", "mipsn32"]),
    (Arch::Mips, &["mips"]),
    (Arch::Msp430, &["msp430"]),
    (Arch::Nvptx64, &["nvptx64"]),
    (Arch::Nvptx, &["nvptx"]),
    (Arch::PowerPc64, &["powerpc64", "ppc64"]),
    (Arch::PowerPc, &["powerpc", "ppc"]),
    (Arch::R600, &["r600"]),
    (Arch::RiscV32, &["riscv32"]),
    (Arch::RiscV64, &["riscv64"]),
    (Arch::Sparc64, &["sparcv9", "sparc64"]),
    (Arch::Sparc, &["sparc"]),
    (Arch::SpirV, &["spirv"]),
    (Arch::Spir, &["spir"]),
    (Arch::SystemZ, &["s390x", "systemz"]),
    (Arch::Wasm32, &["wasm32"]),
    (Arch::Wasm64, &["wasm64"]),
    (Arch::XCore, &["xcore"]),
];

impl Arch {
    fn named(name: &[u8]) -> Self {
        match name {
            b"" | b"unknown" => Self::Unstated,
            b"ve" => Self::Ve,
            _ => {
                let row =
                    ARCHITECTURES.iter().find(|(_, starts)| starts.iter().any(|start| name.starts_with_str(start)));
                row.map_or(Self::Foreign, |&(arch, _)| arch)
            }
        }
    }

    pub fn is_x86(self) -> bool {
        matches!(self, Self::X86 | Self::X86_64)
    }

    pub fn is_amd_gpu(self) -> bool {
        matches!(self, Self::AmdGcn | Self::R600)
    }

    pub fn is_nvptx(self) -> bool {
        matches!(self, Self::Nvptx | Self::Nvptx64)
    }

    pub fn is_spir(self) -> bool {
        matches!(self, Self::Spir | Self::SpirV)
    }

    pub fn is_wasm(self) -> bool {
        matches!(self, Self::Wasm32 | Self::Wasm64)
    }

    pub fn is_power_pc(self) -> bool {
        matches!(self, Self::PowerPc | Self::PowerPc64)
    }

    pub fn is_risc_v(self) -> bool {
        matches!(self, Self::RiscV32 | Self::RiscV64)
    }

    /// Whether it is a device, whose code is linked as IR and has no C library.
    pub fn is_gpu(self) -> bool {
        self.is_amd_gpu() || self.is_nvptx() || self.is_spir() || matches!(self, Self::Dxil | Self::Metal)
    }
}

/// The operating systems that make a difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Os {
    Aix,
    /// macOS, iOS and their kin.
    Darwin,
    Linux,
    /// With MinGW, Cygwin and UEFI, which share its calling conventions.
    Windows,
    #[default]
    Other,
}

const SYSTEMS: &[(Os, &[&str])] = &[
    (Os::Aix, &["aix"]),
    (Os::Darwin, &["darwin", "macos", "ios", "tvos", "watchos", "xros", "visionos", "driverkit", "bridgeos"]),
    (Os::Linux, &["linux"]),
    (Os::Windows, &["windows", "win32", "mingw", "cygwin", "uefi"]),
];

/// A parsed triple.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Triple {
    text: BString,
    pub arch: Arch,
    pub os: Os,
}

impl Triple {
    /// Parts after the first are known by their names, since they may be left out: `x86_64-linux-gnu` has no vendor.
    pub fn parse(text: impl Into<BString>) -> Self {
        let mut triple = Self { text: text.into(), ..Self::default() };
        triple.arch = Arch::named(triple.arch_name());
        let system = SYSTEMS.iter().find(|(_, starts)| starts.iter().any(|start| triple.has_part(start)));
        triple.os = system.map_or(Os::Other, |&(os, _)| os);
        triple
    }

    /// The string that it was parsed from.
    pub fn text(&self) -> &BStr {
        self.text.as_ref()
    }

    /// The first part, such as `thumbv7em`.
    pub fn arch_name(&self) -> &[u8] {
        self.text.split_str("-").next().unwrap_or_default()
    }

    /// Whether the vendor, the system or the environment starts so, as `msvc19.33` does with `msvc`.
    pub fn has_part(&self, start: &str) -> bool {
        self.text.split_str("-").skip(1).any(|part| part.starts_with_str(start))
    }

    /// Whether the C library and the types of C are Microsoft's.
    pub fn is_msvc(&self) -> bool {
        self.os == Os::Windows && !["gnu", "mingw", "cyg", "itanium"].iter().any(|start| self.has_part(start))
    }

    /// The width of C's `int`.
    pub fn int_bits(&self) -> u32 {
        if matches!(self.arch, Arch::Avr | Arch::Msp430) { 16 } else { 32 }
    }

    /// Whether C passes an `int` in a 64-bit register, extended by its sign.
    pub fn extends_ints(&self) -> bool {
        use Arch::*;
        matches!(self.arch, LoongArch64 | Mips | Mips64 | PowerPc64 | RiscV64 | Sparc64 | SystemZ | Ve)
    }

    /// Whether objects are in the format of Windows.
    pub fn is_coff(&self) -> bool {
        let states = |format: &str| self.text.ends_with_str(format);
        states("-coff") || self.os == Os::Windows && !states("elf") && !states("macho")
    }
}

impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_parts_wherever_they_stand() {
        for (text, arch, os) in [
            ("x86_64-linux-gnu", Arch::X86_64, Os::Linux),
            ("i686-w64-mingw32", Arch::X86, Os::Windows),
            ("arm64e-apple-macosx14.0.0", Arch::AArch64, Os::Darwin),
            ("thumbv7em-none-eabihf", Arch::Arm, Os::Other),
            ("powerpc64-ibm-aix7.2", Arch::PowerPc64, Os::Aix),
            ("spirv64-unknown-unknown", Arch::SpirV, Os::Other),
            ("fpga64-xilinx-none", Arch::Foreign, Os::Other),
            ("", Arch::Unstated, Os::Other),
        ] {
            let triple = Triple::parse(text);
            assert_eq!((triple.arch, triple.os), (arch, os), "{text}");
        }
        assert!(Triple::parse("x86_64-pc-windows-msvc19.33.0").is_msvc());
        assert!(!Triple::parse("x86_64-pc-windows-gnu").is_msvc());
        assert!(!Triple::parse("x86_64-pc-windows-elf").is_coff());
    }
}
