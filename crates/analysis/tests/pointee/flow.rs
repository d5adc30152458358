//! How types spread, and where they stop.

use std::fmt::Write;

use pointee_analysis::pointee::Evidence::*;

use crate::expect;

const STRUCTS: &str = "%struct.a = type { i32, i32 }
    %struct.b = type { double }
    %struct.c = type { i16, i64 }
    %struct.derived = type { %struct.a, i64 }\n";

#[test]
fn types_go_with_and_against_the_flow() {
    let text = format!(
        "{STRUCTS} @last = global ptr null
        define void @use(ptr %p) {{
          %field = getelementptr %struct.a, ptr %p, i64 0, i32 1
          ret void
        }}
        define ptr @pass(ptr %p, ptr %q, ptr %out, i1 %which) {{
          %either = select i1 %which, ptr %p, ptr %q
          call void @use(ptr %p)
          store ptr %either, ptr @last
          store ptr %either, ptr %out
          ret ptr %either
        }}"
    );
    let expected = [
        ("pass 1", "struct a *", Gep),
        ("pass result", "struct a *", Gep),
        ("last", "struct a *", Gep),
        ("pass 2", "struct a **", Access),
    ];
    expect(&text, &expected);
}

#[test]
fn a_long_chain_of_calls_loses_nothing() {
    let mut text =
        format!("{STRUCTS} define void @f0(ptr %p) {{ %x = getelementptr %struct.b, ptr %p, i64 1 ret void }}\n");
    for depth in 1..=5000 {
        writeln!(text, "define void @f{depth}(ptr %p) {{ call void @f{}(ptr %p) ret void }}", depth - 1).unwrap();
    }
    expect(&text, &[("f5000 0", "struct b *", Gep)]);
}

#[test]
fn a_generic_parameter_is_a_barrier() {
    let text = format!(
        "{STRUCTS} declare void @release(ptr)
        define void @f(ptr %a, ptr %b, ptr %c, ptr %unknown) {{
          %x = getelementptr %struct.a, ptr %a, i64 0, i32 1
          %y = getelementptr %struct.b, ptr %b, i64 0, i32 0
          %z = getelementptr %struct.c, ptr %c, i64 0, i32 1
          call void @release(ptr %a)
          call void @release(ptr %b)
          call void @release(ptr %c)
          call void @release(ptr %unknown)
          ret void
        }}"
    );
    expect(&text, &[("release 0", "void *", Conflict), ("f 1", "struct b *", Gep), ("f 3", "void *", None)]);
}

#[test]
fn nothing_flows_through_null() {
    let text = format!(
        "{STRUCTS} declare void @g(ptr, ptr)
        define void @f(ptr %a) {{
          %x = getelementptr %struct.a, ptr %a, i64 0, i32 1
          call void @g(ptr %a, ptr null)
          call void @g(ptr null, ptr poison)
          ret void
        }}"
    );
    expect(&text, &[("g 0", "struct a *", Gep), ("g 1", "void *", None)]);
}

#[test]
fn a_method_in_a_padded_table_has_the_type_of_its_callers() {
    let text = format!(
        "{STRUCTS} %struct.methods = type {{ i32, ptr, ptr }}
        @table = constant {{ i32, [4 x i8], ptr, ptr }} {{ i32 1, [4 x i8] zeroinitializer, ptr @close, ptr @ignore }}
        define void @close(ptr %object) {{
          %own = getelementptr %struct.derived, ptr %object, i64 0, i32 1
          ret void
        }}
        define void @ignore(ptr %object) {{ ret void }}
        define void @dispatch(ptr %methods, ptr %object) {{
          %field = getelementptr %struct.a, ptr %object, i64 0, i32 1
          %first = getelementptr %struct.methods, ptr %methods, i64 0, i32 1
          %close = load ptr, ptr %first
          call void %close(ptr %object)
          %second = getelementptr %struct.methods, ptr %methods, i64 0, i32 2
          %ignore = load ptr, ptr %second
          call void %ignore(ptr %object)
          ret void
        }}"
    );
    let expected = [
        ("close 0", "struct a *", Gep),
        ("ignore 0", "struct a *", Gep),
        ("%struct.methods 1", "void (*)(struct a *)", Access),
    ];
    expect(&text, &expected);
}

#[test]
fn a_pointer_used_as_a_struct_and_its_first_member_is_the_struct() {
    let text = format!(
        "{STRUCTS} define void @f(ptr %p) {{
          %inner = getelementptr %struct.a, ptr %p, i64 0, i32 1
          %outer = getelementptr %struct.derived, ptr %p, i64 0, i32 1
          ret void
        }}"
    );
    expect(&text, &[("f 0", "struct derived *", Gep)]);
}

#[test]
fn a_byte_offset_selects_a_member() {
    let text = format!(
        "{STRUCTS} %struct.outer = type {{ i64, %struct.c }}
        declare void @g(ptr)
        define void @f() {{
          %object = alloca %struct.outer
          %member = getelementptr i8, ptr %object, i64 8
          call void @g(ptr %member)
          ret void
        }}"
    );
    expect(&text, &[("g 0", "struct c *", Definition)]);
}
