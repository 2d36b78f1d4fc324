"""Turns one row's hooks on and off, whenever their modules arrive."""

from functools import partial
from types import ModuleType

from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.hooks.calls import ModuleWatch
from pyblasdnn._dropins.hooks.catching import Catcher, Hook
from pyblasdnn._dropins.interceptor import Interceptor
from pyblasdnn._dropins.row import Row


class Switch:
    """Hooks are made once. A row that fails stays off, and never fails an import."""

    def __init__(self, row: Row) -> None:
        self.row = row
        self.failure: str | None = None
        self._interceptor: Interceptor | None = None
        self._hooks: dict[Catcher, list[Hook]] = {}
        self._watches = [ModuleWatch(each.module, partial(self._arrive, each)) for each in row.catchers()]

    def _interceptor_for(self, package: str) -> Interceptor:
        self._interceptor = self._interceptor or self.row.interceptor(package, self._fail)
        return self._interceptor

    def _arrive(self, catcher: Catcher, module: ModuleType) -> None:
        package = catcher.module.partition(".")[0]
        try:
            if self.failure or not (catcher.is_public or (versions.is_tested("numpy") and versions.is_tested(package))):
                return
            if catcher not in self._hooks:
                self._hooks[catcher] = list(catcher.hooks_in(module, partial(self._interceptor_for, package)))
            for hook in self._hooks[catcher]:
                hook.install()
        except Exception as error:
            self._fail(repr(error))

    def _fail(self, reason: str) -> None:
        self.failure = reason
        self.turn_off()

    def turn_on(self) -> None:
        for watch in self._watches:
            watch.install()

    def turn_off(self) -> None:
        for watch in self._watches:
            watch.remove()
        for hooks in list(self._hooks.values()):
            for hook in hooks:
                hook.remove()
