"""Whether temporaries go in local memory, expressions are fused and counts are pruned further."""

from .. import _native

is_optimizing = _native.flag("MEMSYS_NUMBA_OPTIMIZE", default=True)
