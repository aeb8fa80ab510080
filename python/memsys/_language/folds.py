"""Reductions of a chain, with the types and the order of numba's own for an array."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.cuda import cgutils, types

from .chains import Chain, Typed, each_index, store
from .define import WORD, Function, call, fail, helper, resolve
from .linalg import needs_scaling


class _Items:
    """Those of a chain that go into one result. `kept` has the index of each other axis."""

    def __init__(self, chain: Chain, layout: str, kept: dict[int, Any]) -> None:
        self.chain, self.layout, self.kept = chain, layout, kept
        self.context, self.builder = chain.context, chain.builder
        self.dtype = chain.last.signature.return_type
        self.shape = [size for axis, size in enumerate(chain.shape) if axis not in kept]
        count = WORD(1)
        for size in self.shape:
            count = self.builder.mul(count, size)
        self.count = Typed(types.intp, count)

    def number(self, type_: Any, value: Any) -> Typed:
        return Typed(type_, self.context.get_constant(type_, value))

    def cast(self, given: Typed, type_: Any) -> Typed:
        return Typed(type_, self.context.cast(self.builder, given.value, given.type, type_))

    def apply(self, function: Function, *args: Typed) -> Typed:
        given, values = zip(*args, strict=True)
        type_ = resolve(self.context.typing_context, function, *given).return_type
        return Typed(type_, call(self.context, self.builder, function, given, values))

    def fold(self, step: Function, *start: Typed, using: tuple[Typed, ...] = ()) -> list[Typed]:
        """`step(*state, item, *using)` gives the next state, as a tuple if it has several parts."""
        builder = self.builder
        slots = [cgutils.alloca_once_value(builder, each.value) for each in start]

        def state() -> list[Typed]:
            return [Typed(x.type, builder.load(slot)) for x, slot in zip(start, slots, strict=True)]

        with each_index(builder, self.shape, self.layout) as indices:
            for axis, index in sorted(self.kept.items()):
                indices.insert(axis, index)
            parts = [self.apply(step, *state(), self.chain.item(indices), *using)]
            if len(start) > 1:
                parts = list(
                    map(Typed, parts[0].type, cgutils.unpack_tuple(builder, parts[0].value))
                )
            for part, first, slot in zip(parts, start, slots, strict=True):
                builder.store(self.cast(part, first.type).value, slot)
        return state()


Reduction = Callable[[_Items, Any], Typed]


def _folding(step: Function, identity: Any) -> Reduction:
    return lambda items, type_: items.fold(step, items.number(type_, identity))[0]


_sum = _folding(operator.add, 0)


def _mean(items: _Items, _: Any) -> Typed:
    total = _sum(items, items.dtype if isinstance(items.dtype, types.Float) else types.float64)
    return items.apply(operator.truediv, total, items.count)


@helper
def _add_deviation(total: Any, item: Any, mean: Any) -> Any:
    return total + (item - mean) * (item - mean)


def _var(items: _Items, type_: Any) -> Typed:
    zero = items.number(types.float64, 0)
    [total] = items.fold(_add_deviation, zero, using=(_mean(items, type_),))
    return items.apply(operator.truediv, total, items.count)


def _std(items: _Items, type_: Any) -> Typed:
    return items.apply(math.sqrt, _var(items, type_))


# The first NaN wins. What a reduction does not use of these, the compiler drops.


@helper
def _least(best: Any, where: Any, at: Any, item: Any) -> Any:
    wins = (best == best) & ((item < best) | (item != item))
    return item if wins else best, at if wins else where, at + 1


@helper
def _greatest(best: Any, where: Any, at: Any, item: Any) -> Any:
    wins = (best == best) & ((item > best) | (item != item))
    return item if wins else best, at if wins else where, at + 1


def _extreme(step: Function, part: int) -> Reduction:
    def reduce(items: _Items, _: Any) -> Typed:
        dtype, zero = items.dtype, items.number(types.intp, 0)
        limits = (-math.inf, math.inf) if isinstance(dtype, types.Float) else (False, True)
        if isinstance(dtype, types.Integer):
            limits = dtype.minval, dtype.maxval
        return items.fold(step, items.number(dtype, limits[step is _least]), zero, zero)[part]

    return reduce


@helper
def _add_square(total: Any, largest: Any, item: Any) -> Any:
    size = np.float64(abs(item))
    return total + size * size, max(largest, size)


@helper
def _add_scaled_square(total: Any, item: Any, largest: Any) -> Any:
    return total + (abs(item) / largest) ** 2


def _norm(items: _Items, _: Any) -> Typed:
    """As `linalg.length`."""
    builder, zero = items.builder, items.number(types.float64, 0)
    total, largest = items.fold(_add_square, zero, zero)
    length = cgutils.alloca_once_value(builder, items.apply(math.sqrt, total).value)
    with builder.if_then(items.apply(needs_scaling, largest).value, likely=False):
        [total] = items.fold(_add_scaled_square, zero, using=(largest,))
        builder.store(builder.fmul(largest.value, items.apply(math.sqrt, total).value), length)
    return Typed(types.float64, builder.load(length))


_OF_ANY_NUMBERS: dict[str, Reduction] = {
    "all": _folding(helper(lambda so_far, item: so_far & (item != 0)), True),
    "any": _folding(helper(lambda so_far, item: so_far | (item != 0)), False),
    "count_nonzero": _folding(helper(lambda count, item: count + (item != 0)), 0),
    "norm": _norm,
    "prod": _folding(operator.mul, 1),
    "sum": _sum,
}
_EXTREMES = {
    "argmax": _extreme(_greatest, 1),
    "argmin": _extreme(_least, 1),
    "max": _extreme(_greatest, 0),
    "min": _extreme(_least, 0),
}
_REDUCTIONS = {**_OF_ANY_NUMBERS, **_EXTREMES, "mean": _mean, "std": _std, "var": _var}

# By function, and by the name of an array's method.
NAMES: dict[Any, str] = {
    key: name for name in _REDUCTIONS.keys() - {"norm"} for key in (name, getattr(np, name))
}
NAMES |= {np.amax: "max", np.amin: "min", np.linalg.norm: "norm", sum: "sum"}


def can_reduce(name: str, dtype: Any) -> bool:
    return name in _OF_ANY_NUMBERS or not isinstance(dtype, types.Complex)


def reduce(name: str, axis: int | None, layout: str, chain: Chain, result: Any) -> Any:
    """`layout` is that of the array that the chain stands for, and `result` the type to give."""
    builder, item = chain.builder, getattr(result, "dtype", result)
    others = [] if axis is None else [each for each in range(len(chain.shape)) if each != axis]
    if name in _EXTREMES:
        count = _Items(chain, layout, dict.fromkeys(others)).count.value
        message = f"{name} of an empty array"
        fail(chain.context, builder, cgutils.is_null(builder, count), ValueError, message)

    def one(indices: list[Any]) -> Any:
        order = "C" if name.startswith("arg") else layout
        items = _Items(chain, order, dict(zip(others, indices, strict=True)))
        return items.cast(_REDUCTIONS[name](items, item), item).value

    if not others:
        return one([])
    out = chain.allocate(result, [chain.shape[each] for each in others])
    with each_index(builder, out.shape, result.layout) as indices:
        store(out, indices, one(indices))
    return out.value
