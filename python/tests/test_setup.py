"""Installing and configuring. Next to nothing here needs a GPU."""

import sys

import numpy as np
import pytest

import memsys

IS_INSTALLED = (
    "from numba.cuda.memory_management import rtsys; print(type(rtsys).__module__.split('.')[0])"
)


@pytest.mark.parametrize(
    ("value", "owner"), [("1", "memsys"), (" True", "memsys"), ("off", "numba"), ("", "numba")]
)
def test_the_variable_installs(python, value, owner):
    assert python("-c", IS_INSTALLED, MEMSYS_NUMBA=value).out.strip() == owner


@pytest.mark.parametrize(
    "first",
    [
        "import memsys; memsys.numba.install()",
        "import numba",
        "import importlib.util; importlib.util.find_spec('numba.cuda')",
    ],
)
def test_the_variable_works_whatever_is_imported_first(python, first):
    assert python("-c", f"{first}; {IS_INSTALLED}", MEMSYS_NUMBA="1").out.strip() == "memsys"


def test_a_bad_variable_is_named(python):
    with pytest.raises(AssertionError, match='MEMSYS_NUMBA is "maybe", which is not a switch'):
        python("-c", "from numba import cuda", MEMSYS_NUMBA="maybe")


@pytest.mark.parametrize(("value", "imported"), [("", []), ("1", ["_memsys_startup"])])
def test_start_up_imports_next_to_nothing(python, value, imported):
    code = "import sys; print([m for m in sys.modules if 'memsys' in m or m == 'numba'])"
    assert python("-c", code, MEMSYS_NUMBA=value).out.strip() == str(imported)


def test_the_simulator_needs_no_runtime(python):
    code = "import memsys, kernels; memsys.numba.install(); print(kernels.cuda.is_available())"
    assert python("-c", code, NUMBA_ENABLE_CUDASIM="1").out.strip() == "True"


@pytest.mark.parametrize("version", ["0.21.0", "0.31.0", "1.0.0rc1"])
def test_an_unsupported_numba_cuda_is_named(monkeypatch, version):
    monkeypatch.setattr("numba_cuda.__version__", version)
    with pytest.raises(memsys.Error, match=f"does not support numba-cuda {version}: pip install"):
        memsys.numba.install()


def test_a_missing_numba_cuda_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    monkeypatch.setitem(sys.modules, "numba_cuda_mlir", None)
    with pytest.raises(memsys.Error, match="needs numba-cuda"):
        memsys.numba.install()


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"limit": "lots"}, ValueError, 'limit is "lots", which is not a size'),
        ({"initial": -1}, ValueError, 'initial is "-1", which is not a size'),
        ({"fixed": True}, TypeError, "fixed must be a number of bytes or text"),
        ({"fixed": "1G", "limit": "2G"}, ValueError, "`fixed` cannot go with"),
        ({"growth_timeout": -1}, ValueError, "growth_timeout is -1"),
    ],
)
def test_a_bad_setting_is_named(settings, error, message):
    with pytest.raises(error, match=message):
        memsys.configure(**settings)


def test_sizes_are_taken_as_people_type_them(python):
    sizes = "'512M', ' 1.5 gb', '25%', 1 << 30, 2e9, numpy.int64(1 << 30)"
    code = f"import memsys, numpy; print([memsys.configure(limit=size) for size in ({sizes})])"
    assert python("-c", code).out.count("None") == 6


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((-1, np.int32), ValueError, "slots is -1"),
        ((1, np.int32, 0), ValueError, "ndim is 0"),
        ((1, str, 3), ValueError, "for str must be 1 .* or 2"),
        ((1, "U5"), TypeError, "not <U5"),
        ((1, object), TypeError, "not object"),
        ((1, ">i4"), TypeError, "must be a native"),
    ],
)
def test_bad_results_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        memsys.Results(*arguments)


def test_no_gpu_is_an_error_that_says_so(python):
    with pytest.raises(AssertionError, match=r"memsys.Error: no CUDA (driver|device)"):
        python("-c", "import memsys; memsys.report()", CUDA_VISIBLE_DEVICES="")


def test_sizes_have_long_names():
    for name in "initial_size", "max_size", "fixed_size":
        with pytest.raises(ValueError, match=f'{name} is "lots", which is not a size'):
            memsys.configure(**{name: "lots"})
    with pytest.raises(TypeError, match="`max_size` and `limit` are one setting"):
        memsys.configure(max_size="1G", limit="1G")


def heap_sizes(settings):
    memsys.configure(**settings)
    report = memsys.report()
    print(report.mapped_bytes >> 20, report.limit_bytes >> 20)


@pytest.mark.gpu
def test_the_long_names_size_the_heap(python):
    assert python(heap_sizes, {"fixed_size": "48M"}).out.split() == ["48", "48"]
    mapped, limit = python(heap_sizes, {"initial_size": "128M", "max_size": "1G"}).out.split()
    assert 120 <= int(mapped) <= 128 and limit == "1024"


def install_without_a_seam():
    from numba.cuda import codegen, config, dispatcher, lowering, target
    from numba.cuda.cudadrv import driver
    from numba.cuda.memory_management.nrt import rtsys

    def state():
        kernel, library = dispatcher._Kernel, codegen.CUDACodeLibrary
        owners = kernel, library, dispatcher, lowering.CUDALower, target.CUDATargetContext
        return [dict(vars(owner)) for owner in (*owners, config, driver.Stream)], type(rtsys)

    # It is the last that memsys wraps.
    reset = driver.Context.reset
    del driver.Context.reset
    before = state()
    with pytest.raises(memsys.Error, match=r"lacks what memsys builds on .*'reset'"):
        memsys.numba.install()
    assert state() == before
    driver.Context.reset = reset
    memsys.numba.install()
    assert type(rtsys).__module__.startswith("memsys")


def test_a_failed_install_changes_nothing(python):
    python(install_without_a_seam)


def test_installing_loads_none_of_numbas_lowering(python):
    log = python("-m", "unittest", "numba.cuda.tests.nocuda.test_import", MEMSYS_NUMBA="1").err
    assert "Ran 2 tests" in log


def test_an_unsupported_cupy_is_named(python, tmp_path):
    (tmp_path / "cupy.py").write_text("__version__ = '15.0.0'")
    with pytest.raises(AssertionError, match=r"does not support CuPy 15\.0\.0: install CuPy 14"):
        python("-c", "import memsys.cupy")
    late = "import memsys._hooks as hooks; hooks.watch_cupy(); import cupy"
    assert "cannot watch the waits of CuPy 15.0.0" in python("-c", late).err


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("__version__ = '26.12.00'", "does not support cuDF 26.12.00: install cuDF 26.10"),
        ("__version__ = '26.10.09'", "this cuDF lacks what memsys builds on"),
        ("raise ImportError('no libcudf')", r"memsys.cudf needs cuDF \(no libcudf\)"),
    ],
)
def test_an_unsupported_cudf_is_named(python, tmp_path, source, message):
    (tmp_path / "cudf.py").write_text(source)
    with pytest.raises(AssertionError, match=message):
        python("-c", "import memsys; memsys.cudf.install()")


def test_cudfs_variable_acts_at_its_import(python, tmp_path):
    (tmp_path / "cudf.py").write_text("__version__ = '25.12.00'")
    python("-c", "import cudf", MEMSYS_CUDF="off")
    with pytest.raises(AssertionError, match=r"does not support cuDF 25\.12\.00"):
        python("-c", "import cudf", MEMSYS_CUDF="1")
