//! Gives LLVM's opaque pointers their types back.
