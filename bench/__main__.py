"""Builds the corpus, and prints pointee's accuracy, time and memory beside LLVM 22's as Markdown tables."""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import accuracy, corpus, heap, interfaces, provenance, scaling, speed
from .common import ROOT, modules, run


def main() -> None:
    def programs() -> list[Path]:
        return [corpus.build(name) for name in arguments.program or corpus.PROGRAMS]

    def sizes() -> dict[str, Path]:
        return {"kernel": corpus.kernel(), "SQLite O2 -g": corpus.build("sqlite") / "O2-g.bc", "huge": corpus.huge()}

    parts: dict[str, Callable[[Path], None]] = {
        "accuracy": lambda _: accuracy.measure(programs()),
        "heap": lambda _: heap.measure(programs()),
        "provenance": lambda _: provenance.measure(programs()),
        "corpus": lambda scratch: speed.corpus(modules(programs()), scratch, arguments.runs),
        "kernel": lambda scratch: speed.one_module("A small kernel", corpus.kernel(), scratch, 30 * arguments.runs),
        "huge": lambda scratch: speed.one_module("A huge module", corpus.huge(), scratch, arguments.runs),
        "interfaces": lambda scratch: interfaces.measure(sizes(), scratch, arguments.runs),
        "scaling": lambda scratch: scaling.measure(scratch, arguments.runs),
    }
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("--part", action="append", choices=parts, help="measure only this")
    parser.add_argument("--program", action="append", choices=corpus.PROGRAMS, help="take only this of the corpus")
    parser.add_argument("--runs", type=int, default=3, help="take the best of this many (default: 3)")
    arguments = parser.parse_args()
    if "POINTEE" not in os.environ:
        run("cargo", "build", "-q", "--release", cwd=ROOT)
    for part in arguments.part or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))


main()
