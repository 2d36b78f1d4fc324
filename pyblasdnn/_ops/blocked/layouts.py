"""oneDNN's layout names, and where each puts a tensor's items.

A name lists the axes, outermost first. A capital marks an axis that is cut into blocks, and
the blocks follow as a size and a letter: "nChw8c" is (n, c // 8, h, w, c % 8).
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

# Each family's letters, in the order of a tensor's logical axes.
_FAMILIES = (
    *("abcdefghijkl"[:rank] for rank in range(1, 13)),
    *("x", "nc", "ncw", "nchw", "ncdhw", "tn", "tnc", "ldnc", "ldio", "ldgo", "ldigo"),
    *("oi", "oiw", "oihw", "oidhw", "goiw", "goihw", "goidhw"),
)


class Layout(NamedTuple):
    """A parsed layout name."""

    name: str
    order: tuple[int, ...]  # the logical axes, outermost first
    blocks: tuple[tuple[int, int], ...]  # (axis, size), outermost first

    def block_of(self, axis: int) -> int:
        """Return how many items of a logical axis one block holds."""
        return prod(size for blocked, size in self.blocks if blocked == axis)

    def stored_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """Return the shape of the dense array that stores a tensor, padding included."""
        outer = (-(-shape[axis] // self.block_of(axis)) for axis in self.order)
        return (*outer, *(size for _, size in self.blocks))

    def _pieces(self, axis: int, length: int) -> Iterator[tuple[int, list[slice]]]:
        """Boxes of digits that count to `length`, with the first index of each."""
        sizes = [size for blocked, size in self.blocks if blocked == axis]
        start = 0
        fixed: list[slice] = []
        for place in range(len(sizes) + 1):
            unit = prod(sizes[place:])
            whole = (length - start) // unit
            if whole:
                yield start, [*fixed, slice(whole), *(slice(size) for size in sizes[place:])]
            start += whole * unit
            fixed.append(slice(whole, whole + 1))

    def matching_views(
        self, plain: np.ndarray, stored: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Pairs of views of one shape that together cover the tensor, and none of the padding."""
        owners = [*self.order, *(axis for axis, _ in self.blocks)]
        digits = stored.transpose(sorted(range(len(owners)), key=owners.__getitem__))
        strides = []  # of each digit, in the plain array
        for axis in range(plain.ndim):
            sizes = [size for blocked, size in self.blocks if blocked == axis]
            strides += [plain.strides[axis] * prod(sizes[i:]) for i in range(len(sizes) + 1)]
        for box in product(*(self._pieces(*axis) for axis in enumerate(plain.shape))):
            part = digits[tuple(digit for _, slices in box for digit in slices)]
            corner = plain[tuple(slice(start, None) for start, _ in box)]
            # Through bytes, since as_strided does not know bfloat16.
            items = as_strided(corner.view(f"V{plain.itemsize}"), part.shape, strides)
            yield items.view(plain.dtype), part


@lru_cache(maxsize=256)
def parse_layout(name: str) -> Layout:
    """Parse a layout's name. Raise ValueError if oneDNN has no such layout."""
    match = re.fullmatch(r"([A-Za-z]+)((?:[1-9][0-9]?[a-z])*)", name)
    axes, tail = match.groups() if match else ("", "")
    blocks = re.findall(r"([0-9]+)([a-z])", tail)
    family = next((known for known in _FAMILIES if sorted(known) == sorted(axes.lower())), None)
    if family is None or {c.lower() for c in axes if c.isupper()} != {c for _, c in blocks}:
        raise ValueError(f"unknown layout {name!r}; examples are 'nchw', 'nhwc' and 'nChw16c'")
    if any(int(size) not in (2, 4, 8, 16, 24, 32, 48, 64) for size, _ in blocks):
        raise ValueError(f"unknown layout {name!r}: oneDNN has no such block size")
    return Layout(
        name,
        tuple(family.index(letter) for letter in axes.lower()),
        tuple((family.index(letter), int(size)) for size, letter in blocks),
    )
