"""numba-cuda-mlir with no GPU: a stand-in for the device, and the final LLVM IR run on the CPU."""

import ctypes
import functools
import math
import re
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest import mock

import llvmlite.binding as llvm
import numpy as np
from numba_cuda_mlir import cuda
from numba_cuda_mlir.mlir_optimization import get_llvmir
from numba_cuda_mlir.numba_cuda.cudadrv import devices
from numba_cuda_mlir.numba_cuda.typing.typeof import typeof

from language import emulator


@contextmanager
def device(capability=(9, 0)):
    gpu = SimpleNamespace(compute_capability=capability, id=0, MULTIPROCESSOR_COUNT=1)
    context = SimpleNamespace(device=gpu, modules={})
    with mock.patch.object(devices, "get_context", lambda *_: context):
        yield


def compiled(kernel, *args, capability=(9, 0)):
    with device(capability):
        return kernel.compile(tuple(map(typeof, args)))


class Launcher(ExitStack):
    """Stands in for the compiled end of a launch, which asks for a cubin, loads it, calls back
    once with its handle, and runs it."""

    def __enter__(self):
        self.events, self.libraries = [], []
        self.enter_context(device())
        self.enter_context(mock.patch.object(cuda, "current_context", devices.get_context))
        return self

    def launch(self, kernel):
        """With two arrays of doubles."""

        def run(*args, **_):
            if not any(owner is kernel._c for _, owner in self.libraries):
                cubin, _, _, loaded, *_ = kernel._compile(args)
                self.libraries.append((cubin, kernel._c))
                self.events.append("load")
                if loaded:
                    loaded(len(self.libraries) - 1)
            self.events.append("run")

        interface = {"shape": (8,), "typestr": "<f8", "data": (256, False), "version": 3}
        array = SimpleNamespace(__cuda_array_interface__=interface)
        configured = kernel[1024, 1]
        configured._launcher = run
        configured(array, array)


class Heap(emulator.Heap):
    """It also notes the most blocks that were ever alive."""

    peak = 0

    def NRT_Allocate(self, size):
        address = super().NRT_Allocate(size)
        self.peak = max(self.peak, len(self.blocks))
        return address


# What lists.cu needs of a GPU. A thread's `exit` or `trap` jumps out of the kernel.
HOST = """
#include <csetjmp>
#define __device__
#define __noinline__
#define __align__(bytes)
static std::jmp_buf place;
static void stop(const char* how) { std::longjmp(place, *how == 'e' ? 1 : 2); }
extern "C" int run_thread(void (*thread)(void*), void* words) {
  switch (setjmp(place)) {
    case 0: return thread(words), 0;
    case 1: return 1;
    default: return 2;
  }
}
"""
DEFINITIONS = """
extern "C" {
void* (*allocate_hook)(word);
void (*free_hook)(void*);
void* NRT_Allocate(word size) { return allocate_hook(size); }
void NRT_Free(void* block) { free_hook(block); }
word BINDING[BINDING_BYTES / sizeof(word)];
void set_bound(int is_bound) { BINDING[0] = is_bound; }
}
"""
ENDINGS = "return", "exit", "trap"


@functools.cache
def lists():
    """lists.cu, compiled for the CPU."""
    from memsys._mlir.patch import lists_source

    source = HOST + lists_source().replace("asm volatile", "stop") + DEFINITIONS
    with tempfile.TemporaryDirectory() as folder:
        command = "c++", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-xc++", "-", "-o", f"{folder}/l.so"
        subprocess.run(command, input=source, text=True, check=True)
        library = ctypes.CDLL(f"{folder}/l.so")
    for hook, name in ("allocate_hook", "NRT_Allocate"), ("free_hook", "NRT_Free"):
        ctypes.c_void_p.in_dll(library, hook).value = emulator.address_of(name)
    return library


def address_of(name):
    if name.startswith("memsys_"):
        return ctypes.cast(getattr(lists(), name), ctypes.c_void_p).value
    assert name.startswith("emulated_"), f"{name} is not defined"
    return emulator.address_of(name.removeprefix("emulated_"))


def for_cpu(text):
    for pattern, replacement in [
        (r"^target (triple|datalayout).*|^@llvm.used.*|^!nvvm.*| ptx_kernel", ""),
        (r" addrspace\(\d\)", ""),
        # LLVM 7 writes the size of a constant shape as a product, which later ones cannot parse.
        (r"mul \(i64 ptrtoint \(double.*? to i64\), i64 (\d+)\)", lambda n: str(8 * int(n[1]))),
        (r'asm "mov.u32 \$0, %([\w.]+);", "=r"', r"@emulated_\1"),
        (r'call i64 asm "mov.b64 \$0, \$1;", "=l,l"\((.*)\)', r"freeze \1"),
        (r"@(__nv_|(?=NRT_))", "@emulated_"),
    ]:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text + "".join(f"declare i32 @emulated_{x}.x()\n" for x in ("tid", "ntid", "ctaid"))


def flatten(array):
    strides = (stride // array.itemsize for stride in array.strides)
    return [array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides]


def thread_of(kernel, arrays):
    """A function that calls `kernel` with the words at an address."""
    kinds = [kind for array in arrays for kind in ("ptr", "ptr", *["i64"] * (1 + 2 * array.ndim))]
    loads = "".join(
        f"%at{i} = getelementptr i64, ptr %words, i64 {i}  %word{i} = load {kind}, ptr %at{i}\n"
        for i, kind in enumerate(kinds)
    )
    words = ", ".join(f"{kind} %word{i}" for i, kind in enumerate(kinds))
    return f"define void @thread(ptr %words) {{ {loads} call void @{kernel}({words}) ret void }}"


class Program:
    """A kernel whose arguments are arrays."""

    def __init__(self, kernel, *arrays):
        self.result = compiled(kernel, *arrays)
        with device():
            text = for_cpu(get_llvmir(self.result))
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        module = llvm.parse_assembly(emulator.SUPPORT)
        module.link_in(
            llvm.parse_assembly(text + thread_of(self.result.metadata["func_name"], arrays))
        )
        module.verify()
        for symbol in (*module.functions, *module.global_variables):
            if symbol.is_declaration and not symbol.name.startswith("llvm."):
                llvm.add_symbol(symbol.name, address_of(symbol.name))
        self.engine = emulator.engine_of(module)
        self.thread = ctypes.c_void_p(self.engine.get_function_address("thread"))

    def launch(self, threads, *arrays, budget=math.inf, bound=True):
        """Gives the heap as the threads left it, with how each of them ended."""
        heap = emulator.heap = Heap(budget)
        words, heap.endings = np.array([word for each in arrays for word in flatten(each)]), []
        lists().set_bound(bound)
        for emulator.THREAD.value in range(threads):
            heap.endings.append(ENDINGS[lists().run_thread(self.thread, words.ctypes)])
        assert not heap.faults
        return heap
