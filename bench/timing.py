"""Times whole processes."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .common import run


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{milliseconds(self.seconds)}, {self.mebibytes:.0f} MiB"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.{0 if seconds >= 0.1 else 1 if seconds >= 0.001 else 2}f} ms"


def seconds(command: Sequence[object]) -> float:
    """The wall time of one run. An output file is removed afterwards, so that each run starts alike."""
    start = time.perf_counter()
    run(*command)
    elapsed = time.perf_counter() - start
    if "-o" in command:
        Path(str(command[-1])).unlink()
    return elapsed


def cost(command: Sequence[object]) -> Cost:
    with tempfile.NamedTemporaryFile("r") as log:
        return Cost(seconds(["time", "-f", "%M", f"--output={log.name}", *command]), int(log.read()) / 1024)


def race(commands: Sequence[Sequence[object]], runs: int) -> list[Cost]:
    """The best of interleaved runs of each command, and its peak memory in the first."""
    firsts = [cost(command) for command in commands]
    rounds = [[seconds(command) for command in commands] for _ in range(runs - 1)]
    return [Cost(min([first.seconds, *later]), first.mebibytes) for first, *later in zip(firsts, *rounds, strict=True)]
