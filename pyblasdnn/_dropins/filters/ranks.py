"""Attempts at ndimage's minimum, maximum and rank filters, and at its morphology."""

from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    array,
    attempt,
    dense,
    integer,
    require,
    require_apart,
    require_finite,
    require_gain,
    require_one_order,
)
from pyblasdnn._dropins.common import selection_network
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters import codes, native, stencils
from pyblasdnn._dropins.filters.images import (
    as_stored,
    edge_and_fill,
    items_before,
    on_one_axis,
    operands,
    window_before,
)
from pyblasdnn._dropins.filters.stencils import Taps
from pyblasdnn._dropins.filters.tuned import tuned
from pyblasdnn._ops.float_errors import with_float_errors
from pyblasdnn._runtime.team import get_num_threads

# The narrowest dtype with a kernel that holds every value of each. ndimage takes the rest through double too.
COMPARED_AS = {"B": "B", "H": "H", "b": "f", "h": "f", "f": "f"}
SAMPLED_TRIPLES = 64
TAPS_BEFORE_A_LOOK = 8  # after which the kernel of erosion first looks whether every result is decided


def _exactly(values: ndarray, dtype: Any) -> ndarray:
    """ndimage's routines differ in where they round a number that the image's dtype cannot hold."""
    converted = with_float_errors("ignore", values.astype, dtype)
    require((converted == values).all(), Declined.SPECIAL_VALUES)
    return converted


def _comparable(source: ndarray, target: ndarray, mode: Any, cval: Any) -> tuple[int, ndarray]:
    edge, fill = edge_and_fill(mode, cval)
    require(source.dtype.char not in "lL" or not fill.any(), Declined.DTYPE)
    require_one_order(source, fill)
    # A double and an integer are narrowed differently.
    compute = COMPARED_AS.get(source.dtype.char, "d") if target.dtype == source.dtype else "d"
    return edge, _exactly(fill, source.dtype).astype(compute)


def _extreme(minimum: Any) -> int:
    return codes.LEAST if integer(minimum) else codes.GREATEST


@attempt
def min_or_max_filter1d(
    input: Any, size: Any, axis: Any, output: Any, mode: Any, cval: Any, origin: Any, minimum: Any, /
) -> None:
    source, target = operands(input, output, by_lines=True)
    size, axis, combining = integer(size, 1), integer(axis, 0, source.ndim - 1), _extreme(minimum)
    leads = on_one_axis(source.ndim, axis, items_before(size, origin), 0)
    edge, fill = _comparable(source, target, mode, cval)
    fourfolds = max(0, (size - 1).bit_length() - 2) // 2
    starts = [*range(0, size - 4**fourfolds, 4**fourfolds), size - 4**fourfolds]
    taps = Taps(combining, stencils.along(axis, source.ndim, starts), edge, fill, fourfolds=fourfolds)
    stencils.apply("ndimage.min_or_max_filter1d", source, target, on_one_axis(source.ndim, axis, size, 1), leads, taps)


@attempt
def min_or_max_filter(
    input: Any, footprint: Any, structure: Any, output: Any, mode: Any, cval: Any, origins: Any, minimum: Any, /
) -> None:
    source, target = operands(input, output)
    before, combining, heights = window_before(source, dense(footprint, "?"), origins), _extreme(minimum), None
    require(footprint.any())
    edge, fill = _comparable(source, target, mode, cval)
    if structure is not None:
        require(dense(structure, "d").shape == footprint.shape)
        require_finite(structure)
        heights = -structure[footprint] if minimum else structure[footprint]
        # In integers, ndimage lets every sum but the first wrap.
        require(not heights.any() or (source.dtype == target.dtype and source.dtype.kind == "f"), Declined.DTYPE)
        heights = _exactly(heights, source.dtype).astype(float) if heights.any() else None
    taps = Taps(combining, np.argwhere(footprint), edge, fill, heights)
    stencils.apply("ndimage.min_or_max_filter", source, target, footprint.shape, before, taps)


def _is_noisy(source: ndarray) -> bool:
    """Whether about as many of a few items are peaks or troughs along their rows as in noise, where 2 in 3 are."""
    middles = np.linspace(1, source.size - 2, SAMPLED_TRIPLES).astype(np.intp)
    before, middle, after = (source.flat[middles + step] for step in (-1, 0, 1))
    turns = ((before < middle) & (after < middle)) | ((before > middle) & (after > middle))
    return 2 * np.count_nonzero(turns) > SAMPLED_TRIPLES


def _most_waste_in_ranking(source: ndarray, taps: int, exchanges: int, item_bytes: int) -> float:
    """How many times the wanted results a network may compute, and still be quicker than SciPy's selection.

    A network takes as long on any image, and grows faster with the window than selection does.
    """
    lanes = native.vector_bytes() // item_bytes * get_num_threads()
    ours = max(1, exchanges) * tuned.exchange_cycles / lanes
    most = taps * tuned.smooth_selection_cycles / ours
    if most < stencils.MOST_WASTE / 4 and source.size > 2 and _is_noisy(source):
        most = taps * tuned.noisy_selection_cycles / ours
    return min(most, stencils.MOST_WASTE)


@attempt
def rank_filter(input: Any, rank: Any, footprint: Any, output: Any, mode: Any, cval: Any, origins: Any, /) -> None:
    source, target = operands(input, output)
    before, places = window_before(source, dense(footprint, "?"), origins), np.argwhere(footprint)
    rank = integer(rank, 0, len(places) - 1)
    require(len(places) <= tuned.most_ranked_taps, Declined.LIMITS)
    require(source.dtype.char not in "lL", Declined.DTYPE)
    edge, fill = _comparable(source, target, mode, cval)
    exchanges = selection_network(len(places), (rank,))
    most_waste = _most_waste_in_ranking(source, len(places), len(exchanges), fill.itemsize)
    taps = Taps(codes.RANKED, places, edge, fill, exchanges=exchanges, rank=rank, most_waste=most_waste)
    stencils.apply("ndimage.rank_filter", source, target, footprint.shape, before, taps)


@attempt
def binary_erosion(
    input: Any, structure: Any, mask: Any, output: Any, border: Any, origins: Any, inverts: Any, has_centre: Any,
    lists_changes: Any, /,
) -> int:  # fmt: skip
    """Returns whether any item changed."""
    source, target = operands(input, output)
    before = window_before(source, dense(structure, "?"), origins, stops_early=True)
    require(output.dtype.char == "?" and structure.any() and not integer(lists_changes))
    require(isinstance(has_centre, int | np.bool_) and bool(has_centre) <= structure[tuple(before)])
    places = np.argwhere(structure)
    if mask is not None:
        require(array(mask).shape == source.shape)
        require_apart(target, mask)
        require_gain(len(places) <= tuned.most_masked_taps, Declined.NO_FASTER)
        mask = as_stored(mask)
    if has_centre and len(places) > TAPS_BEFORE_A_LOOK:
        places = np.concatenate([[before], places])  # first, since it decides most results
    taps = Taps(_extreme(not integer(inverts)), places, codes.CONSTANT, np.array([bool(integer(border))]))
    stencils.apply("ndimage.binary_erosion", source, output, structure.shape, before, taps)
    return int(native.keep_unmasked(output, source, mask))
