"""Each point's neighbours in one pass, with no counting pass before it."""

import numpy as np
from numba import cuda

import memsys

memsys.numba.install()


@cuda.jit
def find_neighbours(points, radius, rows):
    i = cuda.grid(1)
    if i < len(points):
        found = []
        for j in range(len(points)):
            dx, dy = points[i, 0] - points[j, 0], points[i, 1] - points[j, 1]
            if j != i and dx * dx + dy * dy < radius * radius:
                found.append(j)
        rows[i] = found


@cuda.jit
def smooth(neighbours, heights, out):
    i = cuda.grid(1)
    if i < len(neighbours):
        near = neighbours[i]
        out[i] = (heights[i] + heights[near].sum()) / (1 + len(near))


def main(count=50_000):
    rng = np.random.default_rng(0)
    points, heights = rng.integers(0, 9 * count**0.5, (count, 2)).astype("f4"), rng.random(count)

    rows = memsys.Results(count, np.int32)
    find_neighbours.forall(count, 256)(points, 20.0, rows)
    neighbours = rows.flatten()
    del rows
    print(len(neighbours.values), "neighbours in all")

    # It stays on the GPU for later kernels, as it does for to_torch() and cupy.asarray(.values).
    smoothed = np.empty(count)
    smooth.forall(count, 256)(neighbours, heights, smoothed)

    offsets, values = neighbours.to_numpy()
    for i in range(0, count, 1 + count // 100):
        near = np.flatnonzero(((points - points[i]) ** 2).sum(axis=1) < 20.0**2)
        np.testing.assert_array_equal(values[offsets[i] : offsets[i + 1]], near[near != i])
        np.testing.assert_allclose(smoothed[i], heights[near].mean())
    print("the sampled rows match NumPy's")


if __name__ == "__main__":
    main()
