"""numba-cuda's own 35 NRT tests, unchanged, on memsys."""

import json

import pytest

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("stats", ["0", "1"])
@pytest.mark.parametrize(
    ("module", "tests", "verdict", "processes"),
    [
        # One of these needs binaries that numba-cuda's wheel leaves out.
        ("nrt.test_nrt", 13, "OK (skipped=1)", 4),
        ("nrt.test_nrt_refct", 4, "OK", 1),
        ("cudapy.test_array_reductions", 16, "OK", 1),
        ("cudapy.test_array_methods", 2, "OK", 1),
    ],
)
def test_upstream(python, tmp_path, stats, module, tests, verdict, processes):
    ledger = tmp_path / "ledger"
    variables = {"NUMBA_CUDA_NRT_STATS": stats, "MEMSYS_TEST_LEDGER": str(ledger)}
    log = python("-m", "unittest", f"numba.cuda.tests.{module}", MEMSYS_NUMBA="1", **variables).err
    assert f"Ran {tests} test" in log
    assert verdict in log.splitlines()

    entries = [json.loads(line) for line in ledger.read_text().splitlines()]
    assert [(entry["stock"], entry["heap"]) for entry in entries] == [(0, True)] * processes
    # Of the three subprocesses, one launches a kernel and two only ask rtsys.
    assert sum(entry["memsys"] > 0 for entry in entries) == min(processes, 2)
