"""Whole programs, with and without pyblasdnn: the examples, library jobs and mixed loops."""

import runpy
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean, median
from time import perf_counter
from timeit import timeit
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import mixed_loops
import pyblasdnn
from pyblasdnn._cli.bench.processes import Worker, environment, race
from pyblasdnn._cli.bench.timing import seconds_per_call
from pyblasdnn._dropins.parts import PARTS

Rows = Iterator[tuple[str, float, str]]

PATCH_TARGETS = {
    "encoder": 1.5,
    "decoder_step": 1.5,
    "kalman_bank": 1.5,
    "skinning": 3,
    "mlp_training": 0.95,
    "conjugate_gradients": 0.95,
}
MINILM_COSINES = {"float32": 0.99999, "bfloat16": 0.9999, "int8": 0.99}
TURN_SECONDS = 0.15
# Training in float32 amplifies any change of rounding, as between two builds of BLAS.
TOLERANCES = {"sklearn_mlp": 0.05}


class Server:
    """`function(*arguments)` in a file returns the step to time.

    Under the name "patched", it is.
    """

    def __init__(self, name: str, path: str, function: str, *arguments: object) -> None:
        if function == "prepare":
            sys.path.insert(0, str(Path(path).parent))
        self.patch = pyblasdnn.patch() if name == "patched" else None
        self.step = runpy.run_path(path)[function](*arguments)
        self.is_long = False

    def _seconds_without(self, *parts: str) -> float:
        assert self.patch
        found, self.patch = self.patch, pyblasdnn.patch(skip=parts)
        found.undo()
        started = perf_counter()
        self.step()
        return perf_counter() - started

    def _part_ratios(self) -> dict[str, float]:
        """The time with each part alone left off, over the time with all."""
        # Leaving `memory` off empties the cache, which a spare run fills again.
        self._seconds_without()
        whole = self._seconds_without()
        return {part: self._seconds_without(part) / whole for part in PARTS}

    def __call__(self, wanted: str) -> object:
        if wanted == "parts":
            return self._part_ratios()
        if wanted == "seconds":
            # A long step needs no warm-up beyond the one that gave its result.
            return (
                timeit(self.step, number=1)
                if self.is_long
                else seconds_per_call(self.step, budget=TURN_SECONDS)
            )
        if wanted == "peak":
            # Not `ru_maxrss`, which starts from the size of the parent.
            return 1024 * int(
                Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
            )
        started = perf_counter()
        result = np.real(self.step()).astype(np.float64)
        self.is_long = perf_counter() - started > TURN_SECONDS
        return result.reshape(len(result), -1)[:16, :512].tolist()


def _started(
    stack: ExitStack, name: str, path: Path | str, *arguments: object
) -> tuple[Worker, NDArray]:
    worker = stack.enter_context(closing(Worker(__name__, name, str(path), *arguments)))
    return worker, np.array(worker.ask("result"))


class Measured(NamedTuple):
    gain: float  # the time of the plain program over that of the patched one
    parts: dict[str, float]  # what each gives
    peak_bytes: list[int]  # plain, and patched


def _measure(path: Path | str, function: str, rounds: int, with_parts: bool = False) -> Measured:
    with ExitStack() as stack:
        (patched, result), (plain, expected) = (
            _started(stack, name, path, function) for name in ("patched", "plain")
        )
        np.testing.assert_allclose(result, expected, rtol=1e-3, atol=TOLERANCES.get(function, 1e-3))
        # After as many steps on each side, since a job's garbage may grow with each.
        for worker in (plain, patched):
            worker.ask("result")
        peaks = [worker.ask("peak") for worker in (plain, patched)]
        gain = race([patched, plain], rounds, "seconds")[1]["plain"]
        turns = [patched.ask("parts") for _ in range(rounds if with_parts else 0)]
    return Measured(
        gain, {part: median(turn[part] for turn in turns) for part in PARTS if turns}, peaks
    )


def example_rows(directory: Path, rounds: int) -> Rows:
    gains = {
        name: _measure(directory / f"{name}.py", "prepare", rounds).gain for name in PATCH_TARGETS
    }
    for name, target in PATCH_TARGETS.items():
        yield f"{name} under patch(), times faster", gains[name], f">= {target}"
    yield "the examples' geometric mean", geometric_mean(gains.values()), ">= 2"


