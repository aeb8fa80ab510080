"""Makes a chain of array operators, with the reduction or assignment that ends it, one statement.

A statement joins the chain if only the chain uses its result, and nothing between the two can
change what it reads. So a chain lies in one block, and does not span the operations of a `try`.
"""

import functools
import operator
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.cuda import types

from . import aliases, folds, seams, switch
from .chains import Chain, Fit, Step, Typed
from .define import Function, resolve
from .seams import around, numba_ir
from .statements import FUSED, callee_of, is_basic, names_used, only_reads

_ITEMS = types.number_domain | {types.boolean}
_UFUNCS = {each for each in seams.ufunc_db.get_ufuncs() if each.nout == 1}
_OF_OPERATOR = {key: getattr(np, name) for key, name in seams.ufunc_names().items()}
_OF_OPERATOR[abs] = np.absolute
# No variable has this name.
_LAST = ""


def _is_array(type_: Any) -> bool:
    return type(type_) is types.Array and type_.dtype in _ITEMS


def _item(type_: Any) -> Any:
    return type_.dtype if _is_array(type_) else types.unliteral(type_)


@dataclass
class _End:
    """The last step of a chain, and what becomes of its items."""

    step: Step
    # `emit(chain, result)` gives a value of the type `result`. Without it, they go into `out`.
    emit: Function | None = None
    result: Any = types.none
    out: Any = None
    # If so, the statement stays as it is unless an operator joins it.
    needs_more: bool = True


class _Reader:
    """Tells the steps and ends of chains from other statements."""

    def __init__(self, state: Any) -> None:
        self.state, self.type_of = state, state.typemap.__getitem__

    def _operation(self, value: Any) -> tuple[Any, list[Any]]:
        """The function and the arguments of an operator, or of a call with no keywords."""
        kind = getattr(value, "op", None)
        if kind in ("binop", "inplace_binop"):
            return value.fn, [value.lhs, value.rhs]
        if kind == "unary":
            return value.fn, [value.value]
        if kind == "call" and not (value.kws or value.vararg):
            return callee_of(value, self.type_of), list(value.args)
        return None, []

    def _ufunc(self, value: Any) -> tuple[Step, Any] | None:
        """The step, and the variable that is its output, or None."""
        function, args = self._operation(value)
        function = _OF_OPERATOR.get(function, function)
        if function is not np.where and function not in _UFUNCS:
            return None
        signature, count = self.state.calltypes[value], getattr(function, "nin", 3)
        given = [self.type_of(each.name) for each in args]
        result, items = signature.return_type, list(map(_item, signature.args[:count]))
        if not _is_array(result) or len(args) < count or not {*map(_item, given), *items} <= _ITEMS:
            return None
        if not 0 < result.ndim == max(getattr(each, "ndim", 0) for each in given):
            return None
        names = [each.name for each in args[:count]]
        is_square = function is np.power and getattr(given[1], "literal_value", None) == 2
        if is_square and isinstance(result.dtype, types.Float) and items[0] == result.dtype:
            function, names, items = np.multiply, names[:1] * 2, items[:1] * 2
        out = args[0] if value.op == "inplace_binop" else next(iter(args[count:]), None)
        if out and getattr(self.type_of(out.name), "ndim", 0) != result.ndim:
            return None
        fit = Fit.COVER_THE_OUTPUT if out else Fit.BROADCAST
        return Step(function, names, result.dtype(*items), fit), out

    def _copy(self, variable: Any, fit: Fit = Fit.BROADCAST) -> Step:
        dtype = self._array_in(variable).dtype
        return Step(None, [variable.name], dtype(dtype), fit)

    def _array_in(self, variable: Any) -> Any:
        """The type of an array, or of the array to which a method is bound. Else None."""
        type_ = self.type_of(variable.name)
        type_ = type_.this if isinstance(type_, types.BoundFunction) else type_
        return type_ if _is_array(type_) and type_.ndim else None

    def step(self, statement: Any) -> Step | None:
        value = statement.value
        if not self._array_in(statement.target):
            return None
        is_bound = isinstance(self.type_of(statement.target.name), types.BoundFunction)
        source = value.value if is_bound and getattr(value, "op", None) == "getattr" else value
        if isinstance(source, numba_ir.Var):
            return self._copy(source) if self._array_in(source) else None
        found = self._ufunc(value)
        return found[0] if found and not found[1] else None

    def _dot(self, value: Any) -> _End | None:
        function, args = self._operation(value)
        args = [value.func, *args] if function == "dot" else args
        if function not in (operator.matmul, np.dot, np.matmul, "dot") or len(args) != 2:
            return None
        dtype = self.state.calltypes[value].return_type
        arrays = list(map(self._array_in, args))
        if dtype not in types.number_domain or any(not x or x.dtype != dtype for x in arrays):
            return None
        step = Step(np.multiply, [each.name for each in args], dtype(dtype, dtype), Fit.BE_EQUAL)
        return _End(step, functools.partial(folds.reduce, "sum", None, "C"), dtype)

    def _reduction(self, value: Any) -> _End | None:
        if getattr(value, "op", None) != "call" or value.vararg:
            return None
        callee, keywords = callee_of(value, self.type_of), dict(value.kws)
        args = [value.func] * isinstance(callee, str) + list(value.args)
        name, array = folds.NAMES.get(callee), self._array_in(args[0]) if args else None
        if not name or not array or not folds.can_reduce(name, array.dtype):
            return None
        # The second argument of these two is not an axis, and `sum` adds rows.
        if callee in (sum, np.linalg.norm) and (
            len(args) > 1 or (callee is sum and array.ndim > 1)
        ):
            return None
        axes = [self.type_of(each.name) for each in (*args[1:], *keywords.values())]
        if len(axes) > 1 or keywords.keys() - {"axis"}:
            return None
        axis, result = None, self.state.calltypes[value].return_type
        if axes:
            axis = axes[0].literal_value if isinstance(axes[0], types.IntegerLiteral) else None
            if axis is None or not -array.ndim <= axis < array.ndim:
                return None
            axis %= array.ndim
        if getattr(result, "ndim", 0) != (array.ndim - 1 if axes else 0):
            return None
        result = result.copy(layout="C") if getattr(result, "layout", "") == "A" else result
        emit = functools.partial(folds.reduce, name, axis, array.layout)
        return _End(self._copy(args[0]), emit, result)

    def _assignment(self, statement: Any) -> _End | None:
        target, index = statement.target, _index_of(statement)
        array, source = self._array_in(target), self._array_in(statement.value)
        if not (array and source and index):
            return None
        index_type = self.type_of(index.name)
        if index_type != types.ellipsis and not is_basic(index_type):
            return None
        signature = resolve(self.state.typingctx, operator.getitem, array, index_type)
        if getattr(signature.return_type, "ndim", 0) < source.ndim:
            return None
        view = numba_ir.Expr.getitem(target, index, statement.loc)
        self.state.calltypes[view] = signature
        return _End(self._copy(statement.value, Fit.FILL_THE_OUTPUT), out=view)

    def end(self, statement: Any) -> _End | None:
        if isinstance(statement, numba_ir.SetItem | numba_ir.StaticSetItem):
            return self._assignment(statement)
        if not isinstance(statement, numba_ir.Assign):
            return None
        if not (found := self._ufunc(statement.value)):
            return self._reduction(statement.value) or self._dot(statement.value)
        step, out = found
        if out:
            return _End(step, out=out, needs_more=statement.value.op == "call")
        result = self.state.calltypes[statement.value].return_type
        return _End(step, Chain.into_new, result, needs_more=False)


