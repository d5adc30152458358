//! Heap allocations: the type and the number of the objects that each call makes.

use foldhash::HashMap;
use pointee_ir::{Body, Global, Inst, Module, Type, Value};
use rayon::prelude::*;

use super::call::{Finder, indirect_sites};
use crate::pointee::evidence::{Confidence, Evidence};
use crate::pointee::sources::allocators::{self, Allocator, Locals, SizeParams};
use crate::pointee::table::{Term, Var};
use crate::pointee::{Pointees, Slot};

/// A call that allocates on the heap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub function: Global,
    pub inst: Inst,
    /// The allocator. If the call is indirect, it is the first of those that it can reach.
    pub callee: Global,
    pub allocator: Allocator,
    /// The typed type of one object. It is `i8` if nothing is known, or if there are `conflicts`.
    pub element: Type,
    pub count: Count,
    /// The bytes asked for, if that is a constant.
    pub bytes: Option<u64>,
    pub evidence: Evidence,
    pub confidence: Confidence,
    /// The unrelated types that the memory is used at, in source terms.
    pub conflicts: Vec<String>,
}

/// How many objects an allocation holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Fixed(u64),
    /// A number that is computed, and the value that holds it if one does.
    Variable(Option<Value>),
    /// One object, and more bytes after it: a flexible array.
    Flexible,
}

impl Pointees {
    /// Every heap allocation, in the module's order. A wrapper's own call to its allocator is one too.
    pub fn allocations(&self, module: &Module) -> Vec<Allocation> {
        let mut finder = None;
        let callees = |function, inst| self.callees(module, function, inst, &mut finder);
        let found = allocators::find(module, callees, |function, _| !self.is_typed_result(module, function));
        let kind = |wrapped: Option<Global>| wrapped.map_or(Allocator::Library, |_| Allocator::Wrapper);
        let allocators: HashMap<_, _> = found.iter().map(|it| (it.function, (kind(it.wrapped), it.size))).collect();
        let hooked = self.hooked(module, &allocators, &mut finder);
        let in_function = |(function, body): (Global, &Body)| {
            let site = |inst| {
                let callee = body.call(inst)?.callee.as_global().or_else(|| hooked.get(&(function, inst)).copied())?;
                let &(allocator, size) = allocators.get(&callee)?;
                Some((inst, callee, allocator, size))
            };
            let sites: Vec<_> = body.insts().filter_map(site).collect();
            let locals = if sites.is_empty() { Locals::default() } else { Locals::of(body) };
            let describe = |(inst, callee, allocator, size)| {
                self.allocation(module, (function, inst), (callee, allocator, size), &locals)
            };
            sites.into_iter().filter_map(describe).collect::<Vec<_>>()
        };
        module.par_bodies().flat_map_iter(in_function).collect()
    }

    /// The type that a call allocates one or more of, as an opaque type of the module, if it has that type.
    pub fn allocated_type(&self, module: &Module, function: Global, call: Inst) -> Option<Type> {
        let var = self.spot(module, function, call.into()).place?.var;
        self.table.term(var).filter(|&term| term != Term::Void && self.conflicts(module, var).is_empty())?;
        self.opaque(module, self.typed.pointee(var)).filter(|&ty| module.size_of(ty).is_some())
    }

