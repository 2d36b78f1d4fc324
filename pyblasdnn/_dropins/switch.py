"""Turns one row's hooks on and off, whenever their modules arrive."""

from functools import partial
from types import ModuleType

from pyblasdnn._dropins.hooks import versions
from pyblasdnn._dropins.hooks.arrivals import ModuleWatch
from pyblasdnn._dropins.hooks.catching import Catcher, Hook
from pyblasdnn._dropins.interceptor import Interceptor, is_main_interpreter
from pyblasdnn._dropins.row import Row


class Switch:
    """Owns one row's hooks, which are made once.

    A row that fails stays off, and never fails an import. The program may raise anywhere in here,
    from a signal handler, so each step can be done again.
    """

    def __init__(self, row: Row) -> None:
        self.row = row
        self.failure: str | None = None
        self.is_on: bool | None = False  # None while it changes
        self._interceptor: Interceptor | None = None
        self._hooks: dict[tuple[Catcher, ModuleType], list[Hook]] = {}
        self._watches = [
            ModuleWatch(each.module, partial(self._arrive, each)) for each in row.catchers()
        ]

    def _interceptor_for(self, package: str) -> Interceptor:
        self._interceptor = self._interceptor or self.row.interceptor(package, self._fail)
        return self._interceptor

    def _suits_version_of(self, package: str) -> bool:
        """Whether the package and NumPy are tested, or this row has passed `pyblasdnn check`."""
        untested = [name for name in ("numpy", package) if not versions.is_tested(name)]
        if not untested:
            return True
        passed = versions.rows_allowed(package)
        if passed is None:
            versions.warn_once_of(untested[0])
        elif self.row.name not in passed:
            self._fail("it has not passed `pyblasdnn check`")
        return self.row.name in (passed or ())

    def _arrive(self, catcher: Catcher, module: ModuleType) -> None:
        """Install the hooks in a module that is now loaded, if we know its version."""
        package = catcher.module.partition(".")[0]
        if self.failure or not is_main_interpreter():
            return
        if not catcher.is_public and not self._suits_version_of(package):
            return
        try:
            # An import that is interrupted, and then tried again, makes another module.
            if (catcher, module) not in self._hooks:
                self._hooks[catcher, module] = list(
                    catcher.hooks_in(module, partial(self._interceptor_for, package))
                )
            for hook in self._hooks[catcher, module]:
                hook.install()
        except (versions.UnexpectedModuleError, ImportError, MemoryError) as error:
            self._fail(repr(error))

    def _fail(self, reason: str) -> None:
        self.failure = reason
        self.turn_off()

    def turn_on(self) -> None:
        """Hook the modules that are loaded, and watch for the others."""
        self.is_on = None
        for watch in self._watches:
            watch.install()
        self.is_on = True

    def turn_off(self) -> None:
        """Remove every hook, and stop watching."""
        self.is_on = None
        for watch in self._watches:
            watch.remove()
        for hooks in list(self._hooks.values()):
            for hook in hooks:
                hook.remove()
        self.is_on = False
