"""Starts, measures and pauses other processes. posix/processes.py describes each function."""

import sys

if sys.platform == "win32":
    from pyblasdnn._system.windows.processes import (
        become,
        is_executable,
        pause,
        resume,
        run_and_measure,
        run_in_our_place,
        start_python,
    )
else:
    from pyblasdnn._system.posix.processes import (
        become,
        is_executable,
        pause,
        resume,
        run_and_measure,
        run_in_our_place,
        start_python,
    )

__all__ = [
    "become",
    "is_executable",
    "pause",
    "resume",
    "run_and_measure",
    "run_in_our_place",
    "start_python",
]
