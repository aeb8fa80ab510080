"""A CUDA C++ kernel that allocates, compiled and launched by cuda.core."""

import numpy as np
from cuda.core import Device, LaunchConfig, Program, ProgramOptions, launch
from cuda.core import LegacyPinnedMemoryResource as PinnedMemory

import memsys

SOURCE = r"""
#include <memsys.cuh>

// Each thread leaves the Collatz path of its number, in an array of the right size.
extern "C" __global__ void collatz(int count, NRT_MemInfo** paths) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  NRT_MemInfo* path = paths[i] = NRT_MemInfo_new_varsize(0);
  for (int n = i + 1, steps = 0;; n = n % 2 ? 3 * n + 1 : n / 2) {
    int* data = static_cast<int*>(NRT_MemInfo_varsize_realloc(path, (steps + 1) * sizeof(int)));
    if (!data) return;  // memsys.check() raises OutOfMemoryError.
    data[steps++] = n;
    if (n == 1) return;
  }
}
"""


def build(arch):
    """This needs no GPU."""
    options = ProgramOptions(
        arch=arch, relocatable_device_code=True, include_path=memsys.get_include()
    )
    return memsys.link(Program(SOURCE, "c++", options=options).compile("cubin"), arch=arch)


def main(count=8):
    device = Device()
    device.set_current()
    stream = device.create_stream()

    code = build(f"sm_{device.arch}")
    module = memsys.attach(code)

    addresses = PinnedMemory().allocate(8 * count, stream=stream)
    config = LaunchConfig(grid=1, block=count)
    launch(stream, config, code.get_kernel("collatz"), np.int32(count), addresses)
    stream.sync()
    memsys.check()

    print(memsys.report())
    for address in np.from_dlpack(addresses).view(np.uint64).tolist():
        print(*module.adopt(address, np.int32).copy_to_host())


if __name__ == "__main__":
    main()
