"""cuDF's string UDFs on the heap.

A UDF's kernel links cuDF's shim, which takes each string's MemInfo from `NRT_Allocate` and its
characters from `malloc`. libcudf only reads them, into a column. Then a second kernel with the
same shim frees them. So `malloc` and `free` are replaced in just the kernels that link the shim.
"""

import sys
from typing import Any

from . import _hooks, _native, numba
from ._native import Error

__all__ = ["install"]

# Any other release may free the strings elsewhere.
_SUPPORTED = "26.10."
_CURE = "install cuDF 26.10"

_installed = False


def install() -> None:
    """Puts the strings of `Series.apply` and `DataFrame.apply` on the heap. MEMSYS_CUDF=1 does too.

    It includes `memsys.numba.install()`. It may come after UDFs have run, which are then compiled
    again, but not while one is running. Calling it again does nothing.
    """
    global _installed
    try:
        # With MEMSYS_CUDF set, this import installs.
        import cudf
    except ImportError as error:
        raise Error(f"memsys.cudf needs cuDF ({error}): {_CURE}") from error
    if not cudf.__version__.startswith(_SUPPORTED):
        raise Error(f"memsys {_native.VERSION} does not support cuDF {cudf.__version__}: {_CURE}")
    with numba._lock:
        if _installed:
            return
        try:
            with _hooks.all_or_nothing():
                _patch(sys.modules)
        except (AttributeError, ImportError, KeyError) as error:
            raise Error(f"this cuDF lacks what memsys builds on ({error}): {_CURE}") from error
        _installed = True


def _patch(modules: dict[str, Any]) -> None:
    udf, frame = modules["cudf.core.udf.utils"], modules["cudf.core.indexed_frame"]
    shim = udf.UDF_SHIM_FILE
    _hooks.wrap(frame.IndexedFrame, "_apply", _hooks.then_poll)
    # A kernel from before has CUDA's `malloc` or `free`, and must never meet one from after.
    udf.precompiled.clear()
    udf._udf_code_cache.clear()
    udf._make_free_string_kernel.cache_clear()
    numba.install()

    from . import _cudf_methods, _numba_patch

    _cudf_methods.keep_receivers()
    _numba_patch.replace_malloc_with(shim)


def _install_if_asked() -> None:
    if _native.flag("MEMSYS_CUDF"):
        install()
