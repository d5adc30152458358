//! Tables that tie a word of the language to its bitcode number and to the versions that have it.

use crate::Versions;

/// A closed set of words, as [`vocabulary!`](crate::vocabulary!) defines them.
pub trait Vocabulary: Copy + 'static {
    /// Every word, in the table's order.
    const ALL: &'static [Self];
    /// The spelling in text.
    fn keyword(self) -> &'static str;
    /// The word with this spelling.
    fn from_keyword(keyword: &[u8]) -> Option<Self>;
    /// The number in bitcode.
    fn code(self) -> u32;
    /// The first word with this number.
    fn from_code(code: u64) -> Option<Self>;
    /// The LLVM versions that have the word.
    fn versions(self) -> Versions;
}

/// Defines an enum from rows of `Variant = "keyword" code [since N] [until N]`.
#[macro_export]
macro_rules! vocabulary {
    (
        $(#[$meta:meta])*
        pub enum $name:ident {
            $($(#[$row_meta:meta])* $variant:ident = $keyword:literal $code:literal
                $(since $since:literal)? $(until $until:literal)?,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] $(#[$row_meta])* $variant,)*
        }

        impl $crate::vocabulary::Vocabulary for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            #[inline]
            fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $keyword,)* }
            }

            #[inline]
            fn from_keyword(keyword: &[u8]) -> Option<Self> {
                $(if keyword == $keyword.as_bytes() { return Some(Self::$variant); })*
                None
            }

            #[inline]
            fn code(self) -> u32 {
                match self { $(Self::$variant => $code,)* }
            }

            #[inline]
            #[allow(unreachable_patterns, reason = "integer and float operations share codes")]
            fn from_code(code: u64) -> Option<Self> {
                match code { $($code => Some(Self::$variant),)* _ => None }
            }

            #[inline]
            fn versions(self) -> $crate::Versions {
                match self {
                    $(Self::$variant => $crate::Versions::ALL$(.since($since))?$(.until($until))?,)*
                }
            }
        }
    };
}

/// One row of an open set of named numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Named {
    /// The spelling in text.
    pub keyword: &'static str,
    /// The number that it stands for.
    pub value: u64,
    /// The LLVM versions that know the spelling.
    pub versions: Versions,
}

/// An open set of named numbers, such as DWARF tags: a number without a name is still valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Names(pub &'static [Named]);

impl Names {
    /// The first row for a number.
    pub fn by_value(self, value: u64) -> Option<&'static Named> {
        self.0.iter().find(|row| row.value == value)
    }

    /// The row with a spelling.
    pub fn by_keyword(self, keyword: &[u8]) -> Option<&'static Named> {
        self.0.iter().find(|row| row.keyword.as_bytes() == keyword)
    }
}

/// Defines a [`Names`] table and a constant per row, from rows of `keyword = value [since N] [until N]`.
macro_rules! names {
    ($(#[$meta:meta])* pub const $table:ident {
        $($keyword:ident = $value:literal $(since $since:literal)? $(until $until:literal)?,)*
    }) => {
        $(
            #[doc = concat!("`", stringify!($keyword), "`")]
            #[allow(non_upper_case_globals, reason = "spelled as in the text format")]
            pub const $keyword: u64 = $value;
        )*
        $(#[$meta])*
        pub const $table: $crate::vocabulary::Names = $crate::vocabulary::Names(&[$($crate::vocabulary::Named {
            keyword: stringify!($keyword),
            value: $value,
            versions: $crate::Versions::ALL$(.since($since))?$(.until($until))?,
        }),*]);
    };
}
