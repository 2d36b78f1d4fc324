"""Starts the patch in each Python that has this folder on its PYTHONPATH.

That may be any Python, whatever its version or packages. So the annotations are comments, and it
does nothing where pyblasdnn is not installed.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any  # noqa: F401

_HERE = os.path.dirname(os.path.abspath(__file__))
# Where each audit event that starts a program has its environment.
_ENVIRONMENTS = {"os.exec": 2, "os.posix_spawn": 2, "subprocess.Popen": 3}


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


def _start_the_patch():  # type: () -> None
    try:
        startup = __import__("_pyblasdnn_startup")
    except ImportError:
        return
    startup.start()
    if "PYBLASDNN_REPORT" in os.environ:
        sys.addaudithook(_report_if_hidden)


def _run_the_hidden_one():  # type: () -> None
    """Run the sitecustomize that this one hides, if there is one."""
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # type: ignore[import-not-found]  # noqa: F401
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
if "PYBLASDNN_PARTS" in os.environ:
    _start_the_patch()
_run_the_hidden_one()
