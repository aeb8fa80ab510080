"""CUDA C++ through CuPy."""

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
    assert printed.splitlines() == ["[ 0.  1.  2. ... 73. 74. 75.]", "[ 1  2  4  7 14 28]", "256"]
