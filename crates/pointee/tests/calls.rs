//! Each way in which an address can travel, and the targets that it must give.

use pointee::Module;
use pointee::calls::CallKind;

const PRELUDE: &str = "declare ptr @malloc(i64)
    declare void @qsort(ptr, i64, i64, ptr)
    declare void @__unknown(ptr)
    define void @a() { ret void }
    define void @b() { ret void }
    define i32 @compare(ptr %x, ptr %y) { ret i32 0 }
    define ptr @xmalloc(i64 %n) { %p = call ptr @malloc(i64 %n)  ret ptr %p }
    define ptr @first(...) {
      %list = alloca [3 x ptr]
      call void @llvm.va_start(ptr %list)
      %f = va_arg ptr %list, ptr
      ret ptr %f
    }
    @pair = global [2 x ptr] [ptr @a, ptr @b]
    @table = constant [2 x { ptr, ptr }] [{ ptr, ptr } { ptr @a, ptr @b }, { ptr, ptr } { ptr @a, ptr @b }]
    @relative = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @b to i64), i64 ptrtoint (ptr @relative to i64)) to i32)";

/// The targets of the last call that is not direct, with `?` if there may be others. It calls `%f` unless it is a callback.
fn targets(instructions: &str) -> String {
    let call = if instructions.contains("%f =") { "call void %f()" } else { "" };
    let main = format!("define void @main(i64 %i) {{\n%x = alloca [2 x ptr]\n{instructions}\n{call}\nret void }}");
    let module = Module::read(format!("{PRELUDE}\n{main}")).unwrap();
    let graph = module.call_graph();
    let calls = &graph.functions[graph.find(&module, "main").unwrap()].calls;
    let call = calls.iter().rfind(|call| call.kind != CallKind::Direct).unwrap();
    let names: Vec<_> = graph.lists[call.targets].iter().map(|&target| &*graph.functions[target].name).collect();
    names.join(" ") + if call.complete { "" } else { "?" }
}

#[test]
fn addresses_are_followed() {
    let cases = [
        ("%p = getelementptr i8, ptr @pair, i64 8  %f = load ptr, ptr %p", "b"),
        ("%p = getelementptr { ptr, ptr }, ptr @table, i64 %i, i32 1  %f = load ptr, ptr %p", "b"),
        ("%p = getelementptr ptr, ptr @table, i64 %i  %f = load ptr, ptr %p", "a b"),
        ("%n = ptrtoint ptr @a to i64  %t = or i64 %n, 1  %u = and i64 %t, -2  %f = inttoptr i64 %u to ptr", "a"),
        ("call void @llvm.memcpy(ptr %x, ptr @pair, i64 16, i1 false)  %f = load ptr, ptr %x", "a"),
        ("%c = load i8, ptr @pair  store i8 %c, ptr %x  %f = load ptr, ptr %x", "a"),
        ("%d = load double, ptr @pair  store double %d, ptr %x  %f = load ptr, ptr %x", "a"),
        ("%v = load <2 x ptr>, ptr @pair  %f = extractelement <2 x ptr> %v, i32 0", "a b"),
        ("%old = atomicrmw xchg ptr %x, ptr @b seq_cst  %f = load ptr, ptr %x", "b"),
        ("%f = call ptr (...) @first(ptr @a)", "a"),
        ("%f = call ptr @llvm.load.relative(ptr @relative, i32 0)", "b"),
        ("call void @qsort(ptr %x, i64 2, i64 8, ptr @compare)", "compare"),
        (
            "%p = call ptr @xmalloc(i64 8)  %q = call ptr @xmalloc(i64 8)
             store ptr @a, ptr %p  store ptr @b, ptr %q  %f = load ptr, ptr %p",
            "a",
        ),
        ("store ptr @a, ptr %x  call void @__unknown(ptr %x)  %f = load ptr, ptr %x", "a?"),
    ];
    for (instructions, expected) in cases {
        assert_eq!(targets(instructions), expected, "{instructions}");
    }
}

#[test]
fn a_set_that_overflows_loses_no_target() {
    let step = |n| format!("%o{n} = alloca ptr  store ptr %o{n}, ptr %x\n");
    let many: String = (0..100).map(step).collect();
    assert_eq!(targets(&format!("{many} store ptr @b, ptr %o99  %p = load ptr, ptr %x  %f = load ptr, ptr %p")), "b?");
}

#[test]
fn pointers_alias_only_where_they_may_meet() {
    let main = "define void @main(i64 %i) {
        %x = alloca [4 x ptr]
        %second = getelementptr ptr, ptr %x, i64 1
        %any = getelementptr ptr, ptr %x, i64 %i
        %block = call ptr @xmalloc(i64 8)
        store ptr %block, ptr %second
        %loaded = load ptr, ptr %any
        ret void
    }";
    let module = Module::read(format!("{PRELUDE}\n{main}")).unwrap();
    let analysis = module.analyse();
    let aliases = |a: &str, b: &str| analysis.value(a).unwrap().may_alias(analysis.value(b).unwrap());
    assert!(aliases("main:%any", "main:%second") && !aliases("main:%x", "main:%second"));
    assert!(aliases("main:%loaded", "xmalloc:%p") && !aliases("main:%loaded", "main:%x"));
    assert_eq!(analysis.points_to("main:%loaded").unwrap().places[0].object.id, "@main:%block");
}
