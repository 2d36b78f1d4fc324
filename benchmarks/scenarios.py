"""Costs that only show among other calls: rival thread pools, idle pauses, new shapes, delegation.

Each function runs in a fresh process, and returns rows of (what, figure, target).
"""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from statistics import geometric_mean, median
from time import perf_counter, process_time, sleep
from timeit import Timer
from typing import Any

import numpy as np
from scipy.linalg import blas as scipy_blas

import pyblasdnn.blas
import pyblasdnn.numpy

Rows = list[tuple[str, float, str]]
POOLS_ASLEEP_SECONDS = 0.2


def _mean_seconds(call: Callable[[], object], calls: int = 200) -> float:
    """A mean, since a median would hide stalls."""
    sleep(POOLS_ASLEEP_SECONDS)
    call()
    started = perf_counter()
    for _ in range(calls):
        call()
    return (perf_counter() - started) / calls


def _our_calls() -> dict[str, Callable[[], object]]:
    single, double, square = (
        np.ones((256, 256), "f4"),
        np.ones((256, 256)),
        np.ones((512, 512), "f4"),
    )
    return {
        "float32 gemm": partial(pyblasdnn.gemm, single, single, out=single.copy()),
        "float64 gemm on BLAS": partial(
            pyblasdnn.gemm, double, double, out=double.copy(), backend="blas"
        ),
        "transpose": partial(pyblasdnn.transpose, square, out=square.copy()),
    }


def thread_pools() -> Rows:
    a = np.ones((256, 256), "f4")
    theirs = partial(np.matmul, a, a, a.copy())
    rows = []
    for name, ours in _our_calls().items():
        apart = _mean_seconds(theirs) + _mean_seconds(ours)
        together = _mean_seconds(lambda ours=ours: (theirs(), ours()))  # type: ignore[misc]
        rows.append((f"{name} alternating with np.matmul, times apart", together / apart, "<= 2.5"))
    return rows


def idle_pause() -> Rows:
    rows = []
    for name, ours in _our_calls().items():
        warm, cold = _mean_seconds(ours), []
        for _ in range(9):
            sleep(0.02)
            started = perf_counter()
            ours()
            cold.append(perf_counter() - started)
        rows.append((f"{name} after a 20 ms pause, ms extra", 1e3 * (median(cold) - warm), "<= 1"))
    return rows


def _seconds_with_gaps(call: Callable[[], object], gap: float, threads: int) -> float:
    """The caller computes between calls, as a program does."""
    pyblasdnn.set_num_threads(threads)
    spent = []
    for _ in range(30):
        resume = perf_counter() + gap
        while (started := perf_counter()) < resume:
            pass
        call()
        spent.append(perf_counter() - started)
    return sum(spent[3:])


def gaps() -> Rows:
    """Calls of 0.1 to 0.5 ms on one thread."""
    threads = pyblasdnn.get_num_threads()
    if threads == 1:
        return []
    square, stack, wide = (
        np.ones((192, 192), "f4"),
        np.ones((20_000, 4, 4), "f4"),
        np.ones((600, 600), "f4"),
    )
    calls: dict[str, Callable[[], object]] = {
        "gemm": partial(pyblasdnn.gemm, square, square, out=square.copy()),
        "stack": partial(pyblasdnn.batched_gemm, stack, stack, out=stack.copy()),
        "sum": partial(pyblasdnn.sum, [wide, wide.copy()], out=wide.copy()),
        "transpose": partial(pyblasdnn.transpose, wide, out=wide.copy()),
    }
    sleep(POOLS_ASLEEP_SECONDS)
    rows = []
    for name, call in calls.items():
        for gap in (0.0003, 0.002):
            gain = median(
                _seconds_with_gaps(call, gap, 1) / _seconds_with_gaps(call, gap, threads)
                for _ in range(7)
            )
            rows.append((f"{name} with gaps of {1e3 * gap:g} ms, times one thread", gain, ">= 1"))
    mean = geometric_mean(gain for _, gain, _ in rows)
    sleep(0.05)
    before = process_time()
    sleep(0.3)
    idle = 1e3 * (process_time() - before)
    return [
        *rows,
        ("the geometric mean with gaps", mean, ">= 1.3"),
        ("idle from 50 to 350 ms, ms of CPU", idle, "<= 1"),
    ]


