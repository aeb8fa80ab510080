"""Runs at the start of every process that the tests start, and of those that they start."""

import atexit
import json
import os
import sys

import numpy

# numba-cuda 0.30.4 needs this, which NumPy 2.5 took away.
if not hasattr(numpy, "row_stack"):
    numpy.row_stack = numpy.vstack


def write_ledger():
    """Records whose runtime is in each module that numba-cuda has given to the driver."""
    if "numba.cuda" not in sys.modules:
        return
    from numba.cuda.cudadrv.driver import driver

    from memsys import _native

    contexts = filter(None, (device.primary_context for device in driver.list_devices()))
    modules = [module for context in contexts for module in context.modules.values()]
    runtimes = [_native.linked_runtime(bytes(module.object_code.code)) for module in modules]
    entry = {name: runtimes.count(name) for name in ("memsys", "stock")}
    with open(os.environ["MEMSYS_TEST_LEDGER"], "a") as ledger:
        print(json.dumps({**entry, "heap": _native.heap_id() != 0}), file=ledger)


if "MEMSYS_TEST_LEDGER" in os.environ:
    atexit.register(write_ledger)
