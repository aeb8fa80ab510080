"""Walks what numba supports on the CPU."""

import operator
from pathlib import Path

import numpy as np
import pytest
from numba import types

import catalogue

GROUP = 6
GROUPS = [
    pytest.param([uses[name] for name in names], id=",".join(names))
    for _, uses in catalogue.SECTIONS.values()
    for at in range(0, len(uses), GROUP)
    for names in [list(uses)[at : at + GROUP]]
]
SUBMODULES = "linalg lib.stride_tricks polynomial.polynomial polynomial.polyutils"
TYPES = {
    np.ndarray: types.float64[:],
    str: types.unicode_type,
    list: types.List(types.int64),
    dict: types.DictType(types.int64, types.int64),
    set: types.Set(types.int64),
}


@pytest.mark.parametrize("uses", GROUPS)
def test_uses(machine, uses):
    machine.check(catalogue.function_of(uses), *catalogue.inputs().values())


def public(owner):
    return [getattr(owner, name) for name in dir(owner) if not name.startswith("_")]


def unlisted():
    """In a process of its own, since numba-cuda takes some of what the CPU's target has loaded."""
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()
    context, listed = cpu_target.typing_context, {}
    for heading, (owner, uses) in catalogue.SECTIONS.items():
        listed.setdefault(owner, []).extend([*uses, *catalogue.MISSING.get(heading, "").split()])
    for owner, names in listed.items():
        if owner in TYPES:
            has = [name for name in dir(owner) if context.resolve_getattr(TYPES[owner], name)]
            print(*(name for name in has if name[0] != "_" and name not in names), end="")
            continue
        # Another name for the same function counts, and `print` is numba-cuda's own.
        known = {id(operator.attrgetter(name)(owner)) for name in names} | {id(print)}
        others = [operator.attrgetter(name)(np) for name in SUBMODULES.split() if owner is np]
        for function in (each for module in (owner, *others) for each in public(module)):
            declared = context._lookup_global(function)
            if isinstance(declared, types.Function) and id(function) not in known:
                print(function.__name__, end=" ")


def test_nothing_is_left_out(python):
    assert python(__file__).out == ""


def test_the_manual_has_the_table():
    assert catalogue.table() in (Path(__file__).parents[3] / "docs/language.md").read_text()


if __name__ == "__main__":
    unlisted()
