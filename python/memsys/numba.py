"""memsys as numba-cuda's runtime."""

import re
import threading
from typing import Any, Literal

from . import _native
from ._native import Error

__all__ = ["install", "runtime_of"]

# The releases whose internals _numba_patch.py is written for: from the first, up to the second.
_SUPPORTED = (0, 30, 4), (0, 31)
_CURE = "pip install 'numba-cuda>=0.30.4,<0.31'"

_lock = threading.RLock()
# What a cubin must have been linked with to run in this process. None until `install`.
_build: tuple[str, bool] | None = None


def install(*, replace_malloc: bool | None = None) -> None:
    """Turns NRT on, and makes every numba-cuda kernel use memsys. MEMSYS_NUMBA=1 does the same.

    Call it before kernels that allocate are compiled. Calling it again does nothing.

    `replace_malloc`, or MEMSYS_NUMBA_MALLOC=1, also puts the `malloc`, `free`, `new` and `delete`
    of linked C++ on the heap.
    """
    global _build
    # With MEMSYS_NUMBA set, this import installs.
    if not _import_numba_cuda():
        return
    from . import _numba_patch

    with _lock:
        if _build is None:
            if replace_malloc is None:
                replace_malloc = _native.flag("MEMSYS_NUMBA_MALLOC")
            build = _native.fingerprint(), replace_malloc
            _numba_patch.apply(build)
            _build = build
        elif replace_malloc not in (None, _build[1]):
            raise Error(
                f"memsys is installed already, with replace_malloc={_build[1]}; choose in the "
                "first call to install(), or with MEMSYS_NUMBA_MALLOC beside MEMSYS_NUMBA"
            )


def runtime_of(kernel: Any, signature: Any = None) -> Literal["memsys", "stock"] | None:
    """The runtime in the machine code of a compiled `cuda.jit` kernel, or None if it needs none.

    `signature`, one of `kernel.signatures`, chooses among several compiled versions.
    """
    if not _import_numba_cuda():
        return None
    from . import _numba_patch

    found = set(map(_native.linked_runtime, _numba_patch.cubins_of(kernel, signature))) - {None}
    if len(found) > 1:
        raise ValueError(f"the versions of {kernel} have different runtimes; pass a signature")
    return found.pop() if found else None


def _import_numba_cuda() -> bool:
    """Refuses an unsupported numba-cuda. Its simulator, which needs no runtime, gives False."""
    try:
        import numba_cuda
    except ImportError as error:
        raise Error(f"memsys.numba needs numba-cuda: {_CURE}") from error
    version = numba_cuda.__version__
    if not _SUPPORTED[0] <= tuple(map(int, re.findall(r"\d+", version)[:3])) < _SUPPORTED[1]:
        raise Error(f"memsys {_native.VERSION} does not support numba-cuda {version}: {_CURE}")
    from numba import cuda

    if getattr(cuda, "implementation", None) != "NVIDIA":
        raise Error(f"numba.cuda is numba's built-in target and not numba-cuda's: {_CURE}")
    return not cuda.config.ENABLE_CUDASIM


def _install_if_asked() -> None:
    if _native.flag("MEMSYS_NUMBA"):
        install()


def _unpickle_cubins(build: tuple[str, bool], cubins: dict[Any, Any]) -> dict[Any, Any]:
    """Pickles name this. A process with another runtime gets no cubins, and so links afresh."""
    return cubins if build == _build else {}
