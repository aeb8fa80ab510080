import heapq

import numpy as np
from numba import types
from numba.typed import List

from lanes import Cases

STEPS = np.random.default_rng(1).integers(0, 1000, (8, 300))
case = Cases()


@case
def random_edits_of_counted_items(lane, steps):
    items, removed = [str(lane)], 0
    for step in steps[lane, : 40 * lane]:
        what, at = step % 13, step // 13 - 20
        if what < 3:
            items.append(str(step))
        elif what < 5:
            items.insert(at, "i" + str(step))
        elif what == 5 and items:
            removed += len(items.pop(at % len(items)))
        elif what == 6 and items:
            removed += len(items.pop())
        elif what == 7:
            del items[at : at + 2]
        elif what == 8:
            items[at : at + 3] = items[:2]
        elif what == 9 and len(items) < 50:
            items.extend(items)
        elif what == 10:
            items.reverse()
        elif what == 11 and items:
            items[at % len(items)] = items[0] + "!"
        elif step % 7 == 0:
            items.clear()
    return items, removed


@case
def operators(lane, steps):
    a = [np.ones(n) for n in range(lane % 4)]
    b = a * 2 + a[::-1]
    b[::2] = b[::2][::-1]
    a *= lane % 3
    k = list(steps[lane, :lane] % 4)
    k += [1, 2]
    k.remove(1)
    return a, b, k.copy(), k.count(2), k.index(2), 3 in k, k < [2, 1], k == [2], not k[2:]


@case
def comprehensions(lane, steps):
    row = steps[lane, :lane]
    table = [[x * y for y in range(x % 4) if y != 1] for x in row]
    pairs = [(at, x / 2) for at, x in enumerate(row) if x % 2]
    flat = [y for part in table for y in part]
    return table, pairs, flat, np.array([x / 2 for x in row]), [a + b for a, b in zip(flat, row)]


@case
def used_before_it_has_a_type(lane, steps):
    stack, spans = [], []
    for x in steps[lane, : 5 * lane]:
        while stack and stack[-1] < x:
            stack.pop()
        spans.append(len(stack) + stack.count(x))
        stack.append(x)
    return stack, spans


@case
def widens(lane, steps):
    items = [0]
    items.append(lane / 2)
    return items


@case
def built_ins(lane, steps):
    row = list(steps[lane, : lane + 1])
    words = [str(x) for x in row]
    return (
        (min(row), max(steps[lane]), sum(row), min(words), max(row, key=lambda x: x % 10)),
        (min(row[1:], default=-1), max((1, 2.0), (lane, 0.5)), max("b", words[0])),
        (any([x > 900 for x in row]), all(row), list(reversed(row)), list(reversed(range(lane)))),
        (list(map(lambda x: x + 1, row)), list(filter(lambda x: x % 2, row))),
    )


@case
def heaps(lane, steps):
    heap, order = [], []
    for x in steps[lane, : 6 * lane + 1]:
        heapq.heappush(heap, (x % 10, str(x)))
    order.append(heapq.heappushpop(heap, (5, "five")))
    order.append(heapq.heapreplace(heap, (7, "seven")))
    while heap:
        order.append(heapq.heappop(heap))
    row = list(steps[lane, : lane + 1])
    heapq.heapify(row)
    return order, row, heapq.nsmallest(3, row), heapq.nlargest(2, row)


@case.each
def test_lists(machine, function):
    machine.check(function, STEPS)


ROW = types.ListType(types.int32)


def test_typed_lists_convert_their_items(machine):
    def function(lane):
        rows = List.empty_list(ROW)
        for _ in range(2):
            rows.append(List.empty_list(types.int32))
        rows[1].append(2**32 + lane)
        first = List()
        first.append(lane)
        first.append(2.5)
        return rows, first, List((1.0, 2.0))

    machine.check(function, expect=lambda lane: ([[], [lane]], [lane, 2], [1.0, 2.0]))


def test_a_list_has_fewer_than_two_to_the_32_items(machine):
    def function(lane):
        # These take no memory, so only the limit can refuse them.
        items = [()] * (2**32 if lane == 1 else 3)
        items.append(())
        return len(items)

    machine.check(function, expect=lambda lane: [4][lane], raises=True, lanes=2)


def test_misuse_raises(machine):
    def function(lane):
        items = [np.ones(2)] * (lane % 2)
        if lane == 0:
            return items.pop()
        if lane == 1:
            return items[1]
        if lane == 2:
            return heapq.heappop([x for x in range(0)]) * np.ones(1)
        if lane == 3:
            items[::2] = items * 2
        if lane == 5:
            return (items * 2 * 2**62)[0]
        return items.pop(-1 - (lane == 7))

    machine.check(function, raises=True, lanes=10)
