"""Proves which allocations of a kernel stay in their thread, from its LLVM IR.

Values that may be copies of each other are merged into one `_Node`, and whatever foreign code may
reach is merged with `_OUTSIDE`. Callees are done first. Each call gets a copy of its
callee's nodes, so that one caller's escaping array does not send every caller's to the heap.

It assumes that a pointer to one field of a struct is not used to reach the others.
"""

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from llvmlite import ir

ALLOCATORS = "NRT_MemInfo_alloc", "NRT_MemInfo_alloc_aligned", "NRT_MemInfo_new_varsize"
_COUNTERS = "NRT_incref", "NRT_decref"
_GIVE_DATA = "NRT_MemInfo_data_fast", "NRT_MemInfo_varsize_realloc"
# `arena.room` defines it, for the heap.
ROOM = "memsys_room"
# These are all that know a local object when they are given one.
USERS = *_COUNTERS, *_GIVE_DATA, ROOM
# These keep no pointer. A raw block is never an object's data.
_HARMLESS = *_COUNTERS, "NRT_Allocate", "NRT_Free"

_ARITHMETIC = {"add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "urem", "udiv"}
_ARITHMETIC |= {"trunc", "zext", "sext", "select"}

# The parts of a pointer: what is stored there, and the block of memory that it points into. The
# block of a MemInfo has a part of its own, which is the block of its data.
_CONTENTS, _BLOCK, _DATA = "contents", "block", "data"


class Place(enum.Enum):
    """Where the objects that a call returns, or stores through its arguments, may live."""

    HEAP = enum.auto()
    THREAD = enum.auto()
    AS_THE_CALLER_SAYS = enum.auto()


class _Node:
    __slots__ = "parent", "parts"

    def __init__(self) -> None:
        self.parent = self
        self.parts: dict[int | str, _Node] = {}

    def find(self) -> "_Node":
        node = self
        while node.parent is not node:
            node.parent = node.parent.parent
            node = node.parent
        return node

    def __getitem__(self, key: int | str) -> "_Node":
        node = self.find()
        if node is _OUTSIDE:
            return node
        if key not in node.parts:
            node.parts[key] = _Node()
        return node.parts[key]


_OUTSIDE = _Node()


def _merge(first: _Node, second: _Node) -> None:
    pending = [(first, second)]
    while pending:
        kept, gone = (node.find() for node in pending.pop())
        if gone is _OUTSIDE:
            kept, gone = gone, kept
        if kept is not gone:
            gone.parent = kept
            for key, part in gone.parts.items():
                other = kept if kept is _OUTSIDE else kept.parts.setdefault(key, part)
                pending.append((other, part))


def _escape(node: _Node) -> None:
    _merge(_OUTSIDE, node)


def _reachable(roots: Iterable[_Node]) -> set[_Node]:
    found, pending = set(), list(roots)
    while pending:
        if (node := pending.pop().find()) not in found:
            found.add(node)
            pending += node.parts.values()
    return found - {_OUTSIDE}


def _members(type_: Any) -> list[Any]:
    """The items of an array count as one."""
    if isinstance(type_, ir.ArrayType | ir.VectorType):
        return [type_.element]
    return list(getattr(type_, "elements", None) or ())


def _has_pointers(type_: Any) -> bool:
    return isinstance(type_, ir.PointerType) or any(map(_has_pointers, _members(type_)))


def _member(node: _Node, type_: Any, indices: Iterable[Any]) -> _Node:
    for index in indices:
        at = getattr(index, "constant", index) if isinstance(type_, ir.BaseStructType) else 0
        node, type_ = node[at], _members(type_)[at]
    return node


def _point_outside(node: _Node, type_: Any) -> None:
    """For a value whose pointers lead to memory that others use, or that we use as another type."""
    if isinstance(type_, ir.PointerType):
        _escape(node[_CONTENTS])
    for at, member in enumerate(_members(type_)):
        if _has_pointers(member):
            _point_outside(node[at], member)


@dataclass
class Summary:
    """What a function does with pointers."""

    # The result, and then the parameters.
    interface: list[_Node]
    # The objects that it makes, and leaves to its caller to place.
    made: set[_Node] = field(default_factory=set)
    # The callee and the place of each call, in order. Those of `USERS` may be left out.
    calls: list[tuple[str, Place]] = field(default_factory=list)
    # Whether it or a callee places an object in the thread, whatever its caller says.
    keeps_objects: bool = False

    def __post_init__(self) -> None:
        self.nodes = _reachable(self.interface)

    def copy(self) -> tuple[list[_Node], list[_Node]]:
        """New nodes for `interface` and `made`."""
        copies = {node: _Node() for node in self.nodes} | {_OUTSIDE: _OUTSIDE}
        for node in self.nodes:
            copies[node].parts = {key: copies[part.find()] for key, part in node.parts.items()}
        return [copies[node.find()] for node in self.interface], [copies[x] for x in self.made]


class _Function:
    def __init__(self, function: Any, summary_of: Callable[[Any], Summary | None]) -> None:
        self.summary_of, self.result = summary_of, _Node()
        self.nodes: dict[int, _Node] = {}
        self.addresses: dict[int, list[_Node]] = {}
        self.calls: list[tuple[str, list[_Node], Summary | None]] = []
        instructions = [each for block in function.blocks for each in block.instructions]
        self.has_addresses = any(each.opname == "ptrtoint" for each in instructions)
        for instruction in instructions:
            self.visit(instruction)

    def node(self, value: Any) -> _Node:
        if not isinstance(value, ir.Instruction | ir.Argument):
            constant = _Node()
            if getattr(value, "constant", value) not in (None, ir.Undefined):
                _point_outside(constant, value.type)
            return constant
        if id(value) not in self.nodes:
            self.nodes[id(value)] = _Node()
        return self.nodes[id(value)]

    def blocks_in(self, number: Any) -> list[_Node]:
        """The blocks from whose addresses an integer was worked out."""
        if not isinstance(number, ir.Instruction) or not isinstance(number.type, ir.IntType):
            return []
        if id(number) not in self.addresses:
            if number.opname == "ptrtoint":
                found = [self.node(number.operands[0])[_BLOCK]]
            else:
                operands = number.operands if number.opname in _ARITHMETIC else ()
                found = list({block for each in operands for block in self.blocks_in(each)})
            self.addresses[id(number)] = found
        return self.addresses[id(number)]

    def visit(self, instruction: Any) -> None:
        name, operands = instruction.opname, instruction.operands
        if name == "phi":
            operands = [value for value, _ in instruction.incomings]
        if self.has_addresses and name not in _ARITHMETIC and name not in ("icmp", "inttoptr"):
            for block in (block for each in operands for block in self.blocks_in(each)):
                _escape(block)
        values = [each for each in (instruction, *operands) if _has_pointers(each.type)]
        if not values:
            return
        rule = getattr(self, f"_{name}", None)
        # An opaque pointer can be read as another type with no cast to show it.
        if not rule or any(x.type.is_opaque for x in values if isinstance(x.type, ir.PointerType)):
            self.unknown(instruction, *operands)
        else:
            rule(instruction, *operands)

    def unknown(self, instruction: Any, *operands: Any) -> None:
        for value in instruction, *operands:
            if _has_pointers(value.type):
                _escape(self.node(value))
        if instruction.opname == "call":
            self.calls.append((getattr(instruction.callee, "name", ""), [_OUTSIDE], None))

    def _alloca(self, *_: Any) -> None:
        pass

    _icmp = _alloca

    def _load(self, value: Any, pointer: Any) -> None:
        # A local MemInfo has a layout of its own.
        _escape(self.node(pointer)[_BLOCK][_DATA])
        if _has_pointers(value.type):
            _merge(self.node(pointer)[_CONTENTS], self.node(value))

    def _store(self, _: Any, value: Any, pointer: Any) -> None:
        self._load(value, pointer)

    def _getelementptr(self, result: Any, pointer: Any, _: Any, *indices: Any) -> None:
        whole, part = self.node(pointer), self.node(result)
        _merge(whole[_BLOCK], part[_BLOCK])
        if _has_pointers(result.type.pointee):
            _merge(_member(whole[_CONTENTS], pointer.type.pointee, indices), part[_CONTENTS])

    def _bitcast(self, result: Any, pointer: Any) -> None:
        _merge(self.node(pointer)[_BLOCK], self.node(result)[_BLOCK])
        _escape(self.node(pointer)[_CONTENTS])
        _escape(self.node(result)[_CONTENTS])

    def _addrspacecast(self, result: Any, pointer: Any) -> None:
        _escape(self.node(pointer))
        _escape(self.node(result)[_CONTENTS])

    def _ptrtoint(self, _: Any, pointer: Any) -> None:
        _escape(self.node(pointer)[_CONTENTS])

    def _inttoptr(self, result: Any, number: Any) -> None:
        for block in self.blocks_in(number):
            _merge(block, _OUTSIDE if result.type.addrspace else self.node(result)[_BLOCK])
        _escape(self.node(result)[_CONTENTS])

    def _phi(self, result: Any, *choices: Any) -> None:
        for choice in choices:
            _merge(self.node(result), self.node(choice))

    def _select(self, result: Any, _: Any, *choices: Any) -> None:
        self._phi(result, *choices)

    def _extractvalue(self, result: Any, whole: Any) -> None:
        if _has_pointers(result.type):
            _merge(_member(self.node(whole), whole.type, result.indices), self.node(result))

    def _insertvalue(self, result: Any, whole: Any, value: Any) -> None:
        _merge(self.node(result), self.node(whole))
        if _has_pointers(value.type):
            _merge(_member(self.node(result), whole.type, result.indices), self.node(value))

    def _ret(self, _: Any, value: Any) -> None:
        _merge(self.result, self.node(value))

    def _call(self, result: Any, callee: Any, *args: Any) -> None:
        name = callee.name if isinstance(callee, ir.Function) else ""
        if name in ALLOCATORS:
            self.calls.append((name, [self.node(result)[_BLOCK][_DATA]], None))
        elif name in _GIVE_DATA:
            _merge(self.node(args[0])[_BLOCK][_DATA], self.node(result)[_BLOCK])
        elif name and (summary := self.summary_of(callee)) and not callee.ftype.var_arg:
            interface, made = summary.copy()
            for node, value in zip(interface, (result, *args), strict=True):
                if _has_pointers(value.type):
                    _merge(node, self.node(value))
            self.calls.append((name, made, summary))
        elif name not in _HARMLESS:
            self.unknown(result, *args)

    def summarize(self, parameters: list[Any], has_arena: bool) -> Summary:
        summary = Summary([self.result, *map(self.node, parameters)])
        for name, nodes, callee in self.calls:
            made = {node.find() for node in nodes}
            if _OUTSIDE in made or not has_arena:
                place = Place.HEAP
            elif shared := made & summary.nodes:
                place = Place.AS_THE_CALLER_SAYS
                summary.made |= shared
            else:
                place = Place.THREAD if made else Place.HEAP
            summary.calls.append((name, place))
            keeps = place is Place.THREAD or bool(callee and callee.keeps_objects)
            summary.keeps_objects |= has_arena and keeps
        return summary


def analyze(modules: list[Any], entry: str, is_fixed: Callable[[str], bool]) -> dict[str, Summary]:
    """Each function that the kernel `entry` calls by name, and itself.

    A function that `is_fixed` cannot be told where its thread's memory is.
    """
    defined: dict[str, list[Any]] = {}
    for function in (each for module in modules for each in module.functions if each.blocks):
        defined.setdefault(function.name, []).append(function)
    done: dict[int, Summary | None] = {}

    def summary_of(function: Any) -> Summary | None:
        """None for a function that is foreign, or that is under way because it recurses."""
        if function.name not in defined:
            return None
        function = function if function.blocks else defined[function.name][0]
        if id(function) not in done:
            done[id(function)] = None
            has_arena = len(defined[function.name]) == 1 and not is_fixed(function.name)
            done[id(function)] = _Function(function, summary_of).summarize(function.args, has_arena)
        return done[id(function)]

    [kernel] = defined[entry]
    body = _Function(kernel, summary_of)
    for parameter in kernel.args:
        _point_outside(body.node(parameter), parameter.type)
    found = {name: done.get(id(functions[0])) for name, functions in defined.items()}
    found[entry] = body.summarize([], has_arena=True)
    return {name: summary for name, summary in found.items() if summary}
