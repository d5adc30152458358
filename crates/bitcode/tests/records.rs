//! Records that the writer never makes: those of old and future versions, and invalid ones.

mod common;

use common::{error_of, print, read};
use pointee_bitstream::{BlockInfo, Writer};
use pointee_ir::limits::MAX_NESTING;

type Records<'a> = &'a [(u32, &'a [u64])];

const ATTRIBUTES: u32 = 9;
const CONSTANTS: u32 = 11;
const BODY: u32 = 12;
const NAMES: u32 = 14;
const METADATA: u32 = 15;
const TYPES: u32 = 17;
/// Stands for the module's own records.
const OWN: u32 = 8;

/// `i32`, `i32*`, `void`, `void (i32*, i32)` and a pointer to that.
const SOME_TYPES: (u32, Records) = (TYPES, &[(7, &[32]), (8, &[0]), (2, &[]), (21, &[0, 2, 1, 0]), (8, &[3])]);
/// A definition of that type. It is value 0, and its parameters are 1 and 2.
const FUNCTION: (u32, Records) = (OWN, &[(8, &[4, 0, 0, 0, 0, 0, 0, 0])]);

/// A module in the oldest format: values are not relative, and there is no string table.
fn module(producer: &str, blocks: &[(u32, Records)]) -> Vec<u8> {
    let info = BlockInfo::new();
    let mut writer = Writer::new(*b"BC\xc0\xde", &info);
    writer.block(13, |writer| writer.text_record(1, &[], producer.as_bytes()));
    writer.block(OWN, |writer| {
        for &(id, records) in blocks {
            let write =
                |writer: &mut Writer| records.iter().for_each(|&(code, operands)| writer.record(code, operands));
            if id == OWN { write(writer) } else { writer.block(id, write) }
        }
    });
    writer.finish().concat()
}

#[track_caller]
fn assert_reads_as(blocks: &[(u32, Records)], expected: &[&str]) {
    let text = print(&read(&module("", blocks)).unwrap());
    expected.iter().for_each(|expected| assert!(text.contains(expected), "no `{expected}` in\n{text}"));
}

#[track_caller]
fn assert_fails(blocks: &[(u32, Records)], expected: &str) {
    let error = error_of(&module("", blocks));
    assert!(error.contains(expected), "{error}");
}

#[test]
fn old_instructions_take_their_types_from_their_pointers() {
    let body: Records = &[
        (1, &[1]),
        (20, &[1, 3, 0]),
        (30, &[1, 3]),
        (24, &[4, 2, 3, 1]),
        (37, &[1, 2, 3, 0, 5, 1]),
        (34, &[0, 1, 0, 4, 5]),
        (10, &[]),
    ];
    let expected = [
        "%3 = load i32, i32* %0, align 4",
        "%4 = getelementptr inbounds i32, i32* %0, i32 %3",
        "store volatile i32 %1, i32* %4, align 4",
        "%5 = cmpxchg i32* %0, i32 %1, i32 %3 acq_rel acquire",
        "%6 = extractvalue { i32, i1 } %5, 0",
        "tail call void @0(i32* %4, i32 %6)",
    ];
    assert_reads_as(&[SOME_TYPES, FUNCTION, (BODY, body)], &expected);
}

#[test]
fn old_attributes_and_linkages_are_decoded() {
    let attributes: Records = &[(1, &[1, 8 << 16 | 1 << 32, u32::MAX as u64, 1 << 5 | 1 << 41])];
    let globals: Records = &[(8, &[4, 0, 1, 5, 1, 0, 0, 0]), (7, &[1, 0, 3, 11, 0, 0])];
    let blocks =
        [(ATTRIBUTES, attributes), SOME_TYPES, (OWN, globals), (CONSTANTS, &[(4, &[3])]), (NAMES, &[(1, &[1, 103])])];
    let expected = [
        "declare dllimport void @0(i32* align 8 nocapture, i32)",
        "nounwind uwtable",
        "@g = linkonce_odr global i32 -1, comdat",
    ];
    assert_reads_as(&blocks, &expected);
}

#[test]
fn old_debug_records_are_decoded() {
    let (deref, minus, bit_piece) = (6, 0x1c, 0x9d);
    let metadata: Records = &[
        (1, &[97]),
        (14, &[0, 5, 1]),
        (13, &[0, 4, 1]),
        (29, &[0, deref, minus, 2, bit_piece, 0, 8]),
        (21, &[0, 0, 1, 0, 0, 7, 0, 1, 1, 8, 0, 0, 0, 256, 1, 0, 0, 0]),
        (4, &[110]),
        (10, &[1, 2, 3, 4]),
    ];
    let expected = [
        "!DIEnumerator(name: \"a\", value: -3)",
        "!DISubrange(count: 4, lowerBound: -1)",
        "!DIExpression(DW_OP_constu, 2, DW_OP_minus, DW_OP_deref, DW_OP_LLVM_fragment, 0, 8)",
        "distinct !DISubprogram(name: \"a\"",
        "scopeLine: 8",
        "isOptimized: true",
    ];
    assert_reads_as(&[(METADATA, metadata)], &expected);
}

#[test]
fn constants_may_use_later_ones_but_not_themselves() {
    let types: Records = &[(7, &[32]), (11, &[2, 0])];
    let variable = (OWN, &[(7, &[1, 2, 2, 0, 0, 0][..])][..]);
    let constants: Records = &[(1, &[1]), (7, &[2, 3]), (1, &[0]), (10, &[0, 3, 3]), (4, &[8])];
    assert_reads_as(&[(TYPES, types), variable, (CONSTANTS, constants)], &["[i32 add (i32 4, i32 4), i32 4]"]);
    assert_fails(&[(TYPES, types), (CONSTANTS, &[(10, &[0, 1, 1]), (10, &[0, 0, 0])])], "uses itself");
    assert_fails(&[(TYPES, types), (CONSTANTS, &[(2, &[]), (1, &[1]), (7, &[0])])], "do not fit its type");
}

#[test]
fn an_error_names_the_offset_and_the_function() {
    let body: Records = &[(1, &[1]), (2, &[2, 1, 0]), (10, &[])];
    let bytes = module("", &[SOME_TYPES, FUNCTION, (NAMES, &[(1, &[0, 102])]), (BODY, body)]);
    let error = read(&bytes).err().unwrap();
    let offset = error.offset().filter(|offset| (bytes.len() - 16..bytes.len()).contains(offset)).unwrap();
    let message = format!(
        "invalid bitcode: value 1 is used with a type that it does not have (at byte {offset}, in function \"f\")"
    );
    assert_eq!(error.to_string(), message);
}

#[test]
fn nothing_is_left_undefined() {
    let with_body = |body, expected| assert_fails(&[SOME_TYPES, FUNCTION, (BODY, body)], expected);
    with_body(&[(1, &[1]), (10, &[9, 0])], "value 9 is not defined");
    with_body(&[(1, &[1]), (11, &[1])], "block 1 is not defined");
    with_body(&[(1, &[200_000_000]), (10, &[])], "ends before its last block");
    with_body(&[(1, &[1]), (10, &[]), (35, &[1, 1, 5, 0])], "metadata that is not defined");
    assert_fails(&[SOME_TYPES, FUNCTION], "there are 0 bodies");
    assert_fails(&[(METADATA, &[(3, &[2])])], "metadata that is not defined");
    assert_fails(&[(TYPES, &[(11, &[1, 0])])], "type 0 is not defined");
}

#[test]
fn names_are_unique_and_can_be_spelled() {
    let declarations: Records = &[(8, &[4, 0, 1, 0, 0, 0, 0, 0]), (8, &[4, 0, 1, 0, 0, 0, 0, 0])];
    let with_names = |names, expected| assert_fails(&[SOME_TYPES, (OWN, declarations), (NAMES, names)], expected);
    with_names(&[(1, &[0, 102]), (1, &[1, 102])], "two globals are named \"f\"");
    with_names(&[(1, &[0, 102, 0])], "a name holds a zero byte");
    assert_fails(&[(TYPES, &[(19, &[0]), (6, &[0])])], "a name holds a zero byte");
    assert_fails(&[(OWN, &[(12, &[1, 1, 99]), (12, &[1, 1, 99])])], "two comdats are named \"c\"");
}

#[test]
fn limits_hold() {
    let chain = |code, operands: fn(u64) -> Vec<u64>| {
        let operands: Vec<_> = (0..MAX_NESTING.into()).map(operands).collect();
        let records = [(7, &[8][..])].into_iter().chain(operands.iter().map(|operands| (code, &operands[..])));
        error_of(&module("", &[(TYPES, &records.collect::<Vec<_>>())]))
    };
    assert!(chain(11, |inner| vec![1, inner]).contains("nests deeper than 256"));
    assert!(chain(18, |inner| vec![0, inner, inner]).contains("has more than 1048576 parts"));
    assert_fails(&[(ATTRIBUTES, &[(1, &[4_000_000_000, 1])])], "expands to more than 64 times");
    let mut wide = vec![(1, &[0][..])];
    wide.resize(300, (3, &[]));
    assert_fails(&[(TYPES, &[(7, &[1 << 23])]), (CONSTANTS, &wide)], "expands to more than 64 times");
}

#[test]
fn the_dialect_is_the_producers_as_far_as_the_constructs_allow() {
    let (typed, opaque, mmx, target): (Records, Records, Records, Records) =
        (SOME_TYPES.1, &[(25, &[0])], &[(25, &[0]), (17, &[])], &[(25, &[0]), (26, &[0])]);
    let cases = [
        ("", typed, 3),
        ("LLVM9.0.1", typed, 9),
        ("LLVM15.0.7", typed, 15),
        ("APPLE_1_1600.0.26.3_0", typed, 16),
        ("APPLE_1_1200.0.32.29_0", typed, 10),
        ("LLVM21.1.3-rust-1.92.0-stable", opaque, 21),
        ("LLVM20.0.0", mmx, 19),
        ("LLVM18.0.0git", opaque, 17),
        ("", opaque, 15),
        ("LLVM15.0.0git", target, 16),
        ("zig 0.14.1", opaque, 19),
        ("LLVM99.0.0", opaque, 23),
    ];
    for (producer, types, version) in cases {
        assert_eq!(read(&module(producer, &[(TYPES, types)])).unwrap().dialect.version.0, version, "{producer}");
    }
}

#[test]
fn what_a_newer_llvm_adds_is_blamed_on_its_age() {
    let start = "this bitcode was written by LLVM99.1, and the newest that can be read is LLVM 23: ";
    assert_eq!(error_of(&module("LLVM99.1", &[(TYPES, &[(77, &[])])])), format!("{start}type record 77 is not known"));
    assert_eq!(error_of(&module("LLVM99.1", &[(OWN, &[(77, &[])])])), format!("{start}module record 77 is not known"));
    assert!(read(&module("LLVM22.1", &[(OWN, &[(77, &[])])])).is_ok());
}
