"""Leaves out the changes of reference counts that cannot matter.

On a GPU each is an atomic operation, and numba-cuda has no pass to prune them. Two kinds go:

- A variable *borrows* if it only ever names part of something that outlives it: an argument, or a
  variable that lives on wherever it is used. It is never counted.
- A copy of a variable that dies at once *moves* its reference.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from numba.cuda import types

from .._numba_patch import is_kernel
from .._numba_unwind import is_counted
from . import seams, switch
from .define import Function
from .seams import around, numba_ir
from .statements import closure, is_basic, keeps_containers, names_used
from .tables import Table, View

_ITERABLES = types.List | types.UnicodeType | Table | View
# Stands among the lenders of a list's item, and goes when any list may change.
_ITEMS = "<items>"


def _is_plain_cast(source: Any, target: Any) -> bool:
    alike = (
        isinstance(source, each) and isinstance(target, each) for each in (types.Array, types.List)
    )
    return bool(source == target) or any(alike)


def _name_let_go(statement: Any) -> str:
    """The variable whose value the statement ends, or ""."""
    if isinstance(statement, numba_ir.Assign):
        return str(statement.target.name)
    return statement.value if isinstance(statement, numba_ir.Del) else ""


class _Plan:
    def __init__(self, lower: Any) -> None:
        self.lower, self.type_of = lower, lower.typeof
        self.bodies = [block.body for block in lower.blocks.values()]
        self.definitions: dict[str, list[Any]] = {}
        for body in self.bodies:
            for each in body:
                if isinstance(each, numba_ir.Assign) and self.is_counted(each.target.name):
                    self.definitions.setdefault(each.target.name, []).append(each)
        self.guarded = (lower.metadata or {}).get("memsys_guarded", ())
        self.borrowers = self._borrowers()
        # The statements, by id, that hand a reference on and that let go of it.
        self.moves: set[int] = set()
        for body in self.bodies:
            self.moves.update(map(id, self._moves_within(body)))

    def is_counted(self, name: str) -> bool:
        return is_counted(self.lower.context, self.type_of(name))

    def _copied(self, statement: Any) -> Any:
        """The variable whose references are exactly those of the statement's result, or None."""
        value, result = statement.value, self.type_of(statement.target.name)
        if getattr(value, "op", None) == "getattr" and isinstance(result, types.BoundFunction):
            value, result = value.value, result.this
        elif getattr(value, "op", None) == "cast":
            value = value.value
        is_copy = isinstance(value, numba_ir.Var)
        return value if is_copy and _is_plain_cast(self.type_of(value.name), result) else None

    def _is_part(self, value: Any, result: Any) -> bool:
        """Whether an expression gives part of its operands, and does nothing but count it."""
        if value.op == "build_tuple":
            return all(map(_is_plain_cast, (self.type_of(x.name) for x in value.items), result))
        if value.op not in (
            "getitem",
            "static_getitem",
            "getiter",
            "iternext",
            "pair_first",
            "exhaust_iter",
        ):
            return False
        source, signature = self.type_of(value.value.name), self.lower.fndesc.calltypes.get(value)
        if value.op == "pair_first":
            return bool(source.first_type == result)
        if isinstance(source, types.BaseTuple):
            is_item = value.op == "static_getitem" and isinstance(value.index, int)
            return bool(source[value.index] == result if is_item else value.op == "exhaust_iter")
        if signature is None or not _is_plain_cast(signature.return_type, result):
            return False
        if value.op == "getiter":
            return type(source) is types.Array or isinstance(source, _ITERABLES)
        if value.op == "iternext":
            return isinstance(source, types.ArrayIterator)
        return type(source) is types.Array and is_basic(signature.args[1])

    def _is_item_of_list(self, value: Any, result: Any) -> bool:
        if getattr(value, "op", None) not in ("getitem", "static_getitem", "iternext"):
            return False
        source, signature = self.type_of(value.value.name), self.lower.fndesc.calltypes.get(value)
        if signature is None or not _is_plain_cast(signature.return_type, result):
            return False
        if value.op == "iternext":
            return isinstance(source, types.ListIter)
        return type(source) is types.List and isinstance(signature.args[1], types.Integer)

    def _lenders(self, statement: Any) -> set[str] | None:
        """The variables that keep the statement's result alive, or None if it must be counted."""
        value, result = statement.value, self.type_of(statement.target.name)
        if isinstance(value, numba_ir.Arg):
            return set() if _is_plain_cast(self.type_of(f"arg.{value.name}"), result) else None
        # The result of a cast is returned.
        if getattr(value, "op", None) == "cast":
            return None
        if switch.is_optimizing and self._is_item_of_list(value, result):
            return {value.value.name, _ITEMS}
        if self._copied(statement) or (
            isinstance(value, numba_ir.Expr) and self._is_part(value, result)
        ):
            operands = [value] if isinstance(value, numba_ir.Var) else value.list_vars()
            return {each.name for each in operands if self.is_counted(each.name)}
        return None

    def _borrowers(self) -> set[str]:
        lenders: dict[str, set[str]] = {}
        for name, statements in self.definitions.items():
            each = list(map(self._lenders, statements))
            if all(x is not None for x in each):
                lenders[name] = {lender for x in each for lender in x or ()}
        while late := self._used_too_late(lenders) & lenders.keys():
            # One that counts its references may be all that those which borrow from it need.
            first = {name for name in late if late.isdisjoint(lenders[name] - {name})}
            lenders = {name: x for name, x in lenders.items() if name not in (first or late)}
        return set(lenders)

    def _used_too_late(self, lenders: dict[str, set[str]]) -> set[str]:
        """Those that some path uses after what they borrowed from may have gone."""
        borrowing: dict[str, set[str]] = defaultdict(set)
        for name in lenders:
            for owner in closure(name, lenders) - lenders.keys():
                borrowing[owner].add(name)
        blocks, late = self.lower.blocks, set[str]()
        on_entry: dict[int, set[str]] = {min(blocks): set()}
        waiting = set(on_entry)
        while waiting:
            waiting.remove(label := min(waiting))
            stale = set(on_entry[label])
            for statement in blocks[label].body:
                used = set(names_used(statement))
                if borrowing[_ITEMS] and not keeps_containers(statement, self.type_of):
                    stale |= borrowing[_ITEMS]
                late |= used if isinstance(statement, numba_ir.Return) else used & stale
                if name := _name_let_go(statement):
                    stale |= borrowing[name]
                    # After a failure in a `try`, an assignment is skipped.
                    if id(statement) not in self.guarded:
                        stale.discard(name)
            for target in blocks[label].terminator.get_targets():
                if target not in on_entry or not stale <= on_entry[target]:
                    on_entry[target] = on_entry.get(target, set()) | stale
                    waiting.add(target)
        return late

    def _moves_within(self, body: list[Any]) -> Iterator[Any]:
        for at, statement in enumerate(body):
            if not isinstance(statement, numba_ir.Assign) or id(statement) in self.guarded:
                continue
            name = statement.target.name
            source = self._copied(statement) if name in self.definitions else None
            if source is None or source.name == name or {name, source.name} & self.borrowers:
                continue
            for each in takewhile(lambda x: isinstance(x, numba_ir.Del), body[at + 1 :]):
                if each.value == source.name:
                    yield from (statement, each)
                    break

    def has_only_views(self) -> bool:
        """Such a function compiles as it does without us."""
        names = self.definitions.keys()
        held = (getattr(self.type_of(name), "this", self.type_of(name)) for name in names)
        return names <= self.borrowers and not any(isinstance(each, _ITERABLES) for each in held)


