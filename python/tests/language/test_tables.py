"""Dicts and sets."""

from collections import namedtuple
from enum import IntEnum

import numpy as np
import pytest
from numba import types
from numba.extending import register_jitable
from numba.typed import Dict, List

from lanes import Cases

STEPS = np.random.default_rng(2).integers(0, 10**6, (8, 1400))
Point = namedtuple("Point", "x y")
Colour = IntEnum("Colour", "red green")
case = Cases()

KEYS = {
    "integers": lambda n: (n - 30) << 32,
    "floats": lambda n: (n - 30) * (0.5 if n % 2 else -0.0),
    "strings": lambda n: ("k", "é", "€", "😀")[n % 4][: n % 3] + str(n // 2),
    "tuples": lambda n: (n % 2 == 0, (np.uint8(n // 8), "s" * (n % 3)), n % 5 * 1j),
}


@pytest.mark.parametrize("kind", KEYS)
def test_random_edits(machine, kind):
    key_of = register_jitable(KEYS[kind])

    def function(lane, steps):
        table, seen, log = {key_of(0): [0]}, set(), 0
        for step in steps[lane, : 200 * lane]:
            key, what = key_of(step // 16 % (12 * lane)), step % 16
            if what < 7:
                table[key] = [step]
                seen.add(key)
            elif what < 10 and key in table:
                del table[key]
            elif what == 10 and table:
                log += table.popitem()[1][0]
            elif what == 11:
                log += table.pop(key, [1])[0]
            elif what == 12:
                table.setdefault(key, [2]).append(step)
            elif what == 13:
                seen.discard(key)
            elif step % 101 == 0:
                table.clear()
            log += len(table) + (key in seen)
        return table, seen, log

    machine.check(function, STEPS)


@case
def counting(lane, steps):
    counts, sums, firsts = {}, dict(), {}
    for at, x in enumerate(steps[lane, : 9 * lane] % 7):
        if x in counts:
            counts[x] += 1
        else:
            counts[x] = 1
        sums[x] = sums.get(x, 0) + at / 2
        firsts.setdefault(x, at)
    return counts, sums, firsts, counts.get(3), sum(sums.values()), 3 in counts.keys()


@case
def copies_and_views(lane, steps):
    squares = {x % 9: x * x for x in steps[lane, :lane] if x % 5}
    other = dict([(1, 2), (lane, 3)])
    other.update(squares)
    copy = other.copy()
    copy[1] += lane % 2
    ranked = sorted(other.items(), key=lambda item: -item[1])
    flipped = {value: key for key, value in other.items()}
    return (
        ranked,
        flipped,
        copy == other,
        dict(squares),
        list(copy),
        max(copy.values()),
        not squares,
    )


@case
def nested(lane, steps):
    outer = {}
    for x in steps[lane, : 4 * lane]:
        key = Point(x % 3, x % 2)
        if key not in outer:
            outer[key] = {Colour.red: {x}}
        outer[key].setdefault(Colour.green, {0}).add(x % 5)
    return [(key.x, len(inner[Colour.red]), inner[Colour.green]) for key, inner in outer.items()]


@case
def empty_inside(lane, steps):
    edges, groups = [[] for _ in range(5)], {}
    seen, counts = {}, [{} for _ in range(2)]
    for x in steps[lane, : 3 * lane]:
        for y in edges[x % 5]:
            counts[y % 2][str(y)] = x / 2
        edges[x % 5].append(x % 7)
        groups.setdefault(x % 3, []).append((x, "g"))
        if x % 2 not in seen:
            seen[x % 2] = set()
        seen[x % 2].add(x % 4)
    return edges, groups, seen, counts


@case
def displays(lane, steps):
    record = {"name": "x" * lane, "size": lane}
    digits = {"one": 1, "two": 2, "three": 3}
    mixed = {lane: 0.5, 1: 2}
    return (
        record["name"],
        record["size"],
        digits["two" if lane else "one"],
        mixed,
        lane in {1, 4, 6},
    )


@case
def algebra(lane, steps):
    s, t = set(steps[lane, :lane] % 9), {x % 9 for x in steps[lane, 20:25]}
    u = s.copy()
    u |= {1, 2, 3}
    u -= t
    u ^= s
    u &= u
    u.difference_update((5, 6))
    drained, rest = 0, s | t
    while rest:
        drained += rest.pop()
    compared = s <= t, s < s | t, s >= s & t, s > t, s == s.copy(), s != t, s.isdisjoint(t)
    return s | t, s & t, s - t, s ^ t, u, sorted(t), drained, compared


@case
def hashes(lane, steps):
    x = steps[lane, 0] - 500000
    return [
        hash(x),
        hash(x << 43),
        hash(-1),
        hash(x / 7),
        hash(x * 1e300),
        hash(2.0),
        hash(True),
    ] + [
        hash(complex(x, 0.5)),
        hash((x, 1.5, (2, x))),
        int(hash("a" * lane + "b") == hash(("a" * lane + "b€")[:-1])),
    ]


@case.each
def test_tables(machine, function):
    machine.check(function, STEPS)


NEIGHBOURS = types.ListType(types.int64)


def test_typed_dicts(machine):
    def function(lane):
        graph = Dict.empty(key_type=types.int32, value_type=NEIGHBOURS)
        graph[lane] = List.empty_list(types.int64)
        graph[lane].append(7)
        rows = Dict.empty(types.unicode_type, types.float64[:])
        rows["r"] = np.ones(lane)
        plain = Dict()
        plain[lane] = 1.5
        return graph, rows, plain

    machine.check(function, expect=lambda n: ({n: [7]}, {"r": np.ones(n)}, {n: 1.5}))


def test_misuse_raises(machine):
    def function(lane):
        table, items = {"a": np.ones(1)}, {"a"}
        if lane == 0:
            return table["b"]
        if lane == 1:
            return table.pop("b")
        if lane == 2:
            del table["b"]
        if lane == 3:
            table.popitem()
            table.popitem()
        if lane == 4:
            items.remove("b")
        if lane == 5:
            items.pop()
            items.pop()
        if lane == 6:
            for key in table:
                table[key + "x"] = np.ones(2)
        return table["a"]

    machine.check(function, raises=True)
