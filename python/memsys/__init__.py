"""A fast, growing heap for allocation inside GPU kernels.

`memsys.numba` puts numba-cuda's kernels on it, and `memsys.cupy` compiles CUDA C++ for it.
`link` and `attach` serve any other launcher.

Each CUDA context has its own heap. The functions here use the current context's, wait for all its
work, and raise `OutOfMemoryError` if an allocation has failed.
"""

import atexit
import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING

from . import _native
from ._launchers import attach, get_include, get_ptx, link
from ._native import (
    Array,
    Error,
    LeakError,
    Module,
    OutOfMemoryError,
    Report,
    Results,
    SizeClass,
    Stats,
    configure,
)
from ._ragged import Ragged

__all__ = [
    "Array",
    "Error",
    "LeakError",
    "Module",
    "OutOfMemoryError",
    "Ragged",
    "Report",
    "Results",
    "SizeClass",
    "Stats",
    "attach",
    "check",
    "configure",
    "get_include",
    "get_ptx",
    "leak_check",
    "link",
    "report",
    "stats",
    "trim",
]
__version__ = _native.VERSION


def check() -> None:
    """Raises if an allocation has failed or a kernel has misused the heap. Each is raised once."""
    _native.heap().check()


def stats() -> Stats:
    """The counters. They must be on: `configure(stats=True)` or MEMSYS_STATS=1."""
    return _native.heap().stats()


def report() -> Report:
    """Describes the heap. It needs no stats."""
    return _native.heap().report()


def trim() -> int:
    """Returns the heap's empty memory to the driver, and says how many bytes that was."""
    return _native.heap().trim()


@contextmanager
def leak_check() -> Iterator[None]:
    """Raises `LeakError` if the block, or the function that it decorates, leaves blocks behind."""
    # Garbage may hold results of kernels.
    gc.collect()
    before = report()
    yield
    gc.collect()
    report()._refuse_leaks_since(before)


def _print_unreported(*messages: str | None) -> None:
    for message in filter(None, messages):
        print(f"memsys: never checked: {message}", file=sys.stderr)


atexit.register(lambda: _print_unreported(*_native.check_at_exit()))

if TYPE_CHECKING:
    from . import cudf as cudf
    from . import cupy as cupy
    from . import numba as numba
    from . import pool as pool
    from . import share as share
    from . import torch as torch
else:

    def __getattr__(name: str) -> ModuleType:
        if name in ("cudf", "cupy", "numba", "pool", "share", "torch"):
            return importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
