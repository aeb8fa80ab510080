"""memsys under numba-cuda-mlir: installing, linking, caching and binding."""

import re
import runpy
import threading
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

cuda = pytest.importorskip("numba_cuda_mlir.cuda", exc_type=ModuleNotFoundError)

from numba_cuda_mlir import types  # noqa: E402
from numba_cuda_mlir.numba_cuda.cudadrv.linkable_code import CUSource  # noqa: E402

import memsys  # noqa: E402
from memsys import _native  # noqa: E402

import mlir_rig  # noqa: E402

ROOT = Path(__file__).parents[2]
A = np.arange(8.0)
IS_INSTALLED = "from numba_cuda_mlir.memory_management import rtsys; print(type(rtsys).__module__)"


def sums(a, out):
    i = cuda.grid(1)
    out[i] = (a + a).sum() + i


def doubles(a, out):
    out[0] = 2 * a[0]


def cubin_of(function, capability=(9, 0), **options):
    kernel = cuda.jit(**options)(function)
    return bytes(mlir_rig.compiled(kernel, A, A, capability=capability).metadata["cubin"])


def calls_cudas_malloc(cubin):
    return b"\0malloc\0" in cubin and b".text.malloc\0" not in cubin


# Installing


@pytest.mark.parametrize(
    ("first", "variable"),
    [
        ("import sys; sys.modules['numba_cuda'] = sys.modules['numba'] = None", "1"),
        ("import memsys; memsys.numba.install()", ""),
        ("import memsys, numba_cuda_mlir.cuda; memsys.numba.install()", ""),
        ("import sys, memsys; sys.modules['numba_cuda'] = None; memsys.numba.install()", ""),
    ],
)
def test_the_variable_and_the_call_install_in_any_order(python, first, variable):
    assert python("-c", f"{first}; {IS_INSTALLED}", MEMSYS_NUMBA=variable).out.startswith("memsys")


def test_installing_does_not_import_it(python):
    python(
        "-c",
        "import memsys, sys; memsys.numba.install(); assert 'numba_cuda_mlir' not in sys.modules",
    )


@pytest.mark.parametrize(
    ("version", "message"),
    [
        ("0.5.4", "does not support numba-cuda-mlir 0.5.4: pip install"),
        ("0.7.0", "does not support numba-cuda-mlir 0.7.0: pip install"),
        ("0.6.9", "this numba-cuda-mlir lacks what memsys builds on"),
    ],
)
def test_an_unsupported_release_is_named(python, tmp_path, version, message):
    (tmp_path / "numba_cuda_mlir.py").write_text(f"__version__ = {version!r}")
    with pytest.raises(AssertionError, match=message):
        python("-c", "import numba_cuda_mlir", MEMSYS_NUMBA="1")


def install_late():
    kernel = cuda.jit(sums)
    assert calls_cudas_malloc(mlir_rig.compiled(kernel, A, A).metadata["cubin"])
    with pytest.raises(memsys.Error, match="came after sums had been compiled without it"):
        memsys.numba.install()


def install_between():
    plain = cubin_of(doubles)
    memsys.numba.install()
    assert cubin_of(doubles) == plain


def test_a_late_install_is_refused(python):
    python(install_late)


def test_a_kernel_that_does_not_allocate_is_unchanged(python):
    python(install_between)


def test_ptx_for_other_launchers_needs_no_runtime(installed):
    with mlir_rig.device():
        ptx, _ = cuda.compile_ptx(sums, (types.float64[::1],) * 2)
    assert "malloc" in ptx and "NRT_" not in ptx


# Linking


@pytest.mark.parametrize(
    ("capability", "options"),
    [
        ((7, 5), {}),
        ((12, 0), {}),
        ((12, 0), {"debug": True, "opt": False}),
        ((9, 0), {"debug": True, "opt": False}),
        ((9, 0), {"lineinfo": True}),
        ((9, 0), {"lto": True}),
        ((9, 0), {"max_registers": 24}),
        ((9, 0), {"launch_bounds": (1024, 2)}),
    ],
)
def test_each_way_to_compile_links(installed, capfd, capability, options):
    def iterate(a, out):
        x = a + a
        for _ in range(cuda.grid(1)):
            x = x + a
        out[0] = x.sum()

    cubin = cubin_of(iterate, capability, **options)
    assert _native.linked_runtime(cubin) == "memsys" and not calls_cudas_malloc(cubin)
    # The linker prints some errors, and goes on.
    assert "error" not in capfd.readouterr().err


def link_cpp(replace_malloc):
    memsys.numba.install(replace_malloc=replace_malloc)
    source = """extern "C" __device__ int scratch(long long* result, long long size) {
      *result = (long long)malloc(size);
      return 0;
    }"""
    scratch = cuda.declare_device("scratch", "int64(int64)", link=[CUSource(source)])
    malloc = cuda.declare_device("malloc", "int64(int64)", abi="c")

    def in_cpp(a, out):
        out[0] = scratch(8) + (a + a).sum()

    def by_name(a, out):
        out[0] = malloc(8)

    for function in in_cpp, by_name:
        assert calls_cudas_malloc(cubin_of(function)) != replace_malloc


