"""Times the same calls from Rust, Python and C, on bytes in memory."""

import json
import sys
from pathlib import Path

from .common import ROOT, run, table
from .timing import milliseconds

PYTHON = """
import pathlib, sys, timeit
folder, job, file, runs = sys.argv[1:]
sys.path.insert(0, folder)
import pointee
job, data = {"retype": pointee.retype, "types": pointee.types_json}[job], pathlib.Path(file).read_bytes()
print(min(timeit.repeat(lambda: job(data), number=1, repeat=int(runs))))
"""


def timers(scratch: Path) -> dict[str, list[object]]:
    """For each interface, a command that takes a job, a file and a number of runs, and prints the best time."""
    messages = run(
        "cargo", "bench", "-q", "--no-run", "-p", "pointee", "--bench", "calls", "--message-format=json", cwd=ROOT
    )
    (rust,) = filter(None, (json.loads(message).get("executable") for message in messages.splitlines()))
    run(sys.executable, "-m", "pip", "install", "-q", "--target", scratch / "site", ROOT)
    run("cargo", "build", "-q", "--release", "-p", "pointee-c", cwd=ROOT)
    sources = ["bench/programs/calls.c", "target/release/libpointee_c.a"]
    run("cc", "-O2", "-Icrates/c/include", *sources, "-lm", "-o", scratch / "calls", cwd=ROOT)
    return {"Rust": [rust], "Python": [sys.executable, "-c", PYTHON, scratch / "site"], "C": [scratch / "calls"]}


def measure(modules: dict[str, Path], scratch: Path, runs: int) -> None:
    commands = timers(scratch)

    def row(job: str, name: str) -> list[str]:
        repeats = max(1, min(300, 30_000_000 // modules[name].stat().st_size))
        rounds = [
            [float(run(*command, job, modules[name], repeats)) for command in commands.values()] for _ in range(runs)
        ]
        rust, *others = map(min, zip(*rounds, strict=True))
        return [job, name, milliseconds(rust), *(f"{milliseconds(other)}, {other / rust:.2f}×" for other in others)]

    rows = (row(job, name) for name in modules for job in ("retype", "types"))
    table("One call through each interface", ["Job", "Module", *commands], rows)
