//! A module that is written and read back is the same, and a damaged one is an error or still safe to use.

mod common;
mod modules;

use std::fmt::Write;
use std::sync::LazyLock;

use common::{assemble, parse, print, read, seeded};
use modules::{MODULES, text_for};
use pointee_ir::Version;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

fn write(module: &pointee_ir::Module) -> Result<Vec<u8>, pointee_bitcode::Error> {
    pointee_bitcode::write(module).map(|pieces| pieces.concat())
}

/// The lines of a module's text, but for the order of its structs and comdats, which bitcode does not keep.
fn lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_by_key(|line| line.starts_with(['%', '$']).then_some(*line));
    lines
}

fn assert_round_trip(text: &str, version: u8) {
    let original = parse(text, version);
    let bytes = write(&original).unwrap();
    let copy = read(&bytes).unwrap();
    assert_eq!(copy.dialect, original.dialect);
    for (ours, theirs) in lines(&print(&copy)).iter().zip(lines(&print(&original))) {
        assert_eq!(*ours, theirs, "LLVM {version}");
    }
    assert_eq!(print(&copy).len(), print(&original).len());
}

#[test]
fn every_record_of_every_version_comes_back() {
    for version in Version::OLDEST_WRITTEN.0..=Version::NEWEST.0 {
        MODULES.iter().for_each(|(_, module)| assert_round_trip(&text_for(module, version), version));
    }
}

#[test]
fn threads_change_nothing() {
    let mut text = String::new();
    for n in 0..2000 {
        let body = format!("%a = add i{0} %x, {n}, !k{1} !{{!\"{n}\"}}\n ret i{0} %a", n % 50 + 14, n % 7);
        writeln!(text, "define i{0} @f{n}(i{0} %x) \"n\"=\"{n}\" {{\n {body}\n}}", n % 50 + 14).unwrap();
    }
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| write(&read(&assemble(&text, 22)).unwrap()).unwrap())
    };
    assert!(on(1) == on(4));
    assert_round_trip(&text, 22);
}

#[test]
fn long_chains_need_no_stack() {
    let mut text = String::from("@g = external global %s0\n!list = !{!0}\n%s20000 = type {}\n!20000 = !{}\n");
    for n in 0..20000 {
        writeln!(text, "%s{n} = type {{ %s{0}* }}\n!{n} = !{{!{0}}}", n + 1).unwrap();
    }
    assert_round_trip(&text, 14);
}

#[test]
fn a_splat_is_spelled_out_where_the_dialect_has_no_record_for_it() {
    let mut module = parse(
        "@a = global <2 x i8> splat (i8 5)\ndeclare void @g(<vscale x 2 x i8>)\ndefine void @f() {\n call void @g(<vscale x 2 x i8> splat (i8 5))\n ret void\n}",
        22,
    );
    module.dialect.version = Version(16);
    let text = print(&read(&write(&module).unwrap()).unwrap());
    assert!(text.contains("<i8 5, i8 5>") && text.contains("shufflevector (<vscale x 2 x i8> insertelement"), "{text}");
}

#[test]
fn constants_that_have_no_record_are_folded() {
    let inserted = "{ i8, [2 x i8*] } insertvalue ({ i8, [2 x i8*] } zeroinitializer, i8* @a, 1, 1)";
    let source = format!(
        "@a = global i8 0\n@b = global {inserted}\n@c = global i8* extractvalue ({inserted}, 1, 1)\n@d = global [0 x i8] []"
    );
    let text = print(&read(&assemble(&source, 14)).unwrap());
    for expected in ["{ i8 0, [2 x i8*] [i8* null, i8* @a] }", "i8* bitcast (i8* @a to i8*)", "[0 x i8] undef"] {
        assert!(text.contains(expected), "no `{expected}` in\n{text}");
    }
}

#[test]
fn a_field_that_the_dialect_lacks_is_refused() {
    let mut module = parse("!n = !{!0}\n!0 = !DIBasicType(name: \"a\", num_extra_inhabitants: 1)", 22);
    module.dialect.version = Version(19);
    let message = "cannot write bitcode: a DIBasicType of LLVM 19 has no `num_extra_inhabitants`";
    assert_eq!(write(&module).unwrap_err().to_string(), message);
}

#[test]
fn an_attribute_with_a_zero_byte_is_refused() {
    let error = write(&parse(r#"declare void @f() "key"="a\00b""#, 22)).unwrap_err();
    assert_eq!(error.to_string(), "cannot write bitcode: the attribute \"key\" holds a zero byte, which would end it");
}

/// A function whose blocks are written in any order, so that operands refer forward as well as back.
fn function() -> impl Strategy<Value = String> {
    let steps = vec((0..4usize, any::<Index>(), any::<i128>(), 0..128u32), 1..12);
    let shuffled = (1..130u32, steps).prop_flat_map(|(bits, steps)| {
        let block = |(n, (op, earlier, number, shift)): (usize, (usize, Index, i128, u32))| {
            let op = ["add nsw", "udiv exact", "xor", "shl nuw"][op];
            let (earlier, number) = (earlier.index(n + 1), number >> shift >> 128u32.saturating_sub(bits));
            let (next, value) = (n + 1, format!("{op} i{bits} %v{earlier}, {number}"));
            format!("b{n}:\n %v{next} = {value}, !size !{{i{bits} {number}}}\n br label %b{next}\n")
        };
        let mut blocks: Vec<_> = steps.into_iter().enumerate().map(block).collect();
        blocks.push(format!("b{0}:\n ret i{bits} %v{0}\n", blocks.len()));
        (Just(bits), Just(blocks).prop_shuffle())
    });
    shuffled
        .prop_map(|(bits, blocks)| format!("define i{bits} @f(i{bits} %v0) {{\n br label %b0\n{}}}", blocks.concat()))
}

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let of_version = |version| MODULES.map(|(_, module)| assemble(&text_for(module, version), version));
    [7, 14, 23].into_iter().flat_map(of_version).collect()
});

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_function_comes_back(text in function(), version in 7..=23u8) {
        assert_round_trip(&text, version);
    }

    #[test]
    fn a_module_that_is_cut_short_is_an_error(sample: Index, end: Index) {
        let bytes = sample.get(&SAMPLES);
        // The last bytes may be the string table of a module that has no names to look up there.
        let error = read(&bytes[..end.index(bytes.len() - 32)]).err();
        prop_assert!(error.is_some());
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_damaged_module_that_verifies_can_be_written_and_read(sample: Index, at: Index, bit in 0..8) {
        let mut bytes = sample.get(&SAMPLES).clone();
        *at.get_mut(&mut bytes) ^= 1u8 << bit;
        if let Ok(module) = read(&bytes) {
            print(&module);
            if pointee_verify::verify_as_written(&module).is_ok() && let Ok(bytes) = write(&module) {
                prop_assert!(read(&bytes).is_ok());
            }
        }
    }
}
