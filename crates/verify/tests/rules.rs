mod cases;

use cases::Verdict::{self, *};
use pointee_ir::{Dialect, Module, Op, Type, Version};
use pointee_verify::{verify, verify_as_written};

fn parse(text: &str, version: u8) -> Module {
    pointee_text::parse(text.as_bytes(), Some(Version(version))).unwrap_or_else(|error| panic!("{error} in {text}"))
}

fn judge(module: &Module, rules: Option<u8>) -> Verdict<String> {
    match rules.map_or_else(|| verify_as_written(module), |rules| verify(module, Version(rules))) {
        Ok(findings) => findings.debug_info.map_or(Valid, |flaw| DropsDebugInfo(flaw.message)),
        Err(fault) => Invalid(fault.message),
    }
}

fn is_invalid_for(module: &Module, rules: u8, cause: &str) -> bool {
    matches!(judge(module, Some(rules)), Invalid(message) if message.contains(cause))
}

#[test]
fn each_rule_gives_its_verdict() {
    let mismatch = |case: cases::Case| {
        let parsed = pointee_text::parse(case.text.as_bytes(), Some(Version(case.version)));
        let verdict = parsed.map_or_else(|error| Invalid(error.message), |module| judge(&module, Some(case.version)));
        let agrees = match (&verdict, &case.verdict) {
            (Invalid(message), Invalid(part)) | (DropsDebugInfo(message), DropsDebugInfo(part)) => {
                message.contains(part)
            }
            pair => matches!(pair, (Valid, Valid)),
        };
        (!agrees).then(|| format!("{}\n  is {verdict:?}, not {:?}\n", case.text, case.verdict))
    };
    let mismatches: String = cases::all().into_iter().filter_map(mismatch).collect();
    assert!(mismatches.is_empty(), "{mismatches}");
}

#[test]
fn constructs_newer_than_the_rules_are_faults() {
    let cases = [
        ("define i8 @f(i8 %x) { %y = freeze i8 %x ret i8 %y }", 10),
        ("@g = global i8 poison", 12),
        ("declare void @f(bfloat)", 11),
        ("declare void @f(i8 noundef)", 11),
        ("declare i8 @llvm.smax.i8(i8, i8) define i8 @f() { %x = call i8 @llvm.smax.i8(i8 0, i8 1) ret i8 %x }", 12),
        ("!kept = !{!0} !0 = !DITemplateTypeParameter(type: null, defaulted: true)", 11),
    ];
    for (text, since) in cases {
        let module = parse(text, 14);
        assert_eq!(judge(&module, Some(since)), Valid, "{text}");
        assert!(is_invalid_for(&module, since - 1, &format!("needs LLVM {since}")), "{text}");
    }
}

#[test]
fn without_rules_an_older_version_may_accept() {
    let module = parse("define void @f(ptr %p) { call void @llvm.va_start.p0(ptr %p) ret void }", 22);
    assert!(matches!(judge(&module, None), Invalid(_)), "no version that has this form takes the call");
    let module = parse("define void @f(i8 %x) naked { %y = add i8 %x, 1 unreachable }", 22);
    assert_eq!(verify_as_written(&module).unwrap().rules, Version(19));
}

/// What no reader gives, but a faulty pass could.
#[test]
fn damage_in_memory_is_found() {
    let sound = parse("define i8 @f(i8* %p) { %x = load i8, i8* %p ret i8 %x } @g = global i8 0", 14);
    let function = sound.find("f").unwrap();
    let load = sound.body(function).unwrap().insts().next().unwrap();
    let damaged = |cause: &str, damage: &dyn Fn(&mut Module)| {
        let mut module = sound.clone();
        damage(&mut module);
        assert!(is_invalid_for(&module, 14, cause), "{cause}: {:?}", judge(&module, Some(14)));
    };
    damaged("pointer to `i16`", &|module| module.body_mut(function).unwrap()[load].ty = Type::I16);
    damaged("one terminator", &|module| module.body_mut(function).unwrap()[load].op = Op::Unreachable);
    damaged("in no block", &|module| {
        module.body_mut(function).unwrap().blocks.values_mut().for_each(|insts| _ = insts.remove(0))
    });
    damaged("two globals", &|module| module[function].set_name("g"));
    damaged("pointers are opaque", &|module| module.dialect = Dialect::of(Version(15)));
}

#[test]
fn the_first_fault_is_reported_whatever_the_threads_do() {
    let function = |number: usize| {
        let operation = if number % 1000 == 999 { "fadd" } else { "add" };
        format!("define i8 @f{number}(i8 %x) {{ %y = {operation} i8 %x, %x ret i8 %y }}\n")
    };
    let module = parse(&(0..8000).map(function).collect::<String>(), 22);
    for _ in 0..10 {
        assert_eq!(verify(&module, Version(22)).unwrap_err().global, module.find("f999"));
    }
}

#[test]
fn long_chains_and_cycles_get_an_answer() {
    const LENGTH: usize = 20_000;
    let chain = |link: &dyn Fn(usize, usize) -> String| {
        (0..LENGTH).map(|n| link(n, (n + 1) % LENGTH) + "\n").collect::<String>()
    };
    let structs = chain(&|this, next| format!("%s{this} = type {{%s{next}}}"));
    assert!(is_invalid_for(&parse(&structs, 22), 22, "contains itself"));
    let aliases = chain(&|this, next| format!("@a{this} = alias i8, ptr @a{next}"));
    assert!(is_invalid_for(&parse(&aliases, 22), 22, "stands for itself"));
    let types = chain(&|this, next| format!("!{this} = !{{!\"t\", !{next}, i64 0}}"));
    let tagged = "define void @f(ptr %p) { store i8 0, ptr %p, !tbaa !{!0, !{!\"char\", !{}}, i64 0} ret void }";
    assert!(is_invalid_for(&parse(&format!("{tagged}\n{types}"), 22), 22, "cycle"));
}
