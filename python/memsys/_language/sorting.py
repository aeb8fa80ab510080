"""`sort`, `argsort` and `sorted`. Both algorithms are O(n log n) at worst, and do not recurse."""

import operator
from typing import Any

import numpy as np
from numba.cuda import types
from numba.cuda.extending import intrinsic

from .define import (
    TypingError,
    call,
    helper,
    is_none,
    is_omitted,
    overload,
    overload_method,
    resolve,
)
from .seams import numpy_support

_KINDS = "quicksort", "heapsort", "mergesort", "stable"


@helper
def _complex_before(a: Any, b: Any) -> Any:
    """NumPy's order: by real then imaginary part, and then those with a NaN in either."""
    rank_a = 2 * (a.real != a.real) + (a.imag != a.imag)
    rank_b = 2 * (b.real != b.real) + (b.imag != b.imag)
    if rank_a != rank_b:
        return rank_a < rank_b
    return a.real < b.real or (not a.real > b.real and a.imag < b.imag)


@intrinsic
def before(typing: Any, a: Any, b: Any) -> Any:
    """`a < b`, with NaN and NaT last."""
    compare = _complex_before if isinstance(a, types.Complex) else operator.lt
    resolve(typing, compare, a, b)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        less = call(context, builder, compare, (a, b), args)
        if not isinstance(a, types.Float | types.NPDatetime | types.NPTimedelta):
            return less
        is_number = [call(context, builder, operator.eq, (a, a), (x, x)) for x in args]
        return builder.or_(less, builder.and_(is_number[0], builder.not_(is_number[1])))

    return types.boolean(a, b), lower


@helper
def heapsort(a: Any) -> None:
    """In place, with no memory."""
    start, end = len(a) // 2, len(a)
    while end > 1:
        if start > 0:
            start -= 1
            item = a[start]
        else:
            end -= 1
            item = a[end]
            a[end] = a[0]
        hole = start
        while 2 * hole + 1 < end:
            child = 2 * hole + 1
            if child + 1 < end and before(a[child], a[child + 1]):
                child += 1
            if not before(item, a[child]):
                break
            a[hole] = a[child]
            hole = child
        a[hole] = item


@helper
def _stable_order(keys: Any, reverse: Any) -> Any:
    """A merge sort of the indices, between the two halves of one block."""
    n = len(keys)
    order = np.empty(2 * n, np.intp)
    for i in range(n):
        order[i] = i
    source, width = 0, 1
    while width < n:
        target = n - source
        for low in range(0, n, 2 * width):
            middle, high = min(low + width, n), min(low + 2 * width, n)
            left, right = low, middle
            for i in range(low, high):
                take_right = left == middle
                if left < middle and right < high:
                    p, q = order[source + left], order[source + right]
                    take_right = before(keys[p if reverse else q], keys[q if reverse else p])
                order[target + i] = order[source + (right if take_right else left)]
                right += take_right
                left += not take_right
        source, width = target, 2 * width
    return order[source : source + n]


def _check_options(name: str, axis: Any, kind: Any) -> None:
    if not is_omitted(axis) and getattr(axis, "literal_value", None) != -1:
        raise TypingError(f"{name} sorts the last axis alone; transpose the array")
    if not is_none(kind) and getattr(kind, "literal_value", None) not in _KINDS:
        raise TypingError(f"the kind of {name} must be a constant, one of {', '.join(_KINDS)}")


@overload_method(types.Array, "sort")
def _sort(a: Any, axis: Any = -1, kind: Any = None) -> Any:
    _check_options("sort", axis, kind)
    if not a.mutable:
        raise TypingError("a read-only array cannot be sorted in place; use np.sort")
    if isinstance(a.dtype, types.Record):
        raise TypingError("records cannot be sorted; index them with np.argsort of a field")
    sort = _sort_stably if getattr(kind, "literal_value", "") in _KINDS[2:] else heapsort

    def rows(a: Any, axis: Any = -1, kind: Any = None) -> None:
        for row in np.ndindex(a.shape[:-1]):
            sort(a[row])

    return rows if a.ndim > 1 else lambda a, axis=-1, kind=None: sort(a)


