//! What mangled symbols say, as one tree of types whose equal parts are shared.
//!
//! A back reference costs one id, so no symbol makes the tree grow faster than the symbol itself.

mod display;
mod itanium;
mod microsoft;
mod spell;

use bstr::ByteSlice;
use foldhash::HashMap;
use pointee_ir::id;

pub use self::display::demangled;
pub(crate) use self::microsoft::Entity;

/// Descriptions of types are followed this deep. Only a cycle or an attack goes further.
pub(crate) const DEEPEST: u32 = 96;

/// The depth one level down, unless that is too deep.
pub(crate) fn deeper(depth: u32) -> Option<u32> {
    (depth < DEEPEST).then_some(depth + 1)
}

/// Whether a function takes `this`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Receiver {
    None,
    /// Its scope may be a namespace, or it may be static.
    Possible,
    Certain,
}

id! {
    /// A [`Node`]. Equal types have equal ids, whichever symbol spells them and however it abbreviates.
    pub(crate) struct NodeId;
}

/// A type, a name or a template argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node<'m> {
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
    Number(i64),
    /// A name that is known to be no class.
    Enum(NodeId),
    /// Something that only the compiler could resolve, such as `typename T::type`.
    Unknown,
}

/// What a function's symbol says.
pub(crate) struct Symbol {
    /// The class or namespace that it is in.
    pub scope: Option<NodeId>,
    pub receiver: Receiver,
    /// In the Itanium ABI, only templates and conversions state it.
    pub result: Option<NodeId>,
    /// `None` if they use a mangling that we do not read.
    pub params: Option<Box<[NodeId]>>,
}

/// The types in all the symbols of a module.
#[derive(Default)]
pub(crate) struct Names<'m> {
    nodes: Vec<Node<'m>>,
    ids: HashMap<Node<'m>, NodeId>,
}

impl<'m> Names<'m> {
    fn intern(&mut self, node: Node<'m>) -> NodeId {
        *self.ids.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            NodeId::at(self.nodes.len() - 1)
        })
    }

    pub fn node(&self, id: NodeId) -> &Node<'m> {
        &self.nodes[id.index()]
    }

    pub fn unqualified(&self, id: NodeId) -> NodeId {
        if let Node::Const(inner) = *self.node(id) { inner } else { id }
    }

    /// A name or an instance that has no scope yet, in a scope.
    fn within(&mut self, scope: Option<NodeId>, part: NodeId) -> NodeId {
        match self.node(part).clone() {
            Node::Name { text, anonymous, .. } => self.intern(Node::Name { scope, text, anonymous }),
            Node::Instance { template, arguments } => {
                let template = self.within(scope, template);
                self.intern(Node::Instance { template, arguments })
            }
            _ => part,
        }
    }

    /// A name without its scope.
    fn last_part(&mut self, name: NodeId) -> NodeId {
        self.within(None, name)
    }

    /// An Itanium type, such as follows `_ZTS` or `_ZTV`.
    pub fn itanium_type(&mut self, mangled: &'m [u8]) -> Option<NodeId> {
        Some(itanium::Parser::new(self, mangled).ty()?.node)
    }

    /// What a C++ symbol of either ABI stands for.
    pub fn entity(&mut self, symbol: &'m [u8]) -> Option<Entity> {
        if let Some(mangled) = itanium_mangling(symbol) {
            return itanium::Parser::new(self, mangled).symbol().map(Entity::Function);
        }
        let mut parser = microsoft::Parser::new(self, symbol.strip_prefix(b"\x01").unwrap_or(symbol));
        let name = parser.name()?;
        parser.entity(name)
    }
}

/// What follows `_Z` in a C++ function's symbol, unless the optimiser split the function or changed its parameters.
fn itanium_mangling(symbol: &[u8]) -> Option<&[u8]> {
    let mut pieces = symbol.strip_prefix(b"_Z")?.split(|&byte| byte == b'.');
    let mangled = pieces.next()?;
    let only_renames = |piece: &[u8]| piece == b"llvm" || piece == b"__uniq" || piece.iter().all(u8::is_ascii_digit);
    (!is_rust_symbol(symbol) && pieces.all(only_renames)).then_some(mangled)
}

/// rustc's older mangling is the Itanium name of a variable whose last part is `h` and a hash.
pub(crate) fn is_rust_symbol(symbol: &[u8]) -> bool {
    let is_hashed =
        || symbol.rfind("17h").is_some_and(|hash| matches!(symbol.get(hash + 19..), Some([b'E'] | [b'E', b'.', ..])));
    symbol.starts_with(b"_RN") || symbol.starts_with(b"_RI") || symbol.starts_with(b"_ZN") && is_hashed()
}
