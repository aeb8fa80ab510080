"""The decimal digits of a double, exactly as Python gives them."""

import math
from typing import Any

import numpy as np

from .define import helper
from .seams import empty_string, set_code_point


@helper
def _expand(mantissa: Any, exponent: Any) -> Any:
    """The digits of `mantissa * 2**exponent`, lowest first. `-exponent` of them are a fraction."""
    digits, left, carry = np.zeros(21 + abs(exponent) * 7 // 10, np.int8), abs(exponent), mantissa
    factor = 0
    # The first pass puts the mantissa in, and each later one multiplies by a power of 2 or of 5.
    while True:
        for at in range(len(digits)):
            carry += digits[at] * factor
            digits[at] = carry % 10
            carry //= 10
        if left == 0:
            return digits
        factor = 1
        for _ in range(min(left, 24)):
            factor *= 5 if exponent < 0 else 2
            left -= 1


@helper
def _parts(x: Any) -> Any:
    """The mantissa and exponent of a finite number that is not negative."""
    exponent = max(math.frexp(x)[1] - 53, -1074)
    return int(np.ldexp(x, np.int32(-exponent))), exponent


@helper
def _ends(digits: Any) -> Any:
    """The places of the lowest and the highest digit that is not 0."""
    low, high = 0, len(digits) - 1
    while high > 0 and digits[high] == 0:
        high -= 1
    while low < high and digits[low] == 0:
        low += 1
    return low, high


@helper
def _rounds_up(digits: Any, cut: Any) -> Any:
    """To the nearest, or to even, when the digits below `cut` are dropped."""
    if not 0 < cut <= len(digits) or digits[cut - 1] < 5:
        return False
    is_odd = cut < len(digits) and digits[cut] % 2 == 1
    return digits[cut - 1] > 5 or _ends(digits)[0] < cut - 1 or is_odd


@helper
def rounded(x: Any, places: Any, is_significant: Any) -> Any:
    """Digits, with that many after the point or after the first, and the first's power of 10."""
    mantissa, exponent = _parts(x)
    digits, point = _expand(mantissa, exponent), max(-exponent, 0)
    top = _ends(digits)[1] if mantissa else point
    cut = (top if is_significant else point) - places
    # There is a leading 0, for a carry.
    top = max(top, cut) + 1
    text, carry = (
        empty_string(np.int32(1), top - cut + 1, np.uint32(1)),
        int(_rounds_up(digits, cut)),
    )
    for at in range(cut, top + 1):
        carry += digits[at] if 0 <= at < len(digits) else 0
        set_code_point(text, top - at, np.uint32(48 + carry % 10))
        carry //= 10
    if text[0] == "0":
        return text[1:], top - 1 - point
    return text[:-1] if is_significant else text, top - point


@helper
def shortest(x: Any) -> Any:
    """The fewest digits that are nearer to `x` than to any other double, and the first's power."""
    mantissa, exponent = _parts(x)
    if mantissa == 0:
        return "0", 0
    below = 1 if mantissa == 2**52 and exponent > -1074 else 2
    low, high = _expand(4 * mantissa - below, exponent - 2), _expand(4 * mantissa + 2, exponent - 2)
    digits, is_even = _expand(4 * mantissa, exponent - 2), mantissa % 2 == 0
    kept, least, most, top = 0, 0, 0, _ends(high)[1]
    for cut in range(top, -1, -1):
        kept, least, most = 10 * kept + digits[cut], 10 * least + low[cut], 10 * most + high[cut]
        may_drop = kept > least or (is_even and _ends(low)[0] >= cut)
        may_raise = kept + 1 < most or (kept + 1 == most and (is_even or _ends(high)[0] < cut))
        if may_drop or may_raise:
            text = str(kept + (may_raise and (not may_drop or _rounds_up(digits, cut))))
            return text, cut + len(text) - 1 - max(2 - exponent, 0)
    raise AssertionError("all the digits always suffice")
