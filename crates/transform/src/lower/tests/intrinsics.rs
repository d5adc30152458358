//! A call of every intrinsic, for every version. `intrinsics.txt` has what becomes of each; `BLESS=1` rewrites it.

use std::fmt::Write;
use std::{env, fs};

use pointee_ir::intrinsic::Slot;
use pointee_ir::{Intrinsic, Module, Type, Version};
use pointee_text::spell_type;
use rayon::prelude::*;

use super::{lowered, parse};

const TRIPLE: &str = "x86_64-linux";

/// A function that calls an intrinsic, with scalars or vectors of some lane where there is a choice.
fn example(intrinsic: Intrinsic, lane: Type, is_vector: bool) -> Option<Module> {
    let (pool, form) = (parse(TRIPLE, "").unwrap(), intrinsic.form(Version::NEWEST)?);
    let overload = |slot: &Slot| {
        let (lane, is_vector) = match slot {
            Slot::AnyInt => (Type::I32, is_vector),
            Slot::AnyFloat => (Type::FLOAT, is_vector),
            Slot::AnyImm => (Type::I32, false),
            Slot::Any => (lane, is_vector),
            Slot::AnyVector => (lane, true),
            _ => (Type::PTR, *slot == Slot::AnyPtrs),
        };
        if is_vector { pool.types.vector(lane, 8) } else { lane }
    };
    let slots = form.results.iter().chain(form.params());
    let signature =
        form.signature(&pool, &slots.filter(|slot| slot.is_overload()).map(overload).collect::<Vec<_>>())?;
    let (name, signature) = (form.name_for(&pool.types, signature)?, pool.types.signature(signature)?);
    let (mut params, mut arguments) = (Vec::new(), Vec::new());
    for (index, (slot, &ty)) in form.params().iter().zip(&signature.params).enumerate() {
        let param = format!("{} %p{index}", spell_type(&pool, ty));
        arguments.push(match slot {
            Slot::Md if index + 1 == signature.params.len() => "metadata !\"fpexcept.strict\"".into(),
            Slot::Md if name.ends_with(b"cmp.f32") || name.ends_with(b"cmps.f32") => "metadata !\"olt\"".into(),
            Slot::Md => "metadata !\"round.dynamic\"".into(),
            Slot::Token => "token none".into(),
            _ if slot.is_immediate() => format!("{} 1", spell_type(&pool, ty)),
            _ => {
                params.push(param.clone());
                param
            }
        });
    }
    let call = format!("call {} @{name}({})", spell_type(&pool, signature.result), arguments.join(", "));
    parse(TRIPLE, &format!("define void @f({}) {{\n{call}\nret void\n}}", params.join(", "))).ok()
}

/// As `llvm.smin: lowered from 7, kept from 12`.
fn history(intrinsic: Intrinsic) -> Option<String> {
    let choices = [(Type::I32, false), (Type::FLOAT, false), (Type::I1, false), (Type::I32, true), (Type::FLOAT, true)];
    let modules = choices.into_iter().filter_map(|(lane, is_vector)| example(intrinsic, lane, is_vector));
    let module = modules.min_by_key(|module| lowered(module, Version::OLDEST_WRITTEN).is_err())?;
    let (mut line, mut previous) = (format!("{}:", intrinsic.name()), "");
    for version in (Version::OLDEST_WRITTEN.0..=Version::NEWEST.0).map(Version) {
        let is_called =
            |text: &str| intrinsic.form(version).is_some_and(|form| text.contains(&format!("@{}", form.name)));
        let fate = match lowered(&module, version) {
            Ok(text) if is_called(&text) => "kept",
            Ok(_) => "lowered",
            Err(_) => "refused",
        };
        if fate != previous {
            write!(line, "{} {fate} from {}", if previous.is_empty() { "" } else { "," }, version.0).unwrap();
        }
        previous = fate;
    }
    Some(line + "\n")
}

#[test]
fn each_intrinsic_is_kept_lowered_or_refused() {
    let all: Vec<_> = Intrinsic::all().collect();
    let found: String = all.into_par_iter().filter_map(history).collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/lower/tests/intrinsics.txt");
    if env::var_os("BLESS").is_some() {
        fs::write(path, &found).unwrap();
    }
    let expected = fs::read_to_string(path).unwrap();
    for (found, expected) in found.lines().zip(expected.lines()) {
        assert_eq!(found, expected);
    }
    assert_eq!(found.len(), expected.len());
}
