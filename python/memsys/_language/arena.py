"""Puts the small objects that stay in their thread in an arena in the kernel's frame.

`escapes` says which those are, and `arena.ll` is the allocator. A function that allocates gets two
more parameters: the arena, and the arena for what it hands to its caller. Null means the heap.

It changes a kernel's text and not its modules, which other kernels share.
"""

import re
from collections.abc import Iterator
from importlib import resources
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils

from . import escapes
from .define import WORD
from .escapes import Place

# A word of free bits, padded to 16 bytes, and 24 granules of 32.
_BYTES = 784
_ARENA, _RESULTS, _NULL = 'i8* %"memsys.arena"', 'i8* %"memsys.results"', "i8* null"
_ARGUMENT = {Place.HEAP: _NULL, Place.THREAD: _ARENA, Place.AS_THE_CALLER_SAYS: _RESULTS}
_OPEN = f"""\
  %"memsys.frame" = alloca [{_BYTES} x i8], align 32
  %"memsys.arena" = bitcast [{_BYTES} x i8]* %"memsys.frame" to i8*
  call void @"memsys_arena_open"({_ARENA})"""

_FUNCTION = re.compile(r'@"([^"]+)"\(')
_ADDRESS = re.compile(r'@"([^"]+)"[^(]')
_ALLOCATOR = resources.files(__package__).joinpath("arena.ll").read_text()
_DECLARATIONS = "".join(
    f"\ndeclare {each}"
    for each in re.findall(r"^define linkonce_odr (.*\))", _ALLOCATOR, re.MULTILINE)
)


def room(builder: Any, meminfo: Any, size: Any) -> Any:
    """Emits the number of bytes that a new object has, for which `size` were asked."""
    form = ir.FunctionType(WORD, [cgutils.voidptr_t, WORD])
    function = cgutils.get_or_insert_function(builder.module, form, escapes.ROOM)
    if function.is_declaration:
        function.linkage = "linkonce_odr"
        ir.IRBuilder(function.append_basic_block()).ret(function.args[1])
    return builder.call(function, [meminfo, size])


def _with_parameters(line: str, found: re.Match[str], name: str, *first: str) -> str:
    rest = line[found.end() :]
    parameters = ", ".join(first) + (", " if first and not rest.startswith(")") else "")
    return f'{line[: found.start()]}@"{name}"({parameters}{rest}'


def _rewritten(text: str, entry: str, summaries: dict[str, escapes.Summary]) -> Iterator[str]:
    """`summaries` has the functions that know the arena."""
    calls: Iterator[tuple[str, Place]] | None = None
    is_opening = False
    for line in text.split("\n"):
        found = _FUNCTION.search(line)
        name = found[1] if found else ""
        ours = f"memsys_arena_{name.partition('_')[2]}"
        if line.startswith("define "):
            calls = iter(summaries[name].calls) if name in summaries else None
            is_opening = name == entry
        if not found:
            if is_opening and line.endswith(":"):
                line, is_opening = f"{line}\n{_OPEN}", False
        elif line.startswith(("define ", "declare ")):
            if name in summaries and name != entry:
                line = _with_parameters(line, found, name, _ARENA, _RESULTS)
        elif name in escapes.USERS:
            line = _with_parameters(line, found, ours)
        elif name in summaries or name in escapes.ALLOCATORS:
            place = (
                next(place for callee, place in calls if callee == name) if calls else Place.HEAP
            )
            if name in summaries:
                arena = _ARENA if calls else _NULL
                line = _with_parameters(line, found, name, arena, _ARGUMENT[place])
            elif place is not Place.HEAP:
                line = _with_parameters(line, found, ours, _ARGUMENT[place])
        yield line


def place_locally(modules: list[Any], texts: list[str], entry: str, empty: str) -> list[str]:
    """The texts of a kernel's modules, with an arena if it has use for one.

    `empty` is the text of a module with nothing in it.
    """
    if not any(name in text for text in texts for name in escapes.ALLOCATORS):
        return texts
    addressed = {name for text in texts for name in _ADDRESS.findall(text)}

    def is_fixed(name: str) -> bool:
        """Whether there may be calls to it that we cannot change."""
        return name in addressed or not name.startswith(("_ZN", "memsys_"))

    summaries = escapes.analyze(modules, entry, is_fixed)
    if not summaries[entry].keeps_objects:
        return texts
    summaries = {name: each for name, each in summaries.items() if each.keeps_objects or each.made}
    changed = ["\n".join(_rewritten(text, entry, summaries)) + _DECLARATIONS for text in texts]
    return [*changed, f"{empty}\n{_ALLOCATOR}"]
