"""The runtime as input to numba-cuda's linker. Each piece is compiled once in a process.

nvJitLink keeps what it assembles in CUDA's JIT cache, so that is slow only once on a machine.
"""

import contextlib
import functools
import re
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

from cuda import pathfinder
from cuda.bindings import nvjitlink
from cuda.core import ObjectCode, Program, ProgramOptions

from . import _native

# A kernel needs the registers of its hungriest callee. Fewer make the runtime's calls slower,
# and more leave room for fewer threads.
REGISTERS = 40
# A caller of `malloc` or `free` expects it to leave every register from R32 up alone.
MALLOC_REGISTERS = 32
REGISTER_FILE = 65536
FEWEST_REGISTERS = 24

_assembling = threading.Lock()


def names_runtime(file: Any) -> bool:
    """Whether a file of a kernel's `link` has an `NRT_*` name in it, or is marked `nrt=True`."""
    data = Path(file).read_bytes() if isinstance(file, str) else file.data
    named = ("NRT_" in data) if isinstance(data, str) else (b"NRT_" in bytes(data))
    return named or getattr(file, "nrt", False)


def register_limit(ptx: str, max_registers: int | None, *, replace_malloc: bool) -> int:
    """The registers that the runtime may use, given the kernel's own limit and launch bounds."""
    limit = min(max_registers or REGISTERS, MALLOC_REGISTERS if replace_malloc else REGISTERS)
    threads = re.search(r"^\.maxntid (\d+)(?:, (\d+), (\d+))?", ptx, re.MULTILINE)
    blocks = re.search(r"^\.minnctapersm (\d+)", ptx, re.MULTILINE)
    if threads and blocks:
        x, y, z = map(int, threads.groups("1"))
        warps = -(-x * y * z // 32) * int(blocks[1])
        # Each of an SM's four quarters holds whole warps, which get registers eight at a time.
        limit = min(limit, REGISTER_FILE // 128 // -(-warps // 4) // 8 * 8)
    return max(limit, FEWEST_REGISTERS)


@functools.cache
def fast_paths(arch: str) -> bytes:
    """LTO-IR of the functions that must be inlined into the kernel."""
    options = ProgramOptions(
        name="memsys.cu", arch=arch, relocatable_device_code=True, link_time_optimization=True
    )
    return bytes(Program(_native.inline_source(), "c++", options=options).compile("ltoir").code)


def assembled(name: str, ptx: str, arch: str, registers: int) -> Any:
    """A relocatable cubin. Assembling takes far longer than the rest of a link."""
    text = ptx.encode()
    limits = [f"-arch={arch}", f"-maxrregcount={registers}"]
    # A later link does not move the constants of a cubin from `-r`, so it must have none.
    options = ["-r", "-Xptxas=--disable-optimizer-constants", *limits]
    try:
        link = nvjitlink.create(len(options), options)
    except (RuntimeError, nvjitlink.nvJitLinkError):
        return ObjectCode.from_cubin(_run_ptxas(text, limits), name=name)
    try:
        nvjitlink.add_data(link, nvjitlink.InputType.PTX, text, len(text), name)
        nvjitlink.complete(link)
        cubin = bytearray(nvjitlink.get_linked_cubin_size(link))
        nvjitlink.get_linked_cubin(link, cubin)
    finally:
        nvjitlink.destroy(link)
    return ObjectCode.from_cubin(bytes(cubin), name=name)


def _run_ptxas(text: bytes, options: list[str]) -> bytes:
    """CUDA 12's nvJitLink cannot make a relocatable cubin, and its wheels have ptxas."""
    ptxas = pathfinder.find_nvidia_binary_utility("ptxas")
    if ptxas is None:
        raise _native.Error("memsys needs nvJitLink 13, or CUDA 12's ptxas; set CUDA_HOME")
    with tempfile.TemporaryDirectory() as folder:
        source, cubin = Path(folder, "runtime.ptx"), Path(folder, "runtime.cubin")
        source.write_bytes(text)
        command = [ptxas, "--compile-only", *options, source, "-o", cubin]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            raise _native.Error(f"{ptxas} could not assemble the runtime:\n{done.stderr}")
        return cubin.read_bytes()


@functools.cache
def _runtime(arch: str, registers: int, inlined: bool, replace_malloc: bool) -> list[Any]:
    files = {"nrt.ptx": _native.nrt_ptx(inlined)}
    if replace_malloc:
        files["malloc.ptx"] = _native.malloc_ptx()
    return [assembled(name, ptx, arch, registers) for name, ptx in files.items()]


def runtime(arch: str, registers: int, *, inlined: bool, replace_malloc: bool) -> list[Any]:
    """Everything but `fast_paths`."""
    with _assembling:
        return _runtime(arch, registers, inlined, replace_malloc)


@functools.cache
def start_runtime(arch: str, registers: int, *, inlined: bool, replace_malloc: bool) -> None:
    """Has another thread make `runtime`, while this one compiles a kernel that may need it."""

    def make() -> None:
        # A link that does need it tries again, and raises.
        with contextlib.suppress(Exception):
            runtime(arch, registers, inlined=inlined, replace_malloc=replace_malloc)

    threading.Thread(target=make, name="memsys-assemble").start()
