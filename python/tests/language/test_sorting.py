import numpy as np
import pytest

SIZES = np.array([0, 1, 2, 3, 16, 17, 100, 257])


def rows(dtype):
    """Few values, so that there are ties. The last row rises and falls, which defeats quicksort."""
    rng = np.random.default_rng(3)
    values = rng.integers(-9, 9, (8, 520))
    values[7] = abs(np.arange(520) - 260)
    if np.dtype(dtype).kind not in "fc":
        return values.astype(dtype)
    values = rng.choice([np.nan, np.inf, -0.0, *[1] * 9], values.shape) + values
    if np.dtype(dtype).kind == "c":
        values = values.astype(dtype)
        values.imag = rng.choice([np.nan, 1, 2, 3], values.shape)
    return values.astype(dtype)


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f4", "f8", "c16", "M8[s]"])
def test_arrays(machine, dtype):
    def function(lane, values, sizes):
        row = values[lane, : 2 * sizes[lane] : 2]
        order, ordered = np.argsort(row, kind="stable"), np.sort(row)
        row[::-1].sort()
        return order, ordered, values[lane]

    machine.check(function, rows(dtype), SIZES)


def test_the_last_axis(machine):
    def function(lane, values):
        block = values[: lane + 1, :6].T
        return np.sort(block, kind="stable"), block.argsort(kind="mergesort"), np.unique(block)

    machine.check(function, rows("i4"))


def test_lists(machine):
    def function(lane, values, sizes):
        row = values[lane, : sizes[lane] % 110]
        pairs = [(x, str(at)) for at, x in enumerate(row)]
        words = [word for _, word in pairs]
        words.sort(key=len, reverse=lane % 2 == 0)
        by_first = sorted(pairs, key=lambda pair: pair[0], reverse=True)
        return sorted(row), sorted(pairs), by_first, words, sorted("sorting"[:lane], reverse=True)

    machine.check(function, rows("i8"), SIZES)


def test_quantiles(machine):
    def function(lane, values, sizes):
        row = values[lane, : sizes[lane] + 1]
        row = row[~np.isinf(row)]
        row = np.append(row, 0.5)
        with_nan = np.median(row), np.percentile(row, 25), np.quantile(row, [0.0, 0.7, 1.0])
        return with_nan, np.nanmedian(row), np.nanpercentile(row, np.array([10, 50]))

    machine.check(function, rows("f8"), SIZES)
