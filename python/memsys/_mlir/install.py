"""Checks the release of numba-cuda-mlir, and patches it."""

import re
import sys

from .. import _hooks, _native

# The releases whose internals this package is written for: from the first, up to the second.
_SUPPORTED = (0, 6, 1), (0, 7)
_CURE = "pip install 'numba-cuda-mlir>=0.6.1,<0.7'"

_installed = False


def install(build: tuple[str, bool]) -> None:
    """Call it inside `all_or_nothing`."""
    from numba_cuda_mlir import __version__ as version

    if _installed:
        return
    if not _SUPPORTED[0] <= tuple(map(int, re.findall(r"\d+", version)[:3])) < _SUPPORTED[1]:
        raise _native.Error(
            f"memsys {_native.VERSION} does not support numba-cuda-mlir {version}: {_CURE}"
        )
    try:
        from . import patch

        patch.apply(build)
    except (AttributeError, ImportError) as error:
        raise _native.Error(
            f"this numba-cuda-mlir lacks what memsys builds on ({error}): {_CURE}"
        ) from error
    _hooks.assign(sys.modules[__name__], "_installed", True)
