//! What the tests share.

#![allow(dead_code, reason = "each test uses a part")]

use pointee_bitcode::{Error, units};
use pointee_ir::{Module, Version};
use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn parse(text: &str, version: u8) -> Module {
    let parsed = pointee_text::parse(text.as_bytes(), Some(Version(version)));
    parsed.unwrap_or_else(|error| panic!("LLVM {version}: {} at {:?}", error.message, &text[error.span.clone()]))
}

pub fn print(module: &Module) -> String {
    let mut text = Vec::new();
    pointee_text::print(module, &mut text).unwrap();
    String::from_utf8_lossy(&text).into()
}

pub fn assemble(text: &str, version: u8) -> Vec<u8> {
    pointee_bitcode::write(&parse(text, version)).unwrap().concat()
}

/// The first module of an input.
pub fn read(bytes: &[u8]) -> Result<Module, Error> {
    units(bytes)?[0].read()
}

pub fn error_of(bytes: &[u8]) -> String {
    read(bytes).err().expect("an error").to_string()
}
