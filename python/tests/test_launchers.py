"""`get_include`, `get_ptx`, `link` and `attach`. Only the tests of `attach` need a GPU."""

import re
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cuda.bindings import driver
from cuda.core import (
    Device,
    LaunchConfig,
    LegacyPinnedMemoryResource,
    Linker,
    LinkerOptions,
    ObjectCode,
    Program,
    ProgramOptions,
    launch,
)

import memsys
from memsys import _native

import offline

ROOT = Path(__file__).parents[2]
EXAMPLE = str(ROOT / "python/examples/cuda_core.py")

SUMS = r"""
#include <memsys.cuh>
extern "C" __global__ void BOUNDS sums(long long* out, long long length) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  volatile long long* block = static_cast<long long*>(ALLOCATE(length * 8));
  if (!block) return;
  for (int at = 0; at < length; ++at) block[at] = i + at;
  long long sum = 0;
  for (int at = 0; at < length; ++at) sum += block[at];
  out[i] = sum;
  FREE(const_cast<long long*>(block));
}
"""
RECURSIVE = r"""
__device__ __noinline__ int walk(int* data, int n) {
  if (n < 2) return n;
  for (int at = 0; at < n; ++at) data[at] += walk(data + n, n / 2);
  return data[0];
}
extern "C" __global__ void start(int* data) { *data = walk(data, threadIdx.x); }
"""


def compiled(target="cubin", arch="sm_90", *, source=SUMS, bounds="", malloc=False, **options):
    allocate, free = ("malloc", "free") if malloc else ("NRT_Allocate", "NRT_Free")
    macros = f"#define BOUNDS {bounds}\n#define ALLOCATE {allocate}\n#define FREE {free}\n"
    names = options.pop("name_expressions", ())
    options = ProgramOptions(
        arch=arch,
        relocatable_device_code=True,
        include_path=memsys.get_include(),
        link_time_optimization=target == "ltoir" or None,
        **options,
    )
    with offline.device():
        return Program(macros + source, "c++", options).compile(target, name_expressions=names)


def runtime_in(code):
    return _native.linked_runtime(bytes(code.code))


def test_the_package_has_the_files_of_its_own_build():
    folder = Path(memsys.get_include())
    assert (folder / "memsys.cuh").read_text() == _native.header()
    assert Path(memsys.get_ptx("malloc")).read_text() == _native.malloc_ptx()
    assert Path(memsys.get_ptx()).read_text() == (ROOT / "ptx/nrt.ptx").read_text()

    # maturin follows a link to a file and drops one to a folder, so each header needs its own.
    def listing(top):
        return {path.relative_to(top) for path in top.rglob("*")}

    assert listing(folder) == listing(ROOT / "include")
    with pytest.raises(ValueError, match=r"""are "nrt" and "malloc", not '\.\./nrt'"""):
        memsys.get_ptx("../nrt")


def test_the_files_serve_a_link_of_ones_own():
    ours = [
        ObjectCode.from_ptx(Path(memsys.get_ptx(name)).read_bytes()) for name in ("nrt", "malloc")
    ]
    linker = Linker(compiled(malloc=True), *ours, options=LinkerOptions(arch="sm_90"))
    assert runtime_in(linker.link("cubin")) == "memsys"


@pytest.mark.parametrize("target", ["cubin", "ptx", "ltoir"])
@pytest.mark.parametrize("malloc", [False, True])
def test_each_kind_of_code_links(target, malloc):
    linked = memsys.link(compiled(target, malloc=malloc), arch="sm_90", replace_malloc=malloc)
    assert (runtime_in(linked), b".text.malloc\0" in linked.code) == ("memsys", malloc)


def test_text_and_bytes_link_and_an_arch_is_taken_as_people_type_it():
    ptx, cubin = compiled("ptx").code, compiled().code
    for code, arch in (
        (ptx, "SM_90"),
        (ptx.decode(), " 9.0"),
        (cubin, 90),
        (bytearray(cubin), "sm90"),
    ):
        assert runtime_in(memsys.link(code, arch=arch)) == "memsys"


