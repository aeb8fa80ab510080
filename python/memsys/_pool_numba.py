"""The pool behind numba-cuda's external memory management interface."""

import weakref
from typing import Any

from cuda.bindings.driver import CUdeviceptr
from numba import cuda
from numba.cuda.cudadrv.driver import AutoFreePointer, driver

from ._native import Pool
from .pool import _retrying


class Manager(cuda.GetIpcHandleMixin, cuda.HostOnlyCUDAMemoryManager):
    """numba-cuda names no stream when it allocates, so its blocks are good on all of them."""

    interface_version = 1

    def initialize(self) -> None:
        # Until it has a capacity, the base class frees pinned host memory without batching.
        if not self.deallocations.memory_capacity:
            self.deallocations.memory_capacity = self.get_memory_info().total

    def memalloc(self, size: int) -> Any:
        device, may_wait = self.context.device.id, not self.deallocations.is_disabled
        block = _retrying(lambda: Pool.allocate(size, device, may_wait))
        allocations, held, key = self.allocations, [block], object()

        def free() -> None:
            allocations.pop(key, None)
            held.clear()

        # As in numba-cuda's own manager, the table owns the memory, so `reset` frees it.
        context, address = weakref.proxy(self.context), CUdeviceptr(block.address)
        allocations[key] = AutoFreePointer(context, address, size, finalizer=free)
        return allocations[key].own()

    def get_memory_info(self) -> Any:
        free, total = driver.cuMemGetInfo()
        return cuda.MemoryInfo(free=free, total=total)

    def reset(self) -> None:
        super().reset()
        Pool.before_reset(self.context.device.id)
