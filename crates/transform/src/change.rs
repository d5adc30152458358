//! The entries of the change log.

use std::borrow::Cow;
use std::fmt;

/// What was done to a construct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Action {
    /// It is new.
    Added,
    /// It was only a hint, and is gone.
    Dropped,
    /// An `opt` pass looked at it, and did not change it.
    Left,
    /// Older constructs do its work.
    Lowered,
    /// An `opt` pass moved it from the heap to a global.
    Promoted,
    /// The target has it but gets it wrong, and is kept from doing so.
    Repaired,
    /// It has another spelling or form.
    Restated,
    /// An `opt` pass made it simpler.
    Simplified,
    /// It has the form of a newer version.
    Upgraded,
}

impl Action {
    /// The change to a construct that goes by a word of the IR, such as `nneg`.
    pub fn keyword(self, keyword: impl Into<Cow<'static, str>>) -> Change {
        Change { action: self, construct: keyword.into(), is_keyword: true }
    }

    /// The change to a construct that takes a phrase to describe.
    pub fn phrase(self, phrase: impl Into<Cow<'static, str>>) -> Change {
        Change { action: self, construct: phrase.into(), is_keyword: false }
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Dropped => "dropped",
            Self::Left => "left",
            Self::Lowered => "lowered",
            Self::Promoted => "promoted",
            Self::Repaired => "repaired",
            Self::Restated => "restated",
            Self::Simplified => "simplified",
            Self::Upgraded => "upgraded",
        }
    }
}

/// One sort of change to a module. It is displayed as "dropped `nneg`".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Change {
    action: Action,
    construct: Cow<'static, str>,
    is_keyword: bool,
}

impl Change {
    /// What was done.
    pub fn action(&self) -> Action {
        self.action
    }

    /// To what it was done: a word of the IR, or a phrase whose wording may change.
    pub fn construct(&self) -> &str {
        &self.construct
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_keyword {
            write!(f, "{} `{}`", self.action.verb(), self.construct.escape_debug())
        } else {
            write!(f, "{} {}", self.action.verb(), self.construct)
        }
    }
}
