"""Gives each array one name where it can.

After `v += w` in a loop, `v` is three variables that hand one array round, and count it each time.
"""

from collections import defaultdict
from typing import Any

from numba.cuda import types

from . import seams
from .seams import numba_ir
from .statements import TypeOf, closure, names_used


def _source(statement: Any, type_of: TypeOf) -> str | None:
    """The variable whose array the assignment gives a new name."""
    value = statement.value
    if getattr(value, "op", None) == "inplace_binop" and value.fn in seams.ufunc_names():
        value = value.lhs
    is_copy = isinstance(value, numba_ir.Var)
    return value.name if is_copy and type_of(value.name) == type_of(statement.target.name) else None


def merge(blocks: list[Any], type_of: TypeOf) -> None:
    """A variable goes if all its values come from one assignment.

    It cannot hold an earlier value than that one's latest. It would have none on the first pass,
    and numba assigns null to such a variable.
    """
    sources: dict[str, list[str | None]] = defaultdict(list)
    targets = {}
    for statement in (each for block in blocks for each in block.find_insts(numba_ir.Assign)):
        if type(type_of(name := statement.target.name)) is types.Array:
            sources[name].append(_source(statement, type_of))
            targets[name] = statement.target
    copies = {name: set(filter(None, each)) for name, each in sources.items() if all(each)}
    origins = {name: closure(name, copies) - copies.keys() for name in copies}
    merged = {
        name: targets[origin]
        for name, (origin, *others) in ((name, each) for name, each in origins.items() if each)
        if not others and len(sources[origin]) == 1
    }
    used = set()
    for statement in (each for block in blocks for each in block.body) if merged else ():
        if isinstance(statement, numba_ir.Assign):
            statement.value = seams.replace_vars_inner(statement.value, merged)
        else:
            # It leaves some kinds of statement as they are.
            seams.replace_vars_stmt(statement, merged)
        used.update(names_used(statement))

    def is_needless(statement: Any) -> bool:
        is_copy = isinstance(getattr(statement, "value", None), numba_ir.Var)
        is_copy &= isinstance(statement, numba_ir.Assign)
        return is_copy and statement.target.name in merged and statement.target.name not in used

    for block in blocks:
        block.body = [each for each in block.body if not is_needless(each)]
