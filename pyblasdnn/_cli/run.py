"""`pyblasdnn run` becomes a fresh Python, so a program sees just what Python would give it.

That Python, and each that it starts, finds startup/sitecustomize.py, which patches NumPy once it is
imported.
"""

import os
import sys

STARTUP = os.path.join(os.path.dirname(__file__), "startup")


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


class Program:
    """A program, and the parts of the patch that it gets. `words` would follow `python`."""

    def __init__(self, words: list[str], parts: set[str]) -> None:
        self.words, self.parts = words, parts
        self.command = [sys.executable, *_interpreter_options(), *words]

    def plain_environment(self) -> dict[str, str]:
        """Return the environment that plain Python would see."""
        ignores = sys.flags.ignore_environment
        return {
            name: value
            for name, value in os.environ.items()
            if not (ignores and name.startswith("PYTHON"))
        }

    def patched_environment(self) -> dict[str, str]:
        """Return the environment that makes Python apply the patch."""
        environment = self.plain_environment()
        environment["PYTHONPATH"] = os.pathsep.join(
            filter(None, [STARTUP, environment.get("PYTHONPATH")])
        )
        environment["PYBLASDNN_PARTS"] = ",".join(sorted(self.parts))
        return environment


def run(program: Program, with_report: bool) -> None:
    """Replace this process by the program, under the patch."""
    environment = program.patched_environment()
    if with_report:
        environment["PYBLASDNN_REPORT"] = str(os.getpid())
    os.execve(sys.executable, program.command, environment)
