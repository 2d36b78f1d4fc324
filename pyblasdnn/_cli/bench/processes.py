"""Each library runs in its own process, and they take turns."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from pyblasdnn._dropins.environment import without_patch
from pyblasdnn._system.processes import pause, resume, start_python

# With these set, NumPy runs older kernels, and the ratios would flatter us.
UNFAIR_SETTINGS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def environment() -> dict[str, str]:
    """Return the environment of a process that is timed, which patches only if it asks to."""
    plain = without_patch(os.environ)
    return {name: value for name, value in plain.items() if name not in UNFAIR_SETTINGS}


def _arguments(module: str, statement: str, first: str) -> list[str]:
    return ["-P", "-c", f"import {first}, json, {module} as m; {statement}"]


def evaluate(module: str, expression: str, *, first: str = "json") -> Any:
    """Evaluate an expression in a fresh process, which imports `first` before the module."""
    arguments = _arguments(module, f"print(json.dumps(m.{expression}))", first)
    printed = subprocess.check_output([sys.executable, *arguments], env=environment())
    return json.loads(printed.splitlines()[-1])


def serve(answer: Callable[..., object]) -> None:
    """Be a worker, which reads and writes one line of JSON for each question."""
    for line in sys.stdin:
        print(json.dumps(answer(*json.loads(line))), flush=True)


class Worker:
    """A process that answers with `module.Server(name, *arguments)`, and is stopped meanwhile."""

    def __init__(
        self, module: str, name: str, *arguments: object, settings: dict[str, str] | None = None
    ) -> None:
        self.name = name
        statement = f"from {__name__} import serve; serve(m.Server(*{(name, *arguments)!r}))"
        self.process = start_python(
            _arguments(module, statement, "torch" if name == "torch" else "json"),
            environment() | (settings or {}),
        )

    def ask(self, *request: object) -> Any:
        self.send(*request)
        return self.receive()

    def send(self, *request: object) -> None:
        resume(self.process)
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def receive(self) -> Any:
        assert self.process.stdout
        answer = self.process.stdout.readline()
        if not answer:
            raise SystemExit(f"the benchmark's {self.name} process failed")
        # Its idle threads would otherwise spin on while the next library is timed.
        pause(self.process)
        return json.loads(answer)

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()


def race(
    workers: Sequence[Worker], rounds: int, *request: object
) -> tuple[dict[str, float], dict[str, float]]:
    """Time the workers in turns. Return each one's median, and each peer's ratio to the first.

    A shared machine's speed moves by a third within a second, so only neighbouring turns compare.
    """
    turns = [
        {worker.name: worker.ask(*request) for worker in (workers[::-1] if index % 2 else workers)}
        for index in range(rounds)
    ]
    ours, *peers = names = [worker.name for worker in workers]
    seconds = {name: median(turn[name] for turn in turns) for name in names}
    return seconds, {peer: median(turn[peer] / turn[ours] for turn in turns) for peer in peers}
