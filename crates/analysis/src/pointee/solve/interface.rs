//! Parameters and results that are declared with another type than the one that their function works with.
//!
//! Votes find what an object is. An interface often hides that behind a handle or a base, with a cast that leaves no
//! trace. These rules run after the last vote, so that the values around such a slot keep the object's own type.

use foldhash::{HashMap, HashSet};

use super::{Clue, Solver};
use crate::pointee::evidence::{Evidence, Link, STATED, Sign};
use crate::pointee::sources::DEEPEST;
use crate::pointee::sources::vtable::Vtables;
use crate::pointee::table::{Answer, Origin, RecordId, Term, Var};

/// How many exported parameters must be passed a handle for the others to be taken for one too.
const FEWEST_WITNESSES: u32 = 2;
/// A value with more clues than this is not searched to its end, since any number of functions may pass or return it.
const MOST_CLUES: usize = 128;

/// A parameter or result of a defined function, with the struct that the votes gave it.
#[derive(Clone, Copy)]
struct Port {
    var: Var,
    record: RecordId,
    is_result: bool,
    is_exported: bool,
}

/// How many exported functions get a struct behind a handle, and how many as itself.
#[derive(Clone, Copy, Default)]
struct Tally {
    handle: Option<RecordId>,
    hidden: u32,
    bare: u32,
}

