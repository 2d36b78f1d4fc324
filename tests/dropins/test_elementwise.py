"""The `elementwise` part of the patch."""

import gc
import threading
import tracemalloc

import numpy as np
import pytest
from scipy import special

import pyblasdnn as pb
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.elementwise.ufunc_names import EXPORTED, SCIPY_SPECIAL
from pyblasdnn._dropins.type_codes import INT64, NUMBERS
from pyblasdnn._engine import tuning
from support import (
    PATCH_THRESHOLDS,
    assert_unchanged,
    bits_and_warnings,
    held,
    taking,
    threads,
    values,
    without_thresholds,
)

X, STACK = values((500, 400), "f8"), values((2000, 3, 3), "f8") + 9 * np.eye(3)


def test_a_large_input_may_broadcast_to_an_empty_out():
    with threads(2), pb.patch():
        assert np.exp(X, out=np.empty((0, *X.shape))).size == 0
        np.copyto(np.empty((0, *X.shape)), X)


def awkward(dtype, seed, count=12_600):
    x = values(count, dtype, seed)
    if x.dtype.kind in "iu":
        x[::2] %= 7
    elif x.dtype.kind in "fc":
        limits = np.finfo(x.dtype)
        specials = np.array(
            [np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1, limits.max, limits.smallest_subnormal],
            x.dtype,
        )
        x[:: 3 + seed] = np.random.default_rng(seed).choice(specials, len(x[:: 3 + seed]))
    return x


UFUNCS = {each for each in EXPORTED if each.signature is None} | {np._core.umath.clip}
UFUNC_LAYOUTS = [
    lambda x, _: x,
    lambda x, _: x[::-1],
    lambda x, _: x[:9001:2],
    lambda x, _: held(x.reshape(120, 105), "padded"),
    lambda x, place: x.reshape(4200, 3)[: 1 if place == 1 else None],
    lambda x, place: x.reshape(105, 120).T if place else x.reshape(120, 105),
    lambda x, place: x[7] if place == 1 else x,
]


def assert_threaded_with_the_same_bits(ufunc, make, codes, layouts):
    cases = [
        [
            layout(make(np.dtype(code), place), place)
            for place, code in enumerate(signature[: ufunc.nin])
        ]
        for signature in ufunc.types
        if set(signature) <= set(f"{codes}->")
        for layout in layouts
    ]
    expected = [bits_and_warnings(ufunc, *operands) for operands in cases]
    with without_thresholds(*PATCH_THRESHOLDS), tuning.overridden(elementwise_task_nanoseconds=500):
        for count in (2, 5):
            with threads(count), pb.patch(only=["elementwise"]), pb.trace() as calls:
                for operands, outcome in zip(cases, expected, strict=True):
                    assert bits_and_warnings(ufunc, *operands) == outcome, [
                        (x.dtype, x.strides) for x in operands
                    ]
            reasons = {call.reason for call in calls}
            assert not cases or any(call.kernel == "numpy_loop_on_team" for call in calls), reasons


@pytest.mark.parametrize("ufunc", sorted(UFUNCS, key=repr), ids=lambda ufunc: ufunc.__name__)
def test_every_ufunc_and_dtype_has_numpys_bits(ufunc):
    assert_threaded_with_the_same_bits(ufunc, awkward, NUMBERS, UFUNC_LAYOUTS)


@pytest.mark.parametrize(
    "ufunc", [np.multiply, np.divide, np.less, np.ldexp], ids=lambda ufunc: ufunc.__name__
)
@pytest.mark.parametrize("own", ["i4", "f4", "f8", "c8"])
@pytest.mark.parametrize("asked", ["?", "i4", "f4", "f8", "c8"])
def test_a_dtype_keyword_is_taken_only_where_it_changes_nothing(ufunc, own, asked):
    a, b = values((50, 300), own), values(300, own, 1)

    def outcome():
        try:
            return bits_and_warnings(lambda: ufunc(a, b, dtype=np.dtype(asked)))
        except TypeError as error:
            return str(error)

    expected = outcome()
    with (
        without_thresholds(*PATCH_THRESHOLDS),
        threads(2),
        pb.patch(only=["elementwise"]),
        pb.trace() as calls,
    ):
        assert outcome() == expected
    changes_nothing = own == asked and (
        ufunc is np.multiply or (ufunc is np.divide and own != "i4")
    )
    assert any(call.kernel == "numpy_loop_on_team" for call in calls) == changes_nothing


@pytest.mark.parametrize(
    "name", sorted(name for name in SCIPY_SPECIAL if hasattr(special._ufuncs, name))
)
def test_scipys_special_functions_have_the_same_bits(name):
    def make(code, place):
        x = values(12_600, code, place)
        if x.dtype.kind in "iu":
            return (x % 7).astype(code)
        x = x if place % 2 else abs(x).astype(code)
        x[::97], x[1::97] = np.nan, 0
        return x

    ufunc = getattr(special._ufuncs, name)
    if isinstance(ufunc, np.ufunc):
        assert_threaded_with_the_same_bits(ufunc, make, "lfdD" + INT64, UFUNC_LAYOUTS[::3])


