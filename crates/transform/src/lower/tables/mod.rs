//! The names that each version's back ends know. `generate.py` writes the tables.

use bstr::ByteSlice;
use pointee_ir::{Arch, Version, Versions};

/// Sorted lines of a name, a first and a last version, and maybe a content. It is searched as it is, so it costs
/// nothing to load.
#[derive(Clone, Copy)]
pub(super) struct Table(&'static str);

/// The intrinsics of back ends, without `llvm.`. One whose signature has changed has a row for each.
pub(super) const INTRINSICS: Table = Table(include_str!("intrinsics.txt"));
/// Processors as `x86.znver2` and features as `x86.+avx`, each with the features that it implies.
pub(super) const PROCESSORS: Table = Table(include_str!("processors.txt"));

/// The last version that the tables cover. What it has is taken to last.
const COVERED: u8 = 22;

/// How the tables' names start for a machine.
pub(super) fn back_end(arch: Arch) -> Option<&'static str> {
    use Arch::*;
    Some(match arch {
        AArch64 => "aarch64",
        AmdGcn => "amdgcn",
        Arm => "arm",
        Avr => "avr",
        Bpf => "bpf",
        Hexagon => "hexagon",
        Lanai => "lanai",
        LoongArch32 | LoongArch64 => "loongarch",
        Mips | Mips64 => "mips",
        Msp430 => "msp430",
        Nvptx | Nvptx64 => "nvvm",
        PowerPc | PowerPc64 => "ppc",
        R600 => "r600",
        RiscV32 | RiscV64 => "riscv",
        Sparc | Sparc64 => "sparc",
        SystemZ => "s390",
        Ve => "ve",
        Wasm32 | Wasm64 => "wasm",
        X86 | X86_64 => "x86",
        XCore => "xcore",
        Unstated | Dxil | Metal | Spir | SpirV | Foreign => return None,
    })
}

struct Row {
    name: &'static str,
    versions: Versions,
    content: &'static str,
}

impl Row {
    fn parse(line: &'static str) -> Option<Self> {
        let mut words = line.split(' ');
        let (name, first, last) = (words.next()?, words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let versions = Versions::ALL.since(first).until(if last == COVERED { u8::MAX } else { last });
        Some(Self { name, versions, content: words.next().unwrap_or("") })
    }
}

impl Table {
    /// The rows from the first whose name is not below this one.
    fn rows_from(self, name: &[u8]) -> impl Iterator<Item = Row> + use<> {
        let text = self.0.as_bytes();
        let (mut low, mut high) = (0, text.len());
        while low < high {
            let start = text[..low.midpoint(high)].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
            let line = text[start..].lines().next().unwrap_or_default();
            if line.split_str(" ").next() < Some(name) {
                low = start + line.len() + 1;
            } else {
                high = start;
            }
        }
        self.0[low..].lines().map(|line| Row::parse(line).expect("the table is well formed"))
    }

    fn row(self, name: &[u8], version: Version) -> Option<Row> {
        self.rows_from(name).take_while(|row| row.name.as_bytes() == name).find(|row| version.has(row.versions))
    }

    /// The versions of each row for a name.
    pub fn rows(self, name: &[u8]) -> impl Iterator<Item = Versions> {
        self.rows_from(name).take_while(move |row| row.name.as_bytes() == name).map(|row| row.versions)
    }

    /// The table's own copy of a name that a version has.
    pub fn name(self, name: &[u8], version: Version) -> Option<&'static str> {
        self.row(name, version).map(|row| row.name)
    }

    pub fn content(self, name: &[u8], version: Version) -> Option<&'static str> {
        self.row(name, version).map(|row| row.content)
    }

    /// Whether a version has any name that starts so.
    pub fn has_any(self, start: &[u8], version: Version) -> bool {
        self.rows_from(start)
            .take_while(|row| row.name.as_bytes().starts_with(start))
            .any(|row| version.has(row.versions))
    }

    /// The longest run of a name's dotted words that is in the table, and is followed only by overloaded types.
    pub fn stem(self, name: &[u8]) -> Option<&[u8]> {
        let ends =
            std::iter::once(name.len()).chain(name.rfind_iter(".").filter(|&dot| starts_with_type(&name[dot + 1..])));
        ends.map(|end| &name[..end]).find(|stem| self.rows(stem).next().is_some())
    }
}

fn starts_with_type(suffix: &[u8]) -> bool {
    let (letters, rest) = suffix.split_at(suffix.iter().take_while(|byte| byte.is_ascii_lowercase()).count());
    match rest.first() {
        Some(b'0'..=b'9') => matches!(letters, b"i" | b"f" | b"bf" | b"p" | b"v" | b"nxv" | b"a" | b"taarch"),
        Some(b'_') => matches!(letters, b"s" | b"sl"),
        _ => letters == b"triscv",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_row() {
        for table in [INTRINSICS, PROCESSORS] {
            for line in table.0.lines().step_by(7).chain(table.0.lines().last()) {
                let words: Vec<_> = line.split(' ').collect();
                assert!(table.row(words[0].as_bytes(), Version(words[1].parse().unwrap())).is_some(), "{line}");
            }
        }
    }

    #[test]
    fn tells_overloads_from_unknown_names() {
        assert_eq!(INTRINSICS.stem(b"aarch64.neon.ld2.v4i32.p0"), Some(&b"aarch64.neon.ld2"[..]));
        assert_eq!(INTRINSICS.stem(b"x86.no.such.thing"), None);
        assert_eq!(INTRINSICS.stem(b"x86.rdtsc.later"), None);
        assert!(INTRINSICS.row(b"x86.addcarry.64", Version(7)).is_none());
    }
}
