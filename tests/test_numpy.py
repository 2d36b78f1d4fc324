"""Each drop-in beside the original: values, dtype, shape, memory order, warnings and errors."""

import importlib
import operator
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as shapes

import pyblasdnn as pb
import pyblasdnn.numpy as fast
from pyblasdnn._engine import tuning
from support import LAYOUTS, eps_of, held, threads, values, without_thresholds

DTYPES = st.sampled_from(
    ["f4", "f8"] * 3 + ["c8", "c16", "f2", "bfloat16", "i1", "u1", "i4", "u8", "?"]
)
AXES = st.none() | st.integers(-4, 4) | st.lists(st.integers(-3, 3), max_size=3).map(tuple)
thorough = settings(max_examples=600)


@st.composite
def arrays(draw, shape, dtype):
    x = values(shape, dtype if draw(st.integers(0, 15)) else draw(DTYPES), draw(st.integers(0, 3)))
    if x.size and x.dtype.kind == "f" and not draw(st.integers(0, 7)):
        x.flat[0] = draw(st.sampled_from([np.nan, np.inf]))
    return held(x, draw(st.sampled_from(["C"] * 6 + ["F"] * 2 + LAYOUTS)))


def outcome(function, *args, **kwargs):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return function(*args, **kwargs), {(w.category, str(w.message)) for w in caught}
        except Exception as error:
            return error, set()


def assert_same(ours, theirs, idle_lanes_may_warn=False):
    (result, warned), (expected, expected_warnings) = ours, theirs
    assert type(result) is type(expected)
    if isinstance(expected, Exception):
        assert str(result) == str(expected)
        return
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    if expected.size:
        long_axes = np.array(expected.shape) > 1
        assert np.array_equal(
            np.array(result.strides)[long_axes], np.array(expected.strides)[long_axes]
        )
    if expected.dtype.kind in "biu":
        np.testing.assert_array_equal(result, expected)
    else:
        tolerance = (
            200 * eps_of(expected.dtype)
            if expected.dtype.itemsize > 2
            else 4 * eps_of(expected.dtype)
        )
        finite = np.isfinite(expected)
        np.testing.assert_array_equal(np.isfinite(result), finite)
        np.testing.assert_allclose(
            np.array(result, "c16")[finite], np.array(expected, "c16")[finite], tolerance, tolerance
        )
    # OpenBLAS's idle lanes make NumPy warn of 0 * inf where the result holds no such product.
    assert warned <= expected_warnings if idle_lanes_may_warn else warned == expected_warnings


def compare(name, *args, **kwargs):
    with without_thresholds("min_dropin"):
        ours = outcome(getattr(fast, name), *args, **kwargs)
    has_infinity = name in ("matmul", "dot", "tensordot") and any(
        np.isinf(x).any() for x in args[:2]
    )
    assert_same(ours, outcome(getattr(np, name), *args, **kwargs), has_infinity)


@thorough
@given(
    st.data(),
    DTYPES,
    shapes.mutually_broadcastable_shapes(signature=np.matmul.signature, max_dims=3, max_side=6),
)
def test_matmul_dot_and_the_patch(data, dtype, sizes):
    a, b = (data.draw(arrays(shape, dtype)) for shape in sizes.input_shapes)
    compare("matmul", a, b)
    compare("matmul", b, a)
    compare("dot", a, b)
    with pb.patch(), without_thresholds("min_dropin"):
        patched = outcome(operator.matmul, a, b)
    assert_same(patched, outcome(operator.matmul, a, b), True)
    out = data.draw(arrays(sizes.result_shape, dtype))
    for name in ("matmul", "dot"):
        expected, theirs = outcome(getattr(np, name), a, b, out=out)
        expected = expected.copy() if expected is out else expected
        result, ours = outcome(getattr(fast, name), a, b, out=out)
        assert_same((result.copy() if result is out else result, ours), (expected, theirs), True)


@thorough
@given(st.data(), DTYPES, st.lists(st.integers(0, 3), min_size=2, max_size=2))
def test_tensordot(data, dtype, ranks):
    a, b = (data.draw(arrays((3,) * rank, dtype)) for rank in ranks)
    side = st.integers(-3, 3) | st.lists(st.integers(-2, 2), min_size=2, max_size=2)
    compare("tensordot", a, b, data.draw(st.integers(-1, 3) | st.tuples(side, side)))


@thorough
@given(
    st.data(),
    DTYPES,
    shapes.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4),
    st.integers(-4, 4),
)
def test_joins(data, dtype, shape, axis):
    parts = data.draw(st.lists(arrays(shape, dtype), max_size=4))
    if parts and shape and data.draw(st.booleans()):
        parts[0] = parts[0][..., :1]
    for name in ("concatenate", "concat", "stack"):
        compare(name, parts, axis=axis)
    for name in ("hstack", "vstack", "column_stack"):
        compare(name, tuple(parts))
    for part in parts:
        compare("ascontiguousarray", part)


@thorough
@given(
    st.data(), DTYPES, shapes.array_shapes(min_dims=0, max_dims=4, max_side=5), AXES, st.booleans()
)
def test_sums(data, dtype, shape, axis, keepdims):
    a = data.draw(arrays(shape, dtype))
    for name in ("sum", "mean"):
        compare(name, a, axis=axis, keepdims=keepdims)
        compare(name, a, axis, np.float64)
    compare("average", a, axis)
    along = (shape[axis],) if isinstance(axis, int) and -len(shape) <= axis < len(shape) else shape
    compare("average", a, axis, weights=np.asarray(abs(data.draw(arrays(along, dtype)))))


