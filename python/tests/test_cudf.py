"""cuDF's string UDFs. cuDF holds numba to an older release, so these have their own environment."""

import re
import runpy
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest

# One that is there and cannot be imported is a failure.
if not find_spec("cudf"):
    pytest.skip("it needs cuDF", allow_module_level=True)

import cudf
from cudf.core.udf.groupby_utils import GroupByApplyKernel
from cudf.core.udf.row_function import DataFrameApplyKernel
from cudf.core.udf.utils import UDF_SHIM_FILE
from numba import cuda

import memsys
from memsys import _native

import cudf_rig

ROOT = Path(__file__).parents[2]
STRINGS = ["", "a", " banana ", "no match here", "a" * 100]


def chained(s):
    return (s + "_").upper().replace("A", "bb")


def in_a_loop(s):
    text = s + ""
    for _ in range(3):
        text = text.strip(" ") + "-"
    return text


def on_a_branch(s):
    loud = s.upper()
    return (loud + "!").upper() if len(s) > 4 else s + "?"


def as_an_argument(s):
    return s.upper().replace(s.strip(" ").upper() + "", (s + "+").upper()) + "."


UDFS = chained, in_a_loop, on_a_branch, as_an_argument


@pytest.fixture
def switched():
    memsys.cudf.install()


def allocator_of(kernel):
    """Whose `malloc` and `free` the machine code calls. A name with no code is left to CUDA."""
    with cudf_rig.device():
        cubin = bytes(cudf_rig.version_of(kernel).library.get_cubin().code)
    named = [name for name in (b"malloc", b"free") if b"\0%s\0" % name in cubin]
    return {"memsys" if b".text.%s\0" % name in cubin else "CUDA" for name in named}


@pytest.mark.parametrize("udf", UDFS)
def test_a_udf_is_right_and_frees_every_string(switched, udf):
    results, heap = cudf_rig.apply(udf, STRINGS)
    assert (results, heap.blocks) == (list(map(udf, STRINGS)), {})


def test_neither_kernel_can_reach_cudas_allocator(switched):
    for kernel in cudf_rig.kernel_of(chained), cudf_rig.free_kernel():
        assert allocator_of(kernel) == {"memsys"}


def test_a_method_that_makes_no_string_also_keeps_its_own(switched):
    def udf(s):
        return s + "1" if (s + "a").startswith("aa") else s + "0"

    results, heap = cudf_rig.apply(udf, STRINGS)
    assert (results, heap.blocks) == (list(map(udf, STRINGS)), {})


def test_a_udf_of_rows_is_on_the_heap(switched):
    def label(row):
        return (row["name"] + "!").upper() if row["count"] > 1 else row["name"] + "?"

    kernel = cudf_rig.kernel_of(label, DataFrameApplyKernel, name="str", count="int64")
    assert allocator_of(kernel) == {"memsys"}


def test_udfs_of_numbers_and_of_groups_still_link(switched):
    of_groups = cudf_rig.kernel_of(lambda group: group["x"].sum(), GroupByApplyKernel, x="int64")
    with cudf_rig.device():
        of_groups.compile("void(int64[::1], int64[::1], int64[::1], int64[::1])")
    for kernel in cudf_rig.kernel_of(lambda x: x * 2 + 1, x="float64"), of_groups:
        assert "CUDA" not in allocator_of(kernel)


def test_libcudfs_kernels_for_udfs_free_nothing():
    if not shutil.which("cuobjdump"):
        pytest.skip("it needs cuobjdump")
    library = Path(cudf.__file__).parent / "_lib/libcudf_strings_udf.so"
    symbols = subprocess.check_output(["cuobjdump", "-symbols", library], text=True)
    assert "managed_udf_string_to_string_view" in symbols
    assert not re.search(r"\b(malloc|free)$", symbols, re.MULTILINE)


SCRATCH = """#include <nrt.cuh>
extern "C" __device__ int scratch(long long* result) {
  NRT_Free(NRT_Allocate(8));
  *result = (long long)malloc(8);
  return 0;
}"""


def kernel_with_cpp(*files):
    source = cuda.CUSource(SCRATCH, name="scratch.cu", nrt=True)
    scratch = cuda.declare_device("scratch", "int64()")

    def kernel(out):
        out[0] = scratch()

    with cudf_rig.device():
        return cuda.jit("void(int64[::1])", link=[source, *files])(kernel)


