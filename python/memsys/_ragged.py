"""`memsys.Ragged` on the host. `_ragged_numba` is the same inside a kernel."""

import math
import operator
import threading
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NoReturn, final, overload

import numpy as np
from numpy.typing import NDArray

from . import _native, _ragged_arrow, _ragged_pickle
from ._native import Array

# The rows whose offsets an iterator copies to the host at a time.
_BATCH = 4096

_uploading = threading.Lock()


class _Part:
    """An array in C order. One from the host stays there until the device needs it."""

    def __init__(self, array: Array | NDArray[Any]) -> None:
        self._array, self.shape, self.dtype = array, array.shape, array.dtype

    def __len__(self) -> int:
        return self.shape[0]

    def on_device(self) -> Array:
        if not isinstance(self._array, Array):
            with _uploading:
                if not isinstance(self._array, Array):
                    self._array = _native.upload(self._array)
        return self._array

    def view(self, start: int, stop: int) -> Array:
        trailing = self.shape[1:]
        first = start * math.prod(trailing)
        return _native.view(self.on_device(), first, (stop - start, *trailing))

    def read(self, start: int, stop: int) -> NDArray[Any]:
        if isinstance(array := self._array, Array):
            return self.view(start, stop).copy_to_host()
        return array[start:stop].copy()

    def to_numpy(self) -> NDArray[Any]:
        return self.read(0, len(self))