def mixed_loop_rows(rounds: int) -> Rows:
    gains = {name: _measure(mixed_loops.__file__, name, rounds).gain for name in mixed_loops.NAMES}
    for name, gain in gains.items():
        yield f"{name} under patch(), times faster", gain, ">= 0.9"
    yield "the mixed loops' geometric mean", geometric_mean(gains.values()), ">= 1.15"


def small_call_rows(rounds: int) -> Rows:
    gain = _measure(mixed_loops.__file__, "small_calls", 5 * rounds).gain
    yield "a program of small calls under patch(), times faster", gain, ">= 0.97"


def subscript_rows(rounds: int) -> Rows:
    for name, statement in mixed_loops.SUBSCRIPTS.items():
        with ExitStack() as stack:
            workers = [
                _started(stack, side, mixed_loops.__file__, "subscripts", name)[0]
                for side in ("patched", "plain")
            ]
            seconds, ratios = race(workers, 3 * rounds, "seconds")
        more = seconds["plain"] * (1 / ratios["plain"] - 1) / mixed_loops.SUBSCRIPT_COUNT
        yield f"`{statement}` under patch(), nanoseconds more", 1e9 * more, "<= 10"


def report_rows(rounds: int) -> Rows:
    def seconds(code: str, *options: str) -> float:
        command = [sys.executable, "-P", "-m", "pyblasdnn", "run", *options, "-c", code]
        return float(
            subprocess.run(command, check=True, env=environment(), capture_output=True).stdout
        )

    for job in (
        "mixed_loops.small_calls",
        "field_jobs.stencil_reaction",
        "library_jobs.simdkalman_smoothing",
    ):
        if "simdkalman" not in job or find_spec("simdkalman"):
            code = (
                f"import {job.partition('.')[0]}; from pyblasdnn._cli.bench.timing "
                "import seconds_per_call;"
                f"print(seconds_per_call({job}(), budget=0.5))"
            )
            ratio = median(seconds(code, "--report") / seconds(code) for _ in range(rounds))
            yield f"{job} under `run --report`, times its time under `run`", ratio, "<= 1.1"


def startup_rows(rounds: int) -> Rows:
    def seconds(*launcher: str) -> float:
        started = perf_counter()
        subprocess.run(
            [sys.executable, "-P", *launcher, "-c", "import numpy"], check=True, env=environment()
        )
        return perf_counter() - started

    ratio = median(seconds("-m", "pyblasdnn", "run") / seconds() for _ in range(2 * rounds))
    yield "`pyblasdnn run` on a script that imports NumPy, times Python's time", ratio, "<= 2"


def job_results(group: ModuleType, name: str, rounds: int, with_parts: bool) -> dict[str, object]:
    """In fresh processes, since one large free moves glibc's thresholds, and with them the next
    job's page faults.
    """
    return {"group": group.__name__, "job": name} | _measure(
        str(group.__file__), name, rounds, with_parts
    )._asdict()


def minilm_rows(directory: Path, rounds: int) -> Rows:
    if not all(map(find_spec, ("huggingface_hub", "safetensors", "tokenizers"))):
        return
    peers = {"numpy": 4} | ({"torch": 1.3} if find_spec("torch") else {})
    with ExitStack() as stack:
        forms = {
            form: _started(stack, form, directory / "minilm/embed.py", "prepare", form)
            for form in (*peers, *MINILM_COSINES)
        }
        _, ratios = race([forms[form][0] for form in ("float32", *peers)], rounds, "seconds")
    for peer, target in peers.items():
        yield f"MiniLM float32, times faster than {peer}", ratios[peer], f">= {target}"
    for form, cosine in MINILM_COSINES.items():
        least = (forms[form][1] * forms["numpy"][1]).sum(1).min()
        yield f"MiniLM {form}, least cosine to numpy", float(least), f">= {cosine}"


def resnet_rows(directory: Path, rounds: int) -> Rows:
    if not all(map(find_spec, ("huggingface_hub", "safetensors", "PIL", "torch"))):
        return
    for batch, target in ((1, 1.2), (16, 0.97)):
        with ExitStack() as stack:
            (ours, logits), (torch, expected) = (
                _started(stack, form, directory / "resnet/classify.py", "prepare", form, batch)
                for form in ("fused", "torch")
            )
            np.testing.assert_allclose(logits, expected, atol=1e-3)
            gain = race([ours, torch], rounds, "seconds")[1]["torch"]
        yield f"ResNet-18 on a batch of {batch}, times faster than PyTorch", gain, f">= {target}"
