//! Lowered code must compute what LLVM 22 computes, and link with what it compiles.
//!
//! `POINTEE_VERSIONS="8 9 10"` names other targets than each test's own.

mod calls;
mod operations;
mod random;
mod traps;

use std::path::{Path, PathBuf};

use pointee_oracle::{Checked, Llvm, pointee, run};

fn versions(default: &str) -> Vec<u8> {
    let list = std::env::var("POINTEE_VERSIONS").unwrap_or(default.into());
    list.split_whitespace().map(|version| version.parse().expect("a version in POINTEE_VERSIONS")).collect()
}

/// Retypes or converts a module, and has that version of LLVM verify the result.
fn lower(module: &Path, version: u8, format: &str) -> Checked<PathBuf> {
    let output = module.with_extension(format!("{version}.{format}"));
    let command = if version <= 14 { "retype" } else { "convert" };
    run!(pointee!(), command, module, "--llvm", version.to_string(), "-o", &output)?;
    Llvm::get(version).verify(&output)?;
    Ok(output)
}
