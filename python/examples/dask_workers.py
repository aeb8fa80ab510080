"""Kernels with ragged results in two Dask workers, each with its own heap."""

import os

import numpy as np
from distributed import Client, LocalCluster
from numba import cuda

import memsys


@cuda.jit
def find_divisors(start, rows):
    i = cuda.grid(1)
    if i < len(rows):
        n = start + i
        rows[i] = [d for d in range(1, n + 1) if n % d == 0]


def divisors(start, count):
    """Runs in a worker, and gives a `memsys.Ragged`."""
    # Calling these again does nothing, so a worker that joins or restarts needs nothing else.
    memsys.configure(max_size="25%")
    memsys.numba.install()
    rows = memsys.Results(count, np.int32)
    find_divisors[(count + 255) // 256, 256](start, rows)
    # This waits, so the task that ran out of memory is the one that fails.
    return rows.flatten()


def heap():
    return os.getpid(), memsys.report()


def main(count=10_000):
    # With one thread, a worker's failure can only be that of its running task.
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client:
        workers = list(client.scheduler_info()["workers"])
        starts = range(1, 2 * count, count)
        futures = [
            client.submit(divisors, start, count, workers=worker)
            for start, worker in zip(starts, workers, strict=True)
        ]
        perfect = []
        # A Ragged arrives in host memory, so this process needs no GPU.
        for start, ragged in zip(starts, client.gather(futures), strict=True):
            offsets, values = ragged.to_numpy()
            numbers = np.arange(start, start + count)
            perfect += numbers[np.add.reduceat(values, offsets[:-1]) == 2 * numbers].tolist()
        print("perfect numbers:", *perfect)

        for process, report in client.run(heap).values():
            print(f"process {process} has a heap of {report.mapped_bytes >> 20} MiB")


if __name__ == "__main__":
    main()
