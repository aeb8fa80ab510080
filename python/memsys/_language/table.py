"""The hash table of dicts and sets, as LLVM code. Beside its MemInfo, it is one block:

    live, used, capacity | entries[capacity] | slots[2 * capacity]

Entries are appended, which keeps the order of insertion. Each is a hash, a key and a value. A slot
is 0, or 1 + the index of an entry, and is found by linear probing. Removing an entry inverts its
hash and leaves its slot, until the table is rebuilt because `used` has reached `capacity`. So at
least half the slots are always 0, which ends every probe.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils

from .._numba_unwind import is_counted
from . import keys
from .define import WORD, Function, fail, subroutine

_SLOT = ir.IntType(32)
_BYTES = cgutils.voidptr_t
_SMALLEST, _LARGEST = 8, 1 << 30
LIVE, USED, _CAPACITY = range(3)
_HASH, KEY, VALUE = range(3)


class Block:
    """A table's block. It is stale once an entry has been added."""

    def __init__(self, context: Any, builder: Any, type_: Any, data: Any) -> None:
        self.context, self.builder, self.type, self.data = context, builder, type_, data
        self.entry = _entry_type(context, type_)

    def count(self, which: int) -> Any:
        return self.builder.load(self._word(which))

    def _word(self, which: int) -> Any:
        return self.builder.gep(self.builder.bitcast(self.data, WORD.as_pointer()), [WORD(which)])

    def _add(self, which: int, amount: int) -> None:
        self.builder.store(self.builder.add(self.count(which), WORD(amount)), self._word(which))

    def _entry(self, index: Any) -> Any:
        return self.builder.gep(
            self.builder.bitcast(self._word(3), self.entry.as_pointer()), [index]
        )

    def _field(self, index: Any, which: int) -> Any:
        return cgutils.gep_inbounds(self.builder, self._entry(index), 0, which)

    def _hash(self, index: Any) -> Any:
        return self.builder.load(self._field(index, _HASH))

    def is_live(self, index: Any) -> Any:
        return self.builder.icmp_signed(">=", self._hash(index), WORD(0))

    def get(self, index: Any, which: int) -> Any:
        """A borrowed key or value."""
        type_ = self.type.fields[which - 1]
        return self.context.unpack_value(self.builder, type_, self._field(index, which))

    def put(self, index: Any, which: int, value: Any) -> None:
        type_ = self.type.fields[which - 1]
        self.context.nrt.incref(self.builder, type_, value)
        self.context.pack_value(self.builder, type_, value, self._field(index, which))

    def _release(self, index: Any) -> None:
        for which, type_ in enumerate(self.type.fields, KEY):
            self.context.nrt.decref(self.builder, type_, self.get(index, which))

    @contextmanager
    def _live_entries(self) -> Iterator[Any]:
        builder = self.builder
        with cgutils.for_range(builder, self.count(USED)) as loop:  # noqa: SIM117
            with builder.if_then(self.is_live(loop.index)):
                yield loop.index

    def _probe(self, hash_: Any, accepts: Function | None = None) -> Any:
        """The first slot for this hash that is empty, or whose entry's index is accepted."""
        builder, capacity = self.builder, self.count(_CAPACITY)
        slots = builder.bitcast(self._entry(capacity), _SLOT.as_pointer())
        size = builder.shl(capacity, WORD(1))
        found = cgutils.alloca_once(builder, slots.type)
        with cgutils.for_range(builder, size) as loop:
            at = builder.and_(builder.add(hash_, loop.index), builder.sub(size, WORD(1)))
            builder.store(builder.gep(slots, [at]), found)
            index = self._index_in(builder.load(found))
            with builder.if_then(builder.icmp_signed("<", index, WORD(0))):
                loop.do_break()
            if accepts:
                with builder.if_then(accepts(index)):
                    loop.do_break()
        return builder.load(found)

    def _index_in(self, slot: Any) -> Any:
        return self.builder.sub(self.builder.zext(self.builder.load(slot), WORD), WORD(1))

    def _append(self, hash_: Any) -> Any:
        """The index of a new entry, for which there must be room."""
        index = self.count(USED)
        self.builder.store(hash_, self._field(index, _HASH))
        self._add(USED, 1)
        self._add(LIVE, 1)
        self.builder.store(self.builder.trunc(self.count(USED), _SLOT), self._probe(hash_))
        return index

    def _format(self, capacity: Any) -> None:
        for which, value in (LIVE, WORD(0)), (USED, WORD(0)), (_CAPACITY, capacity):
            self.builder.store(value, self._word(which))
        pairs = self.builder.bitcast(self._entry(capacity), WORD.as_pointer())
        with cgutils.for_range(self.builder, capacity) as loop:
            self.builder.store(WORD(0), self.builder.gep(pairs, [loop.index]))

    def find(self, key: Any, hash_: Any) -> Any:
        """The index of the key's entry, or -1."""

        def body(builder: Any, data: Any, key: Any, hash_: Any) -> None:
            block = Block(self.context, builder, self.type, data)

            def accepts(index: Any) -> Any:
                same = cgutils.alloca_once_value(builder, cgutils.false_bit)
                with builder.if_then(builder.icmp_signed("==", block._hash(index), hash_)):
                    pair = block.get(index, KEY), key
                    builder.store(keys.are_equal(self.context, builder, key_type, *pair), same)
                return builder.load(same)

            builder.ret(block._index_in(block._probe(hash_, accepts)))

        key_type = self.type.fields[0]
        return _call(self, "find", WORD, body, self.data, key, hash_)

    def hash_of(self, key: Any) -> Any:
        def body(builder: Any, key: Any) -> None:
            builder.ret(keys.hash_of(self.context, builder, self.type.fields[0], key))

        return _call(self, "hash", WORD, body, key)

    def remove(self, index: Any) -> None:
        """Afterwards the last used entry is live, so that `popitem` finds it at once."""

        def body(builder: Any, data: Any, index: Any) -> None:
            block = Block(self.context, builder, self.type, data)
            builder.store(builder.not_(block._hash(index)), block._field(index, _HASH))
            block._add(LIVE, -1)
            block._release(index)
            with cgutils.for_range(builder, block.count(USED)) as loop:
                last = builder.sub(block.count(USED), WORD(1))
                with builder.if_then(block.is_live(last)):
                    loop.do_break()
                # No other entry has probed past the newest one's slot.
                hash_ = builder.not_(block._hash(last))
                slot = block._probe(hash_, lambda index: builder.icmp_signed("==", index, last))
                builder.store(_SLOT(0), slot)
                block._add(USED, -1)
            builder.ret_void()

        _call(self, "remove", ir.VoidType(), body, self.data, index)

    def clear(self) -> None:
        with self._live_entries() as index:
            self._release(index)
        self._format(self.count(_CAPACITY))


