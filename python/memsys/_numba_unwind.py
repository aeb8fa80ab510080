"""Makes a function that leaves by an exception release what it holds.

numba returns at once from a failed call or allocation, and leaks every live variable. In a kernel
that runs out of memory, that is most of the heap.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils
from numba.cuda.core import callconv
from numba.cuda.core import ir as numba_ir
from numba.cuda.lowering import CUDALower

from ._hooks import wrap

_NULL = cgutils.voidptr_t(None)


@dataclass
class _Exit:
    """A `ret` of an error, and what it must release besides the variables that have slots."""

    ret: Any
    values: dict[str, Any]
    temporaries: list[Any]


@dataclass
class _Result:
    """A new reference from a call, which no variable owns until its statement ends."""

    after: Any
    status: Any
    type_: Any
    value: Any


@dataclass
class _Function:
    exits: list[_Exit] = field(default_factory=list)
    # The live variables of the current block that numba keeps as plain values.
    values: dict[str, Any] = field(default_factory=dict)
    results: list[_Result] = field(default_factory=list)


def apply() -> None:
    wrap(CUDALower, "pre_lower", _start)
    wrap(CUDALower, "pre_block", _start_block)
    wrap(CUDALower, "lower_inst", _lower_statement)
    wrap(CUDALower, "post_lower", _finish)
    wrap(callconv.CUDACallConv, "call_function", _call)


def _state(builder: Any) -> _Function | None:
    return getattr(builder, "_memsys_unwind", None)


def is_counted(context: Any, type_: Any) -> bool:
    """Whether a value of this type holds a reference."""
    try:
        return bool(context.data_model_manager[type_].contains_nrt_meminfo())
    except KeyError:
        return False


def _start(stock: Callable[..., None], lower: Any) -> None:
    stock(lower)
    if not lower.context.enable_nrt:
        return
    # With debug=True, all versions of a variable that changes type share a slot, and one would be
    # released as another.
    lower.poly_var_typ_map = {
        name: types
        for name, types in lower.poly_var_typ_map.items()
        if not any(is_counted(lower.context, type_) for type_ in types)
    }
    if isinstance(lower.call_conv, callconv.CUDACallConv):
        lower.builder._memsys_unwind = _Function()


def _start_block(stock: Callable[..., None], lower: Any, block: Any) -> None:
    stock(lower, block)
    if state := _state(lower.builder):
        state.values = {}


def _call(
    stock: Callable[..., Any], self: Any, builder: Any, callee: Any, type_: Any, *args: Any
) -> Any:
    status, value = stock(self, builder, callee, type_, *args)
    state = _state(builder)
    if (
        state
        and is_counted(self.context, type_)
        and value.type == self.context.get_value_type(type_)
    ):
        state.results.append(_Result(builder.block.instructions[-1], status.code, type_, value))
    return status, value


def _lower_statement(stock: Callable[..., None], lower: Any, statement: Any) -> None:
    builder, state = lower.builder, _state(lower.builder)
    if state is None or isinstance(statement, numba_ir.return_types):
        stock(lower, statement)
        return
    first, skipped = builder.block, len(builder.block.instructions)
    known, state.results = len(builder.function.blocks), []
    stock(lower, statement)

    blocks = (
        first.instructions[skipped:],
        *(b.instructions for b in builder.function.blocks[known:]),
    )
    emitted = [instruction for block in blocks for instruction in block]
    if rets := list(filter(is_error_return, emitted)):
        # A call that fails gives nothing, so its result matters only if something else can.
        at_risk = [r for r in state.results if any(x.operands[0] is not r.status for x in rets)]
        temporaries = [slot for result in at_risk for slot in _watch(lower, result, emitted)]
        state.exits += [_Exit(ret, dict(state.values), temporaries) for ret in rets]

    if isinstance(statement, numba_ir.del_types):
        state.values.pop(statement.value, None)
    elif isinstance(statement, numba_ir.assign_types):
        name = statement.target.name
        if name in lower._blk_local_varmap and is_counted(lower.context, lower.typeof(name)):
            state.values[name] = lower._blk_local_varmap[name]


def is_error_return(instruction: Any) -> bool:
    """A generator also returns at each `yield`, and keeps its variables."""
    normal = callconv.RETCODE_OK, callconv.RETCODE_NONE
    return isinstance(instruction, ir.Ret) and not any(
        instruction.operands[0] is code for code in normal
    )


@contextmanager
def _building_after(instruction: Any) -> Iterator[Any]:
    """A model that makes a stack slot, as cuDF's strings do, sends its builder to the block's end.
    So the block ends at `instruction` for a while."""
    block = instruction.parent
    end = block.instructions.index(instruction) + 1
    rest, terminator = block.instructions[end:], block.terminator
    del block.instructions[end:]
    block.terminator = None
    yield ir.IRBuilder(block)
    block.instructions += rest
    block.terminator = terminator


def _watch(lower: Any, result: _Result, emitted: list[Any]) -> list[Any]:
    """Slots that hold the result's MemInfos from its call until it is released or handed on."""
    slots = []
    with _building_after(result.after) as builder:
        for _, meminfo in lower.context.nrt.get_meminfos(builder, result.type_, result.value):
            slots.append(cgutils.alloca_once(lower.builder, _NULL.type))
            builder.store(builder.bitcast(meminfo, _NULL.type), slots[-1])
    for call in emitted:
        if isinstance(call, ir.CallInstr) and getattr(call.callee, "name", "") == "NRT_decref":
            builder.position_before(call)
            for slot in slots:
                held = builder.load(slot)
                is_it = builder.icmp_unsigned("==", held, call.args[0])
                builder.store(builder.select(is_it, _NULL, held), slot)
    with builder.goto_block(lower.builder.block):
        for slot in slots:
            builder.store(_NULL, slot)
    lower.builder.position_at_end(lower.builder.block)
    return slots


def _finish(stock: Callable[..., None], lower: Any) -> None:
    if (state := _state(lower.builder)) and state.exits:
        _release_at(state.exits, lower)
    stock(lower)


def _release_at(exits: list[_Exit], lower: Any) -> None:
    """Leads each exit to one block that releases the slots, which are zero while they are dead."""
    context, typemap = lower.context, lower.fndesc.typemap
    slots = {n: slot for n, slot in lower.varmap.items() if is_counted(context, typemap.get(n))}
    exits = [exit_ for exit_ in exits if slots or exit_.values or exit_.temporaries]
    if not exits:
        return
    unwind = ir.IRBuilder(lower.builder.function.append_basic_block("unwind"))
    # A load with no line of its own would split the debugger's record of where a variable is.
    unwind.debug_metadata = exits[0].ret.metadata.get("dbg")
    status = unwind.phi(callconv.errcode_t)
    for name, slot in slots.items():
        context.nrt.decref(unwind, typemap[name], unwind.load(slot))
    unwind.ret(status).metadata = exits[0].ret.metadata

    decref = ir.FunctionType(ir.VoidType(), [_NULL.type])
    for exit_ in exits:
        builder = ir.IRBuilder(exit_.ret.parent)
        builder.remove(exit_.ret)
        for name, value in exit_.values.items():
            context.nrt.decref(builder, typemap[name], value)
        for slot in exit_.temporaries:
            function = cgutils.get_or_insert_function(builder.module, decref, "NRT_decref")
            builder.call(function, [builder.load(slot)])
        status.add_incoming(exit_.ret.operands[0], builder.block)
        builder.branch(unwind.block)
