"""A use of each function and method that numba supports on the CPU. Run it to print the tables of
docs/language.md.

`a` and `b` are vectors of floats, `k` and `j` of integers, and `z` of complex numbers. `n` has NaNs
and `s` is sorted. Their length differs between lanes. `m` is a matrix with as many columns, `q` a
square one, and `t` has three dimensions. `x` is a number, `w` a string, `l` a list, `d` a dict and
`e` a set.
"""

import builtins
import cmath
import functools
import heapq
import math
import re

import numpy as np

SECONDS = np.dtype("m8[s]")

SETUP = {
    "a": "floats[lane, : 3 + lane]",
    "b": "floats[lane + 8, : 3 + lane]",
    "k": "integers[lane, : 3 + lane]",
    "j": "integers[lane + 8, : 3 + lane]",
    "z": "complexes[lane, : 3 + lane]",
    "n": "gaps[lane, : 3 + lane]",
    "s": "rising[lane, : 3 + lane]",
    "m": "floats[lane : lane + 4, : 3 + lane]",
    "q": "floats[lane : 2 * lane + 2, : lane + 2]",
    "t": "cube[: lane + 1]",
    "x": "floats[lane, 0]",
    "w": "'  Ab\\té 12 ab,\\nZ'[lane:]",
    "l": "list(integers[lane, : 3 + lane])",
    "d": "{lane: 0.5, 3: 1.5}",
    "e": "{lane, 3, 4}",
}


def inputs():
    rng = np.random.default_rng(12)
    floats = rng.random((16, 12))
    gaps = np.where(rng.random(floats.shape) < 0.3, np.nan, floats)
    gaps[:, 0] = 0.5
    return {
        "floats": floats,
        "integers": rng.integers(1, 7, floats.shape),
        "complexes": floats + 1j * rng.normal(size=floats.shape),
        "gaps": gaps,
        "rising": floats.cumsum(1),
        "cube": rng.random((8, 2, 4)),
    }


def each(arguments, names, owner="np."):
    return {name: f"{owner}{name}({arguments})" for name in names.split()}


def changes(variable, **arguments):
    return {name: f"{variable}.{name}({given}); {variable}" for name, given in arguments.items()}


UFUNCS = {
    **each("a", "absolute arccos arcsin arcsinh arctan arctanh cbrt cos cosh deg2rad degrees exp"),
    **each("a", "exp2 expm1 log log10 log1p log2 negative positive rad2deg radians reciprocal"),
    **each("a", "sin sinh spacing sqrt square tan tanh"),
    **each("a * 9 - 4", "ceil fabs floor rint sign signbit trunc"),
    **each("n", "isfinite isinf isnan"),
    **each("a, b", "add arctan2 divide divmod float_power floor_divide fmod greater greater_equal"),
    **each("a, b", "hypot less less_equal logaddexp logaddexp2 multiply nextafter power"),
    **each("a, b", "remainder subtract"),
    **each("n, b", "fmax fmin maximum minimum"),
    **each("k, j", "bitwise_and bitwise_or bitwise_xor equal gcd lcm left_shift not_equal"),
    **each("k - 2, j - 3", "logical_and logical_or logical_xor"),
    **each("k - 2", "invert logical_not"),
    "arccosh": "np.arccosh(a + 1)",
    "conjugate": "np.conjugate(z)",
    "copysign": "np.copysign(a, b - 0.5)",
    "isnat": "np.isnat(k.copy().view(SECONDS))",
    "ldexp": "np.ldexp(a, k)",
    "right_shift": "np.right_shift(k * 50, j)",
}

