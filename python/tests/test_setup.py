"""Installing and configuring. No GPU is needed."""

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
