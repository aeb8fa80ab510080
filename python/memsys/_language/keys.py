"""Hashing and comparing the keys of dicts and sets, as LLVM code."""

from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types

from .define import WORD, TypingError

_MULTIPLIER = WORD(0x9E3779B97F4A7C15 - 2**64)
_INTEGRAL = types.Integer | types.Boolean | types.NPDatetime | types.NPTimedelta


def check(type_: Any) -> None:
    if isinstance(type_, types.BaseTuple):
        for item in type_:
            check(item)
    elif isinstance(type_, types.EnumMember):
        check(type_.dtype)
    elif not isinstance(type_, _INTEGRAL | types.Float | types.Complex | types.UnicodeType):
        raise TypingError(
            f"{type_} cannot be a key of a dict or a set; use numbers, strings or tuples of them"
        )


def stored(type_: Any) -> Any:
    """The type in which a table keeps a key of this type."""
    return types.unicode_type if isinstance(type_, types.UnicodeCharSeq) else types.unliteral(type_)


def _parts(builder: Any, type_: Any, value: Any) -> list[tuple[Any, Any]]:
    """The integers, floats and strings that a key is made of."""
    if isinstance(type_, types.EnumMember):
        return _parts(builder, type_.dtype, value)
    if isinstance(type_, types.Complex):
        type_ = types.UniTuple(type_.underlying_float, 2)
    if not isinstance(type_, types.BaseTuple):
        return [(type_, value)]
    items = (
        _parts(builder, item, builder.extract_value(value, at)) for at, item in enumerate(type_)
    )
    return [part for parts in items for part in parts]


def _code_point(builder: Any, string: Any, index: Any) -> Any:
    result = cgutils.alloca_once(builder, WORD)
    for kind in 1, 2, 4:
        with builder.if_then(builder.icmp_signed("==", string.kind, string.kind.type(kind))):
            data = builder.bitcast(string.data, ir.IntType(8 * kind).as_pointer())
            builder.store(builder.zext(builder.load(builder.gep(data, [index])), WORD), result)
    return builder.load(result)


def hash_of(context: Any, builder: Any, key_type: Any, key: Any) -> Any:
    """63 bits, all well mixed."""
    state = cgutils.alloca_once_value(builder, WORD(0))

    def mix(word: Any) -> None:
        product = builder.mul(builder.xor(builder.load(state), word), _MULTIPLIER)
        builder.store(builder.xor(product, builder.lshr(product, WORD(32))), state)

    for type_, value in _parts(builder, key_type, key):
        if isinstance(type_, types.UnicodeType):
            string = context.make_helper(builder, type_, value)
            with cgutils.for_range(builder, string.length) as loop:
                mix(_code_point(builder, string, loop.index))
            mix(string.length)
        elif isinstance(type_, types.Float):
            # Adding zero makes -0.0 into 0.0, which it equals.
            wide = context.cast(builder, value, type_, types.float64)
            mix(builder.bitcast(builder.fadd(wide, wide.type(0.0)), WORD))
        else:
            mix(builder.zext(value, WORD))
    mix(WORD(1))
    return builder.and_(builder.load(state), WORD(2**63 - 1))


def are_equal(context: Any, builder: Any, key_type: Any, first: Any, second: Any) -> Any:
    equal = cgutils.alloca_once_value(builder, cgutils.true_bit)

    def require(condition: Any) -> None:
        builder.store(builder.and_(builder.load(equal), condition), equal)

    pairs = zip(_parts(builder, key_type, first), _parts(builder, key_type, second), strict=True)
    for (type_, a), (_, b) in pairs:
        if isinstance(type_, types.UnicodeType):
            a, b = context.make_helper(builder, type_, a), context.make_helper(builder, type_, b)
            require(builder.icmp_signed("==", a.length, b.length))
            count = builder.select(builder.load(equal), a.length, WORD(0))
            with cgutils.for_range(builder, count) as loop:
                points = (_code_point(builder, string, loop.index) for string in (a, b))
                require(builder.icmp_signed("==", *points))
        elif isinstance(a.type, ir.IntType):
            require(builder.icmp_signed("==", a, b))
        else:
            require(builder.fcmp_ordered("==", a, b))
    return builder.load(equal)