FUNCTIONS = {
    **each("m", "amax amin argmax argmin average cumprod cumsum max mean median min prod ptp std"),
    **each("m", "sum var copy flip fliplr flipud ravel rot90 shape size sort transpose"),
    **each("m", "ascontiguousarray asfortranarray asarray_chkfinite atleast_3d corrcoef cov diag"),
    **each("m", "ones_like zeros_like trace tril triu tril_indices_from triu_indices_from"),
    **each("m > 0.3", "all any argwhere count_nonzero flatnonzero nonzero"),
    **each("n", "nan_to_num nanargmax nanargmin nancumprod nancumsum nanmax nanmean nanmedian"),
    **each("n", "nanmin nanprod nanstd nansum nanvar"),
    **each("a", "argsort atleast_1d atleast_2d diagflat diff ediff1d sinc trapezoid vander"),
    **each("z", "angle imag iscomplex iscomplexobj isreal isrealobj real"),
    **each("k", "bincount unique"),
    **each("lane + 2", "arange bartlett blackman eye hamming hanning identity isscalar ones tri"),
    **each("lane + 2", "tril_indices triu_indices zeros"),
    **each("a, b", "allclose append convolve correlate dot isclose kron outer"),
    **each("k, j", "array_equal intersect1d isin setdiff1d setxor1d union1d"),
    **each("(a, b)", "column_stack concatenate dstack hstack row_stack stack vstack"),
    **each("(a - 0.5) / 0.0", "isneginf isposinf"),
    **each("a * 100, 1", "around round"),
    "argpartition": "a[np.argpartition(a, 2)[2]]",
    "array": "np.array([[a[0], 1.0], [2.0, b[0]]])",
    "array_split": "np.array_split(a, 2)",
    "asarray": "np.asarray([k[0], k[1]])",
    "broadcast_arrays": "np.broadcast_arrays(m, a)",
    "broadcast_shapes": "np.broadcast_shapes(m.shape, (1,))",
    "broadcast_to": "np.broadcast_to(a, m.shape)",
    "clip": "np.clip(a, 0.2, 0.8)",
    "cross": "np.cross(a[:3], b[:3])",
    "delete": "np.delete(a, 1)",
    "digitize": "np.digitize(a * 3, s)",
    "dsplit": "np.dsplit(t, 2)",
    "dtype": "np.zeros(lane, np.dtype('int16'))",
    "empty": "np.empty((lane, 2)).shape",
    "empty_like": "np.empty_like(m).shape",
    "expand_dims": "np.expand_dims(a, 1)",
    "extract": "np.extract(a > 0.5, b)",
    "fill_diagonal": "c = q.copy(); np.fill_diagonal(c, 7.0); c",
    "finfo": "np.finfo(a.dtype).max",
    "frombuffer": "np.frombuffer(k.copy(), np.int32)",
    "full": "np.full((lane, 2), a[0])",
    "full_like": "np.full_like(k, 7)",
    "geomspace": "np.geomspace(a[0], 9.0, len(a))",
    "histogram": "np.histogram(a, 4)",
    "hsplit": "np.hsplit(t, 2)",
    "iinfo": "np.iinfo(k.dtype).max",
    "indices": "np.indices((2, lane))",
    "insert": "np.insert(a, 1, 7.0)",
    "interp": "np.interp(a * 3, s, b)",
    "kaiser": "np.kaiser(lane + 2, 5.0)",
    "linspace": "np.linspace(a[0], 9.0, len(a))",
    "logspace": "np.logspace(a[0], 2.0, len(a))",
    "moveaxis": "np.moveaxis(t, 0, 2)",
    "nanpercentile": "np.nanpercentile(n, 30)",
    "nanquantile": "np.nanquantile(n, b)",
    "ndenumerate": "[(at, x) for at, x in np.ndenumerate(m)]",
    "ndindex": "[at for at in np.ndindex(2, lane)]",
    "nditer": "[x.item() + y.item() for x, y in np.nditer((a, b))]",
    "partition": "np.partition(a, 2)[2]",
    "percentile": "np.percentile(a, (0, 30, 100))",
    "quantile": "np.quantile(m, b[0])",
    "repeat": "np.repeat(a, k)",
    "reshape": "np.reshape(t, (4, -1))",
    "resize": "np.resize(a, (4, 5))",
    "roll": "np.roll(a, 2)",
    "searchsorted": "np.searchsorted(s, a * 3)",
    "select": "np.select([a > 0.7, b > 0.5], [a, b], 0.0)",
    "split": "np.split(a, [1, 2])",
    "swapaxes": "np.swapaxes(t, 0, 2)",
    "take": "np.take(a, k % 3)",
    "take_along_axis": "np.take_along_axis(a, k % 3, 0)",
    "trim_zeros": "np.trim_zeros(k // 4)",
    "unwrap": "np.unwrap(a * 20)",
    "vdot": "np.vdot(z, z * 1j)",
    "vsplit": "np.vsplit(m, 2)",
    "where": "np.where(a > b, m, 0.0)",
    **each("q", "linalg.det linalg.inv linalg.norm linalg.slogdet"),
    **each("m", "linalg.cond linalg.matrix_rank linalg.pinv"),
    "linalg.eigvalsh": "np.linalg.eigvalsh(q)",
    "linalg.lstsq": "np.linalg.lstsq(m.T, a, -1)[::2]",
    "linalg.cholesky": "np.linalg.cholesky(q @ q.T)",
    "linalg.matrix_power": "np.linalg.matrix_power(q, lane - 2)",
    "linalg.solve": "np.linalg.solve(q, a[1:])",
    "lib.stride_tricks.as_strided": "np.lib.stride_tricks.as_strided(a, (2, 2), (8, 8))",
    "lib.stride_tricks.sliding_window_view": "np.lib.stride_tricks.sliding_window_view(a, 2)",
    **each(
        "a, b[:2]", " ".join(f"polynomial.polynomial.poly{x}" for x in ("add", "sub", "mul", "div"))
    ),
    "polynomial.polynomial.polyint": "np.polynomial.polynomial.polyint(a)",
    "polynomial.polynomial.polyval": "np.polynomial.polynomial.polyval(a, b)",
    "polynomial.polynomial.Polynomial": "np.polynomial.polynomial.Polynomial(a).coef",
    "polynomial.polyutils.as_series": "np.polynomial.polyutils.as_series((a, k))",
    "polynomial.polyutils.trimseq": "np.polynomial.polyutils.trimseq(k // 4)",
}

