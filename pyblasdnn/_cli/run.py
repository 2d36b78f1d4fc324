"""`pyblasdnn run` becomes the command itself, so a program sees just what it would without us.

Each Python that it starts finds startup/sitecustomize.py, which patches NumPy once it is imported.
"""

import os
import sys

from pyblasdnn._dropins.environment import patching_variables, without_patch
from pyblasdnn._system.processes import become, is_executable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

PYTHON_SUFFIXES = (".py", ".pyc", ".pyw", ".pyz", ".zip")
BATCH_SUFFIXES = (".bat", ".cmd")  # commands in text, with no first line that says so


def _interpreter_options() -> list[str]:
    """Return this Python's own options, less those that would hide the startup module."""
    given, options = iter(sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv)]), []
    for word in given:
        if word in ("-W", "-X", "--check-hash-based-pycs"):
            options += [word, next(given)]
        elif word.startswith(("-W", "-X")):
            options.append(word)
        elif (letters := word.removesuffix("m").replace("E", "").replace("I", "sP")) != "-":
            options.append(letters)
    return options


def _is_inside_a_file(path: str) -> bool:
    """Whether a path goes on through a file, as into a zip file."""
    while not os.path.exists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return os.path.isfile(path)


def _is_for_python(path: str) -> bool:
    """Whether a path is Python's to run: a script, a package, or something in a zip file."""
    if os.path.isdir(path):
        return any(name.startswith("__main__.py") for name in os.listdir(path))
    try:
        with open(path, "rb") as file:
            first_line = file.readline(256)
    except FileNotFoundError:
        return _is_inside_a_file(path)
    except OSError:
        return True  # it may be inside a zip file, and else Python says what is wrong
    if path.endswith(PYTHON_SUFFIXES) or not is_executable(path):
        return True
    if first_line.startswith(b"#!"):
        return b"python" in first_line
    return b"\0" not in first_line and not path.lower().endswith(BATCH_SUFFIXES)


def _command_for(words: list[str]) -> list[str]:
    """Return the command that runs a program. Raise ValueError if there is no such program."""
    if not words or words[0].startswith("-") or _is_for_python(words[0]):
        return [sys.executable, *_interpreter_options(), *words]
    from shutil import which
    from sysconfig import get_path

    # This environment's commands come first, even if it is not activated.
    ours = [os.path.dirname(sys.executable), get_path("scripts")]
    folders = os.pathsep.join([*ours, *os.get_exec_path(), os.curdir])
    found = which(words[0], path=folders)
    if found is None:
        raise ValueError(f"cannot run {words[0]}: no such file or command")
    return [found, *words[1:]]


class Program:
    """A program, and the parts of the patch that it gets.

    Its words are a command, or what would follow `python`.
    """

    def __init__(self, words: list[str], parts: set[str]) -> None:
        self.words = words
        self.parts = parts
        self.command = _command_for(words)
        ignores = sys.flags.ignore_environment
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not (ignores and name.startswith("PYTHON"))
        }

    def plain_environment(self) -> dict[str, str]:
        """Return an environment in which Python is not patched, even if this one is."""
        return without_patch(self._environment)

    def patched_environment(self) -> dict[str, str]:
        """Return the environment that makes Python apply the patch."""
        return self._environment | patching_variables(self._environment, self.parts)


def run(program: Program) -> "NoReturn":
    """Replace this process by the program, under the patch."""
    become(program.command, program.patched_environment())
