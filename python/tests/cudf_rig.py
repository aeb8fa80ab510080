"""cuDF's string UDFs with no GPU: its own typing, lowering and shim, on a stand-in for a frame.

The CPU runs a kernel's LLVM IR with the shim's functions in Python, on a heap that poisons what is
freed. That tests the counting of references.
"""

import ctypes
import re
import string
from contextlib import ExitStack, contextmanager
from ctypes import CFUNCTYPE, POINTER, c_int32, c_int64, c_void_p
from types import SimpleNamespace
from unittest import mock

import cudf
import numpy as np
from cudf.core.udf import strings_lowering, utils
from cudf.core.udf.scalar_function import SeriesApplyKernel
from numba import cuda
from numba.cuda import compiler, dispatcher

import offline
from language import emulator

# Flags of a character, from libcudf's char_tables.hpp.
ALPHA, UPPER, LOWER = 1 << 3, 1 << 5, 1 << 6


@contextmanager
def device(capability=(9, 0)):
    with ExitStack() as stack:
        stack.enter_context(offline.device(capability))
        stack.enter_context(
            mock.patch.object(compiler, "get_current_device", cuda.get_current_device)
        )
        # Each link assembles the whole shim, so only a test that reads the cubin makes one.
        stack.enter_context(mock.patch.object(dispatcher._Kernel, "bind", lambda kernel: None))
        for table in "character_cases", "character_flags", "special_case_mapping":
            name = f"get_{table}_table_ptr"
            stack.enter_context(mock.patch.object(strings_lowering, name, lambda: np.uintp(8)))
        yield


@contextmanager
def ascii_tables():
    """Tables on a GPU in place of libcudf's, with the cases of ASCII's letters and no more."""
    flags, cases = np.zeros(1 << 16, np.uint8), np.zeros(1 << 16, np.uint16)
    for letter in string.ascii_letters:
        flags[ord(letter)] = ALPHA | (UPPER if letter.isupper() else LOWER)
        cases[ord(letter)] = ord(letter.swapcase())
    flags, cases = cuda.to_device(flags), cuda.to_device(cases)
    with mock.patch.multiple(
        strings_lowering,
        get_character_flags_table_ptr=lambda: np.uintp(flags.__cuda_array_interface__["data"][0]),
        get_character_cases_table_ptr=lambda: np.uintp(cases.__cuda_array_interface__["data"][0]),
        # No flag leads there.
        get_special_case_mapping_table_ptr=lambda: np.uintp(0),
    ):
        yield


def kernel_of(udf, kind=SeriesApplyKernel, **dtypes):
    """What `apply` launches for columns of these types, or for one of strings."""
    columns = {
        name: SimpleNamespace(dtype=cudf.dtype(dtype), mask=None)
        for name, dtype in (dtypes or {"a": "str"}).items()
    }
    first = next(iter(columns.values()))
    frame = SimpleNamespace(
        dtype=first.dtype,
        index=SimpleNamespace(dtype=np.dtype(np.int64)),
        _column=first,
        _columns=list(columns.values()),
        _column_names=list(columns),
        _dtypes=[(name, column.dtype) for name, column in columns.items()],
        _column_labels_and_values=list(columns.items()),
    )
    with device():
        return kind(frame, udf, ()).get_kernel()[0]


def free_kernel():
    with device():
        return utils._make_free_string_kernel()


def version_of(kernel):
    (version,) = kernel.overloads.values()
    return version


class Text(ctypes.Structure):
    """A `string_view`, or a `udf_string`."""

    _fields_ = ("data", c_void_p), ("bytes", c_int32), ("more", c_int32)

    def read(self):
        return ctypes.string_at(self.data, self.bytes)


class Managed(ctypes.Structure):
    _fields_ = ("meminfo", c_void_p), ("text", Text)


def define(name, function, *parameters):
    emulator.CALLBACKS[f"shim_{name}"] = CFUNCTYPE(c_int32, *parameters)(function)


def define_maker(name, operation, count):
    def make(meminfo, result, *texts):
        made = operation(*(text[0].read() for text in texts))
        meminfo[0] = emulator.heap.NRT_MemInfo_alloc(len(made))
        result[0] = Text(emulator.heap.objects[meminfo[0]].data, len(made), len(made))
        ctypes.memmove(result[0].data, made, len(made))
        return 0

    define(name, make, POINTER(c_void_p), *[POINTER(Text)] * (1 + count))


def view(_, source, result):
    result[0] = source[0]
    return 0


def length(result, text):
    result[0] = len(text[0].read())
    return 0


def starts_with(result, text, start):
    result[0] = text[0].read().startswith(start[0].read())
    return 0


define_maker("concat", bytes.__add__, 2)
define_maker("replace", bytes.replace, 3)
define_maker("strip", bytes.strip, 2)
define_maker("upper", bytes.upper, 1)
define("string_view_from_udf_string", view, c_void_p, POINTER(Text), POINTER(Text))
define("startswith", starts_with, POINTER(ctypes.c_bool), POINTER(Text), POINTER(Text))
define("len", length, POINTER(c_int32), POINTER(Text))
emulator.CALLBACKS["NRT_decref_managed_string"] = emulator.CALLBACKS["NRT_decref"]


def run(kernel, threads, *words):
    version = version_of(kernel)
    shim = "|".join(name[5:] for name in emulator.CALLBACKS if name.startswith("shim_"))
    texts = (re.sub(f'@"({shim})"', r'@"__nv_shim_\1"', each) for each in version.library.llvm_strs)
    program = emulator.Program(texts, version.entry_name)
    function = CFUNCTYPE(None, *[c_int64] * len(words))(program.entry)
    for emulator.THREAD.value in range(threads):
        function(*words)


def apply(udf, strings):
    """The results of `Series.apply`, and the heap after the kernel that frees them."""
    heap = emulator.heap = emulator.Heap()
    count, buffers = len(strings), [ctypes.create_string_buffer(s.encode()) for s in strings]
    views = (Text * count)(*(Text(ctypes.addressof(b), len(b) - 1, -1) for b in buffers))
    out, valid = (Managed * count)(), np.zeros(count, np.bool_)
    mask = (word.value for word in emulator.flatten(valid))
    run(kernel_of(udf), count, ctypes.addressof(out), *mask, count, ctypes.addressof(views), 0)
    results = [each.text.read().decode(errors="replace") for each in out]
    run(free_kernel(), count, ctypes.addressof(out), count)
    assert valid.all() and not heap.faults
    return results, heap