METHODS = {
    **{
        name: f"m.{name}()"
        for name in "argmax argmin copy cumprod cumsum flatten max mean min prod ravel std sum "
        "transpose var".split()
    },
    **{name: f"m.{name}" for name in "T itemsize nbytes ndim shape size strides".split()},
    **{name: f"(m > 0.3).{name}()" for name in ("all", "any", "nonzero")},
    **{name: f"z.{name}" for name in ("imag", "real")},
    **{name: f"z.{name}()" for name in ("conj", "conjugate")},
    "argsort": "a.argsort()",
    "astype": "(a * 9).astype(np.int8)",
    "clip": "a.clip(0.2, 0.8)",
    "dot": "m.dot(a)",
    "dtype": "np.ones(2, k.dtype)",
    "fill": "c = a.copy(); c.fill(2.0); c",
    "flags": "t.flags.c_contiguous",
    "flat": "m.flat[5]",
    "item": "a[:1].item()",
    "repeat": "a.repeat(2)",
    "reshape": "t.reshape(-1, 8)",
    "sort": "c = a.copy(); c.sort(); c",
    "take": "a.take(k % 3)",
    "view": "a.copy().view(np.int64)",
}

BUILTINS = {
    **each("x - 0.5", "abs bool complex float int round", ""),
    **each("l", "all any len list max min set sorted sum", ""),
    **each("lane - 3", "hash repr str", ""),
    **each("lane + 5, 3", "divmod pow", ""),
    "chr": "chr(200 * lane)",
    "dict": "dict([(lane, x)])",
    "enumerate": "list(enumerate(l, 1))",
    "filter": "list(filter(None, k // 3))",
    "getattr": "getattr(m, 'ndim')",
    "hasattr": "hasattr(m, 'ndim')",
    "isinstance": "isinstance(l, list), isinstance(d, dict), isinstance(e, (set, int))",
    "iter": "list(iter(l))",
    "map": "list(map(abs, l))",
    "next": "next(iter(d))",
    "ord": "ord(w[0])",
    "range": "list(range(9, lane, -2))",
    "reversed": "list(reversed(l))",
    "slice": "l[slice(1, lane)]",
    "tuple": "tuple((x, lane))",
    "type": "type(x)(lane)",
    "zip": "list(zip(l, w))",
}
MATH = {
    **each("x", "acos asin asinh atan atanh cos cosh degrees erf erfc exp expm1 fabs", "math."),
    **each("x", "frexp gamma isfinite isinf isnan lgamma log log10 log1p log2 radians", "math."),
    **each("x", "sin sinh sqrt tan tanh" + " exp2" * hasattr(math, "exp2"), "math."),
    **each("x * 9 + 1", "acosh ceil floor trunc", "math."),
    **each("x, -2.5", "atan2 copysign hypot nextafter pow", "math."),
    **each("lane, 6", "gcd", "math."),
    **each("x, lane", "ldexp", "math."),
}
CMATH = {
    **each("z[0]", "acos acosh asin asinh atan atanh cos cosh exp isfinite isinf isnan", "cmath."),
    **each("z[0]", "log log10 phase polar sin sinh sqrt tan tanh", "cmath."),
    "rect": "cmath.rect(x, 2.0)",
}
HEAPQ = {
    **each("l", "heappop", "heapq."),
    **each("l, 4", "heappushpop heapreplace", "heapq."),
    **each("2, l", "nlargest nsmallest", "heapq."),
    "heapify": "heapq.heapify(l); l",
    "heappush": "heapq.heappush(l, 2); l",
}
STRINGS = {
    **each("", "capitalize casefold expandtabs isalnum isalpha isascii isdecimal isdigit", "w."),
    **each("", "isidentifier islower isnumeric isprintable isspace istitle isupper lower", "w."),
    **each("", "lstrip rsplit rstrip split splitlines strip swapcase title upper", "w."),
    **each("'b'", "count endswith find index partition rfind rindex rpartition startswith", "w."),
    **each("14", "center ljust rjust zfill", "w."),
    "join": "w.join(['a', 'b'])",
    "replace": "w.replace('b', 'xy')",
}
LISTS = {
    **changes(
        "l", append="7", clear="", extend="k", insert="1, 7", remove="l[1]", reverse="", sort=""
    ),
    **each("", "copy pop", "l."),
    **each("l[2]", "count index", "l."),
}
DICTS = {
    **changes("d", clear="", update="{5: x}"),
    **each("", "copy popitem", "d."),
    **each("4, x", "get pop setdefault", "d."),
    **{name: f"list(d.{name}())" for name in ("items", "keys", "values")},
}
SETS = {
    **changes("e", add="7", clear="", discard="2", remove="3", update="k"),
    **changes(
        "e",
        **{
            f"{name}_update": "{1, 3}"
            for name in ("difference", "intersection", "symmetric_difference")
        },
    ),
    **each("{1, 3}", "difference intersection isdisjoint issubset issuperset", "e."),
    **each("{1, 3}", "symmetric_difference union", "e."),
    "copy": "e.copy()",
    "pop": "e.pop() not in e",
}

