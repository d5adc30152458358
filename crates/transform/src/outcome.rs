//! What a transformation has to say: what it changed, or why it refuses.

use std::borrow::Cow;
use std::fmt;

use bstr::ByteSlice;
use foldhash::HashSet;
use pointee_ir::debug::SourceLine;
use pointee_ir::{BString, Body, Global, Inst, Module};

use crate::{Action, Change};

/// What a transformation, or its work on one body, has done and has found that it cannot do.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// How often each change was made. There are few sorts, so a list beats a map.
    changes: Vec<(Change, usize)>,
    /// What the user must know or do.
    pub notes: Vec<String>,
    obstacles: Vec<Obstacle>,
}

impl Outcome {
    /// Records that a change was made some more times.
    pub fn count(&mut self, change: Change, times: usize) {
        /// Passes that name each place make long lists, and then only recent changes are looked at.
        const RECENT: usize = 256;
        if times == 0 {
            return;
        }
        match self.changes.iter_mut().rev().take(RECENT).find(|(known, _)| *known == change) {
            Some((_, count)) => *count += times,
            None => self.changes.push((change, times)),
        }
    }

    pub(crate) fn dropped(&mut self, keyword: impl Into<Cow<'static, str>>) {
        self.count(Action::Dropped.keyword(keyword), 1);
    }

    pub(crate) fn lowered(&mut self, keyword: impl Into<Cow<'static, str>>) {
        self.count(Action::Lowered.keyword(keyword), 1);
    }

    /// Each change with a count. One may come more than once.
    pub fn changes(&self) -> &[(Change, usize)] {
        &self.changes
    }

    /// Notes an obstacle. The pass goes on, so that one refusal lists them all.
    pub(crate) fn refuse(&mut self, obstacle: Obstacle) {
        self.obstacles.push(obstacle);
    }

    pub(crate) fn refuse_all(&mut self, obstacles: impl IntoIterator<Item = Obstacle>) {
        self.obstacles.extend(obstacles);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (change, times) in other.changes {
            self.count(change, times);
        }
        self.notes.extend(other.notes);
        self.obstacles.extend(other.obstacles);
    }

    /// Refuses if there is any obstacle so far. One that is repeated in the same place is listed once.
    pub(crate) fn check(&mut self) -> Result<(), Refusal> {
        let mut obstacles = std::mem::take(&mut self.obstacles);
        let mut listed = HashSet::default();
        obstacles.retain(|obstacle| listed.insert(obstacle.clone()));
        if obstacles.is_empty() { Ok(()) } else { Err(Refusal { obstacles }) }
    }
}

/// A construct that the target cannot express.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Obstacle {
    /// The construct by name, and why it cannot be expressed.
    pub construct: String,
    /// The function or other global that has it.
    pub global: Option<BString>,
    /// Where it is in the source, if the module has debug info.
    pub line: Option<SourceLine>,
}

impl Obstacle {
    /// An obstacle in a global, or in one instruction of a function.
    pub fn at(module: &Module, global: Global, inst: Option<(&Body, Inst)>, construct: impl Into<String>) -> Self {
        let line = inst.and_then(|(body, inst)| module.source_line(body, inst));
        Self {
            construct: construct.into(),
            global: Some(module[global].name().into()),
            line: line.or_else(|| module.declaration_line(global)),
        }
    }

    /// An obstacle that belongs to no global.
    pub fn in_module(construct: impl Into<String>) -> Self {
        Self { construct: construct.into(), global: None, line: None }
    }
}

/// One line, in which the input's control characters are escaped.
impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.as_ref().map(|line| format!("{line}: ")).unwrap_or_default();
        let global = self.global.as_ref().map(|name| format!("in @{}: ", name.to_str_lossy())).unwrap_or_default();
        [&line, &global, &self.construct].into_iter().flat_map(|part| part.chars()).try_for_each(|letter| {
            if letter.is_control() { write!(f, "{}", letter.escape_default()) } else { write!(f, "{letter}") }
        })
    }
}

/// Every obstacle in a module, in a fixed order.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Refusal {
    /// At least one.
    pub obstacles: Vec<Obstacle>,
}

/// A heading, then a line for each obstacle.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.obstacles.len() {
            1 => write!(f, "the target cannot express this construct:")?,
            count => write!(f, "the target cannot express these {count} constructs:")?,
        }
        self.obstacles.iter().try_for_each(|obstacle| write!(f, "\n  {obstacle}"))
    }
}
