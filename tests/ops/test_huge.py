"""Sizes and strides beyond 32 bits, and results beyond memory."""

import numpy as np
import pytest

import pyblasdnn as pb
from support import BACKENDS, MOVERS, script
from system import far_apart_rows, installed_bytes, on_linux, untouched_memory

N = 2**31 + 70
needs_memory = pytest.mark.skipif(installed_bytes() < 14e9, reason="needs about 10 GB")


def sparse(count, dtype):
    return np.frombuffer(untouched_memory(count * np.dtype(dtype).itemsize), dtype)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("pitch", [2**29 + 3, N])
def test_row_strides_beyond_32_bits(backend, pitch):
    x = np.frombuffer(far_apart_rows(3, 4 * pitch), "f4").reshape(3, pitch)
    a, out = x[:, :20], x[:, 100:103]
    a[:] = plain = np.arange(60, dtype="f4").reshape(3, 20)
    assert np.array_equal(pb.gemm(a, plain.T, out=out, backend=backend), plain @ plain.T)
    assert np.array_equal(pb.gemm(a.T, a, backend=backend), plain.T @ plain)
    assert np.array_equal(pb.gemv(a, a[:, 1], trans=True, backend=backend), plain[:, 1] @ plain)
    assert np.array_equal(
        pb.axpy(2, a[:, 0], a[:, 1], backend=backend), 2 * plain[:, 0] + plain[:, 1]
    )
    if backend != "blas":
        assert np.array_equal(pb.transpose(a, backend=backend), a.T)
        assert np.array_equal(pb.concat([a, a], backend=backend), np.vstack([a, a]))


@pytest.mark.huge
@needs_memory
@pytest.mark.parametrize("backend", ["auto", "blas"])
def test_arithmetic_on_more_than_2_to_the_31_items(backend):
    x, y = sparse(N, "f4"), np.empty(N, "f4")
    x[[0, 2**31 - 1, N - 1]] = 1, 2, 3
    pb.axpy(2, x, pb.fill(y, 1), backend=backend)
    assert y[[0, 1, 2**31 - 1, 2**31, N - 1]].tolist() == [3, 1, 5, 1, 7]
    assert pb.gemv(x[None], y, backend=backend) == 3 + 10 + 21
    assert pb.rowwise_sum(x[None]) == 6
    assert pb.colwise_sum(x.reshape(-1, 2)).tolist() == [1, 5]
    pb.gemm(x[:, None], np.float32([[4]]), out=y[:, None], backend=backend)
    assert y[[0, 1, 2**31 - 1, 2**31, N - 1]].tolist() == [4, 0, 8, 0, 12]


@pytest.mark.huge
@needs_memory
@pytest.mark.parametrize("backend", MOVERS[1:])
def test_moves_of_more_than_2_to_the_31_items(backend):
    x = sparse(N, "u1")
    x[[0, 2**31, N - 1]] = 1, 2, 3
    joined = pb.concat([np.uint8([9]), x], backend=backend)
    assert joined[[0, 1, 2**31 + 1, N]].tolist() == [9, 1, 2, 3]
    assert np.count_nonzero(joined) == 4
    del joined
    assert pb.split(x, [1, -1], backend=backend)[1][[2**31 - 1, -1]].tolist() == [2, 3]
    turned = pb.transpose(x.reshape(-1, 2), backend=backend)
    assert (turned[0, 0], turned[0, 2**30], turned[1, -1], np.count_nonzero(turned)) == (1, 2, 3, 3)


@pytest.mark.slow
@pytest.mark.measures_memory
@on_linux("a limit on the address space that /proc can size")
def test_a_result_or_temporary_beyond_a_memory_cap_is_a_memory_error():
    code = """
        import resource
        x, column = np.ones((8000, 8000), "f4"), np.ones((100_000, 1), "f4")
        pb.fill(x, 1)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**27, -1))
        for call in (
            "pb.gemm(column, column.T)", "pb.concat([x, x])", "pb.transpose(x)", "pb.sum([x, x])",
            "pb.split(x, 2)", "pb.nn.gelu(x)", "pb.matmul(column, column.T)",
            "pb.gemm(x, x, out=x)",
            "pb.transpose(x, out=x)", "pb.sum([x.T, x], out=x)", "pb.axpy(1, x.T, x)",
        ):
            try:
                eval(call)
            except MemoryError:
                print(x.min() == x.max() == 1)
    """
    assert script(code).split() == ["True"] * 11