# By the heading in the manual: the module or class, and the uses.
SECTIONS = {
    "NumPy ufuncs": (np, UFUNCS),
    "NumPy functions": (np, FUNCTIONS),
    "Array methods and attributes": (np.ndarray, METHODS),
    "Built-in functions": (builtins, BUILTINS),
    "`math`": (math, MATH),
    "`cmath`": (cmath, CMATH),
    "`heapq`": (heapq, HEAPQ),
    "`functools`": (functools, {"reduce": "functools.reduce(lambda p, r: p * r, l)"}),
    "`str`": (str, STRINGS),
    "`list`": (list, LISTS),
    "`dict`": (dict, DICTS),
    "`set`": (set, SETS),
}
# What numba has on the CPU and a kernel does not.
MISSING = {
    "NumPy functions": "linalg.eig linalg.eigh linalg.eigvals linalg.qr linalg.svd roots",
    "Array methods and attributes": "ctypes tobytes",
    "Built-in functions": "bytes",
}


def function_of(uses):
    """A function of the lane and the inputs, which gives the result of each use."""
    lines = [f"def function(lane, {', '.join(inputs())}):"]
    for at, use in enumerate(uses):
        *steps, result = use.split("; ")
        names = [name for name in SETUP if re.search(rf"(?<![\w'])({name})\b", use)]
        steps = [*(f"{name} = {SETUP[name]}" for name in names), *steps, f"result{at} = {result}"]
        lines += [f"    {step}" for step in steps]
    lines.append(f"    return {''.join(f'result{at}, ' for at in range(len(uses)))}")
    scope = dict(globals())
    exec("\n".join(lines), scope)
    return scope["function"]


def table():
    rows = ["| Of | A kernel has | It lacks |", "|---|---|---|"]
    for heading, (_, uses) in SECTIONS.items():
        # That depends on Python's version.
        names = {*uses, "exp2"} if uses is MATH else uses
        cells = sorted(names, key=str.lower), MISSING.get(heading, "").split()
        has, lacks = (", ".join(f"`{name}`" for name in cell) for cell in cells)
        rows.append(f"| {heading} | {has} | {lacks} |")
    return "\n".join(rows)


if __name__ == "__main__":
    print(table())
