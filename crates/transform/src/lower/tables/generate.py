#!/usr/bin/env python3
"""Write the tables beside this file from installed copies of LLVM.

Each argument is VERSION=PREFIX, for consecutive versions. A row of a table is a name, then the first
and the last version that have it. An intrinsic has a row for each signature that it has had.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

FAMILIES = ["aarch64", "amdgcn", "arm", "bpf", "loongarch", "nvvm", "ppc", "r600", "riscv", "s390", "wasm", "x86"]
BACKENDS = {"x86": "x86_64", "aarch64": "aarch64"}
HERE = Path(__file__).parent

Records = dict[str, Any]


def shape(records: Records, name: str) -> str:
    """A type in an intrinsic's signature, in words that do not change with the way pointers are spelled."""
    record = records[name]
    classes = " ".join(record["!superclasses"])
    value = record.get("VT", {}).get("def", "")
    if "Pointer" in classes or value.startswith(("iPTR", "pAny")):
        return "pointer"
    return "overloaded" if "LLVMMatchType" in classes or value.endswith("Any") else str(value)


def intrinsics(prefix: Path) -> dict[str, str]:
    include = prefix / "include"
    command = [f"{prefix}/bin/llvm-tblgen", "-dump-json", f"-I{include}", f"{include}/llvm/IR/Intrinsics.td"]
    records: Records = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    found = {}
    for key in records["!instanceof"]["Intrinsic"]:
        record = records[key]
        name = record["LLVMName"].removeprefix("llvm.") or key.removeprefix("int_").replace("_", ".")
        if name.split(".")[0] in FAMILIES:
            lists = [[shape(records, ty["def"]) for ty in record[part]] for part in ("RetTypes", "ParamTypes")]
            found[name] = repr(lists)
    return found


def processors(prefix: Path) -> dict[str, str]:
    """Processors as `backend.name` and features as `backend.+name`."""
    found: dict[str, str] = {}
    for backend, triple in BACKENDS.items():
        command = [str(prefix / "bin/llc"), f"-mtriple={triple}", "-mcpu=help"]
        listing = subprocess.run(command, input="", capture_output=True, text=True, check=False).stderr
        for mark, part in zip(("", "+"), listing.split("Available features"), strict=False):
            found |= {f"{backend}.{mark}{name}": "" for name in re.findall(r"^  (\S+) +- ", part, re.MULTILINE)}
    return found


def write(path: Path, versions: dict[int, dict[str, str]]) -> None:
    runs: dict[str, list[list[int]]] = defaultdict(list)
    for version, names in sorted(versions.items()):
        for name, signature in names.items():
            if versions.get(version - 1, {}).get(name) == signature:
                runs[name][-1][1] = version
            else:
                runs[name].append([version, version])
    path.write_text("".join(f"{name} {first} {last}\n" for name in sorted(runs) for first, last in runs[name]))


if __name__ == "__main__":
    prefixes = {int(version): Path(prefix) for version, prefix in (word.split("=") for word in sys.argv[1:])}
    write(HERE / "intrinsics.txt", {version: intrinsics(prefix) for version, prefix in prefixes.items()})
    write(HERE / "processors.txt", {version: processors(prefix) for version, prefix in prefixes.items()})