def test_other_cpp_keeps_cudas_malloc(switched):
    assert allocator_of(kernel_with_cpp()) == {"CUDA"}
    with pytest.raises(memsys.Error, match=r"so would be that of scratch\.cu.*replace_malloc=True"):
        allocator_of(kernel_with_cpp(UDF_SHIM_FILE))


def install_late():
    # With CUDA's `free` and the stock runtime, and with cuDF's own reading of freed memory.
    assert allocator_of(cudf_rig.free_kernel()) == {"CUDA"}
    assert cudf_rig.apply(chained, ["a"])[0] != [chained("a")]
    memsys.cudf.install()
    assert allocator_of(cudf_rig.free_kernel()) == {"memsys"}
    assert cudf_rig.apply(chained, ["a"])[0] == [chained("a")]


def test_no_kernel_from_before_the_switch_is_used_after(python):
    python(install_late)


def is_switched():
    print(allocator_of(cudf_rig.free_kernel()))


def test_the_variable_is_the_switch(python):
    assert python(is_switched, MEMSYS_CUDF="Yes").out.strip() == "{'memsys'}"


def test_a_crash_after_running_out_names_memory(switched):
    frame = cudf.core.indexed_frame.IndexedFrame
    crashing = mock.Mock(side_effect=RuntimeError("illegal address"))
    poll = mock.Mock(side_effect=memsys.OutOfMemoryError("asked for 9 bytes"))
    with mock.patch.object(_native, "poll", poll), pytest.raises(memsys.OutOfMemoryError):
        frame._apply(None, chained, crashing)


def manual():
    return re.search(r"```python\n(.*?)```", (ROOT / "docs/cudf.md").read_text(), re.S)[1]


def test_the_manuals_udf_is_right(switched, tmp_path):
    (tmp_path / "manual.py").write_text(manual().partition("\nnames = ")[0])
    udf = runpy.run_path(str(tmp_path / "manual.py"))["slug"]
    assert cudf_rig.apply(udf, [" ada lovelace "])[0] == ["ADA_LOVELACE"]


@pytest.mark.gpu
def test_a_million_rows_are_right_and_leak_nothing(switched, clean):
    strings = [f" row {i} a" if i % 11 else None for i in range(1_000_000)]
    series = cudf.Series(strings)
    for udf in chained, in_a_loop:
        before = memsys.stats().alloc
        assert series.apply(udf).to_arrow().to_pylist() == [s and udf(s) for s in strings]
        assert memsys.stats().alloc - before > 4 * len(strings)


def benchmark():
    return runpy.run_path(str(ROOT / "python/examples/benchmark_cudf_kernels.py"))


def apply_on_stock():
    udf = benchmark()["udf"]
    results, heap = cudf_rig.apply(udf, STRINGS)
    assert (results, heap.blocks) == (list(map(udf, STRINGS)), {})


def test_the_benchmarks_udf_is_right_without_the_switch(python):
    python(apply_on_stock)


def launch_both_kernels(name, rows):
    memsys.configure(stats=True)
    memsys.cudf.install()
    udf = globals()[name]
    kinds = [*STRINGS, "a \N{EURO SIGN} a"]
    strings = [f" row {i} {'a' * (i % 7)}" if i % 11 else kinds[i % 6] for i in range(rows)]
    expected = list(map(udf, strings))
    with cudf_rig.ascii_tables():
        apply = benchmark()["Apply"](udf, strings)
        # The second round gets the blocks that the first freed.
        for _ in range(2):
            apply.make()
            assert memsys.report().live_bytes > sum(map(len, expected))
            pairs = zip(apply.read(), expected, strict=True)
            wrong = [(got, wanted) for got, wanted in pairs if got != wanted]
            assert not wrong, f"{len(wrong)} rows are wrong: {wrong[:5]}"
            apply.free()
            assert memsys.report().live_bytes == 0
    stats = memsys.stats()
    assert stats.alloc == stats.free > 4 * rows, stats
    print(f"{name}: {rows:,} rows are right twice, {stats.alloc:,} blocks, 0 live bytes")


@pytest.mark.gpu
@pytest.mark.parametrize("udf", [chained, in_a_loop, on_a_branch])
def test_both_kernels_are_right_on_a_million_rows_without_libcudf(python, udf):
    # cuDF's cache has kernels from other tests, with no real tables.
    print(python(launch_both_kernels, udf.__name__, 1_000_000).out)


@pytest.mark.gpu
def test_the_manual_runs(python, tmp_path):
    (tmp_path / "manual.py").write_text(manual())
    assert python("manual.py").out.split() == ["ADA_LOVELACE"]
