"""All that this package knows of numba's and numba-cuda's internals by name.

The first part lists the private objects that features call or wrap. The second reaches into the
state of the compiler's objects.
"""

import os
from collections.abc import Callable, Iterator
from typing import Any

from numba._helperlib import c_helpers as cpu_c_helpers
from numba.core.errors import TypingError as CpuTypingError
from numba.core.typing.templates import builtin_registry as cpu_declarations
from numba.cuda import compiler, cudadecl, dispatcher, types
from numba.cuda.codegen import CUDACodeLibrary
from numba.cuda.compiler import CUDACompiler
from numba.cuda.core import errors, imputils, inline_closurecall, ir_utils, typeinfer
from numba.cuda.core import ir as numba_ir
from numba.cuda.core.byteflow import _NO_RAISE_OPS as NO_RAISE_OPS
from numba.cuda.core.byteflow import Flow, TraceRunner
from numba.cuda.core.byteflow import State as FlowState
from numba.cuda.core.callconv import CUDACABICallConv, CUDACallConv
from numba.cuda.core.callconv import _MinimalCallHelper as ExceptionTable
from numba.cuda.core.generators import BaseGeneratorLower, LowerYield
from numba.cuda.core.interpreter import Interpreter
from numba.cuda.core.ir_utils import (
    build_definitions,
    mk_unique_var,
    replace_vars_inner,
    replace_vars_stmt,
)
from numba.cuda.core.typed_passes import IRLegalization
from numba.cuda.core.unsafe import eh
from numba.cuda.cpython import listobj, tupleobj, unicode
from numba.cuda.cpython.unicode import _empty_string as empty_string
from numba.cuda.cpython.unicode import _get_code_point as get_code_point
from numba.cuda.cpython.unicode import _set_code_point as set_code_point
from numba.cuda.cpython.unicode import deref_uint8 as read_8
from numba.cuda.cpython.unicode import deref_uint16 as read_16
from numba.cuda.cpython.unicode import deref_uint32 as read_32
from numba.cuda.cpython.unicode_support import _PyUnicode_ToDecimalDigit as decimal_digit
from numba.cuda.cpython.unsafe.tuple import tuple_setitem
from numba.cuda.descriptor import cuda_target
from numba.cuda.lowering import CUDALower as Lower
from numba.cuda.memory_management.nrt_context import NRTContext
from numba.cuda.misc import literal, special
from numba.cuda.np import arraymath, arrayobj, npyimpl, numpy_support, ufunc_db
from numba.cuda.np.arrayobj import _empty_nd_impl as allocate_array
from numba.cuda.np.npyimpl import _Kernel as UfuncKernel
from numba.cuda.np.npyimpl import _ufunc_db_function as kernel_of
from numba.cuda.target import CUDATargetContext, CUDATypingContext
from numba.cuda.typing import listdecl, npydecl, templates

from .._hooks import wrap

__all__ = [
    "NO_RAISE_OPS",
    "BaseGeneratorLower",
    "CUDACABICallConv",
    "CUDACallConv",
    "CUDACodeLibrary",
    "CUDACompiler",
    "CUDATargetContext",
    "CUDATypingContext",
    "CpuTypingError",
    "ExceptionTable",
    "Flow",
    "FlowState",
    "IRLegalization",
    "Interpreter",
    "Lower",
    "LowerYield",
    "NRTContext",
    "TraceRunner",
    "UfuncKernel",
    "allocate_array",
    "arraymath",
    "arrayobj",
    "compiler",
    "cpu_c_helpers",
    "cpu_declarations",
    "cuda_target",
    "cudadecl",
    "decimal_digit",
    "eh",
    "empty_string",
    "errors",
    "get_code_point",
    "imputils",
    "inline_closurecall",
    "ir_utils",
    "kernel_of",
    "listdecl",
    "listobj",
    "literal",
    "mk_unique_var",
    "npydecl",
    "npyimpl",
    "numba_ir",
    "numpy_support",
    "read_8",
    "read_16",
    "read_32",
    "replace_vars_inner",
    "replace_vars_stmt",
    "set_code_point",
    "special",
    "templates",
    "tuple_setitem",
    "tupleobj",
    "typeinfer",
    "ufunc_db",
    "unicode",
]

Wrapper = Callable[..., Any]


def around(owner: Any, name: str) -> Callable[[Wrapper], Wrapper]:
    """The decorated function replaces `owner.name`, and gets the original first."""

    def decorate(wrapper: Wrapper) -> Wrapper:
        wrap(owner, name, wrapper)
        return wrapper

    return decorate


def instead(owner: Any, name: str) -> Callable[[Wrapper], Wrapper]:
    """The decorated function becomes `owner.name`."""

    def decorate(function: Wrapper) -> Wrapper:
        setattr(owner, name, function)
        return function

    return decorate


# Precedence. numba tries a function's templates in the order of their registration.


def is_numbas(template: Any, package: str = "numba.") -> bool:
    code = getattr(template, "_overload_func", None) or getattr(template, "generic", template)
    return (code.__module__ or "numba.").startswith(package)


def _precedence(template: Any) -> str | None:
    return getattr(template, "metadata", {}).get("memsys")


