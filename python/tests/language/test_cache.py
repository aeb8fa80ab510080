import sys

from numba import cuda, types

import memsys

import offline


def kernel(a):
    a[0] = (a * 2).reshape(-1, 1).T.reshape(-1, 2).max() + len({1: [a]})


if __name__ == "__main__":
    with offline.device():
        cached = cuda.jit(cache=True)(kernel)
        library = cached.compile((types.float64[::1],)).library
        assert cached.stats.cache_hits.total() == int(sys.argv[1])
        # As for another runtime, which links it again.
        library._cubin_cache.clear()
        assert memsys.numba.runtime_of(cached) == "memsys"


def test_a_kernel_that_reshapes_is_cached(python):
    python(__file__, "0", MEMSYS_NUMBA="1")
    python(__file__, "1", MEMSYS_NUMBA="1")
    # What was compiled with the optimizations does not stand in for what is compiled without them.
    python(__file__, "0", MEMSYS_NUMBA="1", MEMSYS_NUMBA_OPTIMIZE="0")
