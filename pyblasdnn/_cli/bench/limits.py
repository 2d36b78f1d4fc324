"""What this machine can do at best: its multiply-add peak, and a threaded copy."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from time import perf_counter

import numpy as np

import pyblasdnn
from pyblasdnn._backends.native.kernels import multiply_add
from pyblasdnn._cli.bench.operations import Operation
from pyblasdnn._cli.bench.timing import seconds_per_call


def peak_madds_per_second() -> float:
    """In float32, with every thread busy. It moves with the machine's clock and load."""
    threads, rates = pyblasdnn.get_num_threads(), []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(5):
            started = perf_counter()
            done = sum(pool.map(multiply_add, [4_000_000] * threads))
            rates.append(done / (perf_counter() - started))
    return max(rates)


@cache
def copy_seconds(traffic: int) -> float:
    source = np.ones(max(1, traffic // 2), np.uint8)
    target = np.zeros_like(source)
    return seconds_per_call(lambda: pyblasdnn.concat([source], out=target), budget=0.02)


def least_seconds(operation: Operation, peak: float) -> float:
    return max(operation.float32_madds / peak, copy_seconds(int(operation.traffic)))
