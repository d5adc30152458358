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

    /// Whether the version has a [`Feature`](crate::Feature), or anything else that names its versions.
    #[inline]
    pub fn has(self, fact: impl Into<Versions>) -> bool {
        fact.into().contains(self)
    }

    /// The opposite of [`has`](Self::has).
    #[inline]
    pub fn lacks(self, fact: impl Into<Versions>) -> bool {
        !self.has(fact)
    }

    /// Whether something came only after the version. What came and went before it, it can still read.
    #[inline]
    pub fn predates(self, fact: impl Into<Versions>) -> bool {
        self < fact.into().first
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

    /// The first version and all later ones, which can read what it wrote.
    pub const fn onwards(self) -> Self {
        Self { first: self.first, ..Self::ALL }
    }

    /// Whether the range includes a version.
    pub const fn contains(self, version: Version) -> bool {
        self.first.0 <= version.0 && version.0 <= self.last.0
    }
}

/// Defines an enum of facts about versions, from rows of `Variant = "description" [since N] [until N]`.
#[macro_export]
macro_rules! dated {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident {
            $($variant:ident = $description:literal $(since $since:literal)? $(until $until:literal)?,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name {
            $(#[doc = $description] $variant,)*
        }

        impl From<$name> for $crate::Versions {
            #[inline]
            fn from(fact: $name) -> Self {
                match fact {
                    $($name::$variant => $crate::Versions::ALL$(.since($since))?$(.until($until))?,)*
                }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $description,)* })
            }
        }
    };
}

/// What the constructs that a reader has met say about the version that wrote them.
#[derive(Clone, Copy, Debug)]
pub struct Dating(Versions);

impl Default for Dating {
    fn default() -> Self {
        Self(Versions::ALL)
    }
}

impl Dating {
    /// Notes a construct that only some versions have.
    #[inline]
    pub fn note(&mut self, fact: impl Into<Versions>) {
        let versions = fact.into();
        self.0 = Versions { first: self.0.first.max(versions.first), last: self.0.last.min(versions.last) };
    }

    pub fn merge(&mut self, other: Self) {
        self.note(other.0);
    }

    /// The version nearest to a likely one that has every construct.
    ///
    /// Where none has, the newer constructs decide: LLVM reads what is older than itself, but not what is newer.
    pub fn version_near(self, likely: Version) -> Version {
        likely.min(self.0.last).max(self.0.first)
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
