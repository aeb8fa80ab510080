"""`memsys.Results` inside a numba kernel. python/src/results/table.rs describes the table."""

import functools
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import cuda
from numba.cuda import cgutils, types
from numba.cuda.core.errors import TypingError
from numba.cuda.extending import intrinsic, make_attribute_wrapper, overload, register_model
from numba.cuda.models import StructModel
from numba.cuda.np.numpy_support import as_dtype, from_dtype

from . import _native
from . import numba as plugin
from ._numba_lock import Lock

_WORD = ir.IntType(64)
# The header's words.
_HAS_BAD_INDEX, _BAD_INDEX, _STUCK, _OVERFLOW, _SURROGATE = range(5)


class ResultsType(types.Type):
    """`array` is what a slot holds, which for text is bytes or their records."""

    def __init__(self, dtype: Any, ndim: int) -> None:
        self.is_text = dtype == types.unicode_type
        held = (types.uint8, types.int64)[ndim - 1] if self.is_text else dtype
        self.array = types.Array(held, ndim, "A")
        super().__init__(f"Results({'str' if self.is_text else dtype}, {ndim}d)")


def require_install(argument: str) -> None:
    if plugin._build is None:
        raise _native.Error(f"a kernel can take {argument} only after memsys.numba.install()")


@functools.cache
def type_of(dtype: Any, ndim: int) -> ResultsType:
    require_install("memsys.Results")
    return ResultsType(types.unicode_type if dtype.kind == "U" else from_dtype(dtype), ndim)


def holds_results(type_: Any) -> bool:
    if isinstance(type_, types.BaseTuple):
        return any(map(holds_results, type_))
    return isinstance(type_, ResultsType)


@register_model(ResultsType)
class _Model(StructModel):
    def __init__(self, manager: Any, type_: ResultsType) -> None:
        members = [("words", types.CPointer(types.int64)), ("slots", types.int64)]
        super().__init__(manager, type_, members)


make_attribute_wrapper(ResultsType, "words", "_words")
make_attribute_wrapper(ResultsType, "slots", "_slots")


def _slot(context: Any, builder: Any, type_: Any, results: Any, index: Any) -> tuple[Lock, Any]:
    """A slot's lock, and a pointer to its array."""
    words, width = builder.extract_value(results, 0), _WORD(6 + 2 * type_.array.ndim)
    slot = builder.gep(words, [builder.mul(builder.add(index, _WORD(1)), width)])
    array = context.get_value_type(type_.array).as_pointer()
    lock = Lock(builder, slot, builder.gep(words, [_WORD(_STUCK)]))
    return lock, builder.bitcast(builder.gep(slot, [_WORD(1)]), array)


def _store_in_pairs(builder: Any, array: Any, place: Any) -> None:
    """Each store to a slot is a request of its own, so they are as wide as can be."""
    words: list[Any] = []
    for field in cgutils.unpack_tuple(builder, array):
        if isinstance(field.type, ir.ArrayType):
            words += cgutils.unpack_tuple(builder, field)
        else:
            words.append(builder.ptrtoint(field, _WORD) if field.type != _WORD else field)
    first = builder.bitcast(place, _WORD.as_pointer())
    # A slot is aligned to 16, and its lock is the word before these.
    for at, word in enumerate(words):
        builder.store(word, builder.gep(first, [_WORD(at)]), align=16 if at % 2 else 8)


def _swap(context: Any, builder: Any, type_: Any, results: Any, index: Any, array: Any) -> Any:
    """Hands a reference to `array` to the slot, and gives the one that is left over."""
    lock, place = _slot(context, builder, type_, results, index)
    spare = cgutils.alloca_once_value(builder, array)
    with lock.writing() as is_first:
        # A slot's first user need not wait for a load of zeros.
        builder.store(array.type(None), spare)
        with builder.if_then(builder.not_(is_first)):
            builder.store(builder.load(place), spare)
        _store_in_pairs(builder, array, place)
    return builder.load(spare)


@intrinsic
def _exchange(typing: Any, results: Any, index: Any, array: Any) -> Any:
    """Gives the slot a reference to `array`, and returns the one that is left over."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.nrt.incref(builder, array, args[2])
        return _swap(context, builder, results, *args)

    return results.array(results, types.int64, array), lower


@intrinsic
def _store_list(typing: Any, results: Any, index: Any, items: Any) -> Any:
    """Gives the slot a copy, unless a number does not fit. Says whether one did not."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        from ._ragged_lists import copy

        row, overflows = copy(context, builder, items, args[2], results.array.dtype)
        spare = cgutils.alloca_once_value(builder, row)
        with builder.if_then(builder.not_(overflows), likely=True):
            builder.store(_swap(context, builder, results, args[0], args[1], row), spare)
        context.nrt.decref(builder, results.array, builder.load(spare))
        return overflows

    return types.boolean(results, types.int64, items), lower


