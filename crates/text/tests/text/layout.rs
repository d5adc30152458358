//! Neither the layout of text, nor its size, nor the number of threads changes what it means.

use std::fmt::Write;

use proptest::prelude::*;

use crate::{MODULES, parse, print, seeded};

#[test]
fn printed_text_reads_back_unchanged() {
    for text in MODULES {
        assert_eq!(print(&parse(text)), text);
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    for text in MODULES {
        for variant in [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim_end().into()] {
            assert_eq!(print(&parse(variant)), text);
        }
    }
}

#[test]
fn a_string_may_look_like_the_end_of_a_function_and_a_new_entity() {
    let module = parse("define void @f() {\n call void asm \"\n}\n@g = global i8 0\n\", \"\"()\n ret void\n}");
    assert_eq!(module.order.len(), 1);
    assert!(print(&module).contains(r#"asm "\0A}\0A@g = global i8 0\0A""#));
}

#[test]
fn entities_may_come_in_any_order() {
    let text =
        "!0 = !{ptr @g}\nattributes #7 = { cold }\ndeclare !k !0 void @f(%t) #7\n@g = global ptr @f\n%t = type {}";
    let printed = "\n%t = type {}\n\n@g = global ptr @f\n\ndeclare !k !0 void @f(%t) #0\n\n\
        attributes #0 = { cold }\n\n!0 = !{ptr @g}\n";
    assert_eq!(print(&parse(text)), printed);
}

#[test]
fn the_later_of_two_attachments_counts() {
    let module = parse("define void @f() { ret void, !a !{}, !b !{!\"b\"}, !a !{!\"a\"} }");
    assert!(print(&module).ends_with("ret void, !a !0, !b !1\n}\n\n!0 = !{!\"a\"}\n!1 = !{!\"b\"}\n"));
}

#[test]
fn an_empty_module_is_not_an_empty_file() {
    assert!(parse(print(&parse(""))).order.is_empty() && !print(&parse("")).is_empty());
}

#[test]
fn a_module_of_many_chunks_is_the_same_on_any_number_of_threads() {
    const COUNT: usize = 6000;
    let mut text = String::new();
    for index in 0..COUNT {
        let next = (index + 1) % COUNT;
        writeln!(text, "define ptr @f{index}() !own !{{!\"header {index}\"}} {{\n  br label %b\nb:").unwrap();
        writeln!(text, "  ret ptr blockaddress(@f{next}, %b), !body !{{!\"body {index}\", !{index}}}\n}}").unwrap();
        writeln!(text, "!{index} = distinct !{{!{next}, !\"node {index:064}\", i64 {index}}}").unwrap();
    }
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| print(&parse(&text)))
    };
    let printed = on(1);
    assert!(printed == on(3) && printed == print(&parse(&printed)));

    let module = parse(&text);
    for (index, (function, body)) in module.bodies().enumerate() {
        let node = |md| module.metadata.node(md).unwrap();
        let string = |md, position| module.metadata.string(node(md).element(position).unwrap()).unwrap();
        let attached = body.attachments(body.insts().last().unwrap())[0].node;
        assert_eq!(string(module[function].attachments[0].node, 0), format!("header {index}").as_str());
        assert_eq!(string(attached, 0), format!("body {index}").as_str());
        assert_eq!(string(node(attached).element(1).unwrap(), 1), format!("node {index:064}").as_str());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn any_space_separates_tokens(
        text in prop::sample::select(&MODULES[..]),
        gaps in prop::collection::vec(prop::sample::select(&[" ", "\n", "\t", " ; } \"\n", "/* @g = */"][..]), 1..40),
    ) {
        let (mut spread, mut quoted, mut gaps) = (String::new(), false, gaps.iter().cycle());
        for c in text.replace("; <label>:4:", "").chars() {
            quoted ^= c == '"';
            if c.is_whitespace() && !quoted { spread += gaps.next().unwrap() } else { spread.push(c) }
        }
        prop_assert_eq!(print(&parse(spread)), text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, ..seeded() })]

    #[test]
    fn damaged_text_gives_an_error_inside_it_or_a_module_that_prints(
        text in prop::sample::select(&MODULES[..]),
        (at, from) in any::<(prop::sample::Index, prop::sample::Index)>(),
        (removed, inserted) in (0..12usize, 0..12usize),
    ) {
        let stretch = |start: usize, length: usize| start..text.len().min(start + length);
        let mut damaged = text.as_bytes().to_vec();
        damaged.splice(stretch(at.index(text.len()), removed), text[stretch(from.index(text.len()), inserted)].bytes());
        match pointee_text::parse(&damaged, None) {
            Ok(module) => prop_assert!(print(&module).contains("define ")),
            Err(error) => prop_assert!(damaged.get(error.span).is_some()),
        }
    }
}
