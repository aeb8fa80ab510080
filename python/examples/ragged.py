"""Each point's neighbours in one pass, with no counting pass before it."""

import numpy as np
from numba import cuda

import memsys

memsys.numba.install()


@cuda.jit
def find_neighbours(points, radius, neighbours):
    i = cuda.grid(1)
    if i >= len(points):
        return
    found, count = np.empty(4, np.int32), 0
    for j in range(len(points)):
        dx, dy = points[i, 0] - points[j, 0], points[i, 1] - points[j, 1]
        if j != i and dx * dx + dy * dy < radius * radius:
            if count == len(found):
                larger = np.empty(2 * count, np.int32)
                for k in range(count):
                    larger[k] = found[k]
                found = larger
            found[count] = j
            count += 1
    neighbours[i] = found[:count]


def main():
    points = np.random.default_rng(0).integers(0, 2000, (50_000, 2)).astype(np.float32)
    neighbours = memsys.Results(len(points), np.int32)
    find_neighbours.forall(len(points), 256)(cuda.to_device(points), 20.0, neighbours)

    # Each row is on the GPU. cupy.asarray and torch.from_dlpack take it with no copy.
    print(sum(map(len, neighbours)), "neighbours in all")
    for i in range(0, len(points), 500):
        near = np.flatnonzero(((points - points[i]) ** 2).sum(axis=1) < 20.0**2)
        np.testing.assert_array_equal(neighbours[i].copy_to_host(), near[near != i])
    print("the sampled rows match NumPy's")
    print(memsys.report())


if __name__ == "__main__":
    main()
