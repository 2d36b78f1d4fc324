"""`pyblasdnn run` becomes the command itself, so a program sees just what it would without us.

Each Python that it starts finds startup/sitecustomize.py, which patches NumPy once it is imported.
"""

import os
import sys

from pyblasdnn._dropins.environment import patching_variables, without_patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

PYTHON_SUFFIXES = (".py", ".pyc", ".pyw", ".pyz", ".zip")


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


def _is_for_python(path: str) -> bool:
    """Whether a path is Python's to run: a script, a package, or something in a zip file."""
    try:
        with open(path, "rb") as file:
            first_line = file.readline(256)
    except IsADirectoryError:
        return any(name.startswith("__main__.py") for name in os.listdir(path))
    except FileNotFoundError:
        return False
    except OSError:
        return True  # it may be inside a zip file, and else Python says what is wrong
    if path.endswith(PYTHON_SUFFIXES) or not os.access(path, os.X_OK):
        return True
    if first_line.startswith(b"#!"):
        return b"python" in first_line
    return b"\0" not in first_line


def _command_for(words: list[str]) -> list[str]:
    """Return the command that runs a program. Raise ValueError if there is no such program."""
    if not words or words[0].startswith("-") or _is_for_python(words[0]):
        return [sys.executable, *_interpreter_options(), *words]
    from shutil import which

    # This environment's commands come first, even if it is not activated.
    folders = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path(), os.curdir])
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
    os.execve(program.command[0], program.command, program.patched_environment())
