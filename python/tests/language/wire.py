"""Carries any value from a kernel to the host, as a row of words whose first is their number."""

import operator

import numpy as np
from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.core import imputils
from numba.cuda.extending import intrinsic
from numba.cuda.np.numpy_support import as_dtype

WORD = ir.IntType(64)
TIMES = types.NPDatetime, types.NPTimedelta


@intrinsic
def send(typing, rows, lane, value):
    def lower(context, builder, signature, args):
        array = context.make_array(rows)(context, builder, args[0])
        width = builder.extract_value(array.shape, 1)
        row = builder.gep(array.data, [builder.mul(args[1], width)])
        count = cgutils.alloca_once_value(builder, WORD(1))

        def word(bits):
            at = builder.load(count)
            with builder.if_then(builder.icmp_signed("<", at, width)):
                builder.store(bits, builder.gep(row, [at]))
            builder.store(builder.add(at, WORD(1)), count)

        write(context, builder, word, value, args[2])
        builder.store(builder.load(count), row)

    return types.none(rows, types.int64, value), lower


def write(context, builder, word, type_, value):
    def again(type_, value):
        write(context, builder, word, type_, value)

    if isinstance(type_, types.StringLiteral | types.UnicodeCharSeq):
        again(types.unicode_type, string := context.cast(builder, value, type_, types.unicode_type))
        context.nrt.decref(builder, types.unicode_type, string)
    elif isinstance(type_, (types.Integer, types.Boolean, *TIMES)):
        word(builder.zext(value, WORD))
    elif isinstance(type_, types.Float):
        word(builder.bitcast(context.cast(builder, value, type_, types.float64), WORD))
    elif isinstance(type_, types.Complex):
        again(types.UniTuple(type_.underlying_float, 2), value)
    elif isinstance(type_, types.BaseTuple):
        for at, item in enumerate(type_):
            again(item, builder.extract_value(value, at))
    elif isinstance(type_, types.Optional):
        optional = context.make_helper(builder, type_, value)
        word(builder.zext(optional.valid, WORD))
        with builder.if_then(cgutils.as_bool_bit(builder, optional.valid)):
            again(type_.type, optional.data)
    elif isinstance(type_, types.Array):
        array = context.make_array(type_)(context, builder, value)
        shape = cgutils.unpack_tuple(builder, array.shape, type_.ndim)
        for size in shape:
            word(size)
        with cgutils.loop_nest(builder, shape, WORD) as index:
            place = cgutils.get_item_pointer(context, builder, type_, array, index)
            again(type_.dtype, context.unpack_value(builder, type_.dtype, place))
    elif isinstance(type_, types.UnicodeType):
        string = context.make_helper(builder, type_, value)
        word(string.length)
        for kind in 1, 2, 4:
            data = builder.bitcast(string.data, ir.IntType(8 * kind).as_pointer())
            is_kind = builder.icmp_signed("==", string.kind, string.kind.type(kind))
            with cgutils.for_range(
                builder, builder.select(is_kind, string.length, WORD(0))
            ) as loop:
                word(builder.zext(builder.load(builder.gep(data, [loop.index])), WORD))
    elif isinstance(type_, types.IterableType):
        item = type_.iterator_type.yield_type
        with imputils.for_iter(context, builder, type_, value) as loop:
            word(WORD(1))
            again(item, loop.value)
            if isinstance(type_, types.DictType):
                lookup = context.get_function(operator.getitem, type_.value_type(type_, item))
                again(type_.value_type, found := lookup(builder, (value, loop.value)))
                context.nrt.decref(builder, type_.value_type, found)
            context.nrt.decref(builder, item, loop.value)
        word(WORD(0))
    else:
        assert type_ == types.none, type_


def read(type_, words):
    """`words` is an iterator over those after the first."""
    if isinstance(type_, types.StringLiteral | types.UnicodeCharSeq | types.UnicodeType):
        return "".join([chr(next(words)) for _ in range(next(words))])
    if isinstance(type_, TIMES):
        return next(words).view(as_dtype(type_))
    if isinstance(type_, types.Integer | types.Boolean):
        return next(words).astype(as_dtype(types.unliteral(type_)))
    if isinstance(type_, types.Float):
        return next(words).view(np.float64).astype(as_dtype(type_))
    if isinstance(type_, types.Complex):
        return as_dtype(type_).type(complex(*read(types.UniTuple(types.float64, 2), words)))
    if isinstance(type_, types.BaseTuple):
        return tuple([read(item, words) for item in type_])
    if isinstance(type_, types.Optional):
        return read(type_.type, words) if next(words) else None
    if isinstance(type_, types.Array):
        shape = [next(words) for _ in range(type_.ndim)]
        items = [read(type_.dtype, words) for _ in range(np.prod(shape, dtype=int))]
        return np.array(items, as_dtype(type_.dtype)).reshape(shape)
    if isinstance(type_, types.DictType):
        return dict([read(types.Tuple(type_.fields), words) for _ in iter(words.__next__, 0)])
    if isinstance(type_, types.IterableType):
        items = [read(type_.iterator_type.yield_type, words) for _ in iter(words.__next__, 0)]
        return set(items) if isinstance(type_, types.Set) else items
    return None
