//! The named metadata that LLVM gives a meaning, module flags above all.

use foldhash::HashMap;
use pointee_ir::FlagBehavior::{self, *};
use pointee_ir::{BStr, Feature, Md, Node, Vocabulary, Word};

use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;

impl<'a> Checker<'a> {
    pub(super) fn named_metadata(&self) -> Check {
        let metadata = &self.module.metadata;
        for named in &self.module.named_metadata {
            let (name, mut nodes) = (&named.name, Vec::with_capacity(named.nodes.len()));
            for &md in &named.nodes {
                nodes.push(need!(metadata.node(md), "the named metadata {name:?} can only list nodes"));
            }
            match name.as_slice() {
                b"llvm.module.flags" => self.module_flags(&nodes)?,
                b"llvm.ident" | b"llvm.commandline" => {
                    let is_text = |&node: &Node| matches!(self.elements(node), &[word] if self.text(word).is_some());
                    ensure!(nodes.iter().all(is_text), "each node of {name:?} must hold one string");
                }
                b"llvm.errno.tbaa" if self.rules.has(Rule::ErrnoTags) => {
                    forbid!(nodes.is_empty(), "{name:?} cannot be empty");
                    nodes.iter().try_for_each(|&tag| self.access_tag(tag))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn module_flags(&self, flags: &[Node<'a>]) -> Check {
        let mut values: HashMap<&BStr, Option<Md>> = HashMap::default();
        let mut requirements = Vec::new();
        for &flag in flags {
            let &[behavior, key, value] = self.elements(flag) else { fail!("a module flag needs three elements") };
            let key = need!(self.text(key), "the key of a module flag must be a string");
            let behavior = self.unsigned(behavior).and_then(FlagBehavior::from_code);
            let behavior = behavior.filter(|behavior| behavior.versions().contains(self.rules));
            let behavior = need!(behavior, "the module flag {key:?} has no behavior that {} knows", self.rules);
            let is_integer = self.integer(value).is_some();
            let (fits, expected) = match (behavior, &**key) {
                (Require, _) => {
                    let Some(&[other, wanted]) = self.list(value) else {
                        fail!("the requirement {key:?} must be a pair")
                    };
                    requirements.push((need!(self.text(other), "the requirement {key:?} must name a flag"), wanted));
                    continue;
                }
                (Min, _) => (is_integer && self.signed(value).is_none_or(|value| value >= 0), "a natural number"),
                (Max, _) | (_, b"wchar_size" | b"SemanticInterposition") => (is_integer, "an integer"),
                (_, b"CG Profile") => (self.is_call_graph(value), "a list of two functions and a count each"),
                (Append | AppendUnique, _) => (self.list(value).is_some(), "a node"),
                _ => (true, ""),
            };
            ensure!(fits, "the value of the module flag {key:?} must be {expected}");
            forbid!(values.insert(key, value.reference()).is_some(), "the module flag {key:?} is set twice");
        }
        for (key, wanted) in requirements {
            let is_met = values.get(key).is_some_and(|&value| self.same_metadata(value, wanted.reference()));
            ensure!(is_met, "the module flag {key:?} does not have the value that another requires");
        }
        let has = |key: &str| values.contains_key(BStr::new(key));
        let is_moved = self.origin < self.rules
            || self.origin.has(Feature::LinkerOptionsFlag)
            || self.module.named_metadata.iter().any(|named| named.name == "llvm.linker.options");
        forbid!(has("Linker Options") && !is_moved, "\"Linker Options\" now belong in `!llvm.linker.options`");
        let is_half = has("aarch64-elf-pauthabi-platform") != has("aarch64-elf-pauthabi-version");
        forbid!(
            is_half && self.rules.has(Rule::WholePauthAbi),
            "the platform and the version of the pointer authentication ABI go together"
        );
        Ok(())
    }

    fn is_call_graph(&self, edges: Word) -> bool {
        let is_function = |word: Word| {
            let global = self.value(word).and_then(|value| self.global_behind(value));
            word.reference().is_none() || global.is_some_and(|data| data.function().is_some())
        };
        let is_edge = |&edge: &Word| match self.list(edge) {
            Some(&[from, to, count]) => is_function(from) && is_function(to) && self.integer(count).is_some(),
            _ => false,
        };
        self.list(edges).is_some_and(|edges| edges.iter().all(is_edge))
    }
}
