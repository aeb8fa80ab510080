"""The GPU tests of results, on the CPU. `simulated` says how."""

import os
import re
from pathlib import Path

import pytest

from sharing import places

HERE = Path(__file__).parent
# The first needs more of a driver than the simulator is, and the second is slow on a CPU.
LEFT_OUT = "not numba_takes_a_row and not two_to_the_31"


@pytest.mark.parametrize(
    ("files", "optimize"),
    [
        (["test_ragged.py"], "0"),
        (["test_ragged.py"], "1"),
        (["test_results.py", "test_dlpack.py", "simulated_heap.py"], "0"),
    ],
    ids=["ragged", "ragged from local memory", "results"],
)
def test_on_the_simulator(python, tmp_path, files, optimize):
    pytest.importorskip("pyarrow")
    paths = HERE, HERE / "environment", HERE / "language", os.environ.get("PYTHONPATH")
    done = python(
        *("-m", "pytest", "-p", "simulated", "-p", "no:cacheprovider", "-k", LEFT_OUT),
        *(str(HERE / file) for file in files),
        PYTHONPATH=os.pathsep.join(map(str, filter(None, paths))),
        MEMSYS_NUMBA_OPTIMIZE=optimize,
        **places.variables("simulator", tmp_path),
    )
    reasons = re.findall(r"^SKIPPED .*?: (.*)", done.out, re.MULTILINE)
    assert all("could not import 'cupy'" in it or "'torch'" in it for it in reasons), reasons
