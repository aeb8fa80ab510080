"""Makes a method of one of cuDF's temporary strings keep that string alive.

cuDF binds each method to a view of the string, which holds no reference. So `(s + "_").upper()`
frees the sum and then reads it, by which time our heap may have given it out again. Here a method
is bound to the string itself, and takes the view when it is called.
"""

from collections.abc import Callable
from typing import Any

from cudf.core.udf.masked_typing import MaskedManagedUDFStringAttrs
from cudf.core.udf.strings_typing import ManagedUDFStringAttrs
from numba.cuda import types
from numba.cuda.cudaimpl import lower
from numba.cuda.typing import signature

from ._hooks import wrap


def keep_receivers() -> None:
    for attributes in MaskedManagedUDFStringAttrs, ManagedUDFStringAttrs:
        for name in dir(attributes):
            if name.startswith("resolve_"):
                method = getattr(attributes, name)(None, attributes.key)
                if isinstance(method, types.BoundFunction):
                    _rebind(attributes, name, method)


def _rebind(attributes: Any, name: str, method: Any) -> None:
    string, view = attributes.key, method.this

    def bind(stock: Callable[..., Any], *_: Any) -> Any:
        return types.BoundFunction(method.template, string)

    @lower(method.typing_key, string, types.VarArg(types.Any))
    def call(context: Any, builder: Any, given: Any, args: Any) -> Any:
        on_view = signature(given.return_type, view, *given.args[1:])
        receiver = context.cast(builder, args[0], string, view)
        return context.get_function(method.typing_key, on_view)(builder, [receiver, *args[1:]])

    wrap(attributes, name, bind)
