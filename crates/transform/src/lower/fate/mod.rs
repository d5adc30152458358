//! What becomes of each attribute and module flag in a version that does not know it.
//!
//! An old LLVM passes over a string that it does not know, and then builds something else than was asked for. So each
//! has a row, and none is kept or dropped by default.

mod flags;
mod keywords;
mod strings;

use bstr::BStr;
use pointee_ir::{Arch, Attribute, Version, Versions, Vocabulary};

#[cfg(test)]
pub(super) use self::flags::FLAGS;
pub(super) use self::flags::lower_flags;
pub(super) use self::strings::ATTRIBUTES;
use super::Lowering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    /// The target knows it.
    Keep,
    /// It only helps the optimiser, or a tool that has run already, and is dropped.
    Hint,
    /// A pass of the lowering says it in the target's way.
    Restate,
    /// It shapes the code of the function that has it, as hardening does. That is refused; on a mere declaration or
    /// call it is dropped.
    Definition,
    /// Caller and callee must agree on it, so it is refused anywhere.
    Contract,
}

/// A string attribute or a module flag.
pub(super) struct Row {
    /// A final `*` stands for any ending.
    pub key: &'static str,
    /// The machines that the row is for, or none for all. The first row that fits decides.
    pub machines: &'static [Arch],
    /// The first version that obeys it there.
    pub since: Version,
    /// What becomes of it before.
    pub fate: Fate,
}

const fn row(key: &'static str, since: u8, fate: Fate) -> Row {
    Row { key, machines: &[], since: Version(since), fate }
}

/// A row for what every version that can be written obeys.
const fn kept(key: &'static str) -> Row {
    Row { key, machines: &[], since: Version::OLDEST_WRITTEN, fate: Fate::Keep }
}

impl Row {
    const fn on(self, machines: &'static [Arch]) -> Self {
        Self { machines, ..self }
    }
}

/// Whether a name is a pattern's, which may end with `*`.
pub(super) fn fits(pattern: &str, name: &[u8]) -> bool {
    pattern.strip_suffix('*').map_or(pattern.as_bytes() == name, |start| name.starts_with(start.as_bytes()))
}

/// What becomes of one attribute or flag.
#[derive(Clone, Copy)]
pub(super) struct Ruling {
    pub fate: Fate,
    /// The versions that know it.
    pub versions: Versions,
}

impl Lowering {
    /// `None` for a string that no version of LLVM reads. It is someone else's, and stays.
    pub(super) fn ruling(&self, attribute: &Attribute) -> Option<Ruling> {
        match attribute {
            Attribute::Known(kind, _) => {
                let fate = if self.predates(kind.versions()) { keywords::fate(*kind) } else { Fate::Keep };
                Some(Ruling { fate, versions: kind.versions() })
            }
            Attribute::String { key, value } => {
                let is_off = matches!(value.as_slice(), b"false" | b"none" | b"skip" | b"0");
                self.ruling_by(ATTRIBUTES, key.as_ref(), is_off)
            }
        }
    }

    fn ruling_by(&self, rows: &[Row], key: &BStr, is_off: bool) -> Option<Ruling> {
        let is_here = |row: &&Row| row.machines.is_empty() || row.machines.contains(&self.triple.arch);
        let row = rows.iter().filter(is_here).find(|row| fits(row.key, key))?;
        let versions = Versions::ALL.since(row.since.0);
        let fate = match row.fate {
            // Unless the module is newer than the row, its own version passed over the string too.
            _ if !self.loses(versions) => Fate::Keep,
            Fate::Definition | Fate::Contract if is_off => Fate::Hint,
            fate => fate,
        };
        Some(Ruling { fate, versions })
    }
}
