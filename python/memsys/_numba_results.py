"""`memsys.Results` inside a numba kernel. python/src/results.rs describes the table."""

import operator
from collections.abc import Callable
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

_WORD = ir.IntType(64)
# A slot's lock counts its readers, and has this added while it has a writer.
_WRITER = 1 << 40


class ResultsType(types.Type):
    def __init__(self, dtype: Any, ndim: int) -> None:
        self.array = types.Array(dtype, ndim, "A")
        super().__init__(f"Results({dtype}, {ndim}d)")


def type_of(dtype: Any, ndim: int) -> ResultsType:
    if plugin._build is None:
        raise _native.Error("a kernel can take memsys.Results only after memsys.numba.install()")
    return ResultsType(from_dtype(dtype), ndim)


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


def _slot(context: Any, builder: Any, type_: Any, results: Any, index: Any) -> tuple[Any, Any]:
    """Pointers to a slot's lock and to its array."""
    width = _WORD(6 + 2 * type_.array.ndim)
    row = builder.mul(builder.add(index, _WORD(1)), width)
    lock = builder.gep(builder.extract_value(results, 0), [row])
    array = context.get_value_type(type_.array).as_pointer()
    return lock, builder.bitcast(builder.gep(lock, [_WORD(1)]), array)


def _fence(builder: Any) -> None:
    signature = ir.FunctionType(ir.VoidType(), [])
    builder.call(
        cgutils.get_or_insert_function(builder.module, signature, "llvm.nvvm.membar.gl"), []
    )


def _acquire(builder: Any, attempt: Callable[[], Any]) -> None:
    """Spins until `attempt` is true. Threads of a warp progress apart on every supported GPU."""
    trying, held = builder.append_basic_block("trying"), builder.append_basic_block("held")
    builder.branch(trying)
    builder.position_at_end(trying)
    builder.cbranch(attempt(), held, trying)
    builder.position_at_end(held)
    _fence(builder)


def _release(builder: Any, lock: Any, amount: int) -> None:
    _fence(builder)
    builder.atomic_rmw("add", lock, _WORD(-amount), "monotonic")


@intrinsic
def _exchange(typing: Any, results: Any, index: Any, array: Any) -> Any:
    """Gives the slot a reference to `array`, and returns the one that it had."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lock, place = _slot(context, builder, results, args[0], args[1])
        context.nrt.incref(builder, array, args[2])

        def attempt() -> Any:
            swap = builder.cmpxchg(lock, _WORD(0), _WORD(_WRITER), "monotonic", "monotonic")
            return builder.extract_value(swap, 1)

        _acquire(builder, attempt)
        old = builder.load(place)
        builder.store(args[2], place)
        _release(builder, lock, _WRITER)
        return old

    return results.array(results, types.int64, array), lower


@intrinsic
def _read(typing: Any, results: Any, index: Any) -> Any:
    """A new reference to the slot's array, or an empty array for an index below zero."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = cgutils.create_struct_proxy(results.array)(context, builder)
        with builder.if_then(builder.icmp_signed(">=", args[1], _WORD(0)), likely=True):
            lock, place = _slot(context, builder, results, args[0], args[1])

            def attempt() -> Any:
                before = builder.atomic_rmw("add", lock, _WORD(1), "monotonic")
                is_free = builder.icmp_unsigned("<", before, _WORD(_WRITER))
                with builder.if_then(builder.not_(is_free), likely=False):
                    builder.atomic_rmw("add", lock, _WORD(-1), "monotonic")
                return is_free

            _acquire(builder, attempt)
            array._setvalue(builder.load(place))
            context.nrt.incref(builder, results.array, array._getvalue())
            _release(builder, lock, 1)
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
    results._words[0] = 1
    results._words[1] = index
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

    return getitem


@overload(operator.setitem, target="cuda")
def _setitem(results: Any, index: Any, array: Any) -> Any:
    if not isinstance(results, ResultsType) or not isinstance(index, types.Integer):
        return None
    wanted = results.array
    if not isinstance(array, types.Array) or (array.dtype, array.ndim) != (
        wanted.dtype,
        wanted.ndim,
    ):
        raise TypingError(f"{results} cannot hold {array}: the dtype and ndim must match")
    dtype, is_writable = wanted.dtype, array.mutable

    def setitem(results: Any, index: Any, array: Any) -> None:
        position = _position(results, np.int64(index))
        if position < 0:
            return
        if is_writable and _is_on_heap(array):
            _exchange(results, position, array)
        else:
            # A local or shared array, or an argument, may be gone when the host looks.
            copy = np.empty(array.shape, dtype)
            for at in np.ndindex(array.shape):
                copy[at] = array[at]
            _exchange(results, position, copy)

    return setitem
