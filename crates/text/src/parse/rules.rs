//! Holding text against a version, and finding the version that it is in.

use std::fmt::Display;

use pointee_ir::{Dating, Feature, Version, Versions};

use super::lexer::Token;
use super::parser::Parser;
use super::scope::quote;
use super::{Result, fail};

/// What the text so far says about its version.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub dating: Dating,
    pub debug_record: Option<Token>,
    pub debug_intrinsic: Option<Token>,
}

impl Evidence {
    pub fn include(&mut self, other: Self) {
        self.dating.merge(other.dating);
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
            _ => Ok(self.dating.version_near(default)),
        }
    }
}

impl Parser<'_, '_> {
    /// Notes that `token` exists only in some versions, and fails if the rules are another's.
    #[inline]
    pub fn require(&mut self, token: Token, versions: impl Into<Versions>) -> Result<()> {
        self.require_form(token, versions, "")
    }

    /// As [`require`](Self::require), for a feature that the token alone does not describe.
    #[inline]
    pub fn require_feature(&mut self, token: Token, feature: Feature) -> Result<()> {
        self.require_form(token, feature, feature)
    }

    /// As [`require`](Self::require), for a form that `what` describes better than the token does.
    #[inline]
    pub fn require_form(&mut self, token: Token, versions: impl Into<Versions>, what: impl Display) -> Result<()> {
        let versions = versions.into();
        self.harvest.evidence.dating.note(versions);
        self.permit(token, versions, what)
    }

    /// As [`require_form`](Self::require_form), for a spelling that leaves no trace in the module.
    #[inline]
    pub fn permit(&self, token: Token, versions: impl Into<Versions>, what: impl Display) -> Result<()> {
        let versions = versions.into();
        match self.scope.rules {
            Some(rules) if rules.lacks(versions) => self.refuse(token, versions, rules, what.to_string()),
            _ => Ok(()),
        }
    }

    #[cold]
    fn refuse(&self, token: Token, versions: Versions, rules: Version, what: String) -> Result<()> {
        let what = if what.is_empty() { quote(token.text(self.source)) } else { what };
        let (when, version) =
            if rules < versions.first { ("came with", versions.first) } else { ("was last in", versions.last) };
        fail(token, format!("{rules} does not have {what}, which {when} {version}"))
    }

    /// Whether there are rules, and they lack a feature.
    pub fn rules_lack(&self, feature: Feature) -> bool {
        self.scope.rules.is_some_and(|rules| rules.lacks(feature))
    }
}
