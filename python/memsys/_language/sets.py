"""Sets. They iterate in the order of insertion."""

import operator
from typing import Any

from numba.cuda import types
from numba.cuda.extending import intrinsic, lower_builtin

from . import keys, seams, tables
from .define import Function, TypingError, bind, implements, method, typing
from .seams import around, instead, numba_ir
from .tables import Set, empty_like, find, key_at, key_of, last, remove_at


@instead(seams.typeinfer.BuildSetConstraint, "container_type")
def _type_display(constraint: Any, item: Any) -> Any:
    if item.is_precise():
        keys.check(types.unliteral(item))
    return Set(item)


@around(seams.Interpreter, "store")
def _store(stock: Function, interpreter: Any, value: Any, *args: Any, **kwargs: Any) -> Any:
    """Python makes a display of constants into a frozenset, which is only searched or copied."""
    if isinstance(value, numba_ir.Const) and isinstance(value.value, frozenset):
        value = numba_ir.Const(tuple(sorted(value.value, key=repr)), value.loc)
    return stock(interpreter, value, *args, **kwargs)


@instead(seams.TraceRunner, "op_SET_ADD")
def _add_in_comprehension(runner: Any, state: Any, instruction: Any) -> None:
    """numba-cuda takes the loop's iterator for the set."""
    value, target = state.pop(), state.peek(instruction.arg)
    temporaries = {"addvar": state.make_temp(), "res": state.make_temp()}
    state.append(instruction, value=value, target=target, **temporaries)


@instead(seams.CUDATargetContext, "build_set")
def _display(context: Any, builder: Any, type_: Any, items: Any) -> Any:
    return tables.build(context, builder, type_, [[item] for item in reversed(items)])


@typing(set)
def _type_empty(context: Any) -> Any:
    return Set()()


lower_builtin(set)(tables.lower_new)


@implements(set, types.IterableType)
def _from_items(items: Any) -> Any:
    result = set()
    result.update(items)
    return result


def _adding(context: Any, owner: Any, item: Any) -> Any:
    keys.check(keys.stored(item))
    return context.unify_pairs(owner, Set(item))


def _updating(context: Any, owner: Any, items: Any) -> Any:
    if not isinstance(items, types.IterableType):
        raise TypingError(f"a set is updated from an iterable of one type, not from {items}")
    return _adding(context, owner, items.iterator_type.yield_type)


@intrinsic
def _add(context: Any, owner: Any, item: Any) -> Any:
    return types.none(owner, key_of(context, owner, item)), tables.lower_insert


bind(Set, "add", _add, _adding)


@method(Set, "update", _updating)
def _update(owner: Any, items: Any) -> None:
    for item in items:
        _add(owner, item)


@method(Set, "discard")
def _discard(owner: Any, item: Any) -> None:
    index = find(owner, item)
    if index >= 0:
        remove_at(owner, index)


@method(Set, "remove")
def _remove(owner: Any, item: Any) -> None:
    index = find(owner, item)
    if index < 0:
        raise KeyError("set.remove(): no such item")
    remove_at(owner, index)


@method(Set, "pop")
def _pop(owner: Any) -> Any:
    index = last(owner)
    if index < 0:
        raise KeyError("pop from an empty set")
    item = key_at(owner, index)
    remove_at(owner, index)
    return item


@method(Set, "copy")
def _copy(owner: Any) -> Any:
    result = empty_like(owner)
    _update(result, owner)
    return result


@implements(operator.or_, Set, Set)
@method(Set, "union")
def _union(owner: Any, other: Any) -> Any:
    result = _copy(owner)
    _update(result, other)
    return result


@implements(operator.and_, Set, Set)
@method(Set, "intersection")
def _intersection(owner: Any, other: Any) -> Any:
    result = empty_like(owner)
    for item in other:
        if item in owner:
            _add(result, item)
    return result


@implements(operator.sub, Set, Set)
@method(Set, "difference")
def _difference(owner: Any, other: Any) -> Any:
    result = _copy(owner)
    for item in other:
        _discard(result, item)
    return result


@implements(operator.xor, Set, Set)
@method(Set, "symmetric_difference")
def _symmetric_difference(owner: Any, other: Any) -> Any:
    result = _difference(owner, other)
    for item in other:
        if item not in owner:
            _add(result, item)
    return result


def _in_place(name: str, operation: Any, compute: Function) -> None:
    """The result is computed apart, since `other` may be the set itself."""

    @method(Set, f"{name}_update")
    def update(owner: Any, other: Any) -> None:
        result = compute(owner, other)
        owner.clear()
        _update(owner, result)

    @implements(operation, Set, Set)
    def operate(owner: Any, other: Any) -> Any:
        update(owner, other)
        return owner


_in_place("intersection", operator.iand, _intersection)
_in_place("difference", operator.isub, _difference)
_in_place("symmetric_difference", operator.ixor, _symmetric_difference)


@implements(operator.ior, Set, Set)
def _unite(owner: Any, other: Any) -> Any:
    _update(owner, other)
    return owner


@method(Set, "isdisjoint")
def _isdisjoint(owner: Any, other: Any) -> Any:
    for item in other:  # noqa: SIM110
        if item in owner:
            return False
    return True


@implements(operator.ge, Set, Set)
@method(Set, "issuperset")
def _issuperset(owner: Any, other: Any) -> Any:
    for item in other:  # noqa: SIM110
        if item not in owner:
            return False
    return True


@implements(operator.le, Set, Set)
@method(Set, "issubset")
def _issubset(owner: Any, other: Any) -> Any:
    return len(_intersection(owner, other)) == len(owner)


implements(operator.eq, Set, Set)(lambda a, b: len(a) == len(b) and _issuperset(a, b))
implements(operator.ne, Set, Set)(lambda a, b: len(a) != len(b) or not _issuperset(a, b))
implements(operator.gt, Set, Set)(lambda a, b: len(a) > len(b) and _issuperset(a, b))
implements(operator.lt, Set, Set)(lambda a, b: len(a) < len(b) and _issuperset(b, a))
