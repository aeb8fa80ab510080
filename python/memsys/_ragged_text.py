"""Device code between strings and the rows of UTF-8 that python/src/results/text.rs describes."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import cuda
from numba.cuda import types
from numba.cuda.extending import intrinsic

from ._language.seams import arrayobj, empty_string, get_code_point, set_code_point

_WORD = ir.IntType(64)
_BYTES = types.Array(types.uint8, 1, "C")
# The words of a string's record: its address, its length and its stride.
_RECORD = 3

_device = cuda.jit(device=True)


@intrinsic
def _address_of(typing: Any, array: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, args[0]).data, _WORD)

    return types.int64(array), lower


@intrinsic
def _bytes_at(typing: Any, address: Any, length: Any) -> Any:
    """It has no reference, so the caller keeps the memory."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(_BYTES)(context, builder)
        data = builder.inttoptr(args[0], array.data.type)
        arrayobj.populate_array(array, data, [args[1]], [_WORD(1)], 1, None)
        return array._getvalue()

    return _BYTES(types.int64, types.int64), lower


@_device
def _signed(number: Any) -> Any:
    """numba makes a float of an unsigned number and a signed one."""
    return np.int64(number)


@_device
def _trailing_bytes(point: Any) -> Any:
    return np.int64(point >= 0x80) + np.int64(point >= 0x800) + np.int64(point >= 0x10000)


@_device
def _size_of(text: Any) -> Any:
    """Its bytes in UTF-8, or -1 if it has a surrogate."""
    size = len(text)
    for at in range(len(text)):
        point = np.int64(get_code_point(text, at))
        if 0xD800 <= point <= 0xDFFF:
            return -1
        size += _trailing_bytes(point)
    return size


@_device
def _write(text: Any, out: Any) -> Any:
    """Gives the number of bytes that it took."""
    size = 0
    for at in range(len(text)):
        point = np.int64(get_code_point(text, at))
        trailing = _trailing_bytes(point)
        for place in range(size + trailing, size, -1):
            out[place] = 0x80 | point & 0x3F
            point >>= 6
        # A leading byte starts with as many ones as the character has bytes.
        out[size] = point | 0xF80 >> trailing & 0xF0 if trailing else point
        size += 1 + trailing
    return size


@_device
def encode(value: Any) -> Any:
    """The row for a string, and whether it could be encoded."""
    text = str(value)
    size = _size_of(text)
    row = np.empty(max(size, 0), np.uint8)
    if size > 0:
        _write(text, row)
    return row, size >= 0


@_device
def encode_all(values: Any) -> Any:
    """The row for a list of strings, and whether they could be encoded."""
    count, total = len(values), 0
    for at in range(count):
        size = _size_of(str(values[at]))
        if size < 0:
            return np.empty((0, _RECORD), np.int64), False
        total += size
    block = np.empty((count - -total // (8 * _RECORD), _RECORD), np.int64)
    address = _address_of(block) + 8 * _RECORD * count
    for at in range(count):
        size = _write(str(values[at]), _bytes_at(address, total))
        block[at, 0], block[at, 1], block[at, 2] = address, size, 1
        address, total = address + size, total - size
    return block[:count], True


@_device
def decode(data: Any) -> Any:
    """Bytes that are not UTF-8 give some string, and do no other harm."""
    count, largest = 0, 0
    for byte in data:
        count += int(byte & 0xC0 != 0x80)
        largest = max(largest, _signed(byte))
    # The leading bytes of U+0100 and of U+10000.
    width = 1 if largest < 0xC4 else 2 if largest < 0xF0 else 4
    text, at, point = empty_string(np.int32(width), count, np.uint32(largest < 0x80)), -1, 0
    for each in data:
        code = _signed(each)
        if code & 0xC0 == 0x80:
            point = min(point << 6 | code & 0x3F, 0x10FFFF)
        else:
            at, point = at + 1, code & (0x7F if code < 0x80 else 0x1F if code < 0xE0 else 0x0F)
        if 0 <= at < count:
            set_code_point(text, at, np.uint32(point))
    return text


@_device
def decode_all(records: Any) -> Any:
    return [decode(_bytes_at(records[at, 0], records[at, 1])) for at in range(len(records))]
