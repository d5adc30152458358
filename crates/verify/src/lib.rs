//! Checks that LLVM IR is well formed, without LLVM.
