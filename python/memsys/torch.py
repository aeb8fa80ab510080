"""memsys beside PyTorch: errors at its waits, its cache as one to ask, and the pool under it."""

import functools
import re
import threading
import warnings
from collections.abc import Callable
from typing import Any

from . import _hooks, _native, share
from ._native import Error, Sharing

__all__ = ["install", "mem_pool"]

# The oldest release that the tests have run with.
_OLDEST = 2, 8
_CURE = "pip install 'torch>=2.8,<3', in a build for CUDA"

_lock = threading.RLock()
_is_installed = False


def install() -> None:
    """Makes torch's waits and copies raise a kernel's out-of-memory, and registers its cache.

    It does not start CUDA. Calling it again does nothing, and if it raises, it has changed nothing.
    """
    global _is_installed
    torch = _import_torch()
    with _lock:
        if _is_installed:
            return
        from . import _torch_waits

        try:
            with _hooks.all_or_nothing():
                _torch_waits.watch()
                _hooks.wrap(torch.cuda.CUDAGraph, "replay", _make_room_first)
                _hooks.wrap(torch.UntypedStorage, "_share_cuda_", _refuse_segments)
                observe = functools.partial(_observe, torch._C._cuda_attach_out_of_memory_observer)
                torch.cuda._lazy_call(observe)
        except (AttributeError, TypeError) as error:
            raise Error(f"this torch lacks what memsys builds on ({error}): {_CURE}") from error
        share.register("PyTorch", usage=_usage, release=_release, call="torch.cuda.empty_cache()")
        _is_installed = True


def mem_pool(**options: Any) -> Any:
    """A `torch.cuda.MemPool` of the current GPU, whose segments come from `memsys.pool`.

    The `options` are `MemPool`'s own. It calls `install`.
    """
    install()
    import torch

    if (backend := torch.cuda.get_allocator_backend()) != "native":
        raise Error(
            f"a MemPool needs torch's own caching allocator, and this process has {backend!r}; "
            "set no `backend` in PYTORCH_CUDA_ALLOC_CONF, and no pluggable allocator"
        )
    torch.cuda.init()
    return torch.cuda.MemPool(_allocator(), **options)


@functools.cache
def _allocator() -> Any:
    """It is kept for good, since a pool's tensors may outlive the pool."""
    from torch.cuda.memory import CUDAPluggableAllocator

    functions = "memsys_torch_alloc", "memsys_torch_free"
    return CUDAPluggableAllocator(_native.__file__, *functions).allocator()


def _import_torch() -> Any:
    try:
        import torch
    except ImportError as error:
        raise Error(f"memsys.torch needs PyTorch: {_CURE}") from error
    version = str(torch.__version__)
    if not _OLDEST <= tuple(map(int, re.findall(r"\d+", version)[:2])) < (3,):
        raise Error(f"memsys {_native.VERSION} does not support torch {version}: {_CURE}")
    if not torch.version.cuda:
        raise Error(f"torch {version} was built without CUDA: {_CURE}")
    return torch


def _usage(device: int) -> tuple[int, int]:
    from torch import cuda

    if not cuda.is_initialized() or cuda.get_allocator_backend() == "pluggable":
        return 0, 0
    stats = cuda.memory_stats_as_nested_dict(device)
    held, used, beside_used = (
        stats[f"{kind}_bytes"]["all"]["current"]
        for kind in ("reserved", "allocated", "inactive_split")
    )
    return held, max(held - used - beside_used, 0)


def _release(device: int) -> None:
    from torch import cuda

    with cuda.device(device):
        # torch keeps its cache through a capture, and some releases raise if they are asked.
        if not cuda.is_current_stream_capturing():
            cuda.empty_cache()


def _make_room_first(replay: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    share.before_launch()
    return replay(*args, **kwargs)


def _refuse_segments(export: Callable[..., Any], storage: Any, /, *args: Any, **kwargs: Any) -> Any:
    # An IPC handle names a whole piece of the pool, and torch counts from its segment's start.
    if Sharing.is_segment(storage.data_ptr()):
        raise Error(
            "a tensor from memsys.torch.mem_pool() cannot be shared with another process; send a "
            "clone() that was made outside use_mem_pool"
        )
    return export(storage, *args, **kwargs)


def _observe(attach: Callable[[Any], None]) -> None:
    from torch import cuda

    # The other allocators have no observers.
    if cuda.get_allocator_backend() == "native":
        attach(_after_failure)


def _after_failure(device: int, *_: int) -> None:
    """torch has no hook before it fails. After this one, the program's next try can succeed."""
    if refusal := Sharing.take_refusal():
        warnings.warn(f"memsys could not serve torch: {refusal}", RuntimeWarning, stacklevel=2)
    try:
        released = Sharing.make_room(device)
    except Error:
        # The context has failed, and torch's next call says so.
        return
    if released:
        warnings.warn(
            "torch ran out of memory while memsys held some that was idle. That is free now, so a "
            "retry may succeed. To give it back in time, lower MEMSYS_RELEASE_AFTER or "
            "call memsys.share.trim_all()",
            RuntimeWarning,
            stacklevel=2,
        )
