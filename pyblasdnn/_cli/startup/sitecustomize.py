"""Patches NumPy as soon as a program under `pyblasdnn run` has imported it.

Any Python that the program starts runs this, whatever its version or packages. So its annotations
are comments, and it does nothing where pyblasdnn is not installed.
"""

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable  # noqa: F401
    from importlib.machinery import ModuleSpec  # noqa: F401
    from types import ModuleType  # noqa: F401
    from typing import Any  # noqa: F401

_HERE = os.path.dirname(os.path.abspath(__file__))
# Where each audit event that starts a program has its environment.
_ENVIRONMENTS = {"os.exec": 2, "os.posix_spawn": 2, "subprocess.Popen": 3}


def _find(name):  # type: (str) -> ModuleSpec | None
    specs = (
        finder.find_spec(name, None) for finder in sys.meta_path if hasattr(finder, "find_spec")
    )
    return next(filter(None, specs), None)


class _PatchOnImport:
    """Wraps the finder that looks along the path, until NumPy comes.
    `sys.meta_path` so stays as it was.
    """

    def __init__(self, package, report_since):
        # type: (ModuleSpec, float | None) -> None
        self.package = package
        self.report_since = report_since
        self.parts = [part for part in os.environ["PYBLASDNN_PARTS"].split(",") if part]
        self.pid = os.getpid()
        self.main_thread = __import__("_thread").get_ident()
        self.is_waiting = True
        self.finder = sys.modules["_frozen_importlib_external"].PathFinder
        self.original = vars(self.finder)["find_spec"]
        self.wrapper = self.finder.find_spec = classmethod(
            lambda *args, **named: self.find_spec(*args, **named)
        )

    def find_spec(self, finder, fullname, *args, **named):
        # type: (type, str, Any, Any) -> ModuleSpec | None
        if fullname == "pyblasdnn" and self.is_waiting:
            # Found before the program's folder, which may be our source tree, joined the path.
            return self.package
        spec = self.original.__get__(None, finder)(fullname, *args, **named)
        if fullname == "numpy" and self.is_waiting and spec and spec.loader:
            load = spec.loader.exec_module
            spec.loader.exec_module = lambda module: self.load_and_patch(load, module)
        return spec

    def load_and_patch(self, load, module):
        # type: (Callable[[ModuleType], None], ModuleType) -> None
        if module.__name__ != "numpy" or not self.is_waiting:
            return load(module)
        if "pools" in self.parts and "OPENBLAS_THREAD_TIMEOUT" not in os.environ:
            # What pools/idle_workers.pyx sets, but before NumPy's OpenBLAS loads, whose workers
            # spin from the start.
            os.putenv("OPENBLAS_THREAD_TIMEOUT", "18")
        load(module)
        try:
            self.patch()
        except (ImportError, MemoryError) as error:
            sys.stderr.write("pyblasdnn: running without the patch: " + repr(error) + "\n")
        finally:
            self.is_waiting = False
            if vars(self.finder)["find_spec"] is self.wrapper:
                self.finder.find_spec = self.original

    def patch(self):  # type: () -> None
        from pyblasdnn._dropins.patching import patch

        if "PYBLASDNN_VERIFY" in os.environ:
            from pyblasdnn._dropins.verifying.checking import verify_calls

            verify_calls(os.environ["PYBLASDNN_VERIFY"], self.parts)
        patch(only=self.parts)
        if self.report_since is not None and os.getpid() == self.pid:
            from pyblasdnn._cli.report.report import report_at_exit

            report_at_exit(self.report_since, self.main_thread)

    def report_if_unused(self):  # type: () -> None
        if "numpy" not in sys.modules and os.getpid() == self.pid:
            sys.stderr.write("pyblasdnn report: this process never imported NumPy\n")


def _report_if_hidden(event, args):  # type: (str, tuple[Any, ...]) -> None
    """A launcher may start the real program with a sitecustomize of its own, ahead of this one."""
    if event not in _ENVIRONMENTS:
        return
    environment = args[_ENVIRONMENTS[event]] or os.environ
    for folder in os.fsdecode(environment.get("PYTHONPATH", "")).split(os.pathsep):
        if folder == _HERE:
            break
        for name in ("sitecustomize.py", "sitecustomize"):
            if os.path.exists(os.path.join(folder, name)):
                message = (
                    "pyblasdnn report: the sitecustomize in %s hides ours, "
                    "so its program may run unpatched\n"
                )
                sys.stderr.write(message % folder)
                return


def _start():  # type: () -> None
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    reports = os.environ.get("PYBLASDNN_REPORT") == str(os.getpid())  # children do not
    package = _find("pyblasdnn")
    if package and package.origin and "PYBLASDNN_PARTS" in os.environ:
        hook = _PatchOnImport(package, time.perf_counter() if reports else None)
        if reports:
            import atexit

            atexit.register(hook.report_if_unused)
            sys.addaudithook(_report_if_hidden)
        if "numpy" in sys.modules:  # a .pth file imported it
            hook.load_and_patch(lambda module: None, sys.modules["numpy"])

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
