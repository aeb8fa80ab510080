"""All patching of numba-cuda's internals. Each wrapper takes the original first.

numba-cuda still decides that a kernel needs its NRT_LIBRARY, and caches and pickles that fact.
The linker gets memsys in its place.
"""

import gc
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cuda.bindings import nvjitlink
from cuda.core import ObjectCode
from numba.cuda import codegen, config, dispatcher
from numba.cuda.core import sigutils
from numba.cuda.core.compiler_lock import global_compiler_lock
from numba.cuda.cudadrv import devices, driver
from numba.cuda.descriptor import cuda_target
from numba.cuda.memory_management.nrt import NRT_LIBRARY, rtsys
from numba.cuda.target import CUDATargetContext

from . import _native, _numba_copies, _numba_ir, _numba_link, _numba_unwind, _numba_waits
from ._hooks import assign, watch_cupy, wrap
from ._numba_rtsys import Rtsys
from ._ragged import Ragged
from .numba import _unpickle_cubins, _unpickle_texts

Original = Callable[..., Any]

_build = "", False
# A kernel that links one of these gets our `malloc`, whatever the build says.
_malloc_files: set[str] = set()
_compiling: ContextVar[Any] = ContextVar("kernel")


def apply(build: tuple[str, bool]) -> None:
    global _build
    with global_compiler_lock:
        _refuse_compiled_code()
        _build = build
        kernel, library = dispatcher._Kernel, codegen.CUDACodeLibrary

        assign(config, "CUDA_ENABLE_NRT", True, may_be_new=True)
        assign(kernel, "NRT_functions", _native.symbols())
        wrap(kernel, "__init__", _compile)
        wrap(dispatcher, "kernel_fixup", _fix_up)
        wrap(library, "add_ir_module", _add_ir_module)
        wrap(CUDATargetContext, "make_constant_array", _numba_copies.constant_array)
        _numba_unwind.apply()
        wrap(library, "_link_all", _link_all)

        wrap(library, "get_cubin", _get_cubin)
        wrap(library, "_reduce_states", _reduce_states)
        wrap(codegen.JITCUDACodegen, "magic_tuple", lambda stock, self: (*stock(self), build))

        # These two run at every launch, where one more call would show.
        assign(library, "get_cufunc", _get_cufunc)
        assign(kernel, "_prepare_args", _prepare_args)

        _numba_waits.watch(driver)
        rtsys.close()
        assign(rtsys, "__class__", Rtsys)
    if config.CUDA_NRT_STATS:
        _native.configure(stats=True)


def _refuse_compiled_code() -> None:
    """Refuses if code compiled so far could mix the two runtimes' objects, or miscount ours."""
    if cuda_target._targetctx is None:
        return
    allocates = re.compile(r"@\"?NRT_(Allocate|MemInfo_alloc|MemInfo_new)")
    models = cuda_target.target_context.data_model_manager

    def is_unsafe(version: Any) -> bool:
        library = version.library
        if isinstance(version, dispatcher._Kernel):
            others = len(library._linking_files) > 1
            return _has_runtime(library) and (
                others or bool(allocates.search(library.get_llvm_str()))
            )
        # A device function from before NRT was on returns arrays without counting them.
        returns_array = models[version.signature.return_type].contains_nrt_meminfo()
        return returns_array and "NRT_" not in library.get_llvm_str()

    gc.collect()
    functions = (f for f in gc.get_objects() if type(f) is dispatcher.CUDADispatcher)
    names = {f.py_func.__qualname__ for f in functions if any(map(is_unsafe, f.overloads.values()))}
    if names:
        raise _native.Error(
            f"memsys.numba.install() came after {', '.join(sorted(names))} had been compiled "
            "without it; call it first, or set MEMSYS_NUMBA=1"
        )


def replace_malloc_with(file: str) -> None:
    """From now on, kernels that link `file` and the runtime have `malloc` on the heap."""
    _malloc_files.add(file)


def cubins_of(function: Any, signature: Any) -> list[bytes]:
    """The machine code of a kernel's compiled versions."""
    if not isinstance(function, dispatcher.CUDADispatcher):
        raise TypeError(f"expected a cuda.jit kernel, not {type(function).__name__}")
    arguments = None if signature is None else sigutils.normalize_signature(signature)[0]
    # forall and specialize compile in dispatchers of their own.
    cubins = [
        bytes(version.library.get_cubin().code)
        for each in (function, *function.specializations.values())
        for types, version in each.overloads.items()
        if isinstance(version, dispatcher._Kernel) and arguments in (None, types)
    ]
    if not cubins:
        which = "" if signature is None else f" for {signature}"
        raise ValueError(f"{function.__name__} has not been compiled as a kernel{which}")
    return cubins


