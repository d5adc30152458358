"""Races each command against LLVM 22. Those that analyse race LLVM merely reading and writing."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from .common import POINTEE, run, table
from .timing import Cost, milliseconds, race

READ_AND_PRINT = "opt-22 -S {bc} -o {out}.ll"
JOBS = {
    "dis": ("convert {bc} -o {out}.ll", "llvm-dis-22 {bc} -o {out}.ll"),
    "as": ("convert {ll} -o {out}.bc", "llvm-as-22 {ll} -o {out}.bc"),
    "check": ("check {bc}", "opt-22 -passes=verify -disable-output {bc}"),
    "retype to text": ("retype {bc} -o {out}.ll", READ_AND_PRINT),
    "retype to bitcode": ("retype {bc} -o {out}.bc", "opt-22 {bc} -o {out}.bc"),
    "retype --llvm 7": ("retype {bc} --llvm 7 -o {out}.ll", READ_AND_PRINT),
    "types --json": ("types {bc} --json -o {out}.json", READ_AND_PRINT),
    "annotate": ("annotate {bc} -o {out}.ll", READ_AND_PRINT),
    "provenance": ("provenance {bc} --json -o {out}.json", READ_AND_PRINT),
    "opt": ("opt --pass ptrtoaddr,fold-addresses,heap-to-global {bc} -o {out}.ll", READ_AND_PRINT),
    "report": ("report {bc} -o {out}.html", READ_AND_PRINT),
}


def commands(job: str, module: Path, scratch: Path) -> tuple[list[object], list[object]]:
    files = {"bc": module, "ll": scratch / "input.ll", "out": scratch / "output"}
    ours, theirs = ([word.format(**files) for word in template.split()] for template in JOBS[job])
    if str(files["ll"]) in ours:
        run("llvm-dis-22", module, "-o", files["ll"])
    return [POINTEE, *ours], [*theirs]


def corpus(modules: list[Path], scratch: Path, runs: int) -> None:
    def row(job: str) -> list[str]:
        costs = [race(commands(job, module, scratch), runs) for module in modules]
        speeds = [theirs.seconds / ours.seconds for ours, theirs in costs]
        memory = geometric_mean(ours.mebibytes / theirs.mebibytes for ours, theirs in costs)
        mean = milliseconds(geometric_mean(ours.seconds for ours, _ in costs))
        return [job, mean, f"{geometric_mean(speeds):.1f}×", f"{min(speeds):.1f}×", f"{memory:.2f}"]

    header = ["Job", "Time", "As fast as LLVM", "Worst module", "Share of LLVM's memory"]
    table(f"The corpus: geometric means over {len(modules)} modules", header, map(row, JOBS))


def one_module(title: str, module: Path, scratch: Path, runs: int) -> None:
    def rows() -> Iterator[list[str]]:
        rivals: dict[str, Cost] = {}
        for job, (_, rival) in JOBS.items():
            ours, theirs = commands(job, module, scratch)
            cost, alone, *rest = race([ours, [POINTEE, "-j1", *ours[1:]], *([] if rival in rivals else [theirs])], runs)
            llvm = rivals.setdefault(rival, rest[0]) if rest else rivals[rival]
            ratios = (f"{other.seconds / cost.seconds:.1f}×" for other in (llvm, alone))
            yield [job, str(cost), str(llvm), *ratios]

    header = ["Job", "pointee", "LLVM", "As fast as LLVM", "As fast as one thread"]
    table(f"{title}: {module.stat().st_size:,} bytes of bitcode", header, rows())
