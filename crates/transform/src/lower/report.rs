//! What a pass over one body or over the module changed and could not change.

use std::borrow::Cow;

use crate::{Obstacle, Outcome, Refusal};

/// The name of a construct, which is rarely worth an allocation.
type Name = Cow<'static, str>;

/// Counts of changes. There are few sorts, so a list beats a map.
#[derive(Default)]
pub(super) struct Tally(Vec<(&'static str, Name, usize)>);

impl Tally {
    pub fn dropped(&mut self, construct: impl Into<Name>) {
        self.add("dropped", construct.into(), 1);
    }

    pub fn lowered(&mut self, construct: impl Into<Name>) {
        self.add("lowered", construct.into(), 1);
    }

    fn add(&mut self, verb: &'static str, construct: Name, times: usize) {
        match self.0.iter_mut().find(|entry| entry.1 == construct && entry.0 == verb) {
            Some((.., count)) => *count += times,
            None => self.0.push((verb, construct, times)),
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(verb, construct, times)| self.add(verb, construct, times));
    }

    pub fn publish(self, outcome: &mut Outcome) {
        for (verb, construct, times) in self.0 {
            outcome.count(format!("{verb} `{}`", construct.escape_debug()), times);
        }
    }
}

#[derive(Default)]
pub(super) struct Report {
    pub tally: Tally,
    pub obstacles: Vec<Obstacle>,
}

impl Report {
    pub fn merge(&mut self, other: Self) {
        self.tally.merge(other.tally);
        self.obstacles.extend(other.obstacles);
    }

    pub fn conclude(self, outcome: &mut Outcome) -> Result<(), Refusal> {
        self.tally.publish(outcome);
        Refusal::check(self.obstacles)
    }
}
