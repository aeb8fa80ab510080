"""What a statement of typed IR is, and what it may change. An unknown one may change all."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.cuda import types

from .seams import numba_ir

TypeOf = Callable[[str], Any]

# The operation that `fusion` puts in place of a chain. It changes no container.
FUSED = "memsys_fused"

_REDUCTIONS = "all", "any", "argmax", "argmin", "max", "mean", "min", "prod", "std", "sum", "var"
_READING_METHODS = {*_REDUCTIONS, "astype", "copy", "ravel", "reshape", "transpose"}
_READING: set[Any] = {
    abs,
    bool,
    complex,
    enumerate,
    float,
    int,
    len,
    max,
    min,
    range,
    round,
    slice,
    sum,
    zip,
}
_READING |= {np.arange, np.array, np.empty, np.full, np.linspace, np.ones, np.where, np.zeros}
_READING |= {np.linalg.norm, np.median, *(getattr(np, name) for name in _REDUCTIONS)}

_SIMPLE = types.Number | types.Boolean | types.NoneType | types.SliceType | types.EllipsisType
_SIMPLE |= types.UnicodeType | types.StringLiteral | types.NumberClass | types.DType
_SIMPLE |= types.RangeType | types.RangeIteratorType | types.ArrayIterator


def _is_inert(type_: Any) -> bool:
    """Whether operators and iteration run none of the user's code, as a generator's would."""
    if isinstance(type_, types.BaseTuple):
        return all(map(_is_inert, type_))
    if isinstance(type_, types.List):
        return _is_inert(type_.dtype)
    if isinstance(type_, types.ListIter | types.UniTupleIter):
        return _is_inert(type_.container)
    if isinstance(type_, types.EnumerateType):
        return _is_inert(type_.source_type)
    if isinstance(type_, types.ZipType):
        return all(map(_is_inert, type_.source_types))
    return type(type_) is types.Array or isinstance(type_, _SIMPLE)


def names_used(statement: Any) -> list[str]:
    names = [each.name for each in statement.list_vars()]
    if isinstance(statement, numba_ir.Assign):
        names.remove(statement.target.name)
    return names


def closure(name: str, edges: dict[str, set[str]]) -> set[str]:
    """The variables to which one or more edges lead from `name`."""
    found, waiting = set[str](), [name]
    while waiting:
        more = edges.get(waiting.pop(), set()) - found
        found |= more
        waiting += more
    return found


def is_basic(index: Any) -> bool:
    """Whether an array with an index of this type is an item, or a view that numba makes inline."""
    if isinstance(index, types.BaseTuple):
        return all(item == types.ellipsis or is_basic(item) for item in index)
    return isinstance(index, types.Integer | types.SliceType)


def callee_of(call: Any, type_of: TypeOf) -> Any:
    """The function that is called, the name of the method if it is an array's, or None."""
    callee = type_of(call.func.name)
    if isinstance(callee, types.BoundFunction) and type(callee.this) is types.Array:
        key = callee.typing_key
        return key[-1] if isinstance(key, tuple) else str(key).rpartition(".")[2]
    return callee.typing_key if isinstance(callee, types.Function) else None


def _call_only_reads(call: Any, type_of: TypeOf) -> bool:
    callee = callee_of(call, type_of)
    if call.vararg or not all(
        _is_inert(type_of(x.name)) for x in (*call.args, *dict(call.kws).values())
    ):
        return False
    if isinstance(callee, np.ufunc):
        return len(call.args) == callee.nin and not call.kws
    if callee is np.dot or callee == "dot":
        return len(call.args) == 1 + (callee is np.dot) and not call.kws
    is_math = getattr(callee, "__module__", None) in ("math", "cmath")
    is_cast = isinstance(type_of(call.func.name), types.NumberClass)
    return is_math or is_cast or callee in _READING or callee in _READING_METHODS


def only_reads(statement: Any, type_of: TypeOf) -> bool:
    """Whether it leaves every array and container as it is, and waits for no other thread."""
    if not isinstance(statement, numba_ir.Assign):
        return isinstance(statement, numba_ir.Del | numba_ir.Jump | numba_ir.Branch)
    value = statement.value
    if not isinstance(value, numba_ir.Expr):
        return not isinstance(value, numba_ir.Yield)
    if value.op == "call":
        return _call_only_reads(value, type_of)
    if value.op == "inplace_binop":
        return isinstance(type_of(value.lhs.name), types.Number | types.Boolean)
    operands = [type_of(each.name) for each in value.list_vars()]
    if value.op == "getattr" and isinstance(operands[0], types.Module):
        return True
    if value.op in ("pair_first", "pair_second", "build_tuple"):
        return True
    return value.op != FUSED and all(map(_is_inert, operands))


def keeps_containers(statement: Any, type_of: TypeOf) -> bool:
    """Whether every list still holds what it held."""
    if isinstance(statement, numba_ir.SetItem | numba_ir.StaticSetItem):
        return type(type_of(statement.target.name)) is types.Array
    is_fused = getattr(getattr(statement, "value", None), "op", None) == FUSED
    return is_fused or only_reads(statement, type_of)