# Compiling and linking


def _has_runtime(library: Any) -> bool:
    return NRT_LIBRARY in library._linking_files


def _is_stock_runtime(file: Any) -> bool:
    # A pickled kernel's list of files can hold a copy of it.
    return bool(getattr(file, "data", None) == NRT_LIBRARY.data)


def _replaces_malloc(library: Any) -> bool:
    files = [file for file in library._linking_files if not _is_stock_runtime(file)]
    others = [file for file in files if not (isinstance(file, str) and file in _malloc_files)]
    if _build[1] or len(others) == len(files):
        return _build[1]
    if others:
        names = ", ".join(sorted(str(getattr(file, "name", file)) for file in others))
        raise _native.Error(
            f"a string UDF's `malloc` is on memsys's heap, and so would be that of {names}, which "
            "it links; if CUDA's `free` never gets those blocks, say so with "
            "memsys.numba.install(replace_malloc=True) or MEMSYS_NUMBA_MALLOC=1"
        )
    return True


def _may_call_runtime(file: Any) -> bool:
    """Upstream sees only files that are in the kernel's own `link` and are marked `nrt=True`."""
    return _numba_link.names_runtime(file) or _build[1]


def _may_have_destructors(file: Any) -> bool:
    return not _is_stock_runtime(file) and _may_call_runtime(file)


def _start_runtime(options: dict[str, Any]) -> None:
    """Bounds and cuDF's files can change what the kernel needs, which is known only afterwards."""
    if options.get("launch_bounds") or _malloc_files:
        return
    arch = driver._Linker(cc=codegen.CUDACodeLibrary._ensure_cc(None, None)).arch
    inlined, malloc = bool(options.get("lto")), _build[1]
    registers = _numba_link.register_limit("", options.get("max_registers"), replace_malloc=malloc)
    _numba_link.start_runtime(arch, registers, inlined=inlined, replace_malloc=malloc)


@contextmanager
def _without_collections() -> Iterator[None]:
    """numba keeps nearly all that it makes, so searching that for garbage only adds 8%."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _compile(stock: Original, self: Any, *args: Any, **kwargs: Any) -> None:
    # This loads numba-cuda's lowering, which installing must not.
    from ._numba_results import holds_results

    _start_runtime(kwargs)
    token = _compiling.set(self)
    try:
        with _without_collections():
            stock(self, *args, **kwargs)
    finally:
        _compiling.reset(token)
    library = self._codelibrary
    if not self.target_context.enable_nrt or _has_runtime(library):
        return
    # A file that is missing or of a wrong type is for numba-cuda's linker to report.
    files = (
        file
        for file in library._linking_files
        if (Path(file).is_file() if isinstance(file, str) else hasattr(file, "data"))
    )
    if (
        any(map(_may_call_runtime, files))
        or any(holds_results(type_) for type_ in self.argtypes)
        or (_build[1] and re.search(r"\b(malloc|free)\b", library.get_asm_str()))
    ):
        library.add_linking_file(NRT_LIBRARY)


def is_kernel(function: Any) -> bool:
    """Whether it is the Python function of the kernel that is being compiled."""
    return getattr(_compiling.get(None), "py_func", None) is function


def _fix_up(stock: Original, function: Any, debug: bool) -> None:
    stock(function, debug)
    # An extension can pass whatever it likes for an array.
    kernel = _compiling.get()
    if not debug and not kernel.extensions:
        _numba_ir.fold_argument_meminfos(function, cuda_target.target_context, kernel.argtypes)


def _add_ir_module(stock: Original, self: Any, module: Any) -> None:
    _numba_copies.define_intrinsics(module)
    stock(self, module)


def _link_all(
    stock: Original, self: Any, linker: Any, cc: Any, ignore_nonlto: bool = False
) -> None:
    if not _has_runtime(self):
        stock(self, linker, cc, ignore_nonlto)
        return
    wrap(
        linker,
        "add_file_guess_ext",
        lambda add, file, *args: _is_stock_runtime(file) or add(file, *args),
    )
    if cure := getattr(self, "_memsys_cure", None):
        wrap(
            linker,
            "_get_linker_options",
            lambda get, **how: replace(get(**how), ptxas_options=cure),
        )
    if linker.lto:
        self._llvm_strs = list(map(_numba_ir.linkable_with_nvrtc, self.llvm_strs))
    stock(self, linker, cc, ignore_nonlto)
    if linker.lto:
        linker.add_ltoir(_numba_link.fast_paths(linker.arch), "memsys.cu")
    if not ignore_nonlto:
        replace_malloc = _replaces_malloc(self)
        registers = _numba_link.register_limit(
            self.get_asm_str(cc), linker.max_registers, replace_malloc=replace_malloc
        )
        linker._object_codes += _numba_link.runtime(
            linker.arch, registers, inlined=bool(linker.lto), replace_malloc=replace_malloc
        )


# Cubins that will not do


def _get_cubin(stock: Original, self: Any, cc: Any = None) -> Any:
    cubin = stock(self, cc)
    if _has_runtime(self) and _must_link_again(self, bytes(cubin.code)):
        self._cubin_cache.clear()
        cubin = stock(self, cc)
    return cubin


def _must_link_again(library: Any, cubin: bytes) -> bool:
    """Whether it is another process's, or has recursion that may have been miscompiled."""
    if not hasattr(library, "_memsys_cure"):
        library._memsys_cure = _native.cure_for(cubin, *nvjitlink.version())
        if library._memsys_cure:
            return True
    return _native.linked_runtime(cubin) != "memsys"


