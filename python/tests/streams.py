"""Streams and graphs straight from the driver, as handles."""

import ctypes
import functools
from contextlib import contextmanager

from cuda.core import Stream
from numba.cuda.cudadrv import devices

NON_BLOCKING, GLOBAL = 1, 0


@functools.cache
def driver():
    return ctypes.CDLL("libcuda.so.1")


def call(name, *args):
    args = [ctypes.c_size_t(arg) if isinstance(arg, int) else arg for arg in args]
    status = getattr(driver(), name)(*args)
    assert status == 0, f"{name} gave {status}"


def created(name, *args):
    handle = ctypes.c_size_t()
    call(name, ctypes.byref(handle), *args)
    return handle.value


@contextmanager
def new():
    """A stream that waits for no other, as a handle and as numba takes it."""
    devices.get_context()
    handle = created("cuStreamCreate", NON_BLOCKING)
    try:
        yield handle, Stream.from_handle(handle)
    finally:
        call("cuStreamDestroy_v2", handle)


@contextmanager
def blocked(stream, until):
    """Holds up the stream's later work until the block ends and sets the event `until`."""
    wait = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: until.wait(30) or until.set())
    call("cuLaunchHostFunc", stream, wait, 0)
    try:
        yield
    finally:
        until.set()
        call("cuStreamSynchronize", stream)


def capture(stream, work):
    graph = ctypes.c_size_t()
    call("cuStreamBeginCapture_v2", stream, GLOBAL)
    try:
        work()
    finally:
        call("cuStreamEndCapture", stream, ctypes.byref(graph))
    return graph.value


def replay(graph, stream):
    """It does not wait."""
    executable = created("cuGraphInstantiateWithFlags", graph, 0)
    call("cuGraphLaunch", executable, stream)
    call("cuGraphExecDestroy", executable)
