//! The provenance report as a library's user sees it.

use pointee::Module;
use pointee::opt::Pass;
use pointee::provenance::Report;
use serde_json::Value;

#[test]
fn the_schema_describes_every_field_that_is_written() {
    let source = "define ptr @f(ptr align 4 %p) {\n %a = ptrtoint ptr %p to i64\n %zero = sub i64 %a, %a
        %q = inttoptr i64 %a to ptr\n ret ptr %q\n}";
    let report = serde_json::to_value(Module::read(source).expect("valid text").provenance()).expect("plain data");
    let schema = Report::schema();
    let keys = |object: &Value| object.as_object().expect("an object").keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys(&report), keys(&schema["properties"]));
    for (list, entry) in
        [("findings", "Finding"), ("captures", "Capture"), ("addresses", "Address"), ("differences", "Difference")]
    {
        let last = report[list].as_array().and_then(|entries| entries.last()).expect("an entry");
        assert_eq!(keys(last), keys(&schema["$defs"][entry]["properties"]), "{list}");
    }
}

#[test]
fn an_unknown_pass_is_answered_with_the_known_ones() {
    let message = Pass::named("inline").expect_err("no such pass").to_string();
    assert!(Pass::all().all(|pass| message.contains(pass.name())), "{message}");
}
