"""A kernel that uses none of this compiles as it does without it."""

import math
import re
import sys
from unittest import mock

import numpy as np
from numba import cuda, types

import memsys
from memsys import _language

import offline


def kernel(a, out):
    i = cuda.grid(1)
    row, tile = cuda.local.array(100, np.float64), cuda.local.array((4, 25), np.float32)
    for j in range(100):
        row[j] = math.floor(a[j] * i) + max(a[j], 0.5)
        tile[j % 4, j // 4] = np.sin(a[j])
    if a[0] < 0:
        raise ValueError("negative")
    out[i] = row[i % 100] + tile[i % 4, i % 25] + round(a[i])


def print_ptx(with_language):
    with mock.patch.object(
        _language, "enable", _language.enable if with_language else lambda: None
    ):
        memsys.numba.install()
    with offline.device():
        ptx = cuda.jit(kernel).compile((types.float64[::1],) * 2).library.get_lto_ptx()
    print(re.sub(r"_ZN\w+", "name", ptx))


if __name__ == "__main__":
    print_ptx(sys.argv[1] == "with")


def test_the_ptx_is_the_same(python):
    ours = python(__file__, "with").out
    assert ".local" in ours
    assert ours == python(__file__, "without").out
