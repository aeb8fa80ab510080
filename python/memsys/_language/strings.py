"""What numba-cuda's strings lack or get wrong on a GPU."""

import operator
from typing import Any

import numpy as np
from numba.cuda import types

from . import seams
from .define import (
    Function,
    bind,
    helper,
    implements,
    is_none,
    is_omitted,
    method,
    overload,
    overload_method,
)
from .seams import (
    around,
    decimal_digit,
    empty_string,
    get_code_point,
    read_8,
    read_16,
    read_32,
    set_code_point,
)


@around(seams.CUDATargetContext, "insert_const_bytes")
def _constant(stock: Function, context: Any, *args: Any, **kwargs: Any) -> Any:
    """A string's characters can be four bytes wide, and a GPU traps on a misaligned load."""
    pointer = stock(context, *args, **kwargs)
    for variable in args[0].global_values:
        if variable.name.startswith(".bytes."):
            variable.align = 4
    return pointer


@overload(get_code_point, only=True)
def _code_point(string: Any, at: Any) -> Any:
    """numba-cuda's slices and searches read the characters just before and after a string."""

    def read(string: Any, at: Any) -> Any:
        if np.uint64(at) >= np.uint64(string._length):
            return 0
        if string._kind == 1:
            return read_8(string._data, at)
        return read_16(string._data, at) if string._kind == 2 else read_32(string._data, at)

    return read


@implements(operator.mul, types.UnicodeType, types.Integer | types.Boolean)
@implements(operator.imul, types.UnicodeType, types.Integer | types.Boolean)
def _repeat(string: Any, times: Any) -> Any:
    """numba-cuda's may give None, as far as its type says."""
    size, count = len(string), np.int64(times if len(string) and times > 0 else 0)
    if count > 2**59 // max(size, 1):
        raise OverflowError("repeated string is too long")
    result = empty_string(string._kind, size * count, string._is_ascii)
    for copy in range(count):
        for at in range(size):
            set_code_point(result, copy * size + at, get_code_point(string, at))
    return result


implements(operator.mul, types.Integer, types.UnicodeType)(lambda times, string: string * times)


@method(types.Integer, "__str__")
def _decimal(number: Any) -> Any:
    """numba-cuda's raises for the least int64, and allocates for every digit."""
    ten, sign = np.uint64(10), int(number < 0)
    rest = np.uint64(-np.int64(number)) if sign else np.uint64(number)
    size, shorter = sign + 1, rest // ten
    while shorter:
        size, shorter = size + 1, shorter // ten
    text = empty_string(np.int32(1), size, np.uint32(1))
    for at in range(size - 1, -1, -1):
        set_code_point(text, at, np.uint32(45 if at < sign else 48 + np.int64(rest % ten)))
        rest //= ten
    return text


bind(types.Integer, "__repr__", _decimal)
# The direct way, since each function on the way to a method takes time to compile.
implements(str, types.Integer)(_decimal)


def _give_a_bool(name: str) -> None:
    """numba-cuda's gives the bits that it found, so that `n += c.isalnum()` can add 4."""
    test = seams.method_of(types.UnicodeType, name)
    method(types.UnicodeType, name)(lambda string: bool(test(string)))


for _name in "isalnum", "isalpha", "isdecimal", "isdigit", "isnumeric", "isspace":
    _give_a_bool(_name)


# A string records the width of its characters, and whether they are ASCII. A slice keeps the record
# of the whole, which the next three of numba-cuda's take for its own.


@method(types.UnicodeType, "isascii")
def _isascii(string: Any) -> Any:
    for at in range(len(string)):  # noqa: SIM110
        if get_code_point(string, at) > 127:
            return False
    return True


@method(types.UnicodeType, "partition")
def _partition(string: Any, sep: Any) -> Any:
    if len(sep) == 0:
        raise ValueError("empty separator")
    at = string.find(sep)
    start, stop = (len(string), len(string)) if at < 0 else (at, at + len(sep))
    return string[:start], string[start:stop], string[stop:]


