"""Builds real programs into LLVM modules, and keeps them in the cache.

NAME/O0.bc  O0-g.bc  O2.bc  O2-g.bc   opaque pointers, from clang 22 (Rust: O2 and O2-g, from rustc)
NAME/typed-O0.bc  typed-O2.bc         the same source from clang 14: the reference types
NAME/expected.txt                     what the program prints
"""

import itertools
import json
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import tomllib

from .common import CACHE, POINTEE, ROOT, run

SOURCES = ROOT / "bench/programs"
PROGRAMS: dict[str, dict[str, Any]] = tomllib.loads((SOURCES / "programs.toml").read_text())
NAMED_O0 = ["-O0", "-fno-discard-value-names"]
COMPILERS = {
    "typed-O0": ["clang-14", *NAMED_O0],
    "typed-O2": ["clang-14", "-O2"],
    "O0": ["clang-22", *NAMED_O0],
    "O0-g": ["clang-22", *NAMED_O0, "-g"],
    "O2": ["clang-22", "-O2"],
    "O2-g": ["clang-22", "-O2", "-g"],
}
HUGE_BYTES = 100_000_000


def cargo_project(folder: Path, crates: list[str], main: str) -> Path:
    project = folder / "cargo"
    (project / "src").mkdir(parents=True, exist_ok=True)
    (project / "src/main.rs").write_text(main)
    pins = "".join('{} = "={}"\n'.format(*crate.split("@")) for crate in crates)
    (project / "Cargo.toml").write_text(
        f'[workspace]\n[package]\nname = "program"\nedition = "2021"\n[dependencies]\n{pins}'
        '[profile.release]\nopt-level = 2\nlto = "fat"\ncodegen-units = 1\n'
    )
    return project


def crate_sources(folder: Path, crate: str) -> Path:
    project = cargo_project(folder, [crate], "fn main() {}\n")
    packages = json.loads(run("cargo", "metadata", "-q", "--format-version=1", cwd=project))["packages"]
    return next(Path(package["manifest_path"]).parent for package in packages if package["name"] == crate.split("@")[0])


def build_with_clang(folder: Path, driver: Path, program: dict[str, Any]) -> None:
    sources = crate_sources(folder, program["crate"])
    flags = ["-w", *program.get("flags", []), *(f"-I{sources / include}" for include in program["include"])]

    def build_variant(variant: str) -> None:
        run(*COMPILERS[variant], *flags, "-c", "-emit-llvm", driver, "-o", folder / f"{variant}.bc")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(build_variant, COMPILERS))
    run("clang++-22", folder / "O0.bc", "-o", folder / "program", "-lm", "-pthread")


def build_with_rustc(folder: Path, driver: Path, program: dict[str, Any]) -> None:
    project = cargo_project(folder, program["dependencies"], driver.read_text())
    for variant, debug in (("O2", 0), ("O2-g", 2)):
        target = project / variant
        module = folder / f"{variant}.bc"
        options = ["--target-dir", target, "--config", f"profile.release.debug={debug}"]
        run("cargo", "rustc", "-q", "--release", *options, "--", f"--emit=llvm-bc={module},link", cwd=project)
        # rustc's LLVM is newer than the rivals.
        run(POINTEE, "convert", "--llvm", "22", module, "-o", module)
        shutil.copy(target / "release/program", folder / "program")
    # The prebuilt std brings its debug info along whatever the profile says.
    run("opt-22", "--strip-debug", folder / "O2.bc", "-o", folder / "O2.bc")


def build(name: str) -> Path:
    """The folder of a program, built unless it is there."""
    folder, driver = CACHE / name, SOURCES / PROGRAMS[name]["driver"]
    if not (folder / "expected.txt").exists():
        print(f"building {name}", file=sys.stderr)
        (build_with_rustc if driver.suffix == ".rs" else build_with_clang)(folder, driver, PROGRAMS[name])
        (folder / "expected.txt").write_text(run(folder / "program", cwd=folder))
    return folder


def kernel() -> Path:
    """A GPU kernel of about 50 lines of IR."""
    CACHE.mkdir(parents=True, exist_ok=True)
    run("llvm-as-22", SOURCES / "kernel.ll", "-o", module := CACHE / "kernel.bc")
    return module


def huge() -> Path:
    """Over 100 MB of bitcode: private copies of the C++ and Rust programs with debug info, linked together."""
    if (module := CACHE / "huge.bc").exists():
        return module
    print("linking the huge module", file=sys.stderr)
    names = [name for name, program in PROGRAMS.items() if not program["driver"].endswith(".c")]
    parts = [part for name in names for variant in ("O2-g", "O0-g") if (part := build(name) / f"{variant}.bc").exists()]
    with tempfile.TemporaryDirectory() as folder:
        scratch, copies, size = Path(folder), [], 0
        for number, part in enumerate(itertools.cycle(parts)):
            (renaming := scratch / "map").write_text(f"function: {{ source: main, target: main{number} }}\n")
            copies.append(copy := scratch / f"{number}.bc")
            options = ["-internalize-public-api-list=main", f"-rewrite-map-file={renaming}"]
            run("opt-22", "-passes=internalize,globaldce,rewrite-symbols", *options, part, "-o", copy)
            # The linker merges some debug info, hence the margin.
            if (size := size + copy.stat().st_size) > 1.25 * HUGE_BYTES:
                break
        # What `llvm.used` lists stays public, so each copy of that replaces the last.
        others = (f"--override={copy}" for copy in copies[1:])
        run("llvm-link-22", "--suppress-warnings", copies[0], *others, "-o", scratch / "linked.bc")
        shutil.move(scratch / "linked.bc", module)
    return module
