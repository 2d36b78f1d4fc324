"""Inputs on which numerical libraries have been wrong, each with its right value."""

from contextlib import nullcontext

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pyblasdnn as pb
import pyblasdnn.numpy as fast
from pyblasdnn import blas, nn
from support import BACKENDS, HALVES, ONEDNN, assert_reduction, can_multiply, threads, values


@pytest.mark.parametrize("dtype", ["f4", "f8", *HALVES])
@pytest.mark.parametrize("shape", [(2, 768), (300, 5), (1, 50_001)])
@pytest.mark.parametrize("value", [54321.7, -3e-3, "largest"])
def test_layer_norm_of_a_constant_row_is_zero(level, dtype, shape, value):
    value = {"f8": 1.7e308, "float16": 6e4}.get(dtype, 3e38) if value == "largest" else value
    assert not nn.layer_norm(np.full(shape, value, dtype)).any()


@pytest.mark.parametrize(
    ("dtype", "size", "eps"),
    [
        ("f4", 1e18, 1e-5), ("f4", 3e38, 1e-5), ("bfloat16", 1e30, 1e-5), ("f8", 1e160, 1e-5), ("f8", 1.7e308, 1e-5),
        ("f4", 1e-30, 0), ("f4", 1e-42, 0), ("f8", 1e-200, 0), ("f8", 1e-320, 0),
    ],
)  # fmt: skip
@pytest.mark.parametrize("repeats", [1, 512])
def test_layer_norm_survives_squares_that_overflow_or_vanish(level, dtype, size, eps, repeats):
    result = nn.layer_norm(np.tile(np.array([size, -size], dtype), repeats), eps=eps)
    np.testing.assert_allclose(result.astype("f8"), [1, -1] * repeats, 1e-6)


@pytest.mark.parametrize(("dtype", "offset", "tolerance"), [("f4", 1e6, 5e-6), ("f8", 1e14, 1e-13)])
@pytest.mark.parametrize("first", [0, 3000])
def test_layer_norm_loses_nothing_to_a_large_mean_or_an_outlier(level, dtype, offset, tolerance, first):
    x = values((3, 4000), dtype) + offset
    x[:, 0] += first
    centred = x.astype(np.longdouble) - offset
    centred -= centred.mean(1, keepdims=True)
    expected = centred / np.sqrt((centred**2).mean(1, keepdims=True) + 1e-5)
    np.testing.assert_allclose(nn.layer_norm(x), expected, tolerance, tolerance)


def test_a_long_weighted_average_is_as_good_as_numpys():
    n = 20_000_000
    assert fast.average(np.full(n, 0.1, "f4"), weights=np.ones(n, "f4")) == pytest.approx(0.1, rel=1e-6)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtype", ["f4", "c8"])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(("m", "k", "n"), [(1, 3_000_000, 1), (1, 100_000, 70), (3, 100_000, 70), (64, 4000, 300)])
def test_a_long_inner_dimension_is_no_running_sum(level, backend, dtype, order, m, k, n):
    if can_multiply(backend, dtype):
        b = np.ones((k, n), dtype, order)
        for value in np.float32([0.1, 0.3, 0.673, 0.9]):
            a, exact = np.full((m, k), value, dtype), k * float(value)
            with threads(1):
                # The drift of a running sum of about a thousand terms.
                assert abs(pb.gemm(a, b, backend=backend).astype("c16") / exact - 1).max() <= 100 * np.finfo("f4").eps


@pytest.mark.parametrize("backend", ["auto", "native", "blas"])
@pytest.mark.parametrize("dtype", ["c8", "c16"])
@pytest.mark.parametrize(("n", "step"), [(1, 1), (40_000, 1), (100, 2)])
def test_a_real_scale_keeps_an_infinite_part_apart(level, backend, dtype, n, step):
    x = np.full(n * step, complex(np.inf, 1), dtype)[::step]
    assert (pb.axpy(2, x, np.zeros(n, dtype), backend=backend) == complex(np.inf, 2)).all()
    assert (pb.sum([x, np.ones(n, dtype)], scales=[2, 1j]) == complex(np.inf, 3)).all()
    for k in (0, 3):
        a, b, c = np.ones((5, k), dtype), np.ones((k, min(n, 50)), dtype), np.tile(x[:50], (5, 1))
        assert (pb.gemm(a, b, beta=2, out=c, backend=backend) == complex(np.inf, 2)).all()
    assert (blas.get_blas_funcs("axpy", [x])(x, np.zeros(n, dtype)) == complex(np.inf, 1)).all()


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
@pytest.mark.parametrize("shape", [(400, 50), (5000, 1), (1, 5000), (3000, 3), (3, 30, 70)])
def test_a_sum_of_negative_zeros_along_an_axis_is_zero(level, dtype, shape):
    x = -np.zeros(shape, dtype)
    results = [fast.sum(x, 0), fast.sum(x, -1), fast.mean(x, 1), fast.sum(x), pb.colwise_sum(x), pb.rowwise_sum(x)]
    assert not any(np.signbit([result.real, result.imag]).any() for result in results)