@pytest.mark.parametrize("output", ["-ptx", "-cubin", "-fatbin", "-c"])
def test_nvccs_files_link(tmp_path, output):
    if not shutil.which("nvcc"):
        pytest.skip("it needs nvcc")
    source, file = tmp_path / "sums.cu", tmp_path / "sums.out"
    source.write_text(SUMS)
    macros = "-DBOUNDS=", "-DALLOCATE=NRT_Allocate", "-DFREE=NRT_Free"
    options = output, "-rdc=true", "-arch=sm_90", "-I", memsys.get_include()
    subprocess.run(["nvcc", *options, *macros, source, "-o", file], check=True)
    linked = memsys.link(file, arch="sm_90")
    assert runtime_in(linked) == "memsys" and b".text.sums\0" in linked.code


@pytest.mark.parametrize("target", ["cubin", "ltoir"])
def test_the_runtime_fits_a_kernel_with_few_registers(target):
    source = SUMS.replace("ALLOCATE(", "NRT_Allocate_External(")
    code = compiled(target, source=source, bounds="__maxnreg__(24)")
    assert runtime_in(memsys.link(code, arch="sm_90")) == "memsys"


def test_name_expressions_survive_the_link():
    source = "template <class T> __global__ void fill(T* out) { *out = 1; }"
    code = compiled(source=source, name_expressions=("fill<int>",))
    assert memsys.link(code, arch="sm_90").symbol_mapping == code.symbol_mapping != {}


@pytest.mark.parametrize("target", ["ptx", "ltoir"])
def test_recursion_is_linked_as_position_independent_code(target):
    from cuda.bindings import nvjitlink

    from memsys._numba_link import runtime

    code = compiled(target, source=RECURSIVE)
    cure = "--position-independent-code=true" if nvjitlink.version() < (13, 4) else None
    lto = target == "ltoir" or None
    options = LinkerOptions(arch="sm_90", ptxas_options=cure, link_time_optimization=lto)
    ours = runtime("sm_90", 32, inlined=False, replace_malloc=False)
    wanted = Linker(code, *ours, options=options).link("cubin")
    assert memsys.link(code, arch="sm_90").code == wanted.code


@pytest.mark.parametrize(
    ("code", "arch", "error", "message"),
    [
        ((), "sm_90", TypeError, "needs some code"),
        ((3,), "sm_90", TypeError, "ObjectCode, a Path, text or bytes, not int"),
        (("kernel.ptx",), "sm_90", ValueError, "'kernel.ptx' does not start PTX.* pathlib.Path"),
        ((SUMS,), "sm_90", ValueError, "compile C\\+\\+ with cuda.core.Program"),
        ((".version 8.0",), "hopper", ValueError, "arch is 'hopper'"),
        ((".version 8.0",), "sm_70", ValueError, "needs sm_75 or later"),
        ((".version 8.0\nnonsense",), "sm_90", memsys.Error, "(?s)cannot link for sm_90.*error"),
    ],
)
def test_bad_input_to_link_is_named(code, arch, error, message):
    with pytest.raises(error, match=message):
        memsys.link(*code, arch=arch)


def test_a_missing_function_is_named():
    source = 'extern "C" __device__ void absent(); __global__ void call() { absent(); }'
    with pytest.raises(memsys.Error, match="Undefined reference to 'absent'"):
        memsys.link(compiled(source=source), arch="sm_90")


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("import sys; sys.modules['cuda.core'] = None", "memsys.link needs cuda.core: pip"),
        ("import cuda.core; cuda.core.__version__ = '2.0.0'", "not support cuda.core 2.0.0: pip"),
    ],
)
def test_an_unsupported_cuda_core_is_named(python, setup, message):
    with pytest.raises(AssertionError, match=message):
        python("-c", f"{setup}; import memsys; memsys.link('')")


