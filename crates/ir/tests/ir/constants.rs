use pointee_ir::typing::{self, TypeError};
use pointee_ir::{ConstKind, Type};

#[test]
fn integers_are_cut_to_their_width() {
    let module = crate::module(22, "");
    assert_eq!(module.int(Type::I8, -1), module.int(Type::I8, 255));
    assert_eq!(module.as_signed(module.int(Type::I8, 255)), Some(-1));
    let wide = module.constants.get(module.int(module.types.int(65), -1)).unwrap();
    assert_eq!(wide.kind, ConstKind::WideInt([u64::MAX, 1].into()));
}

#[test]
fn packed_data_has_members() {
    let module = crate::module(22, "");
    let data = module.constants.intern(module.types.vector(Type::I16, 2), ConstKind::Data([1, 2, 1, 2].into()));
    assert_eq!(module.uniform_lane(data), Some(module.int(Type::I16, 0x201)));
    assert_eq!(module.member(data, 2), None);
}

#[test]
fn a_vector_index_in_any_position_gives_a_vector_of_pointers() {
    let module = crate::module(14, "");
    let types = &module.types;
    let item = types.tuple([Type::I8_PTR, types.array(Type::DOUBLE, 4)]);
    let gep = |indices: &[(Type, i64)]| {
        let indices = indices.iter().map(|&(ty, index)| (ty, module.int(ty, index)));
        typing::gep_type(&module, item, types.typed_pointer(item, 3), indices)
    };
    let (two, four) = (types.vector(Type::I32, 2), types.vector(Type::I32, 4));
    let doubles = types.vector(types.typed_pointer(Type::DOUBLE, 3), 2);
    assert_eq!(gep(&[(Type::I64, 0), (two, 1), (Type::I64, 2)]), Ok(doubles));
    assert_eq!(gep(&[(Type::I64, 0), (Type::I32, 1), (two, 2)]), Ok(doubles));
    assert_eq!(gep(&[(four, 0), (Type::I32, 1), (two, 2)]), Err(TypeError::LanesDiffer));
    assert_eq!(gep(&[(Type::I64, 0), (Type::I64, 1)]), Err(TypeError::StructIndexNotConstant));
    assert_eq!(gep(&[(Type::I64, 0), (Type::I32, 0), (Type::I64, 0)]), Err(TypeError::ThroughPointer));
}

#[test]
fn equality_can_ignore_pointees_but_not_address_spaces() {
    let module = crate::module(14, "");
    let types = &module.types;
    let taking = |pointer| types.function(Type::VOID, [types.array(pointer, 2)]);
    assert!(typing::equal_ignoring_pointees(types, taking(Type::I8_PTR), taking(types.typed_pointer(Type::I32, 0))));
    assert!(!typing::equal_ignoring_pointees(types, taking(Type::I8_PTR), taking(types.typed_pointer(Type::I8, 1))));
}
