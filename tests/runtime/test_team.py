"""The team under users' limits and modes, and beside OpenBLAS's pools."""

import os
import platform
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np
import pytest
import scipy.linalg  # noqa: F401  (for its OpenBLAS)
from threadpoolctl import threadpool_info, threadpool_limits

import pyblasdnn as pb
from support import (
    HAS_ONEDNN,
    ROOT,
    blas_threads,
    script,
    threads,
    values,
    without_thresholds,
)
from system import PIN_TO_ONE_CPU, c_library, on_linux

needs_openblas = pytest.mark.skipif(
    [pool["internal_api"] for pool in threadpool_info()].count("openblas") != 2
    or os.cpu_count() < 2,
    reason="needs two CPUs, and NumPy and SciPy each with its own OpenBLAS",
)
BACKENDS = ["auto", "blas", *["onednn"] * HAS_ONEDNN]
UPWARD = {"x86_64": 0x800, "AMD64": 0x200, "aarch64": 0x400000, "arm64": 0x400000}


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


@pytest.mark.parametrize("user_api", [None, "blas"])
def test_a_limit_on_numpys_blas_holds_in_every_thread(user_api):
    before = pb.get_num_threads()
    with ThreadPoolExecutor(1) as pool, threadpool_limits(1, user_api):
        assert pb.get_num_threads() == pool.submit(pb.get_num_threads).result() == 1
    assert pb.get_num_threads() == before


@pytest.mark.slow
@pytest.mark.parametrize("first", ["import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'", ""])
def test_the_environment_and_affinity_hold_in_every_thread(first):
    if sys.platform == "darwin":
        pytest.skip("macOS has neither OpenBLAS nor affinity")
    code = f"""
        import os
        from concurrent.futures import ThreadPoolExecutor
        if {not first}: {PIN_TO_ONE_CPU}
        print(pb.get_num_threads(), ThreadPoolExecutor(1).submit(pb.get_num_threads).result())
    """
    assert script(code, first=first) == "1 1\n"


@needs_openblas
@pytest.mark.parametrize("outlasts_the_calls", [False, True])
def test_scipys_count_comes_back_after_limits_that_cross_our_hold(outlasts_the_calls):
    a, before, ours = np.ones((500, 500)), blas_threads(), pb.get_num_threads()
    for _ in range(8):
        with meanwhile(lambda: pb.gemm(a, a, backend="blas")):
            time.sleep(0.002)
            assert pb.get_num_threads() == ours
            limit = threadpool_limits(1)
            if not outlasts_the_calls:
                limit.restore_original_limits()
        if outlasts_the_calls:
            assert set(blas_threads()) == {1}
            limit.restore_original_limits()
        deadline = time.monotonic() + 5
        while blas_threads() != before and time.monotonic() < deadline:
            pass
        assert blas_threads() == before


def every_kind_of_call(x):
    with pb.patch(skip=["pools"]):
        results = [
            x @ x,
            x[0] @ x,
            x.sum(0),
            x * x,
            np.linalg.inv(x.reshape(-1, 4, 4)),
            pb.nn.softmax(x),
        ]
    results += [pb.gemm(x, x.T, backend=backend) for backend in BACKENDS] + [pb.sum([x, x.T, x])]
    return [result.tobytes() for result in results]


@pytest.mark.skipif(platform.machine() not in UPWARD, reason="knows the modes' numbers")
def test_the_whole_result_follows_the_callers_rounding_mode():
    upward = UPWARD[platform.machine()]
    set_rounding, ones, tiny = (
        c_library().fesetround,
        np.ones(1 << 21, "f4"),
        np.float32(1e-10),
    )
    tinies = np.full_like(ones, tiny)
    with threads(3), pb.patch():
        for mode in (0, upward, 0, upward) * 3:
            set_rounding(mode)
            try:
                results = ones + tiny, pb.sum([ones, tinies])
            finally:
                set_rounding(0)
            assert all(((result > 1) == bool(mode)).all() for result in results)


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")
@pytest.mark.parametrize("modes", [(True, False, True), (False, True, False)])
def test_the_whole_result_follows_the_callers_flush_to_zero(modes):
    code = f"""
        x = np.full((1024, 1024), 1e-20, "f4")
        for flushes in {modes}:
            torch.set_flush_denormal(flushes)
            for backend in {BACKENDS}:
                print(
                    *set(
                        pb.gemm(x[:, :1], x[:1], backend=backend).view("u4").ravel() == 0
                    ) ^ {{flushes}},
                    end="",
                )
    """
    assert script(code, first="import torch") == ""


@pytest.mark.parametrize("count", [1, 2, 3, 8, 64])
def test_the_bits_do_not_depend_on_whether_workers_turn_up(count):
    x, long = values((256, 256), "f4"), np.ones((700, 700))
    with threads(count), without_thresholds("min_parallel", "min_elementwise", "min_linalg"):
        expected = every_kind_of_call(x)
        assert every_kind_of_call(x) == expected
        with meanwhile(
            lambda: pb.gemm(long, long)
        ):  # the team is then mostly busy, and a caller works alone
            assert all(every_kind_of_call(x) == expected for _ in range(3))


@pytest.mark.slow
@on_linux("a limit on threads")
@pytest.mark.parametrize("loads_blas_first", [False, True])
def test_calls_finish_when_no_thread_can_start(loads_blas_first):
    code = f"""
        import os, resource, threading
        a = np.ones((400, 400))
        if {loads_blas_first}: pb.gemm(a[:1], a[:1].T, backend="blas")
        if os.getuid() == 0: os.setuid(54321)  # root is exempt from the limit
        resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))
        try:
            threading.Thread().start()
        except RuntimeError:
            pb.set_num_threads(4)
            with pb.patch():
                results = [a @ a, (a + 0j) @ (a + 0j), pb.gemm(a, a), np.exp(a * 0) * 400]
            if {loads_blas_first}: results.append(pb.gemm(a, a, backend="blas"))
            print(all((result == 400).all() for result in results))
    """
    assert script(code) == "True\n"


