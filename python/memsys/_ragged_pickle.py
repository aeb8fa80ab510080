"""What a pickled `Ragged` holds. Users store these, so every version must stay readable.

Version 1 is a dict of built-in types alone, which outlasts any release of NumPy:

    version   1
    text      whether the values are the bytes of strings in UTF-8
    offsets   a list of arrays: the rows', and for lists of strings then the strings'
    values    an array
    shapes    an array with each row's shape, or None

An array is its type as NumPy writes it, such as "<i4", its shape, and its bytes in C order.
"""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION = 1

_TYPES = re.compile(r"\|[biu]1|<([iuf][248]|c8|c16)")

Parts = tuple[list[NDArray[np.int64]], NDArray[Any], NDArray[np.int64] | None, bool]


def dump(levels: list[Any], values: Any, shapes: Any, is_text: bool) -> dict[str, Any]:
    def plain(array: NDArray[Any]) -> tuple[str, tuple[int, ...], bytes]:
        return array.dtype.str, array.shape, array.tobytes()

    return {
        "version": VERSION,
        "text": is_text,
        "offsets": list(map(plain, levels)),
        "values": plain(values),
        "shapes": None if shapes is None else plain(shapes),
    }


def load(state: dict[str, Any]) -> Parts:
    """The arguments of `dump`, once they are known to fit together."""
    if (version := state.get("version")) != VERSION:
        raise ValueError(
            f"this memsys.Ragged was pickled in format {version!r}, and this memsys reads format "
            f"{VERSION}; load it with a newer memsys"
        )
    try:
        return _parts(state)
    except (KeyError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"this pickled memsys.Ragged is damaged: {cause}") from None


def _require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def _array(type_: str, shape: tuple[int, ...], data: bytes) -> NDArray[Any]:
    _require(_TYPES.fullmatch(type_), f"{type_!r} is not a type of number")
    fits = min(shape, default=-1) >= 0 and math.prod(shape) * int(type_[2:]) == len(data)
    _require(fits, f"{len(data)} bytes are not an array of {type_} and shape {shape}")
    return np.frombuffer(data, type_).reshape(shape)


def _parts(state: dict[str, Any]) -> Parts:
    levels, values = [_array(*each) for each in state["offsets"]], _array(*state["values"])
    shapes, is_text = state["shapes"] and _array(*state["shapes"]), bool(state["text"])
    _require(1 <= len(levels) <= 1 + is_text, f"it has {len(levels)} arrays of offsets")
    if is_text:
        is_bytes = values.dtype == np.uint8 and values.ndim == 1
        _require(is_bytes and shapes is None, "its text is not bytes")
    count = len(values)
    for offsets in reversed(levels):
        is_words = (offsets.dtype, offsets.ndim) == (np.int64, 1) and len(offsets) > 0
        rises = is_words and offsets[0] == 0 and (offsets[1:] >= offsets[:-1]).all()
        _require(rises and offsets[-1] == count, f"its offsets do not rise from 0 to {count}")
        count = len(offsets) - 1
    if shapes is not None:
        is_table = (shapes.dtype, shapes.ndim, len(shapes)) == (np.int64, 2, count)
        is_sound = is_table and values.ndim == 1 and shapes.shape[1] > 1 and (shapes >= 0).all()
        # In floats, a product cannot wrap.
        agrees = is_sound and (shapes.prod(axis=1, dtype=float) == np.diff(levels[0])).all()
        _require(agrees, "its shapes do not agree with its offsets")
    return levels, values, shapes, is_text
