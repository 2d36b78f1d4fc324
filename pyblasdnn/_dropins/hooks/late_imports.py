"""Calls back when a module arrives, without importing it."""

import sys
from collections.abc import Callable, Sequence
from types import ModuleType


class ImportWatch:
    """A finder that finds nothing. A package goes on importing after its compiled part, and we look then."""

    def __init__(self, module: str, on_arrival: Callable[[ModuleType], None]) -> None:
        self.module, self.on_arrival, self.has_arrived = module, on_arrival, False

    def _look(self) -> None:
        module = sys.modules.get(self.module)
        if not self.has_arrived and module and not getattr(module.__spec__, "_initializing", False):
            self.has_arrived = True
            self.on_arrival(module)

    def find_spec(self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> None:
        self._look()

    def invalidate_caches(self) -> None:
        """It has none."""

    def install(self) -> None:
        self._look()
        if not self.has_arrived:
            sys.meta_path = [self, *sys.meta_path]

    def remove(self) -> None:
        # A new list, since another thread may be walking the old one.
        if self in sys.meta_path:
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
