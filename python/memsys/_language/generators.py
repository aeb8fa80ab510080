"""Generators, and so `map` and `filter`.

A generator is a struct on its caller's stack: where to resume, its arguments, and the variables
that are live at a `yield`. Here each member holds one reference or is null, so that it can be
released at any time. That is done when it ends, and after the `for` loop that made it.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types

from .._numba_unwind import is_counted, is_error_return
from . import seams
from .define import Function
from .seams import around, instead, numba_ir

_ARGUMENTS, _VARIABLES = 1, 2
_ENDED = ir.IntType(32)(-1)


def _release(context: Any, builder: Any, type_: Any, generator: Any) -> None:
    arguments = [each for each in type_.arg_types if not isinstance(each, types.Omitted)]
    for part, members in (_ARGUMENTS, arguments), (_VARIABLES, type_.state_types):
        for at, member in enumerate(members):
            if is_counted(context, member):
                slot = cgutils.gep_inbounds(builder, generator, 0, part, at)
                context.nrt.decref(builder, member, context.unpack_value(builder, member, slot))
                builder.store(slot.type.pointee(None), slot)


@around(seams.BaseGeneratorLower, "__init__")
def _start(stock: Function, generator: Any, lower: Any) -> None:
    """numba-cuda forgets the calling convention of the function that resumes a generator."""
    stock(generator, lower)
    generator.gendesc.call_conv = lower.call_conv


@around(seams.LowerYield, "__init__")
def _yield(stock: Function, point: Any, lower: Any, place: Any, live: Any) -> None:
    """A variable that is only deleted after the `yield`, as the value often is, is kept too."""
    stock(point, lower, place, sorted(live | place.weak_live_vars))


@around(seams.LowerYield, "lower_yield_suspend")
def _suspend(stock: Function, point: Any) -> None:
    stock(point)
    for name in point.live_vars:
        point.lower.decref(point.lower.typeof(name), point.lower.loadvar(name))


@instead(seams.LowerYield, "lower_yield_resume")
def _resume(point: Any) -> None:
    """The references go back to the variables."""
    builder = point.builder
    point.genlower.create_resumption_block(point.lower, point.inst.index)
    for at, name in zip(point.live_var_indices, point.live_vars, strict=True):
        slot = cgutils.gep_inbounds(builder, point.gen_state_ptr, 0, at)
        # An iterator points into the memory that it is unpacked from.
        copy = cgutils.alloca_once_value(builder, builder.load(slot))
        value = point.context.unpack_value(builder, point.gentype.state_types[at], copy)
        point.lower.storevar(value, name)
        builder.store(slot.type.pointee(None), slot)


@around(seams.BaseGeneratorLower, "lower_next_func")
def _end(stock: Function, generator: Any, lower: Any) -> None:
    """It has ended when it raises anything, StopIteration included."""
    stock(generator, lower)
    [pointer] = lower.call_conv.get_arguments(lower.builder.function)
    for builder in _before_returns(lower.builder.function):
        if is_error_return(builder.block.terminator):
            builder.store(_ENDED, generator.resume_index_ptr)
            _release(lower.context, builder, generator.gentype, pointer)


def _is_only_looped_over(lower: Any, name: str) -> bool:
    """Then no copy of the struct can be made. Inside `try`, temporaries hand it to the loop."""
    for block in lower.blocks.values():
        for each in block.body:
            if not any(used.name == name for used in each.list_vars()):
                continue
            if not isinstance(each, numba_ir.Assign):
                return False
            if each.target.name == name or getattr(each.value, "op", None) == "getiter":
                continue
            is_move = isinstance(each.value, numba_ir.Var) and each.target.name.startswith("$phi")
            if not (is_move and _is_only_looped_over(lower, each.target.name)):
                return False
    return name.startswith("$")


@around(seams.Lower, "lower_assign")
def _make(stock: Function, lower: Any, type_: Any, statement: Any) -> Any:
    value = stock(lower, type_, statement)
    if (
        isinstance(type_, types.Generator)
        and getattr(statement.value, "op", None) == "call"
        and lower.generator_info is None
        and _is_only_looped_over(lower, statement.target.name)
    ):
        own = cgutils.alloca_once(lower.builder, value.type.pointee)
        _release(lower.context, lower.builder, type_, own)
        lower.builder.store(lower.builder.load(value), own)
        vars(lower).setdefault("memsys_generators", []).append((type_, own))
        return own
    return value


def _before_returns(function: Any) -> Iterator[Any]:
    for block in function.blocks:
        if isinstance(block.terminator, ir.Ret):
            builder = ir.IRBuilder(block)
            builder.position_before(block.terminator)
            yield builder


@around(seams.Lower, "post_lower")
def _release_on_return(stock: Function, lower: Any) -> None:
    stock(lower)
    for type_, generator in getattr(lower, "memsys_generators", ()):
        for builder in _before_returns(lower.builder.function):
            _release(lower.context, builder, type_, generator)
