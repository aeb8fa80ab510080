"""Compiles and links numba kernels with no GPU, by standing in for the device alone."""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest import mock

from cuda.core import _program
from numba import cuda
from numba.cuda import dispatcher
from numba.cuda.cudadrv import devices, runtime


@contextmanager
def device(capability=(9, 0)):
    gpu = SimpleNamespace(compute_capability=capability, id=0)
    context = SimpleNamespace(device=gpu)
    with ExitStack() as stack:
        for owner, name, stand_in in [
            (devices, "get_context", lambda: context),
            (cuda, "get_current_device", lambda: gpu),
            (dispatcher, "get_current_device", lambda: gpu),
            (_program, "driver_version", lambda: (13, 0, 0)),
            (runtime.runtime, "get_version", lambda: (13, 0)),
            (dispatcher._Kernel, "bind", lambda kernel: kernel.library.get_cubin()),
        ]:
            stack.enter_context(mock.patch.object(owner, name, stand_in))
        yield
