"""The stream-ordered host pool as the allocator of CuPy's and numba-cuda's arrays.

Each GPU has one pool, which both libraries share. The queries use the current context's.
"""

import gc
import importlib
from collections.abc import Callable
from typing import Any

from . import _caches
from ._native import Error, OutOfMemoryError, Pool, PoolBlock
from ._native import PoolReport as Report
from ._native import PoolStats as Stats

__all__ = ["Report", "Stats", "configure", "report", "stats", "trim", "use_in_cupy", "use_in_numba"]

_caches.register()


def use_in_cupy() -> None:
    """Makes CuPy's later arrays come from the pool, in the order of the current stream."""
    from cupy import cuda

    from ._pool_cupy import allocate, stand_before_default_pool

    stand_before_default_pool()
    cuda.set_allocator(allocate)


def use_in_numba() -> None:
    """Makes the pool numba-cuda's memory manager. Call it before numba-cuda first uses a GPU."""
    from numba import cuda
    from numba.cuda.cudadrv.driver import driver

    from ._pool_numba import Manager

    for device in driver.list_devices():
        context = device.primary_context
        if context is not None and not isinstance(context.memory_manager, Manager):
            raise Error(
                f"numba-cuda is using GPU {device.id} already, and cannot change its memory "
                "manager now; call memsys.pool.use_in_numba() earlier, or set "
                "NUMBA_CUDA_MEMORY_MANAGER=memsys.pool"
            )
    cuda.set_memory_manager(Manager)


def configure(
    *,
    initial_size: int | str | None = None,
    max_size: int | str | None = None,
    stats: bool | None = None,
    nvtx: bool | None = None,
    release_after: float | str | None = None,
) -> None:
    """Sets up the pools. What is left out keeps its earlier value, or comes from the environment.

    A size is a number of bytes or text such as "512M", "1.5 gb" or "25%", and must be set before
    the first allocation. So must `release_after`, a number of seconds or text such as "500ms" or
    "never". `stats` and `nvtx` can change at any time.
    """
    Pool.configure(initial_size, max_size, stats, nvtx, release_after)


def stats() -> Stats:
    """The counters. They must be on: `configure(stats=True)` or MEMSYS_STATS=1."""
    return Pool.stats()


def report() -> Report:
    """Describes the pool. It needs no stats."""
    return Pool.report()


def trim() -> int:
    """Returns the pool's unused memory to the driver, and says how many bytes that was."""
    return Pool.trim()


def _retrying(allocate: Callable[[], PoolBlock]) -> PoolBlock:
    try:
        return allocate()
    except OutOfMemoryError:
        # Arrays in unreachable cycles may hold the memory.
        gc.collect()
    return allocate()


def __getattr__(name: str) -> Any:
    # numba-cuda asks for this when NUMBA_CUDA_MEMORY_MANAGER names this module.
    if name == "_numba_memory_manager":
        return importlib.import_module("._pool_numba", __package__).Manager
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
