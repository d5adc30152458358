use pointee_ir::{
    BinaryOp, Body, Builder, Edit, Module, Op, Param, StructBody, Substitution, Type, TypeKind, Uses, Value,
};

#[test]
fn splitting_a_block_keeps_phis_names_and_uses() {
    let (module, mut body) = (crate::module(22, ""), Body::new(&[Type::I32]));
    let (entry, exit, param) = (body.append_block(), body.append_block(), Value::from(Param::at(0)));
    let mut builder = Builder::new(&module, &mut body, entry);
    let sum = builder.binary(BinaryOp::Add, param, param);
    builder.jump(exit);
    builder.block = exit;
    let phi = builder.phi(Type::I32, &[(sum, entry)]);
    builder.ret(Some(phi));
    body.set_name(sum, b"twice");

    body.rewrite(&module, |builder, inst| {
        if builder.body[inst].op != Op::Binary(BinaryOp::Add) {
            return Edit::Keep;
        }
        let next = builder.new_block();
        builder.jump(next);
        builder.enter(next);
        Edit::Replace(builder.binary(BinaryOp::Shl, param, builder.int_like(param, 1)))
    });

    let (shift, from) = body.incoming(phi.as_inst().unwrap()).next().unwrap();
    assert_eq!(body.order, [entry, from, exit]);
    assert_eq!((body[shift.as_inst().unwrap()].op, body.name(shift)), (Op::Binary(BinaryOp::Shl), "twice".into()));
    assert_eq!(Uses::new(&body).of(param).len(), 1);
}

struct Widen;

impl Substitution for Widen {
    fn replace_type(&self, _: &Module, ty: Type) -> Option<Type> {
        (ty == Type::I16).then_some(Type::I32)
    }
}

#[test]
fn substitution_follows_cycles_and_spares_other_structs() {
    let mut module = crate::module(14, "");
    let types = &module.types;
    let [list, node, other] = ["list", "node", "other"].map(|name| types.declare_struct(name));
    let define = |ty, fields: &[Type]| types.define_struct(ty, StructBody { fields: fields.into(), packed: false });
    define(list, &[types.typed_pointer(node, 0)]);
    define(node, &[Type::I16, types.typed_pointer(list, 0)]);
    define(other, &[Type::I8]);
    module.structs = vec![list, node, other];

    module.substitute(&Widen);

    let [new_list, new_node, same] = module.structs[..] else { panic!("three structs went in") };
    let fields = &module.types.struct_body(new_node).unwrap().fields;
    assert_eq!((fields[0], same), (Type::I32, other));
    assert_eq!(module.types[fields[1]], TypeKind::Pointer { pointee: Some(new_list), space: 0 });
    assert_ne!(new_list, list);
}
