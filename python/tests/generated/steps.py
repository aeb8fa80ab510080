"""The steps of a generated kernel. Each is written in C++ and in Python, and has a model.

A thread carries a hash `h` through them, which takes in every value that it reads. The model does
the same for all threads at once, on those that `on` selects. `v` makes a step's names unique.
"""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

MASK = (1 << 40) - 1
TABLE = np.arange(64) ** 3 + 5


def fold(value):
    """The same text in both languages, but for the semicolon."""
    return f"h = (h * 31 + ({value})) & {MASK}"


def indented(lines):
    return ["    " + line for line in lines]


@dataclass
class Threads:
    tid: np.ndarray
    h: np.ndarray
    counts: Counter = field(default_factory=Counter)

    def fold(self, on, value):
        self.h = np.where(on, (self.h * 31 + value) & MASK, self.h)

    def count(self, on, **each):
        self.counts.update({name: int(times * on.sum()) for name, times in each.items()})


class Steps(list):
    def cpp(self):
        return [line for step in self for line in step.cpp()]

    def python(self):
        return [line for step in self for line in step.python()] or ["pass"]

    def model(self, threads, on):
        for step in self:
            step.model(threads, on)


@dataclass
class Live:
    """Values that stay in registers across the body."""

    v: str
    count: int
    body: Steps

    def loads(self):
        return [f"{self.v}_{k} = table[(tid + {k}) % 64]" for k in range(self.count)]

    def folds(self):
        return [fold(f"{self.v}_{k}") for k in range(self.count)]

    def cpp(self):
        loads = (f"const long long {load};" for load in self.loads())
        return [*loads, *self.body.cpp(), *(line + ";" for line in self.folds())]

    def python(self):
        # The store keeps the loads from being moved down to their uses.
        return [*self.loads(), "table[64] = 0", *self.body.python(), *self.folds()]

    def model(self, threads, on):
        self.body.model(threads, on)
        for k in range(self.count):
            threads.fold(on, TABLE[(threads.tid + k) % 64])


@dataclass
class Branch:
    shift: int
    modulus: int
    then: Steps
    otherwise: Steps

    def test(self):
        return f"(tid >> {self.shift}) % {self.modulus} == 0"

    def cpp(self):
        return [f"if ({self.test()}) {{", *self.then.cpp(), "} else {", *self.otherwise.cpp(), "}"]

    def python(self):
        then, otherwise = indented(self.then.python()), indented(self.otherwise.python())
        return [f"if {self.test()}:", *then, "else:", *otherwise]

    def model(self, threads, on):
        taken = (threads.tid >> self.shift) % self.modulus == 0
        self.then.model(threads, on & taken)
        self.otherwise.model(threads, on & ~taken)


@dataclass
class Loop:
    v: str
    modulus: int
    body: Steps

    def cpp(self):
        head = f"for (int {self.v} = 0; {self.v} <= tid % {self.modulus}; {self.v}++) {{"
        return [head, *self.body.cpp(), "}"]

    def python(self):
        return [f"for _ in range(tid % {self.modulus} + 1):", *indented(self.body.python())]

    def model(self, threads, on):
        for turn in range(self.modulus):
            self.body.model(threads, on & (turn <= threads.tid % self.modulus))


@dataclass
class Frame:
    """An array on the stack."""

    v: str
    words: int
    body: Steps

    def cpp(self):
        v, n = self.v, self.words
        fill = f"for (int j = 0; j < {n}; j++) {v}[j] = h + j;"
        return [f"volatile long long {v}[{n}];", fill, *self.body.cpp(), self.read() + ";"]

    def python(self):
        v, n = self.v, self.words
        fill = [f"for j in range({n}):", f"    {v}[j] = h + j"]
        return [f"{v} = cuda.local.array({n}, np.int64)", *fill, *self.body.python(), self.read()]

    def read(self):
        return fold(f"{self.v}[tid % {self.words}]")

    def model(self, threads, on):
        before = threads.h
        self.body.model(threads, on)
        threads.fold(on, before + threads.tid % self.words)


