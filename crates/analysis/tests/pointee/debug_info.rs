//! Debug info, through the ABI.

use pointee_analysis::pointee::Evidence::{DebugInfo, Metadata};
use pointee_analysis::pointee::recover;

use crate::{expect, expect_of, fields, parse};

/// `struct text { const char *bytes; long length; }`, a union, and a list that holds one.
const TYPES: &str = r#"
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!2}
    !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
    !1 = !DIFile(filename: "a.c", directory: "/")
    !2 = !{i32 2, !"Debug Info Version", i32 3}
    !3 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
    !4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
    !5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !DIDerivedType(tag: DW_TAG_const_type, baseType: !3), size: 64)
    !6 = !DICompositeType(tag: DW_TAG_structure_type, name: "text", size: 128, elements: !{
           !DIDerivedType(tag: DW_TAG_member, name: "bytes", baseType: !5, size: 64),
           !DIDerivedType(tag: DW_TAG_member, name: "length", baseType: !4, size: 64, offset: 64)})
    !7 = !DICompositeType(tag: DW_TAG_union_type, name: "value", size: 128, elements: !{
           !DIDerivedType(tag: DW_TAG_member, name: "letter", baseType: !3, size: 8),
           !DIDerivedType(tag: DW_TAG_member, name: "text", baseType: !6, size: 128)})
    !8 = distinct !DICompositeType(tag: DW_TAG_structure_type, size: 256, elements: !{
           !DIDerivedType(tag: DW_TAG_member, name: "flag", baseType: !4, size: 1, flags: DIFlagBitField),
           !DIDerivedType(tag: DW_TAG_member, name: "next", baseType: !10, size: 64, offset: 64),
           !DIDerivedType(tag: DW_TAG_member, name: "value", baseType: !7, size: 128, offset: 128)})
    !9 = !DIDerivedType(tag: DW_TAG_typedef, name: "List", baseType: !8)
    !10 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !9, size: 64)
    !11 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)"#;

fn subprogram(number: u32, ty: &str) -> String {
    format!(
        "!{number} = distinct !DISubprogram(name: \"f\", type: !DISubroutineType({ty}), spFlags: DISPFlagDefinition, unit: !0)"
    )
}

#[test]
fn signatures_map_through_the_abi_and_structs_are_rebuilt() {
    let module = parse(&format!(
        "define void @f(ptr sret([32 x i8]) %result, ptr %bytes, i64 %length, ptr %list, ptr %any) !dbg !20 {{
          store i32 0, ptr %any
          ret void
        }} {TYPES} {}",
        subprogram(20, "types: !{!9, !6, !10, !11}")
    ));
    let pointees = recover(&module);
    let expected = [
        ("f 0", "struct List *", DebugInfo),
        ("f 1", "const char *", DebugInfo),
        ("f 3", "List *", DebugInfo),
        ("f 4", "void *", DebugInfo),
    ];
    expect_of(&module, &pointees, &expected);
    assert_eq!(fields(&module, &pointees, "struct.List"), "8: List * next, 16: union value value (32 bytes)");
    assert_eq!(fields(&module, &pointees, "union.value"), "0: struct text text (16 bytes)");
}

#[test]
fn records_type_locals_and_the_parameters_that_the_optimiser_left() {
    let text = format!(
        "%struct.text = type {{ ptr, i64 }}
        @head = global ptr null, !dbg !DIGlobalVariableExpression(var: !30, expr: !DIExpression())
        define internal void @f(ptr %second) !dbg !20 {{
          %local = alloca ptr
          %whole = alloca %struct.text
            #dbg_declare(ptr %local, !21, !DIExpression(), !29)
            #dbg_declare(ptr %whole, !23, !DIExpression(), !29)
            #dbg_value(ptr %second, !22, !DIExpression(), !29)
          ret void
        }} {TYPES} {}
        !21 = !DILocalVariable(name: \"local\", scope: !20, type: !5)
        !22 = !DILocalVariable(name: \"second\", arg: 2, scope: !20, type: !10)
        !23 = !DILocalVariable(name: \"whole\", scope: !20, type: !6)
        !29 = !DILocation(line: 1, scope: !20)
        !30 = distinct !DIGlobalVariable(name: \"head\", scope: !0, type: !10)",
        subprogram(20, "cc: DW_CC_nocall, types: !{null, !5, !10}")
    );
    let expected = [
        ("f 0", "List *", DebugInfo),
        ("f %local", "const char *", DebugInfo),
        ("%struct.text 0", "const char *", DebugInfo),
        ("head", "List *", DebugInfo),
    ];
    expect(&text, &expected);
}

#[test]
fn rusts_fat_pointers_and_enums_are_taken_apart() {
    let text = format!(
        r#"define void @f(ptr %data, i64 %length, ptr %option, ptr nonnull %caller) !dbg !20 {{ ret void }} {} {}
        !31 = !DICompositeType(tag: DW_TAG_structure_type, name: "&[i64]", size: 128, identifier: "1", elements: !{{
                !DIDerivedType(tag: DW_TAG_member, name: "data_ptr", size: 64,
                               baseType: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64)),
                !DIDerivedType(tag: DW_TAG_member, name: "length", baseType: !4, size: 64, offset: 64)}})
        !32 = !DICompositeType(tag: DW_TAG_structure_type, name: "Some", size: 64, identifier: "2", elements: !{{
                !DIDerivedType(tag: DW_TAG_member, name: "__0", baseType: !10, size: 64)}})
        !33 = !DICompositeType(tag: DW_TAG_structure_type, name: "Option<&List>", size: 64, identifier: "3", elements: !{{
                !DICompositeType(tag: DW_TAG_variant_part, size: 64, elements: !{{
                  !DIDerivedType(tag: DW_TAG_member, name: "Some", baseType: !32, size: 64)}})}})
        !34 = !DIBasicType(name: "()", encoding: DW_ATE_unsigned)"#,
        TYPES.replace("DW_LANG_C11", "DW_LANG_Rust"),
        subprogram(20, "types: !{null, !31, !34, !33}")
    );
    expect(&text, &[("f 0", "long *", DebugInfo), ("f 2", "List *", DebugInfo)]);
}

#[test]
fn a_heap_site_names_what_is_allocated() {
    let text = format!(
        "declare ptr @allocate(i64)
        define void @f() {{
          %block = call ptr @allocate(i64 16), !heapallocsite !6
          ret void
        }} {} !40 = !{{i32 2, !\"CodeView\", i32 1}}",
        TYPES.replace("flags = !{!2}", "flags = !{!2, !40}")
    );
    expect(&text, &[("f %block", "struct text *", Metadata)]);
}

#[test]
fn a_struct_that_holds_itself_does_no_harm() {
    let module = parse(&format!(
        "define void @f(ptr %p) !dbg !20 {{
          %deep = getelementptr i8, ptr %p, i64 8
          store ptr null, ptr %deep
          ret void
        }} {TYPES} {}
        !31 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: \"knot\", size: 128, elements: !{{
                !DIDerivedType(tag: DW_TAG_member, name: \"itself\", baseType: !31, size: 128)}})",
        subprogram(20, "types: !{null, !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !31, size: 64)}")
    ));
    assert_eq!(fields(&module, &recover(&module), "struct.knot").rsplit('(').next(), Some("16 bytes)"));
}
