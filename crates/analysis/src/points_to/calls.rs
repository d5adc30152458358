//! What passes between a call and the functions that it reaches.

use pointee_ir::{Global, Inst, Module, Signature, Type, TypeKind};
use smallvec::SmallVec;

use super::Object;
use super::graph::{Location, Node, Rule};
use super::offsets::Offsets;
use super::solver::Solver;
use crate::library::{self, Allocator, Base, Effect, Term};

#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub node: Node,
    /// Its value, if that is a constant integer.
    pub number: Option<u64>,
}

/// A call in the module, or one that a library function makes for it.
#[derive(Clone)]
pub(super) struct Site {
    pub function: Global,
    pub inst: Inst,
    arguments: SmallVec<Argument, 2>,
    result: Node,
    /// None if the call names its function.
    pub callee: Option<Node>,
    /// Whether the library makes it, as `qsort` does.
    pub is_callback: bool,
}

impl Site {
    pub fn new(
        function: Global,
        inst: Inst,
        arguments: SmallVec<Argument, 2>,
        result: Node,
        callee: Option<Node>,
    ) -> Self {
        Self { function, inst, arguments, result, callee, is_callback: false }
    }

    fn argument(&self, position: usize) -> Argument {
        self.arguments.get(position).copied().unwrap_or(Argument { node: Node::EMPTY, number: None })
    }

    /// Whether the call gives a function what it takes. Programs do pass more than that, and numbers for pointers.
    pub fn fits(&self, module: &Module, function: Global) -> bool {
        let Signature { result, params, .. } =
            module.types.signature(module[function].content).expect("it is a function");
        if *result == Type::VOID && !self.is_callback && self.result != Node::EMPTY {
            return false;
        }
        if self.is_callback || params.len() > self.arguments.len() {
            return params.len() <= self.arguments.len();
        }
        let is_word = |ty| matches!(module.types[ty], TypeKind::Int(_) | TypeKind::Pointer { .. });
        self.argument_types(module).zip(params).all(|(ty, &param)| is_word(ty) == is_word(param))
    }

    pub fn argument_types<'m>(&self, module: &'m Module) -> impl Iterator<Item = Type> + use<'m> {
        let body = module.body(self.function).expect("the call is in a body");
        body.call(self.inst)
            .expect("it is a call")
            .arguments
            .iter()
            .map(move |&argument| module.type_of(body, argument))
    }

    pub fn argument_count(&self) -> usize {
        self.arguments.len()
    }
}

impl Solver<'_> {
    pub fn add_site(&mut self, site: Site) {
        let callee = self.module.body(site.function).expect("the call is in a body").operands(site.inst)[0];
        let is_assembly = || {
            self.module.constants.get(callee).is_some_and(|it| matches!(it.kind, pointee_ir::ConstKind::InlineAsm(_)))
        };
        match site.callee {
            None => self.bind(&site, library::named_function(self.module, callee).expect("the call names it")),
            Some(_) if is_assembly() => self.escape(&site),
            Some(callee) => {
                self.sites.push(site);
                self.graph.add(callee, Rule::Call { site: self.sites.len() as u32 - 1 });
            }
        }
    }

    pub fn bind_if_fitting(&mut self, site: u32, function: Global) {
        let site = self.sites[site as usize].clone();
        if site.fits(self.module, function) {
            self.bind(&site, function);
        }
    }

    /// Each function that has escaped takes unknown arguments already.
    pub fn bind_unknown(&mut self, site: u32) {
        self.escape(&self.sites[site as usize].clone());
    }

    fn escape(&mut self, site: &Site) {
        for argument in &site.arguments {
            self.graph.copy(argument.node, Node::UNSEEN);
        }
        self.graph.insert(site.result, Location::UNKNOWN);
    }

    fn bind(&mut self, site: &Site, function: Global) {
        let (name, block) = (self.module[function].name(), Object::Heap(site.function, site.inst));
        let allocator =
            Allocator::named(name).filter(|_| !self.module[function].linkage.is_local() || name.starts_with(b"_R"));
        if let Some(frame) = &self.frames[function] {
            for (position, argument) in site.arguments.iter().enumerate() {
                self.graph.copy(argument.node, frame.param(position));
            }
            if self.wrappers.contains_key(&function) {
                return self.allocate(block, None, site.result);
            } else if allocator.is_none() {
                return self.graph.copy(frame.result(), site.result);
            }
        }
        if let Some(Allocator { old, .. }) = allocator {
            // A block that is reallocated stays the object that it was, which so has no fixed size.
            self.allocate(block, None, site.result);
            if let Some(old) = old {
                self.graph.copy(site.argument(old).node, site.result);
            }
            return;
        }
        for effect in library::effects(name).unwrap_or(&[Effect::Anything]) {
            self.apply(site, effect);
        }
    }

    fn apply(&mut self, site: &Site, effect: &Effect) {
        match *effect {
            Effect::Anything => self.escape(site),
            Effect::Copy { to, from, size } => {
                let [to, from] = [to, from].map(|position| (site.argument(position).node, Offsets::ZERO));
                self.copy_memory(to, from, site.argument(size).number);
            }
            Effect::Flow { to, from } => {
                let (from, base) = (self.term(site, from), self.term(site, Term { is_content: false, ..to }));
                if to.is_content {
                    self.graph.add(base, Rule::Store { at: Offsets::ANY, from });
                } else {
                    self.graph.copy(from, base);
                }
            }
            // A library function that a library calls back does not call back in turn, so that this ends.
            Effect::Call { .. } if site.is_callback => self.escape(site),
            Effect::Call { callee, ref arguments } => {
                let arguments =
                    arguments.iter().map(|&term| Argument { node: self.term(site, term), number: None }).collect();
                let callee = Some(site.argument(callee).node);
                self.add_site(Site { arguments, result: Node::UNSEEN, callee, is_callback: true, ..*site });
            }
        }
    }

    fn term(&mut self, site: &Site, term: Term) -> Node {
        let mut node = match term.base {
            Base::Argument(position) => site.argument(position).node,
            Base::Result => site.result,
            Base::Unseen => Node::UNSEEN,
            Base::New => {
                let node = self.graph.node();
                self.allocate(Object::Heap(site.function, site.inst), None, node);
                node
            }
        };
        if term.is_content {
            let to = self.graph.node();
            self.graph.add(std::mem::replace(&mut node, to), Rule::Load { at: Offsets::ANY, to });
        }
        self.moved(node, if term.is_moved { Offsets::ANY } else { Offsets::ZERO })
    }

    /// A short copy keeps its words apart.
    pub fn copy_memory(&mut self, to: (Node, Offsets), from: (Node, Offsets), size: Option<u64>) {
        const MOST_WORDS: u64 = 32;
        let word = self.word;
        let mut copy = |part: Offsets| {
            let carrier = self.graph.node();
            self.graph.add(from.0, Rule::Load { at: from.1.plus(part), to: carrier });
            self.graph.add(to.0, Rule::Store { at: to.1.plus(part), from: carrier });
        };
        match size.map(|size| size.div_ceil(word)) {
            _ if from.0 == Node::EMPTY || size.is_some_and(|size| size < word) => {}
            Some(words @ ..=MOST_WORDS) => (0..words).for_each(|index| copy(Offsets::exactly((index * word) as i64))),
            words => copy(Offsets::elements(word, words)),
        }
    }
}
