"""memsys as the runtime of numba-cuda and of numba-cuda-mlir."""

import importlib.util
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from _memsys_startup import AfterImport

from . import _hooks, _native
from ._native import Error

__all__ = ["install", "runtime_of"]

# The releases whose internals _numba_patch.py is written for: from the first, up to the second.
_SUPPORTED = (0, 30, 4), (0, 31)
_CURE = "pip install 'numba-cuda>=0.30.4,<0.31'"
_MLIR = "numba_cuda_mlir"

_lock = threading.RLock()
# What a cubin must have been linked with to run in this process. None until `install`.
_build: tuple[str, bool] | None = None
# What the first call chose, for both compilers.
_replace_malloc: bool | None = None


def install(*, replace_malloc: bool | None = None) -> None:
    """Turns NRT on, and makes every numba-cuda kernel use memsys. MEMSYS_NUMBA=1 does the same.

    So too for numba-cuda-mlir, now or when the program imports it.

    Call it before kernels that allocate are compiled. Calling it again does nothing, and
    if it raises, it has changed nothing.

    `replace_malloc`, or MEMSYS_NUMBA_MALLOC=1, also puts the `malloc`, `free`, `new` and `delete`
    of linked C++ on the heap.
    """
    only_mlir = _is_present(_MLIR) and not _is_present("numba_cuda")
    # With MEMSYS_NUMBA set, this import installs.
    _install(replace_malloc, numba_cuda=not only_mlir and _import_numba_cuda())


def _install(replace_malloc: bool | None, *, numba_cuda: bool) -> None:
    global _build, _replace_malloc
    with _lock, _whole():
        if replace_malloc is None:
            replace_malloc = _replace_malloc
        if replace_malloc is None:
            replace_malloc = _native.flag("MEMSYS_NUMBA_MALLOC")
        if _replace_malloc not in (None, replace_malloc):
            raise Error(
                f"memsys is installed already, with replace_malloc={_replace_malloc}; choose in "
                "the first call to install(), or with MEMSYS_NUMBA_MALLOC beside MEMSYS_NUMBA"
            )
        build = _native.fingerprint(), replace_malloc
        if sys.modules.get(_MLIR):
            from ._mlir.install import install as install_mlir

            install_mlir(build)
        if numba_cuda and _build is None:
            from . import _language, _numba_patch

            _numba_patch.apply(build)
            _language.enable()
            _build = build
        if _replace_malloc is None:
            sys.meta_path.insert(0, AfterImport(_MLIR, lambda: _install(None, numba_cuda=False)))
            _replace_malloc = replace_malloc


def _is_present(package: str) -> bool:
    return bool(sys.modules.get(package) or importlib.util.find_spec(package))


@contextmanager
def _whole() -> Iterator[None]:
    """Leaves numba-cuda as it was if the block fails."""
    try:
        with _hooks.all_or_nothing():
            yield
    except (AttributeError, ImportError) as error:
        raise Error(f"this numba-cuda lacks what memsys builds on ({error}): {_CURE}") from error


def runtime_of(kernel: Any, signature: Any = None) -> Literal["memsys", "stock"] | None:
    """The runtime in the machine code of a compiled `cuda.jit` kernel, or None if it needs none.

    `signature`, one of `kernel.signatures`, chooses among several compiled versions.
    """
    if type(kernel).__module__.startswith(_MLIR):
        from ._mlir.patch import cubins_of
    elif _import_numba_cuda():
        from ._numba_patch import cubins_of  # type: ignore[assignment]
    else:
        return None
    found = set(map(_native.linked_runtime, cubins_of(kernel, signature))) - {None}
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


def _install_if_asked(imported: str) -> None:
    if _native.flag("MEMSYS_NUMBA"):
        _install(None, numba_cuda=imported != _MLIR and _import_numba_cuda())


def _unpickle_cubins(build: tuple[str, bool], cubins: dict[Any, Any]) -> dict[Any, Any]:
    """Pickles name this. A process with another runtime gets no cubins, and so links afresh."""
    return cubins if build == _build else {}


def _unpickle_texts(release: str, texts: list[str]) -> list[str]:
    """Pickles name this. Only `release` can tell a kernel that it may use its local memory."""
    if _build and _build[0] == release:
        return texts
    return [re.sub(r'call i32 @"?NRT_stage_is_watched"?\(\)', "add i32 1, 0", it) for it in texts]
