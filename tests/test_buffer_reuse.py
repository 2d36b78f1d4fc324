"""The `memory` part of the patch."""

import resource
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._runtime import buffers
from support import script

MB = 1 << 20
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's counters")


def test_a_freed_buffer_serves_again_in_any_thread_until_undo():
    def address_after_a_free():
        first = np.ones(MB).ctypes.data
        return first == np.empty(MB - 100).ctypes.data and buffers.cached_bytes() >= 8 * MB

    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        handle = pb.patch(only=["memory"])
        assert address_after_a_free()
        assert pool.submit(address_after_a_free).result()
        pool.submit(handle.undo).result()
    assert not address_after_a_free()
    assert buffers.cached_bytes() == 0


def test_arrays_outlive_the_patch_in_both_directions():
    before = np.ones(MB)
    with pb.patch():
        before.resize(2 * MB, refcheck=False)
        assert before.sum() == MB
        del before
        assert not np.zeros(2 * MB).any()
        during = np.ones(MB)
    during.resize(3 * MB, refcheck=False)
    assert during.sum() == MB
    del during
    assert buffers.cached_bytes() == 0


def test_the_cache_goes_back_when_memory_is_short():
    with pb.patch(only=["memory"]):
        np.ones(MB)
        assert buffers.cached_bytes()
        buffers.assume_memory_is_short(True)
        try:
            np.ones(MB // 8)
            assert buffers.cached_bytes() == 0
        finally:
            buffers.assume_memory_is_short(False)


@on_linux
@pytest.mark.measures_memory
@pytest.mark.parametrize("items", [50_000, 10_000_000])
def test_a_steady_loop_takes_no_page_faults(items):
    x, faults = np.ones(items), []
    with pb.patch():
        for _ in range(8):
            y = (x + 1) * (x - 1) + np.sqrt(x[: items // 2]).sum()
            faults.append(resource.getrusage(resource.RUSAGE_SELF).ru_minflt)
    assert y.any()
    assert faults[-1] - faults[3] < 40


PEAK = """
    if {patched}: pb.patch()
    {program}
    print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024)
"""


@on_linux
@pytest.mark.slow
@pytest.mark.measures_memory
@pytest.mark.parametrize(
    "program",
    [
        "for n in range(100, 30_000_000, 600_000): np.ones(n) + 1",
        "for n in np.random.default_rng(0).integers(10_000, 8_000_000, 150): x = np.ones(n)",
        "x = [np.ones(100_000) for _ in range(200)]; del x; y = np.ones(40_000_000)",
        "x = [np.ones(5_000_000) for _ in range(10)]; del x; y = [bytes(range(256)) * 400 for _ in range(4000)]",
        "np.ones(1_000_000); x = [np.zeros(100_000_000) for _ in range(5)]",
    ],
    ids=["growing", "random", "small_then_large", "then_pythons_own", "lazy_zeros"],
)
def test_the_peak_stays_near_the_plain_programs(program):
    np.ones(120 * MB)  # the peak of a large parent, which Linux passes on, must not count as the child's
    plain, patched = (float(script(PEAK.format(patched=patched, program=program))) for patched in (False, True))
    assert patched <= 1.25 * plain + 64


@on_linux
@pytest.mark.slow
@pytest.mark.measures_memory
@pytest.mark.parametrize("allocate", ["np.ones(10 << 20)", "np.zeros(10 << 20)", "pb.transpose(x, out=x)"])
def test_the_cache_goes_back_before_a_memory_error(allocate):
    code = f"""
        import resource
        pb.set_num_threads(1)
        x = np.ones((3200, 3200))
        pb.gemm(x[:99, :99], x[:99, :99].T)
        pb.patch()
        np.ones(15 << 20)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (10 << 20),) * 2)
        print({allocate}.size > 0)
    """
    assert script(code) == "True\n"


@on_linux
@pytest.mark.slow
@pytest.mark.measures_memory
def test_watching_the_cache_reserves_no_heap_of_its_own():
    code = """
        import resource, time
        from pyblasdnn._runtime.buffers import cached_bytes
        def reserved():
            return int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() - cached_bytes()
        pb.set_num_threads(1)
        pb.patch(only=["memory"])
        before = reserved()
        np.ones(15 << 20)
        time.sleep(0.3)
        print(reserved() - before)
    """
    assert int(script(code)) < 48 << 20


@on_linux
@pytest.mark.slow
@pytest.mark.measures_memory
def test_a_limited_address_space_gets_no_watching_thread():
    code = """
        import os, resource
        resource.setrlimit(resource.RLIMIT_AS, (1 << 40,) * 2)
        pb.patch(only=["memory"])
        before = len(os.listdir("/proc/self/task"))
        arrays = [np.empty(1 << 18) for _ in range(50)]
        del arrays
        print(len(os.listdir("/proc/self/task")) - before)
    """
    assert script(code) == "0\n"