@intrinsic
def _read(typing: Any, results: Any, index: Any) -> Any:
    """A new reference to the slot's array, or an empty array for an index below zero."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = cgutils.create_struct_proxy(results.array)(context, builder)
        with builder.if_then(builder.icmp_signed(">=", args[1], _WORD(0)), likely=True):
            lock, place = _slot(context, builder, results, args[0], args[1])
            with lock.reading():
                array._setvalue(builder.load(place))
                context.nrt.incref(builder, results.array, array._getvalue())
        array.itemsize = _WORD(as_dtype(results.array.dtype).itemsize)
        return array._getvalue()

    return results.array(results, types.int64), lower


@intrinsic
def _is_on_heap(typing: Any, array: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.is_not_null(builder, builder.extract_value(args[0], 0))

    return types.boolean(array), lower


@cuda.jit(device=True)
def _position(results: Any, index: Any) -> Any:
    """The slot's number, or -1 after leaving word for the host that there is no such slot."""
    position = index + results._slots if index < 0 else index
    if 0 <= position < results._slots:
        return position
    results._words[_HAS_BAD_INDEX] = 1
    results._words[_BAD_INDEX] = index
    return -1


@overload(len, target="cuda")
def _len(results: Any) -> Any:
    def length(results: Any) -> Any:
        return results._slots

    return length if isinstance(results, ResultsType) else None


@overload(operator.getitem, target="cuda")
def _getitem(results: Any, index: Any) -> Any:
    if not isinstance(results, ResultsType) or not isinstance(index, types.Integer):
        return None

    def getitem(results: Any, index: Any) -> Any:
        return _read(results, _position(results, np.int64(index)))

    if not results.is_text:
        return getitem
    from ._ragged_text import decode, decode_all

    read = decode if results.array.ndim == 1 else decode_all

    def get_text(results: Any, index: Any) -> Any:
        return read(_read(results, _position(results, np.int64(index))))

    return get_text


@overload(operator.setitem, target="cuda")
def _setitem(results: Any, index: Any, row: Any) -> Any:
    if not isinstance(results, ResultsType) or not isinstance(index, types.Integer):
        return None
    if results.is_text:
        return _setting_text(results, row)
    if isinstance(row, types.List):
        return _setting_list(results, row)
    if isinstance(row, types.Array):
        return _setting_array(results, row)
    cure = "use Results(slots, str)" if _is_string(row) else "a row is an array or a list"
    raise TypingError(f"{results} cannot hold {types.unliteral(row)}: {cure}")


def _is_string(type_: Any) -> bool:
    return isinstance(type_, types.UnicodeType | types.StringLiteral | types.UnicodeCharSeq)


def _setting_text(results: ResultsType, row: Any) -> Any:
    from ._ragged_text import encode, encode_all

    is_list = isinstance(row, types.List)
    if not _is_string(row.dtype if is_list else row) or results.array.ndim != 1 + is_list:
        raise TypingError(
            f"{results} cannot hold {types.unliteral(row)}: with ndim=1 a row is a string, and "
            "with ndim=2 a list of strings"
        )
    write = encode_all if is_list else encode

    def setitem(results: Any, index: Any, row: Any) -> None:
        position = _position(results, np.int64(index))
        if position >= 0:
            array, is_encoded = write(row)
            if is_encoded:
                _exchange(results, position, array)
            else:
                results._words[_SURROGATE] = position + 1

    return setitem


def _setting_list(results: ResultsType, items: Any) -> Any:
    from ._ragged_lists import check

    check(results, items)

    def setitem(results: Any, index: Any, row: Any) -> None:
        position = _position(results, np.int64(index))
        if position >= 0 and _store_list(results, position, row):
            results._words[_OVERFLOW] = position + 1

    return setitem


def _setting_array(results: ResultsType, array: Any) -> Any:
    wanted = results.array
    if (array.dtype, array.ndim) != (wanted.dtype, wanted.ndim):
        raise TypingError(f"{results} cannot hold {array}: the dtype and ndim must match")
    dtype, is_writable = wanted.dtype, array.mutable

    def setitem(results: Any, index: Any, row: Any) -> None:
        position = _position(results, np.int64(index))
        if position < 0:
            return
        if is_writable and _is_on_heap(row):
            _exchange(results, position, row)
        else:
            # A local or shared array, or an argument, may be gone when the host looks.
            copy = np.empty(row.shape, dtype)
            for at in np.ndindex(row.shape):
                copy[at] = row[at]
            _exchange(results, position, copy)

    return setitem
