import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes

import pyblasdnn as pb
from pyblasdnn._engine import tuning
from support import (
    LAYOUTS,
    MOVERS,
    WRITEABLE_LAYOUTS,
    assert_guards_intact,
    assert_same_bits,
    held,
    values,
)

DTYPES = ["f4", "bfloat16", "f2", "i1", "u1", "?", "f8", "i4", "c16", "S3", "m8[s]"]


def any_bits(shape, dtype, seed=0):
    """Signalling NaNs, denormals and negative zeros among them."""
    size = np.dtype(dtype).itemsize
    bits = values((*shape, size), "u1", seed)
    bits.reshape(-1, size)[::3, :-1] = 0
    bits.reshape(-1, size)[::6, -1] = 0x80
    return (bits % 2 if dtype == "?" else bits).view(dtype)[..., 0]


@pytest.mark.parametrize("backend", MOVERS)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_concat_and_split_keep_every_bit(team, backend, dtype, layout, axis):
    whole, sizes = any_bits((21, 21, 21), dtype), [3, 0, 17, 1]
    parts = np.split(whole, np.cumsum(sizes)[:-1], axis)
    assert_same_bits(pb.concat([held(x, layout) for x in parts], axis, backend=backend), whole)
    for result, part in zip(
        pb.split(held(whole, layout), sizes, axis, backend=backend), parts, strict=True
    ):
        assert_same_bits(result, part)
        assert result.flags.owndata


@pytest.mark.parametrize("backend", MOVERS)
@pytest.mark.parametrize("count", [513, 3100])
def test_more_inputs_than_onednn_takes(backend, count):
    whole = values((2, count), "f4")
    parts = pb.split(whole, count, 1, backend=backend)
    assert_same_bits(pb.concat(parts, 1, backend=backend), whole)


@pytest.mark.parametrize("streamed", [0, 1 << 40])
def test_bands_of_every_width(level, streamed):
    with tuning.overridden(min_streamed_bytes=streamed):
        for width, count in itertools.product([*range(1, 140), 255, 256, 600, 1025], [2, 3, 4, 5]):
            whole = values((67, width * count), "u1")
            parts = pb.split(whole, count, 1)
            assert all(map(np.array_equal, parts, np.split(whole, count, 1)))
            assert np.array_equal(pb.concat(parts, 1), whole)


def test_results_keep_the_first_inputs_memory_order():
    last = values((2, 4, 5, 3), "f4").transpose(0, 3, 1, 2)
    first = np.ascontiguousarray(last)
    for result in (pb.concat([last, first], 1), pb.sum([last, first]), *pb.split(last, 2)):
        assert result.transpose(0, 2, 3, 1).flags.c_contiguous
    assert pb.concat([first, last], 1).flags.c_contiguous
    assert pb.concat([np.ones((1, 3, 4), order="F")] * 2).flags.f_contiguous


@pytest.mark.parametrize("backend", MOVERS)
@pytest.mark.parametrize(
    "dtypes", [("f4", "f8"), ("i1", "u1"), ("?", "f4"), ("f2", "c8"), ("U1", "U3")]
)
def test_concat_promotes(backend, dtypes):
    parts = [np.arange(6).reshape(2, 3).astype(dtype) for dtype in dtypes]
    assert_same_bits(pb.concat([np.zeros(0), *parts], 1, backend=backend), np.concatenate(parts, 1))


@pytest.mark.parametrize("dtype", [object, np.dtypes.StringDType(), [("a", "i4"), ("b", "f8")]])
def test_numpy_moves_objects_and_records(dtype):
    x = np.arange(6).reshape(2, 3).astype(dtype)
    with pb.trace() as calls:
        assert np.array_equal(pb.concat(pb.split(x, [1, 2], 1), 1), x)
        assert np.array_equal(pb.transpose(x), x.T)
        assert (pb.fill(x.copy(), x[1, 1]) == x[1, 1]).all()
    assert {call.backend for call in calls} == {"numpy"}


def test_hidden_fields_are_not_overwritten():
    records = np.ones(4, [("a", "i4"), ("b", "i4"), ("c", "i4")])
    pb.transpose(np.zeros_like(records)[["a", "c"]], out=records[["a", "c"]])
    assert records.tolist() == [(0, 1, 0)] * 4


def test_split_into_views_of_its_input():
    x = np.arange(8.0)
    pb.split(x, [-1, 4], out=[x[1::2], x[::2]])
    assert x.tolist() == [4, 0, 5, 1, 6, 2, 7, 3]


@pytest.mark.parametrize("size", [1, 2, 3, 4, 8, 12, 16, 40])
def test_transposes_with_ragged_edges(level, size):
    sides = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 70, 600]
    for shape in itertools.product(sides, repeat=2):
        x = any_bits(shape, f"V{size}")
        assert_same_bits(pb.transpose(x), x.T)


@pytest.mark.parametrize("backend", MOVERS)
@given(
    shape=array_shapes(min_dims=0, max_dims=7, min_side=0, max_side=5),
    dtype=st.sampled_from(DTYPES),
    layouts=st.tuples(st.sampled_from(LAYOUTS), st.sampled_from(WRITEABLE_LAYOUTS)),
    data=st.data(),
)
def test_transpose(backend, shape, dtype, layouts, data):
    x, axes = any_bits(shape, dtype), data.draw(st.permutations(range(len(shape))))
    result = pb.transpose(held(x, layouts[0]), axes, backend=backend)
    assert result.flags.c_contiguous
    assert_same_bits(result, x.transpose(axes))
    out = held(np.zeros_like(result), layouts[1])
    assert_same_bits(pb.transpose(x, axes, out=out, backend=backend), result)
    assert_guards_intact(out)


@pytest.mark.parametrize("backend", MOVERS)
@pytest.mark.parametrize(
    "shape", [(2,) * 14, (1,) * 60 + (2, 3, 4, 5), (2, 3, 50, 60), (2, 50, 60, 3)]
)
def test_transpose_of_high_ranks_and_images(team, backend, shape):
    x = values(shape, "u1")
    for axes in (None, (0, *range(2, x.ndim), 1), (0, x.ndim - 1, *range(1, x.ndim - 1))):
        assert_same_bits(pb.transpose(x, axes, backend=backend), x.transpose(axes))


@pytest.mark.parametrize("dtype", ["f2", "bfloat16", "f4", "f8", "c16", "i4", "i8", "?"])
@pytest.mark.parametrize("layout", WRITEABLE_LAYOUTS)
def test_fill(level, dtype, layout):
    for shape in [(), (0,), (5,), (67,), (33, 130), (40_003,)]:
        x = held(np.zeros(shape, dtype), layout)
        assert pb.fill(x, 3) is x
        assert_same_bits(x, np.full(shape, 3, dtype))
        assert_guards_intact(x)


def test_fill_is_exact():
    assert pb.fill(np.zeros(99, "i8"), 2**62 + 1).tolist() == [2**62 + 1] * 99
    assert np.signbit(pb.fill(np.ones(99, "f4"), -0.0)).all()
