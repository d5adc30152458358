//! Decides the variables, nearest to the evidence first.
//!
//! Each is decided by a [`vote`] of its uses and its decided neighbours, a few times at most. Deciding
//! one can link others: the cells behind two pointers, or a loaded value and the field that it turns out to be.

mod graph;
mod interface;
mod load;
mod peers;
mod relate;
mod shape;
mod verdict;
pub(super) mod vote;

use std::collections::VecDeque;
use std::num::NonZeroU16;

use foldhash::HashSet;
use pointee_ir::{Global, Module};

pub use self::graph::{Clue, ClueId, Graph};
use self::graph::{Listed, Site};
use self::relate::Pending;
use super::evidence::{Evidence, FARTHEST, HEARSAY, Level, Link, NAMED, STATED, Sign};
use super::sources::Languages;
use super::sources::vtable::Vtables;
use super::table::{Answer, RecordId, Table, Term, Var};

/// How often answers are checked against those that came after them.
const REVISIONS: usize = 6;
/// How many neighbours a variable's own uses of a struct count for.
const MOST_AGREEING_USES: u8 = 4;
/// How often a variable is voted on at most. Each of its neighbours could otherwise call a vote that ends undecided.
const MOST_VOTES: u8 = 24;

/// Variables by level, first in and first out.
struct Queue {
    levels: [VecDeque<Var>; FARTHEST as usize + 1],
    occupied: u64,
}

impl Queue {
    fn push(&mut self, level: Level, var: Var) {
        self.levels[usize::from(level)].push_back(var);
        self.occupied |= 1 << level;
    }

    fn pop(&mut self) -> Option<(Level, Var)> {
        let level = self.occupied.trailing_zeros();
        let waiting = self.levels.get_mut(level as usize)?;
        let var = waiting.pop_front()?;
        self.occupied ^= u64::from(waiting.is_empty()) << level;
        Some((level as Level, var))
    }
}

/// Takes what the sources say, and then [solves](Self::solve).
pub struct Solver<'m> {
    pub module: &'m Module,
    pub table: Table,
    pub languages: Languages,
    graph: Graph,
    queue: Queue,
    site: Site,
    /// Types nest and links chain without limit, so this replaces recursion.
    pending: Vec<Pending>,
    draining: bool,
    /// The links that relating has made, which would otherwise go round a cyclic type for ever.
    derived: HashSet<(Var, Var)>,
    /// The variables whose answer differs from a neighbour's.
    doubted: Vec<Var>,
    /// The pairs of different records that a pointer has gone between.
    met: HashSet<(RecordId, RecordId)>,
    ballots: Vec<vote::Ballot>,
}

impl<'m> Solver<'m> {
    pub fn new(module: &'m Module, languages: Languages) -> Self {
        Self {
            module,
            table: Table::new(module),
            languages,
            graph: Graph::default(),
            queue: Queue { levels: std::array::from_fn(|_| VecDeque::new()), occupied: 0 },
            site: Site::default(),
            pending: Vec::new(),
            draining: false,
            derived: HashSet::default(),
            doubted: Vec::new(),
            met: HashSet::default(),
            ballots: Vec::new(),
        }
    }

    /// Says which global the next clues are seen in.
    pub fn enter(&mut self, global: Global) {
        self.site = Site { global: Some(global), inst: None };
    }

    /// States what a variable points to. The first statement holds, so sources speak in the order of their rank.
    pub fn state(&mut self, var: Var, term: Term, evidence: Evidence) {
        match self.table.term(var) {
            Some(earlier) => self.relate(term, earlier, Link::Same),
            None => self.decide(var, Answer::new(term, evidence, STATED), None),
        }
    }

    /// Notes that a pointer goes from one variable to another.
    pub fn link(&mut self, from: Var, to: Var, link: Link) {
        if from != to && from != Table::NOWHERE && to != Table::NOWHERE {
            self.add_clue(from, Clue::Flow { other: to, link, incoming: false });
            let id = self.add_clue(to, Clue::Flow { other: from, link, incoming: true });
            self.follow_flow(from, to, link, id);
        }
    }

    /// Notes a clue that does not involve another variable.
    pub fn note(&mut self, var: Var, clue: Clue) {
        self.add_clue(var, clue);
        match (self.table.answer(var), clue) {
            (Some(_), _) => self.follow(var, None, clue),
            (None, Clue::Holds { sign, .. }) => self.schedule(var, sign.level()),
            (None, _) => {}
        }
    }

    /// Notes that a variable is a reference to this many bytes.
    pub fn note_reference(&mut self, var: Var, bytes: u64) {
        self.graph.node_mut(var).referenced = bytes.try_into().ok().and_then(NonZeroU16::new);
        self.note(var, Clue::Size(bytes.try_into().unwrap_or(u32::MAX)));
    }

    fn add_clue(&mut self, var: Var, clue: Clue) -> ClueId {
        let id = ClueId::at(self.graph.clues.len());
        let next = self.graph.node_mut(var).latest.replace(id);
        self.graph.clues.push(Listed { clue, site: self.site, next });
        id
    }

