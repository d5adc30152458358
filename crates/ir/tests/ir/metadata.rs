use pointee_ir::{Field, Metadata, NodeKind, Word};

#[test]
fn fields_come_and_go() {
    let mut metadata = Metadata::default();
    let (name, size) = (metadata.add_string("node"), metadata.number(1 << 40));
    let md = metadata.add_node(NodeKind::CompositeType, true, &[(Field::Size, size), (Field::Line, Word::small(7))]);
    metadata.set_fields(md, &[(Field::Name, name.into()), (Field::Line, Word::NULL)]);
    let node = metadata.node(md).unwrap();
    assert_eq!(node.fields().map(|(spec, _)| spec.field).collect::<Vec<_>>(), [Field::Name, Field::Size]);
    assert_eq!((node.text(Field::Name), node.number(Field::Size), node.distinct), ("node".into(), 1 << 40, true));
}

#[test]
fn forks_keep_their_references_when_merged() {
    let mut metadata = Metadata::default();
    let shared = metadata.add_string("shared");
    let forks = ["first", "second"].map(|text| {
        let mut fork = metadata.fork();
        let own = fork.add_string(text);
        (text, fork.add_tuple([shared, own]), fork)
    });
    for (text, tuple, fork) in forks {
        let tuple = metadata.merge(&fork).apply(tuple);
        let strings =
            [0, 1].map(|index| metadata.string(metadata.node(tuple).unwrap().element(index).unwrap()).unwrap());
        assert_eq!(strings, ["shared", text]);
    }
}
