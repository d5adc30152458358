//! The parts of a data layout that the target does not parse or does not obey.

use bstr::{BString, ByteSlice};
use pointee_ir::{DataLayout, Module, Version};

use super::platform::Arch;
use super::report::Report;
use super::{Lowering, abi};
use crate::Obstacle;

/// Adds what LLVM assumes of x86-64 where text does not state it. Returns whether there was no layout at all.
pub(super) fn complete(module: &mut Module, lowering: &Lowering) -> bool {
    let text = module.data_layout().text();
    if lowering.platform.arch != Arch::X86_64 || !lowering.crosses(18) || text.contains_str("i128:") {
        return false;
    }
    let is_unstated = text.is_empty();
    let stated: &[u8] = if is_unstated { b"i64:64-f80:128" } else { text };
    if let Ok(layout) = DataLayout::parse(&[stated, b"-i128:128"].concat()) {
        module.set_data_layout(layout);
    }
    is_unstated
}

pub(super) fn lower(module: &mut Module, lowering: &Lowering, report: &mut Report) {
    let target = lowering.target;
    let mut specs = Vec::<BString>::new();
    let mut realigns = false;
    for spec in module.data_layout().text().split_str("-") {
        let refusal = |since| {
            Obstacle::in_module(lowering.needs(format_args!("the data layout `{}`", spec.as_bstr()), Version(since)))
        };
        match spec {
            [b'F', ..] if target < 9 => report.tally.dropped("F in the data layout"),
            [b'G', ..] if target < 12 => report.tally.dropped("G in the data layout"),
            b"m:a" if target < 11 => report.obstacles.push(refusal(11)),
            b"m:l" if target < 14 => report.obstacles.push(refusal(14)),
            [b'p', b'e', ..] | [b'p', b'u', b'e', ..] if target < 22 => report.obstacles.push(refusal(22)),
            [b'p', ..] if target < 14 && !has_whole_bytes(spec) => report.obstacles.push(refusal(14)),
            [b'p', rest @ ..] if target < 23 => {
                let (head, sizes) = rest.split_once_str(":").unwrap_or_default();
                let space = head.split_str("(").next().unwrap_or_default();
                match space.strip_prefix(b"u").filter(|_| target < 22) {
                    Some(space) => specs.push([b"p", space, b":", sizes, b"-ni:", space].concat().into()),
                    None => specs.push([b"p", space, b":", sizes].concat().into()),
                }
            }
            _ if obeyed_since(spec, lowering.platform.arch).is_some_and(|since| lowering.crosses(since)) => {
                realigns = true
            }
            _ => specs.push(spec.into()),
        }
    }
    let text = bstr::join("-", specs);
    if text != module.data_layout().text().as_bytes()
        && let Ok(layout) = DataLayout::parse(&text)
    {
        if realigns { abi::keep_offsets(module, lowering, layout, report) } else { module.set_data_layout(layout) }
    }
}

fn has_whole_bytes(spec: &[u8]) -> bool {
    spec.split_str(":").skip(1).filter_map(|bits| bits.to_str().ok()?.parse::<u32>().ok()).all(|bits| bits % 8 == 0)
}

/// Tools put their back end's layout in place of the module's. This is when a back end's got a specification.
fn obeyed_since(spec: &[u8], arch: Arch) -> Option<u8> {
    match (spec, arch) {
        (b"i128:128", Arch::X86 | Arch::X86_64) => Some(18),
        (b"i128:128", Arch::LateAligned) => Some(20),
        (b"i256:256", Arch::Nvptx) => Some(22),
        _ => None,
    }
}
