"""Scans, `argmax`, `any` and `all`, and arithmetic on slices, on seeded random calls."""

import numpy as np
import pytest

from calls import assert_same_on_random_calls


def array_and_axis(draw, codes):
    shape = draw.shape(1, 4)
    if len(shape) < 3 and draw.random() < 0.2:
        shape[draw.randrange(len(shape))] = 5000
    a = draw.array(shape, draw.choice(codes))
    if draw.random() < 0.05:
        a = np.broadcast_to(a[:1], a.shape)
    return a, draw.choice([None, *[*range(-a.ndim, a.ndim)] * 3])


def scanning(draw, functions, codes="ddffllihB?LD"):
    a, axis = array_and_axis(draw, codes)
    options = {"axis": axis, "dtype": draw.choice([None] * 6 + [np.float64, np.float32, a.dtype])}
    if draw.random() < 0.2:
        options["out"] = draw.choice([a, draw.array(a.shape, a.dtype.char)])
    return draw.choice(functions), [a], options


def running_totals(draw):
    return scanning(draw, [np.cumsum, np.cumprod])


def running_extremes(draw):
    ufunc, arguments, options = scanning(draw, [np.maximum, np.minimum], "ddffllihB")

    def function(*arguments, **options):
        # A method that was bound before the patch is not caught.
        return ufunc.accumulate(*arguments, **options)

    return (
        function,
        arguments,
        options | {"axis": options["axis"] or 0} | ({"dtype": None} if draw.random() < 0.8 else {}),
    )


def places(draw):
    a, axis = array_and_axis(draw, "ddffliIhB?Le")
    return draw.choice([np.argmax, np.argmin]), [a, axis], {"keepdims": draw.random() < 0.3}


def truths(draw):
    a, axis = array_and_axis(draw, "??????B")
    a = a.view(bool) if draw.random() < 0.5 else a
    return (
        draw.choice([np.any, np.all]),
        [a, draw.choice([axis, axis, (0, -1)])],
        {"keepdims": draw.random() < 0.3},
    )


def arithmetic(draw):
    shape, code = draw.shape(2, 4), draw.choice("dddffflhB?D")
    a, b = (
        draw.array([draw.choice([side] * 3 + [1]) for side in shape[draw.randrange(2) :]], code)
        for _ in "ab"
    )
    function = draw.choice(
        [np.add, np.add, np.multiply, np.subtract, np.divide, np.maximum, np.less, np.bitwise_xor]
    )
    if draw.random() < 0.2:
        return draw.choice(
            [(np.where, [draw.array(shape, "?"), a, b], {}), (np.sqrt, [a], {}), (np.abs, [a], {})]
        )
    return (
        function,
        [a, draw.choice([b, b, b, 2])],
        draw.choice([{}, {}, {"out": a}, {"out": draw.array(shape, code)}]),
    )


@pytest.mark.parametrize(
    ("maker", "part"),
    [
        (running_totals, "sums"),
        *((each, "elementwise") for each in (running_extremes, places, truths, arithmetic)),
    ],
)
def test_random_calls_mean_what_they_did(maker, part, level):
    assert_same_on_random_calls(maker, part, level)
