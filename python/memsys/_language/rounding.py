"""`math.floor`, `ceil` and `trunc` give integers on the CPU, and floats in numba-cuda.

A kernel that compiles with floats keeps them. Integers go to a function that was decorated with
`@njit`, and to one that cannot be compiled without them, as when the result is an index.
"""

import math
from types import CodeType
from typing import Any
from weakref import WeakSet

from numba.core.dispatcher import Dispatcher as CpuDispatcher
from numba.cuda import types

from . import rewrites, seams
from .define import Function, TypingError, generic
from .seams import around

_NAMES = {"ceil", "floor", "trunc"}
_want_integers: WeakSet[Any] = WeakSet()


def _whole(rounding: Function) -> Function:
    @generic
    def whole(x: Any) -> Any:
        return (lambda x: int(rounding(x))) if isinstance(x, types.Float) else lambda x: int(x)

    return whole


_INTEGERS = {("math", name): _whole(getattr(math, name)) for name in _NAMES}


@rewrites.conditional_substitutes.append
def _substitutes(function: Any) -> Any:
    return _INTEGERS if function in _want_integers else {}


@around(seams.CUDATypingContext, "resolve_value_type")
def _resolve(stock: Function, context: Any, value: Any) -> Any:
    if isinstance(value, CpuDispatcher) and value.targetdescr is not seams.cuda_target:
        _want_integers.add(value.py_func)
    return stock(context, value)


def _rounds(code: CodeType) -> bool:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return not _NAMES.isdisjoint(code.co_names) or any(map(_rounds, inner))


@around(seams.compiler, "compile_extra")
def _compile(stock: Function, *args: Any, **kwargs: Any) -> Any:
    function = kwargs.get("func")
    try:
        return stock(*args, **kwargs)
    except TypingError:
        if not function or function in _want_integers or not _rounds(function.__code__):
            raise
    _want_integers.add(function)
    try:
        return stock(*args, **kwargs)
    finally:
        _want_integers.remove(function)
