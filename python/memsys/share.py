"""Sharing a GPU's memory with the other libraries of the process.

The heap and the pool ask each other for idle memory by themselves. So they do CuPy's pool,
numba-cuda's pending frees, and each cache that is registered here.
"""

from collections.abc import Callable

from . import _caches, _native
from ._native import Sharing

__all__ = ["before_launch", "register", "trim_all", "unregister"]

_caches.register()


def register(
    name: str,
    *,
    usage: Callable[[int], tuple[int, int]],
    release: Callable[[int], object],
    call: str | None = None,
) -> None:
    """Lets memsys ask a cache for its idle memory, in place of any other that has this `name`.

    Both functions get a GPU's number. `usage` says how many bytes the cache holds there, and how
    many of those are idle. `release` gives the idle ones to the driver. `call` is what an error
    tells its reader to call for that.
    """
    for keyword, function in ("usage", usage), ("release", release):
        if not callable(function):
            raise TypeError(f"{keyword} must be a function of a GPU's number, not {function!r}")
    Sharing.register(name, call or "memsys.share.trim_all()", usage, release)


def unregister(name: str) -> None:
    """Stops asking the cache `name`. The built-in ones are "CuPy", "numba-cuda" and "PyTorch"."""
    if not Sharing.unregister(name):
        raise ValueError(f"no cache is registered as {name!r}")


def before_launch() -> None:
    """Makes room for the heap on a nearly full device, for a launcher that memsys does not wrap."""
    _native.heap_id()


def trim_all() -> None:
    """Has the current GPU's caches, pool and heap give their idle memory to the driver."""
    Sharing.make_room()
