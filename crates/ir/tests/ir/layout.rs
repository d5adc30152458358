use pointee_ir::{DataLayout, StructBody, Type};

#[test]
fn a_wide_integer_takes_the_alignment_of_the_widest_listed() {
    for (data_layout, offsets, size) in [("e-i64:64", [0, 8, 24], 32), ("e-i64:64-i128:128", [0, 16, 32], 48)] {
        let module = crate::module(22, data_layout);
        let layout = module.layout(module.types.tuple([Type::I8, Type::I128, Type::I8])).unwrap();
        assert_eq!((&*layout.offsets, layout.size), (&offsets[..], size));
    }
}

#[test]
fn each_address_space_has_its_own_widths() {
    let module = crate::module(22, "e-p:32:32-p7:160:256:256:32-ni:7:8");
    let fat = module.data_layout().pointer(7);
    assert_eq!((fat.bits, fat.index_bits, fat.unstable), (160, 32, true));
    assert_eq!(module.size_of(module.types.opaque_pointer(7)), Some(32));
    assert_eq!(module.size_of(module.types.opaque_pointer(8)), Some(4));
    assert!(!module.data_layout().pointer(3).unstable);
}

#[test]
fn a_struct_that_contains_itself_has_no_size() {
    let module = crate::module(22, "");
    let ty = module.types.declare_struct("loop");
    assert_eq!(module.size_of(ty), None);
    module.types.define_struct(ty, StructBody { fields: [Type::I8, module.types.array(ty, 2)].into(), packed: false });
    assert_eq!(module.size_of(ty), None);
}

#[test]
fn structs_nest_deeply_and_share_members() {
    let module = crate::module(22, "");
    let wrap = |inner, fields: usize| {
        let outer = module.types.declare_struct("");
        module.types.define_struct(outer, StructBody { fields: vec![inner; fields].into(), packed: false });
        outer
    };
    assert_eq!(module.size_of((0..50_000).fold(Type::I32, |inner, _| wrap(inner, 1))), Some(4));
    assert_eq!(module.size_of((0..60).fold(Type::I8, |inner, _| wrap(inner, 2))), Some(1 << 60));
}

#[test]
fn an_error_names_the_part() {
    let error = DataLayout::parse(b"e-p:64:24-n8").unwrap_err();
    assert_eq!(error.to_string(), "an alignment that is not a power of two in bytes in \"p:64:24\" of the data layout");
}
