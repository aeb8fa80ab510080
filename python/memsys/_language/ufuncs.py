"""Operators and ufuncs on arrays."""

from typing import Any

import numpy as np
from numba.cuda import cgutils, types

from . import rewrites, seams
from .define import WORD, Function, call, fail, helper, implements
from .seams import around, arrayobj


@around(seams.CUDATargetContext, "get_ufunc_info")
def _loops(stock: Function, context: Any, ufunc: Any) -> Any:
    """numba-cuda has its own loops for some ufuncs, and carries the CPU's for all."""
    try:
        own = stock(context, ufunc)
    except KeyError:
        own = {}
    loops = {**seams.ufunc_db.get_ufunc_info(ufunc), **own}
    if ufunc in (np.power, np.float_power):
        loops.update(dict.fromkeys(loops.keys() & {"FF->F", "DD->D"}, _lower_complex_power))
    return loops


@helper
def _complex_power(base: Any, exponent: Any) -> Any:
    """As in NumPy, a small whole power is a product, and so is exact where it can be."""
    if exponent.imag == 0 and abs(exponent.real) < 100 and exponent.real == int(exponent.real):
        result = 1 + 0j
        for _ in range(abs(int(exponent.real))):
            result *= base
        return result if exponent.real >= 0 else np.reciprocal(result)
    if base == 0:
        return 0j if exponent.real > 0 else complex(np.nan, np.nan)
    return np.exp(exponent * np.log(base))


def _lower_complex_power(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The CPU's calls C."""
    wide = [context.cast(builder, each, signature.args[0], types.complex128) for each in args]
    result = call(context, builder, _complex_power, [types.complex128] * 2, wide)
    return context.cast(builder, result, types.complex128, signature.return_type)


implements(abs, types.Array)(lambda x: np.absolute(x))


@rewrites.call_rules.append
def _pass_out_by_position(callee: Any, call: Any) -> None:
    if isinstance(callee, np.ufunc) and list(dict(call.kws)) == ["out"]:
        call.args, call.kws = [*call.args, dict(call.kws)["out"]], ()


class Operand:
    def __init__(self, context: Any, builder: Any, type_: Any, value: Any) -> None:
        self.context, self.builder, self.type, self.value = context, builder, type_, value
        self.array = context.make_array(type_)(context, builder, value)
        self.shape = cgutils.unpack_tuple(builder, self.array.shape, type_.ndim)
        self.strides = cgutils.unpack_tuple(builder, self.array.strides, type_.ndim)

    def extent(self) -> Any:
        parts = self.type, self.array, self.shape, self.strides, self.array.data
        return arrayobj.get_array_memory_extents(self.context, self.builder, *parts)

    def is_short_of(self, out: "Operand") -> Any:
        """Whether the loop over `out` would read past this operand's end."""
        builder, short = self.builder, cgutils.false_bit
        for own, wanted in zip(reversed(self.shape), reversed(out.shape), strict=False):
            differs = builder.icmp_signed("<", own, wanted), builder.icmp_signed("!=", own, WORD(1))
            short = builder.or_(short, builder.and_(*differs))
        return short

    def is_spoilt_by(self, out: "Operand") -> Any:
        """Whether writing `out` could change an element of this operand before it is read."""
        builder = self.builder
        spoilt = arrayobj.extents_may_overlap(self.context, builder, *self.extent(), *out.extent())
        if (self.type.ndim, self.type.dtype) != (out.type.ndim, out.type.dtype):
            return spoilt
        differs = builder.icmp_unsigned("!=", self.array.data, out.array.data)
        for own, other in zip(self.shape + self.strides, out.shape + out.strides, strict=True):
            differs = builder.or_(differs, builder.icmp_signed("!=", own, other))
        return builder.and_(spoilt, differs)


@around(seams.npyimpl, "numpy_ufunc_kernel")
def _loop(
    stock: Function, context: Any, builder: Any, signature: Any, args: Any, ufunc: Any, kernel: Any
) -> Any:
    """With an explicit output, checks the shapes, and copies an input that it overlaps."""
    if len(args) == ufunc.nin:
        return stock(context, builder, signature, args, ufunc, kernel)
    operands = {
        at: Operand(context, builder, type_, value)
        for at, (type_, value) in enumerate(zip(signature.args, args, strict=True))
        if isinstance(type_, types.Array)
    }
    outs = [operand for at, operand in operands.items() if at >= ufunc.nin]
    for operand in operands.values() if outs else ():
        message = "operands could not be broadcast to the shape of the output"
        fail(context, builder, operand.is_short_of(outs[0]), ValueError, message)

    args, copies = list(args), []
    for at, operand in operands.items():
        if at >= ufunc.nin or not outs or (len(outs) == 1 and args[at] is args[-1]):
            continue
        spoilt = cgutils.false_bit
        for out in outs:
            spoilt = builder.or_(spoilt, operand.is_spoilt_by(out))
        copy = cgutils.alloca_once(builder, args[at].type, zfill=True)
        with builder.if_then(spoilt, likely=False):
            layout = "F" if operand.type.layout == "F" else "C"
            copying = operand.type.copy(layout=layout, readonly=False)(operand.type)
            builder.store(arrayobj.array_copy(context, builder, copying, [args[at]]), copy)
        copies.append((operand.type, builder.load(copy)))
        args[at] = builder.select(spoilt, copies[-1][1], args[at])
    result = stock(context, builder, signature, args, ufunc, kernel)
    for type_, value in copies:
        context.nrt.decref(builder, type_, value)
    return result
