"""`memsys.link`, on cuda.core's linker."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cuda.bindings import nvjitlink
from cuda.core import Device, Linker, LinkerOptions, ObjectCode

from . import _native
from ._numba_link import FEWEST_REGISTERS, MALLOC_REGISTERS, runtime

_FATBIN = b"\x50\xed\x55\xba"
_EM_CUDA = 190


def link(code: Sequence[Any], arch: str | None, replace_malloc: bool) -> Any:
    if not code:
        raise TypeError("link() needs some code")
    pieces, arch = list(map(_object_code, code)), _architecture(arch)
    lto = any(piece.code_type == "ltoir" for piece in pieces) or None

    def within(registers: int, cure: str | None) -> bytes:
        ours = runtime(arch, registers, inlined=False, replace_malloc=replace_malloc)
        options = LinkerOptions(arch=arch, link_time_optimization=lto, ptxas_options=cure)
        return bytes(Linker(*pieces, *ours, options=options).link("cubin").code)

    try:
        cubin = fitted(within)
    except nvjitlink.nvJitLinkError as error:
        raise _native.Error(f"cannot link for {arch}: {error}") from error
    names = {name: symbol for piece in pieces for name, symbol in piece.symbol_mapping.items()}
    return ObjectCode.from_cubin(cubin, symbol_mapping=names)


def fitted(within: Callable[[int, str | None], bytes]) -> bytes:
    """The cubin of a link that is given the runtime's registers and an option for ptxas, and is
    repeated until both suit the code."""

    def fitting(cure: str | None) -> bytes:
        try:
            return within(MALLOC_REGISTERS, cure)
        except nvjitlink.nvJitLinkError as error:
            # Only the linker's log tells that a kernel has a lower limit than its callee.
            if "max regcount" not in str(error):
                raise
        return within(FEWEST_REGISTERS, cure)

    cubin = fitting(None)
    cure = _native.cure_for(cubin, *nvjitlink.version())
    return fitting(cure) if cure else cubin


def _architecture(arch: str | None) -> str:
    found = re.fullmatch(r"(?:sm_?)?(\d+)\.?(\d[af]?)", str(arch or Device().arch).strip().lower())
    if not found:
        raise ValueError(f'arch is {arch!r}, which is not like "sm_90"')
    if (int(found[1]), int(found[2][0])) < (7, 5):
        raise ValueError(f"memsys needs sm_75 or later, not sm_{found[1]}{found[2]}")
    return f"sm_{found[1]}{found[2]}"


def _object_code(piece: Any) -> Any:
    if isinstance(piece, ObjectCode):
        return piece
    if isinstance(piece, os.PathLike):
        piece = Path(piece).read_bytes()
    if not isinstance(piece, str | bytes | bytearray | memoryview):
        raise TypeError(
            f"expected a cuda.core.ObjectCode, a Path, text or bytes, not {type(piece).__name__}"
        )
    data = piece.encode() if isinstance(piece, str) else bytes(piece)
    if data.startswith(b"\x7fELF"):
        is_cubin = int.from_bytes(data[18:20], "little") == _EM_CUDA
        return (ObjectCode.from_cubin if is_cubin else ObjectCode.from_object)(data)
    if data.startswith(_FATBIN):
        return ObjectCode.from_fatbin(data)
    if not re.search(rb"^\s*\.version\s", data, re.MULTILINE):
        raise ValueError(
            f"{data[:40]!r} does not start PTX, a cubin, a fatbin or an object file; name a file "
            "with a pathlib.Path, and compile C++ with cuda.core.Program"
        )
    return ObjectCode.from_ptx(data)
