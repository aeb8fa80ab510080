"""Copies that are right from any address space and at any alignment."""

import re
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils

_WORD = ir.IntType(64)
_WIDTHS = 8, 4, 1


def constant_array(stock: Callable[..., Any], context: Any, builder: Any, *args: Any) -> Any:
    """numba-cuda leaves a constant array's `itemsize` at zero, and so copies none of its bytes."""
    type_ = args[0]
    array = context.make_array(type_)(context, builder, stock(context, builder, *args))
    array.itemsize = _WORD(context.get_abi_sizeof(context.get_data_type(type_.dtype)))
    return array._getvalue()


def define_intrinsics(module: Any) -> None:
    """Turns the module's `memcpy`, `memmove` and `memset` into loops over the widest aligned unit.

    NVVM 13.0 copies 16 bytes at a time if the length is a multiple of that, whatever the addresses.
    """
    for function in module.functions:
        found = re.fullmatch(r"llvm\.mem(cpy|move|set)\.([\w.]+)", function.name)
        if found and len(function.args) == 4:
            del module.globals[function.name]
            function.name = f"memsys_mem{found[1]}_{found[2].replace('.', '_')}"
            module.globals[function.name] = function
            function.linkage = "linkonce_odr"
            _define(function, found[1])


def _define(function: Any, kind: str) -> None:
    builder = ir.IRBuilder(function.append_basic_block())
    target, source, length, _ = function.args
    length = builder.zext(length, _WORD)
    to = builder.ptrtoint(target, _WORD)
    origin = to if kind == "set" else builder.ptrtoint(source, _WORD)
    misalignment = builder.or_(builder.or_(to, origin), length)
    # Only a target that starts inside the source must be written from its end.
    backwards = builder.icmp_unsigned("<", builder.sub(to, origin), length)

    def each(width: int, value: Callable[[Any, Any], Any]) -> None:
        unit, count = ir.IntType(8 * width), builder.udiv(length, _WORD(width))
        with cgutils.for_range(builder, count) as loop:
            index = loop.index
            if kind == "move":
                mirrored = builder.sub(builder.sub(count, _WORD(1)), index)
                index = builder.select(backwards, mirrored, index)
            builder.store(value(unit, index), place(target, unit, index), align=width)
        builder.ret_void()

    def place(pointer: Any, unit: Any, index: Any) -> Any:
        units = builder.bitcast(pointer, unit.as_pointer(pointer.type.addrspace))
        return builder.gep(units, [index], inbounds=True)

    def copied(unit: Any, index: Any) -> Any:
        return builder.load(place(source, unit, index), align=unit.width // 8)

    def repeated(unit: Any, _: Any) -> Any:
        return builder.mul(builder.zext(source, unit), unit((1 << unit.width) // 255))

    for width in _WIDTHS:
        fits = builder.icmp_unsigned("==", builder.and_(misalignment, _WORD(width - 1)), _WORD(0))
        with builder.if_then(fits):
            each(width, repeated if kind == "set" else copied)
    builder.unreachable()
