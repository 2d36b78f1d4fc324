"""`unique`, `isin`, stable orders and `ufunc.at`, on seeded random calls."""

import numpy as np
import pytest

import pyblasdnn as pb
from support import (
    LAYOUTS,
    PATCH_THRESHOLDS,
    assert_unchanged,
    bits_and_warnings,
    held,
    threads,
    values,
    without_thresholds,
)

INTEGERS = list("bBhHiIlL")
ODD_FLOATS = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1e-45, 1.0]


def column(rng, n, dtype):
    """Values that are distinct, repeated, narrow, or alike in all but their last bits."""
    x = values(n, dtype, rng.integers(99))
    kind = rng.integers(6)
    if kind == 1:
        x = rng.choice(x[: rng.choice([1, 2, 30, n // 2 + 1])], n)
    elif kind == 2:
        x = rng.integers(0, rng.choice([2, 100]), n).astype(dtype)
    elif kind == 3:
        bits = x.view(f"u{x.itemsize}")
        bits[:] = rng.choice(bits[:3], n) ^ (bits % 64)
    elif kind == 4 and x.dtype.kind == "f":
        x = np.where(rng.random(n) < 0.3, rng.choice(ODD_FLOATS, n), x).astype(dtype)
    return x


def laid_out(rng, x):
    return held(x, rng.choice(["C", "C", *LAYOUTS]))


def length(rng):
    return int(rng.choice([2, 40, 600, 5000]) + rng.integers(30))


def stable_argsort(rng):
    x = laid_out(rng, column(rng, length(rng), rng.choice(list("iIlLfd"))))
    return lambda: x.argsort(kind="stable")


def lexsort(rng):
    n = length(rng)
    dtypes = rng.choice([*INTEGERS, "f", "d"], rng.integers(1, 6))
    keys = [laid_out(rng, column(rng, n, dtype)) for dtype in dtypes]
    return lambda: np.lexsort(keys)


def unique_items(rng):
    x = column(rng, 6 * length(rng), rng.choice(INTEGERS))
    x = laid_out(rng, x.reshape([(-1,), (2, -1, 3)][rng.integers(2)]))
    options = (rng.random(3) < 0.4).tolist()
    return lambda: np.unique(x, *options)


def unique_rows(rng):
    n, dtype = length(rng), rng.choice([*INTEGERS, "f", "d"])
    rows = np.stack([column(rng, n, dtype) for _ in range(rng.choice([1, 2, 4, 12]))], 1)
    rows = rows[rng.integers(n, size=n)]
    if rows.shape[1] > 2 and rng.random() < 0.5:
        rows = rows.reshape(n, 2, -1)
    axis = int(rng.integers(-rows.ndim, rows.ndim))
    x = laid_out(rng, np.moveaxis(rows, 0, axis))
    options = (rng.random(3) < 0.5).tolist()
    return lambda: np.unique(x, *options, axis=axis)


def isin(rng):
    x = column(rng, 2 * length(rng), rng.choice(INTEGERS))
    others = column(rng, length(rng), x.dtype if rng.random() < 0.7 else rng.choice(INTEGERS))
    others[::2] = rng.choice(x, len(others[::2]))
    x, others = laid_out(rng, x.reshape(-1, 2)), laid_out(rng, others)
    invert = bool(rng.integers(2))
    return lambda: np.isin(x, others, invert=invert)


def at(rng):
    ufunc = getattr(np, rng.choice(["add", "subtract", "multiply", "maximum", "minimum"]))
    n, width, dtype = length(rng) // 2 * 2, rng.choice([2, 3, 19]), rng.choice(list("dfdfliB"))
    target = column(rng, 30 * width, dtype).reshape(30, width)
    shape = [(n,), (n // 2, 2)][rng.integers(2)]
    indices = rng.integers(-30, 30 + (rng.random() < 0.1), shape, dtype=rng.choice(list("il")))
    terms = column(rng, n * width, dtype).reshape(*shape, width)
    terms = laid_out(rng, [terms, terms, terms[0], terms[..., :1]][rng.integers(4)])
    layout = rng.choice(["C", "C", "F", "padded", "stepped", "reversed"])

    def call():
        written = held(target, layout)
        try:
            ufunc.at(written, indices, terms)
        except IndexError as error:
            return written, np.array(str(error))
        return written

    return call


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("maker", [stable_argsort, lexsort, unique_items, unique_rows, isin, at])
def test_random_calls_mean_what_they_did(maker, count):
    taken = 0
    with threads(count), without_thresholds(*PATCH_THRESHOLDS):
        for seed in range(150):
            call = maker(np.random.default_rng([count, seed]))
            expected = bits_and_warnings(call)
            with pb.patch(only=["indexing" if maker is at else "sorting"]), pb.trace() as calls:
                assert bits_and_warnings(call) == expected, seed
            taken += any(each.backend == "native" for each in calls)
    assert taken > 30


X = values(9000, "i8")


@pytest.mark.parametrize(
    "call",
    [
        lambda: np.lexsort((X, X[1:])),
        lambda: np.lexsort((X, X), axis=1),
        lambda: np.lexsort(X.reshape(1, -1).repeat(3, 0)),
        lambda: np.lexsort((X, list(X))),
        lambda: np.unique(X, axis=1),
        lambda: np.unique(X % 9, axis=0),
        lambda: np.unique(X.reshape(3, -1), axis=0),
        lambda: np.unique_values(X % 99),
        lambda: np.unique_counts(X % 99).counts,
        lambda: np.isin(X, []),
        lambda: np.isin(X, [2**70] * 9),
        lambda: np.isin(X, X[:99], kind="table"),
        lambda: np.isin(X // 2**60 * 2**60, X[:99], assume_unique=True),
        lambda: np.add.at(np.zeros((9, 3)), X % 9, np.ones((9000, 2))),
        lambda: np.add.at(np.zeros((9, 3), int), X % 9, np.ones((9000, 3))),
        lambda: np.add.at(np.zeros((9000, 3)), X > 0, np.ones(3)),
        lambda: np.add.at(np.zeros((9, 3)), X % 9, np.full(3, 1e308)),
    ],
)
def test_odd_and_bad_calls_are_the_originals(call):
    assert_unchanged(call)


def test_data_in_order_is_left_to_numpys_merges():
    with pb.patch(only=["sorting"]), pb.trace() as calls:
        np.arange(9000.0).argsort(kind="stable")
        np.lexsort((np.arange(9000), -np.arange(9000)))
    assert not any(call.backend == "native" for call in calls)
