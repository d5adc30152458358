//! Tests of the parser and the printer.

mod dialects;
mod errors;
mod layout;
mod literals;
mod spelling;

use pointee_ir::{Module, Version};
use proptest::test_runner::{Config, RngSeed};

/// Modules that between them use all of the grammar, just as the printer spells them.
const MODULES: [&str; 2] = [include_str!("modules/opaque.ll"), include_str!("modules/typed.ll")];

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn parse(text: impl AsRef<[u8]>) -> Module {
    let text = text.as_ref();
    pointee_text::parse(text, None).unwrap_or_else(|error| panic!("{error:?} in\n{}", String::from_utf8_lossy(text)))
}

fn print(module: &Module) -> String {
    let mut text = Vec::new();
    pointee_text::print(module, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// A module as another version spells it.
fn respell(text: &str, version: u8) -> String {
    let mut module = parse(text);
    module.dialect.version = Version(version);
    print(&module)
}
