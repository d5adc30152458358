//! Why a slot has its type.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use pointee_ir::{Global, Inst, Module, Type};

use super::Slot;
use crate::pointee::Pointees;
use crate::pointee::evidence::{Evidence, Link, Sign};
use crate::pointee::solve::vote::Voter;
use crate::pointee::solve::{Clue, ClueId};
use crate::pointee::table::{Term, Var};

/// A chain is cut short after this many steps. The slot that it ends at can be explained in turn.
const LONGEST_CHAIN: usize = 24;

/// The reasons for an answer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// From the slot to the evidence.
    pub chain: Vec<Step>,
    /// The other types that a use or a neighbour proposed, best first.
    pub rivals: Vec<Rival>,
}

/// One link in a chain of evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// What happens to the pointer, such as "is passed to". It goes on with `slot` if there is one.
    pub text: String,
    /// The parameter, result, global, field or local that the pointer goes to or comes from.
    pub slot: Option<Slot>,
    /// The function or initialiser in which it happens.
    pub global: Option<Global>,
    pub inst: Option<Inst>,
}

/// A type that lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rival {
    /// The pointer's type, had it won.
    pub spelling: String,
    pub evidence: Evidence,
    /// The percentage of the weight of all evidence that it fits.
    pub support: u32,
    /// Whether the pointer itself is used at this type, as a base class or a header is.
    pub is_use: bool,
    pub reason: Step,
}

impl Pointees {
    /// Why a slot has its type, unless it holds no pointer. This looks at the whole module: for many slots use
    /// one [`explainer`](Self::explainer).
    pub fn explain(&self, module: &Module, slot: Slot) -> Option<Explanation> {
        self.explainer(module)(slot)
    }

    /// A function that [explains](Self::explain) any slot quickly.
    pub fn explainer<'a>(&'a self, module: &'a Module) -> impl Fn(Slot) -> Option<Explanation> + Sync + 'a {
        let slots = self.slots_by_var(module);
        let rivals = slots.keys().map(|&var| (var, OnceLock::new())).collect();
        let explainer = Explainer { pointees: self, module, slots, rivals };
        move |slot| explainer.explain(slot)
    }

    fn slots_by_var(&self, module: &Module) -> HashMap<Var, Slot> {
        let fields = |&ty: &Type| {
            (0..module.types.member_count(ty).unwrap_or(0) as u32).map(move |index| Slot::Field(ty, index))
        };
        let globals = module
            .globals()
            .flat_map(|(global, _)| [Slot::Global(global)].into_iter().chain(self.slots(module, global)));
        let mut slots = HashMap::default();
        let rebuilt = self.structs().iter().filter(|ty| !self.typed.originals.contains_key(ty));
        for slot in module.structs.iter().chain(rebuilt).flat_map(fields).chain(globals) {
            if let Some(target) =
                self.target(module, slot).filter(|it| it.is_direct && self.table.definition(it.var).is_none())
            {
                let known = slots.entry(target.var).or_insert(slot);
                // A load of a global is met before the global if its function comes first.
                if matches!(known, Slot::Inst(..)) && !matches!(slot, Slot::Inst(..)) {
                    *known = slot;
                }
            }
        }
        slots
    }

    pub(super) fn voter<'a>(&'a self, module: &'a Module) -> Voter<'a> {
        Voter { module, table: &self.table, graph: &self.graph }
    }
}

struct Explainer<'a> {
    pointees: &'a Pointees,
    module: &'a Module,
    slots: HashMap<Var, Slot>,
    /// Remembered, since a variable with many clues is also that of many slots.
    rivals: HashMap<Var, OnceLock<Vec<Rival>>>,
}