def test_scipys_error_state_is_kept():
    x = np.ones(200_000)
    x[-1] = 0
    with threads(2), pb.patch():
        with special.errstate(singular="raise"), pytest.raises(special.SpecialFunctionError):
            special.gammaln(x)
        with special.errstate(singular="warn"), pytest.warns(special.SpecialFunctionWarning):
            special.gammaln(x)


def test_another_packages_ufunc_stays_on_the_calling_thread():
    seen = set()
    noting = np.frompyfunc(lambda x: seen.add(threading.get_ident()), 1, 1)
    with threads(2), pb.patch():
        noting(X)
    assert seen == {threading.get_ident()}


@pytest.mark.parametrize("state", ["raise", "call"])
def test_a_flag_from_any_thread_follows_errstate(state):
    x, seen = np.ones(1_000_000), []
    x[-1] = 0
    with threads(3), pb.patch(), np.errstate(divide=state, call=lambda *event: seen.append(event)):
        try:
            1 / x
        except FloatingPointError as error:
            seen.append(str(error))
    assert seen == [
        "divide by zero encountered in divide" if state == "raise" else ("divide by zero", 1)
    ]


@pytest.mark.parametrize("view", [np.s_[:], np.s_[::-1], np.s_[:, ::-1]])
def test_an_in_place_call_that_raises_leaves_what_numpy_leaves(view):
    def left_behind():
        x = np.full((1, 1_000_000), -1.5)
        with np.errstate(invalid="raise"), pytest.raises(FloatingPointError):
            x **= x[view]
        return x

    expected = left_behind()
    with threads(2), pb.patch():
        assert np.array_equal(left_behind(), expected, equal_nan=True)


@pytest.mark.parametrize(
    "expression", ["(x + 1) * 2 + x", "x.astype('f4') + x", "x.reshape(-1, 4) * x[:4]"]
)
def test_an_elementwise_call_needs_no_more_memory(expression):
    def peak():
        gc.collect()
        tracemalloc.start()
        try:
            eval(expression, {"x": x})
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    x = np.ones(2_000_000)
    plain = peak()
    with threads(2), pb.patch():
        assert peak() < plain + 1e6


def test_numpys_buffer_size_is_followed():
    base, exponents, x = (
        np.full((3000, 40), -np.inf),
        np.full((3000, 1), 0.5),
        values((300, 300), "f4"),
    )
    found = np.setbufsize(16)
    try:
        assert_unchanged(lambda: np.power(base, exponents))
        assert_unchanged(lambda: x.sum(dtype="f8") + x[:, 1:].sum(dtype=np.float64))
        with threads(2), pb.patch(), pb.trace() as calls:
            np.exp(x)
    finally:
        np.setbufsize(found)
    assert calls[0].reason == Declined.SETTINGS.value


SIGNALLING = np.array([0x7FA00000], "u4").view("f4")
CUBE = values((300, 1, 400), "f8")


@pytest.mark.parametrize(
    "call",
    [
        lambda: np.add(CUBE, CUBE, CUBE.copy(), out=None),
        lambda: np.add(CUBE, CUBE, None, out=CUBE.copy()),
        lambda: np.where(CUBE > 0, CUBE, SIGNALLING),
        lambda: np.where(CUBE > 0, CUBE, SIGNALLING[0]),
        lambda: np.where(CUBE > 0, CUBE, SIGNALLING.repeat(400)),
        lambda: np.where(np.asfortranarray(CUBE > 0), np.asfortranarray(CUBE), 0),
        lambda: np.asfortranarray(CUBE).sum(2, keepdims=True),
    ],
)
def test_odd_calls_are_judged_as_numpy_judges_them(call):
    assert_unchanged(call)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("cols", [7, 45, 107, 9001])
@pytest.mark.parametrize(
    "call",
    [
        "np.maximum(a, b[..., :1])",
        "np.minimum(b[..., :1], a)",
        "np.maximum(a[..., 1:], -0.0)",
        "a[:, 1:] + b[:, :-1]",
    ],
)
def test_broadcasts_and_long_runs_keep_the_bits_of_zeros_and_nans(call, cols, dtype):
    items = np.array([0.0, -0.0, 1, -1, np.nan, -np.nan], dtype)
    a, b = np.random.default_rng(cols).choice(items, (2, 5, 100_000 // cols, cols))
    names = {"np": np, "a": a, "b": b}
    expected = eval(call, names)
    with taking():
        result = eval(call, names)
    assert result.tobytes() == expected.tobytes()


@pytest.mark.parametrize("side", [3, 600])
def test_a_call_that_raises_writes_only_where_numpy_needs_no_copy(side):
    def divided():
        a = np.arange(float(side * side)).reshape(1, side, side)
        with np.errstate(all="raise"), pytest.raises(FloatingPointError):
            a[::2].__itruediv__(a[::-2])
        return a

    assert_unchanged(divided)
