//! TBAA, in optimised code that has lost its structs.

use pointee_analysis::pointee::Evidence::*;
use pointee_analysis::pointee::recover;

use crate::{expect, expect_of, fields, parse};

pub const NODES: &str = r#"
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

#[test]
fn the_kinds_of_fields_tell_twins_with_the_same_offsets_apart() {
    let text = format!(
        "%struct.Counted = type {{ ptr, ptr, i32 }}
        %struct.Listed = type {{ ptr, ptr, [3 x i32] }}
        @counted = external global %struct.Counted
        @listed = external global %struct.Listed
        define void @f(ptr %p) {{
          %second = getelementptr i8, ptr %p, i64 8
          store ptr null, ptr %second, !tbaa !21
          ret void
        }} {NODES}
        !20 = !{{!\"\", !3, i64 0, !3, i64 8, !1, i64 16}}
        !21 = !{{!20, !3, i64 8}}"
    );
    expect(&text, &[("f 0", "struct Listed *", Tbaa)]);
}

#[test]
fn weak_signs_of_a_scalar_make_a_shape() {
    let text = format!(
        "define void @f(ptr %copied, ptr %far) {{
          %bits = load i64, ptr %copied
          %field = getelementptr i8, ptr %far, i64 136
          store i32 0, ptr %field, !tbaa !12
          ret void
        }} {NODES}"
    );
    let module = parse(&text);
    let pointees = recover(&module);
    for place in ["f 0", "f 1"] {
        assert_eq!(pointees.slot(&module, crate::slot(&module, place)).unwrap().evidence, Shape, "{place}");
    }
}

#[test]
fn an_array_before_an_object_does_not_name_it() {
    let text = format!(
        "%struct.child = type {{ i64 }}
        define ptr @f(ptr %p, i64 %count) {{
          %back = sub i64 0, %count
          %children = getelementptr %struct.child, ptr %p, i64 %back
          %last = getelementptr i8, ptr %p, i64 32
          store i32 0, ptr %last, !tbaa !10
          ret ptr %children
        }} {NODES}"
    );
    expect(&text, &[("f 0", "struct task *", Tbaa)]);
}

#[test]
fn a_padded_initialiser_fills_the_struct_that_has_its_fields() {
    let text = format!(
        "@table = constant {{ [2 x ptr], ptr, ptr, i32, i32, i8, [7 x i8] }}
          {{ [2 x ptr] zeroinitializer, ptr @method, ptr null, i32 0, i32 0, i8 0, [7 x i8] zeroinitializer }}
        define void @method(ptr %unused) {{
          ret void
        }}
        define void @run(ptr %methods) {{
          %slot = getelementptr i8, ptr %methods, i64 16
          %target = load ptr, ptr %slot, !tbaa !21
          call void %target(ptr %methods)
          ret void
        }} {NODES}
        !20 = !{{!\"methods\", !1, i64 0, !3, i64 16, !3, i64 24, !2, i64 32, !2, i64 36, !1, i64 40}}
        !21 = !{{!20, !3, i64 16}}"
    );
    expect(&text, &[("method 0", "struct methods *", Tbaa)]);
}

#[test]
fn a_tag_names_the_scalar_that_the_optimiser_loads_as_another() {
    let text = format!(
        "define float @f(ptr %p) {{
          %v = load float, ptr %p, !tbaa !20
          ret float %v
        }} {NODES}
        !20 = !{{!2, !2, i64 0}}"
    );
    expect(&text, &[("f 0", "i32 *", Tbaa)]);
}