@final
class Ragged:
    """Rows of different lengths in one piece, from `Results.flatten()`.

    Row `i` is `values[offsets[i] : offsets[i + 1]]`. It has memory of its own, and no work is
    pending on it. A numba kernel can take it, and it can be pickled.
    """

    # Pickles name it so.
    __module__ = "memsys"

    _offsets: _Part
    _values: "_Part | Ragged"
    _shapes: _Part | None
    # Whether the values are the bytes of strings.
    _is_text: bool

    def __init__(self, *_args: object, **_kwargs: object) -> None:
        raise TypeError("a memsys.Ragged comes from the flatten() of a memsys.Results")

    @property
    def offsets(self) -> Array:
        """A zero, and then where each row ends, as int64. Do not write to it."""
        return self._offsets.on_device()

    @property
    def values(self) -> Any:
        """All the rows, joined along their first axis, as a `memsys.Array`.

        For strings it is their bytes in UTF-8, and for lists of strings a `Ragged` of the strings.
        With `shapes`, it is the elements of each row in C order.
        """
        return self._values if isinstance(self._values, Ragged) else self._values.on_device()

    @property
    def shapes(self) -> Array | None:
        """Each row's shape if the rows differ in more than their first axis, and else None."""
        return None if self._shapes is None else self._shapes.on_device()

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of the `Results`."""
        return np.dtype(str) if self._is_text else self._values.dtype

    @property
    def ndim(self) -> int:
        """The dimensions of a row."""
        if isinstance(self._values, Ragged):
            return 2
        return len(self._values.shape) if self._shapes is None else self._shapes.shape[1]

    def to_numpy(self) -> tuple[NDArray[np.int64], Any]:
        """Copies of `offsets` and `values`. For lists of strings, the second is such a pair too."""
        return self._offsets.to_numpy(), self._values.to_numpy()

    def to_arrow(self) -> Any:
        """A copy, as a pyarrow array of `large_list`, or for strings of `large_string`."""
        offsets, values = self._offsets.to_numpy(), self._values
        if isinstance(values, Ragged):
            return _ragged_arrow.lists(offsets, values.to_arrow())
        if self._is_text:
            return _ragged_arrow.strings(offsets, values.to_numpy())
        if self._shapes is not None:
            return _ragged_arrow.shaped(self._shapes.to_numpy(), values.to_numpy())
        return _ragged_arrow.lists(offsets, _ragged_arrow.items(values.to_numpy()))

    def to_torch(self) -> Any:
        """A nested tensor of the layout `torch.jagged`, on the GPU with no copy."""
        if self.dtype.kind == "U":
            raise TypeError("PyTorch has no tensors of strings; use to_arrow(), or take `values`")
        if self._shapes is not None:
            raise ValueError(
                "the rows of a jagged tensor may differ only in their first axis, and these differ "
                "in others; take `offsets`, `values` and `shapes` with torch.from_dlpack"
            )
        import torch

        values, offsets = torch.from_dlpack(self.values), torch.from_dlpack(self.offsets)
        return torch.nested.nested_tensor_from_jagged(values, offsets)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __repr__(self) -> str:
        dtype = "str" if self.dtype.kind == "U" else self.dtype
        return f"<memsys.Ragged of {dtype}, {len(self)} rows, ndim={self.ndim}>"

    @overload
    def __getitem__(self, index: slice) -> "Ragged": ...
    @overload
    def __getitem__(self, index: int) -> Any: ...
    def __getitem__(self, index: int | slice) -> Any:
        """A row, or for a slice a `Ragged`. Neither copies the values, but for a `str`."""
        if isinstance(index, slice):
            start, stop, step = index.indices(len(self))
            if step != 1:
                raise ValueError(f"a slice of a memsys.Ragged has a step of 1, not {step}")
            return self._slice(start, max(start, stop))
        try:
            at = operator.index(index)
        except TypeError:
            kind = type(index).__name__
            raise TypeError(f"a memsys.Ragged takes an integer or a slice, not {kind}") from None
        if not -len(self) <= at < len(self):
            raise IndexError(f"index {at} of {len(self)} rows")
        return self._rows(at % len(self), at % len(self) + 1)[0]

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), _BATCH):
            yield from self._rows(start, min(start + _BATCH, len(self)))

    def __array__(self, *_args: object, **_kwargs: object) -> NoReturn:
        raise TypeError("a memsys.Ragged is not one array; call its to_numpy()")

    def __arrow_array__(self, type: Any = None) -> Any:
        array = self.to_arrow()
        return array if type is None else array.cast(type)

    def __getstate__(self) -> dict[str, Any]:
        offsets, values = self.to_numpy()
        levels = [offsets]
        if isinstance(values, tuple):
            levels, values = [offsets, values[0]], values[1]
        shapes = None if self._shapes is None else self._shapes.to_numpy()
        return _ragged_pickle.dump(levels, values, shapes, self.dtype.kind == "U")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(assemble(*_ragged_pickle.load(state))))

    @property
    def _numba_type_(self) -> Any:
        from ._ragged_numba import type_of

        values = self._values
        inner = values._numba_type_ if isinstance(values, Ragged) else None
        return type_of(inner, self.dtype, self.ndim, self._shapes is not None)

    def _arguments(self) -> Iterator[int]:
        """What stands for it in a launch: numba's struct for each of its arrays."""
        for part in self._offsets, self._values, self._shapes:
            if isinstance(part, Ragged):
                yield from part._arguments()
            elif part is not None:
                array = part.on_device()
                address = array.__cuda_array_interface__["data"][0]
                yield from (0, 0, array.size, part.dtype.itemsize, address)
                yield from (*array.shape, *array.strides)

    def _bounds(self, start: int, stop: int) -> NDArray[np.int64]:
        offsets = self._offsets.read(start, stop + 1)
        if offsets[0] < 0 or offsets[-1] > len(self._values) or (offsets[1:] < offsets[:-1]).any():
            raise ValueError("the offsets of this memsys.Ragged were overwritten")
        return offsets

    def _rows(self, start: int, stop: int) -> list[Any]:
        offsets, values = self._bounds(start, stop), self._values
        first, last = int(offsets[0]), int(offsets[-1])
        spans = pairwise((offsets - first).tolist())
        if isinstance(values, Ragged):
            strings = values._rows(first, last)
            return [strings[low:high] for low, high in spans]
        if self._is_text:
            text = values.read(first, last).tobytes()
            return [text[low:high].decode() for low, high in spans]
        if self._shapes is None:
            return [values.view(first + low, first + high) for low, high in spans]
        rows = zip(spans, self._shapes.read(start, stop).tolist(), strict=True)
        return [_native.view(self.values, first + low, shape) for (low, _), shape in rows]

    def _slice(self, start: int, stop: int) -> "Ragged":
        offsets, values = self._bounds(start, stop), self._values
        span = int(offsets[0]), int(offsets[-1])
        inner = values._slice(*span) if isinstance(values, Ragged) else _Part(values.view(*span))
        shapes = None if self._shapes is None else self._shapes.view(start, stop)
        return _new(offsets - offsets[0], inner, shapes, self._is_text)


def _new(offsets: Any, values: _Part | Ragged, shapes: Any, is_text: bool) -> Ragged:
    ragged = Ragged.__new__(Ragged)
    ragged._offsets, ragged._values, ragged._is_text = _Part(offsets), values, is_text
    ragged._shapes = None if shapes is None else _Part(shapes)
    return ragged


def assemble(levels: list[Any], values: Any, shapes: Any, is_text: bool) -> Ragged:
    """`levels` has the offsets, and for lists of strings then those of the strings."""
    ragged = _new(levels[-1], _Part(values), shapes, is_text)
    return ragged if len(levels) == 1 else _new(levels[0], ragged, None, False)
