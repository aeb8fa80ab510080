"""Dicts. They keep the order of insertion, and take their types from the first item stored."""

import operator
from typing import Any

from numba.cuda import types
from numba.cuda.extending import intrinsic, lower_builtin

from . import keys, seams, tables
from .define import (
    WORD,
    TypingError,
    bind,
    fail,
    fitted,
    implements,
    is_omitted,
    method,
    overload,
    overload_method,
    typing,
)
from .seams import imputils, instead
from .table import KEY, VALUE, block_of
from .tables import Dict, View, empty_like, find, key_at, key_of, last, remove_at, value_at


@instead(seams.typeinfer.BuildMapConstraint, "__call__")
def _type_display(constraint: Any, solver: Any) -> None:
    """As on the CPU, constant strings that lead to values of unlike types make a fixed record."""
    context, known = solver.context, solver.typevars
    if not all(known[each.name].defined for pair in constraint.items for each in pair):
        return
    names, values = ([known[pair[at].name].getone() for pair in constraint.items] for at in (0, 1))
    if not names:
        type_ = Dict()
    else:
        key = context.unify_types(*map(types.unliteral, names))
        value = context.unify_types(*map(types.unliteral, values))
        is_record = all(isinstance(name, types.StringLiteral) for name in names)
        if is_record and value != types.unliteral(values[0]):
            fields = dict(zip(names, values, strict=True))
            type_ = types.LiteralStrKeyDict(fields, constraint.value_indexes)
        elif key is None or value is None:
            raise TypingError("a dict needs one type for its keys and one for its values")
        else:
            keys.check(key)
            type_ = Dict(key, value)
    # The types of the items can widen as inference goes on.
    target = known[constraint.target]
    if names and isinstance(target.type, Dict) and isinstance(type_, Dict):
        target.type = type_
    solver.add_type(constraint.target, type_, loc=constraint.loc)


@instead(seams.CUDATargetContext, "build_map")
def _display(context: Any, builder: Any, type_: Any, item_types: Any, items: Any) -> Any:
    pairs = list(zip(items, item_types, strict=True))
    if isinstance(type_, types.LiteralStrKeyDict):
        values = [
            context.cast(builder, item[1], given[1], wanted)
            for (item, given), wanted in zip(pairs, type_.types, strict=True)
        ]
        record = context.make_tuple(builder, type_, values)
        return imputils.impl_ret_borrowed(context, builder, type_, record)
    entries = [
        [context.cast(builder, *each) for each in zip(item, given, type_.fields, strict=True)]
        for item, given in pairs
    ]
    return tables.build(context, builder, type_, entries)


@typing(dict)
def _type_empty(context: Any) -> Any:
    return Dict()()


lower_builtin(dict)(tables.lower_new)


def _pair_type(source: Any) -> Any:
    if isinstance(source, Dict):
        return source.fields
    item = source.iterator_type.yield_type if isinstance(source, types.IterableType) else None
    if not isinstance(item, types.BaseTuple) or len(item) != 2:
        raise TypingError(f"a dict is filled from a dict or from pairs, not from {source}")
    return item


@overload(dict)
def _from_pairs(source: Any) -> Any:
    _pair_type(source)

    def fill(source: Any) -> Any:
        result = {}
        result.update(source)
        return result

    return fill


def _storing(context: Any, owner: Any, key: Any = None, value: Any = None) -> Any:
    """The type of a dict once an item has been stored in it."""
    if owner.is_precise() or value is None:
        return owner
    keys.check(keys.stored(key))
    return Dict(key, value)


@typing(operator.setitem)
def _type_setitem(context: Any, owner: Any, key: Any, value: Any) -> Any:
    if not isinstance(owner, Dict):
        return None
    if not value.is_precise():
        raise TypingError(f"the type of this empty container is unknown: {value}")
    owner = _storing(context, owner, key, value)
    value = fitted(context, value, owner.value_type, f"a value of {owner}")
    return types.none(owner, key_of(context, owner, key), value)


lower_builtin(operator.setitem, Dict, types.Any, types.Any)(tables.lower_insert)


