"""A launcher and a cache that use the driver alone."""

import ctypes
import mmap
import os
import time
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_uint64, c_void_p
from pathlib import Path

import memsys
from memsys import _native

MIB, GIB = 1 << 20, 1 << 30
SOURCE = Path(__file__).parents[3] / "tests/share/kernels.cu"

_driver = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    """Calls the driver, with each integer as 64 bits."""
    wide = (c_uint64(each) if isinstance(each, int) else each for each in arguments)
    status = getattr(_driver, name)(*wide)
    assert status == 0, f"{name} failed with {status}"


def made(name, *arguments):
    """What a call of the driver writes to its first argument."""
    result = c_uint64()
    call(name, byref(result), *arguments)
    return result.value


def start():
    call("cuInit", 0)
    call("cuCtxSetCurrent", made("cuDevicePrimaryCtxRetain", 0))


def another_context():
    """On the simulator, which has one, it is none."""
    if "SIMULATED" in os.environ:
        return 0
    context = made("cuCtxCreate_v2", 0, 0)
    call("cuCtxPopCurrent_v2", None)
    return context


def free_bytes():
    return made("cuMemGetInfo_v2", byref(c_size_t()))


def leave_free(size):
    made("cuMemAlloc_v2", free_bytes() - size)


def eventually(is_so):
    deadline = time.monotonic() + 30
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def capture():
    """A capture in global mode, which must not be spoiled."""
    stream = made("cuStreamCreate", 1)
    call("cuStreamBeginCapture_v2", stream, 0)
    yield
    call("cuStreamEndCapture", stream, byref(c_void_p()))


def compile_kernels(arch=None):
    from cuda.core import Device, Program, ProgramOptions

    arch = arch or f"sm_{Device().arch}"
    options = ProgramOptions(
        arch=arch, include_path=memsys.get_include(), relocatable_device_code=True
    )
    code = Program(SOURCE.read_text(), "c++", options).compile("cubin")
    return bytes(memsys.link(code, arch=arch).code)


class Kernels:
    """Kernels that take memory in blocks of a MiB, on the default stream."""

    def __init__(self):
        start()
        # The simulator finds them in any image.
        image = b"" if "SIMULATED" in os.environ else compile_kernels()
        module = made("cuModuleLoadData", image)
        _native.heap().attach_module(module, self, image)
        self._hold = made("cuModuleGetFunction", module, b"hold")
        self._release = made("cuModuleGetFunction", module, b"release")
        self._write_late = made("cuModuleGetFunction", module, b"write_late")
        self._table = made("cuMemAlloc_v2", 2 * MIB)

    def _launch(self, kernel, *values, stream=0):
        values = list(map(c_uint64, values))
        pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
        call("cuLaunchKernel", kernel, 4, 1, 1, 32, 1, 1, 0, stream, pointers, None)

    def spike(self, size):
        """Queues a kernel that takes `size` bytes, and one that checks and frees them."""
        memsys.share.before_launch()
        self._launch(self._hold, self._table, size // MIB, MIB)
        self._launch(self._release, self._table, size // MIB)

    def write_late(self, address, stream):
        """Queues a kernel that writes to `address` once the result has been called."""
        self._gate = gate = mmap.mmap(-1, mmap.PAGESIZE)
        page = ctypes.addressof(ctypes.c_char.from_buffer(gate))
        call("cuMemHostRegister_v2", page, len(gate), 2)
        seen_at = made("cuMemHostGetDevicePointer_v2", page, 0)
        self._launch(self._write_late, seen_at, address, stream=stream)
        return lambda: gate.write_byte(1)


class Cache:
    """Another library's idle memory, which `cuMemFree` gives back."""

    def __init__(self, name="Hoard"):
        self.size, self.asks = 0, 0
        memsys.share.register(name, usage=self.usage, release=self.release, call="hoard.clear()")

    def fill(self, size):
        self.size, self._address = size, made("cuMemAlloc_v2", size)
        return self

    def usage(self, device):
        assert device == 0
        return self.size, self.size

    def release(self, device):
        self.asks += 1
        size, self.size = self.size, 0
        if size:
            call("cuMemFree_v2", self._address)
