use pointee_ir::{Dialect, Intrinsic, Module, Type, Version};

#[test]
fn a_name_stands_for_its_longest_match() {
    let found = |name: &str| Intrinsic::from_name(name.as_bytes());
    assert_eq!(found("llvm.memcpy.p0.p0.i64"), Some(Intrinsic::Memcpy));
    assert_eq!(found("llvm.memcpy.inline.p0.p0.i64"), Some(Intrinsic::MemcpyInline));
    assert_eq!(found("llvm.experimental.vector.reduce.add.v4i32"), Some(Intrinsic::VectorReduceAdd));
    for name in ["memcpy", "llvm.memcpyx", "llvm.trap.i32", "llvm.x86.rdtsc"] {
        assert_eq!(found(name), None, "{name}");
    }
}

#[test]
fn every_form_is_found_by_its_name_and_is_newest_first() {
    for intrinsic in Intrinsic::all() {
        assert!(intrinsic.forms().is_sorted_by(|new, old| new.versions.first >= old.versions.first), "{intrinsic:?}");
        for form in intrinsic.forms() {
            assert_eq!(Intrinsic::from_name(form.name.as_bytes()), Some(intrinsic));
        }
    }
}

#[test]
fn a_signature_is_built_matched_and_mangled_in_each_dialect() {
    for (version, name, params) in [(14, "llvm.masked.load.v4f32.p1v4f32", 4), (22, "llvm.masked.load.v4f32.p1", 3)] {
        let module = Module::new(Dialect::of(Version(version)));
        let (types, form) = (&module.types, Intrinsic::MaskedLoad.form(Version(version)).unwrap());
        let vector = types.vector(Type::FLOAT, 4);
        let overloads = [vector, module.pointer_to(vector, 1)];
        let signature = form.signature(&module, &overloads).unwrap();
        assert_eq!(types.signature(signature).unwrap().params.len(), params);
        assert_eq!(form.name_for(types, signature).unwrap(), name);
        assert_eq!(form.pointee(types, form.params()[0], &overloads), Some(vector));
        assert_eq!(form.overloads(types, types.function(vector, [])), None);
    }
}
