import doctest
import json
import multiprocessing
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import jsonschema
import pointee
import pytest

GET = "define i32 @get(ptr %p) {\n  %v = load i32, ptr %p\n  ret i32 %v\n}\n"
LARGE = "".join(GET.replace("get", f"get{number}") for number in range(20_000))


def test_every_form_of_source_gives_the_same(tmp_path):
    (path := tmp_path / "a file (1).ll").write_text(GET)
    expected = pointee.retype(GET)
    assert "@get(i32* %p)" in expected
    for source in (GET.encode(), bytearray(GET.encode()), path, str(path), pointee.Module(GET).to_bitcode()):
        assert pointee.retype(source) == expected


def test_a_module_outlives_the_jobs_on_it(tmp_path):
    module = pointee.Module(GET)
    module.retype(llvm=7).save(tmp_path / "old.bc")
    old = pointee.Module(tmp_path / "old.bc")
    assert (old.llvm, old.is_typed, module.llvm, module.is_typed) == (7, True, 22, False)
    assert "@get(ptr %p)" in str(old.convert(16))
    assert "!pointee" in module.annotate().to_text()
    assert pointee.retype(GET, bitcode=True).startswith(b"BC")


def test_units_are_linked_and_typed_together(tmp_path):
    (tmp_path / "get.ll").write_text(GET)
    caller = "declare i32 @get(ptr)\ndefine void @g(ptr %p) {\n call i32 @get(ptr %p)\n ret void\n}"
    assert "define i32 @get(" in str(pointee.link(caller, tmp_path))
    assert "@g(i32* %p)" in str(pointee.retype_units(caller, GET, llvm=11)[0])
    with pytest.raises(pointee.LinkError, match=r"get\.ll"):
        pointee.link(GET, tmp_path)


def test_calls_and_pointers():
    module = pointee.Module(
        "@hook = global ptr @main\ndefine void @main() {\n %f = load ptr, ptr @hook\n call void %f()\n ret void\n}"
    )
    graph, analysis = module.call_graph(), module.analyse()
    assert graph["lists"][graph["functions"][0]["calls"][0]["targets"]] == [0]
    assert analysis.points_to("hook")["places"][0]["object"]["id"] == "@main"
    assert analysis.may_alias("main:%f", "main") and not analysis.may_alias("main:%f", "hook")
    assert [access["reads"] for access in analysis.accesses("hook")["accesses"]] == [True]


def test_passes_and_provenance():
    module = pointee.Module(
        "define i1 @f(ptr %p) {\n %a = ptrtoint ptr %p to i64\n %z = icmp eq i64 %a, 0\n ret i1 %z\n}"
    )
    assert [finding["kind"] for finding in module.provenance()["findings"]] == ["need-not-expose"]
    optimised = module.opt("ptrtoaddr")
    assert "ptrtoaddr" in str(optimised) and sum(optimised.changes.values()) == 1


def test_an_analysis_answers_as_the_json_does(shapes):
    analysis = pointee.Module(shapes).analyse()
    (unit,) = json.loads(pointee.types_json(shapes))["modules"]
    assert analysis.functions() == [function for function in unit["functions"] if function["defined"]]
    assert (analysis.structs(), analysis.globals(), analysis.summary()) == (
        unit["structs"],
        unit["globals"],
        unit["summary"],
    )
    assert analysis.explain("add_shape:s")["source"] == "struct shape *"
    assert analysis.function("total_area")["indirect_calls"][0]["targets"] == ["@triangle_area", "@square_area"]


def test_the_json_fits_the_published_schemas(root, shapes):
    def schema(name):
        return json.loads((root / f"docs/{name}.schema.json").read_text())

    jsonschema.validate(types := json.loads(pointee.types_json(shapes, GET)), schema("types"))
    jsonschema.validate(pointee.Module(shapes).provenance(), schema("provenance"))
    del types["modules"][0]["globals"][0]["evidence"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(types, schema("types"))


def raised(kind, job, *arguments, **options):
    """The exception, as another process would receive it."""
    with pytest.raises(kind) as caught:
        job(*arguments, **options)
    return pickle.loads(pickle.dumps(caught.value))


def test_errors_say_where():
    error = raised(pointee.ParseError, pointee.retype, GET.replace("ret i32 %v", "ret i32 %w"))
    assert (error.line, error.column, error.text, str(error)[:6]) == (3, 11, "  ret i32 %w", "3:11: ")
    error = raised(pointee.VerifyError, pointee.Module, "define i32 @f() {\n  %x = add i32 %x, 1\n  ret i32 %x\n}")
    assert (error.symbol, error.instruction.strip()) == ("@f", "%x = add i32 %x, 1")
    error = raised(pointee.RefusedError, pointee.retype, "declare void @f(<vscale x 2 x i32>)", llvm=7)
    assert [obstacle.symbol for obstacle in error.obstacles] == ["@f"]
    assert raised(pointee.HintError, pointee.retype, GET, hints="\nput:0 = int *").line == 2
    assert raised(FileNotFoundError, pointee.retype, "missing.bc").filename == "missing.bc"
    assert "7 to 14" in str(raised(ValueError, pointee.retype, GET, llvm=15))
    assert "get" in str(raised(LookupError, pointee.Module(GET).analyse().function, "ge"))
    assert "bytes, text or a path" in str(raised(TypeError, pointee.retype, 7))


def test_dropped_debug_info_is_a_warning(shapes):
    with pytest.warns(UserWarning, match="debug info is dropped"):
        pointee.Module(shapes.read_text().replace('"Debug Info Version", i32 3', '"Debug Info Version", i32 1'))


def test_other_threads_run_during_a_job():
    # With so long an interval, this thread gives the GIL up only of its own accord.
    go, ran, interval = threading.Event(), [], sys.getswitchinterval()
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(pointee.retype(LARGE) and ran for _ in range(100))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_forked_child_can_work():
    expected = pointee.retype(LARGE)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(pointee.retype, [LARGE]).get(timeout=120) == expected


def test_the_command_is_installed():
    command = Path(sys.executable).with_name("pointee")
    assert subprocess.run([command, "retype", "-"], input=GET, text=True, capture_output=True).stdout == pointee.retype(
        GET
    )
    assert subprocess.run([command, "check", "missing.bc"], capture_output=True).returncode == 1


def test_the_examples_in_the_docs_run(root, tmp_path, monkeypatch):
    assert doctest.testmod(pointee) == (0, 2)
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)
    sessions = re.findall(r"```pycon\n(.*?)```", (root / "docs/libraries.md").read_text(), re.DOTALL)
    failed, attempted = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest("\n".join(sessions), {}, "docs", None, 0)
    )
    assert attempted and not failed


def test_a_text_of_several_batches_comes_back_whole():
    source = "".join(f'@g{number} = constant [10000 x i8] c"{"x" * 10_000}"\n' for number in range(5000))
    source += "@last = global ptr @g0\n"
    assert pointee.retype(source) == pointee.Module(source).retype().to_text()
