"""Lays a stencil out for `native.combine`: four axes in memory order, cut into tiles that stay in cache."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from math import prod
from typing import NamedTuple

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import require, require_gain
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters import native
from pyblasdnn._dropins.filters.tuned import tuned
from pyblasdnn._runtime.team import get_num_threads

CACHE_LINE = 64
MOST_WASTE = 12  # times the results that are wanted


class Taps(NamedTuple):
    combining: int
    places: ndarray  # a row for each tap, in the order of the arithmetic: its index along each axis of the window
    edge: int
    fill: ndarray  # of the dtype to compute in
    weights: ndarray | None = None  # float64
    start: float = 0.0
    row: int = 0
    exchanges: ndarray | None = None
    rank: int = 0
    fourfolds: int = 0  # passes that first make each item the extreme of four times as many, along the one window axis
    most_waste: float = MOST_WASTE  # beyond which the original is quicker
    keeps_gil: bool = False  # whether the original does


class Tiling(NamedTuple):
    tile: list[int]
    halo: list[int]
    strides: list[int]
    box_bytes: int
    waste: float


@lru_cache(256)
def _tiling(
    shape: tuple[int, ...], halo: tuple[int, ...], size: int, in_place: bool, pieces: int, budget: int
) -> Tiling:
    """Cuts whichever axis adds the least halo. In place, a tile holds whole lines."""
    cuts, tile = [1] * 4, list(shape)

    def worth_of_cutting(axis: int) -> float:
        run_bytes = size * prod(tile[axis + 1 :])
        can_cut = tile[axis] > 1 and not (in_place and halo[axis])
        return can_cut * tile[axis] / (halo[axis] + tuned.stencil_row_cost_bytes / run_bytes)

    while size * prod(side + more for side, more in zip(tile, halo, strict=True)) > budget or prod(cuts) < pieces:
        axis = max(range(4), key=worth_of_cutting)
        if worth_of_cutting(axis) < (
            0.5 if 4 * size * prod(map(sum, zip(tile, halo, strict=True))) > native.ROOM else 2
        ):
            break
        cuts[axis] *= 2
        tile[axis] = -(-shape[axis] // cuts[axis])
    strides = [size] * 5
    for axis in range(3, -1, -1):
        stride = strides[axis + 1] * (tile[axis] + halo[axis])
        # Long rows start on a cache line, and spread over the cache's sets.
        strides[axis] = stride if stride < 16 * CACHE_LINE else (-(-stride // CACHE_LINE) | 1) * CACHE_LINE
    run = size + sum((side - 1) * stride for side, stride in zip(tile, strides[1:], strict=True))
    box_bytes = (strides[0] // native.STRIP + 3) * native.STRIP
    return Tiling(tile, list(halo), strides[1:], box_bytes, run / size / prod(tile))


def apply(op: str, source: ndarray, target: ndarray, window: Sequence[int], before: Sequence[int], taps: Taps) -> None:
    """Item i of the target is of the source's items from i - before on. It may be the source if a window is a line."""
    compute = taps.fill.dtype
    require(native.converts(source.dtype, compute) and native.converts(compute, target.dtype), Declined.DTYPE)
    order = sorted(
        range(target.ndim), key=lambda axis: -abs(target.strides[axis]) if target.shape[axis] > 1 else -np.inf
    )
    x, y = source.transpose(order), target.transpose(order)
    groups = [[axis] for axis in order]
    if x.flags.c_contiguous and y.flags.c_contiguous:
        groups = [
            list(each) for _, each in groupby(order, lambda axis: axis if window[axis] > 1 or before[axis] else -1)
        ]
    require(len(groups) <= 4, Declined.LIMITS)
    spare = [1] * (4 - len(groups))
    x, y = (
        view.reshape(spare + [prod(whole.shape[axis] for axis in group) for group in groups])
        for view, whole in ((x, source), (y, target))
    )
    halo, leads = (
        [0] * len(spare) + [each[group[0]] - less for group in groups] for each, less in ((window, 1), (before, 0))
    )
    in_place = np.may_share_memory(source, target)
    tiling = _tiling(y.shape, tuple(halo), compute.itemsize, in_place, get_num_threads(), tuned.stencil_tile_bytes)
    wires = 0 if taps.exchanges is None else len(taps.places) * native.STRIP
    require(2 * tiling.box_bytes + wires <= native.ROOM, Declined.LIMITS)
    require_gain(tiling.waste < taps.most_waste, Declined.NO_FASTER)
    steps = [0] * target.ndim
    for group, stride in zip(groups, tiling.strides[len(spare) :], strict=True):
        steps[group[0]] = stride
    native.combine(op, x, y, tiling, leads, taps, np.add.reduce(taps.places * steps, 1))


def along(axis: int, ndim: int, indices: Sequence[int] | ndarray) -> ndarray:
    places = np.zeros((len(indices), ndim), np.intp)
    places[:, axis] = indices
    return places
