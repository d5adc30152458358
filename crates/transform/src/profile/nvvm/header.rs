//! The triple, data layout and version that libnvvm looks for.

use bstr::ByteSlice;
use pointee_ir::{DataLayout, Module, Triple, Type};

use crate::{Action, Obstacle, Outcome};

const DATA_LAYOUT: &str = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64";

pub(super) fn adapt(module: &mut Module, outcome: &mut Outcome) {
    match module.triple.text().split_str("-").nth(2).unwrap_or_default() {
        b"cuda" => {}
        b"" | b"unknown" => {
            module.triple = Triple::parse("nvptx64-nvidia-cuda");
            outcome.count(Action::Restated.phrase("the triple"), 1);
        }
        _ => {
            let triple = module.triple.text();
            return outcome.refuse(Obstacle::in_module(format!("the triple {triple:?}: libnvvm takes only CUDA")));
        }
    }
    // `llc` too puts the device's layout in place of the module's.
    if !module.data_layout().states("i128:128")
        && let Ok(layout) = DataLayout::parse(DATA_LAYOUT.as_bytes())
    {
        module.set_data_layout(layout);
        outcome.count(Action::Restated.phrase("the data layout"), 1);
    }
    let version = [2, 0].map(|number| module.metadata.add_value(module.int(Type::I32, number)));
    let version = module.metadata.add_tuple(version);
    *module.named_nodes_mut("nvvmir.version") = vec![version];
}
