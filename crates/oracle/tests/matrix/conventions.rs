//! Where each argument and result travels, read off the machine code. This needs no machine to run on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use pointee_oracle::{Checked, MACHINES, Machine, Scratch, check_all, compare, run};

use crate::trial::{self, Verdict};
use crate::{VERSIONS, is_chosen};

const TYPES: &[&str] = &[
    "i8 signext",
    "i64",
    "i128",
    "float",
    "double",
    "fp128",
    "half",
    "bfloat",
    "<2 x half>",
    "<4 x float>",
    "<8 x i32>",
    "[2 x float]",
    "{ i64, i64, i64, i64 }",
];

/// What comes before the argument: enough integers or floats to fill some or all of the registers.
const BEFORE: &[(&str, usize)] = &[
    ("i32", 0),
    ("i32", 1),
    ("i32", 3),
    ("i32", 4),
    ("i32", 5),
    ("i32", 7),
    ("i32", 9),
    ("double", 7),
    ("double", 17),
];

/// What LLVM 22 itself cannot compile: a machine and a type.
const UNSUPPORTED: &[(&str, &str)] = &[("ppc64le", "bfloat"), ("s390x", "bfloat"), ("windows-x86", "<2 x half>")];

/// Functions that each use one parameter, or return a value. They have the attributes that clang gives the machine.
fn functions(machine: &Machine, spelled: &str, scratch: &Scratch) -> Checked<String> {
    let model =
        run(machine.clang().args(["-O2", "-S", "-emit-llvm", "-o-"]).arg(scratch.write("f.c", "void f(void) {}")))?;
    let is_shared = |line: &&str| line.starts_with("target ") || line.starts_with('!');
    let mut text: String = model.lines().filter(is_shared).map(|line| format!("{line}\n")).collect();
    let attributes = model.lines().find(|line| line.starts_with("attributes #0")).ok_or("clang gave no attributes")?;
    text += &format!("attributes #0 = {{ nounwind {}\n", &attributes[attributes.find('"').ok_or("no strings")?..]);
    text += "@sink = internal global [64 x i8] zeroinitializer, align 64\n";
    let ty = spelled.trim_end_matches(" signext");
    text += &format!("define {ty} @result() #0 {{\n%v = load volatile {ty}, ptr @sink\nret {ty} %v\n}}\n");
    // A result that is too large for the registers goes through a hidden first parameter.
    for (result, name) in [("void", "plain"), ("[9 x i64]", "hidden")] {
        for &(filler, count) in BEFORE {
            let params = format!("{}{spelled} %own, i32 %next, float %last", format!("{filler}, ").repeat(count));
            let ending = if result == "void" { "ret void".into() } else { format!("ret {result} zeroinitializer") };
            for (used, ty) in [("own", ty), ("next", "i32"), ("last", "float")] {
                text += &format!(
                    "define {result} @{name}_{count}_{filler}_{used}({params}) #0 {{\n\
                     store volatile {ty} %{used}, ptr @sink\n{ending}\n}}\n"
                );
            }
        }
    }
    Ok(text)
}

/// One name for all widths of a register: `di` for `$edi` and `$rdi`, and `v0` for AArch64's `$h0` and `$d0`.
fn register(machine: &Machine, name: &str) -> String {
    let number = name.trim_matches(char::is_alphabetic);
    match (machine.triple.split('-').next().unwrap_or_default(), name.as_bytes()) {
        ("aarch64" | "arm64", [b'w' | b'x', ..]) => format!("x{number}"),
        ("aarch64" | "arm64", _) => format!("v{number}"),
        ("x86_64" | "i686", [b'r', b'0'..=b'9', ..]) => format!("r{number}"),
        ("x86_64" | "i686", [b'r' | b'e', b'a'..=b'd', b'x'])
        | ("x86_64" | "i686", [b'r' | b'e', b's' | b'd', b'i']) => name[1..].into(),
        ("x86_64" | "i686", [letter @ b'a'..=b'd', b'l']) => format!("{}x", char::from(*letter)),
        ("riscv64" | "s390x", [sort, ..]) => format!(
            "{}{}",
            char::from(*sort),
            name[1..].split(|it: char| !it.is_ascii_digit()).next().unwrap_or_default()
        ),
        _ => name.into(),
    }
}

