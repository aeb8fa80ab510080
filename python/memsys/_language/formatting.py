"""`str` of a float, and format specifications such as `f"{x:8.2f}"`, which must be constants."""

import math
import re
from typing import Any

import numpy as np
from numba.cuda import types

from . import seams
from .decimals import rounded, shortest
from .define import Function, TypingError, bind, helper, implements, overload
from .seams import around, instead, numba_ir

_SPECIFICATION = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>^=]))?(?P<sign>[-+ ])?(?P<zero>0)?(?P<width>\d+)?"
    r"(?:\.(?P<precision>\d+))?(?P<kind>[bdefgosx%])?",
    re.DOTALL,
)
_BASES = {"b": 2, "o": 8, "d": 10, "x": 16}


@helper
def _positional(digits: Any, power: Any) -> Any:
    if power < 0:
        return "0." + "0" * (-power - 1) + digits
    whole = digits[: power + 1] + "0" * (power + 1 - len(digits))
    return whole + "." + digits[power + 1 :] if len(digits) > power + 1 else whole


@helper
def _scientific(digits: Any, power: Any) -> Any:
    sign = "e-" if power < 0 else "e+"
    return _positional(digits, 0) + sign + "0" * (abs(power) < 10) + str(abs(power))


@helper
def _general(number: Any, limit: Any, point: Any) -> Any:
    """With no zeros at the end. A whole number gets `point` after it."""
    digits, power = number
    size = len(digits)
    while size > 1 and digits[size - 1] == "0":
        size -= 1
    if not -4 <= power < limit:
        return _scientific(digits[:size], power)
    return _positional(digits[:size], power) + (point if size <= power + 1 else "")


def _digits_of_float(kind: str | None, precision: int | None) -> Function:
    places = 6 if precision is None else precision
    count = max(places, 1)
    codes = {
        "f": lambda x: _positional(*rounded(x, places, False)),
        "e": lambda x: _scientific(*rounded(x, places, True)),
        "g": lambda x: _general(rounded(x, count - 1, True), count, ""),
        None: lambda x: _general(rounded(x, count - 1, True), count - 1, ".0"),
    }
    is_repr = kind is None and precision is None
    finite = helper((lambda x: _general(shortest(x), 16, ".0")) if is_repr else codes[kind])
    return helper(lambda x: finite(x) if math.isfinite(x) else "inf" if x > 0 else "nan")


def _digits_of_integer(base: int) -> Function:
    def digits(rest: Any) -> Any:
        text = ""
        while rest or not text:
            text = "0123456789abcdef"[np.int64(rest % np.uint64(base))] + text
            rest //= np.uint64(base)
        return text

    return helper(digits if base != 10 else lambda rest: str(rest))


@helper
def _is_negative(x: Any) -> Any:
    return x == x and math.copysign(1.0, x) < 0


_plain = _digits_of_float(None, None)


@implements(str, types.Float)
@helper
def _repr(x: Any) -> Any:
    """numba gives the name of the type, as if it were the text."""
    return ("-" if _is_negative(np.float64(x)) else "") + _plain(abs(np.float64(x)))


bind(types.Float, "__repr__", _repr)


def _sign_and_text(value: Any, kind: str | None, precision: int | None, plus: str) -> Any:
    """A function that gives both, or None if the kind is not one for the value's type."""
    if isinstance(value, types.UnicodeType):
        stop = 2**62 if precision is None else precision
        return (lambda value: ("", value[:stop])) if kind in (None, "s") and not plus else None
    if isinstance(value, types.Integer | types.Boolean) and kind in (None, *_BASES):
        whole = _digits_of_integer(_BASES[kind or "d"])

        def of_integer(value: Any) -> Any:
            size = np.uint64(-np.int64(value)) if value < 0 else np.uint64(value)
            return "-" if value < 0 else plus, whole(size)

        return of_integer if precision is None else None
    if isinstance(value, types.Integer | types.Float) and kind not in ("s", *_BASES):
        scale, suffix = (100.0, "%") if kind == "%" else (1.0, "")
        text = _digits_of_float("f" if kind == "%" else kind, precision)

        def of_float(value: Any) -> Any:
            x = np.float64(value) * scale
            return "-" if _is_negative(x) else plus, text(abs(x)) + suffix

        return of_float
    return None


