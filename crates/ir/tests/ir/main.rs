//! Tests of the IR core through its public interface.

mod constants;
mod dominators;
mod editing;
mod layout;
mod metadata;

use pointee_ir::{DataLayout, Dialect, Module, Version};

fn module(version: u8, data_layout: &str) -> Module {
    let mut module = Module::new(Dialect::of(Version(version)));
    module.set_data_layout(DataLayout::parse(data_layout.as_bytes()).unwrap());
    module
}
