"""Run the kernels of programs/nvvm/launched.cu from their PTX on the first GPU, and compare with the host's results."""

import ctypes
import struct
import sys
from pathlib import Path

BLOCKS, THREADS = 4, 64


class Device:
    def __init__(self, ptx: Path) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.module = ctypes.c_void_p()
        device, context = ctypes.c_int(), ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", ctypes.byref(device), 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
        self.call("cuCtxSetCurrent", context)
        self.call("cuModuleLoadData", ctypes.byref(self.module), ptx.read_bytes())

    def call(self, name: str, *arguments: object) -> None:
        if status := self.driver[name](*arguments):
            sys.exit(f"{name} failed with status {status}")

    def upload(self, data: bytes) -> int:
        address, size = ctypes.c_uint64(), ctypes.c_size_t(len(data))
        self.call("cuMemAlloc_v2", ctypes.byref(address), size)
        self.call("cuMemcpyHtoD_v2", address, data, size)
        return address.value

    def download(self, address: int, layout: str) -> list[float]:
        buffer = ctypes.create_string_buffer(struct.calcsize(layout))
        self.call("cuMemcpyDtoH_v2", buffer, ctypes.c_uint64(address), ctypes.c_size_t(len(buffer)))
        return list(struct.unpack(layout, buffer.raw))

    def launch(self, name: str, *parameters: bytes) -> None:
        kernel = ctypes.c_void_p()
        self.call("cuModuleGetFunction", ctypes.byref(kernel), self.module, name.encode())
        pointers = (ctypes.c_char_p * len(parameters))(*parameters)
        self.call("cuLaunchKernel", kernel, BLOCKS, 1, 1, THREADS, 1, 1, 0, None, pointers, None)
        self.call("cuCtxSynchronize")


def compare(kernel: str, found: list[float], expected: list[int]) -> None:
    if found != expected:
        sys.exit(f"{kernel} gives {found}, and the host {expected}")


def main() -> None:
    device = Device(Path(sys.argv[1]))
    values = [index * 37 % 101 for index in range(BLOCKS * THREADS)]
    ints = f"{len(values)}i"
    source = device.upload(struct.pack(ints, *values))
    mapped, sums, tally = (device.upload(bytes(struct.calcsize(ints))) for _ in range(3))

    device.launch("affine", struct.pack("bPiiP", -1, source, 3, 7, mapped))
    compare("affine", device.download(mapped, ints), [-(value * 3 + 7) for value in values])

    device.launch("block_sums", struct.pack("P", source), struct.pack("P", sums))
    by_block = [sum(values[start : start + THREADS]) for start in range(0, len(values), THREADS)]
    compare("block_sums", device.download(sums, f"{BLOCKS}i"), by_block)

    device.launch("tally", struct.pack("P", source), struct.pack("P", tally))
    remainders = [sum(value % 4 == remainder for value in values) for remainder in range(4)]
    compare("tally", device.download(tally, "if4BI"), [max(values), sum(values), *remainders, len(values) % 100])


if __name__ == "__main__":
    main()
