"""Other processes, on Linux and macOS.

`subprocess` and `signal` are imported where they are used, so that `pyblasdnn run` starts sooner.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen
    from typing import Any, NoReturn


def is_executable(path: str) -> bool:
    """Whether the system can start this file as a program."""
    return os.access(path, os.X_OK)


def become(command: list[str], environment: dict[str, str]) -> "NoReturn":
    """Replace this process by a command."""
    os.execve(command[0], command, environment)


def run_in_our_place(command: list[str], environment: dict[str, str]) -> int:
    """Run a command as if it were this process, and return its status as a shell would."""
    import signal
    from subprocess import Popen

    child = Popen(command, env=environment, close_fds=False)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to the program too
    for passed_on in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(passed_on, lambda number, _: child.send_signal(number))
    status = child.wait()
    return 128 - status if status < 0 else status


def run_and_measure(command: list[str], **options: "Any") -> tuple[int, float, int]:
    """Run a command with Popen's options. Return its status, CPU seconds and peak bytes.

    Its own processes count too. A figure that the system does not tell is 0.
    """
    from subprocess import Popen

    with Popen(command, **options) as child:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return child.returncode, usage.ru_utime + usage.ru_stime, peak_bytes


def start_python(arguments: list[str], environment: dict[str, str]) -> "Popen[str]":
    """Start this Python so that it can be paused, with pipes of text to and from it."""
    from subprocess import PIPE, Popen

    return Popen([sys.executable, *arguments], stdin=PIPE, stdout=PIPE, text=True, env=environment)


def pause(child: "Popen[str]") -> None:
    """Stop all the threads of a process."""
    from signal import SIGSTOP

    child.send_signal(SIGSTOP)


def resume(child: "Popen[str]") -> None:
    """Let a process go on, if it is paused."""
    from signal import SIGCONT

    child.send_signal(SIGCONT)
