"""Loops change no count that cannot matter, and every count that can."""

import numpy as np
import pytest
from numba.cuda.extending import register_jitable

import lanes

pytestmark = pytest.mark.usefixtures("optimizing")

LOOPS, TRAPS = lanes.Cases(), lanes.Cases()


@LOOPS
def rows_of_a_matrix(lane, turns):
    m, total = np.ones((3, 4)), 0.0
    for turn in range(turns):
        row = m[turn % 3]
        for item in row[lane % 2 :]:
            total += item
    return total


@register_jitable
def ends(a):
    inner = a[1:-1]
    return a[0] + inner[-1] if len(inner) else 0.0


@LOOPS
def views_for_a_callee(lane, turns):
    a, total = np.arange(9.0), 0.0
    for turn in range(turns):
        part = a[turn % 3 :] if turn % 2 else a[: lane + 1]
        total += ends(part)
    return total


@LOOPS
def items_of_a_list(lane, turns):
    rows, total = [np.arange(3.0), np.ones(lane + 1)], 0.0
    for turn in range(turns):
        rows[turn % 2][0] += 1
        for row in rows:
            for at in range(len(row)):
                total += row[at]
    return total


@LOOPS
def lists_in_a_list(lane, turns):
    edges, total = [[1, 2], [lane], [0, 1, 2]], 0
    for turn in range(turns):
        for other in edges[turn % 3]:
            total += other
    return total


@LOOPS
def updates(lane, turns):
    x, v = np.zeros((2, 3)), np.ones(3)
    for turn in range(turns):
        v -= 0.1 * x[0]
        x[turn % 2] += 0.1 * v * lane
    return x


@LOOPS.each
def test_more_turns_change_no_more_counts(machine, function):
    changes = set()
    for turns in 2, 20:
        machine.check(function, turns)
        if isinstance(machine, lanes.Emulated):
            changes.add(machine.watched.count_changes)
    assert len(changes) <= 1


@TRAPS
def owner_is_replaced_in_a_later_block(lane):
    m = np.arange(12.0).reshape(3, 4)
    row, total = m[1], 0.0
    for turn in range(lane):
        if turn == 2:
            m = np.zeros((3, 4))
        total += row[0] + m[0, 1]
    return total


@TRAPS
def view_of_the_last_turn(lane):
    before, total = np.ones(3)[1:], 0.0
    for turn in range(lane):
        a = np.full(3, 1.0 * turn)
        total += before[0] + a[0]
        before = a[1:]
    return total


@register_jitable
def empty_out(rows):
    rows.clear()


@TRAPS
def item_leaves_its_list(lane):
    rows = [np.full(2, 1.0 * at) for at in range(6)]
    same = rows
    replaced = rows[0]
    same[0] = np.zeros(1)
    total = replaced[1] + len(rows)
    popped = rows[-1]
    same.pop()
    total += popped[1] + len(rows)
    deleted = rows[1]
    del same[1]
    total += deleted[1] + len(rows)
    for row in rows:
        if lane % 2:
            empty_out(same)
        total += row[0]
    return total + len(rows)


@register_jitable
def clearing(rows):
    yield 1
    rows.clear()
    yield 2


@TRAPS
def generator_empties_the_list(lane):
    rows, total = [np.full(2, 1.0 * lane)], 0.0
    row = rows[0]
    for each in clearing(rows):
        total += each * row[1]
    return total + len(rows)


@TRAPS
def view_in_a_handler(lane):
    a, total = np.ones(4), 0.0
    part = a[:1]
    for turn in range(lane):
        a = np.full(4, 2.0 * turn)
        try:
            part = a[[1, 2][turn % 3] :]
        except IndexError:
            total += 100
        total += part[0] + a[0]
    return total


@TRAPS
def name_of_the_last_turn(lane):
    total = 0.0
    for turn in range(lane):
        now = np.full(2, 1.0 * turn)
        now += 1
        if turn % 3 == 0:
            before = now
        total += 10 * before[0] + now[0]
    return total


@TRAPS.each
def test_what_outlives_its_owner_is_counted(machine, function):
    machine.check(function)
