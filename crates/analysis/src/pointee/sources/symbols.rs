//! C++ symbols, which spell every parameter's type and the class of `this`.

use bstr::ByteSlice;
use foldhash::HashMap;
use pointee_ir::{Global, Type};

use super::abi::{self, Declared, Passed};
use super::scalars;
use crate::mangling::{Entity, Names, Node, NodeId, Symbol, deeper};
use crate::pointee::evidence::{Evidence, Link};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Keyword, Origin, Term};

/// The types in all the symbols of a module, each with its term.
#[derive(Default)]
pub struct Symbols<'m> {
    names: Names<'m>,
    terms: HashMap<NodeId, Option<Term>>,
}

impl<'m> Symbols<'m> {
    /// The term of a mangled type, such as follows `_ZTS` or `_ZTV`.
    pub fn mangled_type(&mut self, solver: &mut Solver, mangled: &'m [u8]) -> Option<Term> {
        let ty = self.names.itanium_type(mangled)?;
        self.term(solver, ty, 0)
    }

    /// States the signature of every function with a mangled name and a pointer still in doubt, and Microsoft's variables.
    pub fn read_symbols(&mut self, solver: &mut Solver<'m>) {
        let mut symbols: Vec<(Global, Symbol)> = Vec::new();
        for (global, data) in solver.module.globals() {
            let may_state_variable = data.variable().is_some() && solver.module.triple.is_msvc();
            if !may_state_variable && !abi::has_open_pointer(solver, global) {
                continue;
            }
            match self.names.entity(data.name()) {
                Some(Entity::Function(symbol)) if data.function().is_some() => symbols.push((global, symbol)),
                Some(Entity::Variable(ty)) if let Some(term) = self.term(solver, ty, 0) => {
                    solver.relate(term, solver.table.content(global), Link::Same);
                }
                _ => {}
            }
        }
        // A name alone does not tell an enum from a class, but the way that it is passed does.
        for (function, symbol) in &symbols {
            self.find_enums(solver, *function, symbol);
        }
        for (function, symbol) in symbols {
            let result = symbol.result.map_or(Passed::Unknown, |result| self.passed(solver, result));
            let params = symbol.params.map(|params| params.iter().map(|&param| self.passed(solver, param)).collect());
            let declared = Declared { receiver: symbol.receiver, result, params };
            if let Some(this) = abi::apply(solver, function, &declared, Evidence::MangledName)
                && let Some(class) = symbol.scope.and_then(|scope| self.term(solver, scope, 0))
            {
                solver.state(this, class, Evidence::MangledName);
            }
        }
    }

    /// Takes a named type for an enum where it is passed as a fully defined integer, which no class is.
    fn find_enums(&mut self, solver: &Solver, function: Global, symbol: &Symbol) {
        let params = symbol.params.as_deref().unwrap_or_default();
        let integers = abi::defined_integers(solver.module, function);
        for (&param, integer) in params.iter().rev().zip(integers.rev()) {
            match (self.names.node(param), integer) {
                (Node::Name { .. }, Some(integer)) => _ = self.terms.insert(param, Some(Term::Scalar(integer))),
                // From here on the two lists may be out of step.
                (Node::Name { .. } | Node::Instance { .. } | Node::Unknown | Node::Builtin("..." | "__int128"), _) => {
                    break;
                }
                _ => {}
            }
        }
    }

    fn passed(&mut self, solver: &mut Solver, ty: NodeId) -> Passed {
        match (self.term(solver, ty, 0), self.names.node(self.names.unqualified(ty))) {
            (_, Node::Builtin("...")) => Passed::Nothing,
            (Some(term), Node::Reference(_)) => Passed::Reference(term),
            (Some(term), _) => Passed::Value(term),
            (None, _) => Passed::Unknown,
        }
    }

    fn term(&mut self, solver: &mut Solver, id: NodeId, depth: u32) -> Option<Term> {
        if let Some(&term) = self.terms.get(&id) {
            return term;
        }
        let depth = deeper(depth)?;
        let module = solver.module;
        let term = match *self.names.node(id) {
            Node::Builtin("decltype(nullptr)") => {
                Some(solver.table.pointer_to(Some(Term::Void), Evidence::MangledName))
            }
            Node::Builtin(name) => scalars::named(module, name.as_bytes()),
            Node::Const(inner) => self.term(solver, inner, depth),
            // A pointee that is unknown here is not the same unknown elsewhere, so this is not remembered.
            Node::Pointer(inner) | Node::Reference(inner) => {
                let pointee = self.term(solver, inner, depth);
                return Some(solver.table.pointer_to(pointee, Evidence::MangledName));
            }
            Node::Array(element, length) => self.term(solver, element, depth).map(|it| solver.table.array(it, length)),
            Node::Vector(element, lanes) => {
                self.term(solver, element, depth).and_then(|it| scalars::vector(module, it, lanes))
            }
            Node::Function { result, ref params } => {
                let parts: Vec<_> = [result].into_iter().chain(params.iter().copied()).collect();
                self.function(solver, &parts, depth)
            }
            Node::Name { .. } | Node::Instance { .. } => {
                let keyword = if solver.languages.cplusplus { Keyword::Class } else { Keyword::Struct };
                let name = self.names.spell(id);
                // Prototypes and hints name global structs too.
                Some(Term::Record(match self.names.node(id) {
                    Node::Name { scope: None, anonymous: false, .. } => {
                        solver.table.record_named(keyword, name.as_bstr())
                    }
                    _ => solver.table.add_record(Origin::Name, keyword, name),
                }))
            }
            Node::Local(_) | Node::Pack(_) | Node::Literal(_) | Node::Number(_) | Node::Enum(_) | Node::Unknown => None,
        };
        self.terms.insert(id, term);
        term
    }

    fn function(&mut self, solver: &mut Solver, parts: &[NodeId], depth: u32) -> Option<Term> {
        let variadic = parts.last().is_some_and(|&last| *self.names.node(last) == Node::Builtin("..."));
        let part = |&part: &NodeId| match self.names.node(part) {
            Node::Builtin("bool") => Some(Term::Scalar(Type::I1)),
            _ => self.term(solver, part, depth),
        };
        let parts: Option<Vec<_>> = parts[..parts.len() - usize::from(variadic)].iter().map(part).collect();
        abi::function_type(&mut solver.table, &parts?, variadic)
    }
}