@around(CUDATypingContext, "_insert_global")
def _insert_global(stock: Wrapper, context: Any, value: Any, type_: Any) -> None:
    if type(type_) is types.Function and (ours := list(filter(_precedence, type_.templates))):
        # The CPU's typed containers would take ours for their own.
        others = [
            each
            for each in type_.templates
            if not _precedence(each) and not is_numbas(each, "numba.typed.")
        ]
        first = next((at for at, each in enumerate(others) if is_numbas(each)), len(others))
        if any(_precedence(each) == "only" for each in ours):
            others = [each for each in others if not is_numbas(each)]
        type_ = types.Function(others[:first] + ours + others[first:])
    stock(context, value, type_)


@around(CUDATypingContext, "insert_attributes")
def _insert_attributes(stock: Wrapper, context: Any, template: Any) -> None:
    stock(context, template)
    if _precedence(template):
        known = context._attributes[template.key]
        known.insert(0, known.pop())


def declared_type(context: Any, value: Any) -> Any:
    """The type that has been registered for a function, or None."""
    return context._lookup_global(value)


# The state of the compiler's objects


def keep_in_memory(lower: Any, name: str) -> None:
    """Gives a variable a stack slot, which is null until it is assigned."""
    lower._singly_assigned_vars.discard(name)
    lower._alloca_var(name, lower.typeof(name))


def linked_libraries(library: Any) -> Iterator[Any]:
    yield from library._linking_libraries


def own_module(library: Any) -> Any:
    return library._module


def value_of(struct: Any) -> Any:
    return struct._getvalue()


def ufunc_names() -> dict[Any, str]:
    """Of each operator on arrays."""
    return {
        **npydecl.NumpyRulesArrayOperator._op_map,
        **npydecl.NumpyRulesUnaryArrayOperator._op_map,
        **npydecl.NumpyRulesInplaceArrayOperator._op_map,
    }


def list_payload(instance: Any) -> Any:
    return instance._payload


def list_parts(instance: Any) -> tuple[Any, Any, Any]:
    """The context, the builder and the type of a `listobj.ListInstance`."""
    return instance._context, instance._builder, instance._ty


def define_exception_variables(interpreter: Any) -> None:
    interpreter._insert_exception_variables()


def status_of(lower: Any, code: Any) -> Any:
    """What a call that returned `code` gives."""
    return CUDACallConv(lower.context)._get_return_status(lower.builder, code)


def rebuild_definitions(function: Any) -> None:
    function._definitions = build_definitions(function.blocks)


def carries_its_code(template: Any) -> bool:
    """Whether it is an overload or an intrinsic, which need no lowering from the CPU's target."""
    return hasattr(template, "_overload_func") or hasattr(template, "_definition_func")


def cpu_heap_sift() -> Any:
    from numba.cpython.heapq import _siftdown

    return _siftdown


def method_of(owner: Any, name: str) -> Any:
    """numba-cuda's overload of a method, which device code can call as a function."""
    declared = templates.builtin_registry.attributes
    [found] = (each for each in declared if (each.key, getattr(each, "_attr", "")) == (owner, name))
    return found._overload_func


def claim_exits(builder: Any, blocks: list[Any]) -> list[Any]:
    """Takes the `ret`s in one statement's blocks from `_numba_unwind`, which would release every
    variable at them. It gives the slots of the MemInfos that the statement has half built."""
    state, slots = getattr(builder, "_memsys_unwind", None), []
    while state and state.exits and any(state.exits[-1].ret.parent is each for each in blocks):
        slots = state.exits.pop().temporaries
    return slots


def bytecode_of(state: Any) -> Any:
    return state._bytecode


def set_blocks_of_last_edge(state: Any, blocks: tuple[Any, ...]) -> None:
    state._outedges[-1] = state._outedges[-1]._replace(blockstack=blocks)


def fork_to_handler(runner: Any, state: Any) -> None:
    """Adds the edge that numba gives to an instruction that raises, to a state that has ended."""
    had = len(state._outedges)
    Flow._run_handle_exception(None, runner, state)
    # The first that it adds leads to the next instruction.
    del state._outedges[had : had + 1]


def uses_lto(library: Any) -> bool:
    return bool(library._lto)


def entry_of(library: Any) -> str | None:
    """The kernel's symbol, or None for a device function."""
    return library._entry_name  # type: ignore[no-any-return]


def is_debugged(library: Any) -> bool:
    return "g" in library._nvvm_options


def empty_module(library: Any) -> str:
    return str(library.codegen._create_empty_module("memsys"))


def supply_llvm_texts(make: Callable[[Any], list[str]]) -> None:
    def texts(library: Any) -> Any:
        if library._llvm_strs is None:
            library._llvm_strs = make(library)
        return library._llvm_strs

    CUDACodeLibrary.llvm_strs = property(texts)


# numba-cuda links a C++ file of its own to reshape an array in Fortran order, and then
# refuses to cache the kernel. It is the same file in every process.
_RESHAPE = os.path.join(os.path.dirname(os.path.abspath(dispatcher.__file__)), "reshape_funcs.cu")


@around(CUDACodeLibrary, "_reduce_states")
def _reduce_states(stock: Wrapper, library: Any) -> Any:
    files = library._linking_files
    library._linking_files = files - {_RESHAPE}
    try:
        return stock(library)
    finally:
        library._linking_files = files


@around(CUDACodeLibrary, "_link_all")
def _link_all(stock: Wrapper, library: Any, linker: Any, cc: Any, **options: Any) -> Any:
    if "numba_attempt_nocopy_reshape" in library.get_asm_str(cc):
        library._linking_files.add(_RESHAPE)
    return stock(library, linker, cc, **options)
