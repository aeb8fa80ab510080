"""The waits and the reset of numba-cuda's driver module, of which numba-cuda-mlir has a copy."""

from collections.abc import Callable
from typing import Any

from . import _native, _print_unreported
from ._hooks import then_poll, wrap


def watch(driver: Any) -> None:
    """Makes waits raise what went wrong in kernels, and a reset let go of the heap."""
    for waiter in driver.Context, driver.Stream, driver.Event:
        wrap(waiter, "synchronize", then_poll)
    wrap(driver, "device_to_host", then_poll)
    wrap(driver.Event, "query", then_poll)
    wrap(driver.Context, "reset", _reset)


def _reset(stock: Callable[..., Any], self: Any) -> None:
    _print_unreported(_native.forget(int(self.handle)))
    stock(self)
