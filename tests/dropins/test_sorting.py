"""Sorts, partitions, medians and quantiles, on seeded random calls with ties and NaNs."""

import numpy as np
import pytest

from calls import assert_same_on_random_calls
from pyblasdnn._dropins.networks import selection_network

CODES = "dddffflihBI?eD"


def array_and_axis(draw, codes=CODES):
    a = draw.array(draw.shape(1, 3), draw.choice(codes))
    return a, draw.choice([None, a.ndim, *[*range(-a.ndim, a.ndim)] * 4])


def sorting(draw):
    a, axis = array_and_axis(draw)
    options = draw.choice([{}, {}, {"kind": "stable"}, {"stable": True}, {"kind": "heapsort"}])
    return draw.choice([np.sort, np.ndarray.sort, np.argsort]), [a, axis], options


def partitioning(draw):
    a, axis = array_and_axis(draw)
    kth = draw.choice([0, 1, -1, 2, 5, [0, 2], np.array([3, -2, 1]), 4000, 1.0])
    return draw.choice([np.partition, np.ndarray.partition, np.argpartition]), [a, kth, axis], {}


def quantiles(draw):
    a, axis = array_and_axis(draw, "dddffflihB")
    options = {"axis": (0, -1) if draw.random() < 0.1 else axis, "keepdims": draw.random() < 0.2}
    options |= {"overwrite_input": True} if draw.random() < 0.1 else {}
    if draw.random() < 0.4:
        return np.median, [a], options
    options["method"] = draw.choice(
        ["linear", "linear", "lower", "midpoint", "hazen", "inverted_cdf", "none"]
    )
    q = draw.choice([0.5, 0.9, 1, [0.25, 0.75], np.linspace(0, 1, 12), np.float32(0.3), 2.5])
    return draw.choice([np.quantile, np.percentile]), [a, q], options


def nan_forms(draw):
    shape = [draw.randint(1, 4), draw.randint(3, 9)]
    axis = draw.randint(0, 2)
    shape.insert(axis, draw.choice([3, 8, 40, 610]))
    a = draw.values(shape, draw.choice("df"))
    a[draw.numbers.random(shape) < draw.choice([0, 0.02, 0.3])] = np.nan
    options = {
        "axis": axis,
        "keepdims": draw.random() < 0.2,
        "overwrite_input": draw.random() < 0.1,
    }
    if draw.random() < 0.3:
        return np.nanmedian, [draw.hold(a)], options
    options["method"] = draw.choice(
        ["linear", "linear", "nearest", "midpoint", "median_unbiased", "none"]
    )
    q = draw.choice(
        [
            0.5,
            0.9,
            1,
            [0.25, 0.75],
            np.float32(0.3),
            np.float64(0.1),
            np.float32([0.2]),
            [[0.1, 0.2]],
        ]
    )
    return draw.choice([np.nanquantile, np.nanpercentile]), [draw.hold(a), q], options


@pytest.mark.parametrize("maker", [sorting, partitioning, quantiles, nan_forms])
def test_random_calls_mean_what_they_did(maker, level):
    assert_same_on_random_calls(maker, "sorting", level)


@pytest.mark.parametrize("maker", [sorting, quantiles, nan_forms])
def test_long_lines_and_small_groups(maker):
    assert_same_on_random_calls(
        maker,
        "sorting",
        "long",
        longest_sorted_by_network=0,
        longest_ranked_by_network=0,
        longest_ranked_by_sort=9,
        sorted_group_bytes=600,
        piece_bytes=900,
    )


@pytest.mark.parametrize("count", range(1, 14))
def test_a_network_selects_from_every_order(count):
    """By the zero-one principle, those of two values are enough."""
    for ranks in [(count // 2,), (0, count - 1), tuple(range(count))]:
        wires = np.arange(2**count) >> np.arange(count)[:, None] & 1
        expected = np.sort(wires, 0)
        for low, high in selection_network(count, ranks):
            wires[low], wires[high] = wires[low] & wires[high], wires[low] | wires[high]
        assert (wires == expected)[list(ranks)].all()
