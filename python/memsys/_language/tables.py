"""What dicts and sets share: their types, `len`, `in`, iteration and the steps of their methods."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.cuda import cgutils, types
from numba.cuda.extending import intrinsic, lower_builtin, register_model
from numba.cuda.models import StructModel

from . import keys, table
from .define import WORD, bind, call, fail, fitted, typing
from .seams import imputils
from .table import KEY, LIVE, USED, VALUE, block_of


class Table(types.IterableType):
    """`fields` has the type of a key, and for a dict that of a value."""

    mutable = True
    fields: tuple[Any, ...]

    @property
    def key(self) -> Any:
        return self.fields

    @property
    def iterator_type(self) -> Any:
        return Cursor(self, (KEY,))

    def is_precise(self) -> bool:
        return all(field.is_precise() for field in self.fields)

    def __unliteral__(self) -> Any:
        return self

    def __repr__(self) -> str:
        return str(self.name)


class Dict(Table, types.DictType):
    # numba's constructor refuses lists and sets as values.
    def __init__(self, key: Any = types.undefined, value: Any = types.undefined) -> None:
        self.fields = self.key_type, self.value_type = keys.stored(key), types.unliteral(value)
        types.InitialValue.__init__(self, None)
        types.Type.__init__(self, f"dict({self.key_type}, {self.value_type})")

    @classmethod
    def refine(cls, key: Any, value: Any) -> Any:
        return cls(key, value)

    def unify(self, context: Any, other: Any) -> Any:
        if not isinstance(other, Dict) or other.is_precise():
            return None
        if self.is_precise():
            return self
        fields = list(map(context.unify_pairs, self.fields, other.fields))
        return None if None in fields else Dict(*fields)


class Set(Table, types.Set):
    def __init__(self, item: Any = types.undefined) -> None:
        self.dtype, self.reflected = keys.stored(item), False
        self.fields = (self.dtype,)
        types.Type.__init__(self, f"set({self.dtype})")

    def unify(self, context: Any, other: Any) -> Any:
        item = context.unify_pairs(self.dtype, other.dtype) if isinstance(other, Set) else None
        return None if item is None else Set(item)


class Cursor(types.SimpleIteratorType):
    """Yields one field of each entry, or a tuple of both."""

    def __init__(self, owner: Table, which: tuple[int, ...]) -> None:
        self.owner, self.which = owner, which
        item = owner.fields[which[0] - 1] if len(which) == 1 else types.Tuple(owner.fields)
        super().__init__(f"iter({owner}, {which})", item)

    def is_precise(self) -> bool:
        return self.owner.is_precise()

    def unify(self, context: Any, other: Any) -> Any:
        if isinstance(other, Cursor) and other.which == self.which:
            owner = context.unify_pairs(self.owner, other.owner)
            return None if owner is None else Cursor(owner, self.which)
        return None


class View(types.SimpleIterableType):
    """The keys, values or items of a dict."""

    def __init__(self, owner: Table, which: tuple[int, ...]) -> None:
        self.owner, self.which = owner, which
        super().__init__(f"view({owner}, {which})", Cursor(owner, which))


@register_model(Dict)
@register_model(Set)
@register_model(View)
class _Model(StructModel):
    def __init__(self, manager: Any, type_: Any) -> None:
        super().__init__(manager, type_, [("meminfo", types.MemInfoPointer(types.voidptr))])


@register_model(Cursor)
class _CursorModel(StructModel):
    def __init__(self, manager: Any, type_: Any) -> None:
        members = [
            ("meminfo", types.MemInfoPointer(types.voidptr)),
            ("index", types.EphemeralPointer(types.intp)),
            ("size", types.intp),
        ]
        super().__init__(manager, type_, members)


def _owner(type_: Any) -> Any:
    return getattr(type_, "owner", type_)


def key_of(context: Any, owner: Table, key: Any) -> Any:
    """The type in which a key is passed. An item of an array of strings is left to `_as_stored`."""
    wanted = fitted(context, keys.stored(key), owner.fields[0], f"a key of {owner}")
    return key if isinstance(key, types.UnicodeCharSeq) else wanted


@contextmanager
def _as_stored(context: Any, builder: Any, type_: Any, key: Any) -> Iterator[Any]:
    """Making a string allocates, and numba never releases the result of a cast."""
    if not isinstance(type_, types.UnicodeCharSeq):
        yield key
        return
    string = call(context, builder, str, [type_], [key])
    yield string
    context.nrt.decref(builder, types.unicode_type, string)


def build(context: Any, builder: Any, type_: Table, entries: Any) -> Any:
    result = table.new(context, builder, type_, len(entries))
    for fields in entries:
        table.insert(context, builder, type_, result, *fields)
    return result


@typing(len)
def _type_len(context: Any, owner: Any) -> Any:
    return types.intp(owner) if isinstance(owner, Table | View) else None


@lower_builtin(len, Dict)
@lower_builtin(len, Set)
@lower_builtin(len, View)
def _len(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return block_of(context, builder, _owner(signature.args[0]), args[0]).count(LIVE)


@typing(bool)
@typing(operator.truth)
@typing(operator.not_)
def _type_truth(context: Any, owner: Any) -> Any:
    return types.boolean(owner) if isinstance(owner, Table | View) else None


def _is_filled(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.is_not_null(builder, _len(context, builder, signature, args))


def _is_empty(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.not_(_is_filled(context, builder, signature, args))


for _class in Dict, Set, View:
    lower_builtin(bool, _class)(_is_filled)
    lower_builtin(operator.truth, _class)(_is_filled)
    lower_builtin(operator.not_, _class)(_is_empty)


@typing(operator.contains)
def _type_contains(context: Any, owner: Any, key: Any) -> Any:
    if isinstance(owner, Table) or (isinstance(owner, View) and owner.which == (KEY,)):
        return types.boolean(owner, key_of(context, _owner(owner), key))
    return None


def lower_find(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    block = block_of(context, builder, _owner(signature.args[0]), args[0])
    with _as_stored(context, builder, signature.args[1], args[1]) as key:
        return block.find(key, block.hash_of(key))


@lower_builtin(operator.contains, Dict, types.Any)
@lower_builtin(operator.contains, Set, types.Any)
@lower_builtin(operator.contains, View, types.Any)
def _contains(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.icmp_signed(">=", lower_find(context, builder, signature, args), WORD(0))


@lower_builtin("getiter", Dict)
@lower_builtin("getiter", Set)
@lower_builtin("getiter", View)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = cgutils.alloca_once_value(builder, WORD(0))
    members = builder.extract_value(args[0], 0), index, _len(context, builder, signature, args)
    cursor = cgutils.make_anonymous_struct(builder, members)
    return imputils.impl_ret_borrowed(context, builder, signature.return_type, cursor)


@lower_builtin("iternext", Cursor)
@imputils.iternext_impl(imputils.RefType.BORROWED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    type_ = signature.args[0]
    cursor = context.make_helper(builder, type_, args[0])
    block = block_of(context, builder, type_.owner, args[0])
    has_changed = builder.icmp_signed("!=", block.count(LIVE), cursor.size)
    fail(context, builder, has_changed, RuntimeError, "dict or set changed size during iteration")
    result.set_exhausted()
    with cgutils.for_range(builder, block.count(USED), start=builder.load(cursor.index)) as loop:
        builder.store(builder.add(loop.index, WORD(1)), cursor.index)
        with builder.if_then(block.is_live(loop.index)):
            fields = [block.get(loop.index, which) for which in type_.which]
            if len(fields) > 1:
                fields = [context.make_tuple(builder, type_.yield_type, fields)]
            result.set_valid()
            result.yield_(fields[0])
            loop.do_break()


# The steps. An index is that of a live entry.


@intrinsic
def find(context: Any, owner: Any, key: Any) -> Any:
    """The index of the key's entry, or -1."""
    return types.intp(owner, key_of(context, owner, key)), lower_find


