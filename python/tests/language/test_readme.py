import re
from pathlib import Path

import numpy as np
import pytest
from numba import types

import offline

ROOT = Path(__file__).parents[3]


def first_example(page):
    return re.search(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


@pytest.mark.parametrize(
    ("page", "name", "signature"),
    [
        ("README.md", "commonest", (types.float64[:, ::1], types.float64[::1])),
        ("docs/language.md", "kernel", (types.float64[:, :, ::1], types.float64[::1])),
    ],
)
def test_the_examples_link(installed, page, name, signature):
    scope = {"__name__": "example"}
    exec(first_example(page).rpartition("\n\n")[0], scope)
    with offline.device():
        assert b"NRT_" in bytes(scope[name].compile(signature).library.get_cubin().code)


@pytest.mark.gpu
def test_the_readme(clean):
    exec(first_example("README.md"), scope := {"__name__": "example"})
    found, rows = scope["out"].copy_to_host(), scope["samples"].copy_to_host()
    for row, value in zip(rows[::500], found[::500]):
        kept = np.rint(row[abs(row - np.median(row)) < 2 * row.std()])
        assert value == max(kept, key=lambda x: ((kept == x).sum(), x))


@pytest.mark.gpu
def test_the_manual(clean):
    exec(first_example("docs/language.md"), scope := {"__name__": "example"})
    expected = [scope["distance"].py_func(grid) for grid in scope["grids"][:50]]
    np.testing.assert_allclose(scope["out"][:50], expected)
