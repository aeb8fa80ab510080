"""The places where a scene can run, each as the variables of its process."""

import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
SIMULATOR = Path(os.environ.get("MEMSYS_BUILT", TARGET / "debug"), "deps/libmemsys_simulator.so")

everywhere = pytest.mark.parametrize(
    "place", ["simulator", pytest.param("gpu", marks=pytest.mark.gpu)]
)


def variables(place, folder, *, with_runtime=False):
    """With `with_runtime`, the simulator also stands in for the CUDA runtime."""
    if place == "gpu":
        if "PYTEST_XDIST_WORKER" in os.environ:
            pytest.skip("it fills the GPU, so it runs only without --numprocesses")
        return {}
    if not SIMULATOR.exists():
        pytest.skip("it needs cargo build -p memsys-simulator")
    (driver := folder / "libcuda.so.1").symlink_to(SIMULATOR.absolute())
    found = {"LD_LIBRARY_PATH": str(folder), "SIMULATED": "1"}
    if with_runtime:
        if not (toolkit := os.environ.get("CUDA_HOME")):
            pytest.skip("it needs CUDA_HOME, with the headers of torch's release of CUDA")
        found["LD_PRELOAD"] = runtime = str(folder / "cudart.so")
        flags = "-shared", "-fPIC", f"-I{toolkit}/include", f"-L{folder}", f"-l:{driver.name}"
        subprocess.run(["cc", HERE / "cudart.c", *flags, "-o", runtime], check=True)
    return found