@pytest.mark.parametrize("replace_malloc", [False, True])
def test_the_programs_own_malloc_moves_only_if_asked(python, replace_malloc):
    python(link_cpp, replace_malloc)


# Caching and binding


def cached():
    kernel = cuda.jit(cache=True)(sums)
    mlir_rig.compiled(kernel, A, A)
    print(sum(kernel.stats.cache_hits.values()), memsys.numba.runtime_of(kernel))
    if memsys.numba.runtime_of(kernel):
        with Launcher() as launcher:
            launcher.launch(kernel)
        assert launcher.events == ["load", "bind 1", "run"]


def test_each_runtime_has_its_own_cached_kernels_and_ours_are_bound(python):
    runs = [python(cached, MEMSYS_NUMBA=on).out.split() for on in "0110"]
    assert runs == [["0", "None"], ["0", "memsys"], ["1", "memsys"], ["1", "None"]]


class Launcher(mlir_rig.Launcher):
    """Notes what is bound to which stand-in for a heap."""

    def __enter__(self):
        super().__enter__()
        self.heap = SimpleNamespace(id=1, attach_library=self.attach)
        self.enter_context(mock.patch.object(_native, "heap", lambda: self.heap))
        self.enter_context(mock.patch.object(_native, "heap_id", lambda: self.heap.id))
        return self

    def attach(self, handle, owners, image, typed):
        assert self.libraries[handle][0] == image and self.libraries[handle][1] in owners
        self.events.append(f"bind {self.heap.id}")


def test_a_kernel_is_bound_once_to_each_heap_before_it_runs(installed):
    kernel, plain = cuda.jit(sums), cuda.jit(doubles)
    with Launcher() as launcher:
        for launcher.heap.id in 1, 1, 2, 1:
            launcher.launch(kernel)
        launcher.launch(plain)
    assert launcher.events == [
        "load",
        "bind 1",
        "run",
        "run",
        "bind 2",
        "run",
        "run",
        "load",
        "run",
    ]


def test_a_kernel_that_could_not_be_bound_does_not_run(installed):
    kernel = cuda.jit(sums)
    with Launcher() as launcher:
        launcher.heap.attach_library = mock.Mock(side_effect=memsys.OutOfMemoryError("no heap"))
        for _ in range(2):
            with pytest.raises(memsys.OutOfMemoryError):
                launcher.launch(kernel)
        launcher.heap.attach_library = launcher.attach
        launcher.launch(kernel)
    assert launcher.events == ["load", "bind 1", "run"]


def test_another_thread_waits_for_the_binding(installed):
    kernel = cuda.jit(sums)
    with Launcher() as launcher:
        other = threading.Thread(target=launcher.launch, args=(kernel,))

        def attach_slowly(*arguments):
            other.start()
            other.join(0.2)
            launcher.attach(*arguments)

        launcher.heap.attach_library = attach_slowly
        launcher.launch(kernel)
        other.join()
    assert launcher.events == ["load", "bind 1", "run", "run"]


def manual():
    return re.search(r"```python\n(.*?)```", (ROOT / "docs/mlir.md").read_text(), re.S)[1]


def test_the_manuals_kernel_links(installed, tmp_path):
    (tmp_path / "manual.py").write_text(manual().partition("\na = ")[0])
    kernel = runpy.run_path(str(tmp_path / "manual.py"))["kernel"]
    mlir_rig.compiled(kernel, A, A, A)
    assert memsys.numba.runtime_of(kernel) == "memsys"


# On a GPU


@pytest.mark.gpu
def test_the_manual_runs(python, tmp_path):
    (tmp_path / "manual.py").write_text(manual())
    assert python("manual.py").out.split() == ["56.0", "0"]


@pytest.mark.gpu
def test_a_million_threads_leave_nothing_after_a_hundred_launches(clean):
    from numba_cuda_mlir.memory_management import rtsys

    @cuda.jit
    def kernel(a, b, out):
        i = cuda.grid(1)
        out[i] = (a + b).sum() + i

    a, b, threads = cuda.to_device(A), cuda.to_device(A * A), 1 << 20
    before = memsys.stats()
    for _ in range(100):
        out = cuda.to_device(np.zeros(threads))
        kernel[threads // 256, 256](a, b, out)
        np.testing.assert_array_equal(out.copy_to_host(), np.arange(threads) + (A + A * A).sum())
    after = memsys.stats()
    assert (after.alloc - before.alloc, after.live_bytes) == (100 * threads, before.live_bytes)
    assert rtsys.get_allocation_stats().alloc == after.alloc
    print(f"100 launches of {threads:,} threads are right, {after.live_bytes} live bytes")


def run_out():
    memsys.configure(max_size="64M")
    memsys.numba.install()
    kernel, out = cuda.jit(sums), np.zeros(256)
    with pytest.raises(memsys.OutOfMemoryError):
        kernel[1, 256](cuda.device_array(1 << 24), out)
    assert memsys.report().live_bytes == 0
    kernel[1, 256](cuda.to_device(A), out)
    np.testing.assert_array_equal(out, np.arange(256) + 56)


@pytest.mark.gpu
def test_running_out_is_an_error_and_the_heap_stays_usable(python):
    python(run_out)
