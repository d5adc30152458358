"""Scores recovered types against those that clang 14 gives the same source. `slots` defines the score."""

from collections import Counter
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from . import slots
from .common import POINTEE, VARIANTS, disassemble, run, table


class Score(NamedTuple):
    """Percentages of the slots, and the casts and byte offsets as a multiple of clang 14's."""

    exact: float
    wrong: float
    noise: float


def scores(program: Path) -> list[Score]:
    typed = {level: disassemble(program / f"typed-{level}.bc", 14) for level in ("O0", "O2")}
    reference = slots.slots(typed["O0"])

    def score(variant: str) -> Score:
        output = run(POINTEE, "retype", module := program / f"{variant}.bc")
        answers, truths = slots.slots(output), slots.scored(reference, slots.slots(disassemble(module, 22)))
        verdicts = Counter(slots.verdict(truth, slots.element(answers.get(slot, ""))) for slot, truth in truths.items())
        exact, wrong = (100 * verdicts[verdict] / len(truths) for verdict in ("exact", "wrong"))
        return Score(exact, wrong, slots.noise(output) / slots.noise(typed[variant[:2]]))

    return [score(variant) for variant in VARIANTS]


def measure(programs: list[Path]) -> None:
    found = {program.name: scores(program) for program in programs if (program / "typed-O0.bc").exists()}
    found["mean"] = [Score(*map(mean, zip(*column, strict=True))) for column in zip(*found.values(), strict=True)]
    rows = [
        [name, *(f"{it.exact:.1f} / {it.wrong:.1f} / {it.noise:.2f}×" for it in row)] for name, row in found.items()
    ]
    table("Exact % / wrong % / casts and byte offsets against clang 14's", ["Program", *VARIANTS], rows)
