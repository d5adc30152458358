//! Calls between lowered code and code that LLVM 22 compiled, with the types whose passing has changed.

use pointee_oracle::{AARCH64, Machine, Scratch, X86_64, check_all, compare};

use crate::lower;

/// Each type with the integer of its width.
const TYPES: &[(&str, &str)] = &[
    ("i128", "i128"),
    ("i64", "i64"),
    ("i128", "i128"),
    ("i32", "i32"),
    ("half", "i16"),
    ("bfloat", "i16"),
    ("double", "i64"),
    ("<2 x half>", "i32"),
    ("<4 x half>", "i64"),
    ("fp128", "i128"),
    ("i64", "i64"),
    ("<8 x half>", "i128"),
];

/// Signatures as places in [`TYPES`]: each type after each number of integers, and then mixtures.
fn signatures() -> Vec<Vec<usize>> {
    let after_integers = (0..10).flat_map(|count| [0, 4].map(|ty| [vec![1; count], vec![ty, 1, ty]].concat()));
    let mut state = 1u32;
    let mut next = move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) as usize
    };
    after_integers.chain((0..40).map(|_| (0..1 + next() % 24).map(|_| next() % TYPES.len()).collect())).collect()
}

fn print(name: &str, (ty, bits): (&str, &str), label: usize) -> String {
    let extension = if bits == "i128" { "bitcast" } else { "zext" };
    format!(
        "%{name}.bits = bitcast {ty} %{name} to {bits}\n%{name}.wide = {extension} {bits} %{name}.bits to i128\n\
         %{name}.top = lshr i128 %{name}.wide, 64\n%{name}.high = trunc i128 %{name}.top to i64\n\
         %{name}.low = trunc i128 %{name}.wide to i64\n\
         call i32 (ptr, ...) @printf(ptr @format, i32 {label}, i64 %{name}.high, i64 %{name}.low)\n"
    )
}

/// The callers and the callees. Each callee prints its arguments and returns its last. Half the calls are `invoke`s.
fn modules() -> [String; 2] {
    let prelude = "@format = private constant [12 x i8] c\"%d %lx %lx\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\n";
    let (mut declarations, mut calls, mut callees) = (String::new(), String::new(), String::new());
    for (number, signature) in signatures().into_iter().enumerate() {
        let types: Vec<_> = signature.iter().map(|&place| TYPES[place]).collect();
        let list = |spell: &dyn Fn(usize, &str, &str) -> String| {
            types.iter().enumerate().map(|(index, (ty, bits))| spell(index, ty, bits)).collect::<Vec<_>>()
        };
        let (last, result) = (types.len() - 1, types[types.len() - 1]);
        let head = format!("{} @f{number}({})", result.0, list(&|index, ty, _| format!("{ty} %p{index}")).join(", "));
        let prints = list(&|index, ty, bits| print(&format!("p{index}"), (ty, bits), number)).concat();
        callees += &format!("define {head} {{\n{prints}ret {} %p{last}\n}}\n", result.0);
        declarations += &format!("declare {head}\n");

        let arguments = list(&|index, ty, bits| {
            let pattern = 0x3141_5926_5358_9793_2384_6264_3383_2795_u128 + (index as u128) * 0x0001_0000_0000_0001_0001;
            let width: u32 = bits[1..].parse().expect("a width");
            format!("{ty} bitcast ({bits} {} to {ty})", pattern & u128::MAX >> (128 - width))
        });
        let call = format!("{} @f{number}({})", result.0, arguments.join(", "));
        calls += &match number % 2 {
            0 => format!("%r{number} = call {call}\n"),
            _ => format!("%r{number} = invoke {call} to label %after{number} unwind label %caught\nafter{number}:\n"),
        };
        calls += &print(&format!("r{number}"), result, number);
    }
    let main = format!(
        "declare i32 @__gxx_personality_v0(...)\ndefine i32 @main() personality ptr @__gxx_personality_v0 {{\n\
         {calls}ret i32 0\ncaught:\nlandingpad {{ ptr, i32 }} cleanup\nret i32 1\n}}\n"
    );
    [format!("{prelude}{declarations}{main}"), format!("{prelude}{callees}")]
}

fn check(machine: &Machine) {
    let shared = Scratch::default();
    let runtime = machine.compile_c("runtime.c", &shared).unwrap();
    let [callers, callees] = modules();
    let modules = [("callers.ll", callers), ("callees.ll", callees)]
        .map(|(name, text)| machine.assemble(&shared.write(name, text)).unwrap());
    let new = modules.each_ref().map(|module| machine.compile(module, 22, "-O1").unwrap());
    let expected = machine.execute(&[&new[0], &new[1], &runtime], &[], &shared).unwrap();
    let cases: Vec<_> = crate::versions("7 14").into_iter().flat_map(|version| [(version, 0), (version, 1)]).collect();
    check_all(
        &cases,
        |(version, side)| format!("{} for LLVM {version}", ["callers", "callees"][*side]),
        |&(version, side), scratch| {
            let old = machine.compile(&lower(&modules[side], version, "ll")?, version, "-O1")?;
            compare(&expected, &machine.execute(&[&old, &new[1 - side], &runtime], &[], scratch)?)
        },
    );
}

#[test]
fn on_x86_64() {
    check(&X86_64);
}

#[test]
fn on_aarch64() {
    check(&AARCH64);
}