impl Explainer<'_> {
    fn explain(&self, slot: Slot) -> Option<Explanation> {
        let (pointees, module) = (self.pointees, self.module);
        let target = pointees.target(module, slot)?;
        let plain = |text: String, slot| Step { text, slot, global: None, inst: None };
        let (mut chain, mut var, mut visited) = (Vec::new(), target.var, HashSet::default());
        if !target.is_direct {
            chain.push(plain(
                format!(
                    "points into a `{}`",
                    pointees.spell_term(module, pointees.table.term(var).unwrap_or(Term::Void))
                ),
                self.slots.get(&var).copied(),
            ));
        } else if let Some(&home) = self.slots.get(&var).filter(|&&home| home != slot) {
            chain.push(plain("is the value of".into(), Some(home)));
        }
        while visited.insert(var) {
            let answer = pointees.table.answer(var);
            if let Some(answer) = answer.filter(|_| visited.len() > LONGEST_CHAIN) {
                chain.push(plain(format!("leads in further steps to evidence of the kind {}", answer.evidence), None));
                break;
            }
            let Some(reason) =
                pointees.graph.reason(var).filter(|_| answer.is_some_and(|it| it.evidence != Evidence::Conflict))
            else {
                chain.push(plain(self.origin(var), None));
                break;
            };
            let (step, next) = self.step(var, reason);
            // Two descriptions of one slot are one step to the reader.
            if !matches!(pointees.graph.clue(reason).0, Clue::Flow { link: Link::Same, .. }) || step.slot.is_some() {
                chain.push(step);
            }
            let Some(next) = next else { break };
            var = next;
        }
        let rivals = self.rivals.get(&target.var).filter(|_| target.is_direct);
        let rivals = rivals.map(|rivals| rivals.get_or_init(|| self.rivals(target.var)).clone());
        Some(Explanation { chain, rivals: rivals.unwrap_or_default() })
    }

    /// The end of a chain.
    fn origin(&self, var: Var) -> String {
        let Some(answer) = self.pointees.table.answer(var) else {
            return "has no use or neighbour that shows a type".into();
        };
        let ty = self.pointees.spell_pointer_to(self.module, answer.term);
        match answer.evidence {
            Evidence::Hint => format!("is `{ty}` by a hint"),
            Evidence::DebugInfo => format!("is `{ty}` in the debug info"),
            Evidence::Definition => {
                format!("is the address of a `{}`", self.pointees.spell_term(self.module, answer.term))
            }
            Evidence::Attribute => format!("is `{ty}` by an attribute"),
            Evidence::MangledName => format!("is `{ty}` in a mangled name"),
            Evidence::Metadata => format!("is `{ty}` by metadata"),
            Evidence::Prototype => format!("is `{ty}` in a library's prototype"),
            Evidence::Tbaa => format!("is `{ty}` by a TBAA tag"),
            Evidence::Peers => format!("is `{ty}` in functions with the same signature or a like name"),
            Evidence::Conflict => "meets unrelated types, as a `void *` does".into(),
            _ => format!("is `{ty}`"),
        }
    }

    /// A clue in words, and the variable that it leads to.
    fn step(&self, var: Var, id: ClueId) -> (Step, Option<Var>) {
        let (clue, site) = self.pointees.graph.clue(id);
        let (text, next) = match clue {
            Clue::Flow { other, link, incoming } => {
                (flow_text(link, incoming, self.slots.contains_key(&other)), Some(other))
            }
            Clue::Inside { base, offset, is_tagged: true } => {
                let outer = self.pointees.spell_term(self.module, self.pointees.table.term(base).unwrap_or(Term::Void));
                (format!("is {offset} bytes into a `{outer}` by the TBAA tag of an access"), None)
            }
            Clue::Inside { base, offset, .. } => (format!("is {offset} bytes from{}", self.object(base)), Some(base)),
            Clue::Around { derived, offset } => {
                (format!("is {} bytes from{}", -i64::from(offset), self.object(derived)), Some(derived))
            }
            Clue::Holds { .. }
                if self.pointees.table.answer(var).is_some_and(|answer| answer.evidence == Evidence::Shape) =>
            {
                let ty = self.pointees.spell_term(self.module, self.pointees.table.term(var).unwrap_or(Term::Void));
                (format!("is accessed at offsets that fit `{ty}`"), None)
            }
            Clue::Holds { offset, term, sign, .. } => {
                let at = if offset == 0 { String::new() } else { format!(" at offset {offset}") };
                (format!("{} `{}`{at}", use_text(sign), self.pointees.spell_term(self.module, term)), None)
            }
            Clue::Size(bytes) => (format!("points to {bytes} bytes"), None),
        };
        (
            Step {
                text,
                slot: next.and_then(|next| self.slots.get(&next).copied()),
                global: site.global,
                inst: site.inst,
            },
            next,
        )
    }

    fn object(&self, var: Var) -> &'static str {
        if self.slots.contains_key(&var) { "" } else { " a pointer" }
    }

    fn rivals(&self, var: Var) -> Vec<Rival> {
        let (pointees, table) = (self.pointees, &self.pointees.table);
        let voter = pointees.voter(self.module);
        let ballots: Vec<_> = pointees.graph.clues(var).filter_map(|(id, clue)| voter.ballot(id, clue)).collect();
        let candidates = voter.candidates(var, &ballots).into_iter();
        let lost = candidates.filter(|it| {
            table.term(var).is_none_or(|won| !table.alike(won, it.ballot.answer.term)) && it.ballot.offset == 0
        });
        lost.map(|candidate| Rival {
            spelling: pointees.spell_pointer_to(self.module, candidate.ballot.answer.term),
            evidence: candidate.ballot.answer.evidence,
            support: candidate.support,
            is_use: candidate.ballot.is_use(),
            reason: self.step(var, candidate.ballot.clue).0,
        })
        .collect()
    }
}

fn flow_text(link: Link, incoming: bool, is_named: bool) -> String {
    let (from, to) = match link {
        Link::Same => ("has the type of", "gives its type to"),
        Link::Copy => ("is a copy of", "is copied to"),
        Link::Load => ("is read from", "is read into"),
        Link::Store | Link::Recast => ("is assigned from", "is stored in"),
        Link::Argument => ("is passed", "is passed as"),
        Link::Return => ("returns", "is returned as"),
        Link::Compare => ("is compared with", "is compared with"),
        Link::Nested => ("shares an outer pointer with", "shares an outer pointer with"),
        Link::Signature => ("has the type of a function pointer's parameter,", "is a function pointer's parameter for"),
        Link::Memcpy => ("has its bytes copied from", "has its bytes copied to"),
        Link::Loose => ("comes through a union or byte arithmetic from", "goes through a union or byte arithmetic to"),
    };
    format!("{}{}", if incoming { from } else { to }, if is_named { "" } else { " a pointer" })
}

fn use_text(sign: Sign) -> &'static str {
    match sign {
        Sign::Allocation => "has metadata that names",
        Sign::Variable => "is a source variable that points to",
        Sign::Vtable => "is given the vtable of",
        Sign::Field => "has a field selected as in",
        Sign::Records | Sign::Elements => "is indexed as an array of",
        Sign::StructTag => "is accessed with the TBAA tag of",
        Sign::Call => "is called as",
        Sign::ScalarTag | Sign::Access | Sign::Bytes | Sign::Blind => "is accessed as",
    }
}
