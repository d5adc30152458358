//! The entries of `!llvm.module.flags`.

use bstr::BStr;

use crate::{Md, Module, Type, Vocabulary};

vocabulary! {
    /// How the linker merges two flags with one key. The code is the flag's first element.
    pub enum FlagBehavior {
        Error = "error" 1,
        Warning = "warning" 2,
        Require = "require" 3,
        Override = "override" 4,
        Append = "append" 5,
        AppendUnique = "append_unique" 6,
        Max = "max" 7 since 5,
        Min = "min" 8 since 15,
    }
}

/// `!{i32 behavior, !"key", value}`
#[derive(Clone, Copy)]
pub struct ModuleFlag<'a> {
    pub node: Md,
    pub behavior: FlagBehavior,
    pub key: &'a BStr,
    pub value: Md,
}

impl ModuleFlag<'_> {
    /// The named metadata that lists the flags.
    pub const LIST: &'static str = "llvm.module.flags";
}

impl Module {
    /// The flags that are well formed, which in a valid module are all.
    pub fn flags(&self) -> impl Iterator<Item = ModuleFlag<'_>> {
        self.named_nodes(ModuleFlag::LIST).iter().filter_map(|&node| self.flag_at(node))
    }

    pub fn flag_at(&self, node: Md) -> Option<ModuleFlag<'_>> {
        let element = |index| self.metadata.node(node)?.element(index);
        let behavior = FlagBehavior::from_code(self.metadata_int(element(0)?)?)?;
        Some(ModuleFlag { node, behavior, key: self.metadata.string(element(1)?)?, value: element(2)? })
    }

    /// The value of the flag with a key.
    pub fn flag(&self, key: &str) -> Option<Md> {
        self.flags().find(|flag| flag.key == key).map(|flag| flag.value)
    }

    pub fn flag_int(&self, key: &str) -> Option<u64> {
        self.metadata_int(self.flag(key)?)
    }

    /// A node for a flag, which is not listed yet.
    pub fn make_flag(&mut self, behavior: FlagBehavior, key: &[u8], value: Md) -> Md {
        let behavior = self.metadata.add_value(self.int(Type::I32, behavior.code().into()));
        let key = self.metadata.add_string(key);
        self.metadata.add_tuple([behavior, key, value])
    }
}
