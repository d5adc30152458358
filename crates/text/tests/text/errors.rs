//! Each error points at its cause, which `«…»` marks here.

use pointee_ir::Version;
use pointee_ir::limits::MAX_NESTING;

fn assert_refused(marked: &str, version: Option<u8>, message: &str) {
    let (before, rest) = marked.split_once('«').unwrap();
    let (cause, after) = rest.split_once('»').unwrap();
    let error = pointee_text::parse([before, cause, after].concat().as_bytes(), version.map(Version)).err();
    let error = error.unwrap_or_else(|| panic!("{marked} was accepted"));
    assert_eq!(error.span, before.len()..before.len() + cause.len(), "{marked}: {error}");
    assert!(error.message.contains(message), "{marked}: {error}");
}

#[test]
fn in_a_module() {
    for (text, message) in [
        ("«hello»", "expected a top-level entity"),
        ("@g = global i8 0 «0»", "`@name =`, found `0`"),
        ("@g «global» i8 0", "expected `=`"),
        ("@g = global i8«»", "expected a value of type `i8`, found the end of the input"),
        ("@g = global [1 x i8] c«\"»a", "never closed"),
        ("«/*» a", "never closed"),
        ("@g = global i8 0 «@g» = global i8 0", "defined twice"),
        ("@1 = global i8 0 «@0» = global i8 0", "expected the number 2 or a higher one"),
        ("«@\"a\\00\"» = global i8 0", "zero byte"),
        ("@g = global ptr «@h»", "`@h` is not defined"),
        ("@g = global i8* «@h» @h = global i16 0", "type `i8*`, but `@h` has type `i16*`"),
        ("@g = global ptr«*» null", "takes no `*`"),
        ("@g = global void«*» null", "nothing can point to `void`"),
        ("@g = global «i0» 0", "width"),
        ("@g = global «%t» undef", "none is called `%t`"),
        ("%a = type [1 x «%b»] %b = type i8", "before its definition"),
        ("@g = global [2 x i8] «[»i8 1]", "expected 2 members, found 1"),
        ("@g = global { i8 } { «i16» 1 }", "expected a member of type `i8`"),
        ("@g = global half «0x3FB999999999999A»", "not a value of type `half`"),
        ("@g = global float «1.0e50»", "not a value of type `float`"),
        ("@g = global i8 0, align «3»", "power of two"),
        ("@g = global i8 0, «comdat»", "no comdat"),
        ("@g = global ptr blockaddress(«@f», %b) declare void @f()", "has a body"),
        ("@g = global ptr blockaddress(@f, «%x») define void @f(i8 %x) { ret void }", "no block"),
        ("declare void @f() memory(argmem: read, «write»)", "default access comes first"),
        ("declare void @f(ptr captures(address, «none»))", "stand alone"),
        ("declare void @f(i8 range(i8 0, «256»))", "does not fit"),
        ("attributes #0 = { «nounwnd» }", "expected an attribute"),
        ("!0 = !{«!1»}", "`!1` is not defined"),
        ("!0 = !{} «!0» = !{}", "defined twice"),
        ("!0 = !{ptr «%x»}", "local to a function"),
        ("!0 = «!DILocation»(line: 1)", "needs the field `scope`"),
        ("!0 = !DILocation(scope: «null»)", "cannot be null"),
        ("!0 = !DILocation(scope: !0, column: «65536»)", "from 0 to 65535"),
        ("!0 = !DILocation(line: 1, «line:» 2)", "stated twice"),
        ("!0 = !DIFile(«size:» 1)", "no field `size`"),
        ("!0 = «!DISubprogram»(spFlags: DISPFlagDefinition)", "must be `distinct`"),
        ("!0 = !DIEnumerator(name: \"e\", value: «-1», isUnsigned: true)", "cannot be negative"),
        ("@g = global i8 0 «uselistorder ptr @g, { 1, 0 }»", "orders 2 uses, but the value has 0"),
        ("define void @f() { call void @llvm.trap() ret void } uselistorder_bb «@llvm.trap», %b, {}", "not defined"),
        ("^0 = gv: (guid: 1, summaries: (alias: (module: «^1»)))", "`^1` is not defined"),
    ] {
        assert_refused(text, None, message);
    }
}

