//! What LLVM now says in attributes, and older back ends for NVPTX read only from `!nvvm.annotations`.

use bstr::ByteSlice;
use pointee_ir::attribute::Places;
use pointee_ir::{AttrKind, AttrSet, Feature, Global, Md, Module, Type};

use crate::attribute_lists::edit_lists;
use crate::lower::Lowering;
use crate::{Action, Obstacle, Outcome};

/// Each function attribute, with the annotation for each of its comma-separated numbers.
const LAUNCH_BOUNDS: &[(&str, &[&str])] = &[
    ("nvvm.maxntid", &["maxntidx", "maxntidy", "maxntidz"]),
    ("nvvm.reqntid", &["reqntidx", "reqntidy", "reqntidz"]),
    ("nvvm.cluster_dim", &["cluster_dim_x", "cluster_dim_y", "cluster_dim_z"]),
    ("nvvm.minctasm", &["minctasm"]),
    ("nvvm.maxnreg", &["maxnreg"]),
    ("nvvm.maxclusterrank", &["cluster_max_blocks"]),
];

pub(super) fn annotate(module: &mut Module, lowering: &Lowering, outcome: &mut Outcome) {
    if !lowering.triple.arch.is_nvptx() || !lowering.predates(Feature::NvvmAttributes) {
        return;
    }
    let mut nodes = Vec::new();
    for global in module.order.clone() {
        let Some(list) = module[global].function().map(|function| module.attrs[function.attrs].clone()) else {
            continue;
        };
        for &(attribute, keys) in LAUNCH_BOUNDS {
            let Some(text) = module.attrs.string(list.function, attribute) else { continue };
            let numbers: Option<Vec<u32>> =
                text.split_str(",").map(|part| part.to_str().ok()?.trim().parse().ok()).collect();
            let Some(numbers) = numbers.filter(|numbers| numbers.len() <= keys.len()) else {
                let construct = format!("`\"{attribute}\"={text:?}`: it is not a list of up to {} numbers", keys.len());
                outcome.refuse(Obstacle::at(module, global, None, construct));
                continue;
            };
            for (key, number) in keys.iter().zip(numbers) {
                let number = int(module, number.into());
                nodes.push(annotation(module, global, key, number));
            }
        }

        // Both of these count the result as 0 and parameters from 1.
        let places = || [list.result].into_iter().chain(list.params.iter().copied()).zip(0..);
        for (set, place) in places() {
            if let Some(bytes) = module.attrs.int(set, AttrKind::AlignStack) {
                let number = int(module, place << 16 | bytes);
                nodes.push(annotation(module, global, "align", number));
            }
        }
        let is_constant = |&(set, _): &(AttrSet, u64)| module.attrs.string(set, "nvvm.grid_constant").is_some();
        let constants: Vec<_> = places().filter(is_constant).collect();
        if !constants.is_empty() {
            let places: Vec<_> = constants.into_iter().map(|(_, place)| int(module, place)).collect();
            let places = module.metadata.add_tuple(places);
            nodes.push(annotation(module, global, "grid_constant", places));
        }
    }
    if !nodes.is_empty() {
        outcome.count(Action::Restated.phrase("an attribute as `!nvvm.annotations`"), nodes.len());
        module.named_nodes_mut("nvvm.annotations").extend(nodes);
        edit_lists(module, |module, bearer| {
            // An indirect call has no annotation to go by.
            if bearer.call.is_some_and(|call| call.callee.as_global().is_none()) {
                return bearer.list;
            }
            let attrs = &module.attrs;
            attrs.map_sets(bearer.list, |place, set| {
                if place == Places::FUNCTION { set } else { attrs.without(set, AttrKind::AlignStack) }
            })
        });
    }
}

fn int(module: &mut Module, number: u64) -> Md {
    module.metadata.add_value(module.int(Type::I32, number as i64))
}

fn annotation(module: &mut Module, function: Global, key: &str, value: Md) -> Md {
    let elements = [module.metadata.add_value(function.into()), module.metadata.add_string(key), value];
    module.metadata.add_tuple(elements)
}
