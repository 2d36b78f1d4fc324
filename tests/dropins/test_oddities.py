"""Arguments, values and modes that NumPy has its own way with, through every row that they could
reach.
"""

import ctypes
import re
import sys
import warnings
from contextlib import contextmanager
from operator import setitem

import numpy as np
import pytest
from scipy import ndimage

import pyblasdnn as pb
from pyblasdnn._backends.native.kernels import IS_X86
from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._engine import tuning
from support import PATCH_THRESHOLDS, assert_unchanged, outcome, threads, values, without_thresholds
from system import IS_WINDOWS, c_library

EXACT_ROWS = [
    row for row in ROWS if not row.rounds_differently and row.part not in ("memory", "pools")
]
each_exact_row = pytest.mark.parametrize("row", EXACT_ROWS, ids=lambda row: row.name)
X = values((600, 600), "f8")


def observed(example, dtype, hold=lambda x: x):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            found = [
                (np.asarray(x).dtype, np.asarray(x).tobytes()) for x in example.run(dtype, hold)
            ]
        except Exception as error:
            found = repr(error)
    return found, sorted(str(each.message) for each in caught)


def assert_example_unchanged(row, example, dtype, hold=lambda x: x):
    expected = observed(example, dtype, hold)
    with threads(2), without_thresholds(*PATCH_THRESHOLDS), pb.patch(only=[row.part]):
        assert observed(example, dtype, hold) == expected, (example, dtype)


def with_signalling_nans(x):
    x.reshape(-1)[::7].view(f"u{x.itemsize}")[:] = 0x7FA0_0000 if x.itemsize == 4 else 0x7FF4 << 48
    return x


def with_odd_truths(x):
    x.view("u1")[...] *= np.resize(np.uint8([255, 1, 2]), x.shape)
    return x


@each_exact_row
@pytest.mark.parametrize(("dtypes", "hold"), [("fd", with_signalling_nans), ("?", with_odd_truths)])
def test_odd_values_mean_what_they_did(row, dtypes, hold):
    for example in row.examples:
        for dtype in dtypes:
            assert_example_unchanged(row, example, dtype, hold)


@each_exact_row
@pytest.mark.parametrize("axis", ["True", "np.True_", "1.0", "np.int8(1)", "(True,)"])
def test_odd_axes_mean_what_they_did(row, axis):
    for example in row.examples:
        call, count = re.subn(r"axis=1", f"axis={axis}", example.call)
        if count:
            assert_example_unchanged(row, Example(call, *example.shapes), example.dtypes[0])


@pytest.mark.parametrize(
    "call",
    [
        lambda: X.copy().sort(descending=None),
        lambda: np.sort(X, descending=True),
        lambda: X.argsort(descending=False),
        lambda: np.partition(X, 3, kind="introselect"),
        lambda: np.partition(X, True),
        lambda: np.add.reduce(X, 0, None, ...),
        lambda: np.logical_or.reduce(X[:, :20] > 0, 1, None, None, False, True),
        lambda: np.asanyarray(X, copy=True),
        lambda: np.asanyarray(X, "f4", device="cpu"),
        lambda: np.searchsorted(np.array([False, True]), with_odd_truths(X > 0)),
        lambda: np.searchsorted(with_odd_truths(np.arange(9) > 2), X > 0, "right"),
        lambda: np.searchsorted(np.arange(9.0), with_signalling_nans(X.astype("f4"))),
        lambda: np.interp(with_signalling_nans(X.astype("f4")), np.arange(-4.0, 5), np.arange(9.0)),
        lambda: np.interp(X, np.arange(-4.0, 5), with_signalling_nans(np.arange(9, dtype="f4"))),
        lambda: np.quantile(X, np.float32(1e-45), axis=0, method="unknown"),
        lambda: np.quantile(X, np.array([0.5 + 1j]), axis=(0, 0)),
        lambda: (X * 1e38).astype("f4"),
    ],
)
def test_rare_calls_mean_what_they_did(call):
    assert_unchanged(call)


@pytest.mark.parametrize(
    "write",
    [
        lambda a: np.copyto(a, np.array(1e300)),
        lambda a: setitem(a, np.s_[:], np.array(1e300)),
        lambda a: setitem(a, np.s_[:], X * 1e300),
        lambda a: np.cumsum(X * 1e300, 1, dtype="f4", out=a),
        lambda a: np.cumprod(X * 1e300, 0, dtype="f4", out=a),
        lambda a: np.add.reduce(np.stack([X, X]) * 1e300, 0, np.float32, a),
    ],
)
def test_a_call_that_raises_writes_what_numpys_does(write):
    def written():
        a = np.ones(X.shape, "f4")
        with np.errstate(over="raise"), pytest.raises(FloatingPointError):
            write(a)
        return a

    with tuning.overridden(piece_bytes=1 << 16):
        assert_unchanged(written)


def test_a_quantile_that_raises_warns_once():
    with np.errstate(under="warn"):
        assert outcome(lambda: np.percentile(X, [1e-320], axis=7))[1]
        assert_unchanged(lambda: np.percentile(X, [1e-320], axis=7))


@contextmanager
def flushing_subnormals():
    """As a library that was built with -ffast-math does when it loads."""
    libm, environment = c_library(), (ctypes.c_uint32 * 8)()
    libm.fegetenv(environment)
    if IS_WINDOWS:
        libm._controlfp(0x01000000, 0x03000000)  # _DN_FLUSH, within _MCW_DN
    else:
        libm.fesetenv((ctypes.c_uint32 * 8)(*environment[:7], environment[7] | 0x8040))
    try:
        yield
    finally:
        libm.fesetenv(environment)


@pytest.mark.skipif(not IS_X86 or sys.platform == "darwin", reason="knows x86's mode")
@pytest.mark.parametrize(
    "call",
    [
        lambda x: np.sort(x.reshape(-1, 8), kind="stable"),
        lambda x: ndimage.median_filter(x, 3),
        np.cumsum,
    ],
)
def test_subnormals_under_flush_to_zero(call):
    subnormals = abs(X) * 1e-310
    with flushing_subnormals():
        assert_unchanged(lambda: call(subnormals))