def ones(*shape, dtype="f4"):
    return np.ones(shape, dtype)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("matmul", (ones(16, 21, 384), ones(64, 384).T)),
        ("matmul", (ones(2, 9, 4, 8).swapaxes(1, 2), ones(2, 9, 4, 8).transpose(0, 2, 3, 1))),
        ("matmul", (ones(3, 6, dtype="f8"), ones(99, 6, 6, dtype="f8").mT)),
        ("matmul", (ones(5, 99, 4, 4), ones(99, 4, 1))),
        ("matmul", (ones(30, 30, dtype="f2"),) * 2),
        ("matmul", (100 * ones(30, 30, dtype="i1"),) * 2),
        ("dot", (ones(5, 9, 30), ones(30, 7))),
        ("tensordot", (ones(40, 30, 20), ones(30, 40, 5), ([0, 1], [1, 0]))),
        ("concatenate", ([ones(9, 3)] * 2, 1)),
        ("stack", ([ones(9, 3)] * 3, -1)),
        ("hstack", ([ones(9)] * 2,)),
        ("vstack", ([ones(9)] * 2,)),
        ("column_stack", ([ones(9)] * 2,)),
        ("ascontiguousarray", (ones(300, 200).T,)),
        ("sum", (ones(8, 3, 20, 20), (0, 2, 3))),
        ("mean", (ones(8, 20, 20, 3, dtype="u1"), (0, 1, 2))),
        ("average", (ones(50, 60), 0, ones(50))),
    ],
)
def test_ordinary_calls_are_accelerated(name, arguments):
    with pb.trace() as calls:
        ours = outcome(getattr(fast, name), *arguments)
    assert [(call.op, call.backend != "numpy") for call in calls] == [(name, True)]
    assert_same(ours, outcome(getattr(np, name), *arguments))


@pytest.mark.parametrize("door", ["namespace", "patch"])
@pytest.mark.parametrize("shape", [(40_000, 4, 4), (300, 300), (130, 130)])
@pytest.mark.parametrize(
    ("x", "y", "flag"),
    [(1e30, 1e30, "overflow"), (np.inf, 0, "invalid"), (1e-30, 1e-30, "underflow")],
)
def test_flags_from_worker_threads_reach_the_caller(door, shape, x, y, flag):
    a, b = ones(*shape), ones(*shape)
    a[(-1,) * a.ndim], b[(-1,) * b.ndim] = x, y
    if flag == "underflow":
        a[(-1,) * (a.ndim - 1)] = x
        b[..., -1] = y
    with (
        threads(3),
        pb.patch(),
        np.errstate(all="raise"),
        pytest.raises(FloatingPointError, match=flag),
    ):
        (fast.matmul if door == "namespace" else operator.matmul)(a, b)


@pytest.mark.parametrize("n", [3, 7, 13, 101, 259])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_idle_lanes_raise_no_flags(level, n, dtype):
    a = np.full((n, n), np.inf, dtype)
    # Small ones, and at the baseline level all, would go to NumPy, whose own BLAS may raise one.
    ours = tuning.overridden(min_blas_work=1 << 60, min_blas_gemv_items=1 << 60, min_dropin_work=0)
    with ours, pb.patch(), np.errstate(all="raise"):
        for b in (a.copy(), a.copy().T, a[0]):
            assert np.isinf(a @ b).all()


def test_overflow_in_a_sum_or_a_narrow_result_warns_as_numpy_does(level):
    with pytest.warns(RuntimeWarning, match="overflow encountered in reduce"):
        fast.sum(np.full(10**6, 1e38, "f4"))
    with pytest.warns(RuntimeWarning, match="overflow encountered in matmul"):
        fast.matmul(*[np.full((20, 20), 100, "f2")] * 2)


def test_subclasses_and_protocols_go_to_numpy():
    class Lazy:
        def __array_function__(self, function, *_):
            return {fast.concatenate: "joined"}[function]

        def __array_ufunc__(self, ufunc, *_, **__):
            return ufunc.__name__

    assert fast.concatenate([Lazy()]) == "joined"
    assert fast.matmul(ones(2, 2), Lazy()) == "matmul"
    masked = np.ma.masked_less(np.arange(5000.0), 4999)
    assert fast.sum(masked) == 4999
    assert fast.matmul(ones(2, 2), ones(2, 2), dtype="f8").dtype == "f8"


def test_every_other_name_is_numpys_own():
    ours = {name for name in np.__all__ if getattr(fast, name) is not getattr(np, name)}
    assert len(ours) == (27 if hasattr(np, "matvec") else 25)
    assert pb.matmul is fast.matmul
    assert fast.matmul.signature == np.matmul.signature
    assert fast.__version__ == np.__version__
    for name in ("linalg", "random", "lib.stride_tricks"):
        assert importlib.import_module(f"pyblasdnn.numpy.{name}") is importlib.import_module(
            f"numpy.{name}"
        )
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("pyblasdnn.numpy.nonsense")


def is_patched():
    with pb.trace() as calls:
        ones(4, 4) @ ones(4, 4)
    return bool(calls)


def test_patches_nest_and_undo_in_any_order():
    first, second = pb.patch(), pb.patch()
    first.undo()
    first.undo()
    assert is_patched()
    with pb.patch():
        second.undo()
        assert is_patched()
    assert not is_patched()


def test_the_patch_sees_weights_change_and_reaches_einsum():
    x, weights = ones(8, 300), ones(300, 300)
    with pb.patch(), pb.trace() as calls:
        assert ((x @ weights) == 300).all()
        weights *= 2
        assert (np.einsum("ik,kj", x, weights, optimize=True) == 600).all()
        weights @= weights
        x.dot(weights)
    assert (weights == 1200).all()
    assert [call.backend for call in calls if call.op in ("matmul", "dot")] == ["native"] * 4
