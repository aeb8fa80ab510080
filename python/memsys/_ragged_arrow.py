"""pyarrow arrays over the NumPy arrays of a `Ragged`, with no further copy of the values."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray


def lists(offsets: NDArray[np.int64], values: Any) -> Any:
    import pyarrow

    return _checked(pyarrow.large_list(values.type), offsets, children=[values])


def strings(offsets: NDArray[np.int64], text: NDArray[np.uint8]) -> Any:
    import pyarrow

    return _checked(pyarrow.large_string(), offsets, text)


def items(values: NDArray[Any]) -> Any:
    """Each axis after the first becomes a list of fixed size."""
    import pyarrow

    if values.dtype.kind == "c":
        raise TypeError(f"Arrow has no type for {values.dtype}; use to_numpy() or to_torch()")
    array = pyarrow.array(values.reshape(-1))
    for axis in range(values.ndim - 1, 0, -1):
        type_, count = pyarrow.list_(array.type, values.shape[axis]), math.prod(values.shape[:axis])
        array = pyarrow.Array.from_buffers(type_, count, [None], children=[array])
    return array


def shaped(shapes: NDArray[np.int64], elements: NDArray[Any]) -> Any:
    """Rows that differ along any axis, each of which becomes a list."""
    array = items(elements)
    for axis in reversed(range(shapes.shape[1])):
        lengths = np.repeat(shapes[:, axis], shapes[:, :axis].prod(axis=1))
        array = lists(np.concatenate([[0], lengths.cumsum()]), array)
    return array


def _checked(type_: Any, offsets: NDArray[np.int64], *data: Any, children: Any = None) -> Any:
    """Arrow trusts its offsets and its text, and a program can have written to ours."""
    import pyarrow

    buffers = [None, *map(pyarrow.py_buffer, (offsets, *data))]
    array = pyarrow.Array.from_buffers(type_, len(offsets) - 1, buffers, children=children)
    array.validate(full=True)
    return array
