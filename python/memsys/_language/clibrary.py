"""numba's code calls the C library and numba's own C helpers. A GPU has libdevice instead."""

import re
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils

from . import seams
from .define import Function
from .seams import around

_MATH = re.compile(
    "a?(cos|sin|tan)h?|atan2|cbrt|ceil|copysign|erfc?|exp(2|m1)?|fabs|floor|fmod|frexp|hypot|ldexp|"
    "[lt]gamma|log(10|1p|2)?|nextafter|pow|rint|sqrt|trunc"
)
# NVVM has these as instructions.
_INTRINSICS = {"ceil", "copysign", "floor", "sqrt"}

# Fill in a declared helper, given a builder and its arguments.
helpers: dict[str, Function] = {}


def _libdevice_name(function: Any) -> str | None:
    if found := re.fullmatch(r"llvm\.(\w+)(\.f32|\.f64)?", function.name):
        name = "" if found[1] in _INTRINSICS and found[2] else found[1]
    # numba declares the C library as pure, which tells it from a function that the user links.
    elif function.name.startswith("numba_") or "readonly" in function.attributes:
        name = re.sub("^gamma", "tgamma", function.name.removeprefix("numba_"))
        name = name if _MATH.fullmatch(name) else name.removesuffix("f")
    else:
        return None
    suffix = "f" if function.ftype.return_type == ir.FloatType() else ""
    return f"__nv_{name}{suffix}" if _MATH.fullmatch(name) else None


@around(seams.CUDATargetContext, "post_lowering")
def _supply(stock: Function, context: Any, module: Any, library: Any) -> None:
    moved = {}
    for function in [each for each in module.functions if each.is_declaration]:
        if function.name in helpers:
            function.linkage = "linkonce_odr"
            helpers[function.name](ir.IRBuilder(function.append_basic_block()), *function.args)
        elif name := _libdevice_name(function):
            moved[function.name] = cgutils.get_or_insert_function(module, function.ftype, name)
            del module.globals[function.name]
    for function in module.functions if moved else ():
        for block in function.blocks:
            for call in block.instructions:
                if isinstance(call, ir.CallInstr) and getattr(call.callee, "name", "") in moved:
                    call.replace_callee(moved[call.callee.name])
    stock(context, module, library)
