"""Runs the `opt` passes over the corpus, and holds the captures that `provenance` finds against LLVM's."""

import json
import re
import sys
import tempfile
from pathlib import Path

from .common import POINTEE, disassemble, modules, run, table

PASSES = "heap-to-global,fold-addresses,ptrtoaddr"
NAME = r'(@(?:"[^"]*"|[\w.$-]+))'
DEFINITION = re.compile(rf"(?m)^define [^@\n]*{NAME}\((.*)\n((?:(?!}}\n).*\n)*)")
CALL = re.compile(rf"\b(?:call|invoke) [^@\n]*{NAME}\((.*)")

Parameters = set[tuple[str, str]]


def casts(text: str) -> int:
    return len(re.findall(r"\bptrtoint ", text))


def prints_the_same(module: Path, optimised: Path, scratch: Path) -> bool:
    run("llc-22", "-O0", "-relocation-model=pic", "-filetype=obj", optimised, "-o", scratch / "a.o")
    run("c++", scratch / "a.o", "-o", scratch / "a.out", "-lm", "-pthread", "-latomic")
    return run(scratch / "a.out", cwd=scratch) == (module.parent / "expected.txt").read_text()


def operands(text: str) -> list[str]:
    """The parameters or arguments in the parentheses that were opened just before a text."""
    depth, start, found = 0, 0, []
    for position, letter in enumerate(text):
        depth += (letter in "([{<") - (letter in ")]}>")
        if depth < 0 or (depth == 0 and letter == ","):
            found.append(text[start:position])
            start = position + 1
        if depth < 0:
            break
    return found


def claims(text: str) -> tuple[Parameters, Parameters]:
    """The parameters that LLVM marks `captures(none)`, and those of them that its own marks on a callee refute.

    Within a cycle of calls, LLVM 22 overlooks a callee that captures the whole pointer.
    """
    functions = {found[1]: (operands(found[2]), found[3]) for found in DEFINITION.finditer(text)}
    headers = [(name, param) for name, (params, _) in functions.items() for param in params]
    marked = {(name, param.split(" ")[-1]) for name, param in headers if "captures(none)" in param}
    refuted = {(name, param.split(" ")[-1]) for name, param in headers if not re.search(r"captures\(|byval\(", param)}
    passed = [
        ((name, argument.split(" ")[-1]), (callee, param.split(" ")[-1]))
        for name, (_, body) in functions.items()
        for callee, arguments in CALL.findall(body)
        if callee in functions
        for argument, param in zip(operands(arguments), functions[callee][0], strict=False)
    ]
    while more := {caller for caller, callee in passed if callee in refuted and caller in marked} - refuted:
        refuted |= more
    return marked, marked & refuted


def compare_captures(text: str, scratch: Path) -> tuple[Parameters, Parameters, Parameters]:
    """LLVM's `claims` and pointee's uncaptured parameters, once the definitions no longer say so themselves."""
    bare = re.sub(r"(?m)^define .*", lambda header: re.sub(r" captures\([^)]*\)", "", header[0]), text)
    (source := scratch / "bare.ll").write_text(bare.replace(" optnone ", " "))
    run("opt-22", "--strip-debug", "-passes=inferattrs,function(sroa)", source, "-o", module := scratch / "bare.bc")
    captures = json.loads(run(POINTEE, "provenance", "--json", module))["captures"]
    ours = {(found["function"], found["value"]) for found in captures if not found["returned"]}
    return *claims(run("opt-22", "-S", "-passes=function-attrs", module)), ours


def row(module: Path, failures: list[str]) -> list[str]:
    name, text = f"{module.parent.name} {module.stem}", disassemble(module, 22)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        run(POINTEE, "opt", "--pass", PASSES, module, "-o", optimised := scratch / "optimised.bc")
        before, after = casts(text), casts(disassemble(optimised, 22))
        same = prints_the_same(module, optimised, scratch)
        theirs, refuted, ours = compare_captures(text, scratch)
    failures.extend([] if same else [f"{name} prints something else"])
    failures.extend(f"{name}: {function} does not capture {value}" for function, value in theirs - refuted - ours)
    counts = (before, before - after, len(theirs), len(theirs & ours), len(refuted - ours), len(ours))
    return [name, "yes" if same else "no", *(f"{count:,}" for count in counts)]


def measure(programs: list[Path]) -> None:
    failures: list[str] = []
    header = ["Module", "Prints the same", "`ptrtoint`s", "Lost", "Uncaptured: LLVM", "Both", "Refuted", "pointee"]
    table("All three passes, and captures", header, (row(module, failures) for module in modules(programs)))
    if failures:
        sys.exit("\n".join(failures))
