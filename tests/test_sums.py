import itertools

import numpy as np
import pytest

import pyblasdnn as pb
import pyblasdnn.numpy as fast
from support import (
    BACKENDS,
    FLOATS,
    HALVES,
    LAYOUTS,
    MOVERS,
    WRITEABLE_LAYOUTS,
    assert_guards_intact,
    assert_reduction,
    assert_same_bits,
    assert_sum,
    can_multiply,
    held,
    needs_onednn,
    values,
    without_thresholds,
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


@pytest.mark.parametrize("dtype", FLOATS + HALVES + INTEGERS)
@pytest.mark.parametrize("shape", [(1000, 3), (3, 9000), (300, 5, 7), (130, 2100), (7,), (0, 3), (3, 0)])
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
    for channels, name in itertools.product([np.s_[:2], np.s_[:3], np.s_[::-3]], ["sum", "mean", "max"]):
        x = pixels[..., channels]
        with without_thresholds(), pb.trace() as calls:
            result = getattr(fast, name)(x, 0)
        assert name == "max" or [call.kernel for call in calls] in (["column_sums"], ["columns_in_order"])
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
    x = held((np.random.default_rng(0).integers(-8, 8, (*shape, 2)) @ [1, 1j]).astype(dtype), "stepped")
    assert np.array_equal(pb.rowwise_sum(x), x.sum(1, "c16"))
    assert_reduction(pb.rowwise_mean(x), x, 1, mean=True)


def test_int64_rounds_once_on_its_way_to_float64(level):
    rng = np.random.default_rng(0)
    ties = [sign * (2**bits + 2 ** (bits - 53) + step) for sign in (1, -1) for bits in (53, 62) for step in (-1, 0, 1)]
    x = np.array([0, -1, -(2**63), 2**63 - 1, *ties, *rng.integers(-(2**63), 2**63, 999) >> rng.integers(0, 64, 999)])
    assert pb.rowwise_mean(x[:, None]).tolist() == [float(int(each)) for each in x]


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
