"""Lays a stencil out as four axes in memory order, cut into tiles that stay in cache."""

from collections.abc import Sequence
from functools import lru_cache
from math import inf, prod
from typing import NamedTuple

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import require, require_gain
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters import staging, tiles, tuned
from pyblasdnn._dropins.filters.enums import Combining, Edge
from pyblasdnn._runtime.team import get_num_threads

CACHE_LINE = 64
MOST_WASTE = 12  # times the results that are wanted
# What a trace says of a stencil.
KERNEL = "stencil", "each lane takes a neighbouring result"


class Taps(NamedTuple):
    """Which items of its window make a result, and how."""

    combining: Combining
    # A row for each tap, in the order of the arithmetic: its index along each axis of the window.
    places: ndarray
    edge: Edge
    fill: ndarray  # of the dtype to compute in
    weights: ndarray | None = None  # float64
    start: float = 0.0
    row: int = 0
    exchanges: ndarray | None = None
    rank: int = 0
    # Passes that first make each item the extreme of four times as many, along the window's axis.
    fourfolds: int = 0
    most_waste: float = MOST_WASTE  # beyond which the original is quicker
    keeps_gil: bool = False  # whether the original does


class Tiling(NamedTuple):
    """The sides of a tile, and the box in which it is staged with its halo."""

    tile: list[int]
    halo: list[int]
    strides: list[int]
    box_bytes: int
    waste: float  # results that are computed for each one that is wanted


def _tile_sides(
    shape: Sequence[int], halo: Sequence[int], size: int, in_place: bool, pieces: int, budget: int
) -> list[int]:
    """Halve whichever axis adds the least halo, until a box fits the budget of bytes.

    There should be at least `pieces` tiles. In place, a tile holds whole lines.
    """
    cuts = [1] * 4
    tile = list(shape)

    def worth_of_cutting(axis: int) -> float:
        if tile[axis] == 1 or (in_place and halo[axis]):
            return 0
        run_bytes = size * prod(tile[axis + 1 :])
        return tile[axis] / (halo[axis] + tuned.stencil_row_cost_bytes.value / run_bytes)

    while True:
        box_bytes = size * prod(side + more for side, more in zip(tile, halo, strict=True))
        if box_bytes <= budget and prod(cuts) >= pieces:
            return tile
        axis = max(range(4), key=worth_of_cutting)
        # A poor cut is still made if the box would otherwise not fit the scratch space.
        least_worth = 0.5 if 4 * box_bytes > staging.ROOM else 2
        if worth_of_cutting(axis) < least_worth:
            return tile
        cuts[axis] *= 2
        tile[axis] = -(-shape[axis] // cuts[axis])


@lru_cache(256)
def _tiling(
    shape: tuple[int, ...],
    halo: tuple[int, ...],
    size: int,
    in_place: bool,
    pieces: int,
    budget: int,
) -> Tiling:
    """Choose the tiles of a target with items of this size, and lay out their box."""
    tile = _tile_sides(shape, halo, size, in_place, pieces, budget)
    strides = [0] * 4
    stride = size
    for axis in reversed(range(4)):
        strides[axis] = stride
        stride *= tile[axis] + halo[axis]
        if stride >= 16 * CACHE_LINE:
            # Long rows start on a cache line, and an odd number of those spreads them over the
            # sets.
            stride = (-(-stride // CACHE_LINE) | 1) * CACHE_LINE
    box_bytes = (stride // staging.STRIP + 3) * staging.STRIP
    run_bytes = size + sum((side - 1) * step for side, step in zip(tile, strides, strict=True))
    return Tiling(tile, list(halo), strides, box_bytes, run_bytes / size / prod(tile))


def _group_axes(order: list[int], is_plain: Sequence[bool]) -> list[list[int]]:
    """Group the axes in this order, so that neighbours that are both plain go together."""
    groups = [[order[0]]]
    for axis in order[1:]:
        if is_plain[axis] and is_plain[groups[-1][0]]:
            groups[-1].append(axis)
        else:
            groups.append([axis])
    return groups


def apply(
    source: ndarray, target: ndarray, window: Sequence[int], before: Sequence[int], taps: Taps
) -> None:
    """Compute each target[i] from the window of the source that starts at i - before.

    The target may be the source if the window is a line.
    """
    compute = taps.fill.dtype
    require(staging.converts(source.dtype, compute), Declined.DTYPE)
    require(staging.converts(compute, target.dtype), Declined.DTYPE)

    def outermost_first(axis: int) -> float:
        return -abs(target.strides[axis]) if target.shape[axis] > 1 else -inf

    order = sorted(range(target.ndim), key=outermost_first)
    x = source.transpose(order)
    y = target.transpose(order)
    # In dense arrays, axes along which the window does not reach can be merged.
    are_dense = x.flags.c_contiguous and y.flags.c_contiguous
    is_plain = [
        are_dense and size == 1 and not lead for size, lead in zip(window, before, strict=True)
    ]
    groups = _group_axes(order, is_plain)
    require(len(groups) <= 4, Declined.LIMITS)

    spare = 4 - len(groups)
    x = x.reshape([1] * spare + [prod(source.shape[axis] for axis in group) for group in groups])
    y = y.reshape([1] * spare + [prod(target.shape[axis] for axis in group) for group in groups])
    halo = [0] * spare + [window[group[0]] - 1 for group in groups]
    leads = [0] * spare + [before[group[0]] for group in groups]

    in_place = np.may_share_memory(source, target)
    budget = tuned.stencil_tile_bytes.value
    tiling = _tiling(y.shape, tuple(halo), compute.itemsize, in_place, get_num_threads(), budget)
    wire_bytes = 0 if taps.exchanges is None else len(taps.places) * staging.STRIP
    require(2 * tiling.box_bytes + wire_bytes <= staging.ROOM, Declined.LIMITS)
    require_gain(tiling.waste < taps.most_waste, Declined.NO_FASTER)

    steps = [0] * target.ndim
    for group, stride in zip(groups, tiling.strides[spare:], strict=True):
        steps[group[0]] = stride
    offsets = np.add.reduce(taps.places * steps, 1)
    tiles.combine(x, y, tiling, leads, taps, offsets)


def places_along(axis: int, ndim: int, indices: Sequence[int]) -> ndarray:
    """Return the places of taps that lie along one axis."""
    places = np.zeros((len(indices), ndim), np.intp)
    places[:, axis] = indices
    return places


def apply_along(
    source: ndarray, target: ndarray, axis: int, size: int, before: int, taps: Taps
) -> None:
    """As `apply`, for a window that lies along one axis."""
    window = [1] * source.ndim
    leads = [0] * source.ndim
    window[axis] = size
    leads[axis] = before
    apply(source, target, window, leads, taps)
