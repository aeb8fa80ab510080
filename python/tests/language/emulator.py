"""Runs the LLVM IR of a kernel on the CPU, one thread after another, to test its meaning and its
counting where there is no GPU. The heap is a stand-in that notices misuse."""

import ctypes
import ctypes.util
import math
import re
from ctypes import CFUNCTYPE, c_int32, c_int64, c_uint32, c_uint64, c_void_p

import llvmlite.binding as llvm
import numpy as np
from numba._helperlib import c_helpers

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
FENCE = b"\xfd" * 32
POISON = 0xDD


class MemInfo(ctypes.Structure):
    _fields_ = (
        ("count", c_uint64),
        ("dtor", c_void_p),
        ("info", c_void_p),
        ("data", c_void_p),
        ("size", c_uint64),
    )


class Heap:
    """`budget` is the number of allocations that succeed."""

    def __init__(self, budget=math.inf, is_watched=False):
        self.blocks, self.objects, self.retired, self.faults = {}, {}, [], []
        self.budget, self.is_watched = budget, is_watched
        self.allocations = self.count_changes = 0

    def NRT_stage_is_watched(self):
        return self.is_watched

    def NRT_Allocate(self, size):
        if self.allocations >= self.budget or size > 1 << 30:
            return None
        self.allocations += 1
        block = ctypes.create_string_buffer(size + 3 * len(FENCE))
        address = (ctypes.addressof(block) + 2 * len(FENCE)) // 32 * 32
        ctypes.memmove(address - 32, FENCE + bytes([POISON]) * size + FENCE, size + 64)
        self.blocks[address] = block, size
        return address

    def NRT_Free(self, address):
        block, size = self.blocks.pop(address)
        fences = ctypes.string_at(address - 32, 32), ctypes.string_at(address + size, 32)
        assert fences == (FENCE, FENCE), "a write outside a block"
        ctypes.memset(address, POISON, size)
        self.retired.append(block)

    def NRT_MemInfo_new_varsize_dtor(self, size, dtor):
        if (data := self.NRT_Allocate(size)) is None:
            return None
        meminfo = MemInfo(1, dtor, None, data, size)
        self.objects[ctypes.addressof(meminfo)] = meminfo
        return ctypes.addressof(meminfo)

    def NRT_MemInfo_alloc(self, size):
        return self.NRT_MemInfo_new_varsize_dtor(size, None)

    NRT_MemInfo_new_varsize = NRT_MemInfo_alloc

    def NRT_MemInfo_alloc_aligned(self, size, alignment):
        return self.NRT_MemInfo_alloc(size)

    def NRT_stage_allocate_row(self, size, data):
        if address := self.NRT_MemInfo_alloc(-(-size // 16) * 16):
            c_void_p.from_address(data).value = self.objects[address].data
        return address

    def NRT_MemInfo_varsize_alloc(self, address, size):
        if (data := self.NRT_Allocate(size)) is not None:
            self.objects[address].data, self.objects[address].size = data, size
        return data

    def NRT_MemInfo_varsize_realloc(self, address, size):
        old, kept = self.objects[address].data, min(size, self.objects[address].size)
        if (data := self.NRT_MemInfo_varsize_alloc(address, size)) is not None:
            ctypes.memmove(data, old, kept)
            self.NRT_Free(old)
        return data

    def NRT_MemInfo_varsize_free(self, address, data):
        self.NRT_Free(data)

    def NRT_incref(self, address):
        if address:
            self.count_changes += 1
            self.objects[address].count += 1

    def NRT_decref(self, address):
        if not address:
            return
        meminfo = self.objects[address]
        meminfo.count -= 1
        self.count_changes += 1
        if meminfo.count == 0:
            if meminfo.dtor:
                CFUNCTYPE(None, c_void_p)(meminfo.dtor)(meminfo.data)
            self.NRT_Free(meminfo.data)
            self.retired.append(self.objects.pop(address))


P, N = c_void_p, c_uint64
SIGNATURES = {
    "NRT_stage_is_watched": (c_uint32,),
    "NRT_stage_allocate_row": (P, N, P),
    "NRT_Allocate": (P, N),
    "NRT_Free": (None, P),
    "NRT_MemInfo_alloc": (P, N),
    "NRT_MemInfo_alloc_aligned": (P, N, c_uint32),
    "NRT_MemInfo_new_varsize": (P, N),
    "NRT_MemInfo_new_varsize_dtor": (P, N, P),
    "NRT_MemInfo_varsize_alloc": (P, P, N),
    "NRT_MemInfo_varsize_realloc": (P, P, N),
    "NRT_MemInfo_varsize_free": (None, P, P),
    "NRT_incref": (None, P),
    "NRT_decref": (None, P),
}
heap = Heap()


def forward(name):
    def call(*args):
        try:
            return getattr(heap, name)(*args)
        except (KeyError, AssertionError) as error:
            heap.faults.append(f"{name}: {error!r}")

    return CFUNCTYPE(*SIGNATURES[name])(call)


CALLBACKS = {name: forward(name) for name in SIGNATURES}
THREAD = c_int32()

# What the C library lacks of libdevice, and the registers of a block of one thread.
SUPPORT = """
@emulated_thread = external global i32
define i8* @emulated_NRT_MemInfo_data_fast(i8* %meminfo) {
  %words = bitcast i8* %meminfo to i8**
  %place = getelementptr i8*, i8** %words, i64 3
  %data = load i8*, i8** %place
  ret i8* %data
}
define i32 @emulated_ctaid.x() { %thread = load i32, i32* @emulated_thread  ret i32 %thread }
define i32 @emulated_tid.x() { ret i32 0 }
define i32 @emulated_ntid.x() { ret i32 1 }
define double @emulated_powi(double %x, i32 %n) {
  %y = sitofp i32 %n to double  %r = call double @emulated_pow(double %x, double %y)  ret double %r
}
define float @emulated_powif(float %x, i32 %n) {
  %y = sitofp i32 %n to float  %r = call float @emulated_powf(float %x, float %y)  ret float %r
}
declare double @emulated_pow(double, double)
declare float @emulated_powf(float, float)
"""
RENAMED = {"isnand": "isnan", "isinfd": "isinf", "isfinited": "finite", "signbitd": "__signbit"}


def address_of(name):
    if name == "thread":
        return ctypes.addressof(THREAD)
    if name == "numba_attempt_nocopy_reshape":
        return c_helpers["attempt_nocopy_reshape"]
    function = CALLBACKS.get(name) or getattr(LIBM, RENAMED.get(name, name))
    return ctypes.cast(function, c_void_p).value


def for_cpu(text):
    text = re.sub(r"^target (triple|datalayout).*| addrspace\(\d\)", "", text, flags=re.MULTILINE)
    text = re.sub(r"\.p[1-9]i8", ".p0i8", text.replace("addrspacecast", "bitcast"))
    foreign = r'@"(?:__nv_|llvm\.nvvm\.read\.ptx\.sreg\.|(?=NRT_|numba_attempt))'
    return llvm.parse_assembly(re.sub(foreign, '@"emulated_', text))


def flatten(value):
    if isinstance(value, np.ndarray):
        words = 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        return [c_int64(word) for word in words]
    return [np.ctypeslib.as_ctypes_type(np.asarray(value).dtype)(value)]


def engine_of(module):
    """It has no tables for unwinding. libgcc can keep those of a dropped engine, and then crashes
    at the next C++ exception in the process."""
    # In the text, because llvmlite 0.46 would put the attribute on the return value.
    text = re.sub(r"(?m)^define .*\)( \w*unnamed_addr)?", r"\g<0> nounwind", str(module))
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(text), machine)
    engine.finalize_object()
    return engine


class Program:
    def __init__(self, texts, entry):
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        module = llvm.parse_assembly(SUPPORT)
        for text in texts:
            part = for_cpu(text)
            for function in part.functions:
                if function.linkage == llvm.Linkage.linkonce_odr:
                    function.linkage = llvm.Linkage.weak_odr
            module.link_in(part)
        module.verify()
        for symbol in (*module.functions, *module.global_variables):
            if symbol.is_declaration and not symbol.name.startswith("llvm."):
                assert symbol.name.startswith("emulated_"), f"{symbol.name} is not defined"
                llvm.add_symbol(symbol.name, address_of(symbol.name.removeprefix("emulated_")))
        self.engine = engine_of(module)
        self.entry = self.engine.get_function_address(entry)

    def launch(self, threads, args, budget=math.inf, is_watched=False):
        """Gives the heap as the threads left it."""
        global heap
        heap = Heap(budget, is_watched)
        words = [word for arg in args for word in flatten(arg)]
        kernel = CFUNCTYPE(None, *map(type, words))(self.entry)
        for THREAD.value in range(threads):
            kernel(*words)
        assert not heap.faults
        return heap