# For each way to get `N` words at `P`: the start, the end, and how many blocks and MemInfos it is.
CPP_BLOCKS = {
    "raw": ("Words P = (Words)NRT_Allocate(8 * N);", "NRT_Free((void*)P);", 1, 0),
    "object": (
        "auto* Pm = NRT_MemInfo_alloc_aligned(8 * N, 32); NRT_incref(Pm);"
        "Words P = (Words)Pm->data;",
        "NRT_decref(Pm); NRT_decref(Pm);",
        1,
        1,
    ),
    "inline": (
        "auto* Pm = NRT_MemInfo_alloc(8 * N); memsys::incref(Pm); Words P = (Words)Pm->data;",
        "memsys::decref(Pm); memsys::decref(Pm);",
        1,
        1,
    ),
    "varsize": (
        "auto* Pm = NRT_MemInfo_new_varsize(8);"
        "Words P = (Words)NRT_MemInfo_varsize_realloc(Pm, 8 * N);",
        "memsys::decref(Pm);",
        3,
        1,
    ),
    "malloc": ("Words P = (Words)malloc(8 * N);", "free((void*)P);", 1, 0),
    "new": ("Words P = new long long[N];", "delete[] P;", 1, 0),
    "aligned": (
        "Words P = (Words)__nv_aligned_device_malloc(8 * N, 32 << tid % 8);"
        "h += size_t(P) % (32 << tid % 8);",
        "free((void*)P);",
        1,
        0,
    ),
}
PYTHON_BLOCKS = {
    "empty": ("P = np.empty(N, np.int64)", "", 1, 1),
    "zeros": ("P = np.zeros(N, np.int64); h += P[N - 1]", "", 1, 1),
    "view": ("P = np.empty(2 * N + 1, np.int64)[1::2]", "", 1, 1),
    "copy": ("P = np.ones(N + 1, np.int64)[1:].copy(); h += P[N - 1] - 1", "", 2, 2),
    "captured": (
        "P = np.empty(N, np.int64); h += TABLE.copy()[tid % 64] - table[tid % 64]",
        "",
        2,
        2,
    ),
    "linked": ("P = np.empty(N, np.int64); h += linked(tid)", "", 2, 1),
}
NEED_MALLOC = {"malloc", "new", "aligned", "linked"}


@dataclass
class Block:
    """A block that is filled before the body, and read and freed after it."""

    v: str
    kind: str
    least: int
    spread: int
    body: Steps

    def texts(self, blocks):
        words = f"({self.least} + tid * 7 % {self.spread})"
        start, end = (
            re.sub(r"\bP(?=m?\b)", self.v, re.sub(r"\bN\b", words, text))
            for text in blocks[self.kind][:2]
        )
        return words, start, end

    def cpp(self):
        v, (words, start, end) = self.v, self.texts(CPP_BLOCKS)
        each = f"for (int j = 0; j < {words}; j++)"
        read = f"{{ long long s = 0; {each} s += {v}[j]; {fold('s')}; }}"
        return [start, f"{each} {v}[j] = h + j;", *self.body.cpp(), read, end]

    def python(self):
        v, (words, start, _) = self.v, self.texts(PYTHON_BLOCKS)
        fill = [f"for j in range({words}):", f"    {v}[j] = h + j"]
        return [start, *fill, *self.body.python(), fold(f"{v}.sum()")]

    def model(self, threads, on):
        before, words = threads.h, self.least + threads.tid * 7 % self.spread
        *_, blocks, meminfos = {**CPP_BLOCKS, **PYTHON_BLOCKS}[self.kind]
        threads.count(on, blocks=blocks, meminfos=meminfos)
        self.body.model(threads, on)
        threads.fold(on, before * words + words * (words - 1) // 2)


@dataclass
class Chain:
    """Objects that each own the next, so that their destructors nest. Only C++ has it."""

    depth: int

    def cpp(self):
        return [f"NRT_decref(chain({self.depth}, destroyed));"]

    def model(self, threads, on):
        threads.count(on, blocks=self.depth, meminfos=self.depth, destroyed=self.depth)


@dataclass
class Call:
    """A function that is not inlined. With a `depth`, it calls itself between its two parts."""

    v: str
    depth: int
    uniform: bool
    first: Steps
    second: Steps

    def levels(self):
        return str(self.depth) if self.uniform else f"tid % {self.depth + 1}"

    def cpp(self):
        return [f"h = {self.v}(h, tid, destroyed, {self.levels()});"]

    def python(self):
        return [f"h = {self.v}(h, tid, table, np.int64({self.levels()}))"]

    def cpp_function(self):
        again = [f"if (depth) h = {self.v}(h, tid, destroyed, depth - 1);"] if self.depth else []
        parameters = "long long h, int tid, Counter* destroyed, int depth"
        head = f"__device__ __noinline__ long long {self.v}({parameters}) {{"
        return [
            head,
            *self.first.cpp(),
            *again,
            *self.second.cpp(),
            fold("depth") + ";",
            "return h;",
            "}",
        ]

    def python_function(self):
        again = ["if depth:", f"    h = {self.v}(h, tid, table, depth - 1)"] if self.depth else []
        # numba needs a way out that does not recurse, to know the type of the result.
        body = [
            "if depth < 0:",
            "    return 0",
            *self.first.python(),
            *again,
            *self.second.python(),
        ]
        head = ["@device", f"def {self.v}(h, tid, table, depth):"]
        return [*head, *indented([*body, fold("depth"), "return h"])]

    def model(self, threads, on, depth=None):
        if depth is None:
            depth = np.where(self.uniform, self.depth, threads.tid % (self.depth + 1))
        self.first.model(threads, on)
        if (on & (depth > 0)).any():
            self.model(threads, on & (depth > 0), depth - 1)
        self.second.model(threads, on)
        threads.fold(on, depth)
