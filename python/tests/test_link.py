"""Real kernels, compiled and linked against the runtime. No GPU is needed."""

import pickle
import re
import runpy
import threading
from pathlib import Path

import pytest
from numba import cuda
from numba.core.errors import NumbaError
from numba.cuda import types

import memsys
from memsys import _native
from memsys._numba_results import ResultsType
from memsys.numba import runtime_of

import kernels
import offline

INTS = types.int64[::1]
ROWS = ResultsType(types.int32, 1)


@pytest.fixture(autouse=True)
def no_gpu(installed):
    with offline.device():
        yield


def compiled(function, *signature, **options):
    # As a decorator with no signature, cuda.jit forgets `lto`.
    kernel = function if hasattr(function, "overloads") else cuda.jit(function, **options)
    kernel.compile(signature)
    return kernel


def cubin(kernel):
    return bytes(kernel.overloads[kernel.signatures[0]].library.get_cubin().code)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lto": False},
        {"debug": True, "opt": False},
        {"lineinfo": True},
        {"max_registers": 24},
        {"max_registers": 128},
        {"launch_bounds": 1024},
        {"launch_bounds": (1024, 2)},
        {"launch_bounds": (96, 15), "lto": False},
    ],
    ids=str,
)
def test_an_allocating_kernel_links(options):
    kernel = compiled(kernels.triangle, INTS, **options)
    assert runtime_of(kernel) == "memsys"
    assert b"\0malloc\0" not in cubin(kernel)


@pytest.mark.parametrize("capability", [(7, 5), (12, 0)], ids=str)
def test_the_oldest_and_newest_gpus(capability):
    with offline.device(capability):
        assert runtime_of(compiled(kernels.triangle, INTS)) == "memsys"


def test_counting_is_inlined():
    kernel = compiled(kernels.triangle, INTS)
    calls = re.findall(r"call[^;]*?(NRT_\w+)", kernel.inspect_lto_ptx((INTS,)))
    assert "NRT_MemInfo_alloc_aligned" in calls
    assert not {"NRT_incref", "NRT_decref"} & set(calls)


def test_views_of_arguments_are_not_counted():
    ptx = compiled(kernels.double, INTS).inspect_lto_ptx((INTS,))
    assert "st.global" in ptx
    assert not re.search(r"\b(call|atom|red)\b", ptx[ptx.index(".entry") :].split("\n}")[0])


def test_strings_link():
    assert runtime_of(compiled(kernels.strings, INTS)) == "memsys"


@pytest.mark.parametrize("options", [{}, {"debug": True, "opt": False}], ids=str)
@pytest.mark.parametrize(
    ("function", "signature"),
    [
        (kernels.fill_rows, (ROWS, types.int64)),
        (kernels.sum_rows, (ROWS, INTS)),
        (kernels.store_views, (ResultsType(types.float64, 2), types.float64[:, ::1])),
        (kernels.fight_over_a_slot, (ROWS, INTS)),
    ],
)
def test_results_link(function, signature, options):
    assert b"\0memsys_decref\0" in cubin(compiled(function, *signature, **options))


def test_results_refuse_another_dtype():
    with pytest.raises(NumbaError, match="the dtype and ndim must match"):
        compiled(kernels.store_at, ResultsType(types.float32, 1), types.int64)


@pytest.mark.parametrize("lto", [True, False])
def test_linked_cpp_brings_the_runtime_in(lto, tmp_path):
    (path := tmp_path / "scratch.cu").write_text(kernels.SCRATCH)
    for source in cuda.CUSource(kernels.SCRATCH), str(path):
        assert runtime_of(compiled(kernels.printing(source, lto=lto), types.int64)) == "memsys"


def link_with_malloc():
    memsys.numba.install(replace_malloc=True)
    with offline.device():
        for lto in True, False:
            kernel = kernels.printing(cuda.CUSource(kernels.SCRATCH_WITH_NEW), lto=lto)
            assert b".text.malloc\0" in cubin(compiled(kernel, types.int64))
    with pytest.raises(memsys.Error, match="installed already, with replace_malloc=True"):
        memsys.numba.install(replace_malloc=False)


def test_malloc_is_replaced_only_on_request(python):
    kernel = kernels.printing(cuda.CUSource(kernels.SCRATCH_WITH_NEW))
    assert runtime_of(compiled(kernel, types.int64)) is None
    python(link_with_malloc)


