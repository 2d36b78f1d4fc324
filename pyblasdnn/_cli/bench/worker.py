"""One library's process: it sets a case up, checks its result and times it."""

import sys
from functools import cached_property
from importlib import import_module
from statistics import median
from time import perf_counter
from typing import Any

import ml_dtypes
import numpy as np

import pyblasdnn.nn
from pyblasdnn._cli.bench import limits
from pyblasdnn._cli.bench.families import FAMILIES
from pyblasdnn._cli.bench.operations import Names, Operation
from pyblasdnn._cli.bench.timing import seconds_per_call
from pyblasdnn._system.machine import growth_of_peak

MODULES = {
    "ours": "pyblasdnn._public",
    "numpy": "numpy",
    "scipy": "scipy.linalg.blas",
    "torch": "torch",
}
# A peer that needs this long for one call has lost, and is not timed again.
HOPELESS_SECONDS = 0.5
SCALING_ROUNDS = 3


def _as_tensor(value: Any) -> Any:
    torch = sys.modules["torch"]
    if isinstance(value, list):
        return [_as_tensor(item) for item in value]
    if value.dtype == ml_dtypes.bfloat16:
        return torch.from_numpy(value.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(value)


def _as_array(value: Any) -> Any:
    return value if isinstance(value, np.ndarray) else value.double().numpy()


class Prepared:
    """A case's inputs in one library's hands."""

    def __init__(self, operation: Operation, library: str) -> None:
        self.operation, self.statements = operation, operation.statements[library]
        self.arrays = given = operation.inputs()
        if library == "torch":
            given = {name: _as_tensor(value) for name, value in given.items()}
        self.names: Names = (
            {"nn": pyblasdnn.nn}
            | vars(import_module(MODULES.get(library, MODULES["ours"])))
            | given
        )
        exec(operation.setup.get(library, ""), self.names)
        self.first_call = min(map(self.check, self.statements))

    def check(self, statement: str) -> float:
        in_place = "out" in self.arrays
        started = perf_counter()
        result = (exec if in_place else eval)(statement, self.names)
        seconds = perf_counter() - started
        result = self.arrays["out"] if in_place else _as_array(result)
        if not self.operation.is_right(self.arrays, result):
            raise AssertionError(f"wrong result: {statement} on {self.operation.label}")
        return seconds

    def seconds(self) -> float:
        if self.first_call > HOPELESS_SECONDS:
            return self.first_call
        return min(seconds_per_call(statement, self.names) for statement in self.statements)

    @cached_property
    def peak(self) -> float:
        return limits.peak_madds_per_second()

    def details(self) -> dict[str, Any]:
        with pyblasdnn.trace() as calls:
            exec(self.statements[0], self.names)
        kernel = f"{calls[-1].backend} {calls[-1].kernel}"
        return {
            "kernel": kernel,
            "peak": self.peak,
            "limit_seconds": limits.least_seconds(self.operation, self.peak),
        }

    def extra_bytes(self) -> int | None:
        """The growth of peak resident memory in one call."""
        return growth_of_peak(lambda: exec(self.statements[0], self.names))

    def one_thread_seconds(self) -> float:
        threads = pyblasdnn.get_num_threads()
        pyblasdnn.set_num_threads(1)
        seconds = self.seconds()
        pyblasdnn.set_num_threads(threads)
        return seconds

    def scaling(self) -> dict[str, Any]:
        """Each time is over the usual one in the same round."""
        assert self.operation.larger
        operation = self.operation.larger()
        larger = Prepared(operation, "ours")
        turns = [
            (self.one_thread_seconds(), self.seconds(), larger.seconds())
            for _ in range(SCALING_ROUNDS)
        ]
        return {
            "one_thread_time": median(alone / usual for alone, usual, _ in turns),
            "larger_time": median(large / usual for _, usual, large in turns),
            "larger_work": (operation.float32_madds or operation.traffic)
            / (self.operation.float32_madds or self.operation.traffic),
            "larger_limit_seconds": limits.least_seconds(operation, self.peak),
            "extra_bytes": larger.extra_bytes(),
        }


class Server:
    """Keeps one case prepared at a time."""

    def __init__(self, library: str) -> None:
        self.library = library
        self.prepared: dict[tuple[int, int], Prepared] = {}

    def __call__(self, family: int, case: int, method: str) -> object:
        if (family, case) not in self.prepared:
            self.prepared.clear()  # free the last case's arrays first
            self.prepared[family, case] = Prepared(FAMILIES[family].cases[case], self.library)
        return getattr(self.prepared[family, case], method)()
