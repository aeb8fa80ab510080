"""Which handler each instruction has, from Python 3.11 on.

numba follows the bytecode and guesses where a `try` starts and ends, which loses the outer handler
when `try`s nest. The function's exception table says so exactly.
"""

import sys
from typing import Any

from . import seams
from .define import Function
from .seams import around


def _is_exact(state: Any) -> bool:
    """`with` keeps numba's way."""
    code = seams.bytecode_of(state)
    if not hasattr(code, "memsys_exact"):
        has_with = any(each.opname == "BEFORE_WITH" for each in code)
        code.memsys_exact = bool(code.exception_entries) and not has_with
    return bool(code.memsys_exact)


def _handler_at(state: Any, offset: int) -> Any:
    if (entry := seams.bytecode_of(state).find_exception_entry(offset)) is None:
        return None
    block = state.make_block("TRY", end=entry.target)
    return {**block, "end_offset": entry.end, "stack_depth": entry.depth, "push_lasti": entry.lasti}


def _fork(stock: Function, state: Any, pc: int, *args: Any, **kwargs: Any) -> None:
    stock(state, pc, *args, **kwargs)
    if _is_exact(state):
        seams.set_blocks_of_last_edge(state, tuple(filter(None, [_handler_at(state, pc)])))


def _top_block(stock: Function, state: Any, kind: str) -> Any:
    return (
        state.find_initial_try_block() if kind == "TRY" and _is_exact(state) else stock(state, kind)
    )


def _pop_block(stock: Function, state: Any, block: Any) -> None:
    if not _is_exact(state):
        stock(state, block)


def _end_block(stock: Function, flow: Any, runner: Any, state: Any) -> Any:
    """A block has one handler or none."""
    if not _is_exact(state):
        return stock(flow, runner, state)
    own, instruction = state.find_initial_try_block(), state.get_inst()
    if (
        own
        and instruction.opname not in seams.NO_RAISE_OPS
        and state.stack_depth >= own["stack_depth"]
    ):
        return stock(flow, runner, state)
    state.advance_pc()
    following = _handler_at(state, instruction.next)
    if (own and own["end"]) == (following and following["end"]):
        return False
    state.split_new_block()
    return True


if sys.version_info >= (3, 11):
    around(seams.FlowState, "fork")(_fork)
    around(seams.FlowState, "get_top_block")(_top_block)
    around(seams.FlowState, "pop_block_and_above")(_pop_block)
    around(seams.Flow, "_run_handle_exception")(_end_block)