def _entry_type(context: Any, type_: Any) -> Any:
    return ir.LiteralStructType([WORD, *map(context.get_data_type, type_.fields)])


def _call(block: Block, name: str, result: Any, body: Function, *args: Any) -> Any:
    signature = ir.FunctionType(result, [each.type for each in args])
    key = block.type.fields, block.entry
    return block.builder.call(subroutine(block.builder.module, name, key, signature, body), args)


def _size(context: Any, builder: Any, type_: Any, capacity: Any) -> Any:
    each = context.get_abi_sizeof(_entry_type(context, type_)) + 8
    return builder.add(builder.mul(capacity, WORD(each)), WORD(24))


def block_of(context: Any, builder: Any, type_: Any, table: Any) -> Block:
    """`table` is any value whose first member is the table's MemInfo."""
    data = context.nrt.meminfo_data(builder, builder.extract_value(table, 0))
    return Block(context, builder, type_, data)


def new(context: Any, builder: Any, type_: Any, room: int = 0) -> Any:
    """Adding its first `room` entries cannot fail."""
    keys.check(type_.fields[0])
    capacity = WORD(max(_SMALLEST, 1 << (room - 1).bit_length()))

    def drop(builder: Any, data: Any) -> None:
        block = Block(context, builder, type_, data)
        with block._live_entries() as index:
            block._release(index)
        builder.ret_void()

    size = _size(context, builder, type_, capacity)
    if any(is_counted(context, field) for field in type_.fields):
        key, signature = (type_.fields, _entry_type(context, type_)), (ir.VoidType(), [_BYTES])
        function = subroutine(builder.module, "drop_table", key, ir.FunctionType(*signature), drop)
        meminfo = context.nrt.meminfo_new_varsize_dtor(builder, size, function.bitcast(_BYTES))
    else:
        meminfo = context.nrt.meminfo_new_varsize(builder, size)
    table = cgutils.make_anonymous_struct(builder, [meminfo])
    block_of(context, builder, type_, table)._format(capacity)
    return table


def _rebuild(context: Any, builder: Any, type_: Any, table: Any) -> None:
    """Returns from its function whether the table now has room. If not, it is as it was."""
    meminfo, old = builder.extract_value(table, 0), block_of(context, builder, type_, table)
    capacity = old.count(_CAPACITY)
    is_crowded = builder.icmp_signed(">", builder.shl(old.count(LIVE), WORD(1)), capacity)
    capacity = builder.shl(capacity, builder.zext(is_crowded, WORD))
    with builder.if_then(builder.icmp_signed(">", capacity, WORD(_LARGEST))):
        builder.ret(_SLOT(0))
    size = _size(context, builder, type_, capacity)
    data = context.nrt.meminfo_varsize_alloc_unchecked(builder, meminfo, size)
    with builder.if_then(cgutils.is_null(builder, data)):
        builder.ret(_SLOT(0))
    block = Block(context, builder, type_, data)
    block._format(capacity)
    with old._live_entries() as index:
        builder.store(
            builder.load(old._entry(index)), block._entry(block._append(old._hash(index)))
        )
    context.nrt.meminfo_varsize_free(builder, meminfo, old.data)
    builder.ret(_SLOT(1))


def insert(context: Any, builder: Any, type_: Any, table: Any, *fields: Any) -> None:
    """Adds a key, with its value in a dict. An entry that is there keeps its key and its place."""

    def rebuild(builder: Any, table: Any) -> None:
        _rebuild(context, builder, type_, table)

    def body(builder: Any, table: Any, *fields: Any) -> None:
        block = block_of(context, builder, type_, table)
        hash_ = block.hash_of(fields[0])
        index = block.find(fields[0], hash_)
        with builder.if_then(builder.icmp_signed(">=", index, WORD(0))):
            if len(fields) > 1:
                old = block.get(index, VALUE)
                block.put(index, VALUE, fields[1])
                context.nrt.decref(builder, type_.fields[1], old)
            builder.ret(_SLOT(1))
        is_full = builder.icmp_signed("==", block.count(USED), block.count(_CAPACITY))
        with builder.if_then(is_full, likely=False):  # noqa: SIM117
            with builder.if_then(
                cgutils.is_null(builder, _call(block, "grow", _SLOT, rebuild, table))
            ):
                builder.ret(_SLOT(0))
        block = block_of(context, builder, type_, table)
        index = block._append(hash_)
        for which, value in enumerate(fields, KEY):
            block.put(index, which, value)
        builder.ret(_SLOT(1))

    done = _call(Block(context, builder, type_, None), "insert", _SLOT, body, table, *fields)
    fail(context, builder, cgutils.is_null(builder, done), MemoryError, "cannot grow the table")
