//! The builder helper makes what the analysis recognises, in either spelling.

use pointee_analysis::provenance::{Program, Site};
use pointee_ir::{Edit, Op, Param, Version};
use pointee_transform::opt::pointer_difference;

#[test]
fn a_built_difference_is_recognised_at_index_width() {
    let source = "target datalayout = \"p7:160:256:256:32\"
        define i32 @f(ptr addrspace(7) %p, ptr addrspace(7) %q) {\n ret i32 0\n}";
    for (version, cast) in [(22, "ptrtoaddr"), (21, "ptrtoint")] {
        let mut module = pointee_text::parse(source.as_bytes(), Some(Version(version))).expect("valid text");
        let [left, right] = [0, 1].map(|position| Param::at(position).into());
        module.edit_bodies(|module, _, body| {
            body.rewrite(module, |builder, _| {
                let bytes = pointer_difference(builder, left, right);
                builder.ret(Some(bytes));
                Edit::Remove
            });
        });
        let (function, body) = module.bodies().next().expect("one function");
        let casts: Vec<_> = body.insts().map(|inst| body[inst].op).filter(|op| matches!(op, Op::Cast(_))).collect();
        assert_eq!(casts.into_iter().map(Op::keyword).collect::<Vec<_>>(), [cast; 2]);
        let program = Program::new(&module);
        let difference = body.insts().find_map(|inst| program.difference(Site { function, inst }));
        assert_eq!(difference.map(|found| (found.left, found.right, found.bits)), Some((left, right, 32)));
    }
}
