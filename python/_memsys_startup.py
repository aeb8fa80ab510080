"""Acts on MEMSYS_NUMBA and MEMSYS_CUDF. memsys.pth imports this at start-up, if one is set.

Nothing else is imported until the program imports numba.cuda, numba_cuda_mlir or cudf itself.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class AfterImport:
    """Lets the other finders find the module `name`, and calls `then` once it has run."""

    def __init__(self, name: str, then: Callable[[], None]) -> None:
        self.name, self.then, self.searching = name, then, False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # numba-cuda's own finder asks every other, this one included.
        if name != self.name or self.searching:
            return None
        self.searching = True
        try:
            specs = (finder.find_spec(name, path, target) for finder in sys.meta_path)
            spec = next(filter(None, specs), None)
        finally:
            self.searching = False
        if spec is None or spec.loader is None:
            return spec
        run = spec.loader.exec_module

        def run_and_call(module: ModuleType) -> None:
            run(module)
            self.then()

        spec.loader.exec_module = run_and_call  # type: ignore[method-assign]
        return spec


def install_after(name: str) -> None:
    def install() -> None:
        from memsys.numba import _install_if_asked

        _install_if_asked(name)

    sys.meta_path.insert(0, AfterImport(name, install))


def install_for_cudf() -> None:
    from memsys.cudf import _install_if_asked

    _install_if_asked()


if os.environ.get("MEMSYS_CUDF"):
    sys.meta_path.insert(0, AfterImport("cudf", install_for_cudf))
if os.environ.get("MEMSYS_NUMBA"):
    install_after("numba.cuda")
    install_after("numba_cuda_mlir")