    /// The indirect calls that reach allocators and nothing else.
    fn hooked<'a>(
        &'a self,
        module: &'a Module,
        allocators: &HashMap<Global, (Allocator, SizeParams)>,
        finder: &mut Option<Finder<'a>>,
    ) -> HashMap<(Global, Inst), Global> {
        let calls = indirect_sites(module).into_iter().filter(|&(_, body, inst, _)| body[inst].ty == Type::PTR);
        let hook = |(function, _, inst, _)| {
            let callees = self.callees(module, function, inst, finder);
            let size = |callee| allocators.get(callee).map(|&(_, size)| size);
            let first = callees.first().filter(|first| size(first).is_some())?;
            callees.iter().all(|callee| size(callee) == size(first)).then_some(((function, inst), *first))
        };
        calls.filter_map(hook).collect()
    }

    /// The functions that reach an indirect call, as in a table of allocation hooks.
    fn callees<'a>(
        &'a self,
        module: &'a Module,
        function: Global,
        inst: Inst,
        finder: &mut Option<Finder<'a>>,
    ) -> Vec<Global> {
        let callee = module.body(function).and_then(|body| self.spot(module, function, body.call(inst)?.callee).place);
        callee.map_or(Vec::new(), |callee| finder.get_or_insert_with(|| Finder::new(self, module)).reaching(callee.var))
    }

    /// The types that a pointer is used at or stored as, if some have nothing to do with the one that won.
    fn conflicts(&self, module: &Module, var: Var) -> Vec<Term> {
        let voter = self.voter(module);
        let ballots = self.graph.clues(var).filter_map(|(id, clue)| voter.ballot(id, clue));
        let mut types: Vec<Term> = Vec::new();
        for term in ballots.filter(|ballot| ballot.is_firm()).map(|ballot| ballot.answer.term) {
            if types.len() < 8 && !types.iter().any(|&known| self.table.alike(known, term)) {
                types.push(term);
            }
        }
        let won = self.table.term(var).unwrap_or(Term::Void);
        types.reverse();
        if types.len() > 1 && types.iter().any(|&term| !self.table.are_related(module, won, term)) {
            types
        } else {
            Vec::new()
        }
    }

    /// Whether a function itself gives its result the type of a struct, rather than its callers.
    fn is_typed_result(&self, module: &Module, function: Global) -> bool {
        self.target(module, Slot::Result(function)).map(|target| target.var).is_some_and(|var| {
            self.table.term(var).and_then(Term::record).is_some()
                && self.confidence(var) <= Confidence::High
                && self.graph.spreads(var)
                && !self.graph.is_typed_by_sink(var)
        })
    }

    fn allocation(
        &self,
        module: &Module,
        (function, inst): (Global, Inst),
        (callee, allocator, size): (Global, Allocator, SizeParams),
        locals: &Locals,
    ) -> Option<Allocation> {
        let body = module.body(function)?;
        let var = self.spot(module, function, inst.into()).place?.var;
        let size = locals.size(module, body, body.call(inst)?.arguments, size);
        let bytes = size.factors.is_empty().then_some(size.offset);
        let conflicts = self.conflicts(module, var);
        let is_object = |ty: &Type| conflicts.is_empty() && module.types.signature(*ty).is_none();
        let element = Some(self.typed.pointee(var)).filter(is_object).unwrap_or(Type::I8);
        let term = self.table.term(var).filter(|_| element != Type::I8).unwrap_or(Term::BYTE);
        let count = match (self.table.size(module, term).filter(|&each| each > 0), bytes) {
            (None, Some(_)) => Count::Fixed(1),
            (Some(each), Some(bytes)) if bytes == each => Count::Fixed(1),
            _ if self.table.is_open_ended(term) => Count::Flexible,
            (Some(each), Some(bytes)) if bytes % each == 0 => Count::Fixed(bytes / each),
            (Some(each), None) if size.scale.is_multiple_of(each) && size.offset.is_multiple_of(each) => {
                Count::Variable(
                    size.factors
                        .first()
                        .copied()
                        .filter(|_| (size.factors.len(), size.scale, size.offset) == (1, each, 0)),
                )
            }
            (_, None) if size.offset == 0 => Count::Variable(None),
            _ => Count::Flexible,
        };
        let (evidence, confidence) = match self.table.answer(var) {
            _ if !conflicts.is_empty() => (Evidence::Conflict, Confidence::Low),
            answer => (answer.map_or(Evidence::None, |answer| answer.evidence), self.confidence(var)),
        };
        let conflicts = conflicts.into_iter().map(|term| self.spell_term(module, term)).collect();
        Some(Allocation { function, inst, callee, allocator, element, count, bytes, evidence, confidence, conflicts })
    }
}
