"""Other processes, on Windows. posix/processes.py describes each function.

A command there is often a launcher, which starts the real program: so is a venv's python.exe.
"""

import ctypes
import os
import signal
import sys
from subprocess import PIPE, Popen
from typing import Any, NoReturn

from pyblasdnn._system.windows.jobs import Job  # type: ignore[attr-defined, unused-ignore]

assert sys.platform == "win32"

CREATE_SUSPENDED = 4

_ntdll = ctypes.WinDLL("ntdll")


def _handle_of(child: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(child._handle)


def _start_in(job: Job, command: list[str], **options: Any) -> "Popen[str]":
    """Start a command, which joins the job before it can start any other."""
    child = Popen(command, creationflags=CREATE_SUSPENDED, **options)
    job.add(_handle_of(child))
    resume(child)
    return child


def is_executable(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in (".exe", ".com", ".bat", ".cmd")


def become(command: list[str], environment: dict[str, str]) -> NoReturn:
    """Run a command in our place. `os.execve` would end at once, and lose its status."""
    # A status may have its top bit set, which `sys.exit` takes only as a negative number.
    sys.exit(ctypes.c_int32(run_in_our_place(command, environment)).value)


def run_in_our_place(command: list[str], environment: dict[str, str]) -> int:
    with Job() as job:
        job.end_its_processes_with_ours()
        child = _start_in(job, command, env=environment, close_fds=False)
        for shared in (signal.SIGINT, signal.SIGBREAK):  # the console sends them to the program too
            signal.signal(shared, signal.SIG_IGN)
        return child.wait()


def run_and_measure(command: list[str], **options: Any) -> tuple[int, float, int]:
    with Job() as job, _start_in(job, command, **options) as child:
        return child.wait(), job.cpu_seconds(), job.peak_bytes()


def start_python(arguments: list[str], environment: dict[str, str]) -> "Popen[str]":
    # This is what a venv's launcher would start.
    real_python = vars(sys)["_base_executable"]
    environment = environment | {"__PYVENV_LAUNCHER__": sys.executable}
    return Popen([real_python, *arguments], stdin=PIPE, stdout=PIPE, text=True, env=environment)


def pause(child: "Popen[str]") -> None:
    _ntdll.NtSuspendProcess(_handle_of(child))


def resume(child: "Popen[str]") -> None:
    _ntdll.NtResumeProcess(_handle_of(child))
