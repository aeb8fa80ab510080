"""A pytest plugin that runs GPU tests of numba kernels on the CPU.

The driver is tests/simulator, under the real binding. A kernel is compiled and linked as for a GPU,
and then the emulator runs its LLVM IR, in the order of its stream and a little late. It shows the
logic of both sides and of the waits between them, and is no proof of the GPU code.
"""

import gc
import re
import sys
import threading
import time
from contextlib import ExitStack
from ctypes import CFUNCTYPE, POINTER, c_int64, c_size_t, c_uint64, c_void_p
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from numba import cuda
from numba.cuda import dispatcher

import memsys
from memsys import _native

import emulator
import offline
import streams

LATE = 0.02

running = threading.Lock()
# What the driver may still call.
callbacks = []


def for_one_thread(text):
    """The lock of a slot and the copy of a list are in PTX, which becomes LLVM's own."""

    def store(found):
        place, (address, *halves) = f'%"unit.{found.start()}', found[1].split(", ")
        lines = [f'{place}" = inttoptr {address} to i32*']
        for at, half in enumerate(halves):
            lines.append(f'{place}.{at}" = getelementptr i32, i32* {place}", i32 {at}')
            lines.append(f'store {half}, i32* {place}.{at}", align {4 if at else 16}')
        return "\n  ".join(lines)

    def replace(found):
        result, code, address, value = found.groups()
        place = f'%"at.{found.start()}"'
        change = re.search(r"atom\.\w+\.gpu\.(\w+)", code)
        access = (
            f"atomicrmw {change[1]} i32* {place}{value} seq_cst"
            if change
            else f"load volatile i32, i32* {place}"
        )
        return f"{place} = inttoptr {address} to i32*\n  {result} = {access}"

    asm = r'(%"[^"]+") = call i32 asm sideeffect "([^"]*\.gpu\.[^"]*)", "[^"]*"\((i64 [^,)]+)(.*)\)'
    text = re.sub(r'call void asm sideeffect "st\.global[^"]*", "[^"]*"\((.*)\)', store, text)
    return re.sub(asm, replace, text)


def load(kernel):
    heap, library = _native.heap(), kernel.library
    if not hasattr(library, "program"):
        library.program = emulator.Program(
            map(for_one_thread, library.llvm_strs), kernel.entry_name
        )
        module = streams.created("cuModuleLoadData", b"")
        bound = heap.attach_module(module, None, b"")
        library._memsys_loaded = {heap.id: SimpleNamespace(module=bound)}
    return library.program.entry


def launch(kernel, args, griddim, blockdim, stream, sharedmem):
    entry, words, afterwards = load(kernel), [], []
    for type_, arg in zip(kernel.argument_types, args, strict=True):
        if isinstance(arg, np.ndarray):
            words += emulator.flatten(arg)
        else:
            kernel._prepare_args(type_, arg, stream, afterwards, words)
    words = [c_int64(word) if isinstance(word, int) else word for word in words]
    function = CFUNCTYPE(None, *map(type, words))(entry)

    @CFUNCTYPE(None, c_void_p)
    def run(_):
        time.sleep(LATE)
        with running:
            for emulator.THREAD.value in range(griddim[0] * blockdim[0]):
                function(*words)

    callbacks.append((kernel, run))
    handle = int(stream.handle)
    if handle in captured:
        captured[handle].append(run)
    else:
        streams.call("cuLaunchHostFunc", handle, run, 0)
    for step in afterwards:
        step()
    # numba copies such an array back.
    if any(isinstance(arg, np.ndarray) for arg in args):
        streams.call("cuStreamSynchronize", handle)


# The launches of each stream that is being captured. The simulator's own graphs keep no work.
captured = {}


def capture(stock, stream, work):
    captured[stream] = launches = []
    streams.call("cuGraphDestroy", stock(stream, work))
    del captured[stream]
    return launches


def replay(launches, stream):
    for run in launches:
        streams.call("cuLaunchHostFunc", stream, run, 0)


def define_each(change):
    """A kernel of each.ptx, on the emulator's heap."""

    @CFUNCTYPE(None, POINTER(c_uint64))
    def each(arguments):
        first, stride, count = arguments[:3]
        with running:
            for slot in range(first, first + count * stride, stride):
                emulator.CALLBACKS[f"NRT_{change}"](c_void_p.from_address(slot).value)

    callbacks.append(each)
    streams.call("simulatorDefine", f"memsys_{change}".encode(), c_size_t(3), each)


def pytest_configure(config):
    # They need a real driver.
    sys.modules["cupy"] = sys.modules["torch"] = None
    stack, stock = ExitStack(), streams.capture
    config.add_cleanup(stack.close)
    stack.enter_context(offline.device())
    for owner, name, stand_in in [
        (cuda, "is_available", lambda: True),
        (dispatcher._Kernel, "launch", launch),
        (streams, "capture", lambda *args: capture(stock, *args)),
        (streams, "replay", replay),
    ]:
        stack.enter_context(mock.patch.object(owner, name, stand_in))
    streams.call("cuCtxSetCurrent", streams.created("cuDevicePrimaryCtxRetain", 0))
    define_each("incref")
    define_each("decref")


@pytest.fixture(autouse=True)
def no_leaks():
    yield
    gc.collect()
    memsys.check()
    heap, emulator.heap = emulator.heap, emulator.Heap()
    assert not heap.faults
    assert not heap.blocks, f"{len(heap.blocks)} blocks leaked"
