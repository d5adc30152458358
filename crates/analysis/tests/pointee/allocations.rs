//! The types and counts of heap allocations.

use pointee_analysis::pointee::{Allocator, Count, Evidence, recover};

use crate::{inst, parse};

const TEXT: &str = "%struct.point = type { double, double, double }
    %struct.buffer = type { i64, [0 x i32] }
    %struct.other = type { i16, i16 }
    %struct.holder = type { ptr }
    @hook = global ptr @malloc
    declare ptr @malloc(i64)
    declare ptr @calloc(i64, i64)
    declare ptr @_Znwm(i64)
    declare ptr @pool(ptr, i32) allocsize(1)
    define ptr @checked(i64 %size) {
      %slot = alloca i64
      store i64 %size, ptr %slot
      %again = load i64, ptr %slot
      %inner = call ptr @malloc(i64 %again)
      ret ptr %inner
    }
    define void @read(ptr %holder) {
      %field = getelementptr %struct.holder, ptr %holder, i64 0, i32 0
      %held = load ptr, ptr %field
      %x = getelementptr %struct.point, ptr %held, i64 0, i32 1
      ret void
    }
    define void @f(i64 %n, ptr %holder) {
      %one = call ptr @_Znwm(i64 24)
      %a = getelementptr %struct.point, ptr %one, i64 0, i32 2
      %stored = call ptr @pool(ptr null, i32 72)
      %field = getelementptr %struct.holder, ptr %holder, i64 0, i32 0
      store ptr %stored, ptr %field
      %bytes = mul i64 %n, 24
      %many = call ptr @checked(i64 %bytes)
      %b = getelementptr %struct.point, ptr %many, i64 1
      %zeroed = call ptr @calloc(i64 %n, i64 4)
      store float 1.0, ptr %zeroed
      %tail = shl i64 %n, 2
      %total = add i64 %tail, 8
      %flexible = call ptr @malloc(i64 %total)
      %c = getelementptr %struct.buffer, ptr %flexible, i64 0, i32 0
      %mixed = call ptr @malloc(i64 48)
      %d = getelementptr %struct.point, ptr %mixed, i64 0, i32 1
      %e = getelementptr %struct.other, ptr %mixed, i64 0, i32 1
      %unused = call ptr @malloc(i64 5)
      %allocate = load ptr, ptr @hook
      %hooked = call ptr %allocate(i64 8)
      %g = getelementptr %struct.other, ptr %hooked, i64 1
      ret void
    }";

#[test]
fn every_site_gets_a_type_and_a_count() {
    let module = parse(TEXT);
    let pointees = recover(&module);
    let allocations = pointees.allocations(&module);
    let n = module.body(module.find("f").unwrap()).unwrap().params.keys().next().unwrap().into();
    for (name, allocator, element, count, conflicts) in [
        ("one", Allocator::Library, "struct point", Count::Fixed(1), ""),
        ("stored", Allocator::Library, "struct point", Count::Fixed(3), ""),
        ("many", Allocator::Wrapper, "struct point", Count::Variable(Some(n)), ""),
        ("zeroed", Allocator::Library, "float", Count::Variable(Some(n)), ""),
        ("flexible", Allocator::Library, "struct buffer", Count::Flexible, ""),
        ("mixed", Allocator::Library, "char", Count::Fixed(48), "struct point, struct other"),
        ("unused", Allocator::Library, "char", Count::Fixed(5), ""),
        ("hooked", Allocator::Library, "struct other", Count::Fixed(2), ""),
    ] {
        let found =
            allocations.iter().find(|found| (found.function, found.inst) == inst(&module, "f", name)).expect(name);
        let found =
            (found.allocator, pointees.spell_type(&module, found.element), found.count, found.conflicts.join(", "));
        assert_eq!(found, (allocator, element.into(), count, conflicts.into()), "{name}");
    }
    assert_eq!(allocations.len(), 9);
}

#[test]
fn a_wrapper_takes_no_type_from_its_caller() {
    crate::expect(TEXT, &[("checked result", "void *", Evidence::Prototype)]);
}

#[test]
fn the_allocated_type_is_the_modules_own() {
    let module = parse(TEXT);
    let pointees = recover(&module);
    let allocated = |name| {
        let (function, call) = inst(&module, "f", name);
        pointees.allocated_type(&module, function, call)
    };
    assert_eq!([allocated("one"), allocated("mixed"), allocated("unused")], [Some(module.structs[0]), None, None]);
}
