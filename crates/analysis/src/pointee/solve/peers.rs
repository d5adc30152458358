//! Parameters that say too little themselves, in a family of functions that agree on theirs.
//!
//! The entries of a table share a signature. The functions of an interface in C share the start of their names, and
//! take their object first.

use foldhash::HashMap;
use pointee_ir::{BStr, Type, Types};

use super::Solver;
use crate::pointee::evidence::{Evidence, GUESS, Sign};
use crate::pointee::table::{Answer, RecordId, Term, Var};

/// How many peers must have a struct, and what percentage of those with any type that must be.
const FEWEST_PEERS: usize = 3;
const AGREEMENT: usize = 75;
/// Shorter signatures and shorter starts of names are shared by chance.
const FEWEST_PARAMS: usize = 3;
const SHORTEST_PREFIX: usize = 4;
/// How many functions on each side, in the order of their names, are asked.
const NEIGHBOURS: usize = 4;
/// The percentage of a parameter's own evidence that must fit the struct.
const LEAST_SUPPORT: u32 = 50;

/// A pointer parameter of a defined function.
#[derive(Clone, Copy)]
struct Param<'m> {
    function: &'m BStr,
    signature: Type,
    position: usize,
    var: Var,
    /// Its type, unless that is a guess.
    firm: Option<Term>,
}

impl<'m> Solver<'m> {
    pub(super) fn settle_by_peers(&mut self) {
        let params = self.params();
        let proposals = by_signature(&self.module.types, &params).into_iter().chain(by_name(&params));
        for (var, record) in proposals {
            if self.firm(var).is_none() && self.may_be(var, record) {
                let followers = self.retract_followers(var);
                self.decide(var, Answer::new(Term::Record(record), Evidence::Peers, GUESS), None);
                followers.into_iter().for_each(|follower| self.schedule(follower, GUESS));
            }
        }
        self.drain();
    }

    fn params(&self) -> Vec<Param<'m>> {
        let mut params = Vec::new();
        for (function, _) in self.module.bodies() {
            let (data, parts) = (&self.module[function], self.table.signature(self.table.content(function)));
            params.extend(parts.iter().skip(1).enumerate().filter_map(|(position, part)| {
                let var = part.pointee()?;
                Some(Param { function: data.name(), signature: data.content, position, var, firm: self.firm(var) })
            }));
        }
        params
    }

    fn firm(&self, var: Var) -> Option<Term> {
        let is_firm = |answer: &Answer| match answer.term {
            Term::Record(record) => !self.table[record].is_structural,
            Term::Void | Term::BYTE | Term::Function { .. } => true,
            _ => answer.level < Sign::ScalarTag.level(),
        };
        self.table.answer(var).filter(is_firm).map(|answer| self.table.normal(answer.term))
    }

    /// Whether the little that is known about a variable fits a struct.
    fn may_be(&mut self, var: Var, record: RecordId) -> bool {
        if self.table.is_stated(var) {
            return false;
        }
        self.collect_independent_ballots(var);
        self.ballots.is_empty() || self.voter().support(&self.ballots, Term::Record(record)) >= LEAST_SUPPORT
    }
}

fn by_signature(types: &Types, params: &[Param]) -> Vec<(Var, RecordId)> {
    let is_long = |param: &&Param| types[param.signature].parts().count() > FEWEST_PARAMS;
    let mut families = HashMap::<_, Vec<Term>>::default();
    for param in params.iter().filter(is_long) {
        families.entry((param.signature, param.position)).or_default().extend(param.firm);
    }
    let usual: HashMap<_, _> = families.into_iter().filter_map(|(key, terms)| Some((key, agreed(&terms)?))).collect();
    let open = params.iter().filter(|param| param.firm.is_none());
    open.filter_map(|param| Some((param.var, *usual.get(&(param.signature, param.position))?))).collect()
}

fn by_name(params: &[Param]) -> Vec<(Var, RecordId)> {
    // Mangled names all start alike.
    let is_plain = |name: &BStr| name.len() >= SHORTEST_PREFIX && name[0].is_ascii_alphabetic();
    let mut firsts: Vec<_> = params.iter().filter(|param| param.position == 0 && is_plain(param.function)).collect();
    firsts.sort_unstable_by_key(|param| param.function);
    let proposal = |(index, param): (usize, &&Param)| {
        let near = &firsts[index.saturating_sub(NEIGHBOURS)..firsts.len().min(index + NEIGHBOURS + 1)];
        let family = near.iter().filter(|peer| peer.function.starts_with(&param.function[..SHORTEST_PREFIX]));
        Some((param.var, agreed(&family.filter_map(|peer| peer.firm).collect::<Vec<_>>())?))
    };
    firsts.iter().enumerate().filter(|(_, param)| param.firm.is_none()).filter_map(proposal).collect()
}

/// The struct that nearly all of some types are.
fn agreed(terms: &[Term]) -> Option<RecordId> {
    // Boyer and Moore's vote finds a majority if there is one.
    let (leader, _) = terms.iter().fold((Term::Void, 0), |(leader, lead), &term| match lead {
        0 => (term, 1),
        _ => (leader, if term == leader { lead + 1 } else { lead - 1 }),
    });
    let count = terms.iter().filter(|&&term| term == leader).count();
    leader.record().filter(|_| count >= FEWEST_PEERS && count * 100 >= terms.len() * AGREEMENT)
}