@helper
def _sort_stably(row: Any) -> None:
    copy = row.copy()
    for at, source in enumerate(_stable_order(copy, False)):
        row[at] = copy[source]


@overload(np.sort, only=True)
def _np_sort(a: Any, axis: Any = -1, kind: Any = None) -> Any:
    if not numpy_support.type_can_asarray(a):
        raise TypingError(f"np.sort takes an array, not {a}")
    _check_options("np.sort", axis, kind)
    is_stable = getattr(kind, "literal_value", "") in _KINDS[2:]
    copy = _copy if isinstance(a, types.Array) else np.array

    def stably(a: Any, axis: Any = -1, kind: Any = None) -> Any:
        result = copy(a)
        result.sort(kind="stable")
        return result

    def sort(a: Any, axis: Any = -1, kind: Any = None) -> Any:
        result = copy(a)
        result.sort()
        return result

    return stably if is_stable else sort


@helper
def _copy(a: Any) -> Any:
    return a.copy()


@overload(np.argsort, only=True)
@overload_method(types.Array, "argsort")
def _argsort(a: Any, axis: Any = -1, kind: Any = None) -> Any:
    if not isinstance(a, types.Array | types.List | types.UniTuple):
        raise TypingError(f"np.argsort takes an array, not {a}")
    _check_options("argsort", axis, kind)

    def rows(a: Any, axis: Any = -1, kind: Any = None) -> Any:
        result = np.empty(a.shape, np.intp)
        for row in np.ndindex(a.shape[:-1]):
            result[row] = _stable_order(a[row], False)
        return result

    if getattr(a, "ndim", 1) > 1:
        return rows
    return lambda a, axis=-1, kind=None: _stable_order(a, False)


@helper
def _permute(items: Any, order: Any) -> None:
    """Follows each cycle of `order`, which is used up."""
    if len(order) != len(items):
        raise ValueError("list modified during sort")
    for start in range(len(order)):
        at, first = start, items[start]
        while order[at] != start and order[at] != at:
            source = order[at]
            items[at] = items[source]
            order[at] = at
            at = source
        if at != start:
            items[at] = first
            order[at] = at


@overload_method(types.List, "sort")
def _sort_list(items: Any, key: Any = None, reverse: Any = False) -> Any:
    if not is_none(key) and not isinstance(key, types.Callable):
        raise TypingError(f"the key of a sort must be a function or None, not {key}")

    def by_key(items: Any, key: Any = None, reverse: Any = False) -> None:
        keys = []
        for item in items:
            keys.append(key(item))
        _permute(items, _stable_order(keys, bool(reverse)))

    def by_value(items: Any, key: Any = None, reverse: Any = False) -> None:
        _permute(items, _stable_order(items, bool(reverse)))

    return by_value if is_none(key) else by_key


@overload(sorted, only=True)
def _sorted(iterable: Any, key: Any = None, reverse: Any = False) -> Any:
    def sort(iterable: Any, key: Any = None, reverse: Any = False) -> Any:
        items = list(iterable)
        items.sort(key=key, reverse=reverse)
        return items

    return sort if isinstance(iterable, types.IterableType) else None


@overload(np.unique)
def _unique(ar: Any) -> Any:
    """As on the CPU, all NaNs count as one."""

    def unique(ar: Any) -> Any:
        items, count = np.empty(ar.size, ar.dtype), 0
        for at, item in enumerate(ar.flat):
            items[at] = item
        heapsort(items)
        for item in items:
            last = items[max(count - 1, 0)]
            if count == 0 or (item != last and last == last):
                items[count] = item
                count += 1
        return items[:count]

    is_plain = isinstance(ar, types.Array) and isinstance(ar.dtype, types.Number | types.Boolean)
    return unique if is_plain else None
