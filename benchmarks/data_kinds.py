"""Kinds of data on which a call's time may depend.

Each maker returns a flat array of values from 0 to 1.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray


def random_values(rng: Generator, count: int) -> NDArray:
    return rng.random(count)


def mostly_zero(rng: Generator, count: int) -> NDArray:
    """As rainfall is. Compared with a threshold, it gives a nearly empty mask."""
    return rng.random(count) * (rng.random(count) < rng.choice([0.005, 0.1, 0.4]))


def mostly_one(rng: Generator, count: int) -> NDArray:
    """As a saturated image is. It gives a nearly full mask."""
    return 1 - mostly_zero(rng, count)


def few_distinct(rng: Generator, count: int) -> NDArray:
    levels = rng.choice([2, 5, 20])
    return rng.integers(levels, size=count) / levels


def ascending(rng: Generator, count: int) -> NDArray:
    return np.sort(rng.random(count))


def descending(rng: Generator, count: int) -> NDArray:
    return 1 - ascending(rng, count)


def flat_regions(rng: Generator, count: int) -> NDArray:
    """A few dozen long runs of one value each."""
    return rng.random(40).repeat(count // 40 + 1)[:count]


def early_nan(rng: Generator, count: int) -> NDArray:
    values = rng.random(count)
    values[int(count * rng.choice([0, 0.001, 0.05]))] = np.nan
    return values


KINDS: dict[str, Callable[[Generator, int], NDArray]] = {
    "random": random_values,
    "mostly zero": mostly_zero,
    "mostly one": mostly_one,
    "few distinct": few_distinct,
    "ascending": ascending,
    "descending": descending,
    "flat regions": flat_regions,
    "early NaN": early_nan,
}


def values_of_kind(kind: str, count: int, dtype: str, seed: int) -> NDArray:
    """Integers run from 0 to 250, and have a zero in place of a NaN."""
    values = KINDS[kind](np.random.default_rng(seed), count)
    if np.dtype(dtype).kind in "biu":
        values = np.nan_to_num(values) * 250
        return values.astype(np.uint8).astype(dtype)
    return values.astype(dtype)
