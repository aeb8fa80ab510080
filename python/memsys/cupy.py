"""CuPy's raw kernels, with memsys linked and bound."""

import functools
import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

import cupy
from numpy.typing import DTypeLike

from . import _cupy_compile, _hooks, _native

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


class RawModule(cupy.RawModule):
    """A `cupy.RawModule` whose code can `#include <memsys.cuh>`.

    A `path` must name PTX or a relocatable cubin. `replace_malloc` also puts the code's `malloc`,
    `free`, `new` and `delete` on the heap. It is compiled on first use in each context.
    """

    def __init__(
        self,
        *,
        code: str | None = None,
        path: str | None = None,
        options: Iterable[str] = (),
        backend: str = "nvrtc",
        translate_cucomplex: bool = False,
        enable_cooperative_groups: bool = False,
        name_expressions: Iterable[str] | None = None,
        jitify: bool | None = None,
        replace_malloc: bool = False,
    ) -> None:
        if isinstance(options, str) or isinstance(name_expressions, str):
            raise TypeError("options and name_expressions are sequences of strings, not one string")
        code, names = code and code.removeprefix("\ufeff"), tuple(name_expressions or ())
        self._source = _cupy_compile.Source(
            code, path, tuple(options), backend, translate_cucomplex, names, bool(jitify)
        )
        super().__init__(
            **{**self._source._asdict(), "name_expressions": names or None, "jitify": jitify},
            enable_cooperative_groups=enable_cooperative_groups,
        )
        self._replace_malloc = replace_malloc
        self._loaded = _modules.setdefault((self._source, replace_malloc), {})

    def get_function(self, name: str) -> "RawKernel":
        """The kernel called `name`, or that of one of the `name_expressions`."""
        kernel = RawKernel.__new__(RawKernel)
        kernel._start(self, name)
        kernel.compile()
        return kernel

    def get_global(self, name: str) -> Any:
        """A `cupy.cuda.MemoryPointer` to the device variable called `name`."""
        return super().get_global(self._load().names.get(name, name))

    def adopt(self, meminfo: int, dtype: DTypeLike) -> _native.Array:
        """The data of the `NRT_MemInfo` at the address `meminfo`, as a 1-D array with no copy.

        The array takes over one reference, which a kernel of this module must have left for it.
        """
        return self._load().bound.adopt(int(meminfo), dtype)

    def _module(self, log_stream: Any = None) -> Any:
        return self._load(log_stream).module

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
                code, names, device_runtime = _cupy_compile.compile(self._source, log_stream)
                image = heap.link(code, device_runtime, self._replace_malloc)
                module = cupy.cuda.Module()
                module.load(image)
                bound = heap.attach_module(module.ptr, module, image)
                self._loaded[heap.id] = _Loaded(module, bound, names, {})
            return self._loaded[heap.id]

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = {
            **self._source._asdict(),
            "jitify": self._source.jitify or None,
            "enable_cooperative_groups": self.enable_cooperative_groups,
            "replace_malloc": self._replace_malloc,
        }
        return functools.partial(RawModule, **arguments), ()


def _raw_module(code: str, options: Any, names: Any, replace_malloc: bool) -> RawModule:
    """The pickles of release 0.1.0 name this."""
    return RawModule(
        code=code, options=options, name_expressions=names, replace_malloc=replace_malloc
    )


class RawKernel(cupy.RawKernel):
    """A `cupy.RawKernel` whose code can `#include <memsys.cuh>`. See `RawModule`."""

    def __init__(
        self,
        code: str,
        name: str,
        options: Iterable[str] = (),
        backend: str = "nvrtc",
        *,
        translate_cucomplex: bool = False,
        enable_cooperative_groups: bool = False,
        jitify: bool | None = None,
        replace_malloc: bool = False,
    ) -> None:
        module = RawModule(
            code=code,
            options=options,
            backend=backend,
            translate_cucomplex=translate_cucomplex,
            enable_cooperative_groups=enable_cooperative_groups,
            jitify=jitify,
            replace_malloc=replace_malloc,
        )
        self._start(module, name)

    def adopt(self, meminfo: int, dtype: DTypeLike) -> _native.Array:
        """See `RawModule.adopt`."""
        return self._module.adopt(meminfo, dtype)

    def _start(self, module: RawModule, name: str) -> None:
        self._module, cooperative = module, module.enable_cooperative_groups
        super().__init__(
            module.code, name, module.options, module.backend, enable_cooperative_groups=cooperative
        )

    def _kernel(self, log_stream: Any = None) -> Any:
        return self._module._function(self.name, log_stream)

    def __getstate__(self) -> tuple[Any, RawModule]:
        return super().__getstate__(), self._module

    def __setstate__(self, state: tuple[Any, RawModule]) -> None:
        super().__setstate__(state[0])
        self._module = state[1]
