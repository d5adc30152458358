//! LLVM versions, and the dialect that a module is written in.

use std::fmt;

/// A major version of LLVM. Every 3.x release is `Version(3)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u8);

impl Version {
    /// The oldest version that can be read.
    pub const OLDEST: Self = Self(3);
    /// The oldest version that can be written.
    pub const OLDEST_WRITTEN: Self = Self(7);
    /// The last version whose pointers are typed by default.
    pub const LAST_TYPED: Self = Self(14);
    /// The version assumed for opaque text that uses nothing newer.
    pub const CURRENT: Self = Self(22);
    /// The newest version that can be read and written.
    pub const NEWEST: Self = Self(23);
}

impl PartialEq<u8> for Version {
    fn eq(&self, other: &u8) -> bool {
        self.0 == *other
    }
}

impl PartialOrd<u8> for Version {
    fn partial_cmp(&self, other: &u8) -> Option<std::cmp::Ordering> {
        self.0.partial_cmp(other)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LLVM {}", self.0)
    }
}

/// The versions that have a construct, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Versions {
    /// The version that introduced it.
    pub first: Version,
    /// The last version that has it.
    pub last: Version,
}

impl Versions {
    /// Every version.
    pub const ALL: Self = Self { first: Version::OLDEST, last: Version(u8::MAX) };

    /// The same range, starting at `first`.
    pub const fn since(self, first: u8) -> Self {
        Self { first: Version(first), ..self }
    }

    /// The same range, ending at `last`.
    pub const fn until(self, last: u8) -> Self {
        Self { last: Version(last), ..self }
    }

    /// Whether the range includes a version.
    pub const fn contains(self, version: Version) -> bool {
        self.first.0 <= version.0 && version.0 <= self.last.0
    }
}

/// How a module spells its pointers. A module never mixes the two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pointers {
    /// `i32*`
    Typed,
    /// `ptr`
    Opaque,
}

/// The rules that a module follows, and so the spelling that the writers give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// The LLVM version.
    pub version: Version,
    /// Typed or opaque pointers.
    pub pointers: Pointers,
}

impl Dialect {
    /// A version with the pointers that it has by default.
    pub fn of(version: Version) -> Self {
        let pointers = if version <= Version::LAST_TYPED { Pointers::Typed } else { Pointers::Opaque };
        Self { version, pointers }
    }

    /// Whether pointers carry a pointee.
    pub fn is_typed(self) -> bool {
        self.pointers == Pointers::Typed
    }
}
