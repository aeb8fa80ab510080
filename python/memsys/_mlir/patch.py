"""All patching of numba-cuda-mlir's internals. Each wrapper takes the original first."""

import copy
import functools
import gc
import hashlib
import re
import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cuda.core import ObjectCode, Program, ProgramOptions
from numba_cuda_mlir import caching, cuda, descriptor, linker, mlir_lowering, mlir_optimization
from numba_cuda_mlir.lowering_utilities import context
from numba_cuda_mlir.memory_management import is_nrt_stats_enabled, rtsys
from numba_cuda_mlir.numba_cuda.cudadrv import driver

from .. import _native, _numba_link, _numba_rtsys, _numba_waits
from .._core_link import fitted
from .._hooks import assign, watch_cupy, wrap
from . import rewrite

Original = Callable[..., Any]

_replace_malloc = False


def apply(build: tuple[str, bool]) -> None:
    global _replace_malloc
    with descriptor.global_compiler_lock:
        _refuse_compiled_code()
        _replace_malloc = build[1]
        wrap(mlir_optimization, "optimize", _optimize)
        wrap(mlir_optimization, "run_pre_codegen_patterns", _rewrite)
        wrap(linker.Linker, "complete", _link)
        wrap(caching.MLIRCache, "_index_key", lambda stock, *of: (*stock(*of), build, _digest()))

        # It would bind a module to the stock runtime's counters.
        assign(mlir_optimization, "_nrt_memsys_setup_callback", lambda library: None)
        wrap(descriptor.MLIRDispatcher, "_compile_impl", _compile)
        wrap(descriptor._ArgMarshaller, "_call_impl", _launch)
        _numba_waits.watch(driver)
        assign(rtsys, "__class__", _Rtsys)
    if is_nrt_stats_enabled():
        _native.configure(stats=True)


def _refuse_compiled_code() -> None:
    """Such a kernel would go on leaking on CUDA's heap, and its strings could reach ours."""

    def allocates(version: Any) -> bool:
        return "@malloc(" in (version.metadata.get("mlir_module_optimized") or "")

    gc.collect()
    names = {
        each.py_func.__qualname__
        for each in gc.get_objects()
        if type(each) is descriptor.MLIRDispatcher
        and not each.targetoptions.get("device")
        and any(map(allocates, each._inspectable_overloads().values()))
    }
    if names:
        raise _native.Error(
            f"memsys.numba.install() came after {', '.join(sorted(names))} had been compiled "
            "without it; call it first, or set MEMSYS_NUMBA=1"
        )


def cubins_of(kernel: Any, signature: Any) -> list[bytes]:
    """The machine code of a kernel's compiled versions."""
    wanted = signature and descriptor.sigutils.normalize_signature(signature)[0]
    cubins = [
        bytes(version.metadata["cubin"])
        for each in (kernel, *kernel.specializations.values())
        for version in each._inspectable_overloads().values()
        if version.metadata.get("cubin") and wanted in (None, tuple(version.signature.args))
    ]
    if not cubins:
        which = "" if signature is None else f" for {signature}"
        raise ValueError(f"{kernel.__name__} has not been compiled as a kernel{which}")
    return cubins


class _Rtsys(_numba_rtsys.Rtsys):
    def _enter(self) -> bool:
        cuda.current_context()
        return bool(is_nrt_stats_enabled())

    def set_memsys_to_library(self, library: Any) -> None:
        """A library that is linked with memsys was bound when it was loaded."""


# Compiling and linking


@dataclass
class _Compilation:
    needs_runtime: bool


_compilation: ContextVar[_Compilation | None] = ContextVar("compilation", default=None)


@functools.cache
def _digest() -> str:
    """Changes with the rewriting, so that no cached kernel outlives it."""
    files = sorted(path for path in Path(__file__).parent.iterdir() if path.is_file())
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def _optimize(stock: Original, result: Any) -> None:
    metadata, compilation = result.metadata, None
    # What `compile_ptx` gives is for someone else to link.
    if metadata["targetoptions"].get("_compile_output") is None:
        with context.get_context():
            # `inspect_mlir` and callers of this function keep the text as it was.
            mlir_lowering.get_mlir_module_str(metadata)
            if rewrite.prepare(metadata["mlir_module"]):
                files = metadata.get("linked_external_link_items", ())
                # With strings, linked code could count on the stock runtime being there.
                shared = _replace_malloc or metadata["needs_nrt"]
                compilation = _Compilation(
                    any(shared or _numba_link.names_runtime(file) for file in files)
                )
    token = _compilation.set(compilation)
    try:
        stock(result)
    finally:
        _compilation.reset(token)


