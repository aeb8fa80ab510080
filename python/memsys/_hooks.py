"""Wrapping of other libraries' functions."""

import functools
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from _memsys_startup import AfterImport

from . import _caches, _native

_undo: ContextVar[ExitStack] = ContextVar("undo")


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Undoes each `assign` and `wrap` of the block if it raises."""
    with ExitStack() as undo:
        token = _undo.set(undo)
        try:
            yield
        finally:
            _undo.reset(token)
        undo.pop_all()


def assign(owner: Any, name: str, value: Any, *, may_be_new: bool = False) -> None:
    """Replaces `owner.name`."""
    original = getattr(owner, name, None) if may_be_new else getattr(owner, name)
    is_own = name in vars(owner) or name == "__class__"
    # A class's own entry may be a descriptor, which `getattr` has unwrapped.
    original = vars(owner).get(name, original)
    setattr(owner, name, value)
    if undo := _undo.get(None):
        undo.callback(lambda: setattr(owner, name, original) if is_own else delattr(owner, name))


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Replaces `owner.name` with `wrapper`, which gets the original as its first argument."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def replacement(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    assign(owner, name, replacement)


def then_poll(wait: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """A wrapper for a call that waits for the device, which raises what went wrong there."""
    return wait_and_poll(_native.poll, wait, *args, **kwargs)


def wait_and_poll(
    poll: Callable[[], object], wait: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    result = None
    try:
        result = wait(*args, **kwargs)
        return result
    finally:
        # If the wait failed because a kernel crashed, this says if memory ran out first. A query
        # that says no has a kernel still running, whose failures would be raised in parts.
        if result is not False:
            poll()


@functools.cache
def watch_cupy() -> None:
    """Makes CuPy's waits and copies raise too, as soon as the program has imported it."""
    _caches.register()
    if sys.modules.get("cupy"):
        _watch_cupy()
    else:
        sys.meta_path.insert(0, AfterImport("cupy", _watch_cupy))


@functools.cache
def _watch_cupy() -> None:
    import cupy

    try:
        with all_or_nothing():
            # Device is a compiled type, so its synchronize cannot be wrapped.
            wrap(cupy.ndarray, "get", then_poll)
            wrap(cupy.cuda.Stream, "synchronize", then_poll)
            wrap(cupy.cuda.ExternalStream, "synchronize", then_poll)
            wrap(cupy.cuda.Event, "synchronize", then_poll)
            wrap(cupy.cuda.runtime, "deviceSynchronize", then_poll)
    except (AttributeError, TypeError) as error:
        warnings.warn(
            f"memsys cannot watch the waits of CuPy {cupy.__version__} ({error}); call "
            "memsys.check() after them",
            stacklevel=1,
        )
