"""Recursion through another function, or through another version of the same one.

`walk(graph, 0)` is such a case: its first call is compiled for the constant, and the next is not.
"""

from typing import Any

from numba.cuda import cgutils

from . import seams
from .define import Function
from .seams import around, imputils

# The flags of each function whose compilation is under way. They are part of its symbol.
_compiling: dict[Any, Any] = {}


@around(seams.CUDACompiler, "compile_extra")
def _compile(stock: Function, compiler: Any, function: Any) -> Any:
    key = function, tuple(compiler.state.args)
    _compiling[key] = compiler.state.flags
    try:
        return stock(compiler, function)
    finally:
        _compiling.pop(key, None)


@around(seams.Lower, "_lower_call_RecursiveCall")
def _call(stock: Function, lower: Any, type_: Any, call: Any, signature: Any) -> Any:
    dispatcher, builder, convention = (
        type_.dispatcher_type.dispatcher,
        lower.builder,
        lower.call_conv,
    )
    callee = type_.get_overloads(signature.args)
    if compiled := dispatcher.overloads.get(signature.args):
        lower.library.add_linking_library(compiled.library)
        name = compiled.fndesc.mangled_name
    elif callee.uid == lower.fndesc.uid:
        return stock(lower, type_, call, signature)
    else:
        # It is still being compiled, and will be by the time that anything is linked.
        vars(lower.library).setdefault("memsys_callers", []).append((dispatcher, signature.args))
        tags = [_compiling[dispatcher.py_func, signature.args].get_mangle_string()]
        name = convention.mangler(callee.qualname, signature.args, abi_tags=tags, uid=callee.uid)

    args = lower.fold_call_args(type_, signature, call.args, call.vararg, call.kws)
    prototype = convention.get_function_type(signature.return_type, signature.args)
    function = cgutils.get_or_insert_function(builder.module, prototype, name)
    status, result = convention.call_function(
        builder, function, signature.return_type, signature.args, args
    )
    with builder.if_then(status.is_error, likely=False):
        convention.return_status_propagate(builder, status)
    return imputils.fix_returning_optional(lower.context, builder, signature, status, result)
