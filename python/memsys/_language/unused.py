"""What numba may remove as unused from a function that has a `try`."""

from contextvars import ContextVar
from typing import Any

from . import seams
from .define import Function
from .exceptions import has_guard
from .seams import around, numba_ir

_CAN_RAISE = {
    "binop",
    "call",
    "exhaust_iter",
    "getitem",
    "inplace_binop",
    "static_getitem",
    "unary",
}
_is_guarded = ContextVar("is_guarded", default=False)


@around(seams.ir_utils, "remove_dead")
def _remove(stock: Function, blocks: Any, *args: Any, **kwargs: Any) -> Any:
    """In a loop, a `del` on the way to a handler keeps its own variable alive. A comprehension that
    has been inlined would then stay, and be compiled as a function."""
    token = _is_guarded.set(has_guard(blocks))
    try:
        if _is_guarded.get():
            seams.ir_utils.remove_dels(blocks)
        return stock(blocks, *args, **kwargs)
    finally:
        _is_guarded.reset(token)


@around(seams.ir_utils, "has_no_side_effect")
def _is_removable(stock: Function, value: Any, *args: Any) -> Any:
    """`table[key]` or `int(text)` may be there only to see whether it raises."""
    is_needed = _is_guarded.get() and isinstance(value, numba_ir.Expr) and value.op in _CAN_RAISE
    return not is_needed and stock(value, *args)
