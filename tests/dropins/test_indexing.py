"""Masks, index arrays, slices and searches, on seeded random calls."""

import operator
import threading
from functools import partial

import numpy as np
import pytest

import pyblasdnn as pb
from calls import assert_same_on_random_calls, assert_small_peak
from support import taking, threads

CODES = "ddffBhlD?"
MODES = ["raise", "raise", "clip"]


def indices(draw, length, shape):
    """Some are negative or repeated, and now and then one is out of range."""
    x = draw.numbers.integers(-length * (draw.random() < 0.5), length, shape)
    if x.size and draw.random() < 0.08:
        x.flat[draw.randrange(x.size)] = draw.choice([length, -length - 1, 2**62])
    return draw.hold(x.astype(draw.choice("llllihIL")))


def mask(draw, shape):
    x = draw.values([side + (draw.random() < 0.02) for side in shape], "?")
    if draw.random() < 0.3:
        x = np.sort(x, None).reshape(x.shape)
    if draw.random() < 0.1:
        x = (x * np.uint8(6)).view(bool)
    return draw.hold(x)


def basic(draw, length):
    ends = [draw.choice([None, draw.randint(-length - 1, length + 1)]) for _ in range(2)]
    return draw.choice(
        [slice(None), slice(None), slice(*ends, draw.choice([None, 2, -1])), draw.randrange(length)]
    )


def decorated(draw, entries):
    if draw.random() < 0.3:
        start = draw.randint(0, len(entries))
        entries[start : start + draw.randrange(2)] = [draw.choice([..., None])]
    return tuple(entries) if len(entries) != 1 or draw.random() < 0.3 else entries[0]


def reading(draw):
    a = draw.array(draw.shape(1, 4), draw.choice(CODES))
    if draw.random() < 0.05:
        a = np.zeros(a.shape, draw.choice(["U3", "M8[s]", "O", "i2,f4"]))
    if draw.random() < 0.25:
        return operator.getitem, [a, mask(draw, a.shape[: draw.choice([None, None, 1, 2])])], {}
    entries, shape = (
        [basic(draw, length) for length in a.shape],
        draw.choice([[0], *(draw.shape(1, 2) for _ in range(20))]),
    )
    first = draw.randrange(a.ndim)
    for axis in {
        first,
        draw.choice([first, first, min(first + 1, a.ndim - 1), draw.randrange(a.ndim)]),
    }:
        sides = [draw.choice([side, side, side, 1]) for side in shape]
        entries[axis] = (
            indices(draw, a.shape[axis], sides)
            if draw.random() < 0.8
            else mask(draw, [a.shape[axis]])
        )
    return operator.getitem, [a, decorated(draw, entries[: draw.randint(first + 1, a.ndim)])], {}


def number(draw):
    return draw.choice(
        [0, 1.5, -3, 300, np.nan, 1e300, True, 2j, np.float32(2.5), np.float64(7), np.array(3)]
    )


def writing_by_mask(draw):
    a = draw.array(draw.shape(1, 3), draw.choice(CODES))
    chosen = a if a.dtype == bool and draw.random() < 0.2 else mask(draw, a.shape)
    count = np.count_nonzero(chosen) + (draw.random() < 0.05)
    values = draw.array([count], draw.choice(a.dtype.char * 6 + "d"))
    return (
        operator.setitem,
        [a, chosen, draw.choice([number(draw), values, values, values[:1], a.ravel()[:count]])],
        {},
    )


def writing_slices(draw):
    a = draw.array(draw.shape(1, 3), draw.choice(CODES))
    key = tuple(basic(draw, length) for length in a.shape)
    shape = [draw.choice([side] * 12 + [1, side + 1]) for side in a[key].shape][
        draw.choice([0, 0, 0, 1]) :
    ]
    values = draw.array(shape, draw.choice(a.dtype.char * 3 + CODES))
    value = draw.choice([number(draw), values, values, values, np.flip(a[key]), values[None]])
    return operator.setitem, [a, decorated(draw, list(key)), value], {}


