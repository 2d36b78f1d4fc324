"""Sums, means and extremes along axes."""

import itertools
from contextlib import nullcontext

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import pyblasdnn as pb
import pyblasdnn.numpy as fast
from pyblasdnn._dropins.declined import Declined
from support import (
    FLOATS,
    HALVES,
    assert_reduction,
    assert_same_bits,
    held,
    values,
    without_thresholds,
)

INTEGERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]


@pytest.mark.parametrize("dtype", FLOATS + HALVES + INTEGERS)
@pytest.mark.parametrize(
    "shape", [(1000, 3), (3, 9000), (300, 5, 7), (130, 2100), (7,), (0, 3), (3, 0)]
)
@pytest.mark.parametrize("layout", ["C", "F", "stepped"])
def test_row_and_column_sums(team, dtype, shape, layout):
    x, rest = held(values(shape, dtype), layout), tuple(range(1, len(shape)))
    assert_reduction(pb.colwise_sum(x), x, 0)
    assert_reduction(pb.rowwise_sum(x), x, rest)
    assert_reduction(pb.rowwise_mean(x), x, rest, mean=True)
    if dtype in INTEGERS:
        assert pb.rowwise_sum(x).dtype == x.sum(rest).dtype
        assert pb.rowwise_mean(x).dtype == np.float64


@pytest.mark.parametrize("dtype", ["?", "u1", "i4", "f4", "f8", "c8"])
@pytest.mark.parametrize("frames", [2, 5, 19, 130])
def test_reductions_across_frames_of_sliced_channels(level, team, dtype, frames):
    pixels = np.random.default_rng(0).integers(0, 100, (frames, 1500, 7)).astype(dtype)
    for channels, name in itertools.product(
        [np.s_[:2], np.s_[:3], np.s_[::-3]], ["sum", "mean", "max"]
    ):
        x = pixels[..., channels]
        with without_thresholds(), pb.trace() as calls:
            result = getattr(fast, name)(x, 0)
        if name != "max":  # which is NumPy's own here
            (call,) = calls
            is_left = (
                frames < 19 and x.dtype.kind in "fc" and call.reason == Declined.NO_FASTER.value
            )
            assert is_left or call.kernel in ("column_sums", "columns_in_order")
        assert_same_bits(result, getattr(x, name)(0))


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16", "i4"])
@pytest.mark.parametrize("layout", ["C", "F", "permuted", "padded", "stepped", "reversed"])
@pytest.mark.parametrize("sides", [(2, 3, 26), (2, 3, 4, 5), (2, 3, 4200)])
def test_reductions_over_every_set_of_axes(team, dtype, layout, sides):
    """The engine orders axes by their lengths and strides, so every order of each is tried."""
    for shape in itertools.permutations(sides):
        x = held((values(shape, "i1") // 4).astype(dtype), layout)
        for count, name in itertools.product(range(1, x.ndim + 1), ["sum", "mean", "var", "max"]):
            for axes in itertools.combinations(range(x.ndim), count):
                with without_thresholds():
                    result = getattr(fast, name)(x, axes)
                assert result.tobytes() == getattr(x, name)(axes).tobytes(), (name, shape, axes)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4"])
def test_row_and_column_sums_at_every_width(level, dtype):
    for cols in [*range(1, 70), 511, 512, 513, 1100]:
        x = (values((67, cols), "i1") // 4).astype(dtype)
        assert np.array_equal(pb.rowwise_sum(x), x.sum(1))
        assert np.array_equal(pb.colwise_sum(x), x.sum(0))


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4"])
@pytest.mark.parametrize("shape", [(1, 4097), (1, 32768), (1, 70_001), (3, 36_864), (7, 3000)])
def test_long_rows_sum_exactly(level, team, dtype, shape):
    x = np.random.default_rng(0).integers(-8, 8, shape).astype(dtype)
    for view in (x, x[::-1, ::-1], np.broadcast_to(x[:1], shape)):
        assert np.array_equal(pb.rowwise_sum(view), view.sum(1, "i8"))


@pytest.mark.parametrize("dtype", ["c8", "c16"])
@pytest.mark.parametrize("shape", [(1, 129), (1, 70_001), (3, 20_000), (300, 300)])
def test_strided_complex_rows_sum_exactly(team, dtype, shape):
    x = held(
        (np.random.default_rng(0).integers(-8, 8, (*shape, 2)) @ [1, 1j]).astype(dtype), "stepped"
    )
    assert np.array_equal(pb.rowwise_sum(x), x.sum(1, "c16"))
    assert_reduction(pb.rowwise_mean(x), x, 1, mean=True)


def test_int64_rounds_once_on_its_way_to_float64(level):
    rng = np.random.default_rng(0)
    ties = [
        sign * (2**bits + 2 ** (bits - 53) + step)
        for sign in (1, -1)
        for bits in (53, 62)
        for step in (-1, 0, 1)
    ]
    x = np.array(
        [
            0,
            -1,
            -(2**63),
            2**63 - 1,
            *ties,
            *rng.integers(-(2**63), 2**63, 999) >> rng.integers(0, 64, 999),
        ]
    )
    assert pb.rowwise_mean(x[:, None]).tolist() == [float(int(each)) for each in x]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(10**6, 2), (10**6, 1), (10**5, 130)])
def test_long_float32_sums(level, order, shape):
    x = np.full(shape, 0.1, "f4", order)
    np.testing.assert_allclose(pb.colwise_sum(x), shape[0] / 10, rtol=1e-6)
    np.testing.assert_allclose(pb.rowwise_sum(x.T), shape[0] / 10, rtol=1e-6)


def test_a_long_weighted_average_is_as_good_as_numpys():
    n = 20_000_000
    assert fast.average(np.full(n, 0.1, "f4"), weights=np.ones(n, "f4")) == pytest.approx(
        0.1, rel=1e-6
    )


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
@pytest.mark.parametrize("shape", [(400, 50), (5000, 1), (1, 5000), (3000, 3), (3, 30, 70)])
def test_a_sum_of_negative_zeros_along_an_axis_is_zero(level, dtype, shape):
    x = -np.zeros(shape, dtype)
    results = [
        fast.sum(x, 0),
        fast.sum(x, -1),
        fast.mean(x, 1),
        fast.sum(x),
        pb.colwise_sum(x),
        pb.rowwise_sum(x),
    ]
    assert not any(np.signbit([result.real, result.imag]).any() for result in results)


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
