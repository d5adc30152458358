//! What a transformation has to say: what it changed, or why it refuses.

use std::collections::BTreeMap;
use std::fmt;

use bstr::ByteSlice;
use foldhash::HashSet;
use pointee_ir::debug::SourceLine;
use pointee_ir::{BString, Body, Global, Inst, Module};

/// What a transformation did.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// How often each construct was lowered or dropped, by a description such as "dropped `nneg`".
    pub changes: BTreeMap<String, usize>,
    /// What the user must know or do, such as an option to pass to the consumer.
    pub notes: Vec<String>,
}

impl Outcome {
    /// Records that a change was made some more times.
    pub fn count(&mut self, change: impl Into<String>, times: usize) {
        if times > 0 {
            *self.changes.entry(change.into()).or_default() += times;
        }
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

impl Refusal {
    /// Refuses if there is any obstacle. One that is repeated in the same place is listed once.
    pub fn check(mut obstacles: Vec<Obstacle>) -> Result<(), Self> {
        let mut listed = HashSet::default();
        obstacles.retain(|obstacle| listed.insert(obstacle.clone()));
        if obstacles.is_empty() { Ok(()) } else { Err(Self { obstacles }) }
    }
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