#[test]
fn in_a_function() {
    for (body, message) in [
        ("%y = add i8 %x, 1 «}»", "expected an instruction"),
        ("ret i8 «%y»", "`%y` is not defined"),
        ("ret i16 «%x»", "type `i16`, but `%x` has type `i8`"),
        ("ret i16 «%y» b: %y = add i8 1, 1 ret void", "type `i16`, but `%y` has type `i8`"),
        ("br label «%x»", "type `label`"),
        ("«%x» = add i8 1, 1", "defined twice"),
        ("«\"a\0\":» ret void", "zero byte"),
        ("call void «@\"llvm.lifetime.start.\\00\"»(ptr null)", "zero byte"),
        ("call void «@llvm.nothing»()", "not defined"),
        ("«%0» = add i8 1, 1", "expected the number 1"),
        ("«%y» = fence seq_cst", "no result to name"),
        ("«extractvalue { i8 } undef, 1»", "past the last member"),
        ("load i8, ptr null, «volatile»", "`align` or an attachment"),
        ("call void @f«(i8 1, ...)»", "`musttail`"),
        ("call i8 «@llvm.ctpop»(float 1.0) ret void", "no form with these types"),
        ("landingpad i8 «filter ptr null»", "takes an array"),
        ("ret i8 %x «uselistorder i8 %x, { 1, 0 }»", "the value has 1"),
        ("ret i8 %x «uselistorder i8 %x, { 0, 1 }»", "not in that order"),
    ] {
        assert_refused(&format!("define void @f(i8 %x) {{\n{body}\n}}"), None, message);
    }
}

#[test]
fn under_the_rules_of_a_version() {
    for (text, version, message) in [
        ("@g = global «ptr» null", 14, "LLVM 14 does not have `ptr`, which came with LLVM 15"),
        ("declare void @f(i8* «byval»)", 12, "without a type, which was last in LLVM 11"),
        ("@g = global i64 «mul» (i64 1, i64 2)", 21, "as a constant"),
        ("@g = global float «0.1»", 22, "rounded"),
        ("«@1» = global i8 0", 14, "expected the number 0"),
        ("!0 = !DIBasicType(«dataSize:» 1)", 21, "came with LLVM 22"),
    ] {
        assert_refused(text, Some(version), message);
    }
}

#[test]
fn an_invisible_character_is_shown() {
    let error = pointee_text::parse("@g\u{a0}= global i8 0".as_bytes(), None).err();
    assert_eq!(error.unwrap().message, r"expected `=`, found `\u{a0}`");
}

#[test]
fn nesting_has_a_limit() {
    let nest = |open: &str, inside: &str, close: &str, depth: u32| {
        [open.repeat(depth as usize), inside.into(), close.repeat(depth as usize)].concat()
    };
    for (depth, accepted) in [(MAX_NESTING - 2, true), (MAX_NESTING * 100, false)] {
        for text in [
            format!("@g = external global {}", nest("[1 x ", "i8", "]", depth)),
            format!("@g = external global {}", nest("", "i8", "*", depth)),
            format!("@g = global {}", nest("i64 xor (i64 1, ", "i64 1", ")", depth)),
            format!("!n = !{{!0}} !0 = {}", nest("!DIDerivedType(tag: 1, baseType: ", "null", ")", depth)),
        ] {
            match pointee_text::parse(text.as_bytes(), None) {
                Ok(module) => assert!(accepted && crate::print(&module).len() > depth as usize),
                Err(error) => assert!(!accepted && error.message.contains("levels"), "{error}"),
            }
        }
    }
}

#[test]
fn types_that_double_at_each_level_are_refused() {
    let levels = (1..40).map(|level| format!("%t{level} = type [1 x {{ %t{0}, %t{0} }}]\n", level - 1));
    let error = pointee_text::parse(format!("%t0 = type i8\n{}", levels.collect::<String>()).as_bytes(), None).err();
    assert!(error.is_some_and(|error| error.message.contains("parts")));
}
