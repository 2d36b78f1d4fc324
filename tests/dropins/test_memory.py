"""The `memory` part of the patch."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._runtime import buffers
from support import needs_onednn, python, script
from system import PEAK_BYTES, on_linux

MB = 1 << 20


@pytest.mark.measures_memory  # a sanitizer's realloc always moves
def test_a_freed_buffer_serves_again_in_any_thread_until_undo():
    def address_after_a_free():
        first = np.ones(MB).ctypes.data
        return first == np.empty(MB - 100).ctypes.data and buffers.cached_bytes() >= 8 * (MB - 100)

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


@on_linux("a count of minor page faults")
@pytest.mark.measures_memory
@pytest.mark.parametrize("items", [50_000, 10_000_000])
def test_a_steady_loop_takes_no_page_faults(items):
    import resource

    x, faults = np.ones(items), []
    with pb.patch():
        for _ in range(8):
            y = (x + 1) * (x - 1) + np.sqrt(x[: items // 2]).sum()
            faults.append(resource.getrusage(resource.RUSAGE_SELF).ru_minflt)
    assert y.any()
    assert faults[-1] - faults[3] < 40


PEAK = """
    W = np.lib.stride_tricks.sliding_window_view
    if {threads}: pb.set_num_threads({threads}), pb.patch()
    {program}
    print(peak_bytes() / 2**20)