/// For each function, a line with the registers that it reads or returns, and the lowest place on the stack.
fn places(machine: &Machine, module: &Path, version: u8) -> Checked<String> {
    let stop = if version < 9 { "-stop-after=expand-isel-pseudos" } else { "-stop-after=finalize-isel" };
    let listing = run(machine.llc(version, "-O1").args([stop, "-o", "-"]).arg(module))?;
    let mut lines = String::new();
    for function in listing.split("\nname:").skip(1) {
        let (header, body) = function.split_once("\nbody:").ok_or("a function has no body")?;
        let name = header.lines().next().unwrap_or_default().trim();
        let field = |line: &str, key: &str| line.split(key).nth(1)?.split(',').next()?.trim().parse::<i64>().ok();
        let fixed =
            header.split("\nfixedStack:").nth(1).and_then(|rest| rest.split("\nstack:").next()).unwrap_or_default();
        let offsets: BTreeMap<_, _> =
            fixed.lines().filter_map(|line| field(line, "id:").zip(field(line, "offset:"))).collect();
        let slots = body
            .split("%fixed-stack.")
            .skip(1)
            .filter_map(|rest| rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok());
        let lowest = slots.map(|slot: i64| offsets[&slot]).min();
        let line = match name {
            "result" => body.lines().rfind(|line| line.starts_with("    ")),
            _ => body.lines().find(|line| line.contains("liveins:")),
        };
        let names = line.unwrap_or_default().split('$').skip(1).filter_map(|rest| rest.split([',', ' ']).next());
        let is_argument =
            |name: &&str| name.contains(char::is_numeric) || name.len() <= 3 && !matches!(*name, "lr" | "rm" | "sp");
        let registers: BTreeSet<_> = names.filter(is_argument).map(|name| register(machine, name)).collect();
        lines += &format!("{name}: {registers:?} {lowest:?}\n");
    }
    Ok(lines)
}

#[test]
fn arguments_and_results_travel_as_under_llvm_22() {
    // WebAssembly has no registers, and its linker compares signatures.
    let machines = MACHINES.iter().filter(|machine| machine.name != "wasm32");
    let mut groups = Vec::new();
    for &machine in machines {
        for &ty in TYPES.iter().filter(|&&ty| !UNSUPPORTED.contains(&(machine.name, ty))) {
            let is_wanted =
                |version: &u8| is_chosen(&format!("conventions {} [{ty}] llvm-{version}", machine.name), 12);
            let versions: Vec<_> = VERSIONS.filter(|&version| version >= machine.since).filter(is_wanted).collect();
            groups.extend((!versions.is_empty()).then_some((machine, ty, versions)));
        }
    }
    if groups.is_empty() && std::env::var("POINTEE_MATRIX").is_ok() {
        return;
    }
    let name = |(machine, ty, _): &(&Machine, &str, _)| format!("`{ty}` on {}", machine.name);
    check_all(&groups, name, |(machine, ty, versions), scratch| {
        let module = scratch.write("input.ll", functions(machine, ty, scratch)?);
        let expected = places(machine, &module, 22)?;
        let mut faults = Vec::new();
        for &version in versions {
            let lowered = scratch.path("lowered.ll");
            match trial::lower(&module, version, &lowered)? {
                Verdict::Refused(_) => println!("refused: `{ty}` on {} under LLVM {version}", machine.name),
                Verdict::Same => {
                    let compared = places(machine, &lowered, version).and_then(|found| compare(&expected, &found));
                    faults.extend(compared.err().map(|cause| format!("LLVM {version}: {cause}")));
                }
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
    });
}
