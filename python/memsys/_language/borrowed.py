"""numba's own code for the CPU, where it is plain Python and numba-cuda has left it out.

It is imported when a kernel first names it. numba-cuda then takes its overloads of public
functions, and we hand over the helpers that those call.
"""

import heapq
import importlib
import sys
from typing import Any

import numpy as np
from numba.cuda import types
from numpy.polynomial import polynomial, polyutils

from . import rewrites, seams
from .define import Function, overload_method
from .lists import holding
from .seams import around

_POLYNOMIALS = "numba.cuda.np.polynomial.polynomial_functions"
_SOURCES = {
    id(getattr(owner, name)): source
    for source, owner, names in [
        ("numba.cpython.heapq", heapq, "heapify heappop heappush heappushpop heapreplace"),
        ("numba.cpython.heapq", heapq, "nlargest nsmallest"),
        ("numba.np.arrayobj", np, "broadcast_arrays moveaxis"),
        ("numba.np.arraymath", np, "insert nanargmax nanargmin"),
        # These take more arguments on the CPU.
        ("numba.np.arrayobj", np, "frombuffer"),
        ("numba.np.arraymath", np, "nan_to_num nanstd nanvar"),
        (_POLYNOMIALS, polynomial, "polyadd polydiv polyint polymul polysub polyval"),
        (_POLYNOMIALS, polyutils, "as_series trimseq"),
    ]
    for name in names.split()
}


@around(seams.CUDATypingContext, "resolve_value_type")
def _resolve(stock: Function, context: Any, value: Any) -> Any:
    if (source := _SOURCES.get(id(value))) and source not in sys.modules:
        importlib.import_module(source)
        context.refresh()
    try:
        return stock(context, value)
    except ValueError:
        if not str(getattr(value, "__module__", "")).startswith("numba."):
            raise
        for declared, type_ in seams.cpu_declarations.globals:
            if declared is value and all(map(seams.carries_its_code, type_.templates)):
                context.insert_global(value, type_)
                return type_
        raise


@rewrites.call_rules.append
def _push_as_a_method(callee: Any, call: Any) -> str | None:
    """Like `append`, it then gives an empty list its type, and converts the item."""
    return "_heappush" if callee is heapq.heappush and len(call.args) == 2 else None


@overload_method(types.List, "_heappush", holding)
def _heappush(heap: Any, item: Any) -> Any:
    sift = seams.cpu_heap_sift()

    def push(heap: Any, item: Any) -> None:
        heap.append(item)
        sift(heap, 0, len(heap) - 1)

    return push
