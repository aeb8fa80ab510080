"""Ordinary Python in numba-cuda's kernels, with the meaning that numba gives it on the CPU.

Each module is one feature, and takes effect when it is imported. `seams` names all that they use of
numba's internals, and `define` is how they add functions and methods.
"""

import importlib
from typing import Any

from .._hooks import wrap

_FEATURES = (
    "inference",
    "linking",
    "regions",
    "guards",
    "exceptions",
    "unused",
    "counting",
    "recursion",
    "generators",
    "clibrary",
    "ufuncs",
    "arrays",
    "indexing",
    "local",
    "sorting",
    "reductions",
    "statistics",
    "products",
    "linalg",
    "singular",
    "norms",
    "signals",
    "lists",
    "dicts",
    "sets",
    "nesting",
    "typed",
    "rounding",
    "hashing",
    "builtins",
    "strings",
    "unicode",
    "formatting",
    "borrowed",
    "fusion",
    "unsupported",
)


def enable() -> None:
    """The features load with numba-cuda's own, when it first compiles."""
    from numba.cuda.codegen import JITCUDACodegen
    from numba.cuda.target import CUDATargetContext, CUDATypingContext

    from . import switch

    started = False

    def refresh(stock: Any, context: Any) -> None:
        nonlocal started
        if not started:
            started = True
            for feature in _FEATURES:
                importlib.import_module(f".{feature}", __name__)
        stock(context)

    wrap(CUDATypingContext, "refresh", refresh)
    wrap(CUDATargetContext, "refresh", refresh)
    wrap(JITCUDACodegen, "magic_tuple", lambda stock, self: (*stock(self), switch.is_optimizing))