@intrinsic
def last(context: Any, owner: Any) -> Any:
    """The index of the newest entry, or -1."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(block_of(context, builder, owner, args[0]).count(USED), WORD(1))

    return types.intp(owner), lower


def _reader(owner: Any, which: int) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        field = block_of(context, builder, owner, args[0]).get(args[1], which)
        return imputils.impl_ret_borrowed(context, builder, signature.return_type, field)

    return owner.fields[which - 1](owner, types.intp), lower


@intrinsic
def key_at(context: Any, owner: Any, index: Any) -> Any:
    return _reader(owner, KEY)


@intrinsic
def value_at(context: Any, owner: Any, index: Any) -> Any:
    return _reader(owner, VALUE)


@intrinsic
def remove_at(context: Any, owner: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        block_of(context, builder, owner, args[0]).remove(args[1])

    return types.none(owner, types.intp), lower


@intrinsic
def empty_like(context: Any, owner: Any) -> Any:
    return owner(owner), lambda context, builder, signature, args: table.new(
        context, builder, owner
    )


@intrinsic
def _clear(context: Any, owner: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        block_of(context, builder, owner, args[0]).clear()

    return types.none(owner), lower


def lower_insert(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    with _as_stored(context, builder, signature.args[1], args[1]) as key:
        table.insert(context, builder, signature.args[0], args[0], key, *args[2:])
    return context.get_dummy_value()


def lower_new(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return table.new(context, builder, signature.return_type)


bind(Dict, "clear", _clear)
bind(Set, "clear", _clear)
