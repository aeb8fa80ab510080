"""`cuda.local.array` with a shape known only at run time, which is on the heap."""

from typing import Any

from numba import cuda
from numba.cuda import cgutils, types
from numba.cuda.extending import lower_builtin

from . import seams
from .define import WORD, Function, TypingError, fail
from .seams import around, npydecl

_ALIGNMENT = 32

# Otherwise a constant shape would be tried as a variable first.
seams.cudadecl.Cuda_local_array.prefer_literal = True


@around(seams.cudadecl.Cuda_local_array, "generic")
def _typer(stock: Function, template: Any) -> Function:
    fixed = stock(template)

    def typer(shape: Any, dtype: Any, alignment: Any = None) -> Any:
        if (found := fixed(shape, dtype, alignment)) is not None:
            return found
        ndim, item = npydecl.parse_shape(shape), npydecl.parse_dtype(dtype)
        if ndim is None or item is None:
            return None
        wanted = getattr(alignment, "literal_value", alignment)
        if wanted not in (None, types.none, 8, 16, _ALIGNMENT):
            raise TypingError(
                f"cuda.local.array with a run-time shape takes an alignment of 8, 16 or "
                f"{_ALIGNMENT}, not {wanted}"
            )
        return types.Array(item, ndim, "C")

    return typer


def _allocate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    shape = signature.args[0]
    if isinstance(shape, types.BaseTuple):
        sizes = list(zip(cgutils.unpack_tuple(builder, args[0]), shape, strict=True))
    else:
        sizes = [(args[0], shape)]
    sizes = [context.cast(builder, value, type_, types.intp) for value, type_ in sizes]
    for size in sizes:
        negative = builder.icmp_signed("<", size, WORD(0))
        fail(context, builder, negative, ValueError, "negative dimensions not allowed")
    return seams.allocate_array(context, builder, signature.return_type, sizes)._getvalue()


def _is_constant(shape: Any) -> bool:
    sizes = shape if isinstance(shape, types.BaseTuple) else [shape]
    return all(isinstance(size, types.IntegerLiteral) for size in sizes)


@around(seams.CUDATargetContext, "get_function")
def _lowering(stock: Function, context: Any, function: Any, signature: Any, **kwargs: Any) -> Any:
    if getattr(function, "typing_key", None) is cuda.local.array and not _is_constant(
        signature.args[0]
    ):
        function = _allocate
    return stock(context, function, signature, **kwargs)


lower_builtin(_allocate, types.VarArg(types.Any))(_allocate)
