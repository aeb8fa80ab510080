"""Changes to a kernel's LLVM IR."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from llvmlite import ir
from numba.cuda import types


def fold_argument_meminfos(kernel: Any, context: Any, argtypes: Iterable[Any]) -> None:
    """Tells the compiler what every launch does: an array argument has no MemInfo.

    Counting then vanishes from views of arguments, and a kernel that allocates nothing calls
    nothing.
    """
    kinds = (kind for type_ in argtypes for kind in _is_meminfo(context, type_))
    meminfos = {id(arg) for arg, is_one in zip(kernel.args, kinds, strict=True) if is_one}
    for instruction in kernel.entry_basic_block.instructions:
        if isinstance(instruction, ir.InsertValue) and id(instruction.value) in meminfos:
            null = instruction.value.type(None)
            instruction.replace_usage(instruction.value, null)
            instruction.value = null


def _is_meminfo(context: Any, type_: Any) -> Iterator[bool]:
    """For each of the parameters that an argument of this type becomes."""
    # A `Ragged` has parts, which are arrays.
    if isinstance(members := getattr(type_, "parts", type_), tuple | types.BaseTuple):
        for member in members:
            yield from _is_meminfo(context, member)
    else:
        parameters = context.get_arg_packer([type_]).argument_types
        yield from (at == 0 and isinstance(type_, types.Array) for at in range(len(parameters)))


def linkable_with_nvrtc(text: str) -> str:
    """Mends IR from `lineinfo=True`, which LLVM refuses to merge with NVRTC's as it stands."""
    if '!"Debug Info Version"' not in text:
        return text
    lines, scope = [], None
    first_lines = dict(re.findall(r"(!\d+) = distinct !DISubprogram\(.*\bline: (\d+)", text))
    for line in text.replace('i32 2, !"Debug Info', 'i32 1, !"Debug Info').split("\n"):
        if line.startswith("define "):
            scope = re.search(r"!dbg (!\d+)", line)
        elif scope and re.match(r'\s*call void @"(NRT|memsys)_', line) and "!dbg" not in line:
            # A call that is to be inlined must have a location. For line 0, NVVM would put a `.loc`
            # in the middle of each call that is left.
            line += f", !dbg !DILocation(line: {first_lines[scope[1]]}, scope: {scope[1]})"
        lines.append(line)
    return "\n".join(lines)
