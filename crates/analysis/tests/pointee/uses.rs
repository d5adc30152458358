//! GEPs, accesses, attributes, metadata and the library's prototypes.

use pointee_analysis::pointee::Evidence::*;
use pointee_analysis::pointee::recover;

use crate::{expect, expect_of, fields, parse};

#[test]
fn a_gep_or_an_access_types_its_base() {
    let text = "%struct.node = type { i32, ptr }
        define void @f(ptr %node, ptr %array, ptr %scalar, ptr %twice, ptr %unused, i64 %i) {
          %next = getelementptr %struct.node, ptr %node, i64 0, i32 1
          %other = load ptr, ptr %next
          %value = getelementptr %struct.node, ptr %other, i64 0, i32 0
          %element = getelementptr double, ptr %array, i64 %i
          store i16 0, ptr %scalar
          %inner = load ptr, ptr %twice
          store float 0.0, ptr %inner
          ret void
        }";
    let expected = [
        ("f 0", "struct node *", Gep),
        ("%struct.node 1", "struct node *", Gep),
        ("f 1", "double *", Gep),
        ("f 2", "i16 *", Access),
        ("f 3", "float **", Access),
        ("f 4", "void *", None),
    ];
    expect(text, &expected);
}

#[test]
fn accesses_that_fit_no_name_make_a_shape() {
    let module = parse(
        "define void @f(ptr %p) {
          store i32 0, ptr %p
          %second = getelementptr i8, ptr %p, i64 16
          store double 0.0, ptr %second
          call void @g(ptr %p)
          ret void
        }
        define void @g(ptr %p) {
          %between = getelementptr i8, ptr %p, i64 4
          store i16 0, ptr %between
          ret void
        }",
    );
    let pointees = recover(&module);
    expect_of(&module, &pointees, &[("f 0", "%shape.0 *", Shape), ("g 0", "%shape.0 *", Shape)]);
    assert_eq!(fields(&module, &pointees, "shape.0"), "0: i32, 4: i16, 16: double (24 bytes)");
}

#[test]
fn accesses_that_single_out_a_struct_get_its_name() {
    let text = "%struct.wide = type { i16, double, float, i8, i64 }
        define void @named(ptr %p) {
          %field = getelementptr %struct.wide, ptr %p, i64 0, i32 1
          ret void
        }
        define void @f(ptr %p) {
          store i16 0, ptr %p
          %a = getelementptr i8, ptr %p, i64 8
          store double 0.0, ptr %a
          %b = getelementptr i8, ptr %p, i64 16
          store float 0.0, ptr %b
          %c = getelementptr i8, ptr %p, i64 24
          store i64 0, ptr %c
          ret void
        }";
    expect(text, &[("f 0", "struct wide *", Shape)]);
}

#[test]
fn a_pointer_that_points_to_itself_has_a_finite_type() {
    let text = "define void @f(ptr %start) {
        entry:
          br label %loop
        loop:
          %p = phi ptr [ %start, %entry ], [ %next, %loop ]
          %next = load ptr, ptr %p
          br label %loop
        }";
    let module = parse(text);
    let spelling = recover(&module).spell(&module, crate::slot(&module, "f 0")).unwrap();
    assert!(spelling.starts_with("void **") && spelling.len() < 16, "{spelling}");
}

#[test]
fn attributes_and_metadata_state_types() {
    let text = r#"%struct.pair = type { i64, i64, i64 }
        declare void @copy(ptr sret(%struct.pair), ptr byval(%struct.pair))
        declare ptr @allocate(i64)
        define void @kernel(ptr %vectors, i32 %count, ptr %pairs) !kernel_arg_base_type !0 {
          %block = call ptr @allocate(i64 24), !alloc_token !1
          call void %pairs(ptr null), !callee_type !2
          ret void
        }
        define void @caller(ptr %callback) {
          call void %callback(ptr null), !callee_type !2
          ret void
        }
        !0 = !{!"float __attribute__((ext_vector_type(4)))*", !"int", !"struct pair*"}
        !1 = !{!"pair", i1 false}
        !2 = !{!3}
        !3 = !{i64 0, !"_ZTSFvPdE"}"#;
    let expected = [
        ("copy 0", "struct pair *", Attribute),
        ("copy 1", "struct pair *", Attribute),
        ("kernel 0", "<4 x float> *", Metadata),
        ("kernel 2", "struct pair *", Metadata),
        ("kernel %block", "struct pair *", Metadata),
        ("caller 0", "void (*)(double *)", Metadata),
    ];
    expect(text, &expected);
}

#[test]
fn an_intrinsic_accesses_its_element_type() {
    let text = "declare i64 @llvm.aarch64.ldxr.p0(ptr)
        define void @f(ptr %p) {
          %value = call i64 @llvm.aarch64.ldxr.p0(ptr elementtype(i16) %p)
          ret void
        }";
    expect(text, &[("f 0", "i16 *", Access)]);
}

#[test]
fn the_library_types_what_it_is_given() {
    let text = "@stderr = external global ptr
        declare ptr @fopen64(ptr, ptr)
        declare i64 @strtol(ptr, ptr, i32)
        define ptr @f(ptr %name, ptr %end) {
          %number = call i64 @strtol(ptr %name, ptr %end, i32 10)
          %file = call ptr @fopen64(ptr %name, ptr null)
          ret ptr %file
        }";
    let expected = [
        ("stderr", "struct _IO_FILE *", Prototype),
        ("f result", "struct _IO_FILE *", Prototype),
        ("f 0", "char *", Prototype),
        ("f 1", "char **", Prototype),
    ];
    expect(text, &expected);
}

#[test]
fn a_function_that_only_shares_a_library_name_is_left_alone() {
    expect("declare i32 @fclose(ptr, ptr)", &[("fclose 0", "void *", None)]);
}

#[test]
fn a_typed_module_keeps_its_types_and_gains_those_behind_bytes() {
    let text = "%struct.s = type { i32, i8* }
        define void @f(i16* %stated, i8* %open) {
          %cast = bitcast i8* %open to %struct.s*
          %other = bitcast i16* %stated to float*
          ret void
        }";
    expect(
        text,
        &[("f 0", "i16 *", Definition), ("f 1", "struct s *", Definition), ("f %other", "float *", Definition)],
    );
}
