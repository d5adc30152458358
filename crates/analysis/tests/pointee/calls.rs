//! Indirect and virtual calls.

use pointee_analysis::pointee::{Evidence, IndirectCall, recover};

use crate::parse;

/// Each indirect call as its type, its receiver and its targets, which end in `?` if there may be others.
fn calls(text: &str) -> Vec<String> {
    let module = parse(text);
    let pointees = recover(&module);
    let describe = |call: IndirectCall| {
        let targets: Vec<_> = call.targets.iter().map(|&target| module[target].name().to_string()).collect();
        let receiver = call.receiver.zip(call.vtable_slot);
        let receiver = receiver
            .map_or(String::new(), |(class, slot)| format!(" on {}[{slot}]", pointees.spell_type(&module, class)));
        let doubt = if call.is_complete { "" } else { "?" };
        format!("{}{receiver}: {}{doubt}", pointees.spell_type(&module, call.signature), targets.join(" "))
    };
    pointees
        .indirect_calls(&module, pointee_analysis::points_to::indirect_calls(&module))
        .into_iter()
        .map(describe)
        .collect()
}

#[test]
fn targets_are_traced_through_fields() {
    let text = "%struct.ops = type { ptr, ptr }
        %struct.a = type { i32 }
        %struct.b = type { double }
        @ops = constant [2 x %struct.ops] [%struct.ops { ptr @open, ptr @close }, %struct.ops { ptr @reopen, ptr @other }]
        define void @open(ptr %p) { ret void }
        define void @reopen(ptr %p) { ret void }
        define void @close(ptr %p) { ret void }
        define void @other(ptr %p) { %x = getelementptr %struct.b, ptr %p, i64 1 ret void }
        define void @never_taken(ptr %p) { ret void }
        define void @f(i64 %i, ptr %unknown) {
          %object = alloca %struct.a
          %field = getelementptr [2 x %struct.ops], ptr @ops, i64 0, i64 %i, i32 0
          %open = load ptr, ptr %field
          call void %open(ptr %object)
          call void %unknown(ptr %object)
          ret void
        }";
    assert_eq!(calls(text), ["void (struct a *): open reopen", "void (struct a *): open reopen close other?"]);
}

#[test]
fn the_last_vtable_that_a_constructor_stores_names_the_object() {
    let text = "%class.Base = type { ptr }
        %class.Derived = type { %class.Base, i32 }
        @_ZTV4Base = external constant { [3 x ptr] }
        @_ZTV7Derived = external constant { [3 x ptr] }
        declare ptr @_Znwm(i64)
        define void @f() {
          %object = call ptr @_Znwm(i64 16)
          store ptr getelementptr (i8, ptr @_ZTV4Base, i64 16), ptr %object
          store ptr getelementptr (i8, ptr @_ZTV7Derived, i64 16), ptr %object
          ret void
        }";
    crate::expect(text, &[("f %object", "Derived *", Evidence::Vtable)]);
}

#[test]
fn a_virtual_call_on_an_unknown_object_reaches_a_slot_of_every_vtable() {
    let class = |name: &str, base: &str| {
        format!(
            "@_ZTI{name} = constant {{ ptr, ptr }} {{ ptr null, ptr {base} }}
            @_ZTV{name} = internal constant {{ [4 x ptr] }} {{ [4 x ptr] [ptr null, ptr @_ZTI{name}, ptr @_ZN{name}D2Ev, ptr @_ZN{name}3runEv] }}
            @point{name} = global ptr getelementptr (i8, ptr @_ZTV{name}, i64 16)
            declare void @_ZN{name}D2Ev(ptr nonnull)
            declare void @_ZN{name}3runEv(ptr nonnull)\n"
        )
    };
    let text = [class("4Base", "null"), class("7Derived", "@_ZTI4Base"), class("5Other", "null")].concat()
        + "define void @_Z4callP4Base(ptr %object) {
          %vtable = load ptr, ptr %object
          %slot = getelementptr ptr, ptr %vtable, i64 1
          %run = load ptr, ptr %slot
          call void %run(ptr %object)
          ret void
        }";
    assert_eq!(calls(&text), ["void (Base *) on Base[1]: _ZN4Base3runEv _ZN7Derived3runEv _ZN5Other3runEv?"]);
}
