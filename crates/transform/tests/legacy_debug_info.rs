use pointee_ir::{Dialect, Field, NodeKind, Version};
use pointee_transform::{Outcome, upgrade::upgrade};

const LLVM_3: &str = r#"
@g = global i32 0
define void @f() { ret void }
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, subprograms: !{!3}, globals: !{!4}, retainedTypes: !{!5})
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "f", isDefinition: true, function: void ()* @f)
!4 = !DIGlobalVariable(name: "g", type: !"_ZTS1S", variable: i32* @g)
!5 = !DICompositeType(tag: DW_TAG_structure_type, name: "S", identifier: "_ZTS1S")
"#;

#[test]
fn references_are_turned_around() {
    let mut module = pointee_text::parse(LLVM_3.as_bytes(), Some(Version(3))).unwrap();
    pointee_verify::verify(&module, Version(3)).unwrap();
    let mut outcome = Outcome::default();
    upgrade(&mut module, Dialect::of(Version(14)), &mut outcome).unwrap();
    assert_eq!(outcome.notes, [""; 0]);
    let described = |name| module.debug_node(module.find(name).unwrap()).unwrap();
    let unit = described("f").node(Field::Unit).unwrap();
    assert_eq!(
        unit.list(Field::Globals).map(|global| global.kind).collect::<Vec<_>>(),
        [NodeKind::GlobalVariableExpression]
    );
    assert_eq!(described("g").node(Field::Type).unwrap().text(Field::Name), "S");
    assert!(unit.reference(Field::Subprograms).is_none() && described("g").reference(Field::Variable).is_none());
}