@pytest.mark.parametrize("backend", ["auto", "native", ONEDNN])
@pytest.mark.parametrize("dtype", ["f4", *HALVES])
@pytest.mark.parametrize("count", [1, 2, 20])
def test_elementwise_additions_keep_negative_zero(backend, dtype, count):
    x = -np.zeros((40, 50), dtype)
    kept = pb.gemm(x[:, :0], x[:0], beta=1, out=x.copy(), backend=backend)
    for result in (pb.sum([x] * count, backend=backend), pb.axpy(1, x, x.copy(), backend=backend), kept):
        assert np.signbit(result.astype("f4")).all()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("shape", [(512, 512), (1, 512)])
@pytest.mark.parametrize("trans_b", [False, True])
def test_alpha_scales_the_product_and_not_an_operand(backend, shape, trans_b):
    small, large = np.full(shape, 1e-30, "f4"), np.full((512, 512), 1e20, "f4")
    with threads(1):
        for a, b in ((small, large), (large, small.T if not trans_b else small)):
            np.testing.assert_allclose(pb.gemm(a, b, trans_b=trans_b, alpha=1e20, backend=backend), 5.12e12, 1e-4)
            assert np.isnan(pb.gemm(a, b, trans_b=trans_b, alpha=np.nan, backend=backend)).all()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("side", [3, 40, 300])
def test_a_scale_that_rounds_to_zero_is_zero(backend, side):
    ones, nans = np.ones((side, side), "f4"), np.full((side, side), np.nan, "f4")
    assert (pb.gemm(ones, ones, beta=1e-50, out=nans.copy(), backend=backend) == side).all()
    assert (pb.gemm(nans, nans, alpha=1e-50, beta=1, out=ones.copy(), backend=backend) == 1).all()
    assert (pb.axpy(1e-50, nans, ones.copy(), backend=backend) == 1).all()


@pytest.mark.parametrize("dtype", ["f4", "f8", "f2"])
@pytest.mark.parametrize("side", [30, 500])
def test_a_nan_that_is_only_passed_on_raises_no_warning(dtype, side):
    a, b = np.ones((2, side, side), dtype)
    a[0, 0], a[-1, -1] = np.nan, np.inf
    with pb.patch(), np.errstate(all="raise"):
        result = a @ b
    assert np.isnan(result[0]).all()
    assert np.isinf(result[-1]).all()


@pytest.mark.parametrize("context", [nullcontext, pb.patch])
@pytest.mark.parametrize(
    "view",
    [
        lambda x: sliding_window_view(x.ravel(), 100),
        lambda x: sliding_window_view(x[0], (5, 7)),
        lambda x: x[:, 1:],
        lambda x: x[1:, ::2, :-1],
        lambda x: x[::-1, 3:, ::3].T,
        lambda x: np.broadcast_to(x[:, :1], x.shape),
    ],
)
def test_a_reduction_copies_no_view(context, view):
    x = view(values((20, 60, 50), "f4"))
    for axis in (None, 0, -1, (0, -1)):
        with context(), pb.trace() as calls:
            total = fast.sum(x, axis) if context is nullcontext else x.sum(axis)
        assert [(call.backend, call.copied_bytes) for call in calls] == [("native", 0)]
        assert_reduction(np.asarray(total), x, axis)


@pytest.mark.parametrize("dtype", ["f4", "f8", "f2"])
@pytest.mark.parametrize("shape", [(4, 50_000), (600_000, 3), (30, 40, 50)])
def test_softmax_copies_nothing_to_reach_an_axis(dtype, shape):
    with pb.trace() as calls:
        result = nn.softmax(np.ones(shape, dtype), len(shape) - 2)
    assert (calls[0].kernel, calls[0].copied_bytes) == ("across", 0)
    np.testing.assert_allclose(result, np.array(1 / shape[-2], dtype), 1e-6)
