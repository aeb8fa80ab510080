"""Takes needless counting out of a kernel's LLVM IR."""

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
            and tuple(getattr(instruction.type, "elements", ())[:4]) == _ARRAY_START
        ):
            null = ir.Constant(_BYTES, None)
            instruction.replace_usage(instruction.value, null)
            instruction.value = null
