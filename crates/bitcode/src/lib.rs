//! Reads and writes LLVM bitcode without LLVM.
