"""What every measurement needs: the command under test, other programs, and tables."""

import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
POINTEE = Path(os.environ.get("POINTEE", ROOT / "target/release/pointee")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pointee-corpus"
VARIANTS = ("O0", "O0-g", "O2", "O2-g")


def run(*command: object, cwd: Path | None = None) -> str:
    """Return what a command prints, which must succeed."""
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, errors="replace", cwd=cwd).stdout


def disassemble(module: Path, version: int) -> str:
    return run(f"llvm-dis-{version}", module, "-o", "-")


def modules(programs: Iterable[Path]) -> list[Path]:
    """The opaque modules of some built programs."""
    return [module for program in programs for variant in VARIANTS if (module := program / f"{variant}.bc").exists()]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
