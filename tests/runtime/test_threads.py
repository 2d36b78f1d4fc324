"""Python threads, fork, OpenMP's settings and leaks."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Thread

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import pyblasdnn as pb
from support import HAS_ONEDNN, IS_FREE_THREADED, ROOT, blas_threads, script, threads
from system import PEAK_BYTES, forks, on_linux
from workload import check_everything

WORKLOAD = f"import sys; sys.path.insert(0, {str(ROOT / 'tests')!r}); from workload import *"


def test_sixteen_threads_at_once_leave_the_blas_as_they_found_it():
    def patched_and_not(seed):
        with pb.patch():
            check_everything(seed)
        check_everything(seed)

    before = blas_threads()
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(patched_and_not, range(32)))
    assert blas_threads() == before


@pytest.mark.skipif(not IS_FREE_THREADED, reason="needs a free-threaded Python")
def test_importing_us_leaves_the_gil_off():
    code = (
        "import pyblasdnn.blas, pyblasdnn.cython_api, pyblasdnn.nn, "
        "pyblasdnn.numpy, sys; pb.patch()"
    )
    assert script(f"{code}; print(sys._is_gil_enabled())").strip() == "False"


def test_large_calls_release_the_gil():
    a, events = np.ones((1200, 1200)), []

    def multiply_until_interrupted():
        for _ in range(100):  # a busy machine may not run the other thread during the first
            if not events:
                pb.gemm(a, a)
        events.append("done")

    worker = Thread(target=multiply_until_interrupted)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # so that only a release of the GIL lets this thread go on
    try:
        worker.start()
        events.append("ran meanwhile")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert events == ["ran meanwhile", "done"]


def test_threadpoolctl_applies_until_set_num_threads_does():
    with threadpool_limits(1):
        assert pb.get_num_threads() == 1
        with threads(3), ThreadPoolExecutor(1) as pool:
            assert pb.get_num_threads() == pool.submit(pb.get_num_threads).result() == 3
            check_everything()
        assert {pool["num_threads"] for pool in threadpool_info()} == {1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("environment", "asked", "expected"),
    [
        ({"OMP_NUM_THREADS": "3"}, None, 3),
        ({"OMP_THREAD_LIMIT": "2"}, 8, 2),
        ({"OMP_THREAD_LIMIT": "1", "OMP_NUM_THREADS": "4"}, None, 1),
        ({"OMP_DYNAMIC": "true"}, 16, 16),
        ({"OMP_MAX_ACTIVE_LEVELS": "0"}, 4, 1),
        ({"OMP_WAIT_POLICY": "passive"}, 300, 300),
    ],
)
def test_openmp_settings(environment, asked, expected):
    code = f"""
        if {asked}: pb.set_num_threads({asked})
        with without_thresholds("min_parallel"):
            check_everything()
        print(pb.get_num_threads())
    """
    assert int(script(code, first=WORKLOAD, **environment)) == expected


@pytest.mark.slow
@on_linux("/proc")
def test_one_thread_starts_no_workers_and_the_environment_is_left_alone():
    code = """
        check_everything()
        print(len(os.listdir("/proc/self/task")), os.environ == before)
    """
    first = f"import os; before = dict(os.environ); {WORKLOAD}"
    assert script(code, first=first, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1").split() == [
        "1",
        "True",
    ]


@pytest.mark.slow
@on_linux("/proc")
def test_workers_end_before_any_librarys_fork_handler_takes_its_locks():
    code = """
        import ctypes, os
        counts = []
        count_threads = ctypes.CFUNCTYPE(None)(
            lambda: counts.append(len(os.listdir("/proc/self/task")))
        )
        os.register_at_fork(after_in_child=lambda: os._exit(0))
        getattr(ctypes.CDLL(None), "__register_atfork")(count_threads, None, None, None)
        os.fork()
        pb.set_num_threads(9)
        pb.gemm(np.ones((600, 600)), np.ones((600, 600)))
        assert len(os.listdir("/proc/self/task")) >= 9
        os.fork()
        print(counts[1] <= counts[0] + 2)  # a joined thread may be listed a moment longer
    """
    assert script(code) == "True\n"


@forks
def test_fork_after_use_and_during_it():
    code = """
        import multiprocessing, os, threading
        pb.set_num_threads(3)
        pb.patch()
        check_everything()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.map(check_everything, range(4))
        stop, a = threading.Event(), np.ones((300, 300), "f4")
        def keep_busy():
            while not stop.is_set():
                for backend in PRODUCT_BACKENDS:
                    pb.gemm(a, a, backend=backend)
        busy = [threading.Thread(target=keep_busy) for _ in range(2)]
        for thread in busy: thread.start()
        for _ in range(10):
            if (child := os.fork()) == 0:
                with pb.patch(): check_everything()
                os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
        stop.set()
        check_everything()
        print("ok")
    """
    assert script(code, first=WORKLOAD) == "ok\n"


GROWTH = """
    import threading
    def peak_mb(): return peak_bytes() / 2**20
    for step in range({warm}): {work}
    before = peak_mb()
    for step in range({warm}, {total}): {work}
    print(peak_mb() - before)
"""
ONEDNN_IF_ANY = "onednn" if HAS_ONEDNN else "auto"


@pytest.mark.slow
@pytest.mark.measures_memory
@pytest.mark.parametrize(
    ("work", "warm", "total"),
    [
        ("t = threading.Thread(target=check_everything); t.start(); t.join()", 30, 150),
        ("small_calls()", 1000, 11_000),
        (
            # No shape comes twice, and the later ones are no larger.
            "x = np.ones((step % 151 + 1, step % 134 + 1), 'f4'); pb.gemm(x, "
            "x.T); pb.nn.softmax(x);"
            f"pb.concat([x, x], backend={ONEDNN_IF_ANY!r}); pb.sum([x, x], "
            f"backend={ONEDNN_IF_ANY!r})",
            6000,
            20_000,
        ),
    ],
    ids=["threads_that_come_and_go", "over_100000_calls", "20000_shapes"],
)
def test_memory_levels_off(work, warm, total):
    code = GROWTH.format(work=work, warm=warm, total=total)
    assert float(script(code, first=f"{PEAK_BYTES}\n{WORKLOAD}")) < 8


def test_reference_counts_stay_put():
    x, layer = np.ones((4, 4), "f4"), pb.nn.Linear(np.eye(4))

    def refused():
        with suppress(ValueError):
            pb.gemv(x, x)

    calls = [
        lambda: pb.gemm(x, x),
        lambda: pb.batched_gemm([x], [x], out=[x.copy()]),
        lambda: pb.sum([x, x]),
        lambda: pb.concat([x, x]),
        lambda: pb.split(x, 2),
        lambda: pb.transpose(x),
        lambda: layer(x),
        lambda: pb.colwise_sum(x),
        lambda: pb.matmul(x, x),
        lambda: pb.numpy.sum(x),
        lambda: pb.nn.gelu(x),
        lambda: pb.blas.sgemm(1, x, x),
        refused,
    ]
    counts = []
    for _ in range(2):
        for call in calls * 4000:
            call()
        gc.collect()
        counts.append((sys.getrefcount(x), sys.getrefcount(x.dtype)))
    assert counts[0] == counts[1]
