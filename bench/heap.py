"""The types of heap allocations against clang 14's casts, and Rust's parameters against its debug info."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .common import POINTEE, disassemble, run, table
from .slots import NAME, Tokens, Type, verdict

Json = dict[str, Any]


def functions(module: Path) -> list[Json]:
    facts = json.loads(run(POINTEE, "types", module, "--json"))
    return [function for function in facts["modules"][0]["functions"] if function["defined"]]


def casts_of_calls(typed: str) -> dict[tuple[str, str], list[Type | None]]:
    """For each function and callee, the type that each call's result is first cast to."""
    casts: dict[tuple[str, str], list[Type | None]] = defaultdict(list)
    for function, body in re.findall(rf"^define [^\n]*?(@{NAME})\((.*?)^}}", typed, re.M | re.S):
        first = dict(reversed(re.findall(r"= bitcast i8\* (%\S+) to (.*)", body)))
        for value, callee in re.findall(rf"^  (%\S+) = (?:call|invoke) [^@\n]*(@{NAME})\(", body, re.M):
            casts[function, callee].append(Tokens(first[value]).type() if value in first else None)
    return casts


def allocations(program: Path) -> Counter[str]:
    """The verdicts at O0 on the sites that clang 14 casts. Both compilers keep a function's calls in order."""
    casts = casts_of_calls(disassemble(program / "typed-O0.bc", 14))
    verdicts: Counter[str] = Counter()
    for function in functions(program / "O0.bc"):
        for site in function["allocations"]:
            calls = casts[function["id"], site["allocator"]]
            if calls and (truth := calls.pop(0)):
                verdicts[verdict(truth, ("ptr", Tokens(site["type"]).type()))] += 1
    return verdicts


def described_parameters(text: str) -> dict[tuple[str, str], str]:
    """For each pointer parameter that a debug record gives a whole variable, how the pointee's name must end."""
    nodes = dict(re.findall(r"^(!\d+) = (?:distinct )?(!DI(?:Local|Deriv|Compos|Basic|Location).*)", text, re.M))

    def field(node: str, name: str) -> str:
        found = re.search(rf'\b{name}: ("[^"]*"|[^,)]*)', nodes.get(node, ""))
        return found[1].strip('"') if found else ""

    def ending(ty: str) -> str:
        if field(ty, "tag") == "DW_TAG_pointer_type":
            return "*"
        if field(ty, "tag") == "DW_TAG_array_type":
            return "]"
        if field(ty, "tag") in ("DW_TAG_structure_type", "DW_TAG_union_type"):
            return field(ty, "name")
        bits = field(ty, "size") or "8"
        return {"32": "float", "64": "double"}[bits] if field(ty, "encoding") == "DW_ATE_float" else f"i{bits}"

    endings = {}
    record = r"#dbg_(value|declare)\(ptr (%[^,]+), (!\d+), !DIExpression\(\), (!\d+)\)"
    for function, header, body in re.findall(rf"^define [^\n]*?(@{NAME})(\([^\n]*)(.*?)^}}", text, re.M | re.S):
        for kind, value, variable, location in reversed(re.findall(record, body)):
            ty = field(variable, "type")
            is_parameter = re.search(rf" {re.escape(value)}[,)]", header) and field(variable, "arg")
            if is_parameter and not field(location, "inlinedAt"):
                if kind == "declare":
                    endings[function, value] = ending(ty)
                elif field(ty, "tag") == "DW_TAG_pointer_type":
                    endings[function, value] = ending(field(ty, "baseType"))
    return endings


def rust_rows(program: Path) -> Iterator[list[str]]:
    endings = described_parameters(disassemble(program / "O2-g.bc", 22))
    agree = [
        re.sub(r'(\.\d+)?"?\*$', "", parameter["type"]).endswith(endings[key])
        for function in functions(program / "O2-g.bc")
        for parameter in function["parameters"]
        if (key := (function["id"], parameter["id"])) in endings
    ]
    plain = [parameter["type"] for function in functions(program / "O2.bc") for parameter in function["parameters"]]
    yield [program.name, str(len(agree)), f"{sum(agree) / len(agree):.1%}", f"{plain.count('i8*') / len(plain):.1%}"]


def measure(programs: list[Path]) -> None:
    with_reference = [program for program in programs if (program / "typed-O0.bc").exists()]
    verdicts = {program.name: allocations(program) for program in with_reference}
    verdicts["all"] = sum(verdicts.values(), Counter())
    table(
        "Heap allocations at O0",
        ["Program", "Sites that clang 14 casts", "Exact", "Wrong"],
        (
            [name, str(count.total()), *(f"{count[kind] / count.total():.1%}" for kind in ("exact", "wrong"))]
            for name, count in verdicts.items()
            if count
        ),
    )
    table(
        "Rust's pointer parameters",
        ["Program", "With a debug record", "Agree with it", "Left as `i8*` without -g"],
        (row for program in programs if program not in with_reference for row in rust_rows(program)),
    )