@pytest.mark.slow
@pytest.mark.measures_memory
@on_linux("a limit on the address space that /proc can size")
@pytest.mark.parametrize("first", ["", "import scipy.linalg"])
@pytest.mark.parametrize("spare_mb", [3, 20, 60, 400])
def test_calls_finish_or_raise_in_a_tight_address_space(first, spare_mb):
    code = f"""
        import resource
        from pyblasdnn import patch  # the package loads with its first use
        operands = [np.ones((300, 300), dtype) for dtype in ("f4", "f8", "c8", "c16")]
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + ({spare_mb} << 20),) * 2)
        patch()
        for a in operands:
            calls = [lambda: a @ a, lambda: a.T @ a, lambda: a.sum(0)]
            calls += [
                lambda backend=backend: pb.gemm(a, a, backend=backend) for backend in {BACKENDS}
            ]
            for call in calls:
                try:
                    assert (call() == 300).all()
                except (MemoryError, NotImplementedError):
                    pass
        print("ok")
    """
    assert script(code, first=first) == "ok\n"


@pytest.mark.slow
@on_linux("/proc")
@pytest.mark.skipif(not HAS_ONEDNN, reason="this build has no oneDNN")
def test_onednn_runs_on_our_team_and_leaves_openmp_as_it_was():
    code = """
        import ctypes, os
        x = np.ones((600, 600), "f4")
        pb.set_num_threads(3)
        pb.gemm(x, x), pb.transpose(x[:2, :2], backend="onednn")
        openmp = ctypes.CDLL(
            next(line.split()[-1] for line in open("/proc/self/maps") if "dnnl.so" in line)
        )
        before = len(os.listdir("/proc/self/task")), openmp.omp_get_max_threads()
        pb.gemm(x, x, backend="onednn"), pb.sum([x, x], backend="onednn"), pb.transpose(
            x, backend="onednn"
        )
        pb.concat([x, x], 1, backend="onednn")
        print(before == (len(os.listdir("/proc/self/task")), openmp.omp_get_max_threads()))
    """
    assert script(code) == "True\n"


@pytest.mark.slow
@pytest.mark.measures_memory
@on_linux("the thread sanitizer and setarch")
@pytest.mark.parametrize("arguments", [[], ["passive"]])
def test_thread_sanitizer_finds_no_race(tmp_path, arguments):
    runtime, program = ROOT / "pyblasdnn" / "_runtime", tmp_path / "stress"
    sources = [ROOT / "tests" / "team_stress.c", runtime / "pool.c"]
    sources += [runtime.parent / "_system" / "posix" / name for name in ("clocks.c", "threads.c")]
    options = ["-O1", "-g", "-fsanitize=thread", "-D_GNU_SOURCE", f"-I{runtime}", f"-I{ROOT}"]
    subprocess.check_call(["cc", *options, *sources, "-lm", "-o", program])
    # The sanitizer cannot place its shadow under the wide address randomisation of recent kernels.
    done = subprocess.run(
        ["setarch", "-R", program, *arguments], capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "ok\n", "")


@on_linux("/proc")
@pytest.mark.slow
@pytest.mark.parametrize("count", [16, 64])
def test_a_call_wakes_only_the_workers_that_it_repays(count):
    """A thread that slept all through has made no more context switches."""
    code = f"""
        import os, time
        from threading import get_ident
        from pyblasdnn._dropins.python_tasks import on_team

        def switches():
            time.sleep(0.3)
            tasks = set(os.listdir("/proc/self/task")) - {{str(os.getpid())}}
            paths = (f"/proc/self/task/{{task}}/status" for task in tasks)
            return {{path: [line for line in open(path) if "ctxt" in line] for path in paths}}

        def woken(call):
            before = switches()
            call()
            return sum(before[path] != after for path, after in switches().items())

        pb.set_num_threads({count})
        pb.patch(skip=["memory", "pools"])
        small, large = np.ones((300, 200)), np.ones((4000, 4000), "f")
        large + large
        for x in (small, large):
            calls = [
                lambda: x + x,
                lambda: x.sum(1),
                lambda: x[x > 0],
                lambda: x.cumsum(1),
                lambda: np.sort(x),
            ]
            print(max(map(woken, calls)) if x is small else woken(calls[0]))
        tasks = []
        on_team(
            lambda index: (tasks.append((index, get_ident())), time.sleep(0.02)), 3
            * {count}, {count}
        )
        print(
            sorted(index for index, _ in tasks) == list(range(3 * {count})),
            len({{thread for _, thread in tasks}}),
        )
    """
    few, every, ran_once, members = script(code, OPENBLAS_NUM_THREADS="1").split()
    assert 1 <= int(few) <= 7
    assert (int(every), ran_once) == (count - 1, "True")
    assert count // 2 <= int(members) <= count


@pytest.mark.slow
@pytest.mark.skipif(not HAS_ONEDNN, reason="this build has no oneDNN")
def test_onednn_sees_one_thread_and_changes_no_count():
    code = """
        from threadpoolctl import threadpool_info
        x = np.ones((600, 600), "f4")
        pb.set_num_threads(3)
        pb.sum([x, x], backend="onednn")
        print(*{pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"})
    """
    printed = script(code, ONEDNN_VERBOSE="1", OMP_NUM_THREADS="5")
    assert re.findall(r"runtime:OpenMP,nthr:(\d+)", printed) == ["1"]
    assert printed.endswith("\n5\n")
