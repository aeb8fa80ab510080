"""Works out a chain of ufuncs one item at a time, with no array for what passes between them."""

import contextlib
import enum
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba.cuda import cgutils, types

from . import seams
from .arrays import Choice
from .define import WORD, fail
from .seams import arrayobj
from .ufuncs import Operand


class Typed(NamedTuple):
    type: Any
    value: Any


class Fit(enum.Enum):
    """What the shapes of a step's operands must do."""

    BROADCAST = enum.auto()
    BE_EQUAL = enum.auto()
    # The others end a chain that has an output. numba lets a ufunc's operands be longer than that.
    FILL_THE_OUTPUT = enum.auto()
    COVER_THE_OUTPUT = enum.auto()


@dataclass
class Step:
    """`function` is a ufunc or `np.where`. With None, the step is another name for its operand."""

    function: Any
    operands: list[str]
    # With the types of the items, as they would be in the arrays.
    signature: Any
    fit: Fit = Fit.BROADCAST


def _is_one(builder: Any, size: Any) -> Any:
    return builder.icmp_signed("==", size, WORD(1))


def _place(array: Operand, indices: list[Any]) -> Any:
    """Of an item. As in broadcasting, an axis that is absent or of size 1 ignores its index."""
    builder, data = array.builder, array.array.data
    place = builder.bitcast(data, cgutils.voidptr_t)
    for size, stride, index in zip(
        array.shape[::-1], array.strides[::-1], indices[::-1], strict=False
    ):
        step = builder.select(_is_one(builder, size), WORD(0), stride)
        place = builder.gep(place, [builder.mul(index, step)])
    return builder.bitcast(place, data.type)


def load(array: Operand, indices: list[Any]) -> Any:
    return arrayobj.load_item(array.context, array.builder, array.type, _place(array, indices))


def store(array: Operand, indices: list[Any], item: Any) -> None:
    arrayobj.store_item(array.context, array.builder, array.type, item, _place(array, indices))


@contextlib.contextmanager
def each_index(builder: Any, shape: list[Any], layout: str) -> Iterator[list[Any]]:
    with cgutils.loop_nest(builder, shape, WORD, order="F" if layout == "F" else "C") as indices:
        yield list(indices)


class Chain:
    """The last of `steps` gives its items. It raises here if the shapes do not fit."""

    def __init__(
        self, context: Any, builder: Any, steps: dict[str, Step], leaves: dict[str, Typed]
    ) -> None:
        self.context, self.builder, self.steps = context, builder, steps
        self.arrays = {
            name: Operand(context, builder, *leaf)
            for name, leaf in leaves.items()
            if isinstance(leaf.type, types.Array)
        }
        self.numbers = {name: leaf for name, leaf in leaves.items() if name not in self.arrays}
        self.shapes = {name: list(array.shape) for name, array in self.arrays.items()}
        for name, step in steps.items():
            if step.fit in (Fit.BROADCAST, Fit.BE_EQUAL):
                self.shape = self.shapes[name] = self._shape_of(step)
            self.last = step

    def _shape_of(self, step: Step) -> list[Any]:
        builder, misfit = self.builder, cgutils.false_bit
        shape, *others = sorted((self.shapes.get(x, [])[:] for x in step.operands), key=len)[::-1]
        for other in others:
            for at in range(-len(other), 0):
                differs = builder.icmp_signed("!=", shape[at], other[at])
                if step.fit is Fit.BROADCAST:
                    yields = _is_one(builder, shape[at])
                    is_firm = builder.not_(builder.or_(yields, _is_one(builder, other[at])))
                    differs = builder.and_(differs, is_firm)
                    shape[at] = builder.select(yields, other[at], shape[at])
                misfit = builder.or_(misfit, differs)
        if misfit is not cgutils.false_bit:
            fail(self.context, builder, misfit, ValueError, "the operands' shapes do not fit")
        return shape

    def item(self, indices: list[Any]) -> Typed:
        context, builder = self.context, self.builder
        items = {
            x: Typed(array.type.dtype, load(array, indices)) for x, array in self.arrays.items()
        }
        items.update(self.numbers)
        for name, step in self.steps.items():
            signature = step.signature
            values = [
                context.cast(builder, items[each].value, items[each].type, type_)
                for each, type_ in zip(step.operands, signature.args, strict=True)
            ]
            if step.function is not None:
                kernel = Choice if step.function is np.where else seams.kernel_of(step.function)
                values = [kernel(context, builder, signature).generate(*values)]
            items[name] = Typed(signature.return_type, values[0])
        return items[name]

    def allocate(self, type_: Any, shape: list[Any]) -> Operand:
        array = seams.allocate_array(self.context, self.builder, type_, shape)
        return Operand(self.context, self.builder, type_, seams.value_of(array))

    def _fill(self, out: Operand) -> None:
        with each_index(self.builder, out.shape, out.type.layout) as indices:
            type_, item = self.item(indices)
            store(out, indices, self.context.cast(self.builder, item, type_, out.type.dtype))

    def into_new(self, type_: Any) -> Any:
        out = self.allocate(type_, self.shape)
        self._fill(out)
        return out.value

    def _check_against(self, shape: list[Any]) -> None:
        builder, misfit = self.builder, cgutils.false_bit
        comparison = "<" if self.last.fit is Fit.COVER_THE_OUTPUT else "!="
        for name in self.last.operands:
            for own, wanted in zip(self.shapes.get(name, [])[::-1], shape[::-1], strict=False):
                is_firm = builder.not_(_is_one(builder, own))
                differs = builder.icmp_signed(comparison, own, wanted)
                misfit = builder.or_(misfit, builder.and_(differs, is_firm))
        fail(
            self.context, builder, misfit, ValueError, "the operands do not fit the output's shape"
        )

    def into(self, array: Typed) -> None:
        """As if every item were worked out before the first is stored."""
        builder, spoilt = self.builder, cgutils.false_bit
        out = Operand(self.context, builder, *array)
        self._check_against(out.shape)
        for operand in self.arrays.values():
            if operand.value is not out.value:
                spoilt = builder.or_(spoilt, operand.is_spoilt_by(out))
        with builder.if_else(spoilt, likely=False) as (by_a_copy, directly):
            with by_a_copy:
                copy = self.allocate(out.type.copy(layout="C"), out.shape)
                self._fill(copy)
                with each_index(builder, out.shape, "C") as indices:
                    store(out, indices, load(copy, indices))
                self.context.nrt.decref(builder, copy.type, copy.value)
            with directly:
                self._fill(out)
