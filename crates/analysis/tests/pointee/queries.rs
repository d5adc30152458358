//! Explanations and field paths.

use pointee_analysis::pointee::{Confidence, recover};

use crate::{inst, parse, slot};

const TEXT: &str = "%struct.inner = type { i32, [4 x ptr] }
    %struct.outer = type { i64, %struct.inner }
    %struct.header = type { i64 }
    define void @use(ptr %p) {
      %field = getelementptr %struct.outer, ptr %p, i64 0, i32 1
      %again = getelementptr %struct.outer, ptr %p, i64 0, i32 0
      %common = getelementptr %struct.header, ptr %p, i64 0, i32 0
      %element = getelementptr i8, ptr %p, i64 32
      %loaded = load ptr, ptr %element
      ret void
    }
    define void @pass(ptr %p) {
      call void @use(ptr %p)
      ret void
    }
    define void @container_of(ptr %inner) {
      %count = getelementptr %struct.inner, ptr %inner, i64 0, i32 0
      %outer = getelementptr i8, ptr %inner, i64 -8
      call void @use(ptr %outer)
      ret void
    }";

#[test]
fn the_chain_leads_from_the_slot_to_the_evidence() {
    let module = parse(TEXT);
    let pointees = recover(&module);
    let chain = pointees.explain(&module, slot(&module, "pass 0")).unwrap().chain;
    let steps: Vec<_> = chain.iter().map(|step| (step.text.as_str(), step.slot)).collect();
    assert_eq!(
        steps,
        [("is passed as", Some(slot(&module, "use 0"))), ("has a field selected as in `struct outer`", None)]
    );
    assert_eq!(chain[1].global.zip(chain[1].inst), Some(inst(&module, "use", "field")));
    assert_eq!(pointees.slot(&module, slot(&module, "container_of 0")).unwrap().confidence, Confidence::High);
}

#[test]
fn a_second_type_at_the_same_address_is_a_rival() {
    let module = parse(TEXT);
    let rivals = recover(&module).explain(&module, slot(&module, "use 0")).unwrap().rivals;
    let rivals: Vec<_> = rivals.iter().map(|rival| (rival.spelling.as_str(), rival.is_use)).collect();
    assert_eq!(rivals, [("struct header *", true)]);
}

#[test]
fn byte_offsets_have_field_paths() {
    let module = parse(TEXT);
    let pointees = recover(&module);
    for (function, name, offset, path) in
        [("use", "element", 32, "1.1[2]"), ("use", "loaded", 32, "1.1[2]"), ("container_of", "outer", -8, "1")]
    {
        let (function, inst) = inst(&module, function, name);
        let found = match pointee_analysis::memory::accesses(&module, module.body(function).unwrap(), inst).next() {
            Some(access) => pointees.accessed_field(&module, function, access).unwrap(),
            None => pointees.gep_field(&module, function, inst, None).unwrap(),
        };
        let found = (pointees.spell_type(&module, found.object), found.offset, found.path);
        assert_eq!(found, ("struct outer".into(), offset, path.into()), "{name}");
    }
}
