//! Spelling the parts of a module, for messages and reports.

use pointee_ir::{Op, Param, Value};
use pointee_text::{Numbering, Speller, listing};

use crate::parse;

const TEXT: &str = "%5 = type {} @named = global i8 0 define i8 @0(i8 %x, i8) { \
    %2 = add i8 %x, %0 store i8 %2, ptr @1 %\"a b\" = add i8 %2, 1 ret i8 %2 } @1 = global %5 {}";

#[test]
fn unnamed_things_have_llvms_numbers() {
    let module = parse(TEXT);
    let (function, body) = module.bodies().next().unwrap();
    let locals = Numbering::of_body(body);
    assert_eq!(body.insts().map(|inst| locals.get(inst)).collect::<Vec<_>>(), [Some(2), None, None, None]);
    assert_eq!(
        [locals.get(Param::at(0)), locals.get(Param::at(1)), locals.get(body.order[0])],
        [None, Some(0), Some(1)]
    );

    // Variables are numbered before functions, wherever they stand.
    let speller = Speller::new(&module);
    let globals: Vec<_> = module.order.iter().map(|&global| speller.value(None, global.into())).collect();
    assert_eq!(globals, ["@named", "@1", "@0"]);
    assert_eq!(speller.value(Some(function), body.insts().nth(2).unwrap().into()), "%\"a b\"");
    assert_eq!(speller.ty(module.structs[0]), "%0");
}

#[test]
fn a_listing_shows_where_each_instruction_is_however_broken() {
    let mut module = parse(TEXT);
    let function = module.order[1];
    let body = module.body_mut(function).unwrap();
    let insts: Vec<_> = body.insts().collect();
    body.set_operands(insts[0], &[Value::pending(0)]);
    body[insts[3]].op = Op::Switch;
    let listing = listing(&module, function);
    let lines: Vec<_> = listing.insts.iter().map(|(inst, range)| (*inst, &listing.text[range.clone()])).collect();
    let expected = ["%2 = add void <missing>", "store i8 %2, ptr @0", "%\"a b\" = add i8 %2, 1", "switch i8 %2"];
    assert_eq!(lines, insts.into_iter().zip(expected).collect::<Vec<_>>());
}
