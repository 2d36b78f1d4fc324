"""Patches NumPy as soon as a program has imported it.

Python runs this as it starts, after `pyblasdnn enable` or under `pyblasdnn run`. It lies outside
the package, and imports nothing new, so a program without NumPy pays next to nothing.
"""

import os
import sys
import time
from _thread import get_ident

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_is_started = False


class _PatchOnImport:
    """Wraps the finder that looks along the path, until NumPy comes.

    `sys.meta_path` so stays as it was. `parts` is None for all of them.
    """

    def __init__(self, parts: list[str] | None) -> None:
        self.parts = parts
        self.started = time.perf_counter()
        self.main_thread = get_ident()
        self.is_waiting = True
        # Found before the program's folder, which may be our source tree, joins the path.
        finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
        specs = (finder.find_spec("pyblasdnn", None) for finder in finders)
        self.package = next(filter(None, specs), None)
        self.finder = sys.modules["_frozen_importlib_external"].PathFinder
        self.original = vars(self.finder)["find_spec"]
        self.wrapper = classmethod(lambda *args, **named: self.find_spec(*args, **named))
        self.finder.find_spec = self.wrapper

    def find_spec(self, finder: type, fullname: str, *args: "Any", **named: "Any") -> "Any":
        """Stand in for the finder's own method, and have NumPy's loader call us."""
        if fullname == "pyblasdnn" and self.is_waiting:
            return self.package
        spec: ModuleSpec | None = self.original.__get__(None, finder)(fullname, *args, **named)
        if fullname == "numpy" and self.is_waiting and spec and spec.loader:
            loader: Any = spec.loader
            load = loader.exec_module
            loader.exec_module = lambda module: self.load_and_patch(load, module)
        return spec

    def load_and_patch(self, load: "Callable[[ModuleType], None]", module: "ModuleType") -> None:
        """Run NumPy's module, apply the patch, and give the finder its own method back."""
        if module.__name__ != "numpy" or not self.is_waiting:
            return load(module)
        has_pools = self.parts is None or "pools" in self.parts
        if has_pools and "OPENBLAS_THREAD_TIMEOUT" not in os.environ:
            # What pools/idle_workers.pyx sets, but before NumPy's OpenBLAS loads, whose workers
            # spin from the start.
            os.putenv("OPENBLAS_THREAD_TIMEOUT", "18")
        load(module)
        try:
            self.patch()
        except (ImportError, MemoryError) as error:
            sys.stderr.write(f"pyblasdnn: running without the patch: {error!r}\n")
        finally:
            self.is_waiting = False
            if vars(self.finder)["find_spec"] is self.wrapper:
                self.finder.find_spec = self.original

    def patch(self) -> None:
        """Apply the patch, with the checks and the report that `pyblasdnn run` has asked for."""
        from pyblasdnn._dropins.patching import patch

        if "PYBLASDNN_VERIFY" in os.environ:
            from pyblasdnn._dropins.verifying.checking import start_verifying

            start_verifying(os.environ["PYBLASDNN_VERIFY"], self.parts)
        patch(only=self.parts)
        if "PYBLASDNN_REPORT" in os.environ:
            from pyblasdnn._cli.report.collector import collect_into

            collect_into(os.environ["PYBLASDNN_REPORT"], self.started, self.main_thread)


def start() -> None:
    """Arrange for the patch, with the parts in PYBLASDNN_PARTS if that is set.

    A second call does nothing.
    """
    global _is_started
    if _is_started or os.environ.get("PYBLASDNN") == "0":
        return
    _is_started = True
    parts = None
    if "PYBLASDNN_PARTS" in os.environ:
        parts = [part for part in os.environ["PYBLASDNN_PARTS"].split(",") if part]
    if parts == [] and "PYBLASDNN_REPORT" not in os.environ:
        return
    hook = _PatchOnImport(parts)
    if "numpy" in sys.modules:  # another .pth file imported it
        hook.load_and_patch(lambda _module: None, sys.modules["numpy"])