@around(seams.Lower, "pre_lower")
def _plan(stock: Function, lower: Any) -> None:
    stock(lower)
    is_debugged = lower.flags.debuginfo and not lower.flags.dbg_directives_only
    if not lower.context.enable_nrt or lower.generator_info or is_debugged:
        return
    plan = _Plan(lower)
    # A kernel's own arguments have no counts to save, and it still links the runtime.
    may_gain = switch.is_optimizing and not is_kernel(lower.func_ir.func_id.func)
    if may_gain or not plan.has_only_views():
        lower.memsys_plan = plan


@around(seams.Lower, "lower_inst")
def _lower_statement(stock: Function, lower: Any, statement: Any) -> None:
    skipped: tuple[str, ...] = ()
    if plan := getattr(lower, "memsys_plan", None):
        if (name := _name_let_go(statement)) in plan.borrowers:
            skipped = "incref", "decref"
            seams.keep_in_memory(lower, name)
        elif id(statement) in plan.moves:
            skipped = ("decref",) if isinstance(statement, numba_ir.Del) else ("incref",)
    lower.builder.memsys_skipped = skipped
    stock(lower, statement)
    lower.builder.memsys_skipped = ()


@around(seams.Lower, "post_lower")
def _forget_borrowers(stock: Function, lower: Any) -> None:
    """An exception releases the variables that are left."""
    for name in lower.memsys_plan.borrowers if hasattr(lower, "memsys_plan") else ():
        del lower.varmap[name]
    stock(lower)


def _skippable(change: str) -> None:
    @around(seams.NRTContext, change)
    def count(stock: Function, nrt: Any, builder: Any, type_: Any, value: Any) -> None:
        if change not in getattr(builder, "memsys_skipped", ()):
            stock(nrt, builder, type_, value)


_skippable("incref")
_skippable("decref")
