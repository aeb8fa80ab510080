"""A whole generated program: its steps, how it is compiled, and what it must give."""

import itertools
import random
from typing import NamedTuple

import numpy as np

from . import steps
from .steps import Steps, fold, indented

BLOCKS, WIDTH = 16, 256
THREADS = BLOCKS * WIDTH

CPP_HEAD = f"""
#include <memsys.cuh>
using Words = volatile long long*;
using Counter = unsigned long long;
__device__ volatile long long table[64] = {{{", ".join(map(str, steps.TABLE))}}};
"""

# A program has these only if it uses them, since they change how the whole module is linked.
CPP_CHAIN = """
struct Node { NRT_MemInfo* next; Counter* destroyed; };
__device__ void drop_node(void* data, size_t, void*) {
  memsys::decref(static_cast<Node*>(data)->next);
  atomicAdd(static_cast<Node*>(data)->destroyed, 1);
}
__device__ NRT_MemInfo* chain(int depth, Counter* destroyed) {
  NRT_MemInfo* head = nullptr;
  while (depth--) {
    NRT_MemInfo* node = NRT_MemInfo_alloc_dtor(sizeof(Node), drop_node);
    *static_cast<Node*>(node->data) = {head, destroyed};
    head = node;
  }
  return head;
}
"""

# The other program, which drops what the first has kept.
CPP_DROP = f"""
#include <memsys.cuh>
extern "C" __global__ void drop(long long* memory) {{
  memsys::decref((NRT_MemInfo*)memory[1 + {THREADS} + blockIdx.x * blockDim.x + threadIdx.x]);
}}
"""

# What a numba kernel links when `malloc` is replaced. It gives zero.
CPP_LINKED = """
__device__ volatile long long fives[4] = {5, 5, 5, 5};
extern "C" __device__ int linked(long long* out, long long tid) {
  long long v[20], sum = 0;
  #pragma unroll
  for (int k = 0; k < 20; k++) v[k] = fives[(tid + k) % 4];
  volatile long long* block = (long long*)malloc(8 + tid % 300);
  *block = 1;
  #pragma unroll
  for (int k = 0; k < 20; k++) sum += v[k] * *block;
  free((void*)block);
  *out = sum - 100;
  return 0;
}
"""


class Outcome(NamedTuple):
    hashes: list
    destroyed: int
    live_bytes: int
    # alloc, free, mi_alloc and mi_free, or None with stats off.
    counts: list | None


