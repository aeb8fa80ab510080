"""Wrapping of other libraries' functions."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from . import _native


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Replaces `owner.name` with `wrapper`, which gets the original as its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def replacement(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    setattr(owner, name, replacement)


def then_poll(wait: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """A wrapper for a call that waits for the device, which raises what went wrong there."""
    result = wait(*args, **kwargs)
    _native.poll()
    return result


def watch_cupy() -> None:
    """Makes CuPy's waits and copies raise too, if the program uses it."""
    if "cupy" in sys.modules:
        _watch_cupy()


@functools.cache
def _watch_cupy() -> None:
    import cupy

    # Device is a compiled type, so its synchronize cannot be wrapped.
    wrap(cupy.ndarray, "get", then_poll)
    wrap(cupy.cuda.Stream, "synchronize", then_poll)
    wrap(cupy.cuda.ExternalStream, "synchronize", then_poll)
    wrap(cupy.cuda.Event, "synchronize", then_poll)
    wrap(cupy.cuda.runtime, "deviceSynchronize", then_poll)
