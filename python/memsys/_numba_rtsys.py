"""numba-cuda's `rtsys`, served by the current context's heap."""

from typing import Any, ClassVar, NamedTuple

from . import _native


class Counts(NamedTuple):
    alloc: int
    free: int
    mi_alloc: int
    mi_free: int


class Rtsys:
    """Every call waits for the whole context, as upstream's queries do, so `stream` is unused."""

    _known: ClassVar[set[int]] = set()

    def _enter(self) -> bool:
        """Makes the library's context current, and says whether its settings ask for stats."""
        from numba import cuda

        cuda.current_context()
        return bool(cuda.config.CUDA_NRT_STATS)

    def heap(self) -> _native.Heap:
        wants_stats = self._enter()
        heap = _native.heap()
        if heap.id not in self._known:
            if wants_stats:
                heap.set_stats(True)
            self._known.add(heap.id)
        return heap

    def close(self) -> None:
        """The heap goes when its context is reset, and kernels may use it until then."""

    def ensure_initialized(self, stream: Any = None) -> None:
        self.heap()

    allocate = ensure_allocated = ensure_initialized

    def initialize(self, stream: Any = None) -> None:
        self.heap().reset_stats()
        if self._enter():
            self.memsys_enable_stats()

    def set_memsys_to_module(self, module: Any, stream: Any = None) -> None:
        """A module that is linked with memsys was bound when it was loaded."""

    def memsys_enable_stats(self, stream: Any = None) -> None:
        self.heap().set_stats(True)

    def memsys_disable_stats(self, stream: Any = None) -> None:
        self.heap().set_stats(False)

    def memsys_stats_enabled(self, stream: Any = None) -> bool:
        return self.heap().stats_enabled()

    def get_allocation_stats(self, stream: Any = None) -> Counts:
        stats = self.heap().stats()
        return Counts(stats.alloc, stats.free, stats.mi_alloc, stats.mi_free)

    def memsys_get_stats_alloc(self, stream: Any = None) -> int:
        return self.get_allocation_stats().alloc

    def memsys_get_stats_free(self, stream: Any = None) -> int:
        return self.get_allocation_stats().free

    def memsys_get_stats_mi_alloc(self, stream: Any = None) -> int:
        return self.get_allocation_stats().mi_alloc

    def memsys_get_stats_mi_free(self, stream: Any = None) -> int:
        return self.get_allocation_stats().mi_free

    def print_memsys(self, stream: Any = None) -> None:
        heap = self.heap()
        if heap.stats_enabled():
            heap.print_stats()
        else:
            print("memsys: stats are disabled")