def test_every_function_that_numba_emits_is_defined():
    from numba.cuda.memory_management import nrt_context

    emitted = set(re.findall(r'"(NRT_\w+)"', Path(nrt_context.__file__).read_text()))
    assert emitted - set(_native.symbols()) == {"NRT_get_api"}


def test_runtime_of_explains_what_it_cannot_tell():
    with pytest.raises(ValueError, match="triangle has not been compiled"):
        runtime_of(cuda.jit(kernels.triangle))
    with pytest.raises(TypeError, match=r"expected a cuda\.jit kernel, not function"):
        runtime_of(kernels.triangle)
    kernel = compiled(kernels.double, INTS)
    assert runtime_of(kernel, "(int64[::1],)") == "memsys"
    with pytest.raises(ValueError, match="has not been compiled as a kernel for"):
        runtime_of(kernel, (types.float32[::1],))


def use_cache(runtime, hits):
    with offline.device():
        kernel = compiled(kernels.triangle, INTS, cache=True)
        assert (runtime_of(kernel), kernel.stats.cache_hits.total()) == (runtime, hits)


def test_each_runtime_keeps_its_own_disk_cache(python):
    python(use_cache, "stock", 0, NUMBA_CUDA_ENABLE_NRT="1")
    python(use_cache, "memsys", 0, MEMSYS_NUMBA="1")
    python(use_cache, "memsys", 1, MEMSYS_NUMBA="1")
    python(use_cache, "stock", 1, NUMBA_CUDA_ENABLE_NRT="1")


def trade_pickles(runtime):
    with offline.device():
        received = pickle.loads(Path("kernel").read_bytes())
        assert _native.linked_runtime(bytes(received.library.get_cubin().code)) == runtime
    Path("kernel").write_bytes(pickle.dumps(received))


def test_a_pickled_cubin_is_relinked_for_another_runtime(python, tmp_path):
    kernel = compiled(kernels.triangle, INTS).overloads[INTS,]
    (tmp_path / "kernel").write_bytes(pickle.dumps(kernel))
    python(trade_pickles, "stock", NUMBA_CUDA_ENABLE_NRT="1")
    python(trade_pickles, "memsys", MEMSYS_NUMBA="1")


def install_late():
    with offline.device():
        harmless = compiled(kernels.double, INTS)
        allocating = compiled(kernels.triangle, INTS)
        with pytest.raises(memsys.Error, match="came after triangle had been compiled"):
            memsys.numba.install()
        assert runtime_of(allocating) == "stock"
        del allocating
        memsys.numba.install()
        assert runtime_of(harmless) == "memsys"


def install_after_uncounted_views():
    @cuda.jit
    def same(numbers):
        return numbers

    def first(out):
        out[0] = same(out)[1]

    with offline.device():
        compiled(first, INTS)
    with pytest.raises(memsys.Error, match="same had been compiled"):
        memsys.numba.install()


def install_after_a_kernel_without_nrt():
    with offline.device():
        early = compiled(kernels.double, INTS)
        memsys.numba.install()
        assert (runtime_of(early), runtime_of(compiled(kernels.triangle, INTS))) == (None, "memsys")


def test_installing_late(python):
    python(install_late, NUMBA_CUDA_ENABLE_NRT="1")
    python(install_after_uncounted_views)
    python(install_after_a_kernel_without_nrt)


def test_the_example_links():
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples/ragged.py"))
    signature = types.float32[:, ::1], types.float64, ResultsType(types.int32, 1)
    assert runtime_of(compiled(example["find_neighbours"], *signature)) == "memsys"


def link_beside_the_assembler(options, fails_first):
    from memsys import _numba_link

    memsys.numba.install()
    assembled, threads = _numba_link.assembled, []

    def watched(*args):
        threads.append(threading.current_thread().name)
        if fails_first and len(threads) == 1:
            raise OSError("it is tried again")
        return assembled(*args)

    _numba_link.assembled = watched
    with offline.device():
        assert runtime_of(compiled(kernels.triangle, INTS, **options)) == "memsys"
    assert threads == ["memsys-assemble"] + ["MainThread"] * fails_first


@pytest.mark.parametrize(
    ("options", "fails_first"), [({}, False), ({"lto": False, "max_registers": 32}, True)]
)
def test_the_runtime_is_assembled_once_while_the_first_kernel_compiles(
    python, options, fails_first
):
    assert python(link_beside_the_assembler, options, fails_first).err == ""
