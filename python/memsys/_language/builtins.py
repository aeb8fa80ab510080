"""Built-in functions over iterables, which numba-cuda has for few types or none."""

import functools
import math
import operator
from typing import Any

import numpy as np
from numba.cuda import types

from .define import Function, bind, helper, implements, is_none, is_omitted, overload
from .seams import method_of, special
from .tables import Table, View

literal_unroll = special.literal_unroll


def _is_number(type_: Any) -> bool:
    return isinstance(type_, types.Number | types.NPDatetime | types.NPTimedelta)


def _score(item: Any, key: Any) -> Any:
    """What `item` is compared by. Under Python 3.11, numba cannot prune a test of `key` here."""


@overload(_score)
def _score_of(item: Any, key: Any) -> Any:
    return (lambda item, key: item) if is_none(key) else (lambda item, key: key(item))


def _extreme(function: Any, beats: Function) -> None:
    """The first of the best, as in Python."""

    @helper
    def after(best: Any, rest: Any, key: Any) -> Any:
        score = _score(best, key)
        for item in rest:
            candidate = _score(item, key)
            if beats(candidate, score):
                best, score = item, candidate
        return best

    @overload(function)
    def of_iterable(items: Any, key: Any = None, default: Any = None) -> Any:
        if not isinstance(items, types.IterableType) or not (
            is_none(key) or isinstance(key, types.Callable)
        ):
            return None
        if isinstance(items, types.BaseTuple) and _is_number(items[0]) and is_none(key):
            return None

        def or_raise(items: Any, key: Any = None, default: Any = None) -> Any:
            rest = iter(items)
            for first in rest:
                return after(first, rest, key)
            raise ValueError("min() or max() of an empty iterable")

        def or_default(items: Any, key: Any = None, default: Any = None) -> Any:
            rest = iter(items)
            for first in rest:
                return after(first, rest, key)
            return default

        return or_raise if is_omitted(default) else or_default

    @overload(function)
    def of_several(first: Any, *others: Any) -> Any:
        def search(first: Any, *others: Any) -> Any:
            best = first
            for item in literal_unroll(others):
                if beats(item, best):
                    best = item
            return best

        kinds = types.BaseTuple | types.UnicodeType | types.List | types.Boolean | types.Number
        every = first, *others
        if not others or all(map(_is_number, every)):
            return None
        return search if all(isinstance(each, kinds) for each in every) else None


_extreme(min, operator.lt)
_extreme(max, operator.gt)


@implements(any, types.IterableType)
def _any(items: Any) -> Any:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@implements(all, types.IterableType)
def _all(items: Any) -> Any:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


@overload(sum)
def _sum(items: Any, start: Any = 0) -> Any:
    def add(items: Any, start: Any = 0) -> Any:
        total = start
        for item in items:
            total = total + item
        return total

    return add if isinstance(items, Table | View | types.IteratorType) else None


@implements(reversed, types.List | types.Array | types.UnicodeType)
def _reversed(items: Any) -> Any:
    return items[::-1]


@implements(reversed, types.RangeType)
def _reversed_range(numbers: Any) -> Any:
    last = numbers.start + (len(numbers) - 1) * numbers.step
    return range(last, numbers.start - numbers.step, -numbers.step)


@implements(functools.reduce, types.Callable, types.IterableType, types.Type)
def _reduce_from(function: Any, items: Any, start: Any) -> Any:
    result = start
    for item in items:
        result = function(result, item)
    return result


@implements(functools.reduce, types.Callable, types.IterableType)
def _reduce(function: Any, items: Any) -> Any:
    rest = iter(items)
    for first in rest:
        return functools.reduce(function, rest, first)
    raise TypeError("reduce() of empty iterable with no initial value")


# numba-cuda's fails for a constant tuple of strings.
bind(types.BaseTuple, "index", method_of(types.BaseTuple, "index"))
implements(operator.not_, types.List)(lambda items: len(items) == 0)
implements(float, types.Boolean)(lambda value: 1.0 if value else 0.0)
implements(math.gcd, types.Integer, types.Integer)(lambda a, b: np.gcd(a, b))