@method(types.UnicodeType, "rpartition")
def _rpartition(string: Any, sep: Any) -> Any:
    if len(sep) == 0:
        raise ValueError("empty separator")
    at = string.rfind(sep)
    start, stop = (0, 0) if at < 0 else (at, at + len(sep))
    return string[:start], string[start:stop], string[stop:]


@implements(chr, types.Integer)
def _character(point: Any) -> Any:
    """numba-cuda's takes all of Latin-1 for ASCII."""
    if not 0 <= point <= 0x10FFFF:
        raise ValueError("chr() arg not in range(0x110000)")
    width = 1 if point < 0x100 else 2 if point < 0x10000 else 4
    string = empty_string(np.int32(width), 1, np.uint32(point < 128))
    set_code_point(string, 0, np.uint32(point))
    return string


@overload_method(types.UnicodeType, "rsplit")
def _rsplit(string: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
    """numba-cuda's misses a separator that is next to another."""

    def split(string: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
        return [part[::-1] for part in string[::-1].split(sep[::-1], maxsplit)[::-1]]

    if is_none(sep):
        return lambda string, sep=None, maxsplit=-1: _rsplit_at_spaces(string, None, maxsplit)
    return split


_rsplit_at_spaces = seams.method_of(types.UnicodeType, "rsplit")


@helper
def _has_at(string: Any, at: Any, part: Any) -> Any:
    for offset in range(len(part)):
        if get_code_point(string, at + offset) != get_code_point(part, offset):
            return False
    return True


def _replaced(string: Any, old: Any, new: Any, count: Any = -1) -> Any:
    size, left, at = len(string), 0, 0
    while at + len(old) <= size and left != count:
        is_match = _has_at(string, at, old)
        left += is_match
        at += len(old) if is_match and len(old) else 1
    if left == 0:
        return string
    if len(new) > 2**59 // left:
        raise OverflowError("replace string is too long")
    width, is_ascii = np.int32(max(string._kind, new._kind)), string._is_ascii & new._is_ascii
    result = empty_string(width, size + left * (len(new) - len(old)), np.uint32(is_ascii))
    at = to = 0
    while at <= size:
        # While a match is left, `old` fits in the rest of the string.
        if left and _has_at(string, at, old):
            for offset in range(len(new)):
                set_code_point(result, to + offset, get_code_point(new, offset))
            left, at, to = left - 1, at + len(old), to + len(new)
            if len(old):
                continue
        if at < size:
            set_code_point(result, to, get_code_point(string, at))
        at, to = at + 1, to + 1
    return result


@overload_method(types.UnicodeType, "replace")
def _replace(string: Any, old: Any, new: Any, count: Any = -1) -> Any:
    """numba-cuda's builds lists of the parts, which takes many blocks and seconds to compile."""
    are_strings = old == new == types.unicode_type
    if are_strings and (is_omitted(count) or isinstance(count, types.Integer)):
        return _replaced
    return lambda string, old, new, count=-1: _replace_by_parts(string, old, new, count)


_replace_by_parts = seams.method_of(types.UnicodeType, "replace")


@implements(int, types.UnicodeType)
def _parse_integer(text: Any) -> Any:
    digits = text.strip()
    first = 1 if digits.startswith(("+", "-")) else 0
    # It is gathered as a negative number, since those reach further.
    total, follows_digit = 0, False
    for at in range(first, len(digits)):
        point = get_code_point(digits, at)
        digit = decimal_digit(point)
        if digit < 0 and (point != ord("_") or not follows_digit):
            raise ValueError("invalid literal for int() with base 10")
        follows_digit = digit >= 0
        if follows_digit:
            if total < -922337203685477580 or (total == -922337203685477580 and digit > 8):
                raise OverflowError("int() of a string does not fit in 64 bits")
            total = 10 * total - digit
    if not follows_digit:
        raise ValueError("invalid literal for int() with base 10")
    if digits[0] == "-":
        return total
    if total < -(2**63 - 1):
        raise OverflowError("int() of a string does not fit in 64 bits")
    return -total
