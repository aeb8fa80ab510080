"""The properties and case mappings of all of Unicode, as tables in the kernels that need them.

They are read from numba's C helpers, so a kernel and `@njit` agree on every character.
"""

import ctypes
import functools
from typing import Any

import numpy as np
from llvmlite import ir
from numba.cuda import cgutils

from . import clibrary, seams

_BLOCK = 128
_POINTS = 0x110000
# No other plane has a character with any property.
_ASSIGNED = range(0x32400), range(0xE0000, 0xE0200)
_RECORD = np.dtype(
    [
        ("upper", "i4"),
        ("lower", "i4"),
        ("title", "i4"),
        ("decimal", "u1"),
        ("digit", "u1"),
        ("flags", "u2"),
    ]
)
_HAS_EXTENDED_CASE = 0x4000


@functools.cache
def _tables() -> dict[str, Any]:
    """A character's record is `records[places[blocks[point // _BLOCK], point % _BLOCK]]`."""
    prototype = ctypes.PYFUNCTYPE(None, ctypes.c_uint32, *[ctypes.c_void_p] * 6)
    read = prototype(seams.cpu_c_helpers["gettyperecord"])
    record = ctypes.create_string_buffer(_RECORD.itemsize)
    fields = [ctypes.byref(record, offset) for offset in (0, 4, 8, 12, 13, 14)]
    numbers, places = {record.raw: 0}, np.zeros(_POINTS, np.uint16)
    for span in _ASSIGNED:
        found = []
        for point in span:
            read(point, *fields)
            found.append(numbers.setdefault(record.raw, len(numbers)))
        places[span.start : span.stop] = found
    rows: dict[bytes, int] = {}
    blocks = [rows.setdefault(row.tobytes(), len(rows)) for row in places.reshape(-1, _BLOCK)]
    records = np.frombuffer(b"".join(numbers), _RECORD)

    # An extended mapping is a place in another table, with a length in its top byte. A folded
    # form of up to 7 characters can follow.
    special = records[records["flags"] & _HAS_EXTENDED_CASE != 0]
    ends = [
        (special[case] & 0xFFFF) + (special[case] >> 24) for case in ("upper", "lower", "title")
    ]
    ends[1] += special["lower"] >> 20 & 7
    extended = ctypes.PYFUNCTYPE(ctypes.c_uint32, ctypes.c_int)(
        seams.cpu_c_helpers["get_PyUnicode_ExtendedCase"]
    )
    return {
        "blocks": np.array(blocks, np.uint16),
        "places": np.frombuffer(b"".join(rows), np.uint16),
        "extended": np.array([extended(at) for at in range(np.max(ends))], np.uint32),
        **{name: records[name].copy() for name in _RECORD.names or ()},
    }


def _look_up(builder: Any, name: str, index: Any) -> Any:
    """The tables are in global memory: constant memory is small, and slow when lanes differ."""
    table = _tables()[name]
    data = cgutils.global_constant(
        builder, f"memsys_unicode_{name}", cgutils.make_bytearray(table.tobytes())
    )
    data.align = table.itemsize
    items = builder.bitcast(data, ir.IntType(8 * table.itemsize).as_pointer())
    return builder.load(builder.gep(items, [builder.zext(index, ir.IntType(64))]))


def _type_record(builder: Any, point: Any, *results: Any) -> None:
    number = point.type
    point = builder.select(
        builder.icmp_unsigned("<", point, number(_POINTS)), point, number(_POINTS - 1)
    )
    block = builder.zext(_look_up(builder, "blocks", builder.udiv(point, number(_BLOCK))), number)
    place = builder.add(builder.mul(block, number(_BLOCK)), builder.urem(point, number(_BLOCK)))
    record = _look_up(builder, "places", place)
    for name, result in zip(_RECORD.names or (), results, strict=True):
        builder.store(_look_up(builder, name, record), result)
    builder.ret(builder.function.ftype.return_type(None))


clibrary.helpers["numba_gettyperecord"] = _type_record
clibrary.helpers["numba_get_PyUnicode_ExtendedCase"] = lambda builder, index: builder.ret(
    _look_up(builder, "extended", index)
)
