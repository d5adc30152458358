"""Verify and compile LLVM 7 text or bitcode with libnvvm and libdevice, assemble the PTX and print it. Needs no GPU.

The first run installs NVIDIA's compiler with pip.
"""

import argparse
import ctypes
import fcntl
import os
import re
import subprocess
import sys
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pointee-nvvm"
TOOLKIT = CACHE / "nvidia/cuda_nvcc"


def install() -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (CACHE / "installed").exists():
            pip = ["-m", "pip", "install", "-qU", "--target", str(CACHE), "nvidia-cuda-nvcc-cu12==12.9.86"]
            subprocess.run([sys.executable, *pip], check=True, stdout=sys.stderr)
            (CACHE / "installed").touch()


def compile_to_ptx(module: Path, arch: str) -> str:
    nvvm = ctypes.CDLL(str(TOOLKIT / "nvvm/lib64/libnvvm.so"))
    program = ctypes.c_void_p()
    nvvm.nvvmCreateProgram(ctypes.byref(program))

    def fetch(what: str) -> str:
        size = ctypes.c_size_t()
        nvvm[f"nvvmGet{what}Size"](program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value + 1)
        nvvm[f"nvvmGet{what}"](program, buffer)
        return buffer.value.decode(errors="replace")

    options = (ctypes.c_char_p * 1)(f"-arch={arch.replace('sm_', 'compute_')}".encode())
    # libdevice joins after verification: it uses intrinsics that the verifier refuses.
    libdevice = TOOLKIT / "nvvm/libdevice/libdevice.10.bc"
    for add, path, step in (("Add", module, "Verify"), ("LazyAdd", libdevice, "Compile")):
        data = path.read_bytes()
        status = nvvm[f"nvvm{add}ModuleToProgram"](program, data, ctypes.c_size_t(len(data)), bytes(path))
        if status or nvvm[f"nvvm{step}Program"](program, len(options), options):
            sys.exit(f"libnvvm: {fetch('ProgramLog')}")
    return fetch("CompiledResult")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", type=Path)
    parser.add_argument("--arch", default="sm_75")
    arguments = parser.parse_args()
    install()
    ptx = compile_to_ptx(arguments.module, arguments.arch)
    if unresolved := re.findall(r"^\.extern \.func.*?\b((?:llvm[._$]|__nv_)[\w.$]+)", ptx, re.MULTILINE):
        sys.exit(f"unknown to libnvvm: {', '.join(unresolved)}")
    assemble = [str(TOOLKIT / "bin/ptxas"), "-O0", "-arch", arguments.arch, "-o", os.devnull, "-"]
    if subprocess.run(assemble, input=ptx, text=True, check=False).returncode:
        sys.exit("ptxas rejects the PTX")
    print(ptx)


if __name__ == "__main__":
    main()
