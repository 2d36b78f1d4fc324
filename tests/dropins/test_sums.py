"""The `sums` part of the patch, which has NumPy's bits."""

import itertools

import numpy as np
import pytest

import pyblasdnn as pb
import pyblasdnn.numpy as fast
from support import FLOATS, assert_unchanged, held, outcome, taking, values


def test_a_permutation_test_counts_the_observed_sum():
    signs = np.array(list(itertools.product([1.0, -1.0], repeat=10)))
    with pb.patch():
        for seed in range(60):
            d = abs(values(10, "f8", seed))
            assert ((signs * d).sum(1) >= d.sum()).mean() == 1 / 1024


SUMS = [
    ((1_000_003,), None),
    ((5, 200_001), 1),
    ((3000, 131), 1),
    ((20_000, 8), 1),
    ((20_000, 3), 1),
    ((9000, 3), 0),
    ((700, 2500), 0),
    ((300, 9, 5), 1),
    ((40, 16, 33, 31), (0, 2, 3)),
    ((30, 17, 50, 40), (1, 3)),
    ((70_000, 2, 4), (0, 2)),
    ((90, 100, 110), None),
    ((3, 50, 9000), (1, 2)),
]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("shape", "axis"), SUMS)
def test_sums_have_numpys_bits(level, dtype, shape, axis):
    x = values(shape, dtype)
    expected = x.sum(axis).tobytes()
    for count in (1, 3):
        with taking(count):
            assert x.sum(axis).tobytes() == expected


@pytest.mark.parametrize("layout", ["F", "padded", "stepped", "reversed", "permuted"])
@pytest.mark.parametrize(
    ("dtype", "total"), [("f4", None), ("c16", None), ("f4", "f8"), ("i8", "f8"), ("f2", "f4")]
)
@pytest.mark.parametrize(("shape", "axis"), SUMS)
def test_sums_follow_numpys_buffer(layout, dtype, total, shape, axis):
    x = held(values(shape, dtype), layout)
    assert_unchanged(lambda: x.sum(axis, total and np.dtype(total)))


@pytest.mark.parametrize("name", ["sum", "mean", "var", "std", "average"])
@pytest.mark.parametrize("dtype", ["f4", "f8", "i8", "u1"])
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_the_namespace_has_numpys_bits(name, dtype, axis):
    x = values((1001, 333), dtype)
    options = (
        {"weights": abs(values(x.shape[axis] if axis else x.shape, dtype, 1))}
        if name == "average"
        else {}
    )
    ours, theirs = (
        outcome(lambda m=module: getattr(m, name)(x, axis, **options)) for module in (fast, np)
    )
    assert ours == theirs


@pytest.mark.parametrize("name", ["sum", "max", "min"])
@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("others", [np.nan, -np.nan, np.inf, 1e308])
def test_nans_keep_their_bits_and_need_no_second_run(level, name, axis, others):
    x = values((400, 400), "f8")
    x[::50, ::30], x[100::75, 7::11] = np.nan, others
    assert_unchanged(lambda: getattr(x, name)(axis))
    if not np.signbit(others):
        with taking(), np.errstate(over="ignore"):
            getattr(x[:, :350] * 0.01, name)(axis)


@pytest.mark.parametrize("name", ["min", "sum", "prod", "mean", "var"])
def test_reductions_of_reversed_arrays_into_out_are_numpys_own(name):
    """NumPy 2.0.0 goes through them in another order, and the patch must not change what a program
    gave.
    """
    reduce = getattr(values((430, 230), "f8")[::-1, ::-1], name)
    expected = reduce(1, out=np.empty(430))
    with pb.patch(only=["sums", "elementwise"]), pb.trace() as calls:
        assert reduce(1, out=np.empty(430)).tobytes() == expected.tobytes()
    assert name == "var" or [call.backend for call in calls] == ["numpy"]


@pytest.mark.parametrize("column", [0, 255, 256, 700, 1743, 1744, 1999])
def test_unlike_nans_are_found_in_any_column(column):
    a = values((8, 2000), "f8")
    a[1, column], a[5, column] = np.nan, -np.nan
    expected = a.sum(0)
    with pb.patch(only=["sums"]), pb.trace() as calls:
        assert a.sum(0).tobytes() == expected.tobytes()
    assert [call.backend for call in calls] == ["numpy"]
