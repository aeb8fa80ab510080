"""Lists. numba-cuda has their code but does not declare it, and miscounts items that it removes."""

import operator
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.extending import intrinsic, lower_builtin

from .._numba_unwind import is_counted
from . import arena, seams, switch
from .define import (
    WORD,
    Function,
    TypingError,
    bind,
    call,
    fail,
    fitted,
    helper,
    implements,
    is_omitted,
    method,
    subroutine,
)
from .seams import around, instead, listobj

_SMALLEST = 4
# So `append` needs only the low halves of the size and the room. Local memory costs by the half.
_MOST_ITEMS, _HALF = 2**32 - 1, ir.IntType(32)


@around(seams.CUDATypingContext, "load_additional_registries")
def _declare(stock: Function, context: Any) -> None:
    stock(context)
    context.install_registry(seams.listdecl.registry)


@instead(listobj.ListInstance, "get_dtor")
def _destructor(items: Any) -> Any:
    """An indirect call costs stack and registers, so a list of plain values has none."""
    context, builder, type_ = seams.list_parts(items)
    if not is_counted(context, type_.dtype):
        return cgutils.voidptr_t(None)

    def body(builder: Any, data: Any) -> None:
        payload = listobj.ListPayloadAccessor(context, builder, type_, data)
        with cgutils.for_range(builder, payload.size) as loop:
            context.nrt.decref(builder, type_.dtype, payload.getitem(loop.index))
        builder.ret_void()

    signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
    key = type_.dtype, context.get_data_type(type_.dtype)
    function = subroutine(builder.module, "drop_list", key, signature, body)
    return builder.bitcast(function, cgutils.voidptr_t)


@around(seams.NRTContext, "meminfo_new_varsize_dtor_unchecked")
def _new_varsize(stock: Function, nrt: Any, builder: Any, size: Any, dtor: Any) -> Any:
    if isinstance(dtor, ir.Constant) and dtor.constant is None:
        return nrt.meminfo_new_varsize_unchecked(builder, size)
    return stock(nrt, builder, size, dtor)


def _sizes(context: Any, type_: Any) -> tuple[int, int]:
    """Of an item, and of what comes before the items, counting one of them."""
    payload = context.get_data_type(types.ListPayload(type_))
    return listobj.get_itemsize(context, type_), context.get_abi_sizeof(payload)


@around(listobj.ListInstance, "allocate_ex")
def _allocate(stock: Function, context: Any, builder: Any, type_: Any, count: Any) -> Any:
    """A list in local memory takes all its room at once, since lanes would grow one by one."""
    is_too_long = builder.icmp_signed(
        ">", WORD(count) if isinstance(count, int) else count, WORD(_MOST_ITEMS)
    )
    fail(context, builder, is_too_long, MemoryError, "cannot allocate list")
    is_made, items = stock(context, builder, type_, count)
    item, header = _sizes(context, type_)
    if switch.is_optimizing and item and not is_counted(context, type_.dtype):
        with builder.if_then(is_made, likely=True):
            payload, front = seams.list_payload(items), WORD(header - item)
            asked = builder.add(builder.mul(payload.allocated, WORD(item)), front)
            room = arena.room(builder, items.meminfo, asked)
            payload.allocated = builder.udiv(builder.sub(room, front), WORD(item))
    return is_made, items


