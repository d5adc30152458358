//! Retypes, lowers and upgrades LLVM IR.
