"""Where a guard ends. `exceptions` says what a guard is.

Inside `try`, numba ends a block after every instruction that does not end it by itself, and gives
that block an edge to the handler. That is too few for a jump that can raise, and too many for a
literal, whose instructions numba looks for in one block.
"""

import re
from typing import Any

from . import seams
from .define import Function
from .seams import around, numba_ir

# The truth of a value, and the next item of a `for`.
_CAN_RAISE = re.compile(r"FOR_ITER|.*JUMP.*_IF_(TRUE|FALSE).*")
_FILLS = re.compile(r"LIST_\w+|DICT_\w+|MAP_ADD|CALL_INTRINSIC_1|CALL_FUNCTION_EX")
_ENDS_EXPRESSION = re.compile(r"(STORE|DELETE|RETURN|RAISE|RERAISE|YIELD|POP|SETUP)(_\w+)?")


# Literals


def _is_in_a_literal(state: Any) -> bool:
    """The guard must not reach a store, because that runs even after a failure."""
    code, each = seams.bytecode_of(state), state.get_inst()
    while not (each.is_jump or _ENDS_EXPRESSION.fullmatch(each.opname) or each.next in code.labels):
        each = code[each.next]
        if _FILLS.fullmatch(each.opname):
            return True
    return False


@around(seams.Flow, "_run_handle_exception")
def _keep_whole(stock: Function, flow: Any, runner: Any, state: Any) -> Any:
    if state.find_initial_try_block() and _is_in_a_literal(state):
        state.advance_pc()
        return False
    return stock(flow, runner, state)


# Jumps


@around(seams.TraceRunner, "dispatch")
def _add_edge(stock: Function, runner: Any, state: Any) -> None:
    stock(runner, state)
    if state.find_initial_try_block() and _CAN_RAISE.fullmatch(state.get_inst().opname):
        seams.fork_to_handler(runner, state)


@around(seams.Interpreter, "_end_current_block")
def _check_before_branch(stock: Function, interpreter: Any) -> None:
    block, info, loc = interpreter.current_block, interpreter.dfainfo, interpreter.loc
    handler = info.active_try_block and info.active_try_block["end"]
    last = interpreter.bytecode[info.insts[-1][0]] if info.insts else None
    if not (last and _CAN_RAISE.fullmatch(last.opname) and info.outgoing_edgepushed.get(handler)):
        stock(interpreter)
        return
    # Labels are offsets of instructions, which are even.
    label = last.offset + 1
    interpreter.blocks[label] = numba_ir.Block(block.scope, loc)
    interpreter.blocks[label].append(block.body.pop())
    stock(interpreter)
    block.append(numba_ir.Branch(interpreter.get("$exception_check"), handler, label, loc))
