"""A convolution's weights, in slabs of output channels, each in the layout that oneDNN wants."""

from collections.abc import Sequence
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from pyblasdnn._engine.layer import tuned
from pyblasdnn._ops.windows.pieces import FILTERS, FIRST_CHANNEL, LENGTHS, Window, in_five_axes
from pyblasdnn._ops.windows.sliding import Slider

PLAIN = 0
CACHE_LINE = 64


def _aligned_zeros(size: int) -> NDArray[np.uint8]:
    room = np.zeros(size + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][:size]


class Filters:
    """The slabs of one convolution's weights.
    The layout may depend on the input's shape, so a slab is packed when first used. Another layout
    is a second copy.

    There is no lock, which a fork could leave held. Threads that race each pack a copy, and every
    copy stays whole.
    """

    def __init__(
        self, weight: NDArray, groups: int, windows: Sequence[Window], slider: Slider
    ) -> None:
        self.shape, self.dtype, self.groups, self.windows = (
            weight.shape,
            weight.dtype,
            groups,
            windows,
        )
        self._slider = slider
        unit = tuned.filter_slab_channels.value
        slabs = -(-weight.nbytes // tuned.filter_slab_bytes.value) if groups == 1 else 1
        self.slab = min(len(weight), -(-len(weight) // (slabs * unit)) * unit)
        # By each slab's first channel: a layout, and the slab in it.
        self._latest = {
            first: (PLAIN, weight[first : first + self.slab])
            for first in range(0, len(weight), self.slab)
        }
        self._in_use: WeakValueDictionary[tuple[int, int], NDArray] = WeakValueDictionary()

    @property
    def nbytes(self) -> int:
        return sum(slab.nbytes for _, slab in self._latest.values())

    def _write(self, target: NDArray, layout: int, source: Sequence[int], piece: NDArray) -> None:
        """Repack a piece's slab into the target, in another layout."""
        found_layout, found = self._latest[int(piece[FIRST_CHANNEL])]
        piece[FILTERS:] = target.ctypes.data, layout
        self._slider.repack(source, piece, found, found_layout)

    def _packed_for(self, source: Sequence[int], piece: NDArray) -> tuple[int, NDArray]:
        """Return the layout that oneDNN wants for a piece, and its slab in that layout."""
        layout, size = self._slider.layout_for(source, piece)
        first = int(piece[FIRST_CHANNEL])
        packed = self._in_use.get((first, layout))
        if packed is None:
            packed = _aligned_zeros(size)
            self._write(packed, layout, source, piece)
            self._in_use[first, layout] = packed
            self._latest[first] = layout, packed
        return layout, packed

    def attach(self, source: Sequence[int], pieces: NDArray) -> list[NDArray]:
        """Point each piece at its filters, and return those."""
        # Pieces of one size, that meet the input's edges alike, share a layout.
        by_form: dict[tuple, tuple[int, NDArray]] = {}
        for piece in pieces:
            row, edges = piece.tolist(), []
            for axis, window in enumerate(self.windows, 4 - len(self.windows)):
                start = row[axis] * window.stride - window.before
                stop = start + window.reach(row[LENGTHS + axis])
                edges += [min(start, 0), max(stop - source[axis], -window.stride)]
            form = (*row[FIRST_CHANNEL:FILTERS], *edges)
            if form not in by_form:
                by_form[form] = self._packed_for(source, piece)
            layout, packed = by_form[form]
            piece[FILTERS:] = packed.ctypes.data, layout
        return [packed for _, packed in by_form.values()]

    def plain(self) -> NDArray:
        """Return the weight as it was given."""
        weight = np.empty(self.shape, self.dtype)
        source = in_five_axes((1, self.shape[1] * self.groups, *self.shape[2:]))
        for first in self._latest:
            slab = weight[first : first + self.slab]
            piece = np.array([0, 0, 0, 0, first, 1, 1, 1, 1, len(slab), 0, 0], np.intp)
            self._write(slab, PLAIN, source, piece)
        return weight