def test_bad_input_to_attach_is_named():
    with pytest.raises(TypeError, match=r"not int; for a bare handle.*CUmodule\(handle\)"):
        memsys.attach(1234)
    with pytest.raises(ValueError, match="the CUlibrary is null"):
        memsys.attach(driver.CUlibrary(0))
    with pytest.raises(TypeError, match="image must be the bytes of the cubin, not str"):
        memsys.attach(driver.CUlibrary(8), image="kernel.cubin")


def test_the_example_links():
    linked = runpy.run_path(EXAMPLE)["build"]("sm_90")
    assert runtime_in(linked) == "memsys" and b".text.collatz\0" in linked.code


def manual():
    return re.search(r"```python\n(.*?)```", (ROOT / "docs/launchers.md").read_text(), re.S)[1]


def test_the_manuals_kernel_links():
    source = re.search(r'r"""(.*?)"""', manual(), re.S)[1]
    assert runtime_in(memsys.link(compiled(source=source), arch="sm_90")) == "memsys"


@pytest.fixture
def gpu():
    device = Device()
    device.set_current()
    memsys.configure(stats=True)
    with memsys.leak_check():
        yield device


def sums(device, kernel, length, threads=1 << 16):
    stream = device.create_stream()
    buffer = LegacyPinnedMemoryResource().allocate(8 * threads, stream=stream)
    out = np.from_dlpack(buffer).view(np.int64)
    out[:] = -1
    launch(stream, LaunchConfig(grid=threads // 256, block=256), kernel, buffer, np.int64(length))
    stream.sync()
    return out.copy()


@pytest.mark.gpu
@pytest.mark.parametrize(("target", "malloc"), [("cubin", False), ("ptx", True), ("ltoir", False)])
def test_attached_code_uses_the_heap_that_memsys_reports_on(gpu, target, malloc):
    code = memsys.link(compiled(target, f"sm_{gpu.arch}", malloc=malloc), replace_malloc=malloc)
    kernel = code.get_kernel("sums")
    assert (sums(gpu, kernel, 10) == -1).all()
    memsys.attach(code)
    before = memsys.stats().alloc
    np.testing.assert_array_equal(sums(gpu, kernel, 10), np.arange(1 << 16) * 10 + 45)
    assert memsys.stats().alloc - before == 1 << 16
    sums(gpu, kernel, 1 << 40, threads=256)
    with pytest.raises(memsys.OutOfMemoryError):
        memsys.check()


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["module", "library"])
def test_bare_handles_attach(gpu, kind):
    def checked(status, *value):
        assert status == driver.CUresult.CUDA_SUCCESS
        return value[0] if value else None

    cubin = bytes(memsys.link(compiled(arch=f"sm_{gpu.arch}")).code)
    if kind == "module":
        handle = module = checked(*driver.cuModuleLoadData(cubin))
    else:
        handle = checked(*driver.cuLibraryLoadData(cubin, [], [], 0, [], [], 0))
        module = checked(*driver.cuLibraryGetModule(handle))
    memsys.attach(handle, image=cubin if kind == "module" else None)
    function = checked(*driver.cuModuleGetFunction(module, b"sums"))
    memory, out = checked(*driver.cuMemAlloc(8 * 32)), np.zeros(32, np.int64)
    values = np.array([int(memory), 3], np.uint64)
    places = np.array([values.ctypes.data, values.ctypes.data + 8], np.uint64)
    checked(*driver.cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, 0, places.ctypes.data, 0))
    checked(*driver.cuMemcpyDtoH(out.ctypes.data, memory, out.nbytes))
    checked(*driver.cuMemFree(memory))
    np.testing.assert_array_equal(out, np.arange(32) * 3 + 3)


@pytest.mark.gpu
def test_code_without_the_runtime_is_refused(gpu):
    options = ProgramOptions(arch=f"sm_{gpu.arch}")
    plain = Program('extern "C" __global__ void nothing() {}', "c++", options).compile("cubin")
    with pytest.raises(memsys.Error, match="link"):
        memsys.attach(plain)


@pytest.mark.gpu
def test_the_example_and_the_manual_run(python):
    assert "\n6 3 10 5 16 8 4 2 1\n" in python(EXAMPLE).out
    assert python("-c", manual()).out.split() == ["256"]
