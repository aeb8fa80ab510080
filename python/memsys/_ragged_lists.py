"""Copies a list of numbers, or of tuples of them, into a new array.

It only reads the list, which can therefore stay in its thread's own memory.
"""

import math
from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.core.errors import TypingError
from numba.cuda.np.arrayobj import populate_array
from numba.cuda.np.numpy_support import as_dtype

from ._language.seams import listobj

_HALF, _WORD = ir.IntType(32), ir.IntType(64)
# The bytes of the widest store. A row's memory is a whole number of them.
_UNIT = 16
# About this many numbers are loaded before any is stored, so that their latencies overlap.
_BATCH = 12
# A number can become one of its own kind, or of a later one.
_KINDS = types.Boolean, types.Integer, types.Float, types.Complex


def check(results: Any, items: Any) -> None:
    """Refuses a list that cannot be a row of `results`."""

    def refuse(reason: str) -> TypingError:
        return TypingError(f"{results} cannot hold a list of {items.dtype}: {reason}")

    def rank(type_: Any) -> int:
        return next(at for at, kind in enumerate(_KINDS) if isinstance(type_, kind))

    def shape_of(item: Any) -> tuple[int, ...]:
        if isinstance(item, types.BaseTuple):
            if len(shapes := set(map(shape_of, item))) != 1:
                raise refuse("the tuples in a tuple must be of one length, and none empty")
            return (len(item), *shapes.pop())
        if isinstance(item, types.Array | types.List):
            raise refuse("make one array of it with np.array")
        if isinstance(item, types.UnicodeType | types.UnicodeCharSeq):
            raise refuse("use Results(slots, str, ndim=2)")
        if not isinstance(item, _KINDS):
            raise refuse("its items must be numbers or tuples of numbers")
        if rank(item) > rank(results.array.dtype):
            raise refuse(f"the dtype must match, and {item} does not convert to it")
        return ()

    # Type inference asks again if the list gets an item.
    if not items.is_precise():
        raise TypingError(
            f"{results} cannot hold a list that never has an item, and so no type: leave the slot "
            "unfilled, or store an empty array"
        )
    if (ndim := 1 + len(shape_of(items.dtype))) != results.array.ndim:
        raise refuse(f"the ndim must match, and that list has {ndim}")


def _shape(item: Any) -> tuple[int, ...]:
    return (len(item), *_shape(item[0])) if isinstance(item, types.BaseTuple) else ()


def _numbers(builder: Any, type_: Any, value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(type_, types.BaseTuple):
        for at, member in enumerate(type_):
            yield from _numbers(builder, member, builder.extract_value(value, at))
    else:
        yield type_, value


def _is_outside(builder: Any, type_: Any, value: Any, target: Any) -> Iterator[Any]:
    """A test for each bound of `target` that an integer of `type_` can pass."""
    if isinstance(type_, types.Integer) and isinstance(target, types.Integer):
        compare = builder.icmp_signed if type_.signed else builder.icmp_unsigned
        if type_.minval < target.minval:
            yield compare("<", value, value.type(target.minval))
        if type_.maxval > target.maxval:
            yield compare(">", value, value.type(target.maxval))


def _allocate(context: Any, builder: Any, row: Any, shape: list[Any], size: int) -> None:
    """Gives `row` memory for elements of `size` bytes, which kernels/src/row.rs describes."""
    strides = [_WORD(size)]
    for extent in reversed(shape):
        strides.insert(0, builder.mul(strides[0], extent))
    data = cgutils.alloca_once(builder, cgutils.voidptr_t)
    form = ir.FunctionType(cgutils.voidptr_t, [_WORD, data.type])
    function = cgutils.get_or_insert_function(builder.module, form, "NRT_stage_allocate_row")
    meminfo = builder.call(function, [strides.pop(0), data])
    cgutils.guard_memory_error(context, builder, meminfo, "cannot allocate a row")
    start = builder.bitcast(builder.load(data), row.data.type)
    populate_array(row, data=start, shape=shape, strides=strides, itemsize=size, meminfo=meminfo)


def _least(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.icmp_unsigned("<", a, b), a, b)


def _stream_out(builder: Any, address: Any, halves: list[Any], size: Any) -> None:
    """Stores the units that the first `size` bytes of `halves` are in.

    They are the first to leave the cache, which then keeps the lists of other threads.
    """
    form = ir.FunctionType(ir.VoidType(), [_WORD, *[_HALF] * 4])
    store = "st.global.cs.v4.b32 [$0], {$1, $2, $3, $4};"
    for at in range(0, 4 * len(halves), _UNIT):
        with builder.if_then(builder.icmp_unsigned(">", size, _HALF(at))):
            operands = builder.add(address, _WORD(at)), *halves[at // 4 :][:4]
            builder.asm(form, store, "l,r,r,r,r", operands, side_effect=True)


def copy(context: Any, builder: Any, type_: Any, value: Any, dtype: Any) -> tuple[Any, Any]:
    """A new array of the list's items, and whether any was outside the range of `dtype`.

    An empty list takes no memory.
    """
    items, trailing = listobj.ListInstance(context, builder, type_, value), _shape(type_.dtype)
    count, source = items.size, items.data
    shape, array_type = [count, *map(_WORD, trailing)], types.Array(dtype, 1 + len(trailing), "C")
    row = context.make_array(array_type)(context, builder)
    row.shape = cgutils.pack_array(builder, shape)
    overflows = cgutils.alloca_once_value(builder, cgutils.false_bit)
    size, width = as_dtype(dtype).itemsize, math.prod(trailing)
    # A batch of items fills whole units.
    fewest = _UNIT // math.gcd(_UNIT, size * width)
    batch = fewest * max(1, _BATCH // (fewest * width))

    def converted(start: Any, last: Any) -> list[Any]:
        """A batch as the row has it. Item `last` stands in for those after it."""
        staged = cgutils.alloca_once(builder, ir.ArrayType(_HALF, batch * width * size // 4))
        staged.align = _UNIT
        target = builder.bitcast(staged, row.data.type)
        for step in range(batch):
            place = builder.gep(start, [builder.zext(_least(builder, _HALF(step), last), _WORD)])
            item = context.unpack_value(builder, type_.dtype, place)
            for at, (kind, number) in enumerate(_numbers(builder, type_.dtype, item), step * width):
                for test in _is_outside(builder, kind, number, dtype):
                    builder.store(builder.or_(builder.load(overflows), test), overflows)
                number = context.cast(builder, number, kind, dtype)
                context.pack_value(builder, dtype, number, builder.gep(target, [_WORD(at)]))
        return list(cgutils.unpack_tuple(builder, builder.load(staged)))

    with builder.if_then(builder.icmp_signed(">", count, _WORD(0)), likely=True):
        _allocate(context, builder, row, shape, size)
        data = builder.ptrtoint(row.data, _WORD)
        with cgutils.for_range_slice(builder, _WORD(0), count, _WORD(batch)) as (first, _):
            taken = builder.trunc(_least(builder, builder.sub(count, first), _WORD(batch)), _HALF)
            halves = converted(builder.gep(source, [first]), builder.sub(taken, _HALF(1)))
            address = builder.add(data, builder.mul(first, _WORD(size * width)))
            _stream_out(builder, address, halves, builder.mul(taken, _HALF(size * width)))
    return row._getvalue(), builder.load(overflows)