def _index_of(access: Any) -> Any:
    """The variable in the brackets, of a statement that sets or an expression that gets."""
    is_static = (
        isinstance(access, numba_ir.StaticSetItem) or getattr(access, "op", "") == "static_getitem"
    )
    return access.index_var if is_static else access.index


class _Fusion:
    def __init__(self, state: Any) -> None:
        self.state, self.reader = state, _Reader(state)
        self.definitions: dict[str, list[Any]] = defaultdict(list)
        self.users: dict[str, set[int]] = defaultdict(set)
        # It keeps the statements that are dropped, and so their ids, alive.
        self.statements = [x for block in state.func_ir.blocks.values() for x in block.body]
        for statement in self.statements:
            if isinstance(statement, numba_ir.Assign):
                self.definitions[statement.target.name].append(statement.value)
            for name in names_used(statement):
                self.users[name].add(id(statement))

    def _steps_before(self, body: list[Any], end: _End) -> tuple[dict[str, Step], set[int]]:
        """The steps that join the last statement of `body`, and the ids of all their statements."""
        steps, members, assigned = {_LAST: end.step}, {id(body[-1])}, set[str]()
        wanted = set(end.step.operands)
        # These must exist as arrays.
        outputs = [end.out] if isinstance(end.out, numba_ir.Var) else []
        outputs += end.out.list_vars() if isinstance(end.out, numba_ir.Expr) else []
        for statement in reversed(body[:-1]):
            name = statement.target.name if isinstance(statement, numba_ir.Assign) else _LAST
            is_private = name in wanted and len(self.definitions[name]) == 1
            is_private &= self.users[name] <= members and all(x.name != name for x in outputs)
            step = self.reader.step(statement) if is_private else None
            if step and assigned.isdisjoint(step.operands):
                steps[name] = step
                members.add(id(statement))
                wanted.update(step.operands)
            elif not only_reads(statement, self.reader.type_of):
                break
            assigned.add(name)
        return dict(reversed(steps.items())), members

    def _temporary(self, block: Any, value: Any, type_: Any) -> Any:
        variable = block.scope.redefine(seams.mk_unique_var("$fused"), value.loc)
        self.state.typemap[variable.name] = type_
        return numba_ir.Assign(value, variable, value.loc)

    def _replacement(
        self, block: Any, statement: Any, end: _End, steps: dict[str, Step]
    ) -> list[Any]:
        loc, before, out = statement.loc, [], end.out
        if isinstance(out, numba_ir.Expr):
            before = [self._temporary(block, out, self.state.calltypes[out].return_type)]
            out = before[0].target
        names = dict.fromkeys(x for step in steps.values() for x in step.operands if x not in steps)
        leaves = [numba_ir.Var(block.scope, name, loc) for name in names]
        # In a tuple, the steps would be searched for variables.
        plan = functools.partial(_emit, steps, end.emit, end.result)
        fused = numba_ir.Expr(FUSED, loc, plan=plan, leaves=leaves, out=out)
        if out is None:
            return [numba_ir.Assign(fused, statement.target, loc)]
        after = [] if before else [numba_ir.Assign(out, statement.target, loc)]
        return [*before, self._temporary(block, fused, types.none), *after]

    def _copies_onto_itself(self, body: list[Any]) -> bool:
        """Whether it ends as `a[i] += x` does, by assigning a view to the place that it views."""
        last, type_of = body[-1], self.reader.type_of
        if not isinstance(last, numba_ir.SetItem | numba_ir.StaticSetItem) or not _index_of(last):
            return False
        place = last.target.name, _index_of(last).name
        are_arrays = _is_array(type_of(place[0])) and _is_array(type_of(last.value.name))
        if not are_arrays or not is_basic(type_of(place[1])):
            return False
        for statement in reversed(body):
            name = statement.target.name if isinstance(statement, numba_ir.Assign) else None
            if name in place:
                break
            if name == last.value.name:
                view = statement.value
                is_view = getattr(view, "op", None) in ("getitem", "static_getitem")
                return is_view and place == (view.value.name, getattr(_index_of(view), "name", ""))
        return False

    def fuse(self, block: Any) -> None:
        body, done = list(block.body), list[Any]()
        while body:
            replacement = [] if self._copies_onto_itself(body) else [body[-1]]
            if replacement and (end := self.reader.end(body[-1])):
                steps, members = self._steps_before(body, end)
                if not end.needs_more or any(
                    x.function for x in steps.values() if x is not end.step
                ):
                    replacement = self._replacement(block, body[-1], end, steps)
                    body[:-1] = [each for each in body[:-1] if id(each) not in members]
            body.pop()
            done += reversed(replacement)
        block.body = done[::-1]


