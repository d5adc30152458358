//! Lowered code must compute what LLVM 22 computes, and link with what it compiles.
//!
//! `POINTEE_VERSIONS="8 9 10"` names other targets than each test's own.

mod calls;
mod machine;
mod operations;
mod random;
mod traps;

fn versions(default: &str) -> Vec<u8> {
    let list = std::env::var("POINTEE_VERSIONS").unwrap_or(default.into());
    list.split_whitespace().map(|version| version.parse().expect("a version in POINTEE_VERSIONS")).collect()
}
