"""Patches NumPy as soon as a program under `pyblasdnn run` has imported it.

Any Python that the program starts runs this, whatever its version or packages. So its annotations are comments, and
it does nothing where pyblasdnn is not installed.
"""

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable  # noqa: F401
    from importlib.machinery import ModuleSpec  # noqa: F401
    from types import ModuleType  # noqa: F401


def _find(name, skipped=None):  # type: (str, object) -> ModuleSpec | None
    for finder in sys.meta_path:
        spec = finder.find_spec(name, None) if finder is not skipped and hasattr(finder, "find_spec") else None
        if spec:
            return spec
    return None


class _PatchOnImport:
    def __init__(self, package, report_since):  # type: (ModuleSpec, float | None) -> None
        self.package = package
        self.report_since = report_since
        self.parts = [part for part in os.environ["PYBLASDNN_PARTS"].split(",") if part]
        self.pid = os.getpid()

    def find_spec(self, fullname, path=None, target=None):  # type: (str, object, object) -> ModuleSpec | None
        if fullname == "pyblasdnn":
            return self.package  # found before the program's folder, which may be our source tree, joined the path
        spec = _find(fullname, self) if fullname == "numpy" else None
        if spec and spec.loader:
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: self.load_and_patch(load, module)  # type: ignore[method-assign]
        return spec

    def invalidate_caches(self):  # type: () -> None
        """It has none."""

    def load_and_patch(self, load, module):  # type: (Callable[[ModuleType], None], ModuleType) -> None
        if module.__name__ != "numpy" or self not in sys.meta_path:
            return load(module)
        if "pools" in self.parts and "OPENBLAS_THREAD_TIMEOUT" not in os.environ:
            # What blas_pools.pyx sets, but before NumPy's OpenBLAS loads: a recent one cannot be told later.
            os.putenv("OPENBLAS_THREAD_TIMEOUT", "18")
        load(module)
        try:
            from pyblasdnn._dropins.patching import patch
        except ImportError as error:
            sys.stderr.write("pyblasdnn: running without the patch: " + str(error) + "\n")
            return None
        finally:
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
        patch(only=self.parts)
        if self.report_since is not None and os.getpid() == self.pid:
            from pyblasdnn._cli.report import report_at_exit

            report_at_exit(self.report_since)

    def report_if_unused(self):  # type: () -> None
        if "numpy" not in sys.modules and os.getpid() == self.pid:
            sys.stderr.write("pyblasdnn report: this process never imported NumPy\n")


def _start():  # type: () -> None
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    reports = os.environ.pop("PYBLASDNN_REPORT", None)  # children do not
    package = _find("pyblasdnn")
    if package and package.origin and "PYBLASDNN_PARTS" in os.environ:
        finder = _PatchOnImport(package, time.perf_counter() if reports else None)
        sys.meta_path.insert(0, finder)
        if reports:
            import atexit

            atexit.register(finder.report_if_unused)
        if "numpy" in sys.modules:  # a .pth file imported it
            finder.load_and_patch(lambda module: None, sys.modules["numpy"])

    # The sitecustomize that this one hides.
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # type: ignore[import-not-found]  # noqa: F401
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


_start()
