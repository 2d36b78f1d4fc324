"""The `pools` part of the patch."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
import scipy.linalg
from threadpoolctl import threadpool_info

import pyblasdnn as pb
from pyblasdnn._dropins.pools import idle_workers
from support import python, script, values
from system import on_linux

needs_openblas = pytest.mark.skipif(
    [pool["internal_api"] for pool in threadpool_info()].count("openblas") != 2
    or os.cpu_count() < 2,
    reason="needs two CPUs, and NumPy and SciPy each with its own OpenBLAS",
)


@contextmanager
def meanwhile(function, count=1):
    """Other threads call the function over and over."""
    stop = threading.Event()

    def repeat():
        while not stop.is_set():
            function()

    with ThreadPoolExecutor(count) as pool:
        running = [pool.submit(repeat) for _ in range(count)]
        try:
            yield
        finally:
            stop.set()
        for each in running:
            each.result()


def test_patching_is_safe_while_other_threads_are_inside_lapack():
    a = values((200, 200), "f8") + 20 * np.eye(200)

    def factorise():
        np.testing.assert_allclose(np.linalg.solve(a, a), np.eye(200), atol=1e-9)
        np.testing.assert_allclose(scipy.linalg.inv(a).dot(a), np.eye(200), atol=1e-9)

    with meanwhile(factorise, 2):
        for _ in range(100):
            with pb.patch():
                time.sleep(0.001)
    with pb.patch():
        factorise()


SPIN_MEASURE = """
import time
def ticks_after(call):
    time.sleep(0.15)  # for workers that started their long spin as they loaded
    call()
    time.sleep(0.02)
    before = time.process_time()
    time.sleep(0.05)
    return time.process_time() - before
"""


@pytest.mark.slow
@needs_openblas
def test_no_pool_spins_on_under_run():
    code = f"""{SPIN_MEASURE}
import numpy as np, scipy.linalg
a = np.eye(600)
print(
    max(map(ticks_after, [lambda: np.linalg.solve(a, a), lambda: scipy.linalg.solve(a + 1, a)]))
    < 0.01
)
"""
    assert python("-m", "pyblasdnn", "run", "-c", code).stdout == "True\n"


@pytest.mark.slow
@needs_openblas
@on_linux("an OpenBLAS whose file lists its timeout")
@pytest.mark.parametrize("first", ["", "import scipy.linalg"])
def test_no_pool_spins_on_under_the_patch(first):
    code = """
        import threading
        threading.Thread(target=lambda: [time.sleep(9) for _ in range(99)], daemon=True).start()
        a = np.eye(600)
        before = pools.idle_timeouts()
        with pb.patch():
            import scipy.linalg
            calls = [
                lambda: np.linalg.solve(a, a), lambda: scipy.linalg.solve(a + 1, a), lambda: a @ a
            ]
            print(max(map(ticks_after, calls)) < 0.01, set(pools.idle_timeouts()))
        print(pools.idle_timeouts()[: len(before)] == before)
    """
    first += f"\nimport {idle_workers.__name__} as pools{SPIN_MEASURE}"
    assert script(code, first=first) == "True {18}\nTrue\n"
