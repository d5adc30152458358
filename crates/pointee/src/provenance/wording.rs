//! Each finding in words.

use pointee_analysis::provenance::{Fate, Problem};
use pointee_ir::Value;

use super::Kind;

const FATES: [(Fate, &str); 7] = [
    (Fate::POINTER, "becomes a pointer again"),
    (Fate::STORED, "is stored in memory out of sight"),
    (Fate::PASSED, "is passed to code out of sight"),
    (Fate::RETURNED, "is returned to callers out of sight"),
    (Fate::STEERS, "decides which pointer is made from an integer"),
    (Fate::EMBEDDED, "is part of a constant"),
    (Fate::RELIED_ON, "may be what lets the result of a ptrtoaddr become a pointer"),
];

pub(super) fn describe(problem: &Problem, spell: impl Fn(Value) -> String) -> (Kind, String) {
    match *problem {
        Problem::Exposes { pointer, fate } => {
            let pointer = spell(pointer);
            let message = match FATES.iter().find(|&&(flag, _)| fate.contains(flag)) {
                Some((_, fate)) => format!("exposes {pointer}, and the integer {fate}"),
                None => format!("exposes {pointer}, and needs more of it than a stable address"),
            };
            (Kind::Exposes, message)
        }
        Problem::NeedNotExpose { pointer } => {
            (Kind::NeedNotExpose, format!("needs only the address of {}, so ptrtoaddr would do", spell(pointer)))
        }
        Problem::RoundTrip(ref origins) => {
            let (count, more) = (origins.casts.len(), if origins.more { "more than " } else { "" });
            let casts = if count == 1 { "a cast".into() } else { format!("{more}{count} casts") };
            let outside = if origins.outside { ", or from out of sight" } else { "" };
            (Kind::RoundTrip, format!("makes a pointer of an integer that may come from {casts}{outside}"))
        }
        Problem::FromInteger { outside } => {
            let integer = if outside { "an integer from out of sight" } else { "a plain integer" };
            (Kind::FromInteger, format!("makes a pointer of {integer}"))
        }
        Problem::Truncated { pointer, kept, address_bits, becomes_pointer } => {
            let then = if becomes_pointer { ", and the integer becomes a pointer again" } else { "" };
            (Kind::Truncated, format!("keeps {kept} of the {address_bits} address bits of {}{then}", spell(pointer)))
        }
        Problem::UnrelatedDifference(difference) => {
            let (left, right) = (spell(difference.left), spell(difference.right));
            (Kind::UnrelatedDifference, format!("subtracts {right} from {left}, which point into different objects"))
        }
        Problem::LosesBits { space, kept, pointer } => {
            let state = if pointer.external_state { " and none of the external state" } else { "" };
            let bits = pointer.bits;
            (Kind::LosesBits, format!("carries {kept} of the {bits} bits{state} of a pointer in address space {space}"))
        }
        Problem::Unstable { space } => {
            (Kind::Unstable, format!("relies on the bits of a pointer in address space {space}, which may change"))
        }
    }
}
