import pickle

import numpy as np
import pytest

import pyblasdnn as pb
from support import MOVERS, assert_same_bits, assert_sum, held, values

LAYOUT_NAMES = ["nchw", "nhwc", "chwn", "nChw8c", "nChw16c", "aBcd4b", "NChw16n16c", "OIhw4i16o4i"]


@pytest.mark.parametrize("layout", LAYOUT_NAMES)
@pytest.mark.parametrize("dtype", ["f4", "bfloat16", "i1", "f8"])
@pytest.mark.parametrize("channels", [0, 3, 16, 21])
def test_round_trip(layout, dtype, channels):
    x = held(values((2, channels, 5, 3), dtype), "reversed")
    memory = pb.Memory(x, layout)
    assert (memory.shape, memory.dtype, memory.layout) == (x.shape, x.dtype, layout)
    assert_same_bits(np.asarray(memory), x)
    assert_same_bits(np.asarray(pickle.loads(pickle.dumps(memory))), x)


def test_items_lie_where_onednn_puts_them():
    x = 1 + np.arange(2 * 11 * 3 * 4.0).reshape(2, 11, 3, 4)
    expected = np.zeros(2 * 16 * 3 * 4)
    for (n, c, h, w), value in np.ndenumerate(x):
        expected[n * 16 * 12 + c // 8 * 12 * 8 + h * 4 * 8 + w * 8 + c % 8] = value
    assert np.array_equal(pb.Memory(x, "nChw8c")._stored.ravel(), expected)


@pytest.mark.parametrize("backend", MOVERS)
@pytest.mark.parametrize("layout", LAYOUT_NAMES)
@pytest.mark.parametrize(
    ("axis", "sizes"), [(1, [16, 5]), (1, [3, 0, 18]), (0, [1, 1]), (-1, [1, 2])]
)
def test_split_and_concat(backend, layout, axis, sizes):
    x = values((2, 21, 5, 3), "f4")
    parts = pb.split(pb.Memory(x, layout), sizes, axis, backend=backend)
    for part, expected in zip(parts, np.split(x, np.cumsum(sizes)[:-1], axis), strict=True):
        assert part.layout == layout
        assert_same_bits(np.asarray(part), expected)
    whole = pb.concat([np.asarray(parts[0]), *parts[1:]], axis, backend=backend)
    assert whole.layout == layout
    assert_same_bits(np.asarray(whole), x)


@pytest.mark.parametrize("backend", MOVERS)
def test_sum_takes_the_layout_of_the_first_blocked_input(backend):
    xs = list(values((4, 2, 11, 3, 3), "f4"))
    mixed = [
        xs[0],
        pb.Memory(xs[1], "nhwc"),
        pb.Memory(xs[2], "nChw8c"),
        pb.Memory(xs[3], "nChw16c"),
    ]
    total = pb.sum([*mixed, np.zeros(0)], scales=[1, 2, 3, 4, 5], backend=backend)
    assert total.layout == "nChw8c"
    assert_sum(np.asarray(total), xs, [1, 2, 3, 4])
    for out in (np.empty_like(xs[0]), mixed[3]):
        assert pb.sum(mixed, out=out, backend=backend) is out
        assert_sum(np.asarray(out), xs)


def test_shapes_are_checked_without_the_padding():
    three, five = (pb.Memory(np.ones((1, c, 2, 2), "f4"), "nChw8c") for c in (3, 5))
    with pytest.raises(ValueError, match=r"\(1, 5, 2, 2\)"):
        pb.sum([three, five])
    with pytest.raises(ValueError, match=r"\(1, 5, 2, 2\)"):
        pb.concat([three, five], 0)
    with pytest.raises(ValueError, match="out has shape"):
        pb.sum([three, three], out=five)
    with pytest.raises(TypeError, match="in place"):
        pb.fill(three, 0)
