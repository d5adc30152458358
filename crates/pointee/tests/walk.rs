//! Walking a module and asking about its values, as an analysis would.

use pointee::types::{Analysis, Count, Evidence, Hints, Value};
use pointee::{Error, Module, Target};

const LIST: &str = "
%struct.node = type { i32, ptr, ptr }
@head = global ptr null
declare ptr @malloc(i64)

define void @push(i32 %key, ptr %data) {
  %node = call ptr @malloc(i64 24)
  store i32 %key, ptr %node
  %link = getelementptr %struct.node, ptr %node, i64 0, i32 1
  %old = load ptr, ptr @head
  store ptr %old, ptr %link
  %slot = getelementptr i8, ptr %node, i64 16
  store ptr %data, ptr %slot
  store ptr %node, ptr @head
  ret void
}

@actions = internal constant [1 x ptr] [ptr @push]

define void @_ZN3app3runEv() {
  %1 = load ptr, ptr @actions
  call void %1(i32 1, ptr null)
  call void @push(i32 2, ptr null)
  ret void
}";

fn ids<'a>(values: impl IntoIterator<Item = Value<'a>>) -> Vec<String> {
    values.into_iter().map(Value::id).collect()
}

fn type_at(analysis: &Analysis<'_>, path: &str) -> String {
    analysis.explain(path).unwrap().answer.ty.to_string()
}

#[test]
fn modules_and_analyses_cross_threads() {
    let module = Module::read(LIST).unwrap();
    let module = std::thread::spawn(move || module).join().unwrap();
    let analysis = module.analyse();
    let seen = std::thread::scope(|scope| scope.spawn(|| (module.llvm(), analysis.functions().count())).join());
    assert_eq!(seen.unwrap(), (22, 3));
}

#[test]
fn operands_and_users_lead_to_each_other() {
    let module = Module::read(LIST).unwrap();
    let analysis = module.analyse();
    let link = analysis.value("push:%link").unwrap();
    assert_eq!((link.opcode(), link.ir_type()), (Some("getelementptr"), "ptr".into()));
    assert_eq!(ids(link.operands()), ["%node", "0", "1"]);
    assert_eq!(ids(link.operands()[0].users()), ["", "%link", "%slot", ""]);
    assert_eq!(link.users()[0].operands(), [analysis.value("@push:old").unwrap(), link]);
    assert_eq!(ids(analysis.value("head").unwrap().users()), ["%old", ""]);
    assert_eq!(ids(analysis.function("push").unwrap().parameters()), ["%key", "%data"]);
}

#[test]
fn values_know_their_pointee_layout_field_and_allocation() {
    let module = Module::read(LIST).unwrap();
    let analysis = module.analyse();
    let (node, head) = (analysis.value("push:node").unwrap(), analysis.value("@head").unwrap());
    assert_eq!(
        [head.held(), head.answer()].map(|answer| answer.unwrap().ty),
        ["%struct.node*".into(), "%struct.node**".into()]
    );
    assert_eq!(node.layout().unwrap().fields.iter().map(|field| field.offset).collect::<Vec<_>>(), [0, 8, 16]);
    assert_eq!(analysis.value("push:slot").unwrap().field().unwrap().indices, [2]);
    let allocation = node.allocation().unwrap();
    assert_eq!((&*allocation.element.source, allocation.count), ("struct node", Count::Fixed(1)));
    assert_eq!(analysis.value("push:0").unwrap().answer(), None);
}

#[test]
fn calls_lead_to_their_callees() {
    let module = Module::read(LIST).unwrap();
    let analysis = module.analyse();
    let calls = analysis.function("app::run").unwrap().instructions().filter(|inst| inst.opcode() == Some("call"));
    let callees = calls.map(|call| (call.callees()[0].name(), call.indirect_call().is_some()));
    assert_eq!(callees.collect::<Vec<_>>(), [("push".into(), true), ("push".into(), false)]);
}

#[test]
fn a_hint_outranks_the_evidence_and_spreads() {
    let module = Module::read(LIST).unwrap();
    let hints = Hints::parse("# Any line end.\r\n# The payload.\rstruct node:2 = double *\r\n").unwrap();
    let analysis = module.analyse_with(&hints).unwrap();
    assert_eq!(analysis.explain("%struct.node:2").unwrap().answer.evidence, Evidence::Hint);
    assert_eq!(type_at(&analysis, "push:data"), "double*");
    let typed = module.retype_with(Target::default(), &hints).unwrap().to_text();
    assert!(typed.contains("@push(i32 %key, double* %data)"), "{typed}");
}

#[test]
fn a_bad_hint_is_an_error_that_names_its_line() {
    let module = Module::read(LIST).unwrap();
    let hints = [
        ("pop:return = int *", "no function, global or struct `pop`"),
        ("push:nothing = int *", "its pointers are %data"),
        ("node:7 = int *", "no field `7`"),
        ("push:key = int *", "holds no pointer"),
        ("push:data = int", "not a pointer"),
        ("push:data = struct missing *", "missing"),
        ("push:data", "PATH = TYPE"),
        ("@head = int *", "line 1 has a hint for the same pointer"),
    ];
    for (hint, cause) in hints {
        let error =
            Hints::parse(&format!("head = struct node *\n{hint}")).and_then(|it| module.analyse_with(&it).map(drop));
        assert!(
            matches!(&error, Err(Error::Hint { line: 2, message }) if message.contains(cause)),
            "{hint}: {error:?}"
        );
    }
}

#[test]
fn a_definition_types_its_callers_in_another_module() {
    let caller =
        "declare double @first(ptr)\ndefine void @forward(ptr %p) {\n call double @first(ptr %p)\n ret void\n}";
    let callee = "define double @first(ptr %p) {\n %v = load double, ptr %p\n ret double %v\n}";
    let modules = [caller, callee].map(|source| Module::read(source).unwrap());
    assert_eq!(type_at(&modules[0].analyse(), "forward:p"), "i8*");
    assert_eq!(type_at(&pointee::Program::new(modules).merge().unwrap().analyse(), "forward:p"), "double*");
}

#[test]
fn typed_input_keeps_its_types() {
    let module = Module::read("define void @f(float** %p) {\n ret void\n}").unwrap();
    assert_eq!(type_at(&module.analyse(), "f:p"), "float**");
}

#[test]
fn annotating_twice_leaves_one_annotation() {
    let once = Module::read(LIST).unwrap().annotate(&Hints::default()).unwrap();
    assert_eq!(once.clone().annotate(&Hints::default()).unwrap().to_text(), once.to_text());
}
