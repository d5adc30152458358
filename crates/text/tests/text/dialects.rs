//! Which dialect text is in, and how each version spells a module.

use pointee_ir::Pointers::{Opaque, Typed};
use pointee_ir::Version;

use crate::{parse, print, respell};

#[test]
fn the_dialect_follows_from_the_text() {
    for (text, version, pointers) in [
        ("", 14, Typed),
        ("@g = global i8* null ; ptr\n@ptr = global [3 x i8] c\"ptr\"", 14, Typed),
        ("declare void @f(i8* byval)", 11, Typed),
        ("@g = global i8 0 @a = alias i8* @g", 3, Typed),
        ("!llvm.module.flags = !{!0} !0 = !{i32 6, !\"Linker Options\", !{}}", 4, Typed),
        ("@g = global ptr null", 22, Opaque),
        ("@g = global i8* @h @h = global ptr null", 22, Opaque),
        ("declare void @f(i8*) memory(none)", 22, Opaque),
        ("declare i8 @f() define void @g() { call void @f() ret void }", 22, Opaque),
        ("declare void @f(ptr nocapture)", 20, Opaque),
        ("declare void @f(ptr) readnone", 15, Opaque),
        ("declare void @f(ptr nocapture dead_on_return)", 21, Opaque),
        ("@g = global i64 udiv (i64 ptrtoint (ptr @g to i64), i64 3)", 14, Opaque),
        (include_str!("modules/newest.ll"), 23, Opaque),
    ] {
        let dialect = parse(text).dialect;
        assert_eq!((dialect.version.0, dialect.pointers), (version, pointers), "{text}");
    }
}

#[test]
fn from_version_15_a_star_is_an_opaque_pointer() {
    let module = pointee_text::parse(b"@g = global i8 addrspace(1)* null @h = global i32* @g", Some(Version(15)));
    assert_eq!(print(&module.unwrap()), "\n@g = global ptr addrspace(1) null\n@h = global ptr @g\n");
}

#[test]
fn each_version_has_its_spelling() {
    for (text, first, old, new) in [
        ("define void @f(i8 %0) { ret void }", 10, "@f(i8) {", "@f(i8 %0) {"),
        ("define void @f() { br label %1 1: ret void }", 9, "\n; <label>:1:\n", "\n1:\n"),
        ("declare void @f(i8* byval(i8))", 9, "byval)", "byval(i8))"),
        ("declare void @f(i8* sret(i8))", 12, "sret)", "sret(i8))"),
        ("declare void @f() uwtable(sync)", 15, "{ uwtable }", "{ uwtable(sync) }"),
        ("!a = !{!0} !0 = distinct !DISubprogram(retainedNodes: !{})", 7, "variables:", "retainedNodes:"),
        (
            "!a = !{!0} !0 = distinct !DICompileUnit(language: 1, file: !{}, rangesBaseAddress: true)",
            11,
            "debugBaseAddress:",
            "rangesBaseAddress:",
        ),
        ("declare tailcc void @f()", 10, "cc 18 void", "tailcc void"),
        ("$g = comdat nodeduplicate @g = global i8 0, comdat", 13, "noduplicates", "nodeduplicate"),
        ("@g = global <2 x i8> splat (i8 1)", 18, "<i8 1, i8 1>", "splat (i8 1)"),
        ("@g = global <vscale x 1 x i8> splat (i8 1)", 18, "poison, i8 1, i32 0), <vscale", "splat (i8 1)"),
        ("!n = !{!0} !0 = !DISubprogram(spFlags: 0)", 8, "isDefinition: false", "spFlags: 0"),
        ("!n = !{!0} !0 = !DISubprogram(spFlags: 256)", 9, "DIFlagMainSubprogram", "DISPFlagMainSubprogram"),
        ("!n = !{!0} !0 = !DIBasicType(flags: 16777219)", 8, "Public | DIFlagFixedEnum", "Public | DIFlagEnumClass"),
    ] {
        assert!(respell(text, first - 1).contains(old), "{}", respell(text, first - 1));
        assert!(respell(text, first).contains(new), "{}", respell(text, first));
    }
}

#[test]
fn an_undeclared_intrinsic_is_declared_once_for_each_type() {
    let calls = "call i8 @llvm.ctpop(i8 1) call i16 @llvm.ctpop(i16 1) call i8 @llvm.ctpop.i8(i8 2)";
    let module = parse(format!("define void @f() {{ {calls} ret void }}"));
    let names: Vec<_> = module.globals().map(|(_, data)| data.name()).collect();
    assert_eq!(names, ["f", "llvm.ctpop.i8", "llvm.ctpop.i16"]);
}

#[test]
fn the_newest_spellings_read_back() {
    let printed = print(&parse(include_str!("modules/newest.ll")));
    assert_eq!(print(&parse(&printed)), printed);
    for wanted in
        [r#"target_cpu: "znver1") "nop""#, "(ieee|dynamic, float: preservesign)", "dead_on_return(8)", "nsz nneg"]
    {
        assert!(printed.contains(wanted), "{wanted} in {printed}");
    }
}
