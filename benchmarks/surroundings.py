"""Jobs and calls where the second core is not ours: on one thread, in a process pool, and beside a
busy thread.

Each function returns rows of (what, figure, target).
"""

import os
import re
import runpy
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from importlib.util import find_spec
from statistics import geometric_mean, median
from time import perf_counter, process_time

import numpy as np
from numpy.typing import NDArray

import drop_ins
import everyday_jobs
import field_jobs
import library_jobs
import pyblasdnn
from pyblasdnn._cli.bench.processes import Worker, race

Rows = Iterator[tuple[str, float, str]]

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
TURN_SECONDS = 0.3


def all_pairs() -> Callable[[], NDArray]:
    """Gravity between 100 bodies.

    Only the power in each step is large enough for the team, and barely.
    """
    start = np.random.default_rng(0).normal(size=(100, 3))

    def run() -> NDArray:
        position, velocity = start.copy(), np.zeros_like(start)
        for _ in range(200):
            dx, dy, dz = (position[:, axis] - position[:, axis, None] for axis in range(3))
            pull = (dx**2 + dy**2 + dz**2 + 0.01) ** -1.5
            velocity += 1e-4 * np.stack([(gap * pull).sum(1) for gap in (dx, dy, dz)], 1)
            position += 0.01 * velocity
        return position

    return run


def spectral_heat() -> Callable[[], NDArray]:
    """A reaction that diffuses on a periodic 400 x 400 grid.

    Only threads make its transforms faster.
    """
    start = np.random.default_rng(0).uniform(-0.1, 0.1, (400, 400))
    decay = np.exp(-(np.fft.fftfreq(400)[:, None] ** 2) - np.fft.rfftfreq(400) ** 2)

    def run() -> NDArray:
        field = start
        for _ in range(30):
            field = np.fft.irfft2(decay * np.fft.rfft2(field + 0.1 * field * (1 - field * field)))
        return field

    return run


class Server:
    """Repeats a job's step for a turn, and answers with the wall time and the CPU time of one."""

    def __init__(self, name: str, path: str, job: str) -> None:
        if name == "patched":
            pyblasdnn.patch()
        self.step = runpy.run_path(path)[job]()

    def __call__(self, steps: int) -> list[float]:
        wall, cpu = perf_counter(), process_time()
        for _ in range(steps):
            self.step()
        return [(perf_counter() - wall) / steps, (process_time() - cpu) / steps]


def _turn(workers: list[Worker], steps: int) -> NDArray:
    """The workers run at once. Returns their mean wall time and CPU time."""
    for worker in workers:
        worker.send(steps)
    return np.mean([worker.receive() for worker in workers], 0)


def _ratios(
    path: str, job: str, rounds: int, processes: int, settings: dict[str, str]
) -> tuple[float, float]:
    """The gain, and the patched CPU time over the plain one."""
    with ExitStack() as stack:

        def started(name: str) -> Worker:
            return stack.enter_context(
                closing(Worker(__name__, name, path, job, settings=settings))
            )

        plain = [started("plain") for _ in range(processes)]
        patched = [started("patched") for _ in range(processes)]
        _turn(patched, 1)
        steps = 1 + int(TURN_SECONDS / _turn(plain, 1)[0])
        turns = [_turn(plain, steps) / _turn(patched, steps) for _ in range(rounds)]
    return median(wall for wall, _ in turns), 1 / median(cpu for _, cpu in turns)


def _jobs() -> Iterator[tuple[str, str]]:
    yield from ((__file__, job.__name__) for job in (all_pairs, spectral_heat))
    for group in (field_jobs, library_jobs):
        for job, library in group.LIBRARIES.items():
            if find_spec(library):
                yield str(group.__file__), job


def job_rows(pattern: str, rounds: int) -> Rows:
    crowds = {
        "on one thread": (1, ONE_THREAD),
        "with a process on every core": (os.cpu_count() or 1, {}),
    }
    for path, job in _jobs():
        for place, (processes, settings) in crowds.items():
            if re.search(pattern, f"surroundings {job} {place}"):
                yield (
                    f"{job} {place}, times faster",
                    _ratios(path, job, rounds, processes, settings)[0],
                    ">= 0.97",
                )
        if re.search(pattern, f"surroundings {job} CPU time"):
            gain, cpu_time = _ratios(path, job, rounds, 1, {})
            if gain < 1.05:
                yield f"{job}, at a gain of {gain:.2f}, times the CPU time", cpu_time, "<= 1.2"


def everyday_rows(pattern: str, rounds: int) -> Rows:
    """The gains of the everyday jobs, with all the threads and with one."""
    groups = [
        ("small", everyday_jobs.SMALL, "all threads", {}, 1.9),
        ("small", everyday_jobs.SMALL, "one thread", ONE_THREAD, 1.9),
        ("mid-size", everyday_jobs.MID_SIZE, "all threads", {}, 1.8),
        ("mid-size", everyday_jobs.MID_SIZE, "one thread", ONE_THREAD, 0.97),
    ]
    for size, jobs, place, settings, target in groups:
        if not re.search(pattern, f"everyday_jobs {size} {place}"):
            continue
        gains = [_ratios(everyday_jobs.__file__, job, rounds, 1, settings)[0] for job in jobs]
        for job, gain in zip(jobs, gains, strict=True):
            yield f"{job} on {place}, times faster", gain, f">= {min(target, 1.3)}"
        yield f"the {size} jobs' geometric mean on {place}", geometric_mean(gains), f">= {target}"


def busy_thread_rows(pattern: str, rounds: int) -> Rows:
    """The least gain in each family of drop-ins, while another Python thread wants the GIL all the
    time.
    """
    families = [
        family
        for family in drop_ins.FAMILIES
        if re.search(pattern, f"surroundings busy thread {family}")
    ]
    if not families:
        return
    with ExitStack() as stack:
        workers = [
            stack.enter_context(closing(Worker("drop_ins", name))) for name in ("patched", "plain")
        ]
        for family in families:
            gains = {
                race(workers, rounds, family, index, "seconds beside a thread")[1][
                    "plain"
                ]: case.call
                for index, case in enumerate(drop_ins.FAMILIES[family])
            }
            yield (
                f"`{gains[min(gains)]}` beside a busy thread, the least of {family}",
                min(gains),
                ">= 0.9",
            )
