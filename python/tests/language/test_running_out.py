"""Whichever allocation fails, the thread leaves nothing behind. The stand-in heap can fail each."""

import functools

import numpy as np
import pytest
import test_exceptions
import test_lists
import test_tables

import lanes
import programs

CASES = [
    (programs.shortest_paths, ()),
    (programs.anagrams_and_distances, ()),
    (programs.robust_polynomial, ()),
    (programs.calculator, ()),
    (programs.hull_and_life, ()),
    (test_exceptions.handler_sees_what_was_done, ()),
    (test_lists.operators, (test_lists.STEPS,)),
    (test_tables.copies_and_views, (test_tables.STEPS,)),
]


@pytest.mark.parametrize(("function", "args"), CASES, ids=[each.__name__ for each, _ in CASES])
def test_each_allocation_fails(installed, function, args):
    machine, rows = lanes.Emulated(), np.zeros((1, 4096), np.int64)
    machine.stage = "ir"
    plain = getattr(function, "py_func", function)
    inner = lanes.cuda.jit(device=True)(plain)
    _, kernel = lanes.kernel_of(lambda lane, *args: inner(lane + 3, *args))
    program = machine.program(kernel, rows, args)
    launch = functools.partial(program.launch, 1, (rows, *args), is_watched=True)
    needed = launch().allocations
    assert needed > 3
    for budget in range(0, needed, 1 + needed // 300):
        assert not launch(budget).blocks, f"a leak after {budget} blocks"
