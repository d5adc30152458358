//! The functions that each call through a pointer may reach, read off the solved graph.

use std::sync::Arc;

use foldhash::HashMap;
use pointee_ir::{Global, Inst, Module, Type};

use super::calls::Site;
use super::graph::{Location, ObjectId};
use super::offsets::Offsets;
use super::solver::Solver;

/// A call through a pointer, or one that a library function makes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub function: Global,
    pub inst: Inst,
    /// Whether a library makes it, as `qsort` does. The instruction is then the call of that.
    pub is_callback: bool,
    /// In the order of their ids. Calls with the same targets share the list.
    pub targets: Arc<[Global]>,
    /// Otherwise it may also reach a function out of sight, or one of another type whose address has escaped.
    pub is_complete: bool,
}

/// The types of a call, as far as they decide which of the escaped functions it is meant for.
#[derive(PartialEq, Eq, Hash)]
struct Shape {
    /// None if the call makes no use of a result.
    result: Option<Type>,
    arguments: Vec<Type>,
}

fn erased(module: &Module, ty: Type) -> Type {
    if module.types.is_pointer(ty) { Type::PTR } else { ty }
}

impl Shape {
    fn of(module: &Module, site: &Site) -> Self {
        if site.is_callback {
            return Self { result: None, arguments: vec![Type::PTR; site.argument_count()] };
        }
        let result = module.body(site.function).expect("the call is in a body")[site.inst].ty;
        let arguments = site.argument_types(module).map(|ty| erased(module, ty)).collect();
        Self { result: (result != Type::VOID).then(|| erased(module, result)), arguments }
    }

    fn suits(&self, module: &Module, function: Global) -> bool {
        let signature = module.types.signature(module[function].content).expect("it is a function");
        let (given, taken) = (self.arguments.len(), signature.params.len());
        (given == taken || signature.variadic && given > taken)
            && self.result.is_none_or(|result| result == erased(module, signature.result))
            && signature.params.iter().zip(&self.arguments).all(|(&param, &ty)| erased(module, param) == ty)
    }
}

/// Where more functions than this meet unknown ones, their flow says little, and their types decide.
const FEW_FUNCTIONS: usize = 16;

impl Solver<'_> {
    /// In the module's order.
    pub fn calls(&self) -> Vec<Call> {
        let (module, graph) = (self.module, &self.graph);
        let mut escaped: Vec<_> =
            graph.objects.iter().filter(|data| data.has_escaped).filter_map(|data| data.function).collect();
        for &location in &graph.escaped_vtables {
            if let (ObjectId::SLOTS, offsets) = graph.parts(location) {
                escaped.extend(self.slots(offsets));
            }
        }
        let mut lists = HashMap::<(Shape, Vec<Location>), Arc<[Global]>>::default();
        let mut shared = foldhash::HashSet::<Arc<[Global]>>::default();
        let mut calls = Vec::new();
        for site in &self.sites {
            let set = graph.set(site.callee.expect("only calls through pointers are kept"));
            let is_code = |&&location: &&Location| {
                let (object, _) = graph.parts(location);
                location == Location::UNKNOWN || object == ObjectId::SLOTS || graph.data(object).function.is_some()
            };
            let key = (Shape::of(module, site), set.iter().filter(is_code).copied().collect());
            let targets = lists.entry(key).or_insert_with_key(|(shape, locations)| {
                let is_vague = locations.len() > FEW_FUNCTIONS && locations.contains(&Location::UNKNOWN);
                let fits = |&function: &Global| {
                    if is_vague { shape.suits(module, function) } else { site.fits(module, function) }
                };
                let mut targets = Vec::new();
                for &location in locations {
                    match graph.parts(location) {
                        _ if location == Location::UNKNOWN => {
                            targets.extend(escaped.iter().filter(|&&it| shape.suits(module, it)))
                        }
                        (ObjectId::SLOTS, offsets) => {
                            targets.extend(self.slots(offsets).filter(|&it| shape.suits(module, it)))
                        }
                        (object, _) => targets.extend(graph.data(object).function.filter(fits)),
                    }
                }
                targets.sort_unstable();
                targets.dedup();
                let list = shared.get(&targets[..]).cloned().unwrap_or_else(|| targets.into());
                shared.insert(list.clone());
                list
            });
            let Site { function, inst, is_callback, .. } = *site;
            calls.push(Call {
                function,
                inst,
                is_callback,
                targets: targets.clone(),
                is_complete: !set.contains(&Location::UNKNOWN),
            });
        }
        calls
    }

    /// The functions that lie at some offsets from where the escaped pointers to vtables point.
    fn slots(&self, offsets: Offsets) -> impl Iterator<Item = Global> {
        let graph = &self.graph;
        graph.escaped_vtables.iter().flat_map(move |&location| {
            let (vtable, point) = graph.parts(location);
            let entries = graph.data(vtable).vtable.iter().flatten();
            let read = entries
                .filter(move |&&(offset, _)| point.plus(offsets).overlaps(1, Offsets::exactly(offset.into()), 1));
            read.filter_map(|&(_, entry)| graph.data(graph.parts(entry).0).function)
        })
    }
}