def _grow(items: Any, size: Any) -> None:
    """Doubles the room, or makes it `size`. It is out of line, to keep appending loops small."""
    context, builder, type_ = seams.list_parts(items)
    item, header = _sizes(context, type_)

    def body(builder: Any, meminfo: Any, size: Any) -> None:
        builder.function.attributes.add("noinline")

        def payload() -> Any:
            data = context.nrt.meminfo_data(builder, meminfo)
            return seams.list_payload(listobj.ListPayloadAccessor(context, builder, type_, data))

        doubled = builder.add(builder.shl(payload().allocated, WORD(1)), WORD(_SMALLEST))
        most = WORD(min(_MOST_ITEMS, 2**62 // max(item, 1)))
        doubled = builder.select(builder.icmp_unsigned(">", doubled, most), most, doubled)
        capacity = builder.select(builder.icmp_unsigned(">", size, doubled), size, doubled)
        with builder.if_then(builder.icmp_unsigned("<=", capacity, most)):
            total = builder.add(builder.mul(capacity, WORD(item)), WORD(header))
            data = context.nrt.meminfo_varsize_realloc_unchecked(builder, meminfo, total)
            with builder.if_then(cgutils.is_not_null(builder, data)):
                payload().allocated = capacity
                builder.ret(cgutils.true_bit)
        builder.ret(cgutils.false_bit)

    signature = ir.FunctionType(cgutils.bool_t, [items.meminfo.type, WORD])
    key = type_.dtype, context.get_data_type(type_.dtype)
    function = subroutine(builder.module, "grow_list", key, signature, body)
    has_grown = builder.call(function, [items.meminfo, size])
    fail(context, builder, builder.not_(has_grown), MemoryError, "cannot resize list")


@instead(listobj.ListInstance, "resize")
def _resize(items: Any, size: Any) -> None:
    """It never shrinks. New items are null, as storing one releases what was there."""
    context, builder, type_ = seams.list_parts(items)
    old, capacity = items.size, seams.list_payload(items).allocated
    with builder.if_then(builder.icmp_unsigned(">", size, capacity), likely=False):
        _grow(items, size)
    if is_counted(context, type_.dtype):
        with builder.if_then(builder.icmp_signed(">", size, old)):
            items.zfill(old, size)
    items.size = size


@instead(listobj.ListInstance, "zfill")
def _fill_with_null(items: Any, start: Any, stop: Any) -> None:
    context, builder, type_ = seams.list_parts(items)
    if is_counted(context, type_.dtype):
        with cgutils.for_range(builder, stop, start=start) as loop:
            place = cgutils.gep(builder, items.data, loop.index)
            builder.store(place.type.pointee(None), place)


@instead(listobj.ListInstance, "move")
def _move(items: Any, target: Any, source: Any, count: Any) -> None:
    """By whole items, where a `memmove` goes by bytes."""
    builder, data = seams.list_parts(items)[1], items.data
    backwards = builder.icmp_signed(">", target, source)
    with cgutils.for_range(builder, count) as loop:
        at = builder.select(
            backwards, builder.sub(builder.sub(count, WORD(1)), loop.index), loop.index
        )
        item = builder.load(cgutils.gep(builder, data, builder.add(source, at)))
        builder.store(item, cgutils.gep(builder, data, builder.add(target, at)))


def holding(context: Any, items: Any, *args: Any) -> Any:
    """The type of a list that is given its last argument. A typed list keeps the type it has."""
    if not args or (items.reflected and items.is_precise()):
        return items
    item = context.unify_pairs(items.dtype, args[-1])
    if item is None:
        raise TypingError(f"a list of {items.dtype} cannot hold {types.unliteral(args[-1])}")
    return items.copy(dtype=item)


def _extending(context: Any, items: Any, source: Any) -> Any:
    if not isinstance(source, types.IterableType):
        raise TypingError(f"a list is extended from an iterable of one type, not from {source}")
    return holding(context, items, source.iterator_type.yield_type)


def _lowered_as(name: str, signature: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.get_function(name, signature)(builder, args)

    return signature, lower


@intrinsic
def _append(context: Any, items: Any, item: Any) -> Any:
    item = fitted(context, item, items.dtype, "an item of this list")

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        """Inner loops do this, so it finds the data once. numba's code does at each step."""
        instance = listobj.ListInstance(context, builder, items, args[0])
        place = cgutils.alloca_once_value(builder, seams.list_payload(instance)._getpointer())

        def payload() -> Any:
            return listobj.ListPayloadAccessor(context, builder, items, builder.load(place))

        def low_half(field: str) -> Any:
            word = seams.list_payload(payload())._get_ptr_by_name(field)
            return builder.bitcast(word, _HALF.as_pointer())

        size = builder.load(low_half("size"))
        is_full = builder.icmp_unsigned("==", size, builder.load(low_half("allocated")))
        index = builder.zext(size, WORD)
        with builder.if_then(is_full, likely=False):
            _grow(instance, builder.add(index, WORD(1)))
            builder.store(seams.list_payload(instance)._getpointer(), place)
        builder.store(builder.add(size, _HALF(1)), low_half("size"))
        stored = context.data_model_manager[items.dtype].as_data(builder, args[1])
        builder.store(stored, cgutils.gep(builder, payload().data, index))
        context.nrt.incref(builder, items.dtype, args[1])
        return context.get_dummy_value()

    return types.none(items, item), lower


@intrinsic
def _insert(context: Any, items: Any, index: Any, item: Any) -> Any:
    index = fitted(context, index, types.intp, "an index")
    item = fitted(context, item, items.dtype, "an item of this list")
    return _lowered_as("list.insert", types.none(items, index, item))


@intrinsic
def _extend(context: Any, items: Any, source: Any) -> Any:
    return _lowered_as("list.extend", types.none(items, source))


@intrinsic
def _pop(context: Any, items: Any, index: Any = -1) -> Any:
    if not is_omitted(index):
        fitted(context, index, types.intp, "an index")
    return _lowered_as("list.pop", items.dtype(items, types.intp))


bind(types.List, "append", _append, holding)
bind(types.List, "insert", _insert, holding)
bind(types.List, "extend", _extend, _extending)
bind(types.List, "pop", _pop)
for _name in "copy", "count", "index", "remove", "reverse":
    bind(types.List, _name, getattr(listobj, f"list_{_name}"))


@method(types.List, "clear")
def _clear(items: Any) -> None:
    del items[:]


@helper
def _set_slice(items: Any, where: Any, values: Any) -> None:
    start, stop, step = where.indices(len(items))
    values = values[:]
    if step == 1:
        tail = items[max(start, stop) :]
        del items[start:]
        items.extend(values)
        items.extend(tail)
    elif len(range(start, stop, step)) == len(values):
        for at, value in enumerate(values):
            items[start + at * step] = value
    else:
        raise ValueError("attempt to assign a sequence to an extended slice of another size")


@lower_builtin(operator.setitem, types.List, types.SliceType, types.Any)
def _lower_set_slice(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return call(context, builder, _set_slice, signature.args, args)


@implements(operator.imul, types.List, types.Integer)
def _repeat_in_place(items: Any, times: Any) -> Any:
    if times > 0:
        items.extend(items * (times - 1))
    else:
        del items[:]
    return items


def _repeat(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The product of the length and the count must not wrap."""
    at = 0 if isinstance(signature.args[0], types.List) else 1
    size = listobj.ListInstance(context, builder, signature.args[at], args[at]).size
    wraps = builder.extract_value(builder.smul_with_overflow(size, args[1 - at]), 1)
    is_positive = builder.icmp_signed(">", args[1 - at], WORD(0))
    fail(context, builder, builder.and_(wraps, is_positive), MemoryError, "cannot allocate list")
    return listobj.list_mul(context, builder, signature, args)


lower_builtin(operator.mul, types.List, types.Integer)(_repeat)
lower_builtin(operator.mul, types.Integer, types.List)(_repeat)