"""


@pytest.mark.slow
@pytest.mark.measures_memory
@pytest.mark.parametrize(
    "program",
    [
        "for n in range(100, 30_000_000, 600_000): np.ones(n) + 1",
        "for n in np.random.default_rng(0).integers(10_000, 8_000_000, 150): x = np.ones(n)",
        "x = [np.ones(100_000) for _ in range(200)]; del x; y = np.ones(40_000_000)",
        "x = [np.ones(5_000_000) for _ in range(10)]; del x; "
        "y = [bytes(range(256)) * 400 for _ in range(4000)]",
        "np.ones(1_000_000); x = [np.zeros(100_000_000) for _ in range(5)]",
        "for _ in range(3): x = [np.zeros(450_000) for _ in range(250)]; del x",
        "np.einsum('ijkl,kl->ij', W(np.ones((800, 800)), (15, 15)), np.ones((15, 15)))",
        "np.einsum('ijkl,mkl->ijm', W(np.ones((500, 500)), (15, 15)), np.ones((4, 15, 15)))",
        "a = np.ones((64, 32, 128, 128)); np.einsum('nchw,nchw->c', a, a)",
        "a = np.ones((64, 32, 128, 128)); np.einsum('nchw,ndhw->cd', a, a)",
        "a = np.ones((8000, 4000)); np.einsum('ij,ij,j->i', a, a, a[0]), "
        "np.einsum('ij,ij,ij->', a, a, a)",
        "x = W(np.ones((1500, 1500)), (21, 21)); x.mean((2, 3)), x.max((2, "
        "3)), x.view(int).sum((2, 3))",
        "np.array([np.ones(3)] * 2_000_000)",
        "a = np.random.default_rng(0).random((2, 15_000_000), 'f4'); np.argpartition(a, 5)",
        "a = np.random.default_rng(0).random((8, 1_500_000)); np.argsort(a, "
        "kind='stable'), np.median(a.T.copy(), 0)",
        "np.fft.fft(np.ones((64, 100_003), complex))",
        "import scipy.fft; scipy.fft.fft(np.ones((64, 100_003), complex))",
        "from scipy.sparse import csr_array; i = np.arange(50_000);"
        "csr_array((i + 1.0, (i % 5000, i // 500)), (2_000_000, 100)) @ np.ones((100, 32))",
        "g = np.random.default_rng(0); g.normal(size=20_000_000), g.permutation(5_000_000)",
        "i = np.random.default_rng(0).integers(2**21, size=8_000_000); np.unique(i);"
        "np.isin(i, i[:500_000] << 9)",
        "i = np.random.default_rng(0).integers(2**40, size=(2, 1_500_000)); np.lexsort(i)",
        "from scipy.spatial import KDTree; x = np.random.default_rng(0).random((1_000_000, 2));"
        "KDTree(x[:20_000]).query(x, 3)",
        "from scipy.sparse import coo_array; i = np.arange(8_000_000, dtype='i4');"
        "coo_array((i, (i % 1_000_000, i))).tocsr()",
    ],
    ids=[
        "growing",
        "random",
        "small_then_large",
        "then_pythons_own",
        "lazy_zeros",
        "many_lazy_zeros",
        "windows",
        "windows_and_filters",
        "channel_norms",
        "channel_gram",
        "three_factors",
        "window_reductions",
        "many_parts",
        "argpartition",
        "stable_sorts",
        "prime_fft",
        "scipys_prime_fft",
        "empty_rows",
        "draws",
        "sets",
        "lexsort",
        "tree_queries",
        "coo_to_csr",
    ],
)
def test_the_peak_stays_near_the_plain_programs(program):
    # The peak of a large parent, which Linux passes on, must not count as the child's.
    np.ones(120 * MB)
    plain, *patched = (
        float(script(PEAK.format(threads=count, program=program), first=PEAK_BYTES))
        for count in (0, 2, 8)
    )
    assert max(patched) <= 1.25 * plain + 64


@on_linux("a limit on the address space that /proc can size")
@pytest.mark.slow
@pytest.mark.measures_memory
@pytest.mark.parametrize(
    "allocate", ["np.ones(10 << 20)", "np.zeros(10 << 20)", "pb.transpose(x, out=x)"]
)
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


@on_linux("/proc")
@pytest.mark.slow
@pytest.mark.measures_memory
def test_watching_the_cache_reserves_no_heap_of_its_own():
    code = """
        import resource, time
        from pyblasdnn._runtime.buffers import cached_bytes
        def reserved():
            return (
                int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
                - cached_bytes()
            )
        pb.set_num_threads(1)
        pb.patch(only=["memory"])
        before = reserved()
        np.ones(15 << 20)
        time.sleep(0.3)
        print(reserved() - before)
    """
    assert int(script(code)) < 48 << 20


@on_linux("a limit on the address space that /proc can size")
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


@pytest.mark.slow
@pytest.mark.measures_memory
@pytest.mark.parametrize(
    "read",
    ["np.empty(n)", "np.empty_like(b)", "np.ndarray(n)", "np.divide(b, b, out=None, where=b != 0)"],
)
def test_the_largest_arrays_start_as_zeros_as_numpys_do(read):
    code = f"""
        n = 5_000_000
        b = np.zeros(n)
        pb.patch()
        for _ in range(2):
            b + 7
        print(np.count_nonzero({read}))
    """
    assert script(code) == "0\n"


@pytest.mark.slow
def test_pythons_checking_allocator_gets_its_own_blocks_back():
    code = """if True:
        import numpy as np, pyblasdnn as pb
        before = np.ones(100_000)
        with pb.patch():
            del before
            during = [np.ones(100_000), np.zeros(100_000), np.ones(100_000) + 1]
        during[0].resize(200_000, refcheck=False)
        del during
        print("ok")
    """
    assert python("-X", "dev", "-c", code).stdout == "ok\n"


@pytest.mark.slow
@pytest.mark.measures_memory
def test_a_busy_small_buffer_does_not_keep_idle_large_ones():
    code = """
        import time
        from pyblasdnn._runtime.buffers import cached_bytes
        pb.patch()
        large = [np.ones(2_000_000) for _ in range(30)]
        del large
        held, deadline = cached_bytes(), time.monotonic() + 60
        while cached_bytes() > 48 << 20 and time.monotonic() < deadline:
            np.ones(20_000)
            time.sleep(0.2)
        print(held > 400e6, cached_bytes() <= 48 << 20)
    """
    assert script(code) == "True True\n"


@on_linux("glibc's settings of malloc")
@pytest.mark.slow
@pytest.mark.measures_memory
def test_a_full_cache_takes_no_more_page_faults_than_numpy():
    code = """
        import resource
        if {}: pb.patch(only=["memory"])
        x = np.ones(9000)
        for round in range(10):
            if round == 4: before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
            arrays = [x * i for i in range(1000)]
        print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
    """
    # Whether malloc trims its heap is a matter of chance, with or without us.
    untrimmed = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30)}
    plain, patched = (
        int(script(code.format(is_patched), **untrimmed)) for is_patched in (False, True)
    )
    assert patched <= 1.1 * plain + 2000


@on_linux("glibc's settings of malloc")
@pytest.mark.slow
@pytest.mark.measures_memory
def test_a_cached_buffer_does_not_outlive_the_huge_page_setting():
    code = """
        def is_advised(x):
            for mapping in re.split(r"\\n(?=[0-9a-f]+-)", open("/proc/self/smaps").read()):
                low, high = (int(end, 16) for end in mapping.split()[0].split("-"))
                if low <= x.ctypes.data + x.nbytes // 2 < high:
                    return " hg" in mapping
        np._core.multiarray._set_madvise_hugepage(True)
        pb.patch()
        np.ones(3_000_000)
        np._core.multiarray._set_madvise_hugepage(False)
        print(is_advised(np.ones(3_000_000)))
    """
    assert script(code, first="import re", MALLOC_MMAP_THRESHOLD_="1000000") == "False\n"


@on_linux("control groups")
@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        ("memory.max", "memory.current", "inactive_file"),
        ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
    ],
)
@pytest.mark.parametrize(("droppable", "keeps"), [(0, False), (4000 * MB, True)])
def test_a_containers_other_processes_count(tmp_path, files, droppable, keeps):
    (tmp_path / files[0]).write_text(f"{8000 * MB}\n")
    (tmp_path / files[1]).write_text(f"{7900 * MB}\n")
    (tmp_path / "memory.stat").write_text(f"anon 1\n{files[2]} {droppable}\n")
    code = f"""
        from pyblasdnn._runtime import buffers
        from pyblasdnn._system import resources
        resources.watch_memory_of([{str(tmp_path)!r}])
        pb.patch()
        np.ones(1 << 20)
        print(buffers.cached_bytes() > 0)
    """
    assert script(code) == f"{keeps}\n"


@on_linux("glibc's settings of malloc")
@pytest.mark.slow
@pytest.mark.measures_memory
def test_a_slightly_larger_array_does_not_copy_a_freed_one():
    """Growing a block by `realloc` would move it, dead bytes and all."""
    code = """
        pb.patch(only=["memory"])
        first, neighbour = np.full(100_000, 7.0), np.ones(100_000)
        address = first.ctypes.data
        del first
        for more in (100, 4000):
            second = np.empty(100_000 + more)
            print(second.ctypes.data == address, (second == 7).any())
            del second
    """
    assert script(code, MALLOC_MMAP_THRESHOLD_="30000000") == "True True\nFalse False\n"


@needs_onednn
@pytest.mark.slow
@pytest.mark.measures_memory
def test_onednn_keeps_no_primitive_for_every_shape():
    code = """
        layer = pb.nn.Conv(np.ones((16, 16, 3), "f4"))
        for length in range(100, 1100):
            layer(np.ones((1, 16, length), "f4"))
        print(peak_bytes() / 2**20)
    """
    with_no_cache = float(script(code, first=PEAK_BYTES, ONEDNN_PRIMITIVE_CACHE_CAPACITY="0"))
    assert float(script(code, first=PEAK_BYTES)) < with_no_cache + 15
