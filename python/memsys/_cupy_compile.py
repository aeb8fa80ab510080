"""Source code to a relocatable cubin, as CuPy would compile it."""

import contextlib
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

import cupy

from . import _hooks, _native
from ._launchers import get_include

_SUPPORTED = "14"

if cupy.__version__.partition(".")[0] != _SUPPORTED:
    raise _native.Error(
        f"memsys.cupy does not support CuPy {cupy.__version__}: install CuPy {_SUPPORTED}"
    )

from cupy._core import core  # noqa: E402
from cupy.cuda import compiler  # noqa: E402


class Source(NamedTuple):
    """What decides a module's machine code."""

    code: str | None
    path: str | None
    options: tuple[str, ...]
    backend: str
    translate_cucomplex: bool
    name_expressions: tuple[str, ...]
    jitify: bool


class Compiled(NamedTuple):
    code: bytes
    names: dict[str, str]
    device_runtime: bytes | None


_prepared: ContextVar[list[Any]] = ContextVar("prepared")


def _intercept(stock: Callable[..., Any], source: str, *args: Any, **kwargs: Any) -> Any:
    """CuPy adds its headers and options in compiled code, and then calls this to compile."""
    if (prepared := _prepared.get(None)) is None:
        return stock(source, *args, **kwargs)
    prepared += source, args[0]
    return None


_hooks.wrap(compiler, "_compile_module_with_cache", _intercept)


def compile(source: Source, log_stream: Any) -> Compiled:
    if source.path is not None:
        return Compiled(Path(source.path).read_bytes(), {}, _device_runtime())
    code, names = _compile(source, log_stream)
    # nvcc does not say its release. The cure for an early one does a later one no harm.
    releases = [cupy.cuda.nvrtc.getVersion()] if source.backend == "nvrtc" else [(0, 0), (99, 0)]
    for release in releases:
        if cure := _native.cure_for(code, *release):
            options = *source.options, f"--ptxas-options={cure}"
            code, names = _compile(source._replace(options=options), log_stream)
    launches = compiler._is_cudadevrt_needed(source.options)
    return Compiled(code, names or {}, _device_runtime() if launches else None)


def _compile(source: Source, log_stream: Any) -> Any:
    # CuPy flushes denormals in its own raw kernels too.
    own = [f"-I{get_include()}", "-rdc=true", "-ftz=true"]
    if compiler._get_bool_env_variable("CUPY_CUDA_COMPILE_WITH_DEBUG", False):
        own += "--device-debug", "--generate-line-info"
    code, options = _prepare(source, (*compiler._remove_rdc_option(source.options), *own))
    if source.backend == "nvrtc":
        cubin, names = compiler.compile_using_nvrtc(
            code,
            options,
            name_expressions=source.name_expressions or None,
            log_stream=log_stream,
            jitify=source.jitify or None,
        )
        # CuPy takes the cubin for a C string, and strips its last byte.
        return cubin + b"\0", names
    if source.backend != "nvcc":
        raise ValueError(f"Invalid backend {source.backend}")
    if source.jitify:
        raise ValueError("jitify only works with NVRTC")
    return compiler.compile_using_nvcc(code, options, log_stream=log_stream), None


def _prepare(source: Source, options: tuple[str, ...]) -> list[Any]:
    prepared: list[Any] = []
    token = _prepared.set(prepared)
    try:
        core.compile_with_cache(
            source.code,
            options,
            prepend_cupy_headers=False,
            translate_cucomplex=source.translate_cucomplex,
            jitify=source.jitify,
        )
    finally:
        _prepared.reset(token)
    return prepared


def _device_runtime() -> bytes | None:
    """What child kernels need. If it is not installed, the linker names what they lack."""
    with contextlib.suppress(RuntimeError):
        return Path(compiler._get_cudadevrt_path()).read_bytes()
    return None
