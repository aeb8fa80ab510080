"""Changes to a function's IR before it is typed, which depend on what a global name stands for."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import seams
from .define import Function
from .seams import around, numba_ir

# What stands in for an object, by its module and qualified name, so that none need be imported.
substitutes: dict[tuple[str, str], Any] = {}
# Each gives more of them, for the Python function that is being compiled.
conditional_substitutes: list[Callable[[Any], dict[tuple[str, str], Any]]] = []
# Each is given the callee and the call. It may change the call, or name a method of the first
# argument to call instead.
call_rules: list[Callable[[Any, Any], str | None]] = []


def _constant(function: Any, value: Any) -> Any:
    """What an expression such as `np.add` stands for, or None."""
    if isinstance(value, numba_ir.Var):
        try:
            value = function.get_definition(value)
        except KeyError:
            return None
    if isinstance(value, numba_ir.Global | numba_ir.FreeVar):
        return value.value
    if getattr(value, "op", None) == "getattr":
        owner = _constant(function, value.value)
        return getattr(owner, value.attr, None) if isinstance(owner, ModuleType | type) else None
    return None


def _rewrite_call(block: Any, statement: Any, callee: Any) -> None:
    call, loc = statement.value, statement.loc
    for name in filter(None, (rule(callee, call) for rule in call_rules)):
        bound = block.scope.redefine(seams.mk_unique_var("$method"), loc)
        lookup = numba_ir.Assign(numba_ir.Expr.getattr(call.args[0], name, loc), bound, loc)
        block.body.insert(next(at for at, s in enumerate(block.body) if s is statement), lookup)
        call.func, call.args = bound, call.args[1:]


@around(seams.Interpreter, "interpret")
def _interpret(stock: Function, interpreter: Any, bytecode: Any) -> Any:
    function, replaced, size = stock(interpreter, bytecode), [], 0
    known = dict(substitutes)
    for more in conditional_substitutes:
        known.update(more(function.func_id.func))
    for block in function.blocks.values():
        size -= len(block.body)
        for statement in list(block.find_insts(numba_ir.Assign)):
            value = statement.value
            if getattr(value, "op", None) == "call":
                _rewrite_call(block, statement, _constant(function, value.func))
            elif not isinstance(value, numba_ir.Var) and callable(
                found := _constant(function, value)
            ):
                name = getattr(found, "__module__", ""), getattr(found, "__qualname__", "")
                if name in known:
                    replaced.append((statement, known[name]))
        size += len(block.body)
    for statement, found in replaced:
        statement.value = numba_ir.Global(found.__name__, found, statement.loc)
    if replaced or size:
        seams.rebuild_definitions(function)
    return function