def _rewrite(stock: Original, module: Any) -> None:
    stock(module)
    called = rewrite.finish(module)
    wanted = {
        "memsys_release",
        *_native.symbols(),
        *(("malloc", "free") if _replace_malloc else ()),
    }
    if (compilation := _compilation.get()) and called & wanted:
        compilation.needs_runtime = True


def lists_source() -> str:
    name, size = re.findall(r"\b(NRT_binding_\d+)\[(\d+)\]", _native.malloc_ptx())[0]
    source = Path(__file__).with_name("lists.cu").read_text()
    return f"#define BINDING {name}\n#define BINDING_BYTES {size}\n{source}"


@functools.cache
def _runtime(arch: str, registers: int) -> list[Any]:
    options = ProgramOptions(
        name="lists.cu", arch=arch, relocatable_device_code=True, max_register_count=registers
    )
    return [
        Program(lists_source(), "c++", options=options).compile("cubin"),
        *_numba_link.runtime(arch, registers, inlined=False, replace_malloc=_replace_malloc),
    ]


def _link(stock: Original, self: Any) -> Any:
    if not (compilation := _compilation.get()) or not compilation.needs_runtime:
        return stock(self)
    self._materialize_pending_cu()

    def within(registers: int, cure: str | None) -> bytes:
        attempt, own = copy.copy(self), self._ptxas_options or []
        attempt._object_codes = self._object_codes + _runtime(self.arch, registers)
        if cure:
            attempt._ptxas_options = [*([own] if isinstance(own, str) else own), cure]
        return bytes(stock(attempt).code)

    return ObjectCode.from_cubin(fitted(within))


# Loading and launching


@dataclass
class _Library:
    handle: int
    image: bytes
    # The launcher unloads a library when the object that loaded it goes.
    owners: list[Any]
    heaps: set[int] = field(default_factory=set)


@dataclass
class _Kernel:
    """What memsys keeps on a dispatcher."""

    # Once one thread has loaded a library, another could launch it before it is bound.
    lock: Any = field(default_factory=threading.RLock)
    libraries: list[_Library] = field(default_factory=list)
    # The launch in progress.
    launcher: Any = None
    # Its `cubin` is the one that this thread is about to load, if that has the runtime.
    loading: Any = field(default_factory=threading.local)

    def loaded(self, library: Any) -> None:
        if cubin := vars(self.loading).pop("cubin", None):
            dispatcher = self.launcher._dispatcher
            owners = [self.launcher, dispatcher._c, *dispatcher._launch_config_dispatchers.values()]
            self.libraries.append(_Library(int(library.handle), cubin, owners))
            self.bind()

    def bind(self) -> None:
        """A library is loaded once for all contexts, and must be bound in each."""
        heap = _native.heap()
        watch_cupy()
        for library in self.libraries:
            if heap.id not in library.heaps:
                heap.attach_library(library.handle, library.owners, library.image, False)
                library.heaps.add(heap.id)


def _kernel_of(dispatcher: Any) -> _Kernel:
    known = vars(dispatcher)
    kernel: _Kernel = known.get("_memsys") or known.setdefault("_memsys", _Kernel())
    return kernel


def _compile(stock: Original, self: Any, *args: Any, **kwargs: Any) -> Any:
    """The launcher asks this for each cubin that it loads, from any cache or none."""
    result, kernel = stock(self, *args, **kwargs), _kernel_of(self)
    cubin = bytes(result[0])
    kernel.loading.cubin = cubin if _native.linked_runtime(cubin) == "memsys" else None
    if kernel.loading.cubin and kernel.loaded not in self._module_setup_callbacks:
        # First, since the callbacks of linked code may launch kernels that allocate.
        self._module_setup_callbacks.insert(0, kernel.loaded)
    return result


def _launch(stock: Original, self: Any, *args: Any, **kwargs: Any) -> Any:
    if self._dispatcher is None:
        return stock(self, *args, **kwargs)
    kernel = _kernel_of(self._dispatcher)
    # This also makes room on a full device, so no lock may be held.
    heap = _native.heap_id() if kernel.libraries else 0
    with kernel.lock:
        # The last is the last to be bound.
        if kernel.libraries and heap not in kernel.libraries[-1].heaps:
            cuda.current_context()
            kernel.bind()
        kernel.launcher = self
        try:
            return stock(self, *args, **kwargs)
        except (_native.Error, _native.OutOfMemoryError):
            # Copying a NumPy argument back raised, and the next launch would copy it once more.
            self._callbacks.clear()
            raise
