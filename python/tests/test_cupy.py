"""CUDA C++ through CuPy."""

import inspect
import pickle
import re
import runpy
from pathlib import Path

import pytest

import memsys

cupy = pytest.importorskip("cupy")
pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("clean")]

SOURCE = r"""
#include <cuda_fp16.h>
#include <memsys.cuh>
template <typename T> __global__ void through(T* out, size_t size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (auto* block = static_cast<volatile T*>(NRT_Allocate(size))) {
    *block = i * SCALE;
    out[i] = *block;
    NRT_Free(const_cast<T*>(block));
  }
}
"""

UNMODIFIED = r"""
extern "C" __global__ void with_new(int* out) {
  volatile int* block = new int[threadIdx.x + 1];
  block[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = block[threadIdx.x];
  delete[] block;
}
"""


@pytest.fixture
def through():
    name = "through<float>"
    module = memsys.cupy.RawModule(code=SOURCE, options=["-DSCALE=2"], name_expressions=[name])
    return module.get_function(name)


def test_a_template_on_a_stream_and_unpickled(through):
    for kernel in through, pickle.loads(pickle.dumps(through)):
        before = memsys.stats().alloc
        with cupy.cuda.Stream(non_blocking=True):
            out = cupy.zeros(1 << 16, cupy.float32)
            kernel((256,), (256,), (out, 100))
            assert out.tolist() == list(range(0, 2 << 16, 2))
        assert memsys.stats().alloc - before == 1 << 16
        assert kernel.num_regs > 0


def test_out_of_memory_is_raised_at_each_kind_of_wait(through):
    out, stream = cupy.zeros(1, cupy.float32), cupy.cuda.get_current_stream()
    for wait in [
        lambda: out.get(),
        lambda: cupy.asnumpy(out),
        lambda: out.tolist(),
        lambda: float(out[0]),
        lambda: stream.synchronize(),
        lambda: stream.record().synchronize(),
        lambda: cupy.cuda.runtime.deviceSynchronize(),
    ]:
        through((1,), (1,), (out, 1 << 50))
        with pytest.raises(memsys.OutOfMemoryError, match=f"{1 << 50} bytes"):
            wait()


@pytest.mark.parametrize(("replace_malloc", "served"), [(True, 64), (False, 0)])
def test_replacing_malloc(replace_malloc, served):
    out, before = cupy.zeros(64, cupy.int32), memsys.stats()
    memsys.cupy.RawKernel(UNMODIFIED, "with_new", replace_malloc=replace_malloc)(
        (1,), (64,), (out,)
    )
    assert out.tolist() == list(range(64))
    assert memsys.stats().free - before.free == served


@pytest.mark.parametrize("backend", ["nvrtc", "nvcc"])
def test_a_child_kernel(backend):
    source = """
    extern "C" __global__ void child(int* row, int* out) { out[blockIdx.x] = *row; delete row; }
    extern "C" __global__ void parent(int* out) { child<<<1, 1>>>(new int(7), out); }"""
    out, before = cupy.zeros(1, "i4"), memsys.stats().free
    parent = memsys.cupy.RawKernel(source, "parent", ("-dc",), backend, replace_malloc=True)
    parent((1,), (1,), (out,))
    assert (out.tolist(), memsys.stats().free - before) == ([7], 1)


def test_cooperative_groups():
    source = """
    #include <cooperative_groups.h>
    extern "C" __global__ void swap(int** rows, int* out) {
      rows[blockIdx.x] = new int(blockIdx.x);
      cooperative_groups::this_grid().sync();
      int* other = rows[gridDim.x - 1 - blockIdx.x];
      out[blockIdx.x] = *other;
      delete other;
    }"""
    module = memsys.cupy.RawModule(code=source, enable_cooperative_groups=True, replace_malloc=True)
    assert isinstance(module, cupy.RawModule) and module.code == source
    for kernel in (
        module.get_function("swap"),
        pickle.loads(pickle.dumps(module)).get_function("swap"),
    ):
        out = cupy.zeros(8, "i4")
        kernel((8,), (1,), (cupy.zeros(8, "u8"), out))
        assert out.tolist() == list(range(8))[::-1]


