"""Inputs that have broken other libraries, each at a tiny size and at one that threads share."""

import numpy as np
import pytest

import pyblasdnn as pb
from support import BACKENDS, MOVERS, ONEDNN, held, script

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
    assert np.array_equal(pb.concat([x[n:], x[:n]], out=x, backend=backend), np.roll(np.arange(2 * n), n))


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
    assert pb.batched_gemm(ones(0, 5, 1000), weights, trans_b=trans, backend=backend).shape == (0, 5, 1000)


@every_backend
def test_unchecked_sizes(backend):
    with pytest.raises(ValueError, match=r"\(2, 3\).*\(4,\)"):
        pb.gemv(ones(2, 3), ones(4), backend=backend)


@every_backend
@pytest.mark.parametrize(("m", "k", "n"), [(1, 1, 3), (1, 300, 300), (300, 300, 1), (200, 200, 200)])
def test_zero_times_infinity(backend, m, k, n):
    assert np.isnan(pb.gemm(0 * ones(m, k), np.inf * ones(k, n), backend=backend)).all()
    assert np.isnan(pb.gemm(np.inf * ones(m, k), 0 * ones(k, n), backend=backend)).all()


@every_backend
@both_sizes
def test_beta_zero_never_reads_out(backend, n):
    for trans in (False, True):
        assert (pb.gemv(ones(n, n), ones(n), trans=trans, out=np.nan * ones(n), backend=backend) == n).all()
    assert (pb.gemm(ones(n, n), ones(n, n), out=np.nan * ones(n, n), backend=backend) == n).all()


@every_backend
@pytest.mark.parametrize("n", [2, 128])
def test_alpha_zero_never_reads_the_operands(backend, n):
    result = pb.gemm(np.nan * ones(n, n), ones(n, n), alpha=0, beta=1, out=ones(n, n), backend=backend)
    assert (result == 1).all()


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(10**6, 2), (10**6, 1), (10**5, 130)])
def test_long_float32_sums(level, order, shape):
    x = np.full(shape, 0.1, "f4", order)
    np.testing.assert_allclose(pb.colwise_sum(x), shape[0] / 10, rtol=1e-6)
    np.testing.assert_allclose(pb.rowwise_sum(x.T), shape[0] / 10, rtol=1e-6)


@every_mover
def test_half_precision_sums(backend):
    assert (pb.colwise_sum(np.ones((4096, 2), "f2")) == 4096).all()
    assert pb.rowwise_sum(np.ones((1, 1024), "bfloat16")) == 1024
    assert (pb.sum([np.ones(5, "bfloat16")] * 1024, backend=backend) == 1024).all()


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["auto", ONEDNN])
@pytest.mark.parametrize("isa", ["AVX2", "AVX512_CORE"])
def test_low_precision_on_older_cpus(backend, isa):
    code = f"""
        import ml_dtypes
        for dtype, m in ("i1", 32), ("i1", 2048), ("bfloat16", 2048), ("f2", 2048):
            out = np.empty((m, 64), "i4" if dtype == "i1" else "f4")
            pb.gemm(np.full((m, 64), 127, dtype), np.full((64, 64), 127, dtype), out=out, backend={backend!r})
            print(int(out.min()), int(out.max()))
    """
    assert script(code, ONEDNN_MAX_CPU_ISA=isa).split() == ["1032256"] * 8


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
