//! Pointee types, allocations and provenance in LLVM IR.
