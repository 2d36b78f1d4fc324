import numpy as np
import pytest

import pyblasdnn as pb
from support import (
    BACKENDS,
    FLOATS,
    HALVES,
    LAYOUTS,
    MOVERS,
    ONEDNN,
    WRITEABLE_LAYOUTS,
    assert_guards_intact,
    assert_sum,
    can_multiply,
    held,
    needs_onednn,
    values,
)

INTEGERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]


@pytest.mark.parametrize("backend", MOVERS)
@pytest.mark.parametrize("dtype", ["float32", *HALVES])
@pytest.mark.parametrize("count", [1, 2, 8, 9, 17, 40])
def test_sum_of_mixed_layouts(team, backend, dtype, count):
    arrays = [held(values((5, 30, 70), dtype, i), LAYOUTS[i % len(LAYOUTS)]) for i in range(count)]
    scales = np.linspace(-2, 2.1, count)
    assert_sum(pb.sum(arrays, backend=backend), arrays)
    assert_sum(pb.sum(arrays, scales=scales, backend=backend), arrays, scales)


@pytest.mark.parametrize("backend", MOVERS)
def test_sum_of_thousands(backend):
    assert (pb.sum([np.ones(3, "f4")] * 4000, backend=backend) == 4000).all()


@pytest.mark.parametrize("dtype", FLOATS + HALVES + INTEGERS)
def test_sum_at_every_length(level, dtype):
    arrays = [values(300, dtype, i) for i in range(11)]
    for n in [*range(1, 70), 127, 128, 129, 255, 256, 300]:
        for count in (3, 11):
            parts = [x[:n] for x in arrays[:count]]
            result = pb.sum(parts)
            assert result.dtype == dtype
            assert_sum(result, parts)


@pytest.mark.parametrize("dtype", ["f4", "f8", "f2", "i1", "i8"])
@pytest.mark.parametrize("n", [4096, 8191, 8192, 8300, 32768, 70_001])
def test_long_runs_are_added_as_two_streams(level, dtype, n):
    x, y = np.random.default_rng(0).integers(-30, 30, (2, n)).astype(dtype)
    expected = x + y
    assert np.array_equal(pb.sum([x, y], out=y), expected)


def test_sum_skips_empties_with_their_scales():
    result = pb.sum([np.zeros(0), np.ones(2, "f4"), np.zeros((0, 3), "c16")], scales=[9, 2, 9j])
    assert (result.dtype, result.tolist()) == ("f4", [2, 2])
    result = pb.sum([np.zeros((0, 3), "i2"), np.zeros(0)])
    assert (result.dtype, result.shape) == ("i2", (0, 3))


def test_sum_of_integers():
    big = np.array([2**24 + 1, 2**31 - 1], "i4")
    assert pb.sum([big, np.ones(2, "i4")]).tolist() == [2**24 + 2, -(2**31)]
    assert pb.sum([big, big], scales=[0.5, 1]).tolist() == (1.5 * big).tolist()
    assert pb.sum([big], scales=[-3], dtype="i8").tolist() == (big * np.int64(-3)).tolist()
    assert pb.sum([np.uint8([200]), np.int8([100])]).dtype == "i2"


@needs_onednn
@pytest.mark.parametrize("dtype", ["f8", "i4", "c8"])
def test_onednn_refuses_sums_that_it_would_round(dtype):
    with pytest.raises(NotImplementedError, match="float32"):
        pb.sum([np.ones(3, dtype)], backend="onednn")


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("dtype", FLOATS + HALVES)
@pytest.mark.parametrize("layout", WRITEABLE_LAYOUTS)
def test_axpy(team, backend, dtype, layout):
    x, before = values((3, 50, 40), dtype), values((3, 50, 40), dtype, 1)
    y, alpha = held(before, layout), 2 - 1j if "complex" in dtype else -0.75
    if not can_multiply(backend, dtype):
        with pytest.raises(NotImplementedError):
            pb.axpy(alpha, x, y, backend=backend)
        return
    assert pb.axpy(alpha, x, y, backend=backend) is y
    assert_sum(y, [before, x], [1, alpha])
    assert_guards_intact(y)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("n", [10, 400_000])
def test_axpy_reads_x_before_writing_y(backend, n):
    z = np.arange(n, dtype="f4")
    pb.axpy(1, z[:-1], z[1:], backend=backend)
    assert np.array_equal(z[1:], 2 * np.arange(1, n) - 1)
    pb.axpy(0, np.full(n, np.nan, "f4"), z, backend=backend)
    assert not np.isnan(z).any()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("rows", [2, 3, 8, 9])
def test_rowwise_add_in_place_at_every_width(level, dtype, rows):
    for cols in range(32, 70):
        x, vector = held(values((rows, cols), dtype), "padded"), values(cols, dtype, 1)
        expected = x + vector
        assert np.array_equal(pb.rowwise_add(x, vector, out=x), expected)
        assert_guards_intact(x)


@pytest.mark.parametrize("shape", [(500, 4), (9, 300), (6, 5, 4), (5,)])
def test_rowwise_add(team, shape):
    x, vector = values(shape, "f4"), values(shape[1:], "f4", 1)
    assert np.array_equal(pb.rowwise_add(x, vector), x + vector)
    assert np.array_equal(pb.rowwise_add(x, vector.ravel()), x + vector)
    expected = x + x[0]
    assert np.array_equal(pb.rowwise_add(x, x[0], out=x), expected)


@pytest.mark.parametrize("backend", ["auto", "native", ONEDNN])
@pytest.mark.parametrize("dtype", ["f4", *HALVES])
@pytest.mark.parametrize("count", [1, 2, 20])
def test_elementwise_additions_keep_negative_zero(backend, dtype, count):
    x = -np.zeros((40, 50), dtype)
    kept = pb.gemm(x[:, :0], x[:0], beta=1, out=x.copy(), backend=backend)
    for result in (
        pb.sum([x] * count, backend=backend),
        pb.axpy(1, x, x.copy(), backend=backend),
        kept,
    ):
        assert np.signbit(result.astype("f4")).all()
