//! What comes from outside the module: hints, and the other modules of a program.

use pointee_analysis::pointee::Evidence::{self};
use pointee_analysis::pointee::{Hint, HintFault, HintType, Slot, recover, recover_with};
use pointee_ir::Module;

use crate::{expect_of, fields, parse, slot};

const TEXT: &str = "%struct.a = type { i32, ptr }
    %struct.b = type { double }
    @g = global %struct.b zeroinitializer
    declare void @sink(ptr)
    define void @f(ptr %p, i32 %n) {
      %local = alloca ptr
      %field = getelementptr %struct.a, ptr %p, i64 0, i32 1
      call void @sink(ptr %p)
      ret void
    }";

fn hint(module: &Module, place: &str, ty: &str) -> Hint {
    Hint { slot: slot(module, place), ty: HintType::Written(ty.into()) }
}

#[test]
fn a_hint_outranks_evidence_and_spreads() {
    let module = parse(TEXT);
    let hints = [
        hint(&module, "f 0", "const struct b *"),
        hint(&module, "%struct.a 1", "unsigned short (*)(b **, ...)"),
        hint(&module, "f %local", "f32 (*)[3]"),
    ];
    let expected = [
        ("f 0", "struct b *", Evidence::Hint),
        ("sink 0", "struct b *", Evidence::Hint),
        ("%struct.a 1", "i16 (*)(struct b **, ...)", Evidence::Hint),
        ("f %local", "float (*)[3]", Evidence::Hint),
    ];
    expect_of(&module, &recover_with(&module, &hints).unwrap(), &expected);
}

#[test]
fn a_hint_can_name_a_field_of_a_rebuilt_struct() {
    let module = parse(
        "define void @_Z1fP4Pair(ptr %p) {
          %second = getelementptr i8, ptr %p, i64 8
          store ptr null, ptr %second
          ret void
        }",
    );
    let first = recover(&module);
    let hint = Hint { slot: Slot::Field(first.structs()[0], 1), ty: HintType::Written("double *".into()) };
    assert_eq!(fields(&module, &recover_with(&module, &[hint]).unwrap(), "class.Pair"), "8: double * (16 bytes)");
}

#[test]
fn a_bad_hint_is_named_with_its_fault() {
    let module = parse(TEXT);
    for (place, ty, cause) in [
        ("f 0", "struct c *", HintFault::UnknownName("c".into())),
        ("f 0", "int", HintFault::TypeNotPointer),
        ("f 0", "int (*", HintFault::Syntax("`)`")),
        ("f 0", "int * x", HintFault::Syntax("the end of the type")),
        ("f 1", "int *", HintFault::SlotNotPointer),
        ("f 7", "int *", HintFault::SlotNotPointer),
        ("g", "int *", HintFault::SlotNotPointer),
        ("f %field", "int *", HintFault::SlotNotPointer),
    ] {
        let error =
            recover_with(&module, &[hint(&module, "sink 0", "void *"), hint(&module, place, ty)]).err().unwrap();
        assert_eq!((error.index, error.cause), (1, cause), "{place}: {ty}");
    }
}
