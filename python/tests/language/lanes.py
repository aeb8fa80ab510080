"""Runs `function(lane, *args)` in each lane of a kernel, and compares it with plain Python."""

import copy
import functools
import os
import re
import warnings

import numpy as np
import pytest
from numba import cuda
from numba.cuda import compiler, types
from numba.cuda.typing.typeof import typeof

import memsys
from memsys import _native
from memsys._language import switch

import emulator
import offline
import wire

RAISED = "raised an exception"


def kernel_of(function, **options):
    device = cuda.jit(device=True, **options)(getattr(function, "py_func", function))

    def kernel(rows, args):
        lane = cuda.grid(1)
        if lane < len(rows):
            wire.send(rows, lane, device(lane, *args))

    return device, cuda.jit(**options)(kernel)


def library_of(kernel, signature):
    """The LLVM IR of a kernel, which is not compiled further."""
    compiled = compiler.compile_cuda(kernel, types.void, signature, cc=(9, 0))
    compiled.library._entry_name = entry = compiled.fndesc.llvm_func_name
    compiler.kernel_fixup(compiled.library.get_function(entry), False)
    return compiled.library


class Machine:
    stage = "ptx"

    def run(self, function, *args, lanes=8, words=4096, **options):
        """What each lane returned, or RAISED. It fails if they leak."""
        memsys.numba.install()
        device, kernel = kernel_of(function, **options)
        rows = np.zeros((lanes, words), np.int64)
        self.launch(kernel, rows, copy.deepcopy(args) if self.copies else args)
        assert rows[:, 0].max() <= words, "a result needs more words"
        [compiled] = device.overloads.values()
        type_ = compiled.signature.return_type
        return [wire.read(type_, iter(row[1:])) if row[0] else RAISED for row in rows]

    def check(self, function, *args, expect=None, rtol=None, raises=False, **options):
        """Compares with `expect`, or with the function itself. A lane raises only if `raises`."""
        results = self.run(function, *args, **options)
        for lane, result in enumerate(results):
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("ignore")
                try:
                    expected = (expect or function)(lane, *copy.deepcopy(args))
                except Exception:
                    if not raises:
                        raise
                    expected = RAISED
            assert_same(result, expected, rtol, f"lane {lane}")
        assert raises == any(result is RAISED for result in results)


class Gpu(Machine):
    copies = False

    def launch(self, kernel, rows, args):
        # With stats on, a leak cannot hide in local memory.
        for stats in (True, False) if switch.is_optimizing else (False,):
            memsys.configure(stats=stats)
            with memsys.leak_check():
                on_gpu = cuda.to_device(rows)
                kernel[-(-len(rows) // 64), 64](on_gpu, tuple(map(to_device, args)))
                results = on_gpu.copy_to_host()
        rows[:] = results


def to_device(arg):
    return cuda.to_device(arg) if isinstance(arg, np.ndarray) else arg


class Emulated(Machine):
    """The kernel first gets as far towards a GPU as `stage` says: "ir", "ptx" or "cubin".

    Linking takes as long as all else. So most tests stop at PTX, which must need nothing that the
    link would not supply. MEMSYS_TEST_STAGE sets the stage of every test.
    """

    copies = True

    def program(self, kernel, rows, args):
        signature, stage = (
            (typeof(rows), typeof(args)),
            os.environ.get("MEMSYS_TEST_STAGE", self.stage),
        )
        with offline.device():
            if stage == "cubin":
                compiled = kernel.compile(signature)
                return emulator.Program(compiled.library.llvm_strs, compiled.entry_name)
            library = library_of(kernel.py_func, signature)
            if stage == "ptx":
                needed = re.findall(r"\.extern \.func\s+(?:\(.*\) )?(\w+)", library.get_asm_str())
                assert set(needed) <= {*_native.symbols(), "numba_attempt_nocopy_reshape"}
        return emulator.Program(library.llvm_strs, library._entry_name)

    def launch(self, kernel, rows, args):
        program = self.program(kernel, rows, args)
        spare = copy.deepcopy((rows, *args))
        self.heap = self.watched = program.launch(len(rows), (rows, *args))
        # As with stats on, where a leak cannot hide in local memory.
        if switch.is_optimizing:
            self.watched = program.launch(len(rows), spare, is_watched=True)
            assert (spare[0] == rows).all(), "the results depend on where objects live"
        for heap in self.watched, self.heap:
            assert not heap.blocks, f"{len(heap.blocks)} blocks leaked"


def assert_same(actual, expected, rtol, where):
    same = functools.partial(assert_same, rtol=rtol)
    if isinstance(expected, str | set | None) or isinstance(actual, str | None):
        assert type(actual) is type(expected) or isinstance(expected, np.str_), f"{where}: {actual}"
        assert actual == expected, f"{where}: {actual!r} is not {expected!r}"
    elif hasattr(expected, "items"):
        same(list(actual.items()), list(expected.items()), where=where)
    elif not isinstance(expected, np.ndarray) and hasattr(expected, "__len__"):
        assert len(actual) == len(expected), f"{where}: {actual} is not {expected}"
        for at, pair in enumerate(zip(actual, expected, strict=True)):
            same(*pair, where=f"{where}[{at}]")
    else:
        if isinstance(expected, np.ndarray) and expected.ndim:
            assert actual.dtype == expected.dtype, f"{where}: {actual.dtype}, not {expected.dtype}"
        actual, expected = np.asarray(actual), np.asarray(expected)
        assert actual.shape == expected.shape, f"{where}: {actual.shape}, not {expected.shape}"
        if expected.dtype.kind in "fc":
            is_single = any(each.dtype in (np.float32, np.complex64) for each in (actual, expected))
            rtol = rtol or (1e-4 if is_single else 1e-10)
            np.testing.assert_allclose(actual, expected, rtol, rtol / 10, err_msg=where)
        else:
            np.testing.assert_array_equal(actual, expected, where)


class Cases(list):
    """Collects functions, as a decorator, for a test that is marked with `each`."""

    def __call__(self, function):
        self.append(function)
        return function

    @property
    def each(self):
        return pytest.mark.parametrize("function", self, ids=lambda function: function.__name__)
