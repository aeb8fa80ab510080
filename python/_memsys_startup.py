"""Acts on MEMSYS_NUMBA. memsys.pth imports this at start-up, if that is set.

Nothing else is imported until the program imports numba.cuda itself.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType


class InstallAfterImport:
    """Lets the other finders find numba.cuda, and installs memsys once it has run."""

    searching = False

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # numba-cuda's own finder asks every other, this one included.
        if name != "numba.cuda" or self.searching:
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

        def run_and_install(module: ModuleType) -> None:
            run(module)
            from memsys.numba import _install_if_asked

            _install_if_asked()

        spec.loader.exec_module = run_and_install  # type: ignore[method-assign]
        return spec


sys.meta_path.insert(0, InstallAfterImport())
