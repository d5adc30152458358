//! Symbols mangled by the Itanium C++ ABI, which spell every parameter's type and the class of `this`.

mod expression;
mod name;
mod parse;
mod spell;

use bstr::ByteSlice;
use foldhash::HashMap;
use pointee_ir::{Global, Type, id};

use self::parse::Parser;
use super::abi::{self, Declared, Passed, Receiver};
use super::scalars;
use crate::pointee::evidence::Evidence;
use crate::pointee::solve::Solver;
use crate::pointee::table::{Keyword, Origin, Term};

id! {
    /// A [`Node`]. Equal types have equal ids, whichever symbol spells them and however it abbreviates.
    pub struct NodeId;
}

/// A type, a name or a template argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node<'m> {
    /// As C++ spells it.
    Builtin(&'static str),
    Const(NodeId),
    Pointer(NodeId),
    Reference(NodeId),
    Array(NodeId, u64),
    Vector(NodeId, u32),
    Function {
        result: NodeId,
        params: Box<[NodeId]>,
    },
    /// Closures and unnamed types have a discriminator for their text.
    Name {
        scope: Option<NodeId>,
        text: &'m [u8],
        anonymous: bool,
    },
    /// The function around a local name, by its mangling.
    Local(&'m [u8]),
    Instance {
        template: NodeId,
        arguments: Box<[NodeId]>,
    },
    Pack(Box<[NodeId]>),
    Literal(&'m [u8]),
    /// Something that only the compiler could resolve, such as `typename T::type`.
    Unknown,
}

/// What a function's symbol says.
struct Symbol {
    /// The class or namespace that it is in.
    scope: Option<NodeId>,
    /// Whether it is a constructor, a destructor or has qualifiers, and so takes `this`.
    is_method: bool,
    /// Only templates and conversions state it.
    result: Option<NodeId>,
    /// `None` if they use a mangling that we do not read.
    params: Option<Box<[NodeId]>>,
}

/// The types in all the symbols of a module.
#[derive(Default)]
pub struct Names<'m> {
    nodes: Vec<Node<'m>>,
    ids: HashMap<Node<'m>, NodeId>,
    terms: HashMap<NodeId, Option<Term>>,
}

impl<'m> Names<'m> {
    fn intern(&mut self, node: Node<'m>) -> NodeId {
        *self.ids.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            NodeId::at(self.nodes.len() - 1)
        })
    }

    fn node(&self, id: NodeId) -> &Node<'m> {
        &self.nodes[id.index()]
    }

    fn unqualified(&self, id: NodeId) -> NodeId {
        if let Node::Const(inner) = *self.node(id) { inner } else { id }
    }

    /// The term of a mangled type, such as follows `_ZTS` or `_ZTV`.
    pub fn mangled_type(&mut self, solver: &mut Solver, mangled: &'m [u8]) -> Option<Term> {
        let ty = Parser::new(self, mangled).ty()?.node;
        self.term(solver, ty, 0)
    }

    /// States the signature of every function that has a mangled name and a pointer still in doubt.
    pub fn read_symbols(&mut self, solver: &mut Solver<'m>) {
        let functions = solver.module.globals().filter(|&(global, _)| abi::has_open_pointer(solver, global));
        let symbols: Vec<(Global, Symbol)> = functions
            .filter_map(|(global, data)| Some((global, Parser::new(self, mangling(data.name())?).symbol()?)))
            .collect();
        // A name alone does not tell an enum from a class, but the way that it is passed does.
        for (function, symbol) in &symbols {
            self.find_enums(solver, *function, symbol);
        }
        for (function, symbol) in symbols {
            let receiver = match symbol.scope.filter(|&scope| !self.is_standard_namespace(scope)) {
                Some(_) if symbol.is_method => Receiver::Certain,
                Some(_) => Receiver::Possible,
                None => Receiver::None,
            };
            let result = symbol.result.map_or(Passed::Unknown, |result| self.passed(solver, result));
            let params = symbol.params.map(|params| params.iter().map(|&param| self.passed(solver, param)).collect());
            let declared = Declared { receiver, result, params };
            if let Some(this) = abi::apply(solver, function, &declared, Evidence::MangledName)
                && let Some(class) = symbol.scope.and_then(|scope| self.term(solver, scope, 0))
            {
                solver.state(this, class, Evidence::MangledName);
            }
        }
    }

    fn is_standard_namespace(&self, scope: NodeId) -> bool {
        matches!(self.node(scope), Node::Name { scope: None, text: b"std", .. })
    }

    /// Takes a named type for an enum where it is passed as a fully defined integer, which no class is.
    fn find_enums(&mut self, solver: &Solver, function: Global, symbol: &Symbol) {
        let params = symbol.params.as_deref().unwrap_or_default();
        let integers = abi::defined_integers(solver.module, function);
        for (&param, integer) in params.iter().rev().zip(integers.rev()) {
            match (self.node(param), integer) {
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
        match (self.term(solver, ty, 0), self.node(self.unqualified(ty))) {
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
        let depth = super::deeper(depth)?;
        let module = solver.module;
        let term = match *self.node(id) {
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
                let name = self.spell(id);
                // Prototypes and hints name global structs too.
                Some(Term::Record(match self.node(id) {
                    Node::Name { scope: None, anonymous: false, .. } => {
                        solver.table.record_named(keyword, name.as_bstr())
                    }
                    _ => solver.table.add_record(Origin::Name, keyword, name),
                }))
            }
            Node::Local(_) | Node::Pack(_) | Node::Literal(_) | Node::Unknown => None,
        };
        self.terms.insert(id, term);
        term
    }

    fn function(&mut self, solver: &mut Solver, parts: &[NodeId], depth: u32) -> Option<Term> {
        let variadic = parts.last().is_some_and(|&last| *self.node(last) == Node::Builtin("..."));
        let part = |&part: &NodeId| match self.node(part) {
            Node::Builtin("bool") => Some(Term::Scalar(Type::I1)),
            _ => self.term(solver, part, depth),
        };
        let parts: Option<Vec<_>> = parts[..parts.len() - usize::from(variadic)].iter().map(part).collect();
        abi::function_type(&mut solver.table, &parts?, variadic)
    }
}

/// What follows `_Z` in a C++ function's symbol, unless the optimiser split the function or changed its parameters.
fn mangling(symbol: &[u8]) -> Option<&[u8]> {
    let mut pieces = symbol.strip_prefix(b"_Z")?.split(|&byte| byte == b'.');
    let mangled = pieces.next()?;
    let only_renames = |piece: &[u8]| piece == b"llvm" || piece == b"__uniq" || piece.iter().all(u8::is_ascii_digit);
    (!super::is_rust_symbol(symbol) && pieces.all(only_renames)).then_some(mangled)
}
