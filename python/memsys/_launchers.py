"""The way to the heap for kernels that any other library compiles and launches."""

from pathlib import Path
from typing import Any, Literal

from . import _native

_PACKAGE = Path(__file__).parent
_CURE = "pip install 'cuda-core[cu13]>=1,<2', or [cu12]"


def get_include() -> str:
    """The folder that has `memsys.cuh`, for a compiler's include path."""
    return str(_PACKAGE / "include")


def get_ptx(name: Literal["nrt", "malloc"] = "nrt") -> str:
    """The path of `nrt.ptx` or `malloc.ptx`, for a link of your own."""
    if name not in ("nrt", "malloc"):
        raise ValueError(f'the PTX files are "nrt" and "malloc", not {name!r}')
    return str(_PACKAGE / "ptx" / f"{name}.ptx")


def link(*code: Any, arch: str | None = None, replace_malloc: bool = False) -> Any:
    """Links relocatable device code with the runtime, to a `cuda.core.ObjectCode` of a cubin.

    Each piece is an `ObjectCode`, PTX as text, or the bytes or the `Path` of PTX, a cubin, a
    fatbin or an object file. With an `arch`, such as "sm_90", it needs no GPU. `replace_malloc`
    also puts the code's `malloc`, `free`, `new` and `delete` on the heap.
    """
    try:
        from cuda.core import __version__ as version
    except ImportError as error:
        raise _native.Error(f"memsys.link needs cuda.core: {_CURE}") from error
    if version.partition(".")[0] != "1":
        raise _native.Error(f"memsys.link does not support cuda.core {version}: {_CURE}")
    from . import _core_link

    return _core_link.link(code, arch, replace_malloc)


def attach(code: Any, *, image: bytes | None = None) -> _native.Module:
    """Binds linked code to the current context's heap. Until then its allocations give null.

    `code` is a `cuda.core.ObjectCode`, which the heap keeps loaded. Or it is a `CUmodule` or a
    `CUlibrary` of `cuda.bindings.driver`, which must then never be unloaded. For those, `image` is
    the cubin that was loaded, from which memsys sizes the stack of recursive calls.
    """
    kind = type(code).__name__
    if kind not in ("ObjectCode", "CUlibrary", "CUmodule"):
        raise TypeError(
            f"expected a cuda.core.ObjectCode, a CUmodule or a CUlibrary, not {kind}; for a bare "
            "handle, pass cuda.bindings.driver.CUmodule(handle) or CUlibrary(handle)"
        )
    if kind != "ObjectCode" and not int(code):
        raise ValueError(f"the {kind} is null")
    if not isinstance(image, bytes | bytearray | memoryview | None):
        raise TypeError(f"image must be the bytes of the cubin, not {type(image).__name__}")
    if kind == "ObjectCode" and image is None:
        image = Path(code.code).read_bytes() if isinstance(code.code, str) else code.code
    heap, image = _native.heap(), bytes(image or b"")
    if kind == "CUmodule":
        return heap.attach_module(int(code), code, image)
    return heap.attach_library(
        int(code.handle if kind == "ObjectCode" else code), code, image, False
    )
