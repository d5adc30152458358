//! The processors and features that a function is compiled for. An unknown one stops an old back end.

use bstr::{BString, ByteSlice};
use foldhash::HashMap;
use pointee_ir::attribute::AttrListData;
use pointee_ir::{Arch, Attribute, FloatKind, Module, Type};

use crate::Outcome;
use crate::lower::defect::Defect;
use crate::lower::{Lowering, tables};

const FEATURES: &str = "target-features";

/// The levels of x86-64, each with the features that it adds and the processors since LLVM 7 that reach it.
/// Not every front end lists the features that its processor implies, and vectors are passed according to them.
const LEVELS: &[(&str, &str)] = &[
    ("+cx16,+popcnt,+sahf,+sse4.2", "x86-64-v2"),
    (
        "+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe,+xsave",
        "x86-64-v3 alderlake arrowlake arrowlake-s clearwaterforest gracemont grandridge lunarlake meteorlake \
         novalake pantherlake raptorlake sierraforest wildcatlake znver2 znver3",
    ),
    (
        "+avx512bw,+avx512cd,+avx512dq,+avx512f,+avx512vl",
        "x86-64-v4 cascadelake cooperlake diamondrapids emeraldrapids graniterapids graniterapids-d rocketlake \
         sapphirerapids tigerlake znver4 znver5",
    ),
];

/// Replaces or drops what the target does not know among the attributes of a function.
pub(super) fn lower(lowering: &Lowering, attributes: &mut Vec<Attribute>, outcome: &mut Outcome) {
    let (back_end, baseline) = match lowering.triple.arch {
        Arch::X86_64 => ("x86.", "x86-64"),
        Arch::X86 => ("x86.", "i686"),
        Arch::AArch64 => ("aarch64.", "generic"),
        _ => return,
    };
    let knows = |mark: &str, name: &[u8]| {
        tables::PROCESSORS.has(&[back_end.as_bytes(), mark.as_bytes(), name].concat(), lowering.target)
    };
    let mut features = Vec::<BString>::new();
    attributes.retain_mut(|attribute| {
        let Attribute::String { key, value } = attribute else { return true };
        if key == FEATURES {
            for feature in value.split_str(",").filter(|feature| !feature.is_empty()) {
                if knows("+", &feature[1..]) {
                    features.push(feature.into());
                } else {
                    outcome.dropped(feature.to_str_lossy().into_owned());
                }
            }
            return false;
        }
        if (key == "target-cpu" || key == "tune-cpu") && !value.is_empty() && !knows("", value) {
            outcome.lowered(value.to_string());
            if key == "tune-cpu" {
                return false;
            }
            let reached = LEVELS.iter().position(|(_, names)| names.split(' ').any(|name| value == name));
            features.splice(..0, LEVELS[..reached.map_or(0, |level| level + 1)].iter().map(|&(added, _)| added.into()));
            *value = baseline.into();
        }
        true
    });
    if !features.is_empty() {
        attributes.push(Attribute::string(FEATURES, bstr::join(",", features)));
    }
}

/// Before LLVM 10, x86-64 passes `fp128` in vector registers only if MMX is on.
pub(super) fn enable_quad_floats(module: &mut Module, lowering: &Lowering) {
    let is_quad = |index| module.types.float_kind(Type::at(index)) == Some(FloatKind::Fp128);
    if !(lowering.regresses(Defect::QuadNeedsMmx) && (0..module.types.id_bound()).any(is_quad)) {
        return;
    }
    let mut lists = HashMap::default();
    for global in module.order.clone() {
        let Some(old) = module[global].function().filter(|function| function.defined).map(|function| function.attrs)
        else {
            continue;
        };
        let new = *lists.entry(old).or_insert_with(|| {
            let (attrs, list) = (&module.attrs, &module.attrs[old]);
            let features = attrs.string(list.function, FEATURES).into_iter().chain(["+mmx".into()]);
            let function = attrs.with(list.function, Attribute::string(FEATURES, bstr::join(",", features)));
            attrs.list(AttrListData { function, ..list.clone() })
        });
        if let Some(function) = module[global].function_mut() {
            function.attrs = new;
        }
    }
}
