//! What the target triple says about the machine.

use bstr::ByteSlice;

/// The instruction sets that lowering tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arch {
    /// The module names no machine, and so is tied to no calling convention.
    Unstated,
    X86,
    X86_64,
    AArch64,
    Nvptx,
    /// Another device, whose code is linked as IR and has no C library.
    Gpu,
    /// PowerPC 64, MIPS 64, SPARC or WebAssembly, which have aligned `i128` to 16 bytes since LLVM 20.
    LateAligned,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Platform {
    pub arch: Arch,
    pub apple: bool,
    pub windows: bool,
}

impl Platform {
    pub fn of(triple: &[u8]) -> Self {
        let name = triple.split_str("-").next().unwrap_or_default();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with_str(prefix));
        let arch = match name {
            b"" | b"unknown" => Arch::Unstated,
            b"x86_64" | b"x86_64h" | b"amd64" => Arch::X86_64,
            [b'i', _, b'8', b'6'] => Arch::X86,
            b"aarch64" | b"arm64" | b"arm64e" => Arch::AArch64,
            _ if starts(&["nvptx"]) => Arch::Nvptx,
            _ if starts(&["amdgcn", "r600", "spir", "dxil", "air"]) => Arch::Gpu,
            _ if starts(&["powerpc64", "ppc64", "mips64", "sparc", "wasm"]) => Arch::LateAligned,
            _ => Arch::Other,
        };
        let mentions = |words: &[&str]| words.iter().any(|word| triple.contains_str(word));
        Self { arch, apple: mentions(&["apple", "darwin"]), windows: mentions(&["windows", "win32", "mingw", "uefi"]) }
    }

    pub fn is_x86(self) -> bool {
        matches!(self.arch, Arch::X86 | Arch::X86_64)
    }

    pub fn is_gpu(self) -> bool {
        matches!(self.arch, Arch::Nvptx | Arch::Gpu)
    }
}
