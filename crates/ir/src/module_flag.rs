//! The entries of `!llvm.module.flags`.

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