class _Cubins(dict[Any, Any]):
    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_cubins, (_build, dict(self))


class _Texts(list[str]):
    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_texts, (_build[0], list(self))


def _reduce_states(stock: Original, self: Any) -> dict[str, Any]:
    state: dict[str, Any] = stock(self)
    if state["nrt"]:
        state["cubin_cache"] = _Cubins(state["cubin_cache"])
        state["ptx_cache"] = _Cubins(state["ptx_cache"])
        state["llvm_strs"] = _Texts(state["llvm_strs"])
    return state


# Loading and launching


class _Loaded(NamedTuple):
    function: Any
    module: _native.Module
    device: int


_stock_get_cufunc = codegen.CUDACodeLibrary.get_cufunc
_stock_prepare_args = dispatcher._Kernel._prepare_args


def _get_cufunc(self: Any) -> Any:
    if NRT_LIBRARY not in self._linking_files or self._entry_name is None:
        return _stock_get_cufunc(self)
    try:
        return self._memsys_loaded[_native.heap_id()].function
    except (AttributeError, KeyError):
        pass
    return _load(self).function


@global_compiler_lock
def _load(library: Any) -> _Loaded:
    """The kernel in the current context, bound to its heap."""
    context, heap = devices.get_context(), rtsys.heap()
    known: dict[int, _Loaded] = getattr(library, "_memsys_loaded", {})
    if heap.id in known:
        return known[heap.id]
    watch_cupy()
    # Each heap gets its own copy of the code, since results may outlive a reset and need theirs.
    # So too the copy is unloaded when the heap lets go of it, and not by numba-cuda.
    image = bytes(library.get_cubin().code)
    code = ObjectCode.from_cubin(image)
    module = context.create_module_image(
        code, library._setup_functions, library._teardown_functions
    )
    module._finalizer.detach()
    typed = not any(map(_may_have_destructors, library._linking_files))
    bound = heap.attach_library(int(module.handle), code, image, typed)
    module.setup()
    loaded = _Loaded(module.get_function(library._entry_name), bound, context.device.id)
    elsewhere = {key: other for key, other in known.items() if other.device != loaded.device}
    library._memsys_loaded = {**elsewhere, heap.id: loaded}
    return loaded


def _prepare_args(self: Any, ty: Any, val: Any, stream: Any, retr: Any, kernelargs: Any) -> None:
    if type(val) is _native.Results:
        # _get_cufunc has just loaded it.
        kernelargs.extend(val._lend(self._codelibrary._memsys_loaded[_native.heap_id()].module))
        # These run after the launch. The others copy arrays back, and can raise.
        retr.insert(0, partial(val._launched, driver._stream_handle(stream)))
    elif type(val) is Ragged:
        kernelargs.extend(val._arguments())
    else:
        _stock_prepare_args(self, ty, val, stream, retr, kernelargs)
