"""Changes to a kernel's LLVM IR."""

import re
from typing import Any

from llvmlite import ir

_BYTES = ir.IntType(8).as_pointer()
_ARRAY_START = (_BYTES, _BYTES, ir.IntType(64), ir.IntType(64))


def fold_argument_meminfos(kernel: Any) -> None:
    """Tells the compiler what every launch does: an array argument has no MemInfo.

    Counting then vanishes from views of arguments, and a kernel that allocates nothing calls
    nothing.
    """
    for instruction in kernel.entry_basic_block.instructions:
        if (
            isinstance(instruction, ir.InsertValue)
            and isinstance(instruction.value, ir.Argument)
            and list(instruction.indices) == [0]
            and tuple(instruction.type.elements)[:4] == _ARRAY_START
        ):
            null = ir.Constant(_BYTES, None)
            instruction.replace_usage(instruction.value, null)
            instruction.value = null


def linkable_with_nvrtc(text: str) -> str:
    """Mends IR from `lineinfo=True`, which LLVM refuses to merge with NVRTC's as it stands."""
    if '!"Debug Info Version"' not in text:
        return text
    lines, scope = [], None
    for line in text.replace('i32 2, !"Debug Info', 'i32 1, !"Debug Info').split("\n"):
        if line.startswith("define "):
            scope = re.search(r"!dbg (!\d+)", line)
        elif scope and re.match(r'\s*call void @"NRT_', line) and "!dbg" not in line:
            # A call that is to be inlined must have a location.
            line += f", !dbg !DILocation(line: 0, scope: {scope[1]})"
        lines.append(line)
    return "\n".join(lines)