impl Solver<'_> {
    pub(super) fn settle_interfaces(&mut self, vtables: &Vtables) {
        self.settle_methods();
        let ports = self.ports();
        self.settle_handles(&ports);
        self.settle_factories(&ports, vtables);
    }

    fn ports(&self) -> Vec<Port> {
        let (module, table) = (self.module, &self.table);
        let mut ports = Vec::new();
        for (function, data) in module.globals().filter(|&(function, _)| module.body(function).is_some()) {
            let is_exported = !data.linkage.is_local();
            let parts = table.signature(table.content(function)).iter().enumerate();
            ports.extend(parts.filter_map(|(index, part)| {
                let var = part.pointee()?;
                Some(Port { var, record: self.inferred_record(var)?, is_result: index == 0, is_exported })
            }));
        }
        ports
    }

    fn record(&self, var: Var) -> Option<RecordId> {
        Some(self.table.canonical(self.table.term(var)?.record()?))
    }

    fn inferred_record(&self, var: Var) -> Option<RecordId> {
        self.record(var).filter(|_| !self.table.is_stated(var))
    }

    /// The variables that a pointer comes from if `incoming`, and else those that it goes to.
    fn flows(&self, var: Var, incoming: bool) -> impl Iterator<Item = (Var, Link)> {
        self.graph.clues(var).filter_map(move |(_, clue)| match clue {
            Clue::Flow { other, link, incoming: way } if way == incoming => Some((other, link)),
            _ => None,
        })
    }

    /// Those of them that have a struct which they did not take from this variable.
    fn witnesses(&self, var: Var, incoming: bool) -> impl Iterator<Item = (Var, RecordId)> {
        let others = self.flows(var, incoming).filter(move |&(other, _)| self.graph.leader(other) != Some(var));
        others.filter_map(|(other, _)| Some((other, self.record(other)?)))
    }

    fn redeclare(&mut self, var: Var, record: RecordId) {
        if let Some(answer) = self.table.answer(var) {
            self.table.set_answer(var, Answer { term: Term::Record(record), source: None, ..answer });
            self.graph.node_mut(var).deferred = true;
        }
    }

    /// The struct that another starts with.
    fn first_member(&self, record: RecordId) -> Option<RecordId> {
        let first = self.table[record].members.first().filter(|first| first.offset == 0 && !first.learned)?;
        Some(self.table.canonical(first.term.record()?))
    }

    fn extends(&self, derived: RecordId, base: RecordId) -> bool {
        let bases = std::iter::successors(self.first_member(derived), |&record| self.first_member(record));
        bases.take(DEEPEST as usize).any(|record| record == base)
    }

    /// A function pointer in a struct takes that struct, not one that starts with it and so is declared after it.
    /// The same goes for the functions that it points to, and for those that they hand the pointer on to.
    fn settle_methods(&mut self) {
        let table = &self.table;
        let mut receivers = Vec::new();
        for (base, record) in table.records().filter(|(_, record)| !record.name.is_empty() && !record.is_union) {
            let functions = record.members.iter().filter_map(|member| table.term(table.innermost_var(member.term)?));
            let params = functions.flat_map(|function| table.signature(function).iter().skip(1));
            let is_receiver = |&var: &Var| self.record(var).is_some_and(|it| it == base || self.extends(it, base));
            receivers.extend(params.filter_map(|param| param.pointee()).filter(is_receiver).map(|var| (var, base)));
        }
        let mut seen = HashSet::default();
        while let Some((var, base)) = receivers.pop() {
            if !seen.insert(var) || self.table.is_shared(var) {
                continue;
            }
            let is_derived = self.inferred_record(var).is_some_and(|record| self.extends(record, base));
            if is_derived {
                self.redeclare(var, base);
            } else if self.record(var) != Some(base) {
                continue;
            }
            let callees = self.flows(var, false).filter(|&(callee, link)| {
                link == Link::Signature
                    || link == Link::Argument && self.record(callee).is_some_and(|it| !self.table[it].name.is_empty())
            });
            receivers.extend(callees.map(|(callee, _)| (callee, base)));
        }
    }

    /// The struct that a value is loaded as a pointer to, or is the address of, whatever its uses outvoted that with.
    fn origin(&self, var: Var) -> Option<RecordId> {
        let table = &self.table;
        self.graph.clues(var).take(MOST_CLUES).find_map(|(_, clue)| match clue {
            Clue::Flow { other, link: Link::Load, incoming: true } if table.is_stated(other) => self.record(other),
            Clue::Inside { base, offset, .. } => {
                let found = table.outermost(self.module, table.term(base)?, offset.into())?;
                Some(table.canonical(found.term.record().filter(|_| !found.strayed && !found.learned)?))
            }
            _ => None,
        })
    }

    /// Whether a pointer to one struct can only have become a pointer to another by a cast.
    fn is_handle(&self, handle: RecordId, record: RecordId) -> bool {
        let (outside, inside) = (&self.table[handle], &self.table[record]);
        // A struct that merely starts with the other is accessed beyond it too.
        let end = inside.size.or(inside.last_start).unwrap_or(1);
        let is_opaque = outside.origin == Origin::Name && outside.members.last().is_none_or(|last| last.offset < end);
        let is_storage = || {
            outside.complete
                && inside.size.is_some_and(|size| outside.size == Some(size))
                && !self.table.are_related(self.module, Term::Record(handle), Term::Record(record))
        };
        let is_other = !outside.name.is_empty() && !self.table.same_record(handle, record);
        is_other && (is_opaque && !self.languages.cplusplus || is_storage())
    }

    /// The struct that a parameter is cast to, if the votes gave it a handle.
    fn cast_of(&self, port: Port) -> Option<RecordId> {
        let used = self.graph.clues(port.var).filter_map(|(_, clue)| match clue {
            Clue::Holds { offset: 0, term, .. } => Some(self.table.canonical(term.record()?)),
            Clue::Flow { other, incoming: false, .. } => self.record(other),
            _ => None,
        });
        used.filter(|_| !port.is_result).find(|&record| self.is_handle(port.record, record))
    }

    /// For each struct that nothing holds but one named union, which it fills, that union.
    fn wrappers(&self) -> HashMap<RecordId, Option<RecordId>> {
        let table = &self.table;
        let unions = table.records().filter(|(_, it)| it.is_union && it.complete && !it.name.is_empty());
        let wrapped = |(id, _)| Some((self.first_member(id).filter(|&it| table[it].size == table[id].size)?, Some(id)));
        let mut wrappers: HashMap<_, _> = unions.filter_map(wrapped).collect();
        for (id, record) in table.records().filter(|(_, record)| !record.is_literal()) {
            for held in record.members.iter().filter_map(|member| table.element(member.term).record()) {
                wrappers.entry(table.canonical(held)).and_modify(|only| *only = only.filter(|&only| only == id));
            }
        }
        wrappers
    }

    /// The handle that an exported function's callers pass, if they pass no other.
    fn passed_handle(&self, port: Port) -> Option<RecordId> {
        let origins = self.flows(port.var, true).filter_map(|(argument, _)| self.origin(argument));
        let passed = self.witnesses(port.var, true).map(|(_, record)| record).chain(origins);
        let mut others = passed.filter(|&it| it != port.record);
        let first = others.next().filter(|&first| !port.is_result && self.is_handle(first, port.record))?;
        others.all(|other| other == first).then_some(first)
    }

    /// An exported function keeps the handle that its callers pass. So do the others that work with the same struct,
    /// but for those that are passed the struct itself, unless they are few.
    fn settle_handles(&mut self, ports: &[Port]) {
        let ports = ports.iter().copied().filter(|port| port.is_exported);
        let exported: HashSet<Var> = ports.clone().map(|port| port.var).collect();
        let mut tallies = HashMap::<RecordId, Tally>::default();
        let mut seen = Vec::new();
        for port in ports {
            let passed = self.passed_handle(port);
            let cast = passed.map(|handle| (handle, port.record)).or_else(|| Some((port.record, self.cast_of(port)?)));
            let mut witnesses = self.witnesses(port.var, !port.is_result);
            let is_bare = witnesses.any(|(other, record)| record == port.record && !exported.contains(&other));
            match cast {
                Some((handle, record)) => {
                    let tally = tallies.entry(record).or_default();
                    tally.hidden += u32::from(*tally.handle.get_or_insert(handle) == handle);
                }
                None => tallies.entry(port.record).or_default().bare += u32::from(is_bare),
            }
            seen.push((port, passed, is_bare));
        }
        let wrappers = self.wrappers();
        for (Port { var, record, .. }, passed, is_bare) in seen {
            let Tally { handle, hidden, bare } = tallies.get(&record).copied().unwrap_or_default();
            // The library also casts the other way, to call its own entry points.
            let is_commoner = |handle: &RecordId| tallies.get(handle).is_none_or(|reverse| reverse.hidden < hidden);
            let usual =
                handle.filter(|_| hidden >= FEWEST_WITNESSES && (!is_bare || hidden >= bare)).filter(is_commoner);
            if let Some(handle) = passed.or(usual).or_else(|| wrappers.get(&record)?.filter(|_| !is_bare)) {
                self.redeclare(var, handle);
            }
        }
    }

    /// A function that makes an object with virtual functions returns it as the class that its callers need, or
    /// else as its first base.
    fn settle_factories(&mut self, ports: &[Port], vtables: &Vtables) {
        let canonical = |record| self.table.canonical(record);
        let bases = vtables.all.iter().filter_map(|it| Some((canonical(it.class), canonical(*it.bases.first()?))));
        let bases: HashMap<_, _> = bases.collect();
        let is_made = |var| {
            self.table.answer(var).is_some_and(|answer| answer.evidence == Evidence::Vtable && answer.level != STATED)
                || self
                    .graph
                    .clues(var)
                    .take(MOST_CLUES)
                    .any(|(_, clue)| matches!(clue, Clue::Holds { sign: Sign::Vtable, offset: 0, .. }))
        };
        let declared = |port: &Port| {
            let mut returned = self.flows(port.var, true).map(|(value, _)| value);
            (is_made(port.var) || returned.any(is_made)).then_some(())?;
            let needed: HashSet<_> = self.witnesses(port.var, false).map(|(_, class)| class).collect();
            let base = |class: &RecordId| {
                bases.get(class).copied().or_else(|| self.first_member(*class)).filter(|_| !needed.contains(class))
            };
            let class = std::iter::successors(Some(port.record), base).take(DEEPEST as usize).last()?;
            (class != port.record).then_some((port.var, class))
        };
        let results: Vec<_> = ports.iter().filter(|port| port.is_result).filter_map(declared).collect();
        results.into_iter().for_each(|(var, class)| self.redeclare(var, class));
    }
}
