"""What a function that was written for `@njit` imports from numba: typed containers and `prange`.

A typed list is a list whose items are converted to its type, where a plain one widens to hold them.
No list in a kernel is reflected, so that flag of the type is free to tell the two apart.
"""

from typing import Any

import numpy as np
from numba.cuda import types
from numba.cuda.extending import intrinsic, lower_builtin

from . import seams, tables
from .define import TypingError, implements, typing
from .rewrites import substitutes
from .seams import listobj


def _ours(type_: Any) -> Any:
    if isinstance(type_, types.ListType):
        return types.List(_ours(type_.item_type), reflected=True)
    if isinstance(type_, types.DictType):
        return tables.Dict(type_.key_type, _ours(type_.value_type))
    if isinstance(type_, types.BaseAnonymousTuple):
        return types.Tuple([_ours(item) for item in type_])
    return tables.Set(type_.key_type) if type(type_).__name__ == "SetType" else type_


def _named(reference: Any) -> Any:
    # That is the type of `types.float64[:]` inside a function.
    if isinstance(reference, types.Array):
        return reference
    if not isinstance(reference, types.TypeRef | types.NumberClass):
        raise TypingError(f"expected a numba type such as types.int64, not a value of {reference}")
    return _ours(reference.instance_type)


def _new_list(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return listobj.ListInstance.allocate(context, builder, signature.return_type, 0).value


def typed_list(*args: Any) -> Any:
    """Stands in for `numba.typed.List`."""


@typing(typed_list)
def _type_list(context: Any) -> Any:
    return types.List(types.undefined, reflected=True)()


lower_builtin(typed_list)(_new_list)


@implements(typed_list, types.IterableType)
def _list_of(source: Any) -> Any:
    items = typed_list()
    items.extend(source)
    return items


@intrinsic
def empty_list(context: Any, item_type: Any, allocated: Any = 0) -> Any:
    return types.List(_named(item_type), reflected=True)(item_type, types.intp), _new_list


@intrinsic
def empty_dict(context: Any, key_type: Any, value_type: Any, n_keys: Any = 0) -> Any:
    result = tables.Dict(_named(key_type), _named(value_type))
    return result(key_type, value_type, types.intp), tables.lower_new


@intrinsic
def empty_set(context: Any, key_type: Any) -> Any:
    return tables.Set(_named(key_type))(key_type), tables.lower_new


substitutes.update(
    {
        ("numba.typed.typedlist", "List"): typed_list,
        ("numba.typed.typedlist", "List.empty_list"): empty_list,
        ("numba.typed.typeddict", "Dict"): dict,
        ("numba.typed.typeddict", "Dict.empty"): empty_dict,
        ("numba.typed.typedset", "Set"): set,
        ("numba.typed.typedset", "Set.empty"): empty_set,
        ("numba.misc.special", "prange"): range,
        ("numba.misc.special", "pndindex"): np.ndindex,
        ("numba.misc.special", "literal_unroll"): seams.special.literal_unroll,
        ("numba.misc.special", "literally"): seams.special.literally,
    }
)
