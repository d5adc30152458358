//! The names that each version's back ends know. `generate.py` writes the tables.

use bstr::ByteSlice;
use pointee_ir::{Version, Versions};

/// Sorted lines of a name, a first and a last version. It is searched as it is, so it costs nothing to load.
#[derive(Clone, Copy)]
pub(super) struct Table(&'static str);

/// The intrinsics of back ends, without `llvm.`. One whose signature has changed has a row for each.
pub(super) const INTRINSICS: Table = Table(include_str!("intrinsics.txt"));
/// Processors as `x86.znver2`, and their features as `x86.+avx`.
pub(super) const PROCESSORS: Table = Table(include_str!("processors.txt"));

/// The last version that the tables cover. What it has is taken to last.
const COVERED: u8 = 22;

impl Table {
    /// The versions of each row for a name.
    pub fn rows(self, name: &[u8]) -> impl Iterator<Item = Versions> {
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
        self.0[low..].lines().map_while(move |line| {
            let mut words = line.split(' ');
            words.next().filter(|word| word.as_bytes() == name)?;
            let (first, last) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
            Some(Versions::ALL.since(first).until(if last == COVERED { u8::MAX } else { last }))
        })
    }

    pub fn has(self, name: &[u8], version: Version) -> bool {
        self.rows(name).any(|versions| versions.contains(version))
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
                assert!(table.has(words[0].as_bytes(), Version(words[1].parse().unwrap())), "{line}");
            }
        }
    }

    #[test]
    fn tells_overloads_from_unknown_names() {
        assert_eq!(INTRINSICS.stem(b"aarch64.neon.ld2.v4i32.p0"), Some(&b"aarch64.neon.ld2"[..]));
        assert_eq!(INTRINSICS.stem(b"x86.no.such.thing"), None);
        assert_eq!(INTRINSICS.stem(b"x86.rdtsc.later"), None);
        assert!(!INTRINSICS.has(b"x86.addcarry.64", Version(7)));
    }
}