def _emit(
    steps: dict[str, Step], emit: Function | None, result: Any, lower: Any, fused: Any
) -> Typed:
    loaded = {}
    for name in dict.fromkeys(each.name for each in fused.list_vars()):
        # A bound method is its array.
        type_ = lower.typeof(name)
        loaded[name] = Typed(getattr(type_, "this", type_), lower.loadvar(name))
    leaves = {each.name: loaded[each.name] for each in fused.leaves}
    chain = Chain(lower.context, lower.builder, steps, leaves)
    if emit:
        return Typed(result, emit(chain, result))
    chain.into(loaded[fused.out.name])
    return Typed(types.none, lower.context.get_dummy_value())


@around(seams.IRLegalization, "run_pass")
def _fuse(stock: Function, legalization: Any, state: Any) -> Any:
    """As the later wrapper, it runs before `exceptions` marks the statements that are guarded."""
    is_debugged = state.flags.debuginfo and not state.flags.dbg_directives_only
    if switch.is_optimizing and state.targetctx.enable_nrt and not is_debugged:
        blocks = list(state.func_ir.blocks.values())
        aliases.merge(blocks, state.typemap.__getitem__)
        fusion = _Fusion(state)
        for block in blocks:
            fusion.fuse(block)
    return stock(legalization, state)


@around(seams.Lower, "lower_expr")
def _lower(stock: Function, lower: Any, type_: Any, expression: Any) -> Any:
    if expression.op != FUSED:
        return stock(lower, type_, expression)
    given, value = expression.plan(lower, expression)
    return lower.context.cast(lower.builder, value, given, type_)
