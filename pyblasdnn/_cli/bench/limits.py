"""What this machine can do at best: its multiply-add peak, a threaded read and a threaded copy."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

import numpy as np

import pyblasdnn
from pyblasdnn._backends.native.kernels import multiply_add
from pyblasdnn._cli.bench.operations import Operation
from pyblasdnn._cli.bench.timing import seconds_per_call

# A call that moves less than this is all overhead, and has no limit to speak of.
LEAST_LIMITED_BYTES = 1 << 16


def peak_madds_per_second() -> float:
    """Measure the float32 peak with every thread busy. It moves with the clock and the load."""
    threads, rates = pyblasdnn.get_num_threads(), []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(5):
            started = perf_counter()
            done = sum(pool.map(multiply_add, [4_000_000] * threads))
            rates.append(done / (perf_counter() - started))
    return max(rates)


def _best_seconds(call: Callable[[], object]) -> float:
    return min(seconds_per_call(call, budget=0.01) for _ in range(3))


def memory_seconds(traffic: int, written: int) -> float:
    """Measure the least time for this much traffic.
    Bytes that are written go at a copy's rate, with as many that are read. The rest go at a read's.
    """
    rows = np.ones((2, max(1, traffic // 8 // 1024), 1024), np.float32)
    sums = np.zeros(2 * rows.shape[1], np.float32)
    copied = min(1, 2 * written / traffic)
    read = _best_seconds(lambda: pyblasdnn.rowwise_sum(rows.reshape(-1, 1024), out=sums))
    copy = _best_seconds(lambda: pyblasdnn.concat([rows[0]], out=rows[1])) if copied else 0
    return copied * copy + (1 - copied) * read


def least_seconds(operation: Operation, peak: float) -> float:
    """Return the time that arithmetic or memory sets as an operation's limit, or 0 for none."""
    if operation.traffic < LEAST_LIMITED_BYTES:
        return (
            operation.float32_madds / peak if operation.float32_madds > LEAST_LIMITED_BYTES else 0
        )
    return max(
        operation.float32_madds / peak,
        memory_seconds(int(operation.traffic), int(operation.written)),
    )
