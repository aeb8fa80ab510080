"""Makes torch's waits, and its copies to the host, raise what went wrong in a kernel."""

import functools
from collections.abc import Callable
from types import MethodType
from typing import Any

import torch

from ._hooks import assign, wait_and_poll, wrap
from ._native import Sharing

# The methods of a tensor that give the host its values.
_READS = (
    *("cpu", "item", "tolist", "numpy", "equal", "allclose"),
    *("__bool__", "__complex__", "__float__", "__index__", "__int__"),
)


def watch() -> None:
    # These are under torch.cuda.synchronize and torch.accelerator.synchronize, which a program may
    # have imported by name already.
    wrap(torch._C, "_cuda_synchronize", _then_poll)
    wrap(torch._C, "_accelerator_synchronizeDevice", _then_poll)
    for waiter in torch.cuda.Stream, torch.cuda.Event:
        wrap(waiter, "synchronize", _then_poll)
        wrap(waiter, "query", _then_poll)
    # torch.save copies this way.
    wrap(torch.UntypedStorage, "cpu", _then_poll)
    for name in _READS:
        assign(torch.Tensor, name, _Method(name, _reads_gpu))
    assign(torch.Tensor, "to", _Method("to", _moves_to_host))
    assign(torch.Tensor, "copy_", _Method("copy_", _moves_to_host))


def _has_errors() -> bool:
    # The first is false in a child of `fork`, such as a DataLoader's worker, which has no heap.
    return bool(torch.cuda.is_initialized()) and Sharing.has_errors()


def _poll() -> None:
    if _has_errors():
        Sharing.poll_all()


_then_poll = functools.partial(wait_and_poll, _poll)


def _reads_gpu(arguments: tuple[Any, ...], _: Any) -> bool:
    return any(isinstance(each, torch.Tensor) and each.is_cuda for each in arguments)


def _moves_to_host(arguments: tuple[Any, ...], result: Any) -> bool:
    return _reads_gpu(arguments, result) and not getattr(result, "is_cuda", False)


class _Method:
    """A method of tensors that polls afterwards, if `has_waited` for its arguments and result.

    The class still gives torch's own function. `__torch_function__` is passed that, and tensor
    subclasses and torch's compilers know it by its identity.
    """

    def __init__(self, name: str, has_waited: Callable[[tuple[Any, ...], Any], bool]) -> None:
        self._stock = stock = getattr(torch.Tensor, name)

        @functools.wraps(stock)
        def watched(*args: Any, **kwargs: Any) -> Any:
            result = None
            try:
                result = stock(*args, **kwargs)
                return result
            finally:
                if _has_errors() and has_waited((*args, *kwargs.values()), result):
                    Sharing.poll_all()

        self._watched = watched

    def __get__(self, tensor: Any, _: Any = None) -> Any:
        return self._stock if tensor is None else MethodType(self._watched, tensor)
