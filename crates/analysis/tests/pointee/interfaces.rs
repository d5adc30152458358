//! Parameters and results that hide their object behind a handle or a base.

use pointee_analysis::pointee::Evidence::*;

use crate::expect;
use crate::tbaa::NODES;

/// A function that uses its parameter as a struct, and is passed nothing.
fn user(linkage: &str, name: &str, ty: &str) -> String {
    format!(
        "define {linkage} void @{name}(ptr %p) {{
          %field = getelementptr {ty}, ptr %p, i32 0, i32 1
          store i32 0, ptr %field
          ret void
        }}\n"
    )
}

#[test]
fn exported_functions_keep_the_handle_that_some_are_passed() {
    let users = [("", "step"), ("", "reset"), ("", "uncalled"), ("internal", "helper")];
    let users = users.map(|(linkage, name)| user(linkage, name, "%struct.machine")).concat();
    let text = format!(
        "%struct.machine = type {{ i64, i32 }}
        {users}
        define void @client(ptr %slot) {{
          %first = load ptr, ptr %slot, !tbaa !21
          call void @step(ptr %first)
          call void @reset(ptr %first)
          ret void
        }} {NODES}
        !20 = !{{!\"p1 _ZTS6handle\", !3, i64 0}}
        !21 = !{{!20, !20, i64 0}}"
    );
    expect(&text, &[("uncalled 0", "struct handle *", Gep), ("helper 0", "struct machine *", Gep)]);
}

#[test]
fn a_handle_may_be_storage_of_the_same_size() {
    let users = ["step", "reset", "uncalled"].map(|name| user("", name, "%struct.cursor")).concat();
    let text = format!(
        "%struct.cursor = type {{ ptr, i32 }}
        %struct.storage = type {{ [2 x i64] }}
        {users}
        define void @client() {{
          %local = alloca %struct.storage
          call void @step(ptr %local)
          call void @reset(ptr %local)
          ret void
        }}"
    );
    expect(&text, &[("uncalled 0", "struct storage *", Gep)]);
}

#[test]
fn a_struct_that_only_a_union_holds_is_exported_as_the_union() {
    let users =
        [("", "reset", "%struct.state"), ("internal", "helper", "%struct.state"), ("", "lock", "%struct.mutex")];
    let users = users.map(|(linkage, name, ty)| user(linkage, name, ty)).concat();
    let text = format!(
        "%struct.state = type {{ i64, i32 }}
        %union.stream = type {{ %struct.state }}
        %struct.mutex = type {{ i32, i32 }}
        %union.padded = type {{ %struct.mutex, [56 x i8] }}
        @stream = external global %union.stream
        @padded = external global %union.padded
        {users}"
    );
    let expected =
        [("reset 0", "union stream *", Gep), ("helper 0", "struct state *", Gep), ("lock 0", "struct mutex *", Gep)];
    expect(&text, &expected);
}

#[test]
fn a_method_takes_the_struct_that_holds_it() {
    let text = format!(
        "%struct.base = type {{ i64, ptr }}
        %struct.derived = type {{ %struct.base, i32 }}
        @object = global %struct.derived {{ %struct.base {{ i64 0, ptr @method }}, i32 0 }}
        {}
        define void @run() {{
          %slot = getelementptr %struct.base, ptr @object, i32 0, i32 1
          %method = load ptr, ptr %slot
          call void %method(ptr @object)
          ret void
        }}",
        user("internal", "method", "%struct.derived")
    );
    expect(&text, &[("method 0", "struct base *", Gep)]);
}

#[test]
fn a_factory_returns_the_class_that_its_callers_need() {
    let factory = |name: &str| {
        format!(
            "define ptr @{name}() {{
              %new = call ptr @_Znwm(i64 16)
              store ptr getelementptr (i8, ptr @_ZTV6Circle, i64 16), ptr %new
              ret ptr %new
            }}"
        )
    };
    let text = format!(
        "%class.Shape = type {{ ptr }}
        %class.Circle = type {{ %class.Shape, i32 }}
        @_ZTV6Circle = external constant {{ [3 x ptr] }}
        declare ptr @_Znwm(i64)
        {} {}
        define void @client() {{
          %made = call ptr @circle()
          %radius = getelementptr %class.Circle, ptr %made, i32 0, i32 1
          store i32 1, ptr %radius
          ret void
        }}",
        factory("shape"),
        factory("circle")
    );
    let module = crate::parse(&text);
    let pointees = pointee_analysis::pointee::recover(&module);
    let spell = |place| pointees.spell(&module, crate::slot(&module, place)).unwrap();
    assert_eq!([spell("shape result"), spell("circle result")], ["Shape *", "Circle *"]);
}

#[test]
fn a_function_pointer_takes_what_its_target_is_stated_to() {
    let text = "%struct.Data = type { i64 }
        %struct.Owner = type { %struct.Data, ptr }
        @callback = global ptr @_Z6manageP4Data
        declare void @_Z6manageP4Data(ptr)
        define void @run() {
          %owner = alloca %struct.Owner
          %target = load ptr, ptr @callback
          call void %target(ptr %owner)
          ret void
        }";
    let module = crate::parse(text);
    let spelling = pointee_analysis::pointee::recover(&module).spell(&module, crate::slot(&module, "callback"));
    assert_eq!(spelling.unwrap(), "void (*)(struct Data *)");
}
