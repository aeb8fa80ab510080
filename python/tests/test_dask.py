"""Dask's workers, each a process with its own heap, on a GPU and on the simulated driver."""

import atexit
import os
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import memsys

from sharing import places

distributed = pytest.importorskip("distributed")

HERE = Path(__file__).parent
EXAMPLE = str(HERE.parent / "examples/dask_workers.py")


def dask_setup(worker):
    """A worker on the simulator loads this, so that the CPU runs its kernels."""
    import simulated
    from sharing import device

    simulated.pytest_configure(SimpleNamespace(add_cleanup=atexit.register))
    # numba-cuda would make the context current on the one thread that runs tasks.
    worker.executor.submit(device.start).result()


def run_example():
    runpy.run_path(EXAMPLE)["main"](300)


@places.everywhere
def test_the_example_runs(python, tmp_path, place):
    variables = places.variables(place, tmp_path)
    if place == "simulator":
        paths = HERE, HERE / "environment", HERE / "language", os.environ.get("PYTHONPATH")
        variables["PYTHONPATH"] = os.pathsep.join(map(str, filter(None, paths)))
        variables["DASK_DISTRIBUTED__WORKER__PRELOAD"] = '["test_dask"]'
    out = python(run_example, **variables).out
    assert "perfect numbers: 6 28 496\n" in out
    assert len(set(re.findall(r"process (\d+) has a heap of [1-9]\d* MiB", out))) == 2


def take(mebibytes):
    from sharing.device import MIB, Kernels

    memsys.configure(max_size="64M", stats=True)
    Kernels().spike(mebibytes * MIB)
    return memsys.stats()


def run_out():
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, distributed.Client(cluster) as client:
        first, second = client.scheduler_info()["workers"]
        error = client.submit(take, 100, workers=first).exception()
        assert type(error) is memsys.OutOfMemoryError
        assert re.search(r"request for 1048576 bytes failed.*limit 64\.0 MiB", str(error))
        # The other heap has seen none of it, and this one is still of use.
        assert client.submit(take, 8, workers=second).result().alloc == 8
        stats = client.submit(take, 9, workers=first).result()
        assert stats.alloc > 9 and stats.live_bytes == 0


@places.everywhere
def test_running_out_comes_back_through_the_future(python, tmp_path, place):
    python(run_out, **places.variables(place, tmp_path))
