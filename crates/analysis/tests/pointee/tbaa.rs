//! TBAA, in optimised code that has lost its structs.

use pointee_analysis::pointee::Evidence::*;
use pointee_analysis::pointee::recover;

use crate::{expect, expect_of, fields, parse};

const NODES: &str = r#"
    !0 = !{!"Simple C/C++ TBAA"}
    !1 = !{!"omnipotent char", !0, i64 0}
    !2 = !{!"int", !1, i64 0}
    !3 = !{!"any pointer", !1, i64 0}
    !4 = !{!"p1 _ZTS4link", !3, i64 0}
    !5 = !{!"link", !4, i64 0, !4, i64 8}
    !6 = !{!"task", !2, i64 0, !1, i64 4, !5, i64 16, !2, i64 32}
    !10 = !{!6, !2, i64 32}
    !11 = !{!6, !4, i64 24}
    !12 = !{!2, !2, i64 0}
    !13 = !{!4, !4, i64 0}"#;

#[test]
fn tags_name_and_rebuild_structs() {
    let module = parse(&format!(
        "define ptr @f(ptr %task, ptr %count, ptr %out) {{
          %a = getelementptr i8, ptr %task, i64 24
          %previous = load ptr, ptr %a, !tbaa !11
          %b = getelementptr i8, ptr %count, i64 8
          store i32 0, ptr %b, !tbaa !12
          store ptr null, ptr %out, !tbaa !13
          ret ptr %previous
        }} {NODES}"
    ));
    let pointees = recover(&module);
    let expected = [
        ("f 0", "struct task *", Tbaa),
        ("f result", "struct link *", Tbaa),
        ("f 1", "i32 *", Tbaa),
        ("f 2", "struct link **", Tbaa),
    ];
    expect_of(&module, &pointees, &expected);
    assert_eq!(fields(&module, &pointees, "struct.task"), "0: i32, 16: struct link, 32: i32 (40 bytes)");
}

#[test]
fn an_access_past_the_last_member_adds_no_field() {
    let module = parse(&format!(
        "define void @f(ptr %header) {{
          %mark = getelementptr i8, ptr %header, i64 4
          store i8 0, ptr %mark, !tbaa !21
          %derived = getelementptr i8, ptr %header, i64 16
          store i64 0, ptr %derived
          ret void
        }} {NODES}
        !20 = !{{!\"header\", !2, i64 0, !1, i64 4}}
        !21 = !{{!20, !1, i64 4}}"
    ));
    assert_eq!(fields(&module, &recover(&module), "struct.header"), "0: i32, 4: char (8 bytes)");
}

#[test]
fn container_of_starts_from_the_member() {
    let text = format!(
        "define i32 @f(ptr %link) {{
          %priority = getelementptr i8, ptr %link, i64 16
          %value = load i32, ptr %priority, !tbaa !10
          ret i32 %value
        }} {NODES}"
    );
    expect(&text, &[("f 0", "struct link *", Tbaa)]);
}

#[test]
fn a_struct_without_a_name_takes_that_of_its_twin_in_the_ir() {
    let text = format!(
        "%struct.Config = type {{ i32, i32, i32, i32 }}
        @config = external global %struct.Config
        define void @f(ptr %p) {{
          %last = getelementptr i8, ptr %p, i64 12
          store i32 0, ptr %last, !tbaa !21
          ret void
        }} {NODES}
        !20 = !{{!\"\", !2, i64 0, !2, i64 4, !2, i64 8, !2, i64 12}}
        !21 = !{{!20, !2, i64 12}}"
    );
    expect(&text, &[("f 0", "struct Config *", Tbaa)]);
}

#[test]
fn the_newer_format_is_read_too() {
    let text = r#"define void @f(ptr %p) {
          %second = getelementptr i8, ptr %p, i64 4
          store i32 0, ptr %second, !tbaa !4
          ret void
        }
        !0 = !{!"Simple C/C++ TBAA"}
        !1 = !{!0, i64 1, !"omnipotent char"}
        !2 = !{!1, i64 4, !"int"}
        !3 = !{!1, i64 8, !"pair", !2, i64 0, i64 4, !2, i64 4, i64 4}
        !4 = !{!3, !2, i64 4, i64 4}"#;
    expect(text, &[("f 0", "struct pair *", Tbaa)]);
}
