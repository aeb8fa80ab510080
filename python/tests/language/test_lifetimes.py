"""Seeded programs in which arrays alias, change and die in any order agree with NumPy.

MEMSYS_TEST_PROGRAMS sets how many there are.
"""

import os
import random
import textwrap

import numpy as np
import pytest
from numba.cuda.extending import register_jitable

pytestmark = pytest.mark.usefixtures("optimizing")


@register_jitable
def reverse(a):
    return a[::-1]


@register_jitable
def either(a, b, first):
    return a if first else b + 1


@register_jitable
def bump(a):
    a[::2] += 1
    return a[1]


@register_jitable
def renew(rows, a):
    rows[0] = a * 2
    return len(rows)


@register_jitable
def refuse(number):
    if number % 3 == 0:
        raise ValueError("a third")
    return number


START = """def function(lane):
    a, b, c = np.arange(6) + lane, np.arange(6) * 3, np.ones(6, np.int64)
    m, rows, numbers, total = np.ones((3, 6), np.int64), [a * 2, b - 1], [lane], lane
"""
END = "    return total, a, b, c, m, rows, numbers"

# Each of v and w is a variable, e a chain, and k an index that differs between lanes.
STATEMENTS = """{v} = {e}; {v} = {e}; {v} = {w}; {v}, {w} = {w}, {v}; {v} = {w}[::-1]; {v} = m[{k}]
{v} = rows[{k} % len(rows)]; {v} = {w}.copy(); {v} = reverse({e}); {v} = either({w}, {v}, {k})
{v} += {e}; {v} -= {w}; {v}[:] = {e}; {v}[1:] = {w}[:-1] * 2; {v}[{k}] = total; m[{k}] = {e}
m[{k}] += {e}; m = m[::-1]; m = (m + {e}) % 101; m[:, :3] = m[:, 3:] - m[:, :3].max()
total += {e}.sum(); total += {e}.argmax(); total += bump({v}); total += renew(rows, {w})
total += refuse(total + 1) if total % 3 != 2 else {v}[0]; rows[-1] = {e}; rows.append({e})
rows = rows[-2:]; numbers.extend({e}); numbers = numbers[-50:]; total += sum(numbers) % 7
{v} = np.repeat({e}, 9 * {k} + 1)[-6:]"""
STATEMENTS = STATEMENTS.replace("\n", "; ").split("; ")


class Program:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.source = START + self.block(14, 2) + END

    def operand(self):
        rare = "m[{k}]", "{v}[::-1]", "rows[0]", "bump({v})", "renew(rows, {v})", "{v}.sum()", "3"
        return self.filled(self.rng.choice(["{v}"] * 5 + list(rare)))

    def chain(self):
        chain = self.filled("{v}")
        for _ in range(self.rng.randint(1, 3)):
            sides = self.rng.sample([chain, self.operand()], 2)
            chain = "(" + f" {self.rng.choice('+-*')} ".join(sides) + ")"
        return f"({chain} % 101)"

    def filled(self, form):
        v, w = self.rng.choices("abc", k=2)
        e = self.chain() if "{e}" in form else ""
        return form.format(v=v, w=w, e=e, k=f"((total + {self.rng.randrange(3)}) % 3)")

    def statement(self, depth):
        def inner():
            return self.block(self.rng.randint(1, 4), depth - 1)

        kind = self.rng.randrange(16) if depth else None
        if kind == 0:
            return f"if total % 2:\n{inner()}else:\n{inner()}"
        if kind == 1:
            return f"for _ in range(lane % 4):\n{inner()}"
        if kind == 2:
            return f"for row in rows[:2]:\n{inner()}    total += row[2]\n"
        if kind == 3:
            return f"try:\n{inner()}    refuse(total)\n{inner()}except ValueError:\n{inner()}"
        return self.filled(self.rng.choice(STATEMENTS)) + "\n"

    def block(self, count, depth):
        return textwrap.indent("".join(self.statement(depth) for _ in range(count)), "    ")


@pytest.mark.parametrize("seed", range(int(os.environ.get("MEMSYS_TEST_PROGRAMS", 4))))
def test_agrees_with_numpy(machine, seed):
    source = Program(seed).source
    print(source)
    exec(source, scope := dict(globals(), np=np))
    machine.check(scope["function"], words=16384)
