"""Races each command against LLVM 22. Those that analyse race LLVM merely reading and writing."""

from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from .common import POINTEE, ROOT, run, table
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


def races(module: Path, scratch: Path, runs: int, threads: Sequence[int] = ()) -> dict[str, list[Cost]]:
    """For each job, what it costs LLVM, pointee, and pointee on some other numbers of threads."""
    files = {"bc": module, "ll": scratch / "input.ll", "out": scratch / "output"}
    run("llvm-dis-22", module, "-o", files["ll"])
    ways = ["pointee", *(f"pointee -j{count}" for count in threads)]
    entrants = {job: [rival, *(f"{way} {ours}" for way in ways)] for job, (ours, rival) in JOBS.items()}
    templates = list(dict.fromkeys(template for listed in entrants.values() for template in listed))
    commands = [[POINTEE if word == "pointee" else word.format(**files) for word in it.split()] for it in templates]
    costs = dict(zip(templates, race(commands, runs), strict=True))
    return {job: [costs[template] for template in listed] for job, listed in entrants.items()}


def corpus(modules: list[Path], scratch: Path, runs: int) -> None:
    results = [races(module, scratch, runs) for module in modules]

    def row(job: str) -> list[str]:
        costs = [result[job] for result in results]
        speeds = [theirs.seconds / ours.seconds for theirs, ours in costs]
        memory = geometric_mean(ours.mebibytes / theirs.mebibytes for theirs, ours in costs)
        mean = milliseconds(geometric_mean(ours.seconds for _, ours in costs))
        return [job, mean, f"{geometric_mean(speeds):.1f}×", f"{min(speeds):.1f}×", f"{memory:.2f}"]

    header = ["Job", "Time", "As fast as LLVM", "Worst module", "Share of LLVM's memory"]
    table(f"The corpus: geometric means over {len(modules)} modules", header, map(row, JOBS))


def one_module(title: str, module: Path, scratch: Path, runs: int) -> None:
    run("cargo", "build", "-q", "--release", "-p", "pointee-bitstream", "--example", "walk", cwd=ROOT)
    (walk,) = race([[ROOT / "target/release/examples/walk", module]], runs)

    def row(job: str, llvm: Cost, ours: Cost, alone: Cost) -> list[str]:
        ratios = [llvm.seconds / ours.seconds, alone.seconds / ours.seconds, alone.seconds / walk.seconds]
        return [job, str(ours), str(llvm), *(f"{ratio:.2f}×" for ratio in ratios)]

    header = ["Job", "pointee", "LLVM", "As fast as LLVM", "As fast as one thread", "One thread against the walk"]
    rows = (row(job, *costs) for job, costs in races(module, scratch, runs, threads=[1]).items())
    table(f"{title}: {module.stat().st_size:,} bytes, walked in {milliseconds(walk.seconds)}", header, rows)
