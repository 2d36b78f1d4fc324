"""Copies of a call's arrays, with the strides, alignment and overlaps that results depend on."""

import sys
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from numpy import ndarray
from numpy.lib.array_utils import byte_bounds

from pyblasdnn._dropins.bound_numpy import np

CACHE_LINE = 64


def leaves_of(value: Any) -> Iterator[Any]:
    """Yield whatever lies inside nested lists, tuples and dicts."""
    if type(value) in (list, tuple, dict):
        for each in value.values() if type(value) is dict else value:
            yield from leaves_of(each)
    else:
        yield value


def _copy_together(arrays: list[ndarray], low: int, high: int) -> Iterator[tuple[int, ndarray]]:
    """Copy arrays that lie between two addresses into one buffer. Yields each one's id and copy."""
    # Gaps are never touched, and so take no memory.
    buffer = np.empty(high - low + CACHE_LINE, np.uint8)
    shift = (low - buffer.ctypes.data) % CACHE_LINE - low
    for x in arrays:
        copy = np.ndarray(x.shape, x.dtype, buffer, x.ctypes.data + shift, x.strides)
        index = tuple(slice(None) if stride else slice(1) for stride in x.strides)
        copy[*index, ...] = x[*index, ...]
        copy.flags.writeable = bool(x.flags.num & 0x400)  # reading `writeable` may warn
        yield id(x), copy


def state_of(value: Any) -> Any:
    """Return the state of a Generator or a RandomState, and None for any other value."""
    random: Any = sys.modules.get("numpy.random")
    if type(value) is getattr(random, "Generator", None):
        return value.bit_generator.state
    if type(value) is getattr(random, "RandomState", None):
        return value.get_state(legacy=False)
    return None


def copied(value: Any) -> Any:
    """Copy each array and generator in a value, and the lists, tuples and dicts that hold them."""
    arrays = {id(x): x for x in leaves_of(value) if type(x) is np.ndarray and x.size}
    groups: list[tuple[list[ndarray], int, int]] = []
    for (low, high), x in sorted(
        ((byte_bounds(x), x) for x in arrays.values()), key=lambda pair: pair[0]
    ):
        if groups and low < groups[-1][2]:
            members, low, end = groups.pop()
            groups.append(([*members, x], low, max(end, high)))
        else:
            groups.append(([x], low, high))
    copies = dict(pair for group in groups for pair in _copy_together(*group))

    def replaced(each: Any) -> Any:
        if type(each) is dict:
            return {name: replaced(item) for name, item in each.items()}
        if type(each) in (list, tuple):
            return type(each)(map(replaced, each))
        if state_of(each) is not None:
            return deepcopy(each)
        return copies.get(id(each), each)

    return replaced(value)
