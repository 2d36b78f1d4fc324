"""Operands that overlap, are empty or have odd strides, at a tiny size and at one that threads
share.
"""

import numpy as np
import pytest

import pyblasdnn as pb
from support import BACKENDS, MOVERS, held

every_backend = pytest.mark.parametrize("backend", BACKENDS)
every_mover = pytest.mark.parametrize("backend", MOVERS)
both_sizes = pytest.mark.parametrize("n", [2, 300])


def ones(*shape):
    return np.ones(shape, "f4")


@every_backend
@both_sizes
def test_out_is_an_input(backend, n):
    a = np.arange(n * n, dtype="f4").reshape(n, n) % 7
    expected = a.astype("f8") @ a
    assert np.array_equal(pb.gemm(a, a, out=a, backend=backend), expected)


@every_mover
@both_sizes
@pytest.mark.parametrize("repeats", [1, 7])
def test_out_is_a_later_addend(backend, n, repeats):
    a, b, c = ones(n, n), 2 * ones(n, n), 4 * ones(n, n)
    assert (pb.sum([a, b, c] * repeats, out=c, backend=backend) == 7 * repeats).all()


@every_mover
@pytest.mark.parametrize("n", [2, 300_000])
def test_out_overlaps_shifted(backend, n):
    x = np.arange(2 * n)
    assert np.array_equal(
        pb.concat([x[n:], x[:n]], out=x, backend=backend), np.roll(np.arange(2 * n), n)
    )


@every_backend
@both_sizes
def test_out_is_not_c_ordered(backend, n):
    out = np.empty((2, n, 4), "f4", order="F")
    assert (pb.batched_gemm(ones(2, n, 3), ones(2, 3, 4), out=out, backend=backend) == 3).all()


@both_sizes
def test_an_in_place_request_is_honoured(n):
    c = np.zeros((n, n + 1))
    assert pb.blas.dgemm(1, np.ones((n, 3)), np.ones((3, n + 1)), c=c, overwrite_c=1) is c
    assert (c == 3).all()


@every_backend
def test_a_read_only_target(backend):
    y = held(ones(3), "readonly")
    with pytest.raises(ValueError, match="read-only"):
        pb.axpy(1, ones(3), y, backend=backend)
    assert (y == 1).all()


@every_backend
@both_sizes
def test_zero_stride(backend, n):
    x = np.broadcast_to(np.float32(2), n + 1)
    assert (pb.gemv(ones(n, n + 1), x, backend=backend) == 2 * (n + 1)).all()


@every_backend
@pytest.mark.parametrize("dtype", ["i1", "f4", "bfloat16"])
@pytest.mark.parametrize("stride", [0, 4, 12, -8])
def test_odd_stride_on_a_length_one_axis(backend, dtype, stride):
    row = np.ones(64, dtype)
    a = np.ndarray((1, 64), dtype, row.view("u1"), 0, (stride, row.itemsize))
    assert (pb.gemm(a, np.ones((64, 64), dtype), backend=backend) == 64).all()
    assert (pb.gemm(np.ones((64, 64), dtype), a.T, backend=backend) == 64).all()


@every_backend
@both_sizes
@pytest.mark.parametrize("dtype", ["f4", "bfloat16", "i1"])
def test_empty_inner_dimension(backend, n, dtype):
    a = np.ones((n, 0), dtype)
    assert (pb.gemv(a, np.ones(0, dtype), backend=backend) == 0).all()
    out = np.full((n, n), 3, "i4" if dtype == "i1" else dtype)
    assert (pb.gemm(a, a.T, beta=2, out=out, backend=backend) == 6).all()
    assert (pb.gemm(a, a.T, out=out, backend=backend) == 0).all()


@every_backend
@pytest.mark.parametrize("trans", [False, True])
def test_empty_result_of_large_operands(backend, trans):
    weights = ones(1000, 1000)
    assert pb.gemm(ones(0, 1000), weights, trans_b=trans, backend=backend).shape == (0, 1000)
    assert pb.gemm(weights, ones(1000, 0), trans_a=trans, backend=backend).shape == (1000, 0)
    assert pb.batched_gemm(ones(0, 5, 1000), weights, trans_b=trans, backend=backend).shape == (
        0,
        5,
        1000,
    )


@every_backend
def test_unchecked_sizes(backend):
    with pytest.raises(ValueError, match=r"\(2, 3\).*\(4,\)"):
        pb.gemv(ones(2, 3), ones(4), backend=backend)


@every_mover
def test_empty_input_after_a_cached_call(backend):
    assert pb.concat([ones(2, 1)] * 3, -1, backend=backend).shape == (2, 3)
    result = pb.concat([ones(2, 1), ones(2, 0), 2 * ones(2, 2)], -1, backend=backend)
    assert result.tolist() == [[1, 2, 2]] * 2


def test_bools_are_not_bytes():
    a = np.ones((1, 256), bool)
    assert pb.matmul(a, a.T).tolist() == [[True]]
    with pb.patch():
        assert (a @ a.T).tolist() == [[True]]
    assert pb.gemm(np.uint8([[2]]).view(bool), [[True]]) == 1
