//! Turns votes into answers, and takes back those that later answers contradict.

use fixedbitset::FixedBitSet;

use super::Solver;
use super::vote::{Ballot, Candidate, Role, Voter};
use crate::pointee::evidence::{Evidence, Level, NAMED};
use crate::pointee::sources::DEEPEST;
use crate::pointee::table::{Answer, Term, Var};

/// The levels that a close vote waits for more neighbours.
const DELAY: Level = 6;
/// Percentages of the weight of all ballots.
const CLEAR_MAJORITY: u32 = 80;
const MAJORITY: u32 = 60;

impl Solver<'_> {
    pub(super) fn voter(&self) -> Voter<'_> {
        Voter { module: self.module, table: &self.table, graph: &self.graph }
    }

    fn collect_ballots(&mut self, var: Var) {
        let voter = Voter { module: self.module, table: &self.table, graph: &self.graph };
        self.ballots.clear();
        self.ballots.extend(self.graph.clues(var).filter_map(|(id, clue)| voter.ballot(id, clue)));
    }

    /// A neighbour that took its type from a variable is no witness for it.
    pub(super) fn collect_independent_ballots(&mut self, var: Var) {
        self.collect_ballots(var);
        let graph = &self.graph;
        self.ballots.retain(|ballot| graph.neighbour(ballot.clue).is_none_or(|other| graph.leader(other) != Some(var)));
    }

    /// Whether the ballots name so many unrelated types that the variable is a `void *`.
    fn is_generic(&self, candidates: &[Candidate]) -> bool {
        let rivals = candidates.iter().filter(|candidate| candidate.ballot.answer.term != Term::BYTE).count();
        let names_struct = |ballot: &Ballot| matches!(ballot.role, Role::Use(sign) if sign.names_struct());
        let needed = || if self.ballots.iter().any(names_struct) { MAJORITY / 3 } else { MAJORITY };
        rivals > 2 && candidates[0].support < needed()
    }

    /// Whether the accesses at other offsets fit a candidate. If they do not, it is only a field of some struct.
    fn fits_accesses(&self, candidate: &Candidate) -> bool {
        let term = candidate.ballot.answer.term;
        let is_misfit = |ballot: &&Ballot| {
            ballot.is_use() && ballot.offset != candidate.ballot.offset && self.voter().backing(ballot, term) <= 30
        };
        let misfits = || self.ballots.iter().filter(is_misfit).map(|ballot| ballot.weight).sum::<u32>();
        term.record().is_some() && candidate.ballot.offset == 0 || misfits() * 2 < candidate.ballot.weight
    }

    /// Decides a variable whose turn has come, unless it had better wait.
    pub(super) fn hold_vote(&mut self, var: Var, level: Level) {
        self.collect_ballots(var);
        let candidates = self.voter().candidates(var, &self.ballots);
        let Some(&Candidate { ballot, support }) = candidates.first().filter(|it| self.fits_accesses(it)) else {
            return;
        };
        if ballot.answer.level > level + DELAY / 2 {
            return self.schedule(var, ballot.answer.level);
        }
        if support < CLEAR_MAJORITY && !self.graph.node(var).deferred {
            self.schedule(var, level + DELAY);
            self.graph.node_mut(var).deferred = true;
            return;
        }
        let mut answer = Answer { level: ballot.answer.level.max(level), ..ballot.answer };
        if self.is_generic(&candidates) {
            answer = Answer::new(Term::Void, Evidence::Conflict, answer.level);
        } else if let Some(member) = self.narrowed(var, answer.term).filter(|_| ballot.role == Role::Source) {
            answer = Answer { term: self.copy(member), source: None, ..answer };
        } else if ballot.borrowed {
            answer.term = self.copy(answer.term);
        }
        self.decide(var, answer, Some(ballot.clue));
    }

    /// The first member that a reference is to, where its size shows that it is not to the whole struct.
    fn narrowed(&self, var: Var, whole: Term) -> Option<Term> {
        let table = &self.table;
        let bytes = self.graph.node(var).referenced?.get().into();
        let is_meant = |term: &Term| {
            // `dereferenceable` leaves out a class's tail padding.
            let is_sized = |size| size == bytes || bytes > table.pointer_size() && size < bytes + table.pointer_size();
            table.size(self.module, *term).is_none_or(is_sized)
                && term.record().is_none_or(|it| !table[it].is_anonymous())
        };
        let first =
            |term: &Term| Some(table.element(table[term.record()?].members.first().filter(|it| it.offset == 0)?.term));
        let member = std::iter::successors(Some(whole), first).take(DEEPEST as usize).find(is_meant)?;
        (member != whole && table.size(self.module, member) == Some(bytes)).then_some(member)
    }

    /// Votes again on the variables that turned out to differ from a neighbour, now that those have answers.
    /// Whatever took its type from one that changes is decided anew.
    pub(super) fn revise(&mut self) {
        if self.doubted.is_empty() {
            return;
        }
        let mut seen = FixedBitSet::with_capacity(self.table.var_bound());
        let mut doubted = std::mem::take(&mut self.doubted);
        doubted.retain(|var| !seen.put(var.index()));
        let mut changed = Vec::new();
        for var in doubted {
            let Some(before) = self.table.answer(var).filter(|answer| answer.term != Term::Void) else { continue };
            let verdict = self.vote_again(var, before);
            if let Some((answer, ballot)) = verdict {
                self.table.set_answer(var, answer);
                self.graph.node_mut(var).reason = Some(ballot.clue);
            }
            if verdict.is_some() || !self.graph.spreads(var) {
                changed.push((var, verdict.is_some(), self.retract_followers(var)));
            }
        }
        for (var, is_new, followers) in changed {
            if let Some(answer) = self.table.answer(var).filter(|_| is_new) {
                self.decide(var, answer, self.graph.reason(var));
            }
            followers.into_iter().for_each(|follower| self.schedule(follower, NAMED));
        }
        self.drain();
    }

    /// A better answer for a variable, with the ballot that proposes it.
    fn vote_again(&mut self, var: Var, before: Answer) -> Option<(Answer, Ballot)> {
        self.collect_independent_ballots(var);
        let candidates = self.voter().candidates(var, &self.ballots);
        let &Candidate { ballot, support } = candidates.first()?;
        if self.is_generic(&candidates) {
            return Some((Answer::new(Term::Void, Evidence::Conflict, before.level), ballot));
        }
        let (table, record) = (&self.table, ballot.answer.term.record()?);
        let is_better = match table.alike(ballot.answer.term, before.term) {
            true => before.term.record().is_some_and(|it| table[it].is_structural) && !table[record].is_structural,
            false => support > self.voter().support(&self.ballots, before.term).max(MAJORITY / 2),
        };
        is_better.then_some((ballot.answer, ballot))
    }

    /// Takes back the answers that follow from a variable's, and returns their variables.
    pub(super) fn retract_followers(&mut self, leader: Var) -> Vec<Var> {
        let mut followers = vec![leader];
        let mut next = 0;
        while let Some(&var) = followers.get(next) {
            next += 1;
            let start = followers.len();
            followers.extend(self.graph.clues(var).filter_map(|(id, _)| self.graph.neighbour(id)));
            for other in followers.split_off(start) {
                if other != leader && self.graph.leader(other) == Some(var) && !self.table.is_stated(other) {
                    self.table.retract(other);
                    let node = self.graph.node_mut(other);
                    (node.reason, node.deferred) = (None, false);
                    followers.push(other);
                }
            }
        }
        followers.split_off(1)
    }
}
