#!/usr/bin/env python3
"""Write the tables beside this file from installed copies of LLVM.

Each argument is VERSION=PREFIX, for consecutive versions. A row of a table is a name, then the first
and the last version that have it. An intrinsic has a row for each signature that it has had. A
processor or feature has one for each list of features that it has implied, which ends the row.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

# The back ends, each with a triple of its own.
BACK_ENDS = {
    "aarch64": "aarch64",
    "amdgcn": "amdgcn-amd-amdhsa",
    "arm": "armv7",
    "avr": "avr",
    "bpf": "bpf",
    "hexagon": "hexagon",
    "lanai": "lanai",
    "loongarch": "loongarch64",
    "mips": "mips",
    "msp430": "msp430",
    "nvvm": "nvptx64",
    "ppc": "powerpc64",
    "r600": "r600",
    "riscv": "riscv64",
    "s390": "s390x",
    "sparc": "sparc",
    "ve": "ve",
    "wasm": "wasm32",
    "x86": "x86_64",
    "xcore": "xcore",
}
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
        if name.split(".")[0] in BACK_ENDS:
            lists = [[shape(records, ty["def"]) for ty in record[part]] for part in ("RetTypes", "ParamTypes")]
            found[name] = repr(lists)
    return found


def processors(prefix: Path) -> dict[str, str]:
    """Processors as `x86.znver2` and features as `x86.+avx`, each with the features that it implies."""
    found: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        probe, lib = Path(scratch, "probe"), prefix / "lib"
        query = [f"{prefix}/bin/llvm-config", "--libs", "--system-libs"]
        libraries = subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()
        flags = ["-std=c++17", "-w", "-fno-access-control", "-include", "cstdint", "-include", "limits"]
        paths = [f"-I{prefix}/include", f"-L{lib}", f"-Wl,-rpath,{lib}", "-Wl,--allow-shlib-undefined"]
        subprocess.run(["c++", *flags, *paths, str(HERE / "processors.cpp"), *libraries, "-o", str(probe)], check=True)
        for back_end, triple in BACK_ENDS.items():
            listing = subprocess.run([str(probe), triple], capture_output=True, text=True, check=True).stdout
            for name, *implied in (line.split() for line in listing.splitlines() if line.strip()):
                found[f"{back_end}.{name}"] = ",".join(implied)
    return found


def write(path: Path, versions: dict[int, dict[str, str]], shows_content: bool) -> None:
    runs: dict[str, list[list[int]]] = defaultdict(list)
    for version, names in sorted(versions.items()):
        for name, content in names.items():
            if versions.get(version - 1, {}).get(name) == content:
                runs[name][-1][1] = version
            else:
                runs[name].append([version, version])
    with path.open("w") as table:
        for name in sorted(runs):
            for first, last in runs[name]:
                content = versions[first][name] if shows_content else ""
                print(f"{name} {first} {last} {content}".rstrip(), file=table)


if __name__ == "__main__":
    prefixes = {int(version): Path(prefix) for version, prefix in (word.split("=") for word in sys.argv[1:])}
    write(HERE / "intrinsics.txt", {version: intrinsics(prefix) for version, prefix in prefixes.items()}, False)
    write(HERE / "processors.txt", {version: processors(prefix) for version, prefix in prefixes.items()}, True)
