"""The pool as CuPy's allocator."""

from typing import Any

import cupy
from cupy import cuda

from . import _native
from .pool import _retrying


class OutOfMemoryError(_native.OutOfMemoryError, cuda.memory.OutOfMemoryError):
    """CuPy and its users catch CuPy's error, for instance to drop a cache and try again."""

    def __init__(self, message: str) -> None:
        MemoryError.__init__(self, message)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args


class _DefaultPool(cuda.MemoryPool):
    """CuPy's default pool, whose `free_all_blocks` also empties ours.

    A library that allocates for itself calls that when it runs short, as CuPy does for cuFFT.
    """

    def __init__(self, stock: Any) -> None:
        super().__init__()
        self._memsys_stock = stock

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("_") or name == "free_all_blocks":
            return super().__getattribute__(name)
        return getattr(self._memsys_stock, name)

    def free_all_blocks(self, stream: Any = None) -> None:
        self._memsys_stock.free_all_blocks(stream)
        _native.Pool.release_idle(cuda.runtime.getDevice())


def stand_before_default_pool() -> None:
    stock = cupy.get_default_memory_pool()
    if not isinstance(stock, _DefaultPool):
        cupy._default_memory_pool = _DefaultPool(stock)


def allocate(size: int) -> Any:
    stream, device = cuda.get_current_stream(), cuda.runtime.getDevice()
    # An external stream's owner may destroy it before the array goes.
    owner = None if isinstance(stream, getattr(cuda, "ExternalStream", ())) else stream
    try:
        block = _retrying(lambda: _native.Pool.allocate_on(size, device, stream.ptr, owner))
    except _native.OutOfMemoryError as error:
        raise OutOfMemoryError(str(error)) from None
    return cuda.MemoryPointer(cuda.UnownedMemory(block.address, size, block, device), 0)
