"""What may still point to the earlier blocks of a `malloc` when that call runs again.

It works on one function of the LLVM dialect. A *holder* is a value, or a stack slot that is only
loaded and stored whole, which may have an address in such a block. Any use of a holder that is not
known here to be harmless lets the address *escape*, and then nothing is known.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from numba_cuda_mlir._mlir.dialects import llvm

_CARRY_AN_ADDRESS = {
    f"llvm.{name}" for name in ("getelementptr", "select", "ptrtoint", "inttoptr", "add", "sub")
}
# They read or write through an address, or compare it, and keep nothing.
_HARMLESS = {
    f"llvm.{name}"
    for name in (
        *("load", "icmp", "urem", "intr.dbg.declare", "intr.dbg.value"),
        *("intr.memcpy", "intr.memmove", "intr.memset"),
    )
}


@dataclass(frozen=True)
class Root:
    """A holder that is used again."""

    value: Any
    # The type in the slot, if `value` is one.
    stored: Any


def pointers_in(type_: Any, path: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    """The position of each pointer in a value of this type."""
    if isinstance(type_, llvm.PointerType):
        yield path
    elif isinstance(type_, llvm.StructType):
        for index, member in enumerate(type_.body):
            yield from pointers_in(member, (*path, index))
    elif isinstance(type_, llvm.ArrayType):
        inner = list(pointers_in(type_.element_type))
        for index in range(type_.num_elements if inner else 0):
            yield from ((*path, index, *rest) for rest in inner)


def _has_pointers(value: Any) -> bool:
    return next(pointers_in(value.type), None) is not None


def _operations(block: Any) -> list[Any]:
    return [op.operation for op in block.operations]


class Lifetimes:
    """Ask before the function is changed."""

    def __init__(self, function: Any) -> None:
        self._blocks = {block: _operations(block) for block in function.regions[0].blocks}
        self._next = {block: list(ops[-1].successors) for block, ops in self._blocks.items()}
        allocas = (op for ops in self._blocks.values() for op in ops if op.name == "llvm.alloca")
        self._slots = {op.result: type_ for op in allocas if (type_ := _slot_type(op.result))}
        self._live_in = self._find_live_in()

    def repeats(self, op: Any) -> bool:
        """Whether `op` is in a loop."""
        seen, waiting = set(), list(self._next[op.block])
        while waiting:
            if (block := waiting.pop()) not in seen:
                seen.add(block)
                waiting += self._next[block]
        return op.block in seen

    def roots(self, call: Any) -> list[Root] | None:
        """The holders of `call`'s blocks that are live just before it. None if one may escape."""
        if (holders := self._holders(call.result)) is None:
            return None
        ops, live = self._blocks[call.block], self._live_out(call.block, self._live_in)
        for op in reversed(ops[ops.index(call) :]):
            self._step_back(op, live)
        roots = [Root(value, self._slots.get(value)) for value in holders if value in live]
        # An address that is live as an integer may be on its way to anywhere.
        return roots if all(_has_pointers(root.value) for root in roots) else None

    def _holders(self, first: Any) -> list[Any] | None:
        holders, seen = [first], {first}
        for holder in holders:
            for use in holder.uses:
                if (more := self._flow(holder, use.owner.operation, use.operand_number)) is None:
                    return None
                holders += (value for value in more if value not in seen)
                seen.update(more)
        return holders

    def _flow(self, holder: Any, op: Any, index: int) -> list[Any] | None:
        """The holders that one use makes."""
        name = op.name
        if holder in self._slots:
            return [op.result] if name == "llvm.load" else []
        if name == "llvm.store":
            place = op.operands[1]
            if index == 1:
                return []
            return [place] if place in self._slots and _has_pointers(holder) else None
        if name == "llvm.insertvalue":
            return [op.result] if _has_pointers(holder) else None
        if name == "llvm.extractvalue":
            return [op.result] if _has_pointers(op.result) else []
        if name in ("llvm.br", "llvm.cond_br"):
            targets = [argument for block in op.successors for argument in block.arguments]
            # The successors' arguments are the last operands.
            return [targets[index - len(op.operands)]]
        if name in _CARRY_AN_ADDRESS:
            return [op.result]
        return [] if name in _HARMLESS else None

    def _find_live_in(self) -> dict[Any, set[Any]]:
        used, set_here = {}, {}
        for block, ops in self._blocks.items():
            live: set[Any] = set()
            killed = set(block.arguments)
            for op in reversed(ops):
                killed.update(self._step_back(op, live))
            used[block], set_here[block] = live - set(block.arguments), killed
        live_in, changed = used, True
        while changed:
            changed = False
            for block in reversed(self._blocks):
                if new := self._live_out(block, live_in) - set_here[block] - live_in[block]:
                    live_in[block] |= new
                    changed = True
        return live_in

    def _live_out(self, block: Any, live_in: dict[Any, set[Any]]) -> set[Any]:
        return set().union(*(live_in[successor] for successor in self._next[block]))

    def _step_back(self, op: Any, live: set[Any]) -> list[Any]:
        """Turns what is live after `op` into what is live before, and gives what `op` sets."""
        reads, sets = list(op.operands), list(op.results)
        if op.name == "llvm.store" and reads[1] in self._slots:
            sets.append(reads.pop())
        live.difference_update(sets)
        live.update(reads)
        return sets


def _slot_type(address: Any) -> Any:
    """The one type that is loaded and stored at `address`, if that is all it is used for."""
    types = set()
    for use in address.uses:
        op = use.owner.operation
        if op.name == "llvm.load":
            types.add(op.result.type)
        elif op.name == "llvm.store" and use.operand_number == 1:
            types.add(op.operands[0].type)
        elif op.name != "llvm.intr.dbg.declare":
            return None
    return types.pop() if len(types) == 1 else None
