"""The idle memory of CuPy and numba-cuda. Neither is imported: one that is not in use has none."""

import functools
import sys
from typing import Any

from ._native import Sharing


@functools.cache
def register() -> None:
    cupy_call = "cupy.get_default_memory_pool().free_all_blocks()"
    Sharing.register("CuPy", cupy_call, _cupy_usage, _cupy_release)
    numba_call = "cuda.current_context().memory_manager.deallocations.clear()"
    Sharing.register("numba-cuda", numba_call, _numba_usage, _numba_release)


def _cupy_pool() -> Any:
    """CuPy's own pool, even if `memsys.pool` stands before it."""
    get = getattr(sys.modules.get("cupy"), "get_default_memory_pool", None)
    return get and getattr(get(), "_memsys_stock", get())


def _cupy_usage(device: int) -> tuple[int, int]:
    if not (pool := _cupy_pool()):
        return 0, 0
    with sys.modules["cupy"].cuda.Device(device):
        return pool.total_bytes(), pool.free_bytes()


def _cupy_release(device: int) -> None:
    cuda = sys.modules["cupy"].cuda
    with cuda.Device(device):
        # The graph that is being captured uses the temporaries that the pool has taken back.
        stream = cuda.get_current_stream()
        if not (stream.ptr and stream.is_capturing()):
            _cupy_pool().free_all_blocks()


def _numba_manager(device: int) -> Any:
    """numba-cuda's own memory manager for that GPU, if it has one."""
    module: Any = sys.modules.get("numba.cuda.cudadrv.driver")
    devices = getattr(getattr(module, "driver", None), "devices", {})
    context = devices[device].primary_context if device in devices else None
    manager = getattr(context, "memory_manager", None)
    return manager if manager and isinstance(manager, module.NumbaCUDAMemoryManager) else None


def _numba_usage(device: int) -> tuple[int, int]:
    if not (manager := _numba_manager(device)):
        return 0, 0
    pending = manager.deallocations
    live = sum(memory.size for memory in list(manager.allocations.values()))
    return live + pending._size, 0 if pending.is_disabled else pending._size


def _numba_release(device: int) -> None:
    _numba_manager(device).deallocations.clear()
