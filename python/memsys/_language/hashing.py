"""`hash`. Numbers and tuples of them hash as in CPython."""

import math
import sys
from typing import Any

import numpy as np
from numba.cuda import types
from numba.cuda.extending import intrinsic

from . import keys
from .define import TypingError, helper, overload
from .seams import special

_BITS = 61
_MODULUS = np.uint64(2**_BITS - 1)
_INFINITY, _IMAGINARY = sys.hash_info.inf, sys.hash_info.imag
# xxHash's primes, with which CPython combines the items of a tuple.
_PRIME_1, _PRIME_2, _PRIME_5 = map(
    np.uint64, (11400714785074694791, 14029467366897019727, 2870177450012600261)
)
literal_unroll = special.literal_unroll


@helper
def _signed(magnitude: Any, is_negative: Any) -> Any:
    result = -np.int64(magnitude) if is_negative else np.int64(magnitude)
    return -2 if result == -1 else result


def _of_integer(value: Any) -> Any:
    magnitude = np.uint64(-np.int64(value)) if value < 0 else np.uint64(value)
    return _signed(magnitude % _MODULUS, value < 0)


def _of_float(value: Any) -> Any:
    """Multiplying by two is a rotation, modulo a Mersenne prime."""
    if not math.isfinite(value):
        return 0 if math.isnan(value) else _signed(_INFINITY, value < 0)
    fraction, exponent = math.frexp(np.float64(abs(value)))
    digits, turn = np.uint64(fraction * 2.0**53), np.uint64((exponent - 53) % _BITS)
    return _signed((digits << turn) & _MODULUS | digits >> (np.uint64(_BITS) - turn), value < 0)


def _of_complex(value: Any) -> Any:
    return _signed(hash(value.real) + _IMAGINARY * hash(value.imag), False)


def _of_tuple(value: Any) -> Any:
    state = _PRIME_5
    for item in literal_unroll(value):
        state += np.uint64(hash(item)) * _PRIME_2
        state = (state << np.uint64(31) | state >> np.uint64(33)) * _PRIME_1
    result = np.int64(state + (np.uint64(len(value)) ^ _PRIME_5 ^ np.uint64(3527539)))
    return 1546275796 if result == -1 else result


@intrinsic
def _of_string(typing: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return keys.hash_of(context, builder, types.unicode_type, args[0])

    return types.int64(types.unicode_type), lower


_OF_EMPTY_TUPLE = hash(())
_CODES = {
    types.Integer | types.Boolean: _of_integer,
    types.Float: _of_float,
    types.Complex: _of_complex,
    types.BaseTuple: _of_tuple,
    types.UnicodeType | types.UnicodeCharSeq: lambda value: _of_string(value),
    types.EnumMember: lambda value: hash(value.value),
    types.NPDatetime | types.NPTimedelta: lambda value: hash(np.int64(value)),
}


@overload(hash, only=True)
def _hash(value: Any) -> Any:
    if value == types.Tuple(()):
        return lambda value: _OF_EMPTY_TUPLE
    for classes, code in _CODES.items():
        if isinstance(value, classes):
            return code
    raise TypingError(f"{value} is not hashable")
