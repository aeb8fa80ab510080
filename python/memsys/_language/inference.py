"""Lets type inference wait for what it does not know yet, as empty containers need."""

from types import SimpleNamespace
from typing import Any

from . import seams
from .define import Function, TypingError
from .seams import around


class _TypingError(TypingError, seams.CpuTypingError):
    """Callers catch either numba-cuda's error or numba's."""


class _Tolerant:
    """A constraint whose failure is only a lack of knowledge so far.

    numba-cuda's solver goes on after its own TypingError, but calls raise numba's.
    """

    def __init__(self, constraint: Any) -> None:
        self.constraint, self.loc = constraint, constraint.loc

    def __call__(self, solver: Any) -> None:
        try:
            self.constraint(solver)
        except seams.CpuTypingError as error:
            raise TypingError(str(error)) from None


@around(seams.typeinfer.ConstraintNetwork, "propagate")
def _propagate(stock: Function, network: Any, solver: Any) -> Any:
    errors = stock(SimpleNamespace(constraints=map(_Tolerant, network.constraints)), solver)
    for error in errors:
        if type(error) is TypingError:
            error.__class__ = _TypingError
    return errors
