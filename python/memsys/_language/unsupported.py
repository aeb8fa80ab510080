"""What a kernel cannot use is refused when it is compiled, with its line, its name and the cure."""

import random
from typing import Any

import numpy as np
from numba.cuda import types

from . import seams
from .define import Function, TypingError
from .seams import around, errors

_RANDOM = "use numba.cuda.random, which keeps a state for each thread"
_LAPACK = "use np.linalg.solve, lstsq, cholesky or eigvalsh, or call it on the host"
_DOCS = "see docs/language.md for what a kernel can use"
_CURES = {
    id(function): (f"{prefix}.{name}", cure)
    for owner, prefix, names, cure in [
        (np.linalg, "np.linalg", "eig eigh eigvals qr svd", _LAPACK),
        (np, "np", "roots", _LAPACK),
    ]
    for name in names.split()
    for function in [getattr(owner, name)]
}


class Unsupported(errors.UnsupportedError, NotImplementedError):
    """numba-cuda raises NotImplementedError for some of these, and callers may expect that."""


def _refusal(name: str, cure: str) -> str:
    return f"{name} is not supported in a kernel: {cure}"


def _explanation(value: Any) -> str | None:
    if id(value) in _CURES:
        return _refusal(*_CURES[id(value)])
    name, owner = getattr(value, "__name__", None), getattr(value, "__self__", None)
    module = str(getattr(value, "__module__", None) or type(owner).__module__)
    if isinstance(owner, random.Random):
        return _refusal(f"random.{name}", _RANDOM)
    if module.startswith("numpy.random") and callable(value):
        return _refusal(f"np.random.{name}", _RANDOM)
    if type(value).__name__ in ("DUFunc", "GUFunc") and type(value).__module__.startswith(
        "numba.np"
    ):
        return _refusal(f"the vectorized function {name}", "use @njit, and operators on arrays")
    if module.startswith("numba.experimental.jitclass"):
        return _refusal(f"the jitclass {name}", "use a namedtuple of arrays and containers")
    return None


def _is_extended(context: Any, value: Any) -> bool:
    """Whether someone has given the function to kernels with the extension API."""
    declared = getattr(seams.declared_type(context, value), "templates", ())
    return not all(map(seams.is_numbas, declared))


@around(seams.CUDATypingContext, "resolve_value_type")
def _resolve(stock: Function, context: Any, value: Any) -> Any:
    if (explanation := _explanation(value)) and not _is_extended(context, value):
        raise TypingError(explanation)
    return stock(context, value)


@around(seams.typeinfer.TypeInferer, "resolve_value_type")
def _global(stock: Function, solver: Any, statement: Any, value: Any) -> Any:
    try:
        return stock(solver, statement, value)
    except TypingError as error:
        if error.loc is not None or statement is None:
            raise
        raise TypingError(str(error), statement.loc) from None


@around(seams.typeinfer.GetAttrConstraint, "__call__")
def _attribute(stock: Function, constraint: Any, solver: Any) -> None:
    try:
        stock(constraint, solver)
    except errors.UntypedAttributeError as error:
        owner = solver.typevars[constraint.value.name].type
        if isinstance(owner, types.Module) and hasattr(owner.pymod, constraint.attr):
            name = f"{owner.pymod.__name__}.{constraint.attr}"
            error.add_context(_refusal(name, f"write it as a loop, or {_DOCS}"))
        raise


@around(seams.templates.AbstractTemplate, "apply")
def _apply(stock: Function, template: Any, args: Any, keywords: Any) -> Any:
    """Many of numba-cuda's templates assert that a call has no keywords, which ends the search."""
    try:
        return stock(template, args, keywords)
    except AssertionError:
        if not keywords:
            raise
        return None


@around(seams.Lower, "lower_inst")
def _lower_statement(stock: Function, lower: Any, statement: Any) -> None:
    """numba-cuda types some things that it then has no code for."""
    try:
        stock(lower, statement)
    except (NotImplementedError, KeyError) as error:
        if isinstance(error, errors.NumbaError):
            raise
        raise Unsupported(_refusal(f"this use ({error})", _DOCS), statement.loc) from None


@around(seams.CUDATargetContext, "post_lowering")
def _check_calls(stock: Function, context: Any, module: Any, library: Any) -> None:
    """A call of one of numba's C helpers would otherwise fail in the linker."""
    stock(context, module, library)
    for function in module.functions:
        helper = function.name.removeprefix("numba_")
        is_missing = helper in seams.cpu_c_helpers and helper != "attempt_nocopy_reshape"
        if function.is_declaration and helper != function.name and is_missing:
            raise Unsupported(_refusal(f"code that needs the CPU's {function.name}", _DOCS))


@around(seams.Interpreter, "interpret")
def _interpret(stock: Function, interpreter: Any, bytecode: Any) -> Any:
    function = stock(interpreter, bytecode)
    for block in function.blocks.values():
        for made in block.find_exprs("make_function"):
            if made.code.co_name == "<genexpr>":
                cure = "put it in square brackets, which makes it a list"
                raise Unsupported(_refusal("a generator expression", cure), made.loc)
    return function
