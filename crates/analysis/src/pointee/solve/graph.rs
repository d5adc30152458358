//! The clues about each variable, as lists that grow while the solver runs.

use std::num::NonZeroU16;

use pointee_ir::{Global, Inst, id};

use crate::pointee::evidence::{Level, Link, Sign};
use crate::pointee::table::{Term, Var};

id! {
    /// A [`Clue`] about one variable.
    #[derive(PartialOrd, Ord)]
    pub struct ClueId;
}

/// One thing that is known about a variable.
#[derive(Clone, Copy, Debug)]
pub enum Clue {
    /// A use finds `term` at `offset`, or puts it there if `written`.
    Holds { offset: i32, term: Term, sign: Sign, count: u8, written: bool },
    /// The pointer comes from `other` if `incoming`, and else goes there.
    Flow { other: Var, link: Link, incoming: bool },
    /// The pointer is `offset` bytes into `base`, perhaps on the word of a TBAA tag.
    Inside { base: Var, offset: i32, is_tagged: bool },
    /// `derived` points `offset` bytes into this.
    Around { derived: Var, offset: i32 },
    /// This many bytes are copied, stepped over or referred to.
    Size(u32),
}

/// Where in the module a clue is seen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    pub global: Option<Global>,
    pub inst: Option<Inst>,
}

#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub clue: Clue,
    pub site: Site,
    pub next: Option<ClueId>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub latest: Option<ClueId>,
    /// The clue that decided it.
    pub reason: Option<ClueId>,
    /// One more than the level at which it waits in the queue, or zero.
    pub waiting: Level,
    /// If its answer came along a flow, whether with it or against it.
    pub learned_forward: Option<bool>,
    pub votes: u8,
    /// Whether its vote was too close once, so that it waited for more neighbours.
    pub deferred: bool,
    /// The bytes that it refers to, if it is a reference.
    pub referenced: Option<NonZeroU16>,
    /// How many neighbours have a type that fits its answer, and how many one that has nothing to do with it.
    pub agreeing: u16,
    pub opposed: u16,
}

/// The clues of each variable. It outlives the solver, to explain the answers.
#[derive(Default)]
pub struct Graph {
    nodes: Vec<Node>,
    pub(super) clues: Vec<Listed>,
}

impl Graph {
    #[inline]
    pub(super) fn node(&self, var: Var) -> Node {
        self.nodes.get(var.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub(super) fn node_mut(&mut self, var: Var) -> &mut Node {
        if var.index() >= self.nodes.len() {
            self.nodes.resize((var.index() + 1).next_multiple_of(1 << 10), Node::default());
        }
        &mut self.nodes[var.index()]
    }

    /// The clues about a variable, latest first.
    #[inline]
    pub fn clues(&self, var: Var) -> impl Iterator<Item = (ClueId, Clue)> + '_ {
        let ids = std::iter::successors(self.node(var).latest, |id| self.clues[id.index()].next);
        ids.map(|id| (id, self.clues[id.index()].clue))
    }

    pub fn clue(&self, id: ClueId) -> (Clue, Site) {
        (self.clues[id.index()].clue, self.clues[id.index()].site)
    }

    /// The other variable in a clue.
    pub(super) fn neighbour(&self, id: ClueId) -> Option<Var> {
        match self.clues[id.index()].clue {
            Clue::Flow { other, .. } | Clue::Inside { base: other, .. } | Clue::Around { derived: other, .. } => {
                Some(other)
            }
            _ => None,
        }
    }

    /// The variable that one took its answer from.
    pub(super) fn leader(&self, var: Var) -> Option<Var> {
        self.neighbour(self.reason(var)?)
    }

    pub fn reason(&self, var: Var) -> Option<ClueId> {
        self.node(var).reason
    }

    /// Whether most of a variable's neighbours agree with it. If not it is generic, whatever it does inside.
    #[inline]
    pub fn spreads(&self, var: Var) -> bool {
        let node = self.node(var);
        node.opposed < 2 || node.agreeing > node.opposed
    }

    /// Whether a variable has its type from a place that it flows to.
    pub fn is_typed_by_sink(&self, var: Var) -> bool {
        self.node(var).learned_forward == Some(false)
    }

    /// Whether the vote on a variable was close.
    pub fn is_contested(&self, var: Var) -> bool {
        self.node(var).deferred
    }
}