def test_cucomplex_is_translated():
    source = """
    #include <cuComplex.h>
    #include <memsys.cuh>
    extern "C" __global__ void square(cuFloatComplex* z) {
      NRT_Free(NRT_Allocate(8));
      *z = *z * cuCmulf(*z, make_cuFloatComplex(1, 0));
    }"""
    value = cupy.array([2j], "c8")
    memsys.cupy.RawKernel(source, "square", translate_cucomplex=True)((1,), (1,), (value,))
    assert value.tolist() == [-4]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_jitify(monkeypatch, tmp_path):
    # Jitify takes minutes to find the headers of CCCL, which these two would have it read.
    monkeypatch.setattr("cupy.cuda.jitify._init_module", lambda: None)
    (tmp_path / "cupy").mkdir()
    (tmp_path / "cupy/cuda_workaround.h").touch()
    # NVRTC alone has no such header.
    source = "#include <memsys.cuh>\n#include <limits.h>\n" + UNMODIFIED
    out, options = cupy.zeros(4, "i4"), (f"-I{tmp_path}",)
    kernel = memsys.cupy.RawKernel(source, "with_new", options, jitify=True, replace_malloc=True)
    kernel((1,), (4,), (out,))
    assert out.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("kind", ["ptx", "cubin"])
def test_a_module_from_a_file(tmp_path, kind):
    path, out, before = tmp_path / f"kernel.{kind}", cupy.zeros(4, "i4"), memsys.stats().free
    compile_ = cupy.cuda.compiler.compile_using_nvcc
    path.write_bytes(compile_(UNMODIFIED, ("-rdc=true",), code_type=kind))
    module = memsys.cupy.RawModule(path=str(path), replace_malloc=True)
    module.get_function("with_new")((1,), (4,), (out,))
    assert (out.tolist(), memsys.stats().free - before) == ([0, 1, 2, 3], 4)


def import_cupy_late():
    import numpy as np
    from numba import cuda

    memsys.numba.install()

    @cuda.jit
    def greedy(out):
        out[0] = len(np.empty(1 << 50, np.uint8))

    greedy[1, 1](cuda.device_array(1))
    import cupy

    with pytest.raises(memsys.OutOfMemoryError):
        cupy.zeros(1).get()


def test_a_cupy_that_is_imported_late_is_watched(python):
    # This module imports CuPy, so the other process must not import it.
    source = inspect.getsource(import_cupy_late)
    python("-c", f"import memsys, pytest\n{source}\nimport_cupy_late()")


def test_a_device_variable():
    module = memsys.cupy.RawModule(code="__device__ int answer = 42;")
    assert cupy.ndarray(1, cupy.int32, module.get_global("answer")).tolist() == [42]
    again = memsys.cupy.RawModule(code="__device__ int answer = 42;")
    assert again.get_global("answer").ptr == module.get_global("answer").ptr


def test_errors_name_their_cause(through):
    with pytest.raises(cupy.cuda.compiler.CompileException, match="nonsense"):
        memsys.cupy.RawKernel("nonsense;", "kernel").compile()
    undefined = '__device__ void absent(); extern "C" __global__ void kernel() { absent(); }'
    with pytest.raises(memsys.Error, match="absent"):
        memsys.cupy.RawKernel(undefined, "kernel").compile()
    with pytest.raises(ValueError, match="0x0 is not a live MemInfo"):
        through.adopt(0, cupy.int32)


def test_the_example(capsys):
    runpy.run_path(str(Path(__file__).parents[1] / "examples/cupy_kernel.py"))
    assert "360 = 2 x 2 x 2 x 3 x 3 x 5\n1001 = 7 x 11 x 13\n" in capsys.readouterr().out


def test_the_manual(python):
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    samples = [
        code for code in re.findall(r"```python\n(.*?)```", manual, re.S) if "pytest" not in code
    ]
    printed = python("-c", "\n".join([*samples, "print(out.sum())"])).out
    assert printed.splitlines() == ["[ 0.  1.  2. ... 73. 74. 75.]", "256"]
