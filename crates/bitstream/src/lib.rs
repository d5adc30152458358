//! The container format of LLVM bitcode: blocks, abbreviations and records.