def new_shapes() -> Rows:
    rng, store = np.random.default_rng(0), np.ones(300 * 300, "f4")
    contests: dict[str, tuple[Any, Any]] = {
        "gemm": (np.matmul, pyblasdnn.gemm),
        "concat": (
            lambda a, _: np.concatenate([a, a], 1),
            lambda a, _: pyblasdnn.concat([a, a], 1),
        ),
        "sum": (lambda a, _: a + a + a, lambda a, _: pyblasdnn.sum([a, a, a])),
        "transpose": (lambda a, _: a.T.copy(), lambda a, _: pyblasdnn.transpose(a)),
    }

    def one_pass(function: Any, pairs: list[Any]) -> float:
        stream = iter(pairs)
        return _mean_seconds(lambda: function(*next(stream)), len(pairs) - 1)

    def one_round(theirs: Any, ours: Any) -> float:
        sides = rng.integers(2, 300, (500, 3))
        pairs = [(store[: m * k].reshape(m, k), store[: k * n].reshape(k, n)) for m, k, n in sides]
        return one_pass(theirs, pairs) / one_pass(ours, pairs)

    return [
        (
            f"{name} on never-seen shapes, times NumPy's speed",
            median(one_round(*contest) for _ in range(5)),
            ">= 0.9",
        )
        for name, contest in contests.items()
    ]


def delegation() -> Rows:
    names = {"i": np.ones((2, 2), "i1"), "x": np.ones(4), "y": np.ones(4, "f4")}
    contests = {
        "matmul(i, i)": (np, pyblasdnn.numpy),
        "dot(x, y)": (np, pyblasdnn.numpy),
        "concatenate((x, y))": (np, pyblasdnn.numpy),
        "ascontiguousarray(x)": (np, pyblasdnn.numpy),
        "sum(x, axis=0)": (np, pyblasdnn.numpy),
        "daxpy(y, x)": (scipy_blas, pyblasdnn.blas),
    }

    return [
        (f"delegated {call}, us extra", _extra_seconds(call, names, *modules) * 1e6, "<= 0.15")
        for call, modules in contests.items()
    ]


def _extra_seconds(call: str, names: dict[str, Any], theirs: object, ours: object) -> float:
    """The median difference over many short turns, since it is smaller than the machine's changes
    of speed.
    """
    original, delegated = (Timer(call, globals=vars(module) | names) for module in (theirs, ours))
    differences = []
    for _ in range(200):
        before = min(original.repeat(3, 50))
        with pyblasdnn.patch(skip=["pools"]) if ours is theirs else nullcontext():
            differences.append(min(delegated.repeat(3, 50)) - before)
    return median(differences) / 50


def declining() -> Rows:
    names = {"x": np.ones((4, 4)), "v": np.ones(4), "large": np.ones((300, 300))}
    names["halves"] = np.ones(4, "f2")
    calls = (
        "halves + halves",
        "exp(2.0)",
        "dot(x, 2.0)",
        "x.T.sum(0)",
        "x.T.copy()",
        "large.reshape(-1)",
        "asarray(large)",
        "concatenate((v, v))",
        "einsum('ij,j', x, v)",
        "x.astype('f4')",
        "empty(100)",
    )
    return [
        (f"{call} under patch(), ns extra", _extra_seconds(call, names, np, np) * 1e9, "<= 30")
        for call in calls
    ]


SCENARIOS = (thread_pools, idle_pause, gaps, new_shapes, delegation, declining)
