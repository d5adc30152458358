//! Indirect calls: their types, their targets and the receivers of virtual ones.

use foldhash::{HashMap, HashSet};
use pointee_ir::{Body, Call, ConstKind, Global, Inst, Module, Type, Value};
use rayon::prelude::*;

use crate::pointee::Pointees;
use crate::pointee::evidence::Link;
use crate::pointee::solve::Clue;
use crate::pointee::sources::vtable::VirtualCall;
use crate::pointee::table::{RecordId, Term, Var};

/// A call through a pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndirectCall {
    pub function: Global,
    pub inst: Inst,
    /// The typed type of the callee.
    pub signature: Type,
    /// The functions of this module that it may call, in the module's order.
    pub targets: Vec<Global>,
    /// Whether the targets' addresses were seen to reach the call. Otherwise they are all the functions of a
    /// fitting type whose address is taken.
    pub traced: bool,
    /// For a virtual call, the typed class of the object.
    pub receiver: Option<Type>,
    /// For a virtual call, the function's position in the vtable.
    pub vtable_slot: Option<u64>,
}

impl Pointees {
    /// Every indirect call, in the module's order.
    pub fn indirect_calls(&self, module: &Module) -> Vec<IndirectCall> {
        let mut finder = Finder::new(self, module);
        let describe = |(function, body, inst, call): (Global, &Body, Inst, Call)| {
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
            let mut targets = match class.zip(vtable_slot) {
                Some((class, slot)) => finder.overriders(class, slot),
                None => var_of(call.callee).map_or(Vec::new(), |callee| finder.reaching(callee)),
            };
            targets.retain(|&target| module[target].content == opaque);
            let traced = !targets.is_empty();
            if !traced {
                targets = finder.fitting(opaque, signature);
            }
            let receiver = class.and_then(|class| self.typed.record(&self.table, class));
            IndirectCall { function, inst, signature, targets, traced, receiver, vtable_slot }
        };
        indirect_sites(module).into_iter().map(describe).collect()
    }
}

/// The calls through a pointer, in the module's order.
pub(super) fn indirect_sites(module: &Module) -> Vec<(Global, &Body, Inst, Call<'_>)> {
    let sites = module.par_bodies().flat_map_iter(|(function, body)| {
        body.insts().filter_map(move |inst| Some((function, body, inst, body.call(inst)?)))
    });
    sites.filter(|(.., call)| !call.callee.is_constant()).collect()
}

/// Finds the targets of calls.
pub(super) struct Finder<'a> {
    pointees: &'a Pointees,
    module: &'a Module,
    /// The functions whose address is taken, by opaque signature.
    taken: HashMap<Type, Vec<Global>>,
    functions: HashMap<Var, Global>,
    /// The vtables of each class, and the classes derived from it.
    vtables: HashMap<RecordId, (Vec<usize>, Vec<RecordId>)>,
    reaching: HashMap<Var, Vec<Global>>,
    fitting: HashMap<Type, Vec<Global>>,
}

impl<'a> Finder<'a> {
    pub fn new(pointees: &'a Pointees, module: &'a Module) -> Self {
        let table = &pointees.table;
        let mut is_taken = vec![false; module.global_bound()];
        let mut constants: Vec<Value> =
            module.globals().filter(|(_, it)| it.function().is_none()).flat_map(|(_, it)| it.operands()).collect();
        let operands = module.par_bodies().flat_map_iter(|(_, body)| {
            body.insts().flat_map(|inst| body.call(inst).map_or(body.operands(inst), |call| call.arguments))
        });
        constants.par_extend(
            operands.filter(|&&it| it.is_constant() && module.constant_type(it).index() >= Type::PTR.index()),
        );
        let mut seen = HashSet::default();
        while let Some(constant) = constants.pop() {
            let kind = module.constants.get(constant).map(|constant| &constant.kind);
            if let Some(global) = constant
                .as_global()
                .or_else(|| kind.filter(|it| !matches!(it, ConstKind::BlockAddress { .. }))?.global())
            {
                is_taken[global.index()] = true;
            } else if let Some(kind) = kind.filter(|kind| !kind.operands().is_empty() && seen.insert(constant)) {
                constants.extend(kind.operands());
            }
        }
        let (mut taken, mut functions) = (HashMap::<_, Vec<_>>::default(), HashMap::default());
        for (global, data) in module
            .globals()
            .filter(|(global, data)| is_taken[global.index()] && module.types.signature(data.content).is_some())
        {
            taken.entry(data.content).or_default().push(global);
            functions.insert(table.address(global), global);
        }
        let mut vtables = HashMap::<_, (Vec<_>, Vec<_>)>::default();
        for (index, vtable) in pointees.vtables.all.iter().enumerate() {
            let class = table.canonical(vtable.class);
            vtables.entry(class).or_default().0.push(index);
            vtable.bases.iter().for_each(|&base| vtables.entry(table.canonical(base)).or_default().1.push(class));
        }
        Self { pointees, module, taken, functions, vtables, reaching: HashMap::default(), fitting: HashMap::default() }
    }

    /// What a slot holds in the vtables of a class and of those derived from it.
    fn overriders(&self, class: RecordId, slot: u64) -> Vec<Global> {
        let (mut classes, mut seen) = (vec![self.pointees.table.canonical(class)], HashSet::default());
        let mut targets = Vec::new();
        while let Some(class) = classes.pop() {
            let Some((vtables, derived)) = self.vtables.get(&class).filter(|_| seen.insert(class)) else { continue };
            classes.extend(derived);
            targets.extend(
                vtables.iter().filter_map(|&index| *self.pointees.vtables.all[index].slots.get(slot as usize)?),
            );
        }
        in_order(targets)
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

    /// The functions whose address is taken and whose recovered parameters do not contradict a call's.
    fn fitting(&mut self, opaque: Type, typed: Type) -> Vec<Global> {
        let (module, pointees) = (self.module, self.pointees);
        let fits = |target: &Global| {
            let pointee = |ty| module.types.pointee(ty).filter(|&pointee| module.types.named(pointee).is_some());
            let mut pairs = module.types[pointees.content(module, *target)].parts().zip(module.types[typed].parts());
            pairs.all(|(ours, theirs)| {
                let record = |ty| Some(Term::Record(*pointees.typed.record_of.get(&pointee(ty)?)?));
                record(ours)
                    .zip(record(theirs))
                    .is_none_or(|(ours, theirs)| pointees.table.are_related(module, ours, theirs))
            })
        };
        let taken = self.taken.get(&opaque).map_or(&[][..], Vec::as_slice);
        self.fitting.entry(typed).or_insert_with(|| taken.iter().copied().filter(fits).collect()).clone()
    }
}

fn in_order(mut targets: Vec<Global>) -> Vec<Global> {
    targets.sort_unstable();
    targets.dedup();
    targets
}
