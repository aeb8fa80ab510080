"""CuPy's raw kernels, with memsys linked and bound."""

import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import cupy
from cupy._core.core import assemble_cupy_compiler_options
from cupy.cuda.compiler import compile_using_nvrtc
from numpy.typing import DTypeLike

from . import _hooks, _native

__all__ = ["RawKernel", "RawModule"]

_hooks.watch_cupy()


class _Loaded(NamedTuple):
    module: Any
    bound: _native.Module
    names: dict[str, str]
    functions: dict[str, Any]


# By a module's arguments, and then by heap. As in CuPy, making one again costs nothing.
_modules: dict[Any, dict[int, _Loaded]] = {}
_loading = threading.Lock()


class RawModule:
    """CUDA C++ that can `#include <memsys.cuh>`. The arguments are those of `cupy.RawModule`.

    `replace_malloc` also puts the code's `malloc`, `free`, `new` and `delete` on the heap.
    It is compiled on first use in each context.
    """

    def __init__(
        self,
        *,
        code: str,
        options: Iterable[str] = (),
        name_expressions: Iterable[str] = (),
        replace_malloc: bool = False,
    ) -> None:
        if isinstance(options, str) or isinstance(name_expressions, str):
            raise TypeError("options and name_expressions are sequences of strings, not one string")
        self._code, self._replace_malloc = code.removeprefix("\ufeff"), replace_malloc
        self._options, self._names = tuple(options), tuple(name_expressions)
        self._loaded = _modules.setdefault(self.__reduce__()[1], {})

    def get_function(self, name: str) -> "RawKernel":
        """The kernel called `name`, or that of one of the `name_expressions`."""
        kernel = RawKernel(self._code, name, self._options)
        kernel._module = self
        kernel.compile()
        return kernel

    def get_global(self, name: str) -> Any:
        """A `cupy.cuda.MemoryPointer` to the device variable called `name`."""
        loaded = self._load()
        address = loaded.module.get_global_var(loaded.names.get(name, name))
        memory = cupy.cuda.UnownedMemory(address, 0, loaded.module, cupy.cuda.runtime.getDevice())
        return cupy.cuda.MemoryPointer(memory, 0)

    def adopt(self, meminfo: int, dtype: DTypeLike) -> _native.Array:
        """The data of the `NRT_MemInfo` at the address `meminfo`, as a 1-D array with no copy.

        The array takes over one reference, which a kernel of this module must have left for it.
        """
        return self._load().bound.adopt(int(meminfo), dtype)

    def _function(self, name: str, log_stream: Any) -> Any:
        module, _, names, functions = self._load(log_stream)
        if name not in functions:
            functions[name] = module.get_function(names.get(name, name))
        return functions[name]

    def _load(self, log_stream: Any = None) -> _Loaded:
        # This makes the device's context current, which CuPy puts off for as long as it can.
        cupy.cuda.runtime.setDevice(cupy.cuda.runtime.getDevice())
        if loaded := self._loaded.get(_native.heap_id()):
            return loaded
        with _loading:
            heap = _native.heap()
            if heap.id not in self._loaded:
                cubin, names = self._compile(log_stream)
                module = cupy.cuda.Module()
                module.load(heap.link(cubin, self._replace_malloc))
                bound = heap.attach_module(module.ptr, module)
                self._loaded[heap.id] = _Loaded(module, bound, names or {}, {})
            return self._loaded[heap.id]

    def _compile(self, log_stream: Any) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "memsys.cuh").write_text(_native.header(), encoding="utf-8")
            # CuPy flushes denormals in its own raw kernels too.
            options = (*self._options, f"-I{folder}", "-rdc=true", "-ftz=true")
            return compile_using_nvrtc(
                self._code,
                assemble_cupy_compiler_options(options),
                name_expressions=self._names or None,
                log_stream=log_stream,
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return _raw_module, (self._code, self._options, self._names, self._replace_malloc)


def _raw_module(code: str, options: Any, names: Any, replace_malloc: bool) -> RawModule:
    return RawModule(
        code=code, options=options, name_expressions=names, replace_malloc=replace_malloc
    )


class RawKernel(cupy.RawKernel):
    """A `cupy.RawKernel` whose code can `#include <memsys.cuh>`. See `RawModule`."""

    def __init__(
        self, code: str, name: str, options: Iterable[str] = (), *, replace_malloc: bool = False
    ) -> None:
        self._module = RawModule(code=code, options=options, replace_malloc=replace_malloc)
        super().__init__(code, name, self._module._options)

    def adopt(self, meminfo: int, dtype: DTypeLike) -> _native.Array:
        """See `RawModule.adopt`."""
        return self._module.adopt(meminfo, dtype)

    def _kernel(self, log_stream: Any = None) -> Any:
        return self._module._function(self.name, log_stream)

    def __getstate__(self) -> tuple[Any, RawModule]:
        return super().__getstate__(), self._module

    def __setstate__(self, state: tuple[Any, RawModule]) -> None:
        super().__setstate__(state[0])
        self._module = state[1]
