//! Metadata other than debug info, and the accessors that its rules are written with.

mod global;
mod instruction;
mod range;
mod tbaa;

use pointee_ir::{BStr, Md, MdData, Node, NodeKind, Value, Word};

use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;

/// What is remembered of a node, as bits of `Checker::valid_nodes`.
pub(crate) mod role {
    pub const ACCESS_TAG: u8 = 0;
    pub const SCALAR_TYPE: u8 = 1;
    pub const STRUCT_TYPE: u8 = 2;
    pub const SCOPE_LIST: u8 = 3;
    pub const SIZED_TYPE: u8 = 4;
    pub const NO_SCALAR_TYPE: u8 = 5;
}

impl<'a> Checker<'a> {
    /// The elements of a tuple. Other nodes have none.
    #[inline]
    pub fn elements(&self, node: Node<'a>) -> &'a [Word] {
        if node.kind == NodeKind::Tuple { node.words() } else { &[] }
    }

    #[inline]
    pub fn node(&self, word: Word) -> Option<Node<'a>> {
        self.module.metadata.node(word.reference()?)
    }

    /// The elements of the tuple that a word refers to.
    pub fn list(&self, word: Word) -> Option<&'a [Word]> {
        self.node(word).filter(|node| node.kind == NodeKind::Tuple).map(Node::words)
    }

    pub fn text(&self, word: Word) -> Option<&'a BStr> {
        self.module.metadata.string(word.reference()?)
    }

    pub fn value(&self, word: Word) -> Option<Value> {
        self.module.metadata.value(word.reference()?)
    }

    /// The integer literal that a word refers to.
    pub fn integer(&self, word: Word) -> Option<Value> {
        self.value(word).filter(|&value| self.is_int_literal(value))
    }

    pub fn unsigned(&self, word: Word) -> Option<u64> {
        self.module.as_unsigned(self.value(word)?)
    }

    pub fn signed(&self, word: Word) -> Option<i64> {
        self.module.as_signed(self.value(word)?)
    }

    /// Whether LLVM would make two pieces of metadata one. Those too large to compare are taken to be.
    pub fn same_metadata(&self, one: Option<Md>, other: Option<Md>) -> bool {
        const EFFORT: usize = 256;
        let metadata = &self.module.metadata;
        let mut pending = smallvec::SmallVec::<(Word, Word), 16>::from(&[(one.into(), other.into())]);
        for _ in 0..EFFORT {
            let Some((one, other)) = pending.pop() else { break };
            let (Some(left), Some(right)) = (one.reference(), other.reference()) else {
                if one == other {
                    continue;
                }
                return false;
            };
            match (metadata.get(left), metadata.get(right)) {
                _ if left == right => {}
                (MdData::String(left), MdData::String(right)) if left == right => {}
                (MdData::Value(left), MdData::Value(right)) if left == right => {}
                (MdData::Number(left), MdData::Number(right)) if left == right => {}
                (MdData::Node(left), MdData::Node(right))
                    if left.kind == right.kind
                        && !left.distinct
                        && !right.distinct
                        && left.words().len() == right.words().len() =>
                {
                    let pairs = left.words().iter().copied().zip(right.words().iter().copied());
                    pending.extend(pairs.filter(|(left, right)| left != right).rev());
                }
                _ => return false,
            }
        }
        true
    }

    /// The list in `!alias.scope`, `!noalias` or a scope's declaration.
    pub fn scope_list(&self, list: Node<'a>) -> Check {
        let is_key = |node: Node<'_>, key: Word| key == node.id.into() || self.text(key).is_some();
        let is_name = |name: &[Word]| name.len() <= 1 && name.iter().all(|&name| self.text(name).is_some());
        self.valid_nodes.once(list.id.index(), role::SCOPE_LIST, || {
            for &scope in self.elements(list).iter().filter(|_| self.rules.has(Rule::AliasScopes)) {
                let scope = need!(self.node(scope), "a list of alias scopes can only hold nodes");
                let domain = match self.elements(scope) {
                    [key, domain, name @ ..] if is_key(scope, *key) && is_name(name) => self.node(*domain),
                    _ => None,
                };
                let domain = need!(domain, "an alias scope is itself or a string, then a domain, then maybe a name");
                let fits = matches!(self.elements(domain), [key, name @ ..] if is_key(domain, *key) && is_name(name));
                ensure!(fits, "an alias domain is itself or a string, then maybe a name");
            }
            Ok(())
        })
    }
}
