"""How features add functions and methods. Ours are tried before numba-cuda's own."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable
from typing import Any, ClassVar

from llvmlite import ir
from numba.cuda import cgutils, extending, types

from .seams import errors, templates

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

TypingError = errors.TypingError
WORD = ir.IntType(64)


def overload(function: Any, *, only: bool = False, prefer_literal: bool = False) -> Decorator:
    """As numba's `overload`. With `only`, numba-cuda's overloads of `function` are dropped."""
    return extending.overload(  # type: ignore[no-any-return]
        function, strict=False, prefer_literal=prefer_literal, memsys="only" if only else "first"
    )


def helper(code: Function) -> Function:
    """Lets device code call a plain function."""
    overload(code)(functools.wraps(code)(lambda *args, **kwargs: code))
    return code


def implements(function: Any, *classes: Any) -> Decorator:
    """The decorated function is the code of `function` for arguments of these classes of type."""

    def decorate(code: Function) -> Function:
        def choose(*args: Any, **kwargs: Any) -> Any:
            fits = len(args) == len(classes) and all(map(isinstance, args, classes))
            return code if fits and not kwargs else None

        # numba-cuda expects an overload to name its parameters as the function does.
        with contextlib.suppress(ValueError):
            vars(choose)["__signature__"] = inspect.signature(function)
        overload(function)(choose)
        return code

    return decorate


def typing(function: Any) -> Decorator:
    """The decorated function gives the signature, or None, of a call that is lowered directly."""

    def decorate(typer: Function) -> Function:
        takes_any = typer.__code__.co_flags & inspect.CO_VARARGS

        class Template(templates.AbstractTemplate):
            key = function
            metadata: ClassVar = {"target": "cuda", "memsys": "first"}

            def generic(self, args: Any, kws: Any) -> Any:
                fits = takes_any or len(args) == typer.__code__.co_argcount - 1
                return typer(self.context, *args) if fits and not kws else None

        templates.infer_global(function, types.Function(Template))
        return typer

    return decorate


def is_omitted(type_: Any) -> bool:
    """An overload sees an argument that was left out as its default, or as Omitted."""
    return isinstance(type_, types.Omitted) or not isinstance(type_, types.Type)


def is_none(type_: Any) -> bool:
    return type_ is None or type_ in (types.none, types.Omitted(None))


def fitted(context: Any, given: Any, wanted: Any, role: str) -> Any:
    """`wanted`, once it is known that a value of the type `given` can be made into it."""
    if not context.can_convert(given, wanted) and context.unify_pairs(wanted, given) != wanted:
        raise TypingError(f"{types.unliteral(given)} cannot be {role}, which must be {wanted}")
    return wanted


def resolve(context: Any, function: Any, *args: Any) -> Any:
    """The signature of a call, given a typing context."""
    return context.resolve_value_type(function).get_call_type(context, args, {})


def call(context: Any, builder: Any, function: Any, argtypes: Any, args: Any) -> Any:
    """Emits a call of anything that numba can compile."""
    typing_context = context.typing_context
    signature = resolve(typing_context, function, *argtypes)
    cast = map(functools.partial(context.cast, builder), args, argtypes, signature.args)
    lowered = context.get_function(typing_context.resolve_value_type(function), signature)
    return lowered(builder, list(cast))


def fail(context: Any, builder: Any, condition: Any, error: type[Exception], message: str) -> None:
    """Emits a `raise` under an unlikely condition."""
    with builder.if_then(condition, likely=False):
        context.fndesc.call_conv.return_user_exc(builder, error, (message,))


def subroutine(module: Any, name: str, key: Any, type_: Any, body: Function) -> Any:
    """An LLVM function that `body(builder, *args)` fills, once for each `name` and `key`."""
    # NVVM refuses most of the punctuation in the names of types.
    digest = hashlib.sha256(f"{key} {type_}".encode()).hexdigest()[:16]
    function = cgutils.get_or_insert_function(module, type_, f"memsys_{name}_{digest}")
    if function.is_declaration:
        function.linkage = "linkonce_odr"
        body(ir.IRBuilder(function.append_basic_block()), *function.args)
    return function


# Methods. numba's `overload_method` holds on to the type that a container had when the method was
# looked up, and so fails for one that starts empty.


@functools.cache
def _methods(owner: Any) -> dict[str, Any]:
    known: dict[str, Any] = {}

    @templates.infer_getattr
    class Methods(templates.AttributeTemplate):
        key = owner
        metadata: ClassVar = {"target": "cuda", "memsys": "first"}

        def generic_resolve(self, receiver: Any, name: str) -> Any:
            return types.BoundFunction(known[name], receiver) if name in known else None

    return known


def bind(owner: Any, name: str, function: Any, refine: Function | None = None) -> None:
    """Makes `function`, which numba can call, a method of the class of types `owner`.

    `refine(context, receiver, *args)` gives the type of the receiver once it has been called. It
    may give a signature, which stands in until the receiver's type is known.
    """

    class Method(templates.AbstractTemplate):
        key = f"memsys.{owner.__name__}.{name}"

        def generic(self, args: Any, kws: Any) -> Any:
            receiver = refine(self.context, self.this, *args) if refine else self.this
            if not isinstance(receiver, types.Type):
                return receiver
            if not receiver.is_precise():
                return None
            callee = self.context.resolve_value_type(function)
            signature = callee.get_call_type(self.context, (receiver, *args), kws)
            return signature.as_method().replace(recvr=receiver)

    @extending.lower_builtin(Method.key, owner, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call(context, builder, function, signature.args, args)

    _methods(owner)[name] = Method


def method(owner: Any, name: str, refine: Function | None = None) -> Decorator:
    """The decorated function is the method's code. It can also be called by its own name."""

    def decorate(code: Function) -> Function:
        bind(owner, name, helper(code), refine)
        return code

    return decorate


def overload_method(owner: Any, name: str, refine: Function | None = None) -> Decorator:
    """The decorated function chooses the method's code from the types, as an overload does."""

    def decorate(choose: Function) -> Function:
        bind(owner, name, generic(choose), refine)
        return choose

    return decorate


def generic(choose: Function) -> Function:
    """A function for device code alone, which chooses its code from the types of its arguments."""
    return overload(choose)(choose)
