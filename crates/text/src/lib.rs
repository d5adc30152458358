//! Parses and prints LLVM's textual IR without LLVM.
