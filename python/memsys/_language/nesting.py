"""Types an empty container inside another, as in `edges = [[] for _ in range(n)]`.

numba waits for a call's arguments to be known, so `edges[u].append(v)` never teaches it anything.
Here a store or a lookup ties the outer type to the inner one, and either can then inform the other.
"""

import operator
from typing import Any

from numba.cuda import types

from .define import Function
from .seams import around, typeinfer
from .tables import Dict, Table

_STORES = "memsys.List.append", "memsys.Dict.__setitem__", "memsys.Dict.setdefault"


def _item(outer: Any) -> Any:
    return outer.value_type if isinstance(outer, Dict) else outer.dtype


def _tie(solver: Any, outer: str, key: str, inner: str, loc: Any) -> None:
    """The three are the names of variables. A list's key is not looked at."""
    whole, index, part = (solver.typevars[name].type for name in (outer, key, inner))
    if not isinstance(whole, types.List | Dict):
        return
    if isinstance(part, types.List | Table) and not whole.is_precise():
        if isinstance(whole, types.List):
            solver.add_type(outer, whole.copy(dtype=part), loc)
        elif index is not None:
            solver.add_type(outer, Dict(index, part), loc)
    item = _item(solver.typevars[outer].type)
    if isinstance(item, types.List | Table) and (part is None or not part.is_precise()):
        solver.add_type(inner, item, loc)


def _is_vague(solver: Any, variable: Any) -> bool:
    type_ = solver.typevars[variable.name].type
    return isinstance(type_, types.List | Table) and not type_.is_precise()


@around(typeinfer.CallConstraint, "resolve")
def _call(stock: Function, call: Any, solver: Any, typevars: Any, fnty: Any) -> None:
    callee, args = getattr(fnty, "typing_key", fnty), call.args
    if callee is operator.getitem and len(args) == 2 and _is_vague(solver, args[0]):
        if not isinstance(typevars[args[1].name].type, types.SliceType | None):
            _tie(solver, args[0].name, args[1].name, call.target, call.loc)
    elif isinstance(callee, str) and callee in _STORES and args and _is_vague(solver, args[-1]):
        lookup = solver.refine_map.get(call.func)
        while isinstance(lookup, typeinfer.Propagate):
            lookup = solver.refine_map.get(lookup.src)
        if isinstance(lookup, typeinfer.GetAttrConstraint):
            results = [call.target] if callee.endswith("setdefault") else []
            for inner in (args[-1].name, *results):
                _tie(solver, lookup.value.name, args[0].name, inner, call.loc)
    stock(call, solver, typevars, fnty)


def _store(stock: Function, store: Any, solver: Any) -> None:
    if _is_vague(solver, store.value):
        key = getattr(store, "index_var", store.index)
        if not isinstance(solver.typevars[key.name].type, types.SliceType | None):
            _tie(solver, store.target.name, key.name, store.value.name, store.loc)
    stock(store, solver)


around(typeinfer.SetItemConstraint, "__call__")(_store)
around(typeinfer.StaticSetItemConstraint, "__call__")(_store)


@around(typeinfer.TypeInferer, "propagate_refined_type")
def _pass_back(stock: Function, solver: Any, name: str, type_: Any) -> None:
    """numba asserts that a type which has changed is now fully known."""
    container = getattr(type_, "this", type_)
    if not isinstance(container, types.List | Table) or container.is_precise():
        stock(solver, name, type_)
    elif isinstance(source := solver.refine_map.get(name), typeinfer.Propagate):
        solver.add_type(source.src, type_, source.loc, unless_locked=True)