@intrinsic
def _setitem(context: Any, owner: Any, key: Any, value: Any) -> Any:
    return _type_setitem(context, owner, key, value), tables.lower_insert


bind(Dict, "__setitem__", _setitem, _storing)


@typing(operator.getitem)
def _type_getitem(context: Any, owner: Any, key: Any) -> Any:
    return owner.value_type(owner, key_of(context, owner, key)) if isinstance(owner, Dict) else None


@lower_builtin(operator.getitem, Dict, types.Any)
def _getitem(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = tables.lower_find(context, builder, signature, args)
    fail(context, builder, builder.icmp_signed("<", index, WORD(0)), KeyError, "no such key")
    value = block_of(context, builder, signature.args[0], args[0]).get(index, VALUE)
    return imputils.impl_ret_borrowed(context, builder, signature.return_type, value)


@implements(operator.delitem, Dict, types.Type)
def _delitem(owner: Any, key: Any) -> None:
    index = find(owner, key)
    if index < 0:
        raise KeyError("no such key")
    remove_at(owner, index)


def _getting(context: Any, owner: Any, key: Any, default: Any = None) -> Any:
    """In `d[k] = d.get(k, 0) + x`, the default lets the store give the dict its type."""
    if owner.is_precise() or default is None:
        return owner
    return seams.templates.signature(default, key, default, recvr=owner)


@method(Dict, "get", _getting)
def _get(owner: Any, key: Any, default: Any = None) -> Any:
    index = find(owner, key)
    if index < 0:
        return default
    return value_at(owner, index)


@method(Dict, "setdefault", _storing)
def _setdefault(owner: Any, key: Any, default: Any) -> Any:
    index = find(owner, key)
    if index < 0:
        owner[key] = default
        index = last(owner)
    return value_at(owner, index)


@overload_method(Dict, "pop")
def _pop(owner: Any, key: Any, default: Any = None) -> Any:
    def or_raise(owner: Any, key: Any, default: Any = None) -> Any:
        index = find(owner, key)
        if index < 0:
            raise KeyError("no such key")
        value = value_at(owner, index)
        remove_at(owner, index)
        return value

    def or_default(owner: Any, key: Any, default: Any = None) -> Any:
        index = find(owner, key)
        if index < 0:
            return default
        value = value_at(owner, index)
        remove_at(owner, index)
        return value

    return or_raise if is_omitted(default) else or_default


@method(Dict, "popitem")
def _popitem(owner: Any) -> Any:
    index = last(owner)
    if index < 0:
        raise KeyError("popitem(): dictionary is empty")
    item = key_at(owner, index), value_at(owner, index)
    remove_at(owner, index)
    return item


def _updating(context: Any, owner: Any, source: Any) -> Any:
    return _storing(context, owner, *_pair_type(source))


@overload_method(Dict, "update", _updating)
def _update(owner: Any, source: Any) -> Any:
    def from_dict(owner: Any, source: Any) -> None:
        for key, value in source.items():
            owner[key] = value

    def from_pairs(owner: Any, source: Any) -> None:
        for key, value in source:
            owner[key] = value

    return from_dict if isinstance(source, Dict) else from_pairs


@method(Dict, "copy")
def _copy(owner: Any) -> Any:
    result = empty_like(owner)
    result.update(owner)
    return result


def _view(*which: int) -> Any:
    @intrinsic
    def view(context: Any, owner: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return imputils.impl_ret_borrowed(context, builder, owner, args[0])

        return View(owner, which)(owner), lower

    return view


bind(Dict, "keys", _view(KEY))
bind(Dict, "values", _view(VALUE))
bind(Dict, "items", _view(KEY, VALUE))


@implements(operator.eq, Dict, Dict)
def _equal(first: Any, second: Any) -> Any:
    for key, value in first.items():
        index = find(second, key)
        if index < 0 or value_at(second, index) != value:
            return False
    return len(first) == len(second)


@implements(operator.ne, Dict, Dict)
def _unequal(first: Any, second: Any) -> Any:
    return not first == second  # noqa: SIM201