@overload(format, prefer_literal=True)
def _format(value: Any, specification: Any = "") -> Any:
    given = getattr(specification, "literal_value", specification)
    if given == "":
        return lambda value, specification="": str(value)
    if not isinstance(given, str):
        raise TypingError("a format specification must be a constant; use str.rjust for a width")
    value, found = types.unliteral(value), _SPECIFICATION.fullmatch(given)
    if found:
        precision = int(found["precision"]) if found["precision"] else None
        plus = (found["sign"] or "").replace("-", "")
        parts = _sign_and_text(value, found["kind"], precision, plus)
    if not found or not parts:
        raise TypingError(f"a kernel cannot format {value} as {given!r}; see docs/language.md")
    parts, width = helper(parts), int(found["width"] or 0)
    fill = found["fill"] or ("0" if found["zero"] else " ")
    usual = "<" if isinstance(value, types.UnicodeType) else "=" if found["zero"] else ">"
    # The halves of the padding that go before the sign, and after it.
    before, within = {"<": (0, 0), "^": (1, 0), ">": (2, 0), "=": (0, 2)}[found["align"] or usual]

    def pad(value: Any, specification: Any = "") -> Any:
        sign, text = parts(value)
        room = max(width - len(sign) - len(text), 0)
        left, middle = room * before // 2, room * within // 2
        return fill * left + sign + fill * middle + text + fill * (room - left - middle)

    return pad


# The instructions of an f-string's field, which numba refuses unless it is plain.


def _trace(state: Any, instruction: Any, has_specification: bool, conversion: int) -> None:
    specification, value = state.pop() if has_specification else None, state.pop()
    temporaries = [state.make_temp() for _ in range(4)]
    state.append(instruction, field=(value, conversion, specification, temporaries))
    state.push(temporaries[-1])


@around(seams.TraceRunner, "op_FORMAT_VALUE")
def _trace_field(stock: Function, runner: Any, state: Any, instruction: Any) -> None:
    if instruction.arg:
        _trace(state, instruction, bool(instruction.arg & 4), instruction.arg & 3)
    else:
        stock(runner, state, instruction)


@instead(seams.TraceRunner, "op_FORMAT_WITH_SPEC")
def _trace_specification(runner: Any, state: Any, instruction: Any) -> None:
    _trace(state, instruction, True, 0)


@instead(seams.TraceRunner, "op_CONVERT_VALUE")
def _trace_conversion(runner: Any, state: Any, instruction: Any) -> None:
    _trace(state, instruction, False, instruction.arg)


@instead(seams.Interpreter, "op_CONVERT_VALUE")
@instead(seams.Interpreter, "op_FORMAT_WITH_SPEC")
def _interpret(interpreter: Any, instruction: Any, field: Any) -> None:
    value, conversion, specification, temporaries = field
    steps = [(str, repr, ascii)[conversion - 1]] if conversion else []
    steps += [format] if specification else []
    for function in steps:
        callee, result = temporaries[2:] if function is steps[-1] else temporaries[:2]
        interpreter.store(numba_ir.Global(function.__name__, function, interpreter.loc), callee)
        names = (value, specification) if function is format else (value,)
        args = tuple(map(interpreter.get, names))
        call = numba_ir.Expr.call(interpreter.get(callee), args, (), interpreter.loc)
        interpreter.store(call, value := result)


@around(seams.Interpreter, "op_FORMAT_VALUE")
def _interpret_field(stock: Function, interpreter: Any, *args: Any, **kwargs: Any) -> None:
    (_interpret if "field" in kwargs else stock)(interpreter, *args, **kwargs)