class Program:
    """`memory` is a count of destructors, a hash for each thread, and an object for each."""

    def __init__(self, seed, language, replace_malloc):
        self.random = rng = random.Random(f"{language} {seed}")
        self.language, self.replace_malloc = language, replace_malloc
        blocks = steps.CPP_BLOCKS if language == "cpp" else steps.PYTHON_BLOCKS
        self.kinds = [kind for kind in blocks if replace_malloc or kind not in steps.NEED_MALLOC]
        self.names = map("v{}".format, itertools.count())
        self.stats, self.debug = rng.random() < 0.75, rng.random() < 0.2
        self.nests = language == "cpp" and rng.random() < 0.5
        # How many threads own one object that outlives the kernel, if any does.
        self.sharers = rng.choice([0, 0, 1, 3, 32, WIDTH])
        self.calls, self.budget = [], rng.randint(3, 12 if language == "cpp" else 7)
        self.body = Steps([self.block(0, False), *self.steps(0, False)])
        self.recurses = any(call.depth for call in self.calls)

        self.registers = rng.choice([None, None, None, 24, 32, 40, 64, 128])
        self.bounds = rng.choice([None, None, (256, 1), (1024, 1), (1024, 2)])
        if self.bounds:
            most = min(65536 // self.bounds[0] // self.bounds[1], 255)
            # CUDA holds only the kernel to its bounds, and refuses callees that exceed them.
            has_callees = self.calls or self.nests or self.sharers or language == "python"
            self.registers = min(self.registers or most, most) if has_callees else None
        # Unoptimised frames are large, so recursion needs the setting with any runtime.
        self.stack = 8192 if self.debug and self.recurses else 1024

    def steps(self, depth, recursive):
        count = self.random.randint(0 if depth else 1, 2) if depth < 4 else 0
        return Steps(self.step(depth + 1, recursive) for _ in range(count) if self.budget > 0)

    def block(self, depth, recursive):
        rng = self.random
        least, spread = rng.choice([(1, 1), (8, 1), (1, 9), (1, 70), (100, 500), (8000, 400)])
        return steps.Block(
            next(self.names), rng.choice(self.kinds), least if depth < 2 else least % 999, spread,
            self.steps(depth, recursive),
        )  # fmt: skip

    def step(self, depth, recursive):
        rng, name = self.random, next(self.names)
        self.budget -= 1

        def body(recursive=recursive):
            return Steps([self.block(depth, recursive)])

        match rng.choice(["live", "live", "branch", "loop", "frame", "call", "call", "chain"]):
            case "live":
                return steps.Live(
                    name, rng.choice([2, 6] if recursive else [6, 14, 24, 40]), body()
                )
            case "branch":
                return steps.Branch(
                    rng.choice([0, 0, 2, 5]), rng.choice([2, 3, 32]), body(), body()
                )
            case "loop":
                return steps.Loop(name, rng.choice([2, 3]), body())
            case "frame" if not recursive:
                return steps.Frame(name, rng.choice([8, 100, 200, 500]), body())
            case "call":
                levels = 0 if recursive else rng.choice([0, 1, 4])
                inner = recursive or levels > 0
                call = steps.Call(
                    name, levels, rng.random() < 0.5, body(inner), self.steps(depth, inner)
                )
                self.calls.append(call)
                return call
            case "chain" if self.nests:
                return steps.Chain(rng.choice([1, 12, 64]))
        return self.block(depth, recursive)

    def cpp(self):
        bounds = "__launch_bounds__({}, {})".format(*self.bounds) if self.bounds else ""
        share = [
            f"__shared__ NRT_MemInfo* objects[{WIDTH}];",
            f"const int first = threadIdx.x / {self.sharers} * {self.sharers};",
            "if (threadIdx.x == first) objects[first] = chain(2, destroyed);",
            "__syncthreads();",
            "if (threadIdx.x != first) memsys::incref(objects[first]);",
            f"memory[1 + {THREADS} + tid] = (long long)objects[first];",
        ]
        lines = [
            CPP_HEAD,
            CPP_CHAIN if self.nests or self.sharers else "",
            *(line for call in self.calls for line in call.cpp_function()),
            f'extern "C" __global__ void {bounds} generated(long long* memory) {{',
            "const int tid = blockIdx.x * blockDim.x + threadIdx.x;",
            "[[maybe_unused]] Counter* destroyed = (Counter*)memory;",
            "long long h = tid;",
            *self.body.cpp(),
            *(share if self.sharers else []),
            "memory[1 + tid] = h;",
            "}",
        ]
        return "\n".join(lines)

    def cpp_options(self):
        registers = [f"-maxrregcount={self.registers}"] if self.registers else []
        return ["-std=c++17", *registers, *(["-G"] if self.debug else [])]

    def python(self):
        """Threads that share a slot store the same numbers there, and read them back."""
        slot = f"rows[tid // {self.sharers}]"
        share = [f"{slot} = np.full(3, tid // {self.sharers})", fold(f"{slot}.sum()")]
        body = ["tid = np.int64(cuda.grid(1))", "h = tid", *self.body.python()]
        lines = [
            *(line for call in self.calls for line in call.python_function()),
            "def generated(hashes, table, rows):",
            *indented([*body, *(share if self.sharers else []), "hashes[tid] = h"]),
        ]
        return "\n".join(lines) + "\n"

    def expected(self):
        tid = np.arange(THREADS)
        threads, everyone = steps.Threads(tid, tid), np.ones(THREADS, bool)
        self.body.model(threads, everyone)
        if self.sharers and self.language == "cpp":
            threads.count(tid % WIDTH % self.sharers == 0, blocks=2, meminfos=2, destroyed=2)
        elif self.sharers:
            threads.count(everyone, blocks=1, meminfos=1)
            threads.fold(everyone, tid // self.sharers * 3)
        blocks, meminfos = threads.counts["blocks"], threads.counts["meminfos"]
        counts = [blocks, blocks, meminfos, meminfos] if self.stats else None
        return Outcome(threads.h.tolist(), threads.counts["destroyed"], 0, counts)