def taking_and_listing(draw):
    a = draw.array(draw.shape(1, 3), draw.choice(CODES))
    axis = draw.choice([None, *range(-a.ndim, a.ndim)])
    length = a.size if axis is None else a.shape[axis]
    return draw.choice(
        [
            (
                np.take,
                [a, indices(draw, length, draw.shape(1, 2)), axis],
                {"mode": draw.choice(MODES)},
            ),
            (
                np.take,
                [a, draw.numbers.integers(-length, length + draw.randrange(2), 50), axis],
                {"mode": "wrap"},
            ),
            (np.compress, [mask(draw, [length - (draw.random() < 0.2)]), a, axis], {}),
            (
                draw.choice([np.nonzero, np.where, np.argwhere]),
                [draw.choice([a, mask(draw, a.shape)])],
                {},
            ),
        ]
    )


def counting(draw):
    n = draw.choice([*draw.shape(1, 1), 40_000])
    bins = draw.numbers.integers(-(draw.random() < 0.05), draw.choice([2, 100, 5000]), n).astype(
        draw.choice("llihBHb?")
    )
    weights = draw.choice([None, draw.array([n + (draw.random() < 0.05)], draw.choice("ddfl"))])
    return np.bincount, [draw.hold(bins), weights, draw.choice([0, 0, 0, 7, 9000, -1])], {}


def searching(draw):
    table, keys = (draw.values(draw.shape(1, most), draw.choice("dddflihB")) for most in (1, 2))
    in_order = partial(np.sort, kind="stable")  # on Arm, the default orders 0.0 and -0.0 at random
    table = in_order(table[: draw.choice([None, 20, 2])]) if draw.random() < 0.9 else table
    keys = draw.choice([keys, keys, in_order(keys), table, draw.numbers.permutation(table)])
    table, keys = draw.hold(table), draw.hold(keys)
    if draw.random() < 0.5:
        return np.searchsorted, [table, keys, draw.choice(["left", "right"])], {}
    ends = draw.choices([None, None, 1, -2.5, np.nan], k=2)
    return np.interp, [keys, table, draw.array(table.shape, draw.choice("ddfD")), *ends], {}


@pytest.mark.parametrize(
    "maker", [reading, writing_by_mask, writing_slices, taking_and_listing, counting, searching]
)
def test_random_calls_mean_what_they_did(maker, level):
    assert_same_on_random_calls(maker, "indexing", level)


def test_large_arrays_are_cut_without_seams():
    rng = np.random.default_rng(0)
    a, chosen, rows = (
        rng.random((700, 900)),
        rng.random((700, 900)) < 0.4,
        rng.integers(-700, 700, 3000),
    )

    def results():
        written = a.copy()
        written[chosen] = -a[chosen]
        return (
            a[chosen],
            a[rows],
            a[:, rows],
            a.take(rows, 1),
            a[rows[:, None], rows[:500]],
            *chosen.nonzero(),
            written,
        )

    expected = results()
    with threads(5), pb.patch(only=["indexing"]), pb.trace() as calls:
        found = results()
    assert {call.backend for call in calls} == {"native"}
    assert all(map(np.array_equal, found, expected))


def test_a_subclass_keeps_its_own_subscripts():
    a = np.ma.masked_less(np.arange(200_000.0), 5)
    with taking():
        chosen = a[np.arange(200_000)[::-1]]
    assert chosen.mask[-5:].all()


def test_a_mask_that_another_thread_changes_corrupts_nothing():
    a, chosen, stop = np.ones(300_000), np.zeros(300_000, bool), threading.Event()

    def flip():
        while not stop.is_set():
            np.logical_not(chosen, chosen)

    # NumPy's own loop would write out of bounds here, so the attempt is called alone.
    from pyblasdnn._dropins.indexing.attempts import getitem

    thread = threading.Thread(target=flip)
    thread.start()
    try:
        results = [getitem(a, chosen) for _ in range(100)]
    finally:
        stop.set()
        thread.join()
    assert all(
        result.name == "CHANGED" if hasattr(result, "name") else (result == 1).all()
        for result in results
    )


@pytest.mark.measures_memory
@pytest.mark.parametrize(
    "call",
    ["a[a > 0]", "a[:, np.arange(4000)]", "np.nonzero(a)", "np.interp(a, [0.0, 2], [1.0, 2])"],
)
def test_indexing_needs_no_more_memory_than_numpys(call):
    assert_small_peak("a = np.ones((4000, 4000), 'f')", call)
