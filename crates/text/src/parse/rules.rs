//! Holding text against a version, and finding the version that it is in.

use pointee_ir::{Version, Versions};

use super::lexer::Token;
use super::parser::Parser;
use super::scope::quote;
use super::{Result, fail};

pub const fn since(version: u8) -> Versions {
    Versions::ALL.since(version)
}

pub const fn until(version: u8) -> Versions {
    Versions::ALL.until(version)
}

/// What the text so far says about its version.
#[derive(Clone, Copy)]
pub struct Evidence {
    /// The versions that have every construct. Where old and new ones are mixed, the range is empty.
    versions: Versions,
    pub debug_record: Option<Token>,
    pub debug_intrinsic: Option<Token>,
}

impl Default for Evidence {
    fn default() -> Self {
        Self { versions: Versions::ALL, debug_record: None, debug_intrinsic: None }
    }
}

impl Evidence {
    /// Notes a construct that only some versions hold.
    #[inline]
    pub fn note(&mut self, versions: Versions) {
        self.versions.first = self.versions.first.max(versions.first);
        self.versions.last = self.versions.last.min(versions.last);
    }

    pub fn include(&mut self, other: Self) {
        self.note(other.versions);
        self.debug_record = self.debug_record.or(other.debug_record);
        self.debug_intrinsic = self.debug_intrinsic.or(other.debug_intrinsic);
    }

    /// The version nearest to `default` that has the text's constructs, or at least its newest.
    pub fn version(self, default: Version) -> Result<Version> {
        match (self.debug_record, self.debug_intrinsic) {
            (Some(record), Some(call)) => fail(
                if record.start < call.start { call } else { record },
                "a module cannot have both debug records and calls of `llvm.dbg.*`",
            ),
            _ => Ok(default.min(self.versions.last).max(self.versions.first)),
        }
    }
}

impl Parser<'_, '_> {
    /// Notes that `token` exists only in some versions, and fails if the rules are another's.
    #[inline]
    pub fn require(&mut self, token: Token, versions: Versions) -> Result<()> {
        self.require_form(token, versions, "")
    }

    /// As [`require`](Self::require), for a form that `what` describes better than the token does.
    #[inline]
    pub fn require_form(&mut self, token: Token, versions: Versions, what: &str) -> Result<()> {
        self.harvest.evidence.note(versions);
        self.permit(token, versions, what)
    }

    /// As [`require_form`](Self::require_form), for a spelling that leaves no trace in the module.
    #[inline]
    pub fn permit(&self, token: Token, versions: Versions, what: &str) -> Result<()> {
        match self.scope.rules {
            Some(rules) if !versions.contains(rules) => self.refuse(token, versions, rules, what),
            _ => Ok(()),
        }
    }

    #[cold]
    fn refuse(&self, token: Token, versions: Versions, rules: Version, what: &str) -> Result<()> {
        let what = if what.is_empty() { quote(token.text(self.source)) } else { what.into() };
        let (when, version) =
            if rules < versions.first { ("came with", versions.first) } else { ("was last in", versions.last) };
        fail(token, format!("{rules} does not have {what}, which {when} {version}"))
    }

    /// Whether the rules are those of a version in the range. Without rules, none is.
    pub fn ruled_by(&self, versions: Versions) -> bool {
        self.scope.rules.is_some_and(|rules| versions.contains(rules))
    }
}
