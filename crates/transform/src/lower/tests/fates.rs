use pointee_ir::Version;

use super::{lowered, parse};
use crate::lower::fate::{self, Fate, Row};

/// Lowers a row's example to the versions on either side of the one that began to obey it. The example is the
/// first of some that the verifier allows.
fn check(row: &Row, example: impl Fn(&str) -> Vec<String>) -> Result<(), String> {
    let key = row.key.replace('*', "x");
    let triple = row.machines.last().map_or("unknown".into(), |arch| format!("{arch:?}").to_lowercase());
    let modules = example(&key).into_iter().map(|text| parse(&triple, &text));
    let module = modules.reduce(Result::or).unwrap()?;
    let has_key = |text: &str| text.lines().any(|line| !line.starts_with(';') && line.contains(&format!("\"{key}\"")));
    if !has_key(&lowered(&module, row.since)?) {
        return Err(format!("{} loses it", row.since));
    }
    if row.fate == Fate::Keep {
        return Ok(());
    }
    match (row.fate, lowered(&module, Version(row.since.0 - 1))) {
        (Fate::Hint, Ok(text)) if !has_key(&text) => Ok(()),
        (Fate::Definition | Fate::Contract, Err(refusal)) if refusal.contains(&key) => Ok(()),
        // The file tests show what each becomes.
        (Fate::Restate, _) => Ok(()),
        (fate, result) => Err(format!("its fate is {fate:?}, but the result is {result:?}")),
    }
}

fn check_all(rows: &[Row], example: impl Fn(&str) -> Vec<String>) {
    let faults = rows.iter().filter_map(|row| Some(format!("{}: {}\n", row.key, check(row, &example).err()?)));
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn each_string_attribute_meets_its_fate() {
    check_all(fate::ATTRIBUTES, |key| {
        let example = |value| {
            let attribute = format!("\"{key}\"=\"{value}\"");
            let (on_function, on_call) = match key {
                "aarch64_zt0_undef" => (String::new(), attribute),
                "sign-return-address-key" => (attribute + " \"sign-return-address\"=\"none\"", String::new()),
                _ => (attribute, String::new()),
            };
            format!("define void @f(ptr %p, ...) {on_function} {{\n call void %p() {on_call}\n ret void\n}}")
        };
        ["1", "true", "all", "a_key", "", "ieee,ieee", "printf,1,2,f,f", "_ZGV_LLVM_N2v_f(f)"].map(example).into()
    });
}

#[test]
fn each_module_flag_meets_its_fate() {
    check_all(fate::FLAGS, |key| {
        let flag = |value| {
            format!("!llvm.linker.options = !{{}}\n!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{key}\", {value}}}")
        };
        ["i32 1", "!{}"].map(flag).into()
    });
}
