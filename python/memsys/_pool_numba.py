"""The pool behind numba-cuda's external memory management interface."""

import weakref
from typing import Any, NoReturn

from cuda.bindings.driver import CUdeviceptr
from numba import cuda
from numba.cuda.cudadrv.driver import driver

from ._native import Error, Pool
from .pool import _retrying


class Manager(cuda.HostOnlyCUDAMemoryManager):
    """numba-cuda names no stream when it allocates, so its blocks are good on all of them."""

    interface_version = 1

    def initialize(self) -> None:
        # Until it has a capacity, the base class frees pinned host memory without batching.
        if not self.deallocations.memory_capacity:
            self.deallocations.memory_capacity = self.get_memory_info().total

    def memalloc(self, size: int) -> Any:
        device, may_wait = self.context.device.id, not self.deallocations.is_disabled
        held = [_retrying(lambda: Pool.allocate(size, device, may_wait))]
        address = CUdeviceptr(held[0].address)
        return cuda.MemoryPointer(weakref.proxy(self.context), address, size, finalizer=held.clear)

    def get_memory_info(self) -> Any:
        free, total = driver.cuMemGetInfo()
        return cuda.MemoryInfo(free=free, total=total)

    def get_ipc_handle(self, memory: Any) -> NoReturn:
        raise Error(
            "CUDA has no IPC handle for the pool's memory; share arrays between processes from a "
            "program that does not call memsys.pool.use_in_numba()"
        )

    def reset(self) -> None:
        super().reset()
        Pool.before_reset(self.context.device.id)
