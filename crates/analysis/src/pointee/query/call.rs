//! Indirect calls: their types, their targets and the receivers of virtual ones.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use pointee_ir::{Body, Call, Global, Inst, Module, Type};
use rayon::prelude::*;

use crate::pointee::Pointees;
use crate::pointee::evidence::Link;
use crate::pointee::solve::Clue;
use crate::pointee::sources::vtable::VirtualCall;
use crate::pointee::table::{Term, Var};
use crate::points_to;

/// A call through a pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndirectCall {
    pub function: Global,
    pub inst: Inst,
    /// The typed type of the callee.
    pub signature: Type,
    /// The functions of this module that it may call.
    pub targets: Arc<[Global]>,
    /// Whether it can call nothing else.
    pub is_complete: bool,
    /// For a virtual call, the typed class of the object.
    pub receiver: Option<Type>,
    /// For a virtual call, the function's position in the vtable.
    pub vtable_slot: Option<u64>,
}

impl Pointees {
    /// Adds types to the calls that [`points_to::indirect_calls`] has found.
    pub fn indirect_calls(&self, module: &Module, calls: Vec<points_to::Call>) -> Vec<IndirectCall> {
        let describe = |points_to::Call { function, inst, targets, is_complete, .. }| {
            let body = module.body(function).expect("the call is in a body");
            let call = body.call(inst).filter(|call| !call.callee.is_constant())?;
            let opaque = call.site.signature;
            let typed = module.types.pointee(self.value(module, function, call.callee));
            let signature = typed
                .filter(|&typed| self.opaque(module, typed) == Some(opaque))
                .unwrap_or_else(|| self.twin(module, opaque));
            let var_of = |value| {
                self.spot(module, function, value).place.filter(|place| place.offset == 0).map(|place| place.var)
            };
            let dispatch = VirtualCall::of(module, body, inst).filter(|_| self.languages.cplusplus);
            let class = dispatch.and_then(|dispatch| self.table.term(var_of(dispatch.receiver)?)?.record());
            let vtable_slot = dispatch.map(|dispatch| dispatch.offset / self.table.pointer_size());
            let receiver = class.and_then(|class| self.typed.record(&self.table, class));
            Some(IndirectCall { function, inst, signature, targets, is_complete, receiver, vtable_slot })
        };
        calls.into_iter().filter(|call| !call.is_callback).filter_map(describe).collect()
    }
}

/// The calls through a pointer, in the module's order.
pub(super) fn indirect_sites(module: &Module) -> Vec<(Global, &Body, Inst, Call<'_>)> {
    let sites = module.par_bodies().flat_map_iter(|(function, body)| {
        body.insts().filter_map(move |inst| Some((function, body, inst, body.call(inst)?)))
    });
    sites.filter(|(.., call)| !call.callee.is_constant()).collect()
}

/// Follows functions along the flows between types. That is a guess, which serves to find allocation hooks.
pub(super) struct Finder<'a> {
    pointees: &'a Pointees,
    functions: HashMap<Var, Global>,
    reaching: HashMap<Var, Vec<Global>>,
}

impl<'a> Finder<'a> {
    pub fn new(pointees: &'a Pointees, module: &'a Module) -> Self {
        let functions = module.globals().filter(|(_, data)| module.types.signature(data.content).is_some());
        let functions = functions.map(|(global, _)| (pointees.table.address(global), global)).collect();
        Self { pointees, functions, reaching: HashMap::default() }
    }

    /// The functions whose address flows to a variable.
    pub fn reaching(&mut self, callee: Var) -> Vec<Global> {
        let (graph, table) = (&self.pointees.graph, &self.pointees.table);
        let (mut vars, mut seen, mut targets) = (vec![callee], HashSet::default(), Vec::new());
        while let Some(var) = vars.pop() {
            if let Some(&function) = self.functions.get(&var) {
                targets.push(function);
            } else if let Some(known) = self.reaching.get(&var) {
                targets.extend(known);
            } else if seen.insert(var) && matches!(table.term(var), None | Some(Term::Void | Term::Function { .. })) {
                vars.extend(graph.clues(var).filter_map(|(_, clue)| match clue {
                    Clue::Flow { other, link, incoming } => match link {
                        Link::Compare | Link::Memcpy => None,
                        // A stated type is shared by all the slots that have it, and is no way between them.
                        Link::Same => (!table.is_shared(other)).then_some(other),
                        Link::Nested => Some(other),
                        _ => incoming.then_some(other),
                    },
                    _ => None,
                }));
            }
        }
        self.reaching.entry(callee).insert_entry(in_order(targets)).get().clone()
    }
}

fn in_order(mut targets: Vec<Global>) -> Vec<Global> {
    targets.sort_unstable();
    targets.dedup();
    targets
}