    fn schedule(&mut self, var: Var, level: Level) {
        let (node, level) = (self.graph.node_mut(var), level.min(FARTHEST));
        if node.waiting == 0 && node.votes < MOST_VOTES || level + 1 < node.waiting && !node.deferred {
            node.waiting = level + 1;
            self.queue.push(level, var);
        }
    }

    /// Gives a variable its answer, and draws the consequences.
    fn decide(&mut self, var: Var, answer: Answer, reason: Option<ClueId>) {
        self.table.set_answer(var, answer);
        let learned_forward = reason.and_then(|reason| match self.graph.clue(reason).0 {
            Clue::Flow { incoming, link, .. } if link != Link::Same => Some(incoming),
            _ => None,
        });
        let node = self.graph.node_mut(var);
        node.learned_forward = learned_forward;
        (node.reason, node.agreeing, node.opposed) = (reason, 0, 0);
        let mut next = node.latest;
        let outer = self.site;
        while let Some(id) = next {
            let listed = self.graph.clues[id.index()];
            self.site = listed.site;
            self.follow(var, Some(id), listed.clue);
            next = listed.next;
        }
        self.site = outer;
    }

    /// Acts on a clue about a variable that has an answer.
    fn follow(&mut self, var: Var, id: Option<ClueId>, clue: Clue) {
        match (clue, id) {
            (Clue::Holds { offset, term, sign, written, count }, _) => {
                if sign.names_struct() && self.table.term(var) == Some(term) {
                    let node = self.graph.node_mut(var);
                    node.agreeing = node.agreeing.saturating_add(count.min(MOST_AGREEING_USES).into());
                }
                self.apply_use(var, offset, term, sign, written);
            }
            (Clue::Flow { other, link, incoming: true }, Some(id)) => self.follow_flow(other, var, link, id),
            (Clue::Flow { other, link, incoming: false }, Some(id)) => self.follow_flow(var, other, link, id),
            (Clue::Inside { base, offset, .. }, _) => self.follow_offset(base, offset, var),
            (Clue::Around { derived, offset }, _) => self.follow_offset(var, offset, derived),
            _ => {}
        }
    }

    fn follow_flow(&mut self, from: Var, to: Var, link: Link, id: ClueId) {
        let (known, open, forward) = match (self.table.answer(from), self.table.answer(to)) {
            (Some(source), Some(sink)) => {
                self.compare(from, source, sink);
                self.compare(to, sink, source);
                return self.meet(source.term, sink.term, link);
            }
            (Some(source), None) => (source, to, true),
            (None, Some(sink)) => (sink, from, false),
            (None, None) => return,
        };
        if link == Link::Same && known.level == STATED {
            self.pending.push(Pending::Copy(open, known, id));
            self.drain_pending();
        } else {
            self.offer(open, known, link.hop(forward));
        }
    }

    /// Calls a vote on a variable for when a neighbour's answer arrives.
    fn offer(&mut self, var: Var, answer: Answer, hop: Level) {
        let level = vote::arrival(answer, hop);
        if answer.term != Term::Void && level <= HEARSAY {
            self.schedule(var, level);
        }
    }

    /// Counts a neighbour for or against an inferred answer.
    fn compare(&mut self, var: Var, own: Answer, other: Answer) {
        if own.level == STATED || own.term == Term::Void || other.term == Term::Void || other.term == Term::BYTE {
            return;
        }
        let (table, theirs) = (&self.table, self.table.element(other.term));
        let differs = own.term != theirs && table.differ(own.term, theirs);
        self.doubted.extend(differs.then_some(var));
        let is_opposed = differs && !table.are_related(self.module, own.term, theirs);
        let node = self.graph.node_mut(var);
        let count = if is_opposed { &mut node.opposed } else { &mut node.agreeing };
        // A follower repeats this variable's own answer.
        *count = count.saturating_add(u16::from(is_opposed || other.level <= own.level + 1));
    }

    fn follow_offset(&mut self, base: Var, offset: i32, derived: Var) {
        match (self.table.answer(base), self.table.answer(derived)) {
            (Some(_), Some(inner)) if inner.term != Term::Void && inner.term != Term::BYTE => {
                self.apply_use(base, offset, inner.term, Sign::Blind, false);
            }
            (Some(outer), None) if outer.term != Term::Void => self.schedule(derived, outer.level.max(NAMED) + 1),
            (None, Some(inner)) if inner.term != Term::BYTE => self.offer(base, inner, vote::OUTWARD),
            _ => {}
        }
    }

    /// Decides every variable that any evidence reaches.
    pub fn solve(mut self, vtables: &Vtables) -> (Table, Graph) {
        self.drain();
        for _ in 0..REVISIONS {
            self.revise();
        }
        self.settle_by_peers();
        self.settle_shapes();
        self.settle_copied();
        self.settle_enums();
        self.settle_interfaces(vtables);
        (self.table, self.graph)
    }

    fn drain(&mut self) {
        while let Some((level, var)) = self.queue.pop() {
            if self.table.answer(var).is_none() && self.graph.node(var).waiting == level + 1 {
                let node = self.graph.node_mut(var);
                (node.waiting, node.votes) = (0, node.votes.saturating_add(1));
                self.hold_vote(var, level);
            }
        }
    }
}
