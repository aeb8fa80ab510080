"""The tests run against an installed wheel. Those marked `gpu` are skipped where there is none,
and fail there if MEMSYS_REQUIRE has `cuda`."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

HERE = Path(__file__).parent
runpy.run_path(str(HERE / "environment/sitecustomize.py"))
os.environ["NUMBA_DISABLE_PERFORMANCE_WARNINGS"] = "1"


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs a CUDA GPU")


def require(present, what):
    if not present:
        required = re.split(r"[, ]+", os.environ.get("MEMSYS_REQUIRE", "").lower())
        (pytest.fail if "cuda" in required else pytest.skip)(f"it needs {what}")


@pytest.fixture
def needs():
    """Skips a test for want of something, or fails it where a GPU is required."""
    return require


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        from numba import cuda

        require(cuda.is_available(), "a CUDA GPU")


@pytest.fixture
def installed():
    """memsys in this process. A test that needs other settings starts its own."""
    import memsys

    memsys.numba.install()


@pytest.fixture
def clean(installed):
    """Fails a test that leaves blocks on the heap, or an unreported failure."""
    import memsys

    memsys.configure(stats=True)
    with memsys.leak_check():
        yield


@pytest.fixture
def python(tmp_path):
    """Runs Python, or one function of a test module, in a new process that must succeed."""

    def run(*arguments, **variables):
        if callable(function := arguments[0]):
            module, rest = function.__module__, repr(arguments[1:])
            arguments = "-c", f"import {module}; {module}.{function.__name__}(*{rest})"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("MEMSYS_", "NUMBA_CUDA_NRT", "NUMBA_CUDA_ENABLE_NRT"))
        }
        paths = HERE, HERE / "environment", os.environ.get("PYTHONPATH")
        own = {
            "PYTHONPATH": os.pathsep.join(map(str, filter(None, paths))),
            "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
        }
        done = subprocess.run(
            [sys.executable, "-X", "faulthandler", *arguments],
            env={**inherited, **own, **variables},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return SimpleNamespace(out=done.stdout, err=done.stderr)

    return run
